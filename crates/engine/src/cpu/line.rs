//! A line holds one plane of one row of a tile, in 512 bits.
//!
//! The tile's own cells start at position 16. During a pass, the 16 positions on either side of
//! them hold *ghost cells*, which are copies of the nearest cells of the neighbouring tiles.
//!
//! The positions are interleaved over the eight words, so that few neighbours need a bit shift.
//! Position `p` is bit `p / 8` of its word:
//!
//! ```text
//! word     0  1  2  3    4  5  6  7
//! p % 8    0  2  4  6    1  3  5  7
//! ```
//!
//! One neighbour of a cell, the *near* one, is thus in the same place of the other half of the
//! line, and costs nothing to fetch. The *far* one is in the other half too, but one word along.

/// How far a cell's neighbourhood reaches, and so how far a change can travel in a generation.
const RADIUS: u32 = 1;
/// The most generations by which one pass advances a tile.
pub const PASS_GENERATIONS: u32 = 16;
/// The cells that a tile borrows from its neighbours on each side, which last for a whole pass.
pub const GHOST_CELLS: u32 = RADIUS * PASS_GENERATIONS;
/// The 64-bit words of a line.
pub(super) const LINE_WORDS: usize = 8;
/// The 32-bit words across a full tile, when its cells are in their usual order.
pub(super) const WORDS: usize = 15;
pub const TILE_WIDTH: u32 = WORDS as u32 * 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u64; LINE_WORDS]);

/// The word of a line for each of eight successive positions.
pub(super) const WORD_OF_POSITION: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

/// Transposes a square of 8 x 8 bits, a byte to a row.
#[inline(always)]
pub(super) fn transpose_bits(word: u64) -> u64 {
    let swaps = [(0x00AA_00AA_00AA_00AA, 7), (0x0000_CCCC_0000_CCCC, 14), (0xF0F0_F0F0, 28)];
    swaps.into_iter().fold(word, |word, (mask, distance): (u64, u32)| {
        let differ = (word ^ word >> distance) & mask;
        word ^ differ ^ differ << distance
    })
}

/// Transposes a square of 8 x 8 bytes, a word to a row.
#[inline(always)]
pub fn transpose_bytes(mut words: [u64; 8]) -> [u64; 8] {
    let swaps = [(0x00FF_00FF_00FF_00FF, 1), (0x0000_FFFF_0000_FFFF, 2), (0xFFFF_FFFF, 4)];
    for (mask, rows) in swaps {
        let before = words;
        for (row, word) in words.iter_mut().enumerate() {
            *word = match row & rows {
                0 => before[row] & mask | (before[row ^ rows] & mask) << (8 * rows),
                _ => before[row] & !mask | before[row ^ rows] >> (8 * rows) & mask,
            };
        }
    }
    words
}

impl Line {
    /// The word and the bit that hold a position.
    pub fn word_and_bit(position: u32) -> (usize, u32) {
        (WORD_OF_POSITION[position as usize % 8], position / 8)
    }

    /// Interleaves a row of a tile's own cells. Each of the `words` has its first cell in the lowest
    /// bit, and missing words are empty.
    #[inline(always)]
    pub fn from_words(words: &[u32]) -> Self {
        let mut plain = [0; 16];
        plain[..words.len()].copy_from_slice(words);
        let pair = |i: usize| u64::from(plain[2 * i]) | u64::from(plain[2 * i + 1]) << 32;
        let interleaved = transpose_bytes(std::array::from_fn(|i| transpose_bits(pair(i))));
        Self(std::array::from_fn(|word| interleaved[word % 4 * 2 + word / 4] << (GHOST_CELLS / 8)))
    }

    #[inline(always)]
    pub fn to_words(self) -> [u32; 16] {
        let interleaved = transpose_bytes(std::array::from_fn(|i| {
            self.0[WORD_OF_POSITION[i]] >> (GHOST_CELLS / 8)
        }));
        let pairs: [u64; 8] = std::array::from_fn(|i| transpose_bits(interleaved[i]));
        std::array::from_fn(|i| (pairs[i / 2] >> (i % 2 * 32)) as u32)
    }

    /// A mask of a tile's first `width` cells.
    pub fn first_cells(width: u32) -> Self {
        Self::of_positions(GHOST_CELLS..GHOST_CELLS + width)
    }

    /// A mask of the `positions` that are below 512.
    pub fn of_positions(positions: std::ops::Range<u32>) -> Self {
        let mut line = Self::default();
        for (phase, word) in (0..).zip(WORD_OF_POSITION) {
            let before =
                |end: u32| u64::MAX.checked_shl((end + 7 - phase) / 8).map_or(u64::MAX, |it| !it);
            line.0[word] = before(positions.end) & !before(positions.start);
        }
        line
    }

    /// Hints that the line will be read soon.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            // SAFETY: every x86-64 processor has this hint, and it reads nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(self).cast()) }
        }
    }

    /// A bit for each eight positions, which is set if any of them is.
    #[inline(always)]
    pub fn groups(self) -> u64 {
        self.0.into_iter().fold(0, |any, word| any | word)
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

/// Two rows of `N` lines each.
pub(super) type Pair<const N: usize> = [[Line; N]; 2];

#[inline(always)]
pub(super) fn in_pairs<const N: usize>(lines: &mut [Line]) -> &mut [Pair<N>] {
    lines.as_chunks_mut().0.as_chunks_mut().0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_lands_in_its_place_and_comes_back() {
        for position in 0..TILE_WIDTH {
            let mut words = [0; 16];
            words[position as usize / 32] = 1 << (position % 32);
            let (line, (word, bit)) =
                (Line::from_words(&words), Line::word_and_bit(GHOST_CELLS + position));
            assert_eq!((line.count(), line.0[word]), (1, 1 << bit));
            assert_eq!(line.to_words(), words);
        }
    }
}
