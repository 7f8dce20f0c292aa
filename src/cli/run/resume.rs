//! Decides where a run starts, and what becomes of the checkpoint and the statistics file that are
//! already there. Nothing here changes a file, so a run that is refused leaves no trace.

use std::path::Path;

use super::{
    arguments::Arguments,
    statistics::{Earlier, Layout, ResumePoint},
};
use crate::{
    Pattern, Result, Universe,
    cli::files::{
        Keep,
        existing::Existing,
        record::{self, Origin, Record, RunIdentity, RunRecord, State},
    },
    error::bail,
    format::{
        Source,
        snapshot::{self, Fingerprint, Summary},
    },
    units::grouped,
    world::World,
};

fn record_of(path: &Path) -> Option<RunRecord> {
    match record::read(path)? {
        Record::Run(record) if path.exists() => Some(record),
        _ => None,
    }
}

/// The seed that was picked for the unfinished run whose checkpoint the command names.
pub(super) fn picked_seed(arguments: &Arguments) -> Option<u64> {
    record_of(arguments.checkpoint_file()?)?.picked_seed
}

pub(super) fn state_of(universe: &mut Universe) -> Result<State> {
    Ok(State::new(Summary::of(universe.contents()), universe.fingerprint()?))
}

/// Whether the snapshot at `path`, which has this `header`, holds `state`.
fn holds(path: &Path, header: Summary, state: &State) -> bool {
    let checksum = || Source::file(path).and_then(|source| snapshot::checksum(&source));
    state.matches(header) && checksum().is_ok_and(|found| found.to_string() == state.checksum)
}

/// How a run begins.
pub(super) struct Plan<'a> {
    arguments: &'a Arguments,
    pub layout: Layout,
    /// The generation at which the command began, even if this process carries on from a later one.
    pub first_generation: u64,
    /// The header of the snapshot that the cells were loaded from.
    pub snapshot: Option<Summary>,
    /// The record to write, if the run has a checkpoint file.
    pub record: Option<RunRecord>,
    /// The id of the run that wrote the checkpoint, if this run starts from that checkpoint.
    previous_id: Option<u64>,
    pub keep: Vec<(&'a Path, Keep)>,
    pub earlier_rows: Earlier,
}

impl<'a> Plan<'a> {
    /// `universe` has just been built from `world`. If the same command has left a checkpoint, this
    /// loads that into it.
    pub fn new(arguments: &'a Arguments, world: &World, universe: &mut Universe) -> Result<Self> {
        let snapshot = world.pattern().filter(|pattern| pattern.is_snapshot());
        let mut plan = Self {
            arguments,
            layout: Layout {
                states: world.rule.states(),
                has_activity: arguments.activity,
                has_density: !world.size.is_endless(),
            },
            first_generation: universe.generation(),
            snapshot: snapshot.map(|pattern| snapshot::summary(pattern.source())).transpose()?,
            record: None,
            previous_id: None,
            keep: Vec::new(),
            earlier_rows: Earlier::default(),
        };
        if let Some(path) = arguments.checkpoint_file() {
            plan.examine_checkpoint(path, universe)?;
        }
        if let Some(path) = arguments.stats_file() {
            plan.examine_statistics(path, universe)?;
        }
        Ok(plan)
    }

    /// The rows that were committed with the snapshot that the run starts from.
    pub fn committed_rows(&self) -> Option<Fingerprint> {
        self.snapshot?.provenance.rows.filter(|rows| rows.count > 0)
    }

