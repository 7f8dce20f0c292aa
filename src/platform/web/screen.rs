//! Puts frames on a canvas. Without WebGPU, the page copies the pixels to a 2D context.

use web_sys::HtmlCanvasElement;

use super::Page;
use crate::{
    EngineKind, Error, ErrorKind, Result,
    app::presenter::{Frame, RasterPresenter},
    platform::surface::Surface,
};

pub(super) type Screen = crate::platform::screen::Screen<Page>;

impl Screen {
    /// A canvas keeps its first kind of context, so an earlier mount may have made the choice.
    pub async fn new(
        canvas: HtmlCanvasElement,
        page: &Page,
        engine: EngineKind,
        why_no_gpu: Option<String>,
    ) -> Result<Self> {
        let on_host = || Self::Host(page.clone(), RasterPresenter::default());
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

    /// Returns whether it was drawn.
    pub fn draw(&mut self, frame: &Frame) -> bool {
        match self {
            Self::Device(surface) => surface.draw(frame, || {}).unwrap_or(false),
            Self::Host(page, presenter) => {
                let [width, height] = frame.pixels;
                page.show(bytemuck::cast_slice(&presenter.draw(frame).pixels), width, height);
                true
            }
        }
    }
}
