//! A run owns its checkpoint and its statistics file: no other run replaces or cuts them.
//!
//! - Both are locked while the run lives.
//! - A checkpoint is replaced only by a run that starts from its very cells.
//! - A checkpoint holds a fingerprint of the rows so far, by which it knows its statistics file.
//! - The lock on that file names the latest checkpoint, and a crash leaves the name behind. Rows
//!   are dropped only by the run that carries on from there.
//!
//! Whatever else is in the way is refused or kept under another name. Nothing here steps a
//! universe, or knows a command's arguments.

mod aside;
mod claim;
mod earlier;
mod names;
mod stats;

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
};

pub(super) use aside::make_way_for_census;
use aside::{Keepsake, Occupant};
use claim::{Claim, checkpoint_line};
use earlier::Kept;
pub(super) use names::Names;
pub(super) use stats::Layout;
use stats::Stats;

use super::{appender::Appender, stream};
use crate::{
    Activity, Error, Format, Result, Universe,
    format::{
        atomic::{AtomicFile, Lock},
        snapshot::{Fingerprint, Provenance, Summary},
    },
    world::World,
};

/// The files of a live run.
pub(super) struct Owner {
    names: Names,
    every: NonZeroU64,
    /// It comes before the locks, so that its last rows are written while they are held.
    stats: Option<Stats>,
    checkpoint_lock: Option<Lock>,
    stats_lock: Option<Lock>,
    /// What the run's start says of its rows so far.
    known_rows: Option<Fingerprint>,
    /// The outputs that held the run's start when it began.
    continued: Vec<(PathBuf, Summary)>,
    /// Whether the checkpoint held the run's start when it began.
    resumes_in_place: bool,
    /// What this run last knew its checkpoint to hold.
    last_checkpoint: Occupant,
    /// Whether the last generation is safe in a snapshot, be that the checkpoint or an output.
    pub has_snapshot: bool,
}

/// Says what is doubtful about continuing a file at `generation`.
fn note_doubts(path: &Path, kept: &Kept, generation: u64, every: NonZeroU64) {
    let Some(last) = kept.last.filter(|&last| last < generation) else { return };
    let path = path.display();
    if !kept.is_recognised {
        note!("note: {path} has no row for generation {generation}, and is taken to be this run's");
    }
    if kept.has_gap(generation, every) {
        note!("note: {path} has no rows between generations {last} and {generation}");
    }
}

/// Commits a checkpoint, and has the lock of the statistics name it with the line `new`.
fn commit_with_note(file: AtomicFile, stats_lock: &mut Lock, new: String) -> Result<()> {
    // A crash during the commit may leave either checkpoint, so the note names both.
    let old = stats_lock.note().to_owned();
    stats_lock.set_note(format!("{new}{old}"));
    let committed = file.commit();
    stats_lock.set_note(if committed.is_ok() { new } else { old });
    committed
}

impl Owner {
    /// Takes the files for a run of `universe`, which has just been built from `world`. If it
    /// refuses them, nothing has changed.
    pub fn take(
        names: &Names,
        layout: Layout,
        world: &World,
        universe: &mut Universe,
    ) -> Result<Self> {
        let every = layout.every;
        let generation = universe.generation();
        let counts = if names.stats.is_some() { universe.states()? } else { Vec::new() };
        let claim = Claim::new(names, layout, world, universe, &counts)?;
        aside::keep(&claim.keepsakes, &names.written())?;

        let mut owner = Self {
            names: names.clone(),
            every,
            stats: None,
            checkpoint_lock: claim.checkpoint_lock,
            stats_lock: claim.stats_lock,
            known_rows: claim.known_rows,
            continued: claim.continued,
            resumes_in_place: claim.resumes_in_place,
            last_checkpoint: names.checkpoint.as_deref().map_or(Occupant::Nothing, Occupant::of),
            has_snapshot: false,
        };
        let Some(path) = &names.stats else { return Ok(owner) };
        let out = Appender::open(path, claim.kept.length)?;
        let out = out.outliving_reader(!names.only_prints_rows());
        let mut stats = Stats::new(out, &claim.kept, counts.len(), layout)?;
        if let Some(lock) = &mut owner.stats_lock {
            match &names.checkpoint {
                Some(checkpoint) if owner.resumes_in_place => {
                    lock.set_note(checkpoint_line(checkpoint, universe)?);
                }
                _ => lock.set_note(String::new()),
            }
        }
        note_doubts(path, &claim.kept, generation, every);
        if claim.kept.last.is_none_or(|last| last < generation && generation % every == 0) {
            stats.record(generation, &counts, None)?;
        }
        owner.stats = Some(stats);
        Ok(owner)
    }

