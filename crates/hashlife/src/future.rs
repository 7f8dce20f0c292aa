//! Computes results, for many nodes at a time.
//!
//! HashLife spends its time waiting for memory. The textbook's recursion waits for one node after
//! another, so here a [`Batch`] of nodes of one level goes through the stages together, and the waits
//! overlap. The results that it lacks form a batch of the level below.
//!
//! That chain of batches is all the state of a step. It can pause between any two stages: when a slice
//! of time is over, or so that the tables can grow or be collected.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use teralife_core::{
    Error,
    threads::Threads,
    tree::{Children, EMPTY, Id, LEAF_LEVEL, Memo, Nodes, Writer},
};
use web_time::Instant;

use crate::leaf::{self, Kernel};

/// A memo with this tag has the node's place in the batch that is computing it. Any other thread's batch
/// may have put it there, so it is only a hint.
const IN_BATCH: u32 = Memo::LAST_PLAIN_TAG;
/// The clock is read each time that so many results have been computed.
const RESULTS_BETWEEN_LOOKS: usize = 512;
/// A node is fetched from memory so many places before its turn.
const LEAD: usize = 24;
/// A batch is split between two threads only if it has so many nodes, and so many nodes times generations.
const FEWEST_SHARED: (usize, u64) = (32, 1 << 12);

/// The tag of a memo that has the node's result after 2^`step` generations.
fn result_tag(step: u32) -> u32 {
    IN_BATCH + 1 + step
}

/// Why a step has paused.
pub enum Pause {
    Late,
    /// A table must grow.
    Full,
    Failed(Error),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Start,
    /// Each node has nine parts, whose results are wanted.
    Nine,
    /// Each node has four parts, whose results are wanted.
    Four,
    /// Each node has four parts, which are the children of its result.
    Last,
    /// The parts are the results.
    Done,
}

#[derive(Default)]
pub struct Batch {
    nodes: Vec<Id>,
    stage: Stage,
    /// Some nodes of the level below, for each of its own. They are replaced by their results.
    parts: Vec<Id>,
    /// The parts before this place have been replaced, or are waiting.
    looked_up: usize,
    /// The place of each part that waits, and its place among the nodes of the batches below.
    waiting: Vec<(u32, u32)>,
    /// The places of the parts that another thread was computing. They are looked up again at the end.
    deferred: Vec<u32>,
    /// The second has nodes only while two threads share the work.
    below: Option<Box<[Self; 2]>>,
}

impl Batch {
    /// The start of a step, which wants the result of a `root`.
    pub fn for_root(root: Id) -> Self {
        Self { parts: vec![root], ..Self::default() }
    }

    /// Calls `visit` for each node that it has, and that the batches below it have.
    pub fn visit_ids(&mut self, visit: &mut impl FnMut(&mut Id)) {
        self.nodes.iter_mut().chain(&mut self.parts).for_each(&mut *visit);
        self.below.iter_mut().flat_map(|both| &mut **both).for_each(|batch| batch.visit_ids(visit));
    }

    fn clear(&mut self) {
        self.nodes.clear();
        self.parts.clear();
        self.stage = Stage::Start;
    }

    /// Takes the nodes that the `worker` has just made as its parts.
    fn begin(&mut self, stage: Stage, worker: &mut Worker) {
        std::mem::swap(&mut self.parts, &mut worker.made);
        (self.stage, self.looked_up) = (stage, 0);
    }
}

/// What each thread has for itself. A collection makes it invalid.
#[derive(Default)]
pub struct Worker {
    writer: Writer,
    made: Vec<Id>,
    /// The results that it has computed since it last read the clock.
    untimed: usize,
}

/// Goes on with a step until it is done or must pause.
pub struct Stepper<'a> {
    pub nodes: &'a Nodes,
    pub kernel: &'a Kernel,
    pub threads: &'a Threads,
    pub workers: &'a Mutex<Vec<Worker>>,
    pub idle_threads: AtomicUsize,
    /// A node advances by 2^step generations, or by as many as it can if that is fewer.
    pub step: u32,
    pub deadline: Option<Instant>,
    /// The most nodes in a batch.
    pub width: usize,
}

/// The four overlapping squares of 2 × 2 among 3 × 3.
#[inline(always)]
fn quarters(nine: &[Id; 9]) -> [Children; 4] {
    let &[nw, north, ne, west, middle, east, sw, south, se] = nine;
    [
        [nw, north, west, middle],
        [north, ne, middle, east],
        [west, middle, sw, south],
        [middle, east, south, se],
    ]
}

