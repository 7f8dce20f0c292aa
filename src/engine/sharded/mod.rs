//! An engine on workers that share no memory, each with a shard: some whole rows of the torus.
//!
//! This side holds no cells and steps none. It cuts each call by rows into jobs, and puts the
//! answers together. The workers send their edges straight to each other. They are a page's Web
//! Workers, or the ranks of a cluster.

mod message;
#[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
mod plane;
#[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
mod pool;
#[cfg(feature = "mpi")]
mod ranks;
mod shard;
#[cfg(feature = "mpi")]
mod stitched;
#[cfg(all(feature = "window", test))]
pub(crate) mod tests;
mod worker;

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use bytemuck::pod_collect_to_vec;
pub(crate) use message::Message;
use message::{Head, Job, unpack_patches};
#[cfg(feature = "mpi")]
pub(crate) use message::{pack_bytes, pack_json, unpack_bytes, unpack_json};
#[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
pub(crate) use pool::WorkerPool;
#[cfg(feature = "mpi")]
pub(crate) use ranks::{RankResources, Ranks, snapshot_pieces};
pub(crate) use worker::{Outbox, Worker};

use super::{
    Description, Device, Engine, EngineKind, Grid, Patch, Pending, Request, Resolution, Revision,
    Slice, Tally, Task, cpu,
};
use crate::{
    Cells, Rect, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, WordSum},
    units::counted,
};

/// Carries jobs to some workers, each of which runs a [`Worker`].
pub(crate) trait Transport: wgpu::WasmNotSendSync {
    /// Sends a job at once. If any worker dies, all unanswered jobs fail with
    /// [`ErrorKind::Device`](crate::ErrorKind::Device). Later ones go to new workers, or fail too.
    fn ask(&self, worker: u32, message: Message) -> Pending<Vec<u32>>;

    /// How often the workers have been replaced.
    fn losses(&self) -> u32 {
        0
    }
}

struct Sharded {
    transport: Arc<dyn Transport>,
    /// The transport's count of losses when the shards were made.
    losses: u32,
    torus: u32,
    size: Size,
    rule: Rule,
    /// The rows of each shard.
    rows: Vec<Range<u32>>,
    /// The generations between two exchanges of edges.
    round: u64,
    description: Description,
    revision: Revision,
}

/// The answers to a call's jobs, from the top shard down.
type Answers = Vec<Pending<Vec<u32>>>;

/// Gives each of the `answers` to `add`, which builds on `sum`.
fn gather<T: Send + 'static>(
    answers: Result<Answers>,
    mut sum: T,
    mut add: impl FnMut(&mut T, Vec<u32>) + Send + 'static,
) -> Pending<T> {
    Box::pin(async move {
        for answer in answers? {
            add(&mut sum, answer.await?);
        }
        Ok(sum)
    })
}

impl Sharded {
    /// Makes a CPU engine whose shards have yet to be made on the workers.
    fn new(transport: Arc<dyn Transport>, size: Size, rule: Rule, rows: Vec<Range<u32>>) -> Self {
        static TORI: AtomicU32 = AtomicU32::new(0);
        let text = format!("cpu ({})", counted(rows.len() as u64, "worker"));
        Self {
            losses: transport.losses(),
            transport,
            torus: TORI.fetch_add(1, Ordering::Relaxed),
            size,
            rule,
            rows,
            round: cpu::PASS_GENERATIONS.into(),
            description: Description::of(EngineKind::Cpu, text),
            revision: Revision::fresh(),
        }
    }

    fn ask(&self, shard: u32, job: Job, words: Vec<u32>) -> Result<Pending<Vec<u32>>> {
        self.check()?;
        Ok(self.transport.ask(shard, Message::new(&Head::Job(self.torus, job), words)?))
    }

    /// Lists each shard that has some of `area`, with that part.
    fn parts(&self, area: Area) -> impl Iterator<Item = (u32, Area)> {
        let shards = (0..).zip(&self.rows);
        shards.filter_map(move |(shard, rows)| Some((shard, area.within_rows(rows.clone())?)))
    }

    /// Gives each shard that has some of `area` the `job` for its part.
    fn ask_about(&self, area: Area, job: impl Fn(Area) -> Job) -> Result<Answers> {
        self.parts(area).map(|(shard, part)| self.ask(shard, job(part), Vec::new())).collect()
    }

