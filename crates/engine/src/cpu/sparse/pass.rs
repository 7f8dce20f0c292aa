//! One pass over the pieces that are awake.
//!
//! A cell can come out of a pass changed only if something near it changed in the last pass, or was
//! edited since. So each pass lists what it changed, and the next steps only the cells within reach of
//! that. No tile changes before all have been stepped, so a pass that runs out of memory leaves a whole
//! generation.

use std::collections::btree_map::Entry;

use super::{
    MIN_SPARE_BUFFERS, Position, Sparse, Tile,
    piece::{ALL_ROWS, Change, Piece, merge},
    sheet::Sheet,
};
use crate::{
    Revision, Tally,
    cpu::{
        GHOST_CELLS, PLANE_TILE_ROWS, TILE_WIDTH,
        estimate::row_seconds,
        grid::Lines,
        kernel::Source,
        line::Line,
        stepper::{Pass, Plan},
        tile::{is_empty, line_range},
    },
};
use teralife_core::{Result, Size, error::bail, life::Area, units::grouped};

/// A pass of fewer rows is done before another thread would wake.
const MIN_PARALLEL_ROWS: u64 = 2048;
/// What a pass costs with nothing awake, as cell updates.
const PASS_OVERHEAD: u64 = 1 << 16;
/// A pass seldom lists more changes than this for each tile.
const CHANGES_OF_A_TILE: usize = 32;

/// A piece that has changed, and how far its bits were rotated in its sheet.
struct Changed<'a> {
    piece: &'a Piece,
    distance: u32,
    /// This covers all of its changes.
    change: Change,
    /// Empty lines for its tile, if that had none.
    new_tile: Option<Lines>,
}

/// What has come of a sheet.
struct Stepped<'a> {
    pieces: Vec<Changed<'a>>,
    changes: Vec<Change>,
    /// The rows that have changed, as the sheet had them.
    lines: Lines,
}

