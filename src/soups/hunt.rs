//! Finds one soup's transient and period exactly, with three tori and about 1.4 times its life.
//!
//! 1. **The period.** A runner leaves a mark, and is compared with it at every generation. If it
//!    has not come back within a *window*, a quarter of the soup's age, it leaves a new mark. The
//!    first return to a mark takes exactly one period.
//! 2. **The transient.** The mark before that one was not yet on the cycle, if its window was long
//!    enough to tell. From there, or else from the seed, a runner is sent one period ahead. Then
//!    both step together, and are first equal at the first generation that recurs.
//!
//! A soup has a cycle just when its transient and period add up to at most the limit. Such a soup
//! is on its cycle at the limit, so the last mark is left there, with the whole limit as its window.

use super::Cycle;
use crate::engine::ensemble::{Outcome, Start, TORI, Trial};

#[derive(Clone, Copy, Debug)]
enum Stage {
    /// Waiting for the runner to return. The older mark is so many generations before the mark.
    Seeking { older_by: u64 },
    /// Sending the runner one period ahead of the mark.
    Leading { period: u64 },
    /// Stepping both.
    Pairing,
}

/// What all hunts of a run share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    /// At least 1.
    pub limit: u64,
    /// The most generations in a trial. Windows are multiples of it, so that few trials are short.
    pub stride: u32,
}

impl Terms {
    fn window(self, mark: u64) -> u64 {
        match self.limit - mark {
            0 => self.limit,
            rest => (mark / 4).max(1).next_multiple_of(self.stride.into()).min(rest),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hunt {
    seed: u64,
    /// The tori of its slot, which change roles.
    pub runner: u32,
    mark: u32,
    older: u32,
    /// The generation of the mark, and how far the runner is ahead of it.
    marked_at: u64,
    lead: u64,
    start: Start,
    stage: Stage,
}

/// How a hunt stands after a trial.
pub(super) enum Standing {
    GoesOn,
    /// If there is a cycle, the runner has the cells at its start.
    Ended(Option<Cycle>),
}

impl Hunt {
    pub fn new(seed: u64, slot: u32) -> Self {
        let first = slot * TORI;
        Self {
            seed,
            runner: first,
            mark: first + 1,
            older: first + 2,
            marked_at: 0,
            lead: 0,
            start: Start::Seed(seed),
            stage: Stage::Seeking { older_by: 0 },
        }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// What to do next.
    pub fn trial(&self, terms: Terms) -> Trial {
        let wanted = match self.stage {
            Stage::Seeking { .. } => terms.window(self.marked_at) - self.lead,
            Stage::Leading { period } => period - self.lead,
            Stage::Pairing => u64::MAX,
        };
        Trial {
            runner: self.runner,
            mark: self.mark,
            start: self.start,
            is_paired: matches!(self.stage, Stage::Pairing),
            generations: wanted.min(terms.stride.into()) as u32,
        }
    }

    /// Takes the outcome of [`Self::trial`].
    pub fn learn(&mut self, outcome: Outcome, terms: Terms) -> Standing {
        let (generations, population) = match outcome {
            Outcome::Apart => (self.trial(terms).generations, None),
            Outcome::Met { generations, population } => (generations, Some(population)),
        };
        self.start = Start::Onward;
        match self.stage {
            Stage::Pairing => self.marked_at += u64::from(generations),
            _ => self.lead += u64::from(generations),
        }
        match (self.stage, population) {
            (Stage::Seeking { older_by }, Some(_)) if self.marked_at > 0 => self.go_back(older_by),
            (_, Some(population)) => {
                let cycle = Cycle { transient: self.marked_at, period: self.lead, population };
                let is_in_time = cycle.period <= terms.limit.saturating_sub(cycle.transient);
                return Standing::Ended(is_in_time.then_some(cycle));
            }
            (Stage::Seeking { .. }, None) if self.lead == terms.window(self.marked_at) => {
                if self.marked_at == terms.limit {
                    return Standing::Ended(None);
                }
                self.leave_mark();
            }
            (Stage::Leading { period }, None) if self.lead == period => {
                self.stage = Stage::Pairing;
            }
            // Only a device that computes wrongly could make it go on for ever.
            (Stage::Pairing, None) if self.marked_at >= terms.limit => {
                return Standing::Ended(None);
            }
            (_, None) => {}
        }
        Standing::GoesOn
    }

    fn leave_mark(&mut self) {
        let spare = self.older;
        self.older = self.mark;
        self.mark = self.runner;
        self.runner = spare;
        self.stage = Stage::Seeking { older_by: self.lead };
        self.marked_at += self.lead;
        self.lead = 0;
        self.start = Start::Mark;
    }

    /// Having found the period, returns to a generation that is not after the start of the cycle.
    fn go_back(&mut self, older_by: u64) {
        let period = self.lead;
        self.stage = Stage::Leading { period };
        self.lead = 0;
        if older_by >= period {
            std::mem::swap(&mut self.mark, &mut self.older);
            self.marked_at -= older_by;
            self.start = Start::Mark;
        } else {
            self.marked_at = 0;
            self.start = Start::Seed(self.seed);
        }
    }
}
