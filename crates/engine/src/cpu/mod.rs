//! The CPU engine: bit-sliced SIMD over cache-sized tiles, on all cores, in place.
//!
//! An empty tile takes no memory. Popular rules run as [`compiled`] code, others that count all
//! eight neighbours through the [`masked`] circuit, and the rest through the [`interpreter`]. The
//! first and the last come from the circuits that the GPU engine uses.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod compiled;
mod count;
mod estimate;
mod gates;
mod grid;
mod halves;
mod instruction_set;
mod interpreter;
mod kernel;
mod ledger;
mod line;
mod marks;
mod masked;
mod pass;
mod registers;
mod shard;
mod small_torus;
mod spares;
mod sparse;
#[cfg(test)]
mod tests;
mod threads;
mod tile;

use std::ops::Range;

pub use compiled::RULES as COMPILED_RULES;
pub use estimate::{generation_seconds, usable_threads};
pub use grid::PLANE_TILE_ROWS;
use grid::{Grid, Lines};
use instruction_set::InstructionSet;
pub use instruction_set::instruction_set;
use kernel::Logic;
use ledger::Ledger;
pub use line::{GHOST_CELLS, PASS_GENERATIONS, TILE_WIDTH};
use line::{Line, WORDS};
use masked::Masks;
pub use shard::{Cut, Shard, Side};
pub use small_torus::{SmallTorus, SmallTorusKernel};
use spares::Spares;
pub use sparse::{Sparse, joined_across, write_soup};
pub use threads::Threads;
use tile::unpack;

use crate::{
    Description, Engine, EngineKind, Flag, Patch, Pending, Request, Resolution, Revision, Settings,
    Slice,
    circuit::{Circuit, GateSet},
    profile::{Phase, Profile},
    ready,
};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
    memory,
};

pub struct CpuEngine {
    grid: Grid,
    rule: Rule,
    logic: Logic,
    step: kernel::Step,
    tiles: Vec<Option<Lines>>,
    flags: Vec<Flag>,
    /// The tiles that it steps and counts: all of them, unless it is a shard.
    owned: Range<usize>,
    /// Each tile's count of each state from 1 on, until it changes.
    populations: Vec<Option<Box<[u32]>>>,
    /// The counts within passes like the last, once one of them has counted.
    ledger: Option<Ledger>,
    spares: Spares,
    first_row: u32,
    /// Tiles in a wave.
    wave: usize,
    last_pass: Option<(Rule, u32)>,
    dense: bool,
    counts_births: bool,
    interpreted: bool,
    threads: Threads,
    revision: Revision,
    profile: Profile,
}

/// The memory that a torus takes with no tile empty.
pub fn bytes(size: Size, rule: Rule) -> u64 {
    let grid = Grid::new(size, rule.planes(), None);
    grid.bytes(grid.tiles())
}

/// The generations of a slice: whole passes, and at least one.
pub fn generations_for(size: Size, request: Request) -> u64 {
    let pass_work = size.cells().saturating_mul(PASS_GENERATIONS.into());
    let passes = request.work.div_ceil(pass_work).max(1);
    request.most.min(passes.saturating_mul(PASS_GENERATIONS.into()))
}

fn logic(rule: Rule, interpreted: bool) -> Logic {
    if !interpreted {
        // Spelling out a rule takes longer than a step of a small torus.
        let text = if rule == Rule::LIFE { "B3/S23".to_owned() } else { rule.to_string() };
        if let Some(index) = compiled::RULES.iter().position(|known| *known == text) {
            return Logic::Compiled(index);
        }
        if let Some(masks) = Masks::new(rule) {
            return Logic::Masked(Box::new(masks));
        }
    }
    Logic::Interpreted(interpreter::TileProgram::new(&Circuit::for_rule(rule, GateSet::Binary)))
}

impl CpuEngine {
    pub fn new(size: Size, rule: Rule, settings: &Settings) -> Result<Self> {
        let grid = Grid::new(size, rule.planes(), settings.cpu.tile_rows);
        Self::owning(grid, rule, settings, 0..grid.strips.parts)
    }

