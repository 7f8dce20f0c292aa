//! A small torus in one piece, stepped one generation at a time, under any rule.
//!
//! The engine's tiles are 480 cells wide, and pay off only over many generations. This suits work
//! that looks at every generation of a small torus instead, such as finding where a soup repeats.
//!
//! The torus is cut into columns of 64 cells. A column is an array with one word for each row, so
//! the cells above and below a word are the words before and after it, and a vector holds several
//! rows. The west and east neighbours come from shifting each word by one bit, and filling the gap
//! from the next column. Life has a loop of its own, which the compiler turns into SIMD. Any other
//! rule goes through the [interpreter](super::interpreter) or the [walker](super::walker).
//!
//! The torus may also be a bounded plane.

use std::ops::Range;

use super::{
    instruction_set::InstructionSet,
    interpreter::Program,
    line::{LINE_WORDS, Line},
    masked::Masks,
    registers::{Gates, Registers},
    walker::Walker,
    window::{self, Comparison},
};
use crate::{
    circuit::{Circuit, GateSet},
    range,
};
use teralife_core::{
    Cells, Result, Rule, Size,
    life::{CircuitRule, Diagram, Transition},
    memory,
};

/// The most rows that are computed at once.
const ROWS: usize = 128;
/// The lines that hold those rows and the two around them.
const INPUT_LINES: usize = (ROWS + 2).div_ceil(LINE_WORDS);

#[derive(Clone, PartialEq, Eq)]
pub struct SmallTorus {
    size: Size,
    bit_planes: usize,
    /// For each column and plane, this has a copy of the last row, then all the rows, then a copy
    /// of the first. The first cell of a word is in the lowest bit, and spare bits are zero.
    words: Vec<u64>,
}

impl SmallTorus {
    pub(crate) fn words_for(size: Size, bit_planes: usize) -> u64 {
        u64::from(size.width().div_ceil(64)) * bit_planes as u64 * (u64::from(size.height()) + 2)
    }

    pub fn empty(size: Size, bit_planes: usize) -> Result<Self> {
        Ok(Self { size, bit_planes, words: memory::zeroed(Self::words_for(size, bit_planes))? })
    }

    pub fn of(cells: &Cells) -> Result<Self> {
        let mut torus = Self::empty(Size::new(cells.width(), cells.height())?, cells.bit_planes())?;
        torus.take(cells);
        Ok(torus)
    }

    fn take(&mut self, cells: &Cells) {
        let length = self.size.height() as usize + 2;
        for (y, row) in (1..).zip(cells.words().chunks_exact(cells.stride() * self.bit_planes)) {
            for (plane, line) in row.chunks_exact(cells.stride()).enumerate() {
                for (column, pair) in line.chunks(2).enumerate() {
                    self.words[(column * self.bit_planes + plane) * length + y] =
                        u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
                }
            }
        }
        self.copy_wrapped_rows();
    }

    #[inline]
    fn columns(&self) -> usize {
        self.size.width().div_ceil(64) as usize
    }

    /// How many cells each word of a column holds.
    #[inline]
    fn bits(&self, column: usize) -> u32 {
        (self.size.width() - 64 * column as u32).min(64)
    }

    /// Where the words of one plane of a column are.
    #[inline]
    fn word_range(&self, column: usize, plane: usize) -> Range<usize> {
        let length = self.size.height() as usize + 2;
        let start = (column * self.bit_planes + plane) * length;
        start..start + length
    }

    #[inline]
    fn copy_wrapped_rows(&mut self) {
        let (height, wraps) = (self.size.height() as usize, self.size.is_torus());
        for words in self.words.chunks_exact_mut(height + 2).filter(|_| wraps) {
            words[0] = words[height];
            words[height + 1] = words[1];
        }
    }

    /// The number of the bit that holds the lowest plane of a cell.
    pub(crate) fn address(&self, x: u32, y: u32) -> usize {
        (self.word_range(x as usize / 64, 0).start + 1 + y as usize) * 64 + x as usize % 64
    }

    /// The words from those of one bit `plane` on, which [addresses](Self::address) count in.
    pub(crate) fn plane_mut(&mut self, plane: usize) -> &mut [u64] {
        let start = self.word_range(0, plane).start;
        &mut self.words[start..]
    }

