//! One pass over the tiles that are awake, in place.
//!
//! Tiles are stepped in waves, from the top down. A tile's new lines wait in a spare buffer only
//! until the strips beside it have been stepped, so the torus is held about once, not twice.

use std::{
    cell::RefCell,
    sync::{Mutex, PoisonError},
};

use super::{
    CpuEngine,
    grid::Lines,
    kernel::{Job, Scratch},
    new_lines,
};
use crate::{Result, engine::Flag};

/// Lines in a wave that threads share: 16 MB.
pub(super) const WAVE_LINES: usize = 1 << 18;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl CpuEngine {
    fn awake(&self, generations: u32) -> Vec<usize> {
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
        (0..awake.len()).filter(|&tile| awake[tile]).collect()
    }

    /// A tile's flag, and its new lines if it changed and is not empty.
    fn step_tile(
        &self,
        tile: usize,
        generations: u32,
        spares: &Mutex<Vec<Lines>>,
    ) -> Result<(Flag, Option<Lines>)> {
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
                return Ok((outcome.flag, None));
            }
            let spare = spares.lock().unwrap_or_else(PoisonError::into_inner).pop();
            let mut lines = spare.map_or_else(|| new_lines(&self.grid), Ok)?;
            let used = self.grid.area(tile).height as usize * self.grid.planes;
            lines[..used].copy_from_slice(&scratch.lines[..used]);
            Ok((Flag::Changed, Some(lines)))
        })
    }

    pub(super) fn pass(&mut self, generations: u32) -> Result<()> {
        let awake = self.awake(generations);
        let spares = Mutex::new(std::mem::take(&mut self.spares));
        let mut waiting: Vec<(usize, Option<Lines>)> = Vec::new();
        let mut rest = &awake[..];
        while !rest.is_empty() {
            let (wave, later) = rest.split_at(rest.len().min(self.wave));
            let results =
                self.threads.map(wave.to_vec(), |tile| self.step_tile(tile, generations, &spares));
            for (&tile, result) in wave.iter().zip(results) {
                let (flag, lines) = result?;
                self.flags[tile] = flag;
                waiting.extend((flag == Flag::Changed).then_some((tile, lines)));
            }
            // The first strip is the last one's neighbour, so it waits to the end.
            let strip = |tile: usize| self.grid.place(tile).1;
            let is_free = |tile: usize| {
                later
                    .first()
                    .is_none_or(|&next| (1..strip(next).saturating_sub(1)).contains(&strip(tile)))
            };
            let mut spares = spares.lock().unwrap_or_else(PoisonError::into_inner);
            for (tile, lines) in waiting.extract_if(.., |(tile, _)| is_free(*tile)) {
                let old = std::mem::replace(&mut self.tiles[tile], lines);
                let has_room = spares.len() < 2 * self.wave;
                spares.extend(old.filter(|_| has_room));
                self.populations[tile] = None;
            }
            rest = later;
        }
        self.spares = spares.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.last_pass = Some((self.rule, generations));
        Ok(())
    }
}
