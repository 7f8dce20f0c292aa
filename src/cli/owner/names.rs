//! The names of a run's files, and what can be wrong with them before any file is read.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    Format, Result,
    cli::stream::{is_dash, is_stdout},
    error::bail,
    format::atomic::{AtomicFile, place},
};

/// The files that a run names.
#[derive(Clone)]
pub(in crate::cli) struct Names {
    /// The file that it starts from.
    source: Option<PathBuf>,
    /// When that was last written, as found before it was read.
    source_written: Option<SystemTime>,
    pub checkpoint: Option<PathBuf>,
    pub stats: Option<PathBuf>,
    /// Files that it writes once, at its end.
    pub outputs: Vec<PathBuf>,
    census: Option<PathBuf>,
}

fn last_written(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

impl Names {
    /// Fails if the names clash, or if one cannot be written. Call it before reading `source`.
    pub fn checked(
        source: Option<PathBuf>,
        checkpoint: Option<PathBuf>,
        stats: Option<PathBuf>,
        outputs: Vec<PathBuf>,
        census: Option<PathBuf>,
    ) -> Result<Self> {
        let source = source.filter(|path| !is_dash(path));
        let source_written = source.as_deref().and_then(last_written);
        let names = Self { source, source_written, checkpoint, stats, outputs, census };
        names.check()?;
        Ok(names)
    }

    /// All the names that are written to, without `-`.
    pub(super) fn written(&self) -> Vec<PathBuf> {
        let all =
            self.outputs.iter().chain(&self.checkpoint).chain(&self.stats).chain(&self.census);
        all.filter(|path| !is_dash(path)).cloned().collect()
    }

    /// The names of all that shows the run's last generation.
    pub fn results(&self) -> impl Iterator<Item = &PathBuf> {
        self.outputs.iter().chain(&self.checkpoint).chain(&self.census)
    }

    /// Whether the rows on stdout are all that the run is for.
    pub fn only_prints_rows(&self) -> bool {
        self.stats.as_deref().is_some_and(is_stdout) && self.results().next().is_none()
    }

    pub fn is_checkpoint(&self, path: &Path) -> bool {
        self.checkpoint.as_ref().is_some_and(|own| place::is_same_name(own, path))
    }

    pub(super) fn source(&self) -> Option<&Path> {
        self.source.as_deref()
    }

    fn is_source(&self, path: &Path) -> bool {
        self.source().is_some_and(|own| place::is_same_file(own, path))
    }

    /// Whether `path` is the file that the run read, and no other run has replaced it since.
    pub(super) fn is_unchanged_source(&self, path: &Path) -> bool {
        let written = last_written(path);
        written.is_some() && written == self.source_written && self.is_source(path)
    }

    fn check(&self) -> Result<()> {
        if let Some(checkpoint) = &self.checkpoint {
            self.check_checkpoint(checkpoint)?;
        }
        let mut others: Vec<&PathBuf> = self.outputs.iter().chain(&self.checkpoint).collect();
        for (flag, table) in [("--stats", &self.stats), ("--census", &self.census)] {
            let Some(path) = table.as_ref().filter(|path| !is_dash(path)) else { continue };
            if self.is_source(path) || others.iter().any(|other| place::is_same_file(other, path)) {
                bail!(
                    Argument,
                    "{flag} would overwrite {}, which this run needs: give it another name",
                    path.display()
                );
            }
            others.push(path);
        }
        self.written().iter().try_for_each(|path| AtomicFile::check(path))
    }

    fn check_checkpoint(&self, checkpoint: &Path) -> Result<()> {
        if is_dash(checkpoint) {
            bail!(Argument, "--checkpoint needs a file, not -");
        }
        let format = |path: &Path| Format::of_path(path).ok().map(|(format, _)| format);
        if format(checkpoint).is_some_and(|format| format != Format::Snapshot) {
            bail!(
                Argument,
                "a checkpoint is a snapshot, so {} would mislead: end its name in .tlife",
                checkpoint.display()
            );
        }
        for output in &self.outputs {
            if self.is_checkpoint(output) && format(output) != Some(Format::Snapshot) {
                bail!(
                    Argument,
                    "--output {} would overwrite the checkpoint: give it another name",
                    output.display()
                );
            }
        }
        Ok(())
    }
}
