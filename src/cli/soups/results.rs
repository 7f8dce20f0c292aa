//! The results of `soups`: its rows, its summary and its census, from where an earlier run stopped.

use std::path::Path;

use super::{
    arguments::{Arguments, Plan},
    rows::{self, Row, not_ours},
    summary::Summary,
    unrecorded::{Sample, old_record},
};
use crate::{
    Error, Fate, Result,
    cli::{
        appender::Appender,
        census::{CensusSummary, Totals},
        csv::{Prefix, SOUP_COLUMNS},
        files::{
            Files,
            existing::Existing,
            record::{self, CensusCheckpoint, Record, RowsDigest, SoupSettings, SoupsRecord},
        },
        signals,
        stream::is_stdout,
    },
    units::grouped,
};

/// Works or waits for a short while, and adds the fates that are then known, in order.
pub(super) type Source = Box<dyn FnMut(&mut Results<'_>) -> Result<()>>;

pub(super) struct Results<'a> {
    arguments: &'a Arguments,
    settings: &'a SoupSettings,
    /// This is opened for the first new row. It comes before `files`, so that its last rows are
    /// written while the lock is held.
    out: Option<Appender>,
    files: Files,
    /// The part of the file that holds the earlier rows.
    prefix: Prefix,
    rows: RowsDigest,
    record: SoupsRecord,
    pub summary: Summary,
    /// The census may be behind the earlier rows, and then catches up first.
    census: Option<CensusCheckpoint>,
    /// Whether the census file held the census of the earlier rows, which this run only adds to.
    continues_census: bool,
    /// The soups that this process has computed, and the sum of their transients.
    pub new_soups: u64,
    pub new_transients: f64,
}

impl<'a> Results<'a> {
    /// Reads what an earlier run has left. Fails if that had other settings, and changes nothing.
    pub fn open(arguments: &'a Arguments, plan: &'a Plan, files: Files) -> Result<Self> {
        let settings = &plan.settings;
        let rows = RowsDigest::default();
        let mut results = Self {
            arguments,
            settings,
            out: None,
            files,
            prefix: Prefix::default(),
            rows,
            record: SoupsRecord { settings: settings.clone(), committed: rows, census: None },
            summary: Summary::new(plan.size),
            census: None,
            continues_census: false,
            new_soups: 0,
            new_transients: 0.0,
        };
        let has_bytes = |path: &&Path| Existing::at(path) != Existing::Nothing;
        if let Some(path) = arguments.rows_file().filter(has_bytes) {
            results.read_rows(path, plan)?;
        }
        if let Some(path) = &arguments.census {
            let settings = format!("{} {settings}", env!("CARGO_PKG_VERSION"));
            let earlier = results.rows.count;
            let saved = results.record.census.clone();
            let census = saved
                .filter(|saved| saved.settings == settings && saved.soups <= earlier)
                .unwrap_or(CensusCheckpoint { settings, soups: 0, totals: Totals::default() });
            if census.soups < earlier {
                let again = grouped(earlier - census.soups);
                note!("note: {again} of them are run again for the census");
            }
            results.continues_census = Existing::at(path) == Existing::Census
                && std::fs::read_to_string(path).is_ok_and(|text| text == census.totals.csv(true));
            results.census = Some(census);
        }
        Ok(results)
    }

    fn read_rows(&mut self, path: &Path, plan: &Plan) -> Result<()> {
        let found = record::read(path).or_else(|| old_record(path).map(Record::Soups));
        if let Some(Record::Soups(record)) = found {
            self.record = record;
        }
        let mut sample = Sample::new(plan.size);
        let mut has_committed_rows = false;
        self.prefix = rows::read(path, self.settings, self.arguments.count.get(), |row| {
            self.summary.add(row);
            self.rows.add(&row.to_string());
            sample.consider(row);
            has_committed_rows |= self.rows == self.record.committed;
        })?;
        if self.rows.count == 0 {
            return Ok(());
        }
        // The limit may differ, but a higher one could fill an empty row.
        let recorded = &self.record.settings;
        let is_raised = self.summary.unrepeated > 0 && self.settings.limit > recorded.limit;
        let with_its_limit = SoupSettings { limit: recorded.limit, ..self.settings.clone() };
        if is_raised || *recorded != with_its_limit {
            return Err(not_ours(path, &format!("it was made with {recorded}")));
        }
        if !has_committed_rows {
            sample.check(path, plan.soups, &plan.options)?;
        }
        note!("note: {} has the first {} soups already", path.display(), grouped(self.rows.count));
        Ok(())
    }

