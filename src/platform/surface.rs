//! A surface and the device that draws on it.

use std::{sync::Arc, time::Duration};

use wgpu::CurrentSurfaceTexture as Current;

use crate::{
    Error, ErrorKind, Result,
    app::presenter::{DevicePresenter, Frame},
    engine::gpu::{Gpu, adapter},
    error::bail,
};

pub(super) struct Surface {
    surface: wgpu::Surface<'static>,
    pub gpu: Arc<Gpu>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    presenter: DevicePresenter,
}

impl Surface {
    /// Takes the best adapter, or the one with this name. Only if `software` may it be a CPU.
    pub async fn new(
        descriptor: wgpu::InstanceDescriptor,
        target: wgpu::SurfaceTarget<'static>,
        adapter_name: Option<&str>,
        software: bool,
    ) -> Result<Self> {
        let instance = adapter::instance(descriptor)?;
        let check = |adapter: &wgpu::Adapter| {
            if !software && adapter::is_software(&adapter.get_info()) {
                bail!(Adapter, "there is no hardware GPU");
            }
            Ok(())
        };
        // A canvas that has been given a surface can never be drawn on in another way.
        check(&adapter::choose(&instance, adapter_name, None).await?)?;
        let surface = instance.create_surface(target).map_err(|error| {
            Error::new(ErrorKind::Adapter, format!("cannot draw on this display: {error}"))
        })?;
        let adapter = adapter::choose(&instance, adapter_name, Some(&surface)).await?;
        check(&adapter)?;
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
        // Neither tears, but with a mailbox the driver never waits for the display.
        let present_mode = match capabilities.present_modes.contains(&wgpu::PresentMode::Mailbox) {
            true => wgpu::PresentMode::Mailbox,
            false => wgpu::PresentMode::AutoVsync,
        };
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..configuration };
        let presenter = gpu.guard(|| DevicePresenter::new(&gpu, format))?;
        Ok(Self { surface, gpu, configuration, is_configured: false, presenter })
    }

    /// As much of `pixels` as the device can draw.
    pub fn limit(&self, pixels: [u32; 2]) -> [u32; 2] {
        pixels.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d))
    }

    pub fn rest(&self) -> Duration {
        self.presenter.frame_interval()
    }

    /// Returns whether there was anything to draw on. After an error, the device is lost.
    pub fn draw(&mut self, frame: &Frame, before_presenting: impl FnOnce()) -> Result<bool> {
        let [width, height] = frame.pixels;
        let gpu = &self.gpu;
        if !self.is_configured
            || frame.pixels != [self.configuration.width, self.configuration.height]
        {
            self.configuration.width = width;
            self.configuration.height = height;
            self.is_configured = true;
            gpu.without_submissions(|| self.surface.configure(&gpu.device, &self.configuration))?;
        }
        let target = match gpu.guard(|| self.surface.get_current_texture())? {
            Current::Success(target) | Current::Suboptimal(target) => target,
            Current::Timeout | Current::Occluded => return Ok(false),
            Current::Outdated | Current::Validation => {
                self.is_configured = false;
                return gpu.check().map(|()| false);
            }
            Current::Lost => return Err(gpu.fail("its surface was lost")),
        };
        self.presenter.draw(frame, &target.texture)?;
        before_presenting();
        gpu.guard(|| gpu.queue.present(target))?;
        Ok(true)
    }
}
