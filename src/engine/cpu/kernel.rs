//! Steps one tile by up to 16 generations, within the first-level cache.
//!
//! The tile and its ghosts are gathered into scratch lines. Each generation walks down them two
//! rows at a time and writes over what it has read, one row higher, so that after k generations
//! the k ghost rows above and below are used up and the tile lies at the top.

use std::{array, cell::Cell};

use super::{
    compiled,
    grid::{Ghosts, Grid, Lines},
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

#[inline(always)]
fn add_ghosts<H: Half>(line: &mut Line, other: Line, run: &Ghosts) {
    let Ring([even, odd]) = Ring::<H>::load(other);
    let moved = Ring([even.rotated(run.distance), odd.rotated(run.distance)]);
    *line = (Ring::load(*line) | moved & Ring::load(run.mask)).store();
}

/// Copies the tile, with its ghost cells and ghost rows, into the scratch lines.
#[inline(always)]
fn gather<H: Half>(job: &mut Job<'_>) {
    let (grid, planes, area) = (job.grid, job.grid.planes, job.grid.area(job.tile));
    let (column, _) = grid.place(job.tile);
    let ghosts = grid.ghosts(column);
    // Both ways of running a circuit need room beyond the rows.
    let rows = (area.height + 2 * job.generations) as usize;
    let room = (rows + rows / 2 + Program::SPARE_ROWS) * planes;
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
            let pairs = lines.iter_mut().zip(source(run.column).unwrap_or_default());
            // Only a width that is no multiple of 8 puts words out of order, which is slower.
            if run.words == Ghosts::IN_ORDER {
                for (line, other) in pairs {
                    add_ghosts::<H>(line, *other, run);
                }
            } else {
                for (line, other) in pairs {
                    add_ghosts::<H>(
                        line,
                        Line(array::from_fn(|word| other.0[run.words[word] % 8])),
                        run,
                    );
                }
            }
        }
        (rest, y) = (later, strip_rows.end % grid.size.height());
    }
}

/// A closure can be marked for inlining only where it is an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

/// One generation of a compiled circuit with `P` planes and `S` signals in a summary.
///
/// The even and the odd cells each get a walk, since together they would not fit the registers.
/// The even results wait in the lines beyond the rows.
#[inline(always)]
pub(super) fn walk<H: Half, const P: usize, const S: usize>(
    lines: &mut [Line],
    rows: usize,
    summarise: impl Fn([Ring<H>; P]) -> [Ring<H>; S],
    combine: impl Fn([[H; S]; 4]) -> [[H; P]; 2],
) {
    let lines = Cell::from_mut(lines).as_slice_of_cells();
    let (pairs, rest) = lines.as_chunks::<P>().0.as_chunks::<2>().0.split_at(rows.div_ceil(2) + 1);
    let evens = &rest.as_flattened()[..pairs.len()];
    macro_rules! walk_half {
        ($half:literal, |$index:ident, $plane:ident, $next:pat_param| $store:block) => {
            let summary = inlined(
                #[inline(always)]
                |row: &[Cell<Line>; P]| {
                    let both = summarise(array::from_fn(|plane| Ring::load(row[plane].get())));
                    array::from_fn(|signal| both[signal].0[$half])
                },
            );
            let (mut a, mut b) = (summary(&pairs[0][0]), summary(&pairs[0][1]));
            for $index in 1..pairs.len() {
                let (c, d) = (summary(&pairs[$index][0]), summary(&pairs[$index][1]));
                let next = combine([a, b, c, d]);
                for $plane in 0..P {
                    let $next = [next[0][$plane], next[1][$plane]];
                    $store
                }
                (a, b) = (c, d);
            }
        };
    }
    walk_half!(0, |index, plane, next| { evens[index][plane].set(Ring(next).store()) });
    walk_half!(1, |index, plane, odd| {
        let Ring(even) = Ring::load(evens[index][plane].get());
        for row in 0..2 {
            pairs[index - 1][row][plane].set(Ring([even[row], odd[row]]).store());
        }
    });
}

#[inline(always)]
pub(super) fn step<H: Half>(mut job: Job<'_>) -> Outcome {
    gather::<H>(&mut job);
    let (area, Scratch { lines, signals }) = (job.grid.area(job.tile), job.scratch);
    // The next tile will want ghosts from the one after it, which is fetched a little at a time.
    let ahead = job.tiles.get(job.tile + 2).and_then(Option::as_deref).unwrap_or_default();
    let mut ahead = ahead.chunks(ahead.len().div_ceil(job.generations as usize).max(1));
    for left in (0..job.generations).rev() {
        ahead.next().unwrap_or_default().iter().for_each(H::prefetch);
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
