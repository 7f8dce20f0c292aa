//! The dialogs that name a file to write.

use std::path::Path;

use egui::{RichText, Ui};

use super::{
    modal::{confirm_if, first_text_box, is_confirmed},
    style::FAINT,
};
use crate::{
    Format, Rect, Result,
    app::{
        controls::{Controls, Dialog, UiEvent},
        status::Request,
    },
    units::counted,
};

/// A typed path, with `~/` as a shell takes it.
pub(super) fn expanded(path: &str) -> String {
    let in_home =
        path.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.map_or(path.trim().to_owned(), |path| path.display().to_string())
}

/// Gives the path that has been typed, with the `usual` ending if it has none.
fn name_box(ui: &mut Ui, name: &mut String, usual: &str, controls: &Controls) -> String {
    first_text_box(ui, name, "a file's name", controls);
    let mut whole = expanded(name);
    if !whole.is_empty() && Path::new(&whole).extension().is_none() {
        whole += usual;
    }
    whole
}

pub(super) fn save(ui: &mut Ui, name: &mut String, controls: &Controls, events: &mut Vec<UiEvent>) {
    let is_screenshot = controls.dialog == Some(Dialog::Screenshot);
    let whole = name_box(ui, name, if is_screenshot { ".png" } else { ".rle" }, controls);
    let chosen = Format::of_path(Path::new(&whole));
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (format, extension, label) in Format::ALL.into_iter().filter(|_| !is_screenshot) {
            let is_chosen = chosen.as_ref().is_ok_and(|chosen| chosen.0 == format);
            if ui.selectable_label(is_chosen, label).clicked() {
                let stem = Path::new(name.trim_end_matches(".gz"));
                *name = stem.with_extension(extension).display().to_string();
            }
        }
    });
    let checked = chosen.and_then(|(format, _)| format.check(controls.status.rule));
    buttons(ui, whole, checked, controls, events);
}

pub(super) fn record(
    ui: &mut Ui,
    name: &mut String,
    controls: &Controls,
    events: &mut Vec<UiEvent>,
) {
    let whole = name_box(ui, name, ".gif", controls);
    let mut gif_options = controls.gif_options;
    ui.horizontal(|ui| {
        ui.label("Steps");
        ui.add(egui::DragValue::new(&mut gif_options.steps).range(1..=10_000));
        ui.checkbox(&mut gif_options.label, "Show the generation");
    });
    if gif_options != controls.gif_options {
        events.push(UiEvent::GifOptions(gif_options));
    }
    let recording = controls.recording(&whole);
    if let Ok(recording) = &recording {
        let Rect { width, height, .. } = recording.frame.region;
        let what = if controls.selection.is_some() { "The selection" } else { "The view" };
        let generations =
            counted(gif_options.steps.saturating_mul(controls.settings.step), "generation");
        let about = format!(
            "{what}, {width} × {height} cells, for the next {generations}, at {} frames a second. \
             The speed, the step size, the palette and the grid lines are the window's. \
             Ages and the marks of why cells live or die are left out.",
            recording.rate
        );
        ui.label(RichText::new(about).color(FAINT));
    }
    buttons(ui, whole, recording.map(drop), controls, events);
}

/// Offers to write the file at `whole`, if it has been `checked` and found possible.
fn buttons(
    ui: &mut Ui,
    whole: String,
    checked: Result<()>,
    controls: &Controls,
    events: &mut Vec<UiEvent>,
) {
    let is_web = controls.platform.is_web();
    let path = Path::new(&whole);
    if !is_web {
        let absolute = std::path::absolute(path).unwrap_or_default();
        ui.label(RichText::new(absolute.display().to_string()).small().color(FAINT));
    }
    // Enter alone never replaces a file.
    let exists = !is_web && path.exists();
    let label = if exists { "Replace the existing file" } else { "Save" };
    if confirm_if(ui, label, is_confirmed(ui) && !exists, checked).is_some() {
        events.push(UiEvent::SaveAs(whole.clone()));
    }
    if !is_web && ui.button("Save elsewhere…").clicked() {
        events.push(UiEvent::Request(Request::PickPath(whole)));
    }
}
