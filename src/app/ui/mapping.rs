//! Says where cells are on the screen, for the marks that are drawn over them.

use crate::{Rect, app::controls::Viewport, view::Projection};

/// Turns positions of cells into points on the screen.
pub(super) struct Mapping {
    pub viewport: Viewport,
    pub projection: Projection,
    pub pixels_per_point: f32,
}

impl Mapping {
    pub fn rect(&self, Rect { x, y, width, height }: Rect) -> egui::Rect {
        let point = |at| self.viewport.point(self.projection.pixel_of(at), self.pixels_per_point);
        let (x, y) = (x as f64, y as f64);
        egui::Rect::from_min_max(point([x, y]), point([x + width as f64, y + height as f64]))
    }

    /// Where `rect` lies on the nine copies of the torus that are nearest to `centre`. Any other
    /// surface has just one.
    pub fn copies(&self, rect: Rect, centre: [f64; 2]) -> impl Iterator<Item = egui::Rect> {
        let size = self.projection.size;
        let (width, height) = (i64::from(size.width()), i64::from(size.height()));
        let left = (centre[0] as i64).saturating_sub(rect.x).div_euclid(width) - 1;
        let top = (centre[1] as i64).saturating_sub(rect.y).div_euclid(height) - 1;
        let shift = move |copy: i64| [(left + copy % 3) * width, (top + copy / 3) * height];
        let placed = move |copy| if size.is_torus() { rect.moved(shift(copy)) } else { rect };
        (0..if size.is_torus() { 9 } else { 1 }).map(move |copy| self.rect(placed(copy)))
    }
}

/// The parts of `outer` that lie above, below and on each side of `hole`.
pub(super) fn around(hole: egui::Rect, outer: egui::Rect) -> impl Iterator<Item = egui::Rect> {
    let (above, below) = (outer.with_max_y(hole.top()), outer.with_min_y(hole.bottom()));
    let beside = outer.with_min_y(hole.top()).with_max_y(hole.bottom());
    let parts = [above, below, beside.with_max_x(hole.left()), beside.with_min_x(hole.right())];
    parts.into_iter().filter(egui::Rect::is_positive)
}
