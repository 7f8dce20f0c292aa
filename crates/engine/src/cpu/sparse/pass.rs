//! One pass over the rows that are awake.
//!
//! A cell can come out of a pass changed only if something near it changed in the last pass, or was
//! edited since. So each pass lists the rows that it changed, and the next steps only those and the
//! rows within reach of them. No tile changes before all have been stepped, so a pass that runs out
//! of memory leaves a whole generation.

use std::ops::Range;

use super::{MIN_SPARE_BUFFERS, Position, Sparse, Tile};
use crate::{
    Flag, Revision, Tally,
    cpu::{
        GHOST_CELLS, PLANE_TILE_ROWS, TILE_WIDTH,
        estimate::row_seconds,
        grid::Lines,
        kernel::{Neighbourhood, Source},
        line::Line,
        stepper::{Pass, Plan},
        tile::{is_empty, line_range},
    },
};
use teralife_core::{Result, Size, error::bail, life::Area, units::grouped};

const ALL_ROWS: Range<u32> = 0..PLANE_TILE_ROWS;
/// A pass of fewer rows is done before another thread would wake.
const MIN_PARALLEL_ROWS: u64 = 2048;
/// What a pass costs with nothing awake, as cell updates.
const PASS_OVERHEAD: u64 = 1 << 16;
/// These mask, in each word of a line, the bits of the tile's first and last 16 cells.
const LEFT_EDGE: u64 = 0b11 << 2;
const RIGHT_EDGE: u64 = 0b11 << 60;

/// Some rows of a tile that have changed, and whether that is within reach of the tiles beside it.
pub(super) struct Change {
    position: Position,
    rows: Range<u32>,
    reaches_left: bool,
    reaches_right: bool,
}

impl Change {
    /// A change anywhere in `rows`.
    pub fn across(position: Position, rows: Range<u32>) -> Self {
        Self { position, rows, reaches_left: true, reaches_right: true }
    }

    /// Finds how `new` differs from `old`, which may be empty. Both start at the tile's row `top`.
    fn between(
        position: Position,
        top: u32,
        bit_planes: usize,
        old: &[Line],
        new: &[Line],
    ) -> Option<Self> {
        let difference = |index: usize| {
            let old = old.get(index).copied().unwrap_or_default();
            (0..8).fold(0, |any, word| any | old.0[word] ^ new[index].0[word])
        };
        let first = (0..new.len()).find(|&index| difference(index) != 0)?;
        let last = (0..new.len()).rfind(|&index| difference(index) != 0)?;
        let columns = (first..=last).fold(0, |any, index| any | difference(index));
        Some(Self {
            position,
            rows: top + (first / bit_planes) as u32..top + (last / bit_planes) as u32 + 1,
            reaches_left: columns & LEFT_EDGE != 0,
            reaches_right: columns & RIGHT_EDGE != 0,
        })
    }

    /// Adds the rows that it can affect within so many `generations` to `awake`.
    fn wake(&self, generations: u32, awake: &mut Vec<AwakeRows>) {
        let height = PLANE_TILE_ROWS as i32;
        let top = self.rows.start as i32 - generations as i32;
        let end = (self.rows.end + generations) as i32;
        for down in -1..=1 {
            let within = |row: i32| (row - down * height).clamp(0, height) as u32;
            let rows = within(top)..within(end);
            for across in -i32::from(self.reaches_left)..=i32::from(self.reaches_right) {
                let position = self.position.moved(across, down).filter(|_| !rows.is_empty());
                awake.extend(position.map(|position| AwakeRows { position, rows: rows.clone() }));
            }
        }
    }
}

/// Some rows of a tile that must be stepped.
struct AwakeRows {
    position: Position,
    rows: Range<u32>,
}

/// A change, and a buffer that has the changed rows in their places.
type Stepped = (Change, Lines);

impl Sparse {
    pub(super) fn note_edit(&mut self, change: Change) {
        // Many edits with no pass between them must not take memory for ever.
        if self.changes.len() > 2 * self.tiles.len() + MIN_SPARE_BUFFERS {
            self.last_pass = None;
        }
        match self.last_pass {
            Some(_) => self.changes.push(change),
            None => self.changes.clear(),
        }
    }

