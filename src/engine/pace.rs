//! Decides how much work goes into a slice, and how much may be in flight.
//!
//! Short slices keep a window responsive, let Ctrl-C act soon, and stay far below the two seconds
//! after which Windows resets a busy GPU.
//!
//! The host hears of a finished slice late: Firefox reports on a timer of 100 ms, and a driver may
//! hold every thread until the display's next refresh. So the time that one slice seems to take
//! says little about the device. Instead, as a network's sender does, this measures the *rate* at
//! which work is reported over a whole round trip and the *lateness* of the reports, and keeps
//! enough in flight to last through the lateness.

use std::time::Duration;

use crate::clock::{self, Instant};

/// Cell updates that take a few milliseconds even on a software adapter.
pub(super) const INITIAL_WORK: f64 = (1 << 25) as f64;
const MIN_WORK: u64 = 1 << 18;
/// The most work, as the device's time, that is queued to cover lateness.
pub(super) const MAX_QUEUED_TIME: Duration = Duration::from_millis(300);
/// The factor by which one report may change the rate.
const MAX_RATE_CHANGE: f64 = 4.0;

/// The highest measurements in one round trip.
#[derive(Clone, Copy, Debug)]
struct Round {
    rate: f64,
    lateness: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The time that a slice should take.
    target: Duration,
    /// The work that a slice may have at most, whatever the rate.
    most_work: u64,
    /// The latest round is first. A round ends with the report of a slice that started within it.
    rounds: [Round; 4],
    round_began: Instant,
    /// All the work that has been reported, and when the last of it was.
    reported: u64,
    reported_at: Instant,
}

/// The state of the pace when a slice started.
#[derive(Clone, Copy, Debug)]
pub(super) struct SliceStart {
    pub time: Instant,
    rate: f64,
    /// The work that it was offered.
    work: u64,
    reported: u64,
    /// The start of the stretch over which the slice measures the rate.
    since: Instant,
}

impl Pace {
    pub fn new(target: Duration) -> Self {
        let round = Round { rate: INITIAL_WORK / target.as_secs_f64(), lateness: Duration::ZERO };
        let now = clock::now();
        Self {
            target,
            most_work: u64::MAX,
            rounds: [round; 4],
            round_began: now,
            reported: 0,
            reported_at: now,
        }
    }

    /// Makes the pace for a run that has no window to keep responsive.
    pub fn headless() -> Self {
        Self::new(Duration::from_millis(60))
    }

    #[cfg(feature = "window")]
    pub fn aim_at(&mut self, target: Duration) {
        self.target = target;
    }

    /// Keeps slices within [a device's bound](super::Device::most_work).
    pub fn limit_work(&mut self, most_work: u64) {
        self.most_work = most_work;
    }

    /// The cell updates a second. A wait can only lower a measurement, so the highest one counts.
    pub fn rate(&self) -> f64 {
        self.rounds[0].rate.max(self.rounds[1].rate)
    }

    /// About how long so many cell `updates` would take with no tile asleep. A device that skips tiles
    /// bounds its slices to what it can do in an eighth of a second.
    #[cfg(feature = "window")]
    pub fn dense_time(&self, updates: f64) -> Duration {
        let rate = self.rate().min(8.0 * self.most_work as f64);
        Duration::try_from_secs_f64(updates / rate).unwrap_or(Duration::MAX)
    }

    /// The cell updates that the next slice should have.
    pub fn work(&self) -> u64 {
        ((self.rate() * self.target.as_secs_f64()) as u64).min(self.most_work).max(MIN_WORK)
    }

    /// How late the reports have been in every recent round.
    #[cfg(feature = "window")]
    pub fn delay(&self) -> Duration {
        self.rounds.iter().map(|round| round.lateness).min().unwrap_or_default()
    }

    /// How late any recent report has been.
    fn lateness(&self) -> Duration {
        self.rounds.iter().map(|round| round.lateness).max().unwrap_or_default()
    }

    /// How long the work in flight should last: two slices, and more if reports come late.
    pub fn horizon(&self) -> Duration {
        // While more work gives a higher rate, the device is still idle for part of the time.
        let is_growing = self.rate() > 1.2 * self.rounds[2].rate.max(self.rounds[3].rate);
        let cover = self.lateness().mul_f64(if is_growing { 3.0 } else { 1.25 });
        2 * self.target + cover.min(MAX_QUEUED_TIME)
    }

    /// The most cell updates to have in flight, where the latest slice had `slice` of them. That
    /// is more than was asked for if the work could not be cut so fine.
    pub(super) fn budget(&self, slice: u64) -> u64 {
        let excess = 2.0 * slice.saturating_sub(self.work()) as f64;
        (self.work() as f64 * self.horizon().div_duration_f64(self.target) + excess) as u64
    }

