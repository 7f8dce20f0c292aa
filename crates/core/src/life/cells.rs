//! Rectangles of cells on the host, as bit planes: plane p holds bit p of every cell's state.

use std::{fmt, ops::Range};

use super::Area;
use crate::{Result, error::bail, memory, units};

const MAX_BIT_PLANES: usize = 8;

/// A rectangle of cells, counted from its own top-left corner.
///
/// A cell's state is a small integer: 0 is dead, 1 is alive, and some rules have more.
#[derive(Clone)]
pub struct Cells {
    width: u32,
    height: u32,
    bit_planes: usize,
    /// A row is one *line* for each plane. Each line starts a new word, with its first cell in
    /// the lowest bit. Spare bits are zero.
    words: Vec<u32>,
}

/// How new cells meet those already there.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Blend {
    Replace = 0,
    /// Dead cells change nothing.
    Draw = 1,
    /// Dead cells change nothing, and all others kill.
    Erase = 2,
    /// Dead cells change nothing. All others are drawn on dead cells, and kill the rest.
    Toggle = 3,
}

/// A word with its lowest `count` bits set, for any `count`.
#[doc(hidden)]
#[inline]
pub fn low_bits(count: u32) -> u32 {
    1u32.checked_shl(count).unwrap_or(0).wrapping_sub(1)
}

/// The 32 bits of `line` from bit `from` on.
#[inline]
fn bits_at(line: &[u32], from: u32) -> u32 {
    let word = |index: usize| u64::from(line.get(index).copied().unwrap_or(0));
    let index = from as usize / 32;
    ((word(index) | word(index + 1) << 32) >> (from % 32)) as u32
}

impl Cells {
    /// A rectangle of dead cells.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::with_bit_planes(width, height, 1)
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The state of a cell; 0 outside the rectangle.
    #[inline]
    pub fn get(&self, x: u32, y: u32) -> u8 {
        if x >= self.width || y >= self.height {
            return 0;
        }
        let bit = |plane: usize| (self.line(y, plane)[x as usize / 32] >> (x % 32) & 1) as u8;
        (0..self.bit_planes).fold(0, |state, plane| state | bit(plane) << plane)
    }

    /// Sets the state of a cell. Fails outside the rectangle.
    pub fn set(&mut self, x: u32, y: u32, state: u8) -> Result<()> {
        if x >= self.width || y >= self.height {
            bail!(Argument, "({x}, {y}) is outside {}x{} cells", self.width, self.height);
        }
        let bit_planes = state.max(1).ilog2() as usize + 1;
        if bit_planes > self.bit_planes {
            *self = self.in_bit_planes(bit_planes)?;
        }
        self.fill_run(y, x..x + 1, state);
        Ok(())
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> u64 {
        let row =
            |y: u32| (0..self.stride()).map(move |index| self.occupied(y, index).count_ones());
        (0..self.height).flat_map(row).map(u64::from).sum()
    }

    /// The column, row and state of each cell that is not dead, row by row.
    pub fn live(&self) -> impl Iterator<Item = (u32, u32, u8)> + '_ {
        let row =
            move |y| self.runs(y).flat_map(move |(run, state)| run.map(move |x| (x, y, state)));
        (0..self.height).flat_map(row)
    }
}

#[doc(hidden)]
impl Cells {
    pub fn with_bit_planes(width: u32, height: u32, bit_planes: usize) -> Result<Self> {
        let count = u64::from(width.div_ceil(32)) * u64::from(height) * bit_planes as u64;
        let Ok(words) = memory::zeroed(count) else {
            bail!(Memory, "no memory for {width}x{height} cells ({})", units::bytes(count * 4));
        };
        Ok(Self { width, height, bit_planes, words })
    }

    #[inline]
    pub fn area(&self) -> Area {
        Area { x: 0, y: 0, width: self.width, height: self.height }
    }

    #[inline]
    pub fn bit_planes(&self) -> usize {
        self.bit_planes
    }

    /// The number of words in a line.
    #[inline]
    pub fn stride(&self) -> usize {
        self.width.div_ceil(32) as usize
    }

    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// All the words. The caller must keep the spare bits zero.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    #[inline]
    pub fn line(&self, y: u32, plane: usize) -> &[u32] {
        &self.words[(y as usize * self.bit_planes + plane) * self.stride()..][..self.stride()]
    }

    /// One bit plane of row `y`. The caller must keep the spare bits zero.
    #[inline]
    pub fn line_mut(&mut self, y: u32, plane: usize) -> &mut [u32] {
        let stride = self.stride();
        &mut self.words[(y as usize * self.bit_planes + plane) * stride..][..stride]
    }

    /// Which of cells `32 * index..` of row `y` are not dead.
    #[inline]
    pub fn occupied(&self, y: u32, index: usize) -> u32 {
        (0..self.bit_planes).fold(0, |any, plane| any | self.line(y, plane)[index])
    }