    /// How many soups, from the first, need not be run.
    pub fn position(&self) -> u64 {
        self.census.as_ref().map_or(self.rows.count, |census| census.soups)
    }

    /// The census, if it covers all the rows.
    fn whole_census(&self) -> Option<&CensusCheckpoint> {
        self.census.as_ref().filter(|census| census.soups == self.rows.count)
    }

    pub fn census(&self) -> Option<CensusSummary> {
        self.whole_census().map(|census| census.totals.summary())
    }

    /// Adds the soup at [`Self::position`].
    pub fn add(&mut self, fate: Fate) -> Result<()> {
        self.new_soups += 1;
        self.new_transients += fate.cycle.map_or(0, |cycle| cycle.transient) as f64;
        if self.position() == self.rows.count {
            self.add_row(Row { seed: fate.seed, cycle: fate.cycle })?;
        }
        if let Some(census) = &mut self.census {
            census.soups += 1;
            census.totals.add_soup(fate);
        }
        Ok(())
    }

    fn add_row(&mut self, row: Row) -> Result<()> {
        if let (Some(path), None) = (&self.arguments.output, &self.out) {
            // With the rows elsewhere, stdout is still to get the summary.
            let outlives_reader = self.arguments.census.is_some() || !is_stdout(path);
            self.out = Some(Appender::open(path, self.prefix, SOUP_COLUMNS, outlives_reader)?);
            if self.arguments.rows_file().is_some() {
                self.commit()?;
            }
        }
        let text = row.to_string();
        self.out.as_mut().map_or(Ok(()), |out| out.add_line(&text))?;
        self.rows.add(&text);
        self.summary.add(row);
        Ok(())
    }

    /// Adds `fates` that have no census of their own, and the `objects` of them all.
    #[cfg(feature = "mpi")]
    pub fn add_block(
        &mut self,
        mut fates: impl Iterator<Item = Fate>,
        objects: Totals,
    ) -> Result<()> {
        let added = fates.try_for_each(|fate| self.add(fate));
        if added.is_err() {
            // The objects of part of a block are not known.
            self.census = None;
        }
        if let Some(census) = &mut self.census {
            census.totals.merge(objects);
        }
        added
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.as_mut().map_or(Ok(()), Appender::flush)
    }

    /// Waits until the rows are on the disk, and then records them with their census.
    pub fn commit(&mut self) -> Result<()> {
        if let Some(out) = &mut self.out {
            out.sync()?;
            self.record.settings = self.settings.clone();
            self.record.committed = self.rows;
        }
        let Some(path) = self.arguments.rows_file().filter(|_| self.new_soups > 0) else {
            return Ok(());
        };
        let mut record = self.record.clone();
        record.census = self.census.clone().or(record.census);
        self.files.set_record(path, Some(Record::Soups(record)))
    }

    /// Saves what there is, and returns the failures.
    pub fn finish(&mut self) -> Vec<Error> {
        let mut failures = Vec::from_iter(self.commit().err());
        let Some(path) = &self.arguments.census else { return failures };
        if let Some(census) = self.whole_census().filter(|census| census.soups > 0) {
            let supersedes = census.soups >= self.arguments.count.get() || self.continues_census;
            failures
                .extend(self.files.save_census(path, &census.totals.csv(true), supersedes).err());
        } else if signals::received().is_some() {
            note!("note: it is too early for a census, so none is written");
        }
        failures
    }
}
