//! What every dialog is made of: a frame that fits any screen, text boxes, and the keys.

use egui::{Button, Id, Key, TextEdit, Ui, vec2};

use super::style::{ERROR, button_row, card, close_button};
use crate::{
    Result,
    app::controls::{Controls, capitalised},
};

/// Shows a modal dialog. Returns whether the user has closed it.
pub(super) fn modal(
    context: &egui::Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) -> bool {
    let screen = context.content_rect().size();
    let (top, margin) =
        if screen.min_elem() < 380.0 || screen.x < 520.0 { (8.0, 10) } else { (36.0, 14) };
    let area = egui::Modal::default_area(Id::unique(title))
        .anchor(egui::Align2::CENTER_TOP, vec2(0.0, top));
    let dialog = egui::Modal::new(Id::unique(title)).area(area).frame(card().inner_margin(margin));
    let shown = dialog.show(context, |ui| {
        let border = 2.0 * f32::from(margin) + 16.0;
        ui.set_width(width.min(screen.x - border).max(40.0));
        let side = ui.spacing().interact_size.y;
        let sides = egui::Sides::new().shrink_left().truncate();
        let (_, is_closed) = sides.show(ui, |ui| ui.heading(title), close_button);
        let height = (screen.y - top - border - side).clamp(40.0, 640.0);
        let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show(ui, |ui| {
            contents(ui);
            scroll_by_keys(ui, height);
        });
        is_closed
    });
    shown.inner || shown.should_close()
}

/// Whether no button or slider has the focus, in which case Enter and the arrows are the dialog's.
fn are_keys_free(ui: &Ui) -> bool {
    ui.memory(|memory| memory.focused().is_none()) || ui.ctx().text_edit_focused()
}

pub(super) fn scroll_by_keys(ui: &Ui, height: f32) {
    let line = if are_keys_free(ui) { 40.0 } else { 0.0 };
    let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
    let pages = presses(Key::PageUp) - presses(Key::PageDown);
    let lines = presses(Key::ArrowUp) - presses(Key::ArrowDown);
    let points = pages * 0.9 * height + lines * line;
    if points != 0.0 {
        ui.scroll_with_delta(vec2(0.0, points));
    }
    let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
    if let Some(focused) = focused.filter(egui::Response::gained_focus) {
        ui.scroll_to_rect(focused.rect, None);
    }
}

/// Whether Enter was pressed for the dialog as a whole.
pub(super) fn is_confirmed(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(Key::Enter)) && are_keys_free(ui)
}

pub(super) fn text_box(ui: &mut Ui, text: &mut String, hint: &str) {
    let margin = if ui.spacing().interact_size.y > 30.0 { 12 } else { 5 };
    let edit = TextEdit::singleline(text).id(Id::unique(("text", hint))).hint_text(hint);
    ui.add(edit.desired_width(f32::INFINITY).margin(margin));
}

/// A text box that takes the focus, all selected, whenever nothing else has it. On a touch screen
/// it waits for a tap, since the focus raises a keyboard over the dialog.
pub(super) fn first_text_box(ui: &mut Ui, text: &mut String, hint: &str, controls: &Controls) {
    let is_busy = ui.input(|input| input.pointer.any_down() || input.key_pressed(Key::Tab));
    if !controls.platform.is_touch && !is_busy && ui.memory(|memory| memory.focused().is_none()) {
        let id = Id::unique(("text", hint));
        let mut edit = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        let ends = [0, text.chars().count()].map(egui::text::CCursor::new);
        edit.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
        edit.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    text_box(ui, text, hint);
}

/// Shows what is wrong with `value`, if anything, above a button. Returns the value once the button
/// or Enter is pressed.
pub(super) fn confirm<T>(ui: &mut Ui, label: &str, value: Result<T>) -> Option<T> {
    confirm_if(ui, label, is_confirmed(ui), value)
}

pub(super) fn confirm_if<T>(ui: &mut Ui, label: &str, by_key: bool, value: Result<T>) -> Option<T> {
    if let Err(error) = &value {
        ui.colored_label(ERROR, capitalised(error.to_string()));
    }
    ui.add_space(4.0);
    let clicked = ui.add_enabled(value.is_ok(), Button::new(label).selected(true)).clicked();
    value.ok().filter(|_| clicked || by_key)
}

/// A row of buttons, each of which puts its value in `text`.
pub(super) fn choices<'a>(
    ui: &mut Ui,
    text: &mut String,
    all: impl IntoIterator<Item = (&'a str, String)>,
) {
    button_row(ui, |ui| {
        for (label, value) in all {
            // Each value can be typed too, so Tab skips these buttons and goes to the next field.
            let button = Button::selectable(*text == value, label).sense(egui::Sense::CLICK);
            if ui.add(button).clicked() {
                *text = value;
            }
        }
    });
}
