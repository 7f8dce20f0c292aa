//! Follows one pattern on the plane until it is known how it ends.
//!
//! The CPU engine steps it, and counts every generation. The populations say when the cells are worth reading, and
//! [`Objects`] then proves that they have settled. Growth cannot be proved so, and is only observed.

use std::{
    collections::{BTreeMap, VecDeque},
    num::NonZeroU64,
};

use crate::objects::{Objects, Outcome, WorkBudget};
use teralife_core::{
    Result, Rule, Size,
    identity::shape::{Cell, Shape},
    life::{Blend, Family},
    progress::Progress,
};
use teralife_engine::{Engine, Request, Settings, TallySchedule, cpu::Sparse};

/// A population counts as growing for ever only once the run has had so many generations, or all that it may have.
const GROWTH_GENERATIONS: u64 = 8192;

enum Stepping {
    Tiles(Box<Sparse>),
    /// Each generation is made from the last by the rule's plain definition.
    List(Shape),
}

pub(crate) struct Run {
    pub rule: Rule,
    cells: Stepping,
    /// That of each generation so far.
    pub populations: Vec<u32>,
    /// Under a Generations rule, the cells in each state from 2 on. A pass counts only the first of those.
    dying: VecDeque<u32>,
}

/// How a pattern ends.
pub(crate) enum Ending {
    /// The present cells are these objects, which never meet. The population repeats after `cycle` generations.
    Settled {
        objects: Box<Objects>,
        cycle: u64,
    },
    /// The present cells, taken as a whole, come back after this least period.
    Repeats {
        period: u64,
    },
    /// The population has long risen by the same amounts in each period.
    Grows {
        period: u64,
        cells: u64,
    },
    Unknown,
}

/// How far a pattern is followed.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub generations: u64,
    pub cells: u64,
    /// Whether to look for a cycle of the whole pattern even where its objects keep meeting, as in a glider loop.
    pub seeks_loops: bool,
}

/// The least period in which the last `span` of some `populations` changed by the same amounts, four times over.
fn trend(populations: &[u32], span: u64) -> Option<usize> {
    let last = &populations[populations.len() - span as usize..];
    let is_steady = |&period: &usize| {
        let mut threes = last.iter().zip(&last[period..]).zip(&last[2 * period..]);
        threes.all(|((&first, &second), &third)| first + third == 2 * second)
    };
    (1..=last.len() / 4).find(is_steady)
}

impl Run {
    /// A run of a `start` that lies near (0, 0). If it `is_plain`, it uses no engine.
    pub fn new(start: &Shape, rule: Rule, is_plain: bool) -> Result<Self> {
        let mut dying = VecDeque::new();
        if let Family::Generations(states) = rule.family() {
            dying.resize(usize::from(states) - 2, 0);
            for cell in start.cells().iter().filter(|cell| cell.value > 1) {
                dying[usize::from(cell.value) - 2] += 1;
            }
        }
        let cells = if is_plain || rule.is_stepwise() {
            Stepping::List(start.clone())
        } else {
            let mut tiles = Sparse::new(rule, &Settings { threads: 1, ..Settings::default() })?;
            let mut squares = BTreeMap::<_, Vec<_>>::new();
            for &cell in start.cells() {
                squares.entry((cell.y >> 7, cell.x >> 7)).or_default().push(cell);
            }
            for part in squares.into_values().map(Shape::new) {
                let bounds = part.bounds();
                tiles.write([bounds.x, bounds.y], &part.to_cells(rule)?, Blend::Draw)?;
            }
            Stepping::Tiles(Box::new(tiles))
        };
        Ok(Self { rule, cells, populations: vec![start.population() as u32], dying })
    }

    pub fn generation(&self) -> u64 {
        self.populations.len() as u64 - 1
    }

    fn population(&self) -> u64 {
        self.populations[self.populations.len() - 1].into()
    }

    /// Advances by a short while, and at most to generation `goal`.
    async fn advance_towards(&mut self, goal: u64) -> Result<()> {
        let generation = self.generation();
        match &mut self.cells {
            Stepping::List(shape) => {
                *shape = shape.next(self.rule);
                self.populations.push(shape.population() as u32);
            }
            Stepping::Tiles(tiles) => {
                let schedule = Some(TallySchedule { every: NonZeroU64::MIN, window: 1 });
                let request =
                    Request { generation, most: goal - generation, work: 1 << 25, schedule };
                for tally in tiles.advance(request)?.finished.await? {
                    let mut population = tally.cells.iter().sum::<u128>() as u32;
                    if self.dying.pop_back().is_some() {
                        population += self.dying.iter().sum::<u32>();
                        self.dying.push_front(tally.cells[1] as u32);
                    }
                    self.populations.push(population);
                }
            }
        }
        Ok(())
    }

