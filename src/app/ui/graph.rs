//! The card in the corner: the population graph, and the legend of colours.

use egui::{Align2, Color32, FontId, RichText, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::style::{ACCENT, FAINT, card, colour, is_narrow};
use crate::{
    app::{controls::Controls, status::Status},
    life::Family,
    palette::{Rgb, mix},
    units::grouped,
};

fn population(ui: &mut Ui, width: f32, status: &Status) {
    let (rule, samples) = (status.rule, &status.samples);
    let value = |counts: &[u64], line: u8| {
        if rule.colours() > 1 {
            counts.get(usize::from(line)).copied().unwrap_or(0)
        } else {
            counts[1..].iter().sum()
        }
    };
    let values = || {
        samples.iter().flat_map(|sample| (1..=rule.colours()).map(|line| value(&sample.1, line)))
    };
    let (least, most) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
    let (first, last) = (samples[0].0, samples[samples.len() - 1].0);
    let (response, painter) = ui.allocate_painter(vec2(width, width * 0.36), Sense::hover());
    let plot = response.rect.shrink2(vec2(0.0, 15.0));
    for line in 1..=rule.colours() {
        let point = |(generation, counts): &(u64, Vec<u64>)| {
            let height = if most > least {
                (value(counts, line) - least) as f32 / (most - least) as f32
            } else {
                0.5
            };
            pos2(
                plot.left()
                    + plot.width() * (generation - first) as f32 / (last - first).max(1) as f32,
                plot.bottom() - plot.height() * height,
            )
        };
        // The card is dark under every palette.
        let ink = if rule.colours() > 1 {
            colour(crate::palette::PALETTES[0].colour(rule, line))
        } else {
            ACCENT
        };
        let points: Vec<_> = samples.iter().map(point).collect();
        // One long path would have spikes at its corners, and egui rounds a level `line_segment`
        // to whole pixels, which loses the short ones.
        painter.extend(
            points.windows(2).map(|ends| Shape::line(ends.to_vec(), Stroke::new(1.3, ink))),
        );
    }
    let text =
        |at, align, text: String| painter.text(at, align, text, FontId::proportional(11.0), FAINT);
    text(
        response.rect.left_top(),
        Align2::LEFT_TOP,
        format!("{} to {} cells", grouped(least), grouped(most)),
    );
    text(response.rect.left_bottom(), Align2::LEFT_BOTTOM, format!("gen {}", grouped(first)));
    text(response.rect.right_bottom(), Align2::RIGHT_BOTTOM, grouped(last));
}

/// A label after a strip that runs through `stops`.
fn key(ui: &mut Ui, stops: &[Rgb], label: &str) {
    ui.horizontal(|ui| {
        let (response, painter) = ui.allocate_painter(
            vec2(if stops.len() > 1 { 48.0 } else { 10.0 }, 10.0),
            Sense::hover(),
        );
        for step in 0..12 {
            let along = step as f32 / 11.0 * (stops.len() - 1) as f32;
            let ink = mix(stops[along as usize], stops[along.ceil() as usize], along.fract());
            painter.rect_filled(
                response
                    .rect
                    .with_min_x(response.rect.left() + response.rect.width() * step as f32 / 12.0),
                0.0,
                colour(ink),
            );
        }
        painter.rect_stroke(
            response.rect,
            0.0,
            Stroke::new(1.0, Color32::from_gray(90)),
            egui::StrokeKind::Outside,
        );
        ui.label(RichText::new(label).small());
    });
}

fn legend(ui: &mut Ui, controls: &Controls) {
    let (rule, palette) = (controls.status.rule, controls.wishes.style.palette);
    let count = |first: u8, last: u8| {
        let latest = controls.status.samples.back();
        latest
            .and_then(|sample| sample.1.get(usize::from(first)..=usize::from(last)))
            .map_or(String::new(), |counts| grouped(counts.iter().sum::<u64>()))
    };
    match rule.family {
        _ if controls.wishes.style.ages => {
            key(ui, &palette.ages, "newborn to 64 gens old");
            key(ui, &[palette.dying[1], palette.dead], "died in the last 24");
            let what = if controls.view.projection().is_zoomed_in() {
                "a cell has been the same"
            } else {
                "a patch's count has been the same"
            };
            ui.label(
                RichText::new(format!("Age is how long {what} in every frame drawn."))
                    .small()
                    .color(FAINT),
            );
        }
        Family::Infection(colours) => (1..=colours).for_each(|state| {
            key(
                ui,
                &[palette.colour(rule, state)],
                &format!("{}   {}", char::from(b'@' + state), count(state, state)),
            )
        }),
        Family::Generations(states) => {
            key(ui, &[palette.alive], &format!("alive   {}", count(1, 1)));
            key(
                ui,
                &palette.dying[..if states > 3 { 2 } else { 1 }],
                &format!("dying   {}", count(2, (states - 1) as u8)),
            );
        }
        Family::Plain => {}
    }
}

pub(super) fn show(context: &egui::Context, middle: egui::Rect, controls: &Controls) {
    let has_graph =
        controls.shows_graph && controls.status.samples.len() > 1 && middle.height() > 260.0;
    if !has_graph && !controls.wishes.style.ages && controls.status.rule.states() == 2 {
        return;
    }
    let width = if is_narrow(context) { 170.0 } else { 210.0 };
    let area = egui::Area::new(egui::Id::unique("graph"))
        .pivot(Align2::LEFT_BOTTOM)
        .fixed_pos(middle.left_bottom() + vec2(12.0, -12.0));
    area.show(context, |ui| {
        card().show(ui, |ui| {
            ui.set_max_width(width);
            ui.spacing_mut().interact_size.y = 14.0;
            ui.spacing_mut().item_spacing.y = 3.0;
            if has_graph {
                population(ui, width, &controls.status);
            }
            legend(ui, controls);
        })
    });
}
