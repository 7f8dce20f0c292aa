//! The help overlay.

use egui::{RichText, Ui};

use super::style::{ACCENT, FAINT};
use crate::app::controls::{MENUS, Platform};

const RULES: &str = "In Conway's Life, a live cell with two or three live neighbours survives, and a dead \
    cell with three is born. A torus wraps round at the amber lines, and the plane goes on.";
const MOUSE: &str = "Click or drag to draw, and start on a live cell to erase. The wheel or a pinch \
    zooms; the right or middle button, or two fingers, pan.";
const FINGERS: &str = "Tap or drag to draw, and start on a live cell to erase. Two fingers pan and \
    zoom.\n\nPatterns has famous ones to open or to place, and scenes that start with one tap. Menu has \
    the speed, the tools, the rule, and a link to share.";

pub(super) fn show(ui: &mut Ui, platform: &Platform) {
    if platform.is_touch {
        ui.label(format!("{RULES}\n\n{FINGERS}"));
        return;
    }
    ui.label(format!("{RULES} {MOUSE}"));
    ui.add_space(4.0);
    let layout: &[&[usize]] = match ui.available_width() {
        ..520.0 => &[&[3, 4, 5, 1, 2, 0]],
        ..800.0 => &[&[3, 4, 5], &[1, 2, 0]],
        _ => &[&[3, 0], &[1, 2, 5], &[4]],
    };

    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing = egui::vec2(24.0, 2.0);
    ui.columns(layout.len(), |columns| {
        for (ui, menus) in columns.iter_mut().zip(layout) {
            for (title, entries) in menus.iter().map(|&menu| MENUS[menu]) {
                ui.colored_label(ACCENT, title);
                for entry in
                    entries.iter().copied().flatten().filter(|entry| entry.exists(platform))
                {
                    let keys = RichText::new(entry.keys_text(platform)).color(FAINT);
                    let label = entry.label.trim_end_matches('…');
                    let sides = egui::Sides::new().shrink_left().truncate();
                    sides.show(ui, |ui| ui.label(label), |ui| ui.label(keys));
                }
                ui.add_space(8.0);
            }
        }
    });
}
