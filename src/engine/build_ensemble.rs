//! Makes the ensemble that the plan names. Besides the CPU's and the GPU's, there is one of ordinary
//! engines: for the reference, and for a torus that is too large for a GPU's workgroup.

use std::sync::Arc;

use pollster::block_on;

use super::{
    Description, Engine, Options, Pace, Pending, Request,
    ensemble::{Batching, Comparison, CpuEnsemble, Ensemble, Outcome, SoupSpec, Start, TORI},
    gpu::{EnsembleKernel, Gpu, GpuEnsemble, search::GpuSearch, sliced::SlicedOnGpu},
    plan::{Fallback, Plan, Work, plan},
    ready, run,
};
use crate::{Cells, Result, Size, error::bail, lab::search::Recipe, life::Blend};

pub(crate) fn build_ensemble(spec: SoupSpec, options: &Options) -> Result<Box<dyn Ensemble>> {
    let SoupSpec { size, rule, count, .. } = spec;
    let generations = 16.0 * f64::from(spec.comparison_length());
    let updates = count as f64 * size.cells() as f64 * generations;
    let work =
        Work::Soups { size, updates, fits_workgroup: EnsembleKernel::is_possible(size, rule) };
    match plan(options.choice(), work, &options.machine()) {
        Plan::Reference => return Ok(Box::new(Engines::new(spec, Plan::Reference, options)?)),
        Plan::Gpu(fallback) if let Some(gpu) = block_on(options.open_gpu(fallback))? => {
            match on_gpu(&gpu, spec, options) {
                Ok(ensemble) => return Ok(ensemble),
                Err(error) => options.fall_back(fallback, error)?,
            }
        }
        Plan::HashLife => return Err(super::build::hashlife_refusal(rule)),
        Plan::Gpu(_) | Plan::Cpu => {}
    }
    Ok(Box::new(CpuEnsemble::new(spec, &options.cpu_settings())?))
}

/// The GPU for sliced boards of this `size` that will take so many cell `updates`, or `None` for the CPU.
pub(crate) fn gpu_for_boards(
    size: Size,
    updates: f64,
    options: &Options,
) -> Result<Option<Arc<Gpu>>> {
    let work = Work::Soups { size, updates, fits_workgroup: true };
    let Plan::Gpu(fallback) = plan(options.choice(), work, &options.machine()) else {
        return Ok(None);
    };
    let Some(gpu) = block_on(options.open_gpu(fallback))? else { return Ok(None) };
    match SlicedOnGpu::check(&gpu, &options.gpu_settings()) {
        Ok(()) => Ok(Some(gpu)),
        Err(error) => options.fall_back(fallback, error).map(|()| None),
    }
}

/// The GPU for a search, if the user has asked for one. None has yet been measured to be faster than the CPU.
pub(crate) fn gpu_for_search(recipe: &Recipe, options: &Options) -> Result<Option<GpuSearch>> {
    let gpu =
        if options.requires_gpu() { block_on(options.open_gpu(Fallback::Never))? } else { None };
    gpu.map(|gpu| GpuSearch::new(&gpu, recipe, &options.gpu_settings())).transpose()
}

fn on_gpu(gpu: &Arc<Gpu>, spec: SoupSpec, options: &Options) -> Result<Box<dyn Ensemble>> {
    let settings = options.gpu_settings();
    let capabilities = settings.capabilities(gpu);
    let mut kernels = EnsembleKernel::all(spec.size, spec.rule, &capabilities).peekable();
    let Some(usual) = kernels.peek() else {
        let plan = Plan::Gpu(Fallback::Never);
        return Ok(Box::new(Engines::new(spec, plan, &options.clone().on(gpu))?));
    };
    if !options.requires_gpu() && !usual.fits_registers(&capabilities) {
        bail!(Size, "soups of {} do not fit the registers of {}", spec.size, gpu.name());
    }
    Ok(Box::new(GpuEnsemble::new(gpu, spec, kernels, &settings)?))
}

/// Cells that are copied or compared at once.
const SLAB: u64 = 1 << 26;

/// An ensemble of one slot.
struct Engines {
    spec: SoupSpec,
    tori: Vec<Box<dyn Engine>>,
    pace: Pace,
}

impl Engines {
    fn new(spec: SoupSpec, plan: Plan, options: &Options) -> Result<Self> {
        let tori = (0..TORI).map(|_| block_on(options.build(plan, spec.size, spec.rule)));
        let mut tori: Vec<_> = tori.collect::<Result<_>>()?;
        // A wrong driver must be found while another ensemble can still take this one's place.
        let first_step = Request { generation: 0, most: 1, work: 0, schedule: None };
        block_on(tori[0].device().prepare(first_step))?;
        Ok(Self { spec, tori, pace: Pace::headless() })
    }

    /// Checksums tell most tori apart, and the cells have the last word.
    async fn are_equal(&mut self, a: usize, b: usize) -> Result<bool> {
        let [first, second] = [a, b].map(|torus| self.tori[torus].word_sum());
        if first.await? != second.await? {
            return Ok(false);
        }
        for slab in self.spec.size.rect().slabs(SLAB) {
            if self.tori[a].read(slab).await? != self.tori[b].read(slab).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn run(&mut self, comparison: Comparison) -> Result<Outcome> {
        let (hare, tortoise) = (comparison.hare as usize, comparison.tortoise as usize);
        let whole = self.spec.size.rect();
        if let Start::Seed(seed) = comparison.start {
            self.tori[tortoise].fill(whole, self.spec.soup.with_seed(seed))?;
        }
        if comparison.start != Start::Hare {
            for slab in whole.slabs(SLAB) {
                let cells = self.tori[tortoise].read(slab).await?;
                self.tori[hare].write([slab.x, slab.y], &cells, Blend::Replace)?;
            }
        }
        for generations in 1..=comparison.generations {
            run(self.tori[hare].as_mut(), &mut self.pace, 1).await?;
            if comparison.is_paired {
                run(self.tori[tortoise].as_mut(), &mut self.pace, 1).await?;
            }
            if self.are_equal(hare, tortoise).await? {
                let counts = self.tori[hare].count(whole).await?;
                let population = counts[1..].iter().sum::<u128>() as u64;
                return Ok(Outcome::Met { generations, population });
            }
        }
        Ok(Outcome::Apart)
    }
}

impl Ensemble for Engines {
    fn describe(&self) -> Description {
        self.tori[0].describe()
    }

    fn batching(&self) -> Batching {
        let generations = ((1 << 26) / self.spec.size.cells()).clamp(1, 16) as u32;
        Batching { batches: 1, slots: 1, generations }
    }

    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>> {
        Ok(ready(comparisons.iter().map(|&comparison| block_on(self.run(comparison))).collect()))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        let whole = self.spec.size.rect();
        let read = |&torus: &u32| block_on(self.tori[torus as usize].read(whole));
        Ok(ready(tori.iter().map(read).collect()))
    }
}
