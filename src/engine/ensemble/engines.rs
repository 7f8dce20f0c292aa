//! An ensemble of one slot, made of ordinary engines: the reference, or a GPU's for a large torus.

use pollster::block_on;

use super::{Ensemble, Outcome, Recipe, Roster, Start, TORI, Trial};
use crate::{
    Cells, Result,
    engine::{Description, Engine, Options, Pace, Pending, Request, ready, run},
    life::Blend,
};

/// Cells that are copied or compared at once.
const SLAB: u64 = 1 << 26;

pub(super) struct Engines {
    recipe: Recipe,
    tori: Vec<Box<dyn Engine>>,
    pace: Pace,
}

impl Engines {
    pub fn new(recipe: Recipe, options: &Options) -> Result<Self> {
        let tori = (0..TORI).map(|_| block_on(options.build(recipe.size, recipe.rule)));
        let mut tori: Vec<_> = tori.collect::<Result<_>>()?;
        // A wrong driver must be found while another ensemble can still take this one's place.
        block_on(tori[0].prepare(Request { generation: 0, most: 1, work: 0, watch: None }))?;
        Ok(Self { recipe, tori, pace: Pace::headless() })
    }

    /// Checksums tell most tori apart, and the cells have the last word.
    async fn are_equal(&mut self, a: usize, b: usize) -> Result<bool> {
        let sums = [a, b].map(|torus| self.tori[torus].word_sum());
        let [first, second] = sums;
        if first.await? != second.await? {
            return Ok(false);
        }
        for slab in self.recipe.size.area().slabs(SLAB) {
            if self.tori[a].read(slab).await? != self.tori[b].read(slab).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn run(&mut self, trial: Trial) -> Result<Outcome> {
        let (runner, mark) = (trial.runner as usize, trial.mark as usize);
        let whole = self.recipe.size.area();
        if let Start::Seed(seed) = trial.start {
            self.tori[mark].fill(whole, self.recipe.soup.with_seed(seed))?;
        }
        if trial.start != Start::Onward {
            for slab in whole.slabs(SLAB) {
                let cells = self.tori[mark].read(slab).await?;
                self.tori[runner].write((slab.x, slab.y), &cells, Blend::Replace)?;
            }
        }
        for generations in 1..=trial.generations {
            run(self.tori[runner].as_mut(), &mut self.pace, 1).await?;
            if trial.is_paired {
                run(self.tori[mark].as_mut(), &mut self.pace, 1).await?;
            }
            if self.are_equal(runner, mark).await? {
                let counts = self.tori[runner].count(whole.rows()).await?;
                return Ok(Outcome::Met { generations, population: counts[1..].iter().sum() });
            }
        }
        Ok(Outcome::Apart)
    }
}

impl Ensemble for Engines {
    fn describe(&self) -> Description {
        self.tori[0].describe()
    }

    fn roster(&self) -> Roster {
        let generations = ((1 << 26) / self.recipe.size.cells()).clamp(1, 16) as u32;
        Roster { teams: 1, slots: 1, generations }
    }

    fn start(&mut self, trials: &[Trial]) -> Result<Pending<Vec<Outcome>>> {
        Ok(ready(trials.iter().map(|&trial| block_on(self.run(trial))).collect()))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        let whole = self.recipe.size.area();
        Ok(ready(
            tori.iter().map(|&torus| block_on(self.tori[torus as usize].read(whole))).collect(),
        ))
    }
}
