//! Staging buffers, which carry bytes to the device and back. They are made once, and pooled.
//!
//! `Queue::write_buffer` and a fresh buffer for each answer would be simpler, but both allocate.
//! If another program has taken the video memory meanwhile, a refusal loses the device.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_channel::oneshot;

use super::{Gpu, batch::PARAMETER_BYTES, fault::Fault};
use crate::{Result, error::bail};

/// The most bytes of cells or counts that pooled buffers carry in either direction.
pub(super) const TRANSFER_BYTES: u64 = 1 << 19;

/// A readback buffer starts with this many bytes for the fence value. The result follows.
pub(super) const FENCE_BYTES: u64 = 8;

pub(super) struct StagingPair {
    /// This stays mapped for writing, except during a submission.
    pub upload: wgpu::Buffer,
    pub readback: wgpu::Buffer,
}

impl StagingPair {
    pub fn new(gpu: &Gpu, upload_bytes: u64, result_bytes: u64) -> Self {
        use wgpu::BufferUsages as Usages;
        let upload = gpu.create_buffer(&wgpu::BufferDescriptor {
            label: Some("upload"),
            size: upload_bytes,
            usage: Usages::MAP_WRITE | Usages::COPY_SRC,
            mapped_at_creation: true,
        });
        let readback =
            gpu.buffer("readback", FENCE_BYTES + result_bytes, Usages::MAP_READ | Usages::COPY_DST);
        Self { upload, readback }
    }
}

/// The pooled buffers that are not in use.
#[derive(Clone, Default)]
pub(super) struct StagingPool(Arc<Mutex<Vec<StagingPair>>>);

impl StagingPool {
    pub fn put(&self, pair: StagingPair) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(pair);
    }

    /// Lends pooled buffers if some are free and large enough, and otherwise allocates temporary
    /// ones. If that allocation is refused, it waits for pooled ones to come back.
    pub fn lease(&self, gpu: &Gpu, upload_bytes: u64, result_bytes: u64) -> Result<Lease> {
        let fits =
            upload_bytes <= PARAMETER_BYTES + TRANSFER_BYTES && result_bytes <= TRANSFER_BYTES;
        loop {
            let pooled = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop_if(|_| fits);
            if let Some(pair) = pooled {
                return Ok(Lease { pair, pool: Some(self.clone()) });
            }
            let allocate = || StagingPair::new(gpu, upload_bytes, result_bytes);
            if let Some(pair) = gpu.try_allocating(allocate) {
                return Ok(Lease { pair, pool: None });
            }
            gpu.check()?;
            if !fits {
                bail!(Memory, "{} has no memory left for a transfer", gpu.name());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Staging buffers that are in use. Pooled ones go back to their pool when this is dropped.
pub(super) struct Lease {
    pub pair: StagingPair,
    pool: Option<StagingPool>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let StagingPair { upload, readback } = &self.pair;
        if let Some(pool) = &self.pool {
            pool.put(StagingPair { upload: upload.clone(), readback: readback.clone() });
        } else if cfg!(target_arch = "wasm32") {
            // A browser would free them only when it next collects garbage.
            upload.destroy();
            readback.destroy();
        }
    }
}

impl Lease {
    /// Maps the buffers after a submission, and sends the `result_bytes` as words when they arrive.
    ///
    /// Metal reports a failed submission as done. So each submission ends by writing its `fence`
    /// value, and one that lacks it raises `fault`, even if nobody waits for the result.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub fn read_back(
        self,
        fence: u32,
        result_bytes: u64,
        fault: &Fault,
    ) -> oneshot::Receiver<Vec<u32>> {
        let (sender, receiver) = oneshot::channel();
        // Each callback holds the lease, so that it ends only when both buffers are ready again.
        let lease = Arc::new(self);
        if lease.pool.is_some() {
            let (holder, fault) = (lease.clone(), fault.clone());
            lease.pair.upload.map_async(wgpu::MapMode::Write, .., move |mapped| {
                if let Err(error) = mapped {
                    fault.raise(error);
                }
                drop(holder);
            });
        }
        let (holder, fault) = (lease.clone(), fault.clone());
        let bytes = FENCE_BYTES + result_bytes;
        lease.pair.readback.map_async(wgpu::MapMode::Read, ..bytes, move |mapped| {
            let mapped = mapped.map_err(|error| error.to_string());
            let words = mapped.and_then(|()| holder.read_result(fence, bytes));
            drop(holder);
            match words {
                Ok(words) => _ = sender.send(words),
                Err(cause) => _ = fault.raise(cause),
            }
        });
        receiver
    }

    fn read_result(&self, fence: u32, bytes: u64) -> Result<Vec<u32>, String> {
        let readback = &self.pair.readback;
        let view = readback.get_mapped_range(..bytes).map_err(|error| error.to_string())?;
        let has_fence = view.starts_with(&fence.to_le_bytes());
        let words = bytemuck::pod_collect_to_vec(&view[FENCE_BYTES as usize..]);
        drop(view);
        readback.unmap();
        if has_fence { Ok(words) } else { Err("it did not finish its work".to_owned()) }
    }
}
