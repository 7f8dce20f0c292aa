//! Steps an engine, a slice at a time. The library, the command, the app and each rank all use this.
//!
//! A caller starts slices while [`StepDriver::can_submit`] says so, and polls for the finished ones. Before
//! a slice starts, the driver does whatever has become due: it moves the cells to the engine that the
//! plan now names, has the device prepared, and measures the kernels of a long run.

use std::{
    any::Any,
    future::poll_fn,
    task::{Context, Poll},
    time::Duration,
};

use teralife_hashlife::HashLife;

use super::{
    Description, Engine, InFlight, Options, Pace, Request, Revision, Tally, TallySchedule,
    cpu::{PASS_GENERATIONS, Sparse},
    embedded::{EmbeddedTorus, Placement},
    plan::{Choice, Fallback, GPU_START, Machine, Plan, Work, plan},
};
use crate::{
    Error, ErrorKind, Result, Rule, Size,
    clock::{self, Instant},
    life::{Area, Blend},
    progress::yield_now,
};

/// The time spent stepping after which measuring the kernels is worth the delay.
const LONG_RUN: Duration = Duration::from_secs(30);
/// The most cells that move between two engines at a time.
const SLAB_CELLS: u64 = 1 << 25;

/// What a finished slice brings back, and what it was asked to count.
pub(crate) struct Finished {
    pub tallies: Vec<Tally>,
    pub schedule: Option<TallySchedule>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tuning {
    /// It is due after so much more stepping.
    After(Duration),
    Due,
    Over,
}

pub(crate) struct StepDriver {
    engine: Box<dyn Engine>,
    description: Description,
    size: Size,
    rule: Rule,
    options: Options,
    plan: Plan,
    machine: Machine,
    /// About how long the CPU has stepped the plane since the plan was made, in seconds.
    plane_seconds: f64,
    pub in_flight: InFlight<Finished>,
    /// When the device was last known to begin on a slice.
    busy_since: Instant,
    tuning: Tuning,
    /// Whether the engine or its kernel may be another than `description` says.
    may_have_changed: bool,
    /// Whether the caller can bear the pause that tuning takes.
    pub may_tune: bool,
}

fn downcast<E: Engine>(engine: &mut dyn Engine) -> Option<&mut E> {
    (engine as &mut dyn Any).downcast_mut()
}

impl StepDriver {
    /// A driver of an empty world.
    pub async fn new(size: Size, rule: Rule, options: &Options) -> Result<Self> {
        let factory = options.environment.factory.as_ref();
        if !size.is_plane() || factory.is_some_and(|factory| factory.makes_all()) {
            let plan = options.plan_torus(size, rule);
            let engine = options.build(plan, size, rule).await?;
            return Ok(Self { plan, ..Self::of(engine, size, rule, options) });
        }
        let tiles = Box::new(Sparse::new(rule, &options.cpu_settings())?);
        let mut driver = Self::of(tiles, size, rule, options);
        driver.place_plane().await?;
        driver.description = driver.engine.describe();
        Ok(driver)
    }

    /// A driver of an `engine` that has been made already.
    pub fn of(engine: Box<dyn Engine>, size: Size, rule: Rule, options: &Options) -> Self {
        Self {
            description: engine.describe(),
            engine,
            size,
            rule,
            options: options.clone(),
            plan: Plan::Cpu,
            machine: options.machine(),
            plane_seconds: 0.0,
            in_flight: InFlight::new(Pace::headless()),
            busy_since: clock::now(),
            tuning: Tuning::After(options.overrides.tunes_after.unwrap_or(LONG_RUN)),
            may_have_changed: false,
            may_tune: true,
        }
    }

    /// The engine that has the cells now. Its rule must be changed through [`Self::set_rule`].
    pub fn engine(&mut self) -> &mut dyn Engine {
        self.engine.as_mut()
    }

    pub fn revision(&self) -> Revision {
        self.engine.revision()
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.engine.set_rule(rule)?;
        self.rule = rule;
        self.in_flight.pace.forget();
        Ok(())
    }

    /// Whether another slice should start now. Tuning waits until all slices have finished.
    pub fn can_submit(&self) -> bool {
        if self.will_tune() { self.in_flight.is_empty() } else { self.in_flight.can_submit() }
    }

    /// Whether the next slice will begin with a pause to measure the kernels.
    pub fn will_tune(&self) -> bool {
        self.may_tune && self.tuning == Tuning::Due
    }

    /// Starts a slice for `request`, whose `work` is not looked at. Returns its generations, which
    /// are 0 for the early parts of a long pass. After an error the cells are still whole, unless the
    /// device has been lost.
    pub async fn start(&mut self, request: Request) -> Result<u64> {
        let ready = self.make_ready(request).await;
        if std::mem::take(&mut self.may_have_changed) {
            self.notice_change(request.generation);
        }
        let request = ready?;
        if self.in_flight.is_empty() {
            self.busy_since = clock::now();
        }
        let schedule = request.schedule;
        let finish = move |tallies| Finished { tallies, schedule };
        let generations = self.in_flight.advance(self.engine.as_mut(), request, finish)?;
        self.plane_seconds += generations as f64 * self.machine.plane_seconds;
        Ok(generations)
    }

