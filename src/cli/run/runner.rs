//! The loop of a run. It steps the universe, and pauses for frames, proofs and checkpoints.

use std::{
    num::NonZeroU64,
    time::{Duration, Instant},
};

use pollster::block_on;

use super::{arguments::Arguments, outputs::Outputs, saver::Saver};
use crate::{
    ErrorKind, Result, Universe,
    cli::{progress_bar::progress_bar, signals},
    lab::stability::Stability,
    units::si,
    universe::{narrowed, pictures::recorder::Span, stepping::StepReport},
};

/// The longest that the loop leaves the progress bar and the CSV file alone.
const REFRESH: Duration = Duration::from_millis(500);

pub(super) struct Runner<'a> {
    pub arguments: &'a Arguments,
    pub universe: Universe,
    pub outputs: Outputs,
    pub saver: Saver<'a>,
    pub stability: Option<Stability>,
    /// The time spent stepping, with the counting for `--stats` and `--until-stable`.
    pub stepping: Duration,
}

impl Runner<'_> {
    /// Runs to `limit`, to stability or to a signal.
    pub fn run(&mut self, limit: Option<u64>) -> Result<()> {
        let first = self.universe.generation();
        let length = limit.map(|limit| limit - first);
        let soonest = self.stability.as_ref().map(|stability| stability.window);
        self.outputs.pictures.plan(Span { first, length, soonest });
        let bar = progress_bar(length);
        let warn = |error| bar.suspend(|| note!("warning: {error}; the run goes on"));
        let limit = limit.unwrap_or(u64::MAX);
        let interval =
            self.arguments.checkpoint.is_some().then_some(self.arguments.checkpoint_every);
        let time_limit = interval.map_or(REFRESH, |interval| interval.min(REFRESH));
        let mut saved = Instant::now();
        self.outputs.pictures.visit(&mut self.universe, &self.saver.files, warn)?;
        while self.universe.generation() < limit
            && signals::received().is_none()
            && self.stability.as_ref().is_none_or(|stability| stability.found().is_none())
        {
            let stop = self.outputs.pictures.next_stop(self.universe.generation());
            self.advance(stop.min(limit), time_limit)?;
            self.outputs.pictures.visit(&mut self.universe, &self.saver.files, warn)?;
            if let Some(stability) = &mut self.stability {
                match self.universe.seek_proof(stability, &|| signals::received().is_some()) {
                    // A checksum needs no memory, and may yet give a proof.
                    Err(error) if error.kind() == ErrorKind::Memory => warn(error),
                    sought => sought?,
                }
            }
            self.saver.flush()?;
            let is_due = interval.is_some_and(|interval| saved.elapsed() >= interval);
            if is_due && self.universe.generation() < limit {
                // The earlier checkpoint is still there, and the disk may have room again later.
                // A cluster stops instead, because its time costs too much to risk.
                if let Err(error) = self.saver.checkpoint(&mut self.universe) {
                    if self.arguments.cluster.mpi {
                        return Err(error);
                    }
                    warn(error);
                }
                saved = Instant::now();
            }
            let done = self.universe.generation() - first;
            let rate = done as f64 / self.stepping.as_secs_f64().max(1e-9);
            let rate = match self.universe.size() {
                size if size.is_endless() => format!("{} generations/s", si(rate).trim_end()),
                torus => format!("{} updates/s", si(rate * torus.cells() as f64)),
            };
            bar.set_message(format!("generation {}, {rate}", self.universe.generation()));
            bar.set_position(done);
        }
        Ok(())
    }

    /// Steps towards `target` for about `time_limit`, counting the generations that are watched.
    fn advance(&mut self, mut target: u64, time_limit: Duration) -> Result<()> {
        let start = Instant::now();
        let generation = self.universe.generation();
        let of_states = self.arguments.stats.is_some().then_some(self.arguments.every);
        let mut every = of_states;
        if let Some(stability) = &self.stability {
            every = Some(NonZeroU64::MIN);
            target = target.min(generation.saturating_add(stability.wait()));
        }
        let recording = |report: StepReport| {
            let samples = report.samples.into_iter().zip(report.activities);
            for ((generation, counts), activity) in samples {
                if let Some(stability) = &mut self.stability {
                    stability.record(narrowed(counts[1..].iter().sum())?);
                }
                if let Some(statistics) = &mut self.saver.statistics
                    && generation % self.arguments.every == 0
                {
                    statistics.add(generation, &counts, activity)?;
                }
            }
            Ok(start.elapsed() < time_limit && signals::received().is_none())
        };
        let result = block_on(self.universe.run_counting_states(
            target - generation,
            (every, of_states),
            recording,
        ));
        self.stepping += start.elapsed();
        result
    }
}
