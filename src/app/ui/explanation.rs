//! Marks each cell with its number of live neighbours and what happens to it, beside the rule in
//! words.

use egui::{Align2, Color32, FontId, Painter, Sense, Stroke, StrokeKind, vec2};

use super::style::{card, close_in_corner, colour, footnote, is_narrow};
use crate::{
    Rect,
    app::{
        controls::Controls,
        explanation::{Explanation, Outcome},
        status::Status,
    },
    palette::Palette,
};

/// Draws a cell's outcome over the whole of its `rect`, and returns the colour for its number. The
/// shapes differ as well as the colours: a cell to be born is hollow, and one to die is round.
fn mark(painter: &Painter, rect: egui::Rect, outcome: Outcome, palette: Palette) -> Color32 {
    let inner = rect.shrink(rect.width() / 16.0 + 0.5);
    let ink = colour(outcome.colour());
    let rounding = match outcome {
        Outcome::StaysDead | Outcome::Fades => return ink,
        Outcome::Born => {
            let stroke = Stroke::new(rect.width() / 10.0, ink);
            painter.rect_stroke(inner, 0.0, stroke, StrokeKind::Inside);
            return colour(palette.alive);
        }
        Outcome::Survives => 0.0,
        Outcome::Lonely | Outcome::Crowded | Outcome::Dies => inner.width() / 2.0,
    };
    painter.rect_filled(inner, rounding, ink);
    Color32::WHITE
}

/// An endless world has only the cells that differ from empty space, and those have a rule of their own.
fn explanation_for(&Status { size, rule, generation, .. }: &Status) -> Explanation {
    Explanation::of(if size.is_endless() { rule.on_plane(generation) } else { rule })
}

/// `place` says where some cells are drawn.
pub(super) fn show(painter: &Painter, place: impl Fn(Rect) -> egui::Rect, controls: &Controls) {
    let is_wanted = controls.view.explains && controls.view.is_close();
    let wanted = controls.status.visible_cells.as_ref().filter(|_| is_wanted);
    let Some(visible_cells) = wanted else { return };
    let status = &controls.status;
    let explanation = explanation_for(status);
    if !explanation.has_outcomes() {
        return;
    }
    let visible = controls.view.projection().visible();
    let [right, bottom] = visible.end();
    for (x, y) in (visible.y..bottom).flat_map(|y| (visible.x..right).map(move |x| (x, y))) {
        let Some(states) = visible_cells.around(x, y) else { continue };
        let (count, outcome) = explanation.outcome(states);
        let is_background = states.iter().all(|&state| state == 1)
            && status.rule.has_live_background(status.size, status.generation);
        let is_plain = is_background
            || outcome == Outcome::Fades
            || (count, outcome) == (0, Outcome::StaysDead);
        let rect = place(Rect::new(x, y, 1, 1));
        if is_plain || !painter.clip_rect().intersects(rect) {
            continue;
        }
        let ink = mark(painter, rect, outcome, controls.palette());
        // Each size of text takes room in a texture, so the zoom must not make ever new ones.
        let points =
            (0.6 / controls.view.projection().stride) as f32 / controls.view.pixels_per_point;
        let font = FontId::proportional(2f32.powf((points.log2() * 4.0).round() / 4.0).min(64.0));
        painter.text(rect.center(), Align2::CENTER_CENTER, count, font, ink);
    }
}

pub(super) fn show_legend(context: &egui::Context, middle: egui::Rect, controls: &Controls) {
    if !controls.view.explains {
        return;
    }
    let (explanation, palette) = (explanation_for(&controls.status), controls.palette());
    let captions = [
        (Outcome::Born, "will be born"),
        (Outcome::Survives, "will survive"),
        (Outcome::Lonely, "will die of loneliness"),
        (Outcome::Crowded, "will die of crowding"),
        (Outcome::Dies, "will die"),
    ];
    let area = egui::Area::new(egui::Id::unique("fates"))
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(middle.right_top() + vec2(-12.0, 12.0));
    let contents = |ui: &mut egui::Ui| {
        ui.set_max_width(if is_narrow(context) { 170.0 } else { 230.0 });
        ui.spacing_mut().interact_size.y = 18.0;
        ui.strong("Why cells live or die");
        ui.expand_to_include_x(ui.max_rect().right());
        if close_in_corner(ui, controls) {
            controls.defer(|controls| controls.view.explains = false);
        }
        ui.label(explanation.in_words());
        if !explanation.has_outcomes() {
            return;
        } else if !controls.view.is_close() {
            ui.weak("Zoom in to see each cell's fate.");
            return;
        }
        for (outcome, caption) in captions.into_iter().filter(|entry| explanation.allows(entry.0)) {
            ui.horizontal(|ui| {
                let (response, painter) = ui.allocate_painter(vec2(18.0, 18.0), Sense::hover());
                let ground = if outcome == Outcome::Born { palette.dead } else { palette.alive };
                painter.rect_filled(response.rect, 0.0, colour(ground));
                mark(&painter, response.rect, outcome, palette);
                ui.label(caption);
            });
        }
        footnote(ui, "A number counts a cell's live neighbours.");
    };
    // On a phone it must leave most of the cells in view.
    let height =
        if is_narrow(context) { middle.height() / 3.0 } else { (middle.height() - 48.0).max(0.0) };
    let scrolled = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    area.show(context, |ui| card().show(ui, |ui| scrolled.show(ui, contents)));
}
