//! Random fills. Their definition in docs/hashes.md never changes, and `shaders/random.wgsl`
//! computes the same on the GPU.

use super::{
    Area, Cells, Rule,
    threefry::{halves, threefry},
};
use crate::{Result, error::bail};

/// A random fill: the same density and seed give the same cells on every engine, for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Soup {
    /// A cell is alive when its 32-bit random number is below this; at most 2^32.
    threshold: u64,
    seed: u64,
}

impl Soup {
    /// A soup in which each cell is alive with probability `density`, from 0 to 1.
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            bail!(Argument, "a soup's density is from 0 to 1 (0.5 is half full), not {density}");
        }
        Ok(Self { threshold: (density * Self::ONE as f64).round() as u64, seed })
    }

    /// The probability that a cell is alive, rounded to a multiple of 2⁻³².
    pub fn density(&self) -> f64 {
        self.threshold as f64 / Self::ONE as f64
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

#[doc(hidden)]
impl Soup {
    const ONE: u64 = 1 << 32;
    pub const EMPTY: Self = Self { threshold: 0, seed: 0 };
    pub const FULL: Self = Self { threshold: Self::ONE, seed: 0 };

    pub const fn half_full(seed: u64) -> Self {
        Self { threshold: Self::ONE / 2, seed }
    }

    pub(super) fn keyed(key: [u32; 2], threshold: u64) -> Self {
        Self { threshold, seed: u64::from(key[1]) << 32 | u64::from(key[0]) }
    }

    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The numbers that the shader needs: the halves of the seed, and then those of the threshold.
    pub fn parameters(&self) -> [u32; 4] {
        bytemuck::cast([halves(self.seed), halves(self.threshold)])
    }

    /// The cells that it gives an `area` of a torus under `rule`.
    pub fn cells(&self, area: Area, rule: Rule) -> Result<Cells> {
        let words = area.x / 32..area.columns().end.div_ceil(32);
        let mut cells =
            Cells::with_bit_planes(32 * words.len() as u32, area.height, rule.bit_planes())?;
        for y in 0..area.height {
            for (index, word) in words.clone().enumerate() {
                let bit_planes = self.bit_planes(word, area.y + y, rule.soup_states());
                for (plane, bits) in bit_planes.into_iter().enumerate().take(rule.bit_planes()) {
                    cells.line_mut(y, plane)[index] = bits;
                }
            }
        }
        let part = Area { x: area.x % 32, y: 0, ..area };
        if part == cells.area() { Ok(cells) } else { cells.crop(part) }
    }

    /// The bit planes of cells `32 * column..` of row `y`, where a live one has any of so many `states`.
    #[inline(always)]
    pub fn bit_planes(&self, column: u32, y: u32, states: u8) -> [u32; 8] {
        let alive = self.word(column, y);
        match states {
            1 => [alive, 0, 0, 0, 0, 0, 0, 0],
            2 | 4 => {
                let [low, high] = threefry(halves(self.seed), [column, y | 1 << 31]);
                let high = if states == 4 { high } else { 0 };
                // The state is 1 + low + 2 * high.
                [alive & !low, alive & (low ^ high), alive & low & high, 0, 0, 0, 0, 0]
            }
            _ => self.dealt(column, y, states).map(|plane| plane & alive),
        }
    }

    /// The bit planes of 32 cells that each draw one of so many `states`.
    fn dealt(&self, column: u32, y: u32, states: u8) -> [u32; 8] {
        let draws =
            (0..16).flat_map(|draw| threefry(halves(self.seed), [column * 16 + draw, y | 1 << 31]));
        draws.enumerate().fold([0; 8], |planes, (cell, number)| {
            let state = 1 + (((number >> 8) * u32::from(states)) >> 24);
            std::array::from_fn(|plane| planes[plane] | (state >> plane & 1) << cell)
        })
    }

    /// Which of cells `32 * column..` of row `y` are alive, the first in the lowest bit.
    ///
    /// The 32 cells' random numbers are compared with the threshold together, from the top bit
    /// down, and most are decided within a few bits.
    #[inline(always)]
    pub(super) fn word(&self, column: u32, y: u32) -> u32 {
        if self.threshold == Self::ONE {
            return !0;
        }
        let (mut alive, mut undecided) = (0, !0u32);
        let (mut rest, mut draw) = (self.threshold as u32, 0);
        while rest != 0 && undecided != 0 {
            for random in threefry(halves(self.seed), [column.wrapping_mul(16) + draw, y]) {
                let threshold_bit = 0u32.wrapping_sub(rest >> 31);
                alive |= undecided & threshold_bit & !random;
                undecided &= !(threshold_bit ^ random);
                rest <<= 1;
            }
            draw += 1;
        }
        alive
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_follow_the_definition_cell_by_cell() {
        for density in [0.0, 1e-3, 0.1, 0.375, 0.5, 0.999, 1.0] {
            let soup = Soup::new(density, 0xFEED_0000_0007).unwrap();
            for (x, y) in (0..640).flat_map(|x| (0..20).map(move |y| (x, y))) {
                let number = (0..32).fold(0, |number, i| {
                    let word = threefry([7, 0xFEED], [x / 32 * 16 + i / 2, y])[i as usize % 2];
                    number << 1 | u64::from(word >> (x % 32) & 1)
                });
                assert_eq!(soup.word(x / 32, y) >> (x % 32) & 1 == 1, number < soup.threshold);
            }
        }
    }

    #[test]
    fn densities_outside_the_range_are_refused() {
        for density in [-0.1, 1.01, 50.0, f64::NAN, f64::INFINITY] {
            assert!(Soup::new(density, 0).is_err());
        }
    }
}
