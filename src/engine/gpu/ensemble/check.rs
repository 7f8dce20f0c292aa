//! Checks the ensemble's shaders against the CPU's ensemble, as [`check`] does a kernel.
//!
//! The shaders depend on the soups' size, so the check uses that size, for a few generations.

use std::sync::Arc;

use pollster::block_on;

use super::{EnsembleKernel, GpuEnsemble};
use crate::{
    Cells, Result, Soup,
    engine::{
        Settings,
        ensemble::{Comparison, CpuEnsemble, Ensemble, Outcome, SoupSpec, Start, TORI},
        gpu::{Gpu, GpuSettings, check},
    },
};

impl GpuEnsemble {
    /// Uses the first of `kernels` that the driver runs correctly, or fails with `Adapter`.
    pub fn new(
        gpu: &Arc<Gpu>,
        spec: SoupSpec,
        kernels: impl Iterator<Item = EnsembleKernel>,
        settings: &GpuSettings,
    ) -> Result<Self> {
        for (index, kernel) in kernels.enumerate() {
            let compare = Box::pin(async { agrees_with_cpu(gpu, spec, &kernel) });
            if !block_on(check::is_correct(gpu, settings, &kernel.to_string(), compare))? {
                continue;
            }
            if index > 0 {
                let fault = format!("the driver of {} gives wrong results", gpu.name());
                let text =
                    format!("{fault} with the usual kernel for soups, so another takes over");
                settings.warnings.give(text);
            }
            return Self::unchecked(gpu.clone(), spec, kernel, settings);
        }
        Err(check::wrong_driver(gpu, "with every kernel for soups"))
    }
}

fn agrees_with_cpu(gpu: &Arc<Gpu>, spec: SoupSpec, kernel: &EnsembleKernel) -> Result<bool> {
    // This fills one workgroup and starts another, in each of up to three batches.
    let count = 3 * u64::from(kernel.comparisons + 1);
    let spec = SoupSpec { soup: Soup::half_full(0), count, ..spec };
    let mut tested =
        GpuEnsemble::unchecked(gpu.clone(), spec, kernel.clone(), &GpuSettings::default())?;
    let mut expected = CpuEnsemble::new(spec, &Settings { threads: 1, ..Settings::default() })?;
    let slots = tested.batching().slots.min(expected.batching().slots);
    Ok(script(&mut tested, slots)? == script(&mut expected, slots)?)
}

/// Runs every kind of comparison to each outcome, and returns the outcomes and all the tori.
fn script(ensemble: &mut dyn Ensemble, slots: u32) -> Result<(Vec<Outcome>, Vec<Cells>)> {
    let mut outcomes = Vec::new();
    // Each round names the hare, the tortoise, the start (`None` for a soup), and whether they are
    // paired. The second and third rounds meet.
    let rounds = [
        (0, 1, None, false),
        (1, 0, Some(Start::Hare), false),
        (2, 0, Some(Start::Tortoise), true),
        (2, 1, Some(Start::Hare), true),
    ];
    for (hare, tortoise, start, is_paired) in rounds {
        let comparison = |slot: u32| Comparison {
            hare: slot * TORI + hare,
            tortoise: slot * TORI + tortoise,
            start: start.unwrap_or(Start::Seed(u64::from(slot) << 31 | 1)),
            is_paired,
            // The longer come first.
            generations: 9 - 5 * slot / slots,
        };
        let comparisons: Vec<Comparison> = (0..slots).map(comparison).collect();
        outcomes.extend(block_on(ensemble.start(&comparisons)?)?);
    }
    let tori: Vec<u32> = (0..slots * TORI).collect();
    Ok((outcomes, block_on(ensemble.read(&tori)?)?))
}