    fn examine_checkpoint(&mut self, path: &'a Path, universe: &mut Universe) -> Result<()> {
        let arguments = self.arguments;
        let start = state_of(universe)?;
        let origin = match arguments.starts_from(path) {
            true => Origin::OwnCheckpoint { generations: arguments.generations },
            false => Origin::Cells(start.clone()),
        };
        let identity = RunIdentity { origin, options: arguments.recording_options() };
        let previous = record_of(path);
        let same_run = previous.as_ref().filter(|previous| previous.identity == identity);

        // This is the state in the checkpoint, if the run starts from there.
        let mut resumed = None;
        match Existing::at(path) {
            Existing::Nothing => {}
            Existing::Statistics { .. } => {
                let path = path.display();
                bail!(Format, "{path} holds a run's statistics: give --checkpoint another name");
            }
            // The checkpoint was locked before it was loaded, so its cells need not be read again.
            Existing::Snapshot(header) if arguments.starts_from(path) && start.matches(header) => {
                resumed = Some(start);
            }
            Existing::Snapshot(header) => {
                if let Some(run) = same_run.filter(|_| !arguments.starts_from(path))
                    && let Some(state) =
                        run.checkpoints.iter().find(|state| holds(path, header, state))
                    && self.can_carry_on(header)?
                {
                    universe.load(&Pattern::open(path)?)?;
                    self.snapshot = Some(header);
                    resumed = Some(state.clone());
                } else if !holds(path, header, &start) {
                    self.keep.push((path, Keep::Move));
                }
            }
            _ => self.keep.push((path, Keep::Move)),
        }

        if let (Some(previous), Some(state)) = (&previous, &resumed)
            && previous.checkpoints.contains(state)
        {
            self.previous_id = Some(previous.id);
            if previous.identity == identity {
                self.first_generation = previous.first_generation;
                let (path, generation) = (path.display(), grouped(universe.generation()));
                note!("note: this run carries on from {path}, at generation {generation}");
            }
        }
        let (rule, of_soup) = (universe.rule(), universe.contents().seed);
        let seed = if rule.is_deterministic() { of_soup } else { Some(rule.chance().seed()) };
        self.record = Some(RunRecord {
            id: fastrand::u64(..),
            identity,
            first_generation: self.first_generation,
            picked_seed: seed.filter(|_| arguments.world.picks_seed()),
            checkpoints: Vec::from_iter(resumed),
        });
        Ok(())
    }

    /// Whether a run from the checkpoint with this `header` would end with the same files as a run
    /// from the start.
    fn can_carry_on(&self, header: Summary) -> Result<bool> {
        let generation = header.generation;
        let limit = self.arguments.limit(self.first_generation)?.unwrap_or(u64::MAX);
        if generation > limit {
            return Ok(false);
        }
        if self.arguments.needs_earlier_generations(limit - generation) {
            note!(
                "note: a film, --fit or --colour age needs earlier generations, so this run starts again"
            );
            return Ok(false);
        }
        let Some(path) = self.arguments.stats_file() else { return Ok(true) };
        let start = ResumePoint { generation, population: None, committed: header.provenance.rows };
        let is_midway = self.first_generation < generation && generation < limit;
        match Earlier::read(path, self.layout, &start) {
            Ok(Some(earlier)) if earlier.has_committed_rows => return Ok(true),
            // Mending the file or its name is better than doing the work again.
            Err(error) if is_midway && Existing::at(path) != Existing::Nothing => {
                return Err(error);
            }
            _ => note!("note: {} lacks this run's rows, so the run starts again", path.display()),
        }
        Ok(false)
    }

    fn examine_statistics(&mut self, path: &'a Path, universe: &mut Universe) -> Result<()> {
        let generation = universe.generation();
        let earlier = match Existing::at(path) {
            Existing::Nothing => return Ok(()),
            Existing::Snapshot(_) | Existing::UnreadableSnapshot => {
                bail!(Format, "{} is a snapshot: give --stats another name", path.display())
            }
            _ if self.snapshot.is_none() && generation == 0 => None,
            _ => {
                let population = Some(universe.population_u128()?);
                let start =
                    ResumePoint { generation, population, committed: self.committed_rows() };
                Earlier::read(path, self.layout, &start)?
            }
        };
        let Some(earlier) = earlier else {
            self.keep.push((path, Keep::Move));
            return Ok(());
        };
        // Later rows are dropped only if the writer of this very checkpoint was killed after them.
        let is_after_crash = record_of(path).is_some_and(|last| Some(last.id) == self.previous_id);
        if earlier.has_more && !is_after_crash {
            self.keep.push((path, Keep::Copy));
        }
        self.earlier_rows = earlier;
        Ok(())
    }
}
