//! Spreads a torus over a page's Web Workers, and puts the plane on one of them.

use std::sync::Arc;

use super::{
    Job, Sharded, Transport,
    message::PlaneJob,
    plane::{Line, RemotePlane},
};
use crate::{
    Options, Result, Rule, Size,
    engine::{
        Device, Engine, Pending,
        cpu::{self, Cut},
        options::EngineFactory,
        range::slowdown,
    },
};

/// The fewest bits of a torus for each worker. A pass over fewer takes little longer than a message.
const MIN_SHARD_BITS: u64 = 1 << 21;

/// Makes CPU engines that run on the workers.
pub(crate) struct WorkerPool {
    pub transport: Arc<dyn Transport>,
    pub most_workers: u32,
    /// Whether even a small torus is spread over all of them.
    pub uses_all: bool,
}

impl EngineFactory for WorkerPool {
    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>> {
        size.check_memory(cpu::bytes(size, rule))?;
        let cost = rule.range().map_or(rule.bit_planes() as u64, |it| slowdown(it) as u64 / 4)
            * if rule.is_deterministic() { 1 } else { 8 };
        let bits = size.cells().saturating_mul(cost);
        let useful = if self.uses_all { u64::MAX } else { bits / MIN_SHARD_BITS };
        // Each shard must have the rows that its neighbours look at.
        let most_shards =
            (useful.min(self.most_workers.into()) as u32).min(size.height() / (4 * rule.radius()));
        let cut = Cut::new(size, most_shards);
        let rows = (0..cut.shards()).map(|shard| cut.rows(shard)).collect();
        let mut engine = Sharded::new(self.transport.clone(), size, rule, rows);
        if rule.is_stepwise() {
            engine.round = 1;
        }
        for shard in 0..cut.shards() {
            let (size, rule, dense) = (size.to_string(), rule.definition(), options.dense);
            let job = Job::Make { size, rule, most_shards, shard, dense };
            drop(engine.ask(shard, job, Vec::new())?);
        }
        Ok(Box::new(engine))
    }

    fn make_plane(&self, rule: Rule, options: &Options) -> Result<Option<Box<dyn Engine>>> {
        rule.check_runs_on(Size::PLANE)?;
        let rows = vec![Size::PLANE.area().rows()];
        let line = Sharded::new(self.transport.clone(), Size::PLANE, rule, rows);
        let (engine, dense) = (options.engine, options.dense);
        drop(line.ask(0, Job::MakePlane { rule: rule.definition(), engine, dense }, Vec::new())?);
        Ok(Some(Box::new(RemotePlane::new(Box::new(line), rule, engine))))
    }
}

impl Line for Sharded {
    fn ask(&self, job: PlaneJob, words: Vec<u32>) -> Result<Pending<Vec<u32>>> {
        self.ask(0, Job::Plane(job), words)
    }

    fn check(&self) -> Result<()> {
        Device::check(self)
    }
}
