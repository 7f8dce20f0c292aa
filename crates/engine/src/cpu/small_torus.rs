//! A small torus in one piece, stepped one generation at a time, under any rule.
//!
//! The engine's tiles are 480 cells wide and pay off over many generations. A small torus suits work that
//! looks at every generation of a small torus. It is cut into columns of 64 cells, a word to a row,
//! so that every loop runs down plain arrays and the compiler makes it SIMD.

use std::ops::Range;

use super::strands::{ROWS, Strands};
use teralife_core::{Cells, Result, Rule, Size, memory};

#[derive(PartialEq, Eq)]
pub struct SmallTorus {
    size: Size,
    planes: usize,
    /// For each column and plane: its last row, all its rows, and its first row. The first cell of
    /// a word is in the lowest bit, and spare bits are zero.
    words: Vec<u64>,
}

impl SmallTorus {
    pub fn words_for(size: Size, planes: usize) -> u64 {
        u64::from(size.width().div_ceil(64)) * planes as u64 * (u64::from(size.height()) + 2)
    }

    pub fn empty(size: Size, planes: usize) -> Result<Self> {
        Ok(Self { size, planes, words: memory::zeroed(Self::words_for(size, planes))? })
    }

    pub fn of(cells: &Cells) -> Result<Self> {
        let mut torus = Self::empty(Size::new(cells.width(), cells.height())?, cells.planes())?;
        torus.fill(|index, y| {
            std::array::from_fn::<_, 8, _>(|plane| match plane < cells.planes() {
                true => cells.line(y, plane)[index as usize],
                false => 0,
            })
        });
        Ok(torus)
    }

    fn columns(&self) -> usize {
        self.size.width().div_ceil(64) as usize
    }

    /// The cells in each word of a column.
    fn bits(&self, column: usize) -> u32 {
        (self.size.width() - 64 * column as u32).min(64)
    }

    /// Where the words of one plane of a column are.
    fn place(&self, column: usize, plane: usize) -> Range<usize> {
        let length = self.size.height() as usize + 2;
        let start = (column * self.planes + plane) * length;
        start..start + length
    }

    fn copy_wrapped_rows(&mut self) {
        let height = self.size.height() as usize;
        for words in self.words.chunks_exact_mut(height + 2) {
            words[0] = words[height];
            words[height + 1] = words[1];
        }
    }

    /// Replaces every cell. `planes_at(index, y)` gives the low planes of cells `32 * index..`.
    pub fn fill<const N: usize>(&mut self, planes_at: impl Fn(u32, u32) -> [u32; N]) {
        self.words.fill(0);
        for index in 0..self.size.width().div_ceil(32) {
            let column = index as usize / 2;
            let real = u64::MAX >> (64 - self.bits(column));
            for y in 0..self.size.height() {
                for (plane, half) in planes_at(index, y).into_iter().enumerate().take(self.planes) {
                    let at = self.place(column, plane).start + 1 + y as usize;
                    self.words[at] |= u64::from(half) << (index % 2 * 32) & real;
                }
            }
        }
        self.copy_wrapped_rows();
    }

    pub fn to_cells(&self) -> Result<Cells> {
        let mut cells = Cells::with_planes(self.size.width(), self.size.height(), self.planes)?;
        for y in 0..self.size.height() {
            for plane in 0..self.planes {
                for (index, half) in cells.line_mut(y, plane).iter_mut().enumerate() {
                    let word = self.words[self.place(index / 2, plane).start + 1 + y as usize];
                    *half = (word >> (index % 2 * 32)) as u32;
                }
            }
        }
        Ok(cells)
    }

    /// Takes the cells of a small torus of the same size.
    pub fn copy(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
    }

    /// Adds the cells of a small torus of the same size. Both have two states.
    pub fn include(&mut self, other: &Self) {
        for (word, more) in self.words.iter_mut().zip(&other.words) {
            *word |= more;
        }
    }
}

/// Some rows of one plane of a column, with those beside them.
#[derive(Clone, Copy)]
pub(super) struct Beside<'a> {
    west: &'a [u64],
    centre: &'a [u64],
    east: &'a [u64],
    /// The place of the last cell in a word of the west column, and in one of this.
    west_end: u32,
    own_end: u32,
}

impl Beside<'_> {
    /// For each row: the cells' west neighbours, the cells, and their east neighbours. Spare bits
    /// may hold anything.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = [u64; 3]> {
        let (west_end, own_end) = (self.west_end, self.own_end);
        self.west.iter().zip(self.centre).zip(self.east).map(move |((west, &centre), east)| {
            // Unlike `>>` and `<<`, these have no check that would keep a test's build from SIMD.
            let (west, east) = (west.wrapping_shr(west_end), (east & 1).wrapping_shl(own_end));
            [centre << 1 | west, centre, centre >> 1 | east]
        })
    }
}

/// The ones and the twos of the sum of three bits.
#[inline(always)]
fn add_three([a, b, c]: [u64; 3]) -> [u64; 2] {
    let differ = a ^ b;
    [differ ^ c, a & b | differ & c]
}

