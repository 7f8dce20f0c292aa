//! Puts frames in a native window: through a GPU, or as plain pixels where there is none.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use winit::{event_loop::ActiveEventLoop, window::Window};

use super::surface::Surface;
use crate::{
    Error, ErrorKind, Options, Result,
    app::presenter::{Frame, RasterPresenter},
    engine::gpu::Gpu,
};

type Pixels = softbuffer::Surface<Arc<Window>, Arc<Window>>;

pub(super) enum Screen {
    Device(Box<Surface>),
    Host(Box<Pixels>, RasterPresenter),
}

/// What became of a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Drawn {
    Shown,
    /// The window had nothing to draw on, or its device is lost.
    Skipped,
    /// To draw it might have cost the device, and the cells with it.
    ShortOfMemory,
}

fn refused(error: softbuffer::SoftBufferError) -> Error {
    Error::new(ErrorKind::Adapter, format!("cannot draw on this display: {error}"))
}

impl Screen {
    /// A software adapter draws far more slowly than the host, so it is used only if it was asked for.
    pub fn new(window: &Arc<Window>, events: &ActiveEventLoop, options: &Options) -> Result<Self> {
        let display = Box::new(events.owned_display_handle());
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        let insists = options.insists_on_gpu();
        let surface =
            Surface::new(descriptor, window.clone().into(), options.adapter.as_deref(), insists);
        match pollster::block_on(surface) {
            Ok(surface) => return Ok(Self::Device(Box::new(surface))),
            Err(error) if insists => return Err(error),
            Err(error) => log::info!("drawing on the CPU: {error}"),
        }
        let context = softbuffer::Context::new(window.clone()).map_err(refused)?;
        let pixels = Pixels::new(&context, window.clone()).map_err(refused)?;
        Ok(Self::Host(Box::new(pixels), RasterPresenter::default()))
    }

    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Device(surface) => Some(&surface.gpu),
            Self::Host(..) => None,
        }
    }

    /// As much of `pixels` as can be drawn.
    pub fn limit(&self, pixels: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Device(surface) => surface.limit(pixels),
            Self::Host(..) => pixels,
        }
    }

    /// The time to leave between frames while the generations race.
    pub fn rest(&self) -> Duration {
        match self {
            Self::Device(surface) => surface.rest(),
            Self::Host(_, presenter) => presenter.frame_interval(),
        }
    }

    /// Telling the `window` of each frame lets Wayland hold back redraws while it is hidden.
    /// Otherwise the driver would block this thread until it was shown again.
    pub fn draw(&mut self, frame: &Frame, window: &Window) -> Result<Drawn> {
        let [Some(width), Some(height)] = frame.pixels.map(NonZeroU32::new) else {
            return Ok(Drawn::Skipped);
        };
        match self {
            Self::Device(surface) if !surface.gpu.has_spare_memory() => Ok(Drawn::ShortOfMemory),
            // The caller finds a failed device, and replaces it.
            Self::Device(surface) => match surface.draw(frame, || window.pre_present_notify()) {
                Ok(true) => Ok(Drawn::Shown),
                Ok(false) | Err(_) => Ok(Drawn::Skipped),
            },
            Self::Host(pixels, presenter) => {
                pixels.resize(width, height).map_err(refused)?;
                let mut buffer = pixels.buffer_mut().map_err(refused)?;
                for (to, from) in buffer.iter_mut().zip(&presenter.draw(frame).pixels) {
                    // Red is the lowest byte of one, and the third of the other.
                    *to = from.swap_bytes() >> 8;
                }
                window.pre_present_notify();
                buffer.present().map_err(refused)?;
                Ok(Drawn::Shown)
            }
        }
    }
}
