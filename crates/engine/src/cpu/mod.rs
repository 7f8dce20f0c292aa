//! The CPU engine: bit-sliced SIMD over cache-sized tiles, on all cores, in place.
//!
//! The torus is cut into tiles (`grid.rs`), and an empty tile takes no memory. A *pass* (`pass.rs`)
//! visits each tile that might change, and the kernel (`kernel.rs`) advances it by up to 16
//! generations while it is in the cache. The plane (`sparse/`) keeps the same tiles in a map.
//!
//! The kernel has four ways to run a rule. Popular rules have generated code (`compiled/`). Others
//! that count all eight neighbours share one circuit (`masked.rs`). Other tables are looked up (`lookup.rs`), and
//! what is left is interpreted (`interpreter.rs`). The first and the last use the same circuits as the GPU engine. A rule that has
//! no circuit is stepped cell by cell (`walker.rs`).

mod activity;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod buffer_pool;
mod compiled;
mod count;
mod estimate;
mod field;
mod grid;
mod halves;
mod instruction_set;
mod interpreter;
mod kernel;
mod line;
mod lookup;
mod masked;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pass;
mod registers;
mod shard;
mod small_torus;
mod sparse;
mod stepper;
#[cfg(test)]
mod tests;
mod tile;
mod tile_counts;
mod walker;
mod walls;
mod window;

use std::ops::Range;

use buffer_pool::BufferPool;
pub use compiled::RULES as COMPILED_RULES;
pub use estimate::{generation_seconds, plane_generation_seconds, usable_threads};
pub use field::Field;
pub use grid::PLANE_TILE_ROWS;
use grid::{Grid, Lines};
use instruction_set::InstructionSet;
pub use instruction_set::instruction_set;
use kernel::Source;
pub use line::{GHOST_CELLS, PASS_GENERATIONS, TILE_WIDTH, transpose_bytes};
use line::{Line, WORDS};
pub use shard::{Cut, Shard, Side};
pub use small_torus::{SmallTorus, SmallTorusKernel};
pub use sparse::{Sparse, joined_across, write_soup};
use stepper::Stepper;
use tile::{Populations, TileView};
use tile_counts::TileCounts;
pub use walker::{Planes, planes_of, states_of};

use crate::{
    Description, Engine, EngineKind, Flag, Patch, Pending, Request, Resolution, Revision, Settings,
    Slice, profile::Phase, ready,
};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
};

pub struct CpuEngine {
    grid: Grid,
    stepper: Stepper,
    tiles: Vec<Option<Lines>>,
    flags: Vec<Flag>,
    /// The tiles that it steps and counts: all of them, unless it is a shard.
    owned: Range<usize>,
    /// A tile's entry is kept until it changes.
    populations: Vec<Option<Populations>>,
    /// The counts within passes like the last, once one of them has counted.
    counts: Option<TileCounts<usize>>,
    /// For each tile, whether its entry in `counts` is out of date.
    stale: Vec<bool>,
    pool: BufferPool,
    /// The number of tiles in a batch.
    batch_tiles: usize,
    /// The rule and the length of the last pass.
    last_pass: Option<(Rule, u32)>,
}

/// The memory that a torus takes with no tile empty.
pub fn bytes(size: Size, rule: Rule) -> u64 {
    let grid = Grid::new(size, rule.bit_planes(), None);
    // The stepwise engine keeps two generations.
    grid.bytes(grid.tiles()).saturating_mul(if rule.is_stepwise() { 2 } else { 1 })
}

/// How many generations a slice advances. It does whole passes of this `length`, and at least one.
pub fn generations_for(size: Size, length: u64, request: Request) -> u64 {
    let pass_work = size.cells().saturating_mul(length);
    let passes = request.work.div_ceil(pass_work).max(1);
    request.most.min(passes.saturating_mul(length))
}

impl CpuEngine {
    pub fn new(size: Size, rule: Rule, settings: &Settings) -> Result<Self> {
        let grid = Grid::new(size, rule.bit_planes(), settings.cpu.tile_rows);
        Self::owning(grid, rule, settings, 0..grid.strips.parts)
    }

