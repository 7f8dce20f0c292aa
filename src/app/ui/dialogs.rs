//! The dialogs, and what has been typed into the one that is open.

use std::path::Path;

use egui::{Button, RichText, Ui};

use super::{
    findings, fingers, gallery, help, messages,
    modal::{confirm, confirm_if, first_text_box, is_confirmed, modal, text_box},
    recent,
    style::FAINT,
};
use crate::{
    Error, ErrorKind, Format, Result, Rule, Size, Soup,
    app::{
        controls::{Controls, Dialog, Intent},
        orders::Command,
        scenes::fresh_seed,
        status::Request,
    },
    format::parse_generation,
    life::{NAMED_RULES, RuleText},
    units::{bytes, si},
    world::{Start, World},
};

/// Bytes of a text to copy that are laid out.
const LONGEST_SHOWN: usize = 64_000;

pub(super) struct Form {
    /// Which opening of a dialog this belongs to.
    serial: u64,
    /// The first text box.
    text: String,
    /// The rest of a new torus.
    rule: String,
    is_soup: bool,
    seed: String,
    drawings: Result<Vec<recent::Row>>,
}

impl Form {
    fn new(dialog: &Dialog, controls: &Controls) -> Self {
        let status = &controls.status;
        let letters = status.name.as_deref().unwrap_or("life").chars().take(40);
        let name: String = letters.map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let text = match dialog {
            Dialog::New | Dialog::Resize => status.size.to_string(),
            Dialog::Rule => status.rule.to_string(),
            Dialog::Save => status.file.clone().unwrap_or(format!("{name}.rle")),
            Dialog::Screenshot => format!("{name}-{}.png", status.generation),
            _ => String::new(),
        };
        Self {
            serial: controls.dialogs,
            text,
            rule: status.rule.to_string(),
            is_soup: false,
            seed: fresh_seed().to_string(),
            drawings: if *dialog == Dialog::Recent {
                recent::rows(controls)
            } else {
                Ok(Vec::new())
            },
        }
    }
}

fn title_and_width(dialog: &Dialog) -> (&'static str, f32) {
    match dialog {
        Dialog::New => ("New torus", 420.0),
        Dialog::Resize => ("Resize, keeping the cells", 420.0),
        Dialog::Rule => ("Rule", 440.0),
        Dialog::GoTo => ("Go to a generation", 300.0),
        Dialog::Gallery => ("Patterns", 520.0),
        Dialog::Recent => ("Recent drawings", 440.0),
        #[cfg(not(target_arch = "wasm32"))]
        Dialog::Open => ("Open", 420.0),
        Dialog::Save => ("Save", 460.0),
        Dialog::Screenshot => ("Save a screenshot", 420.0),
        Dialog::Help => ("Help", 900.0),
        Dialog::Menu => ("Menu", 420.0),
        Dialog::Quit => ("Your edits are not saved", 340.0),
        Dialog::Report(_) => ("To copy", 680.0),
        Dialog::Identity(_) => ("The selection, alone", 420.0),
        Dialog::Census(_) => ("Census", 440.0),
    }
}

/// A row of buttons, each of which puts its value in `text`.
fn choices<'a>(ui: &mut Ui, text: &mut String, all: impl IntoIterator<Item = (&'a str, String)>) {
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (label, value) in all {
            // Whatever they do can be typed, so Tab goes straight to the next field.
            let button = Button::selectable(*text == value, label).sense(egui::Sense::CLICK);
            if ui.add(button).clicked() {
                *text = value;
            }
        }
    });
}

fn size_box(ui: &mut Ui, text: &mut String, rule: Rule, controls: &Controls) -> Result<Size> {
    first_text_box(ui, text, "640x480, or 512 for a square", controls);
    let sides = ["64", "256", "1024", "4096", "16384", "65536"];
    choices(ui, text, sides.map(|side| (side, format!("{side}x{side}"))));
    let size = text.parse::<Size>()?;
    let cells = si(size.cells() as f64);
    let memory = bytes(controls.engine().memory_for(size, rule));
    ui.label(
        RichText::new(format!("{} cells, in {memory} of memory", cells.trim_end())).color(FAINT),
    );
    Ok(size)
}

