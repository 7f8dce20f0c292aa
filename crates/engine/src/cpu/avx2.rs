//! The kernels in AVX2, where a line is two registers.
//!
//! Every intrinsic here needs AVX2 and nothing else, and none touches memory. [`Avx2`] is private.
//! Its values are made only within the `step_` functions, which run only after
//! [`detect`] has found the feature.

use std::arch::x86_64::{
    __m256i, _mm256_and_si256, _mm256_avg_epu8, _mm256_cmpeq_epi8, _mm256_or_si256,
    _mm256_permute4x64_epi64, _mm256_shuffle_epi8, _mm256_sllv_epi64, _mm256_srlv_epi64,
    _mm256_sub_epi8, _mm256_xor_si256,
};

use super::{
    field::{self, Field},
    halves::{Half, Halves},
    instruction_set::InstructionSet,
    kernel::{self, Job, Outcome},
    line::Line,
    lookup::{self, Bytes, LookupCode, ONE_HOT, Tables},
    registers::Gates,
    small_torus::{self, SmallTorus, SmallTorusStepper},
    window::{self, Comparison},
};
use crate::bitwise::bitwise_operators;

#[derive(Clone, Copy)]
struct Avx2(__m256i);

bitwise_operators!([] Avx2, |a, b|
    // SAFETY: an `Avx2` exists only where the processor has AVX2.
    unsafe { _mm256_and_si256(a, b) },
    // SAFETY: as above.
    unsafe { _mm256_or_si256(a, b) },
    // SAFETY: as above.
    unsafe { _mm256_xor_si256(a, b) },
    // SAFETY: as above.
    unsafe { _mm256_xor_si256(a, bytemuck::cast([!0u64; 4])) });

impl Gates for Avx2 {}

impl Half for Avx2 {
    #[inline(always)]
    fn load(words: [u64; 4]) -> Self {
        Self(bytemuck::cast(words))
    }

    #[inline(always)]
    fn store(self) -> [u64; 4] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn up(self) -> Self {
        // SAFETY: an `Avx2` exists only where the processor has AVX2.
        Self(unsafe {
            let moved = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0);
            _mm256_sllv_epi64(moved, bytemuck::cast([1u64, 0, 0, 0]))
        })
    }

    #[inline(always)]
    fn down(self) -> Self {
        // SAFETY: an `Avx2` exists only where the processor has AVX2.
        Self(unsafe {
            let moved = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0);
            _mm256_srlv_epi64(moved, bytemuck::cast([0u64, 0, 0, 1]))
        })
    }

    #[inline(always)]
    fn rotated(self, distance: u32) -> Self {
        let [left, right] =
            [distance, 64 - distance].map(|bits| bytemuck::cast([u64::from(bits); 4]));
        // SAFETY: an `Avx2` exists only where the processor has AVX2.
        unsafe { Self(_mm256_sllv_epi64(self.0, left)) | Self(_mm256_srlv_epi64(self.0, right)) }
    }
}

#[target_feature(enable = "avx2,popcnt")]
fn step_tile(job: Job<'_>) -> Outcome<'_> {
    kernel::step::<Halves<Avx2>>(job)
}

#[target_feature(enable = "avx2")]
fn step_small_torus(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
    small_torus::generation::<Halves<Avx2>>(stepper, torus);
}

#[target_feature(enable = "avx2,popcnt")]
fn step_field(field: &mut Field, generations: u32) {
    field::pass::<Halves<Avx2>>(field, generations);
}

#[target_feature(enable = "avx2")]
fn step_until_equal(comparison: &mut Comparison<'_>) -> Option<u32> {
    window::until_equal::<Halves<Avx2>>(comparison)
}

/// A shuffle looks in 16 bytes, and gives 0 for a negative index. So each quarter of a table is kept as its difference
/// from the one before, and an index takes all quarters up to its own.
impl Bytes for Avx2 {
    type Table = [Self; 4];

    #[inline(always)]
    fn table(bytes: &[u8; 64]) -> Self::Table {
        let [a, b, c, d] = bytemuck::cast::<_, [u128; 4]>(*bytes);
        [a, b ^ a, c ^ b, d ^ c].map(|quarter| Self(bytemuck::cast([quarter; 2])))
    }

    #[inline(always)]
    fn of_bytes(byte: u8) -> Self {
        Self(bytemuck::cast([byte; 32]))
    }

    #[inline(always)]
    fn look_up(self, table: &Self::Table) -> Self {
        let mut entry = Self::of_bytes(0);
        for (first, quarter) in [0, 16, 32, 48].into_iter().zip(table) {
            // SAFETY: an `Avx2` exists only where the processor has AVX2.
            entry = entry
                ^ Self(unsafe {
                    _mm256_shuffle_epi8(quarter.0, _mm256_sub_epi8(self.0, Self::of_bytes(first).0))
                });
        }
        entry
    }

    #[inline(always)]
    fn one_hot(self) -> Self {
        // SAFETY: an `Avx2` exists only where the processor has AVX2.
        Self(unsafe { _mm256_shuffle_epi8(bytemuck::cast([ONE_HOT; 4]), self.0) })
    }

    /// The average with 0 or 255 moves a byte down by a bit, and puts the new one on top.
    #[inline(always)]
    fn with_bit_where(self, _: u8, fates: Self, one_hot: Self) -> Self {
        // SAFETY: an `Avx2` exists only where the processor has AVX2.
        Self(unsafe { _mm256_avg_epu8(self.0, _mm256_cmpeq_epi8((fates & one_hot).0, one_hot.0)) })
    }
}

#[target_feature(enable = "avx2")]
fn step_by_lookup(tables: &Tables, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>) {
    lookup::in_halves::<Avx2>(tables, lines, rows, signals);
}

pub(super) fn lookup_code() -> Option<LookupCode> {
    is_x86_feature_detected!("avx2").then_some(LookupCode {
        // SAFETY: the function is handed out only when the processor has AVX2.
        two_states: |tables, lines, rows, signals| unsafe {
            step_by_lookup(tables, lines, rows, signals)
        },
        fewest_heeded: 6,
    })
}

/// This instruction set, if the processor has it.
pub(super) fn detect() -> Option<InstructionSet> {
    let can_run = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
    can_run.then_some(InstructionSet {
        name: "AVX2",
        // SAFETY: the function is handed out only when the processor has AVX2 and POPCNT.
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