    /// Notes that a slice starts now. With nothing in flight, the time since the last report was idle.
    pub(super) fn begin_slice(&self, is_idle: bool) -> SliceStart {
        let time = clock::now();
        let since = if is_idle { time } else { self.reported_at };
        SliceStart { time, rate: self.rate(), work: self.work(), reported: self.reported, since }
    }

    /// Learns from the report, just now, that a slice of `work` has finished.
    pub(super) fn observe(&mut self, start: SliceStart, work: u64) {
        let known = self.rate();
        let silence = clock::since(self.reported_at.max(start.time));
        let expected = Duration::try_from_secs_f64(work as f64 / known).unwrap_or(Duration::MAX);
        let lateness = silence.saturating_sub(expected);
        self.reported = self.reported.wrapping_add(work);
        self.reported_at = clock::now();

        let stretch = clock::since(start.since);
        let done = self.reported.wrapping_sub(start.reported);
        let measured = done as f64 / stretch.as_secs_f64().max(1e-6);
        // One slow slice may only have waited for a shader to compile.
        let mut rate =
            measured.min(start.rate * MAX_RATE_CHANGE).max(known / MAX_RATE_CHANGE).max(1.0);
        let was_small = work < start.work / 2;
        if stretch > 2 * (self.target + MAX_QUEUED_TIME) {
            // No report is as late as that: the device has become slower.
            self.limit_to(rate);
        } else if was_small {
            rate = rate.max(known);
        }

        if start.time >= self.round_began {
            self.rounds.rotate_right(1);
            self.rounds[0] = Round { rate, lateness };
            self.round_began = self.reported_at;
        } else {
            let round = &mut self.rounds[0];
            round.rate = round.rate.max(rate);
            round.lateness = round.lateness.max(lateness);
        }
    }

    /// Looking at cells is over too soon to be measured where reports come late. There, this takes
    /// its rate from that of `stepping` them on the same device.
    #[cfg(feature = "window")]
    pub fn learn_from(&mut self, stepping: &Self) {
        /// A look at a cell takes at most about as long as so many updates.
        const UPDATES_PER_LOOK: f64 = 16.0;
        if stepping.lateness() > 2 * self.target {
            self.rounds[0].rate = self.rounds[0].rate.max(stepping.rate() / UPDATES_PER_LOOK);
        }
    }

    fn limit_to(&mut self, rate: f64) {
        for round in &mut self.rounds {
            round.rate = round.rate.min(rate);
        }
    }

    /// Starts again after a change that can make the same work far slower.
    pub fn forget(&mut self) {
        self.limit_to(INITIAL_WORK / self.target.as_secs_f64());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Duration = Duration::from_millis(20);

    /// Runs one slice at a time on a device of that `rate`. Returns the seconds that the next would take.
    fn run(pace: &mut Pace, rate: f64, slices: u32) -> f64 {
        for _ in 0..slices {
            let (start, work) = (pace.begin_slice(true), pace.work());
            clock::FAKE.set(Some(clock::now() + Duration::from_secs_f64(work as f64 / rate)));
            pace.observe(start, work);
        }
        pace.work() as f64 / rate
    }

    fn fresh() -> Pace {
        clock::FAKE.set(Some(Instant::now()));
        Pace::new(TARGET)
    }

    #[test]
    fn slices_approach_the_target_on_slow_and_fast_devices() {
        for rate in [1e8, 1e10, 3e13] {
            let seconds = run(&mut fresh(), rate, 12);
            assert!((seconds - 0.020).abs() < 0.001, "{rate}: {seconds}");
        }
    }

    #[test]
    fn one_stall_shrinks_slices_little_and_a_slower_device_shrinks_them_soon() {
        let mut pace = fresh();
        run(&mut pace, 1e12, 12);
        run(&mut pace, 1e10, 1);
        assert!(run(&mut pace, 1e12, 0) >= 0.0049, "{pace:?}");
        assert!(run(&mut pace, 1e12, 3) > 0.019, "{pace:?}");
        assert!(run(&mut pace, 1e10, 8) < 0.021, "{pace:?}");
    }

    #[test]
    fn slices_stay_short_when_two_are_reported_together() {
        let (mut pace, rate) = (fresh(), 1e9);
        for _ in 0..12 {
            let (starts, work) = ([pace.begin_slice(true), pace.begin_slice(false)], pace.work());
            clock::FAKE.set(Some(clock::now() + Duration::from_secs_f64(2.0 * work as f64 / rate)));
            for start in starts {
                pace.observe(start, work);
            }
        }
        assert!((0.010..0.021).contains(&run(&mut pace, rate, 0)), "{pace:?}");
    }
}
