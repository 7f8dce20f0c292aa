//! The scale and its bar, in the corner of the world.

use egui::{Color32, FontId, Painter, Rect, Stroke, pos2, vec2};

use super::style::PANEL;
use crate::{
    app::controls::Controls,
    units::{cells, in_words},
};

/// The height that the scale takes, with its margin.
pub(super) const HEIGHT: f32 = 28.0;
/// The bar is at most so many points long, unless one cell is longer.
const LONGEST_BAR: f64 = 80.0;

/// The largest of 1, 2, 5, 10, 20 and so on that is at most `most`, and at least 1.
fn round_count(most: f64) -> u64 {
    let power = 10u64.pow((most as u64).max(1).ilog10());
    [5 * power, 2 * power].into_iter().find(|&count| count as f64 <= most).unwrap_or(power)
}

pub(super) fn show(painter: &Painter, middle: Rect, controls: &Controls) {
    let zoom = controls.view.camera.zoom;
    let points_per_cell = zoom / f64::from(controls.view.pixels_per_point);
    let count = round_count(LONGEST_BAR / points_per_cell);
    let bar = (count as f64 * points_per_cell) as f32;
    let scale = match zoom {
        0.95..1.05 => "1 pixel to a cell".to_owned(),
        1.0.. => format!("{} pixels to a cell", in_words(zoom)),
        _ => format!("{} cells to a pixel", in_words(1.0 / zoom)),
    };
    let (text, ink) = (format!("{}  ·  {scale}", cells(count)), Color32::from_gray(215));
    let text = painter.layout_no_wrap(text, FontId::proportional(11.0), ink);
    let corner = middle.left_bottom() + vec2(12.0, -HEIGHT);
    let ground = Rect::from_min_size(corner, vec2(bar + text.size().x + 22.0, 20.0));
    let painter = painter.with_clip_rect(middle);
    painter.rect_filled(ground, 4.0, PANEL.gamma_multiply(0.9));
    let (left, y) = (ground.left() + 7.0, ground.center().y);
    painter.hline(left..=left + bar, y + 3.0, Stroke::new(1.0, ink));
    for x in [left, left + bar] {
        painter.vline(x, y - 3.0..=y + 3.5, Stroke::new(1.0, ink));
    }
    painter.galley(pos2(left + bar + 7.0, y - text.size().y / 2.0), text, ink);
}
