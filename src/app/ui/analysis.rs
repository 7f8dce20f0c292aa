//! Shows what the session has found out about a selection.

use egui::Ui;

use super::info::fact;
use crate::{
    app::{controls::Controls, status::Request},
    lab::identify::Verdict,
};

pub(super) fn identity(ui: &mut Ui, verdict: &Verdict, controls: &Controls) {
    const LONGEST: usize = 200;
    for (label, value) in verdict.lines() {
        let shown =
            if value.chars().count() > LONGEST { format!("{value:.LONGEST$}…") } else { value };
        fact(ui, label, shown);
    }
    if let Verdict::Known(identity) = verdict
        && let Some(text) = identity.apgcode.clone()
        && ui.button("Copy the apgcode").clicked()
    {
        controls.request(Request::Copy { text, notice: Some("Copied".to_owned()) });
    }
}