    /// The oldest slice, once it has finished. With none in flight it is pending, and wakes nobody.
    pub fn poll_finished(&mut self, context: &mut Context<'_>) -> Poll<Result<Finished>> {
        let finished = std::task::ready!(self.in_flight.poll_next(context));
        let busy = clock::since(std::mem::replace(&mut self.busy_since, clock::now()));
        if let Tuning::After(left) = self.tuning {
            self.tuning = match left.checked_sub(busy) {
                Some(left) => Tuning::After(left),
                None if self.engine.device().is_untuned() => Tuning::Due,
                None => Tuning::Over,
            };
        }
        Poll::Ready(finished)
    }

    /// The oldest slice, or `None` if there is none to wait for: either none is in flight, or the
    /// caller `has_more` to start and should do that first.
    pub async fn next(&mut self, has_more: bool) -> Option<Result<Finished>> {
        poll_fn(|context| match self.poll_finished(context) {
            Poll::Pending if self.in_flight.is_empty() || has_more && self.can_submit() => {
                Poll::Ready(None)
            }
            polled => polled.map(Some),
        })
        .await
    }

    /// Does all that is due before a slice, and returns as much of `request` as the engine can take.
    /// The futures that make engines are boxed, or they would overflow the stack of an unoptimised page.
    async fn make_ready(&mut self, request: Request) -> Result<Request> {
        let request = Request { most: request.most.min(self.allowance().await?), ..request };
        if self.will_tune() && self.in_flight.is_empty() {
            self.tuning = Tuning::Over;
            self.may_have_changed = true;
            self.in_flight.pace.forget();
            self.engine.device().tune().await?;
        }
        if self.engine.device().is_ready(request) {
            return Ok(request);
        }
        self.may_have_changed = true;
        match (self.engine.device().prepare(request).await, self.plan) {
            // No kernel is right on this driver.
            (Err(error), Plan::Gpu(fallback)) if error.kind() == ErrorKind::Adapter => {
                self.options.fall_back(fallback, error)?;
                self.machine.lacks_gpu = true;
                Box::pin(self.move_to_cpu()).await?;
            }
            (prepared, _) => prepared?,
        }
        Ok(request)
    }

    fn notice_change(&mut self, generation: u64) {
        let description = self.engine.describe();
        if description.text != self.description.text {
            log::info!("from generation {generation} on, the engine is {}", description.text);
            self.in_flight.pace.forget();
        }
        self.description = description;
    }

    /// The generations that the engine can advance before the cells of the plane must be looked at
    /// again. If that is due now, they first move to the engine that suits them.
    async fn allowance(&mut self) -> Result<u64> {
        loop {
            if let Some(embedded) = downcast::<EmbeddedTorus>(self.engine.as_mut()) {
                match embedded.allowance().await? {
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

    /// Whether the plane is on the CPU's tiles, and has been there for long enough to think of a GPU.
    /// Starting one is not worth it for a run that is soon over.
    fn is_time_to_plan(&mut self) -> bool {
        let Some(tiles) = downcast::<Sparse>(self.engine.as_mut()) else { return false };
        match self.options.choice() {
            Choice::Gpu | Choice::Reference => return true,
            Choice::Auto | Choice::GpuFirst if !self.machine.lacks_gpu => {}
            _ => return false,
        }
        self.machine.plane_seconds = tiles.generation_seconds();
        let next_pass = f64::from(PASS_GENERATIONS) * self.machine.plane_seconds;
        self.plane_seconds + next_pass > GPU_START
            || self.options.overrides.embedded_cells.is_some()
    }

    /// Makes a new plan for the plane, whose cells are on the CPU's tiles. Returns whether they have
    /// moved to another engine.
    async fn place_plane(&mut self) -> Result<bool> {
        let Some(tiles) = downcast::<Sparse>(self.engine.as_mut()) else { return Ok(false) };
        let overrides = self.options.overrides;
        // The reference is so slow that it gains from the narrowest margin.
        let is_reference = self.options.choice() == Choice::Reference;
        let margin = overrides.margin.or(is_reference.then_some(PASS_GENERATIONS));
        let placements = Placement::all_around(tiles, self.rule, margin);
        let torus_cells = placements.last().map_or(u64::MAX, |tightest| tightest.size().cells());
        self.machine.plane_seconds = match overrides.embedded_cells {
            Some(most) if torus_cells <= most => f64::MAX,
            Some(_) => 0.0,
            None => tiles.generation_seconds(),
        };
        let work = Work::Plane { rule: self.rule, torus_cells };
        self.plan = plan(self.options.choice(), work, &self.machine);
        self.plane_seconds = 0.0;
        let fallback = match self.plan {
            Plan::Cpu => return Ok(false),
            Plan::HashLife => {
                let tree = HashLife::new(self.rule, &self.options.cpu_settings())?;
                return self.migrate(Box::new(tree)).await.map(|()| true);
            }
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
            match self.options.build(plan, size, self.rule).await {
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
        let why = format!("{refusal}, so only the engines cpu and auto can carry on with it");
        Err(Error::new(refusal.kind(), why))
    }

    async fn move_to_cpu(&mut self) -> Result<()> {
        let successor = if self.size.is_plane() {
            Box::new(Sparse::new(self.rule, &self.options.cpu_settings())?)
        } else {
            self.options.build(Plan::Cpu, self.size, self.rule).await?
        };
        self.migrate(successor).await
    }

    /// Copies the cells to an empty `successor`, which then takes the engine's place. Until the copy
    /// is whole, nothing has changed.
    async fn migrate(&mut self, mut successor: Box<dyn Engine>) -> Result<()> {
        let live_areas = self.engine.grid().and_then(|grid| grid.live_areas());
        let mut areas = live_areas.unwrap_or(vec![self.size.area()]);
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
