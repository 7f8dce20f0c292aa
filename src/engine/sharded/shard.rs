//! What a worker needs of its rows, so that they advance in step with those above and below.

use crate::{
    Rect, Result, Rule,
    engine::{
        Engine, Grid, Request, Tally,
        cpu::{self, PASS_GENERATIONS, Side},
        stepwise::Stepwise,
    },
    life::Area,
    progress::now,
};

/// The words for the shard above and for the one below, or those from them.
pub(super) type Edges = [Vec<u32>; 2];

/// A *round* takes the shard from one exchange of edges to the next.
pub(super) trait Shard: wgpu::WasmNotSend {
    fn engine(&mut self) -> &mut dyn Engine;

    /// Converts an `area` of the whole torus, which lies in this shard, to its engine's coordinates.
    fn rect_of(&self, area: Area) -> Rect;

    /// The most generations in a round.
    fn longest_round(&self) -> u64;

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.engine().set_rule(rule)
    }

    fn edges(&mut self) -> Result<Edges>;

    /// Takes the neighbours' `edges` outside a round, so that its engine can look ahead.
    fn take_edges(&mut self, _edges: Edges) -> Result<()> {
        Ok(())
    }

    /// Does what it can of a round while the edges travel.
    fn begin_round(&mut self, request: Request) -> Result<()>;

    /// Does the rest, with the neighbours' `edges` unless it is the whole torus. All shards give
    /// tallies of the same generations, which add up to the torus's modulo 2⁶⁴.
    fn end_round(&mut self, request: Request, edges: Option<Edges>) -> Result<Vec<Tally>>;
}

/// It sends the CPU engine's own tiles and flags, so it is the cheapest where rounds are short.
impl Shard for cpu::Shard {
    fn engine(&mut self) -> &mut dyn Engine {
        &mut self.engine
    }

    fn rect_of(&self, area: Area) -> Rect {
        self.engine.size().rect_of(area)
    }

    fn longest_round(&self) -> u64 {
        PASS_GENERATIONS.into()
    }

    fn edges(&mut self) -> Result<Edges> {
        Ok([self.edge(Side::Above), self.edge(Side::Below)])
    }

    fn take_edges(&mut self, [above, below]: Edges) -> Result<()> {
        self.take_edge(Side::Above, &above)?;
        self.take_edge(Side::Below, &below)
    }

    fn begin_round(&mut self, _: Request) -> Result<()> {
        Ok(())
    }

    fn end_round(&mut self, request: Request, edges: Option<Edges>) -> Result<Vec<Tally>> {
        edges.map_or(Ok(()), |edges| self.take_edges(edges))?;
        now(self.engine.advance(request)?.finished)
    }
}

impl Shard for Stepwise {
    fn engine(&mut self) -> &mut dyn Engine {
        self
    }

    fn rect_of(&self, area: Area) -> Rect {
        self.size().rect_of(area)
    }

    fn longest_round(&self) -> u64 {
        1
    }

    fn edges(&mut self) -> Result<Edges> {
        Ok(Self::edges(self))
    }

    fn begin_round(&mut self, _: Request) -> Result<()> {
        Ok(())
    }

    fn end_round(&mut self, request: Request, edges: Option<Edges>) -> Result<Vec<Tally>> {
        edges.map_or(Ok(()), |edges| Self::take_edges(self, edges))?;
        now(self.advance(request)?.finished)
    }
}
