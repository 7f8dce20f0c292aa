//! The time that pacing goes by. A test can put a clock of its own in its place.

use std::time::Duration;

pub(crate) use web_time::Instant;

#[cfg(test)]
thread_local! {
    /// The time on this thread, while a test sets it.
    pub(crate) static FAKE: std::cell::Cell<Option<Instant>> = const { std::cell::Cell::new(None) };
}

pub(crate) fn now() -> Instant {
    #[cfg(test)]
    if let Some(fake) = FAKE.get() {
        return fake;
    }
    Instant::now()
}

pub(crate) fn since(earlier: Instant) -> Duration {
    now().saturating_duration_since(earlier)
}
