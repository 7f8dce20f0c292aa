//! Guards the files that `run`, `soups` and `search` write, in one process or on the ranks of a cluster.
//!
//! **The same command carries on, and anything else that is there is kept.** A file that grows
//! during a run is locked while the run lives, and has a hidden [`record`] beside it, which says
//! which run wrote it and how much of it is committed. A command that matches the record continues
//! the file. Any other command moves the file to another name, or is refused before it has changed
//! anything. So a record that is lost or out of date can cost time, but never data.

pub(super) mod existing;
pub(super) mod record;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use existing::Existing;
use record::{Rank, Record};

use super::stream::{Stream, is_dash, is_stream};
use crate::{
    Error, Result,
    error::bail,
    format::atomic::{
        AtomicFile, Lock,
        aside::{free_label, labelled, rename},
        place,
    },
};

/// How a file is kept under another name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Move,
    /// The run continues the first part of the file, and cuts off the rest.
    Copy,
}

/// The files that one command writes.
pub(super) struct Files {
    names: Vec<PathBuf>,
    locks: Vec<Lock>,
    /// Set if this process is one of several ranks that were started without `--mpi`.
    rank: Option<Rank>,
}

/// Fails if the CSV file of the option `flag` is also one of the `others` that a command needs.
pub(super) fn check_apart<'a>(
    flag: &str,
    csv: Option<&Path>,
    mut others: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    if let Some(csv) = csv.filter(|csv| !is_dash(csv))
        && others.any(|other| place::is_same_file(other, csv))
    {
        let csv = csv.display();
        bail!(Argument, "{flag} would overwrite {csv}, which this run needs: give it another name");
    }
    Ok(())
}

impl Files {
    /// Checks that all the files can be written, and locks those that are `growing` during the run.
    /// A `rank` that runs alone also locks its `results`, and names itself in their records.
    pub fn claim<'a>(
        growing: impl Iterator<Item = &'a PathBuf>,
        results: impl Iterator<Item = &'a PathBuf>,
        rank: Option<Rank>,
    ) -> Result<Self> {
        let is_rank = rank.is_some();
        let mut files = Self { names: Vec::new(), locks: Vec::new(), rank };
        let all = growing.map(|path| (path, true)).chain(results.map(|path| (path, is_rank)));
        for (path, needs_lock) in all.filter(|(path, _)| !is_dash(path)) {
            files.names.push(path.clone());
            if needs_lock && !is_stream(path) && files.lock_on(path).is_none() {
                files.lock(path)?;
            }
            files.check(path)?;
        }
        Ok(files)
    }

    fn lock(&mut self, path: &Path) -> Result<()> {
        let lock = Lock::try_take(path);
        if let Some(rank) = &self.rank {
            let is_busy =
                lock.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ResourceBusy);
            if is_busy || rank.shares(path) {
                let advice = "add --mpi, or give each rank files of its own";
                bail!(Io, "another rank also writes {}: {advice}", path.display());
            }
        }
        if lock.is_err() {
            // This names the cause better, such as a missing folder.
            AtomicFile::check(path)?;
        }
        self.locks.push(lock.map_err(|error| Error::writing(path, error))?);
        if self.rank.is_some() {
            self.set_record(path, record::read(path))?;
        }
        Ok(())
    }

    fn lock_on(&self, path: &Path) -> Option<&Lock> {
        self.locks.iter().find(|lock| place::is_same_name(&lock.name, path))
    }

    /// Fails if `path` cannot be written, or if another run has locked it.
    fn check(&self, path: &Path) -> Result<()> {
        match self.lock_on(path) {
            Some(lock) => AtomicFile::create_locked(lock, false).map(drop),
            None => AtomicFile::check(path),
        }
    }

    /// Replaces or removes the record of the file at `path`.
    pub fn set_record(&self, path: &Path, record: Option<Record>) -> Result<()> {
        record::write(path, record, self.rank.clone())
    }

    /// Starts writing to `path`, be it a stream or a file.
    pub fn create(&self, path: &Path, gzip: bool) -> Result<AtomicFile> {
        match self.lock_on(path) {
            _ if is_stream(path) => Ok(AtomicFile::over_stream(path, Stream::new(path)?, gzip)),
            Some(lock) => AtomicFile::create_locked(lock, gzip),
            None => AtomicFile::create(path, gzip),
        }
    }

    /// Keeps `files` under other names. They all get the same label, so that a checkpoint and its
    /// statistics stay a pair.
    pub fn keep(&self, files: &[(&Path, Keep)]) -> Result<()> {
        let paths: Vec<&Path> = files.iter().map(|&(path, _)| path).collect();
        let reached = |path: &Path| match Existing::at(path) {
            Existing::Snapshot(summary) => Some(summary.generation),
            Existing::Statistics { last_generation } => last_generation,
            _ => None,
        };
        let label = free_label(&paths, paths.iter().find_map(|path| reached(path)), &self.names);
        for path in paths {
            self.check(path)?;
            AtomicFile::check(&labelled(path, &label))?;
        }
        // Copies come first, because they may run out of room.
        for &(path, _) in files.iter().filter(|(_, how)| *how == Keep::Copy) {
            let name = labelled(path, &label);
            let mut original =
                File::open(path).map_err(|error| Error::file("read", path, error))?;
            let mut copy = AtomicFile::create(&name, false)?;
            io::copy(&mut original, &mut copy)?;
            copy.commit()?;
            let (path, name) = (path.display(), name.display());
            note!("note: {path} goes on past this run's start, and all of it is kept as {name}");
        }
        for &(path, _) in files.iter().filter(|(_, how)| *how == Keep::Move) {
            note!("note: {}", rename(path, &label, reached(path))?);
        }
        Ok(())
    }

    /// Commits an output. It replaces an earlier result, but a file that a run could carry on from
    /// is kept.
    pub fn commit_output(&self, path: &Path, file: AtomicFile) -> Result<()> {
        match Existing::at(path) {
            Existing::Nothing | Existing::Census | Existing::Other => {}
            Existing::Snapshot(found) if !found.provenance.is_checkpoint => {}
            _ => self.keep(&[(path, Keep::Move)])?,
        }
        file.commit()
    }

    /// Writes a census. Whatever is at `path` is kept, unless it is a census that this one
    /// `supersedes`.
    pub fn save_census(&self, path: &Path, census: &str, supersedes: bool) -> Result<()> {
        let mut file = self.create(path, false)?;
        io::Write::write_all(&mut file, census.as_bytes())?;
        match Existing::at(path) {
            Existing::Nothing => {}
            Existing::Census if supersedes => {}
            _ => self.keep(&[(path, Keep::Move)])?,
        }
        file.commit()
    }
}
