//! Works out what the next GIF will show.

use std::path::Path;

use super::state::Controls;
use crate::{
    Rect, Result,
    app::commands::{Recording, SPEEDS},
    error::bail,
    format::picture::{Frame, Look, RATES},
};

/// The longer side of a GIF, in pixels.
const SIDE: u32 = 800;

impl Controls {
    /// The selection, or else the cells in view, each once.
    fn recorded_region(&self) -> Rect {
        if let Some(selection) = self.selection {
            return selection.rect;
        }
        let (whole, visible) = (self.status.size.rect(), self.view.visible_once());
        let is_plane = self.status.size.is_plane();
        if is_plane { visible.intersection(whole).unwrap_or(whole) } else { visible }
    }

    pub fn recording(&self, name: &str) -> Result<Recording> {
        if !Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif")) {
            bail!(Argument, "end the name in .gif");
        }
        let palette = self.settings.style.palette;
        let frame = Frame::new(self.recorded_region(), SIDE, Frame::CLOSE);
        // As in the window, lines would smother small cells.
        let grid = self.view.grid_lines && frame.zoom >= 6;
        let rate = SPEEDS[self.settings.speed].min(*RATES.end());
        let frame = Frame { look: Look { palette, grid, label: self.gif_has_label }, ..frame };
        Ok(Recording { frame, steps: self.gif_steps, rate })
    }
}
