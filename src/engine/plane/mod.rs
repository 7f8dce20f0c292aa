//! The plane: [tiles in a map](Sparse) on the CPU, or a [`raft`] on a GPU.
//!
//! A cell is kept on the raft if it lies there, and otherwise in a tile, so an edit never waits.
//! Only one of the two is ever stepped: making room first gathers all the cells in it.

mod raft;
#[cfg(test)]
mod tests;

use std::ops::Range;

use raft::{Berth, Raft};

use super::{
    Description, Engine, EngineKind, Options, Patch, Pending, Request, Resolution, Revision, Slice,
    Task,
    cpu::{self, PASS_GENERATIONS, PLANE_TILE_ROWS, Sparse, TILE_WIDTH},
    estimate::{GPU_START, gpu_seconds},
    ready,
};
use crate::{
    Cells, Error, ErrorKind, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, WordSum},
    memory,
};

/// Cells of a soup that are made at a time.
const SOUP_CELLS: u64 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Tiles,
    /// A GPU or the reference was asked for.
    Raft,
    /// Whichever should be faster.
    Either,
}

pub(super) struct Plane {
    rule: Rule,
    options: Options,
    policy: Policy,
    tiles: Sparse,
    raft: Option<Raft>,
    /// About how long the tiles have been stepped since a raft was last considered, in seconds.
    spent: f64,
    /// A raft of so many cells has been refused.
    too_many_cells: u64,
    revision: Revision,
}

impl Plane {
    pub async fn new(rule: Rule, options: &Options) -> Result<Self> {
        rule.check_runs_on(Size::PLANE)?;
        let policy = match options.engine {
            EngineKind::Cpu => Policy::Tiles,
            EngineKind::Reference => Policy::Raft,
            _ if options.is_bound_to_gpu() => Policy::Raft,
            _ => Policy::Either,
        };
        let mut plane = Self {
            rule,
            options: options.clone(),
            policy,
            tiles: Sparse::new(rule, &options.settings())?,
            raft: None,
            spent: 0.0,
            too_many_cells: u64::MAX,
            revision: Revision::new(),
        };
        if policy == Policy::Raft {
            plane.options = plane.options.opened().await?;
            plane.launch().await?;
        }
        Ok(plane)
    }

    /// About how long the next generation of the tiles will take.
    fn cpu_seconds(&self) -> f64 {
        let (rows, tiles) = self.tiles.load();
        rows as f64 * cpu::row_seconds(self.rule, self.options.threads, tiles)
    }

    /// The berths around all the tiles, the roomiest first.
    fn berths(&self) -> Vec<Berth> {
        let (x, y) = Size::PLANE.locate(0, 0);
        let (x, y) = (x - x % TILE_WIDTH, y - y % PLANE_TILE_ROWS);
        let middle = Area { x, y, width: TILE_WIDTH, height: PLANE_TILE_ROWS };
        let tiles = self.tiles.areas().reduce(Area::union).unwrap_or(middle);
        let berth = |roomy| Berth::around(tiles, roomy, &self.options);
        [true, false].into_iter().filter_map(berth).collect()
    }

