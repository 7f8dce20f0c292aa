//! The CPU engine with its tiles in a map, for the plane. The space between them costs nothing.
//!
//! This file edits, reads and counts the cells, [`pass`] advances them, and [`engine`] implements the traits.

mod engine;
mod pass;
mod place;

use std::{collections::BTreeMap, ops::Range};

pub use engine::{joined_across, write_soup};
use pass::{Books, Change};
use place::Place;

use super::{
    InstructionSet, PLANE_TILE_ROWS, Threads,
    grid::Lines,
    kernel::{Logic, Step},
    line::Line,
    logic,
    spares::Spares,
    tile,
};
use crate::{
    Patch, Resolution, Revision, Settings,
    profile::{Phase, Profile},
};
use teralife_core::{
    Cells, Result, Rule, Size,
    life::{Area, Blend, WordSum},
};

/// Spare buffers that are kept in any case.
const FEW_SPARES: usize = 64;

/// One that is not empty.
struct Tile {
    lines: Lines,
    /// Its count of each state from 1 on, until it changes.
    populations: Option<Box<[u32]>>,
}

pub struct Sparse {
    rule: Rule,
    logic: Logic,
    step: Step,
    tiles: BTreeMap<Place, Tile>,
    /// The rule and the length of the last pass, if `changes` has all that has changed since it began.
    last_pass: Option<(Rule, u32)>,
    changes: Vec<Change>,
    /// The counts within passes like the last, once one of them has counted.
    books: Option<Books>,
    spares: Spares,
    dense: bool,
    counts_births: bool,
    interpreted: bool,
    threads: Threads,
    profile: Profile,
    revision: Revision,
}

fn is_empty(lines: &[Line]) -> bool {
    lines.iter().all(|line| *line == Line::default())
}

