//! The mouse, the wheel and fingers on the torus. Every event counts, not just a frame's last.

use std::collections::BTreeMap;

use egui::{Event, MouseWheelUnit, PointerButton, Pos2, TouchPhase};

use super::{BRUSHES, Controls, actions::Tool};
use crate::{
    Rect,
    app::{
        commands::Command,
        edit::{Operation, Selection, Stroke},
    },
};

/// Points that a finger moves before it counts as drawing, and not as the first of a pinch.
pub(super) const DRAG_THRESHOLD: f32 = 10.0;
/// Seconds within which a second click in the same place belongs to the first. It is generous,
/// since events are timed by the frame that takes them, and the first click may hold that up.
const DOUBLE_CLICK: f64 = 2.0;
/// Points by which the second tap of a double tap may miss the first.
const DOUBLE_TAP_DISTANCE: f32 = 30.0;
/// A stroke that a second finger joins within so many seconds or points was the start of a pinch.
const LATE_FINGER: (f64, f32) = (0.5, 100.0);
/// Where cells are smaller than pixels, a brush draws only if it is this many pixels wide.
const VISIBLE_BRUSH: f64 = 3.0;
/// Points along a cell, after a click that was too far out to draw.
const DRAWING_ZOOM: f64 = 8.0;

/// Whether two presses, each with its place and its time in seconds, make a double click.
pub(super) fn is_double_click(first: (Pos2, f64), second: (Pos2, f64), is_finger: bool) -> bool {
    let slop = if is_finger { DOUBLE_TAP_DISTANCE } else { DRAG_THRESHOLD / 2.0 };
    first.0.distance(second.0) <= slop && second.1 - first.1 < DOUBLE_CLICK
}

#[derive(Clone, Copy)]
enum Drag {
    /// With the last cell.
    Draw([i64; 2]),
    /// With the first cell.
    Select([i64; 2]),
    /// The selection, with the first cell and how far it has come from there.
    Move([i64; 2], [i64; 2]),
    Pan,
    /// A press here with Draw, too far out to draw. A drag pans, and a click zooms in.
    TooFarOut(Pos2),
    Minimap,
    /// A finger is moving the ghost, and places it on lifting.
    Preview,
    /// A finger has landed here, and another may yet follow.
    Undecided(Pos2),
    /// A press here that was not meant for the torus, unless it becomes a drag.
    Ignored(Pos2),
}

#[derive(Default)]
pub(crate) struct Pointer {
    pub position: Option<Pos2>,
    drag: Option<(Drag, PointerButton)>,
    fingers: BTreeMap<u64, Pos2>,
    /// Whether the next press comes from a finger.
    touched: bool,
    /// The time of this frame, in seconds.
    now: f64,
    /// When the present drag began, and how many points it has covered.
    pressed_at: f64,
    travelled: f32,
    /// Where and when the last click was, if it worked a control, placed the ghost or zoomed in.
    spent_click: Option<(Pos2, f64)>,
    /// Whether the app got the focus in this frame.
    just_focused: bool,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.drag, Some((Drag::Draw(_), _)))
    }

    /// How far the selection has been dragged, if it is being.
    pub fn moved_by(&self) -> Option<[i64; 2]> {
        if let Some((Drag::Move(_, offset), _)) = self.drag { Some(offset) } else { None }
    }

    /// Leaves the selection where it was. Returns whether it was being dragged.
    pub fn abandon_move(&mut self) -> bool {
        self.drag.take_if(|drag| matches!(drag.0, Drag::Move(..))).is_some()
    }

    pub fn begin_frame(&mut self, now: f64) {
        self.now = now;
        self.just_focused = false;
    }

    /// Looks at every event, whoever takes it, for what it says about the next press.
    pub fn notice(&mut self, event: &Event) {
        match *event {
            Event::WindowFocused(true) => self.just_focused = true,
            Event::Key { pressed: true, .. } => self.spent_click = None,
            Event::PointerMoved(position) => {
                self.spent_click.take_if(|click| click.0.distance(position) > DOUBLE_TAP_DISTANCE);
            }
            _ => {}
        }
    }

    /// Whether a press gives the app the focus, or is the second half of a double click.
    fn is_accidental(&mut self, position: Pos2, is_finger: bool) -> bool {
        let first = self.spent_click.take();
        let repeats =
            first.is_some_and(|first| is_double_click(first, (position, self.now), is_finger));
        std::mem::take(&mut self.just_focused) || repeats
    }
}

