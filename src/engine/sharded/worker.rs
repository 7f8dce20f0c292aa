//! What runs in each worker: it takes a message, does all that it then can, and sends what results.
//!
//! It never waits for another. A job that lacks a neighbour's edge stays at the head of the queue until a later
//! message brings that. Every worker gets its jobs in the same order, so no two wait for each other.

use std::collections::{HashMap, VecDeque};

use bytemuck::pod_collect_to_vec;
#[cfg(not(target_arch = "wasm32"))]
use pollster::block_on as wait;

#[cfg(feature = "mpi")]
use super::ranks::{RankResources, SnapshotBuffer};
use super::{
    message::{Head, Job, Message, pack_patches},
    shard::Shard,
};
#[cfg(target_arch = "wasm32")]
use crate::progress::now as wait;
use crate::{
    Cells, Options, Result, Rule, Soup,
    engine::{
        Grid, Request, Resolution, Tally,
        cpu::{self, Cut, Side},
        stepwise::Stepwise,
    },
    error::bail,
};

/// Cells of a soup that a GPU is given at a time.
const FILL_CELLS: u64 = 1 << 29;

/// Carries a worker's messages away at once, while it goes on working.
pub(crate) trait Outbox {
    /// Sends the answer to the oldest job that has had none.
    fn answer(&mut self, words: Vec<u32>);
    fn send(&mut self, worker: u32, message: Message);

    /// Whether no one waits for answers any more, so that the current job may be dropped.
    fn is_over(&self) -> bool {
        false
    }
}

/// A worker's part of one torus.
struct Part {
    shard: Box<dyn Shard>,
    rule: Rule,
    /// The workers on each side, unless this one has the whole torus.
    neighbours: Option<[(Side, u32); 2]>,
    /// The current job's generations so far, their tallies, and whether its next round has begun.
    done: u64,
    tallies: Vec<Tally>,
    has_begun: bool,
    #[cfg(feature = "mpi")]
    snapshot: SnapshotBuffer,
}

/// Edges that have come, by torus and side.
type Inbox = HashMap<(u32, Side), VecDeque<Vec<u32>>>;

#[derive(Default)]
pub(crate) struct Worker {
    parts: HashMap<u32, Part>,
    #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
    planes: HashMap<u32, super::plane::HostedPlane>,
    jobs: VecDeque<(u32, Job, Vec<u32>)>,
    edges: Inbox,
    #[cfg(feature = "mpi")]
    resources: RankResources,
}

impl Worker {
    #[cfg(feature = "mpi")]
    pub fn on_rank(resources: RankResources) -> Self {
        Self { resources, ..Self::default() }
    }

    /// After an error the worker is of no more use, and its neighbours would wait for it in vain.
    pub fn receive(&mut self, message: Message, outbox: &mut dyn Outbox) -> Result<()> {
        match message.head()? {
            Head::Job(torus, job) => self.jobs.push_back((torus, job, message.words)),
            Head::Edge(torus, side) => {
                self.edges.entry((torus, side)).or_default().push_back(message.words)
            }
        }
        while let Some((torus, job, words)) = self.jobs.pop_front() {
            let Some(answer) = self.work(torus, &job, &words, outbox)? else {
                self.jobs.push_front((torus, job, words));
                break;
            };
            outbox.answer(answer);
        }
        Ok(())
    }

    /// Returns the answer to `job`, or `None` if it must wait for an edge.
    fn work(
        &mut self,
        torus: u32,
        job: &Job,
        words: &[u32],
        outbox: &mut dyn Outbox,
    ) -> Result<Option<Vec<u32>>> {
        match (job, self.parts.get_mut(&torus)) {
            (&Job::Make { ref size, ref rule, most_shards, shard, dense }, _) => {
                let size = size.parse()?;
                let cut = Cut::new(size, most_shards);
                let (rule, options) =
                    (Rule::from_definition(rule)?, Options::new().threads(1).dense(dense));
                let settings = options.cpu_settings();
                let tiles: Box<dyn Shard> = match rule.is_stepwise() {
                    true => Box::new(Stepwise::shard(size, cut.rows(shard), rule, &settings)?),
                    false => Box::new(cpu::Shard::new(cut, shard, rule, &settings)?),
                };
                self.parts.insert(torus, Part::new(tiles, rule, shard, cut.shards()));
                Ok(Some(Vec::new()))
            }
            #[cfg(feature = "mpi")]
            (Job::MakeOnRank(spec), _) => {
                let (shard, answer) = spec.build(&self.resources)?;
                let part =
                    Part::new(shard, Rule::from_definition(&spec.rule)?, spec.index, spec.shards);
                self.parts.insert(torus, part);
                Ok(Some(answer))
            }
            #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
            (&Job::MakePlane { ref rule, engine, dense }, _) => {
                self.planes.insert(
                    torus,
                    super::plane::HostedPlane::new(Rule::from_definition(rule)?, engine, dense)?,
                );
                Ok(Some(Vec::new()))
            }
            #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
            (Job::Plane(job), _) if let Some(plane) = self.planes.get_mut(&torus) => {
                plane.answer(job, words).map(Some)
            }
            (Job::Drop, _) => {
                #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
                self.planes.remove(&torus);
                self.parts.remove(&torus);
                self.edges.retain(|key, _| key.0 != torus);
                Ok(Some(Vec::new()))
            }
            (_, None) => bail!(Device, "a worker was asked about a torus that it does not have"),
            (Job::Advance(request), Some(part)) => {
                part.advance(torus, *request, &mut self.edges, outbox)
            }
            (Job::TradeEdges, Some(part)) => part.trade_edges(torus, &mut self.edges, outbox),
            (_, Some(part)) => part.answer(job, words, outbox).map(Some),
        }
    }
}

