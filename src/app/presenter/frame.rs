//! What a presenter is given to draw.

use std::sync::Arc;

use crate::{palette::Palette, view::Layer};

/// Everything that a frame shows. It does not depend on earlier frames, so any may be skipped.
pub(crate) struct Frame {
    pub pixels: [u32; 2],
    pub pixels_per_point: f32,
    pub palette: Palette,
    pub layers: Vec<Layer>,
    /// egui's triangles go on top, and the font is the only texture that they use.
    pub interface: Vec<egui::ClippedPrimitive>,
    pub font: Arc<egui::ColorImage>,
}
