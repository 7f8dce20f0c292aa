//! A piece of the plane for one small pattern of two states, which is stepped only where it is changing.
//!
//! The field has 1024 × 1024 cells, in *blocks* of 8 × 8. A block has *changed* if it differs from what it was two
//! generations ago, so still lifes and blinkers have not. A pass of 8 generations can alter only such blocks and
//! their neighbours. It covers those with *windows* of 8 × 8 blocks, which are put wherever they are needed. A window
//! fits eight vector registers, and stays in them for the whole pass. Its outer ring of blocks are ghosts.
//!
//! The field is stored in [the order of a window](super::window), so a vector is loaded from eight successive words.

use std::{array, ops::Range};

use super::{
    SmallTorus, SmallTorusKernel,
    instruction_set::InstructionSet,
    line::Line,
    masked::Masks,
    registers::Registers,
    window::{dealt, generation, in_order},
};
use teralife_core::{
    Rect, Result, Rule, Size,
    identity::shape::{Cell, Shape},
};

const BLOCK: i64 = 8;
const BLOCKS: usize = 128;
/// The blocks along each side of a window that are not ghosts.
const OWN: usize = 6;
/// Cells must keep to these blocks each way, so that every window lies within the field.
const INSIDE: Range<usize> = 2..BLOCKS - 8;
/// The block that has the cell (0, 0), each way.
const ORIGIN: i64 = 61;

/// 64 columns of cells: for each row of a block, a word for each row of blocks. The padding keeps those
/// eight from competing for the same places in the cache.
type Strip = [[u64; BLOCKS + 8]; 8];

/// A bit for each block, a word to a row.
type Map = [u128; BLOCKS];

/// A rectangle of blocks.
#[derive(Clone, Default)]
struct Blocks {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Blocks {
    /// Those that meet `rect`.
    #[inline]
    fn of(rect: Rect) -> Self {
        let span = |start: i64, end: i64| {
            let within = |block: i64| (ORIGIN + block).clamp(0, BLOCKS as i64 - 1) as usize;
            within(start.div_euclid(BLOCK))..within((end + BLOCK - 1).div_euclid(BLOCK))
        };
        Self { columns: span(rect.x, rect.end()[0]), rows: span(rect.y, rect.end()[1]) }
    }

    #[inline]
    fn rect(&self) -> Rect {
        let start = |blocks: &Range<usize>| (blocks.start as i64 - ORIGIN) * BLOCK;
        let side = |blocks: &Range<usize>| blocks.len() as u64 * BLOCK as u64;
        Rect::new(start(&self.columns), start(&self.rows), side(&self.columns), side(&self.rows))
    }

    /// Its bits in a row of a [`Map`].
    #[inline]
    fn mask(&self) -> u128 {
        (1 << self.columns.end) - (1 << self.columns.start)
    }

    /// Each strip that it meets, with the mask of its cells there.
    #[inline]
    fn strips(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        let Range { start, end } = self.columns;
        (start / 8..end.div_ceil(8)).map(move |strip| {
            let (before, after) =
                (start.saturating_sub(8 * strip), (8 * strip + 8).saturating_sub(end));
            (strip, u64::MAX << (8 * before) & u64::MAX >> (8 * after))
        })
    }

    #[inline]
    fn is_inside(&self) -> bool {
        [&self.columns, &self.rows]
            .iter()
            .all(|it| it.start >= INSIDE.start && it.end <= INSIDE.end)
    }

    #[inline]
    fn include(&mut self, other: &Self) {
        for (own, other) in [(&mut self.columns, &other.columns), (&mut self.rows, &other.rows)] {
            let is_first = own.start == own.end;
            *own = if is_first {
                other.clone()
            } else {
                own.start.min(other.start)..own.end.max(other.end)
            };
        }
    }

