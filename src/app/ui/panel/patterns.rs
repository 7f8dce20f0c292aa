//! The scenes and the built-in patterns.

use std::sync::LazyLock;

use egui::{Align, Layout, Ui};

use super::{row, search::Search};
use crate::{
    Cells, Pattern, Rule,
    app::{
        commands::Command,
        controls::Controls,
        scenes::{Scene, title},
        ui::style::{button_row, heading, tooltip},
    },
    format::{
        Source,
        builtin::{self, Builtin, Kind},
    },
    progress::{Progress, now},
};

const GROUPS: [&str; 5] =
    ["Guns and growth", "Spaceships", "Small starts with long lives", "Oscillators", "Still lifes"];

static THUMBNAILS: LazyLock<Vec<Option<(Cells, Rule)>>> = LazyLock::new(|| {
    let cells = |name| {
        let pattern = Pattern::builtin(name).ok()?;
        let rule = pattern.rule()?;
        Some((now(pattern.cells(rule, &Progress::default())).ok()?, rule))
    };
    builtin::ALL.iter().map(|pattern| cells(pattern.name)).collect()
});

fn group(pattern: &Builtin) -> &'static str {
    GROUPS[match pattern.kind {
        Kind::Gun(_) | Kind::Puffer(_) | Kind::Replicator(_) => 0,
        Kind::Spaceship(..) => 1,
        Kind::Methuselah(..) => 2,
        Kind::Oscillator(_) => 3,
        Kind::StillLife => 4,
    }]
}

fn source(pattern: &Builtin) -> Source {
    Source::bytes(pattern.rle(), None)
}

fn entry(ui: &mut Ui, pattern: &Builtin, cells: Option<(&Cells, Rule)>, controls: &Controls) {
    let row = row::pictured(ui, |ui| {
        // The button takes the lower right corner, beside the shorter lines. For a finger it
        // is nearly as tall as the row.
        let corner = egui::UiBuilder::new().max_rect(ui.max_rect().shrink(3.0));
        let align = if controls.platform.is_touch { Align::Center } else { Align::Max };
        let mut corner = ui.new_child(corner.layout(Layout::right_to_left(align)));
        let mut kind = pattern.kind.to_string();
        kind[..1].make_ascii_uppercase();
        let found = format!("Found in {}", pattern.credit.rsplit(", ").next().unwrap_or_default());
        row::describe(ui, cells, [&title(pattern.name), &kind, &found], controls);
        corner.spacing_mut().button_padding.x = 6.0;
        let place = corner.button(egui::RichText::new("Place").small());
        if tooltip(place, "Add it to this world", controls).clicked() {
            controls.submit_from_panel(Command::Paste(source(pattern)));
        }
    });
    let about = format!("{}\n{}\nClick to open it.", pattern.about, pattern.credit);
    if tooltip(row, &about, controls).clicked() {
        controls.submit_from_panel(Command::Open(source(pattern)));
    }
}

/// Shows the list. Enter places the first pattern that matches.
pub(super) fn show(ui: &mut Ui, search: &mut Search, controls: &Controls) {
    if search.words.is_empty() {
        heading(ui, "Scenes");
        button_row(ui, |ui| {
            for (scene, name, about) in Scene::ALL {
                if tooltip(ui.button(name), about, controls).clicked() {
                    controls.submit_from_panel(Command::Scene(scene));
                }
            }
        });
    }
    let text = |Builtin { name, kind, credit, about, .. }: &Builtin| {
        format!("{name} {} {kind} {credit} {about}", title(name))
    };
    let all = builtin::ALL.iter().zip(&*THUMBNAILS);
    let mut found: Vec<_> = all.filter(|(pattern, _)| search.matches(&text(pattern))).collect();
    if search.words.is_empty() {
        found.sort_by_key(|(pattern, _)| GROUPS.iter().position(|name| *name == group(pattern)));
    }
    match found.first() {
        Some((first, _)) if search.takes_this() => {
            controls.submit_from_panel(Command::Paste(source(first)))
        }
        Some(_) => {}
        None => _ = ui.weak("No pattern matches. You can paste any RLE instead."),
    }
    let mut last_group = None;
    for (pattern, cells) in found {
        if search.words.is_empty() && last_group.replace(group(pattern)) != Some(group(pattern)) {
            heading(ui, group(pattern));
        }
        entry(ui, pattern, cells.as_ref().map(|(cells, rule)| (cells, *rule)), controls);
    }
}