const RULE_HINT: &str = "B3/S23, B2-a/S12, 345/2/4, or a name";

fn named_rules(ui: &mut Ui, text: &mut String) -> Result<RuleText> {
    choices(ui, text, NAMED_RULES.iter().map(|&(name, rule)| (name, rule.to_owned())));
    text.parse()
}

fn new_torus(
    ui: &mut Ui,
    form: &mut Form,
    controls: &Controls,
    intents: &mut Vec<Intent>,
) -> Option<World> {
    ui.label("Size");
    let size = size_box(ui, &mut form.text, form.rule.parse().unwrap_or_default(), controls);
    ui.separator();
    ui.horizontal(|ui| {
        ui.selectable_value(&mut form.is_soup, false, "Empty");
        ui.selectable_value(&mut form.is_soup, true, "Random soup");
    });
    let mut density = controls.density;
    if form.is_soup {
        let slider = egui::Slider::new(&mut density, 0.0..=1.0).text("density").max_decimals(4);
        if ui.add(slider).changed() {
            intents.push(Intent::Density(density));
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
    confirm(ui, "Create", start.and_then(|start| World::new(start, Some(size?), Some(rule?.rule))))
}

/// The way to a generation, or to one so many after or before the `present` if it has a sign.
fn journey(text: &str, present: u64) -> Result<Command> {
    Ok(match text.trim().split_at_checked(1) {
        _ if text.trim().is_empty() => Command::GoTo(present),
        Some(("+", more)) => Command::Step(parse_generation(more.trim())?),
        Some(("-", fewer)) => {
            Command::GoTo(present.saturating_sub(parse_generation(fewer.trim())?))
        }
        _ => Command::GoTo(parse_generation(text)?),
    })
}

/// A typed path, with `~/` as a shell takes it.
fn expanded(path: &str) -> String {
    let in_home =
        path.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.map_or(path.trim().to_owned(), |path| path.display().to_string())
}

fn save(ui: &mut Ui, name: &mut String, controls: &Controls, intents: &mut Vec<Intent>) {
    let is_screenshot = controls.dialog == Some(Dialog::Screenshot);
    let is_web = controls.place.is_web();
    first_text_box(ui, name, "a file's name", controls);
    let mut whole = expanded(name);
    if !whole.is_empty() && Path::new(&whole).extension().is_none() {
        whole += if is_screenshot { ".png" } else { ".rle" };
    }
    let chosen = Format::of_path(Path::new(&whole));
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (format, extension, label) in Format::ALL.into_iter().filter(|_| !is_screenshot) {
            let is_chosen = chosen.as_ref().is_ok_and(|chosen| chosen.0 == format);
            if ui.selectable_label(is_chosen, label).clicked() {
                let stem = Path::new(name.trim_end_matches(".gz"));
                *name = stem.with_extension(extension).display().to_string();
            }
        }
    });
    let path = Path::new(&whole);
    if !is_web {
        let absolute = std::path::absolute(path).unwrap_or_default();
        ui.label(RichText::new(absolute.display().to_string()).small().color(FAINT));
    }
    // Enter alone never replaces a file.
    let exists = !is_web && path.exists();
    let label = if exists { "Replace the existing file" } else { "Save" };
    let checked = chosen.and_then(|(format, _)| format.check(controls.status.rule));
    if confirm_if(ui, label, is_confirmed(ui) && !exists, checked).is_some() {
        intents.push(Intent::SaveAs(whole.clone()));
    }
    if !is_web && ui.button("Save elsewhere…").clicked() {
        intents.push(Intent::Request(Request::PickPath(whole)));
    }
}

