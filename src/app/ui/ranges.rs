//! What the rule dialog shows of Larger than Life: the neighbourhood, and sliders for the ranges.

use egui::{Rect, Sense, Slider, Ui, vec2};

use super::style::{ERROR, colour};
use crate::{Rule, app::controls::Controls, life::RangeRule};

/// The points along the picture of the neighbourhood, and the most cells.
const SIDE: f32 = 104.0;
const MOST_SHOWN: i32 = 51;
/// The ranges of each list that get sliders.
const MOST_RANGES: usize = 3;

/// Each cell is as bright as its weight is high. A negative one is red.
fn neighbourhood(ui: &mut Ui, rule: &RangeRule, controls: &Controls) {
    let (response, painter) = ui.allocate_painter(vec2(SIDE, SIDE), Sense::hover());
    let (palette, radius) = (controls.palette(), rule.radius as i32);
    painter.rect_filled(response.rect, 0.0, colour(palette.dead));
    let shown = (2 * radius + 1).min(MOST_SHOWN);
    let offset = |at: i32| (at - shown / 2) * radius / (shown / 2);
    let places = (0..shown * shown).map(|at| (at % shown, at / shown));
    let weights = Vec::from_iter(places.map(|(x, y)| (x, y, rule.weight(offset(x), offset(y)))));
    let highest = weights.iter().map(|place| place.2.abs()).max().unwrap_or(0).max(1);
    let side = SIDE / shown as f32;
    let place = |x: i32, y: i32| {
        let corner = response.rect.min + side * vec2(x as f32, y as f32);
        Rect::from_min_size(corner, vec2(side, side)).shrink(if side > 5.0 { 0.5 } else { 0.0 })
    };
    for (x, y, weight) in weights {
        let ink = if weight < 0 { ERROR } else { colour(palette.alive) };
        painter.rect_filled(
            place(x, y),
            0.0,
            ink.gamma_multiply(weight.abs() as f32 / highest as f32),
        );
    }
    painter.circle_filled(response.rect.center(), (side / 4.0).max(1.5), colour(palette.dead));
}

/// Returns the rule with other ranges, once one has been dragged. They stay in order and apart.
pub(super) fn show(ui: &mut Ui, rule: &RangeRule, controls: &Controls) -> Option<Rule> {
    let (mut changed, highest) = (rule.clone(), rule.highest_count());
    ui.horizontal_wrapped(|ui| {
        neighbourhood(ui, rule, controls);
        ui.vertical(|ui| {
            ui.spacing_mut().slider_width = (ui.available_width() - 160.0).max(60.0);
            for (list, verb) in changed.lists.iter_mut().zip(["born", "survives"]) {
                for index in 0..list.len().min(MOST_RANGES) {
                    let (mut least, mut most) = list[index].clone().into_inner();
                    // B0 would make all empty space flash.
                    let floor = index.checked_sub(1).map_or(least.min(1), |it| list[it].end() + 2);
                    let ceiling = list.get(index + 1).map_or(highest, |next| next.start() - 2);
                    ui.add(Slider::new(&mut least, 0..=highest).text(format!("{verb} from")));
                    least = least.clamp(floor, most);
                    ui.add(Slider::new(&mut most, 0..=highest).text("to"));
                    list[index] = least..=most.clamp(least, ceiling);
                }
            }
        });
    });
    (changed != *rule).then(|| Rule::from_definition(&changed.to_string()).ok()).flatten()
}