    /// Makes an engine that steps only some `strips` of the torus.
    fn owning(grid: Grid, rule: Rule, settings: &Settings, strips: Range<u32>) -> Result<Self> {
        let stepper = Stepper::new(rule, settings, Some(grid.tiles()))?;
        // Threads need long batches to share out evenly. Short ones reuse cached buffers.
        let batch_tiles = if stepper.threads.count() == 1 {
            grid.columns as usize
        } else {
            (pass::BATCH_LINES / grid.tile_lines() as usize).max(grid.columns as usize)
        };
        let batch_tiles = settings.cpu.batch_tiles.map_or(batch_tiles, |forced| forced as usize);
        let waiting = (3 * u64::from(grid.columns) + 2 * batch_tiles as u64).min(grid.tiles());
        let own_tiles = u64::from(grid.columns) * strips.len() as u64;
        grid.size.check_memory(grid.bytes(own_tiles + waiting))?;
        let count = grid.tiles() as usize;
        Ok(Self {
            grid,
            stepper,
            tiles: vec![None; count],
            flags: vec![Flag::Empty; count],
            owned: grid.number(0, strips.start)..grid.number(0, strips.end),
            populations: vec![None; count],
            counts: None,
            stale: vec![false; count],
            pool: BufferPool::new(grid),
            batch_tiles,
            last_pass: None,
        })
    }

    /// Applies [`tile::edit`] to each tile that `area` meets.
    fn edit(&mut self, area: Area, change: impl Fn(&mut Cells, Area, Area) + Sync) -> Result<()> {
        self.stepper.revision = Revision::fresh();
        let grid = self.grid;
        let tiles: Vec<_> =
            grid.tiles_of(area).map(|tile| (tile, self.tiles[tile].take())).collect();
        let edit_tile = |(tile, mut lines)| {
            let whole = (grid.area(tile), grid.bit_planes);
            let result = tile::edit(&mut lines, whole, area, || grid.new_lines(), &change);
            (tile, result, lines)
        };
        let edited =
            self.stepper.time(Phase::Upload, || self.stepper.threads.map(tiles, edit_tile));
        // Every tile goes back, even after one has failed.
        let mut all = Ok(());
        for (tile, result, lines) in edited {
            self.tiles[tile] = lines;
            self.flags[tile] = Flag::Changed;
            self.populations[tile] = None;
            all = all.and(result);
        }
        all
    }

    /// Has the threads `count` the part of `area` in each strip that is not empty there.
    fn by_strips(
        &self,
        area: Area,
        count: impl Fn(Area) -> Result<Patch> + Send + Sync,
    ) -> Pending<Vec<Patch>> {
        let grid = self.grid;
        let strips = grid.strips.parts_of(area.rows());
        let parts = strips.filter_map(|strip| area.within_rows(grid.strips.part(strip)));
        let occupied =
            parts.filter(|&part| grid.tiles_of(part).any(|tile| self.tiles[tile].is_some()));
        ready(self.stepper.threads.map(occupied.collect(), count).into_iter().collect())
    }

    /// The cells whose states differ from those of an `other` engine, if that has the same tiles.
    pub fn distance(&self, other: &Self) -> Option<u64> {
        let shape =
            |engine: &Self| (engine.grid.size, engine.grid.bit_planes, engine.grid.strips.parts);
        let of_tile = |tile: usize| {
            let [ours, theirs] = [self, other].map(|engine| engine.grid.view(tile, &engine.tiles));
            let rows = self.grid.area(tile).height as usize;
            count::differing(
                [ours, theirs]
                    .map(|view| view.map_or(&[][..], |it| &it.lines[..rows * it.bit_planes])),
                self.grid.bit_planes,
            )
        };
        (shape(self) == shape(other)).then(|| {
            self.stepper.threads.map(self.owned.clone().collect(), of_tile).into_iter().sum()
        })
    }

    /// Those of `tiles` that are not empty.
    fn views(&self, tiles: impl Iterator<Item = usize>) -> impl Iterator<Item = TileView<'_>> {
        tiles.filter_map(|tile| self.grid.view(tile, &self.tiles))
    }
}

