//! Counts a tile's cells between two generations of a pass.
//!
//! Counting the bits of each line would take as long as stepping it. Instead the lines are added
//! up with carry-save adders, to a binary number at each of their 512 positions. Only the nine
//! lines of those numbers' digits then have their ghosts masked off and their bits counted.

use super::{grid::TILE_ROWS, line::Line, registers::Registers};

/// The rows that are added at a time.
const BLOCK: usize = 16;
/// The binary digits in a position's count.
const DIGITS: usize = TILE_ROWS.ilog2() as usize + 1;

/// In place of a state, this stands for all from 2 on.
pub(super) const HIGHER_STATES: usize = 0;

/// Counts the cells in one state, at each position of a line.
struct Counter<R> {
    bit_planes: usize,
    state: usize,
    /// The binary digits of the counts, lowest first.
    digits: [R; DIGITS],
}

impl<R: Registers> Counter<R> {
    /// The cells of a row of `lines` that are in the state.
    #[inline(always)]
    fn cells(&self, lines: &[Line], row: usize) -> R {
        let mut cells = !R::load(Line::default());
        if self.state == HIGHER_STATES {
            for &line in &lines[row * self.bit_planes..][1..self.bit_planes] {
                cells = cells & !R::load(line);
            }
            return !cells;
        }
        for (plane, &line) in lines[row * self.bit_planes..][..self.bit_planes].iter().enumerate() {
            let inversion = if self.state >> plane & 1 == 1 { 0 } else { u64::MAX };
            cells = cells & (R::load(line) ^ R::load(Line([inversion; 8])));
        }
        cells
    }

    /// Adds `bits` to a `digit`, and carries to the top.
    #[inline(always)]
    fn add_one(&mut self, digit: usize, bits: R) {
        let mut carry = bits;
        for digit in &mut self.digits[digit..] {
            let next_carry = *digit & carry;
            *digit = *digit ^ carry;
            carry = next_carry;
        }
    }

    /// Adds two lines of bits to a `digit`, and gives what carries to the next.
    #[inline(always)]
    fn add_two(&mut self, digit: usize, first: R, second: R) -> R {
        let [sum, carry] = R::add_three(first, second, self.digits[digit]);
        self.digits[digit] = sum;
        carry
    }

    /// Adds four rows from `row` on, and gives what carries to the fours.
    #[inline(always)]
    fn add_four(&mut self, lines: &[Line], row: usize) -> R {
        let first = self.add_two(0, self.cells(lines, row), self.cells(lines, row + 1));
        let second = self.add_two(0, self.cells(lines, row + 2), self.cells(lines, row + 3));
        self.add_two(1, first, second)
    }

    /// Adds eight rows from `row` on, and gives what carries to the eights.
    #[inline(always)]
    fn add_eight(&mut self, lines: &[Line], row: usize) -> R {
        let first = self.add_four(lines, row);
        let second = self.add_four(lines, row + 4);
        self.add_two(2, first, second)
    }

    #[inline(always)]
    fn add_block(&mut self, lines: &[Line]) {
        let first = self.add_eight(lines, 0);
        let second = self.add_eight(lines, 8);
        let sixteens = self.add_two(3, first, second);
        self.add_one(4, sixteens);
    }

    /// The sum of the counts at the positions in `own`.
    #[inline(always)]
    fn total(&self, own: R) -> u32 {
        let mut total = 0;
        for (digit, &bits) in self.digits.iter().enumerate() {
            total += (bits & own).store().count() << digit;
        }
        total as u32
    }
}

#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
fn count_in<R: Registers>(lines: &[Line], bit_planes: usize, state: usize, own: R) -> u32 {
    let mut counter = Counter { bit_planes, state, digits: [R::load(Line::default()); DIGITS] };
    let mut blocks = lines.chunks_exact(BLOCK * bit_planes);
    for block in &mut blocks {
        counter.add_block(block);
    }
    for row in blocks.remainder().chunks_exact(bit_planes) {
        counter.add_one(0, counter.cells(row, 0));
    }
    counter.total(own)
}

/// Counts the cells in `state` at the positions in `own`. `lines` are the rows of one tile, with so
/// many `bit_planes` each.
#[inline(always)]
pub(super) fn count<R: Registers>(lines: &[Line], bit_planes: usize, state: usize, own: R) -> u32 {
    // The rules that step fastest get code of their own, in which these numbers are constants.
    match (bit_planes, state) {
        (1, 1) => count_in(lines, 1, 1, own),
        (2, 1) => count_in(lines, 2, 1, own),
        (2, 2) => count_in(lines, 2, 2, own),
        (3, _) => count_in(lines, 3, state, own),
        _ => count_in(lines, bit_planes, state, own),
    }
}

/// The cells that differ between the lines of two tiles. One that is empty has none.
pub(super) fn differing(tiles: [&[Line]; 2], bit_planes: usize) -> u64 {
    teralife_core::vectors::widest(
        0,
        #[inline(always)]
        || {
            let [one, other] = tiles.map(bytemuck::cast_slice::<_, u64>);
            if bit_planes == 1 && one.len() == other.len() {
                return one.iter().zip(other).map(|(a, b)| u64::from((a ^ b).count_ones())).sum();
            }
            let mut count = 0;
            for row in (0..tiles[0].len().max(tiles[1].len())).step_by(bit_planes) {
                let mut differ = Line::default();
                for line in row..row + bit_planes {
                    let [a, b] = tiles.map(|lines| lines.get(line).copied().unwrap_or_default());
                    (0..differ.0.len()).for_each(|word| differ.0[word] |= a.0[word] ^ b.0[word]);
                }
                count += differ.count();
            }
            count
        },
    )
}
