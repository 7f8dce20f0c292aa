//! Runs the generations. It starts slices whenever the engine has room, and waits for none of
//! them, so the engine has work in hand however late it is heard from.

use std::{
    future::poll_fn,
    num::NonZeroU64,
    task::{Context, Poll},
    time::Duration,
};

use super::{Session, history::Change, risks, timetable::sparse_interval, views::Tempo};
use crate::{
    EngineKind, Result,
    app::commands::{SPEEDS, Task},
    clock::Instant,
};

impl Session {
    pub(super) fn is_on_hardware(&self) -> bool {
        let is_hardware =
            self.options.gpu.as_ref().is_some_and(|gpu| !gpu.capabilities.is_software());
        is_hardware && self.universe.engine() == EngineKind::Gpu
    }

    /// The wished speed, if generations should be running now.
    fn speed(&self) -> Option<f64> {
        let settings = self.channel.settings();
        let may_run = self.status.running && !settings.hidden && !settings.drawing;
        (may_run && self.universe.generation() < u64::MAX).then_some(SPEEDS[settings.speed])
    }

    pub(super) fn tempo(&self) -> Tempo {
        match self.speed() {
            None => Tempo::Still,
            Some(_) if self.status.is_flat_out => Tempo::Racing,
            Some(_) => Tempo::Running,
        }
    }

    /// When a slice is next due, if there is room for one.
    pub(super) fn next_slice(&self) -> Option<Instant> {
        self.timetable.next_tick(self.speed()?).filter(|_| self.universe.flight.has_room())
    }

    /// The generations between counts, while the run goes as fast as it can.
    fn racing_interval(&mut self) -> NonZeroU64 {
        let (generation, cells) = (self.universe.generation(), self.universe.held_cells());
        self.timetable.racing_interval(generation, cells, self.status.rate)
    }

    /// Counts the present cells unless that has been done. No pass would, since a pass counts only
    /// the generations that it makes.
    async fn count_present(&mut self) -> Result<()> {
        let (generation, revision) = (self.universe.generation(), self.universe.inner().revision());
        if !self.views.has_counted(revision) {
            let counts = self.universe.count().await?;
            self.views.sampled(generation, Some(revision));
            self.status.add_sample((generation, counts));
        }
        Ok(())
    }

    /// Starts a slice of at most `most` generations, which counts each multiple of `every`. Returns
    /// how many generations it has.
    async fn start_slice(&mut self, most: u64, every: NonZeroU64) -> Result<u64> {
        if every == NonZeroU64::MIN && self.universe.flight.is_empty() {
            self.count_present().await?;
        }
        if self.universe.prepare(most, Some(every)).await? {
            if self.status.picture.is_some() && self.universe.engine() != EngineKind::Gpu {
                self.forget_maps();
            }
            self.publish();
        }
        // On a GPU, a frame waits behind two slices. A CPU's short slices are slow, and behind a
        // progress bar they need not be so short.
        let milliseconds = match (self.is_on_hardware(), self.status.job.is_some()) {
            (true, _) => 6,
            (false, false) => 14,
            (false, true) => 60,
        };
        self.universe.flight.pace.aim_at(Duration::from_millis(milliseconds));
        let first = self.universe.generation();
        self.timetable.set_busy(true);
        self.universe.start_slice(most, Some(every))?;
        let generations = self.universe.generation() - first;
        if generations > 0 {
            self.status.rate = self.timetable.measure(generations).unwrap_or(self.status.rate);
            self.send();
        }
        Ok(generations)
    }

    /// Puts the samples of finished slices on the graph. Returns whether any slice had finished.
    pub(super) fn collect_slices(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let mut has_finished = false;
        let mut has_sampled = false;
        while let Poll::Ready(samples) = self.universe.poll_samples(context) {
            self.timetable.set_busy(!self.universe.flight.is_empty());
            has_finished = true;
            let samples = samples?;
            if let Some(&(generation, _)) = samples.last() {
                let is_present = generation == self.universe.generation();
                self.views
                    .sampled(generation, is_present.then(|| self.universe.inner().revision()));
                has_sampled = true;
            }
            samples.into_iter().for_each(|sample| self.status.add_sample(sample));
        }
        if has_sampled {
            self.send();
        }
        Ok(has_finished)
    }

    async fn wait_for_slices(&mut self) -> Result<()> {
        poll_fn(|context| {
            self.collect_slices(context)?;
            if self.universe.flight.is_empty() { Poll::Ready(Ok(())) } else { Poll::Pending }
        })
        .await
    }

    /// Waits for the slices in flight, so that none reports on cells that have since been changed.
    pub(super) async fn land(&mut self) -> Result<()> {
        let result = self.wait_for_slices().await;
        let time = self.take_busy_time();
        self.history.prolong_run(time);
        result
    }

