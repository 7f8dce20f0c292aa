//! A tree at its place on the plane: reading its cells, and making an edited copy.

use teralife_core::{
    Cells, Rect, Result,
    life::{Area, Blend},
};

use crate::tree::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Plane, Tree};

/// A square of the plane, in Golly's coordinates, and the node that fills it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Square {
    pub node: Id,
    pub level: u32,
    pub corner: [i64; 2],
}

/// A root is at least this large, so that its great-grandchildren are nodes or leaves.
pub const LOWEST_ROOT: u32 = LEAF_LEVEL + 3;

impl Square {
    /// The square with (0, 0) in its middle.
    pub fn root(node: Id, level: u32) -> Self {
        Self { node, level, corner: [-1 << (level - 1); 2] }
    }

    pub fn rect(&self) -> Rect {
        Rect::new(self.corner[0], self.corner[1], 1 << self.level, 1 << self.level)
    }

    pub fn is_within(&self, rect: Rect) -> bool {
        rect.intersection(self.rect()) == Some(self.rect())
    }

    pub fn meets(&self, rect: Rect) -> bool {
        rect.intersection(self.rect()).is_some()
    }

    pub fn children(&self, tree: &Tree) -> [Self; 4] {
        let (nodes, level, [x, y]) = (tree.children(self.node), self.level - 1, self.corner);
        let corner = |at: usize| [x + ((at as i64 % 2) << level), y + ((at as i64 / 2) << level)];
        std::array::from_fn(|at| Self { node: nodes[at], level, corner: corner(at) })
    }

    /// The same cells in a root that is twice as wide.
    pub fn widened(&self, tree: &Tree) -> Option<Self> {
        let [nw, ne, sw, se] = tree.children(self.node);
        let children =
            tree.join_all([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]])?;
        Some(Self::root(tree.join(children)?, self.level + 1))
    }

    /// The same cells in the smallest root that holds them.
    pub fn narrowed(mut self, tree: &Tree) -> Option<Self> {
        while self.level > LOWEST_ROOT {
            let mut grandchildren = tree.children(self.node).map(|child| tree.children(child));
            let inner = [0, 1, 2, 3].map(|at| std::mem::take(&mut grandchildren[at][3 - at]));
            if grandchildren != [[EMPTY; 4]; 4] {
                break;
            }
            self = Self::root(tree.join(inner)?, self.level - 1);
        }
        Some(self)
    }

    /// Calls `visit` for each square of this `level` that meets `rect` and is not empty.
    pub fn visit(&self, tree: &Tree, rect: Rect, level: u32, visit: &mut impl FnMut(Self)) {
        if self.node == EMPTY || !self.meets(rect) {
        } else if self.level <= level {
            visit(*self);
        } else {
            self.children(tree).iter().for_each(|child| child.visit(tree, rect, level, visit));
        }
    }

    /// Whether all of its cells lie in `rect`, whose edges are those of leaves.
    pub fn has_cells_only_in(&self, tree: &Tree, rect: Rect) -> bool {
        let do_children =
            || self.children(tree).iter().all(|child| child.has_cells_only_in(tree, rect));
        self.node == EMPTY || self.is_within(rect) || self.meets(rect) && do_children()
    }

    pub fn read(&self, tree: &Tree, rect: Rect) -> Result<Cells> {
        let mut cells =
            Cells::with_bit_planes(rect.width as u32, rect.height as u32, tree.bit_planes)?;
        let mut leaf_cells = empty_leaf(tree)?;
        self.visit(tree, rect, LEAF_LEVEL, &mut |leaf| {
            unpack(tree, leaf.node, &mut leaf_cells);
            let [on_leaf, in_rect] = overlap(leaf.rect(), rect);
            cells.paste((in_rect.x, in_rect.y), &leaf_cells, on_leaf, Blend::Replace);
        });
        Ok(cells)
    }

    /// Its node after `edit`. `scratch` has the size of a leaf.
    pub fn edited(&self, tree: &Tree, edit: &Edit<'_>, scratch: &mut Cells) -> Option<Id> {
        let Edit { rect, cells, blend } = *edit;
        if !self.meets(rect) || cells.is_none() && self.node == EMPTY {
            return Some(self.node);
        } else if cells.is_none() && self.is_within(rect) {
            return Some(EMPTY);
        }
        let [on_square, in_rect] = overlap(self.rect(), rect);
        // Most of a large pattern is empty, and looking at its words is quicker than pasting them.
        let changes_nothing = self.node == EMPTY || blend != Blend::Replace;
        if changes_nothing
            && self.level <= LEAF_LEVEL + 3
            && cells.is_some_and(|cells| is_dead(cells, in_rect))
        {
            return Some(self.node);
        }
        if self.level > LEAF_LEVEL {
            let [a, b, c, d] = self.children(tree).map(|child| child.edited(tree, edit, scratch));
            return tree.join([a?, b?, c?, d?]);
        }
        unpack(tree, self.node, scratch);
        match cells {
            Some(cells) => scratch.paste((on_square.x, on_square.y), cells, in_rect, blend),
            None => on_square.rows().for_each(|y| scratch.fill_run(y, on_square.columns(), 0)),
        }
        let plane = |plane: usize| std::array::from_fn(|y| scratch.line(y as u32, plane)[0]);
        tree.leaf(&(0..tree.bit_planes).map(plane).collect::<Vec<Plane>>())
    }
}

/// Blends `cells` into a rectangle of their size, or with none, clears it.
pub struct Edit<'a> {
    pub rect: Rect,
    pub cells: Option<&'a Cells>,
    pub blend: Blend,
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
    [one, other].map(|rect| Area { x: (x - rect.x) as u32, y: (y - rect.y) as u32, width, height })
}

pub fn empty_leaf(tree: &Tree) -> Result<Cells> {
    Cells::with_bit_planes(LEAF_SIDE as u32, LEAF_SIDE as u32, tree.bit_planes)
}

/// Copies a `leaf` to `cells` of its size.
pub fn unpack(tree: &Tree, leaf: Id, cells: &mut Cells) {
    for plane in 0..tree.bit_planes {
        for (y, row) in (0..).zip(tree.plane(leaf, plane)) {
            cells.line_mut(y, plane)[0] = row;
        }
    }
}
