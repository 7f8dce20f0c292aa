//! What a frame shows beneath its interface.

use super::{CellBuffers, Projection, ShadedMap, packed};
use crate::{Rect, palette::Palette};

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
    /// The generation of the cells, if they are drawn from the engine's buffers.
    pub generation: u64,
}

impl Layer {
    /// The view of the grid in which the subject lies.
    pub(super) fn projection_of_grid(&self) -> Projection {
        match &self.subject {
            LayerContent::Cells(_) => self.projection,
            LayerContent::Map(map) => self.projection.on(map.spec.chart),
        }
    }

    /// The packed colours of the grid lines and of every tenth one. They fade in as the cells grow.
    pub(super) fn lines(&self) -> [u32; 2] {
        let colour = |first_zoom: f64, strongest: f64| {
            let share = ((1.0 / self.projection.stride - first_zoom) / 8.0).clamp(0.0, 1.0);
            let opacity = if self.grid_lines { share * strongest } else { 0.0 };
            packed(self.palette.grid(), opacity as u8)
        };
        [colour(4.0, 85.0), colour(2.0, 210.0)]
    }

    /// What to add to a column and to a row of the torus, so that Golly's coordinate of a multiple of
    /// ten is one too.
    pub(super) fn tens(&self) -> [u32; 2] {
        let Rect { x, y, .. } = self.projection.size.rect();
        [x, y].map(|first| first.rem_euclid(10) as u32)
    }
}
