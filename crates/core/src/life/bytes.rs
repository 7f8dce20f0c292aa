//! Cells as a byte each, which is how arrays hold them.

use super::Cells;
use crate::{Result, error::bail, memory, units};

/// The lowest bit of each of eight bytes.
const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;

/// One `plane` of 32 states, as a word.
#[inline]
fn pack(states: &[u8; 32], plane: usize) -> u32 {
    let mut bytes = [0; 4];
    for (byte, eight) in bytes.iter_mut().zip(states.as_chunks().0) {
        let bits = (u64::from_le_bytes(*eight) >> plane) & LOWEST_BITS;
        // The product has the bit of byte i at bit 56 + i.
        *byte = (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u32::from_le_bytes(bytes)
}

/// Adds a `word` of one `plane` to 32 states.
#[inline]
fn unpack(word: u32, plane: usize, states: &mut [u8; 32]) {
    for (byte, eight) in word.to_le_bytes().into_iter().zip(states.as_chunks_mut().0) {
        // Byte i keeps bit i of its copy, and the sum carries that to its highest bit.
        let spread = (u64::from(byte) * LOWEST_BITS) & 0x8040_2010_0804_0201;
        let bits = ((spread + 0x7F * LOWEST_BITS) >> 7) & LOWEST_BITS;
        *eight = (u64::from_le_bytes(*eight) | bits << plane).to_le_bytes();
    }
}

impl Cells {
    /// A rectangle from its `states`, a byte for each cell, row by row from the top.
    ///
    /// ```
    /// # use teralife_core as teralife;
    /// let cells = teralife::Cells::from_bytes(3, 2, &[0, 1, 0, 1, 1, 1])?;
    /// assert_eq!((cells.get(1, 0), cells.population()), (1, 4));
    /// assert_eq!(cells.to_bytes()?, [0, 1, 0, 1, 1, 1]);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn from_bytes(width: u32, height: u32, states: &[u8]) -> Result<Self> {
        if states.len() as u64 != u64::from(width) * u64::from(height) {
            bail!(Argument, "{} bytes are not those of {width}x{height} cells", states.len());
        }
        let used_bits = states.iter().fold(1, |bits, state| bits | state);
        let mut cells = Self::with_bit_planes(width, height, used_bits.ilog2() as usize + 1)?;
        for (y, row) in (0..height).zip(states.chunks(width.max(1) as usize)) {
            let (whole, rest) = row.as_chunks();
            let mut last = [0; 32];
            last[..rest.len()].copy_from_slice(rest);
            for plane in 0..cells.bit_planes() {
                let line = cells.line_mut(y, plane);
                for (word, states) in line.iter_mut().zip(whole.iter().chain([&last])) {
                    *word = pack(states, plane);
                }
            }
        }
        Ok(cells)
    }

    /// The states, a byte for each cell, row by row from the top. Fails if memory is short.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let count = self.area().cells();
        if let Some(budget) = memory::shortfall(count) {
            let (needed, budget) = (units::bytes(count), units::bytes(budget));
            bail!(Memory, "a byte for each cell takes {needed}, and {budget} is available");
        }
        let mut states = memory::zeroed(count)?;
        for (y, row) in (0..self.height()).zip(states.chunks_mut(self.width().max(1) as usize)) {
            let (whole, rest) = row.as_chunks_mut();
            let mut last = [0; 32];
            for plane in 0..self.bit_planes() {
                let line = self.line(y, plane);
                for (&word, states) in line.iter().zip(whole.iter_mut().chain([&mut last])) {
                    unpack(word, plane, states);
                }
            }
            rest.copy_from_slice(&last[..rest.len()]);
        }
        Ok(states)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_one_cell_at_any_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, highest) in (0..70).zip([1, 2, 7, 255].into_iter().cycle()) {
            let states: Vec<u8> = (0..width * 3).map(|_| random.u8(..=highest)).collect();
            let mut expected = Cells::new(width, 3).unwrap();
            for (index, &state) in (0..).zip(&states) {
                expected.set(index % width, index / width, state).unwrap();
            }
            assert_eq!(Cells::from_bytes(width, 3, &states).unwrap(), expected);
            assert_eq!(expected.to_bytes().unwrap(), states);
        }
        assert!(Cells::from_bytes(2, 2, &[0; 5]).is_err());
    }
}
