//! A signal's value on every combination of a circuit's inputs.

use std::array;

use crate::bitwise::bitwise_operators;

/// One bit for each of `64 * N` combinations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TruthTable<const N: usize>([u64; N]);

impl<const N: usize> TruthTable<N> {
    pub const FALSE: Self = Self([0; N]);

    pub fn of(holds: impl Fn(u32) -> bool) -> Self {
        let word =
            |word: usize| (0..64).map(|bit| u64::from(holds(word as u32 * 64 + bit)) << bit).sum();
        Self(array::from_fn(word))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }
}

bitwise_operators!([const N: usize] TruthTable<N>, |a, b|
    array::from_fn(|word| a[word] & b[word]),
    array::from_fn(|word| a[word] | b[word]),
    array::from_fn(|word| a[word] ^ b[word]),
    a.map(|word| !word));