impl Controls {
    /// Whether nothing of egui's lies between a position and the torus.
    pub fn is_on_torus(&self, context: &egui::Context, position: Pos2) -> bool {
        let is_covered = context
            .layer_id_at(position)
            .is_some_and(|layer| layer.order != egui::Order::Background);
        let is_blocked =
            self.is_modal() || !self.view.is_placed || egui::Popup::is_any_open(context);
        self.view.is_in(self.view.viewport, position) && !is_covered && !is_blocked
    }

    /// Whether a drag from `position` would move the selection. One of the whole torus would leave
    /// no place to start another.
    pub fn is_on_selection(&self, position: Pos2) -> bool {
        let size = self.status.size;
        let [x, y] = self.view.cell_under(position);
        let holds = |rect: Rect| {
            let across = (x - rect.x).rem_euclid(size.width().into()) as u64;
            let down = (y - rect.y).rem_euclid(size.height().into()) as u64;
            across < rect.width && down < rect.height && rect.width * rect.height < size.cells()
        };
        self.tool == Tool::Select && self.selection.is_some_and(|selection| holds(selection.rect))
    }

    /// Whether the view is close enough for a touch of the brush to be seen.
    pub fn can_draw(&self) -> bool {
        let projection = self.view.projection();
        projection.is_zoomed_in()
            || f64::from(BRUSHES[self.brush]) >= VISIBLE_BRUSH * projection.stride
    }

    /// Where the ghost's top-left cell would go.
    pub fn preview_corner(&self) -> Option<[i64; 2]> {
        let (preview, position) = (
            self.preview.as_ref()?,
            self.pointer.position.filter(|&at| self.view.is_in(self.view.viewport, at)),
        );
        let [x, y] = position
            .map_or(self.view.camera.centre.map(|at| at.floor() as i64), |position| {
                self.view.cell_under(position)
            });
        let [across, down] = self.preview_offset;
        Some([
            x + across - i64::from(preview.width() / 2),
            y + down - i64::from(preview.height() / 2),
        ])
    }

    pub(super) fn point(&mut self, context: &egui::Context, event: &Event) {
        let hovered = self.pointer.position.filter(|&position| self.is_on_torus(context, position));
        match *event {
            Event::PointerMoved(position) => self.move_to(position),
            Event::PointerGone if !self.pointer.is_dragging() => self.pointer.position = None,
            Event::WindowFocused(false) => {
                (self.pointer.drag, self.pointer.fingers) = Default::default()
            }
            Event::PointerButton { pos, button, pressed: true, .. } => {
                self.pointer.position = Some(pos);
                let is_finger = std::mem::take(&mut self.pointer.touched);
                let is_accidental = self.pointer.is_accidental(pos, is_finger);
                if !self.is_on_torus(context, pos) {
                    self.pointer.spent_click = Some((pos, self.pointer.now));
                } else if self.pointer.drag.is_none() && self.pointer.fingers.len() < 2 {
                    self.pointer.pressed_at = self.pointer.now;
                    self.pointer.travelled = 0.0;
                    let drag = if is_accidental && button == PointerButton::Primary {
                        Some(Drag::Ignored(pos))
                    } else if is_finger {
                        Some(Drag::Undecided(pos))
                    } else {
                        self.press(pos, button)
                    };
                    self.pointer.drag = drag.map(|drag| (drag, button));
                }
            }
            Event::PointerButton { button, pressed: false, .. } => {
                match self.pointer.drag.take_if(|drag| drag.1 == button) {
                    Some((Drag::Undecided(position), _)) => match self.press(position, button) {
                        Some(Drag::Move(..)) => self.selection = None,
                        Some(Drag::TooFarOut(_)) => self.zoom_in_to_draw(position),
                        _ => {}
                    },
                    Some((Drag::TooFarOut(position), _))
                        if self.pointer.travelled < DRAG_THRESHOLD / 2.0 =>
                    {
                        self.zoom_in_to_draw(position)
                    }
                    Some((Drag::Move(_, [0, 0]), _)) if self.pointer.travelled == 0.0 => {
                        self.selection = None
                    }
                    Some((Drag::Move(_, offset), _)) if offset != [0, 0] => {
                        self.operate(Operation::Move(offset))
                    }
                    Some((Drag::Preview, _)) => self.place_preview(),
                    _ => {}
                }
            }
            Event::MouseWheel { unit, delta, .. } if let Some(position) = hovered => {
                let notches =
                    f64::from(delta.y) / if unit == MouseWheelUnit::Point { 100.0 } else { 1.0 };
                self.view.zoom_by(
                    2f64.powf(notches.clamp(-8.0, 8.0) / 2.0),
                    self.view.offset_from_middle(position),
                );
            }
            Event::Zoom(factor) if let Some(position) = hovered => {
                self.view.zoom_by(factor.into(), self.view.offset_from_middle(position))
            }
            Event::Touch { id, phase, pos, .. } => self.touch(id.0, phase, pos),
            _ => {}
        }
    }

