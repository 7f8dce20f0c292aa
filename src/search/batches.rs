//! Keeps a GPU busy with the next batch of soups while the host finishes the last.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use crate::{
    Result,
    engine::{
        Pending,
        gpu::search::{GpuSearch, Report},
    },
};

/// A batch should take about so long, since systems reset a GPU that is busy for two seconds.
const BATCH_TIME: Duration = Duration::from_millis(200);

pub(super) struct Batches {
    pub gpu: GpuSearch,
    /// The soups in the next batch.
    length: u64,
    /// The batch that is on the GPU: its numbers, when it was started, and its reports.
    started: Option<(Range<u64>, Instant, Pending<Vec<Report>>)>,
}

impl Batches {
    pub fn new(gpu: GpuSearch) -> Self {
        Self { gpu, length: 8, started: None }
    }

    fn start(&mut self, numbers: Range<u64>) -> (Range<u64>, Instant, Pending<Vec<Report>>) {
        let some = numbers.start..numbers.end.min(numbers.start.saturating_add(self.length));
        (some.clone(), Instant::now(), self.gpu.start(some))
    }

    /// Waits for the reports of the first of some `numbers`, and starts the next.
    pub fn next(&mut self, numbers: Range<u64>) -> Result<Vec<Report>> {
        let started = self
            .started
            .take()
            .filter(|(some, ..)| some.start == numbers.start && some.end <= numbers.end);
        let (some, began, reports) = started.unwrap_or_else(|| self.start(numbers.clone()));
        let reports = pollster::block_on(reports)?;
        let gain = BATCH_TIME.div_duration_f64(began.elapsed()).min(2.0);
        self.length = ((self.length as f64 * gain) as u64).clamp(8, GpuSearch::MOST_SOUPS);
        if some.end < numbers.end {
            self.started = Some(self.start(some.end..numbers.end));
        }
        Ok(reports)
    }
}