impl Part {
    fn new(shard: Box<dyn Shard>, rule: Rule, index: u32, shards: u32) -> Self {
        let ring =
            [(Side::Above, (index + shards - 1) % shards), (Side::Below, (index + 1) % shards)];
        Self {
            shard,
            rule,
            neighbours: (shards > 1).then_some(ring),
            done: 0,
            tallies: Vec::new(),
            has_begun: false,
            #[cfg(feature = "mpi")]
            snapshot: SnapshotBuffer::default(),
        }
    }

    /// Does a job that needs nothing from the neighbours.
    fn answer(&mut self, job: &Job, words: &[u32], outbox: &dyn Outbox) -> Result<Vec<u32>> {
        match *job {
            Job::Read(area) => {
                let rect = self.shard.rect_of(area);
                return Ok(wait(self.shard.engine().read(rect))?.words().to_vec());
            }
            Job::Count(area) => {
                let rows = self.shard.rect_of(area);
                return Ok(pod_collect_to_vec(&wait(self.shard.engine().count(rows))?));
            }
            Job::WordSum => return Ok(wait(self.shard.engine().word_sum())?.0.to_vec()),
            Job::Density(area, level) | Job::Activity(area, level) => {
                let rect = self.shard.rect_of(area);
                // A rank's engine counts its rows from its own first one.
                let is_aligned = |grid: &&mut dyn Grid| grid.size().rect_of(area) == rect;
                let Some(grid) = self.shard.engine().grid().filter(is_aligned) else {
                    bail!(Argument, "the app cannot show a cluster's torus")
                };
                let patches = match job {
                    Job::Activity(..) => grid.activity(area, level, self.rule),
                    _ => grid.density(area, Resolution { level, kinds: self.rule.kinds() }),
                };
                return Ok(pack_patches(&wait(patches)?));
            }
            Job::SetRule(ref rule) => {
                self.rule = Rule::from_definition(rule)?;
                self.shard.set_rule(self.rule)?;
            }
            Job::Fill { area, density, seed } => {
                let (rect, engine) = (self.shard.rect_of(area), self.shard.engine());
                for slab in rect.slabs(FILL_CELLS).take_while(|_| !outbox.is_over()) {
                    engine.fill(slab, Soup::new(density, seed)?)?;
                    wait(engine.device().finished())?;
                }
            }
            Job::Write(area, blend) => {
                let mut cells =
                    Cells::with_bit_planes(area.width, area.height, self.rule.bit_planes())?;
                cells.words_mut().copy_from_slice(words);
                let rect = self.shard.rect_of(area);
                self.shard.engine().write([rect.x, rect.y], &cells, blend)?;
            }
            Job::Tune => {
                let device = self.shard.engine().device();
                if device.is_untuned() {
                    wait(device.tune())?;
                }
            }
            Job::Finish => wait(self.shard.engine().device().finished())?,
            #[cfg(feature = "mpi")]
            Job::Pack(rows, ref torus) => {
                self.snapshot.pack(self.shard.as_mut(), torus.parse()?, self.rule, rows, outbox)?;
            }
            #[cfg(feature = "mpi")]
            Job::Fetch => return self.snapshot.fetch(),
            #[cfg(feature = "mpi")]
            Job::MakeOnRank(_) => {}
            #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
            Job::MakePlane { .. } | Job::Plane(_) => {}
            Job::Make { .. } | Job::Drop | Job::Advance(_) | Job::TradeEdges => {}
        }
        Ok(Vec::new())
    }

    fn advance(
        &mut self,
        torus: u32,
        request: Request,
        inbox: &mut Inbox,
        outbox: &mut dyn Outbox,
    ) -> Result<Option<Vec<u32>>> {
        while self.done < request.most {
            let most = (request.most - self.done).min(self.shard.longest_round());
            let round = Request { generation: request.generation + self.done, most, ..request };
            if !self.has_begun {
                self.send_edges(torus, outbox)?;
                self.shard.begin_round(round)?;
                self.has_begun = true;
            }
            let edges = take_edges(torus, inbox);
            if self.neighbours.is_some() && edges.is_none() {
                return Ok(None);
            }
            self.tallies.extend(self.shard.end_round(round, edges)?);
            self.has_begun = false;
            self.done += most;
        }
        self.done = 0;
        Ok(Some(pod_collect_to_vec(&std::mem::take(&mut self.tallies))))
    }

    fn trade_edges(
        &mut self,
        torus: u32,
        inbox: &mut Inbox,
        outbox: &mut dyn Outbox,
    ) -> Result<Option<Vec<u32>>> {
        if self.neighbours.is_some() {
            if !std::mem::replace(&mut self.has_begun, true) {
                self.send_edges(torus, outbox)?;
            }
            let Some(edges) = take_edges(torus, inbox) else { return Ok(None) };
            self.shard.take_edges(edges)?;
            self.has_begun = false;
        }
        Ok(Some(Vec::new()))
    }

    fn send_edges(&mut self, torus: u32, outbox: &mut dyn Outbox) -> Result<()> {
        let Some(neighbours) = self.neighbours else { return Ok(()) };
        for ((side, worker), edge) in neighbours.into_iter().zip(self.shard.edges()?) {
            outbox.send(worker, Message::new(&Head::Edge(torus, side.opposite()), edge)?);
        }
        Ok(())
    }
}

/// Takes the oldest edges from above and from below, once both have come.
fn take_edges(torus: u32, inbox: &mut Inbox) -> Option<[Vec<u32>; 2]> {
    let [above, below] = inbox.get_disjoint_mut([&(torus, Side::Above), &(torus, Side::Below)]);
    let (above, below) = (above?, below.filter(|edges| !edges.is_empty())?);
    Some([above.pop_front()?, below.pop_front()?])
}
