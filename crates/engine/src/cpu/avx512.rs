//! The kernels in AVX-512, where a line is one register and any gate of three inputs is one
//! instruction.
//!
//! No intrinsic here touches memory, and all but the lookup's need only AVX-512F. Values of
//! [`Avx512`] are made only within the `step_` functions, which run only after
//! [`detect`] has found the feature.

use std::{
    arch::x86_64::{
        __m512i, _mm512_and_si512, _mm512_mask_add_epi8, _mm512_or_si512, _mm512_permutexvar_epi8,
        _mm512_permutexvar_epi64, _mm512_rolv_epi64, _mm512_ternarylogic_epi64,
        _mm512_test_epi8_mask, _mm512_xor_si512,
    },
    array,
};

use super::{
    compiled,
    field::{self, Field},
    instruction_set::InstructionSet,
    kernel::{self, Job, Outcome},
    line::{Line, Pair, in_pairs},
    lookup::{self, Bytes, LookupCode, ONE_HOT, Tables},
    masked::{self, Masks},
    registers::{Gates, Registers},
    small_torus::{self, SmallTorus, SmallTorusStepper},
    window::{self, Comparison},
};
use crate::{
    bitwise::bitwise_operators,
    circuit::{A, B, C, Side},
};

#[derive(Clone, Copy)]
pub(super) struct Avx512(__m512i);

bitwise_operators!([] Avx512, |a, b|
    // SAFETY: an `Avx512` exists only where the processor has AVX-512F.
    unsafe { _mm512_and_si512(a, b) },
    // SAFETY: as above.
    unsafe { _mm512_or_si512(a, b) },
    // SAFETY: as above.
    unsafe { _mm512_xor_si512(a, b) },
    // SAFETY: as above.
    unsafe { _mm512_xor_si512(a, bytemuck::cast([!0u64; 8])) });

