//! Keeps the second half of a double click from a control that the first half has put under it.
//!
//! A double tap on Menu would otherwise run whichever row of the menu appears under the finger.

use egui::{Event, Pos2};

use super::{
    Controls,
    pointer::{DRAG_THRESHOLD, is_double_click},
};

/// All that decides which controls are on the screen.
#[derive(PartialEq)]
pub(super) struct Layout {
    /// The serial of the open dialog.
    dialog: Option<u64>,
    question: Option<String>,
    /// On a phone, a paste has a row of buttons of its own.
    is_pasting: bool,
}

impl Controls {
    pub(super) fn layout(&self) -> Layout {
        Layout {
            dialog: self.dialog.is_some().then_some(self.dialogs),
            question: self.question.as_ref().map(|question| question.text.clone()),
            is_pasting: self.preview.is_some(),
        }
    }
}

struct Press {
    position: Pos2,
    /// In seconds.
    time: f64,
    layout: Layout,
}

/// Stands between the pointer and egui.
#[derive(Default)]
pub(super) struct DoubleClickFilter {
    last: Option<Press>,
    /// Whether the next press comes from a finger.
    is_finger: bool,
    /// A second press, and where it was. egui gets it only if it becomes a drag, as for scrolling.
    withheld: Option<(Event, Pos2)>,
}

impl DoubleClickFilter {
    /// Adds to `events` what egui should see of an `event` at this `time`.
    pub fn pass(&mut self, event: Event, time: f64, layout: Layout, events: &mut Vec<Event>) {
        match event {
            Event::Touch { phase, .. } => self.is_finger = phase == egui::TouchPhase::Start,
            Event::PointerButton { pos, pressed: true, .. } => {
                let is_finger = std::mem::take(&mut self.is_finger);
                let is_accidental = self.last.as_ref().is_some_and(|first| {
                    first.layout != layout
                        && is_double_click((first.position, first.time), (pos, time), is_finger)
                });
                self.last = Some(Press { position: pos, time, layout });
                self.withheld = is_accidental.then(|| (event.clone(), pos));
                if is_accidental {
                    return;
                }
            }
            Event::PointerButton { .. } if self.withheld.take().is_some() => return,
            Event::PointerMoved(position) => {
                let dragged =
                    self.withheld.take_if(|press| press.1.distance(position) > DRAG_THRESHOLD);
                events.extend(dragged.map(|(press, _)| press));
            }
            _ => {}
        }
        events.push(event);
    }

    /// After a key, the next click is one of its own.
    pub fn forget(&mut self) {
        self.last = None;
    }
}