    /// About how long each generation of the next pass will take, in seconds.
    pub(super) fn generation_seconds(&self) -> f64 {
        let (rows, tiles) = if self.last_pass.is_none() || self.stepper.settings.dense {
            (self.tiles.len() as u64 * u64::from(PLANE_TILE_ROWS + GHOST_CELLS), self.tiles.len())
        } else {
            let reached = |change: &Change| change.rows.len() as u32 + 2 * GHOST_CELLS;
            let stepped = |change| u64::from(reached(change).min(PLANE_TILE_ROWS) + GHOST_CELLS);
            (self.changes.iter().map(stepped).sum(), self.changes.len())
        };
        rows as f64 * row_seconds(self.stepper.rule, self.stepper.threads.count(), tiles as u64)
    }

    /// Does one pass, and returns its work. After an error, the cells are as they were.
    pub(super) fn pass(&mut self, pass: Pass, tallies: &mut Vec<Tally>) -> Result<u64> {
        let Pass { start, generations, is_counted } = pass;
        let this_pass = Some((self.stepper.rule.on_plane(start), generations));
        let is_like_last = self.last_pass == this_pass && !self.stepper.settings.dense;
        // A pass that fails does not put the counts back.
        let mut counts = self.counts.take().filter(|_| is_like_last);
        if counts.is_none() {
            self.stale = Default::default();
        }
        // New counts know nothing of what has settled, so only empty space may sleep.
        if !is_like_last || is_counted && counts.is_none() {
            self.take_all_as_changed();
        }
        self.check_edge()?;
        let mut awake = Vec::new();
        for change in &self.changes {
            change.wake(generations, &mut awake);
        }

        let stepped;
        if is_counted {
            let stale = std::mem::take(&mut self.stale);
            awake.extend(stale.into_iter().map(|position| AwakeRows { position, rows: ALL_ROWS }));
            merge(&mut awake);
            // Only whole tiles are counted.
            awake.iter_mut().for_each(|tile| tile.rows = ALL_ROWS);
            let counts = counts.get_or_insert_with(|| self.stepper.new_counts());
            counts.reserve(|| awake.iter().map(|tile| tile.position))?;
            stepped = self.step_all(&awake, Plan { start, generations, counts: Some(counts) })?;
            tallies.extend(counts.tallies(start, generations));
        } else {
            merge(&mut awake);
            stepped = self.step_all(&awake, Plan { start, generations, counts: None })?;
            if counts.is_some() {
                self.stale.extend(awake.iter().map(|tile| tile.position));
            }
            // Behind a glider that set grows for ever, and counting afresh is then no more work.
            counts.take_if(|_| self.stale.len() > 9 * self.tiles.len());
        }

        self.swap_in(stepped);
        self.last_pass = this_pass;
        self.generation = start + u64::from(generations);
        self.counts = counts;
        self.stepper.revision = Revision::fresh();
        let cells = rows_stepped(&awake, generations) * u64::from(TILE_WIDTH);
        Ok(PASS_OVERHEAD + cells * u64::from(generations))
    }

    /// Lists each tile's cells as a change from empty space, which stays empty under any pass.
    fn take_all_as_changed(&mut self) {
        let bit_planes = self.stepper.rule.bit_planes();
        let cells = |(&position, tile): (&Position, &Tile)| {
            Change::between(position, 0, bit_planes, &[], &tile.lines)
        };
        self.changes = self.tiles.iter().filter_map(cells).collect();
        self.last_pass = None;
    }

