//! The dialogs that choose a surface and a rule.

use egui::Ui;

use super::{
    modal::{choices, confirm, first_text_box, text_box},
    ranges,
};
use crate::{
    Chance, Error, ErrorKind, Result, Rule, Size, Soup,
    app::{commands::Command, controls::Controls, scenes::fresh_seed, status::Status},
    engine::build::memory_for,
    life::{NAMED_RANGE_RULES, NAMED_RULES, Surface, SurfaceText},
    rules::RuleText,
    units::{bytes, si},
    world::{Start, World},
};

/// What has been chosen for a new or resized world.
pub(super) struct WorldForm {
    /// With none, the size is in Golly's spelling and says it.
    surface: Option<Surface>,
    size: String,
    rule: String,
    is_soup: bool,
    seed: String,
    /// The update probability, the noise and their seed.
    chance: [String; 3],
}

impl WorldForm {
    pub fn new(status: &Status) -> Self {
        let surface = Some(status.size.surface())
            .filter(|it| SURFACES.iter().any(|named| named.1 == Some(*it)));
        let size = match surface {
            Some(Surface::Plane) => Size::of(256, 256),
            Some(_) => Size::of(status.size.width(), status.size.height()),
            None => status.size,
        };
        let (rule, seed) = (status.rule.to_string(), fresh_seed().to_string());
        let chance = status.rule.chance();
        let chance_seed =
            if chance == Chance::NONE { seed.clone() } else { chance.seed().to_string() };
        let chance =
            [chance.update_probability().to_string(), chance.noise().to_string(), chance_seed];
        Self { surface, size: size.to_string(), rule, is_soup: false, seed, chance }
    }
}

const SURFACES: [(&str, Option<Surface>); 7] = [
    ("Torus", Some(Surface::Torus)),
    ("Endless plane", Some(Surface::Plane)),
    ("Dead edges", Some(Surface::Bounded)),
    ("Klein bottle", Some(Surface::Klein { axis: 0, is_shifted: false })),
    ("Cross-surface", Some(Surface::Cross)),
    ("Sphere", Some(Surface::Sphere)),
    ("Other", None),
];

fn size_box(ui: &mut Ui, form: &mut WorldForm, rule: Rule, controls: &Controls) -> Result<Size> {
    let text = &mut form.size;
    if form.surface.is_some() {
        first_text_box(ui, text, "640x480, or 512 for a square", controls);
        let sides = ["64", "256", "1024", "4096", "16384", "65536"];
        choices(ui, text, sides.map(|side| (side, format!("{side}x{side}"))));
    } else {
        first_text_box(ui, text, "Golly's spelling, such as K100*,80", controls);
        let examples = [("Tube", "T0,64"), ("Strip", "P0,64"), ("Shifted torus", "T64+16,64")];
        choices(ui, text, examples.map(|(name, spelling)| (name, spelling.to_owned())));
    }
    let size = text.parse::<Size>()?;
    if !size.is_endless() {
        let cells = si(size.cells() as f64);
        let memory = bytes(memory_for(controls.engine(), size, rule));
        ui.weak(format!("{} cells, in {memory} of memory", cells.trim_end()));
    }
    Ok(size)
}

fn surfaces(ui: &mut Ui, surface: &mut Option<Surface>) {
    ui.horizontal_wrapped(|ui| {
        for (name, choice) in SURFACES {
            ui.selectable_value(surface, choice, name);
        }
    });
}

impl WorldForm {
    /// The chosen world. A `size` in Golly's spelling has its own surface, whichever button is on.
    fn world(&self, start: Start, size: Option<Size>, rule: RuleText) -> Result<World> {
        let surface = self.surface.filter(|_| size.is_none_or(|size| size.is_torus()));
        World::on(
            surface.map(SurfaceText::Named),
            start,
            size,
            Some(RuleText { size: None, ..rule }),
        )
    }
}

const RULE_HINT: &str = "B3/S23, B2-a/S12, 345/2/4, or a name";

fn named_rules(ui: &mut Ui, text: &mut String) -> Result<RuleText> {
    choices(
        ui,
        text,
        NAMED_RULES.iter().chain(&NAMED_RANGE_RULES).map(|&(name, rule)| (name, rule.to_owned())),
    );
    text.parse()
}

