//! The panels: bars, marks over the torus, and dialogs. They read the controls, and give intents.

mod analysis;
mod dialogs;
mod explanation;
mod gallery;
mod graph;
mod help;
mod icons;
mod info;
mod modal;
mod notifications;
mod overlay;
mod recent;
mod saving;
mod status_bar;
mod style;
mod toolbar;
mod touch_bar;
mod worlds;

use egui::{Margin, Rect, Ui};
pub(super) use style::set_style;

use super::controls::{Controls, UiEvent};

/// Shows the bars, and returns the room that they leave for the torus.
pub(super) fn show_bars(ui: &mut Ui, controls: &Controls, events: &mut Vec<UiEvent>) -> Rect {
    let bar = egui::Frame::new().fill(style::PANEL).inner_margin(Margin::symmetric(8, 5));
    let top = egui::Panel::top("top").frame(bar).resizable(false);
    let bottom = egui::Panel::bottom("bottom").frame(bar).resizable(false);
    if style::is_compact(ui.ctx(), controls) {
        top.show(ui, |ui| status_bar::show_compact(ui, controls));
        bottom.show(ui, |ui| touch_bar::show_row(ui, controls, events));
    } else {
        top.show(ui, |ui| toolbar::show(ui, controls, events));
        bottom.show(ui, |ui| status_bar::show(ui, controls, events));
    }
    ui.available_rect_before_wrap()
}

/// What the panels remember from one frame to the next.
#[derive(Default)]
pub(super) struct Panels {
    form: Option<dialogs::Form>,
}

impl Panels {
    pub fn show_over_torus(
        &mut self,
        ui: &Ui,
        middle: Rect,
        controls: &Controls,
        events: &mut Vec<UiEvent>,
    ) {
        let context = ui.ctx();
        if controls.view.is_placed {
            overlay::show(&ui.painter().with_clip_rect(middle), controls);
            graph::show(context, middle, controls);
            explanation::show_legend(context, middle, controls);
        }
        notifications::show(context, middle, controls, events);
        dialogs::show(context, &mut self.form, controls, events);
    }
}