    fn press(&mut self, position: Pos2, button: PointerButton) -> Option<Drag> {
        let cell = self.view.cell_under(position);
        self.view.zoom_animation = None;
        match self.tool {
            _ if button != PointerButton::Primary => return Some(Drag::Pan),
            _ if self.view.minimap.is_some_and(|minimap| self.view.is_in(minimap, position)) => {
                self.look_at_minimap(position);
                return Some(Drag::Minimap);
            }
            _ if self.preview.is_some() => self.place_preview(),
            Tool::Pan => return Some(Drag::Pan),
            Tool::Select if self.is_on_selection(position) => {
                self.dragged_cells = None;
                return Some(Drag::Move(cell, [0, 0]));
            }
            Tool::Select => {
                self.selection = None;
                return Some(Drag::Select(cell));
            }
            Tool::Draw if !self.can_draw() => {
                self.notices.info(
                    "Cells are too small to draw at this zoom, so a click zooms in and a drag pans",
                );
                return Some(Drag::TooFarOut(position));
            }
            Tool::Draw => {
                self.deselect_paste();
                self.stroke(cell, cell, true);
                return Some(Drag::Draw(cell));
            }
        }
        None
    }

    fn zoom_in_to_draw(&mut self, position: Pos2) {
        let zoom = DRAWING_ZOOM * f64::from(self.view.pixels_per_point);
        self.view.zoom_animation = Some((zoom, self.view.offset_from_middle(position)));
        // The second half of a double click would draw on whatever had come under it by then.
        self.pointer.spent_click = Some((position, self.pointer.now));
    }

    fn stroke(&mut self, from: [i64; 2], to: [i64; 2], starts: bool) {
        self.command(Command::Stroke(Stroke {
            from,
            to,
            brush: BRUSHES[self.brush],
            state: self.ink,
            starts,
        }));
    }

    /// The placed cells become the selection, so that the next key acts on them.
    fn place_preview(&mut self) {
        let Some(([x, y], cells)) = self.preview_corner().zip(self.preview.take()) else { return };
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        self.selections += 1;
        let selection = Selection { rect, id: self.selections };
        // The session will say why cells that do not fit were not placed.
        self.selection = self.status.size.check_holds(rect, "paste").is_ok().then_some(selection);
        self.pasted = Some(selection.id);
        self.command(Command::Place(selection, cells));
        self.pointer.spent_click = self.pointer.position.map(|at| (at, self.pointer.now));
    }