    /// Whether a crash now would leave the run without the checkpoint file that it asked for.
    pub fn lacks_checkpoint(&self) -> bool {
        self.checkpoint_lock.is_some() && !self.resumes_in_place
    }

    /// The generations between rows, if there are any.
    pub fn every(&self) -> Option<NonZeroU64> {
        self.stats.is_some().then_some(self.every)
    }

    /// Adds a row, if `generation` is due one. `counts` has the cells in each state, from 0.
    pub fn record(
        &mut self,
        generation: u64,
        counts: &[u64],
        activity: Option<Activity>,
    ) -> Result<()> {
        match &mut self.stats {
            Some(stats) if generation % self.every == 0 => {
                stats.record(generation, counts, activity)
            }
            _ => Ok(()),
        }
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::flush)
    }

    fn sync(&mut self) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::sync)
    }

    /// The rows are made durable first, so that they never end before the checkpoint.
    pub fn checkpoint(&mut self, universe: &mut Universe) -> Result<()> {
        self.sync()?;
        self.write_checkpoint(universe)
    }

    /// What a snapshot should say of this run.
    pub fn provenance(&self, is_checkpoint: bool) -> Provenance {
        let rows = self.stats.as_ref().and_then(Stats::durable_rows).or(self.known_rows);
        // A result with no rows to tell of stays version 1, which more programs read.
        Provenance { is_checkpoint, rows: rows.filter(|rows| is_checkpoint || rows.count > 0) }
    }

    fn write_checkpoint(&mut self, universe: &mut Universe) -> Result<()> {
        let Some(path) = self.names.checkpoint.clone() else { return Ok(()) };
        let mut file = match &self.checkpoint_lock {
            Some(lock) => AtomicFile::create_locked(lock)?,
            None => stream::create(&path, false)?,
        };
        universe.set_provenance(self.provenance(true));
        universe.write(Format::Snapshot, &mut file)?;
        if self.checkpoint_lock.is_none() {
            return file.commit();
        }

        // A lock stops neither `mv`, nor another machine on a file system whose locks are local.
        let occupant = Occupant::of(&path);
        if occupant != self.last_checkpoint && occupant != Occupant::Nothing {
            let intruder = Keepsake { path: &path, occupant, stays: false };
            aside::keep(&[intruder], &self.names.written())?;
        }
        match &mut self.stats_lock {
            Some(lock) => commit_with_note(file, lock, checkpoint_line(&path, universe)?)?,
            None => file.commit()?,
        }
        self.last_checkpoint = Occupant::Snapshot(Summary::of(&universe.contents()));
        Ok(())
    }

    /// Saves the rows and the checkpoint for the last time, and returns the failures.
    pub fn finish(&mut self, universe: &mut Universe) -> Vec<Error> {
        let mut failures = Vec::new();
        failures.extend(self.sync().err());
        let written = self.write_checkpoint(universe);
        self.has_snapshot = written.is_ok() && self.names.checkpoint.is_some();
        match (written, &mut self.stats_lock) {
            (Err(failure), _) => failures.push(failure),
            (Ok(()), Some(lock)) if failures.is_empty() => lock.set_note(String::new()),
            (Ok(()), _) => {}
        }
        failures
    }

    /// Sets aside another run's checkpoint or statistics, if an output is about to replace them.
    /// Returns what a snapshot at `path` should say of this run.
    pub fn make_way(&self, path: &Path) -> Result<Provenance> {
        let is_continued = |(own, start): &(PathBuf, Summary)| {
            own == path && Occupant::of(path) == Occupant::Snapshot(*start)
        };
        if self.continued.iter().any(is_continued) {
            return Ok(self.provenance(true));
        }
        aside::make_way(path, &self.names.written())?;
        Ok(self.provenance(false))
    }

    /// Sets aside what a census is about to replace. An earlier census gives way only to that of a
    /// run which `is_finished`.
    pub fn make_way_for_census(&self, path: &Path, is_finished: bool) -> Result<()> {
        make_way_for_census(path, is_finished, &self.names.written())
    }
}
