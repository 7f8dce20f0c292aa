//! Gives each sample a colour, as the window does.

use super::{Counts, Lattice, Samples};
use crate::{
    Result, Rule, glow, memory,
    palette::{FADED, OLD, Palette, Rgb, mix, strength},
};

/// Collects a value for each sample, or fails if there is no memory for them.
fn for_each_sample<T: bytemuck::Zeroable>(
    lattice: Lattice,
    values: impl Iterator<Item = T>,
) -> Result<Vec<T>> {
    let mut all: Vec<T> = memory::zeroed(lattice.samples())?;
    all.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    Ok(all)
}

fn total(counts: &[u32]) -> u32 {
    counts.iter().fold(0, |sum, count| sum.saturating_add(*count))
}

impl Samples {
    /// The colour of each sample, row by row.
    pub fn colours(self, palette: Palette, rule: Rule) -> Result<Vec<Rgb>> {
        match self {
            Self::States(lattice, states) => {
                let of_states: Vec<Rgb> =
                    (0..=255).map(|state| palette.colour(rule, state)).collect();
                for_each_sample(lattice, states.iter().map(|&state| of_states[usize::from(state)]))
            }
            Self::Density(Counts { lattice, per_sample, values }) => {
                let samples = values.chunks(per_sample).zip(lattice.cells());
                let of_kinds = [0, 1, 2, 3].map(|kind| palette.of_kind(rule, kind));
                let colour = |(counts, cells)| by_density(counts, cells, palette.dead, of_kinds);
                for_each_sample(lattice, samples.map(colour))
            }
            Self::Activity(Counts { lattice, values, .. }) => {
                let samples = values.as_chunks::<2>().0.iter().zip(lattice.cells());
                let shares =
                    samples.map(|(counts, cells)| counts.map(|count| count as f32 / cells));
                let shares = for_each_sample(lattice, shares)?;
                drop(values);
                let levels = glow::levels(
                    lattice.columns(),
                    &shares,
                    (lattice.side as f32).powi(2) / lattice.unit(),
                )?;
                drop(shares);
                // A picture has far more samples than pairs of levels.
                let mut known = vec![None; 1 << 16];
                let colour = |levels| {
                    let known = &mut known[usize::from(u16::from_le_bytes(levels))];
                    *known.get_or_insert_with(|| palette.of_glow(levels))
                };
                for_each_sample(lattice, levels.into_iter().map(colour))
            }
        }
    }

    /// The number of occupied cells in each sample.
    fn totals(&self) -> Box<dyn Iterator<Item = u32> + '_> {
        match self {
            Self::States(_, states) => Box::new(states.iter().map(|&state| state.min(1).into())),
            Self::Density(counts) => Box::new(counts.values.chunks(counts.per_sample).map(total)),
            Self::Activity(counts) => Box::new(counts.values.iter().step_by(2).copied()),
        }
    }
}

/// The mean colour of a sample's cells, which shows more strongly the more of them there are.
fn by_density(counts: &[u32], cells: f32, dead: Rgb, of_kinds: [Rgb; 4]) -> Rgb {
    let count = total(counts) as f32;
    if count == 0.0 {
        return dead;
    }
    let mean = [0, 1, 2].map(|channel| {
        let kinds = counts.iter().zip(of_kinds);
        let sum: f32 =
            kinds.map(|(&count, colour)| count as f32 * f32::from(colour[channel])).sum();
        (sum / count + 0.5) as u8
    });
    mix(dead, mean, strength(count / cells))
}

/// A sample's age is the number of generations for which its count has been the same each time that
/// it was measured. For a sample of one cell, that is how long it has been alive, or dead.
pub struct Ages {
    pub lattice: Lattice,
    generation: u64,
    counts: Vec<u32>,
    ages: Vec<u8>,
}

impl Ages {
    /// Takes the live cells of the first `samples` as newborn, and the others as long dead.
    pub fn new(samples: &Samples, generation: u64) -> Result<Self> {
        let lattice = samples.lattice();
        let counts = for_each_sample(lattice, samples.totals())?;
        let ages = counts.iter().map(|&count| if count == 0 { u8::MAX } else { 0 });
        Ok(Self { lattice, generation, ages: for_each_sample(lattice, ages)?, counts })
    }

    /// Measures the `samples` of a later generation, which have the same lattice.
    pub fn advance(&mut self, samples: &Samples, generation: u64) {
        let passed = generation.saturating_sub(self.generation).min(u8::MAX.into()) as u8;
        self.generation = generation;
        for ((age, old), new) in self.ages.iter_mut().zip(&mut self.counts).zip(samples.totals()) {
            *age = if *old == new { age.saturating_add(passed) } else { 0 };
            *old = new;
        }
    }

    /// The colour of each sample, row by row.
    pub fn colours(&self, palette: Palette) -> Result<Vec<Rgb>> {
        let living: Vec<Rgb> = (0..=OLD).map(|age| palette.of_age(age)).collect();
        let trails: Vec<Rgb> = (0..=FADED).map(|age| palette.of_trail(age)).collect();
        let colour = |((&count, &age), cells): ((&u32, &u8), f32)| {
            let of_age = |colours: &[Rgb]| colours[usize::from(age).min(colours.len() - 1)];
            if count == 0 {
                return of_age(&trails);
            }
            mix(palette.dead, of_age(&living), strength(count as f32 / cells))
        };
        let samples = self.counts.iter().zip(&self.ages).zip(self.lattice.cells());
        for_each_sample(self.lattice, samples.map(colour))
    }
}
