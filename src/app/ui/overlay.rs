//! Marks over the torus: its seam, the selection, the ghost, the brush and the minimap's frame.

use egui::{Color32, CursorIcon, Painter, Stroke, StrokeKind, vec2};

use super::{
    explanation,
    style::{ACCENT, colour},
};
use crate::{
    Cells, Rect,
    app::controls::{BRUSHES, Controls, Viewport, actions::Tool},
    view::Projection,
};

const WRAP_EDGE: Color32 = Color32::from_rgba_premultiplied(150, 104, 0, 166);
/// A ghost of more cells is shown by its outline alone.
const DETAILED: u64 = 1 << 20;

/// Turns cells into points.
struct Mapping {
    viewport: Viewport,
    projection: Projection,
    pixels_per_point: f32,
}

impl Mapping {
    fn point(&self, position: [f64; 2]) -> egui::Pos2 {
        self.viewport.point(self.projection.pixel_of(position), self.pixels_per_point)
    }

    fn rect(&self, Rect { x, y, width, height }: Rect) -> egui::Rect {
        egui::Rect::from_min_max(
            self.point([x as f64, y as f64]),
            self.point([x as f64 + width as f64, y as f64 + height as f64]),
        )
    }

    /// `rect` on the copies of the torus that are nearest to `centre`.
    fn copies(&self, rect: Rect, centre: [f64; 2]) -> impl Iterator<Item = egui::Rect> {
        let (width, height) =
            (i64::from(self.projection.size.width()), i64::from(self.projection.size.height()));
        let (x, y) = (
            rect.x + (centre[0] as i64 - rect.x).div_euclid(width) * width,
            rect.y + (centre[1] as i64 - rect.y).div_euclid(height) * height,
        );
        (0..9).map(move |copy| {
            self.rect(Rect {
                x: x + (copy % 3 - 1) * width,
                y: y + (copy / 3 - 1) * height,
                ..rect
            })
        })
    }
}

/// Fills a rectangle for each run of `cells`. `area` says where a run goes.
pub(super) fn paint_cells(
    painter: &Painter,
    cells: &Cells,
    area: impl Fn(Rect) -> egui::Rect,
    ink: impl Fn(u8) -> Color32,
) {
    let mut mesh = egui::Mesh::default();
    for (y, (run, state)) in
        (0..cells.height()).flat_map(|y| cells.runs(y).map(move |run| (y, run))).take(50_000)
    {
        let rect = area(Rect::new(run.start.into(), y.into(), run.len() as u64, 1));
        mesh.add_colored_rect(
            egui::Rect::from_min_size(rect.min, rect.size().max(vec2(1.0, 1.0))),
            ink(state),
        );
    }
    painter.add(mesh);
}

/// Dims all but one copy of each cell, and marks the seam on that copy.
fn wrap_edges(painter: &Painter, mapping: &Mapping, controls: &Controls) -> egui::Rect {
    let (torus, clip, [x, y]) =
        (controls.status.size.rect(), painter.clip_rect(), controls.view.camera.centre);
    let dead = colour(controls.settings.style.palette.dead);
    let corner = [x - torus.width as f64 / 2.0, y - torus.height as f64 / 2.0];
    let centred = Rect { x: corner[0].round() as i64, y: corner[1].round() as i64, ..torus };
    // The plane has no copies, so all beyond its edge is hidden.
    let (once, shade) = if controls.status.size.is_plane() {
        (torus, dead)
    } else {
        (centred, dead.gamma_multiply(0.78))
    };
    let inner = mapping.rect(once).intersect(clip);
    let (above, below) = (clip.with_max_y(inner.top()), clip.with_min_y(inner.bottom()));
    let sides = clip.with_min_y(inner.top()).with_max_y(inner.bottom());
    for outside in [above, below, sides.with_max_x(inner.left()), sides.with_min_x(inner.right())]
        .into_iter()
        .filter(egui::Rect::is_positive)
    {
        painter.rect_filled(outside, 0.0, shade);
    }
    let painter = painter.with_clip_rect(inner.expand(1.0));
    for corner in mapping
        .copies(Rect { width: 0, height: 0, ..torus }, controls.view.camera.centre)
        .step_by(4)
    {
        painter.vline(corner.left(), inner.y_range(), Stroke::new(1.0, WRAP_EDGE));
        painter.hline(inner.x_range(), corner.top(), Stroke::new(1.0, WRAP_EDGE));
    }
    inner
}