    /// An engine for some `strips` of the torus.
    fn owning(grid: Grid, rule: Rule, settings: &Settings, strips: Range<u32>) -> Result<Self> {
        let threads = Threads::new(settings.threads, grid.tiles())?;
        // Threads need long waves to share out evenly. Short ones reuse buffers that are still cached.
        let wave = if threads.is_single() {
            grid.columns as usize
        } else {
            (pass::WAVE_LINES / grid.tile_lines() as usize).max(grid.columns as usize)
        };
        let wave = settings.cpu.wave_tiles.map_or(wave, |forced| forced as usize);
        let waiting = (3 * u64::from(grid.columns) + 2 * wave as u64).min(grid.tiles());
        let own_tiles = u64::from(grid.columns) * strips.len() as u64;
        memory::check_host(grid.size, grid.bytes(own_tiles + waiting))?;
        let count = grid.tiles() as usize;
        Ok(Self {
            grid,
            rule,
            logic: settings.profile.time(Phase::Compile, || logic(rule, settings.cpu.interpreted)),
            step: InstructionSet::ranked(settings.cpu.kernel_rank).step_tile,
            tiles: vec![None; count],
            flags: vec![Flag::Empty; count],
            owned: grid.number(0, strips.start)..grid.number(0, strips.end),
            populations: vec![None; count],
            ledger: None,
            spares: Spares::new(grid),
            first_row: settings.first_row,
            wave,
            last_pass: None,
            dense: settings.dense,
            counts_births: settings.counts_births,
            interpreted: settings.cpu.interpreted,
            threads,
            revision: Revision::new(),
            profile: settings.profile.clone(),
        })
    }

    /// Lets `change` alter each tile that `area` meets. It gets the whole rows of the tile that
    /// `area` crosses, as plain cells, and their place on the torus.
    fn edit(
        &mut self,
        area: Area,
        change: impl Fn(&mut Cells, Area) -> Result<()> + Send + Sync,
    ) -> Result<()> {
        self.revision = Revision::new();
        let grid = self.grid;
        let tiles: Vec<_> =
            grid.tiles_of(area).map(|tile| (tile, self.tiles[tile].take())).collect();
        let edit_tile = |tile: usize, lines: &mut Option<Lines>| {
            let whole = grid.area(tile);
            let Some(rows) = whole.within_rows(area.rows()) else { return Ok(()) };
            let mut cells = unpack(lines.as_ref(), rows.relative_to(whole), grid.planes)?;
            change(&mut cells, rows)?;
            if cells.is_empty() && (lines.is_none() || rows == whole) {
                *lines = None;
                return Ok(());
            }
            let room = lines.take().map_or_else(|| grid.new_lines(), Ok)?;
            tile::pack(&cells, lines.insert(room), rows.y - whole.y);
            Ok(())
        };
        let edited = self.profile.time(Phase::Upload, || {
            self.threads.map(tiles, |(tile, mut lines)| (tile, edit_tile(tile, &mut lines), lines))
        });
        // Every tile goes back, even after one has failed.
        let mut all = Ok(());
        for (tile, result, lines) in edited {
            (self.tiles[tile], self.flags[tile], self.populations[tile]) =
                (lines, Flag::Changed, None);
            all = all.and(result);
        }
        all
    }

    /// Its own tiles that are not empty, with the lines that they use.
    fn occupied(&self) -> impl Iterator<Item = (usize, &[Line])> {
        let used = |tile: usize| self.grid.area(tile).height as usize * self.grid.planes;
        self.owned
            .clone()
            .zip(&self.tiles[self.owned.clone()])
            .filter_map(move |(tile, lines)| Some((tile, &lines.as_ref()?[..used(tile)])))
    }
}

