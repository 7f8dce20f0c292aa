//! A signal's value on every combination of a circuit's inputs.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// One bit for each of `64 * N` combinations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Truth<const N: usize>([u64; N]);

impl<const N: usize> Truth<N> {
    pub const NEVER: Self = Self([0; N]);

    pub fn of(holds: impl Fn(u32) -> bool) -> Self {
        let word =
            |word: usize| (0..64).map(|bit| u64::from(holds(word as u32 * 64 + bit)) << bit).sum();
        Self(std::array::from_fn(word))
    }

    #[inline(always)]
    pub fn ever(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident) => {
        impl<const N: usize> $trait for Truth<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl<const N: usize> Not for Truth<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
