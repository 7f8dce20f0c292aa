//! Remembers what each tile counted, so that a pass can count without stepping the sleeping ones.
//!
//! A sleeping tile may hold a beacon, whose count changes within a pass. But it goes through the
//! same generations in each pass, as long as the rule and the length of the passes stay the same.
//! An engine keeps its counts for just that long. A tile that is stepped by a pass that does not
//! count becomes *stale*, and the next pass that counts must step it again.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::line::PASS_GENERATIONS;
use crate::Tally;
use teralife_core::{Result, error::bail};

/// A tile's cells of one kind, after each generation of a pass.
pub(super) type Counts = [u32; PASS_GENERATIONS as usize];

/// The counts of one kind of cell, or of births.
struct Counter<Key> {
    /// A tile whose counts are all zero has no entry.
    tiles: HashMap<Key, Counts>,
    /// The sum of the entries.
    totals: [u64; PASS_GENERATIONS as usize],
}

/// The counts of all tiles, which threads may record at the same time. A `Key` names a tile.
pub(super) struct TileCounts<Key> {
    kinds: usize,
    counters: Mutex<Vec<Counter<Key>>>,
}

impl<Key: Copy + Eq + Hash> TileCounts<Key> {
    pub fn new(kinds: usize, counts_births: bool) -> Self {
        let empty = |_| Counter { tiles: HashMap::new(), totals: Default::default() };
        let counters = (0..kinds + usize::from(counts_births)).map(empty).collect();
        Self { kinds, counters: Mutex::new(counters) }
    }

    fn counters(&self) -> MutexGuard<'_, Vec<Counter<Key>>> {
        self.counters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Allocates the memory to record some `tiles`.
    pub fn reserve<I: Iterator<Item = Key>>(&self, tiles: impl Fn() -> I) -> Result<()> {
        for counter in self.counters().iter_mut() {
            let new_tiles = tiles().filter(|tile| !counter.tiles.contains_key(tile)).count();
            if counter.tiles.try_reserve(new_tiles).is_err() {
                bail!(Memory, "out of memory for counting cells");
            }
        }
        Ok(())
    }

    /// Replaces the `counts` of a tile. Those of births come after those of each kind.
    pub fn record(&self, tile: Key, counts: &[Counts]) {
        for (counter, new) in self.counters().iter_mut().zip(counts) {
            let old = counter.tiles.get(&tile).copied().unwrap_or_default();
            for (generation, total) in counter.totals.iter_mut().enumerate() {
                *total -= u64::from(old[generation]);
                *total += u64::from(new[generation]);
            }
            if *new == Counts::default() {
                counter.tiles.remove(&tile);
            } else {
                *counter.tiles.entry(tile).or_default() = *new;
            }
        }
    }

    /// The tallies of the last pass, which went on from generation `start` by `generations`.
    pub fn tallies(&self, start: u64, generations: u32) -> impl Iterator<Item = Tally> {
        let counters = self.counters();
        (0..generations as usize).map(move |index| {
            let counts = counters.iter().map(|counter| counter.totals[index]);
            Tally::of(start + index as u64 + 1, self.kinds, counts)
        })
    }
}
