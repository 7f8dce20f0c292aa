//! Turns an engine's tallies into the number of cells in every state.
//!
//! A pass counts at most four states. Under a Generations rule there may be 255, but a dying cell
//! moves on by one state a generation, so the last few tallies of state 2 give all the rest. Under a rule
//! with a [mixed kind](Rule::has_mixed_kind) they do not, and the states from 2 on are counted as one.

use std::num::NonZeroU64;

use crate::{
    Rule, Size,
    engine::{Revision, Tally, TallySchedule},
};

/// A generation, and the cells in each state from 0 up. A mixed kind may be one entry.
pub(crate) type Sample = (u64, Vec<u128>);

/// The `counts` of all states, as tallies give them under `rule`.
pub(crate) fn as_tallied(rule: Rule, counts: Vec<u128>) -> Vec<u128> {
    if rule.has_mixed_kind() {
        vec![counts[0], counts[1], counts[2..].iter().sum()]
    } else {
        counts
    }
}

/// What changed in one generation. The population has grown by the births less the deaths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Activity {
    /// The cells that were dead, and are no longer.
    pub births: u64,
    /// The cells that were in any other state, and are now dead.
    pub deaths: u64,
}

pub(super) struct StateCounts {
    /// Whether the tallies have births. Deaths follow from those and the population before.
    pub counts_births: bool,
    cells: u128,
    kinds: usize,
    /// The cells in each state at `generation`. Those of states 1 to `known` are right.
    counts: Vec<u128>,
    known: usize,
    generation: u64,
    /// The engine's revision when it was last seen.
    pub revision: Option<Revision>,
}

impl StateCounts {
    pub fn new(size: Size, rule: Rule, counts_births: bool) -> Self {
        Self {
            counts_births,
            cells: super::countable_cells(size),
            kinds: rule.kinds(),
            counts: as_tallied(rule, vec![0; rule.states() as usize]),
            known: 0,
            generation: 0,
            revision: None,
        }
    }

    fn last_state(&self) -> usize {
        self.counts.len() - 1
    }

    /// Says which tallies it needs for a sample at each multiple of `every`.
    pub fn schedule(&self, every: NonZeroU64) -> TallySchedule {
        let states = self.last_state() - self.kinds + 1;
        TallySchedule { every, window: states as u64 + u64::from(self.counts_births) }
    }

    /// Forgets its counts, unless they are of these very cells.
    pub fn resume(&mut self, generation: u64, revision: Revision) {
        if self.generation != generation || self.revision != Some(revision) {
            self.known = 0;
        }
        self.generation = generation;
    }

    /// Whether the first sample comes too soon for tallies alone to give it.
    pub fn needs_count(&self, every: NonZeroU64) -> bool {
        let unknown = self.last_state() - self.known.max(self.kinds - 1);
        let distance = self.schedule(every).distance(self.generation);
        distance < unknown as u64 + u64::from(self.counts_births)
    }

    pub fn take_count(&mut self, counts: Vec<u128>, revision: Revision) {
        self.revision = Some(revision);
        self.counts = counts;
        self.known = self.last_state();
    }

    fn population(&self) -> u128 {
        self.counts[1..].iter().sum()
    }

    /// Takes the next tally, and gives a sample if `schedule` wants one of its generation and all its
    /// counts are known.
    pub fn record(
        &mut self,
        tally: &Tally,
        schedule: TallySchedule,
    ) -> Option<(Sample, Option<Activity>)> {
        let last = self.last_state();
        if tally.generation != self.generation + 1 {
            self.known = 0;
        }
        let before = (self.counts_births && self.known == last).then(|| self.population());
        self.generation = tally.generation;
        self.known = (self.known + 1).clamp(self.kinds, last);
        self.counts.copy_within(self.kinds..last, self.kinds + 1);
        self.counts[1..=self.kinds].copy_from_slice(&tally.cells[..self.kinds]);
        if tally.generation % schedule.every != 0 || self.known < last {
            return None;
        }
        let (population, births) = (self.population(), tally.births);
        self.counts[0] = self.cells.saturating_sub(population);
        let deaths =
            before.map(|before| (before + u128::from(births)).saturating_sub(population) as u64);
        let activity = deaths.map(|deaths| Activity { births, deaths });
        Some(((tally.generation, self.counts.clone()), activity))
    }
}
