//! The bar of menus and buttons above the world.

use egui::{AtomExt, Button, Color32, Response, Ui, vec2};

use super::{
    icons::Icon,
    menus,
    style::{ACCENT, colour, tooltip},
};
use crate::{
    Rule,
    app::{
        commands::{FLAT_OUT, SPEEDS},
        controls::{Action, BRUSHES, Controls, Dialog, Tab, Tool, menu_items},
    },
    units::grouped,
};

/// Adds a button that shows whether `action` is on and possible, and carries it out when clicked. Its
/// tooltip has the action's name and keys.
pub(super) fn control(
    ui: &mut Ui,
    button: Button<'_>,
    action: Action,
    controls: &Controls,
) -> Response {
    let button = button.selected(controls.is_on(action) == Some(true));
    let response = ui.add_enabled(controls.is_possible(action), button);
    if response.clicked() {
        controls.defer(move |controls| controls.act(action));
    }
    let Some(item) = menu_items().find(|item| item.action == action) else { return response };
    let (name, keys) = (item.label.trim_end_matches('…'), item.keys_text(&controls.platform));
    tooltip(response, &format!("{name}  ({keys})"), controls)
}

/// The same with an icon, and a `label` after it unless that is empty.
fn icon_control(ui: &mut Ui, icon: Icon, label: &str, action: Action, controls: &Controls) {
    const ICON: f32 = 16.0;
    let room = egui::Atom::default().atom_size(vec2(ICON, ICON));
    let button = if label.is_empty() { Button::new(room) } else { Button::new((room, label)) };
    let rect = control(ui, button, action, controls).rect;
    let ink = Color32::from_gray(if controls.is_possible(action) { 225 } else { 105 });
    let inset = ui.spacing().button_padding.x + ICON / 2.0;
    icon.paint(ui.painter(), rect.left_center() + vec2(inset, 0.0), ink);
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
    icon_control(ui, Icon::Reset, "", Action::Reset, controls);
    icon_control(ui, Icon::Back, "", Action::StepBack, controls);
    let run = if controls.status.is_advancing() { Icon::Pause } else { Icon::Play };
    let rect =
        control(ui, Button::new("").min_size(vec2(46.0, 24.0)).fill(ACCENT), Action::Run, controls)
            .rect;
    run.paint(ui.painter(), rect.center(), Color32::from_gray(12));
    icon_control(ui, Icon::Step, "", Action::Step, controls);
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(150.0, 24.0), layout, |ui| {
        ui.set_min_width(150.0);
        ui.spacing_mut().slider_width = 84.0;
        speed(ui, controls);
    });
}

/// The tools, the brush, and the state to draw if there is a choice.
pub(super) fn tools(ui: &mut Ui, controls: &Controls) {
    for (icon, label, tool) in [
        (Icon::Pencil, "Draw", Tool::Draw),
        (Icon::Select, "Select", Tool::Select),
        (Icon::Pan, "Pan", Tool::Pan),
    ] {
        // A finger gets no tooltip.
        let label = if controls.dialog == Some(Dialog::Menu) { label } else { "" };
        icon_control(ui, icon, label, Action::Use(tool), controls);
    }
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
            let side = ui.spacing().interact_size.y;
            (1..states as u8).for_each(|state| swatch(ui, state, side, controls));
        }
        states => {
            let mut state = controls.brush_state;
            swatch(ui, state, ui.spacing().interact_size.y, controls);
            let field = egui::DragValue::new(&mut state).range(1..=states - 1).prefix("state ");
            if ui.add(field).changed() {
                draw_with(state, controls);
            }
        }
    }
}

fn draw_with(state: u8, controls: &Controls) {
    controls.defer(move |controls| {
        controls.brush_state = state;
        controls.tool = Tool::Draw;
    });
}

/// A state's number, and its name if it has one.
pub(super) fn state_label(rule: Rule, state: u8) -> String {
    rule.state_name(state).map_or(format!("state {state}"), |name| format!("{state}: {name}"))
}

/// Adds a square button in the colour of a `state`, which chooses that for drawing.
pub(super) fn swatch(ui: &mut Ui, state: u8, side: f32, controls: &Controls) {
    let rule = controls.status.rule;
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), egui::Sense::click());
    let look = ui.style().interact_selectable(&response, controls.brush_state == state);
    ui.painter().rect_filled(rect, 3.0, look.weak_bg_fill);
    ui.painter().rect_filled(
        rect.shrink(side / 6.0),
        2.0,
        colour(controls.palette().colour(rule, state)),
    );
    if tooltip(response, &format!("Draw {}  (K)", state_label(rule, state)), controls).clicked() {
        draw_with(state, controls);
    }
}

pub(super) fn show(ui: &mut Ui, controls: &Controls) {
    // These are the points that the tools take, and that all of the bar takes in one row.
    let states = controls.status.rule.states();
    let tools_width = 170.0 + if states > 2 { 29.0 * (states - 1).min(5) as f32 } else { 0.0 };
    let share_width = if controls.platform.is_web() { 56.0 } else { 0.0 };
    let is_one_row = ui.available_width() >= 945.0 + share_width + tools_width;
    // A group of buttons that is this wide starts a new row if it must.
    let group = |ui: &mut Ui, width: f32| match ui.available_size_before_wrap().x < width + 8.0 {
        true => ui.end_row(),
        false => ui.add_space(8.0),
    };
    let library = |ui: &mut Ui| {
        group(ui, 95.0);
        let tab = controls.panel.unwrap_or(Tab::Patterns);
        icon_control(ui, Icon::Glider, "Patterns", Action::Panel(tab), controls);
        if controls.platform.is_web() {
            control(ui, Button::new("Share"), Action::Share, controls);
        }
    };
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 7.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.horizontal_wrapped(|ui| {
        menus::show(ui, controls);
        let help = Button::new("Help").frame_when_inactive(false);
        control(ui, help, Action::Show(Dialog::Help), controls);
        library(ui);
        if is_one_row {
            ui.add_space(8.0)
        } else {
            ui.end_row()
        }
        transport(ui, controls);
        group(ui, 120.0);
        icon_control(ui, Icon::Undo, "", Action::Undo, controls);
        icon_control(ui, Icon::Redo, "", Action::Redo, controls);
        control(ui, Button::new("Clear"), Action::ClearTorus, controls);
        group(ui, 55.0);
        icon_control(ui, Icon::Fit, "Fit", Action::Fit, controls);
        group(ui, tools_width);
        tools(ui, controls);
    });
}
