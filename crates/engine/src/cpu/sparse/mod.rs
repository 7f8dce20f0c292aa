//! The CPU engine with its tiles in a map, for the plane. The space between them costs nothing.
//!
//! This file stores and edits the tiles, and [`pass`] advances them.

mod pass;
mod piece;
mod position;
mod sheet;

use std::collections::{BTreeMap, HashSet};

use piece::{Change, Piece};
use position::Position;
use sheet::Sheet;

use super::{
    PLANE_TILE_ROWS, TILE_WIDTH, activity,
    buffer_pool::BufferPool,
    grid::Lines,
    instruction_set,
    kernel::Source,
    stepper::{self, Stepper},
    tile::{self, Populations, TileView},
    tile_counts::TileCounts,
};
use crate::{
    Description, Engine, EngineKind, Grid, Patch, Pending, Request, Resolution, Revision, Settings,
    Slice, profile::Phase, ready,
};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    glow::LOOK_AHEAD,
    life::{Area, Blend, WordSum},
};

/// This many spare buffers are kept in any case.
const MIN_SPARE_BUFFERS: usize = 64;

/// A tile that is not empty.
struct Tile {
    lines: Lines,
    /// These are kept until it changes.
    populations: Option<Populations>,
}

pub struct Sparse {
    stepper: Stepper,
    tiles: BTreeMap<Position, Tile>,
    /// The rule and the length of the last pass, if `changes` has all that has changed since it began.
    last_pass: Option<(Rule, u32)>,
    changes: Vec<Change>,
    /// The generation that the last pass made.
    generation: u64,
    /// The counts within passes like the last, once one of them has counted.
    counts: Option<TileCounts<Position>>,
    /// The tiles whose entries in `counts` are out of date.
    stale: HashSet<Position>,
    pool: BufferPool,
}

impl Sparse {
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        rule.check_runs_on(Size::PLANE)?;
        Ok(Self {
            stepper: Stepper::new(rule, settings, None)?,
            tiles: BTreeMap::new(),
            last_pass: None,
            changes: Vec::new(),
            generation: 0,
            counts: None,
            stale: HashSet::new(),
            pool: BufferPool::for_plane(rule.bit_planes()),
        })
    }

    /// The tiles that meet `area`, in order.
    fn tiles_of(&self, area: Area) -> impl Iterator<Item = TileView<'_>> {
        let (first, last) = Position::span(area);
        let columns = first.column..=last.column;
        let bit_planes = self.stepper.rule.bit_planes();
        let in_strips = self.tiles.range(first..=last);
        let in_area = in_strips.filter(move |(at, _)| columns.contains(&at.column));
        in_area.map(move |(at, tile)| TileView { area: at.area(), lines: &tile.lines, bit_planes })
    }

    /// The areas of the tiles, in order.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        self.tiles.keys().filter_map(|position| position.area().intersection(Size::PLANE.area()))
    }

    /// Applies [`tile::edit`] to one tile.
    fn edit(
        &mut self,
        position: Position,
        area: Area,
        change: impl Fn(&mut Cells, Area, Area),
    ) -> Result<()> {
        let whole = position.area();
        let Some(part) = whole.intersection(area) else { return Ok(()) };
        let mut lines = self.tiles.remove(&position).map(|tile| tile.lines);
        let was_empty = lines.is_none();
        self.pool.plane_tiles = Some(self.tiles.len());
        let allocate = || self.pool.take_empty();
        let result =
            tile::edit(&mut lines, (whole, self.stepper.rule.bit_planes()), area, allocate, change);
        if was_empty && lines.is_none() {
            return result;
        }
        self.tiles.extend(lines.map(|lines| (position, Tile { lines, populations: None })));
        self.note_edit(Change::across(position, part.relative_to(whole).rows()));
        result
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
        let paste = |cells: &mut Cells, rows: Area, part: Area| {
            cells.paste((part.x - rows.x, 0), source, part.relative_to(area), blend);
        };
        let is_wanted =
            |at: &Position| except.and_then(|area| area.intersection(at.area())).is_none();
        let mut positions = Position::all_in(area).filter(is_wanted);
        let profile = self.stepper.settings.profile.clone();
        profile.time(Phase::Upload, || positions.try_for_each(|at| self.edit(at, area, paste)))
    }

    /// Kills every cell of `area`.
    fn clear(&mut self, area: Area) -> Result<()> {
        let kill = |cells: &mut Cells, rows: Area, part: Area| {
            for y in 0..rows.height {
                cells.fill_run(y, part.relative_to(rows).columns(), 0);
            }
        };
        let positions: Vec<Position> =
            self.tiles_of(area).map(|tile| Position::of(tile.area.x, tile.area.y)).collect();
        for position in positions {
            if area.intersection(position.area()) == Some(position.area()) {
                self.tiles.remove(&position);
                self.note_edit(Change::across(position, 0..PLANE_TILE_ROWS));
            } else {
                self.edit(position, area, kill)?;
            }
        }
        self.pool.keep_at_most(0);
        Ok(())
    }

    fn read_area(&self, area: Area) -> Result<Cells> {
        let read = || tile::read(self.tiles_of(area), area, self.stepper.rule.bit_planes());
        self.stepper.time(Phase::Readback, read)
    }

    pub fn patch(&self, area: Area, resolution: Resolution) -> Result<Patch> {
        tile::density(self.tiles_of(area), area, resolution)
    }

    pub fn patch_of_activity(&self, area: Area, level: u32) -> Result<Patch> {
        let mut patch = Patch::over(area, Resolution::of_activity(level))?;
        for tile in self.tiles_of(area) {
            let whole = [Piece::whole(Position::of(tile.area.x, tile.area.y))];
            let source = Source::Plane(&self.inserts(Sheet(&whole), LOOK_AHEAD));
            activity::count(
                &self.stepper,
                (source, tile, self.generation),
                area,
                level,
                &mut patch,
            );
        }
        Ok(patch)
    }

    /// Lets only so many more buffers be allocated, so that a test can run out of memory.
    pub fn allow(&self, buffers: usize) {
        self.pool.allowance.store(buffers, std::sync::atomic::Ordering::Relaxed);
    }
}

