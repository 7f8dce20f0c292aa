//! Gathers runs of cells, which may come in any order, into a bounded number of small blocks
//! that an engine can take whole.

use std::collections::HashMap;

use super::{Batch, Run, Word};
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

/// A place on a ring of `side`, given one that is less than twice that.
fn wrap(at: u32, side: u32) -> u32 {
    at.min(at.wrapping_sub(side))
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

    /// Draws those words of a `batch` that lie within one block, and turns the rest into runs.
    pub fn draw_words(&mut self, batch: &mut Batch, states: &[u8]) -> Result<()> {
        let Self { extent, origin: (left, top), size, .. } = *self;
        for Word { x, y, bits } in batch.words.drain(..) {
            let (mut x, mut bits) =
                (x + i64::from(bits.trailing_zeros()), bits >> bits.trailing_zeros());
            let length = u64::from(64 - bits.leading_zeros());
            let [across, down] =
                [x.wrapping_sub(extent.x), y.wrapping_sub(extent.y)].map(|it| it as u64);
            if across.saturating_add(length) <= extent.width
                && down < extent.height
                && states[1] == 1
                && !self.is_full()
            {
                let (column, row) = (
                    wrap(left + across as u32, size.width()),
                    wrap(top + down as u32, size.height()),
                );
                let (cells, corner) = self.block_at(column, row)?;
                let start = column - corner.0;
                if u64::from(start) + length <= cells.width().into() {
                    let shifted = u128::from(bits) << (start % 32);
                    let words = cells.line_mut(row - corner.1, 0)[start as usize / 32..].iter_mut();
                    words
                        .zip([0, 32, 64])
                        .for_each(|(word, place)| *word |= (shifted >> place) as u32);
                    continue;
                }
            }
            while bits != 0 {
                let length = bits.trailing_ones();
                batch.runs.push(Run { x, y, length, state: 1 });
                let next = length + bits.unbounded_shr(length).trailing_zeros();
                (x, bits) = (x + i64::from(next), bits.unbounded_shr(next));
            }
        }
        Ok(())
    }

    /// Draws the start of a run, up to the edge of its block. Returns how many cells that was.
    fn draw_in_block(&mut self, x: u32, y: u32, length: u32, state: u8) -> Result<u32> {
        let (cells, corner) = self.block_at(x, y)?;
        let (left, count) = (x - corner.0, length.min(cells.width() - (x - corner.0)));
        cells.fill_run(y - corner.1, left..left + count, state);
        Ok(count)
    }

    /// The block that has a cell, and where its top-left cell is.
    #[inline]
    fn block_at(&mut self, x: u32, y: u32) -> Result<(&mut Cells, (u32, u32))> {
        let corner = (x - x % BLOCK_WIDTH, y - y % BLOCK_HEIGHT);
        if self.blocks.get(self.latest).is_none_or(|block| block.0 != corner) {
            self.latest = *self.places.entry(corner).or_insert(self.blocks.len());
            if self.latest == self.blocks.len() {
                let width = BLOCK_WIDTH.min(self.size.width() - corner.0);
                let height = BLOCK_HEIGHT.min(self.size.height() - corner.1);
                self.blocks.push((corner, Cells::with_bit_planes(width, height, self.bit_planes)?));
            }
        }
        Ok((&mut self.blocks[self.latest].1, corner))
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
