//! The status bar shows the generation, the population, the rate and the engine.

use egui::{Align, Button, Color32, Layout, RichText, Ui, vec2};

use super::{
    style::{FAINT, footnote},
    toolbar::control,
};
use crate::{
    EngineKind, Size,
    app::{
        controls::{Action, Controls, Dialog, PASTE_MODES, Tool, capitalised},
        edit::Selection,
        status::Status,
    },
    units::{grouped, in_words},
};

fn figure(ui: &mut Ui, name: &str, value: String) {
    ui.weak(name);
    ui.colored_label(Color32::WHITE, value);
    ui.add_space(8.0);
}

/// A row has a fixed height, so that changing figures never move the world. What does not fit is cut
/// off.
fn row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 18.0));
    let builder =
        egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));
    let mut ui = ui.new_child(builder);
    ui.spacing_mut().interact_size.y = 18.0;
    ui.spacing_mut().button_padding = vec2(4.0, 0.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    contents(&mut ui);
}

/// The texts for the generation and the population. Counts come a little after their generations,
/// so while those go by, the pair is that of the latest count.
pub(super) fn generation_and_population(status: &Status) -> [String; 2] {
    /// Below so many generations a second, a run that is flat out is counted too seldom for that.
    const SLOW: f64 = 2000.0;
    let is_changing = status.running || status.job.is_some();
    let is_seldom_counted = status.is_flat_out && 0.0 < status.rate && status.rate < SLOW;
    let present = grouped(status.generation);
    match status.population() {
        Some((generation, cells)) if generation == status.generation => [present, grouped(cells)],
        Some((generation, cells)) if is_seldom_counted => {
            [present, format!("{} at generation {}", grouped(cells), grouped(generation))]
        }
        Some((generation, cells)) if is_changing => [grouped(generation), grouped(cells)],
        _ => [present, "…".to_owned()],
    }
}

/// Describes the rate, also in cell updates if there `is_room`.
fn rates(status: &Status, is_room: bool) -> RichText {
    let generations = format!("{} generations a second", in_words(status.rate));
    match status.rate {
        _ if !status.is_advancing() => RichText::new("paused").color(FAINT),
        0.0 => RichText::new("running").color(FAINT),
        _ if is_room && let Some(leap) = status.leap => {
            RichText::new(format!("{generations}, in steps of 2^{}", leap.ilog2()))
        }
        _ if status.size.is_endless() || !is_room => RichText::new(generations),
        rate => {
            let updates = in_words(rate * status.size.cells() as f64);
            RichText::new(format!("{generations} ({updates} cell updates)"))
        }
    }
}

fn engine(ui: &mut Ui, status: &Status) {
    let Some(engine) = &status.engine else { return };
    let short = if engine.kind == EngineKind::Gpu { "gpu" } else { &engine.text };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        footnote(ui, short).on_hover_text(format!("The engine: {}", engine.text));
    });
}

pub(super) fn surface(size: Size) -> String {
    match size {
        Size::PLANE => "the endless plane".to_owned(),
        _ if size.is_torus() => format!("a torus of {} × {}", size.width(), size.height()),
        _ => format!("a {}, {size}", size.surface().noun()),
    }
}

fn rates_size_and_rule(ui: &mut Ui, controls: &Controls) {
    ui.label(rates(&controls.status, ui.available_width() > 600.0));
    if controls.view.follows {
        control(ui, Button::new("Following"), Action::Follow, controls);
    }
    let Status { size, rule, .. } = controls.status;
    let by_chance = if rule.is_deterministic() { "" } else { ", by chance" };
    let name: String = rule.label().chars().take(24).chain(by_chance.chars()).collect();
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let sides = match size {
            Size::PLANE => "Plane".to_owned(),
            _ if size.is_torus() => format!("{} × {}", size.width(), size.height()),
            _ => format!("{} {size}", capitalised(size.surface().noun().to_owned())),
        };
        control(ui, Button::new(sides), Action::Show(Dialog::Resize), controls);
        control(ui, Button::new(name), Action::Show(Dialog::Rule), controls);
    });
}

fn hint(controls: &Controls, width: f32) -> String {
    let ctrl = if controls.platform.is_mac { "Cmd" } else { "Ctrl" };
    let click = if controls.can_draw() { "click draws" } else { "click zooms in" };
    let hint = match controls.tool {
        _ if controls.preview.is_some() => {
            "Click to place it; X and Y flip; < and > rotate; E advances; Esc cancels"
        }
        _ if width < 760.0 => &format!("G starts and stops; Space steps; {click}; H for help"),
        Tool::Select => &format!(
            "Drag to select, and again to move; {ctrl}+C copies; {ctrl}+V pastes; Delete clears; \
             5 fills at random; H for help"
        ),
        _ => &format!(
            "G starts and stops; Space steps; {click}; wheel zooms; right drag pans; F fits; \
             H for help"
        ),
    };
    hint.replace("; ", "  ·  ")
}

fn paste_modes(ui: &mut Ui, controls: &Controls) {
    footnote(ui, "Paste as");
    for (index, (name, effect, _)) in PASTE_MODES.into_iter().enumerate() {
        let button = ui.add(Button::new(name).selected(controls.paste_mode == index));
        if button.on_hover_text(format!("A paste {effect}  (Shift+M)")).clicked() {
            controls.defer(move |controls| controls.paste_mode = index);
        }
    }
}

pub(super) fn show(ui: &mut Ui, controls: &Controls) {
    let status = &controls.status;
    let width = ui.available_width();
    let is_wide = width > 950.0;
    ui.spacing_mut().item_spacing.y = 2.0;
    row(ui, |ui| {
        let [generation, population] = generation_and_population(status);
        figure(ui, "Generation", generation);
        figure(ui, "Population", population);
        if let Some(position) = controls.hovered(ui.ctx()) {
            let [x, y] = status.size.wrap(controls.view.cell_under(position));
            figure(ui, "Cell", format!("{x}, {y}"));
        }
        if let Some(Selection { rect, .. }) = controls.selection {
            figure(ui, "Selected", format!("{} × {}", rect.width, rect.height));
        }
        if is_wide {
            rates_size_and_rule(ui, controls);
        }
    });
    if !is_wide {
        row(ui, |ui| rates_size_and_rule(ui, controls));
    }
    row(ui, |ui| {
        if controls.preview.is_some() {
            paste_modes(ui, controls);
        }
        footnote(ui, hint(controls, width));
        if controls.preview.is_none() {
            engine(ui, status);
        }
    });
}

/// Shows only the figures that fit a phone.
pub(super) fn show_compact(ui: &mut Ui, controls: &Controls) {
    let status = &controls.status;
    ui.spacing_mut().item_spacing.y = 2.0;
    row(ui, |ui| {
        let [generation, population] = generation_and_population(status);
        let is_roomy = ui.available_width() > 420.0;
        figure(ui, if is_roomy { "Generation" } else { "Gen" }, generation);
        figure(ui, if is_roomy { "Population" } else { "Alive" }, population);
    });
    row(ui, |ui| {
        let text = match controls.preview {
            Some(_) if controls.platform.is_touch => RichText::new("Tap or drag to place it"),
            Some(_) => RichText::new("Click to place it"),
            None => rates(status, false),
        };
        ui.label(text.small());
        engine(ui, status);
    });
}