    /// The bit planes of each word, with the same word of a `mask` that has one plane.
    pub(crate) fn words_within<'a>(
        &'a self,
        mask: &'a Self,
    ) -> impl Iterator<Item = ([u64; 8], u64)> {
        let length = self.size.height() as usize + 2;
        let columns = self.words.chunks(length * self.bit_planes).zip(mask.words.chunks(length));
        columns.flat_map(move |(words, mask)| {
            let planes =
                move |y| std::array::from_fn(|it| words.get(it * length + y).copied().unwrap_or(0));
            (1..length - 1).filter(|&y| mask[y] != 0).map(move |y| (planes(y), mask[y]))
        })
    }

    /// Replaces every cell. `planes_at(index, y)` gives the low bit planes of cells `32 * index..`.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn fill<const N: usize>(&mut self, planes_at: impl Fn(u32, u32) -> [u32; N]) {
        self.words.fill(0);
        for index in 0..self.size.width().div_ceil(32) {
            let column = index as usize / 2;
            let cell_mask = u64::MAX >> (64 - self.bits(column));
            for y in 0..self.size.height() {
                for (plane, half) in
                    planes_at(index, y).into_iter().enumerate().take(self.bit_planes)
                {
                    let at = self.word_range(column, plane).start + 1 + y as usize;
                    self.words[at] |= u64::from(half) << (index % 2 * 32) & cell_mask;
                }
            }
        }
        self.copy_wrapped_rows();
    }

    pub fn to_cells(&self) -> Result<Cells> {
        let mut cells =
            Cells::with_bit_planes(self.size.width(), self.size.height(), self.bit_planes)?;
        self.copy_to(&mut cells);
        Ok(cells)
    }

    fn copy_to(&self, cells: &mut Cells) {
        for y in 0..self.size.height() {
            for plane in 0..self.bit_planes {
                for (index, half) in cells.line_mut(y, plane).iter_mut().enumerate() {
                    let word = self.words[self.word_range(index / 2, plane).start + 1 + y as usize];
                    *half = (word >> (index % 2 * 32)) as u32;
                }
            }
        }
    }

    /// Replaces one bit plane of a torus that is 64 cells wide with these `rows`.
    #[inline]
    pub fn set_rows(&mut self, plane: usize, rows: &[u64]) {
        let range = self.word_range(0, plane);
        self.words[range][1..][..rows.len()].copy_from_slice(rows);
        self.copy_wrapped_rows();
    }

    /// The rows of one bit plane of a torus that is 64 cells wide.
    #[inline]
    pub fn rows(&self, plane: usize) -> &[u64] {
        &self.words[self.word_range(0, plane)][1..][..self.size.height() as usize]
    }

    /// Takes the cells of a torus of the same size.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
    }

    /// Adds the bits of a torus of the same size, so that a cell is dead only if it was in both.
    pub fn include(&mut self, other: &Self) {
        for (word, more) in self.words.iter_mut().zip(&other.words) {
            *word |= more;
        }
    }
}

/// Some rows of one plane of a column, and the same rows of the columns beside it.
#[derive(Clone, Copy)]
struct ColumnRows<'a> {
    west: &'a [u64],
    centre: &'a [u64],
    east: &'a [u64],
    /// The bit of the last cell in a word of the west column, and in a word of this one.
    west_end: u32,
    own_end: u32,
    /// These are 1, or 0 where a dead edge lies on that side.
    sees: [u64; 2],
}

impl ColumnRows<'_> {
    /// Gives, for each row, the cells' west neighbours, the cells, and their east neighbours. Spare
    /// bits may hold anything.
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = [u64; 3]> {
        let Self { west_end, own_end, sees, .. } = *self;
        self.west.iter().zip(self.centre).zip(self.east).map(move |((west, &centre), east)| {
            // Unlike `>>` and `<<`, these have no check that would keep a test's build from SIMD.
            let (west, east) =
                (west.wrapping_shr(west_end) & sees[0], (east & sees[1]).wrapping_shl(own_end));
            [centre << 1 | west, centre, centre >> 1 | east]
        })
    }
}

impl Gates for u64 {}

/// Writes Life's next generation of all but the first and last rows of `cells` to `next`.
#[inline(always)]
fn life(cells: ColumnRows<'_>, next: &mut [u64], cell_mask: u64, sums: &mut [u64]) {
    let count = next.len();
    let (ones, twos) = sums.split_at_mut(INPUT_LINES * LINE_WORDS);
    let (ones, twos) = (&mut ones[..count + 2], &mut twos[..count + 2]);
    for ([west, centre, east], (ones, twos)) in
        cells.rows().zip(ones.iter_mut().zip(twos.iter_mut()))
    {
        [*ones, *twos] = u64::add_three(west, centre, east);
    }
    // Unless this is inlined early, the loop below keeps its bounds checks.
    #[inline(always)]
    fn three_rows(words: &[u64], count: usize) -> [&[u64]; 3] {
        [&words[..count], &words[1..][..count], &words[2..][..count]]
    }
    let (ones, twos) = (three_rows(ones, count), three_rows(twos, count));
    let alive = &cells.centre[1..][..count];
    for y in 0..count {
        // All nine cells add up to odd + 2 * (carry + two) + 4 * four.
        let [odd, carry] = u64::add_three(ones[0][y], ones[1][y], ones[2][y]);
        let [two, four] = u64::add_three(twos[0][y], twos[1][y], twos[2][y]);
        let is_three = odd & (carry ^ two) & !four;
        let is_four = !odd & !(carry ^ two) & (four ^ two);
        next[y] = (is_three | is_four & alive[y]) & cell_mask;
    }
}

