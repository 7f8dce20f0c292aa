//! The dialogs, and what has been typed into the one that is open.

use egui::{Button, RichText, Ui};

use super::{
    analysis, help, info,
    modal::{choices, confirm, first_text_box, is_confirmed, modal},
    notifications, recording, saving,
    style::ERROR,
    touch_bar,
    worlds::{self, WorldForm},
};
use crate::{
    Result,
    app::{
        commands::Command,
        controls::{Controls, Dialog, capitalised},
        status::Status,
        status::{CameraTarget, Report, Request},
    },
    error::bail,
    format::parse_generation,
};

const LONGEST_SHOWN: usize = 64_000;

pub(crate) struct Form {
    dialog_id: u64,
    /// The contents of the first text box.
    text: String,
    world: WorldForm,
}

impl Form {
    fn new(dialog: Dialog, controls: &Controls) -> Self {
        let status = &controls.status;
        let letters = status.name.as_deref().unwrap_or("life").chars().take(40);
        let name: String = letters.map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let text = match dialog {
            Dialog::Rule => status.rule.to_string(),
            Dialog::Save => saving::suggested_name(&name, status),
            Dialog::Screenshot => format!("{name}-{}.png", status.generation),
            Dialog::Record => format!("{name}.gif"),
            Dialog::Position => {
                let [x, y] = controls.view.centre_on_torus().map(|at| at.floor() as i64);
                format!("{x}, {y}")
            }
            Dialog::StepSize => controls.settings.step.to_string(),
            Dialog::Report if let Some(Report::Refusal { rule, .. }) = controls.report => {
                rule.to_string()
            }
            _ => String::new(),
        };
        Self { dialog_id: controls.dialog_id, text, world: WorldForm::new(status) }
    }
}

fn title_and_width(dialog: Dialog, controls: &Controls) -> (&'static str, f32) {
    match dialog {
        Dialog::New => ("New world", 420.0),
        Dialog::Resize => ("Surface and size", 420.0),
        Dialog::Rule => ("Rule", 440.0),
        Dialog::GoTo => ("Go to a generation", 300.0),
        Dialog::StepSize => ("Step size", 340.0),
        Dialog::Info => ("Pattern info", 640.0),
        Dialog::Record => ("Record a GIF", 420.0),
        Dialog::Position => ("Go to a position", 300.0),
        #[cfg(not(target_arch = "wasm32"))]
        Dialog::Open => ("Open", 420.0),
        Dialog::Save => ("Save as", 460.0),
        Dialog::Screenshot => ("Save a screenshot", 420.0),
        Dialog::Help => ("Help", 900.0),
        Dialog::Menu => ("Menu", 420.0),
        Dialog::Quit if controls.status.has_unsaved_run() => ("This run is not saved", 340.0),
        Dialog::Quit => ("Your edits are not saved", 340.0),
        Dialog::Report => match controls.report {
            Some(Report::Refusal { .. }) => ("Open under another rule", 440.0),
            Some(Report::Identity(_)) => ("The selection, alone", 420.0),
            Some(Report::Text(_)) | None => ("To copy", 680.0),
        },
    }
}

/// Reads a generation to go to. With a sign, it counts from the `present` one.
fn parse_go_to(text: &str, present: u64) -> Result<Command> {
    Ok(match text.trim().split_at_checked(1) {
        _ if text.trim().is_empty() => Command::GoTo(present),
        Some(("+", more)) => Command::Step(parse_generation(more.trim())?),
        Some(("-", back)) => Command::GoTo(present.saturating_sub(parse_generation(back.trim())?)),
        _ => Command::GoTo(parse_generation(text)?),
    })
}

/// Reads a cell's position, such as `120, -45`.
fn parse_position(text: &str, status: &Status) -> Result<[i64; 2]> {
    // With a space between the two numbers, commas within them group their digits.
    let apart = if text.trim().contains(' ') { ' ' } else { ',' };
    let parts = text.split(apart).map(|part| part.replace([',', ';', '(', ')'], ""));
    let parts = parts.filter(|part| !part.is_empty());
    let numbers: Option<Vec<i64>> = parts.map(|part| part.parse().ok()).collect();
    let Some(&[x, y]) = numbers.as_deref() else {
        bail!(Argument, "give two whole numbers, across and down from the middle, such as 120, -45")
    };
    let (size, cell) = (status.size, crate::Rect::new(x, y, 1, 1));
    size.check_reaches(cell, "position")?;
    if !status.reach().contains(cell) {
        size.check_holds(cell, "position")?;
    }
    Ok(size.wrap([x, y]))
}

fn position(ui: &mut Ui, text: &mut String, controls: &Controls) {
    /// The points along a cell, if the view was further out.
    const ZOOM: f64 = 8.0;
    first_text_box(ui, text, "x, y", controls);
    if let Some(cell) = confirm(ui, "Go", parse_position(text, &controls.status)) {
        close(controls);
        let zoom = (!controls.view.projection().is_zoomed_in()).then_some(ZOOM);
        let target = CameraTarget::At(cell.map(|at| Some(at as f64 + 0.5)), zoom);
        controls.defer(move |controls| {
            controls.select(crate::Rect::new(cell[0], cell[1], 1, 1));
            controls.view.glide_to(target);
        });
    }
}

