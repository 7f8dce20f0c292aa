//! Keeps an ensemble's slots full of soups, and puts their fates back in order.

use std::{cmp::Reverse, collections::VecDeque, fmt, ops::ControlFlow};

use pollster::block_on;

use super::{
    Fate, Soups,
    search::{CycleSearch, SearchLimits},
};
use crate::{
    Options, Result,
    engine::{
        Description, Pending, build_ensemble,
        ensemble::{Comparison, Ensemble, Outcome, TORI},
    },
    lab::census::CensusTaker,
    threads::Threads,
};

/// A soup in a slot.
struct RunningSoup {
    search: CycleSearch,
    /// How many soups began before it.
    number: u64,
}

/// Slots whose comparisons are started together.
struct Batch {
    free_slots: Vec<u32>,
    /// The soups, in the order of their comparisons.
    running: Vec<RunningSoup>,
    outcomes: Option<Pending<Vec<Outcome>>>,
}

/// The [`Fate`] of each of some [`Soups`], in the order of their seeds. After an error there are no more.
pub struct Fates {
    limits: SearchLimits,
    ensemble: Box<dyn Ensemble>,
    /// The batch whose turn is next comes first.
    batches: VecDeque<Batch>,
    seeds: Box<dyn Iterator<Item = u64> + Send>,
    /// A place for each soup that has begun and is not yet handed out.
    queue: VecDeque<Option<Fate>>,
    /// While this many soups wait behind an unfinished one, no more begin.
    longest_queue: usize,
    handed_out: u64,
    count: u64,
    census: Option<(CensusTaker, Threads)>,
}

impl Fates {
    pub(super) fn new(
        soups: &Soups,
        seeds: Box<dyn Iterator<Item = u64> + Send>,
        options: &Options,
    ) -> Result<Self> {
        let spec = soups.spec;
        let mut census = None;
        if soups.takes_census {
            let taker = CensusTaker::new(spec.rule, spec.size)?;
            census = Some((taker, Threads::new(options.threads, spec.count.max(1))?));
        }
        let ensemble = build_ensemble(spec, options)?;
        let batching = ensemble.batching();
        let batch = |batch: u32| Batch {
            free_slots: (batch * batching.slots..(batch + 1) * batching.slots).collect(),
            running: Vec::new(),
            outcomes: None,
        };
        // A fate with a census takes over ten times the memory.
        let most_waiting = if soups.takes_census { 1 << 17 } else { 1 << 21 };
        Ok(Self {
            limits: SearchLimits { limit: soups.limit, stride: batching.generations },
            ensemble,
            batches: (0..batching.batches).map(batch).collect(),
            seeds,
            queue: VecDeque::new(),
            longest_queue: (256 * (batching.batches * batching.slots) as usize).min(most_waiting),
            handed_out: 0,
            count: spec.count,
            census,
        })
    }

    /// The next fate, as the iterator gives it, unless `goes_on` returns false first. That is asked
    /// before each short piece of work. After it has said no, a later call carries on.
    pub fn next_while(&mut self, mut goes_on: impl FnMut() -> bool) -> Option<Result<Fate>> {
        while self.handed_out < self.count {
            if let Some(fate) = self.take_known() {
                return Some(Ok(fate));
            }
            if !goes_on() {
                break;
            }
            if let Err(error) = self.work() {
                self.count = self.handed_out;
                return Some(Err(error));
            }
        }
        None
    }

    pub(crate) fn describe(&self) -> Description {
        self.ensemble.describe()
    }

    /// The next fate, if it is known already.
    pub(crate) fn take_known(&mut self) -> Option<Fate> {
        let fate = self.queue.pop_front_if(|place| place.is_some())?;
        self.handed_out += 1;
        fate
    }

    /// Does a short piece of the work: ends one batch's round of comparisons, and starts its next.
    pub(crate) fn work(&mut self) -> Result<()> {
        let Some(mut batch) = self.batches.pop_front() else { return Ok(()) };
        if let Some(outcomes) = batch.outcomes.take() {
            self.take_outcomes(&mut batch, block_on(outcomes)?)?;
        }
        while self.queue.len() < self.longest_queue
            && let Some(&slot) = batch.free_slots.last()
            && let Some(seed) = self.seeds.next()
        {
            batch.free_slots.pop();
            let number = self.handed_out + self.queue.len() as u64;
            batch.running.push(RunningSoup { search: CycleSearch::new(seed, slot), number });
            self.queue.push_back(None);
        }
        let comparison = |soup: &RunningSoup| soup.search.comparison(self.limits);
        batch.running.sort_unstable_by_key(|soup| {
            let Comparison { is_paired, generations, .. } = comparison(soup);
            (is_paired, Reverse(generations))
        });
        if !batch.running.is_empty() {
            let comparisons: Vec<Comparison> = batch.running.iter().map(comparison).collect();
            batch.outcomes = Some(self.ensemble.start(&comparisons)?);
        }
        self.batches.push_back(batch);
        Ok(())
    }

    fn take_outcomes(&mut self, batch: &mut Batch, outcomes: Vec<Outcome>) -> Result<()> {
        // The soups that need a census: their places in the queue, and their tori.
        let mut places = Vec::new();
        let mut tori = Vec::new();
        for (mut soup, outcome) in std::mem::take(&mut batch.running).into_iter().zip(outcomes) {
            let ControlFlow::Break(cycle) = soup.search.take_outcome(outcome, self.limits) else {
                batch.running.push(soup);
                continue;
            };
            let RunningSoup { search, number } = soup;
            let place = (number - self.handed_out) as usize;
            self.queue[place] = Some(Fate { seed: search.seed, cycle, census: None });
            batch.free_slots.push(search.hare / TORI);
            if cycle.is_some() && self.census.is_some() {
                places.push(place);
                tori.push(search.hare);
            }
        }
        let Some((taker, threads)) = self.census.as_ref().filter(|_| !tori.is_empty()) else {
            return Ok(());
        };
        let all_cells = block_on(self.ensemble.read(&tori)?)?;
        let censuses = threads.map_long(all_cells, |cells| taker.count_torus(&cells));
        for (place, census) in places.into_iter().zip(censuses) {
            if let Some(fate) = &mut self.queue[place] {
                fate.census = Some(census?);
            }
        }
        Ok(())
    }
}

impl Iterator for Fates {
    type Item = Result<Fate>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_while(|| true)
    }
}

impl fmt::Debug for Fates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fates({} of {}, {})", self.handed_out, self.count, self.describe().kind)
    }
}
