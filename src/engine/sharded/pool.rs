//! A page's Web Workers.

use std::{fmt, sync::Arc};

use super::{Job, Sharded, Transport};
use crate::{
    Options, Result, Rule, Size,
    engine::{
        Engine,
        cpu::{self, Cut},
        options::EngineFactory,
    },
    memory,
};

/// Bits of a torus for each worker. A pass over fewer takes little longer than a message does.
const SMALLEST_SHARE: u64 = 1 << 21;

/// Makes CPU engines on them.
pub(crate) struct WorkerPool {
    pub transport: Arc<dyn Transport>,
    pub most_workers: u32,
    /// Whether even a small torus is dealt to all of them.
    pub uses_all: bool,
}

impl fmt::Debug for WorkerPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} workers", self.most_workers)
    }
}

impl EngineFactory for WorkerPool {
    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>> {
        memory::check_host(size, cpu::bytes(size, rule))?;
        let shares = size.cells().saturating_mul(rule.planes() as u64) / SMALLEST_SHARE;
        let most_shards = if self.uses_all {
            self.most_workers
        } else {
            shares.min(self.most_workers.into()) as u32
        };
        let cut = Cut::new(size, most_shards);
        let rows = (0..cut.shards()).map(|shard| cut.rows(shard)).collect();
        let engine = Sharded::new(&self.transport, size, rule, rows);
        for shard in 0..cut.shards() {
            let (size, rule, dense) = (size.to_string(), rule.definition(), options.dense);
            let job = Job::Make { size, rule, most_shards, shard, dense };
            drop(engine.ask(shard, job, Vec::new())?);
        }
        Ok(Box::new(engine))
    }
}
