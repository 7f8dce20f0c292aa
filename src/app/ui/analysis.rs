//! Shows what the session has found out about the cells: a selection's identity, and the census.

use egui::Ui;

use super::{gallery::thumbnail, info::fact, style::footnote};
use crate::{
    Census, Pattern, Rule, Species,
    app::{
        controls::Controls,
        status::{CameraTarget, Request},
    },
    identity::Verdict,
    lab::census::headline,
    units::grouped,
};

pub(super) fn identity(ui: &mut Ui, verdict: &Verdict, controls: &Controls) {
    const LONGEST: usize = 200;
    for (label, value) in verdict.lines() {
        let shown = if value.len() > LONGEST { format!("{value:.LONGEST$}…") } else { value };
        fact(ui, label, shown);
    }
    if let Verdict::Repeats(identity) = verdict
        && let Some(text) = identity.apgcode.clone()
        && ui.button("Copy the apgcode").clicked()
    {
        controls.request(Request::Copy { text, notice: Some("Copied".to_owned()) });
    }
}

/// A census may have thousands of kinds, so only the rows in view are laid out.
const ROW_HEIGHT: f32 = 64.0;

fn species(ui: &mut Ui, species: &Species, objects: u64, controls: &Controls) {
    let pattern = Pattern::of_own_apgcode(&species.apgcode);
    let cells = pattern.and_then(|pattern| pattern.to_cells(Rule::LIFE)).ok();
    thumbnail(ui, cells.as_ref(), controls);
    ui.vertical(|ui| {
        ui.style_mut().interaction.selectable_labels = false;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.strong(species.name.unwrap_or(&species.apgcode));
        let percent = 100.0 * species.count as f64 / objects as f64;
        let decimals = (1.0 - percent.log10().floor()).max(1.0) as usize;
        ui.label(format!("{}  ·  {percent:.decimals$}%", grouped(species.count)));
        if species.name.is_some() {
            footnote(ui, &species.apgcode);
        }
    });
}

pub(super) fn census(ui: &mut Ui, census: &Census, generation: u64, controls: &Controls) {
    let objects = census.objects();
    ui.label(headline(objects, census.species.len(), census.remainder));
    if generation != controls.status.generation {
        ui.label(format!("It was taken at generation {}.", grouped(generation)));
    }
    if objects > 0 {
        ui.weak("Choose one to go to an example.");
    }
    for found in &census.species {
        let size = egui::vec2(ui.available_width(), ROW_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, egui::Sense::click());
        if response.clicked() {
            let example = found.example;
            controls.defer(move |controls| {
                controls.dialog = None;
                controls.select(example);
                controls.view.targets.push(CameraTarget::Fit(example));
            });
        }
        if ui.is_rect_visible(rect) {
            if response.hovered() || response.has_focus() {
                ui.painter().rect_filled(rect, 4.0, ui.visuals().widgets.hovered.weak_bg_fill);
            }
            let layout = egui::Layout::left_to_right(egui::Align::Min);
            let mut row = ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout));
            species(&mut row, found, objects, controls);
        }
    }
}
