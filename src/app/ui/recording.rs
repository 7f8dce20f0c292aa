//! The dialog that records a GIF.

use egui::Ui;

use super::saving::{buttons, name_box};
use crate::{Rect, app::controls::Controls, units::counted};

pub(super) fn record(ui: &mut Ui, name: &mut String, controls: &Controls) {
    let path = name_box(ui, name, ".gif", controls);
    let (mut steps, mut has_label) = (controls.gif_steps, controls.gif_has_label);
    ui.horizontal(|ui| {
        ui.label("Steps");
        if ui.add(egui::DragValue::new(&mut steps).range(1..=10_000)).changed() {
            controls.defer(move |controls| controls.gif_steps = steps);
        }
        if ui.checkbox(&mut has_label, "Show the generation").changed() {
            controls.defer(move |controls| controls.gif_has_label = has_label);
        }
    });
    let recording = controls.recording(&path);
    if let Ok(recording) = &recording {
        let Rect { width, height, .. } = recording.layout.region;
        let what = if controls.selection.is_some() { "The selection" } else { "The view" };
        let generations = counted(steps.saturating_mul(controls.settings.step), "generation");
        let pace = match recording.options.fps {
            Some(rate) => format!("at {rate} frames a second"),
            None => "at a pace that does not flicker".to_owned(),
        };
        ui.weak(format!(
            "{what}, {width} × {height} cells, for the next {generations}, {pace}. It has the \
             window's step size, colours and grid lines. The world stays where it is."
        ));
        if controls.view.explains && !recording.explains {
            ui.weak(if controls.status.rule.fills_empty_space() {
                "Under this rule, the marks of why cells live or die are left out."
            } else {
                "For the marks of why cells live or die, select fewer cells or zoom in."
            });
        }
    }
    buttons(ui, path, recording.map(drop), controls);
}
