//! The base case under a rule that has a diagram: a small, textbook HashLife of its own, below the leaves.
//!
//! Walking a diagram costs several loads for each cell, and the machines of such rules repeat themselves
//! on a far smaller scale than a leaf's. So a square is cut down to *blocks* of 4 × 4 cells, which have level 0.
//! Four blocks of one level make one of the next.

use std::{array, rc::Rc};

use rustc_hash::FxHashMap;
use teralife_core::{life::Diagram, tree::Plane};
use teralife_engine::cpu::{Planes, planes_of, states_of, transpose_bytes};

/// The level of a leaf, which has 32 × 32 cells.
const LEAF: usize = 3;
/// All is forgotten once the tables have about so many bytes.
const MOST_BYTES: usize = 32 << 20;
/// What a result takes, with its share of the blocks.
const RESULT_BYTES: usize = 48;

/// Four blocks in reading order, by their indices. At level 0, it is instead four rows of four states.
type Four = [u32; 4];

#[derive(Default)]
struct Level {
    blocks: Vec<Four>,
    indices: FxHashMap<Key, u32>,
    /// For each number of generations, the middle of four blocks after those.
    results: [FxHashMap<Key, u32>; 9],
}

/// A [`Four`] in two words, which are quicker to hash and to compare.
type Key = (u64, u64);

#[inline(always)]
fn key([a, b, c, d]: Four) -> Key {
    (u64::from(a) << 32 | u64::from(b), u64::from(c) << 32 | u64::from(d))
}

impl Level {
    fn index_of(&mut self, four: Four) -> u32 {
        *self.indices.entry(key(four)).or_insert_with(|| {
            self.blocks.push(four);
            self.blocks.len() as u32 - 1
        })
    }

    /// The 4 × 4 parts of `four` of its blocks, row by row.
    fn parts(&self, four: Four) -> [u32; 16] {
        let [[a, b, c, d], [e, f, g, h], [i, j, k, l], [m, n, o, p]] =
            four.map(|it| self.blocks[it as usize]);
        [a, b, e, f, c, d, g, h, i, j, m, n, k, l, o, p]
    }
}

/// The four of a `grid`, of so many `columns`, whose top-left one is at `at`.
#[inline(always)]
fn four_at(grid: &[u32], columns: usize, at: usize) -> Four {
    [grid[at], grid[at + 1], grid[at + columns], grid[at + columns + 1]]
}

#[derive(Default)]
pub struct Blocks {
    diagram: Option<&'static Diagram>,
    /// About how much memory its results and leaves take.
    bytes: usize,
    levels: [Level; LEAF + 1],
    /// The leaves that have come in or gone out, by their bit planes and the other way round.
    by_planes: FxHashMap<Rc<[Plane]>, u32>,
    leaves: FxHashMap<u32, Rc<[Plane]>>,
    /// The bit planes of the blocks of level 1 that have gone out.
    planes: FxHashMap<u32, Planes>,
}

/// The middle of 8 × 8 `cells` after up to two `generations`, where the diagram's inputs are `N`.
fn walk<const N: usize>(diagram: &Diagram, mut cells: [u8; 64], generations: usize) -> Four {
    let offsets: [usize; N] =
        array::from_fn(|at| usize::from(diagram.inputs[at] / 3 * 8 + diagram.inputs[at] % 3));
    for edge in 3 - generations..=2 {
        let before = cells;
        for y in edge..8 - edge {
            for at in 8 * y + edge..8 * y + 8 - edge {
                let follow = |node: u32, offset: &usize| {
                    diagram.entries[node as usize + usize::from(before[(at + offset - 9) % 64])]
                };
                cells[at] = offsets.iter().fold(diagram.root, follow) as u8;
            }
        }
    }
    array::from_fn(|y| u32::from_ne_bytes(cells[8 * y + 18..].as_chunks().0[0]))
}

impl Blocks {
    /// The cells of `four` blocks of level 0, row by row.
    fn states(&self, four: Four) -> [u8; 64] {
        let rows = four.map(|block| self.levels[0].blocks[block as usize]);
        bytemuck::cast::<[u32; 16], _>(array::from_fn(|half| {
            rows[half / 8 * 2 + half % 2][half / 2 % 4]
        }))
    }

    fn add_leaf(&mut self, index: u32, leaf: Rc<[Plane]>) {
        // Its parts take about as much again.
        self.bytes += 2 * size_of_val(&*leaf);
        self.by_planes.insert(leaf.clone(), index);
        self.leaves.insert(index, leaf);
    }

