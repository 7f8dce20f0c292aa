//! Advancing a universe while someone watches.

use std::time::Duration;

use web_time::Instant;

use super::Universe;
use crate::{
    Result,
    engine::{self, Moment},
    error::bail,
};

/// Time spent stepping after which measuring the kernels is worth the delay.
const LONG_RUN: Duration = Duration::from_secs(30);

impl Universe {
    /// Advances by `generations`, or less once `hook` says no. It hears of every slice.
    pub(crate) async fn run_while(
        &mut self,
        generations: u64,
        hook: impl FnMut(Moment<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let target = self.generation() + generations;
        let began = Instant::now();
        let generation = &mut self.contents.generation;
        let result =
            engine::run_while(self.engine.as_mut(), &mut self.pace, generation, target, hook).await;
        self.busy += began.elapsed();
        result
    }

    /// The same, with a pause to measure the kernels when that is due.
    pub(crate) async fn step_while(
        &mut self,
        generations: u64,
        mut hook: impl FnMut(Moment<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let target = self.generation() + generations;
        let mut goes_on = true;
        while self.generation() < target && goes_on {
            if self.wants_tuning() {
                self.engine.tune().await?;
            }
            let began = Instant::now();
            let until_tuning = (!self.has_tuned).then(|| LONG_RUN.saturating_sub(self.busy));
            let pausing = |moment: Moment<'_>| {
                goes_on &= hook(moment)?;
                Ok(goes_on && until_tuning.is_none_or(|time| began.elapsed() < time))
            };
            self.run_while(target - self.generation(), pausing).await?;
        }
        Ok(())
    }

    /// Whether now is the time to measure the kernels. It says so only once.
    pub(crate) fn wants_tuning(&mut self) -> bool {
        if self.has_tuned || self.busy < LONG_RUN {
            return false;
        }
        self.has_tuned = true;
        self.engine.is_untuned()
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
