//! Life with chance in it. The draws are defined in docs/hashes.md, and never change. `shaders/chance.wgsl`
//! computes the same on the GPU.

use std::ops::Range;

use super::{
    Soup,
    threefry::{halves, threefry},
};
use crate::{
    Result,
    error::bail,
    vectors::{LANES, sift},
};

/// What chance does to a [rule](super::Rule::with_chance): in each generation, a cell takes its next state
/// only with some probability, and is then flipped with another.
///
/// A draw depends only on the seed, the generation and the cell's position, so every engine gives the same cells.
///
/// ```
/// # use teralife_core as teralife;
/// use teralife::{Chance, Rule};
///
/// let asynchronous = Rule::LIFE.with_chance(Chance::new(0.9, 0.0, 7)?)?;
/// assert_eq!(asynchronous.chance().update_probability(), 0.9);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chance {
    /// The odds that a cell stays as it is, and that it is flipped, out of 2^32.
    thresholds: [u64; 2],
    seed: u64,
    /// The word and the row of the whole world at which the cells begin, if they are only a part of it.
    origin: [u32; 2],
}

const ONE: u64 = 1 << 32;
/// Below this threshold, a word's few cells are drawn one by one.
const RARE: u64 = 1 << 25;
/// What starts a chance in a rule's definition.
const MARK: &str = "chance(";

/// The shortest decimal that gives this `threshold`.
fn probability(threshold: u64) -> f64 {
    let exact = threshold as f64 / ONE as f64;
    let mut rounded = (0..=10).filter_map(|digits| format!("{exact:.digits$}").parse::<f64>().ok());
    rounded.find(|it| (it * ONE as f64).round() as u64 == threshold).unwrap_or(exact)
}

impl Chance {
    /// Every cell is updated, and none is flipped.
    pub const NONE: Self = Self { thresholds: [0; 2], seed: 0, origin: [0; 2] };

    /// Both probabilities are from 0 to 1, and are rounded to multiples of 2⁻³². With 1 and 0, it is [`Self::NONE`].
    pub fn new(update_probability: f64, noise: f64, seed: u64) -> Result<Self> {
        let threshold = |name: &str, value: f64| {
            let threshold = (value * ONE as f64).round() as u64;
            if !(0.0..=1.0).contains(&value) {
                bail!(Argument, "the {name} is from 0 to 1, not {value}");
            } else if threshold == 0 && value > 0.0 {
                bail!(
                    Argument,
                    "the {name} is a multiple of 2^-32, so {value:e} would be none at all"
                );
            }
            Ok(threshold)
        };
        let thresholds = [
            ONE - threshold("update probability", update_probability)?,
            threshold("noise", noise)?,
        ];
        Ok(if thresholds == [0; 2] {
            Self::NONE
        } else {
            Self { thresholds, seed, origin: [0; 2] }
        })
    }

    /// The probability that a cell takes its next state, and does not stay as it is.
    pub fn update_probability(&self) -> f64 {
        probability(ONE - self.thresholds[0])
    }

    /// The probability that a cell is then flipped.
    pub fn noise(&self) -> f64 {
        probability(self.thresholds[1])
    }

    /// The seed of the draws.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

#[doc(hidden)]
impl Chance {
    pub fn has_noise(&self) -> bool {
        self.thresholds[1] > 0
    }

    /// The same with another seed, unless it is none.
    pub fn with_seed(self, seed: u64) -> Self {
        if self == Self::NONE { self } else { Self { seed, ..self } }
    }

    /// The same for a part of the world, whose top-left cell is (`x`, `y`). `x` is a multiple of 32.
    pub fn from_corner(self, x: u32, y: u32) -> Self {
        if self == Self::NONE { self } else { Self { origin: [x / 32, y], ..self } }
    }

    /// The draws that lead from this `generation` to the next: of the cells that stay, and of those that flip.
    pub fn draws(&self, generation: u64) -> [Draw; 2] {
        let key = threefry(halves(self.seed), halves(generation));
        [0, 1].map(|kind| {
            let (threshold, key) = (self.thresholds[kind], threefry(key, [kind as u32, 0]));
            Draw { key, threshold, origin: self.origin }
        })
    }

    /// What comes before the rule in a definition.
    pub(super) fn prefix(&self) -> String {
        let (update, noise, Self { seed, origin: [word, row], .. }) =
            (self.update_probability(), self.noise(), self);
        match (*self == Self::NONE, self.origin) {
            (true, _) => String::new(),
            (_, [0, 0]) => format!("{MARK}{update},{noise},{seed}) "),
            _ => format!("{MARK}{update},{noise},{seed},{word},{row}) "),
        }
    }

