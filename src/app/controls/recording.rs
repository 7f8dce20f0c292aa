//! Works out what the next GIF will show.

use std::path::Path;

use super::state::Controls;
use crate::{
    Colouring, PictureOptions, Rect, Result,
    app::{
        commands::{DEFAULT_SPEED, Recording, SPEEDS},
        explanation::Explanation,
    },
    error::bail,
    universe::pictures::{Layout, Medium},
    view,
};

/// The longer side of a GIF, in pixels.
const SIDE: u32 = 800;
/// The fewest pixels along a cell that lines do not smother, and that have room for a number.
const GRID_ZOOM: f64 = 6.0;
const MARKS_ZOOM: f64 = 12.0;

impl Controls {
    /// The selection, or else the cells in view, each once.
    fn recorded_region(&self) -> Rect {
        if let Some(selection) = self.selection {
            return selection.rect;
        }
        let (whole, visible) = (self.status.reach(), self.view.visible_once());
        if self.status.size.is_torus() {
            visible
        } else {
            visible.intersection(whole).unwrap_or(whole)
        }
    }

    pub fn recording(&self, name: &str) -> Result<Recording> {
        if !Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif")) {
            bail!(Argument, "end the name in .gif");
        }
        let (style, speed) = (self.settings.style, self.settings.speed);
        let region = self.recorded_region();
        let options = PictureOptions::new().longest_side(SIDE).zoom(Layout::CLOSE);
        let layout = Layout::of_region(region, &options, Medium::Gif);
        let zoom = (1.0 / layout.view.scale).round();
        let colouring = match style.colouring(self.status.rule, layout.view.scale) {
            view::Colouring::State => Some(Colouring::State),
            view::Colouring::Age => Some(Colouring::Age),
            // A picture shows activity by itself, under every rule that has any.
            view::Colouring::Activity => None,
        };
        let options = PictureOptions {
            colouring,
            palette: style.palette,
            grid: self.view.grid_lines && zoom >= GRID_ZOOM,
            label: self.gif_has_label,
            // Until the user chooses a speed, the GIF takes one at which it does not flicker.
            fps: (speed != DEFAULT_SPEED).then(|| SPEEDS[speed].min(*PictureOptions::RATES.end())),
            ..options
        };
        // Under B0, the marks of empty space would flash.
        let can_explain = zoom >= MARKS_ZOOM
            && !self.status.rule.fills_empty_space()
            && Explanation::of(self.status.rule).has_outcomes();
        let explains = self.view.explains && can_explain;
        Ok(Recording { options, layout, steps: self.gif_steps, explains })
    }
}
