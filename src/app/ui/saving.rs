//! The dialogs that name a file to write.

use std::path::Path;

use egui::Ui;

use super::{
    modal::{confirm_if, first_text_box, is_confirmed},
    style::{button_row, footnote},
};
use crate::{
    Format, Result,
    app::{
        controls::{Controls, Dialog},
        status::{Request, Status},
    },
};

fn has_ending(path: &str) -> bool {
    let ending = Path::new(path).extension().unwrap_or_default().to_string_lossy();
    ending.starts_with(char::is_alphabetic) && ending.chars().all(char::is_alphanumeric)
}

/// Expands `~/` in a typed path, as a shell does.
pub(super) fn expand_home(path: &str) -> String {
    let in_home =
        path.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.map_or(path.trim().to_owned(), |path| path.display().to_string())
}

/// The name that the dialog for saving starts with. RLE is too slow and too long for a huge soup.
pub(super) fn suggested_name(name: &str, status: &Status) -> String {
    const MOST_IN_RLE: u128 = 5_000_000;
    let most = if status.size.is_endless() { 0 } else { status.size.cells().into() };
    let cells = status.population().map_or(most, |(_, cells)| cells);
    let ending = if cells > MOST_IN_RLE { "tlife" } else { "rle" };
    status.file.clone().unwrap_or(format!("{name}.{ending}"))
}

/// Gives the path that has been typed, with the `usual` ending if it has none. The 2 of `v1.2` is none.
pub(super) fn name_box(ui: &mut Ui, name: &mut String, usual: &str, controls: &Controls) -> String {
    first_text_box(ui, name, "a file's name", controls);
    let mut path = expand_home(name);
    if !path.is_empty() && !has_ending(&path) {
        path += usual;
    }
    path
}

pub(super) fn save(ui: &mut Ui, name: &mut String, controls: &Controls) {
    let is_screenshot = controls.dialog == Some(Dialog::Screenshot);
    let path = name_box(ui, name, if is_screenshot { ".png" } else { ".rle" }, controls);
    let chosen = Format::of_path(Path::new(&path));
    button_row(ui, |ui| {
        for (format, extension, label) in Format::ALL.into_iter().filter(|_| !is_screenshot) {
            let is_chosen = chosen.as_ref().is_ok_and(|chosen| chosen.0 == format);
            if ui.selectable_label(is_chosen, label).clicked() {
                let plain = name.trim_end_matches(".gz");
                let stem = plain.rsplit_once('.').filter(|_| has_ending(plain));
                *name = format!("{}.{extension}", stem.map_or(plain, |parts| parts.0));
            }
        }
    });
    let checked = chosen.and_then(|(format, _)| format.check(controls.status.rule));
    buttons(ui, path, checked, controls);
}

/// Offers to write the file at `path`, if it has been `checked` and found possible.
pub(super) fn buttons(ui: &mut Ui, path: String, checked: Result<()>, controls: &Controls) {
    let is_web = controls.platform.is_web();
    if !is_web {
        let absolute = std::path::absolute(&path).unwrap_or_default();
        footnote(ui, absolute.display().to_string());
    }
    // Enter alone never replaces a file.
    let exists = !is_web && Path::new(&path).exists();
    let label = if exists { "Replace the existing file" } else { "Save" };
    if confirm_if(ui, label, is_confirmed(ui) && !exists, checked).is_some() {
        let name = path.clone();
        controls.defer(|controls| controls.save_name = Some(name));
    }
    if !is_web && ui.button("Save elsewhere…").clicked() {
        controls.request(Request::PickPath(path));
    }
}
