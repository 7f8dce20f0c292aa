//! The dead edges of a bounded plane, as a tile meets them.
//!
//! A tile gathers its ghost rows as on a torus. Before each generation, it then kills the cells just
//! beyond each edge, so that nothing from further out gets in.

use std::ops::Range;

use super::{
    grid::Grid,
    line::{GHOST_CELLS, Line},
    registers::Registers,
};
use teralife_core::life::Surface;

/// The part of a tile and its ghosts that lies within the edges.
pub(super) struct Walls {
    /// The positions of a line, unless that is all of them.
    pub columns: Option<Line>,
    /// The rows, counted from the tile's first.
    rows: Range<i64>,
}

impl Walls {
    /// No edge is near.
    pub const NONE: Self = Self { columns: None, rows: i32::MIN as i64..i32::MAX as i64 };

    pub fn of(grid: &Grid, tile: usize) -> Self {
        if grid.size.surface() != Surface::Bounded {
            return Self::NONE;
        }
        let area = grid.area(tile);
        let inside = GHOST_CELLS.saturating_sub(area.x)..GHOST_CELLS + grid.size.width() - area.x;
        let is_cut = inside.start > 0 || inside.end < area.width + 2 * GHOST_CELLS;
        let top = -i64::from(area.y);
        Self {
            columns: is_cut.then(|| Line::of_positions(inside)),
            rows: top..top + i64::from(grid.size.height()),
        }
    }

    /// Those of some `rows` that lie within the edges, where the tile's first is row `first`.
    pub fn rows_within(&self, rows: Range<usize>, first: u32) -> Range<usize> {
        let place =
            |y: i64| (y + i64::from(first)).clamp(rows.start as i64, rows.end as i64) as usize;
        place(self.rows.start)..place(self.rows.end)
    }

    /// Kills the cells of `lines` that are beyond the edges. The tile's first row is row `first` of them.
    #[inline(always)]
    pub fn apply<R: Registers>(&self, lines: &mut [Line], bit_planes: usize, first: u32) {
        let rows = self.rows_within(0..lines.len() / bit_planes, first);
        lines[..rows.start * bit_planes].fill(Line::default());
        lines[rows.end * bit_planes..].fill(Line::default());
        if let Some(columns) = self.columns {
            for line in lines {
                *line = (R::load(*line) & R::load(columns)).store();
            }
        }
    }
}