/// Life's next generation of all but the first and last of some rows.
#[inline(always)]
fn life(cells: Beside<'_>, next: &mut [u64], real: u64, sums: &mut [u64]) {
    let count = next.len();
    let (ones, twos) = sums.split_at_mut(ROWS + 2);
    let (ones, twos) = (&mut ones[..count + 2], &mut twos[..count + 2]);
    for (row, (ones, twos)) in cells.rows().zip(ones.iter_mut().zip(twos.iter_mut())) {
        [*ones, *twos] = add_three(row);
    }
    fn thrice(words: &[u64], count: usize) -> [&[u64]; 3] {
        [&words[..count], &words[1..][..count], &words[2..][..count]]
    }
    let (ones, twos) = (thrice(ones, count), thrice(twos, count));
    let alive = &cells.centre[1..][..count];
    for y in 0..count {
        // All nine cells add up to odd + 2 * (carry + two) + 4 * four.
        let [odd, carry] = add_three([ones[0][y], ones[1][y], ones[2][y]]);
        let [two, four] = add_three([twos[0][y], twos[1][y], twos[2][y]]);
        let is_three = odd & (carry ^ two) & !four;
        let is_four = !odd & !(carry ^ two) & (four ^ two);
        next[y] = (is_three | is_four & alive[y]) & real;
    }
}

#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
fn generation(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
    let SmallTorusStepper { logic, next, signals } = stepper;
    let (columns, height) = (torus.columns(), torus.size.height() as usize);
    for column in 0..columns {
        let west = if column == 0 { columns - 1 } else { column - 1 };
        let east = if column + 1 == columns { 0 } else { column + 1 };
        let real = u64::MAX >> (64 - torus.bits(column));
        for top in (0..height).step_by(ROWS) {
            let count = ROWS.min(height - top);
            let beside = |plane: usize| {
                let rows = |column| &torus.words[torus.place(column, plane)][top..][..count + 2];
                let (west_end, own_end) = (torus.bits(west) - 1, torus.bits(column) - 1);
                Beside {
                    west: rows(west),
                    centre: rows(column),
                    east: rows(east),
                    west_end,
                    own_end,
                }
            };
            let place = |plane: usize| torus.place(column, plane).start + 1 + top;
            let Some(strands) = &logic.strands else {
                life(beside(0), &mut next.words[place(0)..][..count], real, signals);
                continue;
            };
            strands.run(beside, count, signals);
            for plane in 0..torus.planes {
                let words = &mut next.words[place(plane)..][..count];
                for (word, new) in words.iter_mut().zip(strands.result(plane, signals)) {
                    *word = new & real;
                }
            }
        }
    }
    next.copy_wrapped_rows();
}

type Generation = fn(&mut SmallTorusStepper<'_>, &SmallTorus);

/// [`generation`] in each wide instruction set that this processor has, from the fastest.
#[cfg(target_arch = "x86_64")]
fn wide_generations() -> Vec<Generation> {
    #[target_feature(enable = "avx512f")]
    fn with_avx512(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
        generation(stepper, torus);
    }
    #[target_feature(enable = "avx2")]
    fn with_avx2(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
        generation(stepper, torus);
    }
    let mut all: Vec<Generation> = Vec::new();
    if is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has AVX-512F.
        all.push(|stepper, torus| unsafe { with_avx512(stepper, torus) });
    }
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        all.push(|stepper, torus| unsafe { with_avx2(stepper, torus) });
    }
    all
}

#[cfg(not(target_arch = "x86_64"))]
fn wide_generations() -> Vec<Generation> {
    Vec::new()
}

/// A rule, made ready for small tori of any size.
pub struct SmallTorusKernel {
    planes: usize,
    /// Life has code of its own instead.
    strands: Option<Strands>,
    generation: Generation,
}

impl SmallTorusKernel {
    /// It passes over the `rank` fastest instruction sets.
    pub fn new(rule: Rule, rank: usize) -> Self {
        Self {
            planes: rule.planes(),
            strands: (rule != Rule::LIFE).then(|| Strands::new(rule)),
            generation: wide_generations().get(rank).copied().unwrap_or(generation),
        }
    }

    pub fn stepper(&self, size: Size) -> Result<SmallTorusStepper<'_>> {
        let words = self.strands.as_ref().map_or(2 * (ROWS + 2), Strands::words);
        Ok(SmallTorusStepper {
            logic: self,
            next: SmallTorus::empty(size, self.planes)?,
            signals: vec![0; words],
        })
    }
}

/// The room that one thread needs to step small tori of one size.
pub struct SmallTorusStepper<'a> {
    logic: &'a SmallTorusKernel,
    next: SmallTorus,
    signals: Vec<u64>,
}

impl SmallTorusStepper<'_> {
    pub fn step(&mut self, torus: &mut SmallTorus) {
        (self.logic.generation)(self, torus);
        std::mem::swap(&mut torus.words, &mut self.next.words);
    }
}
