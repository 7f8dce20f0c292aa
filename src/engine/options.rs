//! What the user asks of an engine, and the settings that each kind of engine gets from that.

use std::{fmt, sync::Arc, time::Duration};

use super::{
    CpuOverrides, Engine, EngineKind, Settings,
    gpu::{Cache, Gpu, GpuOverrides, GpuSettings, Kernel, SharedDevice, Warnings},
    plan::{Choice, Forecast},
    profile::Profile,
};
use crate::{Result, Rule, Size};

/// How a [`Universe`](crate::Universe) is computed. Nothing here changes its cells.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) engine: EngineKind,
    pub(crate) adapter: Option<String>,
    pub(crate) kernel: Option<Kernel>,
    pub(crate) threads: usize,
    pub(crate) memory: Option<u64>,
    pub(crate) dense: bool,
    pub(crate) activity: bool,
    pub(crate) forecast: Option<Forecast>,
    pub(crate) environment: Environment,
    pub(crate) overrides: Overrides,
}

/// What the program around an engine gives it: where to run, and where to report.
#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    /// A device that is already open.
    pub gpu: Option<Arc<Gpu>>,
    /// Where a device is kept for other universes once it has been opened.
    pub shared: Option<Arc<SharedDevice>>,
    /// Whether a torus that does not fit the GPU is refused, although the user left the engine open.
    pub prefers_gpu: bool,
    /// Whether the user will go from world to world, so that HashLife must not refuse a torus.
    pub is_app: bool,
    /// Whether the app has found no GPU that is worth stepping on.
    pub lacks_gpu: bool,
    /// What makes the engine, where that cannot run on this thread.
    pub factory: Option<Arc<dyn EngineFactory>>,
    /// Where a rank's rows begin on the whole torus.
    pub first_row: u32,
    /// Whether kernels are used unchecked, by those who compare the results themselves.
    pub trusts_driver: bool,
    pub cache: Cache,
    pub warnings: Warnings,
    pub profile: Profile,
}

/// Choices that the engines usually make themselves. Tests, `verify` and `bench` set them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrides {
    pub cpu: CpuOverrides,
    pub gpu: GpuOverrides,
    /// The time spent stepping after which the kernels are measured.
    pub tunes_after: Option<Duration>,
    /// The width of an embedded torus's margin.
    pub margin: Option<u32>,
    /// The most cells in an embedded torus on which a GPU, even a software one, is taken to beat the CPU.
    pub embedded_cells: Option<u64>,
    /// Whether the plane moves to the tree or from it before every slice.
    pub keeps_moving: bool,
}

/// Makes engines that run elsewhere: on a page's Web Workers, or on the ranks of a cluster.
pub(crate) trait EngineFactory: wgpu::WasmNotSendSync {
    /// Whether it makes every kind of engine, and not only the CPU's.
    fn makes_all(&self) -> bool {
        false
    }

    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>>;

    /// Makes an engine that has both the plane's tiles and its tree, if it can.
    fn make_plane(&self, _rule: Rule, _options: &Options) -> Result<Option<Box<dyn Engine>>> {
        Ok(None)
    }
}

impl fmt::Debug for dyn EngineFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EngineFactory")
    }
}

impl Options {
    /// The defaults: the fastest engine, on all cores, skipping what has settled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { engine, ..self }
    }

    /// Uses the GPU adapter that has this index or PCI address, as `teralife adapters` prints them,
    /// or else the one whose name contains `name`, in any case.
    #[must_use]
    pub fn adapter(self, name: impl Into<String>) -> Self {
        Self { adapter: Some(name.into()), ..self }
    }

    /// Sets the CPU engine's number of threads; 0 is one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Limits the memory of [HashLife](EngineKind::HashLife) to about so many `bytes`. It is otherwise
    /// half of what is free. With little, HashLife must compute again what it has had to forget.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Steps every cell, even where the torus is empty or has settled.
    #[must_use]
    pub fn dense(self, dense: bool) -> Self {
        Self { dense, ..self }
    }

    /// Readies the engine to count births and deaths; see
    /// [`Universe::activity_async`](crate::Universe::activity_async).
    #[must_use]
    pub fn activity(self, activity: bool) -> Self {
        Self { activity, ..self }
    }

    /// Says about how long a torus will be run. [`EngineKind::Auto`] then takes the CPU if that should
    /// finish before a GPU has started and caught up, as on a small torus.
    #[must_use]
    pub fn expected_generations(self, generations: u64) -> Self {
        Self { forecast: Some(Forecast { generations, bounds: None }), ..self }
    }

    /// Has all universes that are made from these options, and from their clones, use one GPU
    /// device. It is opened when first needed, and keeps its compiled shaders. Otherwise each
    /// opens its own, which takes up to a second.
    #[must_use]
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub fn share_device(mut self) -> Self {
        self.environment.shared = Some(Arc::new(SharedDevice::at(0)));
        self
    }

    /// These options, on a device that is already open.
    #[cfg(any(feature = "cli", feature = "window", not(target_arch = "wasm32")))]
    pub(crate) fn on(mut self, gpu: &Arc<Gpu>) -> Self {
        self.environment.gpu = Some(gpu.clone());
        self.engine(EngineKind::Gpu)
    }

    /// These options in an app whose screen is drawn with `gpu`, or with none.
    #[cfg(feature = "window")]
    pub(crate) fn for_screen(mut self, gpu: Option<&Arc<Gpu>>) -> Self {
        let is_on_host = matches!(self.engine, EngineKind::Cpu | EngineKind::HashLife);
        self.environment.gpu = gpu.filter(|_| !is_on_host).cloned();
        self.environment.is_app = true;
        self.environment.lacks_gpu = self.environment.gpu.is_none();
        if self.environment.lacks_gpu && !is_on_host && self.choice() != Choice::Auto {
            self.engine(EngineKind::Cpu)
        } else {
            self
        }
    }

    pub(super) fn choice(&self) -> Choice {
        match self.engine {
            EngineKind::Cpu => Choice::Cpu,
            EngineKind::Reference => Choice::Reference,
            EngineKind::HashLife if self.environment.is_app => Choice::HashLifeFirst,
            EngineKind::HashLife => Choice::HashLife,
            _ if self.requires_gpu() => Choice::Gpu,
            _ if self.environment.prefers_gpu => Choice::GpuFirst,
            _ => Choice::Auto,
        }
    }

    /// Whether the plane may go to HashLife although the user has not asked for that.
    pub(super) fn may_choose_tree(&self) -> bool {
        matches!(self.choice(), Choice::Auto | Choice::GpuFirst) && !self.dense
    }

    /// Whether the GPU was asked for, so that neither a software adapter nor a failure leads to the CPU.
    pub(crate) fn requires_gpu(&self) -> bool {
        self.engine == EngineKind::Gpu || self.adapter.is_some() || self.kernel.is_some()
    }

    pub(crate) fn cpu_settings(&self) -> Settings {
        Settings {
            threads: self.threads,
            memory: self.memory,
            dense: self.dense,
            counts_births: self.activity,
            first_row: self.environment.first_row,
            profile: self.environment.profile.clone(),
            cpu: self.overrides.cpu,
        }
    }

    pub(crate) fn gpu_settings(&self) -> GpuSettings {
        let Environment { first_row, trusts_driver, cache, warnings, profile, .. } =
            self.environment.clone();
        GpuSettings {
            kernel: self.kernel,
            dense: self.dense,
            counts_births: self.activity,
            first_row,
            trusts_driver,
            cache,
            warnings,
            profile,
            overrides: self.overrides.gpu,
        }
    }
}
