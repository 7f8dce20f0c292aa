//! Draws a frame in one render pass: the world, and egui on top of it.

use std::{sync::Arc, time::Duration};

use super::frame::Frame;
use crate::{Result, engine::gpu::Gpu, view::Painter};

pub(crate) struct DevicePresenter {
    gpu: Arc<Gpu>,
    painter: Painter,
    egui: egui_wgpu::Renderer,
    /// The font texture that was last uploaded.
    font: Option<Arc<egui::ColorImage>>,
}

impl DevicePresenter {
    pub fn new(gpu: &Arc<Gpu>, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Self { gpu: gpu.clone(), painter: Painter::new(gpu, format), egui, font: None }
    }

    /// The time to leave between frames in a flat-out run. On a software adapter, each frame takes
    /// its time from the generations.
    pub fn frame_interval(&self) -> Duration {
        Duration::from_millis(if self.gpu.capabilities.is_software() { 400 } else { 0 })
    }

    pub fn draw(&mut self, frame: &Frame, target: &wgpu::Texture) -> Result<()> {
        let gpu = self.gpu.clone();
        gpu.check()?;
        let commands = gpu.guard(|| self.encode(frame, target))?;
        gpu.submit(commands)?;
        gpu.check()
    }

    fn encode(&mut self, frame: &Frame, target: &wgpu::Texture) -> Vec<wgpu::CommandBuffer> {
        let Gpu { device, queue, .. } = &*self.gpu;
        if self.font.as_ref().is_none_or(|font| !Arc::ptr_eq(font, &frame.font)) {
            let whole =
                egui::epaint::ImageDelta::full(frame.font.clone(), egui::TextureOptions::LINEAR);
            self.egui.update_texture(device, queue, egui::TextureId::default(), &whole);
            self.font = Some(frame.font.clone());
        }
        let Frame { pixels, pixels_per_point, .. } = *frame;
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: pixels, pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut commands =
            self.egui.update_buffers(device, queue, &mut encoder, &frame.interface, &screen);
        let mut pass = self.painter.paint(&mut encoder, target, frame.palette, &frame.layers);
        self.egui.render(&mut pass, &frame.interface, &screen);
        drop(pass);
        commands.push(encoder.finish());
        commands
    }
}