impl Stepper<'_> {
    /// The result of the root of this `level` for which the `batch` was made.
    pub fn run(&self, batch: &mut Batch, level: u32) -> Result<Id, Pause> {
        // Within the pool, sharing a batch needs no thread to be woken but the one that helps.
        self.threads
            .within(|| self.with_worker(|worker| self.replace_parts(batch, level, worker)))?;
        Ok(batch.parts[0])
    }

    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        let workers = || self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = workers().pop().unwrap_or_default();
        worker.writer.share(self.threads.count() > 1);
        let outcome = work(&mut worker);
        workers().push(worker);
        outcome
    }

    /// Replaces each of the `batch`'s parts, which have this `level`, with its result.
    fn replace_parts(
        &self,
        batch: &mut Batch,
        level: u32,
        worker: &mut Worker,
    ) -> Result<(), Pause> {
        while !batch.waiting.is_empty() || self.look_up(batch, level) {
            let [first, second] = &mut **batch.below.get_or_insert_default();
            self.compute_both([first, second], level, worker)?;
            first.parts.append(&mut second.parts);
            for (place, index) in batch.waiting.drain(..) {
                batch.parts[place as usize] = first.parts[index as usize];
            }
            first.clear();
            second.clear();
        }
        Ok(())
    }

    /// Replaces the next parts whose results are known, and gives the others to the batch below, each
    /// once. Returns whether there are any such.
    fn look_up(&self, batch: &mut Batch, level: u32) -> bool {
        let (nodes, tag) = (self.nodes, result_tag(self.step.min(level - 2)));
        let Batch { parts, looked_up, waiting, deferred, below, .. } = batch;
        let unknown = &mut below.get_or_insert_default()[0].nodes;
        let mut next = *looked_up;
        let mut is_second_look = false;
        while unknown.len() < self.width {
            let place = if next < parts.len() {
                nodes.prefetch(parts.get(next + LEAD).copied().unwrap_or(EMPTY), LEAF_LEVEL + 1);
                next += 1;
                next - 1
            } else {
                // With nothing else to do, it does not wait for the other thread.
                is_second_look |= unknown.is_empty();
                let Some(place) = deferred.pop_if(|_| is_second_look) else { break };
                place as usize
            };
            let (part, memo) = (parts[place], nodes.memo(parts[place]));
            if (part == EMPTY) | (memo.tag == tag) {
                parts[place] = memo.value;
            } else if memo.tag == IN_BATCH && unknown.get(memo.value as usize) == Some(&part) {
                waiting.push((place as u32, memo.value));
            } else if memo.tag == IN_BATCH && !is_second_look {
                deferred.push(place as u32);
            } else {
                let index = unknown.len() as u32;
                nodes.set_memo(part, Memo { tag: IN_BATCH, value: index });
                nodes.children(part).iter().for_each(|&child| nodes.prefetch(child, level - 1));
                waiting.push((place as u32, index));
                unknown.push(part);
            }
        }
        *looked_up = next;
        !waiting.is_empty()
    }

    /// Computes two batches of one `level`. If a thread is idle it takes the second, and if that is empty
    /// it first gets half of the nodes.
    fn compute_both(
        &self,
        [first, second]: [&mut Batch; 2],
        level: u32,
        worker: &mut Worker,
    ) -> Result<(), Pause> {
        let count = first.nodes.len();
        let can_split = second.nodes.is_empty()
            && first.stage == Stage::Start
            && count >= FEWEST_SHARED.0
            && (count as u64) << self.step.min(level - 2).min(32) >= FEWEST_SHARED.1;
        let has_two = !second.nodes.is_empty() && first.stage != Stage::Done;
        let take_thread = |idle: usize| idle.checked_sub(1);
        if !(can_split || has_two)
            || self.idle_threads.fetch_update(Relaxed, Relaxed, take_thread).is_err()
        {
            self.compute(first, level, worker)?;
            return self.compute(second, level, worker);
        }
        if can_split {
            second.nodes.extend(first.nodes.drain(count / 2..));
        }
        // Whichever thread is done first is then idle, and can help the other.
        let finished = AtomicUsize::new(0);
        let compute = |batch: &mut Batch, worker: &mut Worker| {
            let outcome = self.compute(batch, level, worker);
            if finished.fetch_add(1, Relaxed) == 0 {
                self.idle_threads.fetch_add(1, Relaxed);
            }
            outcome
        };
        let outcomes = self
            .threads
            .join(|| compute(first, worker), || self.with_worker(|worker| compute(second, worker)));
        outcomes.0.and(outcomes.1)
    }

    /// Takes a `batch` of nodes of this `level` through its stages.
    fn compute(&self, batch: &mut Batch, level: u32, worker: &mut Worker) -> Result<(), Pause> {
        let (nodes, step) = (self.nodes, self.step.min(level - 2));
        while !batch.nodes.is_empty() {
            let Worker { writer, made, .. } = worker;
            match batch.stage {
                Stage::Start if level == LEAF_LEVEL + 1 => {
                    let pushed = self.kernel.push_results(nodes, &batch.nodes, 1 << step, writer);
                    pushed.map_err(Pause::Failed)?;
                    nodes.leaves(writer, made).ok_or(Pause::Full)?;
                    self.finish(batch, step, worker)?;
                }
                Stage::Start => self.cut_in_nine(batch, worker)?,
                Stage::Nine => {
                    self.replace_parts(batch, level - 1, worker)?;
                    self.join_in_four(batch, level, worker)?;
                }
                Stage::Four => {
                    self.replace_parts(batch, level - 1, worker)?;
                    batch.stage = Stage::Last;
                }
                Stage::Last => {
                    batch.nodes.iter().for_each(|&node| nodes.prefetch(node, level));
                    batch.parts.as_chunks().0.iter().for_each(|&four| writer.push_node(four));
                    nodes.join_all(writer, made).ok_or(Pause::Full)?;
                    self.finish(batch, step, worker)?;
                }
                Stage::Done => break,
            }
        }
        Ok(())
    }

    /// Gives each node its nine overlapping parts. Four of them are its children.
    fn cut_in_nine(&self, batch: &mut Batch, worker: &mut Worker) -> Result<(), Pause> {
        let (nodes, Worker { writer, made, .. }) = (self.nodes, worker);
        for &node in &batch.nodes {
            let [nw, ne, sw, se] = nodes.children(node);
            let (nw, ne) = (nodes.children(nw), nodes.children(ne));
            let (sw, se) = (nodes.children(sw), nodes.children(se));
            writer.push_node([nw[1], ne[0], nw[3], ne[2]]);
            writer.push_node([nw[2], nw[3], sw[0], sw[1]]);
            writer.push_node([nw[3], ne[2], sw[1], se[0]]);
            writer.push_node([ne[2], ne[3], se[0], se[1]]);
            writer.push_node([sw[1], se[0], sw[3], se[2]]);
        }
        nodes.join_all(writer, made).ok_or(Pause::Full)?;
        for (&node, &[north, west, middle, east, south]) in
            batch.nodes.iter().zip(made.as_chunks().0)
        {
            let [nw, ne, sw, se] = nodes.children(node);
            batch.parts.extend([nw, north, ne, west, middle, east, sw, south, se]);
        }
        (batch.stage, batch.looked_up) = (Stage::Nine, 0);
        Ok(())
    }

    /// Joins each node's nine results into four overlapping parts. If those nine have taken the whole of
    /// a short step, it makes only the middles of the four.
    fn join_in_four(
        &self,
        batch: &mut Batch,
        level: u32,
        worker: &mut Worker,
    ) -> Result<(), Pause> {
        let (nodes, Worker { writer, made, .. }) = (self.nodes, &mut *worker);
        let squares = batch.parts.as_chunks().0.iter().flat_map(quarters);
        if self.step >= level - 2 {
            squares.for_each(|square| writer.push_node(square));
            nodes.join_all(writer, made).ok_or(Pause::Full)?;
            batch.begin(Stage::Four, worker);
            return Ok(());
        }
        batch.parts.iter().for_each(|&part| nodes.prefetch(part, level - 2));
        if level - 2 == LEAF_LEVEL {
            squares.for_each(|square| leaf::push_middle(nodes, square, writer));
            nodes.leaves(writer, made).ok_or(Pause::Full)?;
        } else {
            for [nw, ne, sw, se] in squares {
                let inner = |part: Id, at: usize| nodes.children(part)[at];
                writer.push_node([inner(nw, 3), inner(ne, 2), inner(sw, 1), inner(se, 0)]);
            }
            nodes.join_all(writer, made).ok_or(Pause::Full)?;
        }
        batch.begin(Stage::Last, worker);
        Ok(())
    }

    /// Has each node remember the result that the `worker` has just made. The clock is read only here,
    /// after some work, so that every slice gets further.
    fn finish(&self, batch: &mut Batch, step: u32, worker: &mut Worker) -> Result<(), Pause> {
        batch.begin(Stage::Done, worker);
        for (&node, &value) in batch.nodes.iter().zip(&batch.parts) {
            self.nodes.set_memo(node, Memo { tag: result_tag(step), value });
        }
        worker.untimed += batch.nodes.len();
        if worker.untimed >= RESULTS_BETWEEN_LOOKS {
            worker.untimed = 0;
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Pause::Late);
            }
        }
        Ok(())
    }
}