/// A [`Gate`](crate::circuit::Gate), whose table is laid out as the instruction's is.
#[inline(always)]
pub(super) fn gate<const TABLE: i32>(a: Avx512, b: Avx512, c: Avx512) -> Avx512 {
    // SAFETY: an `Avx512` exists only where the processor has AVX-512F.
    Avx512(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
}

impl Gates for Avx512 {
    #[inline(always)]
    fn add_three(a: Self, b: Self, c: Self) -> [Self; 2] {
        [
            gate::<{ (A ^ B ^ C) as i32 }>(a, b, c),
            gate::<{ (A & B | A & C | B & C) as i32 }>(a, b, c),
        ]
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        gate::<{ (A & B | !A & C) as i32 }>(self, set, clear)
    }

    #[inline(always)]
    fn flipped(self, a: Self, b: Self) -> Self {
        gate::<{ (A ^ B & C) as i32 }>(self, a, b)
    }
}

impl Registers for Avx512 {
    #[inline(always)]
    fn load(line: Line) -> Self {
        Self(bytemuck::cast(line))
    }

    #[inline(always)]
    fn store(self) -> Line {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn shifted(self, side: Side) -> Self {
        // For each word, the one that it takes from, and how far that rotates.
        let [words, turns]: [[u64; 8]; 2] = match side {
            Side::West => [[7, 4, 5, 6, 0, 1, 2, 3], [1, 0, 0, 0, 0, 0, 0, 0]],
            Side::East => [[4, 5, 6, 7, 1, 2, 3, 0], [0, 0, 0, 0, 0, 0, 0, 63]],
            Side::Near => [[4, 5, 6, 7, 0, 1, 2, 3], [0; 8]],
            Side::Far => [[7, 4, 5, 6, 1, 2, 3, 0], [1, 0, 0, 0, 0, 0, 0, 63]],
        };
        // SAFETY: an `Avx512` exists only where the processor has AVX-512F.
        Self(unsafe {
            let moved = _mm512_permutexvar_epi64(bytemuck::cast(words), self.0);
            _mm512_rolv_epi64(moved, bytemuck::cast(turns))
        })
    }

    #[inline(always)]
    fn rotated(self, distance: u32) -> Self {
        // SAFETY: an `Avx512` exists only where the processor has AVX-512F.
        Self(unsafe { _mm512_rolv_epi64(self.0, bytemuck::cast([u64::from(distance); 8])) })
    }

    #[inline(always)]
    fn life(cells: [[Self; 1]; 4], sums: [[Self; 2]; 4]) -> [[Self; 1]; 2] {
        compiled::ternary::life(cells, sums)
    }

    #[inline(always)]
    fn generation(rule: usize, lines: &mut [Line], rows: usize, _: &mut Vec<Line>) {
        compiled::ternary::generation(rule, lines, rows);
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "the closure can insist on being inlined")]
    fn masked_generation<const P: usize>(
        masks: &Masks<u64>,
        lines: &mut [Line],
        rows: usize,
        _: &mut Vec<Line>,
    ) {
        let masks = masks.widened(|word| Self::load(Line([word; 8])));
        step_rows::<P, 2>(
            lines,
            rows,
            #[inline(always)]
            |row| masked::summarise(row),
            #[inline(always)]
            |cells, sums| masks.combine(cells, sums),
        );
    }
}

/// Runs one generation of a circuit that has `P` bit planes, and `S` other signals in a summary.
///
/// There are enough registers to keep the summaries of three rows between iterations. The third is
/// made early, so that there are gates to work on while the fourth's shifts are under way.
#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
pub(super) fn step_rows<const P: usize, const S: usize>(
    lines: &mut [Line],
    rows: usize,
    summarise: impl Fn([Avx512; P]) -> [Avx512; S],
    combine: impl Fn([[Avx512; P]; 4], [[Avx512; S]; 4]) -> [[Avx512; P]; 2],
) {
    let load = |pair: &Pair<P>| -> [[Avx512; P]; 2] {
        array::from_fn(|row| array::from_fn(|plane| Avx512::load(pair[row][plane])))
    };
    let pairs = &mut in_pairs::<P>(lines)[..rows.div_ceil(2) + 2];
    let ([a, b], [c, _]) = (load(&pairs[0]), load(&pairs[1]));
    let mut known = [summarise(a), summarise(b), summarise(c)];
    for index in 0..pairs.len() - 2 {
        let ([a, b], [c, d]) = (load(&pairs[index]), load(&pairs[index + 1]));
        let fourth = summarise(d);
        let next = combine([a, b, c, d], [known[0], known[1], known[2], fourth]);
        for (line, cells) in pairs[index].as_flattened_mut().iter_mut().zip(next.as_flattened()) {
            *line = cells.store();
        }
        known = [known[2], fourth, summarise(load(&pairs[index + 2])[0])];
    }
}

#[target_feature(enable = "avx512f,popcnt")]
fn step_tile(job: Job<'_>) -> Outcome<'_> {
    kernel::step::<Avx512>(job)
}

#[target_feature(enable = "avx512f")]
fn step_small_torus(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
    small_torus::generation::<Avx512>(stepper, torus);
}

#[target_feature(enable = "avx512f,popcnt")]
fn step_field(field: &mut Field, generations: u32) {
    field::pass::<Avx512>(field, generations);
}

#[target_feature(enable = "avx512f")]
fn step_until_equal(comparison: &mut Comparison<'_>) -> Option<u32> {
    window::until_equal::<Avx512>(comparison)
}

/// These need AVX-512BW and AVX-512VBMI too. Only [`step_by_lookup`] uses them.
impl Bytes for Avx512 {
    type Table = Self;

    #[inline(always)]
    fn table(bytes: &[u8; 64]) -> Self {
        Self(bytemuck::cast(*bytes))
    }

    #[inline(always)]
    fn of_bytes(byte: u8) -> Self {
        Self(bytemuck::cast([byte; 64]))
    }

    #[inline(always)]
    fn look_up(self, table: &Self) -> Self {
        // SAFETY: `step_by_lookup` runs only where the processor has AVX-512VBMI.
        Self(unsafe { _mm512_permutexvar_epi8(self.0, table.0) })
    }

    #[inline(always)]
    fn one_hot(self) -> Self {
        // The instruction heeds only six bits of an index.
        self.look_up(&Self(bytemuck::cast([ONE_HOT; 8])))
    }

    #[inline(always)]
    fn with_bit_where(self, bit: u8, fates: Self, one_hot: Self) -> Self {
        // SAFETY: `step_by_lookup` runs only where the processor has AVX-512BW.
        Self(unsafe {
            _mm512_mask_add_epi8(
                self.0,
                _mm512_test_epi8_mask(fates.0, one_hot.0),
                self.0,
                Self::of_bytes(bit).0,
            )
        })
    }
}

/// The next generation of rows b and c, from the triples of all four.
#[inline(always)]
fn fates(tables: &[Avx512; 2], [a, b, c, d]: [[Avx512; 4]; 4]) -> [[Avx512; 1]; 2] {
    let mut next = [Avx512::of_bytes(0); 2];
    // This is written out, since the compiler would not unroll the loop.
    macro_rules! add_bits {
        ($($bit:literal)+) => {$(
            let (k, down) = ($bit % 4, (64 - $bit / 4 * 4) % 64);
            let index = Avx512::of_bytes(7).select(b[k].rotated(down), c[k].rotated((down + 3) % 64));
            lookup::add_fates(tables, &mut next, $bit, index, [a[k].rotated(down), d[k].rotated(down)]);
        )+};
    }
    add_bits!(0 1 2 3 4 5 6 7);
    [[next[0]], [next[1]]]
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
#[expect(clippy::redundant_closure, reason = "the closure can insist on being inlined")]
fn step_by_lookup(tables: &Tables, lines: &mut [Line], rows: usize) {
    let tables = [Avx512::table(&tables.0[0]), Avx512::table(&tables.0[1])];
    step_rows::<1, 4>(
        lines,
        rows,
        #[inline(always)]
        |row| lookup::triples(row),
        #[inline(always)]
        |_, all| fates(&tables, all),
    );
}

/// The first processors with AVX-512 lack VBMI, and look cells up in AVX2.
fn lookup_code() -> Option<LookupCode> {
    if !is_x86_feature_detected!("avx512bw") || !is_x86_feature_detected!("avx512vbmi") {
        return super::avx2::lookup_code();
    }
    Some(LookupCode {
        // SAFETY: the processor has both, and so AVX-512F.
        two_states: |tables, lines, rows, _| unsafe { step_by_lookup(tables, lines, rows) },
        fewest_heeded: 0,
    })
}

/// This instruction set, if the processor has it.
pub(super) fn detect() -> Option<InstructionSet> {
    let can_run = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt");
    can_run.then_some(InstructionSet {
        name: "AVX-512",
        // SAFETY: the function is handed out only when the processor has AVX-512F and POPCNT.
        step_tile: |job| unsafe { step_tile(job) },
        // SAFETY: as above.
        step_small_torus: |stepper, torus| unsafe { step_small_torus(stepper, torus) },
        // SAFETY: as above.
        step_field: |field, generations| unsafe { step_field(field, generations) },
        // SAFETY: as above.
        step_until_equal: |comparison| unsafe { step_until_equal(comparison) },
        lookup: lookup_code()?,
    })
}
