//! Runs the generations, at a pace that has nothing to do with the frame rate.

use std::{num::NonZeroU64, time::Duration};

use web_time::Instant;

use super::{Worker, history::Change};
use crate::{
    Result,
    app::board::{Board, SPEEDS, Wishes},
    universe::News,
};

/// How long the worker runs before it looks at the maps and counts again.
const TURN: Duration = Duration::from_millis(50);

pub(super) struct Clock {
    /// While running: the time up to which the generations have been paid.
    paid: Option<Instant>,
    /// Whether the next generations belong to the same run, for Undo.
    continues: bool,
    /// Whether more generations are wanted than the device has given.
    pub is_behind: bool,
    /// The start of the stretch over which the rate is being measured, and its first generation.
    measured: (Instant, u64),
    drawn: Instant,
    /// Time spent on a long pass that has not yet ended.
    unrecorded: Duration,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            paid: None,
            continues: false,
            is_behind: false,
            measured: (Instant::now(), 0),
            drawn: Instant::now(),
            unrecorded: Duration::ZERO,
        }
    }

    /// After any order but a question, what runs next is a new run.
    pub fn interrupt(&mut self) {
        self.continues = false;
    }

    pub fn next_generation(&self, wishes: &Wishes) -> Option<Instant> {
        self.paid.map(|paid| paid + Duration::from_secs_f64(1.0 / SPEEDS[wishes.speed].min(120.0)))
    }

    /// Flat out on a software adapter, each frame would take its time from the generations.
    fn is_frame_due(&mut self, is_software: bool) -> bool {
        let is_resting = self.drawn.elapsed() < Duration::from_millis(400);
        if self.is_behind && is_software && is_resting {
            return false;
        }
        self.drawn = Instant::now();
        true
    }

    /// Generations between the graph's points: up to 60 a second. A pass that counts is slower, so
    /// few of them do while the device cannot keep up.
    fn sample_interval(&self, speed: f64, rate: f64) -> Option<NonZeroU64> {
        if speed.is_finite() && !self.is_behind {
            return NonZeroU64::new((speed / 60.0).ceil() as u64);
        }
        NonZeroU64::new(((rate / 30.0) as u64).clamp(256, 1 << 40).next_power_of_two())
    }

    /// The generations that are due. A slow device does not run up a debt.
    fn owed(&mut self, speed: f64) -> u64 {
        let (now, interval) = (Instant::now(), Duration::from_secs_f64(1.0 / speed));
        let paid = self.paid.get_or_insert(now.checked_sub(interval).unwrap_or(now));
        *paid = (*paid).max(now.checked_sub(interval + 2 * TURN).unwrap_or(*paid));
        if speed.is_finite() {
            (now.saturating_duration_since(*paid).as_secs_f64() * speed + 1e-6) as u64
        } else {
            u64::MAX
        }
    }
}

impl Worker {
    /// Advances by at most `most` generations, while `goes_on`, and puts each multiple of `every`
    /// on the graph. Returns how many generations that was, and how long they took.
    pub(super) async fn advance(
        &mut self,
        most: u64,
        every: Option<NonZeroU64>,
        goes_on: impl Fn(&Board) -> bool,
    ) -> (u64, Duration, Result<()>) {
        let first = self.universe.generation();
        let began = Instant::now();
        let is_software = self.gpu.capabilities.is_software();
        // A frame waits behind two slices. A software adapter also needs its cores for drawing.
        // Its short slices are slow, and behind a progress bar they need not be so short.
        let milliseconds = match (is_software, self.board().job.is_some()) {
            (false, _) => 6,
            (true, false) => 14,
            (true, true) => 80,
        };
        self.universe.flight.pace.aim_at(Duration::from_millis(milliseconds));
        let mut shown = first;
        let after_slice = |news: News| {
            let mut board = self.board.borrow_mut();
            if news.generation != shown {
                shown = news.generation;
                // The buffers have swapped, and the next pass will write over the old picture.
                if board.picture.is_some() {
                    board.picture = news.engine.picture();
                }
                board.generation = news.generation;
                board.stale |= self.clock.is_frame_due(is_software);
            }
            for sample in news.samples {
                let is_present = sample.0 == news.generation;
                self.views.sampled(is_present.then(|| news.engine.revision()));
                board.add_sample(sample);
            }
            Ok(goes_on(&board))
        };
        let result = self.universe.run_while(most, every, after_slice).await;
        (self.universe.generation() - first, began.elapsed(), result)
    }

