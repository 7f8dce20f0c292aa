//! The census, as a list that can be filtered.

use std::collections::HashMap;

use egui::{Button, Ui};

use super::{row, search::Search};
use crate::{
    Pattern, Rule,
    app::{
        controls::{Action, Controls, capitalised},
        ui::style::{button_row, footnote},
    },
    identify,
    lab::census::headline,
    units::grouped,
};

/// The kinds of object, by how their codes start.
const KINDS: [(&str, &str); 4] =
    [("All", ""), ("Still", "xs"), ("Oscillators", "xp"), ("Spaceships", "xq")];

#[derive(Default)]
pub(super) struct Listing {
    /// This is an index into [`KINDS`].
    kind: usize,
    /// What each object is, by its rule and its code.
    descriptions: HashMap<(Rule, String), String>,
}

/// Says what kind of object has this `apgcode`, and how fast it goes.
pub(super) fn description(apgcode: &str, rule: Rule) -> String {
    let prefix = apgcode.split('_').next().unwrap_or_default();
    let (kind, number) = prefix.split_at_checked(2).unwrap_or_default();
    let speed = || {
        let cells = Pattern::cells_of_own_apgcode(apgcode, rule).ok()?;
        identify(&cells, rule, number.parse::<u64>().ok()? + 1).ok()??.speed()
    };
    match kind {
        "xs" => format!("Still life, {number} cells"),
        "xp" => format!("Oscillator, period {number}"),
        _ => speed().map_or("Spaceship".to_owned(), |speed| format!("Spaceship, {speed}")),
    }
}

impl Listing {
    pub fn show(&mut self, ui: &mut Ui, search: &mut Search, controls: &Controls) {
        let take = |ui: &mut Ui, label: &str| {
            if ui.button(label).clicked() {
                controls.defer(|controls| controls.act(Action::Census));
            }
        };
        let Some((census, generation)) = &controls.census else {
            ui.label(
                "A census counts the still lifes, oscillators and spaceships of the whole world.",
            );
            return take(ui, "Take a census");
        };
        let objects = census.objects();
        ui.label(headline(objects, census.species.len(), census.remainder));
        if *generation != controls.status.generation {
            footnote(ui, format!("It was taken at generation {}.", grouped(*generation)));
        }
        take(ui, "Take it again");
        button_row(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 6.0;
            for (index, (label, _)) in KINDS.into_iter().enumerate() {
                if ui.add(Button::selectable(self.kind == index, label)).clicked() {
                    self.kind = index;
                }
            }
        });
        let rule = controls.status.rule;
        let mut has_found = false;
        for species in census.species.iter().filter(|it| it.apgcode.starts_with(KINDS[self.kind].1))
        {
            let known = self.descriptions.entry((rule, species.apgcode.clone()));
            let what = known.or_insert_with(|| description(&species.apgcode, rule));
            let name =
                species.name.map_or(species.apgcode.clone(), |name| capitalised(name.to_owned()));
            if !search.matches(&format!("{name} {what} {}", species.apgcode)) {
                continue;
            }
            has_found = true;
            let row = row::pictured(ui, |ui| {
                let percent = 100.0 * species.count as f64 / objects as f64;
                let decimals = (1.0 - percent.log10().floor()).max(1.0) as usize;
                let count =
                    format!("{} found, {percent:.decimals$}% of all", grouped(species.count));
                let cells = Pattern::cells_of_own_apgcode(&species.apgcode, rule).ok();
                row::describe(ui, cells.as_ref().zip(Some(rule)), [&name, what, &count], controls);
            });
            let row = row.on_hover_ui(|ui| {
                _ = ui.label(format!("{}\nClick to go to one.", species.apgcode))
            });
            if row.clicked() || search.takes_this() {
                let (example, code) = (species.example, species.apgcode.clone());
                let has_moved = code.starts_with("xq") && *generation != controls.status.generation;
                controls.defer(move |controls| {
                    if has_moved {
                        controls.sought_species = Some(code);
                        controls.act(Action::Census);
                    } else {
                        controls.visit(example);
                    }
                });
            }
        }
        if !has_found && objects > 0 {
            ui.weak("No object matches.");
        }
    }
}
