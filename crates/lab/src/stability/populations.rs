//! Remembers the populations of a run, and says which periods they have had.

use std::collections::VecDeque;

use crate::objects::LONGEST_CYCLE;

/// No longer period is looked for in the population alone.
const LONGEST_SHORT_PERIOD: u64 = 4096;

/// This many populations are remembered: those of a cycle, and as many again in which it began.
const HISTORY: usize = 2 * LONGEST_CYCLE as usize;

/// A period of the population.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Periodic {
    pub period: u64,
    /// The generation at which it began.
    pub since: u64,
}

pub(super) struct Populations {
    /// The latest generation.
    pub generation: u64,
    /// The latest populations, the newest first.
    recent: VecDeque<u64>,
    /// For each short period from 1, the first generation from which the population has had it.
    since: Vec<u64>,
}

impl Populations {
    /// Starts from one `generation`, and looks out for periods up to `longest`.
    pub fn new(longest: u64, generation: u64, population: u64) -> Self {
        let periods = longest.clamp(1, LONGEST_SHORT_PERIOD) as usize;
        Self { generation, recent: [population].into(), since: vec![generation; periods] }
    }

    /// Takes the next generation's population.
    pub fn record(&mut self, population: u64) {
        self.generation += 1;
        for (back, (since, &earlier)) in (0..).zip(self.since.iter_mut().zip(&self.recent)) {
            if earlier != population {
                *since = self.generation - back;
            }
        }
        self.recent.truncate(HISTORY - 1);
        self.recent.push_front(population);
    }

    /// The short period with which the population has been repeating itself for longest.
    pub fn likeliest(&self) -> Periodic {
        let all = (1..).zip(&self.since).map(|(period, &since)| Periodic { period, since });
        let first_repeat = |periodic: &Periodic| periodic.since.saturating_add(periodic.period);
        all.min_by_key(first_repeat).unwrap_or(Periodic { period: 1, since: self.generation })
    }

    /// The first generation from which the population has had this `period`.
    fn since(&self, period: u64) -> u64 {
        if let Some(&since) = self.since.get(period as usize - 1) {
            return since;
        }
        let pairs = self.recent.iter().zip(self.recent.range(period as usize..));
        let repeats = pairs.take_while(|(later, earlier)| later == earlier).count() as u64;
        self.generation - (period + repeats - 1)
    }

    /// The least period, given that the populations of the last `cycle` generations repeat for ever.
    pub fn within_cycle(&self, cycle: u64) -> Periodic {
        let fits = |&period: &u64| {
            cycle.is_multiple_of(period) && self.since(period) <= self.generation - cycle
        };
        let period = (1..cycle).find(fits).unwrap_or(cycle);
        Periodic { period, since: self.since(period) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The period of a `cycle` of populations, which follows a `start` at generation 100.
    fn within(longest: u64, start: &[u64], cycle: &[u64]) -> Periodic {
        let mut populations = Populations::new(longest, 100, start[0]);
        for &population in [&start[1..], cycle, &cycle[..1]].concat().iter() {
            populations.record(population);
        }
        populations.within_cycle(cycle.len() as u64)
    }

    #[test]
    fn a_cycle_gives_the_least_period_of_the_population_and_its_start() {
        for longest in [1, 3, 20] {
            let twice = [1, 2, 3, 1, 2, 4, 1, 2, 3, 1, 2, 4];
            assert_eq!(within(longest, &[9, 8, 4], &twice), Periodic { period: 6, since: 102 });
            // A long stretch of fives within the cycle is no period.
            let fives = [5, 1, 5, 5, 5, 5, 5, 5];
            assert_eq!(within(longest, &[9, 8], &fives), Periodic { period: 8, since: 102 });
        }
    }
}
