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

/// The words in the widest vector.
pub const LANES: usize = 16;

/// Moves to the front those of some `words` that are not zero, and their `labels` with them, and returns how many there
/// are. The first so many `vectors` are sifted, and there must be room for one more. A vector of zeros follows the result.
#[inline(always)]
pub fn sift(words: &mut [u32], labels: &mut [u32], vectors: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt") {
        // SAFETY: the processor has AVX-512F and POPCNT.
        return unsafe { sift_with_avx512(words, labels, vectors) };
    }
    sift_one_by_one(words, labels, vectors)
}

fn sift_one_by_one(words: &mut [u32], labels: &mut [u32], vectors: usize) -> usize {
    let mut kept = 0;
    for at in 0..vectors * LANES {
        let word = words[at];
        (words[kept], labels[kept]) = (word, labels[at]);
        kept += usize::from(word != 0);
    }
    words[kept..][..LANES].fill(0);
    kept
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,popcnt")]
fn sift_with_avx512(words: &mut [u32], labels: &mut [u32], vectors: usize) -> usize {
    use std::arch::x86_64::{__m512i, _mm512_maskz_compress_epi32, _mm512_test_epi32_mask};

    let mut kept = 0;
    for at in (0..vectors).map(|vector| vector * LANES) {
        let load = |from: &[u32]| {
            bytemuck::pod_read_unaligned::<__m512i>(bytemuck::cast_slice(&from[at..][..LANES]))
        };
        let (some_words, some_labels) = (load(words), load(labels));
        let mask = _mm512_test_epi32_mask(some_words, some_words);
        for (to, vector) in [(&mut *words, some_words), (&mut *labels, some_labels)] {
            let sifted: [u32; LANES] = bytemuck::cast(_mm512_maskz_compress_epi32(mask, vector));
            to[kept..][..LANES].copy_from_slice(&sifted);
        }
        kept += mask.count_ones() as usize;
    }
    words[kept..][..LANES].fill(0);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sifting_keeps_the_words_that_are_not_zero_in_order() {
        let word = |label: u32| label * label % 7 % 4 * label;
        let expected = Vec::from_iter((0..48).filter(|&label| word(label) != 0));
        for sift in [sift, sift_one_by_one] {
            let (mut words, mut labels) =
                (Vec::from_iter((0..64).map(word)), Vec::from_iter(0..64));
            let kept = sift(&mut words, &mut labels, 3);
            assert_eq!(labels[..kept], expected);
            let sifted = expected.iter().map(|&label| word(label)).chain([0; LANES]);
            assert_eq!(words[..kept + LANES], Vec::from_iter(sifted));
        }
    }
}