    fn look_at_minimap(&mut self, position: Pos2) {
        if let Some((viewport, projection)) = self.view.minimap_projection() {
            self.view.camera.centre = projection
                .cell_at(self.view.pixel_in(viewport, position))
                .map(|at| at as f64 + 0.5);
        }
    }

    fn move_to(&mut self, position: Pos2) {
        let mut last = self.pointer.position.replace(position).unwrap_or(position);
        self.pointer.travelled += last.distance(position);
        if let Some((Drag::Undecided(start) | Drag::Ignored(start), button)) = self.pointer.drag
            && start.distance(position) > DRAG_THRESHOLD
        {
            let drag = if self.preview.is_some() {
                Some(Drag::Preview)
            } else {
                self.press(start, button)
            };
            (self.pointer.drag, last) = (drag.map(|drag| (drag, button)), start);
        }
        let cell = self.view.cell_under(position);
        match self.pointer.drag {
            // The wheel may zoom out in the middle of a stroke.
            Some((Drag::Draw(_), _)) if !self.can_draw() => self.pointer.drag = None,
            Some((Drag::Draw(from), button)) if from != cell => {
                self.stroke(from, cell, false);
                self.pointer.drag = Some((Drag::Draw(cell), button));
            }
            Some((Drag::Select(first), _)) if last != position => {
                let span = |axis: usize, most: u32| {
                    let end = cell[axis].clamp(
                        first[axis] - i64::from(most - 1),
                        first[axis] + i64::from(most - 1),
                    );
                    (end.min(first[axis]), end.abs_diff(first[axis]) + 1)
                };
                let ((x, width), (y, height)) =
                    (span(0, self.status.size.width()), span(1, self.status.size.height()));
                self.select(Rect::new(x, y, width, height));
            }
            Some((Drag::Move(first, before), button)) => {
                let offset = [cell[0] - first[0], cell[1] - first[1]];
                if before == [0, 0] && offset != before && self.dragged_cells.is_none() {
                    self.operate(Operation::PickUp);
                }
                self.pointer.drag = Some((Drag::Move(first, offset), button));
            }
            Some((Drag::Pan | Drag::TooFarOut(_), _)) => {
                self.view.camera.pan([0, 1].map(|axis| {
                    f64::from((position[axis] - last[axis]) * self.view.pixels_per_point)
                }))
            }
            Some((Drag::Minimap, _)) => self.look_at_minimap(position),
            _ => {}
        }
    }

    /// One finger also comes as a pointer. Two pan and zoom.
    fn touch(&mut self, id: u64, phase: TouchPhase, position: Pos2) {
        let pinch = |fingers: &BTreeMap<u64, Pos2>| match fingers.values().collect::<Vec<_>>()[..] {
            [a, b] => Some((a.lerp(*b, 0.5), f64::from(a.distance(*b).max(1.0)))),
            _ => None,
        };
        let before = pinch(&self.pointer.fingers);
        match phase {
            TouchPhase::Start | TouchPhase::Move => _ = self.pointer.fingers.insert(id, position),
            TouchPhase::End | TouchPhase::Cancel => _ = self.pointer.fingers.remove(&id),
        }
        self.pointer.touched = phase == TouchPhase::Start;
        let (seconds, points) = LATE_FINGER;
        let has_just_begun =
            self.pointer.now - self.pointer.pressed_at < seconds || self.pointer.travelled < points;
        if self.pointer.fingers.len() > 1 && self.pointer.is_drawing() && has_just_begun {
            self.command(Command::TakeBackStroke);
        }
        if self.pointer.fingers.len() > 1 || phase == TouchPhase::Cancel {
            self.pointer.drag = None;
        }
        if let Some(((from, near), (to, far))) =
            before.zip(pinch(&self.pointer.fingers)).filter(|_| self.dialog.is_none())
        {
            self.view.camera.pan(
                [0, 1].map(|axis| f64::from((to[axis] - from[axis]) * self.view.pixels_per_point)),
            );
            self.view.camera.zoom_about(
                self.view.offset_from_middle(to),
                self.view.limited(self.view.camera.zoom * far / near),
            );
        }
    }
}
