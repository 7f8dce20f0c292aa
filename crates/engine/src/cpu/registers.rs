//! What the kernel needs of a processor's vectors.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::{gates::Gates, line::Line, masked::Masks};
use crate::circuit::Side;

/// Bits that gates work on, all at once.
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// A [`Line`] in registers.
pub(super) trait Registers: Gates {
    fn load(line: Line) -> Self;
    fn store(self) -> Line;
    /// Each cell's neighbour on `side`. Beyond the line's ends there may be anything.
    fn shifted(self, side: Side) -> Self;
    /// Each word rotated towards its high bits by `distance`, which is below 64.
    fn rotated(self, distance: u32) -> Self;
    /// Writes the next generation of rows `1..=rows` of `lines` over rows `0..rows`, under one of
    /// the [compiled rules](super::compiled::RULES).
    fn generation(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>);
    /// The same under a rule of `P` planes that is given as masks.
    fn masked_generation<const P: usize>(
        masks: &Masks<u64>,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
    );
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
pub(super) use logic;
