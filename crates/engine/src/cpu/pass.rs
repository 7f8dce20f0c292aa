//! One pass over the tiles of a torus that are awake, in place.
//!
//! A tile is *awake* if it or a neighbour changed in the last pass. Any other would come out just
//! as it is, and is skipped.
//!
//! A tile's new lines cannot replace its old ones until all its neighbours have read those. So the
//! tiles are stepped in batches, from the top down, and the new lines wait in a spare buffer only
//! until the strips above and below are done. The torus is thus held about once, not twice.
//!
//! A pass cannot be undone, so it gets all its memory before it changes a tile. Only an empty tile
//! can need more than it gives back. Those are therefore stepped first, and swapped in last.

use std::ops::Range;

use super::{
    CpuEngine,
    grid::Lines,
    kernel::Source,
    stepper::{Pass, Plan},
};
use crate::{Flag, Revision, Tally};
use teralife_core::{Result, Rule};

/// The lines in a batch that threads share, which take 16 MB.
pub(super) const BATCH_LINES: usize = 1 << 18;

/// What became of a tile.
struct Stepped {
    tile: usize,
    flag: Flag,
    /// Its new lines, if it changed and is not empty.
    lines: Option<Lines>,
}

/// The indices of the entries that are true. On a huge torus few are, so 64 are compared at once.
fn true_indices(entries: &[bool]) -> impl Iterator<Item = usize> {
    let chunks = entries.chunks(64).enumerate().filter(|(_, chunk)| **chunk != [false; 64]);
    let candidates = chunks.flat_map(|(index, chunk)| 64 * index..64 * index + chunk.len());
    candidates.filter(|&index| entries[index])
}

impl CpuEngine {
    /// Does one pass, and returns its work. After an error, the cells are as they were.
    pub(super) fn pass(&mut self, pass: Pass, tallies: &mut Vec<Tally>) -> Result<u64> {
        let Pass { start, generations, is_counted } = pass;
        let this_pass = Some((self.stepper.rule, generations));
        // A pass that fails does not put the counts back.
        let mut counts = self.counts.take().filter(|_| self.last_pass == this_pass);
        let has_counts = counts.is_some();
        // New counts know nothing of what has settled, so only empty space may sleep.
        let last_pass = if is_counted && !has_counts { None } else { self.last_pass };
        let mut awake = self.awake(generations, last_pass);

        if is_counted {
            for (is_awake, is_stale) in awake.iter_mut().zip(&mut self.stale) {
                *is_awake |= std::mem::take(is_stale) & has_counts;
            }
            let counts = counts.get_or_insert_with(|| self.stepper.new_counts());
            counts.reserve(|| true_indices(&awake))?;
            self.step_awake(&awake, Plan { start, generations, counts: Some(counts) })?;
            tallies.extend(counts.tallies(start, generations));
        } else {
            self.step_awake(&awake, Plan { start, generations, counts: None })?;
            if has_counts {
                true_indices(&awake).for_each(|tile| self.stale[tile] = true);
            }
        }
        self.counts = counts;
        self.last_pass = this_pass;
        self.stepper.revision = Revision::fresh();
        Ok(self.grid.size.cells().saturating_mul(generations.into()))
    }

    fn step_awake(&mut self, awake: &[bool], plan: Plan<'_, usize>) -> Result<()> {
        let (empty, occupied): (Vec<usize>, Vec<usize>) =
            true_indices(awake).partition(|&tile| self.tiles[tile].is_none());
        let newly_occupied = self.step_empty(&empty, plan)?;
        let buffers = self.most_waiting(&occupied);
        self.pool.reserve(buffers)?;

        // Nothing fails from here on.
        let enough = buffers.max(2 * self.batch_tiles);
        self.step_occupied(&occupied, plan, enough);
        for tile in empty {
            self.flags[tile] = Flag::Empty;
        }
        for stepped in newly_occupied {
            self.flags[stepped.tile] = stepped.flag;
            self.swap_in(stepped, enough);
        }
        Ok(())
    }

