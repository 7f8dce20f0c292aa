//! One circuit for every rule that counts all eight neighbours, which takes the rule as masks.
//!
//! It is slower than a compiled circuit but much faster than the interpreter, since its gates are
//! fixed and its signals stay in registers.
//!
//! A cell's *total* is the number of live cells among all nine, itself included. The pair of rows
//! b and c gives from 0 to 6 of it, and the outer row from 0 to 3. So once the pair's sum is known,
//! only four totals are left, and they differ modulo 4. The circuit looks up those four once for
//! both rows, and each cell then picks one by the two low bits of its total.

use std::array;

use super::registers::{Gates, Registers};
use crate::circuit::Side;
use teralife_core::{
    Rule,
    life::{CENTRE, Family},
};

const MAX_BIT_PLANES: usize = 8;

/// A table of a bit for each total. From 4 on, an entry says whether the bit differs from that of
/// the total four less.
type Table<V> = [V; 10];

/// A rule as masks. In each `V`, either all bits are set or none is.
pub(super) struct Masks<V> {
    /// Whether a dead cell is born.
    births: Table<V>,
    /// Whether a live cell's fate differs from a dead one's.
    exceptions: Table<V>,
    /// The bit planes in which the last state of dying has no bit.
    last_lacks: [V; MAX_BIT_PLANES],
}

fn mask(is_set: bool) -> u64 {
    if is_set { u64::MAX } else { 0 }
}

fn table(bit: impl Fn(usize) -> bool) -> Table<u64> {
    array::from_fn(|total| mask(if total < 4 { bit(total) } else { bit(total) != bit(total - 4) }))
}

impl Masks<u64> {
    /// Gives `None` if the circuit cannot run `rule`.
    pub fn new(rule: Rule) -> Option<Self> {
        if !rule.counts_all_eight()
            || !matches!(rule.family(), Family::Plain | Family::Generations(_))
        {
            return None;
        }
        let lives = |centre: u32, neighbours: usize| {
            let ring = (1 << neighbours) - 1;
            rule.lives(ring & 0b1111 | (ring >> 4) << 5 | centre)
        };
        // No dead cell has a total of 9, and no live one of 0. Each is taken to be like the total
        // that is four away, so that the circuit need not tell the two apart.
        let is_born = |total: usize| lives(0, if total == 9 { 5 } else { total });
        let is_exception = |total: usize| {
            let total = if total == 0 { 4 } else { total };
            lives(CENTRE, total - 1) != is_born(total)
        };
        let last = rule.states() - 1;
        Some(Self {
            births: table(is_born),
            exceptions: table(is_exception),
            last_lacks: array::from_fn(|plane| mask(last >> plane & 1 == 0)),
        })
    }

    /// Turns each mask into a vector, by `repeat`.
    #[inline(always)]
    pub fn widened<V>(&self, repeat: impl Fn(u64) -> V) -> Masks<V> {
        Masks {
            births: self.births.map(&repeat),
            exceptions: self.exceptions.map(&repeat),
            last_lacks: self.last_lacks.map(&repeat),
        }
    }
}

/// The cells in a state above 1. There are at least two bit planes.
#[inline(always)]
fn dying<V: Gates, const P: usize>(bit_planes: &[V; P]) -> V {
    let mut any = bit_planes[P - 1];
    for &plane in &bit_planes[1..] {
        any = any | plane;
    }
    any
}

#[inline(always)]
fn alive<V: Gates, const P: usize>(bit_planes: &[V; P]) -> V {
    if P == 1 { bit_planes[0] } else { bit_planes[0] & !dying(bit_planes) }
}

/// For each cell, the ones and twos of the live cells among itself and its row's neighbours.
#[inline(always)]
pub(super) fn summarise<R: Registers, const P: usize>(bit_planes: [R; P]) -> [R; 2] {
    let centre = alive(&bit_planes);
    R::add_three(centre, centre.shifted(Side::Near), centre.shifted(Side::Far))
}