    fn take_busy_time(&mut self) -> Duration {
        let time = self.timetable.take_busy_time();
        self.universe.count_time(time);
        time
    }

    async fn record_run(&mut self, generations: u64) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        let run = Change::Run(generations, self.take_busy_time());
        self.history.push(run, self.universe.generation(), self.timetable.joins());
        self.status.can_undo = true;
        self.status.can_redo = false;
        self.status.has_unsaved_run = risks::has_unsaved_run(&self.history);
        self.keep_if_worthwhile().await
    }

    /// Advances by `generations` as a job, which stops early if it is cancelled. It is recorded
    /// in the history unless it is `replaying`.
    pub(super) async fn step(&mut self, generations: u64, replaying: bool) -> Result<()> {
        self.universe.check_room(generations)?;
        self.stop();
        let stepped = self.keep_stepping(generations, replaying).await;
        if replaying {
            let finished = self.wait_for_slices().await;
            self.timetable.set_busy(false);
            self.timetable.take_busy_time();
            finished?;
        } else {
            self.land().await?;
        }
        self.stop();
        stepped
    }

    async fn keep_stepping(&mut self, generations: u64, replaying: bool) -> Result<()> {
        let mut done = 0;
        while done < generations {
            let is_long = self.status.long_job().is_some();
            self.status.is_flat_out = is_long;
            // A replay need not count what is on the graph already.
            let plotted = self.status.graph.extent().map_or(0, |[_, end]| end);
            let (most, every) = match plotted.saturating_sub(self.universe.generation()) {
                0 => (u64::MAX, self.racing_interval()),
                known => (known, sparse_interval(self.status.rate)),
            };
            let more = self.start_slice(most.min(generations - done), every).await?;
            done += more;
            if !replaying {
                self.record_run(more).await?;
            }
            if is_long {
                self.refresh_views(Tempo::Racing).await?;
            }
            let has_room = poll_fn(|context| {
                self.collect(context)?;
                if self.universe.flight.has_room() { Poll::Ready(Ok(())) } else { Poll::Pending }
            });
            let has_room: Result<()> = has_room.await;
            has_room?;
            self.progress.tick(done, generations).await?;
        }
        Ok(())
    }

    pub(super) async fn start_or_stop(&mut self) -> Result<()> {
        self.status.running ^= true;
        self.finish_step().await
    }

    /// Ends the step that a run has in hand, so that what comes next is in the same phase.
    pub(super) async fn finish_step(&mut self) -> Result<()> {
        let (done, step) = (std::mem::take(&mut self.into_step), self.channel.settings().step);
        if (1..step).contains(&done) {
            self.step(step - done, false).await?;
        }
        Ok(())
    }

    /// Returns whether it was running.
    fn stop(&mut self) -> bool {
        self.into_step = 0;
        self.status.is_flat_out = false;
        self.status.rate = 0.0;
        self.timetable.stop()
    }

    /// Starts a slice, if generations are due and the engine has room. Returns whether it did anything.
    pub(super) async fn run_a_slice(&mut self) -> Result<bool> {
        let Some(speed) = self.speed() else {
            let was_running = self.stop();
            if was_running {
                self.land().await?;
                self.publish();
            }
            return Ok(was_running);
        };
        let is_ordered = self.channel.peek(|tasks, _| !tasks.iter().all(Task::is_query));
        if is_ordered || self.keep_due.is_some() || !self.universe.flight.has_room() {
            return Ok(is_ordered);
        }
        let (owed, is_behind) = self.timetable.owed(speed);
        self.status.is_flat_out = is_behind;
        if owed == 0 {
            return Ok(false);
        }
        let step = self.channel.settings().step;
        let every = if is_behind { self.racing_interval() } else { NonZeroU64::MIN };
        // A slice may end anywhere, so none is given more than the rest of a long step.
        self.into_step %= step;
        let most = if step == 1 { owed } else { step - self.into_step };
        let most = most.min(u64::MAX - self.universe.generation());
        let started = self.start_slice(most, every).await;
        // An error that came again at once would come for ever.
        let done = started.inspect_err(|_| self.status.running = false)?;
        self.timetable.pay((self.into_step + done) / step, speed);
        self.into_step = (self.into_step + done) % step;
        self.record_run(done).await?;
        // A software adapter would be busy compiling them for many seconds.
        if is_behind && self.is_on_hardware() && self.universe.wants_tuning() {
            self.notify("Measuring which kernel suits this GPU best");
            self.send();
            self.land().await?;
            self.universe.tune().await?;
            self.send();
        }
        Ok(true)
    }
}
