//! Writes the statistics file: a CSV row of populations for each recorded generation.

use std::num::NonZeroU64;

use super::earlier::Kept;
use crate::{Activity, Result, cli::appender::Appender, format::snapshot::Fingerprint};

pub(super) const COLUMNS: &str = "generation,population,density";

/// Which rows and columns the file has, besides those that the rule decides.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Layout {
    /// The generations between rows.
    pub every: NonZeroU64,
    pub has_activity: bool,
    /// The plane has none, so there that column is empty.
    pub has_density: bool,
}

pub(super) struct Stats {
    layout: Layout,
    out: Appender,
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

impl Layout {
    /// The field for a `population`, on a surface that once had these `counts`.
    pub(super) fn density(&self, population: u64, counts: &[u64]) -> String {
        let cells: u64 = counts.iter().sum();
        if self.has_density {
            (population as f64 / cells as f64).to_string()
        } else {
            String::new()
        }
    }
}

/// Without its activity and its end.
fn row(generation: u64, counts: &[u64], layout: Layout) -> String {
    let population = population(counts);
    let density = layout.density(population, counts);
    let states = counts[1..].iter().filter(|_| counts.len() > 2).map(|count| format!(",{count}"));
    format!("{generation},{population},{density}{}", states.collect::<String>())
}

impl Stats {
    /// `out` writes after the part of a file that is `kept`, which of a stream is nothing.
    pub fn new(mut out: Appender, kept: &Kept, states: usize, layout: Layout) -> Result<Self> {
        if kept.length == 0 {
            write!(out, "{}", heading(states, layout.has_activity))?;
        } else if kept.lacks_line_end {
            writeln!(out)?;
        }
        Ok(Self { layout, out, written: kept.rows, durable: kept.rows })
    }

    /// The generation that a run starts from has no `activity`.
    pub fn record(
        &mut self,
        generation: u64,
        counts: &[u64],
        activity: Option<Activity>,
    ) -> Result<()> {
        let row = row(generation, counts, self.layout);
        match activity {
            Some(Activity { births, deaths }) => writeln!(self.out, "{row},{births},{deaths}")?,
            None if self.layout.has_activity => writeln!(self.out, "{row},,")?,
            None => writeln!(self.out, "{row}")?,
        }
        self.written.add(generation, population(counts));
        Ok(())
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        self.out.flush()
    }

    /// Waits until a file's rows are on the disk. A stream is left alone, as its reader may be slow.
    pub fn sync(&mut self) -> Result<()> {
        if self.out.is_file() {
            self.out.sync()?;
            self.durable = self.written;
        }
        Ok(())
    }

    /// The rows that a snapshot may count on finding. A stream has none.
    pub fn durable_rows(&self) -> Option<Fingerprint> {
        self.out.is_file().then_some(self.durable)
    }
}
