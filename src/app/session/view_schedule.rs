//! Decides when a view of the cells is made again, so that views never starve the generations.
//!
//! While the generations run, each view rests for a multiple of what it last cost. A view that
//! reads the whole world is a *scan*, made in slices. All of them start before the next generation
//! does, and their results are collected while the run goes on, so a late result costs nothing.

use std::{
    task::{Context, Poll},
    time::Duration,
};

use super::playback::RunState;
use crate::{
    Result, Universe,
    clock::{self, Instant},
    engine::{InFlight, Pace, Revision},
    life::Area,
    view::{Scan, Slice},
};

/// How long to wait before a view that failed is tried again.
const RETRY: Duration = Duration::from_secs(2);

/// How long a view rests: a multiple of its cost, and at least so many milliseconds. The first pair
/// is for a run that keeps up, and the second for one that is flat out.
pub(super) type Rests = [(u32, u64); 2];

pub(super) struct Schedule {
    rests: Rests,
    /// The cells that the view shows, or will show once it is made.
    pub revision: Option<Revision>,
    /// When the making of the view began, and how long the work queued before it would take.
    making: Option<(Instant, Duration)>,
    /// How long it took to start all of its work, and for how much of that this thread was not waiting.
    starting: Duration,
    working: Duration,
    ended: Instant,
    /// The last two costs. A wait can only make a cost too high, so the lower one counts.
    costs: [Duration; 2],
    failed: Option<Instant>,
}

impl Schedule {
    pub fn new(rests: Rests) -> Self {
        let (starting, ended) = (Duration::ZERO, clock::now());
        let costs = [Duration::ZERO; 2];
        Self {
            rests,
            revision: None,
            making: None,
            starting,
            working: starting,
            ended,
            costs,
            failed: None,
        }
    }

    pub fn is_making(&self) -> bool {
        self.making.is_some()
    }

    pub fn can_begin(&self) -> bool {
        !self.is_making() && self.failed.is_none_or(|failed| clock::since(failed) > RETRY)
    }

    /// Whether it has rested for this `multiple` of its cost. The wait for a device says too little about
    /// that, since reports come late, so the cost is what was `expected` or else what this thread spent.
    pub fn has_rested_for(&self, multiple: u32, expected: Duration) -> bool {
        clock::since(self.ended) >= expected.max(self.working).saturating_mul(multiple)
    }

    pub fn has_rested(&self, run: RunState) -> bool {
        let (multiple, least) = match run {
            RunState::Paused => return true,
            RunState::Running => self.rests[0],
            RunState::FlatOut => self.rests[1],
        };
        let cost = self.costs[0].min(self.costs[1]);
        clock::since(self.ended) >= (cost * multiple).max(Duration::from_millis(least))
    }

    /// Whether the view shows other cells than those of `universe`, and should be made again now.
    pub fn is_due(&self, universe: &mut Universe, run: RunState) -> bool {
        let is_stale = self.revision != Some(universe.revision());
        is_stale && self.can_begin() && self.has_rested(run)
    }

    pub fn begin(&mut self, universe: &mut Universe) {
        self.making = Some((clock::now(), universe.backlog()));
        self.revision = Some(universe.revision());
    }

    /// Takes the result of starting the work, which is `false` if that was interrupted.
    pub fn note_start(&mut self, started: Result<bool>) -> Result<()> {
        self.starting = self.making.map_or(Duration::ZERO, |(began, _)| clock::since(began));
        self.failed = started.is_err().then(clock::now);
        if !matches!(started, Ok(true)) {
            self.making = None;
            self.revision = None;
        }
        started.map(drop)
    }

    pub fn end(&mut self) {
        if let Some((began, backlog)) = self.making.take() {
            let cost = clock::since(began).saturating_sub(backlog).max(self.starting);
            self.costs = [cost, self.costs[0]];
        }
        self.ended = clock::now();
    }

    /// Ends a view that was made in one go, and passes on its `result`.
    pub fn end_with<T>(&mut self, result: Result<T>) -> Result<T> {
        self.note_start(result.as_ref().map(|_| true).map_err(Clone::clone))?;
        self.end();
        result
    }
}

/// A count of the cells in each state.
pub(super) struct PopulationScan {
    pub generation: u64,
    pub counts: Vec<u128>,
    pub rows_left: Area,
}

impl Scan for PopulationScan {
    type Part = Vec<u128>;

    fn count(&mut self, universe: &mut Universe, work: u64) -> Result<Slice<Vec<u128>>> {
        // Most rows of the plane are empty and cost nothing, so it is counted in one slice.
        let slab = self.rows_left.slabs(work).next().filter(|_| !universe.size().is_endless());
        let slab = slab.unwrap_or(self.rows_left);
        self.rows_left.y += slab.height;
        self.rows_left.height -= slab.height;
        Ok((slab.cells().min(universe.held_cells()), universe.count_rows(slab)))
    }

    fn has_rows_left(&self) -> bool {
        self.rows_left.height > 0
    }

    fn add(&mut self, part: &Vec<u128>) {
        for (total, count) in self.counts.iter_mut().zip(part) {
            *total += count;
        }
    }
}

/// Runs one scan at a time.
pub(super) struct Scanner<S: Scan> {
    pub scan: Option<S>,
    pub schedule: Schedule,
    slices: InFlight<S::Part>,
}

impl<S: Scan> Scanner<S> {
    pub fn new(rests: Rests) -> Self {
        let slices = InFlight::new(Pace::new(Duration::from_millis(15)));
        Self { scan: None, schedule: Schedule::new(rests), slices }
    }

    pub fn awaits_engine(&self) -> bool {
        !self.slices.is_empty()
    }

    /// Starts every slice of the scan, unless it `must_yield` first. Returns whether it did.
    pub async fn start(
        &mut self,
        universe: &mut Universe,
        must_yield: impl Fn() -> bool,
    ) -> Result<bool> {
        self.slices.abandon();
        self.slices.pace.learn_from(universe.pace());
        self.schedule.working = Duration::ZERO;
        while let Some(scan) = &mut self.scan {
            let began = clock::now();
            self.slices.start(|work| scan.count(universe, work))?;
            self.schedule.working += clock::since(began);
            if !scan.has_rows_left() {
                return Ok(true);
            }
            while let Some(part) = self.slices.next(true).await {
                scan.add(&part?);
            }
            if must_yield() {
                break;
            }
        }
        self.slices.abandon();
        Ok(false)
    }

    /// Adds up the slices that have finished. Returns whether there were any.
    pub fn collect(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let mut has_finished = false;
        while let Some(scan) = &mut self.scan
            && let Poll::Ready(part) = self.slices.poll_next(context)
        {
            scan.add(&part.inspect_err(|_| self.schedule.making = None)?);
            has_finished = true;
        }
        Ok(has_finished)
    }

    /// The scan that is being made, once all of its slices have been collected.
    pub fn finished(&mut self) -> Option<&mut S> {
        self.scan.as_mut().filter(|_| self.schedule.is_making() && self.slices.is_empty())
    }

    /// Drops any scan in progress. The view now shows the cells of `revision`.
    pub fn cancel(&mut self, revision: Option<Revision>) {
        self.slices.abandon();
        self.schedule.making = None;
        self.schedule.revision = revision;
    }
}
