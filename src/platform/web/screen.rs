//! Puts frames on a canvas: through WebGPU, or as plain pixels where there is none.

use std::{sync::Arc, time::Duration};

use web_sys::HtmlCanvasElement;

use super::Page;
use crate::{
    EngineKind, Error, ErrorKind, Result,
    app::presenter::{Frame, RasterPresenter},
    engine::gpu::Gpu,
    platform::surface::Surface,
};

pub(super) enum Screen {
    Device(Box<Surface>),
    Host(RasterPresenter),
}

impl Screen {
    /// A canvas can only ever be drawn on in one way, so an earlier mount may have settled this.
    pub async fn new(
        canvas: HtmlCanvasElement,
        page: &Page,
        engine: EngineKind,
        why_no_gpu: Option<String>,
    ) -> Result<Self> {
        let on_host = || Self::Host(RasterPresenter::default());
        if engine == EngineKind::Cpu && page.takes_pixels() {
            return Ok(on_host());
        }
        let on_gpu = match why_no_gpu {
            Some(why) => Err(Error::new(ErrorKind::Adapter, why)),
            None => Self::on_gpu(canvas).await,
        };
        match on_gpu {
            Err(_) if engine != EngineKind::Gpu && page.takes_pixels() => Ok(on_host()),
            screen => screen,
        }
    }

    pub async fn on_gpu(canvas: HtmlCanvasElement) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let surface = Surface::new(descriptor, wgpu::SurfaceTarget::Canvas(canvas), None, true);
        Ok(Self::Device(Box::new(surface.await?)))
    }

    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Device(surface) => Some(&surface.gpu),
            Self::Host(_) => None,
        }
    }

    /// As much of `pixels` as can be drawn.
    pub fn limit(&self, pixels: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Device(surface) => surface.limit(pixels),
            Self::Host(_) => pixels.map(|side| side.min(8192)),
        }
    }

    /// The time to leave between frames while the generations race.
    pub fn rest(&self) -> Duration {
        match self {
            Self::Device(surface) => surface.rest(),
            Self::Host(presenter) => presenter.frame_interval(),
        }
    }

    /// Returns whether it was drawn.
    pub fn draw(&mut self, frame: &Frame, page: &Page) -> bool {
        match self {
            Self::Device(surface) => surface.draw(frame, || {}).unwrap_or(false),
            Self::Host(presenter) => {
                let [width, height] = frame.pixels;
                page.show(bytemuck::cast_slice(&presenter.draw(frame).pixels), width, height);
                true
            }
        }
    }
}
