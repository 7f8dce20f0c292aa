//! Counts the occupied and the [changing](teralife_core::glow) cells of tiles, by texel.
//!
//! The kernel steps a tile into its scratch lines, and nothing is stored. Both counts are taken from
//! the interleaved lines, since unpacking them would take longer than the generations do.

use super::{
    kernel::Source,
    line::{GHOST_CELLS, LINE_WORDS, Line, WORDS},
    stepper::{Plan, Stepper},
    tile::{TileView, line_range},
};
use crate::{Patch, Resolution, density::add_word};
use teralife_core::{glow::LOOK_AHEAD, life::Area};

/// The same bit of a line's eight words holds eight neighbouring cells, which are a *group*.
const GROUP_LEVEL: u32 = 3;
/// The sums of a group over so many rows fit a byte.
const MOST_ROWS: usize = 16;

/// Adds the cells of `tile` that lie in the rows of `area` to a `patch` of activity. They are at
/// generation `start`.
pub(super) fn count(
    stepper: &Stepper,
    (source, tile, start): (Source<'_>, TileView<'_>, u64),
    area: Area,
    level: u32,
    patch: &mut Patch,
) {
    let Some(part) = tile.area.within_rows(area.rows()) else { return };
    let lines = line_range(&part.relative_to(tile.area).rows(), tile.bit_planes);
    let plan = Plan { start, generations: LOOK_AHEAD, counts: None };
    stepper.step(source, (tile.area.width, tile.area.height), (), plan, |later| {
        let now = tile.lines[lines.clone()].chunks(tile.bit_planes);
        let mut rows = now.zip(later.lines[lines].chunks(tile.bit_planes));
        let mut masks = [[Line::default(); MOST_ROWS]; 2];
        let mut y = part.y;
        while y < part.rows().end {
            let texel_end = ((u64::from(y) >> level) + 1) << level;
            let length = (texel_end.min(part.rows().end.into()) - u64::from(y)) as usize;
            let length = length.min(MOST_ROWS);
            for (index, (now, later)) in rows.by_ref().take(length).enumerate() {
                [masks[0][index], masks[1][index]] = occupied_and_changing(now, later);
            }
            for (kind, masks) in masks.iter().enumerate() {
                add_lines(patch, level, kind, (part.x, y), &masks[..length]);
            }
            y += length as u32;
        }
    });
}

/// Compares the bit planes of one row.
#[inline]
fn occupied_and_changing(now: &[Line], later: &[Line]) -> [Line; 2] {
    let (mut occupied, mut different) = ([0; LINE_WORDS], [0; LINE_WORDS]);
    for (now, later) in now.iter().zip(later) {
        for word in 0..LINE_WORDS {
            occupied[word] |= now.0[word];
            different[word] |= now.0[word] ^ later.0[word];
        }
    }
    [Line(occupied), Line(std::array::from_fn(|word| occupied[word] & different[word]))]
}

/// Adds `lines`, which start at (`x`, `y`) and lie in one row of texels, to the counts of one `kind`.
fn add_lines(patch: &mut Patch, level: u32, kind: usize, (x, y): (u32, u32), lines: &[Line]) {
    let (resolution, left) = (Resolution::of_activity(level), patch.texels.x);
    let counts = patch.row_mut(resolution, y);
    let texel_of = |across: u32| ((x + across) >> level).wrapping_sub(left);
    if lines.iter().flat_map(|line| line.0).fold(0, |any, word| any | word) == 0 {
        return;
    }
    if level < GROUP_LEVEL {
        for line in lines {
            let words = (0..).step_by(32).zip(line.to_words()).take(WORDS);
            for (across, word) in words.filter(|word| word.1 != 0) {
                add_word(counts, resolution, kind, texel_of(across), word);
            }
        }
        return;
    }
    let sums = group_sums(lines);
    for group in 0..4 * WORDS as u32 {
        let bit = group + GHOST_CELLS / 8;
        let sum = (sums[bit as usize % 8] >> (bit / 8 * 8)) as u8;
        let index =
            (texel_of(8 * group) as usize).saturating_mul(resolution.kinds).saturating_add(kind);
        if let Some(count) = counts.get_mut(index) {
            *count = count.saturating_add(sum.into());
        }
    }
}

/// Counts each group over all the `lines`. The count of bit b is in byte b / 8 of word b % 8.
fn group_sums(lines: &[Line]) -> [u64; 8] {
    const NIBBLES: u64 = 0x1111_1111_1111_1111;
    const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
    let mut sums = [0u64; 8];
    for line in lines {
        for bit in 0..4 {
            // A nibble holds the sum of eight words, and nothing here can carry.
            let nibbles =
                line.0.iter().fold(0u64, |sum, word| sum.wrapping_add(word >> bit & NIBBLES));
            sums[bit] = sums[bit].wrapping_add(nibbles & LOW_NIBBLES);
            sums[bit + 4] = sums[bit + 4].wrapping_add(nibbles >> 4 & LOW_NIBBLES);
        }
    }
    sums
}
