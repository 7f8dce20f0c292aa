//! The controls on a phone: one row of large buttons, and a menu that has all the rest.

use egui::{Align2, Button, Color32, FontId, Ui, vec2};

use super::{
    icons::Icon,
    menus::label,
    status_bar::surface,
    style::{ACCENT, FINGER, button_row, footnote, heading},
    toolbar::{self, control},
};
use crate::app::{
    controls::{Action, Controls, Dialog, MENUS, PASTE_MODES, Tab},
    edit::Transform,
};

const WIDEST_BUTTON: f32 = 110.0;

fn buttons(controls: &Controls) -> Vec<(Icon, &'static str, Action)> {
    if controls.preview.is_some() {
        return vec![
            (Icon::Flip, "Flip", Action::Transform(Transform::FlipAcross)),
            (Icon::Rotate, "Rotate", Action::Transform(Transform::Clockwise)),
            (Icon::Step, "Advance", Action::AdvanceAlone),
            (Icon::Select, PASTE_MODES[controls.paste_mode].0, Action::PasteMode),
            (Icon::Cross, "Cancel", Action::Cancel),
        ];
    }
    let (run, verb) =
        if controls.status.is_advancing() { (Icon::Pause, "Stop") } else { (Icon::Play, "Start") };
    vec![
        (Icon::Menu, "Menu", Action::Show(Dialog::Menu)),
        (Icon::Undo, "Undo", Action::Undo),
        (Icon::Fit, "Fit", Action::Fit),
        (run, verb, Action::Run),
        (Icon::Step, "Step", Action::Step),
        (Icon::Glider, "Patterns", Action::Panel(controls.panel.unwrap_or(Tab::Patterns))),
    ]
}

pub(super) fn show_row(ui: &mut Ui, controls: &Controls) {
    const GAP: f32 = 3.0;
    let buttons = buttons(controls);
    let count = buttons.len() as f32;
    let room = ui.available_width() + GAP;
    let width = (room / count - GAP).floor().clamp(1.0, WIDEST_BUTTON);
    ui.spacing_mut().item_spacing.x = GAP;
    ui.horizontal(|ui| {
        ui.add_space(((room - count * (width + GAP)) / 2.0).max(0.0));
        for (icon, caption, action) in buttons {
            let button = Button::new("").min_size(vec2(width, FINGER + 4.0));
            let (button, ink) = match action {
                Action::Run => (button.fill(ACCENT), Color32::from_gray(12)),
                _ if controls.is_possible(action) => (button, Color32::from_gray(228)),
                _ => (button, Color32::from_gray(110)),
            };
            let middle = control(ui, button, action, controls).rect.center();
            icon.paint(ui.painter(), middle - vec2(0.0, 8.0), ink);
            let font = FontId::proportional(11.0);
            ui.painter().text(middle + vec2(0.0, 12.0), Align2::CENTER_CENTER, caption, font, ink);
        }
    });
}

/// The actions that the menu starts with.
const FIRST: [(&str, Action); 3] = [
    ("Reset", Action::Reset),
    ("Clear", Action::ClearTorus),
    ("New world…", Action::Show(Dialog::New)),
];

fn choose(action: Action, controls: &Controls) {
    controls.defer(move |controls| {
        controls.dialog = None;
        controls.act(action);
    });
}

/// Whether the row of buttons, the top of the menu or a gesture already offers this action.
fn is_elsewhere(action: Action) -> bool {
    use Action::*;
    let is_in_row = matches!(action, Undo | Fit | Run | Step | Panel(Tab::Patterns));
    let is_at_top =
        matches!(action, Faster | Slower | Use(_) | LargerBrush | SmallerBrush | NextColour);
    is_in_row
        || is_at_top
        || FIRST.iter().any(|first| first.1 == action)
        || matches!(action, Scroll(..) | Nudge(..))
}

pub(super) fn show_menu(ui: &mut Ui, controls: &Controls) {
    button_row(ui, |ui| {
        for (label, action) in FIRST {
            if ui.button(label).clicked() {
                choose(action, controls);
            }
        }
    });
    ui.horizontal(|ui| {
        ui.label("Speed");
        ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(20.0);
        toolbar::speed(ui, controls);
    });
    ui.scope(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.spacing_mut().button_padding.x = 9.0;
        ui.horizontal_wrapped(|ui| toolbar::tools(ui, controls));
    });
    let (size, rule) = (controls.status.size, controls.status.rule);
    footnote(ui, format!("{} on {}", rule.label(), surface(size)));
    for (title, entries) in MENUS {
        let is_offered = |action| !is_elsewhere(action) && controls.is_possible(action);
        let existing =
            entries.iter().copied().flatten().filter(|entry| entry.exists(&controls.platform));
        let offered: Vec<_> = existing.filter(|entry| is_offered(entry.action)).collect();
        if !offered.is_empty() {
            heading(ui, title);
        }
        for entry in offered {
            let button = Button::new(label(entry, controls))
                .selected(controls.is_on(entry.action) == Some(true));
            let button = button.right_text("").min_size(vec2(ui.available_width(), 0.0));
            if ui.add(button).clicked() {
                choose(entry.action, controls);
            }
        }
    }
}
