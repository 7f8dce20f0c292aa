//! Puts frames in a native window. Without a GPU, softbuffer takes the pixels.

use std::{num::NonZeroU32, sync::Arc};

use winit::{event_loop::ActiveEventLoop, window::Window};

use crate::{
    Error, ErrorKind, Options, Result,
    app::presenter::{Frame, RasterPresenter},
    platform::surface::Surface,
};

type Pixels = softbuffer::Surface<Arc<Window>, Arc<Window>>;

pub(super) type Screen = crate::platform::screen::Screen<Box<Pixels>>;

/// What became of a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Drawn {
    Shown,
    /// The window had nothing to draw on, or its device is lost.
    Skipped,
    /// Drawing was skipped, because a refused allocation would lose the device and its cells.
    ShortOfMemory,
}

fn refused(error: softbuffer::SoftBufferError) -> Error {
    Error::new(ErrorKind::Adapter, format!("cannot draw on this display: {error}"))
}

impl Screen {
    /// A software adapter is used only if it was asked for, since the CPU presenter is far faster.
    pub fn new(window: &Arc<Window>, events: &ActiveEventLoop, options: &Options) -> Result<Self> {
        let display = Box::new(events.owned_display_handle());
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        let insists = options.requires_gpu();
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

    /// Telling the `window` of each frame lets Wayland hold back redraws while it is hidden.
    /// Otherwise the driver would block this thread until it was shown again.
    pub(super) fn draw(&mut self, frame: &Frame, window: &Window) -> Result<Drawn> {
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
                    // The raster has 0xAABBGGRR, and softbuffer takes 0x00RRGGBB.
                    *to = from.swap_bytes() >> 8;
                }
                window.pre_present_notify();
                buffer.present().map_err(refused)?;
                Ok(Drawn::Shown)
            }
        }
    }
}
