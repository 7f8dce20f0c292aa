//! Steps a tile of bit planes under Larger than Life: it gathers the masks, has their sums judged, and makes
//! the next states.

use std::{cell::RefCell, ops::Range};

use teralife_core::{
    Cells, Size,
    life::{RangeRule, low_bits},
};

use super::{
    Recipe,
    sums::{TILE_WORDS, Tile},
};

thread_local! {
    static SCRATCH: RefCell<(Tile, Vec<u32>)> = RefCell::default();
}

/// Some whole rows of a torus or a bounded plane.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub world: Size,
    pub cells: &'a Cells,
    /// The rows above and below those, unless they are the whole world.
    pub beyond: Option<&'a [Cells; 2]>,
}

impl Source<'_> {
    /// What has row `y`, counted from the first of its own, and the row's number there.
    pub fn row(&self, y: i64) -> Option<(&Cells, u32)> {
        let height = i64::from(self.cells.height());
        match self.beyond {
            _ if (0..height).contains(&y) => Some((self.cells, y as u32)),
            Some([above, _]) if y < 0 => Some((above, (y + i64::from(above.height())) as u32)),
            Some([_, below]) => Some((below, (y - height) as u32)),
            None => self.world.is_torus().then(|| (self.cells, y.rem_euclid(height) as u32)),
        }
    }

    /// Copies a `line` from its word `first` on, which may lie beyond an edge.
    #[inline(always)]
    pub fn copy(&self, line: &[u32], first: i64, words: &mut [u32]) {
        let width = self.world.width();
        let within = |word: i64| (word - first).clamp(0, words.len() as i64) as usize;
        let whole = within(0)..within((width / 32).into());
        if !whole.is_empty() {
            words[whole.clone()].copy_from_slice(&line[first.max(0) as usize..][..whole.len()]);
        }
        for (word, at) in words[..whole.start].iter_mut().zip(first..) {
            *word = self.at_edge(line, at);
        }
        for (word, at) in words[whole.end..].iter_mut().zip(first + whole.end as i64..) {
            *word = self.at_edge(line, at);
        }
    }

    /// A `word` of a `line` that does not lie wholly within the world.
    #[inline(always)]
    fn at_edge(&self, line: &[u32], word: i64) -> u32 {
        let width = self.world.width();
        if !self.world.is_torus() {
            return line.get(word as usize).copied().unwrap_or(0);
        }
        let x = 32 * word + if word < 0 { i64::from(width) } else { -i64::from(width) };
        // Dividing is slow, and seldom needed.
        let x = if (0..width.into()).contains(&x) { x } else { x.rem_euclid(width.into()) };
        let (mut x, mut done, mut bits) = (x as u32, 0, 0);
        while done < 32 {
            let count = (32 - x % 32).min(width - x);
            bits |= line[x as usize / 32] >> (x % 32) << done;
            (x, done) = (if x + count == width { 0 } else { x + count }, done + count);
        }
        bits
    }
}

/// Which of 32 cells are in this `state`, given the word of each `plane`.
#[inline(always)]
pub(crate) fn in_state(state: u8, bit_planes: usize, plane: impl Fn(usize) -> u32) -> u32 {
    (0..bit_planes)
        .fold(u32::MAX, |all, at| all & (plane(at) ^ u32::from(state >> at & 1).wrapping_sub(1)))
}

/// The code that steps cells under one rule.
pub struct Kernel {
    recipe: Recipe,
    /// How many of the processor's fastest instruction sets to pass over.
    rank: usize,
}

impl Kernel {
    pub fn new(rule: &RangeRule, rank: usize) -> Self {
        Self { recipe: Recipe::new(rule), rank }
    }

    /// The next generation of the `cells` of a whole `world`.
    pub fn next(&self, cells: &Cells, world: Size) -> Cells {
        let mut next = cells.clone();
        for first in (0..cells.stride()).step_by(TILE_WORDS) {
            let words = first..cells.stride().min(first + TILE_WORDS);
            self.step(
                Source { world, cells, beyond: None },
                words,
                0..cells.height(),
                next.words_mut(),
            );
        }
        next
    }

    fn gather(
        &self,
        source: Source<'_>,
        first: i64,
        rows: Range<i64>,
        (tile, lines): &mut (Tile, Vec<u32>),
    ) {
        let (masks, bit_planes) = (&self.recipe.masks, source.cells.bit_planes());
        let length = tile.line_mut(0).len();
        lines.resize(bit_planes * length, 0);
        for (index, (cells, y)) in
            rows.enumerate().filter_map(|(index, y)| Some((index, source.row(y)?)))
        {
            if bit_planes == 1 {
                source.copy(cells.line(y, 0), first, tile.line_mut(index));
                continue;
            }
            for (plane, line) in lines.chunks_exact_mut(length).enumerate() {
                source.copy(cells.line(y, plane), first, line);
            }
            for (mask, states) in masks.iter().enumerate() {
                for (at, word) in tile.line_mut(index * masks.len() + mask).iter_mut().enumerate() {
                    let is_in = |&state: &u8| {
                        in_state(state, bit_planes, |plane| lines[plane * length + at])
                    };
                    *word = states.iter().map(is_in).fold(0, |any, cells| any | cells);
                }
            }
        }
    }

    /// Steps some `words` of some `rows` into `next`, which is laid out as those whole rows are. Returns
    /// whether any cell changes.
    pub(crate) fn step(
        &self,
        source: Source<'_>,
        words: Range<usize>,
        rows: Range<u32>,
        next: &mut [u32],
    ) -> bool {
        let (cells, radius) = (source.cells, i64::from(self.recipe.radius));
        let (stride, bit_planes) = (cells.stride(), cells.bit_planes());
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.0.clear(&self.recipe, words.len(), rows.len());
            let first = words.start as i64 - scratch.0.border as i64;
            self.gather(
                source,
                first,
                i64::from(rows.start) - radius..i64::from(rows.end) + radius,
                scratch,
            );
            scratch.0.step(&self.recipe, self.rank);

            let mut has_changed = false;
            let all = cells.words()[rows.start as usize * bit_planes * stride..]
                .chunks(bit_planes * stride);
            for (row, (next, old)) in
                next.chunks_exact_mut(bit_planes * stride).zip(all).enumerate()
            {
                if bit_planes == 1 {
                    next[words.clone()].copy_from_slice(scratch.0.lives(row));
                } else {
                    for (at, &lives) in words.clone().zip(scratch.0.lives(row)) {
                        self.decay(lives, &old[at..], &mut next[at..], (stride, bit_planes));
                    }
                }
                if words.end == stride {
                    next[stride - 1] &= low_bits(cells.width() - 32 * (stride as u32 - 1));
                }
                let differs = |plane| {
                    next[plane * stride..][words.clone()] != old[plane * stride..][words.clone()]
                };
                has_changed = has_changed || (0..bit_planes).any(differs);
            }
            has_changed
        })
    }

    /// Gives 32 cells their `next` states. Those that are neither dead nor among the `lives` count up.
    #[inline(always)]
    fn decay(
        &self,
        lives: u32,
        old: &[u32],
        next: &mut [u32],
        (stride, bit_planes): (usize, usize),
    ) {
        let is_in = |state| in_state(state, bit_planes, |plane| old[plane * stride]);
        let alive = lives & (is_in(0) | is_in(1));
        let (mut carry, is_last) = (!alive & !is_in(0), is_in((self.recipe.states - 1) as u8));
        for at in (0..bit_planes).map(|plane| plane * stride) {
            next[at] = (old[at] ^ carry) & !is_last;
            carry &= old[at];
        }
        next[0] |= alive;
    }
}