    fn index_of(&mut self, leaf: &[Plane]) -> u32 {
        if let Some(&known) = self.by_planes.get(leaf) {
            return known;
        }
        let mut blocks: [Planes; 16] = [[0; 8]; 16];
        for (plane, rows) in leaf.iter().enumerate() {
            for (across, rows) in blocks.chunks_exact_mut(4).zip(rows.as_chunks().0) {
                let words = transpose_bytes(rows.map(u64::from));
                across.iter_mut().zip(words).for_each(|(block, word)| block[plane] = word);
            }
        }
        let ones = blocks.map(|planes| {
            let halves: [u32; 16] = bytemuck::cast(states_of(planes));
            let four = [0, 1, 8, 9]
                .map(|first| self.levels[0].index_of([0, 2, 4, 6].map(|row| halves[first + row])));
            self.levels[1].index_of(four)
        });
        let twos = [0, 2, 8, 10].map(|at| self.levels[2].index_of(four_at(&ones, 4, at)));
        let index = self.levels[LEAF].index_of(twos);
        self.add_leaf(index, leaf.into());
        index
    }

    /// Undoes [`Self::index_of`].
    fn leaf(&mut self, index: u32, bit_planes: usize) -> &[Plane] {
        if !self.leaves.contains_key(&index) {
            let blocks =
                self.levels[2].parts(self.levels[LEAF].blocks[index as usize]).map(|block| {
                    self.planes.get(&block).copied().unwrap_or_else(|| {
                        let planes = planes_of(&self.states(self.levels[1].blocks[block as usize]));
                        *self.planes.entry(block).or_insert(planes)
                    })
                });
            let plane = |plane: usize| {
                let mut rows = Plane::default();
                for (rows, across) in rows.chunks_exact_mut(8).zip(blocks.chunks_exact(4)) {
                    let words = array::from_fn(|at| across.get(at).map_or(0, |block| block[plane]));
                    rows.iter_mut()
                        .zip(transpose_bytes(words))
                        .for_each(|(row, it)| *row = it as u32);
                }
                rows
            };
            self.add_leaf(index, (0..bit_planes).map(plane).collect());
        }
        &self.leaves[&index]
    }

    /// The middle of `four` blocks of a `level` after some `generations`, which are at most half a block's side.
    #[inline(always)]
    fn result(&mut self, diagram: &Diagram, level: usize, four: Four, generations: u32) -> u32 {
        if let Some(&known) = self.levels[level].results[generations as usize].get(&key(four)) {
            return known;
        }
        let result = self.compute(diagram, level, four, generations);
        self.bytes += RESULT_BYTES;
        self.levels[level].results[generations as usize].insert(key(four), result);
        result
    }

    #[inline(never)]
    fn compute(&mut self, diagram: &Diagram, level: usize, four: Four, generations: u32) -> u32 {
        let middle = match level.checked_sub(1) {
            None if diagram.inputs.len() == 5 => {
                walk::<5>(diagram, self.states(four), generations as usize)
            }
            None => walk::<9>(diagram, self.states(four), generations as usize),
            Some(below) => {
                let (parts, first) = (self.levels[level].parts(four), generations.min(2 << below));
                let (mut nine, mut middle) = ([0; 9], [0; 4]);
                for (result, at) in nine.iter_mut().zip([0, 1, 2, 4, 5, 6, 8, 9, 10]) {
                    *result = self.result(diagram, below, four_at(&parts, 4, at), first);
                }
                for (result, at) in middle.iter_mut().zip([0, 1, 3, 4]) {
                    *result =
                        self.result(diagram, below, four_at(&nine, 3, at), generations - first);
                }
                middle
            }
        };
        self.levels[level].index_of(middle)
    }

    /// The middle of four `leaves` after at most 16 `generations`.
    pub fn step(
        &mut self,
        diagram: &'static Diagram,
        leaves: [&[Plane]; 4],
        generations: usize,
    ) -> &[Plane] {
        let is_known = self.diagram.is_some_and(|known| std::ptr::eq(known, diagram));
        if !is_known || self.bytes > MOST_BYTES {
            *self = Self { diagram: Some(diagram), ..Self::default() };
        }
        let four = leaves.map(|leaf| self.index_of(leaf));
        // The tree remembers the result of the whole square.
        let middle = self.compute(diagram, LEAF, four, generations as u32);
        self.leaf(middle, leaves[0].len())
    }
}
