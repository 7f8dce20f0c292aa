//! Steps one tile by up to 16 generations, within the first-level cache.
//!
//! The tile and its ghosts are gathered into scratch lines. Each generation walks down them two
//! rows at a time and writes over what it has read, one row higher, so that after k generations
//! the k ghost rows above and below are used up and the tile lies at the top.

use std::array;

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
    // Both ways of running a circuit read beyond the rows, and the interpreter the furthest.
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

/// Pairs of rows whose summaries are kept: two being combined, one being made, and one more so
/// that finding a pair's place needs no division.
const KEPT_PAIRS: usize = 4;

/// One generation of a compiled circuit with `P` planes, and `S` other signals in a summary.
///
/// Summaries wait in `signals`, since those of four rows would not fit the registers. Each is made
/// a turn before it is wanted, so that nothing waits for it to be stored.
#[inline(always)]
pub(super) fn walk<H: Half, const P: usize, const S: usize>(
    lines: &mut [Line],
    rows: usize,
    signals: &mut Vec<Line>,
    summarise: impl Fn([Ring<H>; P]) -> [Ring<H>; S],
    combine: impl Fn([[H; P]; 4], [[H; S]; 4]) -> [[H; P]; 2],
) {
    signals.resize(signals.len().max(KEPT_PAIRS * 2 * S), Line::default());
    let summaries = &mut in_pairs::<S>(signals)[..KEPT_PAIRS];
    let pairs = &mut in_pairs::<P>(lines)[..rows.div_ceil(2) + 2];
    summarise_pair(&pairs[0], &mut summaries[0], &summarise);
    summarise_pair(&pairs[1], &mut summaries[1], &summarise);
    for index in 0..pairs.len() - 2 {
        let [upper, lower, later] = [index, index + 1, index + 2].map(|pair| pair % KEPT_PAIRS);
        summarise_pair(&pairs[index + 2], &mut summaries[later], &summarise);
        // Written out twice, since the compiler would not unroll a large circuit's loop.
        macro_rules! make_half {
            ($half:literal) => {
                let planes = halves(&pairs[index], &pairs[index + 1], $half);
                let next = combine(planes, halves(&summaries[upper], &summaries[lower], $half));
                for (line, cells) in
                    pairs[index].as_flattened_mut().iter_mut().zip(next.as_flattened())
                {
                    line.set_half($half, *cells);
                }
            };
        }
        make_half!(0);
        make_half!(1);
    }
}

/// Two rows of `N` lines each.
type Pair<const N: usize> = [[Line; N]; 2];

#[inline(always)]
fn in_pairs<const N: usize>(lines: &mut [Line]) -> &mut [Pair<N>] {
    lines.as_chunks_mut().0.as_chunks_mut().0
}

#[inline(always)]
fn summarise_pair<H: Half, const P: usize, const S: usize>(
    rows: &Pair<P>,
    summaries: &mut Pair<S>,
    summarise: &impl Fn([Ring<H>; P]) -> [Ring<H>; S],
) {
    for row in 0..2 {
        let summary = summarise(array::from_fn(|plane| Ring::load(rows[row][plane])));
        for signal in 0..S {
            summaries[row][signal] = summary[signal].store();
        }
    }
}

/// The even or the odd cells of four rows.
#[inline(always)]
fn halves<H: Half, const N: usize>(upper: &Pair<N>, lower: &Pair<N>, half: usize) -> [[H; N]; 4] {
    let of = |row: &[Line; N]| array::from_fn(|line| Ring::<H>::load(row[line]).0[half]);
    [of(&upper[0]), of(&upper[1]), of(&lower[0]), of(&lower[1])]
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
            Logic::Compiled(rule) => compiled::generation::<H>(*rule, lines, rows, signals),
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
