//! Turns a frame into pixels: on a GPU, or on the host where there is none.

mod device;
mod raster;

use std::sync::Arc;

pub(crate) use device::DevicePresenter;
pub(crate) use raster::RasterPresenter;

use crate::{palette::Palette, view::Layer};

/// All that a frame shows. It stands by itself, so frames may be left undrawn.
pub(crate) struct Frame {
    pub pixels: [u32; 2],
    pub pixels_per_point: f32,
    pub palette: Palette,
    /// The torus and the minimap.
    pub layers: Vec<Layer>,
    /// egui's triangles, which go on top, and the only texture that they use.
    pub interface: Vec<egui::ClippedPrimitive>,
    pub font: Arc<egui::ColorImage>,
}
