//! The nodes and leaves of the quadtree, and the collection of those that are no longer needed.
//!
//! A call that makes a node returns `None` if its table is full. Its caller then gives up, has the tree
//! [make room](Tree::make_room), and starts again. That loses little, since results are remembered.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::table::{MOST_ROWS, Marks, Table, hash};

/// Names a node or a leaf. Empty space is 0 at every level, and any other leaf has the top bit set.
pub type Id = u32;
pub const EMPTY: Id = 0;
const IS_LEAF: Id = 1 << 31;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// The words of one bit plane of a leaf. Each has two rows, the upper in its low half.
pub const LEAF_WORDS: usize = LEAF_SIDE / 2;
/// One bit plane of a leaf. The first cell of a row is in its lowest bit.
pub type Plane = [u32; LEAF_SIDE];

/// The children of a node: north-west, north-east, south-west and south-east.
pub type Children = [Id; 4];

/// The place of the result in a node's row, after its children. Its low half is the result, and its
/// high half is 1 more than the result's step, or 0 if none is known.
const RESULT: usize = 2;
const FEWEST_ROWS: usize = 256;
/// Up to so many bytes, the tables grow without looking for garbage first.
const FREELY_USED: usize = 1 << 29;

pub struct Tree {
    nodes: Table,
    leaves: Table,
    pub bit_planes: usize,
    /// The most bytes that the tables may take.
    budget: usize,
    pub collections: u64,
}

#[inline(always)]
fn key_of([a, b, c, d]: Children) -> [u64; 2] {
    [u64::from(a) | u64::from(b) << 32, u64::from(c) | u64::from(d) << 32]
}

struct Collection {
    nodes: Marks,
    leaves: Marks,
}

impl Collection {
    fn is_kept(&self, id: Id) -> bool {
        if id & IS_LEAF != 0 {
            self.leaves.is_marked(id ^ IS_LEAF)
        } else {
            self.nodes.is_marked(id)
        }
    }

    fn new_id(&self, id: Id) -> Id {
        match id & IS_LEAF {
            0 => self.nodes.new_index(id),
            _ => self.leaves.new_index(id ^ IS_LEAF) | IS_LEAF,
        }
    }
}

impl Tree {
    pub fn new(bit_planes: usize, budget: usize) -> Self {
        let leaf_words = LEAF_WORDS * bit_planes;
        let (mut nodes, mut leaves) =
            (Table::new(RESULT + 1, RESULT), Table::new(leaf_words, leaf_words));
        nodes.resize(FEWEST_ROWS);
        leaves.resize(FEWEST_ROWS);
        Self { nodes, leaves, bit_planes, budget, collections: 0 }
    }

    pub fn bytes(&self) -> usize {
        [&self.nodes, &self.leaves].iter().map(|table| table.capacity() * table.row_bytes()).sum()
    }

    #[inline(always)]
    pub fn children(&self, node: Id) -> Children {
        let row = self.nodes.row(node);
        let [north, south] = [row[0].load(Relaxed), row[1].load(Relaxed)];
        [north as Id, (north >> 32) as Id, south as Id, (south >> 32) as Id]
    }

    #[inline(always)]
    pub fn plane(&self, leaf: Id, plane: usize) -> Plane {
        let words = &self.leaves.row(leaf & !IS_LEAF)[plane * LEAF_WORDS..][..LEAF_WORDS];
        let mut rows = [0; LEAF_SIDE];
        for (pair, word) in rows.chunks_exact_mut(2).zip(words) {
            let word = word.load(Relaxed);
            pair.copy_from_slice(&[word as u32, (word >> 32) as u32]);
        }
        rows
    }

    /// The leaf that has these bit `planes`.
    #[inline(always)]
    pub fn leaf(&self, planes: &[Plane]) -> Option<Id> {
        let mut words = [0; 8 * LEAF_WORDS];
        let key = &mut words[..planes.len() * LEAF_WORDS];
        for (word, pair) in key.iter_mut().zip(planes.as_flattened().chunks_exact(2)) {
            *word = u64::from(pair[0]) | u64::from(pair[1]) << 32;
        }
        if key.iter().fold(0, |any, word| any | word) == 0 {
            return Some(EMPTY);
        }
        Some(self.leaves.intern(key, hash(key.iter().copied()))? | IS_LEAF)
    }

    pub fn join(&self, children: Children) -> Option<Id> {
        self.join_all([children]).map(|[node]| node)
    }

