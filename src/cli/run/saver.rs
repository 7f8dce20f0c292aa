//! Writes a run's statistics, checkpoints and record, in an order that survives a kill at any point.
//!
//! The rows reach the disk first, then the record that lists the new checkpoint beside the old one,
//! and last the checkpoint. So whichever checkpoint is found has its rows and is in the record.

use std::path::Path;

use super::{
    arguments::Arguments,
    resume::{Plan, state_of},
    statistics::Statistics,
};
use crate::{
    Error, Format, Result, Universe,
    cli::files::{
        Files, Keep,
        existing::Existing,
        record::{Record, RunRecord},
    },
    format::snapshot::{Fingerprint, Provenance, Summary},
};

pub(super) struct Saver<'a> {
    arguments: &'a Arguments,
    /// This comes before `files`, so that its last rows are written while the locks are held.
    pub statistics: Option<Statistics>,
    pub files: Files,
    record: Option<RunRecord>,
    /// The rows that were committed with the snapshot that the run started from.
    inherited_rows: Option<Fingerprint>,
    /// The header of that snapshot, if it is a checkpoint that this run continues unchanged.
    continued_checkpoint: Option<Summary>,
    /// What this run last knew its checkpoint file to hold.
    last_checkpoint: Existing,
    /// Whether the last generation is safe in a snapshot, be that the checkpoint or an output.
    pub has_snapshot: bool,
}

impl<'a> Saver<'a> {
    /// Carries out the `plan`, and writes the first row.
    pub fn start(
        arguments: &'a Arguments,
        files: Files,
        plan: Plan<'_>,
        universe: &mut Universe,
    ) -> Result<Self> {
        files.keep(&plan.keep)?;
        let is_continued = |header: &Summary| {
            header.provenance.is_checkpoint
                && (header.size, header.rule) == (universe.size(), universe.rule())
        };
        let mut saver = Self {
            arguments,
            statistics: None,
            files,
            inherited_rows: plan.committed_rows(),
            continued_checkpoint: plan.snapshot.filter(is_continued),
            record: plan.record,
            last_checkpoint: arguments.checkpoint_file().map_or(Existing::Nothing, Existing::at),
            has_snapshot: false,
        };
        if let Some(path) = &arguments.stats {
            let outlives_reader = !arguments.only_prints_rows();
            let opened = Statistics::open(path, plan.layout, &plan.earlier_rows, outlives_reader)?;
            saver.statistics = Some(opened);
        }
        for path in arguments.stats_file().into_iter().chain(arguments.checkpoint_file()) {
            saver.files.set_record(path, saver.record.clone().map(Record::Run))?;
        }
        if let Some(statistics) = &mut saver.statistics {
            let (generation, every) = (universe.generation(), arguments.every);
            let last = plan.earlier_rows.last_generation;
            let leaves_gap = |last: &u64| *last / every < generation.saturating_sub(1) / every;
            if let Some(last) = last.filter(leaves_gap) {
                note!(
                    "note: the statistics have no rows between generations {last} and {generation}"
                );
            }
            if last.is_none_or(|last| last < generation && generation % every == 0) {
                statistics.add(generation, &pollster::block_on(universe.count())?, None)?;
            }
        }
        Ok(saver)
    }

    /// Whether the run has asked for a checkpoint file, and that does not hold its start yet.
    pub fn lacks_checkpoint(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.checkpoints.is_empty())
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        self.statistics.as_mut().map_or(Ok(()), |statistics| statistics.out.flush())
    }

    fn commit_rows(&mut self) -> Result<()> {
        self.statistics.as_mut().map_or(Ok(()), Statistics::commit)
    }

    pub fn checkpoint(&mut self, universe: &mut Universe) -> Result<()> {
        self.commit_rows()?;
        self.write_checkpoint(universe)
    }

    /// What a snapshot should say of this run.
    pub fn provenance(&self, is_checkpoint: bool) -> Provenance {
        let own_rows = self.statistics.as_ref().and_then(|statistics| statistics.committed);
        Provenance { is_checkpoint, rows: own_rows.or(self.inherited_rows) }
    }

    /// Whether `path` is a checkpoint that the run was started from. An output then advances it,
    /// and it stays a checkpoint.
    pub fn continues(&self, path: &Path) -> bool {
        let is_unchanged = |header| Existing::at(path) == Existing::Snapshot(header);
        self.arguments.starts_from(path) && self.continued_checkpoint.is_some_and(is_unchanged)
    }

    fn write_checkpoint(&mut self, universe: &mut Universe) -> Result<()> {
        let Some(path) = self.arguments.checkpoint.as_deref() else { return Ok(()) };
        let mut file = self.files.create(path, false)?;
        universe.set_provenance(self.provenance(true));
        universe.write(Format::Snapshot, &mut file)?;
        let Some(record) = &mut self.record else { return file.commit() };

        // A lock stops neither `mv`, nor another machine on a file system whose locks are local.
        if ![Existing::Nothing, self.last_checkpoint].contains(&Existing::at(path)) {
            self.files.keep(&[(path, Keep::Move)])?;
        }
        let state = state_of(universe)?;
        let mut with_both = record.clone();
        with_both.checkpoints.push(state.clone());
        // The cells matter more than the record, and can be resumed without it.
        if let Err(error) = self.files.set_record(path, Some(Record::Run(with_both))) {
            note!("warning: {error}; to carry on, give {} as the input", path.display());
        }
        file.commit()?;
        record.checkpoints = vec![state];
        self.last_checkpoint = Existing::Snapshot(Summary::of(universe.contents()));
        Ok(())
    }

    /// Saves the rows and the checkpoint for the last time, and returns the failures.
    pub fn finish(&mut self, universe: &mut Universe) -> Vec<Error> {
        let mut failures = Vec::from_iter(self.commit_rows().err());
        let written = self.write_checkpoint(universe);
        self.has_snapshot = written.is_ok() && self.arguments.checkpoint.is_some();
        failures.extend(written.err());
        // The rows now end at the checkpoint, so any that are added later are not this run's.
        if let Some(path) = self.arguments.stats_file().filter(|_| failures.is_empty()) {
            failures.extend(self.files.set_record(path, None).err());
        }
        failures
    }

    /// Releases the files. The record of a run that `is_complete` is removed if the same command
    /// would ask for something new.
    pub fn close(self, is_complete: bool) -> Result<()> {
        match self.arguments.checkpoint_file() {
            Some(path) if is_complete && !self.arguments.is_repeatable() => {
                self.files.set_record(path, None)
            }
            _ => Ok(()),
        }
    }
}
