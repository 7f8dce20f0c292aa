//! Gathers runs of cells, which may come in any order, into a bounded number of small blocks
//! that an engine can take whole.

use std::collections::HashMap;

use super::Run;
use crate::{Cells, Rect, Result, Size, error::bail};

const BLOCK_WIDTH: u32 = 2048;
const BLOCK_HEIGHT: u32 = 128;
/// This many blocks of one bit plane take 16 MB.
const MOST_BLOCKS: usize = 512;

/// The column and row of a block's top-left cell on the torus, and its cells.
pub(super) type Block = ((u32, u32), Cells);

pub(super) struct Canvas {
    size: Size,
    bit_planes: usize,
    /// The pattern's bounds in the coordinates of its runs, and where they start on the torus.
    extent: Rect,
    origin: (u32, u32),
    blocks: Vec<Block>,
    /// The index of the block with each top-left cell, and that of the block that was last drawn on.
    places: HashMap<(u32, u32), usize>,
    latest: usize,
}

impl Canvas {
    pub fn new(size: Size, bit_planes: usize, extent: Rect, origin: (u32, u32)) -> Self {
        Self {
            size,
            bit_planes,
            extent,
            origin,
            blocks: Vec::new(),
            places: HashMap::new(),
            latest: 0,
        }
    }

    /// Draws `runs` until the canvas is full, and leaves in them what it has not drawn. `states`
    /// gives the state to draw for each state of a run.
    pub fn draw(&mut self, runs: &mut Vec<Run>, states: &[u8]) -> Result<()> {
        let Self { extent, origin: (left, top), size, .. } = *self;
        let wrap = |at: u32, side: u32| at.min(at.wrapping_sub(side));
        for (index, run) in runs.iter_mut().enumerate() {
            let across = run.x.wrapping_sub(extent.x) as u64;
            let down = run.y.wrapping_sub(extent.y) as u64;
            if across.saturating_add(run.length.into()) > extent.width || down >= extent.height {
                bail!(Io, "the file changed while it was being read");
            }
            let y = wrap(top + down as u32, size.height());
            while run.length > 0 {
                if self.is_full() {
                    runs.drain(..index);
                    return Ok(());
                }
                let x = wrap(left + (run.x - extent.x) as u32, size.width());
                let count = self.draw_in_block(x, y, run.length, states[usize::from(run.state)])?;
                run.x += i64::from(count);
                run.length -= count;
            }
        }
        runs.clear();
        Ok(())
    }

    /// Draws the start of a run, up to the edge of its block. Returns how many cells that was.
    fn draw_in_block(&mut self, x: u32, y: u32, length: u32, state: u8) -> Result<u32> {
        let corner = (x - x % BLOCK_WIDTH, y - y % BLOCK_HEIGHT);
        if self.blocks.get(self.latest).is_none_or(|block| block.0 != corner) {
            self.latest = *self.places.entry(corner).or_insert(self.blocks.len());
            if self.latest == self.blocks.len() {
                let width = BLOCK_WIDTH.min(self.size.width() - corner.0);
                let height = BLOCK_HEIGHT.min(self.size.height() - corner.1);
                self.blocks.push((corner, Cells::with_bit_planes(width, height, self.bit_planes)?));
            }
        }
        let cells = &mut self.blocks[self.latest].1;
        let (left, count) = (x - corner.0, length.min(cells.width() - (x - corner.0)));
        cells.fill_run(y - corner.1, left..left + count, state);
        Ok(count)
    }

    pub fn is_full(&self) -> bool {
        self.blocks.len() * self.bit_planes >= MOST_BLOCKS
    }

    /// Empties the canvas, and returns its blocks, each cropped to its cells.
    pub fn take(&mut self) -> Result<Vec<Block>> {
        self.places.clear();
        let cropped = self.blocks.drain(..).filter_map(|((x, y), cells)| {
            let used = cells.bounds()?;
            Some(cells.crop(used).map(|cells| ((x + used.x, y + used.y), cells)))
        });
        cropped.collect()
    }
}
