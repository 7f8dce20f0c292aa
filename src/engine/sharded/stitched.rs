//! A shard on any engine, which steps its interior before the neighbours' edges have come.
//!
//! The engine takes the shard's rows for a whole torus, so they wrap onto themselves. After a round
//! of n generations that has spoilt only the n rows at each end. Those are made again on the *halo strip*,
//! a low torus that has both ends between their true neighbours, and are then written over.
//!
//! ```text
//!     rows of the strip         after n generations
//!     n  of the shard above     spoilt
//!     2n from the top           the first n are right
//!     2n from the bottom        the last n are right
//!     n  of the shard below     spoilt
//! ```
//!
//! Counting needs no help from the kernels either. A *join* is counted on the strip as 2n rows from
//! each of its sides, and a gap of 2n. A shard takes its engine's tally, less that of the false
//! join of its own two ends, plus that of the true join below it. What the gap spoils depends on one
//! side alone, and each end is added once and taken away once in all.
//!
//! On a bounded plane, the engine and the strip are bounded too. The false join is then two dead edges, and
//! the ends that lie at the world's own edges are left alone.

use pollster::block_on;

use super::shard::{Edges, Shard};
use crate::{
    Cells, EngineKind, Options, Rect, Result, Rule, Size,
    engine::{Engine, Request, StepDriver, Tally},
    life::{Area, Blend},
};

/// A driver, and the tallies that it has given in this round.
struct Runner {
    driver: StepDriver,
    tallies: Vec<Tally>,
}

impl Runner {
    fn new(size: Size, rule: Rule, options: &Options) -> Result<Self> {
        let mut driver = block_on(StepDriver::new(size, rule, options))?;
        // Rank 0 says when, so that all ranks pause at the same time.
        driver.may_tune = false;
        Ok(Self { driver, tallies: Vec::new() })
    }

    /// Takes the tallies of finished slices. Unless it `has_more` to start, it waits for them all.
    fn collect(&mut self, has_more: bool) -> Result<()> {
        while let Some(finished) = block_on(self.driver.next(has_more)) {
            self.tallies.extend(finished?.tallies);
        }
        Ok(())
    }

    /// Starts all of a request's generations. A GPU is then still at work on the last slices.
    fn start(&mut self, request: Request) -> Result<()> {
        let mut done = 0;
        while done < request.most {
            self.collect(true)?;
            let (generation, most) = (request.generation + done, request.most - done);
            done += block_on(self.driver.start(Request { generation, most, ..request }))?;
        }
        Ok(())
    }

    /// Waits for the slices, and gives only the tallies that were asked for, as engines differ in others.
    fn finish(&mut self, request: Request) -> Result<Vec<Tally>> {
        self.collect(false)?;
        let mut tallies = std::mem::take(&mut self.tallies);
        tallies.retain(|tally| request.counts(tally.generation - request.generation - 1, 1));
        Ok(tallies)
    }
}

pub(super) struct Stitched {
    own: Runner,
    /// The strip is always on the CPU, which has nothing else to do while a GPU steps.
    strip: Runner,
    size: Size,
    strip_size: Size,
    /// Whether its top and its bottom are dead edges of the world.
    has_walls: [bool; 2],
    first_row: u32,
    /// The most generations in a round, and the rows that cells can cross in that time.
    round: u32,
    halo: u32,
    /// The shard's first and last `2 * halo` rows, as they were when the round began.
    ends: Option<[Cells; 2]>,
}

impl Stitched {
    /// Makes a shard of `size`, which has at least twice the rows that cells can cross in a `round`.
    pub fn new(
        size: Size,
        has_walls: [bool; 2],
        rule: Rule,
        round: u32,
        options: &Options,
    ) -> Result<Self> {
        let halo = round * rule.radius();
        let strip_size =
            Size::from_sides(size.width().into(), 6 * u64::from(halo))?.on(size.surface())?;
        Ok(Self {
            own: Runner::new(size, rule, options)?,
            strip: Runner::new(strip_size, rule, &options.clone().engine(EngineKind::Cpu))?,
            size,
            strip_size,
            has_walls,
            first_row: options.environment.first_row,
            round,
            halo,
            ends: None,
        })
    }

