//! Bounds a slice by the time that it would take if every tile were awake.
//!
//! The host never learns which tiles sleep, so the pacing sees only that a quiet torus is fast, and
//! asks for ever more work. If the tiles then woke, one submission could last for many seconds, and
//! the system would reset the GPU. So an engine that skips measures its kernel on a small torus
//! where nothing sleeps, and takes no more work than that rate allows.

use std::time::Duration;

use super::{GpuEngine, GpuSettings, skipping::SkipMode};
use crate::{
    ErrorKind, Result, Size, clock,
    engine::{Engine, Request, pace::INITIAL_WORK},
};

/// The seconds that a slice should take at worst. A pass is cut only roughly, which can double
/// that, and so can counting that the measurement did not have.
const WORST_SECONDS: f64 = 0.125;

impl GpuEngine {
    /// See [`Device::most_work`](crate::engine::Device::most_work).
    pub(super) fn safe_work(&self, most: u64) -> u64 {
        if let Some(range) = &self.range {
            return range.most_work();
        } else if self.stepper.skipping.mode == SkipMode::Off {
            return u64::MAX;
        }
        let work = self.stepper.dense_rate.map_or(INITIAL_WORK, |rate| rate * WORST_SECONDS);
        // A short pass moves as much memory as a long one, and may take nearly as long.
        let [length, longest] = [most, u64::MAX].map(|most| self.stepper.config.pass_length(most));
        (work * f64::from(length) / f64::from(longest)) as u64
    }

    /// Whether `request` has so much work that the rate must be known.
    pub(super) fn lacks_dense_rate(&self, request: Request) -> bool {
        let work = self.context.layout.size.cells().saturating_mul(request.most);
        self.range.is_none()
            && self.stepper.dense_rate.is_none()
            && work > self.safe_work(request.most)
    }

    /// Takes the rate from the cache, or measures it.
    pub(super) async fn find_dense_rate(&mut self, request: Request) -> Result<()> {
        let (gpu, cache) = (self.context.gpu.clone(), self.context.settings.cache.clone());
        let subject = self.stepper.config.to_string();
        let set_cached = |rate: &u64| cache.set("rate", &gpu, &subject, rate);
        let rate = match cache.get("rate", &gpu, &subject) {
            Some(rate) => rate,
            None => match self.measure_dense_rate(request).await.inspect(set_cached) {
                Err(error) if error.kind() == ErrorKind::Memory => {
                    (INITIAL_WORK / WORST_SECONDS) as u64
                }
                measured => measured?,
            },
        };
        self.stepper.dense_rate = Some(rate as f64);
        Ok(())
    }

    /// Measures cell updates a second. It times ever longer slices, until one takes clearly longer
    /// than a round trip to the device. Waiting counts as work, so the rate errs on the safe side.
    async fn measure_dense_rate(&mut self, request: Request) -> Result<u64> {
        let (capabilities, rule) = (self.context.capabilities, self.stepper.config.rule);
        let (side, milliseconds) = match (capabilities.is_software(), capabilities.is_discrete) {
            (true, _) => (1024, 1),
            (_, false) => (4096, 8),
            (_, true) => (8192, 8),
        };
        let size = Size::of(side, side / rule.bit_planes() as u32);
        let (gpu, settings) =
            (self.context.gpu.clone(), GpuSettings { dense: true, ..self.same_shaders() });
        let mut sample = Self::unchecked(gpu, size, rule, &settings).await?;

        let mut request = Request { generation: 0, most: u64::MAX, work: 1 << 20, ..request };
        // The first slice waits for the shader to compile, and for any that are in flight.
        time_slice(&mut sample, request).await?;
        let mut round_trip = Duration::MAX;
        loop {
            let (work, first) = time_slice(&mut sample, request).await?;
            round_trip = round_trip.min(first);
            let long = (2 * round_trip + Duration::from_millis(milliseconds))
                .min(Duration::from_secs_f64(WORST_SECONDS));
            // One slice may have been held up, as by a frame, so a long one is timed again.
            let mut took = first;
            if took > long {
                took = took.min(time_slice(&mut sample, request).await?.1);
            }
            let is_longest_slice = 2 * work < request.work;
            if took > long || is_longest_slice {
                sample.torus.destroy();
                return Ok((work as f64 / took.as_secs_f64().max(1e-6)) as u64);
            }
            request.work = 4 * work.max(request.work);
        }
    }
}

/// The work of a slice that begins with a new pass, and the time until it is reported done.
async fn time_slice(engine: &mut GpuEngine, request: Request) -> Result<(u64, Duration)> {
    engine.stepper.wake_all();
    let began = clock::now();
    let slice = engine.advance(request)?;
    slice.finished.await?;
    Ok((slice.work, clock::since(began)))
}
