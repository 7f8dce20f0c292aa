//! Reads and edits rectangles of a tree. Reading and writing take time for each leaf that has cells.

use std::collections::HashMap;

use super::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree, Root, Square};
use crate::{
    Cells, Rect, Result,
    life::{Area, Blend},
};

impl Square {
    /// Its node with the cells of `rect` dead. Along the edges of `rect`, equal nodes are cut in the same
    /// way, so the results are `known` by the node and the cut.
    fn cleared(
        &self,
        nodes: &mut Nodes,
        rect: Rect,
        known: &mut HashMap<(Id, Rect), Id>,
    ) -> Result<Id> {
        let Some(part) = rect.intersection(self.rect()).filter(|_| self.node != EMPTY) else {
            return Ok(self.node);
        };
        let cut = part.moved(self.corner.map(|at| -at));
        if part == self.rect() {
            return Ok(EMPTY);
        } else if let Some(&node) = known.get(&(self.node, cut)) {
            return Ok(node);
        }
        let node = if self.level > LEAF_LEVEL {
            let [a, b, c, d] = self.children(nodes).map(|child| child.cleared(nodes, rect, known));
            nodes.join([a?, b?, c?, d?])?
        } else {
            let (mut cells, [dead, _]) = (nodes.empty_leaf()?, overlap(self.rect(), rect));
            nodes.unpack(self.node, &mut cells);
            dead.rows().for_each(|y| cells.fill_run(y, dead.columns(), 0));
            nodes.pack(&cells)?
        };
        known.insert((self.node, cut), node);
        Ok(node)
    }

    /// Its node after `cells` have been blended into `rect`. `scratch` has the shape of a leaf.
    fn written(
        &self,
        nodes: &mut Nodes,
        edit: (Rect, &Cells, Blend),
        scratch: &mut Cells,
    ) -> Result<Id> {
        let (rect, cells, blend) = edit;
        if !self.meets(rect) {
            return Ok(self.node);
        }
        // Most of a large pattern is empty, and looking at its words is quicker than pasting them.
        let changes_nothing = self.node == EMPTY || blend != Blend::Replace;
        if changes_nothing
            && self.level <= LEAF_LEVEL + 3
            && is_dead(cells, overlap(self.rect(), rect)[1])
        {
            return Ok(self.node);
        }
        if self.level > LEAF_LEVEL {
            let [a, b, c, d] =
                self.children(nodes).map(|child| child.written(nodes, edit, scratch));
            return nodes.join([a?, b?, c?, d?]);
        }
        let [on_leaf, in_rect] = overlap(self.rect(), rect);
        nodes.unpack(self.node, scratch);
        scratch.paste((on_leaf.x, on_leaf.y), cells, in_rect, blend);
        nodes.pack(scratch)
    }
}

impl Nodes {
    /// Dead cells in the shape of a leaf.
    pub fn empty_leaf(&self) -> Result<Cells> {
        Cells::with_bit_planes(LEAF_SIDE as u32, LEAF_SIDE as u32, self.bit_planes)
    }

    /// Copies a `leaf` to `cells` of its shape.
    pub fn unpack(&self, leaf: Id, cells: &mut Cells) {
        for plane in 0..self.bit_planes {
            let words = cells.words_mut()[plane..].iter_mut().step_by(self.bit_planes);
            words.zip(self.plane(leaf, plane)).for_each(|(word, row)| *word = row);
        }
    }

    /// The leaf that has these `cells`, which are of its shape.
    pub fn pack(&mut self, cells: &Cells) -> Result<Id> {
        let mut planes = [[0; LEAF_SIDE]; 8];
        for (plane, rows) in planes[..self.bit_planes].iter_mut().enumerate() {
            *rows = std::array::from_fn(|y| cells.words()[y * self.bit_planes + plane]);
        }
        self.leaf(&planes[..self.bit_planes])
    }
}

impl Quadtree {
    /// Each square of this `level` that meets `rect` and is not empty.
    pub fn squares(&self, rect: Rect, level: u32) -> impl Iterator<Item = Square> {
        let is_wanted = move |square: &Square| square.node != EMPTY && square.meets(rect);
        let mut stack = Vec::from_iter(Some(self.root.square()).filter(is_wanted));
        std::iter::from_fn(move || {
            loop {
                let square = stack.pop()?;
                if square.level <= level {
                    return Some(square);
                }
                stack.extend(square.children(&self.nodes).into_iter().rev().filter(is_wanted));
            }
        })
    }

    /// The cells of `rect`, whose sides fit 32 bits.
    pub fn read(&self, rect: Rect) -> Result<Cells> {
        let mut cells =
            Cells::with_bit_planes(rect.width as u32, rect.height as u32, self.nodes.bit_planes)?;
        let mut leaf_cells = self.nodes.empty_leaf()?;
        for leaf in self.squares(rect, LEAF_LEVEL) {
            self.nodes.unpack(leaf.node, &mut leaf_cells);
            let [on_leaf, in_rect] = overlap(leaf.rect(), rect);
            cells.paste((in_rect.x, in_rect.y), &leaf_cells, on_leaf, Blend::Replace);
        }
        Ok(cells)
    }

    /// Blends in `cells`, with their top-left one at (`x`, `y`). After an error, nothing has changed.
    pub fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        let (mut scratch, nodes) = (self.nodes.empty_leaf()?, &mut self.nodes);
        let root = self.root.covering(rect, nodes)?;
        let node = root.square().written(nodes, (rect, cells, blend), &mut scratch)?;
        self.root = Root { node, ..root }.narrowed(nodes)?;
        Ok(())
    }

    /// Kills the cells of `rect`. After an error, nothing has changed.
    pub fn clear(&mut self, rect: Rect) -> Result<()> {
        let node = self.root.square().cleared(&mut self.nodes, rect, &mut HashMap::new())?;
        self.root = Root { node, ..self.root }.narrowed(&mut self.nodes)?;
        Ok(())
    }
}

/// Whether the words of `cells` that hold `area` are all zero.
fn is_dead(cells: &Cells, area: Area) -> bool {
    let words = area.x as usize / 32..area.columns().end.div_ceil(32) as usize;
    let is_line_dead = |y, plane| cells.line(y, plane)[words.clone()].iter().all(|&word| word == 0);
    area.rows().all(|y| (0..cells.bit_planes()).all(|plane| is_line_dead(y, plane)))
}

/// The part that two rectangles share, counted from the top-left cell of each.
fn overlap(one: Rect, other: Rect) -> [Area; 2] {
    let Rect { x, y, width, height } =
        one.intersection(other).unwrap_or(Rect { width: 0, height: 0, ..one });
    let (width, height) = (width as u32, height as u32);
    let within = |rect: Rect| Area {
        x: x.abs_diff(rect.x) as u32,
        y: y.abs_diff(rect.y) as u32,
        width,
        height,
    };
    [one, other].map(within)
}
