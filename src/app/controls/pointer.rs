//! Where the pointer and the fingers are, and what they are dragging.

use std::collections::BTreeMap;

use egui::{PointerButton, Pos2};

#[derive(Clone, Copy)]
pub(super) enum Drag {
    /// A stroke has reached this cell.
    Draw([i64; 2]),
    /// A selection began at this cell.
    Select([i64; 2]),
    /// The selection was gripped at this cell, and has been moved this far.
    Move([i64; 2], [i64; 2]),
    Pan,
    /// The Draw tool was pressed here, too far out to draw. A drag pans, and a click zooms in.
    TooFarOut(Pos2),
    Minimap,
    /// A finger is moving the paste preview, and places it on lifting.
    Preview,
    /// A finger has landed here, and another may yet follow to make a pinch.
    Undecided(Pos2),
    /// A press here was not meant for the world, unless it becomes a drag.
    Ignored(Pos2),
}

#[derive(Default)]
pub(crate) struct Pointer {
    pub position: Option<Pos2>,
    pub(super) drag: Option<(Drag, PointerButton)>,
    pub(super) fingers: BTreeMap<u64, Pos2>,
    /// The time of this frame, and the time at which the present drag began, in seconds.
    pub(super) now: f64,
    pub(super) pressed_at: f64,
    /// How many points the present drag has covered.
    pub(super) travelled: f32,
    /// Whether the app got the focus in this frame, perhaps by the press that comes next.
    pub(super) just_focused: bool,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.drag, Some((Drag::Draw(_), _)))
    }

    /// How far the selection has been dragged, if it is being dragged.
    pub fn moved_by(&self) -> Option<[i64; 2]> {
        if let Some((Drag::Move(_, offset), _)) = self.drag { Some(offset) } else { None }
    }

    /// Leaves the selection where it was. Returns whether it was being dragged.
    pub fn abandon_move(&mut self) -> bool {
        self.drag.take_if(|drag| matches!(drag.0, Drag::Move(..))).is_some()
    }
}
