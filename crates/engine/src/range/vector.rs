//! The few operations that running sums need, on the vectors of each instruction set.

use std::{
    num::Wrapping,
    ops::{AddAssign, Sub},
};

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use wide::{u8x16, u16x8, u32x4};

/// What a lane holds.
pub(super) trait Sum: Pod + AddAssign + Sub<Output = Self> {
    const BITS: usize = 8 * size_of::<Self>();

    /// The low bits of a `number` in each lane of a 32-bit word.
    #[inline(always)]
    fn repeated(number: i64) -> u32 {
        let all = u32::MAX >> (32 - Self::BITS);
        (number as u32 & all) * (u32::MAX / all)
    }
}

impl Sum for Wrapping<u8> {}
impl Sum for Wrapping<u16> {}
impl Sum for Wrapping<u32> {}

/// Its methods take it as lanes of `T`, in which all arithmetic wraps.
pub(super) trait Vector: Copy {
    /// The vector that begins at lane `start`.
    fn load<T: Sum>(lanes: &[T], start: usize) -> Self;
    fn store<T: Sum>(self, lanes: &mut [T], start: usize);
    fn splat(word: u32) -> Self;
    fn add<T: Sum>(self, other: Self) -> Self;
    fn sub<T: Sum>(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// It is itself in the lanes where `words` has the one `bit`, and zero in the others.
    fn where_set<T: Sum>(self, words: Self, bit: Self) -> Self;
    /// It is itself in the lanes where `value` is at most `limit`, and zero in the others.
    fn where_at_most<T: Sum>(self, value: Self, limit: Self) -> Self;
}

/// 128 bits, which every processor and browser has.
pub(super) type Portable = u32x4;

/// Evaluates an expression with two vectors taken as lanes of `T`.
macro_rules! in_lanes {
    (|$a:ident, $b:ident| $result:expr) => {
        match T::BITS {
            8 => in_lanes!(u8x16, $a, $b, $result),
            16 => in_lanes!(u16x8, $a, $b, $result),
            _ => in_lanes!(u32x4, $a, $b, $result),
        }
    };
    ($lanes:ty, $a:ident, $b:ident, $result:expr) => {{
        let [$a, $b]: [$lanes; 2] = cast([$a, $b]);
        cast::<$lanes, Portable>($result)
    }};
}

impl Vector for Portable {
    #[inline(always)]
    fn load<T: Sum>(lanes: &[T], start: usize) -> Self {
        pod_read_unaligned(cast_slice(&lanes[start..start + 128 / T::BITS]))
    }

    #[inline(always)]
    fn store<T: Sum>(self, lanes: &mut [T], start: usize) {
        cast_slice_mut(&mut lanes[start..start + 128 / T::BITS])
            .copy_from_slice(&cast::<_, [u8; 16]>(self));
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        u32x4::splat(word)
    }

    #[inline(always)]
    fn add<T: Sum>(self, other: Self) -> Self {
        let own = self;
        in_lanes!(|own, other| own + other)
    }

