//! Advancing a universe while someone watches.

use std::{
    num::NonZeroU64,
    task::{Context, Poll},
    time::Duration,
};

use super::{Activity, Sample, Universe};
use crate::{
    Result, clock,
    engine::{Description, Request, Tally, TallySchedule},
    error::bail,
    format::Contents,
    progress::give_way,
};

/// Time spent stepping after which measuring the kernels is worth the delay.
pub(super) const LONG_RUN: Duration = Duration::from_secs(30);

/// How a run stands, each time that a slice has started or finished.
#[derive(Default)]
pub(crate) struct News {
    /// The last one that has been started.
    pub generation: u64,
    /// Those that have come since the last news, in order.
    pub samples: Vec<Sample>,
    /// One for each sample. It is known if the options asked for it.
    pub activities: Vec<Option<Activity>>,
}

/// What a slice brings back, and what it was asked to count.
pub(crate) struct Counted {
    tallies: Vec<Tally>,
    schedule: Option<TallySchedule>,
}

impl Universe {
    /// Must come before each [`Self::start_slice`], with the same arguments. Returns whether it has
    /// changed to another engine or kernel.
    pub(crate) async fn prepare(&mut self, most: u64, every: Option<NonZeroU64>) -> Result<bool> {
        let schedule = every.map(|every| self.recorder.schedule(every));
        let request = Request { generation: self.generation(), most, work: 0, schedule };
        if self.engine.is_ready(request) {
            return Ok(false);
        }
        let (before, revision) = (self.engine.describe().text, self.engine.revision());
        let mut result = self.engine.prepare(request).await;
        if let (Err(error), Some(options)) = (&result, &self.fallback) {
            let Contents { size, rule, .. } = self.contents;
            result = options.rescue(&mut self.engine, size, rule, error.clone()).await;
        }
        // The cells are the same, wherever they are now.
        if self.recorder.revision == Some(revision) {
            self.recorder.revision = Some(self.engine.revision());
        }
        let Description { kind, adapter, text, .. } = self.engine.describe();
        self.kind = kind;
        self.adapter = adapter;
        let has_changed = text != before;
        if has_changed {
            log::info!("from generation {} on, the engine is {text}", self.generation());
            self.flight.pace.forget();
        }
        result.map(|()| has_changed)
    }

    /// Measures the kernels, and changes to the fastest.
    pub(crate) async fn tune(&mut self) -> Result<()> {
        self.flight.pace.forget();
        self.engine.tune().await
    }

    /// Starts a slice of at most `most` generations, which counts each multiple of `every`.
    pub(crate) fn start_slice(&mut self, most: u64, every: Option<NonZeroU64>) -> Result<()> {
        if self.flight.is_empty() {
            self.recorder.resume(self.generation(), self.engine.revision());
        }
        let schedule = every.map(|every| self.recorder.schedule(every));
        let generation = &mut self.contents.generation;
        self.flight.pace.allow(self.engine.most_work(most));
        self.flight.start(|work| {
            let slice =
                self.engine.advance(Request { generation: *generation, most, work, schedule })?;
            *generation += slice.generations;
            let counted = async move { Ok(Counted { tallies: slice.finished.await?, schedule }) };
            Ok((slice.work, Box::pin(counted)))
        })?;
        self.recorder.revision = Some(self.engine.revision());
        Ok(())
    }

    /// The samples of the oldest slice in flight, once it has finished.
    pub(crate) fn poll_samples(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<Sample>>> {
        self.flight.poll_next(context).map_ok(|counted| self.news_of(&counted).samples)
    }

    fn news_of(&mut self, Counted { tallies, schedule }: &Counted) -> News {
        let (samples, activities) =
            tallies.iter().filter_map(|tally| self.recorder.record(tally, (*schedule)?)).unzip();
        News { generation: self.generation(), samples, activities }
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
        self.step_watching(generations, None, |news| Ok(goes_on(news.generation))).await
    }

    /// Advances as [`Self::step_while_async`] does, and gives the population after each generation.
    /// The engine counts the cells as it steps.
    pub async fn trace_while_async(
        &mut self,
        generations: u64,
        mut goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Vec<u64>> {
        let mut populations = Vec::new();
        let keep = |news: News| {
            if populations.try_reserve(news.samples.len()).is_err() {
                bail!(Memory, "out of memory for the populations of so many generations");
            }
            let population = |(_, counts): &Sample| counts[1..].iter().sum::<u64>();
            populations.extend(news.samples.iter().map(population));
            Ok(goes_on(news.generation))
        };
        self.step_watching(generations, Some(NonZeroU64::MIN), keep).await?;
        Ok(populations)
    }

    /// Advances by `generations`, and gives the births and deaths of each. The engine counts them as
    /// it steps. It fails unless the universe was made with [`Options::activity`](crate::Options::activity).
    pub async fn activity_async(&mut self, generations: u64) -> Result<Vec<Activity>> {
        if !self.recorder.counts_births {
            bail!(Argument, "births are counted only in a universe made with Options::activity");
        }
        let mut activities = Vec::new();
        let keep = |news: News| {
            activities.extend(news.activities.into_iter().flatten());
            Ok(true)
        };
        self.step_watching(generations, Some(NonZeroU64::MIN), keep).await?;
        Ok(activities)
    }

    /// Advances by `generations`, or less once `hook` says no, and waits for the device. The hook
    /// hears of every slice, and gets a sample of each new generation that is a multiple of `every`.
    pub(crate) async fn run_while(
        &mut self,
        generations: u64,
        every: Option<NonZeroU64>,
        mut hook: impl FnMut(News) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let began = clock::now();
        // An earlier run may have been dropped, or have failed.
        if !self.flight.is_empty() {
            self.flight.abandon();
            self.recorder.revision = None;
        }
        self.recorder.resume(self.generation(), self.engine.revision());
        if every.is_some_and(|every| self.recorder.needs_count(self.recorder.schedule(every))) {
            let counts = self.count().await?;
            self.recorder.take_count(counts, self.engine.revision());
        }
        let target = self.generation() + generations;
        let mut goes_on = true;
        while goes_on && self.generation() < target {
            let most = target - self.generation();
            let prepared = self.prepare(most, every).await;
            let started = prepared.and_then(|_| self.start_slice(most, every));
            // After a failure, the slices before it are still reported.
            goes_on &= started.is_ok();
            let generation = self.generation();
            goes_on &= hook(News { generation, ..News::default() })?;
            while let Some(counted) = self.flight.next(goes_on && generation < target).await {
                goes_on &= hook(self.news_of(&counted?))?;
            }
            started?;
            give_way().await;
        }
        self.count_time(clock::since(began));
        Ok(())
    }

    /// Notes some `time` spent stepping, which brings the measuring of the kernels nearer.
    pub(crate) fn count_time(&mut self, time: Duration) {
        self.until_tuning = self.until_tuning.map(|left| left.saturating_sub(time));
    }

    /// The same, with a pause to measure the kernels when that is due.
    pub(crate) async fn step_watching(
        &mut self,
        generations: u64,
        every: Option<NonZeroU64>,
        mut hook: impl FnMut(News) -> Result<bool>,
    ) -> Result<()> {
        self.check_room(generations)?;
        let target = self.generation() + generations;
        let mut goes_on = true;
        while self.generation() < target && goes_on {
            if self.wants_tuning() {
                self.tune().await?;
            }
            let began = clock::now();
            let until_tuning = self.until_tuning;
            let pausing = |news: News| {
                goes_on &= hook(news)?;
                Ok(goes_on && until_tuning.is_none_or(|time| clock::since(began) < time))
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
