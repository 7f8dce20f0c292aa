//! Shows frames through a GPU, or as plain pixels where there is none.
//!
//! Each platform adds its own `new` and `draw`.

use std::{sync::Arc, time::Duration};

use super::surface::Surface;
use crate::{app::presenter::RasterPresenter, engine::gpu::Gpu};

/// `Target` is what takes the platform's plain pixels.
pub(super) enum Screen<Target> {
    Device(Box<Surface>),
    Host(Target, RasterPresenter),
}

impl<Target> Screen<Target> {
    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Device(surface) => Some(&surface.gpu),
            Self::Host(..) => None,
        }
    }

    /// Clamps a size in pixels to the largest that can be drawn.
    pub fn limit(&self, pixels: [u32; 2]) -> [u32; 2] {
        let longest = match self.gpu() {
            Some(gpu) => gpu.device.limits().max_texture_dimension_2d,
            None if cfg!(target_arch = "wasm32") => 8192,
            None => u32::MAX,
        };
        pixels.map(|side| side.min(longest))
    }

    /// The time to leave between frames while the universe runs at full speed.
    pub fn frame_interval(&self) -> Duration {
        match self {
            Self::Device(surface) => surface.presenter.frame_interval(),
            Self::Host(_, presenter) => presenter.frame_interval(),
        }
    }
}
