//! A rule of many states as a decision diagram.
//!
//! The walk starts at the root, and looks at one cell of the neighbourhood after another. Each cell's
//! state picks the next node, and the last one's picks the result. Equal nodes are stored once, so von
//! Neumann's rule, which has 20 million neighbourhoods, takes a few hundred nodes.

use std::{collections::HashMap, hash::Hash};

use crate::{Result, error::bail, units::grouped};

/// The most entries in a diagram. They take 128 MiB, which any GPU can bind.
const MOST_ENTRIES: usize = 1 << 25;

/// The places of a neighbourhood, which are numbered row by row.
pub(super) mod place {
    pub const NW: u8 = 0;
    pub const N: u8 = 1;
    pub const NE: u8 = 2;
    pub const W: u8 = 3;
    pub const C: u8 = 4;
    pub const E: u8 = 5;
    pub const SW: u8 = 6;
    pub const S: u8 = 7;
    pub const SE: u8 = 8;
}

/// The next state for every neighbourhood.
#[derive(Debug, PartialEq, Eq)]
pub struct Diagram {
    /// The places that the walk looks at, in order. There are five or nine.
    pub inputs: Vec<u8>,
    /// A node is an entry for each value that the rule's bit planes can hold, and is known by the
    /// index of its first. An entry is another node, or after the last input a state.
    pub entries: Vec<u32>,
    /// The node at which each walk starts.
    pub root: u32,
}

/// Works out a next state from the cells of a neighbourhood, which it is shown one at a time.
pub(super) trait Reading {
    /// All that matters of the cells so far. The fewer values this takes, the sooner a diagram is built.
    type Seen: Hash + Eq;

    /// What is known once input number `level` has proved to be in `state`.
    fn see(&mut self, seen: &Self::Seen, level: usize, state: u8) -> Result<Self::Seen>;

    fn result(&self, seen: &Self::Seen) -> u8;

    /// The lowest state that is as good as `state` at this `level`.
    fn first_like(&self, _level: usize, state: u8) -> u8 {
        state
    }
}

struct Builder<R: Reading> {
    reading: R,
    states: usize,
    entries: Vec<u32>,
    /// For each level, the node that follows from what has been seen before it.
    known: Vec<HashMap<R::Seen, u32>>,
    nodes: HashMap<Vec<u32>, u32>,
}

impl<R: Reading> Builder<R> {
    fn entry(&mut self, seen: R::Seen, level: usize) -> Result<u32> {
        let Some(known) = self.known.get(level) else {
            return Ok(self.reading.result(&seen).into());
        };
        if let Some(&node) = known.get(&seen) {
            return Ok(node);
        }
        let mut node = Vec::new();
        for state in (0..=u8::MAX).take(self.states) {
            let like = node.get(usize::from(self.reading.first_like(level, state)));
            node.push(match like {
                Some(&entry) => entry,
                None => {
                    let more = self.reading.see(&seen, level, state)?;
                    self.entry(more, level + 1)?
                }
            });
        }
        // A kernel's outermost ghost cells can hold any bits.
        node.resize(self.states.next_power_of_two(), node[0]);
        let next = self.entries.len();
        if next >= MOST_ENTRIES {
            let most = grouped((MOST_ENTRIES / node.len()) as u64);
            bail!(Rule, "the rule is too large: its decision diagram has over {most} nodes");
        }
        let index = *self.nodes.entry(node).or_insert_with_key(|node| {
            self.entries.extend(node);
            next as u32
        });
        self.known[level].insert(seen, index);
        Ok(index)
    }
}

impl Diagram {
    /// The diagram of a `reading` of these `inputs`, which begins with having seen `start`.
    pub(super) fn of<R: Reading>(
        reading: R,
        start: R::Seen,
        states: u32,
        inputs: &[u8],
    ) -> Result<Self> {
        let mut builder = Builder {
            reading,
            states: states as usize,
            entries: Vec::new(),
            known: inputs.iter().map(|_| HashMap::new()).collect(),
            nodes: HashMap::new(),
        };
        let root = builder.entry(start, 0)?;
        Ok(Self { inputs: inputs.to_vec(), entries: builder.entries, root })
    }

    /// The next state of the middle one of nine cells, given row by row.
    #[inline]
    pub fn next_state(&self, cells: [u8; 9]) -> u8 {
        let follow = |node: u32, &input: &u8| {
            self.entries[node as usize + usize::from(cells[usize::from(input)])]
        };
        self.inputs.iter().fold(self.root, follow) as u8
    }
}
