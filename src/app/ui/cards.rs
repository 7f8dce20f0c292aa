//! The cards that say what one is looking at: the welcome, and the caption of the largest soup.

use egui::{Align2, Color32, Id, RichText, Sense, Ui, vec2};

use super::{
    icons::Icon,
    style::{ACCENT, button_row, card, close_in_corner, footnote, tooltip},
};
use crate::{
    app::{commands::Command, controls::Controls, scenes::Scene},
    units::in_words,
};

const SENTENCE: &str = "Conway's Game of Life, from a single glider to billions of cells.";

fn welcome(ui: &mut Ui, controls: &Controls) {
    let is_roomy = ui.available_width() > 400.0;
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        ui.horizontal(|ui| {
            let (logo, painter) = ui.allocate_painter(vec2(18.0, 24.0), Sense::hover());
            Icon::Glider.paint(&painter, logo.rect.center(), ACCENT);
            ui.label(RichText::new("teralife").size(24.0).color(Color32::WHITE));
        });
    });
    ui.label(SENTENCE);
    let how = if controls.platform.is_touch {
        "Tap to draw, or try"
    } else {
        "Click to draw and press G to start, or try"
    };
    button_row(ui, |ui| {
        ui.weak(how);
        // The last scene is the one that is showing.
        for (scene, name, about) in Scene::ALL.into_iter().take(if is_roomy { 2 } else { 1 }) {
            if tooltip(ui.button(name), about, controls).clicked() {
                controls.submit(Command::Scene(scene));
            }
        }
    });
    if close_in_corner(ui, controls) {
        controls.defer(|controls| controls.shows_welcome = false);
    }
}

/// Returns the part of the `middle` that lies below it.
pub(super) fn show_welcome(
    context: &egui::Context,
    middle: egui::Rect,
    controls: &Controls,
) -> egui::Rect {
    if !controls.shows_welcome
        || controls.dialog.is_some()
        || controls.view.is_narrow && controls.panel.is_some()
    {
        return middle;
    }
    let width = (middle.width() - 42.0).clamp(60.0, 490.0);
    let corner = middle.center_top() + vec2(-width / 2.0 - 13.0, 8.0);
    let shown = egui::Area::new(Id::unique("welcome"))
        .pivot(Align2::LEFT_TOP)
        .fixed_pos(corner)
        .show(context, |ui| {
            card().inner_margin(egui::Margin::symmetric(12, 9)).show(ui, |ui| {
                ui.set_width(width);
                welcome(ui, controls);
            })
        });
    middle.with_min_y(shown.response.rect.bottom() - 6.0)
}

/// Gives the size and the rate of the largest soup in plain words.
pub(super) fn caption(ui: &mut Ui, controls: &Controls) {
    let (cells, rate) = (controls.status.size.cells() as f64, controls.status.rate);
    ui.set_width(ui.available_width().min(330.0));
    ui.label(RichText::new(format!("{} cells", in_words(cells))).size(20.0).color(Color32::WHITE));
    if rate > 0.0 {
        ui.label(format!("Every one is updated {} times a second.", in_words(rate)));
    }
    if controls.settings.style.activity && !controls.view.projection().is_zoomed_in() {
        footnote(ui, "Bright places are still changing. Zoom in to see their cells.");
    }
    if close_in_corner(ui, controls) {
        controls.defer(|controls| controls.shows_caption = false);
    }
}
