//! What the kernels need of a processor's vectors.

use super::{line::Line, masked::Masks};
use crate::{bitwise::Bits, circuit::Side};

/// The gates of three inputs that hand-written circuits use. They are made of two-input gates,
/// unless an instruction set has something better.
pub(super) trait Gates: Bits {
    /// The ones and the twos of the sum of three bits.
    #[inline(always)]
    fn add_three(a: Self, b: Self, c: Self) -> [Self; 2] {
        let differ = a ^ b;
        [differ ^ c, a & b | differ & c]
    }

    /// Takes the bits of `set` where `self` is set, and those of `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        clear ^ self & (set ^ clear)
    }

    /// Inverts the bits where both `a` and `b` are set.
    #[inline(always)]
    fn flipped(self, a: Self, b: Self) -> Self {
        self ^ a & b
    }
}

/// A [`Line`] in registers.
pub(super) trait Registers: Gates {
    fn load(line: Line) -> Self;
    fn store(self) -> Line;
    /// Gives each cell its neighbour on `side`. The cells at the line's ends may get anything.
    fn shifted(self, side: Side) -> Self;
    /// Rotates each word towards its high bits by `distance`, which is below 64.
    fn rotated(self, distance: u32) -> Self;
    /// Life's next generation of the middle two of four rows, given [`Gates::add_three`] of the cells across each.
    fn life(cells: [[Self; 1]; 4], sums: [[Self; 2]; 4]) -> [[Self; 1]; 2];
    /// Writes the next generation of rows `1..=rows` of `lines` over rows `0..rows`, under one of
    /// the [compiled rules](super::compiled::RULES).
    fn generation(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>);
    /// Does the same under a rule of `P` bit planes that is given as masks.
    fn masked_generation<const P: usize>(
        masks: &Masks<u64>,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
    );
}

/// The cells of a row that are not dead.
#[inline(always)]
pub(super) fn occupied<R: Registers>(bit_planes: &[Line]) -> R {
    let mut any = R::load(Line::default());
    for &plane in bit_planes {
        any = any | R::load(plane);
    }
    any
}
