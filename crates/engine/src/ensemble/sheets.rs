//! The ensemble on the CPU: each thread takes whole trials, on sheets.

use super::{Ensemble, Outcome, Recipe, Roster, Start, TORI, Trial};
use crate::{
    Description, EngineKind, Pending, Settings,
    cpu::{Sheet, SheetLogic, Threads, instruction_set},
    ready,
};
use teralife_core::{Cells, Result, memory};

pub struct Sheets {
    recipe: Recipe,
    roster: Roster,
    logic: SheetLogic,
    tori: Vec<Sheet>,
    threads: Threads,
}

impl Sheets {
    pub fn new(recipe: Recipe, settings: &Settings) -> Result<Self> {
        /// The words of one torus from each of a thread's slots, and those stepped in a trial.
        const THREAD_WORDS: u64 = 1 << 15;
        const TRIAL_WORDS: u64 = 1 << 24;
        let Recipe { size, rule, count, .. } = recipe;
        let words = Sheet::words_for(size, rule.planes());
        // A thread needs one more torus, to step into.
        let slot_bytes = 8 * words * u64::from(TORI + 1);
        memory::check_host(size, slot_bytes)?;
        let threads = Threads::new(settings.threads, count.max(1))?;
        let per_thread = (THREAD_WORDS / words).clamp(4, 256);
        let mut slots = (threads.count() as u64 * per_thread).min(count).max(1);
        if let Some(budget) = memory::shortfall(2 * slots * slot_bytes) {
            slots = (budget / 2 / slot_bytes).max(1);
        }
        let tori = (0..slots * u64::from(TORI)).map(|_| Sheet::empty(size, rule.planes()));
        let generations = (TRIAL_WORDS / words).clamp(1, recipe.short_while().into()) as u32;
        Ok(Self {
            recipe,
            roster: Roster { teams: 1, slots: slots as u32, generations },
            logic: SheetLogic::new(rule, settings.cpu.kernel_rank),
            tori: tori.collect::<Result<_>>()?,
            threads,
        })
    }
}

fn run(
    trial: Trial,
    runner: &mut Sheet,
    mark: &mut Sheet,
    recipe: Recipe,
    logic: &SheetLogic,
) -> Result<Outcome> {
    if let Start::Seed(seed) = trial.start {
        let soup = recipe.soup.with_seed(seed);
        mark.fill(|index, y| soup.planes(index, y, recipe.rule.colours()));
    }
    if trial.start != Start::Onward {
        runner.copy(mark);
    }
    let mut stepper = logic.stepper(recipe.size)?;
    for generations in 1..=trial.generations {
        stepper.step(runner);
        if trial.is_paired {
            stepper.step(mark);
        }
        if runner == mark {
            return Ok(Outcome::Met { generations, population: runner.to_cells()?.population() });
        }
    }
    Ok(Outcome::Apart)
}

impl Ensemble for Sheets {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn roster(&self) -> Roster {
        self.roster
    }

    fn start(&mut self, trials: &[Trial]) -> Result<Pending<Vec<Outcome>>> {
        let mut tori: Vec<Option<&mut Sheet>> = self.tori.iter_mut().map(Some).collect();
        let mut lend = |torus: u32| tori[torus as usize].take();
        let jobs = trials
            .iter()
            .filter_map(|&trial| Some((trial, lend(trial.runner)?, lend(trial.mark)?)));
        let (recipe, logic) = (self.recipe, &self.logic);
        let outcomes = self.threads.map_long(jobs.collect(), |(trial, runner, mark)| {
            run(trial, runner, mark, recipe, logic)
        });
        Ok(ready(outcomes.into_iter().collect()))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        Ok(ready(tori.iter().map(|&torus| self.tori[torus as usize].to_cells()).collect()))
    }
}
