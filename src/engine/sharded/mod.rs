//! The CPU engine on workers that share no memory, each with a [shard](super::cpu::Shard).
//!
//! This side holds no cells and steps none. It cuts each call by rows into jobs, and puts the
//! answers together. The workers send their edges straight to each other.

mod message;
#[cfg(test)]
pub(crate) mod tests;
mod worker;

use std::{
    fmt,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

pub(crate) use message::Message;
use message::{Head, Job, unpack_numbers, unpack_patches, unpack_tallies};
pub(crate) use worker::{Outbox, Worker};

use super::{
    Description, Engine, EngineKind, Grain, Options, Patch, Pending, Request, Revision, Slice,
    Tally,
    cpu::{self, Cut},
    options::Maker,
};
use crate::{
    Cells, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, WordSum},
    memory,
};

/// Bits of a torus for each worker. A pass over fewer takes little longer than a message does.
const SMALLEST_SHARE: u64 = 1 << 21;

/// The way to some workers, each of which runs a [`Worker`].
pub(crate) trait Transport: wgpu::WasmNotSendSync {
    /// Sends a job at once. If any worker dies, all unanswered jobs fail with
    /// [`ErrorKind::Device`](crate::ErrorKind::Device), and later ones go to new workers.
    fn ask(&self, worker: u32, message: Message) -> Pending<Vec<u32>>;

    /// How often the workers have been replaced.
    fn losses(&self) -> u32;
}

/// Makes sharded engines.
pub(crate) struct Crew {
    pub transport: Arc<dyn Transport>,
    pub most_workers: u32,
    /// Whether even a small torus is dealt to all of them.
    pub uses_all: bool,
}

impl fmt::Debug for Crew {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} workers", self.most_workers)
    }
}

impl Maker for Crew {
    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>> {
        static TORI: AtomicU32 = AtomicU32::new(0);
        memory::check_host(size, cpu::bytes(size, rule))?;
        let shares = size.cells().saturating_mul(rule.planes() as u64) / SMALLEST_SHARE;
        let most_shards = if self.uses_all {
            self.most_workers
        } else {
            shares.min(self.most_workers.into()) as u32
        };
        let engine = Sharded {
            transport: self.transport.clone(),
            losses: self.transport.losses(),
            torus: TORI.fetch_add(1, Ordering::Relaxed),
            size,
            rule,
            cut: Cut::new(size, most_shards),
            revision: Revision::new(),
        };
        for shard in 0..engine.cut.shards() {
            let (size, rule, dense) = (size.to_string(), rule.to_string(), options.dense);
            let job = Job::Make { size, rule, most_shards, shard, dense };
            drop(engine.ask(shard, job, Vec::new())?);
        }
        Ok(Box::new(engine))
    }
}

struct Sharded {
    transport: Arc<dyn Transport>,
    /// The transport's when the shards were made.
    losses: u32,
    torus: u32,
    size: Size,
    rule: Rule,
    cut: Cut,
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
    fn ask(&self, shard: u32, job: Job, words: Vec<u32>) -> Result<Pending<Vec<u32>>> {
        self.check()?;
        Ok(self.transport.ask(shard, Message::new(&Head::Job(self.torus, job), words)?))
    }

    /// Each shard that has some of `area`, with that part.
    fn parts(&self, area: Area) -> impl Iterator<Item = (u32, Area)> {
        (0..self.cut.shards())
            .filter_map(move |shard| Some((shard, area.within_rows(self.cut.rows(shard))?)))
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
        let text = match self.cut.shards() {
            1 => "cpu (1 worker)".to_owned(),
            workers => format!("cpu ({workers} workers)"),
        };
        Description::of(EngineKind::Cpu, text)
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn check(&self) -> Result<()> {
        if self.transport.losses() != self.losses {
            bail!(Device, "a worker has stopped");
        }
        Ok(())
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.revision = Revision::new();
        self.rule = rule;
        self.ask_all(Job::SetRule(rule.to_string())).map(drop)
    }

    fn fill(&mut self, area: Area, soup: Soup) -> Result<()> {
        self.revision = Revision::new();
        let (density, seed) = (soup.density(), soup.seed());
        self.ask_about(area, |area| Job::Fill { area, density, seed }).map(drop)
    }

    fn write(&mut self, (x, y): (u32, u32), cells: &Cells, blend: Blend) -> Result<()> {
        self.revision = Revision::new();
        let row_words = cells.stride() * cells.planes();
        for (shard, part) in self.parts(Area { x, y, ..cells.area() }) {
            let rows = &cells.words()[(part.y - y) as usize * row_words..];
            let words = rows[..part.height as usize * row_words].to_vec();
            drop(self.ask(shard, Job::Write(part, blend), words)?);
        }
        Ok(())
    }

    fn read(&mut self, area: Area) -> Pending<Cells> {
        let cells = match Cells::with_planes(area.width, area.height, self.rule.planes()) {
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
        self.revision = Revision::new();
        let generations = cpu::generations_for(self.size, request);
        let answers = self.ask_all(Job::Advance(Request { most: generations, ..request }))?;
        let finished = gather(Ok(answers), Vec::<Tally>::new(), |sums, words| {
            let mut tallies = unpack_tallies(&words);
            for (tally, sum) in tallies.iter_mut().zip(&*sums) {
                tally.cells = std::array::from_fn(|kind| tally.cells[kind] + sum.cells[kind]);
            }
            *sums = tallies;
        });
        Ok(Slice { generations, work: generations.saturating_mul(self.size.cells()), finished })
    }

    fn count(&mut self, rows: Range<u32>) -> Pending<Vec<u64>> {
        let area = Area { y: rows.start, height: rows.len() as u32, ..self.size.area() };
        let answers = self.ask_about(area, |part| Job::Count(part.rows()));
        gather(answers, vec![0; self.rule.states() as usize], |totals, words| {
            for (total, count) in totals.iter_mut().zip(unpack_numbers(&words)) {
                *total += count;
            }
        })
    }

    fn density(&mut self, area: Area, grain: Grain) -> Pending<Vec<Patch>> {
        let answers = self.ask_about(area, |part| Job::Density(part, grain.level));
        gather(answers, Vec::new(), |patches, words| patches.extend(unpack_patches(&words)))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        gather(self.ask_all(Job::WordSum), WordSum::default(), |sum, words| {
            *sum = sum.plus(WordSum([words[0], words[1]]));
        })
    }

    fn finished(&mut self) -> Pending<()> {
        gather(self.ask_all(Job::Finish), (), |(), _| {})
    }

    fn seams(&self) -> Vec<u32> {
        (1..self.cut.shards()).map(|shard| self.cut.rows(shard).start).collect()
    }
}
