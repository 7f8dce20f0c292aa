//! Reads and checks the file's nodes, and makes a [`Quadtree`] of them.

use super::{MARK, ROOT_LEVEL};
use crate::{
    Result,
    error::bail,
    format::{
        Batch, Header, Placement, Reader, second_pattern,
        text::{Text, describe_byte, generation, is_wrapper_line, starts_with},
    },
    memory,
    tree::{EMPTY, LEAF_LEVEL, LEAF_SIDE, LOWEST_ROOT, Plane, Quadtree, Root, inmost},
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
    tree: Option<Quadtree>,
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
        let mut words = line.split_whitespace().map(|number| number.parse::<u32>().ok());
        let numbers: [_; 6] = std::array::from_fn(|_| words.next());
        let ([Some(level @ 1..=HIGHEST_LEVEL), Some(a), Some(b), Some(c), Some(d), _], None) =
            (numbers.map(Option::flatten), numbers[5])
        else {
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
            ("#R", rule) => header.set_rule(rule, self.text.line - 1)?,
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

    /// Fails if a node is below no other. A file that lost its end still has a last node, but that is no
    /// longer above all the others.
    fn check_strays(&self) -> Result<()> {
        let mut is_used = vec![false; self.nodes.len()];
        for node in &self.nodes {
            if let Node::Quarters(2.., children) = node {
                children.iter().for_each(|&child| is_used[child as usize] = true);
            }
        }
        let is_stray = |&index: &usize| !is_used[index] && !self.nodes[index].is_empty();
        if let Some(stray) = (1..self.nodes.len() - 1).find(is_stray) {
            bail!(
                Format,
                "node {stray} is not part of the last node's tree: the file may be cut short"
            );
        }
        Ok(())
    }

    /// Draws a node into the bit `planes` of a leaf, with its top-left cell at (`x`, `y`).
    fn paint(&self, node: Node, (x, y): (usize, usize), planes: &mut [Plane]) {
        match node {
            Node::Picture(rows) => {
                planes[0][y..]
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(to, row)| *to |= u32::from(row) << x);
            }
            Node::Quarters(level, numbers) => {
                for (at, number) in (0..4).zip(numbers).filter(|quarter| quarter.1 != 0) {
                    let (x, y) = (x + ((at % 2) << (level - 1)), y + ((at / 2) << (level - 1)));
                    if level > 1 {
                        self.paint(self.nodes[number as usize], (x, y), planes);
                        continue;
                    }
                    for (plane, rows) in planes.iter_mut().enumerate() {
                        rows[y] |= (number >> plane & 1) << x;
                    }
                }
            }
        }
    }

    fn build_tree(&mut self, highest_state: u8) -> Result<Quadtree> {
        while let Some(&Node::Quarters(level, children)) = self.nodes.last()
            && u32::from(level) < LOWEST_ROOT
        {
            let first = self.nodes.len() as u32;
            self.nodes.extend((0..4).map(|at| Node::Quarters(level, inmost(children[at], at))));
            self.nodes.push(Node::Quarters(level + 1, [0, 1, 2, 3].map(|at| first + at)));
        }
        let bit_planes = highest_state.max(1).ilog2() as usize + 1;
        let (mut tree, mut ids) = (Quadtree::new(bit_planes, None), vec![EMPTY; self.nodes.len()]);
        let mut planes = vec![[0; LEAF_SIDE]; bit_planes];
        for (index, &node) in self.nodes.iter().enumerate() {
            let (Node::Quarters(_, children), level @ LEAF_LEVEL..) = (node, node.level()) else {
                continue;
            };
            ids[index] = if level == LEAF_LEVEL {
                planes.fill([0; LEAF_SIDE]);
                self.paint(node, (0, 0), &mut planes);
                tree.nodes.leaf(&planes)?
            } else {
                tree.nodes.join(children.map(|child| ids[child as usize]))?
            };
            tree.root = Root { node: ids[index], level };
        }
        tree.root = tree.root.narrowed(&mut tree.nodes)?;
        Ok(tree)
    }
}

impl Reader for MacrocellReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        header.placement = Placement::At(0, 0);
        if self.read_tree(header, batch)? {
            return Ok(true);
        }
        self.check_strays()?;
        if self.seems_cut_short() {
            bail!(
                Format,
                "the file is cut short: a whole one ends with the root of its tree, and a line end"
            );
        }
        self.tree = Some(self.build_tree(batch.highest.0)?);
        Ok(false)
    }

    fn take_tree(&mut self) -> Option<Quadtree> {
        self.tree.take()
    }
}
