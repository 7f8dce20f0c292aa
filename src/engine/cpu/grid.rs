//! How the CPU engine cuts a torus into tiles, and where each tile finds its ghosts.

use super::line::{GHOSTS, Line, POSITIONS, TILE_WIDTH};
use crate::{Size, engine::Split, life::Area};

/// With its ghost rows, a tile of one plane fills about half of a first-level cache.
const TILE_ROWS: u32 = 256;

/// A tile's rows, each a line for every plane. Bits beyond its width are zero. All have the length
/// of the tallest tile, so that any can take another's place.
pub(super) type Lines = Box<[Line]>;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub size: Size,
    pub planes: usize,
    pub columns: u32,
    pub strips: Split,
}

/// Some neighbouring bits that a tile's lines take from the same lines of a tile in `column`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ghosts {
    pub column: u32,
    /// Each is a word of a line and the lowest bit in it.
    pub from: (usize, u32),
    pub to: (usize, u32),
    pub bits: u32,
}

impl Grid {
    pub fn new(size: Size, planes: usize, tile_rows: Option<u32>) -> Self {
        let strips = Split::at_most(size.height(), tile_rows.unwrap_or(TILE_ROWS));
        Self { size, planes, columns: size.width().div_ceil(TILE_WIDTH), strips }
    }

    pub fn tiles(&self) -> u64 {
        u64::from(self.columns) * u64::from(self.strips.parts)
    }

    pub fn number(&self, column: u32, strip: u32) -> usize {
        strip as usize * self.columns as usize + column as usize
    }

    /// A tile's column and strip.
    pub fn place(&self, tile: usize) -> (u32, u32) {
        ((tile % self.columns as usize) as u32, (tile / self.columns as usize) as u32)
    }

    pub fn area(&self, tile: usize) -> Area {
        let (column, strip) = self.place(tile);
        let (x, rows) = (column * TILE_WIDTH, self.strips.part(strip));
        Area {
            x,
            y: rows.start,
            width: TILE_WIDTH.min(self.size.width() - x),
            height: rows.len() as u32,
        }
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
            (self.place(tile), self.columns, self.strips.parts);
        // The last tile may be narrower than the ghosts, so the first also touches the one before.
        let last_but_one = columns.saturating_sub(2);
        let across =
            if column == 0 { last_but_one } else { column * u32::from(column != last_but_one) };
        let sides = [column, (column + 1) % columns, (column + columns - 1) % columns, across];
        [strip, (strip + 1) % strips, (strip + strips - 1) % strips]
            .into_iter()
            .flat_map(move |strip| sides.map(|column| self.number(column, strip)))
    }

    /// Where the ghosts of the tiles in `column` come from. Usually that is four runs of eight
    /// bits; on a very narrow torus it may be a bit at a time.
    pub fn ghosts(&self, column: u32) -> Vec<Ghosts> {
        let area = self.area(column as usize);
        let mut runs: Vec<Ghosts> = Vec::with_capacity(4);
        for (position, x) in
            [(area.width, i64::from(area.width)), (POSITIONS - GHOSTS, -i64::from(GHOSTS))]
        {
            for offset in (0..GHOSTS).step_by(2).chain((1..GHOSTS).step_by(2)) {
                let x =
                    (i64::from(area.x + offset) + x).rem_euclid(self.size.width().into()) as u32;
                let next = Ghosts {
                    column: x / TILE_WIDTH,
                    from: Line::place(x % TILE_WIDTH),
                    to: Line::place(position + offset),
                    bits: 1,
                };
                let after = |(word, bit): (usize, u32), bits: u32| (word, bit + bits);
                match runs.last_mut() {
                    Some(run)
                        if (run.column, after(run.from, run.bits), after(run.to, run.bits))
                            == (next.column, next.from, next.to) =>
                    {
                        run.bits += 1
                    }
                    _ => runs.push(next),
                }
            }
        }
        runs
    }
}
