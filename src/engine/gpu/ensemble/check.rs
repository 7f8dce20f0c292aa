//! Checks the ensemble's shaders against the CPU's ensemble, as [`check`] does a kernel.
//!
//! The shaders depend on the size of the soups, so the check has the same size, and few generations.

use std::sync::Arc;

use pollster::block_on;

use super::{GpuEnsemble, Holding};
use crate::{
    Cells, Result, Soup,
    engine::{
        Settings,
        ensemble::{Comparison, CpuEnsemble, Ensemble, Outcome, SoupSpec, Start, TORI},
        gpu::{Gpu, GpuSettings, check},
    },
};

/// The first of these `holdings` that the driver runs rightly.
pub fn first_right(
    gpu: &Arc<Gpu>,
    spec: SoupSpec,
    holdings: impl Iterator<Item = Holding>,
    settings: &GpuSettings,
) -> Result<Holding> {
    for (index, holding) in holdings.enumerate() {
        let compare = Box::pin(async { agrees_with_cpu(gpu, spec, &holding) });
        if !block_on(check::is_right(gpu, settings, &holding.to_string(), compare))? {
            continue;
        }
        if index > 0 {
            settings.warnings.give(format!(
                "the driver of {} gives wrong results with the usual kernel for soups, so another takes over",
                gpu.name()
            ));
        }
        return Ok(holding);
    }
    Err(check::wrong_driver(gpu, "with every kernel for soups"))
}

fn agrees_with_cpu(gpu: &Arc<Gpu>, spec: SoupSpec, holding: &Holding) -> Result<bool> {
    // That is a full workgroup and the start of another, in each of the most teams.
    let count = 3 * u64::from(holding.comparisons + 1);
    let spec = SoupSpec { soup: Soup::half_full(0), count, ..spec };
    let mut tested = GpuEnsemble::new(gpu.clone(), spec, holding.clone(), &GpuSettings::default())?;
    let mut expected = CpuEnsemble::new(spec, &Settings { threads: 1, ..Settings::default() })?;
    let slots = tested.batching().slots.min(expected.batching().slots);
    Ok(script(&mut tested, slots)? == script(&mut expected, slots)?)
}

/// Has every kind of comparison, with each outcome, and gives the outcomes and then all the tori.
fn script(ensemble: &mut dyn Ensemble, slots: u32) -> Result<(Vec<Outcome>, Vec<Cells>)> {
    let mut outcomes = Vec::new();
    // The hare, the tortoise, the start if it is no soup, and whether they are paired. The second and
    // third meet.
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
