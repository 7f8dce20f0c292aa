//! The bar of menus and buttons above the world.

use egui::{Button, Color32, Response, Ui, vec2};

use super::{
    icons::Icon,
    style::{ACCENT, colour, is_narrow, tooltip},
};
use crate::{
    app::{
        commands::{FLAT_OUT, SPEEDS},
        controls::{Action, BRUSHES, Controls, Dialog, MENUS, Tool, menu_items},
    },
    units::grouped,
};

/// Adds a button that shows whether `action` is on and possible, and carries it out when clicked.
fn action_button(ui: &mut Ui, button: Button<'_>, action: Action, controls: &Controls) -> Response {
    let button = button.selected(controls.is_on(action));
    let response = ui.add_enabled(controls.is_possible(action), button);
    if response.clicked() {
        controls.defer(move |controls| controls.act(action));
    }
    response
}

/// Adds a button for `action`, with the action's name and keys as its tooltip.
pub(super) fn control(
    ui: &mut Ui,
    button: Button<'_>,
    action: Action,
    controls: &Controls,
) -> Response {
    let response = action_button(ui, button, action, controls);
    let Some(item) = menu_items().find(|item| item.action == action) else { return response };
    let (name, keys) = (item.label.trim_end_matches('…'), item.keys_text(&controls.platform));
    tooltip(response, &format!("{name}  ({keys})"), controls)
}

fn menus(ui: &mut Ui, controls: &Controls) {
    let platform = &controls.platform;
    let height = ui.ctx().content_rect().height() - 70.0;
    for (title, entries) in MENUS {
        let items = |ui: &mut Ui| {
            for entry in entries {
                let Some(key) = entry.keys(platform).next() else { continue };
                let button = Button::new(entry.label).shortcut_text(key.name(platform));
                action_button(ui, button, entry.action, controls);
            }
        };
        let response = ui.add(Button::new(title).frame_when_inactive(false));
        egui::Popup::menu(&response)
            .show(|ui| egui::ScrollArea::vertical().max_height(height).show(ui, items));
    }
}

pub(super) fn speed(ui: &mut Ui, controls: &Controls) {
    let mut index = controls.settings.speed;
    let slider = ui.add(egui::Slider::new(&mut index, 0..=FLAT_OUT).show_value(false));
    if tooltip(slider, "Steps a second  (+ and -)", controls).changed() {
        controls.defer(move |controls| controls.settings.speed = index);
    }
    let rate = match SPEEDS[index] {
        f64::INFINITY => "flat out".to_owned(),
        rate @ ..1.0 => format!("every {} s", 1.0 / rate),
        rate => format!("{}/s", grouped(rate as u64)),
    };
    ui.label(match controls.settings.step {
        1 => rate,
        step => format!("{rate} × {}", grouped(step)),
    });
}

fn transport(ui: &mut Ui, controls: &Controls) {
    let run = if controls.status.is_advancing() { Icon::Pause } else { Icon::Play };
    for (icon, action) in [
        (Icon::Reset, Action::Reset),
        (Icon::Back, Action::StepBack),
        (run, Action::Run),
        (Icon::Step, Action::Step),
    ] {
        let (button, ink) = if action == Action::Run {
            (Button::new("").min_size(vec2(46.0, 24.0)).fill(ACCENT), Color32::from_gray(12))
        } else {
            (Button::new("").min_size(vec2(32.0, 24.0)), Color32::from_gray(225))
        };
        let rect = control(ui, button, action, controls).rect;
        icon.paint(ui.painter(), rect.center(), ink);
    }
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(150.0, 24.0), layout, |ui| {
        ui.set_min_width(150.0);
        ui.spacing_mut().slider_width = 84.0;
        speed(ui, controls);
    });
}

/// The tools, the brush, and the state to draw if there is a choice.
pub(super) fn tools(ui: &mut Ui, controls: &Controls) {
    for (label, tool) in [("Draw", Tool::Draw), ("Select", Tool::Select), ("Pan", Tool::Pan)] {
        control(ui, Button::new(label), Action::Use(tool), controls);
    }
    let set_state = |state| {
        controls.defer(move |controls| {
            controls.brush_state = state;
            controls.tool = Tool::Draw;
        })
    };
    let brush = ui.button(format!("Brush {}", BRUSHES[controls.brush]));
    let brush = tooltip(brush, "The brush's width in cells  (, and .)", controls);
    egui::Popup::menu(&brush).show(|ui| {
        for (index, side) in BRUSHES.into_iter().enumerate() {
            let label = format!("{side} × {side}");
            if ui.selectable_label(controls.brush == index, label).clicked() {
                controls.defer(move |controls| controls.brush = index);
            }
        }
    });
    let rule = controls.status.rule;
    match rule.states() {
        2 => {}
        states @ ..=6 => {
            let height = ui.spacing().interact_size.y;
            for state in 1..states as u8 {
                let swatch = Button::new("").min_size(vec2(height + 2.0, height));
                let response = ui.add(swatch.selected(controls.brush_state == state));
                let fill = colour(controls.settings.style.palette.colour(rule, state));
                ui.painter().rect_filled(response.rect.shrink(height / 4.0), 2.0, fill);
                if tooltip(response, &format!("Draw state {state}  (K)"), controls).clicked() {
                    set_state(state);
                }
            }
        }
        states => {
            let mut state = controls.brush_state;
            let field = egui::DragValue::new(&mut state).range(1..=states - 1).prefix("state ");
            if ui.add(field).changed() {
                set_state(state);
            }
        }
    }
}

pub(super) fn show(ui: &mut Ui, controls: &Controls) {
    let gap = |ui: &mut Ui| ui.add_space(if is_narrow(ui.ctx()) { 0.0 } else { 12.0 });
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.horizontal_wrapped(|ui| {
        menus(ui, controls);
        let help = Button::new("Help").frame_when_inactive(false);
        control(ui, help, Action::Show(Dialog::Help), controls);
        gap(ui);
        if ui.available_size_before_wrap().x < 370.0 {
            ui.end_row();
        }
        transport(ui, controls);
        control(ui, Button::new("Clear"), Action::ClearTorus, controls);
        gap(ui);
        if ui.available_size_before_wrap().x < 360.0 {
            ui.end_row();
        }
        tools(ui, controls);
        gap(ui);
        control(ui, Button::new("Patterns"), Action::Show(Dialog::Gallery), controls);
        if controls.platform.is_web() {
            control(ui, Button::new("Share"), Action::Share, controls);
            if ui.ctx().content_rect().width() > 1200.0 && controls.is_possible(Action::Benchmark) {
                control(ui, Button::new("Benchmark"), Action::Benchmark, controls);
            }
        }
    });
}
