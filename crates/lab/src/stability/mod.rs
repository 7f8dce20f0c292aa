//! Proves that a population will stay periodic for ever, which is what `--until-stable` waits for.
//!
//! Watching the population can never show that. It is constant while a glider crosses empty space,
//! right up to the generation in which the glider hits a block. So the population only says when a
//! proof is worth trying, and the proof comes from the cells. There are three kinds.
//!
//! **The cells repeat.** If two generations have the same checksum, all that happened between them
//! happens again. The engine computes a checksum without handing over any cells, so this is the
//! proof for a huge soup that has burnt out.
//!
//! **The objects never meet.** Ships on the plane never come back, and on a torus they may take
//! millions of generations to. A cell sees only its eight neighbours, so no cell sees two groups of
//! cells that are three or more cells apart, and each such group evolves as it would alone. If
//! every group repeats when it is alone, in place or moved, and no two ever come within two cells
//! of each other, then the population is a sum of periodic terms. `objects/` finds the groups, and
//! decides whether they ever meet.
//!
//! **The cells repeat, shifted.** A wave that reaches round a torus is no object that could be run
//! alone on the plane. But every place on a torus is like every other, so it is enough that all the
//! cells come back somewhere else.
//!
//! Each proof gives a *cycle*: a number of generations after which the population is certain to
//! repeat. The *period* that is reported is the least divisor of the cycle that fits the populations
//! of one whole cycle, and the recorded populations say since when it has held.
//!
//! # When the cells are looked at
//!
//! A run ends once the period is proved and has lasted for a *window* of generations. The evidence
//! is gathered within that window, so that the proof seldom makes the run longer. Take the
//! R-pentomino on the plane, whose window is 4,096 generations:
//!
//! | Generation | What happens |
//! |---|---|
//! | 1,103 | The population reaches 116, and stays there. |
//! | 3,152 | That has lasted for half a window, so a checksum is taken. |
//! | 3,992 | A second one is taken 840 generations later, which is a multiple of all common periods. It differs, because six gliders have moved. So the cells are read: they are 25 objects that never meet, and the cycle is 4. |
//! | 3,996 | One cycle has been counted. The period is 1, and has held since generation 1,103. |
//! | 5,199 | The window is over. |
//!
//! After a proof that fails, the next waits for a quarter of the generations so far, so that even a
//! very long run tries only a few dozen. Besides, a checksum is taken at regular intervals whatever
//! the population does. Those find the cycles that are too long for the window, or whose objects
//! keep meeting, as a glider does that is passed between two reflectors.

mod populations;

use std::collections::{HashMap, VecDeque};

use populations::{Periodic, Populations};

use crate::objects::{LONGEST_CYCLE, Outcome};
use teralife_core::{Checksum, identity::numbers::least_common_multiple};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// It waits for the population to look periodic, and for this generation.
    Watching {
        not_before: u64,
    },
    /// It has taken a first checksum, and takes the second at this generation.
    Comparing {
        at: u64,
    },
    /// The two checksums differ, so the cells must be read.
    Reading,
    /// The `cycle` is proved, and all its populations will be known at generation `end`.
    Counting {
        cycle: u64,
        end: u64,
    },
    Proved(Periodic),
}

/// Follows a run until it is stable. The run gives it the population of every generation, and
/// pauses for `Universe::seek_proof` after [`Self::wait`] generations.
pub struct Stability {
    /// The generations for which a period must last.
    pub window: u64,
    first: u64,
    populations: Populations,
    stage: Stage,
    /// The generations between the regular checksums, and the generation of the next.
    interval: u64,
    next_checksum: u64,
    /// The generation at which each checksum was seen, and the checksums in that order.
    seen: HashMap<Checksum, u64>,
    order: VecDeque<Checksum>,
    /// How often the objects could not be found within the work that was allowed.
    undecided: u32,
}

impl Stability {
    pub fn new(window: u64, interval: u64, generation: u64, population: u64) -> Self {
        Self {
            window,
            first: generation,
            // A period must come round at least twice within the window.
            populations: Populations::new(window / 2, generation, population),
            stage: Stage::Watching { not_before: generation },
            interval,
            next_checksum: generation.saturating_add(interval),
            seen: HashMap::new(),
            order: VecDeque::new(),
            undecided: 0,
        }
    }

