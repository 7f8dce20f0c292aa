//! All that the engine's choices depend on, of the adapter that it runs on.
//!
//! Nothing else asks what an adapter is. So a test that forces this value runs, on any adapter,
//! the very shaders that another would be given.

use super::adapter;

/// What runs the shaders, as far as the adapter says. A browser names no vendor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Processor {
    Nvidia,
    Amd,
    OtherGpu,
    /// The CPU's threads, each taking whole workgroups.
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub processor: Processor,
    /// Whether the device has memory of its own, and refuses an allocation that does not fit it.
    pub is_card: bool,
    /// Whether the stream kernel reaches memory through `shaders/access64.wgsl`.
    pub has_access64: bool,
    /// The most bytes that a shader can reach through one binding.
    pub binding_bytes: u64,
    /// The most workgroups along a dispatch's first dimension.
    pub dispatch_width: u32,
    /// Workgroups of a kernel that keep the device busy. A torus with fewer gets smaller tiles.
    pub filled_by: u64,
    /// Cells from which a pass is so long that a second dispatch, to list its tiles, hardly shows.
    pub lists_above: u64,
}

impl Capabilities {
    /// What every WebGPU device offers.
    pub fn least(processor: Processor) -> Self {
        let is_software = processor == Processor::Software;
        Self {
            processor,
            is_card: false,
            has_access64: false,
            binding_bytes: 128 << 20,
            dispatch_width: 65_535,
            filled_by: if is_software { 4 } else { 64 },
            lists_above: if is_software { 1 << 22 } else { 1 << 29 },
        }
    }

    pub(super) fn of(info: &wgpu::AdapterInfo, device: &wgpu::Device) -> Self {
        let processor = match info.vendor {
            _ if adapter::is_software(info) => Processor::Software,
            0x10DE => Processor::Nvidia,
            0x1002 => Processor::Amd,
            _ => Processor::OtherGpu,
        };
        let limits = device.limits();
        let binding_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        Self {
            is_card: info.device_type == wgpu::DeviceType::DiscreteGpu,
            has_access64: device.features().contains(wgpu::Features::SHADER_INT64),
            binding_bytes: binding_bytes.min((1 << 31) - 256),
            ..Self::least(processor)
        }
    }

    pub fn is_software(&self) -> bool {
        self.processor == Processor::Software
    }

    /// Bytes that a torus may take. A card cannot be asked, but it does refuse an allocation.
    pub fn memory_budget(&self) -> u64 {
        if self.is_card { 400_000_000_000 } else { crate::memory::host_budget() }
    }
}
