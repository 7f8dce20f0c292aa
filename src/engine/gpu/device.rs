//! Opens a device, and turns everything that can go wrong with it into an error.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use futures_channel::oneshot;

use super::{adapter, wait::Waiter};
use crate::{Error, ErrorKind, Result, engine::Pending, error::bail};

/// An open device, which any number of engines and views may share.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// The first thing that went wrong. Nothing computed after it can be trusted.
    fault: Fault,
    waiter: Waiter,
    pipelines: Mutex<HashMap<String, wgpu::ComputePipeline>>,
}

#[derive(Clone, Default)]
struct Fault(Arc<OnceLock<Error>>);

impl Fault {
    fn raise(&self, cause: impl fmt::Display) -> Error {
        let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!(
            "the GPU device failed ({cause}): try again, or use another adapter or the CPU engine"
        );
        self.0.get_or_init(|| Error::new(ErrorKind::Device, message)).clone()
    }

    fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}

impl Gpu {
    /// Opens the best adapter, or the one called `name`. Only if `software` may it be a CPU.
    pub async fn open(name: Option<&str>, software: bool) -> Result<Arc<Self>> {
        let instance =
            adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env())?;
        let adapter = adapter::choose(&instance, name, None).await?;
        if !software && adapter::is_software(&adapter.get_info()) {
            bail!(Adapter, "there is no hardware GPU");
        }
        Self::on(&adapter).await
    }

    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub async fn on(adapter: &wgpu::Adapter) -> Result<Arc<Self>> {
        let info = adapter.get_info();
        let wide = if info.name.contains("llvmpipe") {
            wgpu::Features::SHADER_INT64
        } else {
            wgpu::Features::empty()
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("teralife"),
            required_features: adapter.features() & (Self::TIMESTAMPS | wide),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = match adapter.request_device(&descriptor).await {
            Ok(opened) => opened,
            Err(error) => bail!(
                Adapter,
                "cannot open {}: {}",
                adapter::describe(&info),
                error.to_string().lines().next().unwrap_or_default()
            ),
        };
        let fault = Fault::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.raise(error))));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.raise(format!("it was lost. {why}")))
        });
        let waiter = Waiter::new(&device)?;
        Ok(Arc::new(Self { device, queue, info, fault, waiter, pipelines: Mutex::default() }))
    }

    const TIMESTAMPS: wgpu::Features =
        wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(Self::TIMESTAMPS)
    }

    /// Whether to use `shaders/access64.wgsl`.
    pub fn has_wide_access(&self) -> bool {
        self.device.features().contains(wgpu::Features::SHADER_INT64)
    }

    pub fn name(&self) -> String {
        adapter::describe(&self.info)
    }

    pub fn is_software(&self) -> bool {
        adapter::is_software(&self.info)
    }

    /// The most bytes that a shader can reach through one binding.
    pub fn binding_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min((1 << 31) - 256)
    }

    /// Bytes that a torus may take. A card cannot be asked, but it does refuse an allocation.
    pub fn memory_budget(&self) -> u64 {
        match self.info.device_type {
            wgpu::DeviceType::DiscreteGpu if cfg!(not(target_arch = "wasm32")) => 400_000_000_000,
            _ => crate::memory::host_budget(),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.fault.check()
    }

    /// Gives the device up.
    pub fn fail(&self, cause: &str) -> Error {
        self.fault.raise(cause)
    }

    /// Runs calls into wgpu that panic, instead of failing, when a driver misbehaves.
    pub fn guard<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        super::wait::without_panic(calls).map_err(|why| self.fault.raise(why))
    }

    /// Compiles a compute shader, or finds it compiled.
    pub fn pipeline(&self, source: &str) -> wgpu::ComputePipeline {
        const KEPT: usize = 96;
        let pipelines = || self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines().get(source) {
            return pipeline.clone();
        }
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.module(source),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let mut pipelines = pipelines();
        if pipelines.len() >= KEPT {
            pipelines.clear();
        }
        pipelines.insert(source.to_owned(), pipeline.clone());
        pipeline
    }

    pub fn module(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A zeroed storage buffer.
    pub fn storage(&self, size: u64) -> wgpu::Buffer {
        self.buffer(
            size,
            wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST,
        )
    }

    /// A storage buffer, or `None` if memory is short. That leaves the device usable.
    pub async fn try_storage(&self, size: u64) -> Option<wgpu::Buffer> {
        let (buffer, refusal) = {
            let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
            (self.storage(size), scope.pop())
        };
        refusal.await.is_none().then_some(buffer)
    }

    /// Resolves when the work submitted so far is done.
    pub fn finished(&self) -> Pending<()> {
        let (sender, receiver) = oneshot::channel();
        let submitted = self.guard(|| self.queue.submit([]));
        self.queue.on_submitted_work_done(move || _ = sender.send(Ok(())));
        self.after(submitted, receiver)
    }

    /// Submits `encoder`, then brings back the words of `source`.
    pub fn download(
        &self,
        mut encoder: wgpu::CommandEncoder,
        source: &wgpu::Buffer,
    ) -> Pending<Vec<u32>> {
        let staging =
            self.buffer(source.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
        let submitted = self.guard(|| self.queue.submit([encoder.finish()]));
        let (sender, receiver) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let (mapped, fault) = (self.after(submitted, receiver), self.fault.clone());
        Box::pin(async move {
            mapped.await?;
            let bytes = staging.get_mapped_range(..).map_err(|error| fault.raise(error))?;
            Ok(bytemuck::pod_collect_to_vec(&bytes))
        })
    }

    /// Resolves once `submission` is done and its callback has reported to `receiver`.
    fn after(
        &self,
        submission: Result<wgpu::SubmissionIndex>,
        receiver: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
    ) -> Pending<()> {
        let fault = self.fault.clone();
        let polled = submission.map(|submission| self.waiter.wait_for(submission));
        Box::pin(async move {
            polled?.await.map_err(|why| fault.raise(why))?;
            fault.check()?;
            receiver
                .await
                .map_err(|_| fault.raise("it was lost"))?
                .map_err(|error| fault.raise(error))?;
            fault.check()
        })
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}
