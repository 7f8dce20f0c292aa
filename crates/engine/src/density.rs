//! Counts of cells in squares, from which a zoomed-out picture is made.
//!
//! Each square is a *texel*, and gets one colour in the picture.

use teralife_core::{Cells, Result, format::picture::Lattice, life::Area, memory};

/// How finely cells are counted.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    /// A texel is 2^level cells on a side. The first lies in the torus's top-left corner.
    pub level: u32,
    /// The number of counts in a texel, as `Rule::kinds` gives it. Count k is of state k + 1, but
    /// the last includes all higher states too.
    pub kinds: usize,
}

impl Resolution {
    /// That of a patch of activity, whose texels count their occupied cells and then their changing ones.
    pub const fn of_activity(level: u32) -> Self {
        Self { level, kinds: 2 }
    }
}

/// Which cells are counted.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Kinds {
    /// So many kinds of state, as [`Resolution`] has them.
    States(usize),
    /// The occupied cells, and those of them that are [changing](teralife_core::glow).
    Activity,
}

/// The counts that a picture wants of a tree.
#[derive(Clone, Copy)]
pub struct Sampling {
    /// Where the samples are.
    pub lattice: Lattice,
    /// What each of them counts.
    pub kinds: Kinds,
    /// A node with no longer a side than this counts wholly for the sample that has its middle. Counts
    /// are exact if it is 0, but then take time for each leaf on the edge of a sample.
    pub slack: u64,
    /// The cells that each unit of a count stands for. Counts are rounded up.
    pub unit: f32,
}

impl Kinds {
    /// The number of counts in a sample.
    pub fn count(self) -> usize {
        if let Self::States(kinds) = self { kinds } else { 2 }
    }
}

/// The counts of a rectangle of texels. Two patches may share a texel, and then their counts add up.
#[derive(Debug)]
pub struct Patch {
    pub texels: Area,
    /// The texels are in rows, and each texel's counts are together.
    pub counts: Vec<u32>,
}

/// For each level below 5, the low half of each run of 2^(level + 1) bits.
const LOW_HALVES: [u32; 5] = [0x5555_5555, 0x3333_3333, 0x0F0F_0F0F, 0x00FF_00FF, 0x0000_FFFF];

impl Patch {
    /// The texels of this `level` that `area` meets.
    pub fn texels_over(area: Area, level: u32) -> Area {
        let (x, y) = (area.x >> level, area.y >> level);
        let width = ((area.columns().end - 1) >> level) - x + 1;
        let height = ((area.rows().end - 1) >> level) - y + 1;
        Area { x, y, width, height }
    }

    /// Makes an empty patch for `area`, whose left and right edges are those of texels or of the
    /// torus.
    pub fn over(area: Area, resolution: Resolution) -> Result<Self> {
        let texels = Self::texels_over(area, resolution.level);
        Ok(Self { texels, counts: memory::zeroed(texels.cells() * resolution.kinds as u64)? })
    }

    /// Adds `cells`, whose top-left one is at (`x`, `y`), where `x` is a multiple of 32. Their rows
    /// lie within the patch; columns that do not are passed over.
    pub fn add(&mut self, resolution: Resolution, (x, y): (u32, u32), cells: &Cells) {
        let left = self.texels.x;
        for down in 0..cells.height() {
            let counts = self.row_mut(resolution, y + down);
            for index in 0..cells.stride() {
                let mut uncounted = cells.occupied(down, index);
                let first = ((x + 32 * index as u32) >> resolution.level).wrapping_sub(left);
                for kind in 0..resolution.kinds {
                    if uncounted == 0 {
                        break;
                    }
                    let mut same = uncounted;
                    if kind + 1 < resolution.kinds {
                        for plane in 0..cells.bit_planes() {
                            let bits = cells.line(down, plane)[index];
                            same &= if (kind + 1) >> plane & 1 == 1 { bits } else { !bits };
                        }
                    }
                    uncounted &= !same;
                    add_word(counts, resolution, kind, first, same);
                }
            }
        }
    }

    /// Adds to a patch of activity its occupied and its changing cells, which have one bit plane each.
    /// They lie as in [`Self::add`].
    pub fn add_masks(&mut self, level: u32, (x, y): (u32, u32), masks: &[Cells; 2]) {
        let (resolution, left) = (Resolution::of_activity(level), self.texels.x);
        for (kind, mask) in masks.iter().enumerate() {
            for down in 0..mask.height() {
                let counts = self.row_mut(resolution, y + down);
                let words = (x..).step_by(32).zip(mask.line(down, 0));
                for (x, &word) in words.filter(|word| *word.1 != 0) {
                    add_word(counts, resolution, kind, (x >> level).wrapping_sub(left), word);
                }
            }
        }
    }

    /// The counts of the row of texels that holds row `y` of the cells.
    pub(crate) fn row_mut(&mut self, resolution: Resolution, y: u32) -> &mut [u32] {
        let length = self.texels.width as usize * resolution.kinds;
        let row = ((y >> resolution.level) - self.texels.y) as usize;
        &mut self.counts[row * length..][..length]
    }
}

/// Adds the set bits of `word` to a row of `counts`. Its first cell is in the texel `first`, which
/// has wrapped round if it lies before the row.
#[inline]
pub(crate) fn add_word(
    counts: &mut [u32],
    resolution: Resolution,
    kind: usize,
    first: u32,
    word: u32,
) {
    let level = resolution.level.min(5);
    // Each run of 2^level bits comes to hold its own count.
    let mut sums = word;
    for (step, mask) in LOW_HALVES[..level as usize].iter().enumerate() {
        sums = (sums & mask) + (sums >> (1 << step) & mask);
    }
    let texels = (counts.len() / resolution.kinds) as u32;
    let mask = u32::MAX >> (32 - (1 << level));
    for run in 0..32 >> level {
        let texel = first.wrapping_add(run);
        if texel < texels {
            let count = &mut counts[texel as usize * resolution.kinds + kind];
            *count = count.saturating_add(sums >> (run << level) & mask);
        }
    }
}
