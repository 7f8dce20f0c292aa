//! A shard: some whole strips of a torus, which trades edge rows with the shards above and below.
//!
//! It is a CPU engine on the whole torus's grid that steps only its own tiles, so soups and
//! checksums need no offset. The strip on each side of them is its halo. Of a tile there it has the
//! flag and the 16 nearest rows, which is all that a pass looks at.

use std::ops::Range;

use super::{
    CpuEngine,
    grid::{Grid, TILE_ROWS},
    line::{GHOST_CELLS, Line},
};
use crate::{Flag, Settings, Split};
use teralife_core::{Result, Rule, Size};

/// The rows that a shard needs: any strip of such a shard is at least as tall as a halo.
const FEWEST_ROWS: u32 = 2 * GHOST_CELLS;
const LINE_WORDS: usize = size_of::<Line>() / 4;
/// In an edge, stands in place of a flag for a tile that has changed and is now empty.
const EMPTIED: u32 = 3;

/// How a torus is dealt to shards.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    size: Size,
    tile_rows: u32,
    /// The strips of each shard.
    shares: Split,
}

impl Cut {
    /// Into `most` shards, or fewer if the torus has too few rows.
    pub fn new(size: Size, most: u32) -> Self {
        let shards = most.min(size.height() / FEWEST_ROWS).max(1);
        let even_strips = size.height().div_ceil(TILE_ROWS).next_multiple_of(shards);
        let tile_rows = size.height().div_ceil(even_strips);
        let strips = size.height().div_ceil(tile_rows);
        Self { size, tile_rows, shares: Split { total: strips, parts: shards.min(strips) } }
    }

    pub fn shards(&self) -> u32 {
        self.shares.parts
    }

    pub fn rows(&self, shard: u32) -> Range<u32> {
        let strips = Split::at_most(self.size.height(), self.tile_rows);
        let own = self.shares.part(shard);
        strips.part(own.start).start..strips.part(own.end - 1).end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Side {
    Above,
    Below,
}

impl Side {
    pub fn opposite(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::Below => Self::Above,
        }
    }
}

pub struct Shard {
    /// It must be asked about the shard's own rows only. Unless the shard is the whole torus, it
    /// must advance by one pass at a time, each after a trade of edges on both sides.
    pub engine: CpuEngine,
    strips: Range<u32>,
}

/// The lines of a tile in `strip` that lie at its edge on `side`.
fn edge_lines(grid: &Grid, strip: u32, side: Side) -> Range<usize> {
    let first = match side {
        Side::Above => 0,
        Side::Below => grid.strips.part(strip).len() - GHOST_CELLS as usize,
    };
    first * grid.bit_planes..(first + GHOST_CELLS as usize) * grid.bit_planes
}

impl Shard {
    pub fn new(cut: Cut, shard: u32, rule: Rule, settings: &Settings) -> Result<Self> {
        let grid = Grid::new(cut.size, rule.bit_planes(), Some(cut.tile_rows));
        let strips = cut.shares.part(shard);
        Ok(Self { engine: CpuEngine::owning(grid, rule, settings, strips.clone())?, strips })
    }

    fn own_strip(&self, side: Side) -> u32 {
        match side {
            Side::Above => self.strips.start,
            Side::Below => self.strips.end - 1,
        }
    }

    /// What the shard on `side` needs for the next pass: for each tile its flag, and after that its
    /// edge if it has changed since the last pass began.
    pub fn edge(&self, side: Side) -> Vec<u32> {
        let CpuEngine { grid, tiles, flags, .. } = &self.engine;
        let strip = self.own_strip(side);
        let mut words = Vec::new();
        for tile in (0..grid.columns).map(|column| grid.number(column, strip)) {
            match (flags[tile], &tiles[tile]) {
                (Flag::Changed, None) => words.push(EMPTIED),
                (Flag::Changed, Some(lines)) => {
                    words.push(Flag::Changed as u32);
                    let edge = &lines[edge_lines(grid, strip, side)];
                    words.extend_from_slice(bytemuck::cast_slice(edge));
                }
                (flag, _) => words.push(flag as u32),
            }
        }
        words
    }

    /// Takes the [edge](Self::edge) of the shard on `side`.
    pub fn take_edge(&mut self, side: Side, mut words: &[u32]) -> Result<()> {
        let grid = self.engine.grid;
        let step = if side == Side::Above { grid.strips.parts - 1 } else { 1 };
        let strip = (self.own_strip(side) + step) % grid.strips.parts;
        let halo = edge_lines(&grid, strip, side.opposite());
        for tile in (0..grid.columns).map(|column| grid.number(column, strip)) {
            let code = words[0];
            words = &words[1..];
            let flags = [Flag::Empty, Flag::Settled, Flag::Changed, Flag::Changed];
            self.engine.flags[tile] = flags[code as usize];
            if code == EMPTIED {
                self.engine.tiles[tile] = None;
            } else if code == Flag::Changed as u32 {
                let mut lines =
                    self.engine.tiles[tile].take().map_or_else(|| grid.new_lines(), Ok)?;
                let (edge, rest) = words.split_at(halo.len() * LINE_WORDS);
                bytemuck::cast_slice_mut(&mut lines[halo.clone()]).copy_from_slice(edge);
                self.engine.tiles[tile] = Some(lines);
                words = rest;
            }
        }
        Ok(())
    }
}
