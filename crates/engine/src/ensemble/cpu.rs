//! The ensemble on the CPU: each thread takes whole comparisons, on small tori.

use super::{Batching, Comparison, Ensemble, Outcome, SoupSpec, Start, TORI};
use crate::{
    Description, EngineKind, Pending, Settings,
    cpu::{SmallTorus, SmallTorusKernel, instruction_set},
    ready,
};
use teralife_core::{Cells, Result, memory, threads::Threads};

pub struct CpuEnsemble {
    spec: SoupSpec,
    batching: Batching,
    kernel: SmallTorusKernel,
    tori: Vec<SmallTorus>,
    threads: Threads,
}

impl CpuEnsemble {
    pub fn new(spec: SoupSpec, settings: &Settings) -> Result<Self> {
        /// A thread gets so many slots that one torus from each adds up to about this many words.
        const THREAD_WORDS: u64 = 1 << 15;
        /// A comparison steps at most about this many words.
        const COMPARISON_WORDS: u64 = 1 << 24;
        let SoupSpec { size, rule, count, .. } = spec;
        let words = SmallTorus::words_for(size, rule.bit_planes());
        // A thread needs one more torus, to step into.
        let slot_bytes = 8 * words * u64::from(TORI + 1);
        size.check_memory(slot_bytes)?;
        let threads = Threads::new(settings.threads, count.max(1))?;
        let per_thread = (THREAD_WORDS / words).clamp(4, 256);
        let mut slots = (threads.count() as u64 * per_thread).min(count).max(1);
        if let Some(budget) = memory::shortfall(2 * slots * slot_bytes) {
            slots = (budget / 2 / slot_bytes).max(1);
        }
        let tori = (0..slots * u64::from(TORI)).map(|_| SmallTorus::empty(size, rule.bit_planes()));
        let generations =
            (COMPARISON_WORDS / words).clamp(1, spec.comparison_length().into()) as u32;
        Ok(Self {
            spec,
            batching: Batching { batches: 1, slots: slots as u32, generations },
            kernel: SmallTorusKernel::new(rule, settings.cpu.kernel_rank),
            tori: tori.collect::<Result<_>>()?,
            threads,
        })
    }
}

/// A comparison, with its hare and its tortoise.
type Job<'a> = (Comparison, &'a mut SmallTorus, &'a mut SmallTorus);

fn run(job: Job<'_>, spec: SoupSpec, kernel: &SmallTorusKernel) -> Result<Outcome> {
    let (comparison, hare, tortoise) = job;
    if let Start::Seed(seed) = comparison.start {
        let soup = spec.soup.with_seed(seed);
        tortoise.fill(|index, y| soup.bit_planes(index, y, spec.rule.soup_states()));
    }
    if comparison.start != Start::Hare {
        hare.copy_from(tortoise);
    }
    Ok(
        match kernel.until_equal([hare, tortoise], comparison.is_paired, comparison.generations)? {
            Some(generations) => {
                Outcome::Met { generations, population: hare.to_cells()?.population() }
            }
            None => Outcome::Apart,
        },
    )
}

impl Ensemble for CpuEnsemble {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn batching(&self) -> Batching {
        self.batching
    }

    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>> {
        let mut tori: Vec<Option<&mut SmallTorus>> = self.tori.iter_mut().map(Some).collect();
        let mut lend = |torus: u32| tori[torus as usize].take();
        let jobs = comparisons.iter().filter_map(|&comparison| {
            Some((comparison, lend(comparison.hare)?, lend(comparison.tortoise)?))
        });
        let outcomes =
            self.threads.map_long(jobs.collect(), |job| run(job, self.spec, &self.kernel));
        Ok(ready(outcomes.into_iter().collect()))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        Ok(ready(tori.iter().map(|&torus| self.tori[torus as usize].to_cells()).collect()))
    }
}
