//! Computes results. An attempt stops when its time is up or a table is full, and the next one goes on
//! from the results that it left.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use teralife_engine::cpu::Threads;
use web_time::Instant;

use crate::{
    leaf::{self, Kernel},
    tree::{Children, Id, LEAF_LEVEL, LEAF_SIDE, Tree},
};

/// The clock is read after each result of this level, which takes some tens of microseconds at most.
const TIMED_LEVEL: u32 = LEAF_LEVEL + 4;
/// Threads share the results that a node of at least this level needs.
const SHARED_LEVEL: u32 = LEAF_LEVEL + 6;

pub struct Attempt<'a> {
    tree: &'a Tree,
    kernel: &'a Kernel,
    threads: &'a Threads,
    /// A node advances by 2^step generations, or by as many as it can if that is fewer.
    step: u32,
    deadline: Option<Instant>,
    has_stopped: AtomicBool,
    is_late: AtomicBool,
    /// The nodes that it was working with when it stopped.
    unfinished: Mutex<Vec<Id>>,
}

/// Why an attempt has no result yet.
pub struct Stop {
    /// Otherwise a table is full.
    pub is_late: bool,
    /// These nodes and their results are what the next attempt goes on from.
    pub unfinished: Vec<Id>,
}

/// The four overlapping squares of 2 × 2 among 3 × 3.
#[inline(always)]
fn quarters(nine: [Id; 9]) -> [Children; 4] {
    [0, 1, 3, 4].map(|first| [nine[first], nine[first + 1], nine[first + 3], nine[first + 4]])
}

impl<'a> Attempt<'a> {
    pub fn new(
        tree: &'a Tree,
        kernel: &'a Kernel,
        threads: &'a Threads,
        step: u32,
        deadline: Option<Instant>,
    ) -> Self {
        let (has_stopped, is_late, unfinished) = Default::default();
        Self { tree, kernel, threads, step, deadline, has_stopped, is_late, unfinished }
    }

    pub fn run(self, node: Id, level: u32) -> Result<Id, Stop> {
        self.results([node], level).map(|[result]| result).ok_or_else(|| {
            let unfinished = self.unfinished.into_inner().unwrap_or_else(PoisonError::into_inner);
            Stop { is_late: self.is_late.into_inner(), unfinished }
        })
    }

    /// Passes on an `outcome`. If there is none, the attempt stops, and these `nodes` are to be kept.
    #[inline(always)]
    fn keeping<T>(&self, nodes: &[Id], outcome: Option<T>) -> Option<T> {
        if outcome.is_none() {
            self.has_stopped.store(true, Relaxed);
            self.unfinished.lock().unwrap_or_else(PoisonError::into_inner).extend(nodes);
        }
        outcome
    }

    /// The results of some `nodes` of one `level`.
    #[inline(always)]
    fn results<const N: usize>(&self, nodes: [Id; N], level: u32) -> Option<[Id; N]> {
        let step = self.step.min(level - 2);
        if level + 1 >= SHARED_LEVEL && self.threads.count() > 1 {
            self.share(&nodes, level, step);
        }
        let mut results = nodes;
        for result in &mut results {
            let found =
                self.tree.result(*result, step).or_else(|| self.compute(*result, level, step));
            *result = self.keeping(&nodes, found)?;
        }
        Some(results)
    }

    /// Has the threads compute those results that are not known, if there are several.
    fn share(&self, nodes: &[Id], level: u32, step: u32) {
        let is_unknown = |node: &Id| self.tree.result(*node, step).is_none();
        if nodes.iter().filter(|node| is_unknown(node)).count() < 2 {
            return;
        }
        let mut unknown: Vec<Id> = nodes.iter().copied().filter(is_unknown).collect();
        unknown.dedup();
        let compute = |node: Id| {
            if is_unknown(&node) {
                self.keeping(&[], self.compute(node, level, step));
            }
        };
        self.threads.map_long(unknown, compute);
    }

    fn compute(&self, node: Id, level: u32, step: u32) -> Option<Id> {
        if self.has_stopped.load(Relaxed) {
            return None;
        }
        let children = self.tree.children(node);
        let result = match self.kernel {
            _ if level > LEAF_LEVEL + 1 => self.recurse(children, level, step)?,
            Kernel::Life(life) => self.tree.leaf(&[life(self.tree, children, 1 << step)])?,
            Kernel::Circuit(kernel) => {
                self.tree.leaf(&leaf::by_circuit(kernel, self.tree, children, 1 << step).ok()?)?
            }
        };
        self.tree.remember(node, step, result);
        // The clock is read only after some work, so that every attempt gets further.
        if level == TIMED_LEVEL && self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            self.is_late.store(true, Relaxed);
            self.has_stopped.store(true, Relaxed);
        }
        Some(result)
    }

    #[inline(always)]
    fn recurse(&self, children: Children, level: u32, step: u32) -> Option<Id> {
        let [nw, ne, sw, se] = children.map(|child| self.tree.children(child));
        let [north, west, middle, east, south] = self.tree.join_all([
            [nw[1], ne[0], nw[3], ne[2]],
            [nw[2], nw[3], sw[0], sw[1]],
            [nw[3], ne[2], sw[1], se[0]],
            [ne[2], ne[3], se[0], se[1]],
            [sw[1], se[0], sw[3], se[2]],
        ])?;
        let nine =
            [children[0], north, children[1], west, middle, east, children[2], south, children[3]];
        let quarters = quarters(self.results(nine, level - 1)?);
        let second_half = || {
            // A shorter step has been taken whole by the nine.
            if step < level - 2 {
                return self.tree.join(self.middles(quarters, level - 2)?);
            }
            let four = self.tree.join_all(quarters)?;
            self.keeping(&four, self.tree.join(self.results(four, level - 1)?))
        };
        self.keeping(&nine, second_half())
    }

    /// The middle of each of four squares, whose children have this `level`.
    fn middles(&self, squares: [Children; 4], level: u32) -> Option<Children> {
        if level > LEAF_LEVEL {
            let inner =
                |square: Children| [0, 1, 2, 3].map(|at| self.tree.children(square[at])[3 - at]);
            return self.tree.join_all(squares.map(inner));
        }
        let mut leaves = [0; 4];
        let mut planes = [[0; LEAF_SIDE]; 8];
        let planes = &mut planes[..self.tree.bit_planes];
        for (leaf, square) in leaves.iter_mut().zip(squares).filter(|(_, square)| *square != [0; 4])
        {
            for (index, plane) in planes.iter_mut().enumerate() {
                *plane = leaf::middle(self.tree, square, index);
            }
            *leaf = self.tree.leaf(planes)?;
        }
        Some(leaves)
    }
}
