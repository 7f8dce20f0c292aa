//! Runs any table of 3 × 3 cells by looking each cell up in it, a byte of a vector to a cell.
//!
//! A circuit for an isotropic rule may have ten times Life's gates. A lookup costs the same for every rule. A cell's
//! *triple* is the three bits of itself and its neighbours in its row. Of four rows a, b, c and d:
//!
//! 1. The triples of b and c make a number below 64, which picks a byte of a table. That has the cell's fate for each
//!    of the eight triples that a may have. A second table does the same for d.
//! 2. The outer row's triple becomes a byte with one bit set, which picks the fate.
//!
//! The cells stay in their lines. The triples of bit k of each byte, and of bit k + 4, go to the two halves of the same
//! byte of vector k, so that four vectors have all of a row.

use wide::{ShuffleExt, u8x16};

use super::{
    halves::{self, Half, Halves},
    line::Line,
    registers::{Gates, Registers, occupied},
};
use crate::circuit::Side;
use teralife_core::{Rule, life::Family};

/// What the lookup needs of a vector of bytes.
pub(super) trait Bytes: Gates {
    /// A table of 64 bytes, in the form that suits the processor.
    type Table;
    fn table(bytes: &[u8; 64]) -> Self::Table;
    fn of_bytes(byte: u8) -> Self;
    /// The entry of `table` for each byte, which is below 64. AVX-512 heeds only its six low bits.
    fn look_up(self, table: &Self::Table) -> Self;
    /// For each byte, one with the bit set that it names. AVX-512 heeds only its three low bits.
    fn one_hot(self) -> Self;
    /// Sets a `bit` in each byte where `fates` has the bit of `one_hot`. The result counts only once all eight have
    /// been given, from the lowest up.
    fn with_bit_where(self, bit: u8, fates: Self, one_hot: Self) -> Self;
}

/// The entries of [`Bytes::one_hot`].
pub(super) const ONE_HOT: u64 = 0x8040_2010_0804_0201;

/// Writes the next generation of rows `1..=rows` of some lines of two states over rows `0..rows`.
pub(super) type TwoStates = fn(&Tables, &mut [Line], usize, &mut Vec<Line>);

/// The lookup as it is compiled for this processor.
#[derive(Clone, Copy)]
pub(super) struct LookupCode {
    pub two_states: TwoStates,
    /// A rule that heeds fewer of the nine cells has so small a circuit that the interpreter is faster.
    pub fewest_heeded: usize,
}

impl LookupCode {
    pub const PORTABLE: Self = Self {
        two_states: in_halves::<halves::Portable>,
        // Other processors may have no shuffle of bytes, and would take a hundred times as long.
        fewest_heeded: if cfg!(any(test, target_arch = "aarch64", target_arch = "wasm32")) {
            6
        } else {
            usize::MAX
        },
    };
}

impl Bytes for halves::Portable {
    type Table = [u8x16; 4];

    #[inline(always)]
    fn table(bytes: &[u8; 64]) -> Self::Table {
        bytemuck::cast(*bytes)
    }

    #[inline(always)]
    fn of_bytes(byte: u8) -> Self {
        bytemuck::cast([byte; 32])
    }

    #[inline(always)]
    fn look_up(self, table: &Self::Table) -> Self {
        let [low, high]: [u8x16; 2] = bytemuck::cast(self);
        bytemuck::cast([table.shuffle(low), table.shuffle(high)])
    }

    #[inline(always)]
    fn one_hot(self) -> Self {
        let [low, high]: [u8x16; 2] = bytemuck::cast(self);
        let table: u8x16 = bytemuck::cast([ONE_HOT; 2]);
        bytemuck::cast([table.shuffle(low), table.shuffle(high)])
    }

    #[inline(always)]
    fn with_bit_where(self, bit: u8, fates: Self, one_hot: Self) -> Self {
        let [picked, wanted]: [[u8x16; 2]; 2] = bytemuck::cast([fates & one_hot, one_hot]);
        let is_set: Self =
            bytemuck::cast([picked[0].simd_eq(wanted[0]), picked[1].simd_eq(wanted[1])]);
        self | is_set & Self::of_bytes(bit)
    }
}

/// Those for row b and for row c.
pub(super) struct Tables(pub [[u8; 64]; 2]);

pub(super) struct Lookup {
    tables: Tables,
    two_states: TwoStates,
    /// The rule's highest state.
    last: u32,
}

/// The four vectors of a row's triples. Bits 3 and 7 of a byte may have anything.
#[inline(always)]
pub(super) fn triples<R: Registers>([own]: [R; 1]) -> [R; 4] {
    let bytes = |byte: u8| R::load(Line([u64::from_ne_bytes([byte; 8]); 8]));
    let (west, east) = (own.shifted(Side::West), own.shifted(Side::East));
    let even = bytes(0x55).select(west, own.rotated(1));
    let odd = bytes(0x55).select(west.rotated(63), own);
    let join = |two: R, third: R| bytes(0x33).select(two, third);
    [
        join(even, east.rotated(2)),
        join(odd, east.rotated(1)),
        join(even.rotated(62), east),
        join(odd.rotated(62), east.rotated(63)),
    ]
}

