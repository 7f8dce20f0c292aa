//! Where the time went, for `run --profile`.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use web_time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Compile,
    Upload,
    Step,
    Halo,
    /// Finding the tiles to skip.
    Skip,
    Count,
    Readback,
}

/// The time spent in each phase. Clones share their totals, and the default records nothing.
#[derive(Clone, Debug, Default)]
pub struct Profile(Option<Arc<Mutex<[Duration; 7]>>>);

impl Profile {
    pub fn enabled() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    pub fn add(&self, phase: Phase, time: Duration) {
        if let Some(totals) = &self.0 {
            totals.lock().unwrap_or_else(PoisonError::into_inner)[phase as usize] += time;
        }
    }

    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = self.is_enabled().then(Instant::now);
        let result = work();
        self.add(phase, start.map_or(Duration::ZERO, |start| start.elapsed()));
        result
    }

    pub fn totals(&self) -> Vec<(&'static str, Duration)> {
        let totals =
            self.0.iter().flat_map(|totals| *totals.lock().unwrap_or_else(PoisonError::into_inner));
        let names = ["compile", "upload", "step", "halo", "skip", "count", "readback"];
        names.into_iter().zip(totals).collect()
    }
}
