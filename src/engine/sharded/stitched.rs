//! A shard on any engine, which steps its interior before the neighbours' edges have come.
//!
//! The engine takes the shard's rows for a whole torus, so they wrap onto themselves. After a round
//! of n generations that has spoilt only the n rows at each end. Those are made again on a *seam*,
//! a low torus that has 2n rows from each side of the true join, and are then written over.
//!
//! ```text
//!     rows of the seam    after n generations
//!     n  above the join   spoilt by the gap
//!     n  above the join   right
//!     n  below the join   right
//!     n  below the join   spoilt by the gap
//!     2n a gap
//! ```
//!
//! Counting needs no help from the kernels either. A shard takes its engine's tally, less that of a
//! seam of its own two ends, plus that of the seam below it. The false join cancels. What the gap
//! spoils depends on one side alone, and each end is added once and taken away once in all.

use pollster::block_on;

use super::shard::{Edges, Shard};
use crate::{
    Cells, Options, Result, Rule, Size,
    engine::{Engine, Flight, Pace, Request, Tally, cpu::CpuEngine},
    life::{Area, Blend},
};

/// An engine, and the slices that it has in hand.
struct Runner {
    engine: Box<dyn Engine>,
    flight: Flight<Vec<Tally>>,
    tallies: Vec<Tally>,
}

impl Runner {
    fn new(engine: Box<dyn Engine>) -> Self {
        Self { engine, flight: Flight::new(Pace::headless()), tallies: Vec::new() }
    }

    /// Starts all of a request's generations. A GPU is then still at work on the last slices.
    fn start(&mut self, request: Request) -> Result<()> {
        let mut done = 0;
        while done < request.most {
            while let Some(tallies) = block_on(self.flight.next(true)) {
                self.tallies.extend(tallies?);
            }
            self.flight.start(|work| {
                let (generation, most) = (request.generation + done, request.most - done);
                let slice = self.engine.advance(Request { generation, most, work, ..request })?;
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
        let seam = CpuEngine::new(seam, rule, options)?;
        Ok(Self {
            own: Runner::new(block_on(options.build(size, rule))?),
            seam: Runner::new(Box::new(seam)),
            size,
            origin: options.first_row,
            halo,
            ends: None,
        })
    }

    fn rows(&self, y: u32, height: u32) -> Area {
        Area { y, height, ..self.size.area() }
    }

    /// Steps the seam that joins the last rows of one shard to the first of another.
    fn step_seam(&mut self, upper: &Cells, lower: &Cells, request: Request) -> Result<Vec<Tally>> {
        let side = 2 * self.halo;
        self.seam.engine.write((0, 0), upper, Blend::Replace)?;
        self.seam.engine.write((0, side), lower, Blend::Replace)?;
        // What is in the gap reaches no row that is used, but it is counted.
        if request.watch.is_some() {
            let gap = Cells::with_planes(upper.width(), side, upper.planes())?;
            self.seam.engine.write((0, 2 * side), &gap, Blend::Replace)?;
        }
        self.seam.start(request)?;
        self.seam.finish(request)
    }

    /// The right rows of the seam that begin at row `y`.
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
        self.seam.engine.set_rule(rule)?;
        self.own.engine.set_rule(rule)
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
        let uncounted = Request { watch: None, ..request };
        self.step_seam(&above, &top, uncounted)?;
        let new_top = self.stitch(2 * self.halo)?;
        let counts = request.counts(0, request.most);
        let true_join =
            self.step_seam(&bottom, &below, if counts { request } else { uncounted })?;
        let new_bottom = self.stitch(self.halo)?;
        let false_join = if counts { self.step_seam(&bottom, &top, request)? } else { Vec::new() };

        let mut tallies = self.own.finish(request)?;
        combine(&mut tallies, &true_join, u64::wrapping_add);
        combine(&mut tallies, &false_join, u64::wrapping_sub);
        self.own.engine.write((0, 0), &new_top, Blend::Replace)?;
        self.own.engine.write((0, self.size.height() - self.halo), &new_bottom, Blend::Replace)?;
        Ok(tallies)
    }
}
