//! Where a tile of the plane is.

use crate::cpu::{PLANE_TILE_ROWS, TILE_WIDTH};
use teralife_core::{Size, life::Area};

/// Positions are ordered from left to right, strip after strip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    pub strip: u32,
    pub column: u32,
}

impl Position {
    /// The last tiles of the plane, which are cut short by its edge.
    const LAST: Self = Self::of(Size::MAX_SIDE - 1, Size::MAX_SIDE - 1);

    /// The position of the tile that holds a cell.
    pub const fn of(x: u32, y: u32) -> Self {
        Self { strip: y / PLANE_TILE_ROWS, column: x / TILE_WIDTH }
    }

    /// The top-left and the bottom-right tiles of `area`.
    pub fn span(area: Area) -> (Self, Self) {
        (Self::of(area.x, area.y), Self::of(area.columns().end - 1, area.rows().end - 1))
    }

    /// All the tiles that meet `area`.
    pub fn all_in(area: Area) -> impl Iterator<Item = Self> {
        let (first, last) = Self::span(area);
        let row =
            move |strip| (first.column..=last.column).map(move |column| Self { strip, column });
        (first.strip..=last.strip).flat_map(row)
    }

    /// The cells of a whole tile, even beyond the edge.
    pub fn area(self) -> Area {
        let (x, y) = (self.column * TILE_WIDTH, self.strip * PLANE_TILE_ROWS);
        Area { x, y, width: TILE_WIDTH, height: PLANE_TILE_ROWS }
    }

    pub fn moved(self, across: i32, down: i32) -> Option<Self> {
        let column = self.column.checked_add_signed(across)?;
        let strip = self.strip.checked_add_signed(down)?;
        (column <= Self::LAST.column && strip <= Self::LAST.strip).then_some(Self { strip, column })
    }

    /// Whether it is among the two outermost rings of tiles.
    pub fn is_near_edge(self) -> bool {
        self.moved(-2, -2).and(self.moved(2, 2)).is_none()
    }
}
