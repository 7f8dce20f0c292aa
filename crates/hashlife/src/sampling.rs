//! Counts a tree's cells for a picture, in a time that follows the samples and the nodes.

use teralife_core::{
    Rect, Result,
    format::picture::Lattice,
    life::low_bits,
    memory,
    tree::{EMPTY, Id, IdMap, LEAF_LEVEL, LEAF_SIDE, Nodes, Plane, Root, Square},
};
use teralife_engine::{Kinds, MOST_KINDS, Sampling};

/// At most so many nodes have their counts remembered from one picture to the next.
const MOST_TOTALS: usize = 1 << 21;

/// A count for each kind of cell. A picture needs no more digits.
type Counts = [f32; MOST_KINDS];

/// The cells of each kind in a `leaf`, given the same square in a `later` generation.
fn masks_of(kinds: Kinds, nodes: &Nodes, leaf: Id, later: Id) -> [Plane; MOST_KINDS] {
    let mut masks = [nodes.occupied(leaf); MOST_KINDS];
    let Kinds::States(kinds) = kinds else {
        let mut differing = [0; LEAF_SIDE];
        for plane in 0..nodes.bit_planes {
            let (own, later) = (nodes.plane(leaf, plane), nodes.plane(later, plane));
            (0..LEAF_SIDE).for_each(|y| differing[y] |= own[y] ^ later[y]);
        }
        (0..LEAF_SIDE).for_each(|y| masks[1][y] &= differing[y]);
        return masks;
    };
    for state in 1..kinds {
        for plane in 0..nodes.bit_planes {
            let flip = if state >> plane & 1 == 1 { 0 } else { u32::MAX };
            let rows = masks[state - 1].iter_mut().zip(nodes.plane(leaf, plane));
            rows.for_each(|(mask, row)| *mask &= row ^ flip);
        }
        // The last kind has all the states that are left.
        (0..LEAF_SIDE).for_each(|y| masks[kinds - 1][y] &= !masks[state - 1][y]);
    }
    masks
}

/// The counts of whole nodes, each paired with its later self, for one choice of [`Kinds`].
pub type Totals = IdMap<(Id, Id), Counts>;

struct Sampler<'a> {
    nodes: &'a Nodes,
    sampling: Sampling,
    totals: &'a mut Totals,
    /// The samples are in rows, and each sample's counts are together.
    sums: Vec<f32>,
    columns: u64,
}

/// The counts of each sample of the cells under `root`, row by row. `later` has the same level.
pub fn sample(
    nodes: &Nodes,
    [root, later]: [Root; 2],
    sampling: Sampling,
    totals: &mut Totals,
) -> Result<Vec<u32>> {
    if totals.len() > MOST_TOTALS {
        totals.clear();
    }
    let sums = memory::zeroed(sampling.lattice.samples() * sampling.kinds.count() as u64)?;
    let columns = sampling.lattice.columns() as u64;
    let mut sampler = Sampler { nodes, sampling, totals, sums, columns };
    sampler.add_square(root.square(), later.node);
    let scale = sampling.unit.recip();
    let count = |sum: f32| ((sum * scale) as u32).max(u32::from(sum > 0.0));
    Ok(sampler.sums.into_iter().map(count).collect())
}

impl Sampler<'_> {
    fn total(&mut self, node: Id, later: Id, level: u32) -> Counts {
        if node == EMPTY {
            return Counts::default();
        } else if let Some(&counts) = self.totals.get(&(node, later)) {
            return counts;
        }
        let mut counts = Counts::default();
        if level == LEAF_LEVEL {
            let masks = masks_of(self.sampling.kinds, self.nodes, node, later);
            for (count, mask) in counts.iter_mut().zip(masks).take(self.sampling.kinds.count()) {
                *count = mask.iter().map(|row| row.count_ones()).sum::<u32>() as f32;
            }
        } else {
            for (child, later) in
                self.nodes.children(node).into_iter().zip(self.nodes.children(later))
            {
                let more = self.total(child, later, level - 1);
                counts = std::array::from_fn(|kind| counts[kind] + more[kind]);
            }
        }
        self.totals.insert((node, later), counts);
        counts
    }

    /// How far a cell of the lattice is from its top-left one.
    fn offset(&self, [x, y]: [i64; 2]) -> [u64; 2] {
        let rect = self.sampling.lattice.rect;
        [x.abs_diff(rect.x), y.abs_diff(rect.y)]
    }

    fn add(&mut self, [column, row]: [u64; 2], counts: Counts) {
        let kinds = self.sampling.kinds.count();
        let sums = &mut self.sums[(row * self.columns + column) as usize * kinds..][..kinds];
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }

    fn add_square(&mut self, square: Square, later: Id) {
        let (Lattice { rect, side }, whole) = (self.sampling.lattice, square.rect());
        let Some(part) = rect.intersection(whole).filter(|_| square.node != EMPTY) else { return };
        let middle = whole.moved([(whole.width / 2) as i64; 2]);
        let is_in_one_sample = || {
            let first = self.offset(square.corner);
            part == whole && first.iter().all(|at| at % side + whole.width <= side)
        };
        if whole.width <= self.sampling.slack || is_in_one_sample() {
            if rect.contains(Rect::new(middle.x, middle.y, 1, 1)) {
                let counts = self.total(square.node, later, square.level);
                self.add(self.offset([middle.x, middle.y]).map(|at| at / side), counts);
            }
        } else if square.level > LEAF_LEVEL {
            let pairs = square.children(self.nodes).into_iter().zip(self.nodes.children(later));
            pairs.for_each(|(child, later)| self.add_square(child, later));
        } else {
            self.add_part_of_leaf(square, later, part);
        }
    }

    fn add_part_of_leaf(&mut self, leaf: Square, later: Id, part: Rect) {
        let Sampling { lattice: Lattice { side, .. }, kinds, .. } = self.sampling;
        let masks = masks_of(kinds, self.nodes, leaf.node, later);
        let (occupied, [across, down]) =
            (self.nodes.occupied(leaf.node), self.offset([part.x, part.y]));
        let (left, top) = ((part.x - leaf.corner[0]) as u32, (part.y - leaf.corner[1]) as usize);
        let (first_column, first_run) = (across / side, (side - across % side).min(32) as u32);
        for y in (top..top + part.height as usize).filter(|&y| occupied[y] != 0) {
            let mut rest = occupied[y] >> left & low_bits(part.width as u32);
            let (row, mut column) = ((down + (y - top) as u64) / side, first_column);
            let (mut x, mut run) = (left, first_run);
            while rest != 0 {
                let cells = rest & low_bits(run);
                if cells != 0 {
                    let count = |mask: &Plane| (mask[y] >> x & cells).count_ones() as f32;
                    self.add([column, row], masks.each_ref().map(count));
                }
                rest = rest.checked_shr(run).unwrap_or(0);
                (x, run, column) = (x + run, side.min(32) as u32, column + 1);
            }
        }
    }
}
