//! Choosing an engine, and making it.

use std::{fmt, sync::Arc, time::Duration};

use super::{
    Engine, EngineKind, Forecast, Settings,
    cpu::CpuEngine,
    gpu::{Cache, Capabilities, Gpu, GpuEngine, Kernel, SharedDevice},
    plane::Plane,
    profile::Profile,
    reference::Reference,
    warnings::Warnings,
};
use crate::{Error, ErrorKind, Result, Rule, Size, life::Blend, progress::give_way};

/// The bytes that an engine of this `kind` takes for a torus with cells all over it.
#[cfg(feature = "window")]
pub(crate) fn memory_for(kind: EngineKind, size: Size, rule: Rule) -> u64 {
    use super::gpu::{Blocks, Layout};
    match kind {
        EngineKind::Cpu | EngineKind::Reference => super::cpu::bytes(size, rule),
        _ => Layout::lone(size, rule.planes(), Blocks::Narrow).bytes(),
    }
}

/// How a [`Universe`](crate::Universe) is computed. Nothing here changes its cells.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) engine: EngineKind,
    pub(crate) adapter: Option<String>,
    pub(crate) threads: usize,
    pub(crate) dense: bool,
    pub(crate) activity: bool,
    pub(crate) kernel: Option<Kernel>,
    /// A device to share instead of opening one.
    pub(crate) gpu: Option<Arc<Gpu>>,
    /// Where a device is kept for other universes once it has been opened.
    pub(crate) shared: Option<Arc<SharedDevice>>,
    /// Where the engine's rows begin on a taller torus, whose soups and checksum it has.
    pub(crate) first_row: u32,
    pub(crate) expected_generations: Option<u64>,
    /// Whether the user left the engine open, although these options name the GPU. The plane then
    /// chooses for itself, and a torus leaves the GPU only if its driver is wrong.
    pub(crate) prefers_gpu: bool,
    /// Whether a GPU's kernels are used unchecked, by those who compare the results themselves.
    pub(crate) trusts_driver: bool,
    pub(crate) warnings: Warnings,
    /// What makes the engine, where that cannot run on this thread.
    pub(crate) maker: Option<Arc<dyn Maker>>,
    /// Where the findings about a driver are kept.
    pub(crate) cache: Cache,
    pub(crate) forced: Forced,
    pub(crate) profile: Profile,
}

/// Makes an engine that runs elsewhere, such as on a page's Web Workers.
pub(crate) trait Maker: fmt::Debug + wgpu::WasmNotSendSync {
    /// Whether it makes every kind of engine, and not only the CPU's.
    fn makes_all(&self) -> bool {
        false
    }

    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>>;
}

