//! The two notations for tables that need have no symmetry: `MAP`, and Wolfram's `W`.

use super::{CENTRE, Family, Neighbours, Rule};
use crate::{Result, error::bail};

const BASE_64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The number of a neighbourhood in a `MAP`, in which the first cell has the highest bit.
fn index_of(cells: u32, neighbours: Neighbours) -> usize {
    let places = (0..9).filter(|place| (neighbours.mask() | CENTRE) >> place & 1 == 1);
    places.fold(0, |index, place| index << 1 | (cells >> place & 1) as usize)
}

fn digits_for(neighbours: Neighbours) -> usize {
    (index_of(511, neighbours) + 1).div_ceil(6)
}

/// The rule of a `text` that follows `MAP`.
pub(super) fn parse_map(text: &str) -> Result<Rule> {
    for neighbours in [Neighbours::Moore, Neighbours::Hexagonal, Neighbours::VonNeumann] {
        let Some((digits, rest)) = text.split_at_checked(digits_for(neighbours)) else { continue };
        let family = match rest.trim_start_matches('=').strip_prefix('/').map(str::parse) {
            None if rest.trim_start_matches('=').is_empty() => Family::Plain,
            Some(Ok(2)) => Family::Plain,
            Some(Ok(states @ 3..=256)) => Family::Generations(states),
            _ => continue,
        };
        let digits: Option<Vec<usize>> = digits.chars().map(|digit| BASE_64.find(digit)).collect();
        let Some(digits) = digits else { continue };
        let bit = |index: usize| digits[index / 6] >> (5 - index % 6) & 1 == 1;
        let table = Rule::from_fn(neighbours, |cells| bit(index_of(cells, neighbours)));
        return Ok(table.in_family(family));
    }
    bail!(Rule, "a MAP rule has 86, 22 or 6 digits of base 64, and may end in /3 for three states")
}

/// A rule's table as a `MAP`.
pub(super) fn map_of(rule: &Rule) -> String {
    let mut digits = vec![0; digits_for(rule.neighbours())];
    for cells in (0..512).filter(|&cells| rule.lives(cells)) {
        let index = index_of(cells, rule.neighbours());
        digits[index / 6] |= 32 >> (index % 6);
    }
    digits.into_iter().fold("MAP".to_owned(), |text, digit| text + &BASE_64[digit..=digit])
}

/// Wolfram's rule of this `number`. Each row is the generation after the row above it, and no cell dies.
pub(super) fn wolfram(number: u8) -> Rule {
    let lives = |cells: u32| cells & CENTRE != 0 || number >> (cells.reverse_bits() >> 29) & 1 == 1;
    Rule::from_fn(Neighbours::Moore, lives)
}

/// The number of a rule that is one of those. Golly has only the even ones.
pub(super) fn wolfram_number(rule: &Rule) -> Option<u8> {
    let bit = |row: u32| u8::from(rule.lives(row)) << (row.reverse_bits() >> 29);
    let number = (1..8).map(bit).sum();
    (wolfram(number) == *rule).then_some(number)
}
