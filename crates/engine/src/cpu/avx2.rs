//! The kernel in AVX2.
//!
//! Every intrinsic here needs AVX2 and nothing else: none touches memory. [`Avx2`] is private, and
//! only [`step_with_avx2`] makes values of it, which runs only after the feature was detected.

use std::arch::x86_64::{
    __m256i, _mm256_and_si256, _mm256_or_si256, _mm256_permute4x64_epi64, _mm256_sllv_epi64,
    _mm256_srlv_epi64, _mm256_xor_si256,
};

use super::{
    gates::Gates,
    halves::{Half, Halves},
    kernel::{Job, step},
    registers::logic,
};

#[derive(Clone, Copy)]
struct Avx2(__m256i);

logic!([] Avx2, |a, b|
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
fn step_with_avx2(job: Job<'_>) -> super::kernel::Outcome {
    step::<Halves<Avx2>>(job)
}

/// The kernel, if this processor can run it.
pub(super) fn detect() -> Option<super::kernel::Step> {
    let can_run = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
    // SAFETY: the function is handed out only when the processor has AVX2 and POPCNT.
    can_run.then_some(|job| unsafe { step_with_avx2(job) })
}
