//! One plane of one row of a tile: a ring of 512 cells, and the vectors that compute on it.
//!
//! Positions `0..width` hold the tile's own cells. During a pass the next 16 hold the cells east
//! of them, and the last 16 the cells west of position 0. Even positions lie in the first 256
//! bits and odd ones in the second, so a cell's nearer neighbour needs no shift at all.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Ghost cells on each side, and so the most generations in a pass.
pub(super) const GHOSTS: u32 = 16;
pub(super) const POSITIONS: u32 = 512;
/// Plain words across a full tile.
pub(super) const WORDS: usize = 15;
pub(super) const TILE_WIDTH: u32 = WORDS as u32 * 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u64; 8]);

/// Masks and distances for dealing the bits of a word into its two halves.
const SHUFFLE: [(u64, u32); 5] = [
    (0x2222_2222_2222_2222, 1),
    (0x0C0C_0C0C_0C0C_0C0C, 2),
    (0x00F0_00F0_00F0_00F0, 4),
    (0x0000_FF00_0000_FF00, 8),
    (0x0000_0000_FFFF_0000, 16),
];

#[inline(always)]
fn swap_bits(word: u64, &(mask, distance): &(u64, u32)) -> u64 {
    let differ = (word ^ word >> distance) & mask;
    word ^ differ ^ differ << distance
}

impl Line {
    /// The word and the bit that hold a position.
    pub fn place(position: u32) -> (usize, u32) {
        ((position % 2 * 4 + position / 128) as usize, position / 2 % 64)
    }

    /// From plain words, each with its first cell in the lowest bit; missing ones are empty.
    #[inline(always)]
    pub fn from_words(words: &[u32]) -> Self {
        let mut plain = [0; 16];
        plain[..words.len()].copy_from_slice(words);
        let dealt: [u64; 8] = std::array::from_fn(|i| {
            SHUFFLE
                .iter()
                .fold(u64::from(plain[2 * i]) | u64::from(plain[2 * i + 1]) << 32, swap_bits)
        });
        let half = |i: usize, odd: usize| dealt[i] >> (32 * odd) & 0xFFFF_FFFF;
        Self(std::array::from_fn(|i| half(i % 4 * 2, i / 4) | half(i % 4 * 2 + 1, i / 4) << 32))
    }

    #[inline(always)]
    pub fn to_words(self) -> [u32; 16] {
        let half = |word: usize, high: usize| self.0[word] >> (32 * high) & 0xFFFF_FFFF;
        let plain: [u64; 8] = std::array::from_fn(|i| {
            SHUFFLE.iter().rfold(half(i / 2, i % 2) | half(4 + i / 2, i % 2) << 32, swap_bits)
        });
        std::array::from_fn(|i| (plain[i / 2] >> (i % 2 * 32)) as u32)
    }

    /// The positions `0..width`.
    pub fn first(width: u32) -> Self {
        Self::from_words(&std::array::from_fn::<_, 16, _>(|i| {
            crate::life::low_bits(width.saturating_sub(i as u32 * 32))
        }))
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
    /// Rotated towards the high bits by one.
    fn up(self) -> Self;
    fn down(self) -> Self;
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

/// Plain words, which the compiler turns into SSE2, NEON or wasm vectors.
#[derive(Clone, Copy)]
pub(super) struct Portable([u64; 4]);

logic!([] Portable, |a, b|
    [a[0] & b[0], a[1] & b[1], a[2] & b[2], a[3] & b[3]],
    [a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]],
    [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]],
    [!a[0], !a[1], !a[2], !a[3]]);

impl Half for Portable {
    #[inline(always)]
    fn load(words: [u64; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn store(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn up(self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] << 1 | self.0[(i + 3) % 4] >> 63))
    }

    #[inline(always)]
    fn down(self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] >> 1 | self.0[(i + 1) % 4] << 63))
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
        for position in 0..POSITIONS {
            let mut words = [0; 16];
            words[position as usize / 32] = 1 << (position % 32);
            let (line, (word, bit)) = (Line::from_words(&words), Line::place(position));
            assert_eq!((line.count(), line.0[word]), (1, 1 << bit));
            assert_eq!(line.to_words(), words);
        }
    }
}
