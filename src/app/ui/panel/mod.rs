//! The side panel, which a narrow screen gets as a sheet. It leaves the world in use.

mod census;
mod finds;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
mod patterns;
mod recent;
mod row;
mod search;

use egui::{Button, Id, Key, Margin, TextEdit, Ui};

use self::search::Search;
use super::{
    modal::scroll_by_keys,
    style::{PANEL, close_button},
};
use crate::app::controls::{Action, Controls, Tab};

const WIDTH: f32 = 290.0;
/// The share of the world's height that a sheet takes.
const SHEET_SHARE: f32 = 0.6;

/// What the panel remembers from frame to frame.
#[derive(Default)]
pub(crate) struct Panel {
    /// The tab that `search` was typed for.
    tab: Option<Tab>,
    search: String,
    recent: recent::Recent,
    #[cfg(not(target_arch = "wasm32"))]
    folder: folder::Browser,
    census: census::Listing,
    /// This outlasts its tab.
    finds: finds::Finds,
}

fn tabs(ui: &mut Ui, present: Tab, controls: &Controls) {
    let all = [
        (Tab::Patterns, "Built in", true),
        (Tab::Folder, "Folder", !controls.platform.is_web()),
        (Tab::Recent, "Recent", controls.is_possible(Action::Panel(Tab::Recent))),
        (Tab::Census, "Census", true),
        (Tab::Finds, "Finds", true),
    ];
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding.x = 3.0;
        for (tab, label, _) in all.into_iter().filter(|tab| tab.2) {
            if ui.add(Button::selectable(tab == present, label)).clicked() {
                controls.defer(move |controls| controls.panel = Some(tab));
            }
        }
    };
    if egui::Sides::new().show(ui, buttons, close_button).1 {
        controls.defer(|controls| controls.panel = None);
    }
}

impl Panel {
    fn search_box(&mut self, ui: &mut Ui, tab: Tab, controls: &Controls) -> Search {
        let id = Id::unique("panel search");
        if controls.wants_search {
            self.search.clear();
            ui.memory_mut(|memory| memory.request_focus(id));
            controls.defer(|controls| controls.wants_search = false);
        }
        let hint = match tab {
            Tab::Patterns => "Search by name, kind or discoverer",
            Tab::Recent => "Search",
            Tab::Folder => "Search, or type a folder's path",
            Tab::Census | Tab::Finds => "Filter by name, kind, speed or code",
        };
        let margin = if controls.platform.is_touch { 10 } else { 5 };
        let edit = TextEdit::singleline(&mut self.search).id(id).hint_text(hint).margin(margin);
        let has_left = ui.add(edit.desired_width(f32::INFINITY)).lost_focus();
        let left_by = |key| has_left && ui.input(|input| input.key_pressed(key));
        if left_by(Key::Escape) {
            controls.defer(|controls| controls.panel = None);
        }
        let words = Search::plain(&self.search).split_whitespace().map(str::to_owned).collect();
        // A phone's Enter only puts its keyboard away.
        Search { words, takes_first: left_by(Key::Enter) && !controls.platform.is_touch }
    }

    fn contents(&mut self, ui: &mut Ui, tab: Tab, controls: &Controls) {
        tabs(ui, tab, controls);
        let search = &mut self.search_box(ui, tab, controls);
        let has_pressed_enter = search.takes_first;
        let list = egui::ScrollArea::vertical().id_salt(tab as u8).auto_shrink(false);
        let height = ui.available_height();
        list.show(ui, |ui| {
            if !controls.is_modal() {
                scroll_by_keys(ui, height);
            }
            match tab {
                Tab::Patterns => patterns::show(ui, search, controls),
                Tab::Recent => self.recent.show(ui, search, controls),
                #[cfg(not(target_arch = "wasm32"))]
                Tab::Folder => self.folder.show(ui, &mut self.search, search, controls),
                #[cfg(target_arch = "wasm32")]
                Tab::Folder => {}
                Tab::Census => self.census.show(ui, search, controls),
                Tab::Finds => self.finds.show(ui, search, controls),
            }
        });
        let has_chosen = has_pressed_enter && !search.takes_first;
        if has_chosen && controls.is_panel_summoned && tab != Tab::Census {
            controls.defer(|controls| controls.panel = None);
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, controls: &Controls) {
        if self.tab != controls.panel {
            *self = Self {
                tab: controls.panel,
                finds: std::mem::take(&mut self.finds),
                ..Self::default()
            };
        }
        self.finds.take_turn(ui, controls);
        let Some(tab) = controls.panel else { return };
        let panel = if controls.view.is_narrow {
            egui::Panel::bottom("sheet").exact_size((SHEET_SHARE * ui.available_height()).round())
        } else {
            egui::Panel::left("side").exact_size(WIDTH)
        };
        let frame = egui::Frame::new().fill(PANEL).inner_margin(Margin::symmetric(8, 6));
        panel.frame(frame).resizable(false).show(ui, |ui| self.contents(ui, tab, controls));
    }
}
