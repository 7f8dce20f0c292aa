//! What runs in each worker: it takes a message, does all that it then can, and sends what results.
//!
//! It never waits. A job that lacks a neighbour's edge stays at the head of the queue until a later
//! message brings that. Every worker gets its jobs in the same order, so no two wait for each other.

use std::collections::{HashMap, VecDeque};

use super::message::{Head, Job, Message, pack_numbers, pack_patches, pack_tallies};
use crate::{
    Cells, Options, Result, Rule, Soup,
    engine::{
        Engine, Grain, Request, Tally,
        cpu::{Cut, Shard, Side},
    },
    error::bail,
    progress::now,
};

/// Carries a worker's messages away at once, while it goes on working.
pub(crate) trait Outbox {
    /// The answer to the oldest job that has had none.
    fn answer(&mut self, words: Vec<u32>);
    fn send(&mut self, worker: u32, message: Message);
}

/// A worker's part of one torus.
struct Part {
    shard: Shard,
    rule: Rule,
    /// The workers on each side, unless this one has the whole torus.
    neighbours: Option<[(Side, u32); 2]>,
    /// Of the job in hand: the generations so far, their tallies, and whether the edges for the
    /// next pass have gone out.
    done: u64,
    tallies: Vec<Tally>,
    has_sent_edges: bool,
}

/// Edges that have come, by torus and side.
type Edges = HashMap<(u32, Side), VecDeque<Vec<u32>>>;

#[derive(Default)]
pub(crate) struct Worker {
    parts: HashMap<u32, Part>,
    jobs: VecDeque<(u32, Job, Vec<u32>)>,
    edges: Edges,
}

impl Worker {
    /// After an error the worker is of no more use, and its neighbours would wait for it in vain.
    pub fn receive(&mut self, message: Message, outbox: &mut dyn Outbox) -> Result<()> {
        match message.head()? {
            Head::Job(torus, job) => self.jobs.push_back((torus, job, message.words)),
            Head::Edge(torus, side) => {
                self.edges.entry((torus, side)).or_default().push_back(message.words)
            }
        }
        while let Some((torus, job, words)) = self.jobs.pop_front() {
            match self.work(torus, &job, &words, outbox)? {
                Some(answer) => outbox.answer(answer),
                None => {
                    self.jobs.push_front((torus, job, words));
                    break;
                }
            }
        }
        Ok(())
    }

    /// The answer to `job`, or `None` if it must wait for an edge.
    fn work(
        &mut self,
        torus: u32,
        job: &Job,
        words: &[u32],
        outbox: &mut dyn Outbox,
    ) -> Result<Option<Vec<u32>>> {
        match (job, self.parts.get_mut(&torus)) {
            (&Job::Make { ref size, ref rule, most_shards, shard, dense }, _) => {
                let cut = Cut::new(size.parse()?, most_shards);
                self.parts.insert(torus, Part::new(cut, shard, rule.parse()?, dense)?);
                Ok(Some(Vec::new()))
            }
            (Job::Drop, _) => {
                self.parts.remove(&torus);
                self.edges.retain(|key, _| key.0 != torus);
                Ok(Some(Vec::new()))
            }
            (_, None) => bail!(Device, "a worker was asked about a torus that it does not have"),
            (Job::Advance(request), Some(part)) => {
                part.advance(torus, *request, &mut self.edges, outbox)
            }
            (_, Some(part)) => part.answer(job, words).map(Some),
        }
    }
}

impl Part {
    fn new(cut: Cut, index: u32, rule: Rule, dense: bool) -> Result<Self> {
        let shards = cut.shards();
        let ring =
            [(Side::Above, (index + shards - 1) % shards), (Side::Below, (index + 1) % shards)];
        Ok(Self {
            shard: Shard::new(cut, index, rule, &Options::new().threads(1).dense(dense))?,
            rule,
            neighbours: (shards > 1).then_some(ring),
            done: 0,
            tallies: Vec::new(),
            has_sent_edges: false,
        })
    }

    /// Does a job that needs nothing from the neighbours.
    fn answer(&mut self, job: &Job, words: &[u32]) -> Result<Vec<u32>> {
        let engine = &mut self.shard.engine;
        match *job {
            Job::Read(area) => return Ok(now(engine.read(area))?.words().to_vec()),
            Job::Count(ref rows) => return Ok(pack_numbers(&now(engine.count(rows.clone()))?)),
            Job::WordSum => return Ok(now(engine.word_sum())?.0.to_vec()),
            Job::Density(area, level) => {
                let grain = Grain { level, kinds: self.rule.kinds() };
                return Ok(pack_patches(&now(engine.density(area, grain))?));
            }
            Job::SetRule(ref rule) => {
                self.rule = rule.parse()?;
                engine.set_rule(self.rule)?;
            }
            Job::Fill { area, density, seed } => engine.fill(area, Soup::new(density, seed)?)?,
            Job::Write(area, blend) => {
                let mut cells = Cells::with_planes(area.width, area.height, self.rule.planes())?;
                cells.words_mut().copy_from_slice(words);
                engine.write((area.x, area.y), &cells, blend)?;
            }
            Job::Finish | Job::Make { .. } | Job::Drop | Job::Advance(_) => {}
        }
        Ok(Vec::new())
    }

    fn advance(
        &mut self,
        torus: u32,
        request: Request,
        edges: &mut Edges,
        outbox: &mut dyn Outbox,
    ) -> Result<Option<Vec<u32>>> {
        while self.done < request.most {
            if !self.trade(torus, edges, outbox)? {
                return Ok(None);
            }
            let generation = request.generation + self.done;
            let most = (request.most - self.done).min(Shard::LONGEST_PASS);
            let pass = self.shard.engine.advance(Request { generation, most, ..request })?;
            self.done += pass.generations;
            self.tallies.extend(now(pass.finished)?);
        }
        self.done = 0;
        Ok(Some(pack_tallies(&std::mem::take(&mut self.tallies))))
    }

    /// Trades the edges for one pass. Returns whether both of the neighbours' have come.
    fn trade(&mut self, torus: u32, edges: &mut Edges, outbox: &mut dyn Outbox) -> Result<bool> {
        let Some(neighbours) = self.neighbours else { return Ok(true) };
        if !self.has_sent_edges {
            for (side, worker) in neighbours {
                let head = Head::Edge(torus, side.opposite());
                outbox.send(worker, Message::new(&head, self.shard.edge(side))?);
            }
            self.has_sent_edges = true;
        }
        let sides = [Side::Above, Side::Below];
        if sides.iter().any(|&side| edges.get(&(torus, side)).is_none_or(VecDeque::is_empty)) {
            return Ok(false);
        }
        for side in sides {
            if let Some(edge) = edges.get_mut(&(torus, side)).and_then(VecDeque::pop_front) {
                self.shard.take_edge(side, &edge)?;
            }
        }
        self.has_sent_edges = false;
        Ok(true)
    }
}