impl Engine for CpuEngine {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn revision(&self) -> Revision {
        self.stepper.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.stepper.set_rule(rule);
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let area = self.grid.size.area_of(rect);
        let states = self.stepper.rule.soup_states();
        let first_row = self.stepper.settings.first_row;
        self.edit(area, |cells, rows, part| {
            let inside = Line::first_cells(part.columns().end - rows.x).to_words();
            let before = Line::first_cells(part.x - rows.x).to_words();
            for y in 0..rows.height {
                for word in 0..cells.stride().min(WORDS) {
                    let new =
                        soup.bit_planes(rows.x / 32 + word as u32, first_row + rows.y + y, states);
                    for (plane, new) in new.into_iter().enumerate().take(cells.bit_planes()) {
                        let old = &mut cells.line_mut(y, plane)[word];
                        *old ^= (*old ^ new) & inside[word] & !before[word];
                    }
                }
            }
        })
    }

    fn write(&mut self, [x, y]: [i64; 2], source: &Cells, blend: Blend) -> Result<()> {
        let (x, y) = self.grid.size.locate(x, y);
        let area = Area { x, y, ..source.area() };
        self.edit(area, |cells, rows, part| {
            cells.paste((part.x - rows.x, 0), source, part.relative_to(area), blend);
        })
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let area = self.grid.size.area_of(rect);
        let tiles = self.views(self.grid.tiles_of(area));
        ready(self.stepper.time(Phase::Readback, || tile::read(tiles, area, self.grid.bit_planes)))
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

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let rows = self.grid.size.area_of(rows).rows();
        let Self { grid, stepper, tiles, owned, populations, .. } = self;
        let caches = owned.clone().zip(&mut populations[owned.clone()]);
        let mut occupied: Vec<_> =
            caches.filter_map(|(tile, cache)| grid.view(tile, tiles).zip(Some(cache))).collect();
        // The threads count the whole tiles that have changed since they were last counted.
        let is_whole = |area: Area| area.within_rows(rows.clone()) == Some(area);
        let jobs =
            occupied.iter_mut().filter(|(tile, cache)| cache.is_none() && is_whole(tile.area));
        let count_tile = |(tile, cache): &mut (TileView<'_>, &mut Option<Populations>)| {
            **cache = Some(tile.populations(tile.area, stepper.rule));
        };
        stepper.time(Phase::Count, || stepper.threads.map(jobs.collect(), count_tile));
        ready(Ok(tile::count(occupied.into_iter(), rows, stepper.rule)))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let first_row = self.stepper.settings.first_row;
        ready(Ok(tile::word_sum(self.views(self.owned.clone()), first_row, &self.stepper)))
    }

    fn grid(&mut self) -> Option<&mut dyn crate::Grid> {
        Some(self)
    }
}

impl crate::Grid for CpuEngine {
    fn size(&self) -> Size {
        self.grid.size
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        self.by_strips(area, |part| {
            tile::density(self.views(self.grid.tiles_of(part)), part, resolution)
        })
    }

    fn activity(&mut self, area: Area, level: u32, _: Rule) -> Pending<Vec<Patch>> {
        let Self { grid, tiles, stepper, .. } = &*self;
        self.by_strips(area, |part| {
            let mut patch = Patch::over(part, Resolution::of_activity(level))?;
            for tile in grid.tiles_of(part) {
                let Some(view) = grid.view(tile, tiles) else { continue };
                let source = Source::Torus { grid, tiles, tile };
                activity::count(stepper, (source, view, 0), part, level, &mut patch);
            }
            Ok(patch)
        })
    }

    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        let mut strips: Vec<Area> = Vec::new();
        for TileView { area, .. } in self.views(self.owned.clone()) {
            match strips.last_mut() {
                Some(strip) if strip.y == area.y => *strip = strip.union(area),
                _ => strips.push(area),
            }
        }
        ready(Ok(Some(strips)))
    }

    fn boundaries(&self) -> Vec<u32> {
        let batches = (self.batch_tiles..self.tiles.len()).step_by(self.batch_tiles);
        batches.map(|tile| self.grid.area(tile).y).collect()
    }
}