/// What rows b and c share.
struct Shared<V> {
    /// The two low bits of their sum.
    ones: V,
    twos: V,
    /// The tables' bits for the four totals that are possible, by the total modulo 4.
    births: [V; 4],
    exceptions: [V; 4],
}

impl<V: Gates> Masks<V> {
    /// Computes the next bit planes of rows b and c from the bit planes and summaries of rows a to d.
    #[inline(always)]
    pub fn combine<const P: usize>(&self, cells: [[V; P]; 4], sums: [[V; 2]; 4]) -> [[V; P]; 2] {
        let [a, b, c, d] = sums;
        let shared = self.share(b, c);
        let upper = shared.lives(a, alive(&cells[1]));
        let lower = shared.lives(d, alive(&cells[2]));
        [self.next_state(cells[1], upper), self.next_state(cells[2], lower)]
    }

    #[inline(always)]
    fn share(&self, b: [V; 2], c: [V; 2]) -> Shared<V> {
        let ones = b[0] ^ c[0];
        let [twos, fours] = V::add_three(b[1], c[1], b[0] & c[0]);

        // A total of n takes the place of n - 4 where the pair's sum is at least n - 3.
        let reaches_4 = fours | twos | ones;
        let reaches_5 = fours | twos;
        let reaches_6 = fours | twos & ones;
        let reaches_7 = fours;
        let reaches_8 = fours & (twos | ones);
        let reaches_9 = fours & twos;

        let table = &self.births;
        let births = [
            table[0].flipped(reaches_4, table[4]).flipped(reaches_8, table[8]),
            table[1].flipped(reaches_5, table[5]),
            table[2].flipped(reaches_6, table[6]),
            table[3].flipped(reaches_7, table[7]),
        ];
        let table = &self.exceptions;
        let exceptions = [
            table[0].flipped(reaches_8, table[8]),
            table[1].flipped(reaches_5, table[5]).flipped(reaches_9, table[9]),
            table[2].flipped(reaches_6, table[6]),
            table[3].flipped(reaches_7, table[7]),
        ];
        Shared { ones, twos, births, exceptions }
    }

    /// A dying cell is not born. One that is not alive next counts up, and goes from the last
    /// state to 0.
    #[inline(always)]
    fn next_state<const P: usize>(&self, bit_planes: [V; P], lives: V) -> [V; P] {
        if P == 1 {
            return [lives; P];
        }
        let dying = dying(&bit_planes);
        let lives = lives & !dying;
        // No state is higher, so one that has all the bits of the last is the last. The top plane
        // is always among them.
        let mut is_last = bit_planes[P - 1];
        for (&plane, &is_lacking) in bit_planes[..P - 1].iter().zip(&self.last_lacks) {
            is_last = is_last & (plane | is_lacking);
        }
        let ages = (dying | bit_planes[0]) & !lives & !is_last;

        let mut next = bit_planes;
        next[0] = ages & !bit_planes[0] | lives;
        let mut carry = bit_planes[0];
        for plane in 1..P {
            next[plane] = (bit_planes[plane] ^ carry) & ages;
            carry = carry & bit_planes[plane];
        }
        next
    }
}

impl<V: Gates> Shared<V> {
    /// Whether the rule's table has a cell alive next, given the sum of its `outer` row.
    #[inline(always)]
    fn lives(&self, outer: [V; 2], alive: V) -> V {
        let at_0 = self.births[0].flipped(alive, self.exceptions[0]);
        let at_1 = self.births[1].flipped(alive, self.exceptions[1]);
        let at_2 = self.births[2].flipped(alive, self.exceptions[2]);
        let at_3 = self.births[3].flipped(alive, self.exceptions[3]);

        let is_odd = self.ones ^ outer[0];
        // The ones carry nothing into an odd total. In an even one they are equal, so either of
        // them is the carry.
        let twos_if_odd = self.twos ^ outer[1];
        let twos_if_even = twos_if_odd ^ self.ones;
        is_odd.select(twos_if_odd.select(at_3, at_1), twos_if_even.select(at_2, at_0))
    }
}
