//! Packs narrow pieces side by side, so that the kernel steps several for the price of one.
//!
//! The kernel always steps whole lines, and a glider's piece fills a sixth of one. A *sheet* is some pieces, from any
//! tiles, that share lines. Each brings its own ghost cells, so what leaks in from the next does not reach it in a pass.
//!
//! ```text
//!     .........................      . are ghost cells.
//!     .aaaaaa..bbbb..ccccccccc.
//!     .aaaaaa..bbbb...........
//!     .aaaaaa......
//!     ........
//! ```

use std::cmp::Reverse;

use super::{
    Sparse,
    piece::{GHOST_GROUPS, OWNERS, Piece, TILE_GROUPS, mask_of, rows_by_strip},
};
use crate::cpu::{PLANE_TILE_ROWS, kernel::Insert, tile::line_range};

/// Only pieces among so many in a row share sheets, so that a tile stays in the cache for all of its pieces.
const SORTED_TOGETHER: usize = 256;
/// So many pieces are tried for the room that is left in a sheet.
const TRIED: usize = 12;

/// Its first piece is the tallest.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a>(pub &'a [Piece]);

impl<'a> Sheet<'a> {
    /// Deals the `pieces` to sheets, each with pieces of about one height.
    pub fn pack(pieces: &'a mut [Piece]) -> Vec<Self> {
        let mut sheets = Vec::new();
        for mut rest in pieces.chunks_mut(SORTED_TOGETHER) {
            rest.sort_by_key(|piece| Reverse(piece.rows.len()));
            while let Some(first) = rest.first() {
                let (mut count, mut room) = (1, 64 - first.width());
                let mut next = 1;
                while next < rest.len().min(count + TRIED) && room > 2 * GHOST_GROUPS {
                    if let Some(left) = room.checked_sub(rest[next].width()) {
                        rest[count..=next].rotate_right(1);
                        (count, room) = (count + 1, left);
                    }
                    next += 1;
                }
                let (sheet, later) = rest.split_at_mut(count);
                sheets.push(Self(sheet));
                rest = later;
            }
        }
        sheets
    }

    pub fn height(self) -> u32 {
        self.0[0].rows.len() as u32
    }

    /// Each piece, with how far its bits rotate on their way from its tile to the sheet.
    pub fn placed(self) -> impl Iterator<Item = (&'a Piece, u32)> {
        self.0.iter().scan(GHOST_GROUPS, |place, piece| {
            let distance = place.wrapping_sub(piece.groups.start) % 64;
            *place += piece.width();
            Some((piece, distance))
        })
    }
}

impl Sparse {
    /// The cells of a `sheet` with so many `ghost_rows`, as the kernel gathers them.
    pub(super) fn inserts(&self, sheet: Sheet<'_>, ghost_rows: u32) -> Vec<Insert<'_>> {
        let (bit_planes, mut inserts) = (self.stepper.rule.bit_planes(), Vec::with_capacity(16));
        for (Piece { position, rows, groups }, distance) in sheet.placed() {
            let wanted = mask_of(groups.start - GHOST_GROUPS..groups.end + GHOST_GROUPS);
            for (down, part) in rows_by_strip(rows, ghost_rows) {
                let top = (part.start + ghost_rows)
                    .wrapping_add_signed(down * PLANE_TILE_ROWS as i32)
                    .wrapping_sub(rows.start);
                for (across, owned) in OWNERS.into_iter().filter(|owner| wanted & owner.1 != 0) {
                    let tile = position.moved(across, down).and_then(|at| self.tiles.get(&at));
                    inserts.extend(tile.map(|tile| Insert {
                        first: top as usize * bit_planes,
                        lines: &tile.lines[line_range(&part, bit_planes)],
                        distance: distance.wrapping_add_signed(across * TILE_GROUPS as i32) % 64,
                        mask: (wanted & owned).rotate_left(distance),
                    }));
                }
            }
        }
        inserts
    }
}
