//! Writes apgcodes. `format/apgcode.rs` reads them.
//!
//! The cells are cut into strips of five rows, which `z` separates. A digit in base 32 gives one
//! column of a strip, with the top cell in its lowest bit.
//!
//! Under a Generations rule, more *layers* follow that of the live cells, each after an underscore. The second has the
//! dying cells. The others are the bits of the number of generations for which each will still be there.

use std::collections::BTreeMap;

use super::{names::name_of, shape::Shape};
use crate::{Result, Rule, life::Family, progress::Progress};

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

/// A bit for each layer that has a cell in this `state`.
pub(crate) fn layers_of(state: u8, rule: Rule) -> u32 {
    if state == 1 { 1 } else { 2 + 4 * (rule.states() - 1 - u32::from(state)) }
}

/// The text for a normalised `shape` in its present orientation.
fn layers(shape: &Shape, rule: Rule) -> String {
    let used = shape.cells().iter().fold(1, |used, cell| used | layers_of(cell.value, rule));
    Vec::from_iter((0..=used.ilog2()).map(|layer| strips(shape, rule, layer))).join("_")
}

fn strips(shape: &Shape, rule: Rule, layer: u32) -> String {
    let mut columns: BTreeMap<(i64, i64), u32> = BTreeMap::new();
    for cell in shape.cells().iter().filter(|cell| layers_of(cell.value, rule) >> layer & 1 == 1) {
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

/// Why objects have no codes under `rule`, if so.
pub fn lack_of_codes(rule: Rule) -> Option<&'static str> {
    if !matches!(rule.family(), Family::Plain | Family::Generations(_)) {
        Some("apgcodes are for rules of two states and for Generations rules")
    } else if !rule.has_symmetries_of_its_grid() {
        Some("apgcodes are for rules that are the same in every direction")
    } else {
        None
    }
}

/// The code of a `shape` that is on a cycle of this least `period` under a rule that has codes, and its name if it has one. The code is the
/// shortest text of any phase and orientation, and among those the first in the alphabet. There is none if it would
/// be too long to read back.
pub async fn of_cycle(
    shape: &Shape,
    period: u64,
    rule: Rule,
    progress: &Progress,
) -> Result<Option<(String, Option<&'static str>)>> {
    /// Two characters stand for at most 39 empty columns.
    const WIDEST: u64 = 20 * LONGEST_CODE as u64;
    let bounds = shape.bounds();
    if bounds.width.max(bounds.height) > WIDEST {
        return Ok(None);
    }
    let (mut best, mut phase) = (None, shape.clone());
    for done in 0..period {
        progress.tick(done, period).await?;
        let texts = phase.orientations(rule).map(|shape| layers(&shape, rule));
        best = texts.map(|text| (text.len(), text)).chain(best).min();
        phase = phase.next(rule);
    }
    let Some((..=LONGEST_CODE, text)) = best else { return Ok(None) };
    let code = match (phase == *shape, period) {
        (true, 1) => format!("xs{}_{text}", shape.population()),
        (true, _) => format!("xp{period}_{text}"),
        (false, _) => format!("xq{period}_{text}"),
    };
    let mut phases = shape.phases(rule, 0).take(period as usize);
    let name = name_of(&code).filter(|_| phases.all(|it| it.next(rule) == it.next(Rule::LIFE)));
    Ok(Some((code, name)))
}
