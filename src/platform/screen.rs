//! A surface and the device that draws on it.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Current;

use crate::{
    Error, ErrorKind, Result,
    app::App,
    engine::gpu::{Gpu, adapter},
    error::bail,
};

pub(super) struct Screen {
    surface: wgpu::Surface<'static>,
    pub gpu: Arc<Gpu>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    pub async fn new(
        descriptor: wgpu::InstanceDescriptor,
        target: wgpu::SurfaceTarget<'static>,
        adapter_name: Option<&str>,
    ) -> Result<Self> {
        let instance = adapter::instance(descriptor)?;
        adapter::choose(&instance, adapter_name, None).await?;
        let surface = instance.create_surface(target).map_err(|error| {
            Error::new(ErrorKind::Adapter, format!("cannot draw on this display: {error}"))
        })?;
        let adapter = adapter::choose(&instance, adapter_name, Some(&surface)).await?;
        let (gpu, capabilities) = (Gpu::on(&adapter).await?, surface.get_capabilities(&adapter));
        // A canvas has no sRGB format, so colours are written as they are everywhere.
        let is_plain = |format: &&wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let (Some(&format), Some(configuration)) = (
            capabilities.formats.iter().find(is_plain),
            surface.get_default_config(&adapter, 1, 1),
        ) else {
            bail!(
                Adapter,
                "{} offers no 8-bit format for this display: try another --adapter",
                gpu.name()
            );
        };
        let configuration = wgpu::SurfaceConfiguration {
            format,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..configuration
        };
        Ok(Self { surface, gpu, configuration, is_configured: false })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// Has `app` draw a frame of `size` pixels. Without a frame to draw on, `input` is not called.
    pub fn draw(
        &mut self,
        app: &mut App,
        size: [u32; 2],
        input: impl FnOnce() -> egui::RawInput,
    ) -> Result<Option<egui::PlatformOutput>> {
        let [width, height] =
            size.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if !self.is_configured
            || (width, height) != (self.configuration.width, self.configuration.height)
        {
            (self.configuration.width, self.configuration.height, self.is_configured) =
                (width, height, true);
            self.gpu.guard(|| self.surface.configure(&self.gpu.device, &self.configuration))?;
        }
        let frame = match self.gpu.guard(|| self.surface.get_current_texture())? {
            Current::Success(frame) | Current::Suboptimal(frame) => frame,
            Current::Timeout | Current::Occluded => return Ok(None),
            Current::Outdated | Current::Validation => {
                self.is_configured = false;
                return self.gpu.check().map(|()| None);
            }
            Current::Lost => return Err(self.gpu.fail("its surface was lost")),
        };
        let output = app.frame(input(), &frame.texture)?;
        self.gpu.guard(|| self.gpu.queue.present(frame))?;
        Ok(Some(output))
    }
}
