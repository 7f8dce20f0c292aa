//! The list of recent drawings.

use egui::Ui;

use super::{gallery::thumbnail, modal::is_confirmed, style::footnote};
use crate::{
    Cells, Pattern, Result, Size,
    app::{commands::Command, controls::Controls, drawings::Drawing},
    error::bail,
    progress::{Progress, now},
};

/// A drawing that spans more cells is listed with no picture.
const LARGEST_PICTURED: u64 = 1 << 22;

pub(super) struct Row {
    drawing: Drawing,
    about: String,
    cells: Option<Cells>,
}

impl Row {
    fn of(drawing: Drawing) -> Self {
        let progress = Progress::default();
        let pattern = match now(Pattern::read(drawing.source(), None, &progress)) {
            Ok(pattern) => pattern,
            Err(error) => return Self { drawing, about: error.to_string(), cells: None },
        };
        let rule = pattern.rule().unwrap_or_default();
        let (width, height) = pattern.bounds().map_or((0, 0), |rect| (rect.width, rect.height));
        let about = format!(
            "{width} × {height} cells on {}\n{}, generation {}",
            pattern.size().unwrap_or(Size::PLANE).name(),
            rule.label(),
            pattern.generation()
        );
        let is_small = width.saturating_mul(height) <= LARGEST_PICTURED;
        let cells = if is_small { now(pattern.cells(rule, &progress)).ok() } else { None };
        Self { drawing, about, cells }
    }
}

/// Reads the drawings as they are now, including those of other windows and tabs.
pub(super) fn rows(controls: &Controls) -> Result<Vec<Row>> {
    let Some(drawings) = &controls.drawings else { bail!(Argument, "Drawings are not kept here.") };
    Ok(drawings.all()?.map(Row::of).collect())
}

/// Shows the list. Enter opens the latest drawing.
pub(super) fn show(ui: &mut Ui, rows: &[Row], controls: &Controls) {
    if rows.is_empty() {
        ui.weak("What you draw will be kept here.");
    }
    let mut chosen = rows.first().filter(|_| is_confirmed(ui));
    for row in rows {
        ui.separator();
        ui.horizontal(|ui| {
            thumbnail(ui, row.cells.as_ref(), controls);
            ui.vertical(|ui| {
                let title = |ui: &mut Ui| ui.strong(row.drawing.title());
                let (_, open) =
                    egui::Sides::new().shrink_left().wrap().show(ui, title, |ui| ui.button("Open"));
                if open.clicked() {
                    chosen = Some(row);
                }
                footnote(ui, &row.about);
            });
        });
    }
    if let Some(row) = chosen {
        controls.submit(Command::OpenDrawing(row.drawing.clone()));
    }
}
