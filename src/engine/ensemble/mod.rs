//! Many tori of one size and rule, each stepped until it equals another.
//!
//! An ensemble is a sibling of [`Engine`](super::Engine), for finding where soups repeat. It has
//! *slots* of three tori each, and does one simple thing with them: a [`Trial`]. Which trials find
//! a soup's cycle is the business of `lab/soups/hunt.rs`, and is the same for every ensemble.

mod engines;
mod sheets;

use std::sync::Arc;

use engines::Engines;
use pollster::block_on;
pub(super) use sheets::Sheets;

use super::{
    Description, EngineKind, Options, Pending,
    gpu::{Gpu, GpuEnsemble, Holding},
};
use crate::{Cells, ErrorKind, Result, Rule, Size, Soup, error::bail};

/// Tori in a slot.
pub(crate) const TORI: u32 = 3;

/// What a runner starts a trial from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// Its own cells.
    Onward,
    /// The mark's.
    Mark,
    /// The soup of this seed, which first replaces the mark.
    Seed(u64),
}

/// Steps one torus of a slot, the *runner*, until it equals another, the *mark*.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    /// Tori are numbered through all the slots.
    pub runner: u32,
    pub mark: u32,
    pub start: Start,
    /// Whether the mark steps along with the runner.
    pub is_paired: bool,
    /// The most to step; at least 1.
    pub generations: u32,
}

/// How a trial has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// After each generation, the two differed.
    Apart,
    /// They are equal in every cell after so many generations, and were not after fewer.
    Met { generations: u32, population: u64 },
}

/// The soups that an ensemble is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub size: Size,
    pub rule: Rule,
    /// Its seed is replaced by each trial's.
    pub soup: Soup,
    /// How many there are.
    pub count: u64,
}

impl Recipe {
    /// Generations in a trial that are few beside a soup's life.
    pub fn short_while(&self) -> u32 {
        self.size.width().max(self.size.height()).saturating_mul(4).clamp(16, 256)
    }
}

/// How an ensemble likes its work. The slots are cut into teams, whose rounds of trials take turns,
/// so that a device has one in hand while the host prepares another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roster {
    pub teams: u32,
    /// In each team.
    pub slots: u32,
    /// The most in a trial.
    pub generations: u32,
}

pub(crate) trait Ensemble: Send {
    fn describe(&self) -> Description;

    fn roster(&self) -> Roster;

    /// Starts a round of trials, each in another slot of one team. Those that are paired come last,
    /// and within either kind the longer come first. The outcomes are in the same order.
    fn start(&mut self, trials: &[Trial]) -> Result<Pending<Vec<Outcome>>>;

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>>;
}

/// Whether a GPU would be done before the CPU, if there is one. The figures are round ones.
fn favours_gpu(recipe: Recipe, options: &Options) -> bool {
    /// A torus too large for a workgroup takes a round trip each generation.
    const WORTH_A_ROUND_TRIP: u64 = 1 << 26;
    /// Cell updates of one core in the time that it takes to open a device.
    const WORTH_OPENING: f64 = 2e10;
    let cells = recipe.size.cells();
    if !Holding::is_possible(recipe.size, recipe.rule) {
        return cells > WORTH_A_ROUND_TRIP;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if options.threads == 0 { cores } else { options.threads.min(cores) };
    let generations = 16.0 * f64::from(recipe.short_while());
    recipe.count as f64 * cells as f64 * generations > WORTH_OPENING * threads as f64
}

fn on_gpu(gpu: &Arc<Gpu>, recipe: Recipe, options: &Options) -> Result<Box<dyn Ensemble>> {
    let capabilities = options.capabilities(gpu);
    let mut holdings = Holding::all(recipe.size, recipe.rule, &capabilities).peekable();
    let Some(usual) = holdings.peek() else {
        return Ok(Box::new(Engines::new(recipe, &options.clone().on(gpu))?));
    };
    if !options.insists_on_gpu() && !usual.fits_registers(&capabilities) {
        bail!(Size, "soups of {} do not fit the registers of {}", recipe.size, gpu.name());
    }
    Ok(Box::new(GpuEnsemble::checked(gpu, recipe, holdings, options)?))
}

/// The ensemble that `options` ask for.
pub(crate) fn build(recipe: Recipe, options: &Options) -> Result<Box<dyn Ensemble>> {
    if options.engine == EngineKind::Reference {
        return Ok(Box::new(Engines::new(recipe, options)?));
    }
    let insists = options.insists_on_gpu();
    if options.engine != EngineKind::Cpu && (insists || favours_gpu(recipe, options)) {
        match block_on(options.device(insists)).map(|gpu| on_gpu(&gpu, recipe, options)) {
            Ok(Ok(ensemble)) => return Ok(ensemble),
            Ok(Err(error)) if error.kind() == ErrorKind::Adapter => options.leave_gpu(error)?,
            Ok(Err(error)) | Err(error) if insists => return Err(error),
            Ok(Err(error)) | Err(error) => log::info!("using the CPU: {error}"),
        }
    }
    Ok(Box::new(Sheets::new(recipe, options)?))
}
