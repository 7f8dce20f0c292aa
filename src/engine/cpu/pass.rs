//! One pass over the tiles that are awake, in place.
//!
//! Tiles are stepped in waves, from the top down. A tile's new lines wait in a spare buffer only
//! until the strips beside it have been stepped, so the torus is held about once, not twice.
//!
//! A pass cannot be undone, so it gets all its memory before it changes a tile. Only an empty tile
//! can need more than it gives back. Those are therefore stepped first, and swapped in last.

use std::{cell::RefCell, ops::Range};

use super::{
    CpuEngine,
    grid::Lines,
    kernel::{Job, Scratch},
};
use crate::{Result, engine::Flag};

/// Lines in a wave that threads share: 16 MB.
pub(super) const WAVE_LINES: usize = 1 << 18;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// What became of a tile.
struct Stepped {
    tile: usize,
    flag: Flag,
    /// Its new lines, if it changed and is not empty.
    lines: Option<Lines>,
}

impl CpuEngine {
    /// Advances by `generations`. After an error, the cells are as they were.
    pub(super) fn pass(&mut self, generations: u32) -> Result<()> {
        let (empty, occupied): (Vec<usize>, Vec<usize>) =
            self.awake(generations).partition(|&tile| self.tiles[tile].is_none());
        let newly_occupied = self.step_empty(&empty, generations)?;
        let buffers = self.most_waiting(&occupied);
        self.spares.reserve(buffers)?;

        // Nothing fails from here on.
        let enough = buffers.max(2 * self.wave);
        self.step_occupied(&occupied, generations, enough);
        for tile in empty {
            self.flags[tile] = Flag::Empty;
        }
        for stepped in newly_occupied {
            self.flags[stepped.tile] = stepped.flag;
            self.swap_in(stepped, enough);
        }
        self.last_pass = Some((self.rule, generations));
        Ok(())
    }

    /// The tiles that a pass must step, in order.
    fn awake(&self, generations: u32) -> impl Iterator<Item = usize> {
        let wake = if self.dense {
            Flag::Empty
        } else {
            Flag::waking(self.rule, generations, self.last_pass)
        };
        let mut awake: Vec<bool> = self.flags.iter().map(|&flag| flag >= wake).collect();
        if awake.contains(&false) {
            let stirring = (0..awake.len()).filter(|&tile| self.flags[tile] >= wake);
            stirring.flat_map(|tile| self.grid.around(tile)).for_each(|tile| awake[tile] = true);
        }
        (0..awake.len()).filter(move |&tile| awake[tile])
    }

    /// Steps empty `tiles`, and gives those that do not stay empty.
    fn step_empty(&self, tiles: &[usize], generations: u32) -> Result<Vec<Stepped>> {
        let mut changed = Vec::new();
        for wave in tiles.chunks(self.wave) {
            for result in self.threads.map(wave.to_vec(), |tile| self.step_tile(tile, generations))
            {
                let stepped = result?;
                if stepped.flag == Flag::Changed {
                    changed.push(stepped);
                }
            }
        }
        Ok(changed)
    }

    /// Steps `tiles` and swaps them in. There must be a spare for each of the
    /// [most that wait](Self::most_waiting), and `enough` is at least that many.
    fn step_occupied(&mut self, tiles: &[usize], generations: u32, enough: usize) {
        let mut waiting: Vec<Stepped> = Vec::new();
        for wave in tiles.chunks(self.wave) {
            let grid = self.grid;
            let passed = self.strips_passed(wave[0]);
            let is_passed = |stepped: &mut Stepped| passed.contains(&grid.place(stepped.tile).1);
            for stepped in waiting.extract_if(.., is_passed) {
                self.swap_in(stepped, enough);
            }
            for result in self.threads.map(wave.to_vec(), |tile| self.step_tile(tile, generations))
            {
                let stepped = result.expect("a spare was reserved");
                self.flags[stepped.tile] = stepped.flag;
                if stepped.flag == Flag::Changed {
                    waiting.push(stepped);
                }
            }
        }
        for stepped in waiting {
            self.swap_in(stepped, enough);
        }
    }

    /// The strips that no tile reads from `next` on. The first strip is the last one's neighbour,
    /// so it is never among them.
    fn strips_passed(&self, next: usize) -> Range<u32> {
        let (_, strip) = self.grid.place(next);
        1..strip.saturating_sub(1)
    }

    /// How many of `tiles` wait at once to be swapped in, if all of them change.
    fn most_waiting(&self, tiles: &[usize]) -> usize {
        let above = |strip: u32| tiles.partition_point(|&tile| tile < self.grid.number(0, strip));
        let mut stepped = 0;
        let mut most = 0;
        for wave in tiles.chunks(self.wave) {
            let passed = self.strips_passed(wave[0]);
            let swapped = above(passed.end).saturating_sub(above(passed.start));
            stepped += wave.len();
            most = most.max(stepped - swapped);
        }
        most
    }

    fn step_tile(&self, tile: usize, generations: u32) -> Result<Stepped> {
        SCRATCH.with_borrow_mut(|scratch| {
            let outcome = (self.step)(Job {
                grid: &self.grid,
                tiles: &self.tiles,
                tile,
                generations,
                logic: &self.logic,
                scratch,
            });
            if outcome.flag != Flag::Changed || outcome.is_empty {
                return Ok(Stepped { tile, flag: outcome.flag, lines: None });
            }
            let mut lines = self.spares.take()?;
            let used = self.grid.area(tile).height as usize * self.grid.planes;
            lines[..used].copy_from_slice(&scratch.lines[..used]);
            Ok(Stepped { tile, flag: Flag::Changed, lines: Some(lines) })
        })
    }

    /// Gives a changed tile its new lines. The old ones become a spare, unless there are `enough`.
    fn swap_in(&mut self, stepped: Stepped, enough: usize) {
        self.populations[stepped.tile] = None;
        if let Some(old) = std::mem::replace(&mut self.tiles[stepped.tile], stepped.lines) {
            self.spares.put(old, enough);
        }
    }
}
