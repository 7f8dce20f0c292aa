//! Compiles compute shaders, and binds buffers to them.

use std::collections::HashMap;

use wgpu::Buffer;

use super::{Gpu, ShaderId};

/// The bytes of parameters for one dispatch. No adapter asks for a coarser alignment.
pub(super) const SLOT: u64 = 256;

/// Where a shader finds its own parameters, and those of the whole submission. Its other buffers
/// take the bindings between.
const PARAMS_BINDING: u32 = 0;
const SUBMISSION_BINDING: u32 = 10;
/// Where it finds its rule's diagram, which the pipeline itself supplies.
const DIAGRAM_BINDING: u32 = 9;

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(super) compute: wgpu::ComputePipeline,
    label: &'static str,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<u32>,
    diagram: Option<Buffer>,
}

/// The layout's entry for a line such as `@group(0) @binding(1) var<storage, read> …`.
///
/// wgpu can derive a layout too, but not one with the dynamic offset that lets all dispatches of a
/// shader share one bind group.
fn layout_entry(line: &str) -> Option<wgpu::BindGroupLayoutEntry> {
    let (binding, rest) = line.strip_prefix("@group(0) @binding(")?.split_once(") var<")?;
    let binding = binding.parse().ok()?;
    let ty = match rest.split_once('>')?.0 {
        "uniform" => wgpu::BufferBindingType::Uniform,
        space => wgpu::BufferBindingType::Storage { read_only: space == "storage, read" },
    };
    let has_dynamic_offset = binding == PARAMS_BINDING;
    Some(wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
        count: None,
    })
}

/// Compiles a module without wgpu's loop counters, which would cost a kernel registers.
pub(super) fn module(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: this asks only that every loop ends. All sources come from `shaders/`, where each
    // loop counts up to a bound below 2^31 or clears a bit a turn; generated circuits have none.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

impl Pipeline {
    pub(super) fn new(
        device: &wgpu::Device,
        name: ShaderId,
        source: &str,
        diagram: Option<Buffer>,
    ) -> Self {
        let label = name.file().0;
        let entries: Vec<_> = source.lines().filter_map(layout_entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let compute = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&pipeline_layout),
            module: &module(device, label, source),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: !name.is_kernel(),
                ..Default::default()
            },
            cache: None,
        });
        let bindings = entries.iter().map(|entry| entry.binding).collect();
        Self { compute, label, layout, bindings, diagram }
    }

    /// Binds `buffers` from binding 1 on, and a slot of `parameters` to each of the other two.
    pub(super) fn bind(
        &self,
        device: &wgpu::Device,
        parameters: &Buffer,
        buffers: &[&Buffer],
    ) -> wgpu::BindGroup {
        let entry = |&binding: &u32| {
            let resource = match binding {
                PARAMS_BINDING | SUBMISSION_BINDING => {
                    let size = wgpu::BufferSize::new(SLOT);
                    let slot = wgpu::BufferBinding { buffer: parameters, offset: 0, size };
                    wgpu::BindingResource::Buffer(slot)
                }
                DIAGRAM_BINDING if let Some(diagram) = &self.diagram => diagram.as_entire_binding(),
                _ => buffers[binding as usize - 1].as_entire_binding(),
            };
            wgpu::BindGroupEntry { binding, resource }
        };
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.label),
            layout: &self.layout,
            entries: &self.bindings.iter().map(entry).collect::<Vec<_>>(),
        })
    }
}

/// A cache of bind groups. They keep their buffers alive, so it belongs to the buffers' owner.
#[derive(Default)]
pub(crate) struct BindGroups(HashMap<(wgpu::BindGroupLayout, Vec<Buffer>), wgpu::BindGroup>);

impl BindGroups {
    pub fn get(&mut self, gpu: &Gpu, pipeline: &Pipeline, buffers: &[&Buffer]) -> wgpu::BindGroup {
        let key = (
            pipeline.layout.clone(),
            buffers.iter().copied().chain(&pipeline.diagram).cloned().collect(),
        );
        let bind = || pipeline.bind(&gpu.device, &gpu.parameters, buffers);
        self.0.entry(key).or_insert_with(bind).clone()
    }
}
