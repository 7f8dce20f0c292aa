//! One pass over the rows that are awake.
//!
//! A cell can come out of a pass changed only if something near it changed in the last pass, or was
//! edited since. So each pass lists the rows that it changed, and the next steps only those and the
//! rows within reach of them. No tile changes before all have been stepped, so a pass that runs out
//! of memory leaves a whole generation.

use std::{
    collections::HashSet,
    ops::Range,
    sync::{Mutex, PoisonError},
};

use super::{FEW_SPARES, Place, Sparse, Tile, is_empty};
use crate::{
    Flag, MOST_COUNTERS, Request, Slice, Tally,
    cpu::{
        GHOST_CELLS, PASS_GENERATIONS, PLANE_TILE_ROWS, TILE_WIDTH,
        estimate::row_seconds,
        grid::Lines,
        kernel::{Around, Job, SCRATCH, Source},
        ledger::{Accounts, Counts},
        line::Line,
    },
    profile::Phase,
    ready,
};
use teralife_core::{Result, Size, error::bail, life::Area, units::grouped};

const ALL_ROWS: Range<u32> = 0..PLANE_TILE_ROWS;
/// A pass of fewer rows is done before another thread would wake.
const SHARED_ROWS: u64 = 2048;
/// What a pass costs with nothing awake, as cell updates.
const LEAST_WORK: u64 = 1 << 16;
/// In each word of a line, the bits of the tile's first and of its last 16 cells.
const LEFT_EDGE: u64 = 0b11 << 2;
const RIGHT_EDGE: u64 = 0b11 << 60;

/// Some rows of a tile that have changed, and whether that is within reach of the tiles beside it.
pub(super) struct Change {
    place: Place,
    rows: Range<u32>,
    reaches_left: bool,
    reaches_right: bool,
}

impl Change {
    /// A change anywhere in `rows`.
    pub fn across(place: Place, rows: Range<u32>) -> Self {
        Self { place, rows, reaches_left: true, reaches_right: true }
    }

    /// How `new` differs from `old`, which may be empty. Both start at the tile's row `top`.
    fn between(place: Place, top: u32, planes: usize, old: &[Line], new: &[Line]) -> Option<Self> {
        let difference = |index: usize| {
            let old = old.get(index).copied().unwrap_or_default();
            (0..8).fold(0, |any, word| any | old.0[word] ^ new[index].0[word])
        };
        let first = (0..new.len()).find(|&index| difference(index) != 0)?;
        let last = (0..new.len()).rfind(|&index| difference(index) != 0)?;
        let columns = (first..=last).fold(0, |any, index| any | difference(index));
        Some(Self {
            place,
            rows: top + (first / planes) as u32..top + (last / planes) as u32 + 1,
            reaches_left: columns & LEFT_EDGE != 0,
            reaches_right: columns & RIGHT_EDGE != 0,
        })
    }

    /// Adds the rows that it can affect within so many `generations` to `awake`.
    fn wake(&self, generations: u32, awake: &mut Vec<Awake>) {
        let height = PLANE_TILE_ROWS as i32;
        let top = self.rows.start as i32 - generations as i32;
        let end = (self.rows.end + generations) as i32;
        for down in -1..=1 {
            let within = |row: i32| (row - down * height).clamp(0, height) as u32;
            let rows = within(top)..within(end);
            for across in -i32::from(self.reaches_left)..=i32::from(self.reaches_right) {
                if let Some(place) = self.place.moved(across, down).filter(|_| !rows.is_empty()) {
                    awake.push(Awake { place, rows: rows.clone() });
                }
            }
        }
    }
}

/// Some rows of a tile that must be stepped.
struct Awake {
    place: Place,
    rows: Range<u32>,
}

/// The plane's [ledger](crate::cpu::ledger).
pub(super) struct Books {
    accounts: Accounts<Place>,
    /// The tiles that were last stepped by a pass that did not count.
    stale: HashSet<Place>,
}

/// A change, and a buffer that has the changed rows in their places.
type Stepped = (Change, Lines);

impl Sparse {
    pub(super) fn note_edit(&mut self, change: Change) {
        // Many edits with no pass between them must not take memory for ever.
        if self.changes.len() > 2 * self.tiles.len() + FEW_SPARES {
            self.last_pass = None;
        }
        match self.last_pass {
            Some(_) => self.changes.push(change),
            None => self.changes.clear(),
        }
    }

    /// About how long each generation of the next pass will take, in seconds.
    pub fn generation_seconds(&self) -> f64 {
        let (rows, tiles) = self.load();
        rows as f64 * row_seconds(self.rule, self.threads.count(), tiles)
    }