    /// Fails if a cell could leave the plane within a pass.
    fn check_edge(&self) -> Result<()> {
        let inside = Size::PLANE.rect();
        for change in self.changes.iter().filter(|change| change.position.is_near_edge()) {
            let whole = change.position.area();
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

    fn step_all(&mut self, awake: &[AwakeRows], plan: Plan<'_, Position>) -> Result<Vec<Stepped>> {
        self.pool.plane_tiles = Some(self.tiles.len());
        let step = |tile: &AwakeRows| self.step_tile(tile, plan).transpose();
        let is_small = rows_stepped(awake, plan.generations) < MIN_PARALLEL_ROWS;
        if is_small || self.stepper.threads.count() == 1 {
            return awake.iter().filter_map(step).collect();
        }
        self.stepper.threads.map(awake.iter().collect(), step).into_iter().flatten().collect()
    }

    pub(super) fn around(&self, position: Position) -> Neighbourhood<'_> {
        let mut around: Neighbourhood<'_> = Default::default();
        for (row, down) in around.iter_mut().zip(-1..) {
            let Some(Position { strip, column }) = position.moved(0, down) else { continue };
            let first = Position { strip, column: column.saturating_sub(1) };
            for (other, tile) in self.tiles.range(first..=Position { strip, column: column + 1 }) {
                row[(other.column + 1 - column) as usize] = &tile.lines;
            }
        }
        around
    }

    fn step_tile(&self, tile: &AwakeRows, plan: Plan<'_, Position>) -> Result<Option<Stepped>> {
        let &AwakeRows { position, ref rows } = tile;
        let bit_planes = self.stepper.rule.bit_planes();
        let around = self.around(position);
        let source = Source::Plane { around: &around, top: rows.start };
        let size = (TILE_WIDTH, rows.len() as u32);
        self.stepper.step(source, size, position, plan, |outcome, new| {
            if outcome.flag != Flag::Changed {
                return Ok(None);
            }
            let stepped = line_range(rows, bit_planes);
            let old = around[1][1].get(stepped.clone()).unwrap_or_default();
            let Some(change) = Change::between(position, rows.start, bit_planes, old, new) else {
                return Ok(None);
            };
            let mut lines = self.pool.take()?;
            let changed = line_range(&change.rows, bit_planes);
            lines[changed.clone()]
                .copy_from_slice(&new[changed.start - stepped.start..][..changed.len()]);
            Ok(Some((change, lines)))
        })
    }

    /// Gives the tiles their changed rows. Nothing here can fail.
    fn swap_in(&mut self, stepped: Vec<Stepped>) {
        let enough = stepped.len() + MIN_SPARE_BUFFERS;
        self.changes.clear();
        for (change, mut lines) in stepped {
            let changed = line_range(&change.rows, self.stepper.rule.bit_planes());
            if let Some(tile) = self.tiles.get_mut(&change.position) {
                if change.rows == ALL_ROWS {
                    std::mem::swap(&mut tile.lines, &mut lines);
                } else {
                    tile.lines[changed.clone()].copy_from_slice(&lines[changed.clone()]);
                }
                tile.populations = None;
                self.pool.put(lines, enough);
                if is_empty(&tile.lines[changed])
                    && is_empty(&tile.lines)
                    && let Some(emptied) = self.tiles.remove(&change.position)
                {
                    self.pool.put(emptied.lines, enough);
                }
            } else {
                lines[..changed.start].fill(Line::default());
                lines[changed.end..].fill(Line::default());
                self.tiles.insert(change.position, Tile { lines, populations: None });
            }
            self.changes.push(change);
        }
        self.pool.keep_at_most(enough);
    }
}

/// The rows that each generation of a pass steps on average, ghost rows included.
fn rows_stepped(awake: &[AwakeRows], generations: u32) -> u64 {
    awake.iter().map(|tile| tile.rows.len() as u64 + u64::from(generations)).sum()
}

/// Leaves one entry for each tile, in order, which spans the rows of all its entries.
fn merge(awake: &mut Vec<AwakeRows>) {
    awake.sort_unstable_by_key(|tile| tile.position);
    awake.dedup_by(|next, kept| {
        let is_same = next.position == kept.position;
        if is_same {
            kept.rows = kept.rows.start.min(next.rows.start)..kept.rows.end.max(next.rows.end);
        }
        is_same
    });
}
