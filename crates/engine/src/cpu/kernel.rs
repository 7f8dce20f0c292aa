//! Steps one tile by up to 16 generations, within the first-level cache.
//!
//! The tile is first copied into scratch lines, with ghost cells from its neighbours on all four
//! sides. In each generation the outermost ring of cells goes wrong, since its own neighbours are
//! missing. A pass ends before that reaches the tile's own cells.
//!
//! Each generation goes down the lines two rows at a time, and writes each new row over the old row
//! above it, which is no longer needed. After k generations, the k ghost rows above and below are
//! used up, and the tile lies at the start of the scratch lines.

use std::{array, cell::RefCell, ops::Range};

use super::{
    compiled::RULES,
    count::{HIGHER_STATES, count},
    grid::{GhostSource, Grid, Lines},
    interpreter::TileProgram,
    line::{LINE_WORDS, Line, WORD_OF_POSITION},
    lookup::{Lookup, LookupCode},
    masked::Masks,
    registers::{Registers, occupied},
    tile_counts::Counts,
    walker::Walker,
    walls::Walls,
};
use crate::{
    Flag,
    circuit::{Circuit, GateSet},
};
use teralife_core::{
    Rule,
    life::{Diagram, Transition},
};

/// How a rule's circuit is run.
pub(super) enum Logic {
    /// The index of a rule in [`RULES`].
    Compiled(usize),
    Masked(Box<Masks<u64>>),
    LookedUp(Box<Lookup>),
    Interpreted(TileProgram),
    /// The rule has a diagram in place of a circuit.
    Walked(&'static Diagram),
}

impl Logic {
    /// Chooses the fastest way, unless a circuit must be `interpreted`.
    pub fn new(rule: Rule, interpreted: bool, code: LookupCode) -> Self {
        let circuit = match rule.transition() {
            Transition::Diagram(diagram) => return Self::Walked(diagram),
            Transition::Circuit(circuit) => circuit,
        };
        let rule = circuit.rule();
        if !interpreted {
            // Spelling out a rule takes longer than a step of a small torus.
            let text = if rule == Rule::LIFE { "B3/S23".to_owned() } else { rule.to_string() };
            if let Some(index) = RULES.iter().position(|known| *known == text) {
                return Self::Compiled(index);
            }
            if let Some(masks) = Masks::new(rule) {
                return Self::Masked(Box::new(masks));
            }
            let is_heeded = |place: &u32| {
                (0..512).any(|cells| rule.lives(cells) != rule.lives(cells ^ 1 << place))
            };
            if let Some(lookup) = Lookup::new(rule, code.two_states)
                && (0..9).filter(is_heeded).count() >= code.fewest_heeded
            {
                return Self::LookedUp(Box::new(lookup));
            }
        }
        Self::Interpreted(TileProgram::new(&Circuit::for_rule(circuit, GateSet::Binary)))
    }
}

/// Where the lines that are stepped, and their ghosts, come from.
pub(super) enum Source<'a> {
    Torus {
        grid: &'a Grid,
        tiles: &'a [Option<Lines>],
        tile: usize,
    },
    /// All cells are dead but for these.
    Plane(&'a [Insert<'a>]),
}

/// Some `lines` of a tile of the plane, which go into those that are stepped from the `first` on. Their words rotate by
/// `distance`, and only the bits that land in `mask` are taken.
pub(super) struct Insert<'a> {
    pub first: usize,
    pub lines: &'a [Line],
    pub distance: u32,
    pub mask: u64,
}

pub(super) struct Job<'a> {
    pub source: Source<'a>,
    /// The width and height are those of the cells that are stepped.
    pub width: u32,
    pub height: u32,
    pub bit_planes: usize,
    pub generations: u32,
    /// That of the first generation and that of the second, which take turns.
    pub logic: [&'a Logic; 2],
    pub scratch: &'a mut Scratch,
    /// Receives the counts of state 1, state 2 and so on. It is empty if the pass does not count.
    pub counts: &'a mut [Counts],
    /// Whether the second of those is of all the states from 2 on.
    pub has_mixed_kind: bool,
    /// Receives the counts of births, if those are wanted.
    pub births: Option<&'a mut Counts>,
}