    fn generation(&self) -> u64 {
        self.populations.generation
    }

    /// Takes the next generation's population.
    pub fn record(&mut self, population: u64) {
        self.populations.record(population);
        if let Stage::Counting { cycle, end } = self.stage
            && end == self.generation()
        {
            self.stage = Stage::Proved(self.populations.within_cycle(cycle));
        }
    }

    /// The soonest generation at which the population has repeated itself for half a window.
    fn looks_periodic_at(&self) -> u64 {
        let Periodic { period, since } = self.populations.likeliest();
        since.saturating_add(period + self.window / 2)
    }

    /// The soonest generation at which the present stage can end.
    fn end_of_stage(&self) -> u64 {
        match self.stage {
            Stage::Watching { not_before } => not_before.max(self.looks_periodic_at()),
            Stage::Comparing { at: end } | Stage::Counting { end, .. } => end,
            Stage::Reading => self.generation(),
            Stage::Proved(periodic) => periodic.since.saturating_add(self.window),
        }
    }

    fn seeks_proof(&self) -> bool {
        !matches!(self.stage, Stage::Counting { .. } | Stage::Proved(_))
    }

    /// The generations that may pass before the cells must be looked at, or the run is stable.
    pub fn wait(&self) -> u64 {
        let checksum = if self.seeks_proof() { self.next_checksum } else { u64::MAX };
        self.end_of_stage().min(checksum).saturating_sub(self.generation())
    }

    /// The population's period, once that is proved and has lasted for the window.
    pub fn found(&self) -> Option<Periodic> {
        match self.stage {
            Stage::Proved(periodic) if self.wait() == 0 => Some(periodic),
            _ => None,
        }
    }

    /// Whether [`Self::record_checksum`] is due.
    pub fn wants_checksum(&self) -> bool {
        self.seeks_proof() && self.wait() == 0
    }

    /// The generations between the two checksums of an attempt. The period of the cells can be a
    /// multiple of the population's, as it is for a blinker.
    fn span(&self) -> u64 {
        let period = self.populations.likeliest().period;
        let longest = (self.window / 4).min(LONGEST_CYCLE);
        let spans = [840, 120, 60, 12, 4, 2].map(|factor| least_common_multiple(period, factor));
        spans.into_iter().find(|&span| span <= longest).unwrap_or(period)
    }

    /// Takes the checksum of the latest generation.
    pub fn record_checksum(&mut self, checksum: Checksum) {
        let generation = self.generation();
        while let Some(old) =
            self.order.pop_front_if(|old| generation - self.seen[old] > LONGEST_CYCLE)
        {
            self.seen.remove(&old);
        }
        if let Some(earlier) = self.seen.insert(checksum, generation) {
            self.stage = Stage::Proved(self.populations.within_cycle(generation - earlier));
            return;
        }
        self.order.push_back(checksum);
        if generation == self.next_checksum {
            self.next_checksum = generation.saturating_add(self.interval);
        }
        if generation >= self.end_of_stage() {
            self.stage = match self.stage {
                Stage::Watching { .. } => {
                    Stage::Comparing { at: generation.saturating_add(self.span()) }
                }
                _ if generation >= self.looks_periodic_at() => Stage::Reading,
                // The population has changed course since the first checksum.
                _ => Stage::Watching { not_before: generation },
            };
        }
    }

    /// If [`Self::record_outcome`] is due, returns the work that finding the outcome may take,
    /// besides a share for each cell. It grows until even a large, slow ship is recognised.
    pub fn wants_objects(&self) -> Option<u64> {
        let effort = (1 << (16 + self.undecided.min(8))) + (self.generation() - self.first);
        (self.stage == Stage::Reading).then_some(effort)
    }

    /// Takes what the objects of the latest generation have shown.
    pub fn record_outcome(&mut self, outcome: Outcome) {
        let generation = self.generation();
        self.undecided += u32::from(outcome == Outcome::Undecided);
        self.stage = if let Outcome::Repeats { cycle } = outcome {
            Stage::Counting { cycle, end: generation.saturating_add(cycle) }
        } else {
            let pause = (generation - self.first).max(self.window) / 4 + 1;
            Stage::Watching { not_before: generation.saturating_add(pause) }
        };
    }
}