    /// For each tile, whether a pass of `generations` must step it.
    fn awake(&self, generations: u32, last_pass: Option<(Rule, u32)>) -> Vec<bool> {
        let wake = if self.stepper.settings.dense {
            Flag::Empty
        } else {
            Flag::waking(self.stepper.rule, generations, last_pass)
        };
        let mut awake: Vec<bool> = self.flags.iter().map(|&flag| flag >= wake).collect();
        if awake.contains(&false) {
            let changed = awake.clone();
            for neighbour in true_indices(&changed).flat_map(|tile| self.grid.around(tile)) {
                awake[neighbour] = true;
            }
        }
        awake[..self.owned.start].fill(false);
        awake[self.owned.end..].fill(false);
        awake
    }

    /// Steps empty `tiles`, and gives those that do not stay empty.
    fn step_empty(&self, tiles: &[usize], plan: Plan<'_, usize>) -> Result<Vec<Stepped>> {
        let mut changed = Vec::new();
        for batch in tiles.chunks(self.batch_tiles) {
            let step = |tile| self.step_tile(tile, plan);
            for result in self.stepper.threads.map(batch.to_vec(), step) {
                let stepped = result?;
                if stepped.flag == Flag::Changed {
                    changed.push(stepped);
                }
            }
        }
        Ok(changed)
    }

    /// Steps `tiles` and swaps them in. The pool must have a buffer for each of the
    /// [most that wait](Self::most_waiting), and `enough` is at least that many.
    fn step_occupied(&mut self, tiles: &[usize], plan: Plan<'_, usize>, enough: usize) {
        let mut waiting: Vec<Stepped> = Vec::new();
        for batch in tiles.chunks(self.batch_tiles) {
            let grid = self.grid;
            let passed = self.strips_passed(batch[0]);
            let is_passed = |stepped: &mut Stepped| passed.contains(&grid.position(stepped.tile).1);
            for stepped in waiting.extract_if(.., is_passed) {
                self.swap_in(stepped, enough);
            }
            let step = |tile| self.step_tile(tile, plan);
            for result in self.stepper.threads.map(batch.to_vec(), step) {
                let stepped = result.expect("a buffer was reserved");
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

    /// The strips that are read neither by tile `next` nor by any later one. The first strip is the
    /// last one's neighbour, so it is never among them.
    fn strips_passed(&self, next: usize) -> Range<u32> {
        let (_, strip) = self.grid.position(next);
        1..strip.saturating_sub(1)
    }

    /// How many of `tiles` wait at once to be swapped in, if all of them change.
    fn most_waiting(&self, tiles: &[usize]) -> usize {
        let above = |strip: u32| tiles.partition_point(|&tile| tile < self.grid.number(0, strip));
        let mut stepped = 0;
        let mut most = 0;
        for batch in tiles.chunks(self.batch_tiles) {
            let passed = self.strips_passed(batch[0]);
            let swapped = above(passed.end).saturating_sub(above(passed.start));
            stepped += batch.len();
            most = most.max(stepped - swapped);
        }
        most
    }

    fn step_tile(&self, tile: usize, plan: Plan<'_, usize>) -> Result<Stepped> {
        let area = self.grid.area(tile);
        let source = Source::Torus { grid: &self.grid, tiles: &self.tiles, tile };
        self.stepper.step(source, (area.width, area.height), tile, plan, |outcome| {
            if outcome.flag != Flag::Changed || outcome.is_empty {
                return Ok(Stepped { tile, flag: outcome.flag, lines: None });
            }
            let mut lines = self.pool.take()?;
            lines[..outcome.lines.len()].copy_from_slice(outcome.lines);
            Ok(Stepped { tile, flag: Flag::Changed, lines: Some(lines) })
        })
    }

    /// Gives a changed tile its new lines. The old ones go to the pool, unless it has `enough`.
    fn swap_in(&mut self, stepped: Stepped, enough: usize) {
        self.populations[stepped.tile] = None;
        if let Some(old) = std::mem::replace(&mut self.tiles[stepped.tile], stepped.lines) {
            self.pool.put(old, enough);
        }
    }
}