/// Limits forced below the real ones, so that a small torus meets what only a huge one would.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forced {
    /// Those of another adapter than the one in use.
    pub capabilities: Option<Capabilities>,
    /// Rows that fit in one binding.
    pub band_rows: Option<u32>,
    /// How often a kernel's rows an invocation are halved, as for a small torus.
    pub halvings: Option<usize>,
    /// Whether a pass lists the tiles that are awake, as on a large torus.
    pub lists: Option<bool>,
    /// Time spent stepping after which the kernels are measured.
    pub tunes_after: Option<Duration>,
    /// Rows in a tile; at least 32.
    pub tile_rows: Option<u32>,
    /// Workgroups along a dispatch, and tiles in a wave of the CPU engine.
    pub workgroups: Option<u32>,
    /// How many of its fastest kernels the CPU engine passes over; from 2 on it is the portable one.
    pub cpu_rank: usize,
    /// The CPU engine does not use its compiled circuits.
    pub interpreted: bool,
    /// The width of a raft's rim.
    pub rim: Option<u32>,
    /// The most cells in a raft on which a GPU, even a software one, is taken to beat the CPU.
    pub raft_cells: Option<u64>,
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
        Self { expected_generations: Some(generations), ..self }
    }

    /// Has all universes that are made from these options, and from their clones, use one GPU
    /// device. It is opened when first needed, and keeps its compiled shaders. Otherwise each
    /// opens its own, which takes up to a second.
    #[must_use]
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub fn share_device(self) -> Self {
        Self { shared: Some(Arc::new(SharedDevice::at(0))), ..self }
    }

    /// These options, on a device that is already open.
    pub(crate) fn on(self, gpu: &Arc<Gpu>) -> Self {
        Self { engine: EngineKind::Gpu, gpu: Some(gpu.clone()), ..self }
    }

    /// What an engine on the host needs of these options.
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            threads: self.threads,
            dense: self.dense,
            counts_births: self.activity,
            first_row: self.first_row,
            profile: self.profile.clone(),
            cpu: super::CpuOverrides {
                tile_rows: self.forced.tile_rows,
                wave_tiles: self.forced.workgroups,
                kernel_rank: self.forced.cpu_rank,
                interpreted: self.forced.interpreted,
            },
        }
    }

    /// What an engine takes `gpu` to be capable of.
    pub(crate) fn capabilities(&self, gpu: &Gpu) -> Capabilities {
        let mut capabilities = self.forced.capabilities.unwrap_or(gpu.capabilities);
        if let Some(workgroups) = self.forced.workgroups {
            capabilities.dispatch_width = workgroups;
            capabilities.filled_by = 1;
        }
        if let Some(lists) = self.forced.lists {
            capabilities.lists_above = if lists { 0 } else { u64::MAX };
        }
        capabilities
    }

    pub(super) async fn device(&self, software: bool) -> Result<Arc<Gpu>> {
        match (&self.shared, &self.gpu) {
            (Some(shared), _) => shared.open(self.adapter.as_deref(), software).await,
            (None, Some(gpu)) => Ok(gpu.clone()),
            (None, None) => Gpu::open(self.adapter.as_deref(), software).await,
        }
    }

    /// Whether the GPU was asked for, so that neither a software adapter nor a failure leads to the CPU.
    pub(crate) fn insists_on_gpu(&self) -> bool {
        self.engine == EngineKind::Gpu || self.adapter.is_some() || self.kernel.is_some()
    }

    /// Whether the user asked for the GPU, so that the cells must not leave it.
    pub(crate) fn is_bound_to_gpu(&self) -> bool {
        self.insists_on_gpu() && !self.prefers_gpu
    }

    /// Answers the `error` of a wrong driver. It says that the CPU takes over, or fails with that
    /// error if the GPU was asked for.
    pub(crate) fn leave_gpu(&self, error: Error) -> Result<()> {
        if self.is_bound_to_gpu() {
            return Err(error);
        }
        self.warnings.give(format!("{error}. It takes over"));
        Ok(())
    }

    /// Answers an `error` from preparing `engine`. If its driver is wrong and the cells may leave the
    /// GPU, a CPU engine takes its place.
    pub(crate) async fn rescue(
        &self,
        engine: &mut Box<dyn Engine>,
        size: Size,
        rule: Rule,
        error: Error,
    ) -> Result<()> {
        if error.kind() != ErrorKind::Adapter || size.is_plane() {
            return Err(error);
        }
        self.leave_gpu(error)?;
        let mut successor = self.on_cpu(size, rule)?;
        for slab in size.area().slabs(1 << 25) {
            let cells = engine.read(slab).await?;
            if !cells.is_empty() {
                successor.write((slab.x, slab.y), &cells, Blend::Replace)?;
                successor.finished().await?;
            }
            give_way().await;
        }
        *engine = successor;
        Ok(())
    }

    /// These options with their engine settled and any device open, for making many universes.
    pub(crate) async fn opened(self) -> Result<Self> {
        if matches!(self.engine, EngineKind::Cpu | EngineKind::Reference) {
            return Ok(self);
        }
        match self.device(self.insists_on_gpu()).await {
            Ok(gpu) => Ok(self.on(&gpu)),
            Err(error) if self.insists_on_gpu() => Err(error),
            Err(_) => Ok(self.engine(EngineKind::Cpu)),
        }
    }

    pub(crate) async fn build(&self, size: Size, rule: Rule) -> Result<Box<dyn Engine>> {
        if let Some(maker) = self.maker.as_ref().filter(|maker| maker.makes_all()) {
            return maker.make(size, rule, self);
        }
        if size.is_plane() {
            return Ok(Box::new(Plane::new(rule, self).await?));
        }
        let insists = self.insists_on_gpu();
        let engine = self.expected_generations.map_or(self.engine, |generations| {
            self.clone().suited_to(&Forecast { size, rule, generations, bounds: None }).engine
        });
        match engine {
            EngineKind::Reference => {
                return Ok(Box::new(Reference::new(size, rule, &self.settings())?));
            }
            EngineKind::Cpu => {}
            _ => match self.device(insists).await {
                Ok(gpu) => match GpuEngine::new(gpu, size, rule, self).await {
                    Ok(engine) => return Ok(Box::new(engine)),
                    Err(error) if error.kind() == ErrorKind::Adapter => self.leave_gpu(error)?,
                    Err(error) if insists => return Err(error),
                    Err(error) => log::warn!("using the CPU: {error}"),
                },
                Err(error) if insists => return Err(error),
                Err(error) => log::info!("using the CPU: {error}"),
            },
        }
        self.on_cpu(size, rule)
    }

    fn on_cpu(&self, size: Size, rule: Rule) -> Result<Box<dyn Engine>> {
        match &self.maker {
            Some(maker) => maker.make(size, rule, self),
            None => Ok(Box::new(CpuEngine::new(size, rule, &self.settings())?)),
        }
    }
}