/// Copies one plane of `cells` into the interpreter's three `slots` for it.
#[inline(always)]
fn load_inputs(cells: ColumnRows<'_>, slots: &mut [Line]) {
    let words: &mut [u64] = bytemuck::cast_slice_mut(slots);
    let (wests, rest) = words.split_at_mut(INPUT_LINES * LINE_WORDS);
    let (centres, easts) = rest.split_at_mut(INPUT_LINES * LINE_WORDS);
    let inputs = wests.iter_mut().zip(centres).zip(easts);
    for (row, ((west, centre), east)) in cells.rows().zip(inputs) {
        [*west, *centre, *east] = row;
    }
}

/// Gives the next generation of all but the first and last of some rows to `keep`, with the index of each.
/// The walker takes the cells to the west and to the east as two more words.
#[inline(never)]
fn walk(
    walker: &mut Walker<3>,
    diagram: &Diagram,
    planes: &[ColumnRows<'_>],
    mut keep: impl FnMut(usize, &[u64; 8]),
) {
    let mut rows = vec![[[0; 8]; 3]; planes[0].centre.len()];
    for (plane, cells) in planes.iter().enumerate() {
        for (row, words) in rows.iter_mut().zip(cells.rows()) {
            (0..3).for_each(|side| row[side][plane] = words[side]);
        }
    }
    let inner = 1..rows.len() - 1;
    walker.load(diagram, rows.into_iter());
    walker.step(diagram, inner.clone(), [0, u64::MAX, 0]);
    inner.for_each(|row| keep(row - 1, walker.planes(row, 1)));
}

/// Writes the next generation of `torus` into the stepper.
#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
pub(super) fn generation<R: Registers>(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
    let SmallTorusStepper { kernel, next, signals, walker, .. } = stepper;
    let (columns, height) = (torus.columns(), torus.size.height() as usize);
    for column in 0..columns {
        let west = if column == 0 { columns - 1 } else { column - 1 };
        let east = if column + 1 == columns { 0 } else { column + 1 };
        let cell_mask = u64::MAX >> (64 - torus.bits(column));
        for top in (0..height).step_by(ROWS) {
            let count = ROWS.min(height - top);
            let rows_of = |plane: usize| {
                let rows =
                    |column| &torus.words[torus.word_range(column, plane)][top..][..count + 2];
                let (west_end, own_end) = (torus.bits(west) - 1, torus.bits(column) - 1);
                ColumnRows {
                    west: rows(west),
                    centre: rows(column),
                    east: rows(east),
                    west_end,
                    own_end,
                    sees: [column > 0, column + 1 < columns]
                        .map(|it| (it || torus.size.is_torus()).into()),
                }
            };
            let first_word = |plane: usize| torus.word_range(column, plane).start + 1 + top;
            let program = match &kernel.logic {
                Logic::Interpreted(program) => program,
                Logic::Life => {
                    let sums = bytemuck::cast_slice_mut(signals);
                    life(rows_of(0), &mut next.words[first_word(0)..][..count], cell_mask, sums);
                    continue;
                }
                Logic::Walked(diagram) => {
                    let planes: Vec<_> = (0..torus.bit_planes).map(rows_of).collect();
                    walk(walker, diagram, &planes, |row, new| {
                        for (plane, new) in new.iter().enumerate().take(planes.len()) {
                            next.words[first_word(plane) + row] = new & cell_mask;
                        }
                    });
                    continue;
                }
            };
            let slots = signals.chunks_exact_mut(3 * INPUT_LINES).take(torus.bit_planes);
            for (plane, slots) in slots.enumerate() {
                load_inputs(rows_of(plane), slots);
            }
            program.run::<R>([count + 2, count].map(|rows| rows.div_ceil(LINE_WORDS)), signals);
            let results: &[u64] = bytemuck::cast_slice(signals);
            for (plane, &output) in program.outputs.iter().enumerate() {
                let words = &mut next.words[first_word(plane)..][..count];
                for (word, new) in words.iter_mut().zip(&results[output..]) {
                    *word = new & cell_mask;
                }
            }
        }
    }
    next.copy_wrapped_rows();
}

enum Logic {
    Life,
    Interpreted(Program),
    Walked(&'static Diagram),
}

/// The code that steps small tori of any size under one rule.
pub struct SmallTorusKernel {
    bit_planes: usize,
    logic: Logic,
    /// It takes the place of that under Larger than Life.
    range: Option<range::Kernel>,
    /// These are there under a rule of two states that counts all eight neighbours.
    masks: Option<Box<Masks<u64>>>,
    instruction_set: InstructionSet,
}

impl SmallTorusKernel {
    /// `rank` is how many of the processor's fastest instruction sets to pass over.
    pub fn new(rule: Rule, rank: usize) -> Self {
        let logic = match rule.transition() {
            Transition::Diagram(diagram) => Logic::Walked(diagram),
            Transition::Circuit(CircuitRule::LIFE) => Logic::Life,
            Transition::Circuit(rule) => {
                let [summarise, combine] = Circuit::for_rule(rule, GateSet::Binary).for_one_row();
                let lines = [INPUT_LINES, ROWS / LINE_WORDS];
                Logic::Interpreted(Program::new([&summarise, &combine], lines, [0, 1, 2, 3]))
            }
        };
        let range = rule.range().map(|range| range::Kernel::new(range, rank));
        Self {
            bit_planes: rule.bit_planes(),
            logic,
            range,
            masks: Masks::new(rule)
                .filter(|_| rule.states() == 2 && !rule.is_stepwise())
                .map(Box::new),
            instruction_set: InstructionSet::ranked(rank),
        }
    }

    /// Steps the `hare`, and the `tortoise` too if the two are paired, until they are equal or for so many `generations`.
    /// Returns after how many they were equal.
    pub fn until_equal(
        &self,
        [hare, tortoise]: [&mut SmallTorus; 2],
        is_paired: bool,
        generations: u32,
    ) -> Result<Option<u32>> {
        let size = hare.size;
        let (width, height) = (size.width(), size.height() as usize);
        // Copies of such a torus fill a window, and that stays in registers.
        if self.masks.is_some()
            && size.is_torus()
            && 64u32.is_multiple_of(width)
            && 64usize.is_multiple_of(height)
        {
            let own = u64::MAX >> (64 - width);
            let copies = |torus: &SmallTorus| {
                let (rows, across) = (torus.rows(0), u64::MAX / own);
                window::dealt(&std::array::from_fn::<_, 64, _>(|y| rows[y & (height - 1)] * across))
            };
            let masks = self.masks.as_deref().filter(|_| !matches!(self.logic, Logic::Life));
            let mut comparison = Comparison {
                tori: [copies(hare), copies(tortoise)],
                is_paired,
                generations,
                masks,
            };
            let met = (self.instruction_set.step_until_equal)(&mut comparison);
            for (torus, vectors) in [hare, tortoise].into_iter().zip(comparison.tori) {
                torus.set_rows(0, &window::in_order(vectors).map(|row| row & own)[..height]);
            }
            return Ok(met);
        }
        let mut stepper = self.stepper(size)?;
        let are_equal = |_: &u32| {
            stepper.step(hare);
            if is_paired {
                stepper.step(tortoise);
            }
            hare == tortoise
        };
        Ok((1..=generations).find(are_equal))
    }

    pub fn stepper(&self, size: Size) -> Result<SmallTorusStepper<'_>> {
        let plain = || Cells::with_bit_planes(size.width(), size.height(), self.bit_planes);
        let plain = self.range.as_ref().map(|_| plain()).transpose()?;
        Ok(SmallTorusStepper {
            plain,
            ..self.stepper_for(SmallTorus::empty(size, self.bit_planes)?)
        })
    }

    /// The same under a rule of radius 1, for tori like `next`, whose memory it uses.
    pub(super) fn stepper_for(&self, next: SmallTorus) -> SmallTorusStepper<'_> {
        let lines = if let Logic::Interpreted(program) = &self.logic {
            program.lines
        } else {
            2 * INPUT_LINES
        };
        SmallTorusStepper {
            plain: None,
            kernel: self,
            next,
            signals: vec![Line::default(); lines],
            walker: Walker::default(),
        }
    }
}

/// The memory that one thread needs to step small tori of one size.
pub struct SmallTorusStepper<'a> {
    kernel: &'a SmallTorusKernel,
    next: SmallTorus,
    signals: Vec<Line>,
    walker: Walker<3>,
    /// The cells in rows, as the kernel for Larger than Life takes them.
    plain: Option<Cells>,
}

impl SmallTorusStepper<'_> {
    pub fn step(&mut self, torus: &mut SmallTorus) {
        if let Some((kernel, plain)) = self.kernel.range.as_ref().zip(self.plain.as_mut()) {
            torus.copy_to(plain);
            return torus.take(&kernel.next(plain, torus.size));
        }
        (self.kernel.instruction_set.step_small_torus)(self, torus);
        std::mem::swap(&mut torus.words, &mut self.next.words);
    }
}
