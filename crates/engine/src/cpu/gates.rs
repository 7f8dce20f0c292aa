//! The gates of three inputs that hand-written circuits use.

use super::registers::Bits;

/// Each is made of two-input gates here, and a kernel that has one instruction for it says so.
pub(super) trait Gates: Bits {
    /// The ones and the twos of the sum of three bits.
    #[inline(always)]
    fn add_three(a: Self, b: Self, c: Self) -> [Self; 2] {
        let differ = a ^ b;
        [differ ^ c, a & b | differ & c]
    }

    /// `set` where this is set, and `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        clear ^ self & (set ^ clear)
    }

    /// This, inverted where both `a` and `b` are set.
    #[inline(always)]
    fn flipped(self, a: Self, b: Self) -> Self {
        self ^ a & b
    }
}