    fn rows(&self, y: u32, height: u32) -> Area {
        Area { y, height, ..self.size.area() }
    }

    /// Fills the strip with these `parts` from the top down, and steps it.
    fn step_strip(&mut self, parts: &[&Cells], request: Request) -> Result<Vec<Tally>> {
        let Rect { x, mut y, .. } = self.strip_size.rect();
        for part in parts {
            self.strip.driver.engine().write([x, y], part, Blend::Replace)?;
            y += i64::from(part.height());
        }
        self.strip.start(request)?;
        self.strip.finish(request)
    }

    /// Reads the strip's correct rows that begin at row `y`.
    fn stitch(&mut self, y: u32) -> Result<Cells> {
        let rect = self.strip_size.rect_of(self.rows(y, self.halo));
        block_on(self.strip.driver.engine().read(rect))
    }
}

impl Shard for Stitched {
    fn engine(&mut self) -> &mut dyn Engine {
        self.own.driver.engine()
    }

    fn rect_of(&self, area: Area) -> Rect {
        self.size.rect_of(Area { y: area.y - self.first_row, ..area })
    }

    fn longest_round(&self) -> u64 {
        self.round.into()
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.strip.driver.set_rule(rule)?;
        self.own.driver.set_rule(rule)
    }

    fn edges(&mut self) -> Result<Edges> {
        let side = 2 * self.halo;
        let areas = [self.rows(0, side), self.rows(self.size.height() - side, side)];
        let [top, bottom] =
            areas.map(|area| self.own.driver.engine().read(self.size.rect_of(area)));
        let ends = self.ends.insert([block_on(top)?, block_on(bottom)?]);
        Ok(ends.each_ref().map(|cells| cells.words().to_vec()))
    }

    fn begin_round(&mut self, request: Request) -> Result<()> {
        self.own.start(request)
    }

    fn end_round(&mut self, request: Request, edges: Option<Edges>) -> Result<Vec<Tally>> {
        let (Some([top, bottom]), Some(edges)) = (self.ends.take(), edges) else {
            return self.own.finish(request);
        };
        let [above, below] = edges.map(|words| {
            let mut cells = top.clone();
            cells.words_mut().copy_from_slice(&words);
            cells
        });
        // As in empty space, the false join may be just like the true ones.
        if above == bottom
            && below == top
            && (self.size.is_torus() || top.is_empty() && bottom.is_empty())
        {
            return self.own.finish(request);
        }
        let halo = self.halo;
        let (before, after) = (above.crop(self.rows(halo, halo))?, below.crop(self.rows(0, halo))?);
        self.step_strip(&[&before, &top, &bottom, &after], Request { schedule: None, ..request })?;
        let (new_top, new_bottom) = (self.stitch(halo)?, self.stitch(4 * halo)?);
        let (mut true_join, mut false_join) = (Vec::new(), Vec::new());
        if request.counts(0, request.most) && !self.has_walls[1] {
            let gap = &Cells::with_bit_planes(top.width(), halo, top.bit_planes())?;
            let wrong = if self.size.is_torus() {
                [gap, &bottom, &top, gap]
            } else {
                [&below, gap, gap, &bottom]
            };
            true_join = self.step_strip(&[gap, &bottom, &below, gap], request)?;
            false_join = self.step_strip(&wrong, request)?;
        }

        let mut tallies = self.own.finish(request)?;
        Tally::combine(&mut tallies, &true_join, u128::wrapping_add);
        Tally::combine(&mut tallies, &false_join, u128::wrapping_sub);
        let ends =
            [(0, new_top), (self.size.height() - halo, new_bottom)].into_iter().zip(self.has_walls);
        for ((y, cells), _) in ends.filter(|&(_, is_wall)| !is_wall) {
            let rect = self.size.rect_of(self.rows(y, halo));
            self.own.driver.engine().write([rect.x, rect.y], &cells, Blend::Replace)?;
        }
        Ok(tallies)
    }
}
