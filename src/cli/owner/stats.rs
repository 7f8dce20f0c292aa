//! Writes the statistics file: a CSV row of populations for each recorded generation.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    num::NonZeroU64,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::earlier::Kept;
use crate::{Activity, Error, Result, cli::stream::Stream, format::snapshot::Fingerprint};

pub(super) const COLUMNS: &str = "generation,population,density";

/// Which rows and columns the file has, besides those that the rule decides.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Layout {
    /// The generations between rows.
    pub every: NonZeroU64,
    pub has_activity: bool,
}

pub(super) struct Stats {
    has_activity: bool,
    path: PathBuf,
    out: BufWriter<Box<dyn Write>>,
    /// What `out` writes to, unless that is a stream.
    file: Option<Arc<File>>,
    written: Fingerprint,
    /// The rows that are known to be on the disk.
    durable: Fingerprint,
}

pub(super) fn heading(states: usize, has_activity: bool) -> String {
    let columns = (1..states).filter(|_| states > 2).map(|state| format!(",state_{state}"));
    let activity = if has_activity { ",births,deaths" } else { "" };
    format!("{COLUMNS}{}{activity}\n", columns.collect::<String>())
}

/// `counts` has the cells in each state, from 0.
pub(super) fn population(counts: &[u64]) -> u64 {
    counts[1..].iter().sum()
}

pub(super) fn density(population: u64, cells: u64) -> f64 {
    population as f64 / cells as f64
}

/// Without its activity and its end.
fn row(generation: u64, counts: &[u64]) -> String {
    let population = population(counts);
    let density = density(population, population + counts[0]);
    let states = counts[1..].iter().filter(|_| counts.len() > 2).map(|count| format!(",{count}"));
    format!("{generation},{population},{density}{}", states.collect::<String>())
}

impl Stats {
    /// Opens the file at `path` to write after the part that is `kept`. The rest is cut off.
    pub fn file(path: &Path, kept: &Kept, states: usize, has_activity: bool) -> Result<Self> {
        let open = || -> io::Result<File> {
            let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
            file.set_len(kept.length)?;
            file.seek(io::SeekFrom::End(0))?;
            Ok(file)
        };
        let file = Arc::new(open().map_err(|error| Error::writing(path, error))?);
        let mut stats = Self::new(path, Box::new(file.clone()), kept.rows, has_activity);
        stats.file = Some(file);
        if kept.length == 0 {
            stats.write(&heading(states, has_activity))?;
        } else if kept.lacks_line_end {
            stats.write("\n")?;
        }
        Ok(stats)
    }

    pub fn stream(path: &Path, stream: Stream, states: usize, has_activity: bool) -> Result<Self> {
        let mut stats = Self::new(path, Box::new(stream), Fingerprint::default(), has_activity);
        stats.write(&heading(states, has_activity))?;
        Ok(stats)
    }

    fn new(path: &Path, out: Box<dyn Write>, rows: Fingerprint, has_activity: bool) -> Self {
        let out = BufWriter::with_capacity(1 << 16, out);
        Self { has_activity, path: path.to_owned(), out, file: None, written: rows, durable: rows }
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).map_err(|error| Error::writing(&self.path, error))
    }

    /// The generation that a run starts from has no `activity`.
    pub fn record(
        &mut self,
        generation: u64,
        counts: &[u64],
        activity: Option<Activity>,
    ) -> Result<()> {
        let row = row(generation, counts);
        self.write(&match activity {
            Some(Activity { births, deaths }) => format!("{row},{births},{deaths}\n"),
            None if self.has_activity => format!("{row},,\n"),
            None => format!("{row}\n"),
        })?;
        self.written.add(generation, population(counts));
        Ok(())
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(|error| Error::writing(&self.path, error))
    }

    /// Waits until a file's rows are on the disk. A stream is left alone, as its reader may be slow.
    pub fn sync(&mut self) -> Result<()> {
        let Some(file) = self.file.clone() else { return Ok(()) };
        self.flush()?;
        file.sync_data().map_err(|error| Error::writing(&self.path, error))?;
        self.durable = self.written;
        Ok(())
    }

    /// The rows that a snapshot may count on finding. A stream has none.
    pub fn durable_rows(&self) -> Option<Fingerprint> {
        self.file.is_some().then_some(self.durable)
    }
}
