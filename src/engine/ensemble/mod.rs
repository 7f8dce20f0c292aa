//! Chooses and makes an ensemble.

mod engines;

use std::sync::Arc;

use engines::Engines;
use pollster::block_on;
pub(crate) use teralife_engine::ensemble::*;

use super::{
    EngineKind, Options,
    gpu::{Gpu, GpuEnsemble, Holding},
};
use crate::{ErrorKind, Result, error::bail};

/// Whether a GPU would be done before the CPU, if there is one. The figures are round ones.
fn favours_gpu(spec: SoupSpec, options: &Options) -> bool {
    /// A torus too large for a workgroup takes a round trip each generation.
    const WORTH_A_ROUND_TRIP: u64 = 1 << 26;
    /// Cell updates of one core in the time that it takes to open a device.
    const WORTH_OPENING: f64 = 2e10;
    let cells = spec.size.cells();
    if !Holding::is_possible(spec.size, spec.rule) {
        return cells > WORTH_A_ROUND_TRIP;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if options.threads == 0 { cores } else { options.threads.min(cores) };
    let generations = 16.0 * f64::from(spec.comparison_length());
    spec.count as f64 * cells as f64 * generations > WORTH_OPENING * threads as f64
}

fn on_gpu(gpu: &Arc<Gpu>, spec: SoupSpec, options: &Options) -> Result<Box<dyn Ensemble>> {
    let capabilities = options.capabilities(gpu);
    let mut holdings = Holding::all(spec.size, spec.rule, &capabilities).peekable();
    let Some(usual) = holdings.peek() else {
        return Ok(Box::new(Engines::new(spec, &options.clone().on(gpu))?));
    };
    if !options.insists_on_gpu() && !usual.fits_registers(&capabilities) {
        bail!(Size, "soups of {} do not fit the registers of {}", spec.size, gpu.name());
    }
    Ok(Box::new(GpuEnsemble::checked(gpu, spec, holdings, options)?))
}

/// The ensemble that `options` ask for.
pub(crate) fn build(spec: SoupSpec, options: &Options) -> Result<Box<dyn Ensemble>> {
    if options.engine == EngineKind::Reference {
        return Ok(Box::new(Engines::new(spec, options)?));
    }
    let insists = options.insists_on_gpu();
    if options.engine != EngineKind::Cpu && (insists || favours_gpu(spec, options)) {
        match block_on(options.device(insists)).map(|gpu| on_gpu(&gpu, spec, options)) {
            Ok(Ok(ensemble)) => return Ok(ensemble),
            Ok(Err(error)) if error.kind() == ErrorKind::Adapter => options.leave_gpu(error)?,
            Ok(Err(error)) | Err(error) if insists => return Err(error),
            Ok(Err(error)) | Err(error) => log::info!("using the CPU: {error}"),
        }
    }
    Ok(Box::new(CpuEnsemble::new(spec, &options.settings())?))
}
