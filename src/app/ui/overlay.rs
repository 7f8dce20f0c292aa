//! Draws marks over the world: its edges, the selection, the paste preview, the brush,
//! and the frames of the minimap and the lens.

use egui::{Color32, CursorIcon, Painter, Stroke, StrokeKind, vec2};

use super::{
    edges, explanation,
    mapping::{Mapping, around},
    style::{ACCENT, colour},
};
use crate::{
    Cells, Rect,
    app::controls::{BRUSHES, Controls, PASTE_MODES, Tool},
    life::Blend,
};

/// A preview of more cells than this is shown by its outline alone.
const MOST_DETAILED: u64 = 1 << 20;

/// Fills a rectangle for each run of `cells`, where `area` says that it goes.
pub(super) fn paint_cells(
    painter: &Painter,
    cells: &Cells,
    area: impl Fn(Rect) -> egui::Rect,
    ink: impl Fn(u8) -> Color32,
) {
    let mut mesh = egui::Mesh::default();
    let runs = (0..cells.height()).flat_map(|y| cells.runs(y).map(move |run| (y, run)));
    for (y, (run, state)) in runs.take(50_000) {
        let rect = area(Rect::new(run.start.into(), y.into(), run.len() as u64, 1));
        let size = rect.size().max(vec2(1.0, 1.0));
        mesh.add_colored_rect(egui::Rect::from_min_size(rect.min, size), ink(state));
    }
    painter.add(mesh);
}

/// Frames the minimap, if there is one, and returns its rectangle.
fn minimap(painter: &Painter, controls: &Controls) -> Option<egui::Rect> {
    let (viewport, projection) = controls.view.minimap_projection()?;
    let pixels_per_point = controls.view.pixels_per_point;
    let mapping = Mapping { viewport, projection, pixels_per_point };
    let rect = viewport.rect(pixels_per_point);
    painter.rect_stroke(rect, 0.0, Stroke::new(1.5, Color32::from_gray(110)), StrokeKind::Outside);
    let painter = painter.with_clip_rect(rect);
    for view in mapping.copies(controls.view.visible_once(), [0.0; 2]) {
        let view = egui::Rect::from_center_size(view.center(), view.size().max(vec2(4.0, 4.0)));
        // The dark edge sets it off from a busy map.
        painter.rect_stroke(view, 0.0, Stroke::new(4.0, Color32::BLACK), StrokeKind::Middle);
        painter.rect_stroke(view, 0.0, Stroke::new(2.0, ACCENT), StrokeKind::Middle);
    }
    Some(rect)
}

pub(super) fn show(painter: &Painter, controls: &Controls) {
    // The minimap and the lens are drawn before egui, so the marks must go round them.
    let clip = painter.clip_rect();
    let no_hole = egui::Rect::from_pos(clip.max);
    let hole = minimap(painter, controls).map_or(no_hole, |rect| rect.expand(1.5));
    let lens =
        controls.view.lens.map(|(viewport, _)| viewport.rect(controls.view.pixels_per_point));
    let parts = around(hole, clip).flat_map(|part| {
        around(lens.unwrap_or(no_hole), clip).map(move |beside| beside.intersect(part))
    });
    for part in parts.filter(egui::Rect::is_positive) {
        marks(&painter.with_clip_rect(part), controls);
    }
    if let (Some(lens), Some((viewport, projection))) = (lens, controls.view.lens) {
        if !projection.size.is_torus() {
            let mapping =
                Mapping { viewport, projection, pixels_per_point: controls.view.pixels_per_point };
            edges::show(&painter.with_clip_rect(lens), &mapping, controls);
        }
        painter.rect_stroke(lens, 0.0, Stroke::new(3.0, Color32::BLACK), StrokeKind::Outside);
        painter.rect_stroke(
            lens,
            0.0,
            Stroke::new(1.5, Color32::from_gray(200)),
            StrokeKind::Outside,
        );
    }
    if let Some(position) = controls.hovered(painter.ctx()) {
        painter.ctx().set_cursor_icon(match controls.tool {
            _ if hole.contains(position) => CursorIcon::PointingHand,
            _ if controls.preview.is_some() => CursorIcon::Crosshair,
            Tool::Pan => CursorIcon::Grab,
            Tool::Draw if !controls.can_draw() => CursorIcon::ZoomIn,
            _ if controls.is_on_selection(position) => CursorIcon::Grab,
            _ => CursorIcon::Crosshair,
        });
    }
}

fn marks(painter: &Painter, controls: &Controls) {
    let Controls { view, selection, preview, dragged_cells, .. } = controls;
    let (viewport, pixels_per_point) = (view.viewport, view.pixels_per_point);
    let mapping = Mapping { viewport, projection: view.projection(), pixels_per_point };
    let copies = |rect| mapping.copies(rect, view.camera.centre);
    let painter = painter.with_clip_rect(edges::show(painter, &mapping, controls));
    let outline =
        |rect| painter.rect_stroke(rect, 0.0, Stroke::new(1.0, ACCENT), StrokeKind::Outside);
    explanation::show(&painter, |rect| mapping.rect(rect), controls);
    for rect in selection.iter().flat_map(|selection| copies(selection.rect)) {
        painter.rect_filled(rect, 0.0, ACCENT.gamma_multiply(0.16));
        outline(rect);
    }

    let dragged = selection.zip(controls.pointer.moved_by()).map(|(from, by)| from.rect.moved(by));
    if let Some(whole) = controls.preview_rect().or(dragged) {
        let cells = preview.as_ref().map(|preview| &preview.cells).or(dragged_cells.as_ref());
        let (rule, palette) = (controls.status.rule, controls.palette());
        let ink =
            |state| if rule.states() > 2 { colour(palette.colour(rule, state)) } else { ACCENT };
        for copy in copies(whole).filter(|copy| copy.intersects(painter.clip_rect())) {
            if preview.is_some() && PASTE_MODES[controls.paste_mode].2 == Blend::Replace {
                painter.rect_filled(copy, 0.0, colour(palette.dead).gamma_multiply(0.85));
            }
            let shift = copy.min - mapping.rect(whole).min;
            let area = |run: Rect| mapping.rect(run.moved([whole.x, whole.y])).translate(shift);
            if let Some(cells) = cells.filter(|cells| cells.area().cells() <= MOST_DETAILED) {
                paint_cells(&painter, cells, area, |state| ink(state).gamma_multiply(0.8));
            }
            outline(copy.expand(2.0));
        }
    } else if let (Tool::Draw, brush @ 2..) = (controls.tool, BRUSHES[controls.brush])
        && let Some(position) = controls.hovered(painter.ctx())
    {
        let [x, y] = view.cell_under(position).map(|at| at - i64::from((brush - 1) / 2));
        outline(mapping.rect(Rect::new(x, y, brush.into(), brush.into())));
    }
}
