//! Guesses whether the CPU will finish a run before a GPU would, without opening one.
//!
//! The figures are round ones from docs/performance.md. A wrong guess costs little, since it can
//! happen only where the two take about as long.

use super::{EngineKind, Options, cpu};
use crate::{Rect, Rule, Size};

/// Seconds to open a device and compile its shaders.
pub(super) const GPU_START: f64 = 0.5;
/// Cell updates a second, of one plane, on a modest GPU.
const GPU_RATE: f64 = 2e12;
/// Seconds for a generation on a GPU, however small the torus.
const GPU_GENERATION: f64 = 1e-6;
/// Making a soup and its checksum takes the CPU as long as so many generations.
const CPU_CHORES: f64 = 100.0;

/// About how long a generation of so many `cells` takes on a GPU.
pub(super) fn gpu_seconds(cells: u64, rule: Rule) -> f64 {
    GPU_GENERATION.max(cells as f64 * rule.planes() as f64 / GPU_RATE)
}

/// What is known of a run before it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    pub size: Size,
    pub rule: Rule,
    pub generations: u64,
    /// The rectangle that holds the first cells, if they are not everywhere.
    pub bounds: Option<Rect>,
}

impl Forecast {
    /// The part of the torus that cells can reach, outside which both engines skip everything.
    fn reach(&self, dense: bool) -> Size {
        let Some(bounds) = self.bounds.filter(|_| !dense && !self.rule.fills_empty_space()) else {
            return self.size;
        };
        let side = |cells: u64, most: u32| {
            cells.saturating_add(self.generations.saturating_mul(2)).clamp(1, most.into()) as u32
        };
        Size::of(side(bounds.width, self.size.width()), side(bounds.height, self.size.height()))
    }

    fn favours_cpu(&self, threads: usize, dense: bool) -> bool {
        let reach = self.reach(dense);
        let generations = self.generations as f64;
        let on_cpu =
            (generations + CPU_CHORES) * cpu::generation_seconds(reach, self.rule, threads);
        let on_gpu = GPU_START + generations * gpu_seconds(reach.cells(), self.rule);
        on_cpu < on_gpu
    }
}

impl Options {
    /// These options, but on the CPU if they leave the engine open and the CPU should be done first.
    pub(crate) fn suited_to(self, forecast: &Forecast) -> Self {
        let is_open = self.engine == EngineKind::Auto && !self.insists_on_gpu();
        // The plane chooses as it goes.
        if !is_open || forecast.size.is_plane() || !forecast.favours_cpu(self.threads, self.dense) {
            return self;
        }
        log::info!("using the CPU: it should finish this run sooner than a GPU");
        self.engine(EngineKind::Cpu)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn soup(side: u32, generations: u64) -> Forecast {
        Forecast { size: Size::of(side, side), rule: Rule::LIFE, generations, bounds: None }
    }

    fn engine(options: Options, forecast: Forecast) -> EngineKind {
        options.threads(1).suited_to(&forecast).engine
    }

    #[test]
    fn small_or_short_runs_go_to_the_cpu_and_others_stay_open_to_a_gpu() {
        let gun = Forecast { bounds: Some(Rect::new(0, 0, 36, 9)), ..soup(65_536, 500) };
        for forecast in [soup(256, 20_000), soup(4096, 0), soup(4096, 100), gun] {
            assert_eq!(engine(Options::new(), forecast), EngineKind::Cpu, "{forecast:?}");
        }
        let filling = Forecast { rule: "B0/S".parse().unwrap(), ..gun };
        let long_gun = Forecast { generations: u64::MAX, ..gun };
        for forecast in
            [soup(1024, 1 << 20), soup(16_384, 1000), soup(65_536, 0), filling, long_gun]
        {
            assert_eq!(engine(Options::new(), forecast), EngineKind::Auto, "{forecast:?}");
        }
        assert_eq!(engine(Options::new().dense(true), gun), EngineKind::Auto);
    }

    #[test]
    fn an_engine_or_an_adapter_that_was_asked_for_is_kept() {
        assert_eq!(engine(Options::new().engine(EngineKind::Gpu), soup(9, 9)), EngineKind::Gpu);
        assert_eq!(engine(Options::new().adapter("any"), soup(9, 9)), EngineKind::Auto);
    }
}