/// Adds one `bit` of each byte to the `next` generation of rows b and c, from the triples of rows a and d and the `index`.
#[inline(always)]
pub(super) fn add_fates<V: Bytes>(
    tables: &[V::Table; 2],
    next: &mut [V; 2],
    bit: usize,
    index: V,
    [a, d]: [V; 2],
) {
    next[0] = next[0].with_bit_where(1 << bit, index.look_up(&tables[0]), a.one_hot());
    next[1] = next[1].with_bit_where(1 << bit, index.look_up(&tables[1]), d.one_hot());
}

/// The [`TwoStates`] of a processor that holds a line in two halves. The tables take most of its registers, so the
/// triples of the last few rows wait in `signals`, one to a byte.
#[inline(always)]
pub(super) fn in_halves<H: Half + Bytes>(
    tables: &Tables,
    lines: &mut [Line],
    rows: usize,
    signals: &mut Vec<Line>,
) {
    const KEPT_ROWS: usize = 8;
    let tables = [H::table(&tables.0[0]), H::table(&tables.0[1])];
    signals.resize(signals.len().max(8 * KEPT_ROWS), Line::default());
    let kept = &mut signals.as_chunks_mut::<8>().0[..KEPT_ROWS];
    let low = Halves::<H>::load(Line([0x0707_0707_0707_0707; 8]));
    for row in (0..rows + 2).step_by(2) {
        for row in [row, row + 1] {
            for (k, both) in triples([Halves::<H>::load(lines[row])]).into_iter().enumerate() {
                kept[row % KEPT_ROWS][k] = (both & low).store();
                kept[row % KEPT_ROWS][k + 4] = (both.rotated(60) & low).store();
            }
        }
        let Some(top) = row.checked_sub(2) else { continue };
        let [a, b, c, d] = [0, 1, 2, 3].map(|row| &kept[(top + row) % KEPT_ROWS]);
        for half in 0..2 {
            let mut next = [H::of_bytes(0); 2];
            for bit in 0..8 {
                let of = |row: &[Line; 8]| row[bit].0.as_chunks::<4>().0[half];
                let index = H::load(of(b)) | H::load(of(c).map(|word| word << 3));
                add_fates(&tables, &mut next, bit, index, [H::load(of(a)), H::load(of(d))]);
            }
            for (line, cells) in lines[top..].iter_mut().zip(next) {
                line.0.as_chunks_mut().0[half] = cells.store();
            }
        }
    }
}

impl Lookup {
    /// Gives `None` if a cell of `rule` has more than its table and an age.
    pub fn new(rule: Rule, two_states: TwoStates) -> Option<Self> {
        let table = |cells: &dyn Fn(u32, u32) -> u32| {
            std::array::from_fn(|index| {
                (0..8).map(|outer| u8::from(rule.lives(cells(index as u32, outer))) << outer).sum()
            })
        };
        let tables = Tables([
            table(&|pair, above| above | pair << 3),
            table(&|pair, below| pair | below << 6),
        ]);
        matches!(rule.family(), Family::Plain | Family::Generations(_)).then_some(Self {
            tables,
            two_states,
            last: rule.states() - 1,
        })
    }

    /// Writes the next generation of rows `1..=rows` of `lines` over rows `0..rows`.
    #[inline(always)]
    pub fn generation<R: Registers>(
        &self,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
        alive: &mut Vec<Line>,
    ) {
        match self.last.ilog2() as usize + 1 {
            1 => (self.two_states)(&self.tables, lines, rows, signals),
            // The commonest number gets code of its own, with no loops over the planes.
            2 => self.with_ages::<R>(2, lines, rows, signals, alive),
            more => self.with_ages::<R>(more, lines, rows, signals, alive),
        }
    }

    /// Under a Generations rule, the live cells are stepped in `alive`, and all others then grow older.
    #[inline(always)]
    fn with_ages<R: Registers>(
        &self,
        bit_planes: usize,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
        alive: &mut Vec<Line>,
    ) {
        // The rows are taken in pairs, and two more pairs are read.
        alive.resize(alive.len().max(rows + 5), Line::default());
        for (alive, row) in alive.iter_mut().zip(lines.chunks_exact(bit_planes)).take(rows + 2) {
            *alive = (R::load(row[0]) & !occupied::<R>(&row[1..])).store();
        }
        (self.two_states)(&self.tables, alive, rows, signals);
        for (row, &lives) in alive[..rows].iter().enumerate() {
            let (next, old) = lines[row * bit_planes..][..2 * bit_planes].split_at_mut(bit_planes);
            let (lowest, dying) = (R::load(old[0]), occupied::<R>(&old[1..]));
            let lives = R::load(lives) & !dying;
            // No state is higher, so one that has all the bits of the last is the last.
            let mut is_last = dying;
            for plane in (0..bit_planes).filter(|plane| self.last >> plane & 1 == 1) {
                is_last = is_last & R::load(old[plane]);
            }
            let (ages, mut carry) = ((dying | lowest) & !lives & !is_last, lowest);
            next[0] = (ages & !lowest | lives).store();
            for (next, &old) in next.iter_mut().zip(&*old).skip(1) {
                *next = ((R::load(old) ^ carry) & ages).store();
                carry = carry & R::load(old);
            }
        }
    }
}
