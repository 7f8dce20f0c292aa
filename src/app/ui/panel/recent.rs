//! The recent files and drawings.

use std::{collections::HashMap, time::Duration};

use egui::Ui;

use super::{row, search::Search};
use crate::{
    Cells, Pattern, Result, Rule, Size,
    app::{
        commands::Command,
        controls::Controls,
        drawings::{Drawing, Drawings},
        ui::style::{ERROR, heading},
    },
    clock::{self, Instant},
    progress::{Progress, now},
};

/// Other windows and tabs may change the drawings, so they are listed again after this long.
const FRESH: Duration = Duration::from_millis(300);
/// A drawing that spans more cells is listed with no picture.
const LARGEST_PICTURED: u64 = 1 << 22;

struct Row {
    drawing: Drawing,
    about: [String; 2],
    cells: Option<(Cells, Rule)>,
}

impl Row {
    fn of(drawing: Drawing) -> Self {
        let progress = Progress::default();
        let pattern = match now(Pattern::read(drawing.source(), None, &progress)) {
            Ok(pattern) => pattern,
            Err(error) => {
                return Self { drawing, about: [error.to_string(), String::new()], cells: None };
            }
        };
        let rule = pattern.rule().unwrap_or_default();
        let (width, height) = pattern.bounds().map_or((0, 0), |rect| (rect.width, rect.height));
        let surface = pattern.size().unwrap_or(Size::PLANE).name();
        let about = [
            format!("{width} × {height} cells on {surface}"),
            format!("{}, generation {}", rule.label(), pattern.generation()),
        ];
        let is_small = width.saturating_mul(height) <= LARGEST_PICTURED;
        let cells = if is_small { now(pattern.cells(rule, &progress)).ok() } else { None };
        Self { drawing, about, cells: cells.zip(Some(rule)) }
    }
}

#[derive(Default)]
pub(super) struct Recent {
    /// When the drawings were last listed, and their keys, the latest first.
    listed: Option<(Instant, Result<Vec<u64>>)>,
    rows: HashMap<u64, Row>,
}

impl Recent {
    fn refresh(&mut self, drawings: &Drawings) {
        if self.listed.as_ref().is_some_and(|(when, _)| clock::since(*when) < FRESH) {
            return;
        }
        let keys =
            drawings.latest_first().map(|list| list.into_iter().map(|(key, _)| key).collect());
        let kept = |&key: &u64| {
            Some((key, self.rows.remove(&key).or_else(|| drawings.read(key).map(Row::of))?))
        };
        self.rows = keys.iter().flatten().filter_map(kept).collect();
        self.listed = Some((clock::now(), keys));
    }

    /// Shows the lists. Enter opens the first drawing or file that matches.
    pub fn show(&mut self, ui: &mut Ui, search: &mut Search, controls: &Controls) {
        controls.drawings.iter().for_each(|drawings| self.refresh(drawings));
        #[cfg(not(target_arch = "wasm32"))]
        files(ui, search, controls);
        heading(ui, "Drawings");
        let keys = match &self.listed {
            Some((_, Ok(keys))) if !keys.is_empty() => keys,
            Some((_, Err(error))) => return drop(ui.colored_label(ERROR, error.to_string())),
            _ => return drop(ui.weak("What you draw will be kept here.")),
        };
        for Row { drawing, about, cells } in keys.iter().filter_map(|key| self.rows.get(key)) {
            let lines = [drawing.title(), about[0].clone(), about[1].clone()];
            if !search.matches(&lines.join(" ")) {
                continue;
            }
            let lines = lines.each_ref().map(String::as_str);
            let cells = cells.as_ref().map(|(cells, rule)| (cells, *rule));
            let row = row::pictured(ui, |ui| row::describe(ui, cells, lines, controls));
            if row.clicked() || search.takes_this() {
                controls.submit_from_panel(Command::OpenDrawing(drawing.clone()));
            }
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn files(ui: &mut Ui, search: &mut Search, controls: &Controls) {
    if !controls.recent_files.is_empty() {
        heading(ui, "Files");
    }
    for path in &controls.recent_files {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if search.matches(&name) {
            super::folder::file_row(ui, path, &name, search, controls);
        }
    }
}