impl Engine for CpuEngine {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.revision = Revision::new();
        (self.rule, self.logic) = (rule, logic(rule, self.interpreted));
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let area = self.grid.size.area_of(rect);
        let colours = self.rule.colours();
        let first_row = self.first_row;
        self.edit(area, |cells, place| {
            let Some(part) = area.intersection(place) else { return Ok(()) };
            let inside = Line::first(part.columns().end - place.x).to_words();
            let before = Line::first(part.x - place.x).to_words();
            for y in 0..place.height {
                for word in 0..cells.stride().min(WORDS) {
                    let new =
                        soup.planes(place.x / 32 + word as u32, first_row + place.y + y, colours);
                    for plane in 0..cells.planes() {
                        let old = &mut cells.line_mut(y, plane)[word];
                        *old ^=
                            (*old ^ new.get(plane).unwrap_or(&0)) & inside[word] & !before[word];
                    }
                }
            }
            Ok(())
        })
    }

    fn write(&mut self, [x, y]: [i64; 2], source: &Cells, blend: Blend) -> Result<()> {
        let (x, y) = self.grid.size.locate(x, y);
        let area = Area { x, y, ..source.area() };
        self.edit(area, |cells, place| {
            if let Some(part) = area.intersection(place) {
                cells.paste((part.x - place.x, 0), source, part.relative_to(area), blend);
            }
            Ok(())
        })
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let area = self.grid.size.area_of(rect);
        ready(self.profile.time(Phase::Readback, || {
            let mut cells = Cells::with_planes(area.width, area.height, self.grid.planes)?;
            for tile in self.grid.tiles_of(area) {
                let whole = self.grid.area(tile);
                let (Some(lines), Some(part)) = (&self.tiles[tile], whole.intersection(area))
                else {
                    continue;
                };
                let rows = Area { x: whole.x, width: whole.width, ..part };
                let plain = unpack(Some(lines), rows.relative_to(whole), self.grid.planes)?;
                cells.paste(
                    (part.x - area.x, part.y - area.y),
                    &plain,
                    part.relative_to(rows),
                    Blend::Replace,
                );
            }
            Ok(cells)
        }))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let wanted = generations_for(self.grid.size, request);
        let mut done = 0;
        let mut tallies = Vec::new();
        while done < wanted {
            let generations = (wanted - done).min(PASS_GENERATIONS.into());
            let result = self.profile.clone().time(Phase::Step, || {
                if request.counts(done, generations) {
                    self.counting_pass(request.generation + done, generations as u32, &mut tallies)
                } else {
                    self.plain_pass(generations as u32)
                }
            });
            if let Err(error) = result {
                // The caller may want this memory to save the cells.
                self.spares.clear();
                if done == 0 {
                    return Err(error);
                }
                // An error would not tell of the passes so far. The next call meets it again.
                break;
            }
            self.revision = Revision::new();
            done += generations;
        }
        Ok(Slice::done(done, self.grid.size, tallies))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u64>> {
        let rows = self.grid.size.area_of(rows).rows();
        let (planes, states) = (self.grid.planes, self.rule.states() as usize);
        let count = |lines: &[Line]| tile::populations(lines, self.rule);
        let mut totals = vec![0; states];
        let mut add = |counts: &[u32]| {
            for (total, &count) in totals[1..].iter_mut().zip(counts) {
                *total += u64::from(count);
            }
        };
        let mut unknown = Vec::new();
        for (tile, lines) in self.occupied() {
            let whole = self.grid.area(tile);
            match (whole.within_rows(rows.clone()), &self.populations[tile]) {
                (None, _) => {}
                (Some(part), _) if part != whole => {
                    let first = (part.y - whole.y) as usize * planes;
                    add(&count(&lines[first..][..part.height as usize * planes]));
                }
                (Some(_), Some(known)) => add(known),
                (Some(_), None) => unknown.push((tile, lines)),
            }
        }
        let counted = self
            .profile
            .time(Phase::Count, || self.threads.map(unknown, |(tile, lines)| (tile, count(lines))));
        for (tile, counts) in counted {
            add(&counts);
            self.populations[tile] = Some(counts);
        }
        ready(Ok(totals))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let sum = |(tile, lines)| {
            let area = self.grid.area(tile);
            tile::word_sum(lines, Area { y: self.first_row + area.y, ..area }, self.grid.planes)
        };
        let sums =
            self.profile.time(Phase::Count, || self.threads.map(self.occupied().collect(), sum));
        ready(Ok(sums.into_iter().fold(WordSum::default(), WordSum::plus)))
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
        let grid = self.grid;
        let count_strip = |part: Area| {
            let mut patch = Patch::over(part, resolution)?;
            for tile in grid.tiles_of(part) {
                let whole = grid.area(tile);
                let rows = Area { x: whole.x, width: whole.width, ..part };
                if let Some(lines) = &self.tiles[tile] {
                    let cells = unpack(Some(lines), rows.relative_to(whole), grid.planes)?;
                    patch.add(resolution, (rows.x, rows.y), &cells);
                }
            }
            Ok(patch)
        };
        let strips = grid.strips.parts_of(area.rows());
        let parts = strips.filter_map(|strip| area.within_rows(grid.strips.part(strip)));
        let occupied =
            parts.filter(|&part| grid.tiles_of(part).any(|tile| self.tiles[tile].is_some()));
        ready(self.threads.map(occupied.collect(), count_strip).into_iter().collect())
    }

    fn live_areas(&self) -> Option<Vec<Area>> {
        let mut strips: Vec<Area> = Vec::new();
        for (tile, _) in self.occupied() {
            let area = self.grid.area(tile);
            match strips.last_mut() {
                Some(strip) if strip.y == area.y => *strip = strip.union(area),
                _ => strips.push(area),
            }
        }
        Some(strips)
    }

    fn boundaries(&self) -> Vec<u32> {
        let waves = (self.wave..self.tiles.len()).step_by(self.wave);
        waves.map(|tile| self.grid.area(tile).y).collect()
    }
}
