//! The slices that a device is working on: enough that it is never idle, and no more.

use std::{
    collections::VecDeque,
    future::poll_fn,
    task::{Context, Poll},
};

use super::{
    Engine, Pace, Pending, Request, Tally,
    pace::{MAX_QUEUED_TIME, SliceStart},
};
use crate::{Result, clock, progress::yield_now};

const MOST_SLICES: usize = 64;

struct Started<T> {
    start: SliceStart,
    work: u64,
    finished: Pending<T>,
}

/// Slices that have started and are not yet known to be done, the oldest first. Each ends with a `T`.
pub(crate) struct InFlight<T> {
    pub pace: Pace,
    slices: VecDeque<Started<T>>,
}

impl<T> InFlight<T> {
    pub fn new(pace: Pace) -> Self {
        Self { pace, slices: VecDeque::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.slices.is_empty()
    }

    /// Whether another slice should start. One may always wait behind the one that is running.
    pub fn can_submit(&self) -> bool {
        if self.slices.len() < 2 {
            return true;
        }
        let work =
            self.slices.iter().fold(self.pace.work(), |sum, slice| sum.saturating_add(slice.work));
        let is_overdue = clock::since(self.slices[0].start.time) > MAX_QUEUED_TIME;
        let budget = self.pace.budget(self.slices[self.slices.len() - 1].work);
        work <= budget && self.slices.len() < MOST_SLICES && !is_overdue
    }

    /// About how long other work that is sent to the device now would take to be reported, if it
    /// took no time itself.
    #[cfg(feature = "window")]
    pub fn backlog(&self) -> std::time::Duration {
        let work: f64 = self.slices.iter().map(|slice| slice.work as f64).sum();
        let queued = std::time::Duration::try_from_secs_f64(work / self.pace.rate());
        queued.unwrap_or_default().saturating_add(self.pace.delay())
    }

    /// Has `begin` start a slice of about the work that it is given. It returns the work that it
    /// did start, and its end.
    pub fn start(&mut self, begin: impl FnOnce(u64) -> Result<(u64, Pending<T>)>) -> Result<()> {
        let start = self.pace.begin_slice(self.is_empty());
        let (work, finished) = begin(self.pace.work())?;
        self.slices.push_back(Started { start, work, finished });
        Ok(())
    }

    /// Starts a slice of stepping, with the work that the pace allows in place of the request's.
    /// Returns its generations. `finish` makes its result of its tallies and generations.
    pub fn advance(
        &mut self,
        engine: &mut dyn Engine,
        request: Request,
        finish: impl FnOnce(Vec<Tally>, u64) -> T + Send + 'static,
    ) -> Result<u64> {
        self.pace.limit_work(engine.device().most_work(request.most));
        let mut generations = 0;
        self.start(|work| {
            let slice = engine.advance(Request { work, ..request })?;
            generations = slice.generations;
            let finished = async move { Ok(finish(slice.finished.await?, slice.generations)) };
            Ok((slice.work, Box::pin(finished)))
        })?;
        Ok(generations)
    }

    /// The result of the oldest slice. With none in flight it is pending, and wakes nobody.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Result<T>> {
        let Some(oldest) = self.slices.front_mut() else { return Poll::Pending };
        let result = std::task::ready!(oldest.finished.as_mut().poll(context));
        self.pace.observe(oldest.start, oldest.work);
        self.slices.pop_front();
        Poll::Ready(result)
    }

    /// The result of the oldest slice, or `None` if it has yet to finish and need not be waited
    /// for: there is room, and the caller `has_more` to start.
    pub async fn next(&mut self, has_more: bool) -> Option<Result<T>> {
        poll_fn(|context| match self.poll_next(context) {
            Poll::Pending if self.is_empty() || has_more && self.can_submit() => Poll::Ready(None),
            polled => polled.map(Some),
        })
        .await
    }

    /// Stops listening for the slices in flight. The device still does them.
    pub fn abandon(&mut self) {
        self.slices.clear();
    }
}

/// Advances `engine` by `generations`, and waits for it. Unlike the driver, this never changes the
/// engine or tunes it, so it serves those who measure one.
pub(crate) async fn run(engine: &mut dyn Engine, pace: &mut Pace, generations: u64) -> Result<()> {
    let mut in_flight = InFlight::new(*pace);
    let mut generation = 0;
    while generation < generations {
        let request =
            Request { generation, most: generations - generation, work: 0, schedule: None };
        if !engine.device().is_ready(request) {
            engine.device().prepare(request).await?;
        }
        generation += in_flight.advance(engine, request, |_, _| ())?;
        while let Some(result) = in_flight.next(generation < generations).await {
            result?;
        }
        yield_now().await;
    }
    *pace = in_flight.pace;
    Ok(())
}
