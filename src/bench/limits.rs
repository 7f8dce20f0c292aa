//! The ceiling of a row: the most that its engine could do under its rule, by the limits that have been measured.

use super::{Bench, advanced, step_rate};
use crate::{
    Options, Result, Rule, Size,
    engine::{
        circuit::{Circuit, GateSet},
        cpu,
        gpu::{Gpu, Kernel, KernelConfig, Workload},
    },
    life::CircuitRule,
    world::World,
};

#[derive(Default)]
pub(super) struct Limits {
    /// The bytes that the GPU reads and writes in a second.
    pub copy: f64,
    /// Its cell updates a second under Life with neither memory nor ghosts, for each set of gates.
    pub logic: [f64; GateSet::ALL.len()],
    /// The rate of one thread on one tile, for each rule so far.
    in_cache: Vec<(Rule, f64)>,
}

impl Limits {
    /// The lower of what the rule's gates and the `kernel`'s loads and stores allow.
    pub fn of_kernel(&self, gpu: &Gpu, kernel: Kernel, size: Size, rule: Rule) -> f64 {
        if rule.is_stepwise() {
            // Each generation reads and writes every cell.
            return self.copy * 4.0 / rule.bit_planes() as f64;
        }
        let layout = kernel.layout(size, rule);
        let config = KernelConfig::new(kernel, rule, layout, gpu.capabilities, &Default::default());
        let gates = |rule| Circuit::for_rule(rule, kernel.gates).gates_per_word();
        let logic =
            |rule| self.logic[kernel.gates as usize] * gates(CircuitRule::LIFE) / gates(rule);
        rule.for_circuit().map_or(f64::INFINITY, logic).min(self.copy / config.traffic())
    }
}

impl Bench<'_> {
    /// The ceiling for a torus of `size` on the engine of `options`, if it skips nothing. On the CPU, that is the rate of
    /// a tile that stays in the cache, for each thread.
    pub(super) async fn ceiling(
        &mut self,
        size: Size,
        rule: Rule,
        options: &Options,
    ) -> Result<f64> {
        if let Some(gpu) = &options.environment.gpu {
            let workload = Workload { gpu, size, rule, settings: &options.gpu_settings() };
            let kernel = options.kernel.or(workload.cached()).unwrap_or(workload.guess());
            return Ok(self.limits.of_kernel(gpu, kernel, size, rule));
        }
        let known = self.limits.in_cache.iter().find(|known| known.0 == rule).map(|known| known.1);
        let rate = match known {
            Some(rate) => rate,
            None => {
                // Rules that are stepped a generation at a time need longer rows.
                let tile = Size::of(if rule.is_stepwise() { 4096 } else { cpu::TILE_WIDTH }, 256);
                let alone = Options::new().engine(crate::EngineKind::Cpu).dense(true).threads(1);
                let rate =
                    step_rate(&mut advanced(&World::soup(tile, rule, 1), &alone, 0).await?).await?;
                self.limits.in_cache.push((rule, rate.highest));
                rate.highest
            }
        };
        Ok(rate * cpu::usable_threads(options.threads) as f64)
    }
}
