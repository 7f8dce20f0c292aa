//! One plane of one row of a tile: a line of 512 cells, and the vectors that compute on it.
//!
//! The tile's own cells start at position 16. During a pass the 16 positions on either side of
//! them hold their neighbours.
//!
//! Positions are dealt to eight words in turn, the even ones to the first vector and the odd ones
//! to the second. So a cell's nearer neighbour is in the same place of the other vector, and its
//! farther one is a word along.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Ghost cells on each side, and so the most generations in a pass.
pub(super) const GHOSTS: u32 = 16;
/// Plain words across a full tile.
pub(super) const WORDS: usize = 15;
pub(super) const TILE_WIDTH: u32 = WORDS as u32 * 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u64; 8]);

/// The word of a line for each of eight successive positions.
const DEALT: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

/// Transposes a square of 8 x 8 bits, a byte to a row.
#[inline(always)]
fn transpose_bits(word: u64) -> u64 {
    let swaps = [(0x00AA_00AA_00AA_00AA, 7), (0x0000_CCCC_0000_CCCC, 14), (0xF0F0_F0F0, 28)];
    swaps.into_iter().fold(word, |word, (mask, distance): (u64, u32)| {
        let differ = (word ^ word >> distance) & mask;
        word ^ differ ^ differ << distance
    })
}

/// Transposes a square of 8 x 8 bytes, a word to a row.
#[inline(always)]
fn transpose_bytes(mut words: [u64; 8]) -> [u64; 8] {
    let swaps = [(0x00FF_00FF_00FF_00FF, 1), (0x0000_FFFF_0000_FFFF, 2), (0xFFFF_FFFF, 4)];
    for (mask, rows) in swaps {
        words = std::array::from_fn(|row| match row & rows {
            0 => words[row] & mask | (words[row ^ rows] & mask) << (8 * rows),
            _ => words[row] & !mask | words[row ^ rows] >> (8 * rows) & mask,
        });
    }
    words
}

impl Line {
    /// The word and the bit that hold a position.
    pub fn place(position: u32) -> (usize, u32) {
        (DEALT[position as usize % 8], position / 8)
    }

    /// From plain words of a tile's own cells, each with its first cell in the lowest bit; missing
    /// ones are empty.
    #[inline(always)]
    pub fn from_words(words: &[u32]) -> Self {
        let mut plain = [0; 16];
        plain[..words.len()].copy_from_slice(words);
        let pair = |i: usize| u64::from(plain[2 * i]) | u64::from(plain[2 * i + 1]) << 32;
        let dealt = transpose_bytes(std::array::from_fn(|i| transpose_bits(pair(i))));
        Self(std::array::from_fn(|word| dealt[word % 4 * 2 + word / 4] << (GHOSTS / 8)))
    }

    #[inline(always)]
    pub fn to_words(self) -> [u32; 16] {
        let dealt = transpose_bytes(std::array::from_fn(|i| self.0[DEALT[i]] >> (GHOSTS / 8)));
        let pairs: [u64; 8] = std::array::from_fn(|i| transpose_bits(dealt[i]));
        std::array::from_fn(|i| (pairs[i / 2] >> (i % 2 * 32)) as u32)
    }

    /// A tile's first `width` cells.
    pub fn first(width: u32) -> Self {
        Self::from_words(&std::array::from_fn::<_, 16, _>(|i| {
            crate::life::low_bits(width.saturating_sub(i as u32 * 32))
        }))
    }

    /// Replaces the even positions, or for `half` 1 the odd ones.
    #[inline(always)]
    pub fn set_half(&mut self, half: usize, cells: impl Half) {
        self.0.as_chunks_mut().0[half] = cells.store();
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

/// 256 bits in the processor's registers.
pub(super) trait Half:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    fn load(words: [u64; 4]) -> Self;
    fn store(self) -> [u64; 4];
    /// Each cell moved to the next place, which after the last word is the next bit of the first.
    fn up(self) -> Self;
    fn down(self) -> Self;
    /// Each word rotated towards its high bits by `distance`, which is below 64.
    fn rotated(self, distance: u32) -> Self;

    /// Hints that `line` will be read soon.
    #[inline(always)]
    fn prefetch(_line: &Line) {}
}

/// Implements `&`, `|`, `^` and `!` from an expression for each.
macro_rules! logic {
    ([$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr, $not:expr) => {
        logic!(@binary [$($generics)*] $type, BitAnd, bitand, $a, $b, $and);
        logic!(@binary [$($generics)*] $type, BitOr, bitor, $a, $b, $or);
        logic!(@binary [$($generics)*] $type, BitXor, bitxor, $a, $b, $xor);
        impl<$($generics)*> std::ops::Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                let $a = self.0;
                Self($not)
            }
        }
    };
    (@binary [$($generics:tt)*] $type:ty, $trait:ident, $method:ident, $a:ident, $b:ident, $body:expr) => {
        impl<$($generics)*> std::ops::$trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($body)
            }
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use logic;

/// Whatever vectors the target is sure to have: SSE2, NEON or wasm's, or else plain words.
pub(super) type Portable = wide::u64x4;

impl Half for Portable {
    #[inline(always)]
    fn load(words: [u64; 4]) -> Self {
        Self::new(words)
    }

    #[inline(always)]
    fn store(self) -> [u64; 4] {
        self.to_array()
    }

    #[inline(always)]
    fn up(self) -> Self {
        let [a, b, c, d] = self.to_array();
        Self::new([d << 1, a, b, c])
    }

    #[inline(always)]
    fn down(self) -> Self {
        let [a, b, c, d] = self.to_array();
        Self::new([b, c, d, a >> 1])
    }

    #[inline(always)]
    fn rotated(self, distance: u32) -> Self {
        self << distance | self >> ((64 - distance) % 64)
    }
}

/// A [`Line`] in registers: its even positions, then its odd ones.
#[derive(Clone, Copy)]
pub(super) struct Ring<H>(pub [H; 2]);

logic!([H: Half] Ring<H>, |a, b| [a[0] & b[0], a[1] & b[1]], [a[0] | b[0], a[1] | b[1]], [a[0] ^ b[0], a[1] ^ b[1]], [!a[0], !a[1]]);

impl<H: Half> Ring<H> {
    #[inline(always)]
    pub fn load(line: Line) -> Self {
        let [even, odd]: [[u64; 4]; 2] = bytemuck::cast(line);
        Self([H::load(even), H::load(odd)])
    }

    #[inline(always)]
    pub fn store(self) -> Line {
        bytemuck::cast([self.0[0].store(), self.0[1].store()])
    }
}

#[inline(always)]
pub(super) fn west<H: Half>(Ring([even, odd]): Ring<H>) -> Ring<H> {
    Ring([odd.up(), even])
}

#[inline(always)]
pub(super) fn east<H: Half>(Ring([even, odd]): Ring<H>) -> Ring<H> {
    Ring([odd, even.down()])
}

#[inline(always)]
pub(super) fn near<H: Half>(Ring([even, odd]): Ring<H>) -> Ring<H> {
    Ring([odd, even])
}

#[inline(always)]
pub(super) fn far<H: Half>(Ring([even, odd]): Ring<H>) -> Ring<H> {
    Ring([odd.up(), even.down()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_lands_in_its_place_and_comes_back() {
        for position in 0..TILE_WIDTH {
            let mut words = [0; 16];
            words[position as usize / 32] = 1 << (position % 32);
            let (line, (word, bit)) = (Line::from_words(&words), Line::place(GHOSTS + position));
            assert_eq!((line.count(), line.0[word]), (1, 1 << bit));
            assert_eq!(line.to_words(), words);
        }
    }
}
