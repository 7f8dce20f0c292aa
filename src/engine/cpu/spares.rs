//! Buffers that wait to take a tile's new lines.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    grid::{Grid, Lines},
    line::Line,
};
use crate::{Result, error::bail};

/// Buffers that may be allocated after one check of the headroom.
const BUFFERS_PER_CHECK: usize = 32;
/// Bytes that buffers leave free, which is enough to write a snapshot.
const HEADROOM: usize = 16 << 20;
/// More of them for each tile, since a pass makes lists of tiles.
const HEADROOM_PER_TILE: usize = 64;

pub(super) struct Spares {
    grid: Grid,
    buffers: Mutex<Vec<Lines>>,
    /// Buffers allocated since memory last ran out.
    allocated: AtomicUsize,
    /// How many more allocations succeed.
    #[cfg(test)]
    pub allowance: AtomicUsize,
}

impl Spares {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            buffers: Mutex::default(),
            allocated: AtomicUsize::new(0),
            #[cfg(test)]
            allowance: AtomicUsize::new(usize::MAX),
        }
    }

    fn buffers(&self) -> MutexGuard<'_, Vec<Lines>> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn allocate(&self) -> Result<Lines> {
        #[cfg(test)]
        {
            let one_less = |left: usize| left.checked_sub(1);
            if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_less).is_err()
            {
                bail!(Memory, "the test allows no more buffers");
            }
        }
        let allocated = self.allocated.fetch_add(1, Ordering::Relaxed);
        if allocated.is_multiple_of(BUFFERS_PER_CHECK) && !self.has_headroom() {
            self.allocated.store(0, Ordering::Relaxed);
            bail!(Memory, "out of memory for the growing pattern: try a smaller torus");
        }
        self.grid.new_lines()
    }

    /// Whether the next buffers would leave some memory free. If they took the last of it, a small
    /// allocation elsewhere would be the one to fail, and that aborts the process. The memory that
    /// this asks for is never touched, and is given back at once.
    fn has_headroom(&self) -> bool {
        let buffers = BUFFERS_PER_CHECK * self.grid.tile_lines() as usize * size_of::<Line>();
        let lists = HEADROOM_PER_TILE * self.grid.tiles() as usize;
        let mut probe: Vec<u8> = Vec::new();
        let result = probe.try_reserve_exact(buffers + lists + HEADROOM);
        // The compiler may leave out an allocation that nothing uses.
        std::hint::black_box(&probe);
        result.is_ok()
    }

    /// A spare buffer, or a new one if there is none. It may hold anything.
    pub fn take(&self) -> Result<Lines> {
        let spare = self.buffers().pop();
        match spare {
            Some(lines) => Ok(lines),
            None => self.allocate(),
        }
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

    pub fn clear(&self) {
        self.buffers().clear();
    }
}
