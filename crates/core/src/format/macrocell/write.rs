//! Writes a tree. If the cells come as rows, it builds the tree on the way, and holds only one
//! unfinished row of nodes at each level.

use std::{collections::BTreeMap, io::Write};

use super::{MARK, ROOT_LEVEL};
use crate::{
    Cells, Rect, Result,
    format::{Contents, Encoder, Strip},
    tree::{IdMap, LEAF_LEVEL, Quadtree},
};

/// At most this many nodes are remembered for reuse. A forgotten one is only written again.
const MOST_REMEMBERED_NODES: usize = 1 << 20;

/// A row of nodes that are still getting children, by column. A picture's cells are its first entry.
#[derive(Default)]
struct Row {
    number: u64,
    nodes: BTreeMap<u64, [u64; 4]>,
}

pub(in crate::format) struct MacrocellEncoder {
    /// It is 3 where the leaves are pictures, and 1 where they are nodes of four states.
    leaf_level: usize,
    /// The unfinished row of each level, up to the root's.
    rows: Vec<Row>,
    written: IdMap<(usize, [u64; 4]), u64>,
    count: u64,
    /// The rectangle's top-left cell, counted from the root's top-left cell.
    left: u64,
    top: u64,
}

impl MacrocellEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        let [right, bottom] = rect.end();
        let reach = [-rect.x, right, 1 - rect.y, bottom - 1].into_iter().fold(8, i64::max);
        let half = (reach as u64).next_power_of_two();
        let root_level = half.ilog2() + 1;
        writeln!(out, "{MARK} (teralife {}) {ROOT_LEVEL}{root_level}", env!("CARGO_PKG_VERSION"))?;
        writeln!(out, "#R {}\n#G {}", contents.rule_on_surface(), contents.generation)?;
        contents.notes.write_tagged(out)?;
        Ok(Self {
            leaf_level: if contents.rule.states() == 2 { 3 } else { 1 },
            rows: (0..=root_level).map(|_| Row::default()).collect(),
            written: IdMap::default(),
            count: 0,
            left: half.wrapping_add_signed(rect.x),
            top: half.wrapping_add_signed(rect.y - 1),
        })
    }

    /// The unfinished node in column `x` and row `y` of the nodes at `level`.
    fn node(&mut self, level: usize, x: u64, y: u64, out: &mut Vec<u8>) -> Result<&mut [u64; 4]> {
        if self.rows[level].number != y {
            self.flush(level, out)?;
            self.rows[level].number = y;
        }
        Ok(self.rows[level].nodes.entry(x).or_default())
    }

    /// Writes a level's row of nodes, and hands them to their parents.
    fn flush(&mut self, level: usize, out: &mut Vec<u8>) -> Result<()> {
        let row = self.rows[level].number;
        for (column, node) in std::mem::take(&mut self.rows[level].nodes) {
            let number = self.number_of(level, node, out)?;
            if level + 1 < self.rows.len() {
                self.node(level + 1, column / 2, row / 2, out)?
                    [(row % 2 * 2 + column % 2) as usize] = number;
            }
        }
        Ok(())
    }

    /// The number of a node, which is written now unless it has been.
    fn number_of(&mut self, level: usize, node: [u64; 4], out: &mut Vec<u8>) -> Result<u64> {
        if node == [0; 4] {
            return Ok(0);
        } else if self.written.len() >= MOST_REMEMBERED_NODES {
            self.written.clear();
        }
        let number = *self.written.entry((level, node)).or_insert(self.count + 1);
        if number > self.count {
            self.count = number;
            self.write_node(level, node, out)?;
        }
        Ok(number)
    }

    /// The same for the square of this `level` that starts at (`x`, `y`) in the `cells` of a leaf.
    fn number_in_leaf(
        &mut self,
        cells: &Cells,
        (x, y, level): (u32, u32, usize),
        out: &mut Vec<u8>,
    ) -> Result<u64> {
        let mut node = [0; 4];
        if (level, self.leaf_level) == (3, 3) {
            let rows = std::array::from_fn(|down| cells.bits(x, y + down as u32, 8) as u8);
            node[0] = u64::from_le_bytes(rows);
        } else {
            for (at, number) in (0..).zip(&mut node) {
                let (x, y) = (x + ((at % 2) << (level - 1)), y + ((at / 2) << (level - 1)));
                *number = match level {
                    1 => cells.get(x, y).into(),
                    _ => self.number_in_leaf(cells, (x, y, level - 1), out)?,
                };
            }
        }
        self.number_of(level, node, out)
    }

    /// Writes a whole file of a `tree` that has cells.
    pub fn write_tree(
        contents: &Contents,
        tree: &Quadtree,
        out: &mut (impl Write + ?Sized),
    ) -> Result<()> {
        let (mut bytes, mut cells) = (Vec::new(), tree.nodes.empty_leaf()?);
        let mut encoder = Self::new(contents, tree.root.square().rect(), &mut bytes)?;
        tree.fold(|node, level, children| {
            let number = if level == LEAF_LEVEL {
                tree.nodes.unpack(node, &mut cells);
                encoder.number_in_leaf(&cells, (0, 0, level as usize), &mut bytes)?
            } else {
                encoder.number_of(level as usize, children, &mut bytes)?
            };
            if bytes.len() > 1 << 16 {
                out.write_all(&std::mem::take(&mut bytes))?;
            }
            Ok(number)
        })?;
        Ok(out.write_all(&bytes)?)
    }

    fn write_node(&self, level: usize, [a, b, c, d]: [u64; 4], out: &mut Vec<u8>) -> Result<()> {
        if (level, self.leaf_level) != (3, 3) {
            return Ok(writeln!(out, "{level} {a} {b} {c} {d}")?);
        }
        for row in &a.to_le_bytes()[..=a.ilog2() as usize / 8] {
            let symbol = |x: u32| if row >> x & 1 == 1 { b'*' } else { b'.' };
            out.extend((0..8 - row.leading_zeros()).map(symbol));
            out.push(b'$');
        }
        out.push(b'\n');
        Ok(())
    }
}

impl Encoder for MacrocellEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        strip.visit_runs(|row, run, state| {
            let y = self.top + u64::from(row);
            let mut x = self.left + u64::from(run.start);
            let end = self.left + u64::from(run.end);
            while x < end {
                if self.leaf_level == 3 {
                    let count = (end - x).min(8 - x % 8);
                    self.node(3, x / 8, y / 8, out)?[0] |=
                        ((1 << count) - 1) << (y % 8 * 8 + x % 8);
                    x += count;
                } else {
                    self.node(1, x / 2, y / 2, out)?[(y % 2 * 2 + x % 2) as usize] = state.into();
                    x += 1;
                }
            }
            Ok(())
        })
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        (self.leaf_level..self.rows.len()).try_for_each(|level| self.flush(level, out))?;
        if self.count == 0 {
            self.write_node(self.rows.len() - 1, [0; 4], out)?;
        }
        Ok(())
    }
}
