//! The panels: the bars, the marks over the world, and the dialogs. They read the controls, and
//! change them only through [`Controls::defer`].

mod analysis;
mod cards;
mod dialogs;
mod edges;
mod explanation;
mod fonts;
mod graph;
mod help;
mod icons;
mod info;
mod mapping;
mod menus;
mod modal;
mod notifications;
mod overlay;
mod panel;
mod ranges;
mod recording;
mod saving;
mod scale;
mod status_bar;
mod style;
mod toolbar;
mod touch_bar;
mod worlds;

pub(super) use dialogs::Form;
use egui::{Margin, Rect, Ui};
pub(super) use panel::Panel;
pub(super) use style::set_style;

use super::controls::Controls;

/// Shows the bars and the side panel, and returns the room that they leave for the world.
pub(super) fn show_bars(ui: &mut Ui, controls: &Controls, panel: &mut Panel) -> Rect {
    let bar = egui::Frame::new().fill(style::PANEL).inner_margin(Margin::symmetric(8, 5));
    let top = egui::Panel::top("top").frame(bar).resizable(false);
    let bottom = egui::Panel::bottom("bottom").frame(bar).resizable(false);
    if controls.platform.is_touch || ui.ctx().content_rect().width() < 520.0 {
        top.show(ui, |ui| status_bar::show_compact(ui, controls));
        bottom.show(ui, |ui| touch_bar::show_row(ui, controls));
    } else {
        top.show(ui, |ui| toolbar::show(ui, controls));
        bottom.show(ui, |ui| status_bar::show(ui, controls));
    }
    panel.show(ui, controls);
    ui.available_rect_before_wrap()
}

pub(super) fn show_over_world(ui: &Ui, middle: Rect, controls: &Controls, form: &mut Option<Form>) {
    let context = ui.ctx();
    if controls.view.is_placed {
        overlay::show(&ui.painter().with_clip_rect(middle), controls);
        scale::show(ui.painter(), middle, controls);
        graph::show(context, middle, controls);
        explanation::show_legend(context, middle, controls);
    }
    let below_welcome = cards::show_welcome(context, middle, controls);
    notifications::show(context, below_welcome, controls);
    dialogs::show(context, form, controls);
}
