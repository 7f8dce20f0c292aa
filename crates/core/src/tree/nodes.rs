//! Stores the nodes and leaves of quadtrees, each once, and collects those that are no longer needed.

use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
    sync::atomic::Ordering::{Acquire, Relaxed, Release},
};

use super::table::{self, Crew, Marks, Table, hash};
use crate::{Result, error::bail, memory, units::bytes};

/// Names a node or a leaf. Empty space is 0 at every level, and any other leaf has the top bit set.
pub type Id = u32;
pub const EMPTY: Id = 0;
const IS_LEAF: Id = 1 << 31;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// One bit plane of a leaf. The first cell of a row is in its lowest bit.
pub type Plane = [u32; LEAF_SIDE];
/// The words of one bit plane of a leaf, as a table has them. Each has two rows, the upper in its low half.
const LEAF_WORDS: usize = LEAF_SIDE / 2;

/// The children of a node: north-west, north-east, south-west and south-east.
pub type Children = [Id; 4];

/// The place of the memo in a node's row, after its children.
const MEMO: usize = 2;

/// What a node remembers besides its children. HashLife keeps the node's future there.
#[derive(Clone, Copy)]
pub struct Memo {
    pub tag: u32,
    /// With a tag above [`Self::LAST_PLAIN_TAG`] it is an [`Id`], which a collection renumbers.
    pub value: u32,
}

impl Memo {
    pub const LAST_PLAIN_TAG: u32 = 1;

    fn id(self) -> Option<Id> {
        (self.tag > Self::LAST_PLAIN_TAG).then_some(self.value)
    }

    #[inline(always)]
    fn of_word(word: u64) -> Self {
        Self { tag: (word >> 32) as u32, value: word as u32 }
    }
}

/// Ids are not chosen by a user, so they need no hash that resists attack.
#[derive(Default)]
pub struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash(bytes.iter().map(|&byte| byte.into()).chain([self.0]));
    }

    #[inline]
    fn write_u32(&mut self, id: Id) {
        self.0 = self.0 << 32 | u64::from(id);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = hash([self.0, word]);
    }

    #[inline]
    fn finish(&self) -> u64 {
        hash([self.0])
    }
}

pub type IdMap<Key, Value> = HashMap<Key, Value, BuildHasherDefault<IdHasher>>;

/// What one thread needs to add to [`Nodes`]. A collection makes it invalid.
#[derive(Default)]
pub struct Writer {
    of_nodes: table::Writer,
    of_leaves: table::Writer,
    keys: Vec<u64>,
}

impl Writer {
    /// Says whether other threads may be adding at the same time.
    pub fn share(&mut self, is_shared: bool) {
        (self.of_nodes.is_shared, self.of_leaves.is_shared) = (is_shared, is_shared);
    }

    /// Adds a node to the batch that [`Nodes::join_all`] will make.
    #[inline(always)]
    pub fn push_node(&mut self, [a, b, c, d]: Children) {
        self.keys.extend([u64::from(a) | u64::from(b) << 32, u64::from(c) | u64::from(d) << 32]);
    }

    /// Adds the next bit plane of a leaf to the batch that [`Nodes::leaves`] will make.
    #[inline(always)]
    pub fn push_plane(&mut self, plane: &Plane) {
        let word = |at: usize| u64::from(plane[2 * at]) | u64::from(plane[2 * at + 1]) << 32;
        self.keys.extend_from_slice(&std::array::from_fn::<_, LEAF_WORDS, _>(word));
    }
}

pub struct Nodes {
    nodes: Table,
    leaves: Table,
    pub bit_planes: usize,
    /// The most bytes that the tables may take. `None` is half of the host's free memory, which is not
    /// asked for while they are small.
    budget: Option<u64>,
    /// The writer and the result of the calls that make one node or leaf.
    writer: Writer,
    made: Vec<Id>,
}

/// Tells a node's id after a collection from its id before.
pub struct Collection {
    nodes: Marks,
    leaves: Marks,
}

impl Collection {
    fn is_kept(&self, id: Id) -> bool {
        match id & IS_LEAF {
            0 => self.nodes.is_marked(id),
            _ => self.leaves.is_marked(id ^ IS_LEAF),
        }
    }

    pub fn new_id(&self, id: Id) -> Id {
        match id & IS_LEAF {
            0 => self.nodes.new_index(id),
            _ => self.leaves.new_index(id ^ IS_LEAF) | IS_LEAF,
        }
    }
}

impl Nodes {
    pub fn new(bit_planes: usize, budget: Option<u64>) -> Self {
        let leaf_words = LEAF_WORDS * bit_planes;
        let (nodes, leaves) = (Table::new(MEMO + 1, MEMO), Table::new(leaf_words, leaf_words));
        Self { nodes, leaves, bit_planes, budget, writer: Writer::default(), made: Vec::new() }
    }

    pub fn bytes(&self) -> u64 {
        (self.nodes.bytes() + self.leaves.bytes()) as u64
    }