    fn ask_all(&self, job: Job) -> Result<Answers> {
        self.ask_about(self.size.area(), |_| job.clone())
    }
}

impl Drop for Sharded {
    fn drop(&mut self) {
        drop(self.ask_all(Job::Drop));
    }
}

impl Engine for Sharded {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.revision = Revision::fresh();
        self.rule = rule;
        self.ask_all(Job::SetRule(rule.definition())).map(drop)
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let area = self.size.area_of(rect);
        self.revision = Revision::fresh();
        let (density, seed) = (soup.density(), soup.seed());
        self.ask_about(area, |area| Job::Fill { area, density, seed }).map(drop)
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let (x, y) = self.size.locate(x, y);
        self.revision = Revision::fresh();
        let row_words = cells.stride() * cells.bit_planes();
        for (shard, part) in self.parts(Area { x, y, ..cells.area() }) {
            let rows = &cells.words()[(part.y - y) as usize * row_words..];
            let words = rows[..part.height as usize * row_words].to_vec();
            drop(self.ask(shard, Job::Write(part, blend), words)?);
        }
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let area = self.size.area_of(rect);
        let cells = match Cells::with_bit_planes(area.width, area.height, self.rule.bit_planes()) {
            Ok(cells) => cells,
            Err(error) => return super::ready(Err(error)),
        };
        let mut filled = 0;
        gather(self.ask_about(area, Job::Read), cells, move |cells, words| {
            cells.words_mut()[filled..][..words.len()].copy_from_slice(&words);
            filled += words.len();
        })
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        self.revision = Revision::fresh();
        let pass = if self.rule.is_stepwise() { 1 } else { cpu::PASS_GENERATIONS.into() };
        let rounds = cpu::generations_for(self.size, pass, request).div_ceil(self.round);
        let generations = rounds.saturating_mul(self.round).min(request.most);
        let answers = self.ask_all(Job::Advance(Request { most: generations, ..request }))?;
        let finished = gather(Ok(answers), Vec::<Tally>::new(), |sums, words| {
            let mut tallies = pod_collect_to_vec(&words);
            Tally::combine(&mut tallies, sums, u128::wrapping_add);
            *sums = tallies;
        });
        Ok(Slice { generations, work: generations.saturating_mul(self.size.cells()), finished })
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let answers = self.ask_about(self.size.area_of(rows), Job::Count);
        gather(answers, vec![0; self.rule.states() as usize], |totals, words| {
            for (total, count) in totals.iter_mut().zip(pod_collect_to_vec::<_, u128>(&words)) {
                *total += count;
            }
        })
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        gather(self.ask_all(Job::WordSum), WordSum::default(), |sum, words| {
            *sum = sum.plus(WordSum([words[0], words[1]]));
        })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }

    fn device(&mut self) -> &mut dyn Device {
        self
    }
}

impl Grid for Sharded {
    fn size(&self) -> Size {
        self.size
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        let answers = self.ask_about(area, |part| Job::Density(part, resolution.level));
        gather(answers, Vec::new(), |patches, words| patches.extend(unpack_patches(&words)))
    }

    fn activity(&mut self, area: Area, level: u32, _: Rule) -> Pending<Vec<Patch>> {
        let traded = self.ask_all(Job::TradeEdges);
        let answers = traded.and_then(|_| self.ask_about(area, |part| Job::Activity(part, level)));
        gather(answers, Vec::new(), |patches, words| patches.extend(unpack_patches(&words)))
    }

    fn boundaries(&self) -> Vec<u32> {
        self.rows[1..].iter().map(|rows| rows.start).collect()
    }
}

impl Device for Sharded {
    fn check(&self) -> Result<()> {
        if self.transport.losses() != self.losses {
            bail!(Device, "a worker has stopped");
        }
        Ok(())
    }

    fn finished(&mut self) -> Pending<()> {
        gather(self.ask_all(Job::Finish), (), |(), _| {})
    }

    fn is_untuned(&self) -> bool {
        self.description.kind == EngineKind::Gpu
    }

    fn tune(&mut self) -> Task<'_> {
        gather(self.ask_all(Job::Tune), (), |(), _| {})
    }
}
