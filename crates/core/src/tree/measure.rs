//! Measures a tree: its populations, its bounds and its checksum.

use super::{EMPTY, Id, IdMap, LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree, table::hash};
use crate::{Checksum, Rect, Result, Size, error::bail, life::WordSum, vectors};

/// How much of the plane a tree's cells take.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: Option<Rect>,
    /// The squares of a leaf's size that have cells, and how many of those are distinct.
    pub leaves: u128,
    distinct_leaves: u128,
}

impl Extent {
    /// Whether all the cells are where a grid could hold them.
    pub fn fits_grid(&self) -> bool {
        self.bounds.is_none_or(|bounds| Size::PLANE.rect().contains(bounds))
    }

    /// Whether the cells are so few that they may as well be saved as any other engine saves them.
    pub fn is_small(&self) -> bool {
        self.fits_grid() && self.leaves <= 1 << 14
    }

    /// Whether visiting every cell would take too long, or cannot be done with a grid's coordinates.
    pub fn is_huge(&self) -> bool {
        !self.fits_grid() || self.leaves > (1 << 22) + 64 * self.distinct_leaves
    }
}

impl Nodes {
    /// Lays the first of a `pair` of nodes over the second, and goes down from their `level` to the
    /// `lowest`. Gives each distinct pair that differs there, with how often it occurs. Returns `None` if
    /// a level has more than `most` such pairs.
    pub fn differences(
        &self,
        pair: (Id, Id),
        (level, lowest): (u32, u32),
        most: usize,
    ) -> Option<IdMap<(Id, Id), u128>> {
        let mut pairs = IdMap::from_iter((pair.0 != pair.1).then_some((pair, 1)));
        for _ in lowest..level {
            let mut below = IdMap::with_capacity_and_hasher(pairs.len(), Default::default());
            for ((one, other), uses) in pairs {
                let children = self.children(one).into_iter().zip(self.children(other));
                for pair in children.filter(|(one, other)| one != other) {
                    *below.entry(pair).or_default() += uses;
                }
            }
            pairs = Some(below).filter(|below| below.len() <= most)?;
        }
        Some(pairs)
    }
}

impl Quadtree {
    /// Each distinct square of this `level` that has cells, with how often it occurs.
    fn uses(&self, level: u32) -> impl ExactSizeIterator<Item = (Id, u128)> + use<> {
        let levels = (self.root.level, level);
        let pairs = self.nodes.differences((self.root.node, EMPTY), levels, usize::MAX);
        pairs.unwrap_or_default().into_iter().map(|((node, _), uses)| (node, uses))
    }

    /// The number of squares of this `level` that have cells.
    pub fn occupied_squares(&self, level: u32) -> u128 {
        self.uses(level).map(|(_, uses)| uses).sum()
    }

    /// The number of cells in each state that its bit planes can hold. The entry for state 0 is 0.
    pub fn counts(&self) -> Result<Vec<u128>> {
        let mut counts = vec![0; 1 << self.nodes.bit_planes];
        let mut cells = self.nodes.empty_leaf()?;
        for (leaf, uses) in self.uses(LEAF_LEVEL) {
            self.nodes.unpack(leaf, &mut cells);
            if self.nodes.bit_planes == 1 {
                counts[1] += uses * u128::from(cells.population());
                continue;
            }
            for (run, state) in (0..cells.height()).flat_map(|y| cells.runs(y)) {
                counts[usize::from(state)] += uses * run.len() as u128;
            }
        }
        Ok(counts)
    }

