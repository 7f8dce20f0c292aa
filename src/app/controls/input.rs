//! Routes each of a frame's events to an action, to the gestures over the world, or to egui.

use egui::{Event, Key};

use super::{
    actions::{Action, Dialog, bound_to},
    double_click::Layout,
    state::Controls,
};
use crate::{Result, app::commands::Command, format::Source};

impl Controls {
    /// Acts on the keys and on the pointer over the torus, in the order that they came, and
    /// leaves the rest to egui.
    pub fn take_input(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        let time = input.time.unwrap_or_default();
        self.pointer.now = time;
        self.pointer.just_focused = false;
        let mut has_opened_dialog = false;
        for event in std::mem::take(&mut input.events) {
            if matches!(event, Event::Key { pressed: true, .. }) {
                self.double_clicks.forget();
            }
            self.is_typing = context.text_edit_focused() || self.wants_search;
            let is_typing = self.is_modal() || self.is_typing;
            let is_held = matches!(event, Event::Key { repeat: true, .. });
            let closes_help = self.dialog == Some(Dialog::Help) && !is_held;
            match (&event, bound_to(&event, &self.platform)) {
                (_, Some(Action::Copy)) if is_typing => input.events.push(Event::Copy),
                (_, Some(Action::Cut)) if is_typing => input.events.push(Event::Cut),
                (_, Some(action @ (Action::Paste | Action::Quit))) if !is_held => self.act(action),
                (_, Some(action @ (Action::LargerText | Action::SmallerText))) => self.act(action),
                (_, Some(Action::Show(Dialog::Help))) if closes_help => self.dialog = None,
                // A held Enter would answer a question that has only just been asked.
                (Event::Key { key: Key::Enter, .. }, _) if is_held => {}
                (Event::Key { key: Key::Escape, .. }, _) if egui::Popup::is_any_open(context) => {
                    input.events.push(event)
                }
                // The letter that opened a dialog is not typed into it.
                (Event::Text(_), _) if std::mem::take(&mut has_opened_dialog) => {}
                (Event::Key { .. } | Event::Text(_), _) if is_typing => input.events.push(event),
                (_, Some(action)) if is_held && !action.repeats() => {}
                (_, Some(Action::Panel(tab))) if self.is_possible(Action::Panel(tab)) => {
                    self.is_panel_summoned = self.panel.replace(tab).is_none();
                    self.wants_search = true;
                    has_opened_dialog = true;
                }
                (_, Some(action)) => {
                    self.act(action);
                    has_opened_dialog = self.dialog.is_some() && matches!(event, Event::Key { .. });
                }
                (Event::Key { .. } | Event::Text(_), None) => {}
                _ => {
                    let is_on_world = matches!(event, Event::PointerButton { pos, .. } if self.is_on_world(context, pos));
                    let dialog_id = self.dialog.map(|_| self.dialog_id);
                    let question = self.question.as_ref().map(|question| question.text.clone());
                    let layout = Layout {
                        dialog_id,
                        question,
                        is_pasting: self.preview.is_some(),
                        has_panel: self.panel.is_some(),
                    };
                    self.double_clicks.pass(&event, time, layout, is_on_world, &mut input.events);
                    self.point(context, &event);
                }
            }
        }
        self.settings.drawing = self.pointer.is_drawing() || self.pointer.moved_by().is_some();
        input.events.append(&mut self.injected);
    }

    /// Whether `event` is a key that does something here. A dialog takes those that move within it.
    #[cfg(target_arch = "wasm32")]
    pub fn uses(&self, event: &Event) -> bool {
        let moves = matches!(event, Event::Key { key: Key::Tab | Key::PageUp | Key::PageDown, .. });
        moves && self.is_modal() || bound_to(event, &self.platform).is_some()
    }

    /// Takes the clipboard's text: into a text box if one has the focus, otherwise as a pattern.
    pub fn paste(&mut self, context: &egui::Context, text: Result<String>) {
        match text {
            Ok(text) if context.text_edit_focused() => self.injected.push(Event::Paste(text)),
            Ok(text) => {
                self.selection = None;
                self.command(Command::Paste(Source::bytes(text, Some("The clipboard"))));
            }
            Err(error) => self.notices.error(error),
        }
    }
}