impl Sparse {
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        rule.check_runs_on(Size::PLANE)?;
        let interpreted = settings.cpu.interpreted;
        Ok(Self {
            rule,
            logic: settings.profile.time(Phase::Compile, || logic(rule, interpreted)),
            step: InstructionSet::ranked(settings.cpu.kernel_rank).step_tile,
            tiles: BTreeMap::new(),
            last_pass: None,
            changes: Vec::new(),
            books: None,
            spares: Spares::for_plane(rule.planes()),
            dense: settings.dense,
            counts_births: settings.counts_births,
            interpreted,
            threads: Threads::new(settings.threads, u64::MAX)?,
            profile: settings.profile.clone(),
            revision: Revision::new(),
        })
    }

    /// The tiles that meet `area`, in order.
    fn tiles_of(&self, area: Area) -> impl Iterator<Item = (Place, &Tile)> {
        let (first, last) = Place::span(area).into_inner();
        let in_strips = self.tiles.range(first..=last).map(|(&place, tile)| (place, tile));
        in_strips.filter(move |(place, _)| (first.column..=last.column).contains(&place.column))
    }

    /// The areas of the tiles, in order.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        self.tiles.keys().filter_map(|place| place.area().intersection(Size::PLANE.area()))
    }

    /// Lets `change` alter the rows of a tile that `area` crosses. It gets them whole, as plain cells,
    /// with their place on the plane.
    fn edit(&mut self, place: Place, area: Area, change: impl Fn(&mut Cells, Area)) -> Result<()> {
        let Some(rows) = place.area().within_rows(area.rows()) else { return Ok(()) };
        let part = rows.relative_to(place.area());
        let old = self.tiles.get(&place).map(|tile| &tile.lines);
        let mut cells = tile::unpack(old, part, self.rule.planes())?;
        change(&mut cells, rows);
        let mut lines = match self.tiles.remove(&place) {
            Some(tile) => tile.lines,
            None if cells.is_empty() => return Ok(()),
            None => {
                self.spares.plane_tiles = Some(self.tiles.len());
                let mut lines = self.spares.take()?;
                lines.fill(Line::default());
                lines
            }
        };
        tile::pack(&cells, &mut lines, part.y);
        if cells.is_empty() && is_empty(&lines) {
            self.spares.put(lines, FEW_SPARES);
        } else {
            self.tiles.insert(place, Tile { lines, populations: None });
        }
        self.note_edit(Change::across(place, part.rows()));
        Ok(())
    }

    /// Blends `source` in at `corner`, but leaves alone the tiles that meet `except`.
    pub fn write_except(
        &mut self,
        (x, y): (u32, u32),
        source: &Cells,
        blend: Blend,
        except: Option<Area>,
    ) -> Result<()> {
        let area = Area { x, y, ..source.area() };
        let paste = |cells: &mut Cells, rows: Area| {
            if let Some(part) = area.intersection(rows) {
                cells.paste((part.x - rows.x, 0), source, part.relative_to(area), blend);
            }
        };
        let is_left_alone =
            |place: &Place| except.is_some_and(|other| other.intersection(place.area()).is_some());
        let mut places = Place::all_in(area).filter(|place| !is_left_alone(place));
        let profile = self.profile.clone();
        profile.time(Phase::Upload, || places.try_for_each(|place| self.edit(place, area, paste)))
    }

    /// Kills every cell of `area`.
    pub fn clear(&mut self, area: Area) -> Result<()> {
        let kill = |cells: &mut Cells, rows: Area| {
            let Some(part) = area.intersection(rows) else { return };
            for y in 0..rows.height {
                cells.fill_run(y, part.relative_to(rows).columns(), 0);
            }
        };
        let places: Vec<Place> = self.tiles_of(area).map(|(place, _)| place).collect();
        for place in places {
            if area.intersection(place.area()) == Some(place.area()) {
                self.tiles.remove(&place);
                self.note_edit(Change::across(place, 0..PLANE_TILE_ROWS));
            } else {
                self.edit(place, area, kill)?;
            }
        }
        self.spares.clear();
        Ok(())
    }

    /// The whole rows of a tile that `area` crosses, and their place on the plane.
    fn rows_of(&self, place: Place, tile: &Tile, area: Area) -> Result<(Area, Cells)> {
        let whole = place.area();
        let rows = whole.within_rows(area.rows()).unwrap_or(Area { height: 0, ..whole });
        Ok((rows, tile::unpack(Some(&tile.lines), rows.relative_to(whole), self.rule.planes())?))
    }

    pub fn read_area(&self, area: Area) -> Result<Cells> {
        self.profile.time(Phase::Readback, || {
            let mut cells = Cells::with_planes(area.width, area.height, self.rule.planes())?;
            for (place, tile) in self.tiles_of(area) {
                let (rows, plain) = self.rows_of(place, tile, area)?;
                if let Some(part) = rows.intersection(area) {
                    let corner = (part.x - area.x, part.y - area.y);
                    cells.paste(corner, &plain, part.relative_to(rows), Blend::Replace);
                }
            }
            Ok(cells)
        })
    }

    /// The cells in each state in some `rows`. The entry for state 0 is 0.
    fn count_rows(&mut self, rows: Range<u32>) -> Vec<u64> {
        let (rule, planes) = (self.rule, self.rule.planes());
        let mut totals = vec![0; rule.states() as usize];
        let mut add = |counts: &[u32]| {
            for (total, &count) in totals[1..].iter_mut().zip(counts) {
                *total += u64::from(count);
            }
        };
        for (place, Tile { lines, populations }) in &mut self.tiles {
            let whole = place.area();
            match whole.within_rows(rows.clone()).map(|part| part.relative_to(whole)) {
                None => {}
                Some(part) if part.height == whole.height => {
                    add(populations.get_or_insert_with(|| tile::populations(lines, rule)));
                }
                Some(part) => {
                    let lines = &lines[part.y as usize * planes..part.rows().end as usize * planes];
                    add(&tile::populations(lines, rule));
                }
            }
        }
        totals
    }

    pub fn patch(&self, area: Area, resolution: Resolution) -> Result<Patch> {
        let mut patch = Patch::over(area, resolution)?;
        for (place, tile) in self.tiles_of(area) {
            let (rows, cells) = self.rows_of(place, tile, area)?;
            patch.add(resolution, (rows.x, rows.y), &cells);
        }
        Ok(patch)
    }

    fn sum_words(&self) -> WordSum {
        let planes = self.rule.planes();
        let sum =
            |(place, tile): (&Place, &Tile)| tile::word_sum(&tile.lines, place.area(), planes);
        let sums =
            self.profile.time(Phase::Count, || self.threads.map(self.tiles.iter().collect(), sum));
        sums.into_iter().fold(WordSum::default(), WordSum::plus)
    }

    /// Has only so many more buffers be allocated.
    pub fn allow(&self, buffers: usize) {
        self.spares.allowance.store(buffers, std::sync::atomic::Ordering::Relaxed);
    }
}
