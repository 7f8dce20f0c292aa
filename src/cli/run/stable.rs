//! Notices when the population has been periodic throughout a window of generations.

use std::collections::VecDeque;

/// No longer period is looked for.
const LONGEST_PERIOD: u64 = 4096;

pub(super) struct Stability {
    window: u64,
    /// The latest populations, the newest first.
    recent: VecDeque<u64>,
    /// For each period from 1, the first generation from which the population has had it.
    since: Vec<u64>,
    generation: u64,
}

impl Stability {
    pub fn new(window: u64, generation: u64, population: u64) -> Self {
        // A period must come round at least twice within the window.
        let periods = (window / 2).clamp(1, LONGEST_PERIOD) as usize;
        Self { window, recent: [population].into(), since: vec![generation; periods], generation }
    }

    /// Takes the next generation's population.
    pub fn record(&mut self, population: u64) {
        self.generation += 1;
        for (back, (since, &earlier)) in (0..).zip(self.since.iter_mut().zip(&self.recent)) {
            if earlier != population {
                *since = self.generation - back;
            }
        }
        self.recent.truncate(self.since.len() - 1);
        self.recent.push_front(population);
    }

    /// Generations that must pass before the population can count as stable.
    pub fn wait(&self) -> u64 {
        self.window
            .saturating_sub(self.generation - self.since.iter().min().unwrap_or(&self.generation))
    }

    /// The shortest period, and the generation at which it began.
    pub fn found(&self) -> Option<(u64, u64)> {
        (1..)
            .zip(self.since.iter().copied())
            .find(|(_, since)| self.generation - since >= self.window)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_found_exactly_one_window_after_it_begins() {
        let mut stability = Stability::new(20, 100, 9);
        let mut populations = [8, 7, 7, 7, 1].into_iter().chain([4, 5, 6].into_iter().cycle());
        while stability.wait() > 0 {
            assert_eq!(stability.found(), None);
            stability.record(populations.next().unwrap());
        }
        assert_eq!((stability.found(), stability.generation), (Some((3, 106)), 126));
    }
}
