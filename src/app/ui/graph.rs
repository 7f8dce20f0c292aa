//! The card in the corner: the population graph, and the legend of colours.

use egui::{
    Align2, Color32, FontId, Painter, Pos2, RichText, Sense, Shape, Stroke, Ui, pos2, vec2,
};

use super::style::{ACCENT, FAINT, card, close_in_corner, colour, footnote, is_narrow};
use super::toolbar::{state_label, swatch};
use crate::{
    app::{
        controls::Controls,
        graph::{Line, Point},
        status::Status,
    },
    life::Family,
    palette::{PALETTES, Rgb, mix},
    units::{grouped, in_words},
    view::Colouring,
};

/// Draws a `line`, whose points `place` puts on the screen. Only neighbouring generations are joined.
fn plot(painter: &Painter, line: &Line, place: impl Fn(Point) -> Pos2, ink: Color32) {
    const THICKNESS: f32 = 1.3;
    // A dot as thin as the line can fall between the pixels.
    let dot = |point: Point| painter.circle_filled(place(point), 1.0, ink);
    for span in line.spans() {
        if span.is_complete {
            let top_left = pos2(place(span.first).x, place(span.highest).y);
            let bottom_right = pos2(place(span.last).x, place(span.lowest).y);
            let range = egui::Rect::from_min_max(top_left, bottom_right);
            let range = egui::epaint::RectShape::filled(range.expand(THICKNESS / 2.0), 0.0, ink);
            painter.add(range.with_round_to_pixels(false));
        } else {
            dot(span.lowest);
            dot(span.highest);
        }
    }
    // One long path would have spikes at its corners, and egui rounds a level `line_segment` to
    // whole pixels, which loses the short ones.
    for (span, next) in line.spans().zip(line.spans().skip(1)) {
        if span.touches(&next) {
            let ends = vec![place(span.last), place(next.first)];
            painter.add(Shape::line(ends, Stroke::new(THICKNESS, ink)));
        } else {
            dot(next.first);
        }
    }
}

fn population(ui: &mut Ui, width: f32, status: &Status) {
    let Status { graph, rule, .. } = status;
    let Some(([first, last], [lowest, highest])) = graph.extent().zip(graph.range()) else {
        return;
    };
    let (least, most) = (lowest.cells, highest.cells);
    let (response, painter) = ui.allocate_painter(vec2(width, width * 0.36), Sense::hover());
    let room = response.rect.shrink2(vec2(1.0, 15.0));
    let place = |Point { generation, cells }| {
        let across = (generation - first) as f32 / (last - first).max(1) as f32;
        let up = if most > least { (cells - least) as f32 / (most - least) as f32 } else { 0.5 };
        pos2(room.left() + room.width() * across, room.bottom() - room.height() * up)
    };
    for (state, line) in (1..).zip(&graph.lines) {
        // The card is dark under every palette.
        let ink =
            if rule.colours() > 1 { colour(PALETTES[0].colour(*rule, state)) } else { ACCENT };
        plot(&painter, line, place, ink);
    }
    let font = FontId::proportional(11.0);
    let text = |at, align, text: String| painter.text(at, align, text, font.clone(), FAINT);
    // Longer numbers would run into the button that closes the card.
    let short =
        |cells: u128| if most < 1_000_000_000 { grouped(cells) } else { in_words(cells as f64) };
    let range = format!("{} to {} cells", short(least), short(most));
    text(response.rect.left_top(), Align2::LEFT_TOP, range);
    text(
        response.rect.left_bottom(),
        Align2::LEFT_BOTTOM,
        format!("generation {}", grouped(first)),
    );
    text(response.rect.right_bottom(), Align2::RIGHT_BOTTOM, grouped(last));
    let caption = if graph.is_complete() {
        format!("The peak is at generation {}.", grouped(highest.generation))
    } else {
        "Not every generation was counted.".to_owned()
    };
    ui.label(RichText::new(caption).font(font).color(FAINT));
}

