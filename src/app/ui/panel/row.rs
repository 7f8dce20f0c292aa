//! A row of the panel's lists: a picture, a name, and some lines about it.

use egui::{Align, Color32, Layout, Rect, Response, RichText, Sense, Ui, UiBuilder, vec2};

use crate::{
    Cells, Rule,
    app::{
        controls::Controls,
        ui::{
            overlay::paint_cells,
            style::{colour, footnote},
        },
    },
};

const HEIGHT: f32 = 56.0;
const PICTURE: egui::Vec2 = vec2(64.0, 52.0);

fn thumbnail(ui: &Ui, rect: Rect, cells: Option<(&Cells, Rule)>, controls: &Controls) {
    let palette = controls.settings.style.palette.for_rule(cells.map_or(Rule::LIFE, |it| it.1));
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4.0, colour(palette.dead));
    let Some((cells, rule)) = cells else { return };
    let extent = vec2(cells.width() as f32, cells.height() as f32);
    // Whole pixels keep the cells alike.
    let scale = ui.pixels_per_point();
    let pixels = ((rect.size() - vec2(6.0, 6.0)) / extent).min_elem().min(7.0) * scale;
    let side = (if pixels < 1.0 { pixels } else { pixels.floor() }) / scale;
    let corner = (rect.center() - extent * side / 2.0).round();
    let area = |run: crate::Rect| {
        let start = corner + vec2(run.x as f32, run.y as f32) * side;
        Rect::from_min_size(start, vec2(run.width as f32, 1.0) * side)
    };
    paint_cells(&painter, cells, area, |state| colour(palette.colour(rule, state)));
}

/// Takes the room for a row that can be clicked. A list may have thousands, so only a row that is in
/// view has its `contents` laid out.
pub(super) fn clickable(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    if ui.is_rect_visible(rect) {
        if response.hovered() {
            ui.painter().rect_filled(rect, 4.0, ui.visuals().widgets.inactive.weak_bg_fill);
        }
        let builder = UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));
        let mut row = ui.new_child(builder);
        row.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        contents(&mut row);
    }
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// Fills a row with a picture of `cells` and three `lines` of text, of which the first is the name.
pub(super) fn describe(
    ui: &mut Ui,
    cells: Option<(&Cells, Rule)>,
    lines: [&str; 3],
    controls: &Controls,
) {
    let (_, picture) = ui.allocate_space(PICTURE);
    thumbnail(ui, picture, cells, controls);
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.add_space(4.0);
        ui.label(RichText::new(lines[0]).color(Color32::WHITE));
        ui.small(lines[1]);
        footnote(ui, lines[2]);
    });
}

/// A row whose `contents` are [described](describe).
pub(super) fn pictured(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) -> Response {
    clickable(ui, HEIGHT, contents)
}

/// A row of one line, which names a file.
#[cfg(not(target_arch = "wasm32"))]
pub(super) fn plain(ui: &mut Ui, name: &str, is_open: bool) -> Response {
    let ink = if is_open { crate::app::ui::style::ACCENT } else { ui.visuals().text_color() };
    clickable(ui, ui.spacing().interact_size.y - 4.0, |ui| {
        ui.add_space(4.0);
        ui.colored_label(ink, name);
    })
}
