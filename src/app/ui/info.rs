//! Shows what is known of the pattern: its file, its name and its comments.

use egui::{RichText, Ui};

use super::status_bar::{generation_and_population, surface};
use crate::{
    Rect,
    app::{scenes::title, status::Status},
    units::grouped,
};

const MOST_LINES: usize = 2000;

/// A caption, with its value in a column beside it.
pub(super) fn fact(ui: &mut Ui, caption: &str, value: String) {
    ui.horizontal_top(|ui| {
        let caption = ui.weak(caption);
        ui.add_space((84.0 - caption.rect.width()).max(0.0));
        ui.add(egui::Label::new(RichText::new(value).strong()).wrap());
    });
}

pub(super) fn show(ui: &mut Ui, status: &Status) {
    // On a large torus the bounds are only rough.
    let bounds = status.bounds.filter(|_| status.size.is_endless());
    let extent = |Rect { x, y, width, height }| {
        format!("{} × {} cells, from ({x}, {y})", grouped(width), grouped(height))
    };
    let [generation, population] = generation_and_population(status);
    let facts = [
        ("File", status.file.clone()),
        ("Name", status.name.as_deref().map(title)),
        ("Rule", Some(status.rule.label())),
        ("Surface", Some(surface(status.size))),
        ("Extent", bounds.map(extent)),
        ("Generation", Some(generation)),
        ("Population", Some(population)),
    ];
    ui.spacing_mut().interact_size.y = 16.0;
    for (caption, value) in facts {
        if let Some(value) = value {
            fact(ui, caption, value);
        }
    }
    ui.separator();
    let (shown, rest) = status.comments.split_at(status.comments.len().min(MOST_LINES));
    if shown.is_empty() {
        ui.weak("It has no comments.");
        return;
    }
    // Comments often hold tables and small pictures, and addresses to copy.
    let text = RichText::new(shown.join("\n")).monospace().size(12.0);
    ui.add(egui::Label::new(text).wrap().selectable(true));
    if !rest.is_empty() {
        ui.weak("The file has more, which a save keeps.");
    }
}
