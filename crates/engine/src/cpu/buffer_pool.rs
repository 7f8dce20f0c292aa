//! Spare buffers for the lines of tiles, and the checks that come before allocating another.
//!
//! A growing pattern may use up all memory. That must end in an error, with enough left to save the
//! cells, and not in an abort.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    grid::{Grid, Lines, PLANE_TILE_ROWS},
    line::{Line, TILE_WIDTH},
};
use teralife_core::{Result, Size, error::bail, memory};

/// This many buffers may be allocated after one check of the headroom.
const BUFFERS_PER_CHECK: usize = 32;
/// Buffers leave this many bytes free, which is enough to write a snapshot.
const HEADROOM: usize = 16 << 20;
/// They leave this many more for each tile, since a pass makes lists of tiles.
const HEADROOM_PER_TILE: usize = 64;
/// The plane's lists are longer, and each of its tiles takes a place in a map.
const HEADROOM_PER_PLANE_TILE: usize = 512;
/// The plane may allocate this many buffers after asking the system how much memory is left.
const BUFFERS_PER_BUDGET: usize = 1024;

pub(super) struct BufferPool {
    grid: Grid,
    /// On the plane, how many tiles there are. No one has checked beforehand that they will fit.
    pub plane_tiles: Option<usize>,
    buffers: Mutex<Vec<Lines>>,
    /// The number of buffers allocated since memory last ran out.
    allocated: AtomicUsize,
    /// How many more allocations succeed. Tests lower it, to run out of memory at will.
    pub allowance: AtomicUsize,
}

impl BufferPool {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            plane_tiles: None,
            buffers: Mutex::default(),
            allocated: AtomicUsize::new(0),
            allowance: AtomicUsize::new(usize::MAX),
        }
    }

    pub fn for_plane(bit_planes: usize) -> Self {
        let one_tile = Grid::new(Size::of(TILE_WIDTH, PLANE_TILE_ROWS), bit_planes, None);
        Self { plane_tiles: Some(0), ..Self::new(one_tile) }
    }

    fn buffers(&self) -> MutexGuard<'_, Vec<Lines>> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn allocate(&self) -> Result<Lines> {
        let one_less = |left: usize| left.checked_sub(1);
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_less).is_err() {
            bail!(Memory, "the test allows no more buffers");
        }
        let allocated = self.allocated.fetch_add(1, Ordering::Relaxed);
        let is_short = allocated.is_multiple_of(BUFFERS_PER_CHECK) && !self.has_headroom()
            || allocated.is_multiple_of(BUFFERS_PER_BUDGET) && !self.is_within_budget();
        if is_short {
            self.allocated.store(0, Ordering::Relaxed);
            let advice = if self.plane_tiles.is_none() { ": try a smaller torus" } else { "" };
            bail!(Memory, "out of memory for the growing pattern{advice}");
        }
        self.grid.new_lines()
    }

    /// The bytes that so many more `buffers` need, with the headroom.
    fn needed(&self, buffers: usize) -> usize {
        let lists = match self.plane_tiles {
            Some(tiles) => HEADROOM_PER_PLANE_TILE * tiles,
            None => HEADROOM_PER_TILE * self.grid.tiles() as usize,
        };
        buffers * self.grid.tile_lines() as usize * size_of::<Line>() + lists + HEADROOM
    }

    /// A system may promise memory that it does not have, and end the process that takes it.
    fn is_within_budget(&self) -> bool {
        let is_large = self.plane_tiles.is_some_and(|tiles| tiles >= BUFFERS_PER_BUDGET);
        !is_large || memory::shortfall(2 * self.needed(BUFFERS_PER_BUDGET) as u64).is_none()
    }

    /// Whether the next buffers would leave some memory free. If they took the last of it, a small
    /// allocation elsewhere would be the one to fail, and that aborts the process. The memory that
    /// this asks for is never touched, and is given back at once.
    fn has_headroom(&self) -> bool {
        let mut probe: Vec<u8> = Vec::new();
        let result = probe.try_reserve_exact(self.needed(BUFFERS_PER_CHECK));
        // The compiler may leave out an allocation that nothing uses.
        std::hint::black_box(&probe);
        result.is_ok()
    }

    /// A spare buffer, or a new one if there is none. It may hold anything.
    pub fn take(&self) -> Result<Lines> {
        let spare = self.buffers().pop();
        spare.map_or_else(|| self.allocate(), Ok)
    }

    /// The same, with no cells.
    pub fn take_empty(&self) -> Result<Lines> {
        let mut lines = self.take()?;
        lines.fill(Line::default());
        Ok(lines)
    }

    /// Makes sure that `count` buffers can be taken without allocating.
    pub fn reserve(&self, count: usize) -> Result<()> {
        let mut buffers = self.buffers();
        while buffers.len() < count {
            buffers.push(self.allocate()?);
        }
        Ok(())
    }

    /// Keeps a buffer for later, unless there are `enough` already.
    pub fn put(&self, lines: Lines, enough: usize) {
        let mut buffers = self.buffers();
        if buffers.len() < enough {
            buffers.push(lines);
        }
    }

    pub fn keep_at_most(&self, count: usize) {
        self.buffers().truncate(count);
    }
}
