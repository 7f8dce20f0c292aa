//! A shard on any engine, which steps its interior before the neighbours' edges have come.
//!
//! The engine takes the shard's rows for a whole torus, so they wrap onto themselves. After a round
//! of n generations that has spoilt only the n rows at each end. Those are made again on the *seam*,
//! a low torus that has both ends between their true neighbours, and are then written over.
//!
//! ```text
//!     rows of the seam          after n generations
//!     n  of the shard above     spoilt
//!     2n from the top           the first n are right
//!     2n from the bottom        the last n are right
//!     n  of the shard below     spoilt
//! ```
//!
//! Counting needs no help from the kernels either. A *join* is counted on the seam as 2n rows from
//! each of its sides, and a gap of 2n. A shard takes its engine's tally, less that of the false
//! join of its own two ends, plus that of the true join below it. What the gap spoils depends on one
//! side alone, and each end is added once and taken away once in all.

use pollster::block_on;

use super::shard::{Edges, Shard};
use crate::{
    Cells, EngineKind, Options, Result, Rule, Size,
    engine::{Engine, Flight, Pace, Request, Tally},
    life::{Area, Blend},
};

/// An engine, and the slices that it has in hand.
struct Runner {
    engine: Box<dyn Engine>,
    size: Size,
    rule: Rule,
    options: Options,
    flight: Flight<Vec<Tally>>,
    tallies: Vec<Tally>,
}

impl Runner {
    fn new(size: Size, rule: Rule, options: Options) -> Result<Self> {
        let engine = block_on(options.build(size, rule))?;
        let flight = Flight::new(Pace::headless());
        Ok(Self { engine, size, rule, options, flight, tallies: Vec::new() })
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.engine.set_rule(rule)?;
        self.rule = rule;
        Ok(())
    }

    fn prepare(&mut self, request: Request) -> Result<()> {
        if !self.engine.is_ready(request)
            && let Err(error) = block_on(self.engine.prepare(request))
        {
            block_on(self.options.rescue(&mut self.engine, self.size, self.rule, error))?;
            self.flight.pace.forget();
        }
        self.flight.pace.allow(self.engine.most_work(request.most));
        Ok(())
    }

    /// Starts all of a request's generations. A GPU is then still at work on the last slices.
    fn start(&mut self, request: Request) -> Result<()> {
        let mut done = 0;
        while done < request.most {
            while let Some(tallies) = block_on(self.flight.next(true)) {
                self.tallies.extend(tallies?);
            }
            let (generation, most) = (request.generation + done, request.most - done);
            let rest = Request { generation, most, ..request };
            self.prepare(rest)?;
            self.flight.start(|work| {
                let slice = self.engine.advance(Request { work, ..rest })?;
                done += slice.generations;
                Ok((slice.work, slice.finished))
            })?;
        }
        Ok(())
    }

    /// Waits for them, and gives only the tallies that were asked for: engines differ in the others.
    fn finish(&mut self, request: Request) -> Result<Vec<Tally>> {
        while let Some(tallies) = block_on(self.flight.next(false)) {
            self.tallies.extend(tallies?);
        }
        let mut tallies = std::mem::take(&mut self.tallies);
        tallies.retain(|tally| request.counts(tally.generation - request.generation - 1, 1));
        Ok(tallies)
    }
}

pub(super) struct Stitched {
    own: Runner,
    /// Always on the CPU, which has nothing else to do while a GPU steps.
    seam: Runner,
    size: Size,
    origin: u32,
    /// The most generations in a round.
    halo: u32,
    /// Its first and its last rows, twice the halo of each, as the round began.
    ends: Option<[Cells; 2]>,
}

impl Stitched {
    /// For a share of `size`, which has at least twice the rows of the `halo`.
    pub fn new(size: Size, rule: Rule, halo: u32, options: &Options) -> Result<Self> {
        let seam = Size::from_sides(size.width().into(), 6 * u64::from(halo))?;
        Ok(Self {
            own: Runner::new(size, rule, options.clone())?,
            seam: Runner::new(seam, rule, options.clone().engine(EngineKind::Cpu))?,
            size,
            origin: options.first_row,
            halo,
            ends: None,
        })
    }

    fn rows(&self, y: u32, height: u32) -> Area {
        Area { y, height, ..self.size.area() }
    }

    /// Fills the seam with these `parts` from the top down, and steps it.
    fn step_seam(&mut self, parts: &[&Cells], request: Request) -> Result<Vec<Tally>> {
        let mut y = 0;
        for part in parts {
            self.seam.engine.write((0, y), part, Blend::Replace)?;
            y += part.height();
        }
        self.seam.start(request)?;
        self.seam.finish(request)
    }

    /// The seam's right rows that begin at row `y`.
    fn stitch(&mut self, y: u32) -> Result<Cells> {
        let area = self.rows(y, self.halo);
        block_on(self.seam.engine.read(area))
    }
}

fn combine(tallies: &mut [Tally], others: &[Tally], operation: fn(u64, u64) -> u64) {
    for (tally, other) in tallies.iter_mut().zip(others) {
        *tally = tally.combined(other, operation);
    }
}

impl Shard for Stitched {
    fn engine(&mut self) -> &mut dyn Engine {
        self.own.engine.as_mut()
    }

    fn origin(&self) -> u32 {
        self.origin
    }

    fn longest_round(&self) -> u64 {
        self.halo.into()
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.seam.set_rule(rule)?;
        self.own.set_rule(rule)
    }

    fn edges(&mut self) -> Result<Edges> {
        let side = 2 * self.halo;
        let areas = [self.rows(0, side), self.rows(self.size.height() - side, side)];
        let [top, bottom] = areas.map(|area| self.own.engine.read(area));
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
        if above == bottom && below == top {
            return self.own.finish(request);
        }
        let halo = self.halo;
        let (before, after) = (above.crop(self.rows(halo, halo))?, below.crop(self.rows(0, halo))?);
        self.step_seam(&[&before, &top, &bottom, &after], Request { schedule: None, ..request })?;
        let (new_top, new_bottom) = (self.stitch(halo)?, self.stitch(4 * halo)?);
        let (mut true_join, mut false_join) = (Vec::new(), Vec::new());
        if request.counts(0, request.most) {
            let gap = Cells::with_planes(top.width(), 2 * halo, top.planes())?;
            true_join = self.step_seam(&[&bottom, &below, &gap], request)?;
            false_join = self.step_seam(&[&bottom, &top, &gap], request)?;
        }

        let mut tallies = self.own.finish(request)?;
        combine(&mut tallies, &true_join, u64::wrapping_add);
        combine(&mut tallies, &false_join, u64::wrapping_sub);
        self.own.engine.write((0, 0), &new_top, Blend::Replace)?;
        self.own.engine.write((0, self.size.height() - halo), &new_bottom, Blend::Replace)?;
        Ok(tallies)
    }
}