    #[inline(always)]
    fn sub<T: Sum>(self, other: Self) -> Self {
        let own = self;
        in_lanes!(|own, other| own - other)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn where_set<T: Sum>(self, words: Self, bit: Self) -> Self {
        self & in_lanes!(|words, bit| (words & bit).simd_eq(bit))
    }

    #[inline(always)]
    fn where_at_most<T: Sum>(self, value: Self, limit: Self) -> Self {
        self & in_lanes!(|value, limit| value.min(limit).simd_eq(value))
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use std::arch::x86_64::*;

    use super::{Sum, Vector};

    /// Picks one of three expressions by the width of `T`.
    macro_rules! by_width {
        ($bytes:expr, $halves:expr, $words:expr) => {
            match T::BITS {
                8 => $bytes,
                16 => $halves,
                _ => $words,
            }
        };
    }

    /// Implements the methods, each of which is one unsafe expression.
    macro_rules! vector {
        ($name:ty: $(fn $method:ident$(<$lane:ident>)?($($parameters:tt)*) $(-> $result:ty)? $body:block)+) => {
            impl Vector for $name {$(
                #[inline(always)]
                fn $method$(<$lane: Sum>)?($($parameters)*) $(-> $result)? {
                    // SAFETY: only code that has found the processor to have these instructions uses this
                    // type. A pointer is to a slice that is as long as the vector.
                    unsafe { $body }
                }
            )+}
        };
    }

    /// It needs AVX2.
    #[derive(Clone, Copy)]
    pub struct Avx2(__m256i);

    vector! { Avx2:
        fn load<T>(lanes: &[T], start: usize) -> Self {
            Self(_mm256_loadu_si256(lanes[start..start + 256 / T::BITS].as_ptr().cast()))
        }
        fn store<T>(self, lanes: &mut [T], start: usize) {
            _mm256_storeu_si256(lanes[start..start + 256 / T::BITS].as_mut_ptr().cast(), self.0);
        }
        fn splat(word: u32) -> Self { Self(_mm256_set1_epi32(word.cast_signed())) }
        fn add<T>(self, other: Self) -> Self {
            let (a, b) = (self.0, other.0);
            Self(by_width!(_mm256_add_epi8(a, b), _mm256_add_epi16(a, b), _mm256_add_epi32(a, b)))
        }
        fn sub<T>(self, other: Self) -> Self {
            let (a, b) = (self.0, other.0);
            Self(by_width!(_mm256_sub_epi8(a, b), _mm256_sub_epi16(a, b), _mm256_sub_epi32(a, b)))
        }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_si256(self.0, other.0)) }
        fn where_set<T>(self, words: Self, bit: Self) -> Self {
            let (a, b) = (words.and(bit).0, bit.0);
            self.and(Self(by_width!(_mm256_cmpeq_epi8(a, b), _mm256_cmpeq_epi16(a, b), _mm256_cmpeq_epi32(a, b))))
        }
        fn where_at_most<T>(self, value: Self, limit: Self) -> Self {
            let (a, b) = (value.0, limit.0);
            self.and(Self(by_width!(
                _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a),
                _mm256_cmpeq_epi16(_mm256_min_epu16(a, b), a),
                _mm256_cmpeq_epi32(_mm256_min_epu32(a, b), a)
            )))
        }
    }

    /// It needs AVX-512F and AVX-512BW.
    #[derive(Clone, Copy)]
    pub struct Avx512(__m512i);

    vector! { Avx512:
        fn load<T>(lanes: &[T], start: usize) -> Self {
            Self(_mm512_loadu_si512(lanes[start..start + 512 / T::BITS].as_ptr().cast()))
        }
        fn store<T>(self, lanes: &mut [T], start: usize) {
            _mm512_storeu_si512(lanes[start..start + 512 / T::BITS].as_mut_ptr().cast(), self.0);
        }
        fn splat(word: u32) -> Self { Self(_mm512_set1_epi32(word.cast_signed())) }
        fn add<T>(self, other: Self) -> Self {
            let (a, b) = (self.0, other.0);
            Self(by_width!(_mm512_add_epi8(a, b), _mm512_add_epi16(a, b), _mm512_add_epi32(a, b)))
        }
        fn sub<T>(self, other: Self) -> Self {
            let (a, b) = (self.0, other.0);
            Self(by_width!(_mm512_sub_epi8(a, b), _mm512_sub_epi16(a, b), _mm512_sub_epi32(a, b)))
        }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn where_set<T>(self, words: Self, bit: Self) -> Self {
            Self(by_width!(
                _mm512_maskz_mov_epi8(_mm512_test_epi8_mask(words.0, bit.0), self.0),
                _mm512_maskz_mov_epi16(_mm512_test_epi16_mask(words.0, bit.0), self.0),
                _mm512_maskz_mov_epi32(_mm512_test_epi32_mask(words.0, bit.0), self.0)
            ))
        }
        fn where_at_most<T>(self, value: Self, limit: Self) -> Self {
            Self(by_width!(
                _mm512_maskz_mov_epi8(_mm512_cmple_epu8_mask(value.0, limit.0), self.0),
                _mm512_maskz_mov_epi16(_mm512_cmple_epu16_mask(value.0, limit.0), self.0),
                _mm512_maskz_mov_epi32(_mm512_cmple_epu32_mask(value.0, limit.0), self.0)
            ))
        }
    }
}