    /// Moves all the tiles to a new raft.
    async fn launch(&mut self) -> Result<()> {
        let mut refusal = Error::new(ErrorKind::Size, "the pattern is near the end of the plane");
        for berth in self.berths() {
            match Raft::launch(berth, &mut self.tiles, self.rule, &self.options).await {
                Ok(raft) => {
                    self.tiles.clear(berth.area)?;
                    self.raft = Some(raft);
                    return Ok(());
                }
                Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::Size) => {
                    self.too_many_cells = berth.area.cells();
                    let Area { width, height, .. } = berth.area;
                    let why = format!("the pattern needs room for {width}x{height} cells");
                    refusal = Error::new(ErrorKind::Memory, why);
                }
                Err(error) => return Err(error),
            }
        }
        let why = format!("{refusal}, so only the engines cpu and auto can carry on with it");
        Err(Error::new(refusal.kind(), why))
    }

    /// Launches a raft if a GPU should be much faster than the CPU, and there is one.
    async fn launch_if_faster(&mut self) -> Result<()> {
        self.spent = 0.0;
        let Some(cells) = self.berths().last().map(|berth| berth.area.cells()) else {
            return Ok(());
        };
        let forced = self.options.forced.raft_cells;
        let is_faster = match forced {
            Some(most) => cells <= most,
            None => 2.0 * gpu_seconds(cells, self.rule) < self.cpu_seconds(),
        };
        if !is_faster || cells >= self.too_many_cells {
            return Ok(());
        }
        match self.options.device(false).await {
            Ok(gpu) if forced.is_some() || !gpu.capabilities.is_software() => {
                self.options.gpu = Some(gpu);
            }
            _ => {
                log::info!("the plane stays on the CPU: there is no hardware GPU");
                self.policy = Policy::Tiles;
                return Ok(());
            }
        }
        // The tiles are still whole after any failure, even that of the device.
        match self.launch().await {
            Err(error) if error.kind() == ErrorKind::Adapter => return Err(error),
            Err(error) => {
                log::info!("the plane stays on the CPU: {error}");
                self.too_many_cells = self.too_many_cells.min(cells);
            }
            Ok(()) => {}
        }
        Ok(())
    }

    /// Moves the raft's cells to the tiles, and drops it.
    async fn unload(&mut self) -> Result<()> {
        if let Some(raft) = &mut self.raft {
            // Until the copy is whole, the cells are still those of the raft.
            let mut copy = Sparse::new(self.rule, &self.options.clone().threads(1).settings())?;
            raft.unload(&mut copy).await?;
            self.tiles.absorb(copy);
            self.raft = None;
        }
        Ok(())
    }

    fn needs_room(&self) -> bool {
        match (&self.raft, self.policy) {
            (Some(raft), _) => raft.allowance == 0,
            (None, Policy::Tiles) => false,
            (None, Policy::Raft) => true,
            // A GPU is not worth starting for a run that is soon over.
            (None, Policy::Either) => {
                let next_pass = f64::from(PASS_GENERATIONS) * self.cpu_seconds();
                self.spent + next_pass > GPU_START || self.options.forced.raft_cells.is_some()
            }
        }
    }

    /// Sees to it that the cells have room to spread, and are on the processor that suits them.
    async fn make_room(&mut self) -> Result<()> {
        if let Some(raft) = &mut self.raft
            && self.tiles.held_cells() == 0
            && raft.renew().await?
        {
            return Ok(());
        }
        self.unload().await?;
        match self.policy {
            Policy::Tiles => Ok(()),
            Policy::Raft => self.launch().await,
            Policy::Either => self.launch_if_faster().await,
        }
    }

    /// Makes room, and then prepares the engine of any raft.
    async fn prepare_raft(&mut self, request: Request) -> Result<()> {
        if self.needs_room() {
            self.make_room().await?;
        }
        match &mut self.raft {
            Some(raft) => raft.engine.prepare(raft.allowed(request)).await,
            None => Ok(()),
        }
    }

    /// The raft's engine, with the part of `area` that lies on it, on the plane and on the raft.
    fn afloat(&mut self, area: Area) -> Option<(&mut dyn Engine, Area, Area)> {
        let raft = self.raft.as_mut()?;
        let part = area.intersection(raft.berth.area)?;
        Some((raft.engine.as_mut(), part, part.relative_to(raft.berth.area)))
    }

    /// An edit may put cells on the raft's rim, or beyond it.
    fn begin_edit(&mut self) {
        self.revision = Revision::new();
        if let Some(raft) = &mut self.raft {
            raft.allowance = 0;
        }
    }
}

