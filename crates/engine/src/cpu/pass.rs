//! One pass over the tiles that are awake, in place.
//!
//! Tiles are stepped in waves, from the top down. A tile's new lines wait in a spare buffer only
//! until the strips beside it have been stepped, so the torus is held about once, not twice.
//!
//! A pass cannot be undone, so it gets all its memory before it changes a tile. Only an empty tile
//! can need more than it gives back. Those are therefore stepped first, and swapped in last.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use super::{
    CpuEngine,
    grid::Lines,
    kernel::{Job, SCRATCH, Source},
    ledger::{Counts, Ledger},
    marks::marked,
};
use crate::{Flag, MOST_COUNTERS, Tally};
use teralife_core::{Result, Rule};

/// Lines in a wave that threads share: 16 MB.
pub(super) const WAVE_LINES: usize = 1 << 18;

/// What a pass does to each tile.
#[derive(Clone, Copy)]
struct Plan<'a> {
    generations: u32,
    /// Where the counts go, if the pass counts.
    ledger: Option<&'a Mutex<Ledger>>,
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
    pub(super) fn plain_pass(&mut self, generations: u32) -> Result<()> {
        let mut ledger = self.take_ledger(generations);
        let awake = self.awake(generations, self.last_pass);
        if let Some(ledger) = &mut ledger {
            ledger.mark_stale(&awake);
        }
        self.step_awake(&awake, Plan { generations, ledger: None })?;
        self.ledger = ledger;
        Ok(())
    }

    /// The same from generation `start`, and adds a tally of each new generation to `tallies`.
    pub(super) fn counting_pass(
        &mut self,
        start: u64,
        generations: u32,
        tallies: &mut Vec<Tally>,
    ) -> Result<()> {
        let kept = self.take_ledger(generations);
        // A new ledger knows nothing of what has settled, so only empty space may sleep.
        let last_pass = if kept.is_some() { self.last_pass } else { None };
        let mut awake = self.awake(generations, last_pass);
        let mut ledger = kept.unwrap_or_else(|| Ledger::new(self.tiles.len(), self.counters()));
        ledger.prepare(&mut awake)?;

        let shared = Mutex::new(ledger);
        self.step_awake(&awake, Plan { generations, ledger: Some(&shared) })?;
        let ledger = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        tallies.extend(ledger.accounts.tallies(start, generations, self.rule.kinds()));
        self.ledger = Some(ledger);
        Ok(())
    }

    fn counters(&self) -> usize {
        self.rule.kinds() + usize::from(self.counts_births)
    }

    /// The ledger, if it holds for a pass of `generations`. A pass that fails does not put it back.
    fn take_ledger(&mut self, generations: u32) -> Option<Ledger> {
        let ledger = self.ledger.take();
        if self.last_pass == Some((self.rule, generations)) { ledger } else { None }
    }

    fn step_awake(&mut self, awake: &[bool], plan: Plan<'_>) -> Result<()> {
        let (empty, occupied): (Vec<usize>, Vec<usize>) =
            marked(awake).partition(|&tile| self.tiles[tile].is_none());
        let newly_occupied = self.step_empty(&empty, plan)?;
        let buffers = self.most_waiting(&occupied);
        self.spares.reserve(buffers)?;

        // Nothing fails from here on.
        let enough = buffers.max(2 * self.wave);
        self.step_occupied(&occupied, plan, enough);
        for tile in empty {
            self.flags[tile] = Flag::Empty;
        }
        for stepped in newly_occupied {
            self.flags[stepped.tile] = stepped.flag;
            self.swap_in(stepped, enough);
        }
        self.last_pass = Some((self.rule, plan.generations));
        Ok(())
    }

    /// For each tile, whether a pass of `generations` must step it.
    fn awake(&self, generations: u32, last_pass: Option<(Rule, u32)>) -> Vec<bool> {
        let wake =
            if self.dense { Flag::Empty } else { Flag::waking(self.rule, generations, last_pass) };
        let mut awake: Vec<bool> = self.flags.iter().map(|&flag| flag >= wake).collect();
        if awake.contains(&false) {
            let stirring = awake.clone();
            for neighbour in marked(&stirring).flat_map(|tile| self.grid.around(tile)) {
                awake[neighbour] = true;
            }
        }
        awake[..self.owned.start].fill(false);
        awake[self.owned.end..].fill(false);
        awake
    }

    /// Steps empty `tiles`, and gives those that do not stay empty.
    fn step_empty(&self, tiles: &[usize], plan: Plan<'_>) -> Result<Vec<Stepped>> {
        let mut changed = Vec::new();
        for wave in tiles.chunks(self.wave) {
            for result in self.threads.map(wave.to_vec(), |tile| self.step_tile(tile, plan)) {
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
    fn step_occupied(&mut self, tiles: &[usize], plan: Plan<'_>, enough: usize) {
        let mut waiting: Vec<Stepped> = Vec::new();
        for wave in tiles.chunks(self.wave) {
            let grid = self.grid;
            let passed = self.strips_passed(wave[0]);
            let is_passed = |stepped: &mut Stepped| passed.contains(&grid.place(stepped.tile).1);
            for stepped in waiting.extract_if(.., is_passed) {
                self.swap_in(stepped, enough);
            }
            for result in self.threads.map(wave.to_vec(), |tile| self.step_tile(tile, plan)) {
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

    fn step_tile(&self, tile: usize, plan: Plan<'_>) -> Result<Stepped> {
        let mut counts = [Counts::default(); MOST_COUNTERS];
        let kinds = if plan.ledger.is_some() { self.rule.kinds() } else { 0 };
        let counts_births = plan.ledger.is_some() && self.counts_births;
        let area = self.grid.area(tile);
        SCRATCH.with_borrow_mut(|scratch| {
            let (of_kinds, rest) = counts.split_at_mut(kinds);
            let outcome = (self.step)(Job {
                source: Source::Torus { grid: &self.grid, tiles: &self.tiles, tile },
                width: area.width,
                height: area.height,
                planes: self.grid.planes,
                generations: plan.generations,
                logic: &self.logic,
                scratch,
                counts: of_kinds,
                births: rest.first_mut().filter(|_| counts_births),
            });
            if let Some(ledger) = plan.ledger {
                ledger
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .accounts
                    .record(tile, &counts);
            }
            if outcome.flag != Flag::Changed || outcome.is_empty {
                return Ok(Stepped { tile, flag: outcome.flag, lines: None });
            }
            let mut lines = self.spares.take()?;
            let used = area.height as usize * self.grid.planes;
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
