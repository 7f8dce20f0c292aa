//! Counts of cells in square *texels*, from which a zoomed-out picture is made.

use crate::{Cells, Result, life::Area, memory};

/// How finely cells are counted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grain {
    /// A texel is 2^level cells on a side. The first lies in the torus's top-left corner.
    pub level: u32,
    /// Kind k is state k + 1, and the last is all the rest: see [`Rule::kinds`](crate::Rule::kinds).
    pub kinds: usize,
}

/// The counts of a rectangle of texels. Two patches may share a texel, and then their counts add up.
#[derive(Debug)]
pub(crate) struct Patch {
    pub texels: Area,
    /// Row by row, and for each texel kind by kind.
    pub counts: Vec<u32>,
}

/// For each level below 5, the low half of each run of 2^(level + 1) bits.
const LOW_HALVES: [u32; 5] = [0x5555_5555, 0x3333_3333, 0x0F0F_0F0F, 0x00FF_00FF, 0x0000_FFFF];

impl Patch {
    /// An empty one for `area`, whose left and right edges are those of texels or of the torus.
    pub fn over(area: Area, grain: Grain) -> Result<Self> {
        let (x, y) = (area.x >> grain.level, area.y >> grain.level);
        let width = ((area.columns().end - 1) >> grain.level) - x + 1;
        let height = ((area.rows().end - 1) >> grain.level) - y + 1;
        let texels = Area { x, y, width, height };
        Ok(Self { texels, counts: memory::zeroed(texels.cells() * grain.kinds as u64)? })
    }

    /// Adds `cells`, whose top-left one is at (`x`, `y`), where `x` is a multiple of 32. Their rows
    /// lie within the patch; columns that do not are passed over.
    pub fn add(&mut self, grain: Grain, (x, y): (u32, u32), cells: &Cells) {
        let row_length = self.texels.width as usize * grain.kinds;
        for down in 0..cells.height() {
            let row = (((y + down) >> grain.level) - self.texels.y) as usize;
            let counts = &mut self.counts[row * row_length..][..row_length];
            for index in 0..cells.stride() {
                let mut left = cells.occupied(down, index);
                let first = ((x + 32 * index as u32) >> grain.level).wrapping_sub(self.texels.x);
                for kind in 0..grain.kinds {
                    if left == 0 {
                        break;
                    }
                    let mut same = left;
                    if kind + 1 < grain.kinds {
                        for plane in 0..cells.planes() {
                            let bits = cells.line(down, plane)[index];
                            same &= if (kind + 1) >> plane & 1 == 1 { bits } else { !bits };
                        }
                    }
                    left &= !same;
                    add_word(counts, grain, kind, first, same);
                }
            }
        }
    }
}

/// Adds the set bits of `word` to a row of `counts`. Its first cell is in the texel `first`, which
/// has wrapped round if it lies before the row.
#[inline]
fn add_word(counts: &mut [u32], grain: Grain, kind: usize, first: u32, word: u32) {
    let level = grain.level.min(5);
    // Each run of 2^level bits comes to hold its own count.
    let mut sums = word;
    for (step, mask) in LOW_HALVES[..level as usize].iter().enumerate() {
        sums = (sums & mask) + (sums >> (1 << step) & mask);
    }
    let texels = (counts.len() / grain.kinds) as u32;
    let mask = u32::MAX >> (32 - (1 << level));
    for run in 0..32 >> level {
        let texel = first.wrapping_add(run);
        if texel < texels {
            let count = &mut counts[texel as usize * grain.kinds + kind];
            *count = count.saturating_add(sums >> (run << level) & mask);
        }
    }
}

#[cfg(all(test, feature = "window"))]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::{
        Size,
        engine::{
            sharded::tests::Workers,
            tests::{all_cells, on_cpu, on_reference},
        },
        world::World,
    };

    #[test]
    fn every_engine_counts_each_cell_in_its_texel_and_kind() {
        let engines = [on_reference(), on_cpu(), Workers::default().options(3, true)];
        for (options, rule) in engines.iter().flat_map(|options| {
            ["Life", "QuadLife", "345/2/6"].map(|rule| (options, rule.parse().unwrap()))
        }) {
            let world = World::soup(Size::of(1001, 301), rule, 1);
            let mut universe =
                pollster::block_on(world.build(options, &Default::default())).unwrap();
            universe.step(4).unwrap();
            let cells = all_cells(&mut universe);
            for (level, x, width) in
                [(0, 477, 9), (1, 6, 995), (3, 472, 40), (5, 32, 928), (9, 512, 489)]
            {
                let (area, kinds) = (Area { x, y: 5, width, height: 290 }, rule.kinds());
                let mut expected = HashMap::new();
                for (x, y, state) in cells.live() {
                    if area.columns().contains(&x) && area.rows().contains(&y) {
                        let kind = usize::from(state - 1).min(kinds - 1);
                        *expected.entry((x >> level, y >> level, kind)).or_insert(0) += 1;
                    }
                }
                let patches = universe.inner().density(area, Grain { level, kinds });
                let mut found = HashMap::new();
                for Patch { texels, counts } in pollster::block_on(patches).unwrap() {
                    for (index, count) in counts.into_iter().enumerate().filter(|entry| entry.1 > 0)
                    {
                        let texel = (index / kinds) as u32;
                        let (x, y) =
                            (texels.x + texel % texels.width, texels.y + texel / texels.width);
                        *found.entry((x, y, index % kinds)).or_insert(0) += count;
                    }
                }
                assert!(found == expected, "{rule} at level {level} on {universe:?}");
            }
        }
    }
}
