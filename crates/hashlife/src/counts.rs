//! Counts cells in a time that follows the nodes, by remembering the counts of each.

use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
};

use teralife_core::{Rect, Size, life::low_bits};
use teralife_engine::{MOST_KINDS, Patch, Resolution};

use crate::{
    cells::Square,
    table::hash,
    tree::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Plane, Tree},
};

pub type Counts = [u64; MOST_KINDS];

/// Ids are not chosen by a user, so they need no hash that resists attack.
#[derive(Default)]
pub struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash(bytes.iter().map(|&byte| byte.into()).chain([self.0]));
    }

    fn write_u32(&mut self, id: Id) {
        self.0 = self.0 << 32 | u64::from(id);
    }

    fn finish(&self) -> u64 {
        hash([self.0])
    }
}

type IdMap<Key, Value> = HashMap<Key, Value, BuildHasherDefault<IdHasher>>;

/// Which cells of a tree are counted. Some kinds compare it with another generation.
#[derive(Clone, Copy)]
pub enum Kinds {
    /// This state and the next three.
    StatesFrom(usize),
    /// So many kinds, as [`Resolution::kinds`] has them.
    Shades(usize),
    /// The occupied cells, and those of them that differ in the other generation.
    Changing,
    /// The occupied cells that are dead in the other generation.
    Born,
}

pub struct Counter<'a> {
    tree: &'a Tree,
    kinds: Kinds,
    known: IdMap<(Id, Id), Counts>,
}

impl<'a> Counter<'a> {
    pub fn new(tree: &'a Tree, kinds: Kinds) -> Self {
        Self { tree, kinds, known: IdMap::default() }
    }

    /// The cells of each kind in a `leaf`, given the `other` generation's.
    fn masks(&self, leaf: Id, other: Id) -> [Plane; MOST_KINDS] {
        let (mut occupied, mut differing, mut others) =
            ([0; LEAF_SIDE], [0; LEAF_SIDE], [0; LEAF_SIDE]);
        let first = if let Kinds::StatesFrom(first) = self.kinds { first } else { 1 };
        let mut masks = [[u32::MAX; LEAF_SIDE]; MOST_KINDS];
        for plane in 0..self.tree.bit_planes {
            let (own, other) = (self.tree.plane(leaf, plane), self.tree.plane(other, plane));
            for y in 0..LEAF_SIDE {
                occupied[y] |= own[y];
                others[y] |= other[y];
                differing[y] |= own[y] ^ other[y];
            }
            for (state, mask) in (first..).zip(&mut masks) {
                let flip = if state >> plane & 1 == 1 { 0 } else { u32::MAX };
                let exists = if state >> self.tree.bit_planes == 0 { u32::MAX } else { 0 };
                (0..LEAF_SIDE).for_each(|y| mask[y] &= (own[y] ^ flip) & exists);
            }
        }
        let among_occupied =
            |row: &dyn Fn(usize) -> u32| std::array::from_fn(|y| occupied[y] & row(y));
        match self.kinds {
            Kinds::StatesFrom(_) => {}
            Kinds::Shades(kinds) => {
                let earlier =
                    |y: usize| masks[..kinds - 1].iter().fold(0, |any, mask| any | mask[y]);
                masks[kinds - 1] = among_occupied(&|y| !earlier(y));
            }
            Kinds::Changing => {
                masks[..2].copy_from_slice(&[occupied, among_occupied(&|y| differing[y])])
            }
            Kinds::Born => masks[0] = among_occupied(&|y| !others[y]),
        }
        masks
    }

    /// The counts of a whole `node`. `other` is the same square in the other generation.
    pub fn total(&mut self, node: Id, other: Id, level: u32) -> Counts {
        if node == EMPTY {
            return Counts::default();
        } else if let Some(&counts) = self.known.get(&(node, other)) {
            return counts;
        }
        let counts = if level == LEAF_LEVEL {
            self.masks(node, other)
                .map(|mask| mask.iter().map(|row| u64::from(row.count_ones())).sum())
        } else {
            let pairs = self.tree.children(node).into_iter().zip(self.tree.children(other));
            let mut sum = Counts::default();
            for (child, other) in pairs {
                let counts = self.total(child, other, level - 1);
                sum = std::array::from_fn(|kind| sum[kind] + counts[kind]);
            }
            sum
        };
        self.known.insert((node, other), counts);
        counts
    }

    /// Counts the cells of `square` in the rows of `rect`, and hands the counts to `add` in parts. Each
    /// part comes with its top-left cell on the plane, and lies within one texel of this `level`.
    pub fn by_texel(
        &mut self,
        (square, other): (Square, Id),
        rect: Rect,
        level: u32,
        add: &mut impl FnMut((u32, u32), Counts),
    ) {
        if square.node == EMPTY || !square.meets(rect) {
            return;
        }
        let is_inside = square.is_within(rect);
        let (x, y) = Size::PLANE.locate(square.corner[0], square.corner[1]);
        let is_in_one_texel =
            |first: u32| (first ^ (first + ((1u64 << square.level) - 1) as u32)) >> level == 0;
        if is_inside && is_in_one_texel(x) && is_in_one_texel(y) {
            add((x, y), self.total(square.node, other, square.level));
        } else if square.level > LEAF_LEVEL {
            for pair in square.children(self.tree).into_iter().zip(self.tree.children(other)) {
                self.by_texel(pair, rect, level, add);
            }
        } else {
            let (masks, run) = (self.masks(square.node, other), 1u32 << level.min(LEAF_LEVEL));
            let is_wanted = |down: &u32| {
                (rect.y..rect.end()[1]).contains(&(square.corner[1] + i64::from(*down)))
            };
            for down in (0..LEAF_SIDE as u32).filter(is_wanted) {
                for across in (0..LEAF_SIDE as u32).step_by(run as usize) {
                    let count = |mask: &Plane| {
                        (mask[down as usize] >> across & low_bits(run)).count_ones().into()
                    };
                    add((x + across, y + down), masks.each_ref().map(count));
                }
            }
        }
    }

    /// Adds the cells of `square` in `rect` to a `patch` that covers it.
    pub fn add_to(
        &mut self,
        patch: &mut Patch,
        pair: (Square, Id),
        rect: Rect,
        resolution: Resolution,
    ) {
        let (Resolution { level, kinds }, texels) = (resolution, patch.texels);
        self.by_texel(pair, rect, level, &mut |(x, y), counts| {
            let (column, row) = ((x >> level).wrapping_sub(texels.x), (y >> level) - texels.y);
            if column < texels.width {
                let first = (row as usize * texels.width as usize + column as usize) * kinds;
                for (sum, count) in patch.counts[first..][..kinds].iter_mut().zip(counts) {
                    *sum = sum.saturating_add(count.try_into().unwrap_or(u32::MAX));
                }
            }
        });
    }
}

/// The number of squares of this `level` in `square` that are not empty.
pub fn occupied_squares(tree: &Tree, square: Square, level: u32) -> u64 {
    fn count(tree: &Tree, node: Id, depth: u32, known: &mut IdMap<Id, u64>) -> u64 {
        if node == EMPTY || depth == 0 {
            return u64::from(node != EMPTY);
        } else if let Some(&squares) = known.get(&node) {
            return squares;
        }
        let squares = tree
            .children(node)
            .into_iter()
            .map(|child| count(tree, child, depth - 1, known))
            .fold(0, u64::saturating_add);
        known.insert(node, squares);
        squares
    }
    count(tree, square.node, square.level - level, &mut IdMap::default())
}
