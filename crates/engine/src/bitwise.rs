//! Types on which `&`, `|`, `^` and `!` work bit by bit, such as vectors and truth tables.

use std::ops::{BitAnd, BitOr, BitXor, Not};

pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// Implements `&`, `|`, `^` and `!` for a tuple struct, from an expression for each.
macro_rules! bitwise_operators {
    ([$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr, $not:expr) => {
        bitwise_operators!(@binary [$($generics)*] $type, BitAnd, bitand, $a, $b, $and);
        bitwise_operators!(@binary [$($generics)*] $type, BitOr, bitor, $a, $b, $or);
        bitwise_operators!(@binary [$($generics)*] $type, BitXor, bitxor, $a, $b, $xor);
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
pub(crate) use bitwise_operators;
