//! Steps one tile by up to 16 generations, within the first-level cache.
//!
//! The tile and its ghosts are gathered into scratch lines. Each generation walks down them two
//! rows at a time and writes over what it has read, one row higher, so that after k generations
//! the k ghost rows above and below are used up and the tile lies at the top.

use std::array;

use super::{
    compiled,
    grid::{Grid, Lines},
    interpreter::Program,
    line::{Half, Line, Ring},
};
use crate::engine::Flag;

/// How a rule's circuit is run.
pub(super) enum Logic {
    /// The index of a rule in [`compiled::RULES`].
    Compiled(usize),
    Interpreted(Program),
}

pub(super) struct Job<'a> {
    pub grid: &'a Grid,
    pub tiles: &'a [Option<Lines>],
    pub tile: usize,
    pub generations: u32,
    pub logic: &'a Logic,
    pub scratch: &'a mut Scratch,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// After a step, these start with the tile's new lines.
    pub lines: Vec<Line>,
    signals: Vec<Line>,
}

pub(super) struct Outcome {
    pub flag: Flag,
    pub is_empty: bool,
}

pub(super) type Step = fn(Job<'_>) -> Outcome;

/// Copies the tile, with its ghost cells and ghost rows, into the scratch lines.
#[inline(always)]
fn gather(job: &mut Job<'_>) {
    let (grid, planes, area) = (job.grid, job.grid.planes, job.grid.area(job.tile));
    let (column, _) = grid.place(job.tile);
    let ghosts = grid.ghosts(column);
    // Walks take rows in pairs, and the interpreter in larger groups: spare rows follow.
    let rows = (area.height + 2 * job.generations) as usize;
    let room = (rows + Program::SPARE_ROWS) * planes;
    job.scratch.lines.resize(room.max(job.scratch.lines.len()), Line::default());
    let mut rest = &mut job.scratch.lines[..rows * planes];
    let mut y = (i64::from(area.y) - i64::from(job.generations))
        .rem_euclid(grid.size.height().into()) as u32;
    while !rest.is_empty() {
        let strip = grid.strips.part_of(y);
        let strip_rows = grid.strips.part(strip);
        let (lines, later) =
            rest.split_at_mut(rest.len().min((strip_rows.end - y) as usize * planes));
        let source = |column: u32| {
            Some(
                &job.tiles[grid.number(column, strip)].as_ref()?
                    [(y - strip_rows.start) as usize * planes..],
            )
        };
        match source(column) {
            Some(own) => lines.copy_from_slice(&own[..lines.len()]),
            None => lines.fill(Line::default()),
        }
        for run in &ghosts {
            for (line, other) in lines.iter_mut().zip(source(run.column).unwrap_or_default()) {
                line.0[run.to.0 % 8] |=
                    (other.0[run.from.0 % 8] >> run.from.1 & ((1 << run.bits) - 1)) << run.to.1;
            }
        }
        (rest, y) = (later, strip_rows.end % grid.size.height());
    }
}

/// One generation of a compiled circuit with `P` planes and `S` signals in a summary.
#[inline(always)]
pub(super) fn walk<H: Half, const P: usize, const S: usize>(
    lines: &mut [Line],
    rows: usize,
    summarise: impl Fn([Ring<H>; P]) -> [Ring<H>; S],
    combine: impl Fn([[H; S]; 4]) -> [[H; P]; 2],
) {
    let pairs = lines.as_chunks_mut::<P>().0.as_chunks_mut::<2>().0;
    let pairs = &mut pairs[..=rows.div_ceil(2)];
    let load = |row: &[Line; P]| {
        array::from_fn(
            #[inline(always)]
            |plane| Ring::load(row[plane]),
        )
    };
    let (mut a, mut b) = (summarise(load(&pairs[0][0])), summarise(load(&pairs[0][1])));
    for index in 1..pairs.len() {
        let (c, d) = (summarise(load(&pairs[index][0])), summarise(load(&pairs[index][1])));
        let half = |half: usize| {
            [&a, &b, &c, &d].map(|summary| array::from_fn(|signal| summary[signal].0[half]))
        };
        let (even, odd) = (combine(half(0)), combine(half(1)));
        for row in 0..2 {
            for plane in 0..P {
                pairs[index - 1][row][plane] = Ring([even[row][plane], odd[row][plane]]).store();
            }
        }
        (a, b) = (c, d);
    }
}

#[inline(always)]
pub(super) fn step<H: Half>(mut job: Job<'_>) -> Outcome {
    gather(&mut job);
    let (area, Scratch { lines, signals }) = (job.grid.area(job.tile), job.scratch);
    for left in (0..job.generations).rev() {
        let rows = (area.height + 2 * left) as usize;
        match job.logic {
            Logic::Compiled(rule) => compiled::generation::<H>(*rule, lines, rows),
            Logic::Interpreted(program) => program.generation::<H>(lines, rows, signals),
        }
    }
    let lines = &mut lines[..area.height as usize * job.grid.planes];
    let (own, mut any) =
        (Ring::<H>::load(Line::first(area.width)), Ring::<H>::load(Line::default()));
    for line in lines.iter_mut() {
        let cells = Ring::load(*line) & own;
        (*line, any) = (cells.store(), any | cells);
    }
    let is_empty = any.store() == Line::default();
    let flag = match &job.tiles[job.tile] {
        None if is_empty => Flag::Empty,
        Some(old) if old[..lines.len()] == *lines => Flag::Settled,
        _ => Flag::Changed,
    };
    Outcome { flag, is_empty }
}
