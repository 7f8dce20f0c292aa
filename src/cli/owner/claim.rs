//! Locks a run's files and decides what becomes of those that are there. It changes none of them.

use std::path::{Path, PathBuf};

use super::{
    Layout, Names,
    aside::{Keepsake, Occupant},
    earlier::{self, Kept, Resumption},
};
use crate::{
    Result, Universe,
    cli::stream::is_stream,
    error::bail,
    format::{
        Source,
        atomic::{Lock, place},
        snapshot::{self, Fingerprint, Summary},
    },
    world::World,
};

/// Whether the snapshot at `path` is the very state that `universe` starts from. The rules are
/// deterministic, so that makes it this run's own, whichever process wrote it.
fn is_start(path: &Path, found: Summary, names: &Names, universe: &mut Universe) -> Result<bool> {
    let is_alike = found.size == universe.size()
        && found.rule == universe.rule()
        && found.generation == universe.generation()
        && found.seed == universe.contents().seed;
    if !is_alike || names.is_unchanged_source(path) {
        return Ok(is_alike);
    }
    let ours = universe.checksum()?;
    Ok(snapshot::checksum(&Source::file(path)?).is_ok_and(|theirs| theirs == ours))
}

/// A line that says that the file at `path` holds `universe` as it is now.
pub(super) fn checkpoint_line(path: &Path, universe: &mut Universe) -> Result<String> {
    let target = place::followed(path);
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let checksum = universe.checksum()?;
    Ok(format!("{} {} {checksum} {name}\n", universe.generation(), universe.rule()))
}

/// The right to a run's files, and what must be done before they are written.
pub(super) struct Claim<'a> {
    /// Streams have no locks.
    pub checkpoint_lock: Option<Lock>,
    pub stats_lock: Option<Lock>,
    pub keepsakes: Vec<Keepsake<'a>>,
    /// Whether the checkpoint already holds the run's start.
    pub resumes_in_place: bool,
    /// Of the statistics file.
    pub kept: Kept,
    /// What the run's start says of its rows so far.
    pub known_rows: Option<Fingerprint>,
    /// The outputs that now hold the run's start.
    pub continued: Vec<(PathBuf, Summary)>,
}

impl<'a> Claim<'a> {
    /// `universe` has just been built from `world`, and has `counts` cells in each state.
    pub fn new(
        names: &'a Names,
        layout: Layout,
        world: &World,
        universe: &mut Universe,
        counts: &[u64],
    ) -> Result<Self> {
        let checkpoint = names.checkpoint.as_deref().filter(|path| !is_stream(path));
        let stats = names.stats.as_deref().filter(|path| !is_stream(path));
        let generation = universe.generation();
        let snapshot = world.pattern().filter(|pattern| pattern.is_snapshot());
        let known_rows = match snapshot {
            Some(pattern) => snapshot::summary(pattern.source())?.provenance.rows,
            None if generation > 0 => None,
            None => Some(Fingerprint::default()),
        };
        let mut claim = Self {
            checkpoint_lock: checkpoint.map(Lock::take).transpose()?,
            stats_lock: stats.map(Lock::take).transpose()?,
            keepsakes: Vec::new(),
            resumes_in_place: false,
            kept: Kept::default(),
            known_rows,
            continued: Vec::new(),
        };
        if let Some(path) = checkpoint {
            claim.examine_checkpoint(path, names, universe)?;
        }
        if let Some(path) = stats {
            let is_resumed = snapshot.is_some() || generation > 0;
            let start = Resumption { generation, counts, layout, rows: known_rows };
            claim.examine_stats(path, is_resumed.then_some(start), names, universe)?;
        }
        for path in names.outputs.iter().filter(|path| !is_stream(path)) {
            if let Occupant::Snapshot(found) = Occupant::of(path)
                && found.provenance.is_checkpoint
                && is_start(path, found, names, universe)?
            {
                claim.continued.push((path.clone(), found));
            }
        }
        Ok(claim)
    }

    fn examine_checkpoint(
        &mut self,
        path: &'a Path,
        names: &Names,
        universe: &mut Universe,
    ) -> Result<()> {
        let occupant = Occupant::of(path);
        match occupant {
            Occupant::Nothing => {}
            Occupant::Snapshot(found) if is_start(path, found, names, universe)? => {
                self.resumes_in_place = true;
            }
            Occupant::Stats(_) => bail!(
                Format,
                "{} holds a run's statistics: give --checkpoint another name",
                path.display()
            ),
            _ => self.keepsakes.push(Keepsake { path, occupant, stays: false }),
        }
        Ok(())
    }

    fn examine_stats(
        &mut self,
        path: &'a Path,
        start: Option<Resumption>,
        names: &Names,
        universe: &mut Universe,
    ) -> Result<()> {
        let occupant = Occupant::of(path);
        match (occupant, start) {
            (Occupant::Nothing, _) => {}
            (Occupant::Snapshot(_) | Occupant::UnreadableSnapshot, _) => {
                bail!(Format, "{} is a snapshot: give --stats another name", path.display())
            }
            (_, None) => self.keepsakes.push(Keepsake { path, occupant, stays: false }),
            (_, Some(start)) => {
                let kept = earlier::examine(path, &start)?;
                // Rows that nothing ties to the start may be another run's. But a checkpoint of
                // version 1 that lies between two rows can prove nothing, and must still resume.
                let is_doubtful = if self.resumes_in_place {
                    kept.ends_early(&start)
                } else {
                    kept.has_more || kept.last.is_some()
                };
                if is_doubtful && !kept.is_tied_to(&start) {
                    self.keepsakes.push(Keepsake { path, occupant, stays: false });
                    return Ok(());
                }
                if kept.has_more && !self.resumes_a_crash(names, universe)? {
                    self.keepsakes.push(Keepsake { path, occupant, stays: true });
                }
                self.kept = kept;
            }
        }
        Ok(())
    }

    /// Whether the last writer of the statistics died with this start as its latest checkpoint.
    /// Only then are the later rows surely this run's, and sure to come again.
    fn resumes_a_crash(&self, names: &Names, universe: &mut Universe) -> Result<bool> {
        let Some(source) = names.source() else { return Ok(false) };
        let note = self.stats_lock.as_ref().map_or("", Lock::note);
        let start = checkpoint_line(source, universe)?;
        Ok(note.split_inclusive('\n').any(|line| line == start))
    }
}
