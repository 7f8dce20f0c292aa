//! The colours and sizes that all the panels share.

use egui::{
    Color32, CornerRadius, FontId, Margin, Response, RichText, Stroke, TextStyle, Ui, vec2,
};

use crate::{app::controls::Controls, palette::Rgb};

pub(super) const ACCENT: Color32 = Color32::from_rgb(86, 180, 233);
pub(super) const PANEL: Color32 = Color32::from_rgb(27, 31, 40);
pub(super) const FAINT: Color32 = Color32::from_rgb(150, 158, 172);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 160, 120);
/// Anything that a finger must hit is at least so many points wide and high.
pub(super) const FINGER: f32 = 44.0;

pub(super) fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn card() -> egui::Frame {
    let border = Stroke::new(1.0, Color32::from_gray(58));
    egui::Frame::new().fill(PANEL).corner_radius(6).inner_margin(8).stroke(border)
}

pub(super) fn footnote(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).small().color(FAINT))
}

/// The title of a part of a list.
pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.colored_label(ACCENT, text);
}

/// Adds the cross that closes a card or a panel. Returns whether it was clicked.
pub(super) fn close_button(ui: &mut Ui) -> bool {
    let side = ui.spacing().interact_size.y;
    ui.spacing_mut().button_padding.y = 0.0;
    ui.add(
        egui::Button::new(RichText::new("×").size(18.0))
            .frame_when_inactive(false)
            .min_size(vec2(side, side)),
    )
    .clicked()
}

/// Puts that cross in the top right corner of what `ui` has so far, where it takes no room.
pub(super) fn close_in_corner(ui: &mut Ui, controls: &Controls) -> bool {
    let side = if controls.platform.is_touch { 36.0 } else { 20.0 };
    let corner = ui.min_rect().right_top() + vec2(7.0 - side, -7.0);
    let mut ui = ui.new_child(
        egui::UiBuilder::new().max_rect(egui::Rect::from_min_size(corner, vec2(side, side))),
    );
    ui.spacing_mut().interact_size.y = side;
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    close_button(&mut ui)
}

/// Adds a tooltip, except on a touch screen.
pub(super) fn tooltip(response: Response, text: &str, controls: &Controls) -> Response {
    if controls.platform.is_touch { response } else { response.on_hover_text(text) }
}

/// A row of buttons that wraps between them, and never within one.
pub(super) fn button_row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        contents(ui);
    });
}

pub(super) fn is_narrow(context: &egui::Context) -> bool {
    context.content_rect().width() < 720.0
}

pub(crate) fn set_style(context: &egui::Context, is_touch: bool) {
    context.set_fonts(super::fonts::definitions());
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        let body = if is_touch { 15.0 } else { 14.0 };
        let mut set_size = |text, size| style.text_styles.insert(text, FontId::proportional(size));
        set_size(TextStyle::Body, body);
        set_size(TextStyle::Button, body);
        set_size(TextStyle::Small, 12.0);
        set_size(TextStyle::Heading, 19.0);
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;

        let spacing = &mut style.spacing;
        spacing.button_padding = vec2(if is_touch { 12.0 } else { 8.0 }, 4.0);
        spacing.item_spacing = vec2(6.0, 5.0);
        spacing.interact_size.y = if is_touch { FINGER } else { 24.0 };
        spacing.menu_margin = Margin::same(6);
        // A bar that is always there is the only sign that there is more to see.
        spacing.scroll = egui::style::ScrollStyle::solid();
        set_colours(&mut style.visuals);
    });
}

fn set_colours(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = PANEL;
    visuals.weak_text_color = Some(FAINT);
    visuals.selection.bg_fill = Color32::from_rgb(36, 92, 130);
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.inactive.weak_bg_fill = Color32::from_rgb(44, 50, 63);
    widgets.inactive.bg_fill = Color32::from_rgb(78, 88, 108);
    widgets.inactive.fg_stroke.color = Color32::from_gray(228);
    widgets.noninteractive.fg_stroke.color = Color32::from_gray(222);
    let egui::style::Widgets { inactive, hovered, active, open, .. } = widgets;
    for widget in [inactive, hovered, active, open] {
        widget.corner_radius = CornerRadius::same(4);
    }
}
