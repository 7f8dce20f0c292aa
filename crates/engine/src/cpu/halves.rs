//! A line in two vectors of 256 bits, which is how every processor without AVX-512 holds it.

use std::array;

use super::{
    compiled,
    line::{Line, Pair, in_pairs},
    masked::{self, Masks},
    registers::{Gates, Registers},
};
use crate::{bitwise::bitwise_operators, circuit::Side};

/// 256 bits in the processor's registers.
pub(super) trait Half: Gates {
    fn load(words: [u64; 4]) -> Self;
    fn store(self) -> [u64; 4];
    /// Moves each cell to the next word. Those of the last word go to the next bit of the first.
    fn up(self) -> Self;
    /// Moves each cell the other way.
    fn down(self) -> Self;
    /// Rotates each word towards its high bits by `distance`, which is below 64.
    fn rotated(self, distance: u32) -> Self;
}

/// Whatever vectors the target is sure to have: SSE2, NEON or wasm's, or else plain words.
pub(super) type Portable = wide::u64x4;

impl Gates for Portable {
    /// This takes three instructions on Arm, where `select` is one `BSL`.
    #[inline(always)]
    fn add_three(a: Self, b: Self, c: Self) -> [Self; 2] {
        let differ = a ^ b;
        [differ ^ c, Gates::select(differ, c, a)]
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        use std::arch::aarch64::{uint64x2_t, vbslq_u64};
        let [mask, set, clear]: [[uint64x2_t; 2]; 3] = bytemuck::cast([self, set, clear]);
        // SAFETY: every 64-bit Arm processor has NEON, and the instruction touches no memory.
        bytemuck::cast(unsafe {
            [vbslq_u64(mask[0], set[0], clear[0]), vbslq_u64(mask[1], set[1], clear[1])]
        })
    }
}

impl Half for Portable {
    #[inline(always)]
    fn load(words: [u64; 4]) -> Self {
        Self::from_array(words)
    }

    #[inline(always)]
    fn store(self) -> [u64; 4] {
        self.to_array()
    }

    #[inline(always)]
    fn up(self) -> Self {
        let [a, b, c, d] = self.to_array();
        // Shifting one word alone would take it out of the vector.
        let moved = Self::from_array([d, a, b, c]);
        moved + (moved & Self::from_array([u64::MAX, 0, 0, 0]))
    }

    #[inline(always)]
    fn down(self) -> Self {
        let [a, b, c, d] = self.to_array();
        let moved = Self::from_array([b, c, d, a]);
        moved ^ (moved ^ moved >> 1u32) & Self::from_array([0, 0, 0, u64::MAX])
    }

    #[inline(always)]
    fn rotated(self, distance: u32) -> Self {
        self << distance | self >> ((64 - distance) % 64)
    }
}

/// A line's even positions, then its odd ones.
#[derive(Clone, Copy)]
pub(super) struct Halves<H>([H; 2]);

bitwise_operators!([H: Half] Halves<H>, |a, b|
    [a[0] & b[0], a[1] & b[1]],
    [a[0] | b[0], a[1] | b[1]],
    [a[0] ^ b[0], a[1] ^ b[1]],
    [!a[0], !a[1]]);

impl<H: Half> Gates for Halves<H> {
    #[inline(always)]
    fn add_three(a: Self, b: Self, c: Self) -> [Self; 2] {
        let [even, odd] =
            [H::add_three(a.0[0], b.0[0], c.0[0]), H::add_three(a.0[1], b.0[1], c.0[1])];
        [Self([even[0], odd[0]]), Self([even[1], odd[1]])]
    }
}

impl<H: Half> Registers for Halves<H> {
    #[inline(always)]
    fn load(line: Line) -> Self {
        let [even, odd]: [[u64; 4]; 2] = bytemuck::cast(line);
        Self([H::load(even), H::load(odd)])
    }

    #[inline(always)]
    fn store(self) -> Line {
        bytemuck::cast([self.0[0].store(), self.0[1].store()])
    }

    #[inline(always)]
    fn shifted(self, side: Side) -> Self {
        let [even, odd] = self.0;
        Self(match side {
            Side::West => [odd.up(), even],
            Side::East => [odd, even.down()],
            Side::Near => [odd, even],
            Side::Far => [odd.up(), even.down()],
        })
    }

    #[inline(always)]
    fn rotated(self, distance: u32) -> Self {
        Self([self.0[0].rotated(distance), self.0[1].rotated(distance)])
    }

