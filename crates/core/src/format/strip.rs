//! Some rows of a rectangle, without the parts that are known to be empty.

use std::ops::Range;

use crate::{Cells, Result};

/// Some rows of a rectangle. Its rows and columns count from the rectangle's top-left cell.
pub struct Strip {
    pub top: u32,
    /// The blocks from left to right, each with its first column. They have the same height, and no
    /// two touch.
    pub blocks: Vec<(u32, Cells)>,
}

impl Strip {
    pub fn rows(&self) -> Range<u32> {
        self.top..self.top + self.blocks.first().map_or(0, |(_, cells)| cells.height())
    }

    /// Hands `visit` the row, the columns and the state of each run that is not dead, in the order
    /// of reading.
    #[inline]
    pub(super) fn visit_runs(
        &self,
        mut visit: impl FnMut(u32, Range<u32>, u8) -> Result<()>,
    ) -> Result<()> {
        for y in self.rows() {
            for (left, cells) in &self.blocks {
                for (run, state) in cells.runs(y - self.top) {
                    visit(y, left + run.start..left + run.end, state)?;
                }
            }
        }
        Ok(())
    }
}
