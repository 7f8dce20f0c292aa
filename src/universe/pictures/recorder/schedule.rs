//! Decides which generations get a frame.

use std::collections::VecDeque;

use crate::PictureOptions;

/// The most frames that a film has after its first, unless the options say otherwise.
const USUAL_FRAMES: u64 = 200;

/// The generations of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub first: u64,
    /// It lasts for at most so many generations, and may already end after the `soonest`.
    pub length: Option<u64>,
    pub soonest: Option<u64>,
}

#[derive(Default)]
pub(super) struct Schedule {
    span: Span,
    /// The generations from each frame to the next, where they are evenly spaced.
    every: u64,
    /// The number of frames beyond which every other one is dropped.
    most: Option<u64>,
    /// The frames of a zoom-out that are still to come: each generation, and the share of the film
    /// that has played by then.
    listed: Option<VecDeque<(u64, f64)>>,
    /// The generation of the latest frame.
    latest: Option<u64>,
}

impl Schedule {
    /// If the run may end early, the frames start close enough for that.
    pub fn new(options: &PictureOptions, span: Span) -> Self {
        let schedule = Self { span, ..Self::default() };
        if let Some(every) = options.frame_every {
            return Self { every, ..schedule };
        }
        let frames = options.frames.unwrap_or(USUAL_FRAMES);
        let shortest = span.length.into_iter().chain(span.soonest).min().unwrap_or(0);
        let most = (Some(shortest) != span.length).then_some(frames);
        let listed = options.zoom_out.then(|| {
            let frame =
                |(index, done): (u64, u64)| (span.first + done, index as f64 / frames as f64);
            (0..).zip(accelerating(shortest, frames)).map(frame).collect()
        });
        Self { every: shortest.div_ceil(frames).max(1), most, listed, ..schedule }
    }

    /// Whether frames that have been taken may yet be dropped.
    pub fn may_drop_frames(&self) -> bool {
        self.most.is_some()
    }

    /// Whether a frame of this generation belongs in a film whose frames are evenly spaced.
    pub fn keeps(&self, generation: u64) -> bool {
        (generation - self.span.first).is_multiple_of(self.every)
    }

    /// The generation of the next frame of a run that goes on from `generation`. If there would be
    /// too many frames, the later ones are twice as far apart, and it no longer [keeps](Self::keeps)
    /// every other earlier one.
    pub fn next_stop(&mut self, generation: u64) -> u64 {
        if let Some(listed) = &self.listed {
            return listed.front().map_or(u64::MAX, |frame| frame.0);
        }
        let done = generation - self.span.first;
        if self.most.is_some_and(|most| done / self.every >= most) {
            self.every = self.every.saturating_mul(2);
        }
        generation.saturating_add(self.every - done % self.every)
    }

    /// Takes the frames that are due at `generation`, as the share of the film that has played at
    /// each. The generation at which the run `has_stopped` always gets one.
    pub fn take_due(&mut self, generation: u64, has_stopped: bool) -> Vec<f64> {
        if self.latest == Some(generation) {
            return Vec::new();
        }
        let due = match (self.keeps(generation), &mut self.listed) {
            (_, Some(listed)) => {
                let count = listed.partition_point(|frame| frame.0 <= generation);
                let count = count.max(has_stopped.into()).min(listed.len());
                listed.drain(..count).map(|frame| frame.1).collect()
            }
            (false, None) if !has_stopped => Vec::new(),
            (_, None) => {
                let done = (generation - self.span.first) as f64;
                vec![self.span.length.filter(|&all| all > 0).map_or(1.0, |all| done / all as f64)]
            }
        };
        if !due.is_empty() {
            self.latest = Some(generation);
        }
        due
    }
}

/// The generations done at the first frame, and at each of so many more `frames`. Single cells can
/// be followed only one generation at a time, so the steps start at 1 and grow by a constant factor.
/// A run that is too short for that is spread evenly.
fn accelerating(length: u64, frames: u64) -> impl Iterator<Item = u64> {
    let sum_of_steps = |factor: f64, steps: u64| (factor.powf(steps as f64) - 1.0) / (factor - 1.0);
    let (mut low, mut factor) = (1.0, 2.0 + length as f64);
    for _ in 0..128 {
        let middle = (low + factor) / 2.0;
        if sum_of_steps(middle, frames) > length as f64 { factor = middle } else { low = middle }
    }
    (0..=frames).map(move |frame| match frame {
        _ if length <= frames => frame * length / frames,
        _ if frame == frames => length,
        _ => {
            let done = (sum_of_steps(factor, frame).round() as u64).clamp(frame, length);
            // Once the steps are long they are even, so that the blinkers in the ash stand still.
            if factor.powf(frame as f64) > 8.0 { done - done % 2 } else { done }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zoom_out_starts_a_generation_at_a_time_and_ends_with_the_run() {
        for (length, frames) in
            [(3000, 200), (201, 200), (u64::MAX, 200), (1000, 1), (0, 5), (7, 70)]
        {
            let done = Vec::from_iter(accelerating(length, frames));
            assert_eq!(
                (done.len() as u64, done[0], done[frames as usize]),
                (frames + 1, 0, length)
            );
            assert!(done.is_sorted(), "{done:?}");
        }
        let done = Vec::from_iter(accelerating(3000, 200));
        assert_eq!(done[..5], [0, 1, 2, 3, 4]);
        assert!((50..80).contains(&(done[200] - done[199])), "{done:?}");
    }
}
