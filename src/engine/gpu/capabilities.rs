//! The properties of an adapter that the engine's choices depend on.
//!
//! No other code asks what an adapter is. A test that overrides this value therefore runs, on any
//! adapter, exactly the shaders that another adapter would get.

use super::adapter;

/// What runs the shaders, as far as the adapter says. A browser names no vendor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Processor {
    Nvidia,
    Amd,
    OtherGpu,
    /// The shaders run on the CPU, where each thread takes whole workgroups.
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub processor: Processor,
    /// Whether the device has memory of its own, and refuses an allocation that does not fit it.
    pub is_discrete: bool,
    /// Whether the stream kernel reaches memory through `shaders/access64.wgsl`.
    pub has_access64: bool,
    /// The most bytes that a shader can reach through one binding.
    pub binding_bytes: u64,
    /// The most workgroups along a dispatch's first dimension.
    pub dispatch_width: u32,
    /// How many workgroups keep the device busy. A torus that has fewer gets smaller tiles.
    pub busy_workgroups: u64,
    /// Above this many cells, a pass first lists its awake tiles, in a dispatch of its own.
    pub lists_above: u64,
}

impl Capabilities {
    /// The capabilities that every WebGPU device has.
    pub fn least(processor: Processor) -> Self {
        let is_software = processor == Processor::Software;
        Self {
            processor,
            is_discrete: false,
            has_access64: false,
            binding_bytes: 128 << 20,
            dispatch_width: 65_535,
            busy_workgroups: if is_software { 4 } else { 64 },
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
            is_discrete: info.device_type == wgpu::DeviceType::DiscreteGpu,
            has_access64: device.features().contains(wgpu::Features::SHADER_INT64),
            binding_bytes: binding_bytes.min((1 << 31) - 256),
            ..Self::least(processor)
        }
    }

    pub fn is_software(&self) -> bool {
        self.processor == Processor::Software
    }

    /// The bytes that a torus may take. A discrete GPU does not report its free memory, but it does
    /// refuse an allocation that is too large.
    pub fn memory_budget(&self) -> u64 {
        if self.is_discrete { 400_000_000_000 } else { crate::memory::host_budget() }
    }
}
