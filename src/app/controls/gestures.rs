//! Handles the mouse, the wheel and fingers over the world. Every event counts, and not only the
//! last of a frame.

use std::collections::BTreeMap;

use egui::{Event, MouseWheelUnit, PointerButton, Pos2, TouchPhase};

use super::{
    actions::Tool,
    double_click::DRAG_THRESHOLD,
    pointer::Drag,
    state::{BRUSHES, Controls, PASTE_MODES},
};
use crate::{
    Rect,
    app::{
        commands::Command,
        edit::{Operation, Selection, Stroke, rect_of},
    },
};

/// A stroke that a second finger joins within so many seconds or points was the start of a pinch.
const LATE_FINGER: (f64, f32) = (0.5, 100.0);
/// Where cells are smaller than pixels, a brush draws only if it is this many pixels wide.
const VISIBLE_BRUSH: f64 = 3.0;
/// A click that is too far out to draw zooms in to so many points for each cell.
const DRAWING_ZOOM: f64 = 8.0;

impl Controls {
    /// Whether a position is over the world, with no panel in between.
    pub fn is_on_world(&self, context: &egui::Context, position: Pos2) -> bool {
        let layer = context.layer_id_at(position);
        let is_covered = layer.is_some_and(|layer| layer.order != egui::Order::Background);
        let is_blocked =
            self.is_modal() || !self.view.is_placed || egui::Popup::is_any_open(context);
        self.view.is_in(self.view.viewport, position) && !is_covered && !is_blocked
    }

    /// Whether a drag from `position` would move the selection. A selection of the whole torus
    /// cannot be dragged, since that would leave no place to start another.
    pub fn is_on_selection(&self, position: Pos2) -> bool {
        let size = self.status.size;
        let [x, y] = self.view.cell_under(position);
        let holds = |Selection { rect, .. }| {
            if !size.is_torus() {
                return rect.contains(Rect::new(x, y, 1, 1)) && rect != size.rect();
            }
            let across = (x - rect.x).rem_euclid(size.width().into()) as u64;
            let down = (y - rect.y).rem_euclid(size.height().into()) as u64;
            across < rect.width && down < rect.height && rect.cells() < size.cells()
        };
        self.tool == Tool::Select && self.selection.is_some_and(holds)
    }

    /// The user's palette, as it suits the rule.
    pub fn palette(&self) -> crate::palette::Palette {
        self.settings.style.palette.for_rule(self.status.rule)
    }

    /// Whether the view is close enough for a touch of the brush to be seen.
    pub fn can_draw(&self) -> bool {
        let projection = self.view.projection();
        projection.is_zoomed_in()
            || f64::from(BRUSHES[self.brush]) >= VISIBLE_BRUSH * projection.stride
    }

    /// The pointer's position, if it is over the world.
    pub fn hovered(&self, context: &egui::Context) -> Option<Pos2> {
        self.pointer.position.filter(|&position| self.is_on_world(context, position))
    }

    /// Where the paste preview would be placed.
    pub fn preview_rect(&self) -> Option<Rect> {
        let preview = self.preview.as_ref()?;
        let [x, y] = match self.pointer.position {
            Some(at) if self.view.is_in(self.view.viewport, at) => self.view.cell_under(at),
            _ => self.view.camera.centre.map(|at| at.floor() as i64),
        };
        let (width, height) = (preview.cells.width(), preview.cells.height());
        let corner = [x - i64::from(width / 2), y - i64::from(height / 2)];
        Some(rect_of(&preview.cells, corner).moved(preview.offset))
    }

