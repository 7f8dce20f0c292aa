//! The help overlay.

use egui::{RichText, Ui};

use super::{ACCENT, FAINT};
use crate::app::actions::MENUS;

pub(super) fn show(ui: &mut Ui, web: bool) -> bool {
    ui.label(
        "In Conway's Life, a live cell with two or three live neighbours survives, and a dead cell with three is born. \
         The edges wrap round, at the amber lines. Click or drag to draw, and start on a live cell to erase. \
         The wheel or a pinch zooms; the right or middle button, or two fingers, pan.",
    );
    ui.add_space(4.0);
    let layout: &[&[usize]] = match ui.available_width() {
        ..520.0 => &[&[2, 3, 4, 1, 0]],
        ..800.0 => &[&[2, 3, 4], &[1, 0]],
        _ => &[&[2, 0], &[1, 4], &[3]],
    };
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) =
        (16.0, egui::vec2(24.0, 2.0));
    ui.columns(layout.len(), |columns| {
        for (ui, menus) in columns.iter_mut().zip(layout) {
            for (title, entries) in menus.iter().map(|&menu| MENUS[menu]) {
                ui.label(RichText::new(title).color(ACCENT));
                for entry in entries.iter().filter(|entry| !entry.keys(web).is_empty()) {
                    let keys = RichText::new(entry.keys_text(web)).color(FAINT);
                    egui::Sides::new().show(
                        ui,
                        |ui| ui.label(entry.label.trim_end_matches('…')),
                        |ui| ui.label(keys),
                    );
                }
                ui.add_space(8.0);
            }
        }
    });
    true
}