    /// The lowest plane of `count` cells of row `y`, at most 32, from column `x` on.
    #[inline]
    pub fn bits(&self, x: u32, y: u32, count: u32) -> u32 {
        bits_at(self.line(y, 0), x) & low_bits(count)
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Sets `columns` of row `y` to `state`, which must fit the bit planes.
    #[inline]
    pub fn fill_run(&mut self, y: u32, columns: Range<u32>, state: u8) {
        for plane in 0..self.bit_planes {
            let bits = 0u32.wrapping_sub(u32::from(state >> plane & 1));
            let line = self.line_mut(y, plane);
            let mut x = columns.start;
            while x < columns.end {
                let word = &mut line[x as usize / 32];
                *word ^= (*word ^ bits) & low_bits(columns.end - x) << (x % 32);
                x = (x | 31).saturating_add(1);
            }
        }
    }

    /// The runs of equal cells in row `y` that are not dead, from left to right.
    pub fn runs(&self, y: u32) -> impl Iterator<Item = (Range<u32>, u8)> + '_ {
        let (stride, row) = (self.stride(), y as usize * self.bit_planes * self.stride());
        // Set bits of `edges` mark the cells that differ from the one on their left.
        let (mut edges, mut index, mut start, mut state) = (0u32, 0, 0, 0);
        std::iter::from_fn(move || {
            loop {
                while edges == 0 {
                    if index > stride {
                        return None;
                    }
                    for plane in 0..self.bit_planes {
                        let line = &self.words[row + plane * stride..][..stride];
                        let word = |index: usize| line.get(index).copied().unwrap_or(0);
                        edges |=
                            word(index) ^ (word(index) << 1 | word(index.wrapping_sub(1)) >> 31);
                    }
                    index += 1;
                }
                let edge = (index as u32 - 1) * 32 + edges.trailing_zeros();
                edges &= edges - 1;
                let ended = (start..edge, state);
                (start, state) =
                    (edge, if self.bit_planes == 1 { state ^ 1 } else { self.get(edge, y) });
                if ended.1 != 0 {
                    return Some(ended);
                }
            }
        })
    }

    /// The smallest area that holds every cell that is not dead.
    pub fn bounds(&self) -> Option<Area> {
        let row = |y: u32| {
            let first = (0..self.stride()).find(|&index| self.occupied(y, index) != 0)?;
            let last = (0..self.stride()).rfind(|&index| self.occupied(y, index) != 0)?;
            let x = first as u32 * 32 + self.occupied(y, first).trailing_zeros();
            let right = last as u32 * 32 + self.occupied(y, last).ilog2();
            Some(Area { x, y, width: right - x + 1, height: 1 })
        };
        (0..self.height).filter_map(row).reduce(Area::union)
    }

    /// Blends the area `part` of `source` into these cells at (`x`, `y`). Planes that only
    /// `source` has must be empty.
    pub fn paste(&mut self, (x, y): (u32, u32), source: &Self, part: Area, blend: Blend) {
        if self.bit_planes == source.bit_planes
            && (blend == Blend::Replace || (blend == Blend::Draw && self.bit_planes == 1))
        {
            return self.paste_lines((x, y), source, part, blend == Blend::Replace);
        }
        for down in 0..part.height {
            let mut done = 0;
            while done < part.width {
                let (from, to) = (part.x + done, x + done);
                let count = (part.width - done).min(32 - to % 32);
                let mut new = [0; MAX_BIT_PLANES];
                for (plane, bits) in new.iter_mut().enumerate().take(source.bit_planes) {
                    *bits = bits_at(source.line(part.y + down, plane), from) << (to % 32);
                }
                let mut mask = low_bits(count) << (to % 32);
                if blend != Blend::Replace {
                    mask &= new.iter().fold(0, |any, bits| any | bits);
                }
                let killed = match blend {
                    Blend::Replace | Blend::Draw => 0,
                    Blend::Erase => u32::MAX,
                    Blend::Toggle => self.occupied(y + down, to as usize / 32),
                };
                for (plane, &bits) in new.iter().enumerate().take(self.bit_planes) {
                    let word = &mut self.line_mut(y + down, plane)[to as usize / 32];
                    *word ^= (*word ^ bits & !killed) & mask;
                }
                done += count;
            }
        }
    }

    /// [`Self::paste`] where each line is by itself. It either `replaces` the bits there, or adds to them.
    fn paste_lines(&mut self, (x, y): (u32, u32), source: &Self, part: Area, replaces: bool) {
        let (planes, stride, mut done) = (self.bit_planes, self.stride(), 0);
        let cleared = if replaces { u32::MAX } else { 0 };
        while done < part.width && part.height > 0 {
            let (from, to, left) = (part.x + done, x + done, part.width - done);
            let sources =
                source.words[part.y as usize * planes * source.stride()..].chunks(source.stride());
            let lines = self.words[y as usize * planes * stride..].chunks_mut(stride).zip(sources);
            let lines = lines.take(part.height as usize * planes);
            // Many whole words at once need no masks.
            if to.is_multiple_of(32) && left >= 256 {
                for (line, source) in lines {
                    let low = &source[from as usize / 32..];
                    let high = &low[usize::from(!from.is_multiple_of(32))..];
                    let words = &mut line[to as usize / 32..][..left as usize / 32];
                    for ((word, low), high) in words.iter_mut().zip(low).zip(high) {
                        *word =
                            *word & !cleared | low >> (from % 32) | high << 1 << (31 - from % 32);
                    }
                }
                done += left - left % 32;
                continue;
            }
            let count = left.min(32 - to % 32);
            let mask = low_bits(count) << (to % 32);
            for (line, source) in lines {
                let word = &mut line[to as usize / 32];
                *word = *word & !(mask & cleared) | bits_at(source, from) << (to % 32) & mask;
            }
            done += count;
        }
    }

