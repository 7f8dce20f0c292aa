//! The parts of tiles that a pass has changed, and those that the next must step.
//!
//! Across a tile, both count in *groups* of eight cells. Group g is bit g of each of a line's words.

use std::ops::Range;

use super::Position;
use crate::cpu::{GHOST_CELLS, PLANE_TILE_ROWS};

pub(super) const ALL_ROWS: Range<u32> = 0..PLANE_TILE_ROWS;
/// The groups of ghost cells on each side of what is stepped.
pub(super) const GHOST_GROUPS: u32 = GHOST_CELLS / 8;
/// The groups of a tile's own cells.
const OWN_GROUPS: Range<u32> = GHOST_GROUPS..64 - GHOST_GROUPS;
/// A group of one tile is so many groups further on in the lines of the tile on its left.
pub(super) const TILE_GROUPS: u32 = OWN_GROUPS.end - OWN_GROUPS.start;

/// The bits of some `groups`, of which there is at least one.
pub(super) const fn mask_of(groups: Range<u32>) -> u64 {
    u64::MAX >> (64 - (groups.end - groups.start)) << groups.start
}

/// The groups of a line that belong to the tile on the left, to its own, and to the one on the right.
pub(super) const OWNERS: [(i32, u64); 3] = [
    (-1, mask_of(0..OWN_GROUPS.start)),
    (0, mask_of(OWN_GROUPS)),
    (1, mask_of(OWN_GROUPS.end..64)),
];

/// The parts of some `rows`, widened by `margin`, that lie in the tile above, in their own and in the one below.
pub(super) fn rows_by_strip(
    rows: &Range<u32>,
    margin: u32,
) -> impl Iterator<Item = (i32, Range<u32>)> + use<> {
    let height = PLANE_TILE_ROWS as i32;
    let (top, end) = (rows.start as i32 - margin as i32, (rows.end + margin) as i32);
    let part = move |down: i32| {
        let within = |row: i32| (row - down * height).clamp(0, height) as u32;
        (down, within(top)..within(end))
    };
    (-1..2).map(part).filter(|(_, rows)| !rows.is_empty())
}

/// Some cells of a tile have changed, all of them in these rows and groups.
pub(super) struct Change {
    pub position: Position,
    pub rows: Range<u32>,
    /// A bit for each group.
    pub groups: u64,
}

impl Change {
    /// A change anywhere in `rows`.
    pub fn across(position: Position, rows: Range<u32>) -> Self {
        Self { position, rows, groups: mask_of(OWN_GROUPS) }
    }

    /// Finds what has changed in a `piece`. For each of its lines, `differences` has the groups that have changed,
    /// `distance` bits on from their places in the tile.
    pub fn of(
        piece: &Piece,
        bit_planes: usize,
        differences: &[u64],
        distance: u32,
    ) -> Option<Self> {
        let mask = mask_of(piece.groups.clone()).rotate_left(distance);
        let differences = &differences[..piece.rows.len() * bit_planes];
        let groups = differences.iter().fold(0, |any, groups| any | groups) & mask;
        let first = differences.iter().take_while(|_| groups != 0).position(|it| it & mask != 0)?;
        let last = differences.iter().rposition(|it| it & mask != 0)?;
        let row = |line: usize| piece.rows.start + line as u32 / bit_planes as u32;
        let (position, groups) = (piece.position, groups.rotate_right(distance));
        Some(Self { position, rows: row(first)..row(last) + 1, groups })
    }

    /// The groups that it can affect within a pass, as its own tile's lines have them.
    pub fn reach(&self) -> u64 {
        (0..GHOST_GROUPS).fold(self.groups, |groups, _| groups << 1 | groups | groups >> 1)
    }

    /// Adds what it can affect within so many `generations` to the pieces that are `awake`.
    pub fn wake(&self, generations: u32, awake: &mut Vec<Piece>) {
        let reach = self.reach();
        for (across, owned) in OWNERS.into_iter().filter(|owner| reach & owner.1 != 0) {
            for (down, rows) in rows_by_strip(&self.rows, generations) {
                let Some(position) = self.position.moved(across, down) else { continue };
                let mut rest = (reach & owned).rotate_right((across * TILE_GROUPS as i32) as u32);
                while rest != 0 {
                    let start = rest.trailing_zeros();
                    let groups = start..start + (rest >> start).trailing_ones();
                    rest &= !mask_of(groups.clone());
                    awake.push(Piece { position, rows: rows.clone(), groups });
                }
            }
        }
    }
}

/// A rectangle of a tile that must be stepped.
pub(super) struct Piece {
    pub position: Position,
    pub rows: Range<u32>,
    pub groups: Range<u32>,
}

impl Piece {
    pub fn whole(position: Position) -> Self {
        Self { position, rows: ALL_ROWS, groups: OWN_GROUPS }
    }

    pub fn is_whole(&self) -> bool {
        self.rows == ALL_ROWS && self.groups == OWN_GROUPS
    }

    /// The groups that it takes in a line, with its ghosts.
    pub fn width(&self) -> u32 {
        self.groups.len() as u32 + 2 * GHOST_GROUPS
    }
}

/// Sorts the `pieces`, and joins those of a tile that have no more groups between them than their ghosts would take.
pub(super) fn merge(pieces: &mut Vec<Piece>) {
    pieces.sort_unstable_by_key(|Piece { position, groups, .. }| {
        u64::from(position.strip) << 32 | u64::from(position.column) << 6 | u64::from(groups.start)
    });
    pieces.dedup_by(|next, kept| {
        let is_near = next.position == kept.position
            && next.groups.start <= kept.groups.end + 2 * GHOST_GROUPS;
        if is_near {
            kept.rows = kept.rows.start.min(next.rows.start)..kept.rows.end.max(next.rows.end);
            kept.groups.end = kept.groups.end.max(next.groups.end);
        }
        is_near
    });
}
