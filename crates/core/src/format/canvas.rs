//! Gathers runs of cells, which may come in any order, into a bounded number of small blocks
//! that an engine can take whole.

use std::collections::HashMap;

use crate::{Cells, Result, Size};

const BLOCK_WIDTH: u32 = 2048;
const BLOCK_HEIGHT: u32 = 128;
/// 16 MB of blocks of one plane.
const MOST_BLOCKS: usize = 512;

pub(super) struct Canvas {
    size: Size,
    planes: usize,
    /// Each with its top-left cell on the torus.
    blocks: Vec<((u32, u32), Cells)>,
    places: HashMap<(u32, u32), usize>,
    latest: usize,
}

impl Canvas {
    pub fn new(size: Size, planes: usize) -> Self {
        Self { size, planes, blocks: Vec::new(), places: HashMap::new(), latest: 0 }
    }

    /// Draws the start of a run from (`x`, `y`), up to the edge of its block. Returns how many
    /// cells that was.
    #[inline]
    pub fn draw(&mut self, x: u32, y: u32, length: u32, state: u8) -> Result<u32> {
        let corner = (x - x % BLOCK_WIDTH, y - y % BLOCK_HEIGHT);
        if self.blocks.get(self.latest).is_none_or(|block| block.0 != corner) {
            self.turn_to(corner)?;
        }
        let cells = &mut self.blocks[self.latest].1;
        let (left, count) = (x - corner.0, length.min(cells.width() - (x - corner.0)));
        cells.fill_run(y - corner.1, left..left + count, state);
        Ok(count)
    }

    fn turn_to(&mut self, (x, y): (u32, u32)) -> Result<()> {
        self.latest = *self.places.entry((x, y)).or_insert(self.blocks.len());
        if self.latest == self.blocks.len() {
            let (width, height) =
                (BLOCK_WIDTH.min(self.size.width() - x), BLOCK_HEIGHT.min(self.size.height() - y));
            self.blocks.push(((x, y), Cells::with_planes(width, height, self.planes)?));
        }
        Ok(())
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.blocks.len() * self.planes >= MOST_BLOCKS
    }

    /// Empties the canvas, giving each block cut down to its cells.
    pub fn take(&mut self) -> impl Iterator<Item = Result<((u32, u32), Cells)>> + use<> {
        self.places.clear();
        std::mem::take(&mut self.blocks).into_iter().filter_map(|((x, y), cells)| {
            let used = cells.bounds()?;
            Some(cells.crop(used).map(|cells| ((x + used.x, y + used.y), cells)))
        })
    }
}
