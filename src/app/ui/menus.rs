//! The menus of the top bar.

use egui::{AtomExt, Button, Ui, vec2};

use super::icons::Icon;
use crate::app::controls::{Action, Controls, Dialog, MENUS, Menu, MenuItem, PASTE_MODES};

const ROW: f32 = 22.0;
/// The room before each label for its tick, and the room between two groups.
const TICK: f32 = 20.0;
const SEPARATOR: f32 = 7.0;

/// An item's label, which for the way of pasting names the present one.
pub(super) fn label(item: &MenuItem, controls: &Controls) -> String {
    match item.action {
        Action::PasteMode => {
            format!("{}: {}", item.label, PASTE_MODES[controls.paste_mode].0)
        }
        _ => item.label.to_owned(),
    }
}

fn row(ui: &mut Ui, item: &'static MenuItem, controls: &Controls) {
    let key = item.keys(&controls.platform).next().map(|key| key.name(&controls.platform));
    let indent = egui::Atom::default().atom_size(vec2(TICK - 6.0, 0.0));
    let button =
        Button::new((indent, label(item, controls))).shortcut_text(key.unwrap_or_default());
    let button = button.frame_when_inactive(false).min_size(vec2(ui.available_width(), ROW));
    let response = ui.add_enabled(controls.is_possible(item.action), button);
    if controls.is_on(item.action) == Some(true) {
        let middle = response.rect.left_center() + vec2(TICK / 2.0, 0.0);
        Icon::Tick.paint(ui.painter(), middle, super::style::ACCENT);
    }
    if response.clicked() {
        controls.defer(|controls| controls.act(item.action));
    }
}

/// Deals the groups of a menu into columns of at most this `height`. The arrow keys need no rows, and
/// Help is on the bar.
fn columns(menu: &Menu, height: f32, controls: &Controls) -> Vec<Vec<Vec<&'static MenuItem>>> {
    let is_listed = |item: &&MenuItem| {
        item.exists(&controls.platform)
            && !matches!(item.action, Action::Scroll(..) | Action::Show(Dialog::Help))
    };
    let mut columns: Vec<Vec<Vec<_>>> = Vec::new();
    let mut used = f32::INFINITY;
    for group in menu.1 {
        let items: Vec<_> = group.iter().filter(is_listed).collect();
        let needed = items.len() as f32 * ROW + SEPARATOR;
        match columns.last_mut() {
            _ if items.is_empty() => {}
            Some(column) if used + needed <= height => {
                used += needed;
                column.push(items);
            }
            _ => {
                used = needed;
                columns.push(vec![items]);
            }
        }
    }
    columns
}

fn column(ui: &mut Ui, groups: &[Vec<&'static MenuItem>], controls: &Controls) {
    let width = |text: String| {
        let font = egui::TextStyle::Button.resolve(ui.style());
        ui.painter().layout_no_wrap(text, font, egui::Color32::WHITE).size().x
    };
    let row_width = |item: &&MenuItem| {
        let key = item.keys(&controls.platform).next().map(|key| key.name(&controls.platform));
        width(label(item, controls)) + width(key.unwrap_or_default())
    };
    let widest = groups.iter().flatten().map(row_width).fold(0.0, f32::max);
    ui.set_width(widest + TICK + 44.0);
    for (index, items) in groups.iter().enumerate() {
        if index > 0 {
            ui.add(egui::Separator::default().spacing(SEPARATOR));
        }
        items.iter().for_each(|item| row(ui, item, controls));
    }
}

pub(super) fn show(ui: &mut Ui, controls: &Controls) {
    for menu in &MENUS {
        let title = ui.add(Button::new(menu.0).frame_when_inactive(false));
        let height = ui.ctx().content_rect().bottom() - title.rect.bottom() - 16.0;
        egui::Popup::menu(&title).show(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.spacing_mut().interact_size.y = ROW;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.horizontal_top(|ui| {
                for groups in columns(menu, height, controls) {
                    ui.vertical(|ui| column(ui, &groups, controls));
                }
            });
        });
    }
}