    pub fn crop(&self, part: Area) -> Result<Self> {
        let mut cropped = Self::with_bit_planes(part.width, part.height, self.bit_planes)?;
        cropped.paste((0, 0), self, part, Blend::Replace);
        Ok(cropped)
    }

    /// The same cells in another number of bit planes, which must be enough for their states.
    pub fn in_bit_planes(&self, bit_planes: usize) -> Result<Self> {
        let mut copy = Self::with_bit_planes(self.width, self.height, bit_planes)?;
        copy.paste((0, 0), self, self.area(), Blend::Replace);
        Ok(copy)
    }

    pub fn highest_state(&self) -> u8 {
        if self.bit_planes == 1 {
            return u8::from(!self.is_empty());
        }
        (0..self.height).flat_map(|y| self.runs(y)).map(|run| run.1).max().unwrap_or(0)
    }

    /// These cells in `bit_planes` bit planes, with `map` applied to each state but 0.
    pub fn recoloured(&self, bit_planes: usize, map: impl Fn(u8) -> u8) -> Result<Self> {
        let mut copy = Self::with_bit_planes(self.width, self.height, bit_planes)?;
        for y in 0..self.height {
            self.runs(y).for_each(|(run, state)| copy.fill_run(y, run, map(state)));
        }
        Ok(copy)
    }

    /// Swaps the living and the dead among cells of two states.
    pub fn invert(&mut self) {
        let width = self.width;
        for y in 0..self.height {
            for (index, word) in self.line_mut(y, 0).iter_mut().enumerate() {
                *word ^= low_bits(width - index as u32 * 32);
            }
        }
    }

    /// Which of cells `32 * index..` of row `y` have another state in `other`, of the same size.
    #[inline]
    pub fn differing(&self, other: &Self, y: u32, index: usize) -> u32 {
        let word = |cells: &Self, plane| {
            if plane < cells.bit_planes { cells.line(y, plane)[index] } else { 0 }
        };
        (0..self.bit_planes.max(other.bit_planes))
            .fold(0, |any, plane| any | word(self, plane) ^ word(other, plane))
    }

    /// The first cell, row by row, in which `other`, of the same size, differs.
    pub fn first_difference(&self, other: &Self) -> Option<(u32, u32)> {
        (0..self.height).find_map(|y| {
            (0..self.stride()).find_map(|index| {
                let differ = self.differing(other, y, index);
                (differ != 0).then(|| (index as u32 * 32 + differ.trailing_zeros(), y))
            })
        })
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.area() == other.area() && self.first_difference(other).is_none()
    }
}

impl Eq for Cells {}

impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} cells, population {}", self.width, self.height, self.population())?;
        if self.width <= 120 && self.height <= 60 {
            let letter = |state: u8| {
                if state == 0 { '.' } else { char::from_digit(state.into(), 36).unwrap_or('+') }
            };
            for y in 0..self.height {
                let row: String = (0..self.width).map(|x| letter(self.get(x, y))).collect();
                write!(f, "\n{row}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cross_and_end_on_word_boundaries() {
        let mut cells = Cells::with_bit_planes(96, 2, 2).unwrap();
        let runs = [(0..1, 1), (30..35, 2), (35..40, 3), (41..64, 1), (65..96, 2)];
        for (run, state) in runs.clone() {
            cells.fill_run(1, run, state);
        }
        assert_eq!(cells.runs(1).collect::<Vec<_>>(), runs);
        assert_eq!(cells.runs(0).count(), 0);
        assert_eq!(cells.bounds(), Some(Area { x: 0, y: 1, width: 96, height: 1 }));
    }

    #[test]
    fn inverting_leaves_the_spare_bits_alone() {
        let mut cells = Cells::new(33, 2).unwrap();
        cells.set(32, 1, 1).unwrap();
        cells.invert();
        assert_eq!(cells.population(), 65);
        assert!(cells.set(33, 0, 1).is_err());
    }

    #[test]
    fn planes_grow_with_the_states_and_do_not_affect_equality() {
        let mut cells = Cells::new(40, 2).unwrap();
        cells.set(35, 1, 1).unwrap();
        let before = cells.clone();
        cells.set(2, 0, 200).unwrap();
        assert_eq!(cells.live().collect::<Vec<_>>(), [(2, 0, 200), (35, 1, 1)]);
        assert_eq!(cells.first_difference(&before), Some((2, 0)));
        cells.set(2, 0, 0).unwrap();
        assert_eq!(cells, before);
    }
}
