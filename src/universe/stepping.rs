//! Advancing a universe while someone watches.

use std::num::NonZeroU64;

use super::{Activity, Sample, Universe, state_counts::as_tallied};
use crate::{
    Result,
    engine::{Finished, Request},
    error::bail,
    progress::yield_now,
};

/// How a run stands, each time that a slice has started or finished.
#[derive(Default)]
pub(crate) struct StepReport {
    /// The last generation that has been started.
    pub generation: u64,
    /// The samples that have come since the last report, in order.
    pub samples: Vec<Sample>,
    /// Each sample's births and deaths, which are known only if the options asked for them.
    pub activities: Vec<Option<Activity>>,
}

impl Universe {
    /// Starts a slice of at most `most` generations, which counts each multiple of `every`.
    pub(crate) async fn start_slice(&mut self, most: u64, every: Option<NonZeroU64>) -> Result<()> {
        let generation = self.generation();
        if self.driver.in_flight.is_empty() {
            self.state_counts.resume(generation, self.driver.revision());
        }
        let schedule = every.map(|every| self.state_counts.schedule(every));
        let request = Request { generation, most, work: 0, schedule };
        self.contents.generation += self.driver.start(request).await?;
        self.state_counts.revision = Some(self.driver.revision());
        Ok(())
    }

    /// Says whether a long run may pause once, to measure the GPU's kernels. At first it may.
    #[cfg(any(feature = "cli", feature = "window"))]
    pub(crate) fn allow_tuning(&mut self, may_tune: bool) {
        self.driver.may_tune = may_tune;
    }

    /// Starts again from a soup and waits for it, but keeps what has been measured of the engine's speed.
    #[cfg(any(feature = "cli", feature = "window"))]
    pub(crate) async fn refill(&mut self, soup: crate::Soup) -> Result<()> {
        let pace = self.driver.in_flight.pace;
        self.fill(soup)?;
        self.driver.in_flight.pace = pace;
        self.finished().await
    }

    pub(super) fn report_of(
        &mut self,
        Finished { tallies, schedule, .. }: &Finished,
    ) -> StepReport {
        let record = |tally| self.state_counts.record(tally, (*schedule)?);
        let (samples, activities) = tallies.iter().filter_map(record).unzip();
        StepReport { generation: self.generation(), samples, activities }
    }

    /// Advances by `generations`, or less once `goes_on` returns false. It is told the generation
    /// many times a second, or after each pass over a huge torus, so it can show progress or cancel.
    ///
    /// ```
    /// use teralife::{Options, Pattern, Universe};
    ///
    /// let mut universe = Universe::from_pattern(&Pattern::builtin("acorn")?, &Options::new())?;
    /// universe.step_while(u64::MAX, |generation| generation < 500)?;
    /// assert!(universe.generation() >= 500);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub async fn step_while_async(
        &mut self,
        generations: u64,
        mut goes_on: impl FnMut(u64) -> bool,
    ) -> Result<()> {
        self.run_while(generations, None, |report| Ok(goes_on(report.generation))).await
    }

    /// Advances as [`Self::step_while_async`] does, and gives the population after each generation.
    /// The engine counts the cells as it steps.
    pub async fn trace_while_async(
        &mut self,
        generations: u64,
        mut goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Vec<u64>> {
        let mut populations = Vec::new();
        let keep = |report: StepReport| {
            if populations.try_reserve(report.samples.len()).is_err() {
                bail!(Memory, "out of memory for the populations of so many generations");
            }
            for (_, counts) in &report.samples {
                populations.push(super::narrowed(counts[1..].iter().sum())?);
            }
            Ok(goes_on(report.generation))
        };
        self.run_while(generations, Some(NonZeroU64::MIN), keep).await?;
        Ok(populations)
    }

    /// Advances by `generations`, and gives the births and deaths of each. The engine counts them as
    /// it steps. It fails unless the universe was made with [`Options::activity`](crate::Options::activity).
    pub async fn activity_async(&mut self, generations: u64) -> Result<Vec<Activity>> {
        if !self.state_counts.counts_births {
            bail!(Argument, "births are counted only in a universe made with Options::activity");
        }
        let mut activities = Vec::new();
        let keep = |report: StepReport| {
            activities.extend(report.activities.into_iter().flatten());
            Ok(true)
        };
        self.run_while(generations, Some(NonZeroU64::MIN), keep).await?;
        Ok(activities)
    }

    /// Advances by `generations`, or less once `hook` says no, and waits for the device. The hook
    /// hears of every slice, and gets a sample of each new generation that is a multiple of `every`.
    pub(crate) async fn run_while(
        &mut self,
        generations: u64,
        every: Option<NonZeroU64>,
        mut hook: impl FnMut(StepReport) -> Result<bool>,
    ) -> Result<()> {
        self.check_generation_overflow(generations)?;
        // An earlier run may have been dropped, or have failed.
        if !self.driver.in_flight.is_empty() {
            self.driver.in_flight.abandon();
            self.state_counts.revision = None;
        }
        self.state_counts.resume(self.generation(), self.driver.revision());
        if every.is_some_and(|every| self.state_counts.needs_count(every)) {
            let counts = as_tallied(self.rule(), self.count().await?);
            self.state_counts.take_count(counts, self.driver.revision());
        }
        let target = self.generation() + generations;
        let mut goes_on = true;
        while goes_on && self.generation() < target {
            let most = target - self.generation();
            let started = self.start_slice(most, every).await;
            // After a failure, the slices before it are still reported.
            goes_on &= started.is_ok();
            let generation = self.generation();
            goes_on &= hook(StepReport { generation, ..StepReport::default() })?;
            while let Some(finished) = self.driver.next(goes_on && generation < target).await {
                goes_on &= hook(self.report_of(&finished?))?;
            }
            started?;
            yield_now().await;
        }
        Ok(())
    }

    /// [`Self::run_while`], in which the sample of each multiple of `of_states` tells all the states apart.
    /// Under a rule with a mixed kind, the run pauses there to count them.
    #[cfg(feature = "cli")]
    pub(crate) async fn run_counting_states(
        &mut self,
        generations: u64,
        (every, of_states): (Option<NonZeroU64>, Option<NonZeroU64>),
        mut hook: impl FnMut(StepReport) -> Result<bool>,
    ) -> Result<()> {
        let Some(of_states) = of_states.filter(|_| self.rule().has_mixed_kind()) else {
            return self.run_while(generations, every, hook).await;
        };
        self.check_generation_overflow(generations)?;
        let (target, mut goes_on) = (self.generation() + generations, true);
        while goes_on && self.generation() < target {
            let to_pause = of_states.get() - self.generation() % of_states;
            let mut held = StepReport::default();
            let hold_last = |report: StepReport| {
                match report.samples.last() {
                    Some((generation, _)) if *generation % of_states == 0 => held = report,
                    _ => goes_on &= hook(report)?,
                }
                Ok(goes_on)
            };
            self.run_while(to_pause.min(target - self.generation()), every, hold_last).await?;
            if let Some((_, counts)) = held.samples.last_mut() {
                *counts = self.count().await?;
                goes_on &= hook(held)?;
            }
        }
        Ok(())
    }

    pub(crate) fn check_generation_overflow(&self, generations: u64) -> Result<()> {
        let generation = self.generation();
        if generation.checked_add(generations).is_none() {
            bail!(Argument, "generation {generation} and {generations} more is beyond 2^64 - 1");
        }
        Ok(())
    }
}
