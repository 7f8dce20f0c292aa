//! An ensemble of one slot, made of ordinary engines: the reference, or a GPU's for a large torus.

use pollster::block_on;

use super::{Batching, Comparison, Ensemble, Outcome, SoupSpec, Start, TORI};
use crate::{
    Cells, Result,
    engine::{Description, Engine, Options, Pace, Pending, Request, ready, run},
    life::Blend,
};

/// Cells that are copied or compared at once.
const SLAB: u64 = 1 << 26;

pub(super) struct Engines {
    spec: SoupSpec,
    tori: Vec<Box<dyn Engine>>,
    pace: Pace,
}

impl Engines {
    pub fn new(spec: SoupSpec, options: &Options) -> Result<Self> {
        let tori = (0..TORI).map(|_| block_on(options.build(spec.size, spec.rule)));
        let mut tori: Vec<_> = tori.collect::<Result<_>>()?;
        // A wrong driver must be found while another ensemble can still take this one's place.
        block_on(tori[0].prepare(Request { generation: 0, most: 1, work: 0, schedule: None }))?;
        Ok(Self { spec, tori, pace: Pace::headless() })
    }

    /// Checksums tell most tori apart, and the cells have the last word.
    async fn are_equal(&mut self, a: usize, b: usize) -> Result<bool> {
        let sums = [a, b].map(|torus| self.tori[torus].word_sum());
        let [first, second] = sums;
        if first.await? != second.await? {
            return Ok(false);
        }
        for slab in self.spec.size.area().slabs(SLAB) {
            if self.tori[a].read(slab).await? != self.tori[b].read(slab).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn run(&mut self, comparison: Comparison) -> Result<Outcome> {
        let (hare, tortoise) = (comparison.hare as usize, comparison.tortoise as usize);
        let whole = self.spec.size.area();
        if let Start::Seed(seed) = comparison.start {
            self.tori[tortoise].fill(whole, self.spec.soup.with_seed(seed))?;
        }
        if comparison.start != Start::Hare {
            for slab in whole.slabs(SLAB) {
                let cells = self.tori[tortoise].read(slab).await?;
                self.tori[hare].write((slab.x, slab.y), &cells, Blend::Replace)?;
            }
        }
        for generations in 1..=comparison.generations {
            run(self.tori[hare].as_mut(), &mut self.pace, 1).await?;
            if comparison.is_paired {
                run(self.tori[tortoise].as_mut(), &mut self.pace, 1).await?;
            }
            if self.are_equal(hare, tortoise).await? {
                let counts = self.tori[hare].count(whole.rows()).await?;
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

    fn batching(&self) -> Batching {
        let generations = ((1 << 26) / self.spec.size.cells()).clamp(1, 16) as u32;
        Batching { teams: 1, slots: 1, generations }
    }

    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>> {
        Ok(ready(comparisons.iter().map(|&comparison| block_on(self.run(comparison))).collect()))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        let whole = self.spec.size.area();
        Ok(ready(
            tori.iter().map(|&torus| block_on(self.tori[torus as usize].read(whole))).collect(),
        ))
    }
}