    /// The smallest that holds the bits of a `map`, which are within some `rows`.
    #[inline]
    fn around(map: &Map, mut rows: Range<usize>) -> Self {
        let any = map[rows.clone()].iter().fold(0, |any, row| any | row);
        if any == 0 {
            return Self::default();
        }
        while map[rows.start] == 0 {
            rows.start += 1;
        }
        while map[rows.end - 1] == 0 {
            rows.end -= 1;
        }
        Self { columns: any.trailing_zeros() as usize..any.ilog2() as usize + 1, rows }
    }
}

/// A window that has been stepped, and waits until all others have read their ghosts.
struct Window {
    vectors: [Line; 8],
    /// Its top-left block, which is a ghost.
    column: usize,
    row: usize,
}

enum Logic {
    Life,
    Masked(Box<Masks<u64>>),
    /// The window is stepped as a torus of its own.
    Other(Box<(SmallTorusKernel, SmallTorus)>),
}

pub struct Field {
    logic: Logic,
    instruction_set: InstructionSet,
    strips: Vec<Strip>,
    /// The blocks that have cells.
    occupied: Map,
    changed: Map,
    /// The blocks that the present pass has yet to cover.
    awake: Map,
    /// These hold all blocks that have changed, and all that have been written to since it was cleared.
    active: Blocks,
    used: Blocks,
    windows: Vec<Window>,
    /// A hash of what has changed in the last pass. If the cells repeat, so does this.
    pub signature: u64,
}

/// A bit for each of the middle six bytes of a `word` that is not zero.
#[inline(always)]
fn own_blocks(word: u64) -> u64 {
    const LOW: u64 = 0x7F7F_7F7F_7F7F_7F7F;
    let tops = ((word & LOW).wrapping_add(LOW) | word) & 0x0080_8080_8080_8000;
    tops.wrapping_mul(0x0002_0408_1020_4081) >> 56
}

/// A window after some `generations`, and what it was two generations before that.
#[inline(always)]
fn in_registers<R: Registers>(
    mut rows: [R; 8],
    generations: u32,
    combine: impl Fn([[R; 1]; 4], [[R; 2]; 4]) -> [[R; 1]; 2],
) -> [[R; 8]; 2] {
    let mut earlier = rows;
    for left in (0..generations).rev() {
        rows = generation::<R, false>(rows, &combine);
        if left == 2 {
            earlier = rows;
        }
    }
    [rows, earlier]
}

/// The same on a `torus` of 64 × 64 cells.
#[inline(never)]
fn on_torus(
    (kernel, torus): &mut (SmallTorusKernel, SmallTorus),
    vectors: [Line; 8],
    generations: u32,
) -> [[Line; 8]; 2] {
    torus.set_rows(0, &in_order(vectors));
    let (mut stepper, mut earlier) = (kernel.stepper_for(torus.clone()), vectors);
    for left in (0..generations).rev() {
        stepper.step(torus);
        if left == 2 {
            earlier = dealt(torus.rows(0));
        }
    }
    [dealt(torus.rows(0)), earlier]
}

/// Steps the window whose top-left block is at `column` and `row`, and notes what it has and what has changed in it.
#[inline(always)]
fn step_window<R: Registers>(field: &mut Field, column: usize, row: usize, generations: u32) {
    let distance = 8 * (column as u32 % 8);
    let from_first = R::load(Line([u64::MAX << distance; 8]));
    let strips = &field.strips[column / 8..][..2];
    let mut rows = [from_first; 8];
    for (k, vector) in rows.iter_mut().enumerate() {
        let first = R::load(Line(strips[0][k][row..].as_chunks().0[0]));
        let second = R::load(Line(strips[1][k][row..].as_chunks().0[0]));
        *vector = from_first.select(first, second).rotated((64 - distance) % 64);
    }
    let [rows, earlier] = match &mut field.logic {
        Logic::Life => in_registers(
            rows,
            generations,
            #[inline(always)]
            |cells, sums| R::life(cells, sums),
        ),
        Logic::Masked(masks) => {
            let masks = masks.widened(
                #[inline(always)]
                |word| R::load(Line([word; 8])),
            );
            in_registers(
                rows,
                generations,
                #[inline(always)]
                |cells, sums| masks.combine(cells, sums),
            )
        }
        Logic::Other(other) => {
            on_torus(other, rows.map(R::store), generations).map(|vectors| vectors.map(R::load))
        }
    };
    let mut window = Window { vectors: [Line::default(); 8], column, row };
    let (mut any, mut differences) = (rows[0], rows[0] ^ earlier[0]);
    for k in 0..8 {
        (any, differences) = (any | rows[k], differences | rows[k] ^ earlier[k]);
        window.vectors[k] = rows[k].rotated(distance).store();
    }
    field.windows.push(window);
    let (any, differences, own) = (any.store().0, differences.store().0, 0x7E << column);
    let mut hash = field.signature ^ (row << 8 | column) as u64;
    for word in 1..=OWN {
        let occupied = &mut field.occupied[row + word];
        *occupied = *occupied & !own | u128::from(own_blocks(any[word])) << column;
        field.changed[row + word] |= u128::from(own_blocks(differences[word])) << column;
        hash = hash.rotate_left(7) ^ differences[word] << 8 >> 16;
    }
    field.signature = hash.wrapping_mul(0x9E37_79B9_7F4A_7C15);
}

#[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
pub(super) fn pass<R: Registers>(field: &mut Field, generations: u32) {
    let Range { start, end } = field.active.rows;
    for row in start..end {
        let changed = std::mem::take(&mut field.changed[row]);
        for awake in &mut field.awake[row - 1..=row + 1] {
            *awake |= changed << 1 | changed | changed >> 1;
        }
    }
    field.signature = 0;
    for row in start - 1..=end {
        while field.awake[row] != 0 {
            // The window must cover the row's first block, and starts as far to the left of that as is useful.
            let rows = &mut field.awake[row..row + OWN];
            let least = rows[0].trailing_zeros().saturating_sub(OWN as u32 - 1);
            let left =
                least + (rows.iter().fold(0, |any, row| any | row) >> least).trailing_zeros();
            rows.iter_mut().for_each(|row| *row &= !(0x3F << left));
            step_window::<R>(field, left as usize - 1, row - 1, generations);
        }
    }
    const OWN_CELLS: u64 = 0x00FF_FFFF_FFFF_FF00;
    let own_rows = R::load(Line([0, !0, !0, !0, !0, !0, !0, 0]));
    for &Window { ref vectors, column, row } in &field.windows {
        let distance = 8 * (column as u32 % 8);
        let masks = [OWN_CELLS << distance, OWN_CELLS >> 1 >> (63 - distance)];
        for (strip, mask) in field.strips[column / 8..].iter_mut().zip(masks) {
            let mask = R::load(Line([mask; 8])) & own_rows;
            for (words, &vector) in strip.iter_mut().zip(vectors) {
                let words = &mut words[row..].as_chunks_mut().0[0];
                *words = mask.select(R::load(vector), R::load(Line(*words))).store().0;
            }
        }
        field.used.include(&Blocks {
            columns: column + 1..column + 1 + OWN,
            rows: row + 1..row + 1 + OWN,
        });
    }
    field.windows.clear();
    field.active = Blocks::around(&field.changed, start - 1..end + 1);
}

impl Field {
    /// The generations in a pass.
    pub const PASS: u64 = 8;