/// Frames the minimap, if there is one, and returns its rectangle.
fn minimap(painter: &Painter, controls: &Controls) -> Option<egui::Rect> {
    let (torus, visible) = (controls.status.size.rect(), controls.view.projection().visible());
    let (viewport, projection) = controls.view.minimap_projection()?;
    let (mapping, rect) = (
        Mapping { viewport, projection, pixels_per_point: controls.view.pixels_per_point },
        viewport.rect(controls.view.pixels_per_point),
    );
    painter.rect_stroke(rect, 0.0, Stroke::new(1.5, Color32::from_gray(110)), StrokeKind::Outside);
    let visible = if visible.width < torus.width {
        visible
    } else {
        Rect { x: torus.x, width: torus.width, ..visible }
    };
    let visible = if visible.height < torus.height {
        visible
    } else {
        Rect { y: torus.y, height: torus.height, ..visible }
    };
    for view in mapping.copies(visible, [0.0; 2]) {
        let view = egui::Rect::from_center_size(view.center(), view.size().max(vec2(4.0, 4.0)));
        // The dark edge sets it off from a busy map.
        for (width, ink) in [(4.0, Color32::BLACK), (2.0, ACCENT)] {
            painter.with_clip_rect(rect).rect_stroke(
                view,
                0.0,
                Stroke::new(width, ink),
                StrokeKind::Middle,
            );
        }
    }
    Some(rect)
}

pub(super) fn show(painter: &Painter, controls: &Controls) {
    let minimap = minimap(painter, controls);
    // The minimap is drawn before egui, so the marks must go round it.
    let clip = painter.clip_rect();
    let hole =
        minimap.map_or(egui::Rect::from_min_max(clip.max, clip.max), |rect| rect.expand(1.5));
    let beside = clip.with_min_y(hole.top()).with_max_y(hole.bottom());
    for part in [
        clip.with_max_y(hole.top()),
        beside.with_max_x(hole.left()),
        beside.with_min_x(hole.right()),
        clip.with_min_y(hole.bottom()),
    ] {
        if part.is_positive() {
            marks(&painter.with_clip_rect(part), controls);
        }
    }
    if let Some(position) =
        controls.pointer.position.filter(|&position| controls.is_on_torus(painter.ctx(), position))
    {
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
    let mapping = Mapping {
        viewport: controls.view.viewport,
        projection: controls.view.projection(),
        pixels_per_point: controls.view.pixels_per_point,
    };
    let painter = painter.with_clip_rect(wrap_edges(painter, &mapping, controls));
    explanation::show(&painter, |rect| mapping.rect(rect), controls);
    let outline = |rect: egui::Rect| {
        painter.rect_stroke(rect, 0.0, Stroke::new(1.0, ACCENT), StrokeKind::Outside)
    };
    for rect in controls
        .selection
        .iter()
        .flat_map(|selection| mapping.copies(selection.rect, controls.view.camera.centre))
    {
        painter.rect_filled(rect, 0.0, ACCENT.gamma_multiply(0.16));
        outline(rect);
    }
    let dragged = controls.selection.zip(controls.pointer.moved_by()).map(|(selection, by)| {
        let rect = selection.rect;
        (controls.dragged_cells.as_ref(), Rect { x: rect.x + by[0], y: rect.y + by[1], ..rect })
    });
    let pasted =
        controls.preview.as_ref().zip(controls.preview_corner()).map(|(preview, [x, y])| {
            (Some(preview), Rect::new(x, y, preview.width().into(), preview.height().into()))
        });
    if let Some((preview, whole @ Rect { x, y, .. })) = pasted.or(dragged) {
        for copy in mapping
            .copies(whole, controls.view.camera.centre)
            .filter(|copy| copy.intersects(painter.clip_rect()))
        {
            let shift = copy.min - mapping.rect(whole).min;
            let ink = |state: u8| {
                if controls.status.rule.states() > 2 {
                    colour(controls.settings.style.palette.colour(controls.status.rule, state))
                } else {
                    ACCENT
                }
                .gamma_multiply(0.8)
            };
            if let Some(preview) = preview.filter(|preview| preview.area().cells() <= DETAILED) {
                paint_cells(
                    &painter,
                    preview,
                    |run| mapping.rect(Rect { x: x + run.x, y: y + run.y, ..run }).translate(shift),
                    ink,
                );
            }
            outline(copy.expand(2.0));
        }
    } else if let (Some(position), Tool::Draw, brush @ 2..) =
        (controls.pointer.position, controls.tool, BRUSHES[controls.brush])
        && controls.is_on_torus(painter.ctx(), position)
    {
        let [x, y] = controls.view.cell_under(position).map(|at| at - i64::from((brush - 1) / 2));
        outline(mapping.rect(Rect::new(x, y, brush.into(), brush.into())));
    }
}
