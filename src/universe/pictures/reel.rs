//! Holds a film's frames until it is known which of them are kept, and how fast they play.

use super::options::Medium;
use crate::{Result, error::bail, format::picture::Compressed, memory};

/// The pace is chosen from so many frames. A cycle that is longer lasts a second at any usual rate.
const FRAMES_FOR_PACE: usize = 32;

pub(crate) struct Frame {
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only a run drops frames"))]
    pub generation: u64,
    pub digest: u64,
    pub data: Compressed,
}

pub(crate) struct Reel {
    medium: Medium,
    pub held: Vec<Frame>,
    /// Whether all frames wait for the end, so that some can still be dropped.
    pub holds_all: bool,
    /// The frames a second, once they are known.
    rate: Option<f64>,
    /// The digest of the film's first frame, once that has left the reel.
    first: Option<u64>,
}

impl Reel {
    pub fn new(medium: Medium, rate: Option<f64>) -> Self {
        Self { medium, held: Vec::new(), holds_all: false, rate, first: None }
    }

    pub fn add(&mut self, frame: Frame) -> Result<()> {
        self.held.push(frame);
        let bytes: usize = self.held.iter().map(|frame| frame.data.bytes.len()).sum();
        if memory::shortfall(bytes as u64).is_some() {
            bail!(Memory, "there is no memory for more frames of the film: make it smaller");
        }
        Ok(())
    }

    /// Takes the frames that can be written now, each with the film's rate. If it `is_over`, that is
    /// all of them.
    pub fn take(&mut self, is_over: bool) -> Vec<(Compressed, f64)> {
        let lacks_pace = self.rate.is_none() && self.medium != Medium::Frames;
        if !is_over && (self.holds_all || lacks_pace && self.held.len() < FRAMES_FOR_PACE) {
            return Vec::new();
        }
        let rate = self.rate.unwrap_or_else(|| self.calm_rate());
        self.rate = Some(rate);
        // A GIF plays in a loop, where a last frame that repeats the first would be seen twice.
        let may_repeat =
            self.medium == Medium::Gif && (self.first.is_some() || self.held.len() > 1);
        self.first = self.first.or(self.held.first().map(|frame| frame.digest));
        let repeats_first = self.held.last().map(|frame| frame.digest) == self.first;
        let ready = self.held.len().saturating_sub(usize::from(may_repeat && repeats_first));
        self.held.drain(..ready).map(|frame| (frame.data, rate)).collect()
    }

    /// The usual rate, or a slower one at which a short cycle of frames lasts a second, so that a
    /// blinker does not strobe. A short film that never repeats counts as one cycle.
    fn calm_rate(&self) -> f64 {
        let usual = if self.medium == Medium::Gif { 100.0 / 6.0 } else { 30.0 };
        let repeats_after = |&period: &usize| {
            self.held
                .iter()
                .zip(&self.held[period..])
                .all(|(one, other)| one.digest == other.digest)
        };
        match (1..=self.held.len()).find(repeats_after) {
            Some(period @ 2..) => (period as f64).min(usual),
            _ => usual,
        }
    }
}
