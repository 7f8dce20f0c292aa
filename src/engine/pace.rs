//! Sizes slices of work so that each takes about the same short time on any device.
//!
//! Short slices keep a window responsive, let Ctrl-C act soon, and stay far below the two seconds
//! after which Windows resets a busy GPU.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    work: u64,
    target: Duration,
}

impl Pace {
    /// A few milliseconds even for a software adapter.
    const CAUTIOUS: u64 = 1 << 25;
    const LEAST: u64 = 1 << 18;

    pub fn new(target: Duration) -> Self {
        Self { work: Self::CAUTIOUS, target }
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
        let fitting =
            (work as f64 * self.target.as_secs_f64() / time.as_secs_f64().max(1e-6)) as u64;
        if time > self.target {
            // One slow slice may only have waited for a shader to compile.
            self.work = fitting.clamp(self.work / 4, self.work).max(Self::LEAST);
        } else {
            self.work = fitting.min(work.saturating_mul(4)).max(self.work);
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
}
