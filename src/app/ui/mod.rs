//! The panels: bars, marks over the torus, and dialogs. They read the controls, and give intents.

mod bars;
mod dialogs;
mod fates;
mod figures;
mod findings;
mod fingers;
mod gallery;
mod graph;
mod help;
mod icons;
mod info;
mod messages;
mod modal;
mod overlay;
mod recent;
mod saving;
mod style;
mod worlds;

use egui::{Margin, Rect, Ui};
pub(super) use style::set_style;

use super::controls::{Controls, Intent};

/// Shows the bars, and returns the room that they leave for the torus.
pub(super) fn show_bars(ui: &mut Ui, controls: &Controls, intents: &mut Vec<Intent>) -> Rect {
    let bar = egui::Frame::new().fill(style::PANEL).inner_margin(Margin::symmetric(8, 5));
    let top = egui::Panel::top("top").frame(bar).resizable(false);
    let bottom = egui::Panel::bottom("bottom").frame(bar).resizable(false);
    if style::is_compact(ui.ctx(), controls) {
        top.show(ui, |ui| figures::show_few(ui, controls));
        bottom.show(ui, |ui| fingers::show_row(ui, controls, intents));
    } else {
        top.show(ui, |ui| bars::show(ui, controls, intents));
        bottom.show(ui, |ui| figures::show(ui, controls, intents));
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
        intents: &mut Vec<Intent>,
    ) {
        let context = ui.ctx();
        if controls.view.is_placed {
            overlay::show(&ui.painter().with_clip_rect(middle), controls);
            graph::show(context, middle, controls);
            fates::show_legend(context, middle, controls);
        }
        messages::show(context, middle, controls, intents);
        dialogs::show(context, &mut self.form, controls, intents);
    }
}