    pub async fn advance_to(&mut self, goal: u64, progress: &Progress) -> Result<()> {
        while self.generation() < goal {
            progress.tick(self.generation(), goal).await?;
            self.advance_towards(goal).await?;
        }
        Ok(())
    }

    /// The present cells.
    pub async fn shape(&mut self) -> Result<Shape> {
        let tiles = match &mut self.cells {
            Stepping::List(shape) => return Ok(shape.clone()),
            Stepping::Tiles(tiles) => tiles,
        };
        let mut cells = Vec::new();
        for rect in Vec::from_iter(tiles.areas().map(|area| Size::PLANE.rect_of(area))) {
            let placed = |(x, y, value): (u32, u32, u8)| Cell {
                x: rect.x + i64::from(x),
                y: rect.y + i64::from(y),
                value,
            };
            cells.extend(tiles.read(rect).await?.live().map(placed));
        }
        Ok(Shape::new(cells))
    }

    /// The first generation from which the population has changed by the same amounts in each `period`. That holds for
    /// the last two.
    pub fn steady_since(&self, period: u64) -> u64 {
        let at = |generation: u64| self.populations[generation as usize];
        let is_off = |&start: &u64| at(start) + at(start + 2 * period) != 2 * at(start + period);
        (0..=self.generation() - 2 * period).rfind(is_off).map_or(0, |last| last + 1)
    }

    /// The first generation from which the population has had a `cycle` that it is known to have from now on.
    pub async fn lifespan(&mut self, cycle: u64, progress: &Progress) -> Result<u64> {
        self.advance_to(self.generation() + 2 * cycle, progress).await?;
        Ok(self.steady_since(cycle))
    }

    /// The least period of the present cells, if they have had their shape before. This steps them on.
    async fn period(&mut self, progress: &Progress) -> Result<Option<u64>> {
        /// The cells are read only if so many populations have repeated.
        const COMPARED: u64 = 64;
        let (now, shape) = (self.generation(), self.shape().await?);
        'periods: for period in 1..=now {
            for later in (0..period.min(COMPARED)).chain([period]).map(|step| now + step) {
                self.advance_to(later, progress).await?;
                if self.populations[later as usize] != self.populations[(later - period) as usize] {
                    continue 'periods;
                }
            }
            if self.shape().await?.shift_from(&shape).is_some() {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }

    /// The present objects, if they can be shown never to meet. The population seems to have this `period`.
    pub async fn settled(&mut self, period: u64) -> Result<Option<Ending>> {
        if self.rule.radius() > 1 {
            return Ok(None);
        }
        let mut objects = Box::new(Objects::on_plane(self.rule));
        objects.replace(&self.shape().await?);
        let work = (1 << 16) + self.generation() * 16 + (256 + 16 * period) * self.population();
        Ok(match objects.outcome(WorkBudget::of(work.min(1 << 24))) {
            Outcome::Repeats { cycle } => Some(Ending::Settled { objects, cycle }),
            _ => None,
        })
    }

    /// The growth that has held for the last third of the generations up to `end`, if any.
    fn growth(&self, end: u64) -> Option<Ending> {
        let populations = &self.populations[..=end as usize];
        let period = trend(populations, end / 3)?;
        let cells = populations[end as usize].checked_sub(populations[end as usize - period])?;
        (cells > 0).then_some(Ending::Grows { period: period as u64, cells: cells.into() })
    }

    pub async fn ending(&mut self, limits: Limits, progress: &Progress) -> Result<Ending> {
        loop {
            let soon = (self.generation() + 1 + self.generation() / 4).next_multiple_of(16);
            let goal = soon.min(limits.generations);
            while self.generation() < goal && self.population() <= limits.cells {
                progress.tick(self.generation(), limits.generations).await?;
                self.advance_towards(goal).await?;
            }
            let (now, is_overgrown) = (self.generation(), self.population() > limits.cells);
            let is_last = now >= limits.generations;
            if (is_last || is_overgrown || now >= GROWTH_GENERATIONS)
                && let Some(growth) = self.growth(now.min(limits.generations))
            {
                return Ok(growth);
            } else if is_overgrown {
                return Ok(Ending::Unknown);
            }
            let is_level = |period: &usize| {
                self.populations[now as usize - period] == self.populations[now as usize]
            };
            let period = trend(&self.populations, (now / 8).max(240).min(now)).filter(is_level);
            if (period.is_some() || is_last)
                && let Some(settled) = self.settled(period.unwrap_or(1) as u64).await?
            {
                return Ok(settled);
            } else if limits.seeks_loops
                && let Some(period) = self.period(progress).await?
            {
                return Ok(Ending::Repeats { period });
            } else if is_last {
                return Ok(Ending::Unknown);
            }
        }
    }
}
