//! Advancing a universe while someone watches.

use std::{num::NonZeroU64, time::Duration};

use web_time::Instant;

use super::{Sample, Universe};
use crate::{
    Result,
    engine::{self, Course, Engine, Moment},
    error::bail,
};

/// Time spent stepping after which measuring the kernels is worth the delay.
pub(super) const LONG_RUN: Duration = Duration::from_secs(30);

/// How a run stands, each time that a slice has started or finished.
pub(crate) struct News<'a> {
    pub engine: &'a dyn Engine,
    pub generation: u64,
    /// Those that have come since the last news, in order.
    pub samples: Vec<Sample>,
}

impl Universe {
    /// Advances by `generations`, or less once `hook` says no. It hears of every slice, and gets a
    /// sample of each new generation that is a multiple of `every`.
    pub(crate) async fn run_while(
        &mut self,
        generations: u64,
        every: Option<NonZeroU64>,
        mut hook: impl FnMut(News<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let began = Instant::now();
        let watch = every.map(|every| self.recorder.watch(every));
        self.recorder.resume(self.generation(), self.engine.revision());
        if watch.is_some_and(|watch| self.recorder.needs_census(watch)) {
            let counts = self.census().await?;
            self.recorder.take_census(counts);
        }
        let course = Course { target: self.generation() + generations, watch };
        let telling = |Moment { engine, generation, tallies }: Moment<'_>| {
            self.recorder.revision = Some(engine.revision());
            let samples = tallies.iter().filter_map(|tally| self.recorder.record(tally, watch?));
            hook(News { engine, generation, samples: samples.collect() })
        };
        let generation = &mut self.contents.generation;
        let result =
            engine::run_while(self.engine.as_mut(), &mut self.pace, generation, course, telling)
                .await;
        self.until_tuning = self.until_tuning.map(|time| time.saturating_sub(began.elapsed()));
        result
    }

    /// The same, with a pause to measure the kernels when that is due.
    pub(crate) async fn step_while(
        &mut self,
        generations: u64,
        every: Option<NonZeroU64>,
        mut hook: impl FnMut(News<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let target = self.generation() + generations;
        let mut goes_on = true;
        while self.generation() < target && goes_on {
            if self.wants_tuning() {
                self.engine.tune().await?;
            }
            let began = Instant::now();
            let until_tuning = self.until_tuning;
            let pausing = |news: News<'_>| {
                goes_on &= hook(news)?;
                Ok(goes_on && until_tuning.is_none_or(|time| began.elapsed() < time))
            };
            self.run_while(target - self.generation(), every, pausing).await?;
        }
        Ok(())
    }

    /// Whether now is the time to measure the kernels. It says so only once.
    pub(crate) fn wants_tuning(&mut self) -> bool {
        self.until_tuning.take_if(|time| time.is_zero()).is_some() && self.engine.is_untuned()
    }

    pub(crate) fn check_room(&self, generations: u64) -> Result<()> {
        if self.generation().checked_add(generations).is_none() {
            bail!(
                Argument,
                "generation {} and {generations} more is beyond 2^64 - 1",
                self.generation()
            );
        }
        Ok(())
    }
}
