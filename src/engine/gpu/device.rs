//! Opens a device, and turns everything that can go wrong with it into an error.

use std::{
    collections::HashMap,
    fmt,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU32, Ordering},
    },
};

use wgpu::BufferUsages as Usages;

use super::{
    Batch, BindGroups, Capabilities, Pipeline, Shader, ShaderId, adapter,
    batch::PARAMETER_BYTES,
    fault::Fault,
    staging::{Lease, StagingPair, StagingPool, TRANSFER_BYTES},
    wait::Waiter,
};
use crate::{Error, ErrorKind, Result, engine::Pending};

/// A device pools staging buffers for two running slices, and for two that are being read back.
const POOLED_PAIRS: usize = 4;

/// An open device, which any number of engines and views may share.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub capabilities: Capabilities,
    /// The parameters of the submission that is running.
    pub(super) parameters: wgpu::Buffer,
    /// The last submission's fence value, and the dispatch that writes it.
    pub(super) fence: wgpu::Buffer,
    pub(super) fence_dispatch: (Pipeline, wgpu::BindGroup),
    pub(super) staging: StagingPool,
    fences: AtomicU32,
    fault: Fault,
    waiter: Waiter,
    /// This is locked during each submission: see [`Self::without_submissions`].
    submission_lock: Mutex<()>,
    pipelines: Mutex<HashMap<Shader, Pipeline>>,
    #[cfg(test)]
    pub(crate) injected: super::tests::injected::InjectedFaults,
}

fn unmapped(label: &str, size: u64, usage: Usages) -> wgpu::BufferDescriptor<'_> {
    wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false }
}

impl Gpu {
    /// Opens the best adapter, or the one called `name`. A software adapter must be allowed.
    pub async fn open(name: Option<&str>, allow_software: bool) -> Result<Arc<Self>> {
        Self::open_at(0, name, allow_software).await
    }

