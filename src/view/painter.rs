//! Draws layers on the GPU, with `shaders/draw.wgsl`.

use std::{collections::HashMap, sync::Arc};

use super::{Colours, Layer, LayerContent, Window, camera::Transform, packed};
use crate::{
    Result, Rule,
    engine::gpu::{Band, Batch, BindGroups, BlockWidth, Gpu, ShaderId},
    palette::Palette,
};

pub(crate) struct Painter {
    gpu: Arc<Gpu>,
    format: wgpu::TextureFormat,
    /// The key is the layout of the cells that a pipeline reads, or `None` if it reads a map.
    pipelines: HashMap<Option<(usize, BlockWidth)>, wgpu::RenderPipeline>,
    /// Each draw call of a frame has a uniform buffer of its own.
    uniforms: Vec<wgpu::Buffer>,
    /// For each layer, the last map from the host that it showed.
    uploads: HashMap<usize, (Arc<Vec<u32>>, wgpu::Buffer)>,
}

/// Mirrors `View` in `shaders/draw.wgsl`, which explains the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    band: Band,
    window: Window,
    transform: Transform,
    lines: [u32; 2],
    tens: [u32; 2],
    states: [u32; 256],
}

impl Layer {
    fn view(&self, band: Band) -> View {
        let torus = [self.projection.size.width(), self.projection.size.height()];
        let (window, rule) = match &self.subject {
            LayerContent::Cells(cells) => (Window { torus, ..Window::default() }, cells.rule),
            LayerContent::Map(map) => (map.spec.window, Rule::LIFE),
        };
        let transform = self.projection_of_grid().transform(self.first_pixel);
        let mut states: [u32; 256] =
            std::array::from_fn(|state| packed(self.palette.colour(rule, state as u8), 255));
        if rule.has_live_background(self.projection.size, self.generation) {
            states.swap(0, 1);
        }
        View { band, window, transform, lines: self.lines(), tens: self.tens(), states }
    }

    fn shows(&self, band: &Band) -> bool {
        let (visible, size) = (self.projection.visible(), self.projection.size);
        let (top, height) = (size.locate(0, visible.y).1, u64::from(size.height()));
        (u64::from(band.top) + height - u64::from(top)) % height <= visible.height
            || (band.top..band.top + band.rows).contains(&top)
    }
}

impl Painter {
    pub fn new(gpu: &Arc<Gpu>, format: wgpu::TextureFormat) -> Self {
        let (pipelines, uploads) = (HashMap::new(), HashMap::new());
        Self { gpu: gpu.clone(), format, pipelines, uniforms: Vec::new(), uploads }
    }

    /// Returns the buffers that are visible in the layer at `index`, each with its band.
    fn sources(&mut self, index: usize, layer: &Layer) -> Vec<(Band, wgpu::Buffer)> {
        let buffer = match &layer.subject {
            LayerContent::Cells(cells) => {
                let bands = (0..cells.buffers.len()).map(|band| cells.layout.band(band));
                let all = bands.zip(cells.buffers.iter().cloned());
                return all.filter(|(band, _)| layer.shows(band)).collect();
            }
            LayerContent::Map(map) => match &map.colours {
                Colours::Device(buffer) => buffer.clone(),
                Colours::Host(colours) => self.upload(index, colours),
            },
        };
        vec![(bytemuck::Zeroable::zeroed(), buffer)]
    }

    fn upload(&mut self, layer: usize, colours: &Arc<Vec<u32>>) -> wgpu::Buffer {
        let bytes: &[u8] = bytemuck::cast_slice(colours);
        let buffer = match self.uploads.get(&layer) {
            Some((last, buffer)) if Arc::ptr_eq(last, colours) => return buffer.clone(),
            Some((_, buffer)) if buffer.size() >= bytes.len() as u64 => buffer.clone(),
            _ => self.gpu.storage("map", bytes.len() as u64),
        };
        self.gpu.queue.write_buffer(&buffer, 0, bytes);
        self.uploads.insert(layer, (colours.clone(), buffer.clone()));
        buffer
    }