    /// If a `text` starts with a [prefix](Self::prefix), returns that chance and the rest.
    pub(crate) fn split_off(text: &str) -> Option<Result<(Self, &str)>> {
        let (numbers, rest) = text.trim_start().strip_prefix(MARK)?.split_once(')')?;
        // A rule has one chance, and this keeps a long row of them from filling the stack.
        let rest = if rest.trim_start().starts_with(MARK) { "" } else { rest };
        let mut numbers = numbers.split(',').map(str::trim);
        let mut next = |otherwise| numbers.next().unwrap_or(otherwise);
        let (Ok(update), Ok(noise), Ok(seed), Ok(word), Ok(row)) = (
            next("").parse(),
            next("").parse(),
            next("").parse(),
            next("0").parse::<u32>(),
            next("0").parse(),
        ) else {
            let why = "a chance is written as chance(0.9,0.0001,7): the update probability, the noise and the seed";
            return Some(Err(crate::Error::new(crate::ErrorKind::Rule, why)));
        };
        Some(
            Self::new(update, noise, seed)
                .map(|it| (it.from_corner(word.wrapping_mul(32), row), rest)),
        )
    }
}

/// Picks cells at random, each with the same odds.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Draw {
    pub key: [u32; 2],
    /// The odds, out of 2^32.
    pub threshold: u64,
    pub origin: [u32; 2],
}

impl Draw {
    /// The most words that are drawn together.
    pub const BATCH: usize = 1024;

    pub fn is_rare(&self) -> bool {
        self.threshold < RARE
    }

    /// For n from 1 to 32, the odds that none of n cells is picked, out of 2^64. They are for rare draws.
    pub fn odds_of_none(&self) -> [u64; 32] {
        let mut odds = 1u128 << 64;
        std::array::from_fn(|_| {
            odds = (odds * u128::from(ONE - self.threshold)) >> 32;
            odds.min(u64::MAX.into()) as u64
        })
    }

    /// Which of cells `32 * word..` of row `y` are picked. This is the definition.
    pub fn word(&self, word: u32, y: u32, odds_of_none: &[u64; 32]) -> u32 {
        let (word, y) = (word.wrapping_add(self.origin[0]), y.wrapping_add(self.origin[1]));
        if !self.is_rare() {
            return Soup::keyed(self.key, self.threshold).word(word, y);
        }
        let (mut picked, mut cell) = (0, 0);
        while cell < 32 && self.threshold > 0 {
            let [low, high] = threefry(self.key, [word.wrapping_mul(32) + cell, y]);
            let number = u64::from(high) << 32 | u64::from(low);
            cell += odds_of_none.partition_point(|&odds| number < odds) as u32;
            picked |= 1u32.checked_shl(cell).unwrap_or(0);
            cell += 1;
        }
        picked
    }

    /// Leaves set only those `cells` that are picked. They are these `words` of the rows from `y` on, and at most a
    /// [batch](Self::BATCH). The compiler turns these loops into SIMD, and cells that are not set need no draw.
    #[inline(always)]
    pub fn pick(&self, words: Range<u32>, y: u32, odds_of_none: &[u64; 32], cells: &mut [u32]) {
        if self.threshold == 0 {
            cells.fill(0);
        } else if self.is_rare() {
            for (y, cells) in (y..).zip(cells.chunks_exact_mut(words.len())) {
                self.pick_rare(words.start, y, odds_of_none, cells);
            }
        } else if self.threshold < ONE {
            self.pick_common(words, y, cells);
        }
    }

    #[inline(always)]
    fn pick_rare(&self, first: u32, y: u32, odds_of_none: &[u64; 32], cells: &mut [u32]) {
        let (start, row) = (first.wrapping_add(self.origin[0]), y.wrapping_add(self.origin[1]));
        // The first number of nearly every word says that it has no cell.
        let (surely_none, mut any) = ((odds_of_none[31] >> 32) as u32, 0);
        for (at, cells) in cells.iter_mut().enumerate() {
            let [_, high] =
                threefry(self.key, [start.wrapping_add(at as u32).wrapping_mul(32), row]);
            *cells &= if high < surely_none { 0 } else { u32::MAX };
            any |= *cells;
        }
        if any != 0 {
            for (word, cells) in (first..).zip(cells).filter(|it| *it.1 != 0) {
                *cells &= self.word(word, y, odds_of_none);
            }
        }
    }

