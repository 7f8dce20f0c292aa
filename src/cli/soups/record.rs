//! All that a run of soups keeps: its rows, its summary and its census, from where an earlier run stopped.

use std::{collections::BTreeMap, path::Path};

use super::{
    arguments::Arguments,
    ledger::Ledger,
    rows::{Earlier, Expected, Row, Rows, not_ours},
    samples::Samples,
    settings::Settings,
    summary::Summary,
};
use crate::{
    Cycle, Error, Fate, Result, Size,
    cli::{census::CensusSummary, owner::make_way_for_census, signals},
    units::grouped,
};

/// What this process has computed.
#[derive(Default)]
pub(super) struct Work {
    pub soups: u64,
    /// The sum of their transients.
    pub transients: f64,
}

pub(super) struct Record<'a> {
    rows: Option<Rows>,
    earlier: Earlier,
    /// What the first fates to come must be, if the earlier rows are this command's.
    unchecked: BTreeMap<u64, Option<Cycle>>,
    pub summary: Summary,
    /// Where the census goes. It may be behind the earlier rows, and then catches up first.
    census: Option<(&'a Path, Ledger)>,
    /// Whether that file held the census of the earlier rows, which this run only adds to.
    continues_census: bool,
    /// The number of soups that are asked for.
    count: u64,
    /// Until they are kept beside the rows, just before the first is added.
    unkept_settings: Option<&'a Settings>,
    pub work: Work,
}

impl<'a> Record<'a> {
    pub fn open(
        arguments: &'a Arguments,
        size: Size,
        expected: Expected,
        settings: &'a Settings,
    ) -> Result<Self> {
        let claim = |path| Rows::claim(path, arguments.census.is_some());
        let rows = arguments.output.as_deref().map(claim).transpose()?;
        let file = rows.as_ref().and_then(Rows::file_path);
        let mut summary = Summary::new(size);
        let mut samples = Samples::new(size);
        let take = |row: Row| {
            summary.add(row);
            samples.consider(row);
        };
        let earlier =
            file.map_or(Ok(Earlier::default()), |path| Earlier::read(path, expected, take))?;
        if let Some(path) = file.filter(|_| earlier.rows > 0) {
            settings.check(path, summary.has_unrepeated())?;
        }
        let census = arguments
            .census
            .as_deref()
            .map(|path| (path, Ledger::open(file, settings, earlier.rows)));
        let continues_census =
            census.as_ref().is_some_and(|(path, ledger)| ledger.totals.is_saved_at(path));
        let record = Self {
            rows,
            earlier,
            unchecked: samples.chosen(),
            summary,
            census,
            continues_census,
            count: expected.count,
            unkept_settings: Some(settings),
            work: Work::default(),
        };
        if let Some(path) = record.file_path().filter(|_| earlier.rows > 0) {
            note!("note: {} has the first {} soups already", path.display(), grouped(earlier.rows));
        }
        if record.position() < earlier.rows {
            note!(
                "note: {} of them are run again for the census",
                grouped(earlier.rows - record.position())
            );
        }
        Ok(record)
    }

    fn file_path(&self) -> Option<&Path> {
        self.rows.as_ref()?.file_path()
    }

    pub fn can_carry_on(&self) -> bool {
        self.file_path().is_some()
    }

    /// The seeds whose fates must be added first, in this order.
    pub fn seeds_to_check(&self) -> Vec<u64> {
        self.unchecked.keys().copied().collect()
    }

    pub fn is_checked(&self) -> bool {
        self.unchecked.is_empty()
    }

    /// How many soups, from the first, it needs to hear no more of.
    pub fn position(&self) -> u64 {
        self.census.as_ref().map_or(self.summary.soups(), |(_, ledger)| ledger.soups)
    }

    /// The census, if it is of all the soups in the summary.
    fn whole_census(&self) -> Option<&(&'a Path, Ledger)> {
        let soups = self.summary.soups();
        self.census.as_ref().filter(|(_, ledger)| self.is_checked() && ledger.soups == soups)
    }

    pub fn census(&self) -> Option<CensusSummary> {
        self.whole_census().map(|(_, ledger)| ledger.totals.summary())
    }

    pub fn add(&mut self, fate: Fate) -> Result<()> {
        let row = Row { seed: fate.seed, cycle: fate.cycle };
        if let Some((&seed, &cycle)) = self.unchecked.first_key_value() {
            if row != (Row { seed, cycle }) {
                let why =
                    format!("its row for seed {seed} is from another size, density, rule or limit");
                return Err(not_ours(self.file_path().unwrap_or(Path::new("")), &why));
            }
            self.unchecked.remove(&seed);
            return Ok(());
        }
        self.work.soups += 1;
        self.work.transients += row.cycle.map_or(0, |cycle| cycle.transient) as f64;
        if self.position() == self.summary.soups() {
            if let Some(settings) = self.unkept_settings.take()
                && let Some(path) = self.file_path()
            {
                settings.keep_beside(path)?;
            }
            if let Some(rows) = &mut self.rows {
                rows.add(row, self.earlier)?;
            }
            self.summary.add(row);
        }
        if let Some((_, ledger)) = &mut self.census {
            ledger.add(fate);
        }
        Ok(())
    }

    /// Adds `fates` that have no census of their own, and the `objects` of them all.
    #[cfg(feature = "mpi")]
    pub fn add_block(
        &mut self,
        mut fates: impl Iterator<Item = Fate>,
        objects: Option<crate::cli::census::Totals>,
    ) -> Result<()> {
        let added = fates.try_for_each(|fate| self.add(fate));
        if added.is_err() {
            // The objects of part of a block are not known.
            self.census = None;
        }
        if let (Some((_, ledger)), Some(objects)) = (&mut self.census, objects) {
            ledger.totals.merge(objects);
        }
        added
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rows.as_mut().map_or(Ok(()), Rows::flush)
    }

    /// Makes it all durable, the rows first.
    pub fn keep(&mut self) -> Result<()> {
        self.rows.as_mut().map_or(Ok(()), Rows::sync)?;
        match (&self.census, self.file_path()) {
            (Some((_, ledger)), Some(path)) if self.work.soups > 0 => ledger.keep_beside(path),
            _ => Ok(()),
        }
    }

    /// Saves what there is, and returns the failures.
    pub fn finish(&mut self) -> Vec<Error> {
        let mut failures = Vec::new();
        failures.extend(self.keep().err());
        if let Some((path, ledger)) = self.whole_census().filter(|(_, ledger)| ledger.soups > 0) {
            let save = |()| ledger.totals.save(path, true);
            let supersedes = ledger.soups >= self.count || self.continues_census;
            failures.extend(make_way_for_census(path, supersedes, &[]).and_then(save).err());
        } else if self.census.is_some() && signals::received().is_some() {
            note!("note: it is too early for a census, so none is written");
        }
        failures
    }
}
