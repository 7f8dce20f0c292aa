//! Counts cells in squares. Each square is a *sample*, and gets one colour.

use crate::{
    Cells, Rect, Result, Rule, Size,
    format::Strip,
    life::{Area, low_bits},
    memory,
};

/// A rectangle, cut into samples from its top-left cell. The last of a row or a column may be smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    pub rect: Rect,
    /// A sample has this many cells on a side.
    pub side: u64,
}

impl Lattice {
    pub fn columns(&self) -> usize {
        self.rect.width.div_ceil(self.side) as usize
    }

    pub fn rows(&self) -> usize {
        self.rect.height.div_ceil(self.side) as usize
    }

    pub fn samples(&self) -> u64 {
        self.columns() as u64 * self.rows() as u64
    }

    /// The cells that each unit of a count stands for. It is 1 unless a count would overflow.
    pub fn unit(&self) -> f32 {
        (self.side as f32 / 65_536.0).max(1.0).powi(2)
    }

    /// The number of cells in each sample, row by row, in [units](Self::unit).
    pub(super) fn cells(&self) -> impl Iterator<Item = f32> + use<> {
        let (Self { rect, side }, unit) = (*self, self.unit());
        let lengths = move |all: u64| {
            (0..all.div_ceil(side)).map(move |index| side.min(all - index * side) as f32)
        };
        lengths(rect.height)
            .flat_map(move |rows| lengths(rect.width).map(move |cells| cells * rows / unit))
    }
}

/// The state of empty space. Only a rule with B0 makes it other than dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Background(u8);

impl Background {
    pub const DEAD: Self = Self(0);

    pub fn of(rule: Rule, size: Size, generation: u64) -> Self {
        Self(rule.background(size, generation))
    }

    /// Swaps this state with the dead one, so that only the cells that differ from it show.
    pub fn hide(self, cells: &mut Cells) {
        if self == Self::DEAD {
            return;
        }
        let has_bit = |plane: usize| self.0 >> plane & 1 == 1;
        for y in 0..cells.height() {
            for index in 0..cells.stride() {
                let matching = (0..cells.bit_planes()).fold(u32::MAX, |matching, plane| {
                    let bits = cells.line(y, plane)[index];
                    matching & if has_bit(plane) { bits } else { !bits }
                });
                let in_row = low_bits(cells.width() - 32 * index as u32);
                let swapped = (matching | !cells.occupied(y, index)) & in_row;
                for plane in (0..cells.bit_planes()).filter(|&plane| has_bit(plane)) {
                    cells.line_mut(y, plane)[index] ^= swapped;
                }
            }
        }
    }
}

/// Some counts for each sample of a lattice. A sample's counts are together.
pub struct Counts {
    pub(super) lattice: Lattice,
    pub(super) per_sample: usize,
    pub(super) values: Vec<u32>,
}

impl Counts {
    pub fn new(lattice: Lattice, per_sample: usize) -> Result<Self> {
        let values = memory::zeroed(lattice.samples() * per_sample as u64)?;
        Ok(Self { lattice, per_sample, values })
    }

    /// Takes `values` that have been counted elsewhere.
    pub fn of(lattice: Lattice, values: Vec<u32>) -> Self {
        Self { lattice, per_sample: values.len() / lattice.samples() as usize, values }
    }

    /// Adds the live cells of `mask`, which has one bit plane, to each sample's count number `which`.
    /// Its top-left cell is so far across and down the lattice's rectangle.
    pub fn add_mask(&mut self, (left, top): (u32, u32), mask: &Cells, which: usize) {
        for y in 0..mask.height() {
            let words = (left..).step_by(32).zip(mask.line(y, 0));
            let (side, per_sample) = (self.lattice.side as u32, self.per_sample);
            let row = self.row_mut((top + y) / side);
            for (x, &word) in words.filter(|(_, word)| **word != 0) {
                let (mut rest, mut sample, mut length) = (word, x / side, side - x % side);
                while rest != 0 {
                    let count = &mut row[sample as usize * per_sample + which];
                    *count = count.saturating_add((rest & low_bits(length)).count_ones());
                    rest = rest.checked_shr(length).unwrap_or(0);
                    (sample, length) = (sample + 1, side);
                }
            }
        }
    }

