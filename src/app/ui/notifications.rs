//! Shows progress, notices and questions.

use egui::{Align2, Button, Id, RichText, Ui, vec2};

use super::{
    cards,
    modal::{is_confirmed, modal},
    style::{ERROR, card},
};
use crate::app::{
    controls::{Action, Controls, capitalised},
    status::{Job, Question},
};

pub(super) fn notices(ui: &mut Ui, controls: &Controls) {
    for notice in &controls.notices.0 {
        let contents = |ui: &mut Ui| {
            let text = RichText::new(&notice.text);
            ui.label(if notice.is_error { text.color(ERROR) } else { text });
            notice.button.as_ref().is_some_and(|(label, _)| ui.button(label).clicked())
        };
        let builder = egui::UiBuilder::new().sense(egui::Sense::CLICK);
        let shown = ui.scope_builder(builder, |ui| card().show(ui, contents).inner);
        if shown.inner || shown.response.clicked() {
            let (text, is_accepted) = (notice.text.clone(), shown.inner);
            controls.defer(move |controls| {
                if let Some((_, command)) = controls.notices.remove(&text).filter(|_| is_accepted) {
                    controls.command(command);
                }
            });
        }
    }
}

fn progress(ui: &mut Ui, job: &Job, controls: &Controls) {
    ui.horizontal(|ui| {
        ui.label(job.label);
        let width = (ui.available_width() - 80.0).clamp(10.0, 130.0);
        let bar = egui::ProgressBar::new(job.progress.fraction());
        ui.add(bar.desired_width(width).desired_height(8.0));
        if ui.button("Cancel").clicked() {
            controls.defer(|controls| controls.act(Action::Cancel));
        }
    });
}

fn ask(context: &egui::Context, question: &Question, controls: &Controls) {
    // The first of a frame's answers closes the question, so any later one is ignored.
    let answer = |choice| controls.defer(move |controls| controls.answer(choice));
    let is_closed = modal(context, "Before going on", 400.0, |ui| {
        ui.label(capitalised(question.text.clone()));
        ui.add_space(6.0);
        ui.horizontal_wrapped(|ui| {
            for (index, (label, _)) in question.answers.iter().enumerate() {
                if ui.add(Button::new(label).selected(index == 0)).clicked() {
                    answer(Some(index));
                }
            }
            if ui.button("Cancel").clicked() {
                answer(None);
            }
        });
        if is_confirmed(ui) {
            answer(Some(0));
        }
    });
    if is_closed {
        answer(None);
    }
}

pub(super) fn show(context: &egui::Context, middle: egui::Rect, controls: &Controls) {
    let job = controls.status.long_job();
    let has_any = job.is_some() || controls.shows_caption || !controls.notices.0.is_empty();
    // An open dialog shows the notices itself.
    if has_any && controls.dialog.is_none() {
        let area = egui::Area::new(Id::unique("messages"))
            .pivot(Align2::LEFT_TOP)
            .fixed_pos(middle.left_top() + vec2(12.0, 12.0));
        area.show(context, |ui| {
            ui.set_max_width((middle.width() - 24.0).clamp(60.0, 520.0));
            if controls.shows_caption {
                card().show(ui, |ui| cards::caption(ui, controls));
            }
            if let Some(job) = job {
                card().show(ui, |ui| progress(ui, job, controls));
            }
            notices(ui, controls);
        });
    }
    if let Some(question) = &controls.question {
        ask(context, question, controls);
    }
}
