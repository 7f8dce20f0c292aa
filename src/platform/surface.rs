//! A wgpu surface, with the device that draws on it.

use std::sync::Arc;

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
    pub presenter: DevicePresenter,
}

impl Surface {
    /// Takes the best adapter, or the one with this name. A software adapter must be allowed.
    pub async fn new(
        descriptor: wgpu::InstanceDescriptor,
        target: wgpu::SurfaceTarget<'static>,
        adapter_name: Option<&str>,
        allow_software: bool,
    ) -> Result<Self> {
        let instance = adapter::instance(descriptor)?;
        // A canvas that has had a surface can never get a 2D context, so check the adapter first.
        adapter::choose(&instance, adapter_name, allow_software, 0, None).await?;
        let surface = instance.create_surface(target).map_err(|error| {
            Error::new(ErrorKind::Adapter, format!("cannot draw on this display: {error}"))
        })?;
        let adapter =
            adapter::choose(&instance, adapter_name, allow_software, 0, Some(&surface)).await?;
        let (gpu, capabilities) = (Gpu::on(&adapter).await?, surface.get_capabilities(&adapter));
        // A canvas has no sRGB format, so every platform writes its colours without conversion.
        let is_plain = |format: &&wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let format = capabilities.formats.iter().find(is_plain);
        let Some((&format, configuration)) = format.zip(surface.get_default_config(&adapter, 1, 1))
        else {
            let name = gpu.name();
            bail!(Adapter, "{name} offers no 8-bit format for this display: try another --adapter");
        };
        // Neither mode tears, but in `Mailbox` the driver never waits for the display.
        let present_mode = match capabilities.present_modes.contains(&wgpu::PresentMode::Mailbox) {
            true => wgpu::PresentMode::Mailbox,
            false => wgpu::PresentMode::AutoVsync,
        };
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..configuration };
        let presenter = gpu.guard(|| DevicePresenter::new(&gpu, format))?;
        Ok(Self { surface, gpu, configuration, is_configured: false, presenter })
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