    /// The distance from one side of the root to its nearest cell. Only the nodes along the nearest
    /// occupied row or column are followed down, each once.
    fn margin(&self, axis: usize, is_far_side: bool) -> u64 {
        let (mut frontier, mut margin) = (vec![self.root.node], 0);
        for level in (LEAF_LEVEL..self.root.level).rev() {
            let mut halves = [Vec::new(), Vec::new()];
            for (at, child) in
                frontier.iter().flat_map(|&node| (0..).zip(self.nodes.children(node)))
            {
                let half = (at >> axis & 1) ^ usize::from(is_far_side);
                halves[half].extend((child != EMPTY).then_some(child));
            }
            let half = usize::from(halves[0].is_empty());
            margin += (half as u64) << level;
            frontier = std::mem::take(&mut halves[half]);
            frontier.sort_unstable();
            frontier.dedup();
        }
        let rows = frontier.iter().flat_map(|&leaf| (0..).zip(self.nodes.occupied(leaf)));
        let bits = |(y, row): (u32, u32)| if axis == 0 { row } else { u32::from(row != 0) << y };
        let used = rows.map(bits).fold(0, |any, bits| any | bits);
        margin + u64::from(if is_far_side { used.leading_zeros() } else { used.trailing_zeros() })
    }

    /// The smallest rectangle that holds the cells.
    pub fn bounds(&self) -> Option<Rect> {
        let whole = (self.root.node != EMPTY).then(|| self.root.square().rect())?;
        let [[left, right], [top, bottom]] =
            [0, 1].map(|axis| [false, true].map(|is_far_side| self.margin(axis, is_far_side)));
        let (width, height) = (whole.width - left - right, whole.height - top - bottom);
        Some(Rect { width, height, ..whole }.moved([left as i64, top as i64]))
    }

    pub fn extent(&self) -> Extent {
        let uses = self.uses(LEAF_LEVEL);
        let distinct_leaves = uses.len() as u128;
        Extent { bounds: self.bounds(), leaves: uses.map(|(_, uses)| uses).sum(), distinct_leaves }
    }

    /// The sum from which the checksum is made. That depends on the place of every cell, so it takes time
    /// for each leaf, and fails if the tree [is huge](Extent::is_huge).
    pub fn word_sum(&self) -> Result<WordSum> {
        if self.extent().is_huge() {
            bail!(Size, "the pattern has no checksum: its cells are too many, or too far away");
        }
        let (mut sum, origin) = (WordSum::default(), Size::PLANE.rect());
        for plane in 0..self.nodes.bit_planes {
            let mut leaves = self.squares(Size::TREE_REACH, LEAF_LEVEL).peekable();
            // SIMD needs a long run of words, and most of those in a leaf are zero.
            let [mut columns, mut rows, mut words] = [[0; 64 * LEAF_SIDE]; 3];
            while leaves.peek().is_some() {
                let mut count = 0;
                for leaf in leaves.by_ref().take(words.len() / LEAF_SIDE) {
                    let column = (leaf.corner[0] - origin.x) as u32 / 32;
                    for (y, word) in
                        (leaf.corner[1] - origin.y..).zip(self.nodes.plane(leaf.node, plane))
                    {
                        (columns[count], rows[count], words[count]) = (column, y as u32, word);
                        count += usize::from(word != 0);
                    }
                }
                let placed = columns.iter().zip(&rows).zip(&words[..count]);
                let placed = placed.map(|((&column, &row), &word)| ([column, row], word));
                sum = sum.plus(vectors::widest(
                    0,
                    #[inline(always)]
                    || WordSum::of_words(placed, plane),
                ));
            }
        }
        Ok(sum)
    }

    /// Tells these cells from any others: by their checksum if they have one, or else by their nodes.
    pub fn fingerprint(&self) -> Result<Checksum> {
        let sum = self.word_sum().or_else(|_| {
            let digest = self.fold(|node, level, children: [u64; 4]| {
                let planes = (0..self.nodes.bit_planes).filter(|_| level == LEAF_LEVEL);
                let rows = planes.flat_map(|plane| self.nodes.plane(node, plane));
                Ok(hash(children.into_iter().chain(rows.map(u64::from))))
            });
            digest.map(|digest| WordSum([digest as u32, (digest >> 32) as u32]))
        })?;
        Ok(sum.finish(Size::PLANE))
    }
}
