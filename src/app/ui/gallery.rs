//! The gallery of scenes and built-in patterns.

use std::sync::LazyLock;

use egui::{Sense, Ui, vec2};

use super::{
    modal::{first_text_box, is_confirmed},
    overlay::paint_cells,
    style::{button_row, colour, footnote, tooltip},
};
use crate::{
    Cells, Pattern, Rule,
    app::{commands::Command, controls::Controls, scenes::Scene},
    format::{Source, builtin},
    progress::{Progress, now},
};

static THUMBNAILS: LazyLock<Vec<Option<Cells>>> = LazyLock::new(|| {
    let cells =
        |name| now(Pattern::builtin(name).ok()?.cells(Rule::LIFE, &Progress::default())).ok();
    builtin::ALL.iter().map(|pattern| cells(pattern.name)).collect()
});

pub(super) fn thumbnail(ui: &mut Ui, cells: Option<&Cells>, controls: &Controls) {
    let (response, painter) = ui.allocate_painter(vec2(84.0, 64.0), Sense::hover());
    let palette = controls.settings.style.palette;
    painter.rect_filled(response.rect, 4.0, colour(palette.dead));
    let Some(cells) = cells else { return };
    let extent = vec2(cells.width() as f32, cells.height() as f32);
    let side = (76.0 / extent.x).min(58.0 / extent.y).min(8.0);
    let side = if side < 1.0 { side } else { side.floor() };
    let corner = (response.rect.center() - extent * side / 2.0).round();
    let area = |run: crate::Rect| {
        let start = corner + vec2(run.x as f32, run.y as f32) * side;
        egui::Rect::from_min_size(start, vec2(run.width as f32, 1.0) * side)
    };
    paint_cells(&painter, cells, area, |_| colour(palette.alive));
}

pub(super) fn scenes(ui: &mut Ui, count: usize, controls: &Controls) {
    button_row(ui, |ui| {
        for (scene, name, about) in Scene::ALL.into_iter().take(count) {
            let button = egui::Button::new(name).selected(scene == Scene::LargestSoup);
            if tooltip(ui.add(button), about, controls).clicked() {
                controls.submit(Command::Scene(scene));
            }
        }
    });
}

fn entry(ui: &mut Ui, pattern: &builtin::Builtin, cells: Option<&Cells>, controls: &Controls) {
    let button = |ui: &mut Ui, label: &str, about: &str, command: fn(Source) -> Command| {
        if tooltip(ui.button(label), about, controls).clicked() {
            controls.submit(command(Source::bytes(pattern.rle(), None)));
        }
    };
    let buttons = |ui: &mut Ui| {
        button(ui, "Open", "Start a new world with it, on the plane", Command::Open);
        button(ui, "Place", "Add it to this world", Command::Paste);
    };
    let name = |ui: &mut Ui| ui.strong(pattern.name);
    let is_roomy = ui.available_width() > 420.0;
    ui.horizontal(|ui| {
        thumbnail(ui, cells, controls);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            if is_roomy {
                egui::Sides::new().show(ui, name, buttons);
            } else {
                name(ui);
            }
            ui.small(pattern.about);
            footnote(ui, format!("{}  ·  {}", pattern.kind, pattern.credit));
            if !is_roomy {
                ui.add_space(4.0);
                ui.horizontal(buttons);
            }
        });
    });
}

/// Shows the gallery. Enter places the first pattern that is listed.
pub(super) fn show(ui: &mut Ui, search: &mut String, controls: &Controls) {
    first_text_box(ui, search, "Search by name, kind or discoverer", controls);
    // A phone's Enter only puts its keyboard away.
    let enter = is_confirmed(ui) && !controls.platform.is_touch;

    if search.is_empty() {
        scenes(ui, Scene::ALL.len(), controls);
    }
    let plain = |text: &str| text.to_lowercase().replace('-', " ");
    let wanted = plain(search);
    let mut first = None;
    for (pattern, cells) in builtin::ALL.iter().zip(&*THUMBNAILS) {
        let builtin::Builtin { name, kind, credit, about, .. } = pattern;
        let text = plain(&format!("{name} {kind} {credit} {about}"));
        if wanted.split_whitespace().all(|word| text.contains(word)) {
            first.get_or_insert_with(|| Source::bytes(pattern.rle(), None));
            ui.separator();
            entry(ui, pattern, cells.as_ref(), controls);
        }
    }
    match first {
        Some(source) if enter => controls.submit(Command::Paste(source)),
        Some(_) => {}
        None => _ = ui.weak("No pattern matches. You can paste any RLE instead."),
    }
}
