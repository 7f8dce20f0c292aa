//! Counts that an engine takes inside its passes.

use std::num::NonZeroU64;

/// The most states that a pass counts. `Rule::kinds` gives the number for a rule.
pub const MOST_KINDS: usize = 4;

/// The cells in states 1 to `rule.kinds()` at one generation; the rest of `cells` is zero. No more
/// are needed, since cells in a later state of dying were in the one before it a generation ago. Under a rule
/// that has a mixed kind, the second count is of all states from 2 on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tally {
    pub generation: u64,
    /// The cells that were dead a generation ago and are not now; 0 unless the options ask for it.
    pub births: u64,
    pub cells: [u128; MOST_KINDS],
}

impl Tally {
    /// `counts` has a count for each of so many `kinds`, and then perhaps one of births.
    pub fn of(generation: u64, kinds: usize, mut counts: impl Iterator<Item = u64>) -> Self {
        let mut cells = [0; MOST_KINDS];
        cells[..kinds].fill_with(|| counts.next().unwrap_or(0).into());
        Self { generation, cells, births: counts.next().unwrap_or(0) }
    }

    /// Applies `operation` to each count of `tallies` and the same count of `others`.
    pub fn combine(tallies: &mut [Self], others: &[Self], operation: fn(u128, u128) -> u128) {
        for (tally, other) in tallies.iter_mut().zip(others) {
            tally.cells =
                std::array::from_fn(|kind| operation(tally.cells[kind], other.cells[kind]));
            tally.births = operation(tally.births.into(), other.births.into()) as u64;
        }
    }
}

/// Tallies are wanted for the last `window` generations up to each multiple of `every`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct TallySchedule {
    pub every: NonZeroU64,
    pub window: u64,
}

impl TallySchedule {
    /// How far it is from `generation` to the next multiple of `every` after it.
    pub fn distance(&self, generation: u64) -> u64 {
        self.every.get() - generation % self.every
    }
}

/// What one call of [`Engine::advance`](super::Engine::advance) is asked for.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Request {
    /// The generation that the cells are at now.
    pub generation: u64,
    /// The most generations to advance, which is at least 1.
    pub most: u64,
    /// About how many cell updates to start.
    pub work: u64,
    pub schedule: Option<TallySchedule>,
}

impl Request {
    /// Whether a pass of `length` generations, which comes after `done` others, must count. Such a
    /// pass gives a tally for each of its generations.
    pub fn counts(&self, done: u64, length: u64) -> bool {
        self.schedule.is_some_and(|schedule| {
            schedule.distance(self.generation + done).saturating_sub(length) < schedule.window
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_counts_just_when_it_makes_a_wanted_generation() {
        for (every, window, length) in
            [(1, 1, 16), (100, 1, 16), (100, 19, 8), (7, 30, 1), (16, 1, 16)]
        {
            let schedule = Some(TallySchedule { every: NonZeroU64::new(every).unwrap(), window });
            let request = Request { generation: 3, most: 1000, work: 1, schedule };
            for done in 0..300 {
                let is_wanted = |made: u64| made.next_multiple_of(every) - made < window;
                let expected = (4 + done..4 + done + length).any(is_wanted);
                assert_eq!(request.counts(done, length), expected, "{every} {window} {done}");
            }
        }
    }
}
