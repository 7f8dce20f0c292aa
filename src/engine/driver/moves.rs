//! Moves the cells from one engine to another, and the plane's between the CPU's tiles and a torus.

use super::{StepDriver, downcast};
use crate::{
    EngineKind, Error, ErrorKind, Result, Size,
    engine::{
        Engine,
        blocks::areas_of,
        build::{hashlife_refusal, needs_torus},
        cpu::{PASS_GENERATIONS, Sparse},
        embedded::{EmbeddedTorus, Placement},
        plan::{Choice, Fallback, GPU_START, Plan, Work, plan},
        seams::Seamed,
    },
    life::{Area, Blend},
    progress::yield_now,
};

/// The most cells that move between two engines at a time.
const SLAB_CELLS: u64 = 1 << 25;

impl StepDriver {
    /// The generations that the engine can advance from this `generation`, before the cells at its edges
    /// must be looked at again. The plane's may first move to the engine that suits them.
    pub(super) async fn allowance(&mut self, generation: u64) -> Result<u64> {
        if let Some(seamed) = downcast::<Seamed>(self.engine.as_mut()) {
            return seamed.allowance().await;
        }
        loop {
            if let Some(embedded) = downcast::<EmbeddedTorus>(self.engine.as_mut()) {
                match embedded.allowance(generation).await? {
                    // Going through the tiles finds the cells' bounds, and frees the GPU's memory.
                    0 => Box::pin(self.move_to_cpu()).await?,
                    allowance => return Ok(allowance),
                }
            } else if !self.is_time_to_plan() {
                return Ok(u64::MAX);
            }
            if !Box::pin(self.place_plane()).await? {
                return Ok(u64::MAX);
            }
        }
    }

    /// About how long a generation takes, if the plane is on the CPU's tiles.
    pub(super) fn tile_seconds(&mut self) -> Option<f64> {
        self.engine.grid()?.tile_seconds()
    }

    /// Areas outside which every cell is dead.
    async fn live_areas(&mut self) -> Result<Vec<Area>> {
        if let Some(tree) = self.tree() {
            return areas_of(tree.cells().await?, Size::PLANE.reach());
        }
        let Some(grid) = self.engine.grid() else { return Ok(vec![self.size.area()]) };
        Ok(grid.live_areas().await?.unwrap_or(vec![self.size.area()]))
    }

    /// Whether the plane is on the CPU's tiles, and has been there for long enough to think of a GPU.
    /// Starting one is not worth it for a run that is soon over.
    fn is_time_to_plan(&mut self) -> bool {
        let Some(seconds) = self.tile_seconds() else { return false };
        match self.options.choice() {
            _ if needs_torus(self.size, self.rule) => return true,
            Choice::Gpu | Choice::Reference => return true,
            Choice::Auto | Choice::GpuFirst if !self.machine.lacks_gpu => {}
            _ => return false,
        }
        self.machine.plane_seconds = seconds;
        let next_pass = f64::from(PASS_GENERATIONS) * self.machine.plane_seconds;
        self.plane_seconds + next_pass > GPU_START
            || self.options.overrides.embedded_cells.is_some()
    }

    /// Makes a new plan for the plane or a tube, whose cells are on the CPU's tiles. Returns whether they have
    /// moved to another engine. They always do if the tiles cannot step them.
    pub(super) async fn place_plane(&mut self) -> Result<bool> {
        let has_moved = self.follow_plan().await?;
        if has_moved || !needs_torus(self.size, self.rule) {
            return Ok(has_moved);
        }
        let margin = self.options.overrides.margin;
        let placements =
            Placement::all_around(&self.live_areas().await?, self.size, self.rule, margin);
        self.embed(Plan::Cpu, placements).await.map(|()| true)
    }

