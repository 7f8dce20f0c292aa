//! Whether the generations are running, when the next are due, and how fast they have been coming.
//! The frame rate plays no part in this.

use std::{num::NonZeroU64, time::Duration};

use crate::clock::{self, Instant};

/// A slow engine falls no further behind than this. At half of it, the run counts as flat out.
const LONGEST_LAG: Duration = Duration::from_millis(200);
/// The most slices a second, at a speed that the engine can keep up.
const MOST_TICKS: f64 = 120.0;
/// The shortest time over which the rate is measured.
const RATE_WINDOW: Duration = Duration::from_millis(900);
/// Counting every generation slows a run by about a fifth. A run that is flat out does so only at
/// its start: for this long, and for this many cell updates if they take longer.
const COUNTED_TIME: Duration = Duration::from_secs(1);
const COUNTED_UPDATES: u64 = 1 << 35;
/// HashLife's first step in a flat-out run, and the least time before it doubles.
const FIRST_LEAP: u64 = 256;
const LEAP_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunState {
    Paused,
    Running,
    /// The engine cannot keep up, so any time spent on views is lost to the generations.
    FlatOut,
}

#[derive(Default)]
pub(super) struct Playback {
    pub is_running: bool,
    pub is_flat_out: bool,
    /// While the clock runs, all steps that were due up to this time have been started.
    started_until: Option<Instant>,
    /// How many generations of an unfinished step have been started.
    pub partial_step: u64,
    /// Whether Undo should take the next generations back together with the last.
    pub continues_run: bool,
    /// Generations a second, or 0 if that is not known.
    pub rate: f64,
    /// When the present measurement of the rate began, and its generations so far.
    rate_window: Option<(Instant, u64)>,
    /// The time and the generation at which this run began to go flat out.
    flat_out_since: Option<(Instant, u64)>,
    /// While HashLife runs flat out: since when its steps have been of so many generations.
    pub leap: Option<(Instant, u64)>,
    /// Since when the engine has had slices to do, and for how long it had some before that.
    busy_since: Option<Instant>,
    busy_time: Duration,
}

impl Playback {
    /// Forgets the schedule and the rate of the run. Returns whether the clock was running.
    pub fn stop_clock(&mut self) -> bool {
        let Self { is_running, started_until, busy_since, busy_time, .. } = *self;
        *self = Self { is_running, busy_since, busy_time, ..Self::default() };
        started_until.is_some()
    }

    pub fn next_tick(&self, speed: f64) -> Option<Instant> {
        let interval = if speed.is_finite() { 1.0 / speed.min(MOST_TICKS) } else { 0.0 };
        self.started_until.map(|time| time + Duration::from_secs_f64(interval))
    }

    /// The most generations to start now, at `speed` steps a second of `step` generations each.
    pub fn generations_due(&mut self, speed: f64, step: u64) -> Option<u64> {
        let now = clock::now();
        let mut steps = u64::MAX;
        if !speed.is_finite() {
            self.started_until = Some(now);
            self.is_flat_out = true;
        } else if self.next_tick(speed).is_some_and(|tick| now < tick) {
            self.is_flat_out = false;
            return None;
        } else {
            let interval = Duration::from_secs_f64(1.0 / speed);
            let lag = self.started_until.map_or(interval, clock::since).min(interval + LONGEST_LAG);
            self.started_until = Some(now.checked_sub(lag).unwrap_or(now));
            self.is_flat_out = lag > interval + LONGEST_LAG / 2;
            steps = (lag.as_secs_f64() * speed).max(1.0) as u64;
        }
        // A slice may end anywhere, so it gets no more than the rest of a long step.
        self.partial_step %= step;
        Some(if step == 1 { steps } else { step - self.partial_step })
    }

    /// Notes that so many of the [generations that were due](Self::generations_due) have started.
    pub fn advance(&mut self, generations: u64, speed: f64, step: u64) {
        let total = self.partial_step.saturating_add(generations);
        self.partial_step = total % step;
        if let Some(time) = &mut self.started_until {
            *time += Duration::from_secs_f64((total / step) as f64 / speed);
        }
    }

    /// Counts `generations` that have just started towards the rate.
    pub fn measure_rate(&mut self, generations: u64) {
        if let Some((since, done)) = &mut self.rate_window {
            *done = done.saturating_add(generations);
            let time = clock::since(*since);
            if time < RATE_WINDOW {
                return;
            }
            self.rate = *done as f64 / time.as_secs_f64();
        }
        self.rate_window = Some((clock::now(), 0));
    }

    /// The generations between counts of the population, in a flat-out run of so many `cells`.
    pub fn flat_out_count_interval(&mut self, generation: u64, cells: u64) -> NonZeroU64 {
        let (began, first) = *self.flat_out_since.get_or_insert((clock::now(), generation));
        let counted_generations = (COUNTED_UPDATES / cells.max(1)).clamp(128, 2048);
        if clock::since(began) < COUNTED_TIME || generation - first < counted_generations {
            NonZeroU64::MIN
        } else {
            self.sparse_count_interval()
        }
    }

    /// The generations up to the end of HashLife's next step in a flat-out run. The step doubles as the
    /// engine's `longest` does, but slowly enough for the eye to follow.
    pub fn leap_from(&mut self, generation: u64, longest: u64) -> u64 {
        let (since, leap) = self.leap.get_or_insert((clock::now(), FIRST_LEAP));
        if longest < *leap {
            (*since, *leap) = (clock::now(), longest);
        } else if longest > *leap && clock::since(*since) > LEAP_TIME {
            (*since, *leap) = (clock::now(), 2 * *leap);
        }
        *leap - generation % *leap
    }

    /// An interval that gives up to 30 counts a second, which costs the run next to nothing.
    pub fn sparse_count_interval(&self) -> NonZeroU64 {
        let interval = ((self.rate / 30.0) as u64).clamp(256, 1 << 40).next_power_of_two();
        NonZeroU64::new(interval).unwrap_or(NonZeroU64::MAX)
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        self.busy_time += self.busy_since.map_or(Duration::ZERO, clock::since);
        self.busy_since = is_busy.then(clock::now);
    }

    /// How long the engine has been busy since this was last called.
    pub fn take_busy_time(&mut self) -> Duration {
        self.set_busy(self.busy_since.is_some());
        std::mem::take(&mut self.busy_time)
    }
}
