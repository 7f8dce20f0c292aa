//! Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011), the hash behind soups and
//! checksums. It needs only 32-bit additions, rotations and xors, so WGSL has it too:
//! `shaders/threefry.wgsl` is its twin.

#[inline(always)]
pub(super) fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1BD1_1BDA];
    let mut a = counter[0].wrapping_add(keys[0]);
    let mut b = counter[1].wrapping_add(keys[1]);
    // With `1..=5` the compiler would not use SIMD for the loops that call this.
    for group in 1..6 {
        for rotation in ROTATIONS[(group - 1) % 2] {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
        a = a.wrapping_add(keys[group % 3]);
        b = b.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
    }
    [a, b]
}

/// A 64-bit number as its low and high halves.
#[inline]
pub(super) fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// A seeded stream of numbers that is the same on every platform and in every release.
pub struct Random {
    key: [u32; 2],
    drawn: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { key: halves(seed), drawn: 0 }
    }

    /// A number in `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        self.drawn += 1;
        let [word, _] = threefry(self.key, halves(self.drawn));
        ((u64::from(word) * u64::from(bound)) >> 32) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_answers() {
        assert_eq!(threefry([0, 0], [0, 0]), [0x6b20_0159, 0x99ba_4efe]);
        assert_eq!(threefry([!0, !0], [!0, !0]), [0x1cb9_96fc, 0xbb00_2be7]);
        assert_eq!(
            threefry([0x1319_8a2e, 0x0370_7344], [0x243f_6a88, 0x85a3_08d3]),
            [0xc492_3a9c, 0x483d_f7a0]
        );
    }
}