impl Sparse {
    pub(super) fn note_edit(&mut self, change: Change) {
        // Many edits with no pass between them must not take memory for ever.
        if self.changes.len() > CHANGES_OF_A_TILE * self.tiles.len() + MIN_SPARE_BUFFERS {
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
            let groups: u64 = self.changes.iter().map(|change| u64::from(change.cost())).sum();
            (groups / 64, self.changes.len())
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

        if is_counted {
            // Only whole tiles are counted, and each of those fills a sheet.
            awake.iter_mut().for_each(|piece| *piece = Piece::whole(piece.position));
            awake.extend(std::mem::take(&mut self.stale).into_iter().map(Piece::whole));
        }
        let mut awake = merge(awake);
        if is_counted {
            let counts = counts.get_or_insert_with(|| self.stepper.new_counts());
            counts.reserve(|| awake.iter().map(|piece| piece.position))?;
        } else if counts.is_some() {
            self.stale.extend(awake.iter().map(|piece| piece.position));
            // Behind a glider that set grows for ever, and counting afresh is then no more work.
            counts.take_if(|_| self.stale.len() > 9 * self.tiles.len());
        }

        let sheets = Sheet::pack(&mut awake);
        let plan = Plan { start, generations, counts: counts.as_ref().filter(|_| is_counted) };
        let stepped = self.step_all(&sheets, plan)?;
        tallies.extend(plan.counts.into_iter().flat_map(|it| it.tallies(start, generations)));
        self.swap_in(stepped);
        self.last_pass = this_pass;
        self.generation = start + u64::from(generations);
        self.counts = counts;
        self.stepper.revision = Revision::fresh();
        let cells = rows_stepped(&sheets, generations) * u64::from(TILE_WIDTH);
        Ok(PASS_OVERHEAD + cells * u64::from(generations))
    }

    /// Lists each tile's cells as a change from empty space, which stays empty under any pass.
    fn take_all_as_changed(&mut self) {
        let bit_planes = self.stepper.rule.bit_planes();
        self.changes.clear();
        for (&position, tile) in &self.tiles {
            let occupied = Vec::from_iter(tile.lines.iter().map(|line| line.groups()));
            Change::find(&Piece::whole(position), bit_planes, &occupied, 0, &mut self.changes);
        }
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

    fn step_all<'a>(
        &mut self,
        sheets: &[Sheet<'a>],
        plan: Plan<'_, Position>,
    ) -> Result<Vec<Stepped<'a>>> {
        self.pool.plane_tiles = Some(self.tiles.len());
        let step = |&sheet: &Sheet<'a>| self.step_sheet(sheet, plan).transpose();
        let is_small = rows_stepped(sheets, plan.generations) < MIN_PARALLEL_ROWS;
        if is_small || self.stepper.threads.count() == 1 {
            return sheets.iter().filter_map(step).collect();
        }
        self.stepper.threads.map(sheets.iter().collect(), step).into_iter().flatten().collect()
    }

    fn step_sheet<'a>(
        &self,
        sheet: Sheet<'a>,
        plan: Plan<'_, Position>,
    ) -> Result<Option<Stepped<'a>>> {
        let bit_planes = self.stepper.rule.bit_planes();
        let source = Source::Plane(&self.inserts(sheet, plan.generations));
        let size = (TILE_WIDTH, sheet.height());
        self.stepper.step(source, size, sheet.0[0].position, plan, |outcome| {
            let (mut pieces, mut changes, mut top, mut end) = (Vec::new(), Vec::new(), u32::MAX, 0);
            for (piece, distance) in sheet.placed() {
                let earlier = changes.len();
                Change::find(piece, bit_planes, outcome.differences, distance, &mut changes);
                let change = changes[earlier..].iter().cloned().reduce(|all, next| all.with(&next));
                let Some(change) = change else { continue };
                top = top.min(change.rows.start - piece.rows.start);
                end = end.max(change.rows.end - piece.rows.start);
                let is_new = !self.tiles.contains_key(&piece.position);
                let new_tile = is_new.then(|| self.pool.take_empty()).transpose()?;
                pieces.push(Changed { piece, distance, change, new_tile });
            }
            if pieces.is_empty() {
                return Ok(None);
            }
            let (mut lines, rows) = (self.pool.take()?, line_range(&(top..end), bit_planes));
            lines[rows.clone()].copy_from_slice(&outcome.lines[rows]);
            Ok(Some(Stepped { pieces, changes, lines }))
        })
    }

    /// Gives the tiles their changed cells. Nothing here can fail.
    fn swap_in(&mut self, stepped: Vec<Stepped<'_>>) {
        let (enough, bit_planes) =
            (stepped.len() + MIN_SPARE_BUFFERS, self.stepper.rule.bit_planes());
        // One piece may empty a tile that a later one fills.
        let mut emptied = Vec::new();
        self.changes.clear();
        for Stepped { pieces, changes, mut lines } in stepped {
            for Changed { piece, distance, change, new_tile } in pieces {
                let tile = self.tiles.entry(piece.position).or_insert_with(|| Tile {
                    lines: new_tile.expect("a piece without a tile has brought one"),
                    populations: None,
                });
                let rows = line_range(&change.rows, bit_planes);
                if piece.is_whole() && change.rows == ALL_ROWS {
                    std::mem::swap(&mut tile.lines, &mut lines);
                } else {
                    let new = &lines[rows.start - piece.rows.start as usize * bit_planes..];
                    take_groups(&mut tile.lines[rows.clone()], new, change.groups, distance);
                }
                tile.populations = None;
                emptied.extend(is_empty(&tile.lines[rows]).then_some(piece.position));
            }
            self.changes.extend(changes);
            self.pool.put(lines, enough);
        }
        for position in emptied {
            if let Entry::Occupied(tile) = self.tiles.entry(position)
                && is_empty(&tile.get().lines)
            {
                self.pool.put(tile.remove().lines, enough);
            }
        }
        self.pool.keep_at_most(enough);
    }
}

/// Replaces some `groups` of the `lines` with those of a `sheet`, where they lie `distance` bits on.
fn take_groups(lines: &mut [Line], sheet: &[Line], groups: u64, distance: u32) {
    let (words, new): (&mut [u64], &[u64]) =
        (bytemuck::cast_slice_mut(lines), bytemuck::cast_slice(sheet));
    for (word, new) in words.iter_mut().zip(new) {
        *word ^= (*word ^ new.rotate_right(distance)) & groups;
    }
}

/// The rows that each generation of a pass steps on average, ghost rows included.
fn rows_stepped(sheets: &[Sheet<'_>], generations: u32) -> u64 {
    sheets.iter().map(|sheet| u64::from(sheet.height() + generations)).sum()
}
