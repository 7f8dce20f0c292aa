//! The checksum. Its definition in docs/hashes.md never changes, and `shaders/checksum.wgsl`
//! computes the same on the GPU.

use std::fmt;

use super::{Cells, Size, threefry::threefry};

/// A 64-bit digest of a torus's size and cells, the same on every engine and in every release.
///
/// It displays as 16 hex digits. It detects accidents, not forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checksum(u64);

impl From<Checksum> for u64 {
    fn from(checksum: Checksum) -> Self {
        checksum.0
    }
}

#[doc(hidden)]
impl Checksum {
    /// Another digest, of the same cells and a `number`.
    pub fn with(self, number: u64) -> Self {
        Self(self.0 ^ number)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A sum of hashed 32-cell words. Words may be added in any order, so the work splits freely.
#[doc(hidden)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WordSum(pub [u32; 2]);

#[doc(hidden)]
impl WordSum {
    /// The sum over consecutive `words` of one plane of row `y`, from cell `32 * column` on.
    #[inline(always)]
    pub fn of_line(words: &[u32], column: u32, y: u32, plane: usize) -> Self {
        let words = words.iter().enumerate();
        Self::of_words(words.map(|(index, &word)| ([column + index as u32, y], word)), plane)
    }

    /// The sum over some `words` of one plane, each after its column and its row.
    #[inline(always)]
    pub fn of_words(words: impl Iterator<Item = ([u32; 2], u32)>, plane: usize) -> Self {
        let (mut low, mut high) = (0u32, 0u32);
        for (place, word) in words {
            let hash = threefry(place, [word, plane as u32]);
            let counts = 0u32.wrapping_sub(u32::from(word != 0));
            low = low.wrapping_add(hash[0] & counts);
            high = high.wrapping_add(hash[1] & counts);
        }
        Self([low, high])
    }

    /// The sum over `cells`, whose top-left one is at (`x`, `y`), where `x` is a multiple of 32.
    pub fn of(cells: &Cells, x: u32, y: u32) -> Self {
        let mut sum = Self::default();
        for down in 0..cells.height() {
            for plane in 0..cells.bit_planes() {
                sum = sum.plus(Self::of_line(cells.line(down, plane), x / 32, y + down, plane));
            }
        }
        sum
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }

    pub fn finish(self, size: Size) -> Checksum {
        let [low, high] = threefry([size.width(), size.height()], self.0);
        Checksum(u64::from(high) << 32 | u64::from(low))
    }
}