fn close(controls: &Controls) {
    controls.defer(|controls| controls.dialog = None);
}

fn step_size(ui: &mut Ui, text: &mut String, controls: &Controls) {
    const LONGEST: u64 = 1_000_000_000;
    first_text_box(ui, text, "the generations in a step", controls);
    let steps = ["1", "2", "4", "8", "30", "100", "1000"];
    choices(ui, text, steps.map(|step| (step, step.to_owned())));
    ui.weak("Stepping, stepping back and running all go by so many generations at a time.");
    let step = parse_generation(text).and_then(|step| match step {
        1..=LONGEST => Ok(step),
        _ => bail!(Argument, "a step is from 1 to 1,000,000,000 generations"),
    });
    if let Some(step) = confirm(ui, "Use this step", step) {
        close(controls);
        controls.defer(move |controls| controls.settings.step = step);
    }
}

fn quit(ui: &mut Ui, controls: &Controls) {
    let status = &controls.status;
    if status.has_unsaved_run() {
        ui.label("It would take more than a minute to compute these generations again.");
        if status.has_unsaved_edits {
            ui.label("Your edits are not saved either.");
        }
        ui.add_space(6.0);
    }
    ui.horizontal_wrapped(|ui| {
        if ui.add(Button::new("Save…").selected(true)).clicked() || is_confirmed(ui) {
            controls.defer(|controls| {
                controls.open_dialog(Dialog::Save);
                controls.quits_when_saved = true;
            });
        }
        if ui.button("Quit without saving").clicked() {
            close(controls);
            controls.request(Request::Quit);
        }
        if ui.button("Cancel").clicked() {
            close(controls);
        }
    });
}

fn text_to_copy(ui: &mut Ui, text: &str, controls: &Controls) {
    if ui.button("Copy").clicked() {
        let notice = Some("Copied".to_owned());
        controls.request(Request::Copy { text: text.to_owned(), notice });
    }
    let start = &text[..text.floor_char_boundary(LONGEST_SHOWN)];
    if start.len() < text.len() {
        ui.weak("Only the start is shown; Copy takes it all.");
    }
    let label = egui::Label::new(RichText::new(start).monospace().size(11.0)).extend();
    egui::ScrollArea::horizontal().show(ui, |ui| ui.add(label));
}

fn contents(ui: &mut Ui, dialog: Dialog, form: &mut Form, controls: &Controls) {
    let Form { text, world, .. } = form;
    let mut command = None;
    match dialog {
        Dialog::New => command = worlds::new_world(ui, world, controls).map(Command::World),
        Dialog::Resize => command = worlds::resize(ui, world, controls),
        Dialog::Rule => command = worlds::rule(ui, text, world, controls),
        Dialog::StepSize => step_size(ui, text, controls),
        Dialog::Info => info::show(ui, &controls.status),
        Dialog::Record => recording::record(ui, text, controls),
        Dialog::GoTo => {
            first_text_box(ui, text, "1000, or +50 or -50 from here", controls);
            command = confirm(ui, "Go", parse_go_to(text, controls.status.generation));
        }
        #[cfg(not(target_arch = "wasm32"))]
        Dialog::Open => {
            first_text_box(ui, text, "the path of a file or a folder", controls);
            if confirm(ui, "Open", Ok(())).is_some() {
                let path = saving::expand_home(text).into();
                close(controls);
                controls.defer(|controls| controls.open_path(path));
            }
        }
        Dialog::Save | Dialog::Screenshot => saving::save(ui, text, controls),
        Dialog::Position => position(ui, text, controls),
        Dialog::Help => help::show(ui, &controls.platform),
        Dialog::Menu => touch_bar::show_menu(ui, controls),
        Dialog::Quit => quit(ui, controls),
        Dialog::Report => match &controls.report {
            Some(Report::Refusal { source, why, .. }) => {
                ui.colored_label(ERROR, capitalised(why.clone()));
                ui.label("Its cells can still be opened, under this rule:");
                let rule = worlds::rule_box(ui, text, controls);
                let load = rule.map(|rule| Command::Load(source.clone(), Some(rule)));
                command = confirm(ui, "Open it", load);
            }
            Some(Report::Text(text)) => text_to_copy(ui, text, controls),
            Some(Report::Identity(verdict)) => analysis::identity(ui, verdict, controls),
            None => {}
        },
    }
    if let Some(command) = command {
        controls.submit(command);
    }
}

pub(super) fn show(context: &egui::Context, form: &mut Option<Form>, controls: &Controls) {
    let is_stale =
        |form: &mut Form| controls.dialog.is_none() || form.dialog_id != controls.dialog_id;
    if form.take_if(is_stale).is_some() {
        context.memory_mut(|memory| memory.stop_text_input());
    }
    let Some(dialog) = controls.dialog else { return };
    let form = form.get_or_insert_with(|| Form::new(dialog, controls));
    let (title, width) = title_and_width(dialog, controls);
    let is_closed = modal(context, title, width, |ui| {
        contents(ui, dialog, form, controls);
        notifications::notices(ui, controls);
    });
    if is_closed {
        close(controls);
    }
}
