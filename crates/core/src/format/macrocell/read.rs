//! Reads the tree, measures it without expanding it, and then walks it.

use std::collections::BTreeSet;

use super::{MARK, ROOT_LEVEL};
use crate::{
    Rect, Result, Size,
    error::bail,
    format::{
        Batch, Header, Placement, Reader, second_pattern,
        text::{Text, describe_byte, generation, is_wrapper_line, starts_with},
    },
    memory,
};

const HIGHEST_LEVEL: u32 = 120;

#[derive(Clone, Copy)]
enum Node {
    /// 8 x 8 cells: a byte for each row, with its first cell in the lowest bit.
    Picture([u8; 8]),
    /// North-west, north-east, south-west and south-east: states at level 1, otherwise nodes.
    Quarters(u8, [u32; 4]),
}

impl Node {
    fn level(&self) -> u32 {
        if let Self::Quarters(level, _) = self { (*level).into() } else { 3 }
    }

    /// An empty node's children are all 0, so this need not look down the tree.
    fn is_empty(&self) -> bool {
        matches!(self, Self::Picture([0, 0, 0, 0, 0, 0, 0, 0]) | Self::Quarters(_, [0, 0, 0, 0]))
    }

    /// The cells of a node that has no nodes for children.
    fn cells(self) -> impl Iterator<Item = (u32, u32, u8)> {
        let (picture, states) = match self {
            Self::Picture(rows) => (u64::from_le_bytes(rows), [0; 4]),
            Self::Quarters(level, states) => (0, if level == 1 { states } else { [0; 4] }),
        };
        let bits = std::iter::successors(Some(picture), |bits| Some(bits & bits.wrapping_sub(1)))
            .take_while(|&bits| bits != 0);
        let quarters = occupied_quarters(states).map(|(x, y, state)| (x, y, state as u8));
        bits.map(|bits| (bits.trailing_zeros() % 8, bits.trailing_zeros() / 8, 1)).chain(quarters)
    }

    /// Each child that is not empty, with its column and row, 0 or 1.
    fn children(self) -> impl Iterator<Item = (u32, u32, usize)> {
        let children = if let Self::Quarters(2.., children) = self { children } else { [0; 4] };
        occupied_quarters(children)
    }
}

/// The column, the row and the number of each quarter whose number is not 0.
fn occupied_quarters(numbers: [u32; 4]) -> impl Iterator<Item = (u32, u32, usize)> {
    let occupied = (0..4).zip(numbers).filter(|quarter| quarter.1 != 0);
    occupied.map(|(at, number)| (at % 2, at / 2, number as usize))
}

#[derive(Default)]
pub(in crate::format) struct MacrocellReader {
    text: Text,
    /// Node 0 is the empty square of any level.
    nodes: Vec<Node>,
    /// The root's level, if the first line gives it.
    root_level: Option<u32>,
    /// Whether the text has ended within a line.
    ends_within_line: bool,
    measurements: Option<(Option<Rect>, Vec<u64>)>,
    /// Nodes still to be walked, with their top-left cells.
    stack: Vec<(usize, i128, i128)>,
}

fn picture(line: &str) -> Result<Node> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for byte in line.bytes() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x >= 8 || y >= 8 => bail!(Format, "a leaf is larger than 8 by 8"),
            b'.' => x += 1,
            b'*' => (rows[y], x) = (rows[y] | 1 << x, x + 1),
            _ => {
                let byte = describe_byte(byte);
                bail!(Format, "{byte} cannot stand in a leaf, which has only . * and $")
            }
        }
    }
    Ok(Node::Picture(rows))
}

impl MacrocellReader {
    pub fn new(text: Text) -> Self {
        Self { text, nodes: vec![Node::Picture([0; 8])], ..Self::default() }
    }