    /// Makes several nodes. Most of the time goes in waiting for memory, so all wait together.
    #[inline(always)]
    pub fn join_all<const N: usize>(&self, all: [Children; N]) -> Option<[Id; N]> {
        let keys = all.map(key_of);
        let hashes = keys.map(hash);
        if N > 1 {
            hashes.iter().for_each(|&hash| self.nodes.prefetch_slot(hash));
            hashes.iter().for_each(|&hash| self.nodes.prefetch_row(hash));
        }
        let mut nodes = [EMPTY; N];
        for index in (0..N).filter(|&index| keys[index] != [0; 2]) {
            nodes[index] = self.nodes.intern(&keys[index], hashes[index])?;
        }
        Some(nodes)
    }

    /// The result of `node` after 2^`step` generations, if that is known.
    #[inline(always)]
    pub fn result(&self, node: Id, step: u32) -> Option<Id> {
        let word = self.nodes.row(node)[RESULT].load(Acquire);
        (node == EMPTY || word >> 32 == u64::from(step) + 1).then_some(word as Id)
    }

    #[inline(always)]
    pub fn remember(&self, node: Id, step: u32, result: Id) {
        self.nodes.row(node)[RESULT]
            .store((u64::from(step) + 1) << 32 | u64::from(result), Release);
    }

    pub fn forget_results(&mut self) {
        (0..self.nodes.len() as Id).for_each(|node| self.nodes.row(node)[RESULT].store(0, Relaxed));
    }

    /// Marks `id` and all below it, with their results if it `keeps_results`.
    fn mark(&self, id: Id, keeps_results: bool, collection: &mut Collection) {
        if id & IS_LEAF != 0 {
            collection.leaves.mark(id ^ IS_LEAF);
        } else if collection.nodes.mark(id) {
            let result = keeps_results.then(|| self.nodes.row(id)[RESULT].load(Relaxed) as Id);
            for below in self.children(id).into_iter().chain(result) {
                self.mark(below, keeps_results, collection);
            }
        }
    }

    /// Drops all but the `kept` nodes, their own results, and what lies below those. The `kept` ids
    /// are renumbered.
    fn collect(&mut self, kept: &mut [Id], keeps_results: bool) {
        let mut collection =
            Collection { nodes: self.nodes.new_marks(), leaves: self.leaves.new_marks() };
        for &id in &*kept {
            let result =
                (id & IS_LEAF == 0).then(|| self.nodes.row(id)[RESULT].load(Relaxed) as Id);
            for id in [id].into_iter().chain(result) {
                self.mark(id, keeps_results, &mut collection);
            }
        }
        collection.nodes.finish();
        collection.leaves.finish();
        let new_id = |half: u64| u64::from(collection.new_id(half as Id));
        self.nodes.compact(&collection.nodes, |place, word| match place {
            RESULT if collection.is_kept(word as Id) => word >> 32 << 32 | new_id(word),
            RESULT => 0,
            _ => new_id(word >> 32) << 32 | new_id(word),
        });
        self.leaves.compact(&collection.leaves, |_, word| word);
        kept.iter_mut().for_each(|id| *id = collection.new_id(*id));
        self.collections += 1;
    }

    fn used_bytes(&self) -> usize {
        [&self.nodes, &self.leaves].iter().map(|table| table.len() * table.row_bytes()).sum()
    }

    /// Makes room for more nodes and leaves, by growing or by collecting all but what is `kept`. Returns
    /// false if what is kept leaves too little of the budget.
    pub fn make_room(&mut self, kept: &mut [Id]) -> bool {
        // The two tables share the room as they did when one filled.
        let shares = [&self.nodes, &self.leaves].map(|table| table.len() * table.row_bytes());
        let (before, collections) = (self.bytes(), self.collections);
        if before >= FREELY_USED || self.used_bytes() > self.budget / 4 * 3 {
            self.collect(kept, true);
            if self.used_bytes() > self.budget / 3 * 2 {
                self.collect(kept, false);
            }
        }
        let used = self.used_bytes();
        let wanted =
            if self.collections == collections { used + used / 2 } else { before.max(3 * used) };
        let free = wanted.min(self.budget).saturating_sub(used) as f64;
        let mut has_room = true;
        for (table, share) in [&mut self.nodes, &mut self.leaves].into_iter().zip(shares) {
            let bytes = free * share as f64 / (shares[0] + shares[1]) as f64;
            let more = (bytes as usize / table.row_bytes()).max(FEWEST_ROWS);
            table.resize((table.len() + more).min(MOST_ROWS));
            table.rehash();
            has_room &= table.capacity() > table.len() + FEWEST_ROWS / 2;
        }
        has_room && used < self.budget / 8 * 7
    }
}
