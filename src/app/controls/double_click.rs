//! Recognises presses that were not meant: the second half of a double click, if the first half has
//! put something else under the pointer.
//!
//! A double tap on Menu would otherwise run whichever row appears under the finger, and a double
//! click on a dialog's button would draw on the cells behind it.

use egui::{Event, Pos2, TouchPhase};

/// A press becomes a drag once it has moved so many points.
pub(super) const DRAG_THRESHOLD: f32 = 10.0;
/// A second click within so many seconds belongs to the first. This is generous, since events are
/// timed by the frame that takes them, and the first click may hold that frame up.
const DOUBLE_CLICK_TIME: f64 = 2.0;
/// The second tap of a double tap may miss the first by so many points.
const DOUBLE_TAP_DISTANCE: f32 = 30.0;

/// Everything that decides which buttons are on the screen.
#[derive(PartialEq)]
pub(super) struct Layout {
    pub dialog_id: Option<u64>,
    pub question: Option<String>,
    pub is_pasting: bool,
    pub has_panel: bool,
}

struct Press {
    position: Pos2,
    seconds: f64,
    layout: Layout,
    /// Whether it did something other than edit, so that a repeat must not reach the world.
    is_spent: bool,
}

#[derive(Default)]
pub(crate) struct DoubleClickFilter {
    last: Option<Press>,
    /// Whether the latest press came from a finger.
    pub(super) is_finger: bool,
    /// An accidental press and its position. egui gets it only if it becomes a drag, as for scrolling.
    withheld: Option<(Event, Pos2)>,
}

impl DoubleClickFilter {
    /// Whether the latest press was the unwanted half of a double click.
    pub(super) fn is_accidental(&self) -> bool {
        self.withheld.is_some()
    }

    /// Takes an event at this time, and adds to `for_egui` what egui should see of it.
    pub(super) fn pass(
        &mut self,
        event: &Event,
        seconds: f64,
        layout: Layout,
        is_on_world: bool,
        for_egui: &mut Vec<Event>,
    ) {
        match *event {
            Event::Touch { phase, .. } => self.is_finger = phase == TouchPhase::Start,
            Event::PointerButton { pos, pressed: true, .. } => {
                let reach = if self.is_finger { DOUBLE_TAP_DISTANCE } else { DRAG_THRESHOLD / 2.0 };
                let is_accidental = self.last.as_ref().is_some_and(|first| {
                    (first.layout != layout || first.is_spent && is_on_world)
                        && first.position.distance(pos) <= reach
                        && seconds - first.seconds < DOUBLE_CLICK_TIME
                });
                self.last = Some(Press { position: pos, seconds, layout, is_spent: !is_on_world });
                self.withheld = is_accidental.then(|| (event.clone(), pos));
                if is_accidental {
                    return;
                }
            }
            Event::PointerButton { .. } if self.withheld.take().is_some() => return,
            Event::PointerMoved(to) => {
                if let Some(last) = &mut self.last {
                    last.is_spent &= last.position.distance(to) <= DOUBLE_TAP_DISTANCE;
                }
                let dragged = self.withheld.take_if(|press| press.1.distance(to) > DRAG_THRESHOLD);
                for_egui.extend(dragged.map(|(press, _)| press));
            }
            _ => {}
        }
        for_egui.push(event.clone());
    }

    /// Notes that the latest click has placed a paste or zoomed in, with the pointer at `position`.
    pub(super) fn spend_click(&mut self, position: Pos2, seconds: f64) {
        self.last =
            self.last.take().map(|last| Press { position, seconds, is_spent: true, ..last });
    }

    /// Makes the next click count as one of its own.
    pub(super) fn forget(&mut self) {
        self.last = None;
    }
}
