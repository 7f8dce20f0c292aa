//! Steps an engine, a slice at a time. The library, the command, the app and each rank all use this.
//!
//! A caller starts slices while [`StepDriver::can_submit`] says so, and polls for the finished ones. Before
//! a slice starts, the driver does whatever has become due: it moves the cells to the engine that the
//! plan now names, has the device prepared, and measures the kernels of a long run.
//!
//! `moves.rs` moves the cells between grids, and `tree.rs` between a grid and HashLife.

mod moves;
mod tree;

use std::{
    any::Any,
    future::poll_fn,
    task::{Context, Poll},
    time::Duration,
};

use super::{
    Description, Engine, InFlight, Options, Pace, Request, Revision, Tally, TallySchedule,
    build::hashlife_refusal,
    plan::{Choice, Machine, Plan},
    race::Race,
};
use crate::{
    ErrorKind, Result, Rule, Size,
    clock::{self, Instant},
};

/// What a finished slice brings back, and what it was asked to count.
pub(crate) struct Finished {
    pub tallies: Vec<Tally>,
    pub schedule: Option<TallySchedule>,
    generations: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tuning {
    /// The engine has stepped for so long.
    Waiting(Duration),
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
    /// It is there if the plane's cells may move between a grid and the tree.
    race: Option<Race>,
    /// When the grid's time for the tree's cells is next estimated.
    next_estimate: Instant,
    /// Whether the engine only holds the cells, since the rule has changed to one that needs another.
    must_move: bool,
    /// Whether the cells have been moved after a failure, and have not advanced since.
    has_just_failed: bool,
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
        rule.check_runs_on(size)?;
        let factory = options.environment.factory.as_ref();
        if !size.is_endless() || factory.is_some_and(|factory| factory.makes_all()) {
            let plan = options.plan_torus(size, rule);
            let engine = options.build(plan, size, rule).await?;
            return Ok(Self { plan, ..Self::of(engine, size, rule, options) });
        }
        let (tiles, is_elsewhere) = options.build_plane(size, rule)?;
        let mut driver = Self::of(tiles, size, rule, options);
        driver.race = (size.is_plane() && options.may_choose_tree() && !is_elsewhere)
            .then(|| Race::new(options.environment.is_app));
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
            race: None,
            next_estimate: clock::now(),
            must_move: false,
            has_just_failed: false,
            in_flight: InFlight::new(Pace::headless()),
            busy_since: clock::now(),
            tuning: Tuning::Waiting(Duration::ZERO),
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
        rule.check_runs_on(self.size)?;
        if rule.is_stepwise() && self.options.choice() == Choice::HashLife {
            return Err(hashlife_refusal(rule));
        }
        self.engine.set_rule(rule)?;
        self.must_move |= !rule.shares_engines_with(self.rule);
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
        let started = match self.start_here(request).await {
            Err(error) => Box::pin(self.move_after(error)).await.map(|()| 0),
            started => started,
        };
        self.has_just_failed &= matches!(started, Ok(0));
        self.notice_change(Some(request.generation));
        started
    }

    async fn start_here(&mut self, request: Request) -> Result<u64> {
        let request = self.make_ready(request).await?;
        self.notice_change(Some(request.generation));
        if self.in_flight.is_empty() {
            self.busy_since = clock::now();
        }
        let schedule = request.schedule;
        let finish = move |tallies, generations| Finished { tallies, schedule, generations };
        let generations = self.in_flight.advance(self.engine.as_mut(), request, finish)?;
        self.plane_seconds += generations as f64 * self.machine.plane_seconds;
        Ok(generations)
    }

    /// The oldest slice, once it has finished. With none in flight it is pending, and wakes nobody.
    pub fn poll_finished(&mut self, context: &mut Context<'_>) -> Poll<Result<Finished>> {
        let finished = std::task::ready!(self.in_flight.poll_next(context));
        let busy = clock::since(std::mem::replace(&mut self.busy_since, clock::now()));
        self.add_to_race(busy, finished.as_ref().map_or(0, |finished| finished.generations));
        if let Tuning::Waiting(spent) = self.tuning {
            let device = self.engine.device();
            let wait = self.options.overrides.tunes_after.unwrap_or(device.time_before_tuning());
            self.tuning = match spent + busy {
                spent if spent <= wait => Tuning::Waiting(spent),
                _ if device.is_untuned() => Tuning::Due,
                _ => Tuning::Over,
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
        if self.must_move {
            Box::pin(self.follow_rule()).await?;
        }
        Box::pin(self.follow_race(request)).await;
        let request = Request {
            most: request.most.min(self.allowance(request.generation).await?),
            ..request
        };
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
                let most = request.most.min(self.allowance(request.generation).await?);
                return Ok(Request { most, ..request });
            }
            (prepared, _) => prepared?,
        }
        Ok(request)
    }

    fn notice_change(&mut self, generation: Option<u64>) {
        if !std::mem::take(&mut self.may_have_changed) {
            return;
        }
        let description = self.engine.describe();
        if description.text != self.description.text {
            if let Some(generation) = generation {
                log::info!("from generation {generation} on, the engine is {}", description.text);
            }
            self.in_flight.pace.forget();
        }
        self.description = description;
    }
}