    /// The most bytes that it may take.
    pub fn budget(&mut self) -> u64 {
        *self.budget.get_or_insert_with(|| memory::host_budget() / 2)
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

    /// The cells of a `leaf` that are not dead.
    #[inline(always)]
    pub fn occupied(&self, leaf: Id) -> Plane {
        (1..self.bit_planes).fold(self.plane(leaf, 0), |any, plane| {
            let rows = self.plane(leaf, plane);
            std::array::from_fn(|y| any[y] | rows[y])
        })
    }

    /// Starts to fetch a node or a leaf from memory.
    #[inline(always)]
    pub fn prefetch(&self, id: Id, level: u32) {
        let table = if level == LEAF_LEVEL { &self.leaves } else { &self.nodes };
        table.prefetch_row(id & !IS_LEAF);
    }

    #[inline(always)]
    pub fn memo(&self, node: Id) -> Memo {
        Memo::of_word(self.nodes.row(node)[MEMO].load(Acquire))
    }

    #[inline(always)]
    pub fn set_memo(&self, node: Id, Memo { tag, value }: Memo) {
        self.nodes.row(node)[MEMO].store(u64::from(tag) << 32 | u64::from(value), Release);
    }

    pub fn forget_memos(&mut self) {
        (0..self.nodes.len() as Id).for_each(|node| self.nodes.row(node)[MEMO].store(0, Relaxed));
    }

    /// Replaces `ids` with the nodes that were pushed to the `writer`. Returns `None` if there is no room
    /// for them, and then it must [grow](Self::grow).
    pub fn join_all(&self, writer: &mut Writer, ids: &mut Vec<Id>) -> Option<()> {
        let outcome = self.nodes.intern_all((&writer.keys, MEMO), ids, &mut writer.of_nodes);
        writer.keys.clear();
        outcome
    }

    /// The same for leaves.
    pub fn leaves(&self, writer: &mut Writer, ids: &mut Vec<Id>) -> Option<()> {
        let keys = (&writer.keys[..], LEAF_WORDS * self.bit_planes);
        let outcome = self.leaves.intern_all(keys, ids, &mut writer.of_leaves);
        ids.iter_mut().filter(|id| **id != EMPTY).for_each(|id| *id |= IS_LEAF);
        writer.keys.clear();
        outcome
    }

    /// The node that has these `children`.
    pub fn join(&mut self, children: Children) -> Result<Id> {
        self.make(|writer| writer.push_node(children), Self::join_all)
    }

    /// The leaf that has these bit `planes`.
    pub fn leaf(&mut self, planes: &[Plane]) -> Result<Id> {
        self.make(|writer| planes.iter().for_each(|plane| writer.push_plane(plane)), Self::leaves)
    }

    fn make(
        &mut self,
        push: impl Fn(&mut Writer),
        intern: fn(&Self, &mut Writer, &mut Vec<Id>) -> Option<()>,
    ) -> Result<Id> {
        loop {
            let (mut writer, mut made) =
                (std::mem::take(&mut self.writer), std::mem::take(&mut self.made));
            push(&mut writer);
            let outcome = intern(self, &mut writer, &mut made);
            (self.writer, self.made) = (writer, made);
            match outcome {
                Some(()) => return Ok(self.made[0]),
                None => self.grow(None)?,
            }
        }
    }

    /// Makes room in each table that is full. Ids stay as they are.
    pub fn grow(&mut self, crew: Crew<'_>) -> Result<()> {
        /// Any host has so many bytes to spare.
        const SPARE: u64 = 1 << 23;
        let is_small = self.budget.is_none() && self.bytes() < SPARE / 4;
        let budget = if is_small { SPARE } else { self.budget() };
        let grow = |table: &mut Table, other: &Table| {
            let room = usize::try_from(budget).unwrap_or(usize::MAX).saturating_sub(other.bytes());
            !table.is_full() || table.grow(room, crew).is_some()
        };
        if !(grow(&mut self.nodes, &self.leaves) && grow(&mut self.leaves, &self.nodes)) {
            let budget = bytes(budget);
            bail!(
                Memory,
                "the pattern's tree needs more than the {budget} of memory that it may take"
            );
        }
        Ok(())
    }

    /// Marks `id` and all below it, with the nodes in their memos if it `keeps_memos`.
    fn mark(&self, id: Id, keeps_memos: bool, collection: &mut Collection) {
        if id & IS_LEAF != 0 {
            collection.leaves.mark(id ^ IS_LEAF);
        } else if collection.nodes.mark(id) {
            let memo = self.memo(id).id().filter(|_| keeps_memos);
            let below = || self.children(id).into_iter().chain(memo);
            below().filter(|id| id & IS_LEAF == 0).for_each(|id| self.nodes.prefetch_row(id));
            below().for_each(|id| self.mark(id, keeps_memos, collection));
        }
    }

    /// Drops all but the `kept` nodes and what lies below them. All ids change.
    pub fn collect(&mut self, kept: &[Id], keeps_memos: bool) -> Collection {
        let mut collection =
            Collection { nodes: self.nodes.new_marks(), leaves: self.leaves.new_marks() };
        kept.iter().for_each(|&id| self.mark(id, keeps_memos, &mut collection));
        collection.nodes.finish();
        collection.leaves.finish();
        let new_id = |half: u64| u64::from(collection.new_id(half as Id));
        let has_kept_id = |word| Memo::of_word(word).id().is_some_and(|id| collection.is_kept(id));
        self.nodes.compact(&collection.nodes, |place, word| match place {
            MEMO if has_kept_id(word) => word >> 32 << 32 | new_id(word),
            MEMO => 0,
            _ => new_id(word >> 32) << 32 | new_id(word),
        });
        self.leaves.compact(&collection.leaves, |_, word| word);
        self.writer = Writer::default();
        collection
    }
}
