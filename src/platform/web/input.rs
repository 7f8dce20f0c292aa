//! Turns the page's events, which `web/events.js` sends as JSON, into egui's.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};

/// Positions are in CSS pixels from the canvas's corner.
#[derive(serde::Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Input {
    Move {
        x: f32,
        y: f32,
    },
    Button {
        x: f32,
        y: f32,
        button: u8,
        down: bool,
    },
    Leave,
    Focus,
    Blur,
    Touch {
        x: f32,
        y: f32,
        id: i64,
        phase: u8,
    },
    Wheel {
        x: f32,
        y: f32,
    },
    Zoom {
        factor: f32,
    },
    /// Its `name` is that of the Latin letter in its place, if the layout types another alphabet.
    Key {
        key: String,
        name: String,
        down: bool,
        repeat: bool,
        ctrl: bool,
        shift: bool,
        alt: bool,
    },
    Text {
        text: String,
    },
}

impl Input {
    pub fn events(self) -> Vec<Event> {
        let none = Modifiers::NONE;
        match self {
            Self::Move { x, y } => vec![Event::PointerMoved(pos2(x, y))],
            Self::Button { x, y, button, down } => {
                let button = [PointerButton::Primary, PointerButton::Middle]
                    .get(usize::from(button))
                    .copied()
                    .unwrap_or(PointerButton::Secondary);
                vec![Event::PointerButton {
                    pos: pos2(x, y),
                    button,
                    pressed: down,
                    modifiers: none,
                }]
            }
            Self::Leave => vec![Event::PointerGone],
            Self::Focus => vec![Event::WindowFocused(true)],
            Self::Blur => vec![Event::WindowFocused(false)],
            Self::Touch { x, y, id, phase } => {
                let phase = [TouchPhase::Start, TouchPhase::Move, TouchPhase::End]
                    .get(usize::from(phase))
                    .copied()
                    .unwrap_or(TouchPhase::Cancel);
                vec![Event::Touch {
                    device_id: egui::TouchDeviceId(0),
                    id: egui::TouchId(id as u64),
                    phase,
                    pos: pos2(x, y),
                    force: None,
                }]
            }
            Self::Wheel { x, y } => {
                vec![Event::MouseWheel {
                    unit: MouseWheelUnit::Point,
                    delta: vec2(x, y),
                    phase: TouchPhase::Move,
                    source: egui::MouseWheelSource::Unknown,
                    modifiers: none,
                }]
            }
            Self::Zoom { factor } => vec![Event::Zoom(factor)],
            Self::Key { key, name, down, repeat, ctrl, shift, alt } => {
                let modifiers = Modifiers { alt, ctrl, shift, mac_cmd: false, command: ctrl };
                let pressed = Key::from_name(&name).map(|key| Event::Key {
                    key,
                    physical_key: None,
                    pressed: down,
                    repeat,
                    modifiers,
                });
                // AltGr, which types [ and ] on many layouts, arrives as Ctrl with Alt.
                let typed =
                    (down && ctrl == alt && key.chars().count() == 1).then_some(Event::Text(key));
                [Event::ModifiersChanged(modifiers)]
                    .into_iter()
                    .chain(pressed)
                    .chain(typed)
                    .collect()
            }
            Self::Text { text } => vec![Event::Text(text)],
        }
    }
}