    /// About how many rows each generation of the next pass will step, and in how many tiles.
    fn load(&self) -> (u64, u64) {
        if self.last_pass.is_none() || self.dense {
            let tiles = self.tiles.len() as u64;
            return (tiles * u64::from(PLANE_TILE_ROWS + GHOST_CELLS), tiles);
        }
        let rows =
            |change: &Change| (change.rows.len() as u32 + 2 * GHOST_CELLS).min(PLANE_TILE_ROWS);
        let rows = self.changes.iter().map(|change| u64::from(rows(change) + GHOST_CELLS));
        (rows.sum(), self.changes.len() as u64)
    }

    /// Advances by whole passes, and at least one. After an error, the cells are as they were.
    pub(super) fn passes(&mut self, request: Request) -> Result<Slice> {
        let mut done = 0;
        let mut work = 0;
        let mut tallies = Vec::new();
        let profile = self.profile.clone();
        while done < request.most && work < request.work.max(1) {
            let generations = (request.most - done).min(PASS_GENERATIONS.into());
            let start = request.generation + done;
            let counting = request.counts(done, generations).then_some((start, &mut tallies));
            match profile.time(Phase::Step, || self.pass(generations as u32, counting)) {
                Ok(rows) => work += LEAST_WORK + rows * u64::from(TILE_WIDTH) * generations,
                Err(error) => {
                    // The caller may want this memory to save the cells.
                    self.spares.clear();
                    if done == 0 {
                        return Err(error);
                    }
                    // An error would not tell of the passes so far. The next call meets it again.
                    break;
                }
            }
            done += generations;
        }
        Ok(Slice { generations: done, work, finished: ready(Ok(tallies)) })
    }

    /// Advances by `generations`, and gives the number of rows that it stepped. If it is `counting`
    /// from some generation, it adds a tally of each new one.
    fn pass(&mut self, generations: u32, counting: Option<(u64, &mut Vec<Tally>)>) -> Result<u64> {
        let is_like_last = self.last_pass == Some((self.rule, generations)) && !self.dense;
        // A pass that fails does not put them back.
        let mut books = self.books.take().filter(|_| is_like_last);
        // New books know nothing of what has settled, so only empty space may sleep.
        if !is_like_last || counting.is_some() && books.is_none() {
            self.take_all_as_changed();
        }
        self.check_edge()?;
        let mut awake = Vec::new();
        for change in &self.changes {
            change.wake(generations, &mut awake);
        }

        let stepped;
        if let Some((start, tallies)) = counting {
            let counters = self.rule.kinds() + usize::from(self.counts_births);
            let Books { mut accounts, stale } = books.unwrap_or_else(|| Books {
                accounts: Accounts::new(counters),
                stale: HashSet::new(),
            });
            awake.extend(stale.into_iter().map(|place| Awake { place, rows: ALL_ROWS }));
            merge(&mut awake);
            // The accounts are of whole tiles.
            awake.iter_mut().for_each(|tile| tile.rows = ALL_ROWS);
            accounts.reserve(|| awake.iter().map(|tile| tile.place))?;
            let shared = Mutex::new(accounts);
            stepped = self.step_all(&awake, generations, Some(&shared))?;
            let accounts = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
            tallies.extend(accounts.tallies(start, generations, self.rule.kinds()));
            books = Some(Books { accounts, stale: HashSet::new() });
        } else {
            merge(&mut awake);
            stepped = self.step_all(&awake, generations, None)?;
            if let Some(books) = &mut books {
                books.stale.extend(awake.iter().map(|tile| tile.place));
            }
            // Behind a glider that list grows for ever, and counting afresh is then no more work.
            books.take_if(|books| books.stale.len() > 9 * self.tiles.len());
        }

        self.swap_in(stepped);
        self.last_pass = Some((self.rule, generations));
        self.books = books;
        Ok(rows_stepped(&awake, generations))
    }

    /// Lists each tile's cells as a change from empty space, which stays empty under any pass.
    fn take_all_as_changed(&mut self) {
        let planes = self.rule.planes();
        let cells =
            |(&place, tile): (&Place, &Tile)| Change::between(place, 0, planes, &[], &tile.lines);
        self.changes = self.tiles.iter().filter_map(cells).collect();
        self.last_pass = None;
    }

    /// Fails if a cell could leave the plane within a pass.
    fn check_edge(&self) -> Result<()> {
        let inside = Size::PLANE.rect();
        for change in self.changes.iter().filter(|change| change.place.is_near_edge()) {
            let whole = change.place.area();
            let Some(used) = self.read_area(whole)?.bounds() else { continue };
            let cells = Area { x: whole.x + used.x, y: whole.y + used.y, ..used };
            let reach = Size::PLANE.rect_of(cells).widened(GHOST_CELLS);
            if inside.intersection(reach) != Some(reach) {
                let most = grouped(Size::MAX_SIDE / 2);
                bail!(
                    Size,
                    "the pattern has reached the end of the plane, {most} cells from (0, 0)"
                );
            }
        }
        Ok(())
    }

