//! A tree's root, and where its squares lie on the plane.

use super::{Children, EMPTY, Id, IdMap, LEAF_LEVEL, Nodes};
use crate::{Rect, Result, error::bail};

/// A root is at least this large, so that its great-grandchildren are nodes or leaves.
pub const LOWEST_ROOT: u32 = LEAF_LEVEL + 3;
/// The coordinates of a larger root would not fit 64 bits.
pub const HIGHEST_ROOT: u32 = 63;

/// A square of the plane, in Golly's coordinates, and the node that fills it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Square {
    pub node: Id,
    pub level: u32,
    pub corner: [i64; 2],
}

impl Square {
    #[inline]
    pub const fn rect(&self) -> Rect {
        Rect::new(self.corner[0], self.corner[1], 1 << self.level, 1 << self.level)
    }

    #[inline]
    pub fn meets(&self, rect: Rect) -> bool {
        rect.intersection(self.rect()).is_some()
    }

    #[inline]
    pub fn children(&self, nodes: &Nodes) -> [Self; 4] {
        let (children, level, [x, y]) = (nodes.children(self.node), self.level - 1, self.corner);
        let corner = |at: usize| [x + ((at as i64 % 2) << level), y + ((at as i64 / 2) << level)];
        std::array::from_fn(|at| Self { node: children[at], level, corner: corner(at) })
    }
}

/// A node in the middle of the plane. As in Golly, its south-east child starts at (0, 1).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Root {
    pub node: Id,
    pub level: u32,
}

impl Root {
    pub const EMPTY: Self = Self { node: EMPTY, level: LOWEST_ROOT };

    /// Its level must be at most [`HIGHEST_ROOT`].
    pub const fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { node: self.node, level: self.level, corner: [-half, 1 - half] }
    }

    /// The same cells in a root of at least this `level`.
    pub fn widened(mut self, level: u32, nodes: &mut Nodes) -> Result<Self> {
        while self.level < level {
            let mut children = nodes.children(self.node);
            for (at, child) in children.iter_mut().enumerate() {
                *child = nodes.join(inmost(*child, at))?;
            }
            self = Self { node: nodes.join(children)?, level: self.level + 1 };
        }
        Ok(self)
    }

    /// The same cells in a root that covers `rect`, or as much of it as is within reach.
    pub(super) fn covering(mut self, rect: Rect, nodes: &mut Nodes) -> Result<Self> {
        while self.level < HIGHEST_ROOT && !self.square().rect().contains(rect) {
            self = self.widened(self.level + 1, nodes)?;
        }
        Ok(self)
    }

    /// The same cells in the smallest root that holds them. It fails if they are beyond the highest root.
    pub fn narrowed(mut self, nodes: &mut Nodes) -> Result<Self> {
        while self.level > LOWEST_ROOT {
            let mut grandchildren = nodes.children(self.node).map(|child| nodes.children(child));
            let inner = [0, 1, 2, 3].map(|at| std::mem::take(&mut grandchildren[at][3 - at]));
            if grandchildren != [[EMPTY; 4]; 4] {
                break;
            }
            self = Self { node: nodes.join(inner)?, level: self.level - 1 };
        }
        if self.level > HIGHEST_ROOT {
            bail!(Size, "the pattern reaches the end of the plane, 2^62 cells from (0, 0)");
        }
        Ok(self)
    }
}

/// The children of quarter `at` of a square, if all that it has is a `child` next to the square's middle.
pub(crate) fn inmost(child: Id, at: usize) -> Children {
    std::array::from_fn(|place| if place == 3 - at { child } else { EMPTY })
}

/// The cells of the plane. Its root is always [narrowed](Root::narrowed), so equal cells have equal trees.
pub struct Quadtree {
    pub nodes: Nodes,
    pub root: Root,
}

impl Quadtree {
    /// An empty plane. It may take `budget` bytes, or else half of the memory that is free.
    pub fn new(bit_planes: usize, budget: Option<u64>) -> Self {
        Self { nodes: Nodes::new(bit_planes, budget), root: Root::EMPTY }
    }

    /// Works out a value for each distinct node or leaf that is not empty, children first, and returns
    /// the root's. `value` gets a node, its level and its children's values. Empty space has the default.
    pub fn fold<T: Copy + Default>(
        &self,
        mut value: impl FnMut(Id, u32, [T; 4]) -> Result<T>,
    ) -> Result<T> {
        fn below<T: Copy + Default>(
            nodes: &Nodes,
            (node, level): (Id, u32),
            known: &mut IdMap<Id, T>,
            value: &mut impl FnMut(Id, u32, [T; 4]) -> Result<T>,
        ) -> Result<T> {
            if let Some(&found) = known.get(&node) {
                return Ok(found);
            }
            let mut values = [T::default(); 4];
            if level > LEAF_LEVEL {
                let children = nodes.children(node);
                children.iter().for_each(|&child| nodes.prefetch(child, level - 1));
                for (place, child) in values.iter_mut().zip(children) {
                    if child != EMPTY {
                        *place = below(nodes, (child, level - 1), known, value)?;
                    }
                }
            }
            let found = value(node, level, values)?;
            known.insert(node, found);
            Ok(found)
        }
        let mut known = IdMap::from_iter([(EMPTY, T::default())]);
        below(&self.nodes, (self.root.node, self.root.level), &mut known, &mut value)
    }
}
