//! How the CPU engine cuts a torus into tiles, and where each tile finds its ghost cells.
//!
//! A row of tiles is a *strip*. Tiles are numbered from left to right, strip after strip. All are
//! [`TILE_WIDTH`] cells wide but for the last of each strip, and the strips differ in height by at
//! most one row.

use super::{
    line::{GHOST_CELLS, Line, TILE_WIDTH},
    tile::TileView,
};
use crate::Split;
use teralife_core::{Result, Size, life::Area, memory};

/// With its ghost rows, a tile of one plane fills about half of a first-level cache.
pub(super) const TILE_ROWS: u32 = 256;

/// The plane's tiles are lower, since many hold only a glider. With this height, (0, 0) lies near
/// the middle of one.
pub const PLANE_TILE_ROWS: u32 = teralife_core::life::PLANE_TILE[1];

/// A tile's rows, each a line for every plane. Bits beyond its width are zero. All have the length
/// of the tallest tile, so that any can take another's place.
pub(super) type Lines = Box<[Line]>;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub size: Size,
    pub bit_planes: usize,
    pub columns: u32,
    pub strips: Split,
}

/// Some ghost cells that a tile's lines take from the same lines of a tile in `column`.
#[derive(Clone, Copy, Debug)]
pub(super) struct GhostSource {
    pub column: u32,
    /// For each word of a line, the word that it takes from.
    pub words: [usize; 8],
    /// How far the bits rotate towards the high end.
    pub distance: u32,
    /// The positions at which they land.
    pub mask: Line,
}

impl GhostSource {
    pub const IN_ORDER: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
}

impl Grid {
    pub fn new(size: Size, bit_planes: usize, tile_rows: Option<u32>) -> Self {
        let tile_rows = tile_rows.unwrap_or(TILE_ROWS).min(TILE_ROWS);
        let strips = Split::at_most(size.height(), tile_rows);
        Self { size, bit_planes, columns: size.width().div_ceil(TILE_WIDTH), strips }
    }

    pub fn tiles(&self) -> u64 {
        u64::from(self.columns) * u64::from(self.strips.parts)
    }

    /// The length of every tile's [`Lines`].
    pub fn tile_lines(&self) -> u64 {
        self.strips.part(0).len() as u64 * self.bit_planes as u64
    }

    /// The memory of so many `tiles` that are not empty.
    pub fn bytes(&self, tiles: u64) -> u64 {
        tiles.saturating_mul(self.tile_lines() * 64 + 80)
    }

    pub fn new_lines(&self) -> Result<Lines> {
        Ok(memory::zeroed(self.tile_lines())?.into_boxed_slice())
    }

    pub fn number(&self, column: u32, strip: u32) -> usize {
        strip as usize * self.columns as usize + column as usize
    }

    /// A tile's column and strip.
    pub fn position(&self, tile: usize) -> (u32, u32) {
        ((tile % self.columns as usize) as u32, (tile / self.columns as usize) as u32)
    }

    pub fn area(&self, tile: usize) -> Area {
        let (column, strip) = self.position(tile);
        let (x, rows) = (column * TILE_WIDTH, self.strips.part(strip));
        let width = TILE_WIDTH.min(self.size.width() - x);
        Area { x, y: rows.start, width, height: rows.len() as u32 }
    }

    /// One of a torus's `tiles`, unless it is empty.
    pub fn view<'a>(&self, tile: usize, tiles: &'a [Option<Lines>]) -> Option<TileView<'a>> {
        let lines = tiles[tile].as_ref()?;
        Some(TileView { area: self.area(tile), lines, bit_planes: self.bit_planes })
    }

    /// The tiles that meet `area`, in order.
    pub fn tiles_of(self, area: Area) -> impl Iterator<Item = usize> {
        let columns = area.x / TILE_WIDTH..area.columns().end.div_ceil(TILE_WIDTH);
        self.strips
            .parts_of(area.rows())
            .flat_map(move |strip| columns.clone().map(move |column| self.number(column, strip)))
    }

    /// The tiles that `tile` can reach within a pass, itself included, some more than once.
    pub fn around(&self, tile: usize) -> impl Iterator<Item = usize> {
        let ((column, strip), columns, strips) =
            (self.position(tile), self.columns, self.strips.parts);
        // The last tile may be narrower than the ghosts, so the first also touches the one before.
        let last_but_one = columns.saturating_sub(2);
        let across =
            if column == 0 { last_but_one } else { column * u32::from(column != last_but_one) };
        let sides = [column, (column + 1) % columns, (column + columns - 1) % columns, across];
        [strip, (strip + 1) % strips, (strip + strips - 1) % strips]
            .into_iter()
            .flat_map(move |strip| sides.map(|column| self.number(column, strip)))
    }

    /// Where the ghosts of the tiles in `column` come from. Usually that is one source on each side,
    /// but on a very narrow torus there may be many.
    pub fn ghost_sources(&self, column: u32) -> Vec<GhostSource> {
        let area = self.area(column as usize);
        let mut sources: Vec<GhostSource> = Vec::with_capacity(4);
        let right = GHOST_CELLS + area.width;
        for position in (0..GHOST_CELLS).chain(right..right + GHOST_CELLS) {
            let x = i64::from(area.x + position) - i64::from(GHOST_CELLS);
            let Some((x, _)) = self.size.cell_at(x, 0) else { continue };
            let (from, to) =
                (Line::word_and_bit(GHOST_CELLS + x % TILE_WIDTH), Line::word_and_bit(position));
            let (column, distance) = (x / TILE_WIDTH, to.1.wrapping_sub(from.1) % 64);
            let can_share = |source: &GhostSource| {
                (source.column, source.distance) == (column, distance)
                    && (source.mask.0[to.0] == 0 || source.words[to.0] == from.0)
            };
            let index = sources.iter().position(can_share).unwrap_or_else(|| {
                let (words, mask) = (GhostSource::IN_ORDER, Line::default());
                sources.push(GhostSource { column, words, distance, mask });
                sources.len() - 1
            });
            sources[index].words[to.0] = from.0;
            sources[index].mask.0[to.0] |= 1 << to.1;
        }
        sources
    }
}