    async fn follow_plan(&mut self) -> Result<bool> {
        let Some(seconds) = self.tile_seconds() else { return Ok(false) };
        let overrides = self.options.overrides;
        // The reference is so slow that it gains from the narrowest margin.
        let is_reference = self.options.choice() == Choice::Reference;
        let margin = overrides.margin.or(is_reference.then_some(PASS_GENERATIONS));
        let placements =
            Placement::all_around(&self.live_areas().await?, self.size, self.rule, margin);
        let torus_cells = placements.last().map_or(u64::MAX, |tightest| tightest.size().cells());
        self.machine.plane_seconds = match overrides.embedded_cells {
            Some(most) if torus_cells <= most => f64::MAX,
            Some(_) => 0.0,
            None => seconds,
        };
        let work = Work::Plane { rule: self.rule, torus_cells };
        self.plan = plan(self.options.choice(), work, &self.machine);
        self.plane_seconds = 0.0;
        let fallback = match self.plan {
            Plan::Cpu => return Ok(false),
            Plan::HashLife if needs_torus(self.size, self.rule) => {
                return if self.options.environment.is_app {
                    Ok(false)
                } else {
                    Err(hashlife_refusal(self.rule))
                };
            }
            Plan::HashLife => return self.move_to_tree().await.map(|()| true),
            Plan::Reference => return self.embed(Plan::Reference, placements).await.map(|()| true),
            Plan::Gpu(fallback) => fallback,
        };
        let takes_software = fallback != Fallback::Always || overrides.embedded_cells.is_some();
        let gpu = self.options.open_gpu(fallback).await?;
        let Some(gpu) = gpu.filter(|gpu| takes_software || !gpu.capabilities.is_software()) else {
            self.machine.lacks_gpu = true;
            return Ok(false);
        };
        self.options.environment.gpu = Some(gpu);
        // The tiles are still whole after any failure, even that of the device.
        let Err(error) = self.embed(Plan::Gpu(Fallback::Never), placements).await else {
            return Ok(true);
        };
        self.machine.lacks_gpu |= error.kind() == ErrorKind::Adapter;
        self.machine.refused_cells = Some(torus_cells);
        // A pattern that has outgrown the GPU is nothing to warn of, if the user did not ask for one.
        if fallback == Fallback::Always && error.kind() != ErrorKind::Adapter {
            log::info!("the plane stays on the CPU: {error}");
            return Ok(false);
        }
        self.options.fall_back(fallback, error).map(|()| false)
    }

    /// Moves the plane's cells to a torus at the first of these `placements` that there is memory for.
    async fn embed(&mut self, plan: Plan, placements: Vec<Placement>) -> Result<()> {
        let mut refusal = Error::new(ErrorKind::Size, "the pattern is near the end of the plane");
        for placement in placements {
            let size = placement.size();
            match self.options.build(plan, size, placement.rule(self.rule, 0)).await {
                Ok(torus) => {
                    let outside =
                        Sparse::new(self.rule, &self.options.clone().threads(1).cpu_settings())?;
                    let embedded = EmbeddedTorus::new(placement, torus, outside, self.rule);
                    return self.migrate(Box::new(embedded)).await;
                }
                Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::Size) => {
                    let why = format!("the pattern needs room for {size} cells");
                    refusal = Error::new(ErrorKind::Memory, why);
                }
                Err(error) => return Err(error),
            }
        }
        let why = match needs_torus(self.size, self.rule) {
            true => format!("{refusal}, since this world is stepped as one rectangle"),
            false => format!("{refusal}, so only the engines cpu and auto can carry on with it"),
        };
        Err(Error::new(refusal.kind(), why))
    }

    /// Moves the cells to an engine that is made for the present rule.
    pub(super) async fn follow_rule(&mut self) -> Result<()> {
        if self.size.is_endless() || self.description.kind == EngineKind::Cpu {
            self.move_to_cpu().await?;
        }
        self.must_move = false;
        Ok(())
    }

    pub(super) async fn move_to_cpu(&mut self) -> Result<()> {
        let successor = if self.size.is_endless() {
            self.options.build_plane(self.size, self.rule)?.0
        } else {
            self.options.build(Plan::Cpu, self.size, self.rule).await?
        };
        self.migrate(successor).await
    }

    /// Copies the cells to an empty `successor`, which then takes the engine's place. Until the copy
    /// is whole, nothing has changed.
    pub(super) async fn migrate(&mut self, mut successor: Box<dyn Engine>) -> Result<()> {
        let mut areas = self.live_areas().await?;
        // Each read may be a round trip to a device, so areas that lie one above another are joined.
        areas.dedup_by(|next, kept| {
            let is_below = *next == Area { y: kept.rows().end, height: next.height, ..*kept };
            if is_below {
                kept.height += next.height;
            }
            is_below
        });
        let mut unfinished_cells = 0;
        for slab in areas.into_iter().flat_map(|area| area.slabs(SLAB_CELLS)) {
            let rect = self.size.rect_of(slab);
            let cells = self.engine.read(rect).await?;
            if !cells.is_empty() {
                successor.write([rect.x, rect.y], &cells, Blend::Replace)?;
            }
            // An upload holds memory until the device has taken it.
            unfinished_cells += slab.cells();
            if unfinished_cells >= SLAB_CELLS / 2 {
                successor.device().finished().await?;
                yield_now().await;
                unfinished_cells = 0;
            }
        }
        successor.device().finished().await?;
        self.engine = successor;
        self.may_have_changed = true;
        Ok(())
    }
}