    #[inline(always)]
    fn life(cells: [[Self; 1]; 4], sums: [[Self; 2]; 4]) -> [[Self; 1]; 2] {
        life(cells, sums)
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "the closure can insist on being inlined")]
    fn generation(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>) {
        // The generated code sums a row with gates of two inputs, which on Arm takes two more.
        if cfg!(target_arch = "aarch64") && rule == 0 {
            return step_rows::<H, 1, 2>(
                lines,
                rows,
                signals,
                #[inline(always)]
                |row| masked::summarise(row),
                #[inline(always)]
                |cells, sums| life(cells, sums),
            );
        }
        compiled::binary::generation::<H>(rule, lines, rows, signals);
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "the closure can insist on being inlined")]
    fn masked_generation<const P: usize>(
        masks: &Masks<u64>,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
    ) {
        let masks = masks.widened(|word| H::load([word; 4]));
        step_rows::<H, P, 2>(
            lines,
            rows,
            signals,
            #[inline(always)]
            |row| masked::summarise(row),
            #[inline(always)]
            |cells, sums| masks.combine(cells, sums),
        );
    }
}

#[inline(always)]
fn life<V: Gates>(cells: [[V; 1]; 4], [a, b, c, d]: [[V; 2]; 4]) -> [[V; 1]; 2] {
    // The generated circuit takes the twos first.
    compiled::binary::life(cells, [[a[1], a[0]], [b[1], b[0]], [c[1], c[0]], [d[1], d[0]]])
}

/// The summaries of this many pairs of rows are kept. Two are being combined and one is being made.
/// The fourth makes the number a power of two, so that finding a pair needs no division.
const KEPT_PAIRS: usize = 4;

/// Runs one generation of a circuit that has `P` bit planes, and `S` other signals in a summary.
///
/// Summaries wait in `signals`, since those of four rows would not fit the registers. Each is made
/// an iteration before it is wanted, so that nothing waits for it to be stored.
#[cfg_attr(not(any(unoptimised, target_arch = "wasm32")), inline(always))] // build.rs says why.
#[cfg_attr(target_arch = "wasm32", inline(never))] // A browser then optimises only the rule in use.
pub(super) fn step_rows<H: Half, const P: usize, const S: usize>(
    lines: &mut [Line],
    rows: usize,
    signals: &mut Vec<Line>,
    summarise: impl Fn([Halves<H>; P]) -> [Halves<H>; S],
    combine: impl Fn([[H; P]; 4], [[H; S]; 4]) -> [[H; P]; 2],
) {
    signals.resize(signals.len().max(KEPT_PAIRS * 2 * S), Line::default());
    let summaries = &mut in_pairs::<S>(signals)[..KEPT_PAIRS];
    let pairs = &mut in_pairs::<P>(lines)[..rows.div_ceil(2) + 2];
    summarise_pair(&pairs[0], &mut summaries[0], &summarise);
    summarise_pair(&pairs[1], &mut summaries[1], &summarise);
    for index in 0..pairs.len() - 2 {
        let [upper, lower, later] = [index, index + 1, index + 2].map(|pair| pair % KEPT_PAIRS);
        summarise_pair(&pairs[index + 2], &mut summaries[later], &summarise);
        // This is written out twice, since the compiler would not unroll a large circuit's loop.
        macro_rules! make_half {
            ($half:literal) => {
                let bit_planes = halves(&pairs[index], &pairs[index + 1], $half);
                let next = combine(bit_planes, halves(&summaries[upper], &summaries[lower], $half));
                for (line, cells) in
                    pairs[index].as_flattened_mut().iter_mut().zip(next.as_flattened())
                {
                    line.0.as_chunks_mut().0[$half] = cells.store();
                }
            };
        }
        make_half!(0);
        make_half!(1);
    }
}

#[inline(always)]
fn summarise_pair<H: Half, const P: usize, const S: usize>(
    rows: &Pair<P>,
    summaries: &mut Pair<S>,
    summarise: &impl Fn([Halves<H>; P]) -> [Halves<H>; S],
) {
    for row in 0..2 {
        let summary = summarise(array::from_fn(|plane| Halves::load(rows[row][plane])));
        for signal in 0..S {
            summaries[row][signal] = summary[signal].store();
        }
    }
}

/// The even or the odd cells of four rows.
#[inline(always)]
fn halves<H: Half, const N: usize>(upper: &Pair<N>, lower: &Pair<N>, half: usize) -> [[H; N]; 4] {
    let of = |row: &[Line; N]| array::from_fn(|line| Halves::<H>::load(row[line]).0[half]);
    [of(&upper[0]), of(&upper[1]), of(&lower[0]), of(&lower[1])]
}