#[derive(Default)]
pub(super) struct Scratch {
    lines: Vec<Line>,
    signals: Vec<Line>,
    alive: Vec<Line>,
    /// Before a generation this marks the tile's dead cells, and afterwards those that were born.
    newborn: Vec<Line>,
    walker: Walker<LINE_WORDS>,
    /// On the plane, the lines as they were before the pass.
    before: Vec<Line>,
    differences: Vec<u64>,
}

thread_local! {
    pub(super) static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub(super) struct Outcome<'a> {
    /// The new lines.
    pub lines: &'a [Line],
    /// On the plane, the [groups](Line::groups) of each line that have changed.
    pub differences: &'a [u64],
    /// On a torus, how the tile has fared.
    pub flag: Flag,
    pub is_empty: bool,
}

/// Slices of words are compared in bulk, which slices of lines would not be.
fn as_words(lines: &[Line]) -> &[u64] {
    bytemuck::cast_slice(lines)
}

/// Fills `lines` from the start of `own`, which has no lines if its tile is empty.
#[inline(always)]
fn copy_or_clear(lines: &mut [Line], own: &[Line]) {
    match own.get(..lines.len()) {
        Some(own) => lines.copy_from_slice(own),
        None => lines.fill(Line::default()),
    }
}

/// Adds to each of the `lines` its ghost cells from the same one of `others`.
#[inline(always)]
fn add_ghosts<R: Registers>(lines: &mut [Line], others: &[Line], ghosts: &GhostSource) {
    let mask = R::load(ghosts.mask);
    let pairs = lines.iter_mut().zip(others);
    // Only a width that is no multiple of 8 puts words out of order, which is slower.
    if ghosts.words == GhostSource::IN_ORDER {
        for (line, &other) in pairs {
            *line = (R::load(*line) | R::load(other).rotated(ghosts.distance) & mask).store();
        }
    } else {
        for (line, other) in pairs {
            let other = Line(array::from_fn(|word| other.0[ghosts.words[word] % 8]));
            *line = (R::load(*line) | R::load(other).rotated(ghosts.distance) & mask).store();
        }
    }
}

/// Copies a tile of a torus into `rest`, with its ghost cells and so many ghost rows on each side.
#[inline(always)]
fn gather_from_torus<R: Registers>(
    grid: &Grid,
    tiles: &[Option<Lines>],
    tile: usize,
    ghost_rows: u32,
    mut rest: &mut [Line],
) {
    let bit_planes = grid.bit_planes;
    let (column, _) = grid.position(tile);
    let sources = grid.ghost_sources(column);
    let top = i64::from(grid.area(tile).y) - i64::from(ghost_rows);
    let mut y = top.rem_euclid(grid.size.height().into()) as u32;
    while !rest.is_empty() {
        let strip = grid.strips.part_of(y);
        let strip_rows = grid.strips.part(strip);
        let (lines, later) =
            rest.split_at_mut(rest.len().min((strip_rows.end - y) as usize * bit_planes));
        let first = (y - strip_rows.start) as usize * bit_planes;
        let lines_of =
            |column| tiles[grid.number(column, strip)].as_ref().map(|tile| &tile[first..]);
        copy_or_clear(lines, lines_of(column).unwrap_or_default());
        for ghosts in &sources {
            add_ghosts::<R>(lines, lines_of(ghosts.column).unwrap_or_default(), ghosts);
        }
        (rest, y) = (later, strip_rows.end % grid.size.height());
    }
}

