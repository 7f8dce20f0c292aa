//! What the next GIF will show.

use std::path::Path;

use super::Controls;
use crate::{
    Rect, Result,
    app::commands::{Recording, SPEEDS},
    error::bail,
    format::picture::{Frame, Look, RATES},
};

/// The longer side of a GIF, in pixels.
const SIDE: u32 = 800;

/// What the dialog for recording is set to. All else is as the window has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct GifOptions {
    pub steps: u64,
    pub label: bool,
}

impl Default for GifOptions {
    fn default() -> Self {
        Self { steps: 60, label: true }
    }
}

impl Controls {
    /// The selection, or else the cells in view, each once.
    fn recorded_region(&self) -> Rect {
        if let Some(selection) = self.selection {
            return selection.rect;
        }
        let (whole, mut rect) = (self.status.size.rect(), self.view.projection().visible());
        if self.status.size.is_plane() {
            return rect.intersection(whole).unwrap_or(whole);
        }
        if rect.width >= whole.width {
            rect = Rect { x: whole.x, width: whole.width, ..rect };
        }
        if rect.height >= whole.height {
            rect = Rect { y: whole.y, height: whole.height, ..rect };
        }
        rect
    }

    /// The recording for a file of this `name`.
    pub fn recording(&self, name: &str) -> Result<Recording> {
        if !Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif")) {
            bail!(Argument, "end the name in .gif");
        }
        let palette = self.settings.style.palette;
        let frame = Frame::new(self.recorded_region(), SIDE, Frame::CLOSE);
        // As in the window, lines would smother small cells.
        let grid = self.view.grid_lines && frame.zoom() >= 6;
        let rate = SPEEDS[self.settings.speed].min(*RATES.end());
        Ok(Recording {
            frame: frame.with(Look { palette, grid, label: self.gif_options.label }),
            steps: self.gif_options.steps,
            rate,
        })
    }
}
