//! What a presenter is given to draw.

use std::sync::Arc;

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