/// Does the same for the plane.
#[inline(always)]
fn gather_from_plane<R: Registers>(inserts: &[Insert<'_>], gathered: &mut [Line]) {
    gathered.fill(Line::default());
    for &Insert { first, lines, distance, mask } in inserts {
        let (words, mask) = (GhostSource::IN_ORDER, Line([mask; LINE_WORDS]));
        let source = GhostSource { column: 0, words, distance, mask };
        add_ghosts::<R>(&mut gathered[first..], lines, &source);
    }
}

/// Leaves out the empty rows at each end of `rows`.
#[inline(always)]
fn trimmed<R: Registers>(
    lines: &[Line],
    bit_planes: usize,
    mut rows: Range<usize>,
) -> Range<usize> {
    let is_empty =
        |row: usize| occupied::<R>(&lines[row * bit_planes..][..bit_planes]).store().groups() == 0;
    while !rows.is_empty() && is_empty(rows.start) {
        rows.start += 1;
    }
    while !rows.is_empty() && is_empty(rows.end - 1) {
        rows.end -= 1;
    }
    rows
}

/// Does one `generation` of a pass under a `diagram`. The walker has the cells from the first on, and gives
/// them back to the `lines` only if they are wanted there.
#[inline(never)]
fn walk(
    walker: &mut Walker<LINE_WORDS>,
    diagram: &Diagram,
    lines: &mut [Line],
    walls: &Walls,
    (height, ghost_rows, bit_planes): (u32, u32, usize),
    generation: u32,
    is_wanted: bool,
) {
    let (all_rows, used_up) = ((height + 2 * ghost_rows) as usize, generation as usize + 1);
    if generation == 0 {
        let planes = |row: &[Line], word: usize| {
            array::from_fn(|it| row.get(it).map_or(0, |line| line.0[word]))
        };
        let rows = lines.chunks_exact(bit_planes).take(all_rows);
        walker.load(diagram, rows.map(|row| WORD_OF_POSITION.map(|word| planes(row, word))));
    }
    let rows = used_up..all_rows - used_up;
    let within = WORD_OF_POSITION.map(|word| walls.columns.map_or(u64::MAX, |line| line.0[word]));
    walker.step(diagram, walls.rows_within(rows.clone(), ghost_rows), within);
    for (row, lines) in rows.zip(lines.chunks_exact_mut(bit_planes)).filter(|_| is_wanted) {
        for (phase, word) in WORD_OF_POSITION.into_iter().enumerate() {
            for (line, &plane) in lines.iter_mut().zip(walker.planes(row, phase)) {
                line.0[word] = plane;
            }
        }
    }
}

#[inline(always)]
pub(super) fn step<R: Registers>(mut job: Job<'_>) -> Outcome<'_> {
    let Scratch { lines, signals, alive, newborn, walker, before, differences } = job.scratch;
    let bit_planes = job.bit_planes;
    // All ways of running a circuit read beyond the rows, and the interpreter the furthest.
    let rows = (job.height + 2 * job.generations) as usize;
    let room = (rows + TileProgram::SPARE_ROWS) * bit_planes;
    lines.resize(room.max(lines.len()), Line::default());
    let gathered = &mut lines[..rows * bit_planes];
    let (mut walls, own_lines) = (Walls::NONE, job.height as usize * bit_planes);
    before.clear();
    let (old, to_prefetch) = match job.source {
        Source::Torus { grid, tiles, tile } => {
            walls = Walls::of(grid, tile);
            gather_from_torus::<R>(grid, tiles, tile, job.generations, gathered);
            // The next tile will need ghosts from the one after it. Each generation prefetches a
            // part of that one.
            let to_prefetch = tiles.get(tile + 2).and_then(Option::as_deref);
            (tiles[tile].as_deref(), to_prefetch.unwrap_or_default())
        }
        Source::Plane(inserts) => {
            gather_from_plane::<R>(inserts, gathered);
            before
                .extend_from_slice(&gathered[job.generations as usize * bit_planes..][..own_lines]);
            (None, &[][..])
        }
    };
    let mut to_prefetch =
        to_prefetch.chunks(to_prefetch.len().div_ceil(job.generations as usize).max(1));
    let own = R::load(Line::first_cells(job.width));
    // Only these rows are computed. On the plane all others are empty and stay so, which saves most
    // of the work around a glider.
    let mut active = 0..rows;
    for generation in 0..job.generations {
        // This many ghost rows are left on each side after this generation.
        let left = job.generations - 1 - generation;
        to_prefetch.next().unwrap_or_default().iter().for_each(Line::prefetch);
        walls.apply::<R>(
            &mut lines[..(rows - 2 * generation as usize) * bit_planes],
            bit_planes,
            left + 1,
        );
        if let Source::Plane(_) = job.source {
            // Cells spread by a row each way, and all rows move up by one.
            active = trimmed::<R>(lines, bit_planes, active);
            active.start = active.start.saturating_sub(2);
        }
        active.end = active.end.min((job.height + 2 * left) as usize);
        active.start = active.start.min(active.end);
        if job.births.is_some() {
            newborn.resize(job.height as usize, Line::default());
            let rows = lines[(left as usize + 1) * bit_planes..].chunks_exact(bit_planes);
            for (dead, row) in newborn.iter_mut().zip(rows) {
                *dead = (!occupied::<R>(row)).store();
            }
        }
        let (from, rows) = (&mut lines[active.start * bit_planes..], active.len());
        match job.logic[generation as usize % 2] {
            Logic::Compiled(rule) => R::generation(*rule, from, rows, signals),
            Logic::Masked(masks) => match bit_planes {
                1 => R::masked_generation::<1>(masks, from, rows, signals),
                2 => R::masked_generation::<2>(masks, from, rows, signals),
                3 => R::masked_generation::<3>(masks, from, rows, signals),
                4 => R::masked_generation::<4>(masks, from, rows, signals),
                5 => R::masked_generation::<5>(masks, from, rows, signals),
                6 => R::masked_generation::<6>(masks, from, rows, signals),
                7 => R::masked_generation::<7>(masks, from, rows, signals),
                _ => R::masked_generation::<8>(masks, from, rows, signals),
            },
            Logic::LookedUp(lookup) => lookup.generation::<R>(from, rows, signals, alive),
            Logic::Interpreted(program) => program.generation::<R>(from, rows, signals),
            Logic::Walked(diagram) => {
                let size = (job.height, job.generations, bit_planes);
                let is_wanted = left == 0 || !job.counts.is_empty();
                walk(walker, diagram, lines, &walls, size, generation, is_wanted);
            }
        }
        if let Some(births) = &mut job.births {
            let rows = lines[left as usize * bit_planes..].chunks_exact(bit_planes);
            for (born, row) in newborn.iter_mut().zip(rows) {
                *born = (R::load(*born) & occupied::<R>(row)).store();
            }
            births[generation as usize] = count(newborn, 1, 1, own);
        }
        for (kind, counts) in job.counts.iter_mut().enumerate() {
            let tile = &lines[left as usize * bit_planes..][..own_lines];
            let state = if kind == 1 && job.has_mixed_kind { HIGHER_STATES } else { kind + 1 };
            counts[generation as usize] = count(tile, bit_planes, state, own);
        }
    }
    let lines = &mut lines[..own_lines];
    let mut any = R::load(Line::default());
    for line in lines.iter_mut() {
        let cells = R::load(*line) & own;
        (*line, any) = (cells.store(), any | cells);
    }
    let is_empty = any.store() == Line::default();
    let flag = match old {
        None if is_empty => Flag::Empty,
        Some(old) if as_words(&old[..lines.len()]) == as_words(lines) => Flag::Settled,
        _ => Flag::Changed,
    };
    differences.resize(before.len(), 0);
    for ((groups, &old), &new) in differences.iter_mut().zip(&*before).zip(&*lines) {
        *groups = (R::load(old) ^ R::load(new)).store().groups();
    }
    Outcome { lines, differences, flag, is_empty }
}
