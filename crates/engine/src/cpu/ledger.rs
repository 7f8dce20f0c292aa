//! Remembers what each tile counted, so that a pass can count without stepping the sleeping ones.
//!
//! A sleeping tile may hold a beacon, whose count changes within a pass. But it goes through the
//! same generations in each pass, as long as the rule and the length of the passes stay the same.
//! A ledger lasts just that long.

use std::{collections::HashMap, hash::Hash};

use super::{line::PASS_GENERATIONS, marks::marked};
use crate::Tally;
use teralife_core::{Result, error::bail};

/// A tile's cells of one kind, after each generation of a pass.
pub(super) type Counts = [u32; PASS_GENERATIONS as usize];

/// What is known of one kind of cell.
struct Account<Key> {
    /// By tile. One that had no such cell in any generation has no entry.
    tiles: HashMap<Key, Counts>,
    /// The sum of the entries.
    totals: [u64; PASS_GENERATIONS as usize],
}

/// An account for each kind, and perhaps one for births. A `Key` names a tile.
pub(super) struct Accounts<Key>(Vec<Account<Key>>);

/// The accounts of a torus.
pub(super) struct Ledger {
    pub accounts: Accounts<usize>,
    /// For each tile, whether it was last stepped by a pass that did not count.
    stale: Vec<bool>,
}

impl Ledger {
    /// One in which every tile has counted nothing.
    pub fn new(tiles: usize, counters: usize) -> Self {
        Self { accounts: Accounts::new(counters), stale: vec![false; tiles] }
    }

    /// Notes that the `awake` tiles are stepped without counting.
    pub fn mark_stale(&mut self, awake: &[bool]) {
        for (stale, &is_awake) in self.stale.iter_mut().zip(awake) {
            *stale |= is_awake;
        }
    }

    /// Readies a pass that counts: wakes the stale tiles, and makes room to record all that are
    /// then awake.
    pub fn prepare(&mut self, awake: &mut [bool]) -> Result<()> {
        for (is_awake, stale) in awake.iter_mut().zip(&mut self.stale) {
            *is_awake |= *stale;
            *stale = false;
        }
        self.accounts.reserve(|| marked(awake))
    }
}

impl<Key: Copy + Eq + Hash> Accounts<Key> {
    pub fn new(counters: usize) -> Self {
        let empty = |_| Account { tiles: HashMap::new(), totals: Default::default() };
        Self((0..counters).map(empty).collect())
    }

    /// Makes room to record some `tiles`.
    pub fn reserve<I: Iterator<Item = Key>>(&mut self, tiles: impl Fn() -> I) -> Result<()> {
        for account in &mut self.0 {
            let new_tiles = tiles().filter(|tile| !account.tiles.contains_key(tile)).count();
            if account.tiles.try_reserve(new_tiles).is_err() {
                bail!(Memory, "out of memory for counting cells");
            }
        }
        Ok(())
    }

    /// Replaces what is known of `tile` by its `counts` of each kind.
    pub fn record(&mut self, tile: Key, counts: &[Counts]) {
        for (account, new) in self.0.iter_mut().zip(counts) {
            let old = account.tiles.get(&tile).copied().unwrap_or_default();
            for (generation, total) in account.totals.iter_mut().enumerate() {
                *total -= u64::from(old[generation]);
                *total += u64::from(new[generation]);
            }
            if *new == Counts::default() {
                account.tiles.remove(&tile);
            } else {
                *account.tiles.entry(tile).or_default() = *new;
            }
        }
    }

    /// The tallies of the last pass, which went on from generation `start` by `generations` under a
    /// rule of so many `kinds`.
    pub fn tallies(
        &self,
        start: u64,
        generations: u32,
        kinds: usize,
    ) -> impl Iterator<Item = Tally> {
        (0..generations as usize).map(move |index| {
            let counts = self.0.iter().map(|account| account.totals[index]);
            Tally::of(start + index as u64 + 1, kinds, counts)
        })
    }
}