    /// Opens an adapter for one of a machine's processes, which `local_rank` numbers from 0.
    pub async fn open_at(
        local_rank: usize,
        name: Option<&str>,
        allow_software: bool,
    ) -> Result<Arc<Self>> {
        let instance =
            adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env())?;
        Self::on(&adapter::choose(&instance, name, allow_software, local_rank, None).await?).await
    }

    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub async fn on(adapter: &wgpu::Adapter) -> Result<Arc<Self>> {
        let info = adapter.get_info();
        let mut wanted_features = Self::TIMESTAMPS;
        wanted_features.set(wgpu::Features::SHADER_INT64, info.name.contains("llvmpipe"));
        // Take the adapter's buffer limits, but WebGPU's default shader limits, so that a shader
        // which would fail on another device fails here too.
        let (offered, usual) = (adapter.limits(), wgpu::Limits::default());
        let required_limits = wgpu::Limits {
            max_compute_workgroup_storage_size: usual.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: usual.max_compute_invocations_per_workgroup,
            max_storage_buffers_per_shader_stage: usual.max_storage_buffers_per_shader_stage,
            ..offered.clone()
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("teralife"),
            required_features: adapter.features() & wanted_features,
            required_limits: required_limits.or_worse_values_from(&offered),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            let (name, error) = (adapter::describe(&info), error.to_string());
            let cause = error.lines().next().unwrap_or_default();
            Error::new(ErrorKind::Adapter, format!("cannot open {name}: {cause}"))
        })?;
        let fault = Fault::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.raise(error))));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.raise(format!("it was lost. {why}")))
        });
        let buffer = |label, size, usage| {
            device.create_buffer(&unmapped(label, size, Usages::STORAGE | usage))
        };
        let parameters = buffer("parameters", PARAMETER_BYTES, Usages::UNIFORM | Usages::COPY_DST);
        let fence = buffer("fence", 4, Usages::COPY_SRC);
        let pipeline =
            Pipeline::new(&device, ShaderId::Fence, &Shader::new(ShaderId::Fence).source(), None);
        let bind_group = pipeline.bind(&device, &parameters, &[&fence]);
        let gpu = Self {
            capabilities: Capabilities::of(&info, &device),
            waiter: Waiter::new(&device)?,
            device,
            queue,
            info,
            parameters,
            fence,
            fence_dispatch: (pipeline, bind_group),
            staging: StagingPool::default(),
            fences: AtomicU32::new(1),
            fault,
            submission_lock: Mutex::default(),
            pipelines: Mutex::default(),
            #[cfg(test)]
            injected: Default::default(),
        };
        for _ in 0..POOLED_PAIRS {
            let pair = StagingPair::new(&gpu, PARAMETER_BYTES + TRANSFER_BYTES, TRANSFER_BYTES);
            gpu.staging.put(pair);
        }
        gpu.check()?;
        Ok(Arc::new(gpu))
    }

    const TIMESTAMPS: wgpu::Features =
        wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(Self::TIMESTAMPS)
    }

    pub fn name(&self) -> String {
        adapter::describe(&self.info)
    }

    pub fn check(&self) -> Result<()> {
        self.fault.check()
    }

    /// Wakes `page` when the device fails, so that it notices even while it is idle.
    #[cfg(all(feature = "web", target_arch = "wasm32"))]
    pub fn wake_on_failure(&self, page: std::task::Waker) {
        _ = self.fault.watcher.set(page);
    }

    /// Marks the device as failed. Every later [`Self::check`] returns the error.
    pub fn fail(&self, cause: impl fmt::Display) -> Error {
        self.fault.raise(cause)
    }

    /// Runs calls into wgpu that panic, instead of failing, when a driver misbehaves.
    pub fn guard<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        super::wait::without_panic(calls).map_err(|why| self.fault.raise(why))
    }

    /// Compiles a compute shader, or finds it compiled.
    pub fn pipeline(&self, shader: &Shader) -> Pipeline {
        const KEPT: usize = 256;
        let pipelines = || self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines().get(shader) {
            return pipeline.clone();
        }
        let source = shader.source();
        #[cfg(test)]
        let source = self.injected.miscompiled(shader.name, source);
        let diagram = match shader.diagram_of.map(|rule| rule.transition()) {
            Some(crate::life::Transition::Diagram(diagram)) => {
                let entries: &[u8] = bytemuck::cast_slice(&diagram.entries);
                let buffer = self.storage("diagram", entries.len() as u64);
                self.queue.write_buffer(&buffer, 0, entries);
                Some(buffer)
            }
            _ => None,
        };
        let pipeline = Pipeline::new(&self.device, shader.name, &source, diagram);
        let mut pipelines = pipelines();
        if pipelines.len() >= KEPT {
            pipelines.clear();
        }
        pipelines.insert(shader.clone(), pipeline.clone());
        pipeline
    }

    #[cfg(feature = "window")]
    pub fn module(&self, shader: &Shader) -> wgpu::ShaderModule {
        super::pipeline::module(&self.device, shader.name.file().0, &shader.source())
    }

    pub(super) fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor<'_>) -> wgpu::Buffer {
        #[cfg(test)]
        if self.injected.refuses_buffers.load(Ordering::Relaxed) {
            self.fail("out of memory");
        }
        self.device.create_buffer(descriptor)
    }

    pub fn buffer(&self, label: &str, size: u64, usage: Usages) -> wgpu::Buffer {
        self.create_buffer(&unmapped(label, size, usage))
    }

    /// A zeroed storage buffer.
    pub fn storage(&self, label: &str, size: u64) -> wgpu::Buffer {
        self.buffer(label, size, Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST)
    }

    /// Returns what `allocate` makes, or `None` if memory ran out. The device stays usable.
    pub fn allocating<T, F: FnOnce() -> T>(
        &self,
        allocate: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = allocate();
        let refusal = scope.pop();
        async { refusal.await.is_none().then_some(made) }
    }

    /// A blocking [`Self::allocating`]. In a browser, which cannot block, a refusal loses the device.
    pub fn try_allocating<T>(&self, allocate: impl FnOnce() -> T) -> Option<T> {
        #[cfg(test)]
        if self.injected.refuses_buffers.load(Ordering::Relaxed) {
            return None;
        }
        if cfg!(target_arch = "wasm32") {
            return Some(allocate());
        }
        pollster::block_on(self.allocating(allocate))
    }

    /// Whether the small buffers through which wgpu uploads could be allocated now. wgpu loses the
    /// device if one is refused, which happens when another program has taken the memory.
    #[cfg(feature = "window")]
    #[cfg(not(target_arch = "wasm32"))]
    pub fn has_spare_memory(&self) -> bool {
        let probe = || {
            [Usages::MAP_WRITE | Usages::COPY_SRC, Usages::VERTEX]
                .map(|usage| self.buffer("probe", 1 << 20, usage))
        };
        cfg!(target_arch = "wasm32") || self.try_allocating(probe).is_some()
    }

    pub fn submit(
        &self,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Result<wgpu::SubmissionIndex> {
        self.without_submissions(|| self.queue.submit(commands))
    }

    /// Runs `calls` while no other thread submits. Configuring a surface waits for the device to
    /// be idle, and fails if more work comes meanwhile.
    pub fn without_submissions<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        let _lock = self.submission_lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.guard(calls)
    }

    /// Resolves when the work submitted so far is done.
    pub fn finished(&self) -> Pending<()> {
        Batch::new(self, &mut BindGroups::default()).finished()
    }

    pub(super) fn next_fence(&self) -> u32 {
        self.fences.fetch_add(1, Ordering::Relaxed)
    }

    /// Submits `encoder`, which copies `fence` and `result_bytes` more to the readback buffer.
    pub(super) fn submit_staged(
        &self,
        encoder: wgpu::CommandEncoder,
        lease: Lease,
        fence: u32,
        result_bytes: u64,
    ) -> Result<Pending<Vec<u32>>> {
        let commands = Some(encoder);
        #[cfg(test)]
        let commands = commands
            .filter(|_| !self.injected.skips_next_submission.swap(false, Ordering::Relaxed));
        let submission = self.submit(commands.into_iter().map(wgpu::CommandEncoder::finish))?;
        self.check()?;
        let words = lease.read_back(fence, result_bytes, &self.fault);
        let polled = self.waiter.wait_for(submission);
        let fault = self.fault.clone();
        Ok(Box::pin(async move {
            polled.await.map_err(|why| fault.raise(why))?;
            fault.check()?;
            let words = words.await.map_err(|_| fault.raise("it was lost"))?;
            fault.check()?;
            Ok(words)
        }))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}