    fn step_all(
        &mut self,
        awake: &[Awake],
        generations: u32,
        accounts: Option<&Mutex<Accounts<Place>>>,
    ) -> Result<Vec<Stepped>> {
        self.spares.plane_tiles = Some(self.tiles.len());
        let step = |tile: &Awake| self.step_tile(tile, generations, accounts).transpose();
        if self.threads.is_single() || rows_stepped(awake, generations) < SHARED_ROWS {
            return awake.iter().filter_map(step).collect();
        }
        self.threads.map(awake.iter().collect(), step).into_iter().flatten().collect()
    }

    fn around(&self, place: Place) -> Around<'_> {
        let mut around: Around<'_> = Default::default();
        for (row, down) in around.iter_mut().zip(-1..) {
            let Some(Place { strip, column }) = place.moved(0, down) else { continue };
            let first = Place { strip, column: column.saturating_sub(1) };
            for (other, tile) in self.tiles.range(first..=Place { strip, column: column + 1 }) {
                row[(other.column + 1 - column) as usize] = &tile.lines;
            }
        }
        around
    }

    fn step_tile(
        &self,
        &Awake { place, ref rows }: &Awake,
        generations: u32,
        accounts: Option<&Mutex<Accounts<Place>>>,
    ) -> Result<Option<Stepped>> {
        let planes = self.rule.planes();
        let around = self.around(place);
        let mut counts = [Counts::default(); MOST_COUNTERS];
        let kinds = if accounts.is_some() { self.rule.kinds() } else { 0 };
        SCRATCH.with_borrow_mut(|scratch| {
            let (of_kinds, rest) = counts.split_at_mut(kinds);
            let outcome = (self.step)(Job {
                source: Source::Plane { around: &around, top: rows.start },
                width: TILE_WIDTH,
                height: rows.len() as u32,
                planes,
                generations,
                logic: &self.logic,
                scratch,
                counts: of_kinds,
                births: rest.first_mut().filter(|_| accounts.is_some() && self.counts_births),
            });
            if let Some(accounts) = accounts {
                accounts.lock().unwrap_or_else(PoisonError::into_inner).record(place, &counts);
            }
            if outcome.flag != Flag::Changed {
                return Ok(None);
            }
            let stepped = line_range(rows, planes);
            let old = around[1][1].get(stepped.clone()).unwrap_or_default();
            let new = &scratch.lines[..stepped.len()];
            let Some(change) = Change::between(place, rows.start, planes, old, new) else {
                return Ok(None);
            };
            let mut lines = self.spares.take()?;
            let changed = line_range(&change.rows, planes);
            lines[changed.clone()]
                .copy_from_slice(&new[changed.start - stepped.start..][..changed.len()]);
            Ok(Some((change, lines)))
        })
    }

    /// Gives the tiles their changed rows. Nothing here can fail.
    fn swap_in(&mut self, stepped: Vec<Stepped>) {
        let enough = stepped.len() + FEW_SPARES;
        self.changes.clear();
        for (change, mut lines) in stepped {
            let changed = line_range(&change.rows, self.rule.planes());
            if let Some(tile) = self.tiles.get_mut(&change.place) {
                if change.rows == ALL_ROWS {
                    std::mem::swap(&mut tile.lines, &mut lines);
                } else {
                    tile.lines[changed.clone()].copy_from_slice(&lines[changed.clone()]);
                }
                tile.populations = None;
                self.spares.put(lines, enough);
                if is_empty(&tile.lines[changed])
                    && is_empty(&tile.lines)
                    && let Some(emptied) = self.tiles.remove(&change.place)
                {
                    self.spares.put(emptied.lines, enough);
                }
            } else {
                lines[..changed.start].fill(Line::default());
                lines[changed.end..].fill(Line::default());
                self.tiles.insert(change.place, Tile { lines, populations: None });
            }
            self.changes.push(change);
        }
        self.spares.keep_at_most(enough);
    }
}

fn line_range(rows: &Range<u32>, planes: usize) -> Range<usize> {
    rows.start as usize * planes..rows.end as usize * planes
}

/// In each generation on average, with the ghost rows.
fn rows_stepped(awake: &[Awake], generations: u32) -> u64 {
    awake.iter().map(|tile| tile.rows.len() as u64 + u64::from(generations)).sum()
}

/// Leaves one entry for each tile, in order, which spans the rows of all its entries.
fn merge(awake: &mut Vec<Awake>) {
    awake.sort_unstable_by_key(|tile| tile.place);
    awake.dedup_by(|next, kept| {
        let is_same = next.place == kept.place;
        if is_same {
            kept.rows = kept.rows.start.min(next.rows.start)..kept.rows.end.max(next.rows.end);
        }
        is_same
    });
}
