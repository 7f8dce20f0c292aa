//! The base case under a rule that has a diagram: a small HashLife of its own, on blocks of 8 × 8 cells.
//!
//! Walking a diagram costs several loads for each cell, and the machines of such rules repeat themselves
//! on a far smaller scale than a leaf's. So a square is cut into 8 × 8 blocks. In each *round*, every 2 × 2
//! of them gives its middle block, up to four generations later, and those results are remembered. After
//! four rounds, the 4 × 4 blocks in the middle are left.

use rustc_hash::FxHashMap;
use teralife_core::life::Diagram;
use teralife_engine::cpu::{Planes, planes_of, states_of};

/// The cells along a block, and the blocks along a square.
const SIDE: usize = 8;
const ROUNDS: usize = 4;
/// All is forgotten once there are so many results, which take up to 30 MB with their blocks.
const MOST_RESULTS: usize = 100_000;

#[derive(Default)]
pub struct Blocks {
    diagram: Option<&'static Diagram>,
    /// A block is known by its index here. Its cells are in rows, as bit planes and as states.
    blocks: Vec<(Planes, [u8; SIDE * SIDE])>,
    indices: FxHashMap<Planes, u32>,
    /// The middle of four blocks after so many generations.
    results: FxHashMap<([u32; 4], u32), u32>,
}

/// The middle of 16 × 16 `cells` after some `generations`, where the diagram's inputs are `N`.
fn walk<const N: usize>(diagram: &Diagram, mut cells: [u8; 256], generations: usize) -> [u8; 64] {
    let offsets: [usize; N] =
        std::array::from_fn(|at| usize::from(diagram.inputs[at] / 3 * 16 + diagram.inputs[at] % 3));
    for edge in SIDE / 2 + 1 - generations..=SIDE / 2 {
        let before = cells;
        for y in edge..16 - edge {
            for at in 16 * y + edge..16 * y + 16 - edge {
                let follow = |node: u32, offset: &usize| {
                    diagram.entries[node as usize + usize::from(before[(at + offset - 17) % 256])]
                };
                cells[at] = offsets.iter().fold(diagram.root, follow) as u8;
            }
        }
    }
    let mut middle = [0; 64];
    for (y, row) in middle.chunks_exact_mut(SIDE).enumerate() {
        row.copy_from_slice(&cells[16 * (y + SIDE / 2) + SIDE / 2..][..SIDE]);
    }
    middle
}

impl Blocks {
    fn index_of(&mut self, planes: Planes) -> u32 {
        *self.indices.entry(planes).or_insert_with(|| {
            self.blocks.push((planes, states_of(planes)));
            self.blocks.len() as u32 - 1
        })
    }

    fn result(&mut self, diagram: &Diagram, four: [u32; 4], generations: usize) -> u32 {
        if let Some(&known) = self.results.get(&(four, generations as u32)) {
            return known;
        }
        let mut cells = [0; 256];
        for (half, row) in cells.chunks_exact_mut(SIDE).enumerate() {
            let block = four[half / 16 * 2 + half % 2];
            row.copy_from_slice(&self.blocks[block as usize].1[half / 2 % SIDE * SIDE..][..SIDE]);
        }
        let middle = match diagram.inputs.len() {
            5 => walk::<5>(diagram, cells, generations),
            _ => walk::<9>(diagram, cells, generations),
        };
        let result = self.index_of(planes_of(&middle));
        self.results.insert((four, generations as u32), result);
        result
    }

    /// Takes a square after at most 16 `generations` to its middle. Each holds its blocks row by row.
    pub fn step(
        &mut self,
        diagram: &'static Diagram,
        square: &[Planes; SIDE * SIDE],
        mut generations: usize,
    ) -> [Planes; 16] {
        let is_known = self.diagram.is_some_and(|known| std::ptr::eq(known, diagram));
        if !is_known || self.results.len().max(self.blocks.len()) > MOST_RESULTS {
            self.diagram = Some(diagram);
            self.blocks.clear();
            self.indices.clear();
            self.results.clear();
        }
        let (empty, mut grid) = (self.index_of([0; 8]), [0; SIDE * SIDE]);
        for (index, planes) in grid.iter_mut().zip(square) {
            *index = if planes.iter().fold(0, |any, plane| any | plane) == 0 {
                empty
            } else {
                self.index_of(*planes)
            };
        }
        for side in (SIDE - ROUNDS..SIDE).rev() {
            let now = generations.min(SIDE / 2);
            generations -= now;
            let of_empty = self.result(diagram, [empty; 4], now);
            for at in (0..side).flat_map(|y| SIDE * y..SIDE * y + side) {
                let four = [grid[at], grid[at + 1], grid[at + SIDE], grid[at + SIDE + 1]];
                grid[at] =
                    if four == [empty; 4] { of_empty } else { self.result(diagram, four, now) };
            }
        }
        std::array::from_fn(|at| self.blocks[grid[at / 4 * SIDE + at % 4] as usize].0)
    }
}
