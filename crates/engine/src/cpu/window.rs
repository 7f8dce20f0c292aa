//! Steps a *window* of 64 × 64 cells of two states, which fits eight vector registers.
//!
//! Vector k has every eighth row from row k on, a word to a row:
//!
//! ```text
//! word         0   1   2  …   7
//! vector 0     0   8  16     56      The rows above and below those of a vector are thus the vectors before
//! vector 1     1   9  17     57      and after it. Only the first and the last need their words moved.
//! …
//! vector 7     7  15  23     63
//! ```

use std::array;

use super::{line::Line, masked::Masks, registers::Registers};

/// The vectors of 64 `rows`.
#[inline(always)]
pub(super) fn dealt(rows: &[u64]) -> [Line; 8] {
    let rows = &rows[..64];
    array::from_fn(|k| Line(array::from_fn(|word| rows[8 * word + k])))
}

#[inline(always)]
pub(super) fn in_order(vectors: [Line; 8]) -> [u64; 64] {
    array::from_fn(|y| vectors[y % 8].0[y / 8])
}

/// One generation of a window, under the rule that `combine` has. Unless it `WRAPS` as a torus, its outermost cells
/// may get anything.
#[inline(always)]
pub(super) fn generation<R: Registers, const WRAPS: bool>(
    rows: [R; 8],
    combine: &impl Fn([[R; 1]; 4], [[R; 2]; 4]) -> [[R; 1]; 2],
) -> [R; 8] {
    // A rotation with these masks is compiled to a plain shift.
    let masks = if WRAPS { [!0; 2] } else { [!1, !0 >> 1] };
    let [all_but_first, all_but_last] =
        [R::load(Line([masks[0]; 8])), R::load(Line([masks[1]; 8]))];
    let mut sums = [[rows[0]; 2]; 10];
    for k in 0..8 {
        let (west, east) = (rows[k].rotated(1) & all_but_first, rows[k].rotated(63) & all_but_last);
        sums[k + 1] = R::add_three(west, rows[k], east);
    }
    for (digit, last) in [0, 1].into_iter().zip(sums[8]) {
        let [a, b, c, d, e, f, g, h] = last.store().0;
        sums[0][digit] = R::load(Line([h, a, b, c, d, e, f, g]));
    }
    for (digit, first) in [0, 1].into_iter().zip(sums[1]) {
        let [a, b, c, d, e, f, g, h] = first.store().0;
        sums[9][digit] = R::load(Line([b, c, d, e, f, g, h, a]));
    }
    let mut next = rows;
    // This is written out, since the compiler would not unroll the loop.
    macro_rules! make_pairs {
        ($($k:literal)+) => {$(
            let cells = [[rows[$k]], [rows[$k]], [rows[$k + 1]], [rows[$k + 1]]];
            [[next[$k]], [next[$k + 1]]] = combine(cells, [sums[$k], sums[$k + 1], sums[$k + 2], sums[$k + 3]]);
        )+};
    }
    make_pairs!(0 2 4 6);
    next
}

/// Two tori of a window's size, of which the first or both are stepped until they are equal.
pub(super) struct Comparison<'a> {
    pub tori: [[Line; 8]; 2],
    pub is_paired: bool,
    pub generations: u32,
    /// The rule is Life if there are none.
    pub masks: Option<&'a Masks<u64>>,
}

#[inline(always)]
fn compare<R: Registers>(
    comparison: &mut Comparison<'_>,
    combine: impl Fn([[R; 1]; 4], [[R; 2]; 4]) -> [[R; 1]; 2],
) -> Option<u32> {
    let mut hare = [R::load(Line::default()); 8];
    for (vector, &line) in hare.iter_mut().zip(&comparison.tori[0]) {
        *vector = R::load(line);
    }
    let tortoise = &mut comparison.tori[1];
    let mut met = None;
    // In a paired comparison the two change places after each step, so that one copy of the circuit serves both.
    let steps = 1 + u32::from(comparison.is_paired);
    for step in 1..comparison.generations * steps + 1 {
        hare = generation::<R, true>(hare, &combine);
        let mut differences = R::load(Line::default());
        for (own, &other) in hare.iter().zip(&*tortoise) {
            differences = differences | *own ^ R::load(other);
        }
        if comparison.is_paired {
            for (own, other) in hare.iter_mut().zip(&mut *tortoise) {
                *own = R::load(std::mem::replace(other, own.store()));
            }
        }
        if differences.store().0.into_iter().fold(0, |any, word| any | word) == 0
            && step % steps == 0
        {
            met = Some(step / steps);
            break;
        }
    }
    for (line, vector) in comparison.tori[0].iter_mut().zip(hare) {
        *line = vector.store();
    }
    met
}

/// Runs a `comparison`, and returns after how many generations the two were equal, if they ever were.
#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
pub(super) fn until_equal<R: Registers>(comparison: &mut Comparison<'_>) -> Option<u32> {
    let Some(masks) = comparison.masks else {
        return compare(
            comparison,
            #[inline(always)]
            |cells, sums| R::life(cells, sums),
        );
    };
    let masks = masks.widened(
        #[inline(always)]
        |word| R::load(Line([word; 8])),
    );
    compare(
        comparison,
        #[inline(always)]
        |cells, sums| masks.combine(cells, sums),
    )
}