    fn pipeline(&mut self, subject: &LayerContent) -> wgpu::RenderPipeline {
        let cells = match subject {
            LayerContent::Cells(cells) => Some((cells.layout.bit_planes, cells.layout.blocks)),
            LayerContent::Map(_) => None,
        };
        let create = || {
            let (bit_planes, blocks) = cells.unwrap_or((1, BlockWidth::Narrow));
            let module = &self.gpu.module(&blocks.shader(ShaderId::Draw, bit_planes));
            let entry_point = Some(if cells.is_some() { "from_cells" } else { "from_map" });
            self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: entry_point,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("full_screen_triangle"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point,
                    compilation_options: Default::default(),
                    targets: &[Some(self.format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        self.pipelines.entry(cells).or_insert_with(create).clone()
    }

    /// Starts a pass on `target` that has `layers` drawn over `background`. Each layer lies
    /// within the target.
    pub fn paint(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        background: Palette,
        layers: &[Layer],
    ) -> wgpu::RenderPass<'static> {
        let [r, g, b] = background.dead.map(|channel| f64::from(channel) / 255.0);
        let load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        };
        let color_attachments = &[Some(attachment)];
        let descriptor = wgpu::RenderPassDescriptor { color_attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        let mut draws = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            draws.extend(self.sources(index, layer).into_iter().map(|source| (layer, source)));
        }
        for (index, (layer, (band, buffer))) in draws.into_iter().enumerate() {
            let pipeline = self.pipeline(&layer.subject);
            let view = layer.view(band);
            if index == self.uniforms.len() {
                let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
                self.uniforms.push(self.gpu.buffer("view", size_of::<View>() as u64, usage));
            }
            self.gpu.queue.write_buffer(&self.uniforms[index], 0, bytemuck::bytes_of(&view));
            let entries = &[(0, &self.uniforms[index]), (1, &buffer)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            });
            let layout = &pipeline.get_bind_group_layout(0);
            let ([x, y], [width, height]) = (layer.first_pixel, layer.projection.pixels);
            pass.set_pipeline(&pipeline);
            let descriptor = wgpu::BindGroupDescriptor { label: Some("draw"), layout, entries };
            pass.set_bind_group(0, &self.gpu.device.create_bind_group(&descriptor), &[]);
            pass.set_scissor_rect(x, y, width, height);
            pass.draw(0..3, 0..1);
        }
        pass
    }
}

/// Draws `layer` alone, and returns its RGBA pixels. It must start at pixel (0, 0).
pub(crate) async fn capture(gpu: &Arc<Gpu>, layer: Layer) -> Result<Vec<u8>> {
    let target = render_target(gpu, layer.projection.pixels, wgpu::TextureFormat::Rgba8Unorm);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    drop(Painter::new(gpu, target.format()).paint(&mut encoder, &target, layer.palette, &[layer]));
    gpu.submit([encoder.finish()])?;
    read_texture(gpu, &target).await
}

/// A texture that can be drawn on and then read.
pub(crate) fn render_target(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("screenshot"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

/// Reads a [`render_target`] back, row by row, with four bytes for each pixel.
pub(crate) async fn read_texture(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let (width, padded) = (texture.width() as usize, texture.width().next_multiple_of(64));
    let buffer = &gpu.storage("screenshot", u64::from(padded * 4) * u64::from(texture.height()));
    let bytes_per_row = Some(padded * 4);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.submit([encoder.finish()])?;
    let words = Batch::new(gpu, &mut BindGroups::default()).download(buffer, buffer.size()).await?;
    let rows = words.chunks(padded as usize).map(|row| &row[..width]);
    Ok(rows.flat_map(bytemuck::cast_slice::<u32, u8>).copied().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::tests::twins::assert_twins;

    #[test]
    fn a_views_parameters_lie_as_in_wgsl() {
        assert_twins!(Draw, Transform { origin, fraction, first_pixel, step, stride });
        assert_twins!(Draw, View { band, window, transform, lines, tens, states });
    }
}