    /// Advances by `generations` as a job, which stops early if it is cancelled. It is recorded
    /// in the history unless it is `replaying`.
    pub(super) async fn step(&mut self, generations: u64, replaying: bool) -> Result<()> {
        self.universe.check_room(generations)?;
        let mut done = 0;
        while done < generations {
            let began = Instant::now();
            self.clock.is_behind = done > 0;
            let (more, time, result) =
                self.advance(generations - done, None, |_| began.elapsed() < 4 * TURN).await;
            if !replaying {
                self.record_run(more, time, done > 0).await?;
            }
            done += more;
            result?;
            self.progress.tick(done, generations).await?;
        }
        Ok(())
    }

    async fn record_run(&mut self, generations: u64, time: Duration, joined: bool) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        let time = std::mem::take(&mut self.clock.unrecorded) + time;
        self.history.push(Change::Run(generations, time), self.universe.generation(), joined);
        self.keep_if_worthwhile().await
    }

    /// Runs for a turn, if the app is running and generations are due. Returns whether it did.
    pub(super) async fn run_a_while(&mut self) -> Result<bool> {
        let wishes = self.board().wishes;
        if !wishes.advances() || self.universe.generation() == u64::MAX {
            if self.clock.paid.take().is_some() {
                (self.clock.is_behind, self.clock.continues) = (false, false);
                self.board().rate = 0.0;
                self.publish();
                return Ok(true);
            }
            return Ok(false);
        }
        if self.clock.paid.is_none() || self.universe.generation() < self.clock.measured.1 {
            self.clock.measured = (Instant::now(), self.universe.generation());
        }
        let speed = SPEEDS[wishes.speed];
        let owed = self.clock.owed(speed).min(u64::MAX - self.universe.generation());
        if owed == 0 {
            return Ok(false);
        }
        let began = Instant::now();
        let goes_on = |board: &Board| {
            began.elapsed() < TURN && board.orders.is_empty() && board.wishes == wishes
        };
        let every = self.clock.sample_interval(speed, self.board().rate);
        let (done, time, result) = self.advance(owed, every, goes_on).await;
        self.clock.is_behind = done < owed;
        self.clock.paid =
            self.clock.paid.map(|paid| paid + Duration::from_secs_f64(done as f64 / speed));
        if done == 0 {
            self.clock.unrecorded += time;
        } else {
            let joined = std::mem::replace(&mut self.clock.continues, true);
            self.record_run(done, time, joined).await?;
            self.measure_rate();
        }
        result?;
        if self.clock.is_behind && self.universe.wants_tuning() {
            self.tune().await?;
        }
        Ok(true)
    }

    fn measure_rate(&mut self) {
        let ((since, first), generation) = (self.clock.measured, self.universe.generation());
        let mut board = self.board.borrow_mut();
        (board.can_undo, board.can_redo) = (true, false);
        if since.elapsed() >= Duration::from_millis(900) {
            board.rate = (generation - first) as f64 / since.elapsed().as_secs_f64();
            self.clock.measured = (Instant::now(), generation);
        }
    }

    /// Measures the kernels, which happens once for each adapter.
    async fn tune(&mut self) -> Result<()> {
        if self.gpu.capabilities.is_software() {
            // Compiling them would freeze the window for seconds; `teralife bench` does it.
            return Ok(());
        }
        self.board().tell("Measuring which kernel suits this GPU best");
        self.universe.inner().tune().await?;
        self.share();
        Ok(())
    }
}