    /// Each call of Threefry gives two more bits of a word's numbers, which decide three quarters of its cells. Once most
    /// words are done, the others are moved together, so that the vectors stay full.
    #[inline(always)]
    fn pick_common(&self, words: Range<u32>, y: u32, cells: &mut [u32]) {
        let (left, top) =
            (words.start.wrapping_add(self.origin[0]), y.wrapping_add(self.origin[1]));
        // From the high bits down, a place has a word's row, its column and its index, in ten bits each.
        let mut places = [0u32; Self::BATCH + LANES];
        for (row, places) in (0..).zip(places[..cells.len()].chunks_exact_mut(words.len())) {
            let first = row << 20 | (row * words.len() as u32);
            for (column, place) in places.iter_mut().enumerate() {
                *place = first.wrapping_add((column as u32).wrapping_mul(1 << 10 | 1));
            }
        }
        let (mut undecided, mut picked) = ([0; Self::BATCH + LANES], [0; Self::BATCH]);
        undecided[..cells.len()].copy_from_slice(cells);
        cells.fill(0);
        let (mut vectors, mut is_sifted) = (cells.len().div_ceil(LANES), false);
        let (mut rest, mut draw, mut count) = (self.threshold as u32, 0, 0);
        while rest != 0 {
            let words = &undecided[..vectors * LANES];
            is_sifted = is_sifted
                || words.iter().map(|&word| u32::from(word != 0)).sum::<u32>() as usize
                    <= words.len() * 5 / 8;
            if is_sifted {
                count = sift(&mut undecided, &mut places, vectors);
                vectors = count.div_ceil(LANES);
                if count == 0 {
                    break;
                }
            }
            let bits = [rest >> 31, rest >> 30 & 1].map(u32::wrapping_neg);
            let each = undecided
                .as_chunks_mut::<LANES>()
                .0
                .iter_mut()
                .zip(picked.as_chunks_mut::<LANES>().0);
            for ((undecided, picked), places) in each.zip(&places.as_chunks::<LANES>().0[..vectors])
            {
                for lane in 0..LANES {
                    let word = left.wrapping_add(places[lane] >> 10 & 0x3FF);
                    let column = word.wrapping_mul(16).wrapping_add(draw);
                    let row = top.wrapping_add(places[lane] >> 20);
                    let [one, other] = threefry(self.key, [column, row]);
                    let still = undecided[lane] & !(bits[0] ^ one);
                    picked[lane] = undecided[lane] & bits[0] & !one | still & bits[1] & !other;
                    undecided[lane] = still & !(bits[1] ^ other);
                }
            }
            if is_sifted {
                places[..count]
                    .iter()
                    .zip(&picked)
                    .for_each(|(&at, picked)| cells[at as usize & 0x3FF] |= picked);
            } else {
                cells.iter_mut().zip(&picked).for_each(|(cells, picked)| *cells |= picked);
            }
            (rest, draw) = (rest << 2, draw + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The picked cells of 64 words of 64 rows, for each of 16 generations.
    fn picks(chance: Chance, kind: usize) -> Vec<u32> {
        let mut words = vec![u32::MAX; 1 << 16];
        for (index, rows) in (0..).step_by(16).zip(words.chunks_mut(Draw::BATCH)) {
            let (draw, top) = (chance.draws(u64::from(index / 64))[kind], index % 64);
            let odds = draw.odds_of_none();
            draw.pick(0..64, top, &odds, rows);
            assert!(
                (0..).zip(rows).all(|(at, it)| *it == draw.word(at % 64, top + at / 64, &odds))
            );
        }
        words
    }

    #[test]
    fn draws_have_their_odds_and_ignore_their_neighbours_in_space_and_time() {
        for odds in [0.5, 0.1, 0.0079, 0.0078, 0.001, 0.97] {
            let chance = Chance::new(1.0 - odds, odds, 7).unwrap();
            let (stays, flips) = (picks(chance, 0), picks(chance, 1));
            let check = |what: &str, expected: f64, words: Vec<u32>| {
                let (count, cells) = (
                    words.iter().map(|it| f64::from(it.count_ones())).sum::<f64>(),
                    32.0 * words.len() as f64,
                );
                // Overlapping pairs vary up to three times as much as single cells.
                let spread = (3.0 * cells * expected * (1.0 - expected)).sqrt();
                assert!(
                    (count - cells * expected).abs() < 3.0 * spread + 1.0,
                    "{what} at {odds}: {count}"
                );
            };
            let both = |words: &[u32], others: &[u32]| {
                Vec::from_iter(words.iter().zip(others).map(|(a, b)| a & b))
            };
            let shifted = Vec::from_iter(flips.windows(2).map(|pair| pair[0] >> 1 | pair[1] << 31));
            let soup = Soup::new(odds, 7).unwrap();
            let of_soup = Vec::from_iter((0..1 << 12).map(|at| soup.word(at % 64, at / 64)));
            check("flips", odds, flips.clone());
            check("stays", odds, stays.clone());
            for (what, others) in [
                ("right", &shifted[..]),
                ("a word on", &flips[1..]),
                ("below", &flips[64..]),
                ("later", &flips[4096..]),
                ("the other draw", &stays),
                ("the soup", &of_soup),
            ] {
                check(what, odds * odds, both(&flips, others));
            }
        }
    }

    #[test]
    fn a_chance_reads_back_from_a_definition() {
        for chance in [
            Chance::new(0.9, 1e-4, u64::MAX),
            Chance::new(1.0 / 3.0, 1.0, 0),
            Chance::new(0.0, 3e-10, 1),
        ] {
            let rule = crate::Rule::LIFE.with_chance(chance.unwrap().from_corner(64, 5)).unwrap();
            assert_eq!(rule.definition().parse::<crate::Rule>().unwrap(), rule);
        }
        for (update, noise) in [(1.1, 0.0), (f64::NAN, 0.0), (1.0, -0.1), (1.0, 1e-12)] {
            assert!(Chance::new(update, noise, 0).is_err());
        }
    }
}
