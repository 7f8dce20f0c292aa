//! Finds one soup's transient and period exactly, with three tori and about 1.4 times its life.
//!
//! 1. **The period.** As in Brent's algorithm, one torus, the tortoise, stays where it is, and
//!    another, the hare, is compared with it at every generation. If they have not met within a
//!    *window*, a quarter of the soup's age, the tortoise moves up to the hare. When they first
//!    meet, the hare is exactly one period ahead.
//! 2. **The transient.** The tortoise's previous place was not yet on the cycle, if its window was
//!    long enough to tell. From there, or else from the seed, the hare is sent one period ahead.
//!    Then both step together, and are first equal at the first generation that recurs.
//!
//! A soup has a cycle just when its transient and period add up to at most the limit. Such a soup
//! is on its cycle at the limit, so the tortoise stops there, with the whole limit as its window.

use std::ops::ControlFlow;

use super::Cycle;
use crate::engine::ensemble::{Comparison, Outcome, Start, TORI};

#[derive(Clone, Copy, Debug)]
enum Stage {
    /// Waiting for the hare to return. The tortoise's previous place is so many generations back.
    Seeking { older_by: u64 },
    /// Sending the hare one period ahead of the tortoise.
    Leading { period: u64 },
    /// Stepping both.
    Pairing,
}

/// The limits that all the searches of a run share.
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchLimits {
    /// The generation by which a soup must have repeated. It is at least 1.
    pub limit: u64,
    /// The most generations in a comparison. Windows are multiples of it, so that few comparisons
    /// are short.
    pub stride: u32,
}

impl SearchLimits {
    fn window(self, tortoise: u64) -> u64 {
        match self.limit - tortoise {
            0 => self.limit,
            rest => (tortoise / 4).max(1).next_multiple_of(self.stride.into()).min(rest),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CycleSearch {
    pub seed: u64,
    /// The tori of its slot, which change roles.
    pub hare: u32,
    tortoise: u32,
    older: u32,
    /// The generation of the tortoise, and how far the hare is ahead of it.
    tortoise_at: u64,
    lead: u64,
    start: Start,
    stage: Stage,
}

impl CycleSearch {
    pub fn new(seed: u64, slot: u32) -> Self {
        let first = slot * TORI;
        Self {
            seed,
            hare: first,
            tortoise: first + 1,
            older: first + 2,
            tortoise_at: 0,
            lead: 0,
            start: Start::Seed(seed),
            stage: Stage::Seeking { older_by: 0 },
        }
    }

    /// The comparison that the engine must run next.
    pub fn comparison(&self, limits: SearchLimits) -> Comparison {
        let wanted = match self.stage {
            Stage::Seeking { .. } => limits.window(self.tortoise_at) - self.lead,
            Stage::Leading { period } => period - self.lead,
            Stage::Pairing => u64::MAX,
        };
        Comparison {
            hare: self.hare,
            tortoise: self.tortoise,
            start: self.start,
            is_paired: matches!(self.stage, Stage::Pairing),
            generations: wanted.min(limits.stride.into()) as u32,
        }
    }

    /// Takes the outcome of [`Self::comparison`], and breaks when the search is over. If there is a
    /// cycle, the hare then has the cells at its start.
    pub fn take_outcome(
        &mut self,
        outcome: Outcome,
        limits: SearchLimits,
    ) -> ControlFlow<Option<Cycle>> {
        let (generations, population) = match outcome {
            Outcome::Apart => (self.comparison(limits).generations, None),
            Outcome::Met { generations, population } => (generations, Some(population)),
        };
        self.start = Start::Hare;
        match self.stage {
            Stage::Pairing => self.tortoise_at += u64::from(generations),
            _ => self.lead += u64::from(generations),
        }
        match (self.stage, population) {
            (Stage::Seeking { older_by }, Some(_)) if self.tortoise_at > 0 => {
                self.go_back(older_by)
            }
            (_, Some(population)) => {
                let cycle = Cycle { transient: self.tortoise_at, period: self.lead, population };
                let is_in_time = cycle.period <= limits.limit.saturating_sub(cycle.transient);
                return ControlFlow::Break(is_in_time.then_some(cycle));
            }
            (Stage::Seeking { .. }, None) if self.lead == limits.window(self.tortoise_at) => {
                if self.tortoise_at == limits.limit {
                    return ControlFlow::Break(None);
                }
                self.move_tortoise();
            }
            (Stage::Leading { period }, None) if self.lead == period => {
                self.stage = Stage::Pairing;
            }
            // Only a device that computes wrongly could make it go on for ever.
            (Stage::Pairing, None) if self.tortoise_at >= limits.limit => {
                return ControlFlow::Break(None);
            }
            (_, None) => {}
        }
        ControlFlow::Continue(())
    }

    fn move_tortoise(&mut self) {
        let spare = self.older;
        self.older = self.tortoise;
        self.tortoise = self.hare;
        self.hare = spare;
        self.stage = Stage::Seeking { older_by: self.lead };
        self.tortoise_at += self.lead;
        self.lead = 0;
        self.start = Start::Tortoise;
    }

    /// Having found the period, returns to a generation that is not after the start of the cycle.
    fn go_back(&mut self, older_by: u64) {
        let period = self.lead;
        self.stage = Stage::Leading { period };
        self.lead = 0;
        if older_by >= period {
            std::mem::swap(&mut self.tortoise, &mut self.older);
            self.tortoise_at -= older_by;
            self.start = Start::Tortoise;
        } else {
            self.tortoise_at = 0;
            self.start = Start::Seed(self.seed);
        }
    }
}
