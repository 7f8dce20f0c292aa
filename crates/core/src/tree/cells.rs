//! Reads and edits rectangles of a tree. That takes time for each leaf in them that has cells.

use super::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree, Root, Square};
use crate::{
    Cells, Rect, Result,
    life::{Area, Blend},
};

/// Blends `cells` into a rectangle of their size, or with none, clears it.
pub struct Edit<'a> {
    pub rect: Rect,
    pub cells: Option<&'a Cells>,
    pub blend: Blend,
}

impl Square {
    /// Its node after `edit`. `scratch` has the size of a leaf.
    fn edited(&self, nodes: &mut Nodes, edit: &Edit<'_>, scratch: &mut Cells) -> Result<Id> {
        let Edit { rect, cells, blend } = *edit;
        if !self.meets(rect) || cells.is_none() && self.node == EMPTY {
            return Ok(self.node);
        } else if cells.is_none() && rect.contains(self.rect()) {
            return Ok(EMPTY);
        }
        // Most of a large pattern is empty, and looking at its words is quicker than pasting them.
        let changes_nothing = self.node == EMPTY || blend != Blend::Replace;
        if changes_nothing
            && self.level <= LEAF_LEVEL + 3
            && cells.is_some_and(|cells| is_dead(cells, overlap(self.rect(), rect)[1]))
        {
            return Ok(self.node);
        }
        if self.level > LEAF_LEVEL {
            let [a, b, c, d] = self.children(nodes).map(|child| child.edited(nodes, edit, scratch));
            return nodes.join([a?, b?, c?, d?]);
        }
        let [on_leaf, in_rect] = overlap(self.rect(), rect);
        nodes.unpack(self.node, scratch);
        match cells {
            Some(cells) => scratch.paste((on_leaf.x, on_leaf.y), cells, in_rect, blend),
            None => on_leaf.rows().for_each(|y| scratch.fill_run(y, on_leaf.columns(), 0)),
        }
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

    /// After an error, the cells are as they were.
    pub fn edit(&mut self, edit: &Edit<'_>) -> Result<()> {
        let (mut scratch, nodes) = (self.nodes.empty_leaf()?, &mut self.nodes);
        let root =
            if edit.cells.is_some() { self.root.covering(edit.rect, nodes)? } else { self.root };
        let node = root.square().edited(nodes, edit, &mut scratch)?;
        self.root = Root { node, ..root }.narrowed(nodes)?;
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