    /// An empty field, under a `rule` of two states and radius 1 that has no B0. `rank` is how many of the processor's
    /// fastest instruction sets to pass over.
    pub fn new(rule: Rule, rank: usize) -> Result<Self> {
        let logic = match Masks::new(rule) {
            _ if rule == Rule::LIFE => Logic::Life,
            Some(masks) => Logic::Masked(Box::new(masks)),
            None => {
                let torus = SmallTorus::empty(Size::of(64, 64), 1)?;
                Logic::Other(Box::new((SmallTorusKernel::new(rule, rank), torus)))
            }
        };
        Ok(Self {
            logic,
            instruction_set: InstructionSet::ranked(rank),
            strips: vec![[[0; _]; _]; BLOCKS / 8 + 1],
            occupied: [0; _],
            changed: [0; _],
            awake: [0; _],
            active: Blocks::default(),
            used: Blocks::default(),
            windows: Vec::new(),
            signature: 0,
        })
    }

    /// Advances by a pass. Returns `false`, and does nothing, if cells might then leave the field.
    #[inline]
    pub fn step(&mut self) -> bool {
        let fits = self.is_quiet() || self.active.is_inside();
        if fits && !self.is_quiet() {
            (self.instruction_set.step_field)(self, Self::PASS as u32);
        }
        fits
    }

    /// Whether all its cells have a period of 1 or 2.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.active.rows.is_empty()
    }

    /// The cells of the next generation of a quiet field, which is then cleared.
    pub fn take_next_generation(&mut self) -> Vec<Cell<u8>> {
        self.active = Blocks::around(&self.occupied, self.used.rows.clone());
        if !self.is_quiet() {
            self.changed = self.occupied;
            (self.instruction_set.step_field)(self, 1);
        }
        let next = self.cells();
        self.clear();
        next
    }

    /// Adds a `shape`. Returns `false`, and does nothing, if it does not fit.
    #[inline]
    pub fn draw(&mut self, shape: &Shape) -> bool {
        // Two generations ago, it may have been anywhere within two cells.
        let blocks = Blocks::of(shape.bounds().widened(2));
        if !blocks.is_inside() {
            return false;
        }
        for cell in shape.cells() {
            let [x, y] = [cell.x, cell.y].map(|at| (at + ORIGIN * BLOCK) as usize);
            self.strips[x / 64][y % 8][y / 8] |= 1 << (x % 64);
            self.occupied[y / 8] |= 1 << (x / 8);
        }
        self.changed[blocks.rows.clone()].iter_mut().for_each(|row| *row |= blocks.mask());
        self.active.include(&blocks);
        self.used.include(&blocks);
        true
    }

