//! Reads, edits and counts the cells of tiles, for both the torus and the plane.
//!
//! Lines are interleaved for the kernel's sake. To read or edit a tile, the rows in question are
//! unpacked to plain [`Cells`], always at the tile's whole width.

use std::ops::Range;

use super::{
    grid::Lines,
    halves::{Halves, Portable},
    line::Line,
    registers::Registers,
    stepper::Stepper,
};
use crate::{Patch, Resolution, profile::Phase};
use teralife_core::{
    Cells, Result, Rule,
    life::{Area, Blend, WordSum},
};

/// A tile's count of each state from 1 on.
pub(super) type Populations = Box<[u32]>;

/// A tile that has lines, and the `area` that it covers.
#[derive(Clone, Copy)]
pub(super) struct TileView<'a> {
    pub area: Area,
    pub lines: &'a [Line],
    pub bit_planes: usize,
}

/// The indices of the lines of some `rows` of a tile.
pub(super) fn line_range(rows: &Range<u32>, bit_planes: usize) -> Range<usize> {
    rows.start as usize * bit_planes..rows.end as usize * bit_planes
}

pub(super) fn is_empty(lines: &[Line]) -> bool {
    lines.iter().all(|line| *line == Line::default())
}

impl TileView<'_> {
    /// The lines of the rows of `part`, which lies within the tile.
    fn lines_of(&self, part: Area) -> &[Line] {
        &self.lines[line_range(&part.relative_to(self.area).rows(), self.bit_planes)]
    }

    /// The cells of some whole `rows` of the tile.
    fn unpack(&self, rows: Area) -> Result<Cells> {
        let mut cells = Cells::with_bit_planes(rows.width, rows.height, self.bit_planes)?;
        let stride = cells.stride();
        for (words, line) in cells.words_mut().chunks_mut(stride).zip(self.lines_of(rows)) {
            if *line != Line::default() {
                words.copy_from_slice(&line.to_words()[..stride]);
            }
        }
        Ok(cells)
    }

    /// Counts the cells of `part`, which is some whole rows of the tile.
    pub fn populations(&self, part: Area, rule: Rule) -> Populations {
        let lines = self.lines_of(part);
        let mut counts = vec![0; rule.states() as usize - 1].into_boxed_slice();
        if self.bit_planes == 1 {
            counts[0] = lines.iter().map(|line| line.count() as u32).sum();
            return counts;
        }
        for row in lines.chunks(self.bit_planes) {
            count_states(row, !Halves::load(Line::default()), 0, &mut counts);
        }
        counts
    }

    fn word_sum(self, first_row: u32) -> WordSum {
        let of_line = |(index, line): (usize, &Line)| {
            let y = first_row + self.area.y + (index / self.bit_planes) as u32;
            WordSum::of_line(&line.to_words(), self.area.x / 32, y, index % self.bit_planes)
        };
        let lines = self.lines_of(self.area).iter().enumerate();
        let occupied = lines.filter(|(_, line)| **line != Line::default());
        occupied.map(of_line).fold(WordSum::default(), WordSum::plus)
    }
}

/// Adds the cells of a row that are in `among` to `counts`. It splits them by each plane in turn,
/// from the top, and `state` has the bits of the bit planes that it has passed.
fn count_states(bit_planes: &[Line], among: Halves<Portable>, state: usize, counts: &mut [u32]) {
    match bit_planes.split_last() {
        _ if among.store() == Line::default() => {}
        None if state == 0 => {}
        None => counts[state - 1] += among.store().count() as u32,
        Some((&top, rest)) => {
            count_states(rest, among & Halves::load(top), state * 2 + 1, counts);
            count_states(rest, among & !Halves::load(top), state * 2, counts);
        }
    }
}

/// Counts the cells in each state in some `rows`. The entry for state 0 is 0. Each tile comes with
/// a cache of its populations, which is used or filled if all of the tile is counted.
pub(super) fn count<'a>(
    tiles: impl Iterator<Item = (TileView<'a>, &'a mut Option<Populations>)>,
    rows: Range<u32>,
    rule: Rule,
) -> Vec<u128> {
    let mut totals = vec![0; rule.states() as usize];
    for (tile, cache) in tiles {
        let Some(part) = tile.area.within_rows(rows.clone()) else { continue };
        let cache = if part == tile.area { cache } else { &mut None };
        let counts = cache.get_or_insert_with(|| tile.populations(part, rule));
        for (total, &count) in totals[1..].iter_mut().zip(counts.iter()) {
            *total += u128::from(count);
        }
    }
    totals
}

/// The cells of `area`, given the `tiles` that meet it.
pub(super) fn read<'a>(
    tiles: impl Iterator<Item = TileView<'a>>,
    area: Area,
    bit_planes: usize,
) -> Result<Cells> {
    let mut cells = Cells::with_bit_planes(area.width, area.height, bit_planes)?;
    for tile in tiles {
        let Some(part) = tile.area.intersection(area) else { continue };
        let rows = Area { y: part.y, height: part.height, ..tile.area };
        let corner = (part.x - area.x, part.y - area.y);
        cells.paste(corner, &tile.unpack(rows)?, part.relative_to(rows), Blend::Replace);
    }
    Ok(cells)
}

/// The counts of the texels of `area`, given the `tiles` that meet it.
pub(super) fn density<'a>(
    tiles: impl Iterator<Item = TileView<'a>>,
    area: Area,
    resolution: Resolution,
) -> Result<Patch> {
    let mut patch = Patch::over(area, resolution)?;
    for tile in tiles {
        let Some(rows) = tile.area.within_rows(area.rows()) else { continue };
        patch.add(resolution, (rows.x, rows.y), &tile.unpack(rows)?);
    }
    Ok(patch)
}

/// What the `tiles` add to the checksum of a world in which their row 0 is `first_row`.
pub(super) fn word_sum<'a>(
    tiles: impl Iterator<Item = TileView<'a>>,
    first_row: u32,
    stepper: &Stepper,
) -> WordSum {
    let sums = || stepper.threads.map(tiles.collect(), |tile| tile.word_sum(first_row));
    stepper.time(Phase::Count, sums).into_iter().fold(WordSum::default(), WordSum::plus)
}

/// Lets `change` alter the part of `area` that is in the tile which covers `whole`. It gets the
/// cells of those rows of the tile, the area that they cover, and that part.
///
/// An empty tile has no `lines`. If it needs some, `allocate` must give empty ones.
pub(super) fn edit(
    lines: &mut Option<Lines>,
    (whole, bit_planes): (Area, usize),
    area: Area,
    allocate: impl FnOnce() -> Result<Lines>,
    change: impl FnOnce(&mut Cells, Area, Area),
) -> Result<()> {
    let Some(part) = whole.intersection(area) else { return Ok(()) };
    let rows = Area { y: part.y, height: part.height, ..whole };
    let mut cells = match lines {
        Some(lines) => TileView { area: whole, lines, bit_planes }.unpack(rows)?,
        None => Cells::with_bit_planes(rows.width, rows.height, bit_planes)?,
    };
    change(&mut cells, rows, part);
    if lines.is_none() && cells.is_empty() {
        return Ok(());
    }
    let mut new = lines.take().map_or_else(allocate, Ok)?;
    let changed = &mut new[line_range(&rows.relative_to(whole).rows(), bit_planes)];
    for (line, words) in changed.iter_mut().zip(cells.words().chunks(cells.stride())) {
        *line = Line::from_words(words);
    }
    if !cells.is_empty() || !is_empty(&new[..whole.height as usize * bit_planes]) {
        *lines = Some(new);
    }
    Ok(())
}