/// Replaces the cells of `rect` on the plane with a soup. Each cell is the one that a torus would
/// have, if it had the rectangle's top-left cell for its own.
pub fn write_soup(plane: &mut dyn Engine, rect: Rect, soup: Soup, rule: Rule) -> Result<()> {
    /// Cells of the soup that are made at a time.
    const SLAB_CELLS: u64 = 1 << 22;
    rule.check_plane_memory("the soup", rect.cells_in_tiles())?;
    for slab in Size::from_sides(rect.width, rect.height)?.area().slabs(SLAB_CELLS) {
        let corner = [rect.x, rect.y + i64::from(slab.y)];
        plane.write(corner, &soup.cells(slab, rule)?, Blend::Replace)?;
    }
    Ok(())
}

impl Engine for Sparse {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn revision(&self) -> Revision {
        self.stepper.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        self.stepper.set_rule(rule);
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.stepper.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.stepper.revision = Revision::fresh();
        self.clear(Size::PLANE.area_of(rect))
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.stepper.revision = Revision::fresh();
        self.write_except(Size::PLANE.locate(x, y), cells, blend, None)
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.read_area(Size::PLANE.area_of(rect)))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let bit_planes = self.stepper.rule.bit_planes();
        let tiles = self.tiles.iter_mut().map(|(position, Tile { lines, populations })| {
            (TileView { area: position.area(), lines, bit_planes }, populations)
        });
        ready(Ok(tile::count(tiles, Size::PLANE.area_of(rows).rows(), self.stepper.rule)))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        ready(Ok(tile::word_sum(self.tiles_of(Size::PLANE.area()), 0, &self.stepper)))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        self.stepper.check()?;
        let profile = self.stepper.settings.profile.clone();
        stepper::advance(request, |pass, tallies| {
            let work = profile.time(Phase::Step, || self.pass(pass, tallies));
            // The caller may want the spare memory to save the cells.
            work.inspect_err(|_| self.pool.keep_at_most(0))
        })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for Sparse {
    fn size(&self) -> Size {
        Size::PLANE
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        ready(self.patch(area, resolution).map(|patch| vec![patch]))
    }

    fn activity(&mut self, area: Area, level: u32, _: Rule) -> Pending<Vec<Patch>> {
        ready(self.patch_of_activity(area, level).map(|patch| vec![patch]))
    }

    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        ready(Ok(Some(joined_across(self.areas().collect()))))
    }

    fn tile_seconds(&self) -> Option<f64> {
        Some(self.generation_seconds())
    }

    fn held_cells(&self) -> u64 {
        self.tiles.len() as u64 * u64::from(TILE_WIDTH * PLANE_TILE_ROWS)
    }
}

/// Puts `areas` of the height of a tile in order, and joins those that touch side by side.
pub fn joined_across(mut areas: Vec<Area>) -> Vec<Area> {
    areas.sort_by_key(|area| (area.y, area.x));
    areas.dedup_by(|next, kept| {
        let touches = next.y == kept.y && next.x == kept.columns().end;
        if touches {
            kept.width += next.width;
        }
        touches
    });
    areas
}
