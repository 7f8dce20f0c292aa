//! Chooses the kernel for a workload by measuring.
//!
//! `bench` measures every kernel. Otherwise a universe measures a few once it has run for two
//! seconds, which delays it about as long again. Until then it uses [`Kernel::default_for`].

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{Gpu, GpuEngine, GpuSettings, Kernel};
use crate::{
    Result, Rule, Size, Soup,
    engine::{Engine, Pace, SLOW_TO_TUNE, run},
};

/// A rule on a torus of some size, on one device.
pub(crate) struct Workload<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub size: Size,
    pub rule: Rule,
    pub settings: &'a GpuSettings,
}

impl Workload<'_> {
    /// The size to measure on. Beyond some size, the kernels rank the same on every torus.
    fn sample(&self) -> Size {
        let side = if self.settings.capabilities(self.gpu).is_software() { 4096 } else { 32_768 };
        let largest = Size::of(side, side);
        if self.size.cells() > largest.cells() { largest } else { self.size }
    }

    /// The cache key for the choice of kernel. Sizes within a factor of four share a key.
    fn subject(&self) -> String {
        let sample = self.sample();
        let [across, down] = [sample.width(), sample.height()].map(u32::ilog2);
        format!("{:?} on 2^{across} x 2^{down}", self.rule)
    }

    fn is_suited_by(&self, kernel: Kernel) -> bool {
        kernel.suits(&self.settings.capabilities(self.gpu), self.size, self.rule)
    }

    pub fn time_before_tuning(&self) -> Duration {
        if self.settings.capabilities(self.gpu).is_software() {
            SLOW_TO_TUNE
        } else {
            Duration::from_secs(2)
        }
    }

    pub fn cached(&self) -> Option<Kernel> {
        let kernel = self.settings.cache.get("kernel", self.gpu, &self.subject());
        kernel.filter(|&kernel| self.is_suited_by(kernel))
    }

    pub fn remember(&self, kernel: Kernel) {
        self.settings.cache.set("kernel", self.gpu, &self.subject(), kernel);
    }

    /// The kernel that was asked for, or measured, or else a guess.
    pub(super) fn kernel(&self) -> Kernel {
        self.settings.kernel.or_else(|| self.cached()).unwrap_or_else(|| self.guess())
    }

    pub fn guess(&self) -> Kernel {
        Kernel::default_for(&self.settings.capabilities(self.gpu), self.size, self.rule)
    }

    /// Measures `kernel` in generations a second, with no tile asleep. A wrong kernel is an error.
    async fn rate(&self, kernel: Kernel) -> Result<f64> {
        let size = self.sample();
        let (kernel, profile) = (Some(kernel), Default::default());
        let settings = GpuSettings { kernel, dense: true, profile, ..self.settings.clone() };
        let mut engine = GpuEngine::new(self.gpu.clone(), size, self.rule, &settings).await?;
        engine.fill(size.rect(), Soup::half_full(1))?;
        let mut pace = Pace::headless();
        let mut generations = 16;
        run(&mut engine, &mut pace, generations).await?;
        loop {
            let start = Instant::now();
            run(&mut engine, &mut pace, generations).await?;
            let took = start.elapsed();
            if took > Duration::from_millis(100) {
                engine.torus.destroy();
                return Ok(generations as f64 / took.as_secs_f64());
            }
            generations *= 2;
        }
    }

    /// Whether the device takes long to report even an empty submission, as in Firefox. Short
    /// measurements would then time the reports, and not the kernels.
    async fn reports_late(&self) -> Result<bool> {
        for _ in 0..4 {
            self.gpu.finished().await?;
            let start = Instant::now();
            self.gpu.finished().await?;
            if start.elapsed() < Duration::from_millis(40) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Measures each shape, then each set of gates in the best shape, and caches the winner. There
    /// is no winner if a measurement lacked memory, or if the device cannot be timed.
    pub(super) async fn tune(&self) -> Result<Option<Kernel>> {
        if self.reports_late().await? {
            return Ok(None);
        }
        let guess = self.guess();
        let mut best: Option<(f64, Kernel)> = None;
        for tries_other_gates in [false, true] {
            let shape = best.map_or(guess.shape, |(_, kernel)| kernel.shape);
            for kernel in Kernel::ALL {
                let has_other_gates = kernel.gates != guess.gates || kernel.multiplies;
                let has_right_shape = !tries_other_gates || kernel.shape == shape;
                let is_due = has_other_gates == tries_other_gates && has_right_shape;
                if !is_due || !self.is_suited_by(kernel) {
                    continue;
                }
                match self.rate(kernel).await {
                    Ok(rate) if best.is_none_or(|(fastest, _)| rate > fastest) => {
                        best = Some((rate, kernel))
                    }
                    Ok(_) => {}
                    Err(error) if error.kind() == crate::ErrorKind::Memory => return Ok(None),
                    Err(error) => log::warn!("{error}"),
                }
                self.gpu.check()?;
            }
        }
        Ok(best.map(|(_, kernel)| kernel).inspect(|&winner| self.remember(winner)))
    }
}