    fn quarters(&self, line: &str) -> Result<Node> {
        let numbers: Option<Vec<u32>> =
            line.split_whitespace().map(|number| number.parse().ok()).collect();
        let Some(&[level @ 1..=HIGHEST_LEVEL, a, b, c, d]) = numbers.as_deref() else {
            bail!(Format, "a node is a level from 1 to {HIGHEST_LEVEL} and four numbers");
        };
        let mut children = [a, b, c, d];
        for child in children.iter_mut().filter(|child| **child != 0) {
            match self.nodes.get(*child as usize) {
                _ if level == 1 && *child > 255 => bail!(Format, "state {child} is above 255"),
                _ if level == 1 => {}
                None => bail!(Format, "node {child} is used before it is defined"),
                Some(node) if node.level() != level - 1 => {
                    bail!(Format, "node {child} has level {}, not {}", node.level(), level - 1)
                }
                Some(node) => *child *= u32::from(!node.is_empty()),
            }
        }
        Ok(Node::Quarters(level as u8, children))
    }

    fn read_line(&mut self, line: &str, header: &mut Header) -> Result<()> {
        match line.split_at_checked(2).unwrap_or((line, "")) {
            ("", _) => {}
            ("[M" | "[m", rest) => {
                self.root_level =
                    rest.split(ROOT_LEVEL).nth(1).and_then(|level| level.parse().ok());
            }
            ("#R", rule) => header.set_rule(rule)?,
            ("#G", text) => header.generation = generation(text)?,
            ("#F", rest) if rest.starts_with("RAME") => bail!(
                Format,
                "this is a timeline, which teralife does not read: save one frame in Golly"
            ),
            ("#N", name) => header.set_name(name),
            ("#C" | "#D" | "#O", comment) => header.keep_comment(comment),
            (tag, _) if tag.starts_with('#') => header.keep_comment(&line[1..]),
            _ if is_wrapper_line(line.as_bytes()) => {}
            _ if line.starts_with(['.', '*', '$']) => self.add_node(picture(line)?)?,
            _ => self.add_node(self.quarters(line)?)?,
        }
        Ok(())
    }

    fn add_node(&mut self, node: Node) -> Result<()> {
        let count = self.nodes.len();
        // Asking for the budget takes time, so it is not done for small trees.
        let is_beyond_budget = || {
            count >= 1 << 20 && 2 * count as u64 * size_of::<Node>() as u64 > memory::host_budget()
        };
        let must_grow = count == self.nodes.capacity();
        if count >= u32::MAX as usize
            || must_grow && (is_beyond_budget() || self.nodes.try_reserve(1).is_err())
        {
            bail!(Memory, "the tree has more nodes than memory holds");
        }
        self.nodes.push(node);
        Ok(())
    }

    /// Reads a line of the tree. Returns whether there is more.
    fn read_tree(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let length = self.text.peek_line()?.len();
        let is_last = self.text.lookahead(length + 1)?.len() == length;
        let (number, known) = (self.text.line, self.nodes.len());
        let line = self.text.take_line()?;
        if known > 1 && starts_with(line.trim(), MARK) {
            return Err(second_pattern(number));
        }
        self.read_line(line.trim(), header).map_err(|error| error.at_line(number))?;
        if let Some(&Node::Quarters(1, states)) = self.nodes.get(known) {
            batch.note_state(states.into_iter().max().unwrap_or(0) as u8, number);
        }
        self.ends_within_line = is_last && length > 0 && (known == 1 || self.nodes.len() > known);
        Ok(!is_last)
    }

    /// Whether the file seems to have lost its end, so that its last node is not the root.
    fn seems_cut_short(&self) -> bool {
        let (level, last) = match self.nodes[1..].last() {
            // Golly writes no node for an empty pattern.
            None => return self.root_level.is_some() || self.ends_within_line,
            Some(Node::Picture(_)) => return true,
            Some(&Node::Quarters(level, [.., last])) => (u32::from(level), last),
        };
        let could_go_on_to = |(index, node): (usize, &Node)| {
            node.level() + 1 == level
                && std::iter::successors(Some(index / 10), |start| Some(start / 10))
                    .take_while(|&start| start > 0)
                    .any(|start| start == last as usize)
        };
        self.root_level.is_some_and(|declared| declared != level)
            || self.ends_within_line && self.nodes.iter().enumerate().any(could_go_on_to)
    }