    /// Empties the blocks that meet `rect`. The ring of blocks around them must be empty and unchanged.
    #[inline]
    pub fn erase(&mut self, rect: Rect) {
        let blocks = Blocks::of(rect);
        for (strip, mask) in blocks.strips() {
            for words in &mut self.strips[strip] {
                words[blocks.rows.clone()].iter_mut().for_each(|word| *word &= !mask);
            }
        }
        for row in blocks.rows.clone() {
            self.occupied[row] &= !blocks.mask();
            self.changed[row] &= !blocks.mask();
        }
        self.active = Blocks::around(&self.changed, self.active.rows.clone());
    }

    pub fn clear(&mut self) {
        let used = std::mem::take(&mut self.used);
        self.erase(used.rect());
    }

    /// A rectangle that has held all its cells since it was cleared.
    #[inline]
    pub fn reach(&self) -> Rect {
        self.used.rect()
    }

    /// A rectangle that holds its present cells.
    #[inline]
    pub fn bounds(&self) -> Rect {
        Blocks::around(&self.occupied, self.used.rows.clone()).rect()
    }

    /// Whether `rect` is sure to stay empty throughout the next pass.
    #[inline]
    pub fn stays_empty(&self, rect: Rect) -> bool {
        let lacks = |map: &Map, margin: u32| {
            let blocks = Blocks::of(rect.widened(margin));
            map[blocks.rows.clone()].iter().fold(0, |any, row| any | row) & blocks.mask() == 0
        };
        // The other phase of a blinker may reach into a block that is empty now.
        lacks(&self.occupied, 1) && lacks(&self.changed, Self::PASS as u32)
    }

    /// Adds to `islands` some rectangles of up to 6 × 6 blocks that have changed, and have a ring of empty and unchanged
    /// blocks around them.
    #[inline]
    pub fn find_islands(&self, islands: &mut Vec<Rect>) {
        const BORDER: u64 = 0xFF81_8181_8181_81FF;
        let spread = |bits: u64| {
            let across = bits << 1 | bits | bits >> 1;
            across << 8 | across | across >> 8
        };
        let used = |row: usize| self.occupied[row] | self.changed[row];
        for row in self.active.rows.clone().filter(|row| INSIDE.contains(row)) {
            // An island's first block has none above it or to its left.
            let (above, own) = (used(row - 1), used(row));
            let mut starts = self.changed[row] & !(above << 1 | above | above >> 1 | own << 1);
            while starts != 0 {
                let first = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                let column = first.saturating_sub(3);
                let near =
                    u64::from_le_bytes(array::from_fn(|y| (used(row - 1 + y) >> column) as u8));
                let mut island = 1 << (8 + first - column);
                while island & BORDER == 0 && spread(island) & near != island {
                    island = spread(island) & near;
                }
                if island & BORDER != 0 {
                    continue;
                }
                let columns = island.to_le_bytes().into_iter().fold(0, |any, byte| any | byte);
                let (left, right) =
                    (columns.trailing_zeros() as usize, columns.ilog2() as usize + 1);
                let height = island.ilog2() as usize / 8;
                let rows = 0x0101_0101_0101_0101 >> (8 * (8 - height)) << 8;
                if spread(rows * u64::from(columns)) & near == island {
                    islands.push(
                        Blocks { columns: column + left..column + right, rows: row..row + height }
                            .rect(),
                    );
                }
            }
        }
    }

    /// The number of cells in the blocks that meet `rect`.
    #[inline]
    pub fn population(&self, rect: Rect) -> u32 {
        let (blocks, mut population) = (Blocks::of(rect), 0);
        for (strip, mask) in blocks.strips() {
            for row in blocks.rows.clone() {
                population += self.strips[strip]
                    .iter()
                    .map(|words| (words[row] & mask).count_ones())
                    .sum::<u32>();
            }
        }
        population
    }

    /// The cells of the blocks that meet `rect`, in order.
    #[inline]
    pub fn cells_in(&self, rect: Rect) -> Vec<Cell<u8>> {
        let (blocks, mut cells) = (Blocks::of(rect), Vec::with_capacity(64));
        for row in blocks.rows.clone() {
            let occupied = self.occupied[row] & blocks.mask();
            let Some(last) = occupied.checked_ilog2() else { continue };
            let columns = occupied.trailing_zeros() as usize..last as usize + 1;
            let within = Blocks { columns, rows: row..row + 1 };
            for k in 0..8 {
                for (strip, mask) in within.strips() {
                    let mut word = self.strips[strip][k][row] & mask;
                    while word != 0 {
                        let at = [64 * strip + word.trailing_zeros() as usize, 8 * row + k];
                        let [x, y] = at.map(|at| at as i64 - ORIGIN * BLOCK);
                        cells.push(Cell { x, y, value: 1 });
                        word &= word - 1;
                    }
                }
            }
        }
        cells
    }

    pub fn cells(&self) -> Vec<Cell<u8>> {
        self.cells_in(self.reach())
    }
}
