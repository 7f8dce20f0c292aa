//! Sizes slices of work so that each takes about the same short time on any device.
//!
//! Short slices keep a window responsive, let Ctrl-C act soon, and stay far below the two seconds
//! after which Windows resets a busy GPU.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    work: u64,
    target: Duration,
    /// The work and the time of the last slice.
    previous: (u64, Duration),
}

impl Pace {
    /// A few milliseconds even for a software adapter.
    const CAUTIOUS: u64 = 1 << 25;
    const LEAST: u64 = 1 << 18;

    pub fn new(target: Duration) -> Self {
        Self { work: Self::CAUTIOUS, target, previous: (0, Duration::ZERO) }
    }

    /// For when nobody is watching.
    pub fn headless() -> Self {
        Self::new(Duration::from_millis(60))
    }

    pub fn aim_at(&mut self, target: Duration) {
        self.target = target;
    }

    /// Cell updates for the next slice.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Learns from a slice of `work` that took `time`.
    pub fn observe(&mut self, work: u64, time: Duration) {
        let target = self.target.as_secs_f64();
        let fitting = |work: u64, time: Duration| {
            (work as f64 * target / time.as_secs_f64().max(1e-6)) as u64
        };
        let (previous_work, previous_time) = self.previous;
        self.previous = (work, time);
        if time > self.target {
            // One slow slice may only have waited for a shader to compile.
            self.work = fitting(work, time).clamp(self.work / 4, self.work).max(Self::LEAST);
        } else {
            // A slice can seem to take no time, if it ran while the host was held up in its wait
            // for the one before. The two together cannot.
            let by_both = fitting(work.saturating_add(previous_work), time + previous_time);
            let grown = fitting(work, time).min(by_both).min(work.saturating_mul(4));
            self.work = self.work.max(grown);
        }
    }

    /// Starts again after a change that can make the same work far slower.
    pub fn forget(&mut self) {
        self.work = self.work.min(Self::CAUTIOUS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_approach_the_target_on_slow_and_fast_devices() {
        for rate in [1e8, 1e10, 3e13] {
            let mut pace = Pace::new(Duration::from_millis(20));
            for _ in 0..12 {
                pace.observe(pace.work(), Duration::from_secs_f64(pace.work() as f64 / rate));
            }
            assert!((pace.work() as f64 / rate - 0.020).abs() < 0.001, "{rate}: {pace:?}");
        }
    }

    #[test]
    fn slices_stay_short_when_two_are_reported_together() {
        let rate = 1e9;
        let mut pace = Pace::new(Duration::from_millis(20));
        for _ in 0..12 {
            let work = pace.work();
            pace.observe(work, Duration::from_secs_f64(2.0 * work as f64 / rate));
            pace.observe(work, Duration::ZERO);
        }
        assert!((0.010..0.021).contains(&(pace.work() as f64 / rate)), "{pace:?}");
    }
}
