//! Looks at the file that a run would write over, and keeps it under another name.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::{earlier, stats::COLUMNS};
use crate::{
    Error, Result,
    cli::{
        census,
        csv::{self, SOUP_COLUMNS},
        stream::is_stream,
    },
    format::{
        Source,
        atomic::{
            AtomicFile,
            aside::{free_label, labelled, rename},
        },
        snapshot::{self, Summary},
    },
};

/// What is found at a path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occupant {
    /// No file, or an empty one.
    Nothing,
    Snapshot(Summary),
    /// A damaged snapshot, or one from a later release.
    UnreadableSnapshot,
    /// With the generation of its last row.
    Stats(Option<u64>),
    /// The rows of `soups`.
    Soups,
    Other,
}

impl Occupant {
    pub fn of(path: &Path) -> Self {
        if !fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Self::Nothing;
        }
        if let Ok(source) = Source::file(path)
            && snapshot::is_snapshot(&source)
        {
            return snapshot::summary(&source).map_or(Self::UnreadableSnapshot, Self::Snapshot);
        }
        if csv::starts_with(path, COLUMNS) {
            return Self::Stats(earlier::last_generation(path));
        }
        if csv::starts_with(path, SOUP_COLUMNS) { Self::Soups } else { Self::Other }
    }

    /// The generation that it reached.
    fn generation(&self) -> Option<u64> {
        match *self {
            Self::Snapshot(summary) => Some(summary.generation),
            Self::Stats(last) => last,
            _ => None,
        }
    }
}

/// A file that must not be lost.
pub(super) struct Keepsake<'a> {
    pub path: &'a Path,
    pub occupant: Occupant,
    /// Whether the run goes on with the start of the file, so that a copy is kept.
    pub stays: bool,
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).map_err(|error| Error::file("read", from, error))?;
    let mut copy = AtomicFile::create(to, false)?;
    io::copy(&mut original, &mut copy)?;
    copy.commit()
}

/// Keeps `files` under names with one label, so that a checkpoint and its statistics stay a pair.
pub(super) fn keep(files: &[Keepsake], reserved: &[PathBuf]) -> Result<()> {
    let paths: Vec<&Path> = files.iter().map(|file| file.path).collect();
    let reached = files.iter().find_map(|file| file.occupant.generation());
    let label = free_label(&paths, reached, reserved);
    for file in files {
        AtomicFile::check(&labelled(file.path, &label))?;
    }
    // Copies come first, as they may run out of room.
    for file in files.iter().filter(|file| file.stays) {
        let aside = labelled(file.path, &label);
        copy(file.path, &aside)?;
        note!(
            "note: {} goes on past the generation at which this run starts, and all of it is kept as {}",
            file.path.display(),
            aside.display()
        );
    }
    for file in files.iter().filter(|file| !file.stays) {
        note!("note: {}", rename(file.path, &label, file.occupant.generation())?);
    }
    Ok(())
}

/// Keeps what an output is about to replace at `path`, if a run could carry on from that.
pub(super) fn make_way(path: &Path, reserved: &[PathBuf]) -> Result<()> {
    match if is_stream(path) { Occupant::Nothing } else { Occupant::of(path) } {
        Occupant::Nothing | Occupant::Other => Ok(()),
        Occupant::Snapshot(found) if !found.provenance.is_checkpoint => Ok(()),
        occupant => set_aside(path, occupant, reserved),
    }
}

/// Keeps whatever a census is about to replace at `path`, unless that is a census which the new one
/// `supersedes`.
pub(in crate::cli) fn make_way_for_census(
    path: &Path,
    supersedes: bool,
    reserved: &[PathBuf],
) -> Result<()> {
    match if is_stream(path) { Occupant::Nothing } else { Occupant::of(path) } {
        Occupant::Nothing => Ok(()),
        _ if supersedes && csv::starts_with(path, census::COLUMNS) => Ok(()),
        occupant => set_aside(path, occupant, reserved),
    }
}

fn set_aside(path: &Path, occupant: Occupant, reserved: &[PathBuf]) -> Result<()> {
    // Its run may still be alive.
    AtomicFile::check(path)?;
    keep(&[Keepsake { path, occupant, stays: false }], reserved)
}
