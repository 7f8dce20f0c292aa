//! Chooses the length of each step. A longer one lets larger nodes use their results, but the cells can
//! be seen and saved only between two steps.

use std::time::Duration;

/// A run starts with steps of 2^this generations, which take a leaf as far as it can go.
const FIRST: u32 = 4;
/// A step that takes less than so many slices is always doubled.
const QUICK_SLICES: u32 = 16;
/// A step is given up once it takes so many slices, and so many times as long as the one before.
const SLOW: (u32, u32) = (400, 8);
/// After a doubling that did not pay, so many steps pass before it is tried again.
const PATIENCE: u32 = 4;

pub struct Strides {
    /// The longest step to try is of 2^this generations.
    pub longest: u32,
    /// The time that has gone into the step in progress.
    pub time: Duration,
    /// The length and the time of the last step.
    last: (u32, Duration),
    steps_to_wait: u32,
}

impl Strides {
    pub fn new() -> Self {
        Self { longest: FIRST, time: Duration::ZERO, last: (0, Duration::ZERO), steps_to_wait: 0 }
    }

    /// The length of the next step of a run that has `left` generations. Short steps come first, so that
    /// the rest is always a multiple of the step.
    pub fn next(&self, left: u64) -> u32 {
        self.longest.min(left.trailing_zeros())
    }

    pub fn is_too_slow(&self, slice: Duration) -> bool {
        self.time > (SLOW.0 * slice).max(SLOW.1 * self.last.1)
    }

    /// Notes that a step of this `length` has been given up.
    pub fn shorten(&mut self, length: u32) {
        self.longest = length.saturating_sub(2);
        self.time = Duration::ZERO;
        self.steps_to_wait = PATIENCE;
    }

    /// Notes that a step of this `length` is done.
    pub fn finish(&mut self, length: u32, slice: Duration) {
        let time = std::mem::take(&mut self.time);
        let (last_length, last_time) = std::mem::replace(&mut self.last, (length, time));
        if length < self.longest {
            return;
        }
        let has_not_paid = length == last_length + 1 && time > last_time.mul_f64(1.9);
        if has_not_paid && time > QUICK_SLICES * slice {
            self.longest -= 1;
            self.steps_to_wait = PATIENCE;
        } else if self.steps_to_wait > 0 {
            self.steps_to_wait -= 1;
        } else {
            self.longest = (length + 1).min(u64::BITS - 1);
        }
    }
}