impl Engine for Plane {
    fn describe(&self) -> Description {
        match &self.raft {
            Some(raft) => raft.engine.describe(),
            None => Description::of(EngineKind::Cpu, format!("cpu ({})", cpu::instruction_set())),
        }
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn check(&self) -> Result<()> {
        self.raft.as_ref().map_or(Ok(()), |raft| raft.engine.check())
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        if let Some(raft) = &mut self.raft {
            raft.engine.set_rule(rule)?;
        }
        self.tiles.set_rule(rule);
        self.rule = rule;
        self.revision = Revision::new();
        Ok(())
    }

    /// Each cell is the one that a torus would have, if it had `area`'s top-left cell for its own.
    fn fill(&mut self, area: Area, soup: Soup) -> Result<()> {
        if soup.density() == 0.0 {
            self.begin_edit();
            if let Some((engine, _, on_raft)) = self.afloat(area) {
                engine.fill(on_raft, soup)?;
            }
            return self.tiles.clear(area);
        }
        memory::check_plane("the soup", area.cells(), self.rule)?;
        for slab in area.slabs(SOUP_CELLS) {
            let cells = soup.cells(slab.relative_to(area), self.rule)?;
            self.write((slab.x, slab.y), &cells, Blend::Replace)?;
        }
        Ok(())
    }

    fn write(&mut self, (x, y): (u32, u32), cells: &Cells, blend: Blend) -> Result<()> {
        self.begin_edit();
        let area = Area { x, y, ..cells.area() };
        if let Some((engine, part, on_raft)) = self.afloat(area) {
            engine.write((on_raft.x, on_raft.y), &cells.crop(part.relative_to(area))?, blend)?;
        }
        self.tiles.write((x, y), cells, blend, self.raft.as_ref().map(|raft| raft.berth.area))
    }

    fn read(&mut self, area: Area) -> Pending<Cells> {
        let cells = self.tiles.read(area);
        let Some((engine, part, on_raft)) = self.afloat(area) else { return ready(cells) };
        let reading = engine.read(on_raft);
        Box::pin(async move {
            let (mut cells, piece) = (cells?, reading.await?);
            cells.paste((part.x - area.x, part.y - area.y), &piece, piece.area(), Blend::Replace);
            Ok(cells)
        })
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let slice = match &mut self.raft {
            Some(Raft { allowance: 0, .. }) => bail!(Argument, "the plane has not made room"),
            Some(raft) => {
                let slice = raft.engine.advance(raft.allowed(request))?;
                raft.allowance -= slice.generations;
                slice
            }
            None => {
                let slice = self.tiles.advance(request)?;
                if self.policy == Policy::Either {
                    self.spent += slice.generations as f64 * self.cpu_seconds();
                }
                slice
            }
        };
        if slice.generations > 0 {
            self.revision = Revision::new();
        }
        Ok(slice)
    }

    fn count(&mut self, rows: Range<u32>) -> Pending<Vec<u64>> {
        let area = Area { y: rows.start, height: rows.len() as u32, ..Size::PLANE.area() };
        let mut counts = self.tiles.count(rows);
        let counting = self.afloat(area).map(|(engine, _, on_raft)| engine.count(on_raft.rows()));
        Box::pin(async move {
            if let Some(counting) = counting {
                for (count, more) in counts.iter_mut().zip(counting.await?).skip(1) {
                    *count += more;
                }
            }
            Ok(counts)
        })
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        let patch = self.tiles.density(area, resolution);
        let x = area.x - area.x % 32;
        let afloat = self.afloat(Area { x, width: area.columns().end - x, ..area });
        let reading = afloat.map(|(engine, part, on_raft)| (part, engine.read(on_raft)));
        Box::pin(async move {
            let mut patch = patch?;
            if let Some((part, reading)) = reading {
                patch.add(resolution, (part.x, part.y), &reading.await?);
            }
            Ok(vec![patch])
        })
    }

    /// A raft's own sum is of other coordinates, so its cells are summed on the host.
    fn word_sum(&mut self) -> Pending<WordSum> {
        let sum = self.tiles.word_sum();
        let Some((engine, part, on_raft)) = self.afloat(Size::PLANE.area()) else {
            return ready(Ok(sum));
        };
        let reading = engine.read(on_raft);
        Box::pin(async move { Ok(sum.plus(WordSum::of(&reading.await?, part.x, part.y))) })
    }

    fn finished(&mut self) -> Pending<()> {
        self.raft.as_mut().map_or_else(|| ready(Ok(())), |raft| raft.engine.finished())
    }

    fn live_areas(&self) -> Option<Vec<Area>> {
        let mut areas: Vec<Area> = self.tiles.areas().collect();
        if let Some(Raft { berth: Berth { area, .. }, .. }) = self.raft {
            let tops = area.rows().step_by(PLANE_TILE_ROWS as usize);
            areas.extend(tops.map(|y| Area { y, height: PLANE_TILE_ROWS, ..area }));
            areas.sort_by_key(|area| (area.y, area.x));
        }
        areas.dedup_by(|next, kept| {
            let touches = next.y == kept.y && next.x == kept.columns().end;
            if touches {
                kept.width += next.width;
            }
            touches
        });
        Some(areas)
    }

    fn held_cells(&self) -> Option<u64> {
        Some(self.tiles.held_cells() + self.raft.as_ref().map_or(0, |raft| raft.berth.area.cells()))
    }

    fn is_ready(&self, request: Request) -> bool {
        !self.needs_room()
            && self.raft.as_ref().is_none_or(|raft| raft.engine.is_ready(raft.allowed(request)))
    }

    fn prepare(&mut self, request: Request) -> Task<'_> {
        Box::pin(async move {
            match self.prepare_raft(request).await {
                Err(error) if error.kind() == ErrorKind::Adapter => {
                    self.options.leave_gpu(error)?;
                    self.policy = Policy::Tiles;
                    self.unload().await
                }
                prepared => prepared,
            }
        })
    }

    fn most_work(&self, most: u64) -> u64 {
        self.raft.as_ref().map_or(u64::MAX, |raft| raft.engine.most_work(most.min(raft.allowance)))
    }

    fn is_untuned(&self) -> bool {
        self.raft.as_ref().is_some_and(|raft| raft.engine.is_untuned())
    }

    fn tune(&mut self) -> Task<'_> {
        match &mut self.raft {
            Some(raft) => raft.engine.tune(),
            None => ready(Ok(())),
        }
    }
}
