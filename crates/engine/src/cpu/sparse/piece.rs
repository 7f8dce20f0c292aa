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
/// Changes are found in bands of so many rows, so that a slanting stream of gliders wakes a staircase and not its whole box.
const BAND_ROWS: u32 = 36;

/// About what it costs to step so many `rows` and `groups`, in groups of one row.
fn cost(rows: u32, groups: u32) -> u32 {
    // Gathering a piece takes about as long as its ghosts do.
    (rows + GHOST_CELLS) * (groups + 4 * GHOST_GROUPS).min(64)
}

/// The least range that has both.
fn hull(one: &Range<u32>, other: &Range<u32>) -> Range<u32> {
    one.start.min(other.start)..one.end.max(other.end)
}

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
#[derive(Clone)]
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

    /// Lists what has changed in a `piece`, from the top down. For each of its lines, `differences` has the groups that
    /// have changed, `distance` bits on from their places in the tile.
    pub fn find(
        piece: &Piece,
        bit_planes: usize,
        differences: &[u64],
        distance: u32,
        changes: &mut Vec<Self>,
    ) {
        let (mask, earlier) = (mask_of(piece.groups.clone()).rotate_left(distance), changes.len());
        let in_band = |band: u32| {
            let top = (band * BAND_ROWS).max(piece.rows.start);
            let end = ((band + 1) * BAND_ROWS).min(piece.rows.end);
            let [from, to] = [top, end].map(|row| (row - piece.rows.start) as usize * bit_planes);
            let lines = &differences[from..to];
            let groups = lines.iter().fold(0, |any, groups| any | groups) & mask;
            let first = lines.iter().take_while(|_| groups != 0).position(|it| it & mask != 0)?;
            let last = lines.iter().rposition(|it| it & mask != 0)?;
            let row = |line: usize| top + line as u32 / bit_planes as u32;
            let (position, groups) = (piece.position, groups.rotate_right(distance));
            Some(Self { position, rows: row(first)..row(last) + 1, groups })
        };
        let bands = piece.rows.start / BAND_ROWS..piece.rows.end.div_ceil(BAND_ROWS);
        for change in bands.filter_map(in_band) {
            // A busy tile needs only one change. Where joining gains less, the pieces are left to decide.
            match changes[earlier..].last_mut() {
                Some(last) if last.with(&change).cost() * 4 < (last.cost() + change.cost()) * 3 => {
                    *last = last.with(&change)
                }
                _ => changes.push(change),
            }
        }
    }

    /// One change that covers both.
    pub fn with(&self, other: &Self) -> Self {
        Self { rows: hull(&self.rows, &other.rows), groups: self.groups | other.groups, ..*self }
    }

    /// The [`cost`] of stepping what it wakes.
    pub fn cost(&self) -> u32 {
        cost(self.rows.len() as u32 + 2 * GHOST_CELLS, self.reach().count_ones())
    }

    /// The groups that it can affect within a pass, as its own tile's lines have them.
    fn reach(&self) -> u64 {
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
#[derive(Clone)]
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

    fn cost(&self) -> u32 {
        cost(self.rows.len() as u32, self.groups.len() as u32)
    }

    /// One piece that covers both, if that costs no more than the two.
    fn joined(&self, other: &Self) -> Option<Self> {
        let (rows, groups) = (hull(&self.rows, &other.rows), hull(&self.groups, &other.groups));
        Some(Self { rows, groups, ..*self }).filter(|it| it.cost() <= self.cost() + other.cost())
    }

    /// The groups that it takes in a line, with its ghosts.
    pub fn width(&self) -> u32 {
        self.groups.len() as u32 + 2 * GHOST_GROUPS
    }
}

/// Sorts the `pieces` by their tiles, and joins those of a tile wherever that pays. Those that are left may overlap, and
/// then compute the same cells.
pub(super) fn merge(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.sort_unstable_by_key(|Piece { position, groups, .. }| {
        u64::from(position.strip) << 32 | u64::from(position.column) << 6 | u64::from(groups.start)
    });
    let mut merged: Vec<Piece> = Vec::with_capacity(pieces.len());
    for of_tile in pieces.chunk_by(|one, other| one.position == other.position) {
        let first = merged.len();
        for mut piece in of_tile.iter().cloned() {
            while let Some((at, joined)) =
                (first..merged.len()).rev().find_map(|at| Some((at, merged[at].joined(&piece)?)))
            {
                merged.swap_remove(at);
                piece = joined;
            }
            merged.push(piece);
        }
    }
    merged
}
