//! Draws the edges of the world, so that one sees how they are joined.
//!
//! As in a topologist's diagram, two edges that are joined have one colour, and arrows that lie on each other
//! once they are glued. A dead edge is a grey wall.

use egui::{Color32, Painter, Pos2, Stroke, Vec2};

use super::{
    mapping::{Mapping, around},
    style::colour,
};
use crate::{Rect, Size, app::controls::Controls, life::Surface, palette::mix};

const WRAP: Color32 = Color32::from_rgba_premultiplied(150, 104, 0, 166);
const WALL: Color32 = Color32::from_gray(130);
/// The colours of the top edge and of the right one.
const JOINS: [Color32; 2] = [Color32::from_rgb(230, 159, 0), Color32::from_rgb(86, 180, 233)];

/// Dims all but one copy of each cell, and marks where the torus wraps. Returns the bright part.
fn of_torus(painter: &Painter, mapping: &Mapping, controls: &Controls) -> egui::Rect {
    let (torus, [x, y]) = (controls.status.size.rect(), controls.view.camera.centre);
    let corner = [x - torus.width as f64 / 2.0, y - torus.height as f64 / 2.0];
    let centred = Rect { x: corner[0].round() as i64, y: corner[1].round() as i64, ..torus };
    let bright = mapping.rect(centred).intersect(painter.clip_rect());
    for outside in around(bright, painter.clip_rect()) {
        painter.rect_filled(outside, 0.0, colour(controls.palette().dead).gamma_multiply(0.78));
    }
    let painter = painter.with_clip_rect(bright.expand(1.0));
    for corner in mapping.copies(Rect { width: 0, height: 0, ..torus }, [x, y]).step_by(4) {
        painter.vline(corner.left(), bright.y_range(), Stroke::new(1.0, WRAP));
        painter.hline(bright.x_range(), corner.top(), Stroke::new(1.0, WRAP));
    }
    bright
}

/// Draws so many `heads` of an arrow that points one `way`.
fn arrow(painter: &Painter, at: Pos2, way: Vec2, heads: usize, ink: Color32) {
    for head in 0..heads {
        let tip = at + way * (3.0 - 6.0 * head as f32);
        let ends = [way.rot90(), -way.rot90()].map(|side| tip + (side - way) * 6.0);
        painter.line(vec![ends[0], tip, ends[1]], Stroke::new(2.0, ink));
    }
}

/// The cell just beyond the top edge (`pair` 0) or the right one, so far `along` it.
fn beyond(size: Size, pair: usize, along: i64) -> [i64; 2] {
    [[along, -1], [size.width().into(), along]][pair]
}

/// Draws the arrows of a world that has an end. `ways` has the way out through the edge of each `pair`, and
/// that through its partner.
fn arrows(painter: &Painter, mapping: &Mapping, size: Size, pair: usize, ways: [Vec2; 2]) {
    let whole = size.rect();
    let place = |[x, y]: [i64; 2], way: Vec2| {
        let cell = mapping.rect(Rect::new(whole.x + x, whole.y + y, 1, 1));
        cell.center() + way * cell.size() / 2.0
    };
    let is_mirrored = match size.surface() {
        Surface::Klein { axis, .. } => usize::from(axis) == pair,
        surface => surface == Surface::Cross,
    };
    for quarter in 1..4 {
        let [x, y] = beyond(size, pair, [whole.width, whole.height][pair] as i64 * quarter / 4);
        let Some((across, down)) = size.cell_at(x, y) else { continue };
        // The middle arrow is doubled, so that a shift shows.
        let heads = if quarter == 2 { 2 } else { 1 };
        let [own, partners] = ways.map(|out| out.rot90().abs());
        arrow(painter, place([x, y], -ways[0]), own, heads, JOINS[pair]);
        let way = if is_mirrored { -partners } else { partners };
        arrow(painter, place([across.into(), down.into()], ways[1]), way, heads, JOINS[pair]);
    }
}

/// Hides or dims what lies beyond the edges, and draws those. Returns the part that is left in view.
pub(super) fn show(painter: &Painter, mapping: &Mapping, controls: &Controls) -> egui::Rect {
    let (size, palette) = (controls.status.size, controls.palette());
    if size.is_torus() {
        return of_torus(painter, mapping, controls);
    }
    let whole = mapping.rect(controls.status.reach());
    let visible = whole.intersect(painter.clip_rect());
    let hidden = colour(mix(palette.dead, [128; 3], 0.14));
    if !visible.is_positive() {
        painter.rect_filled(painter.clip_rect(), 0.0, hidden);
    }
    for outside in around(visible, painter.clip_rect()) {
        painter.rect_filled(outside, 0.0, hidden);
    }
    let partners = if size.surface() == Surface::Sphere {
        [Vec2::LEFT, Vec2::DOWN]
    } else {
        [Vec2::DOWN, Vec2::LEFT]
    };
    for (pair, ways) in
        [[Vec2::UP, partners[0]], [Vec2::RIGHT, partners[1]]].into_iter().enumerate()
    {
        let is_joined = match size.surface() {
            Surface::Plane | Surface::Bounded => false,
            Surface::Tube { axis, wraps, .. } => wraps && usize::from(axis) != pair,
            _ => true,
        };
        for out in ways {
            let frame = whole.expand(1.0);
            let (middle, half) =
                (frame.center() + out * frame.size() / 2.0, out.rot90().abs() * frame.size() / 2.0);
            let ink = if is_joined { JOINS[pair] } else { WALL };
            painter.line_segment([middle - half, middle + half], Stroke::new(2.0, ink));
            if is_joined && size.is_endless() {
                let along = out.rot90().abs();
                arrow(painter, middle + along * (visible.center() - middle), along, 1, ink);
            }
        }
        if is_joined && !size.is_endless() {
            arrows(painter, mapping, size, pair, ways);
        }
    }
    visible
}