fn quit(ui: &mut Ui, intents: &mut Vec<Intent>) {
    ui.horizontal_wrapped(|ui| {
        if ui.add(Button::new("Save…").selected(true)).clicked() || is_confirmed(ui) {
            intents.push(Intent::SaveAndQuit);
        }
        if ui.button("Quit without saving").clicked() {
            intents.extend([Intent::CloseDialog, Intent::Request(Request::Quit)]);
        }
        if ui.button("Cancel").clicked() {
            intents.push(Intent::CloseDialog);
        }
    });
}

fn report(ui: &mut Ui, text: &str, intents: &mut Vec<Intent>) {
    if ui.button("Copy").clicked() {
        let notice = Some("Copied".to_owned());
        intents.push(Intent::Request(Request::Copy { text: text.to_owned(), notice }));
    }
    let start = &text[..text.floor_char_boundary(LONGEST_SHOWN)];
    if start.len() < text.len() {
        ui.label(RichText::new("Only the start is shown; Copy takes it all.").color(FAINT));
    }
    let label = egui::Label::new(RichText::new(start).monospace().size(11.0)).extend();
    egui::ScrollArea::horizontal().show(ui, |ui| ui.add(label));
}

fn contents(
    ui: &mut Ui,
    dialog: &Dialog,
    form: &mut Form,
    controls: &Controls,
    intents: &mut Vec<Intent>,
) {
    let text = &mut form.text;
    let mut command = None;
    match dialog {
        Dialog::New => command = new_torus(ui, form, controls, intents).map(Command::World),
        Dialog::Resize => {
            let size = size_box(ui, text, controls.status.rule, controls);
            command = confirm(ui, "Resize", size).map(|size| Command::Convert(Some(size), None));
        }
        Dialog::Rule => {
            first_text_box(ui, text, RULE_HINT, controls);
            let rule =
                named_rules(ui, text).map(|text| Command::Convert(text.torus, Some(text.rule)));
            command = confirm(ui, "Use this rule", rule);
        }
        Dialog::GoTo => {
            first_text_box(ui, text, "1000, or +50 or -50 from here", controls);
            command = confirm(ui, "Go", journey(text, controls.status.generation));
        }
        #[cfg(not(target_arch = "wasm32"))]
        Dialog::Open => {
            first_text_box(ui, text, "a file's path", controls);
            if confirm(ui, "Open", Ok(())).is_some() {
                match crate::format::Source::file(expanded(text).as_ref()) {
                    Ok(source) => command = Some(Command::Open(source)),
                    Err(error) => intents.push(Intent::Complain(error.to_string())),
                }
            }
        }
        Dialog::Save | Dialog::Screenshot => save(ui, text, controls, intents),
        Dialog::Gallery => command = gallery::show(ui, text, controls),
        Dialog::Recent => command = recent::show(ui, &form.drawings, controls),
        Dialog::Help => help::show(ui, &controls.place),
        Dialog::Menu => fingers::show_menu(ui, controls, intents),
        Dialog::Quit => quit(ui, intents),
        Dialog::Report(text) => report(ui, text, intents),
        Dialog::Identity(verdict) => findings::identity(ui, verdict, intents),
        Dialog::Census(census) => findings::census(ui, census, controls, intents),
    }
    intents.extend(command.map(Intent::Command));
}

pub(super) fn show(
    context: &egui::Context,
    form: &mut Option<Form>,
    controls: &Controls,
    intents: &mut Vec<Intent>,
) {
    if form.take_if(|form| controls.dialog.is_none() || form.serial != controls.dialogs).is_some() {
        context.memory_mut(|memory| memory.stop_text_input());
    }
    let Some(dialog) = &controls.dialog else { return };
    let form = form.get_or_insert_with(|| Form::new(dialog, controls));
    let (title, width) = title_and_width(dialog);
    let is_closed = modal(context, title, width, |ui| {
        contents(ui, dialog, form, controls, intents);
        messages::notices(ui, controls, intents);
    });
    if is_closed {
        intents.push(Intent::CloseDialog);
    }
}
