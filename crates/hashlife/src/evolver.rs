//! Takes one step of a tree at a time, within a budget of memory.

use std::sync::Mutex;

use teralife_core::{
    ErrorKind, Result, Rule,
    threads::Threads,
    tree::{Quadtree, Root},
};
use teralife_engine::Settings;
use web_time::Instant;

use crate::{
    future::{Batch, Pause, Stepper, Worker},
    leaf::Kernel,
};

/// The most nodes in a batch. All that a batch works with then fits a core's cache.
const WIDEST_BATCH: u64 = 1024;
/// The budget that each node of a batch needs, for all the nodes that it keeps from being collected.
const BYTES_FOR_WIDTH: u64 = 1 << 16;

/// A step that has begun.
struct Step {
    /// It is of 2^this generations.
    length: u32,
    /// The level of the widened root whose result is wanted.
    level: u32,
    batch: Batch,
}

pub struct Evolver {
    pub tree: Quadtree,
    /// Another generation of the cells, which a collection keeps too.
    pub other: Root,
    /// How many times it has collected garbage.
    pub collections: u64,
    /// The step that has paused, which starts from the tree's root.
    paused: Option<Step>,
    kernel: Kernel,
    threads: Threads,
    workers: Mutex<Vec<Worker>>,
    width: usize,
}

impl Evolver {
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        let width = settings.memory.map_or(u64::MAX, |memory| memory / BYTES_FOR_WIDTH);
        Ok(Self {
            tree: Quadtree::new(rule.bit_planes(), settings.memory),
            other: Root::EMPTY,
            collections: 0,
            paused: None,
            kernel: Kernel::new(rule, 0, settings.cpu.kernel_rank),
            threads: Threads::new(settings.threads, u64::MAX)?,
            workers: Mutex::default(),
            width: width.clamp(1, WIDEST_BATCH) as usize,
        })
    }

    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.kernel = kernel;
        self.paused = None;
        self.tree.nodes.forget_memos();
    }

    /// Gives up the step that has paused. That must be done when the root changes.
    pub fn abandon_step(&mut self) {
        self.paused = None;
    }

    /// Frees what neither the roots, nor the paused step, nor the `current` one needs. Returns whether
    /// that leaves room to go on.
    fn collect(&mut self, current: Option<&mut Step>) -> bool {
        let mut steps = Vec::from_iter(current.into_iter().chain(&mut self.paused));
        let (budget, nodes) = (self.tree.nodes.budget(), &mut self.tree.nodes);
        // What was computed from these nodes is likeliest to be wanted again, so it goes last.
        for (keeps_results, most) in [(true, budget / 3 * 2), (false, budget / 8 * 7)] {
            let mut kept = vec![self.tree.root.node, self.other.node];
            steps.iter_mut().for_each(|step| step.batch.visit_ids(&mut |id| kept.push(*id)));
            let collection = nodes.collect(&kept, keeps_results);
            let mut renumber = |id: &mut u32| *id = collection.new_id(*id);
            steps.iter_mut().for_each(|step| step.batch.visit_ids(&mut renumber));
            renumber(&mut self.tree.root.node);
            renumber(&mut self.other.node);
            self.workers = Mutex::default();
            self.collections += 1;
            if nodes.bytes() <= most {
                return true;
            }
        }
        false
    }

    fn grow(&mut self) -> Result<()> {
        let crew = |job: &(dyn Fn() + Sync)| {
            self.threads.map_long(vec![(); self.threads.count()], |()| job());
        };
        self.tree.nodes.grow((self.threads.count() > 1).then_some(&crew))
    }

    /// Makes a `change` that has no effect if it fails. If memory runs out, it collects and tries again.
    pub fn with_room<T>(&mut self, change: impl Fn(&mut Quadtree, Root) -> Result<T>) -> Result<T> {
        match change(&mut self.tree, self.other) {
            Err(error) if error.kind() == ErrorKind::Memory => {
                self.paused = None;
                self.tree.nodes.forget_memos();
                self.collect(None);
                change(&mut self.tree, self.other)
            }
            outcome => outcome,
        }
    }

    /// Begins a step of 2^`length` generations from the other root.
    fn begin(&mut self, length: u32) -> Result<Step> {
        // The result of this root must hold all that the cells can reach.
        let level = (self.other.level + 2).max(length + 3);
        let root = self.with_room(|tree, other| other.widened(level, &mut tree.nodes))?;
        Ok(Step { length, level, batch: Batch::for_root(root.node) })
    }

    /// Goes on with a `step`, and makes its result the other root. Returns false if the `deadline` comes
    /// first.
    fn go_on(&mut self, step: &mut Step, deadline: Option<Instant>) -> Result<bool> {
        let mut has_just_collected = false;
        let node = loop {
            let stepper = Stepper {
                nodes: &self.tree.nodes,
                kernel: &self.kernel,
                threads: &self.threads,
                workers: &self.workers,
                idle_threads: (self.threads.count() - 1).into(),
                step: step.length,
                deadline,
                width: self.width,
            };
            match stepper.run(&mut step.batch, step.level) {
                Ok(result) => break result,
                Err(Pause::Late) => return Ok(false),
                Err(Pause::Failed(error)) => return Err(error),
                Err(Pause::Full) => match self.grow() {
                    Ok(()) => has_just_collected = false,
                    Err(_) if !has_just_collected && self.collect(Some(step)) => {
                        has_just_collected = true;
                    }
                    Err(error) => return Err(error),
                },
            }
            if deadline.is_some_and(|deadline| has_just_collected && Instant::now() > deadline) {
                return Ok(false);
            }
        };
        self.other = Root { node, level: step.level - 1 };
        let narrowed = self.with_room(|tree, other| other.narrowed(&mut tree.nodes));
        self.other = *narrowed.as_ref().unwrap_or(&Root::EMPTY);
        narrowed.map(|_| true)
    }

    /// Works on the cells 2^`length` generations after the tree's root, until the `deadline`. Returns
    /// whether they are ready, as the other root. If not, the next such call goes on from here.
    pub fn work_on(&mut self, length: u32, deadline: Instant) -> Result<bool> {
        self.other = self.tree.root;
        let paused = self.paused.take().filter(|step| step.length == length);
        let mut step = paused.map_or_else(|| self.begin(length), Ok)?;
        let is_done = self.go_on(&mut step, Some(deadline))?;
        self.paused = (!is_done).then_some(step);
        Ok(is_done)
    }

    /// Makes the other root the cells a few `generations` after the tree's. A paused step stays as it is.
    pub fn look_ahead(&mut self, generations: u32) -> Result<()> {
        self.other = self.tree.root;
        for length in (0..u32::BITS).filter(|length| generations >> length & 1 == 1) {
            let mut step = self.begin(length)?;
            self.go_on(&mut step, None)?;
        }
        Ok(())
    }

    /// The tree's root and the other one, at the same level.
    pub fn pair(&mut self) -> Result<[Root; 2]> {
        self.with_room(|Quadtree { nodes, root }, other| {
            Ok([root.widened(other.level, nodes)?, other.widened(root.level, nodes)?])
        })
    }
}
