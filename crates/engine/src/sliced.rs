//! Steps 64 boards at once, one in each bit of a word, each under its own rule of two states that counts
//! eight neighbours.
//!
//! A word is one cell of all the boards. Its neighbours are then whole words, so no bit is ever shifted,
//! whatever the size of a board, and the compiler turns every loop here into SIMD.

use teralife_core::{
    Result, Rule, Size,
    life::{CENTRE, Family},
    memory, vectors,
};

/// The boards in a group.
pub const BOARDS: usize = 64;

/// For a dead cell and then a live one, and for each number of live cells among all nine: the boards on which it
/// is alive next.
pub type Outcomes = [[u64; 10]; 2];

pub struct Sliced {
    size: Size,
    pub outcomes: Outcomes,
    /// The rows, with a border of one cell all round.
    cells: Vec<u64>,
    /// The ones and the twos of the sum of each cell and those beside it.
    sums: [Vec<u64>; 2],
    /// How many of the processor's fastest instruction sets to pass over.
    rank: usize,
}

/// Whether boards of this `size` can be stepped so under a `rule`.
pub fn suits(size: Size, rule: Rule) -> bool {
    // Beyond a dead edge, B0 would need live cells.
    rule.family() == Family::Plain
        && !rule.is_stepwise()
        && rule.counts_all_eight()
        && (size.is_torus() || !rule.fills_empty_space())
}

#[inline(always)]
fn add_three(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// The bits of `one` where `choice` is set, and of `other` elsewhere.
#[inline(always)]
fn either(choice: u64, one: u64, other: u64) -> u64 {
    other ^ (one ^ other) & choice
}

impl Sliced {
    /// Takes up to 64 `boards`, with a byte of 0 or 1 for each cell, and the rule of each.
    pub fn new(
        size: Size,
        boards: &[u8],
        rules: impl Iterator<Item = Rule>,
        rank: usize,
    ) -> Result<Self> {
        let mut outcomes = [[0; 10]; 2];
        for (board, rule) in rules.enumerate() {
            for count in 0..=8 {
                let ring = (1 << count) - 1;
                let neighbours = ring & 0b1111 | (ring >> 4) << 5;
                outcomes[0][count] |= u64::from(rule.lives(neighbours)) << board;
                outcomes[1][count + 1] |= u64::from(rule.lives(neighbours | CENTRE)) << board;
            }
        }
        let words = || memory::zeroed(u64::from(size.width() + 2) * u64::from(size.height() + 2));
        let mut group = Self { size, outcomes, cells: words()?, sums: [words()?, words()?], rank };
        let plain = &mut group.sums[0][..size.cells() as usize];
        vectors::widest(
            rank,
            #[inline(always)]
            || {
                for (board, states) in boards.chunks_exact(plain.len()).enumerate() {
                    plain
                        .iter_mut()
                        .zip(states)
                        .for_each(|(word, &state)| *word |= u64::from(state) << board);
                }
            },
        );
        let plain = std::mem::take(&mut group.sums[0]);
        group.set_words(&plain);
        group.sums[0] = plain;
        Ok(group)
    }

    /// Replaces the cells with these `words`, row by row.
    pub fn set_words(&mut self, words: &[u64]) {
        let width = self.size.width() as usize;
        let rows = self.cells.chunks_exact_mut(width + 2).skip(1).take(self.size.height() as usize);
        rows.zip(words.chunks_exact(width))
            .for_each(|(row, words)| row[1..=width].copy_from_slice(words));
    }

    /// The cells, row by row.
    pub fn words(&self) -> Vec<u64> {
        let width = self.size.width() as usize;
        let rows = self.cells.chunks_exact(width + 2).skip(1).take(self.size.height() as usize);
        Vec::from_iter(rows.map(|row| &row[1..=width])).concat()
    }

    /// Writes the first boards, as many as there is room for.
    pub fn write(&self, boards: &mut [u8]) {
        let words = self.words();
        vectors::widest(
            self.rank,
            #[inline(always)]
            || {
                for (board, states) in boards.chunks_exact_mut(words.len()).enumerate() {
                    states
                        .iter_mut()
                        .zip(&words)
                        .for_each(|(state, word)| *state = (word >> board) as u8 & 1);
                }
            },
        );
    }

    pub fn step(&mut self, generations: u64) {
        vectors::widest(
            self.rank,
            #[inline(always)]
            || {
                for _ in 0..generations {
                    self.fill_border();
                    self.step_once();
                }
            },
        );
    }

    #[inline(always)]
    fn fill_border(&mut self) {
        let (width, height) = (self.size.width() as usize, self.size.height() as usize);
        let (stride, wraps) = (width + 2, self.size.is_torus());
        for row in self.cells.chunks_exact_mut(stride) {
            (row[0], row[width + 1]) = if wraps { (row[width], row[1]) } else { (0, 0) };
        }
        if wraps {
            self.cells.copy_within(height * stride..(height + 1) * stride, 0);
            self.cells.copy_within(stride..2 * stride, (height + 1) * stride);
        }
    }

    /// All rows are taken as one long one. What that makes of the border's sides is then written over.
    #[inline(always)]
    fn step_once(&mut self) {
        let (stride, [dead, alive]) = (self.size.width() as usize + 2, self.outcomes);
        let [ones, twos] = &mut self.sums;
        let across = self.cells.iter().zip(&self.cells[1..]).zip(&self.cells[2..]);
        for ((ones, twos), ((&west, &own), &east)) in
            ones[1..].iter_mut().zip(&mut twos[1..]).zip(across)
        {
            (*ones, *twos) = add_three(west, own, east);
        }
        let count = self.cells.len() - 2 * stride;
        let cells = &mut self.cells[stride..][..count];
        let ones = [&ones[..count], &ones[stride..][..count], &ones[2 * stride..][..count]];
        let twos = [&twos[..count], &twos[stride..][..count], &twos[2 * stride..][..count]];
        for at in 0..count {
            let (one, carry) = add_three(ones[0][at], ones[1][at], ones[2][at]);
            let (pair, fours) = add_three(twos[0][at], twos[1][at], twos[2][at]);
            let (two, four, eight) = (carry ^ pair, fours ^ carry & pair, fours & carry & pair);
            let own = cells[at];
            let from = |sum: usize| {
                either(
                    one,
                    either(own, alive[sum + 1], dead[sum + 1]),
                    either(own, alive[sum], dead[sum]),
                )
            };
            let below_eight =
                either(four, either(two, from(6), from(4)), either(two, from(2), from(0)));
            cells[at] = either(eight, from(8), below_eight);
        }
    }
}