/// Shows a strip of colour that runs through `stops`, and then a label.
fn key(ui: &mut Ui, stops: &[Rgb], label: &str) {
    ui.horizontal(|ui| {
        let width = if stops.len() > 1 { 48.0 } else { 10.0 };
        let (response, painter) = ui.allocate_painter(vec2(width, 10.0), Sense::hover());
        let strip = response.rect;
        for step in 0..12 {
            let along = step as f32 / 11.0 * (stops.len() - 1) as f32;
            let ink = mix(stops[along as usize], stops[along.ceil() as usize], along.fract());
            let rest = strip.with_min_x(strip.left() + width * step as f32 / 12.0);
            painter.rect_filled(rest, 0.0, colour(ink));
        }
        let border = Stroke::new(1.0, Color32::from_gray(90));
        painter.rect_stroke(strip, 0.0, border, egui::StrokeKind::Outside);
        ui.small(label);
    });
}

fn colouring(controls: &Controls) -> Colouring {
    controls.settings.style.colouring(controls.status.rule, controls.view.projection().stride)
}

fn legend(ui: &mut Ui, controls: &Controls) {
    let (rule, palette) = (controls.status.rule, controls.palette());
    let count = |first: u8, last: u8| {
        let Some((_, counts)) = &controls.status.counted else { return String::new() };
        let counts = counts.get(usize::from(first)..=usize::from(last));
        counts.map_or(String::new(), |counts| grouped(counts.iter().sum::<u128>()))
    };
    match rule.family() {
        _ if colouring(controls) == Colouring::Activity => {
            key(ui, &palette.fire, "changing");
            key(ui, &[mix(palette.dead, palette.ash, 0.2), palette.ash], "still or blinking");
        }
        _ if colouring(controls) == Colouring::Age => {
            key(ui, &palette.ages, "newborn to old");
            key(ui, &[palette.dying[1], palette.dead], "just died");
        }
        Family::Infection(colours) => (1..=colours).for_each(|state| {
            let label = format!("{}   {}", char::from(b'@' + state), count(state, state));
            key(ui, &[palette.colour(rule, state)], &label);
        }),
        Family::Generations(states) => {
            key(ui, &[palette.alive], &format!("alive   {}", count(1, 1)));
            let stops = &palette.dying[..if states > 3 { 2 } else { 1 }];
            key(ui, stops, &format!("dying   {}", count(2, (states - 1) as u8)));
        }
        Family::Plain => {}
        _ if rule.states() <= 8 => (1..rule.states() as u8)
            .for_each(|state| key(ui, &[palette.colour(rule, state)], &state_label(rule, state))),
        _ => {
            _ = ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
                (1..rule.states()).for_each(|state| swatch(ui, state as u8, 14.0, controls));
            })
        }
    }
    if rule.is_emulated() {
        footnote(
            ui,
            "Under this rule empty space comes alive, so you see the cells that differ from it.",
        );
    }
}

pub(super) fn show(context: &egui::Context, middle: egui::Rect, controls: &Controls) {
    let has_run = controls.status.graph.extent().is_some_and(|[first, last]| first < last);
    let has_graph = has_run && middle.height() > 260.0;
    let rule = controls.status.rule;
    let has_colours = colouring(controls) == Colouring::Activity || rule.states() > 2;
    let is_under_sheet = controls.view.is_narrow && controls.panel.is_some();
    if !controls.shows_graph
        || is_under_sheet
        || !(has_graph || has_colours || rule.fills_empty_space())
    {
        return;
    }
    let width = if is_narrow(context) { 170.0 } else { 210.0 };
    let id = egui::Id::unique("graph");
    let size = || context.memory(|memory| memory.area_rect(id)).map(|rect| rect.size().round());
    let size_before = size();
    let area = egui::Area::new(id)
        .pivot(Align2::LEFT_BOTTOM)
        .fixed_pos(middle.left_bottom() + vec2(12.0, -6.0 - super::scale::HEIGHT));
    area.show(context, |ui| {
        card().show(ui, |ui| {
            ui.set_width(width);
            ui.spacing_mut().interact_size.y = 14.0;
            ui.spacing_mut().item_spacing.y = 3.0;
            if has_graph {
                population(ui, width, &controls.status);
            }
            legend(ui, controls);
            if close_in_corner(ui, controls) {
                controls.defer(|controls| controls.shows_graph = false);
            }
        })
    });
    // egui places the card by the size that it had in the last frame.
    if size() != size_before {
        context.request_repaint();
    }
}
