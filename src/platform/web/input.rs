//! Turns the page's events, which `web/events.js` sends as JSON, into egui's.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};

/// Positions are in CSS pixels from the canvas's corner.
#[derive(serde::Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Input {
    Move { x: f32, y: f32 },
    Button { x: f32, y: f32, button: u8, down: bool },
    Leave,
    Focus,
    Blur,
    Touch { x: f32, y: f32, id: i64, phase: u8 },
    Wheel { x: f32, y: f32 },
    Zoom { factor: f32 },
    Key(KeyInput),
    Text { text: String },
}

#[derive(serde::Deserialize)]
pub(super) struct KeyInput {
    key: String,
    /// The same as `key`, or the Latin letter on that key if the layout types another alphabet.
    name: String,
    down: bool,
    repeat: bool,
    ctrl: bool,
    shift: bool,
    alt: bool,
}

impl KeyInput {
    fn events(self) -> Vec<Event> {
        let Self { key, name, down, repeat, ctrl, shift, alt } = self;
        let modifiers = Modifiers { alt, ctrl, shift, mac_cmd: false, command: ctrl };
        let mut events = vec![Event::ModifiersChanged(modifiers)];
        if let Some(key) = Key::from_name(&name) {
            events.push(Event::Key { key, physical_key: None, pressed: down, repeat, modifiers });
        }
        // AltGr, which types [ and ] on many layouts, arrives as Ctrl with Alt.
        if down && ctrl == alt && key.chars().count() == 1 {
            events.push(Event::Text(key));
        }
        events
    }
}

impl Input {
    pub fn events(self) -> Vec<Event> {
        let modifiers = Modifiers::NONE;
        let event = match self {
            Self::Key(key) => return key.events(),
            Self::Move { x, y } => Event::PointerMoved(pos2(x, y)),
            Self::Button { x, y, button, down } => {
                let button = match button {
                    0 => PointerButton::Primary,
                    1 => PointerButton::Middle,
                    _ => PointerButton::Secondary,
                };
                Event::PointerButton { pos: pos2(x, y), button, pressed: down, modifiers }
            }
            Self::Leave => Event::PointerGone,
            Self::Focus => Event::WindowFocused(true),
            Self::Blur => Event::WindowFocused(false),
            Self::Touch { x, y, id, phase } => {
                let phase = match phase {
                    0 => TouchPhase::Start,
                    1 => TouchPhase::Move,
                    2 => TouchPhase::End,
                    _ => TouchPhase::Cancel,
                };
                let (device_id, id) = (egui::TouchDeviceId(0), egui::TouchId(id as u64));
                Event::Touch { device_id, id, phase, pos: pos2(x, y), force: None }
            }
            Self::Wheel { x, y } => Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta: vec2(x, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            Self::Zoom { factor } => Event::Zoom(factor),
            Self::Text { text } => Event::Text(text),
        };
        vec![event]
    }
}
