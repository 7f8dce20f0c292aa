//! Lets the compiler use the widest SIMD that the processor has, for loops that it can vectorise itself.

/// Runs `work`, compiled for the widest vectors that are left after passing over `rank` kinds. That has
/// an effect only on what is inlined into it, so the closure and all that it calls need
/// `#[inline(always)]`.
#[inline(always)]
pub fn widest<R>(rank: usize, work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        let has_avx512 = is_x86_feature_detected!("avx512f");
        if has_avx512 && rank == 0 {
            // SAFETY: the processor has AVX-512F.
            return unsafe { with_avx512(work) };
        } else if is_x86_feature_detected!("avx2") && rank == usize::from(has_avx512) {
            // SAFETY: the processor has AVX2.
            return unsafe { with_avx2(work) };
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = rank;
    work()
}
