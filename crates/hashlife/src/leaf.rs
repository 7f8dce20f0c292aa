//! The base case: four leaves make a square of 64 × 64 cells, whose middle is stepped as a bitmap.

use std::cell::RefCell;

use teralife_core::{
    Result, Rule, Size,
    life::{CircuitRule, Diagram, Transition},
    tree::{Children, LEAF_SIDE, Nodes, Plane, Writer},
    vectors,
};
use teralife_engine::cpu::{SmallTorus, SmallTorusKernel};

use crate::blocks::Blocks;

const SIDE: usize = 2 * LEAF_SIDE;
/// The cells between the square's edge and its middle, which last for as many generations.
const MARGIN: usize = LEAF_SIDE / 2;

/// One bit plane of the square, a word to a row.
type Square = [u64; SIDE];

#[inline(always)]
fn square(nodes: &Nodes, leaves: Children, plane: usize) -> Square {
    let mut rows = [0; SIDE];
    for (half, leaves) in rows.chunks_exact_mut(LEAF_SIDE).zip(leaves.chunks_exact(2)) {
        let (west, east) = (nodes.plane(leaves[0], plane), nodes.plane(leaves[1], plane));
        for y in 0..LEAF_SIDE {
            half[y] = u64::from(west[y]) | u64::from(east[y]) << 32;
        }
    }
    rows
}

#[inline(always)]
fn middle_of(square: &[u64]) -> Plane {
    let mut middle = [0; LEAF_SIDE];
    for (row, wide) in middle.iter_mut().zip(&square[MARGIN..][..LEAF_SIDE]) {
        *row = (wide >> MARGIN) as u32;
    }
    middle
}

/// Pushes the middle of four `leaves`, as it is now, to the `writer`.
pub fn push_middle(nodes: &Nodes, leaves: Children, writer: &mut Writer) {
    for plane in 0..nodes.bit_planes {
        writer.push_plane(&middle_of(&square(nodes, leaves, plane)));
    }
}

/// A vector has up to so many rows of a square.
const LANES: usize = 8;

/// Where [`life`] keeps row `y`. The rows are dealt round its vectors, so the rows above and below those
/// of one vector are the vectors before and after it, and seldom need to change lanes.
#[inline(always)]
const fn dealt(y: usize) -> usize {
    y % LANES * LANES + y / LANES
}

/// Some values for the [dealt] rows, with a vector for the rows above the first one's, and one for those
/// below the last one's.
#[repr(align(64))]
struct Padded([u64; SIDE + 2 * LANES]);

impl Padded {
    /// The rows beyond the square's edges may be anything.
    #[inline(always)]
    fn fill_ends(&mut self) {
        for lane in 0..LANES {
            self.0[lane] = self.0[SIDE + (lane + LANES - 1) % LANES];
            self.0[SIDE + LANES + lane] = self.0[LANES + (lane + 1) % LANES];
        }
    }
}

/// The middle of four `leaves` after some `generations` of Life. The compiler turns its loops into SIMD.
#[inline(always)]
fn life(nodes: &Nodes, leaves: Children, generations: usize) -> Plane {
    let add_three = |a: u64, b: u64, c: u64| (a ^ b ^ c, a & b | (a ^ b) & c);
    let square = square(nodes, leaves, 0);
    let [mut rows, mut ones, mut twos] = [(); 3].map(|()| Padded([0; _]));
    for (y, &row) in square.iter().enumerate() {
        rows.0[dealt(y)] = row;
    }
    for _ in 0..generations {
        for (at, &row) in rows.0[..SIDE].iter().enumerate() {
            (ones.0[LANES + at], twos.0[LANES + at]) = add_three(row << 1, row, row >> 1);
        }
        ones.fill_ends();
        twos.fill_ends();
        for (at, row) in rows.0[..SIDE].iter_mut().enumerate() {
            // All nine cells add up to odd + 2 * (carry + two) + 4 * four.
            let (odd, carry) = add_three(ones.0[at], ones.0[at + LANES], ones.0[at + 2 * LANES]);
            let (two, four) = add_three(twos.0[at], twos.0[at + LANES], twos.0[at + 2 * LANES]);
            let is_three = odd & (carry ^ two) & !four;
            let is_four = !odd & !(carry ^ two) & (four ^ two);
            *row = is_three | is_four & *row;
        }
    }
    let mut middle = [0; LEAF_SIDE];
    for (y, row) in middle.iter_mut().enumerate() {
        *row = (rows.0[dealt(MARGIN + y)] >> MARGIN) as u32;
    }
    middle
}