    /// Adds each cell to the count of its state. The last count takes all higher states too.
    fn add_states(&mut self, (left, top): (u32, u32), cells: &Cells) {
        if cells.bit_planes() == 1 {
            return self.add_mask((left, top), cells, 0);
        }
        let (side, per_sample) = (self.lattice.side as u32, self.per_sample);
        for y in 0..cells.height() {
            let row = self.row_mut((top + y) / side);
            for (run, state) in cells.runs(y) {
                let which = usize::from(state).min(per_sample) - 1;
                let (mut x, end) = (left + run.start, left + run.end);
                while x < end {
                    let length = (end - x).min(side - x % side);
                    let count = &mut row[(x / side) as usize * per_sample + which];
                    *count = count.saturating_add(length);
                    x += length;
                }
            }
        }
    }

    /// Adds the `counts` that an engine has made for a rectangle of `samples`.
    pub fn add_counts(&mut self, samples: Area, counts: &[u32]) {
        let left = samples.x as usize * self.per_sample;
        for (y, line) in samples.rows().zip(counts.chunks(samples.width as usize * self.per_sample))
        {
            for (sum, count) in self.row_mut(y)[left..].iter_mut().zip(line) {
                *sum = sum.saturating_add(*count);
            }
        }
    }

    /// Makes each sample's first count one of the cells that it left out.
    pub fn invert_first(&mut self) {
        for (counts, cells) in self.values.chunks_mut(self.per_sample).zip(self.lattice.cells()) {
            counts[0] = (cells as u32).saturating_sub(counts[0]);
        }
    }

    fn row_mut(&mut self, row: u32) -> &mut [u32] {
        let length = self.lattice.columns() * self.per_sample;
        &mut self.values[row as usize * length..][..length]
    }
}

/// What a picture is coloured from.
pub enum Samples {
    /// Each sample is one cell, and has its state.
    States(Lattice, Vec<u8>),
    /// Each sample has a count for each of the rule's kinds of cell.
    Density(Counts),
    /// Each sample has a count of its occupied cells, and one of those that are changing.
    Activity(Counts),
}

impl Samples {
    /// Samples of states or of density, in which every cell is dead.
    pub fn new(lattice: Lattice, rule: Rule) -> Result<Self> {
        if lattice.side == 1 {
            return Ok(Self::States(lattice, memory::zeroed(lattice.samples())?));
        }
        Counts::new(lattice, rule.kinds()).map(Self::Density)
    }

    pub fn lattice(&self) -> Lattice {
        match self {
            Self::States(lattice, _) => *lattice,
            Self::Density(counts) | Self::Activity(counts) => counts.lattice,
        }
    }

    /// Adds a strip of the lattice's rectangle to samples that [`Self::new`] has made.
    pub fn add(&mut self, strip: &Strip) -> Result<()> {
        match self {
            Self::States(lattice, states) => strip.visit_runs(|y, run, state| {
                let row = &mut states[y as usize * lattice.columns()..];
                row[run.start as usize..run.end as usize].fill(state);
                Ok(())
            }),
            Self::Density(counts) | Self::Activity(counts) => {
                for (left, cells) in &strip.blocks {
                    counts.add_states((*left, strip.top), cells);
                }
                Ok(())
            }
        }
    }

    /// A number that tells whether two frames of a film show the same cells.
    pub fn digest(&self) -> u32 {
        crc32fast::hash(match self {
            Self::States(_, states) => states,
            Self::Density(counts) | Self::Activity(counts) => bytemuck::cast_slice(&counts.values),
        })
    }
}
