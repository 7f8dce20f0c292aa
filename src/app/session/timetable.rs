//! When steps are due, and how fast the generations have been coming. The frame rate plays no part.

use std::{num::NonZeroU64, time::Duration};

use crate::clock::{self, Instant};

/// A slow engine does not run up a longer debt than this. Half of it means that it is behind.
const LONGEST_DEBT: Duration = Duration::from_millis(200);
/// The most slices a second, at a speed that the engine can keep up.
const MOST_TICKS: f64 = 120.0;
/// The least time over which the rate is measured.
const STRETCH: Duration = Duration::from_millis(900);
/// Counting every generation slows a run by about a fifth. One that is going as fast as it can does
/// so only at its start: for this long, and for this many cell updates if they take longer.
const COUNTED_TIME: Duration = Duration::from_secs(1);
const COUNTED_UPDATES: u64 = 1 << 35;

pub(super) struct Timetable {
    /// While running: the time up to which the generations have been paid.
    paid: Option<Instant>,
    /// Whether the next generations belong to the same run, for Undo.
    continues: bool,
    /// The start of the stretch over which the rate is being measured, and its generations so far.
    stretch: Option<(Instant, u64)>,
    /// The time and the generation at which this run began to go as fast as it can.
    race: Option<(Instant, u64)>,
    /// Since when the engine has had slices in hand, and how long it had them before that.
    busy_since: Option<Instant>,
    busy: Duration,
}

impl Timetable {
    pub fn new() -> Self {
        Self {
            paid: None,
            continues: false,
            stretch: None,
            race: None,
            busy_since: None,
            busy: Duration::ZERO,
        }
    }

    /// What runs next is a new run.
    pub fn interrupt(&mut self) {
        self.continues = false;
    }

    /// Whether the generations that have just started join those before them.
    pub fn joins(&mut self) -> bool {
        std::mem::replace(&mut self.continues, true)
    }

    /// Returns whether it was running.
    pub fn stop(&mut self) -> bool {
        self.stretch = None;
        self.race = None;
        self.continues = false;
        self.paid.take().is_some()
    }

    pub fn next_tick(&self, speed: f64) -> Option<Instant> {
        let interval = if speed.is_finite() { 1.0 / speed.min(MOST_TICKS) } else { 0.0 };
        self.paid.map(|paid| paid + Duration::from_secs_f64(interval))
    }

    /// The steps that are due, and whether they have been for some time.
    pub fn owed(&mut self, speed: f64) -> (u64, bool) {
        let now = clock::now();
        if !speed.is_finite() {
            self.paid = Some(now);
            return (u64::MAX, true);
        }
        if self.next_tick(speed).is_some_and(|tick| now < tick) {
            return (0, false);
        }
        let interval = Duration::from_secs_f64(1.0 / speed);
        let debt = self.paid.map_or(interval, clock::since).min(interval + LONGEST_DEBT);
        self.paid = Some(now.checked_sub(debt).unwrap_or(now));
        let owed = (debt.as_secs_f64() * speed).max(1.0) as u64;
        (owed, debt > interval + LONGEST_DEBT / 2)
    }

    pub fn pay(&mut self, steps: u64, speed: f64) {
        self.paid = self.paid.map(|paid| paid + Duration::from_secs_f64(steps as f64 / speed));
    }

    /// Notes that `generations` have started. Returns the rate if it has just been measured.
    pub fn measure(&mut self, generations: u64) -> Option<f64> {
        let Some((since, done)) = &mut self.stretch else {
            self.stretch = Some((clock::now(), 0));
            return None;
        };
        *done += generations;
        let time = clock::since(*since);
        let rate = *done as f64 / time.as_secs_f64();
        if time < STRETCH {
            return None;
        }
        self.stretch = Some((clock::now(), 0));
        Some(rate)
    }

    /// The generations between counts, for a run of so many `cells` that is going as fast as it can.
    /// It has reached `generation`, at `rate` generations a second.
    pub fn racing_interval(&mut self, generation: u64, cells: u64, rate: f64) -> NonZeroU64 {
        let (began, first) = *self.race.get_or_insert((clock::now(), generation));
        let counted_generations = (COUNTED_UPDATES / cells.max(1)).clamp(128, 2048);
        if clock::since(began) < COUNTED_TIME || generation - first < counted_generations {
            NonZeroU64::MIN
        } else {
            sparse_interval(rate)
        }
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        self.busy += self.busy_since.map_or(Duration::ZERO, clock::since);
        self.busy_since = is_busy.then(clock::now);
    }

    /// How long the engine has been busy since this was last called.
    pub fn take_busy_time(&mut self) -> Duration {
        self.set_busy(self.busy_since.is_some());
        std::mem::take(&mut self.busy)
    }
}

/// The generations between counts that cost a run at `rate` next to nothing: up to 30 a second.
pub(super) fn sparse_interval(rate: f64) -> NonZeroU64 {
    let interval = ((rate / 30.0) as u64).clamp(256, 1 << 40).next_power_of_two();
    NonZeroU64::new(interval).unwrap_or(NonZeroU64::MAX)
}
