//! What is done with a tile's lines besides stepping them.

use super::{
    grid::Lines,
    halves::{Halves, Portable},
    line::Line,
    registers::Registers,
};
use teralife_core::{
    Cells, Result, Rule,
    life::{Area, WordSum},
};

/// Some whole rows of a tile, as plain cells.
pub(super) fn unpack(lines: Option<&Lines>, part: Area, planes: usize) -> Result<Cells> {
    let mut cells = Cells::with_planes(part.width, part.height, planes)?;
    let stride = cells.stride();
    let lines = lines.map_or(&[][..], |lines| &lines[part.y as usize * planes..]);
    for (words, line) in cells.words_mut().chunks_mut(stride).zip(lines) {
        if *line != Line::default() {
            words.copy_from_slice(&line.to_words()[..stride]);
        }
    }
    Ok(cells)
}

/// Puts whole rows back into a tile, from its row `top` on.
pub(super) fn pack(cells: &Cells, lines: &mut [Line], top: u32) {
    let lines = &mut lines[top as usize * cells.planes()..];
    for (line, words) in lines.iter_mut().zip(cells.words().chunks(cells.stride())) {
        *line = Line::from_words(words);
    }
}

/// Adds the cells of `among` in a row to `counts`, by the planes that are left and the `state` so far.
fn count_states(planes: &[Line], among: Halves<Portable>, state: usize, counts: &mut [u32]) {
    match planes.split_last() {
        _ if among.store() == Line::default() => {}
        None if state == 0 => {}
        None => counts[state - 1] += among.store().count() as u32,
        Some((&top, rest)) => {
            count_states(rest, among & Halves::load(top), state * 2 + 1, counts);
            count_states(rest, among & !Halves::load(top), state * 2, counts);
        }
    }
}

/// The cells of some rows in each state from 1 on.
pub(super) fn populations(lines: &[Line], rule: Rule) -> Box<[u32]> {
    let mut counts = vec![0; rule.states() as usize - 1].into_boxed_slice();
    if rule.planes() == 1 {
        counts[0] = lines.iter().map(|line| line.count() as u32).sum();
        return counts;
    }
    for row in lines.chunks(rule.planes()) {
        count_states(row, !Halves::load(Line::default()), 0, &mut counts);
    }
    counts
}

/// What the `lines` of a tile that covers `area` add to the checksum.
pub(super) fn word_sum(lines: &[Line], area: Area, planes: usize) -> WordSum {
    let of_line = |(index, line): (usize, &Line)| {
        let y = area.y + (index / planes) as u32;
        WordSum::of_line(&line.to_words(), area.x / 32, y, index % planes)
    };
    let occupied = lines.iter().enumerate().filter(|(_, line)| **line != Line::default());
    occupied.map(of_line).fold(WordSum::default(), WordSum::plus)
}