thread_local! {
    static BLOCKS: RefCell<Blocks> = RefCell::default();
}

/// The code that steps a square under one rule.
pub enum Kernel {
    /// It has the number of the processor's fastest instruction sets to pass over.
    Life(usize),
    /// The rule's circuit steps squares as parts of a torus. What crosses their edges never reaches
    /// their middles. Under B0 there may be two circuits, which take turns.
    Circuit(Vec<SmallTorusKernel>),
    Diagram(&'static Diagram),
}

impl Kernel {
    /// The kernel for steps that start at a `generation` like this one, even or odd. `rank` is how many of the
    /// processor's fastest instruction sets to pass over.
    pub fn new(rule: Rule, generation: u64, rank: usize) -> Self {
        let mut rules = vec![rule.on_plane(generation), rule.on_plane(!generation)];
        rules.dedup();
        match rule.transition() {
            Transition::Diagram(diagram) => Self::Diagram(diagram),
            Transition::Circuit(CircuitRule::LIFE) => Self::Life(rank),
            _ => Self::Circuit(
                rules.into_iter().map(|rule| SmallTorusKernel::new(rule, rank)).collect(),
            ),
        }
    }

    /// Pushes the middle of each of the `parents` of leaves, after at most 16 `generations`, to the
    /// `writer`.
    pub fn push_results(
        &self,
        nodes: &Nodes,
        parents: &[u32],
        generations: usize,
        writer: &mut Writer,
    ) -> Result<()> {
        match self {
            Self::Life(rank) => vectors::widest(
                *rank,
                #[inline(always)]
                || {
                    for &parent in parents {
                        writer.push_plane(&life(nodes, nodes.children(parent), generations));
                    }
                },
            ),
            Self::Diagram(diagram) => BLOCKS.with_borrow_mut(|blocks| {
                let mut copies = [[Plane::default(); 8]; 4];
                for &parent in parents {
                    for (copy, leaf) in copies.iter_mut().zip(nodes.children(parent)) {
                        for (plane, rows) in copy[..nodes.bit_planes].iter_mut().enumerate() {
                            *rows = nodes.plane(leaf, plane);
                        }
                    }
                    let leaves = copies.each_ref().map(|copy| &copy[..nodes.bit_planes]);
                    blocks
                        .step(diagram, leaves, generations)
                        .iter()
                        .for_each(|it| writer.push_plane(it));
                }
            }),
            Self::Circuit(kernels) => {
                // The interpreter of circuits is at its best with two squares, one above the other.
                let size = Size::of(SIDE as u32, 2 * SIDE as u32);
                let mut torus = SmallTorus::empty(size, nodes.bit_planes)?;
                let mut steppers =
                    kernels.iter().map(|it| it.stepper(size)).collect::<Result<Vec<_>>>()?;
                for pair in parents.chunks(2) {
                    let both = [pair[0], pair[pair.len() - 1]].map(|parent| nodes.children(parent));
                    for plane in 0..nodes.bit_planes {
                        let squares = both.map(|leaves| square(nodes, leaves, plane));
                        torus.set_rows(plane, squares.as_flattened());
                    }
                    (0..generations)
                        .for_each(|done| steppers[done % kernels.len()].step(&mut torus));
                    for top in (0..pair.len()).map(|index| index * SIDE) {
                        for plane in 0..nodes.bit_planes {
                            writer.push_plane(&middle_of(&torus.rows(plane)[top..]));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