    /// The distance from one side of `root` to its nearest cell. Only the nodes along the nearest
    /// occupied row or column are followed down, each once.
    fn margin(&self, root: usize, vertical: bool, far_side: bool) -> i128 {
        let distance = |x: u32, y: u32, side: u32| {
            let along = if vertical { y } else { x };
            if far_side { side - 1 - along } else { along }
        };
        let (mut frontier, mut margin) = (BTreeSet::from([root]), 0);
        let mut nearest = i128::MAX;
        for level in (1..=self.nodes[root].level()).rev() {
            let nodes = || frontier.iter().map(|&node| self.nodes[node]);
            for (x, y, _) in nodes().flat_map(Node::cells) {
                nearest = nearest.min(margin + i128::from(distance(x, y, 1 << level)));
            }
            let children = || nodes().flat_map(Node::children);
            let Some(half) = children().map(|(x, y, _)| distance(x, y, 2)).min() else { break };
            let nearer = children().filter(|&(x, y, _)| distance(x, y, 2) == half);
            frontier = nearer.map(|child| child.2).collect();
            margin += i128::from(half) << (level - 1);
        }
        nearest
    }

    /// The count of each state, from how often each node occurs.
    fn counts(&self) -> Result<Vec<u64>> {
        let (mut uses, mut counts) = (vec![0u64; self.nodes.len()], vec![0u64; 256]);
        let mut is_used = vec![false; self.nodes.len()];
        uses[self.nodes.len() - 1] = 1;
        for (index, node) in self.nodes.iter().enumerate().rev() {
            for (.., child) in node.children() {
                (uses[child], is_used[child]) = (uses[child].saturating_add(uses[index]), true);
            }
            node.cells().for_each(|(.., state)| {
                counts[usize::from(state)] = counts[usize::from(state)].saturating_add(uses[index])
            });
        }
        // A file that lost its end still has a last node, but that is no longer above the others.
        let is_stray = |&index: &usize| !is_used[index] && !self.nodes[index].is_empty();
        if let Some(stray) = (1..self.nodes.len() - 1).find(is_stray) {
            bail!(
                Format,
                "node {stray} is not part of the last node's tree: the file may be cut short"
            );
        }
        Ok(counts)
    }

    fn finish_tree(&mut self) -> Result<()> {
        let (root, counts) = (self.nodes.len() - 1, self.counts()?);
        if self.seems_cut_short() {
            bail!(
                Format,
                "the file is cut short: a whole one ends with the root of its tree, and a line end"
            );
        }
        let mut bounds = None;
        if !self.nodes[root].is_empty() {
            let side = 1i128 << self.nodes[root].level();
            let [(left, width), (top, height)] = [false, true].map(|vertical| {
                let near = self.margin(root, vertical, false);
                let far = self.margin(root, vertical, true);
                (near - side / 2 + i128::from(vertical), side - near - far)
            });
            if width.max(height) > Size::MAX_SIDE.into() || left.abs().max(top.abs()) > 1 << 61 {
                bail!(
                    Size,
                    "the pattern is {width} by {height} cells, from ({left}, {top}): a torus is at most 2,000,000,000 on a side"
                );
            }
            bounds = Some(Rect::new(left as i64, top as i64, width as u64, height as u64));
            self.stack.push((root, -side / 2, 1 - side / 2));
        }
        self.measurements = Some((bounds, counts));
        Ok(())
    }
}

impl Reader for MacrocellReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        header.placement = Placement::At(0, 0);
        if self.measurements.is_none() {
            if !self.read_tree(header, batch)? {
                self.finish_tree()?;
            }
            return Ok(true);
        }
        let Some((node, left, top)) = self.stack.pop() else { return Ok(false) };
        let node = self.nodes[node];
        for (x, y, state) in node.cells() {
            batch.add_cell(left as i64 + i64::from(x), top as i64 + i64::from(y), state);
        }
        let half = 1i128 << (node.level() - 1);
        for (x, y, child) in node.children() {
            self.stack.push((child, left + i128::from(x) * half, top + i128::from(y) * half));
        }
        Ok(true)
    }

    fn measurements(&self) -> Option<(Option<Rect>, Vec<u64>)> {
        self.measurements.clone()
    }
}
