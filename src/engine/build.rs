//! Makes the engine that a [`Plan`] names, and falls back on the CPU where the plan allows that.

use std::sync::Arc;

use super::{
    Engine, EngineKind, Options,
    cpu::Sparse,
    gpu::{Gpu, GpuEngine},
    plan::{Choice, Fallback, Forecast, Machine, Plan, Work, plan},
    reference::Reference,
    seams::Seamed,
    stepwise::engine_for,
};
use crate::{Error, ErrorKind, Result, Rule, Size};

/// The bytes that an engine of this `kind` takes for a torus with cells all over it.
#[cfg(feature = "window")]
pub(crate) fn memory_for(kind: EngineKind, size: Size, rule: Rule) -> u64 {
    use super::{
        cpu,
        gpu::{BlockWidth, Layout},
    };
    match kind {
        EngineKind::Cpu | EngineKind::Reference | EngineKind::HashLife => cpu::bytes(size, rule),
        _ => Layout::single_band(size, rule.bit_planes(), BlockWidth::Narrow).bytes(),
    }
}

/// Whether an endless world is always stepped on a torus, since neither the tiles nor the tree can.
pub(super) fn needs_torus(size: Size, rule: Rule) -> bool {
    !size.is_plane() || rule.is_stepwise()
}

/// The error for such a world, or any that has an end, if the user wants HashLife to run it.
pub(super) fn hashlife_refusal(rule: Rule) -> Error {
    let why = match rule.is_stepwise() {
        true => &format!(
            "the engine hashlife does not run under {}: choose another engine",
            rule.stepwise_cause()
        ),
        false => {
            "the engine hashlife runs only on the plane, in one process: choose the plane, or another engine"
        }
    };
    Error::new(ErrorKind::Argument, why)
}

impl Options {
    pub(super) fn machine(&self) -> Machine {
        Machine {
            threads: self.threads,
            lacks_gpu: self.environment.lacks_gpu,
            ..Machine::default()
        }
    }

    pub(super) fn plan_torus(&self, size: Size, rule: Rule) -> Plan {
        // Without skipping, it makes no difference where the cells are.
        let forecast = self.forecast.map(|forecast| Forecast {
            bounds: forecast.bounds.filter(|_| !self.dense),
            ..forecast
        });
        let plan = plan(self.choice(), Work::Torus { size, rule, forecast }, &self.machine());
        if plan == Plan::Cpu && self.engine == EngineKind::Auto && !self.environment.lacks_gpu {
            log::info!("using the CPU: it should finish this run sooner than a GPU");
        }
        plan
    }

    /// The device for a plan with this `fallback`, or `None` if the CPU is to do the work instead.
    pub(super) async fn open_gpu(&self, fallback: Fallback) -> Result<Option<Arc<Gpu>>> {
        let (name, is_required) = (self.adapter.as_deref(), fallback != Fallback::Always);
        let opened = match (&self.environment.shared, &self.environment.gpu) {
            (Some(shared), _) => shared.open(name, is_required).await,
            (None, Some(gpu)) => Ok(gpu.clone()),
            (None, None) => Gpu::open(name, is_required).await,
        };
        match opened {
            Ok(gpu) => Ok(Some(gpu)),
            Err(error) if is_required => Err(error),
            Err(error) => {
                log::info!("using the CPU: {error}");
                Ok(None)
            }
        }
    }

    /// Answers an `error` from a GPU that is open. It either says that the CPU takes over, or fails.
    pub(super) fn fall_back(&self, fallback: Fallback, error: Error) -> Result<()> {
        let is_driver_wrong = error.kind() == ErrorKind::Adapter;
        match (fallback, is_driver_wrong) {
            (Fallback::Never, _) | (Fallback::IfWrong, false) => return Err(error),
            (_, true) => self.environment.warnings.give(format!("{error}. It takes over")),
            (Fallback::Always, false) => log::warn!("using the CPU: {error}"),
        }
        Ok(())
    }

    /// These options with their engine settled and any device open, for making many universes.
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub(crate) async fn opened(self) -> Result<Self> {
        let plan = self.plan_torus(Size::DEFAULT, Rule::LIFE);
        let Plan::Gpu(fallback) = plan else { return Ok(self) };
        Ok(match self.open_gpu(fallback).await? {
            Some(gpu) => self.on(&gpu),
            None => self.engine(EngineKind::Cpu),
        })
    }

    /// An empty plane on the CPU. Also returns whether it is elsewhere, where it makes its own choice
    /// between the tiles and the tree.
    pub(super) fn build_plane(&self, size: Size, rule: Rule) -> Result<(Box<dyn Engine>, bool)> {
        // For these, the tiles only hold the cells between one torus and the next.
        let stays =
            !needs_torus(size, rule) && !matches!(self.choice(), Choice::Gpu | Choice::Reference);
        let factory = self.environment.factory.as_ref().filter(|_| stays);
        Ok(match factory.map(|factory| factory.make_plane(rule, self)).transpose()?.flatten() {
            Some(engine) => (engine, true),
            None => (Box::new(Sparse::new(rule, &self.cpu_settings())?), false),
        })
    }

    /// An empty world of any surface that has an end.
    pub(super) async fn build(
        &self,
        plan: Plan,
        size: Size,
        rule: Rule,
    ) -> Result<Box<dyn Engine>> {
        if size.is_torus()
            || size.is_endless()
            || plan == Plan::Reference && self.environment.factory.is_none()
        {
            return self.build_bare(plan, size, rule).await;
        }
        let inner = Box::pin(self.build_bare(plan, Seamed::inner_size(size), rule)).await?;
        Ok(Box::new(Seamed::new(inner, size, rule, &self.cpu_settings())?))
    }

    /// An empty torus or bounded plane.
    async fn build_bare(&self, plan: Plan, size: Size, rule: Rule) -> Result<Box<dyn Engine>> {
        if plan == Plan::HashLife {
            return Err(hashlife_refusal(rule));
        }
        let factory = self.environment.factory.as_ref();
        if let Some(factory) = factory.filter(|factory| factory.makes_all()) {
            // Each rank looks for its own GPU, unless the whole run is not worth one.
            let engine = if plan == Plan::Cpu { EngineKind::Cpu } else { self.engine };
            return factory.make(size, rule, &self.clone().engine(engine));
        }
        if let Plan::Gpu(fallback) = plan
            && let Some(gpu) = self.open_gpu(fallback).await?
        {
            match GpuEngine::new(gpu, size, rule, &self.gpu_settings()).await {
                Ok(engine) => return Ok(Box::new(engine)),
                Err(error) => self.fall_back(fallback, error)?,
            }
        }
        Ok(match (plan, factory) {
            (Plan::Reference, _) => Box::new(Reference::new(size, rule, &self.cpu_settings())?),
            (_, Some(factory)) => factory.make(size, rule, self)?,
            (_, None) => engine_for(size, rule, &self.cpu_settings())?,
        })
    }
}