fn chance_boxes(ui: &mut Ui, texts: &mut [String; 3]) -> Result<Chance> {
    let names = [
        ("Update probability", "1 updates every cell"),
        ("Noise", "0 flips none"),
        ("Seed of chance", "a whole number"),
    ];
    ui.columns(3, |columns| {
        for ((ui, (name, hint)), text) in columns.iter_mut().zip(names).zip(&mut *texts) {
            ui.weak(name);
            text_box(ui, text, hint);
        }
    });
    match (texts[0].trim().parse(), texts[1].trim().parse(), texts[2].trim().parse()) {
        (Ok(update), Ok(noise), Ok(seed)) => Chance::new(update, noise, seed),
        _ => Err(Error::new(
            ErrorKind::Argument,
            "a probability is from 0 to 1, such as 0.9, and a seed is a whole number",
        )),
    }
}

pub(super) fn new_world(ui: &mut Ui, form: &mut WorldForm, controls: &Controls) -> Option<World> {
    surfaces(ui, &mut form.surface);
    let mut size = None;
    let is_plane = form.surface == Some(Surface::Plane);
    if !is_plane || form.is_soup {
        ui.label(if is_plane { "Size of the soup" } else { "Size" });
        size = Some(size_box(ui, form, form.rule.parse().unwrap_or_default(), controls));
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
    // The dialog is too tall to offer chance to those who do not use it.
    let has_chance = !controls.status.rule.is_deterministic();
    let chance = if has_chance { chance_boxes(ui, &mut form.chance) } else { Ok(Chance::NONE) };
    let start = match form.seed.trim().parse() {
        _ if !form.is_soup => Ok(Start::Empty),
        Ok(seed) => Soup::new(density, seed).map(Start::Soup),
        Err(_) => Err(Error::new(ErrorKind::Argument, "the seed is a whole number, from 0")),
    };
    let world = |start| form.world(start, size.transpose()?, rule?)?.with_chance(chance?);
    confirm(ui, "Create", start.and_then(world))
}

/// Asks for another surface or size to move the cells to.
pub(super) fn resize(ui: &mut Ui, form: &mut WorldForm, controls: &Controls) -> Option<Command> {
    surfaces(ui, &mut form.surface);
    let rule = controls.status.rule;
    let size = (form.surface != Some(Surface::Plane)).then(|| size_box(ui, form, rule, controls));
    let world = size
        .transpose()
        .and_then(|size| form.world(Start::Empty, size, RuleText { rule, size: None }));
    confirm(ui, "Move the cells there", world).map(|world| Command::Convert(Some(world.size), None))
}

pub(super) fn rule_box(ui: &mut Ui, text: &mut String, controls: &Controls) -> Result<RuleText> {
    first_text_box(ui, text, RULE_HINT, controls);
    named_rules(ui, text)
}

pub(super) fn rule(
    ui: &mut Ui,
    text: &mut String,
    form: &mut WorldForm,
    controls: &Controls,
) -> Option<Command> {
    first_text_box(ui, text, RULE_HINT, controls);
    if let Ok(typed) = Rule::from_definition(text)
        && let Some(dragged) = typed.range().and_then(|range| ranges::show(ui, range, controls))
    {
        *text = dragged.to_string();
        // The world follows the sliders at once, if it has a rule of their kind already.
        let present = controls.status.rule;
        if let Ok(dragged) = dragged.with_chance(present.chance())
            && dragged.shares_engines_with(present)
            && dragged.states() == present.states()
        {
            controls.defer(move |controls| controls.command(Command::Convert(None, Some(dragged))));
        }
    }
    let (typed, chance) = (named_rules(ui, text), chance_boxes(ui, &mut form.chance));
    let command = typed.and_then(|RuleText { rule, size }| {
        let rule = rule.with_chance(chance?)?;
        rule.check_runs_on(size.unwrap_or(controls.status.size))?;
        Ok(Command::Convert(size, Some(rule)))
    });
    confirm(ui, "Use this rule", command)
}
