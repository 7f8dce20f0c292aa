//! What a frame shows beneath its interface.

use super::{CellBuffers, Projection, ShadedMap, packed};
use crate::palette::Palette;

#[derive(Clone)]
pub(crate) enum LayerContent {
    /// The engine's own buffers.
    Cells(CellBuffers),
    Map(ShadedMap),
}

/// Something to draw in a rectangle of the target.
#[derive(Clone)]
pub(crate) struct Layer {
    pub subject: LayerContent,
    pub projection: Projection,
    pub first_pixel: [u32; 2],
    pub palette: Palette,
    pub grid_lines: bool,
}

impl Layer {
    /// The packed colour of the grid lines, which fade in between 4 and 12 pixels a cell.
    pub(super) fn lines(&self) -> u32 {
        let share = ((1.0 / self.projection.stride - 4.0) / 8.0).clamp(0.0, 1.0);
        let opacity = if self.grid_lines { share * 200.0 } else { 0.0 };
        packed(self.palette.grid(), opacity as u8)
    }
}
