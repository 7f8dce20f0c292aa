//! The dialogs that choose a surface and a rule.

use egui::Ui;

use super::modal::{choices, confirm, first_text_box, text_box};
use crate::{
    Error, ErrorKind, Result, Rule, Size, Soup,
    app::{commands::Command, controls::Controls, scenes::fresh_seed, status::Status},
    engine::build::memory_for,
    life::{NAMED_RULES, RuleText, Surface},
    units::{bytes, si},
    world::{Start, World},
};

/// What has been chosen for a new or resized world.
pub(super) struct WorldForm {
    surface: Surface,
    size: String,
    rule: String,
    is_soup: bool,
    seed: String,
}

impl WorldForm {
    pub fn new(status: &Status) -> Self {
        let size = if status.size.is_plane() { Size::of(256, 256) } else { status.size };
        let (rule, seed) = (status.rule.to_string(), fresh_seed().to_string());
        Self { surface: status.size.surface(), size: size.to_string(), rule, is_soup: false, seed }
    }
}

fn size_box(ui: &mut Ui, text: &mut String, rule: Rule, controls: &Controls) -> Result<Size> {
    first_text_box(ui, text, "640x480, or 512 for a square", controls);
    let sides = ["64", "256", "1024", "4096", "16384", "65536"];
    choices(ui, text, sides.map(|side| (side, format!("{side}x{side}"))));
    let size = text.parse::<Size>()?;
    let cells = si(size.cells() as f64);
    let memory = bytes(memory_for(controls.engine(), size, rule));
    ui.weak(format!("{} cells, in {memory} of memory", cells.trim_end()));
    Ok(size)
}

fn surfaces(ui: &mut Ui, surface: &mut Surface) {
    ui.horizontal(|ui| {
        ui.selectable_value(surface, Surface::Torus, "Torus");
        ui.selectable_value(surface, Surface::Plane, "Endless plane");
    });
}

const RULE_HINT: &str = "B3/S23, B2-a/S12, 345/2/4, or a name";

fn named_rules(ui: &mut Ui, text: &mut String) -> Result<RuleText> {
    choices(ui, text, NAMED_RULES.iter().map(|&(name, rule)| (name, rule.to_owned())));
    text.parse()
}

pub(super) fn new_world(ui: &mut Ui, form: &mut WorldForm, controls: &Controls) -> Option<World> {
    surfaces(ui, &mut form.surface);
    let mut size = None;
    if form.surface == Surface::Torus || form.is_soup {
        ui.label(if form.surface == Surface::Torus { "Size" } else { "Size of the soup" });
        size = Some(size_box(ui, &mut form.size, form.rule.parse().unwrap_or_default(), controls));
    }
    ui.separator();
    ui.horizontal(|ui| {
        ui.selectable_value(&mut form.is_soup, false, "Empty");
        ui.selectable_value(&mut form.is_soup, true, "Random soup");
    });
    let mut density = controls.density;
    if form.is_soup {
        let slider = egui::Slider::new(&mut density, 0.0..=1.0).text("density").max_decimals(4);
        if ui.add(slider).changed() {
            controls.defer(move |controls| controls.density = density);
        }
        ui.horizontal(|ui| {
            ui.label("Seed");
            text_box(ui, &mut form.seed, "any whole number");
        });
    }
    ui.separator();
    ui.label("Rule");
    text_box(ui, &mut form.rule, RULE_HINT);
    let rule = named_rules(ui, &mut form.rule);
    let start = match form.seed.trim().parse() {
        _ if !form.is_soup => Ok(Start::Empty),
        Ok(seed) => Soup::new(density, seed).map(Start::Soup),
        Err(_) => Err(Error::new(ErrorKind::Argument, "the seed is a whole number, from 0")),
    };
    let world = |start| World::on(Some(form.surface), start, size.transpose()?, Some(rule?.rule));
    confirm(ui, "Create", start.and_then(world))
}

/// Asks for another surface or size to move the cells to.
pub(super) fn resize(ui: &mut Ui, form: &mut WorldForm, controls: &Controls) -> Option<Command> {
    surfaces(ui, &mut form.surface);
    let size = match form.surface {
        Surface::Torus => size_box(ui, &mut form.size, controls.status.rule, controls),
        Surface::Plane => controls.status.rule.check_runs_on(Size::PLANE).map(|()| Size::PLANE),
    };
    confirm(ui, "Move the cells there", size).map(|size| Command::Convert(Some(size), None))
}

pub(super) fn rule_box(ui: &mut Ui, text: &mut String, controls: &Controls) -> Result<RuleText> {
    first_text_box(ui, text, RULE_HINT, controls);
    named_rules(ui, text)
}

pub(super) fn rule(ui: &mut Ui, text: &mut String, controls: &Controls) -> Option<Command> {
    let command = rule_box(ui, text, controls).and_then(|RuleText { rule, torus, .. }| {
        rule.check_runs_on(torus.unwrap_or(controls.status.size))?;
        Ok(Command::Convert(torus, Some(rule)))
    });
    confirm(ui, "Use this rule", command)
}