    pub(super) fn point(&mut self, context: &egui::Context, event: &Event) {
        let hovered = self.hovered(context);
        match *event {
            Event::PointerMoved(position) => self.move_to(position),
            Event::PointerGone if !self.pointer.is_dragging() => self.pointer.position = None,
            Event::WindowFocused(true) => self.pointer.just_focused = true,
            Event::WindowFocused(false) => {
                (self.pointer.drag, self.pointer.fingers) = Default::default()
            }
            Event::PointerButton { pos, button, pressed: true, .. } => {
                self.pointer.position = Some(pos);
                let gives_focus = std::mem::take(&mut self.pointer.just_focused);
                let is_accidental = gives_focus || self.double_clicks.is_accidental();
                let is_free = self.pointer.drag.is_none() && self.pointer.fingers.len() < 2;
                if is_free && self.is_on_world(context, pos) {
                    self.pointer.pressed_at = self.pointer.now;
                    self.pointer.travelled = 0.0;
                    let drag = if is_accidental && button == PointerButton::Primary {
                        Some(Drag::Ignored(pos))
                    } else if self.double_clicks.is_finger {
                        Some(Drag::Undecided(pos))
                    } else {
                        self.press(pos, button)
                    };
                    self.pointer.drag = drag.map(|drag| (drag, button));
                }
            }
            Event::PointerButton { button, pressed: false, .. } => self.release(button),
            Event::MouseWheel { unit, delta, .. } if let Some(position) = hovered => {
                let notch = if unit == MouseWheelUnit::Point { 100.0 } else { 1.0 };
                let notches = (f64::from(delta.y) / notch).clamp(-8.0, 8.0);
                self.view.zoom_by(2f64.powf(notches / 2.0), self.view.offset_from_middle(position));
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
                let why = "Cells are too small to draw at this zoom";
                self.notices.info(format!("{why}, so a click zooms in and a drag pans"));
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

    fn release(&mut self, button: PointerButton) {
        let Some((drag, _)) = self.pointer.drag.take_if(|drag| drag.1 == button) else { return };
        let travelled = self.pointer.travelled;
        match drag {
            Drag::Undecided(position) => match self.press(position, button) {
                Some(Drag::Move(..)) => self.selection = None,
                Some(Drag::TooFarOut(_)) => self.zoom_in_to_draw(position),
                _ => {}
            },
            Drag::TooFarOut(at) if travelled < DRAG_THRESHOLD / 2.0 => self.zoom_in_to_draw(at),
            Drag::Move(_, [0, 0]) if travelled == 0.0 => self.selection = None,
            Drag::Move(_, offset) if offset != [0, 0] => self.operate(Operation::Move(offset)),
            Drag::Preview => self.place_preview(),
            _ => {}
        }
    }

    fn zoom_in_to_draw(&mut self, position: Pos2) {
        let zoom = DRAWING_ZOOM * f64::from(self.view.pixels_per_point);
        self.view.zoom_animation = Some((zoom, self.view.offset_from_middle(position)));
        // The second half of a double click would draw on whatever had come under it by then.
        self.double_clicks.spend_click(position, self.pointer.now);
    }

    fn stroke(&mut self, from: [i64; 2], to: [i64; 2], starts: bool) {
        let stroke =
            Stroke { from, to, brush: BRUSHES[self.brush], state: self.brush_state, starts };
        self.command(Command::Stroke(stroke));
    }

    /// The placed cells become the selection, so that the next key acts on them.
    fn place_preview(&mut self) {
        let Some(rect) = self.preview_rect() else { return };
        // Cells that do not fit stay in hand, to be rotated back or moved.
        if let Err(error) = self.status.size.check_reaches(rect, "paste") {
            return self.notices.error(error);
        }
        let Some(preview) = self.preview.take() else { return };
        let selection = self.select(rect);
        self.pasted = Some(selection.id);
        self.command(Command::Place(selection, preview.cells, PASTE_MODES[self.paste_mode].2));
        if let Some(position) = self.pointer.position {
            self.double_clicks.spend_click(position, self.pointer.now);
        }
    }

    fn look_at_minimap(&mut self, position: Pos2) {
        if let Some((viewport, projection)) = self.view.minimap_projection() {
            let cell = projection.cell_at(self.view.pixel_in(viewport, position));
            self.view.camera.centre = cell.map(|at| at as f64 + 0.5);
        }
    }

    fn move_to(&mut self, position: Pos2) {
        let mut last = self.pointer.position.replace(position).unwrap_or(position);
        self.pointer.travelled += last.distance(position);
        if let Some((Drag::Undecided(start) | Drag::Ignored(start), button)) = self.pointer.drag
            && start.distance(position) > DRAG_THRESHOLD
        {
            let is_pasting = self.preview.is_some();
            let drag = if is_pasting { Some(Drag::Preview) } else { self.press(start, button) };
            self.pointer.drag = drag.map(|drag| (drag, button));
            last = start;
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
                    let reach = i64::from(most - 1);
                    let end = cell[axis].clamp(first[axis] - reach, first[axis] + reach);
                    (end.min(first[axis]), end.abs_diff(first[axis]) + 1)
                };
                let (x, width) = span(0, self.status.size.width());
                let (y, height) = span(1, self.status.size.height());
                self.select(Rect::new(x, y, width, height));
            }
            Some((Drag::Move(first, before), button)) => {
                let offset = [cell[0] - first[0], cell[1] - first[1]];
                if before == [0, 0] && offset != before && self.dragged_cells.is_none() {
                    self.operate(Operation::PickUp);
                }
                self.pointer.drag = Some((Drag::Move(first, offset), button));
            }
            Some((Drag::Pan | Drag::TooFarOut(_), _)) => self.view.pan_by(position - last),
            Some((Drag::Minimap, _)) => self.look_at_minimap(position),
            _ => {}
        }
    }

    /// Two fingers pan and zoom. A single finger also arrives as a pointer, and is handled there.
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

        let (seconds, points) = LATE_FINGER;
        let has_just_begun =
            self.pointer.now - self.pointer.pressed_at < seconds || self.pointer.travelled < points;
        if self.pointer.fingers.len() > 1 && self.pointer.is_drawing() && has_just_begun {
            self.command(Command::TakeBackStroke);
        }
        if self.pointer.fingers.len() > 1 || phase == TouchPhase::Cancel {
            self.pointer.drag = None;
        }
        if let (Some((from, near)), Some((to, far))) = (before, pinch(&self.pointer.fingers))
            && self.dialog.is_none()
        {
            self.view.pan_by(to - from);
            let zoom = self.view.limited(self.view.camera.zoom * far / near);
            self.view.camera.zoom_about(self.view.offset_from_middle(to), zoom);
        }
    }
}
