//! The base case: four leaves make a square of 64 × 64 cells, whose middle is stepped as a bitmap.

use teralife_core::{Cells, Result, Rule, Size};
use teralife_engine::cpu::{SmallTorus, SmallTorusKernel};

use crate::tree::{Children, LEAF_SIDE, Plane, Tree};

const SIDE: usize = 2 * LEAF_SIDE;
/// The cells between the square's edge and its middle, which last for as many generations.
const MARGIN: usize = LEAF_SIDE / 2;

/// One bit plane of the square, a word to a row.
type Square = [u64; SIDE];

#[inline(always)]
fn square(tree: &Tree, leaves: Children, plane: usize) -> Square {
    let mut rows = [0; SIDE];
    for (half, leaves) in rows.chunks_exact_mut(LEAF_SIDE).zip(leaves.chunks_exact(2)) {
        let (west, east) = (tree.plane(leaves[0], plane), tree.plane(leaves[1], plane));
        for y in 0..LEAF_SIDE {
            half[y] = u64::from(west[y]) | u64::from(east[y]) << 32;
        }
    }
    rows
}

#[inline(always)]
fn middle_of(square: &Square) -> Plane {
    std::array::from_fn(|y| (square[MARGIN + y] >> MARGIN) as u32)
}

/// One bit plane of the middle of four `leaves`, as it is now.
pub fn middle(tree: &Tree, leaves: Children, plane: usize) -> Plane {
    middle_of(&square(tree, leaves, plane))
}

/// One generation of Life, of all but the outermost `SKIP` rows at each end. Those are left as they are.
/// The compiler turns both loops into SIMD.
#[inline(always)]
fn life_generation<const SKIP: usize>(rows: &mut Square) {
    let add_three = |a: u64, b: u64, c: u64| (a ^ b ^ c, a & b | (a ^ b) & c);
    // These have a row of zeros before the first and after the last.
    let (mut ones, mut twos) = ([0; SIDE + 2], [0; SIDE + 2]);
    for y in SKIP..SIDE - SKIP {
        (ones[y + 1], twos[y + 1]) = add_three(rows[y] << 1, rows[y], rows[y] >> 1);
    }
    for y in SKIP..SIDE - SKIP {
        // All nine cells add up to odd + 2 * (carry + two) + 4 * four.
        let (odd, carry) = add_three(ones[y], ones[y + 1], ones[y + 2]);
        let (two, four) = add_three(twos[y], twos[y + 1], twos[y + 2]);
        let is_three = odd & (carry ^ two) & !four;
        let is_four = !odd & !(carry ^ two) & (four ^ two);
        rows[y] = is_three | is_four & rows[y];
    }
}

#[inline(always)]
fn life(tree: &Tree, leaves: Children, generations: usize) -> Plane {
    let mut rows = square(tree, leaves, 0);
    // The last eight generations need only the rows within eight of the middle.
    for left in (0..generations).rev() {
        if left < 8 { life_generation::<8>(&mut rows) } else { life_generation::<0>(&mut rows) }
    }
    middle_of(&rows)
}

type Life = fn(&Tree, Children, usize) -> Plane;

/// [`life`], compiled for the widest vectors that this processor has, after passing over `rank` kinds.
fn fastest_life(rank: usize) -> Life {
    let detected: [Option<Life>; _] = [
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx512f").then_some(|tree, leaves, generations| {
            #[target_feature(enable = "avx512f")]
            fn wide(tree: &Tree, leaves: Children, generations: usize) -> Plane {
                life(tree, leaves, generations)
            }
            // SAFETY: this closure is chosen only if the processor has AVX-512F.
            unsafe { wide(tree, leaves, generations) }
        }),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx2").then_some(|tree, leaves, generations| {
            #[target_feature(enable = "avx2")]
            fn wide(tree: &Tree, leaves: Children, generations: usize) -> Plane {
                life(tree, leaves, generations)
            }
            // SAFETY: this closure is chosen only if the processor has AVX2.
            unsafe { wide(tree, leaves, generations) }
        }),
        None,
    ];
    detected.into_iter().flatten().nth(rank).unwrap_or(life)
}

/// The code that steps a square under one rule.
pub enum Kernel {
    Life(Life),
    /// The rule's circuit steps the square as a torus. What crosses the wrap never reaches the middle.
    Circuit(SmallTorusKernel),
}

impl Kernel {
    /// `rank` is how many of the processor's fastest instruction sets to pass over.
    pub fn new(rule: Rule, rank: usize) -> Self {
        match rule {
            Rule::LIFE => Self::Life(fastest_life(rank)),
            _ => Self::Circuit(SmallTorusKernel::new(rule, rank)),
        }
    }
}

/// The bit planes of the middle of four `leaves` after at most 16 `generations` of a circuit.
pub fn by_circuit(
    kernel: &SmallTorusKernel,
    tree: &Tree,
    leaves: Children,
    generations: usize,
) -> Result<Vec<Plane>> {
    let size = Size::new(SIDE as u32, SIDE as u32)?;
    let mut cells = Cells::with_bit_planes(size.width(), size.height(), tree.bit_planes)?;
    for plane in 0..tree.bit_planes {
        for (y, row) in (0..).zip(square(tree, leaves, plane)) {
            cells.line_mut(y, plane).copy_from_slice(&[row as u32, (row >> 32) as u32]);
        }
    }
    let (mut torus, mut stepper) = (SmallTorus::of(&cells)?, kernel.stepper(size)?);
    (0..generations).for_each(|_| stepper.step(&mut torus));
    let cells = torus.to_cells()?;
    let row = |y: usize, plane: usize| {
        let words = cells.line((MARGIN + y) as u32, plane);
        words[0] >> MARGIN | words[1] << MARGIN
    };
    Ok((0..tree.bit_planes).map(|plane| std::array::from_fn(|y| row(y, plane))).collect())
}
