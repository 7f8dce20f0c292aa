//! Lays out the minimap and the lens over the world, and says what to draw in each of the three.

use egui::{Pos2, vec2};

use super::view::{View, Viewport};
use crate::{
    app::status::Status,
    view::{Camera, Layer, LayerContent, MapSpec, Projection, Style, Window},
};

/// The lens is so many points wide, and shows each cell so many points wide.
const LENS_SIDE: f32 = 180.0;
const LENS_ZOOM: f32 = 3.0;
/// The points between the pointer and the nearest corner of the lens.
const LENS_GAP: f32 = 18.0;

impl View {
    /// Places the minimap in the `middle` of a frame of `target` pixels, and the lens by the `pointer`.
    pub(super) fn place_insets(
        &mut self,
        middle: egui::Rect,
        target: [u32; 2],
        pointer: Option<Pos2>,
    ) {
        let viewport = |rect| Viewport::of(rect, self.pixels_per_point, target);
        let minimap = self.room_for_minimap(middle);
        let pointer = pointer.filter(|&at| !minimap.is_some_and(|minimap| minimap.contains(at)));
        self.minimap = minimap.map(viewport);
        self.lens = pointer.and_then(|pointer| {
            let viewport = viewport(self.room_for_lens(middle, pointer)?);
            let centre = self.cell_under(pointer).map(|at| at as f64 + 0.5);
            let zoom = (LENS_ZOOM * self.pixels_per_point).round().into();
            Some((viewport, Camera { centre, zoom }.project(self.size, viewport.pixels)))
        });
    }

    /// The lens goes above the pointer and to its right, where there is room.
    fn room_for_lens(&self, middle: egui::Rect, pointer: Pos2) -> Option<egui::Rect> {
        if !self.shows_lens || self.projection().is_zoomed_in() || self.is_moving() {
            return None;
        }
        let beside = |way: egui::Vec2| {
            let centre = pointer + way * (LENS_GAP + LENS_SIDE / 2.0);
            egui::Rect::from_center_size(centre, vec2(LENS_SIDE, LENS_SIDE))
        };
        let places = [vec2(1.0, -1.0), vec2(-1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
        places.map(beside).into_iter().find(|&rect| middle.contains_rect(rect))
    }

    /// The minimap goes in a corner, unless the whole torus is in view. The plane has none.
    fn room_for_minimap(&self, middle: egui::Rect) -> Option<egui::Rect> {
        if self.size.is_endless() {
            return None;
        }
        let (torus, visible) = (self.size.rect(), self.projection().visible());
        let side = if middle.width() < 720.0 { 84.0 } else { 150.0 };
        let scale = side / torus.width.max(torus.height) as f32;
        let extent = (vec2(torus.width as f32, torus.height as f32) * scale).max(vec2(6.0, 6.0));
        let rect = egui::Rect::from_min_size(middle.max - extent - vec2(12.0, 12.0), extent);
        let hides_some =
            visible.width * 50 < torus.width * 49 || visible.height * 50 < torus.height * 49;
        let is_wanted = self.shows_minimap && hides_some;
        (is_wanted && middle.contains_rect(rect)).then_some(rect)
    }

    pub fn minimap_projection(&self) -> Option<(Viewport, Projection)> {
        let (viewport, rect) = (self.minimap?, self.size.rect());
        let longer_side = viewport.pixels[0].max(viewport.pixels[1]);
        let zoom = f64::from(longer_side) / rect.width.max(rect.height) as f64;
        let camera = Camera { zoom, ..Camera::fitting(rect, viewport.pixels, 1.0) };
        Some((viewport, camera.project(self.size, viewport.pixels)))
    }

    /// The lens. Until the cells under the pointer have been read, it goes on showing the last ones.
    fn lens_for(&self, status: &Status) -> Option<(Viewport, Projection)> {
        let (viewport, projection) = self.lens?;
        let Some(MapSpec { chart, window, .. }) = status.lens.as_ref().map(|map| map.spec) else {
            return self.lens;
        };
        if window.covers(&Window::around(&projection.on(chart), status.rule, 0.0)) {
            return self.lens;
        }
        let centre = [0, 1].map(|axis| chart.origin[axis] as f64 + window.middle(self.size)[axis]);
        let camera = Camera { centre, zoom: 1.0 / projection.stride };
        Some((viewport, camera.project(self.size, viewport.pixels)))
    }

    /// What to draw beneath the panels: the world, the minimap and the lens.
    pub fn layers(&self, status: &Status, style: Style) -> Vec<Layer> {
        if !self.is_placed || status.size != self.size {
            return Vec::new();
        }
        let world = (self.viewport, self.projection());
        let cells = status.cell_buffers.clone().map(LayerContent::Cells);
        let parts = [
            (Some(world), status.layer_content(&world.1, style), self.grid_lines),
            (self.minimap_projection(), status.minimap.clone().map(LayerContent::Map), false),
            (self.lens_for(status), cells.or(status.lens.clone().map(LayerContent::Map)), false),
        ];
        let (palette, generation) = (style.palette.for_rule(status.rule), status.generation);
        let layer =
            |(place, subject, grid_lines): (Option<(Viewport, Projection)>, Option<_>, _)| {
                let (Viewport { corner: first_pixel, .. }, projection) = place?;
                Some(Layer {
                    subject: subject?,
                    projection,
                    first_pixel,
                    palette,
                    grid_lines,
                    generation,
                })
            };
        parts.into_iter().filter_map(layer).collect()
    }
}
