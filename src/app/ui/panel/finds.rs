//! A search of soups, with its finds as pictures, the rarest first.

use std::collections::HashMap;

use egui::Ui;

use super::{census::description, row, search::Search as Filter};
use crate::{
    Cells, Find, Result, Search, Symmetry,
    app::{
        commands::Command,
        controls::{Controls, capitalised},
        searching::Searching,
        ui::style::{ERROR, button_row, footnote, heading},
    },
    format::{Source, fragment},
    lab::census::headline,
    rules::RuleText,
    units::{counted, grouped},
};

#[derive(Default)]
pub(super) struct Finds {
    /// The latest search, or why there can be none.
    searching: Option<Result<Searching>>,
    symmetry: Symmetry,
    /// Whether a click opens the first soup that has an object, instead of the object.
    opens_soups: bool,
    /// What each object of that search is, by its code.
    descriptions: HashMap<String, String>,
}

/// Shows a row, and opens the cells that are `wanted` if it is chosen.
fn show_row(
    ui: &mut Ui,
    (search, lines): (&Search, [&str; 3]),
    [pictured, wanted]: [&dyn Fn() -> Result<Cells>; 2],
    filter: &mut Filter,
    controls: &Controls,
) {
    let rule = search.0.rule;
    if !filter.matches(&lines[..2].join(" ")) {
        return;
    }
    let row = row::pictured(ui, |ui| {
        row::describe(ui, pictured().ok().as_ref().zip(Some(rule)), lines, controls)
    });
    if (row.clicked() || filter.takes_this())
        && let Ok(rle) = wanted().and_then(|cells| fragment(&cells, rule))
    {
        let text = format!(
            "#N {}\n#C {} of root {}, symmetry {}.\n{rle}",
            lines[0], lines[2], search.0.root, search.0.symmetry
        );
        let rule = RuleText { rule, size: None };
        controls.submit_from_panel(Command::Load(Source::bytes(text, None), Some(rule)));
    }
}

impl Finds {
    /// Starts a search of the world's rule.
    fn start(&mut self, controls: &Controls) {
        let search =
            Search::new(Search::random_root(), self.symmetry, controls.status.rule.unmarked());
        self.searching = Some(search.map(Searching::new));
        self.descriptions.clear();
    }

    /// Keeps any search going, whether or not it is shown.
    pub fn take_turn(&mut self, ui: &Ui, controls: &Controls) {
        if controls.wants_soup_search {
            self.start(controls);
            controls.defer(|controls| controls.wants_soup_search = false);
        }
        if let Some(Ok(searching)) = &mut self.searching
            && let Some(wait) = searching.take_turn()
        {
            ui.ctx().request_repaint_after(wait);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, controls: &Controls) {
        button_row(ui, |ui| {
            if let Some(Ok(searching)) = &mut self.searching {
                let label = if searching.findings().is_running() { "Stop" } else { "Go on" };
                if ui.button(label).clicked() {
                    searching.stop_or_go_on();
                }
            }
            if ui.button("Search this rule").clicked() {
                self.start(controls);
            }
            let chooser = egui::ComboBox::from_id_salt("symmetry")
                .width(64.0)
                .selected_text(self.symmetry.to_string());
            let choices = |ui: &mut Ui| {
                for symmetry in Symmetry::ALL {
                    ui.selectable_value(&mut self.symmetry, symmetry, symmetry.to_string());
                }
            };
            chooser
                .show_ui(ui, choices)
                .response
                .on_hover_text("The symmetry of the next search's soups");
        });
    }

    pub fn show(&mut self, ui: &mut Ui, filter: &mut Filter, controls: &Controls) {
        self.buttons(ui, controls);
        let searching = match &self.searching {
            None => return drop(ui.label(
                "A search runs random soups under the world's rule, and shows what they end as.",
            )),
            Some(Err(error)) => {
                return drop(ui.colored_label(ERROR, capitalised(error.to_string())));
            }
            Some(Ok(searching)) => searching,
        };
        let (search, findings) = (&searching.search, searching.findings());
        let haul = &findings.haul;
        let kinds = haul.finds.iter().filter(|it| it.0.apgcode().is_some()).count();
        ui.label(format!(
            "{}, {} a second",
            counted(haul.soups, "soup"),
            grouped(findings.soups_per_second as u64)
        ));
        ui.label(headline(haul.objects(), kinds, 0));
        footnote(
            ui,
            format!("{}, {}, root {}", search.0.rule.label(), search.0.symmetry, search.0.root),
        );
        findings.failure.iter().for_each(|failure| drop(ui.colored_label(ERROR, failure)));
        ui.checkbox(&mut self.opens_soups, "Open an object's soup");

        let mut section = |ui: &mut Ui, filter: &mut Filter, title: &str, is_rare: bool| {
            let mut finds =
                haul.finds.iter().rev().filter(|it| it.0.is_rare() == is_rare).peekable();
            finds.peek().into_iter().for_each(|_| heading(ui, title));
            for (find, sightings) in finds {
                let soup = sightings.soups.first().copied().unwrap_or_default();
                let (name, code) =
                    (find.name().map(capitalised), find.apgcode().unwrap_or_default());
                let [name, what] = match find {
                    Find::Object { .. } => {
                        let what = self
                            .descriptions
                            .entry(code.to_owned())
                            .or_insert_with(|| description(code, search.0.rule));
                        [name.unwrap_or(code.to_owned()), what.clone()]
                    }
                    _ => ["No census".to_owned(), name.unwrap_or_default()],
                };
                let count = format!("{} found, first in soup {soup}", grouped(sightings.count));
                let (object, whole) = (|| search.cells_of(find, soup), || search.soup(soup));
                let wanted: &dyn Fn() -> Result<Cells> =
                    if self.opens_soups { &whole } else { &object };
                show_row(ui, (search, [&name, &what, &count]), [&object, wanted], filter, controls);
            }
        };
        section(ui, filter, "Rare", true);
        haul.longest.first().into_iter().for_each(|_| heading(ui, "Longest-lived"));
        for lifespan in haul.longest.iter().take(3) {
            let (name, number) =
                (counted(lifespan.generations, "generation"), format!("Soup {}", lifespan.soup));
            let soup = || search.soup(lifespan.soup);
            show_row(
                ui,
                (search, [&name, "Methuselah", &number]),
                [&soup, &soup],
                filter,
                controls,
            );
        }
        section(ui, filter, "The rest, from the rarest", false);
    }
}
