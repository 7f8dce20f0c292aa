//! Writes the part of an apgcode that follows the underscore. `format/apgcode.rs` reads it.
//!
//! The cells are cut into strips of five rows, which `z` separates. A digit in base 32 gives one
//! column of a strip, with the top cell in its lowest bit.

use std::collections::BTreeMap;

use super::shape::Shape;
use crate::{Result, progress::Progress};

/// The most characters after the underscore.
pub(crate) const LONGEST_CODE: usize = 60_000;

/// A pattern gets a code only if one of its phases has at most this many cells, as every object of
/// a census has.
pub const MOST_CELLS: u64 = 1 << 14;

fn digit(value: u32) -> char {
    char::from_digit(value, 36).unwrap_or('?')
}

/// Adds a run of empty columns to `text`.
fn push_gap(text: &mut String, mut columns: i64) {
    const LONGEST: i64 = 39;
    while columns > LONGEST {
        text.push_str("yz");
        columns -= LONGEST;
    }
    match columns {
        0 => {}
        1 => text.push('0'),
        2 => text.push('w'),
        3 => text.push('x'),
        _ => text.extend(['y', digit(columns as u32 - 4)]),
    }
}

/// The text for a normalised `shape` in its present orientation.
fn strips(shape: &Shape) -> String {
    let mut columns: BTreeMap<(i64, i64), u32> = BTreeMap::new();
    for cell in shape.cells() {
        *columns.entry((cell.y / 5, cell.x)).or_default() |= 1 << (cell.y % 5);
    }
    let mut text = String::new();
    let mut last_strip = 0;
    let mut next_x = 0;
    for ((strip, x), column) in columns {
        if strip > last_strip {
            text.extend((last_strip..strip).map(|_| 'z'));
            last_strip = strip;
            next_x = 0;
        }
        push_gap(&mut text, x - next_x);
        text.push(digit(column));
        next_x = x + 1;
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

/// The canonical text for a cycle of `period` `phases`: the shortest of all their orientations, and
/// among those the first in the alphabet. There is none if it would be too long to read back.
pub async fn canonical(
    phases: impl Iterator<Item = Shape>,
    period: u64,
    progress: &Progress,
) -> Result<Option<String>> {
    let mut best = None;
    for (done, phase) in (0..).zip(phases) {
        progress.tick(done, period).await?;
        let texts = phase.orientations().map(|shape| strips(&shape));
        best = texts.map(|text| (text.len(), text)).chain(best).min();
    }
    Ok(best.filter(|&(length, _)| length <= LONGEST_CODE).map(|(_, text)| text))
}
