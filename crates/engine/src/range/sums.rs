//! Finds which cells of a tile are alive next, from its masks, with running sums in SIMD.
//!
//! A sum takes 8, 16 or 32 bits, the fewest that tell all sums apart, and may wrap round. A row of a mask
//! is read as words of that width. Bit p of every word is a *phase*, and a vector holds the sums of one
//! phase of successive words:
//!
//! ```text
//!     phase 0:   cell 0   8  16  24 ...
//!     phase 1:        1   9  17  25 ...
//! ```
//!
//! So a cell's neighbour is in the same lane of another vector, and bits become lanes by a mere test. No
//! shuffle is needed.

use std::num::Wrapping;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    Path, Recipe,
    vector::{Portable, Sum, Vector},
};

/// The 32-bit words in the widest vector.
const VECTOR_WORDS: usize = 16;

/// The most words across a tile, and enough bytes for the sums of its columns at any radius.
pub const TILE_WORDS: usize = 128;
const COLUMN_BYTES: usize = 1 << 15;

/// Memory is aligned, since a vector that lies across two lines of the cache costs double.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Aligned([u32; VECTOR_WORDS]);

/// A tile's masks with the cells around them, and the memory to step it. Lengths are in 32-bit words.
#[derive(Default)]
pub(super) struct Tile {
    /// A row has a line for each mask: zeros, `border` words, the tile's own from `start` on, `border` more,
    /// and zeros. The first and the last rows are the radius beyond the tile's.
    masks: Vec<Aligned>,
    stride: usize,
    start: usize,
    pub border: usize,
    /// How far the running sums go beyond each side. Those on diagonals must start where they are zero.
    margin: usize,
    words: usize,
    rows: usize,
    running: [Vec<Aligned>; 2],
    /// For each of the tile's own rows, the cells that have a sum of birth if dead, or of survival if alive.
    lives: Vec<Aligned>,
}

/// Compares sums with the rule's ranges.
struct Judge<V> {
    /// For birth and for survival, the start and the length less one of each range. Most rules have one of
    /// each, and those stay in registers. An empty list has a range whose bits are then dropped.
    first: [[V; 2]; 2],
    others: Vec<(usize, [V; 2])>,
    kept: [V; 2],
}

impl<V: Vector> Judge<V> {
    #[inline(always)]
    fn new<T: Sum>(recipe: &Recipe) -> Self {
        let zero = V::splat(0);
        let mut judge = Self { first: [[zero; 2]; 2], others: Vec::new(), kept: [zero; 2] };
        for (list, ranges) in recipe.sums.iter().enumerate() {
            for (index, sums) in ranges.iter().enumerate() {
                let range = [
                    V::splat(T::repeated(*sums.start())),
                    V::splat(T::repeated(sums.end() - sums.start())),
                ];
                if index == 0 {
                    (judge.first[list], judge.kept[list]) = (range, V::splat(u32::MAX));
                } else {
                    judge.others.push((list, range));
                }
            }
        }
        judge
    }

    /// Adds a phase's `bit` to the `hits` of each list, wherever `sums` are in one of its ranges.
    #[inline(always)]
    fn mark<T: Sum>(&self, sums: V, bit: V, hits: &mut [V; 2]) {
        for (hits, [start, length]) in hits.iter_mut().zip(self.first) {
            *hits = hits.add::<T>(bit.where_at_most::<T>(sums.sub::<T>(start), length));
        }
        for &(list, [start, length]) in &self.others {
            let more = bit.where_at_most::<T>(sums.sub::<T>(start), length);
            *hits =
                if list == 0 { [hits[0].xor(more), hits[1]] } else { [hits[0], hits[1].xor(more)] };
        }
    }

    /// The hits of survival among the cells that are `alive`, and those of birth among the others.
    #[inline(always)]
    fn choose(&self, hits: [V; 2], alive: V) -> V {
        let (born, survive) = (hits[0].and(self.kept[0]), hits[1].and(self.kept[1]));
        born.xor(born.xor(survive).and(alive))
    }
}

fn zero(words: &mut Vec<Aligned>, length: usize) {
    words.clear();
    words.resize(length.div_ceil(VECTOR_WORDS), Aligned::default());
}

impl Tile {
    /// Makes empty masks for so many `words` and `rows` of the tile's own.
    pub fn clear(&mut self, recipe: &Recipe, words: usize, rows: usize) {
        let radius = recipe.radius as usize;
        let (border, reach) = (radius.div_ceil(32), (radius + 2).div_ceil(32));
        let margin = if recipe.path == Path::Diagonals { border + reach } else { 0 };
        (self.border, self.margin, self.start) = (border, margin, margin + reach);
        (self.words, self.rows) = (words, rows);
        self.stride = (words + 2 * self.start).next_multiple_of(VECTOR_WORDS) + 2 * VECTOR_WORDS;
        zero(&mut self.masks, (rows + 2 * radius) * recipe.masks.len() * self.stride);
        self.lives.resize(rows * words.div_ceil(VECTOR_WORDS), Aligned::default());
    }

    /// The line of this number, with its borders.
    pub fn line_mut(&mut self, line: usize) -> &mut [u32] {
        &mut cast_slice_mut(&mut self.masks)[line * self.stride + self.start - self.border..]
            [..self.words + 2 * self.border]
    }

    pub fn lives(&self, row: usize) -> &[u32] {
        &cast_slice(&self.lives)[row * self.words.next_multiple_of(VECTOR_WORDS)..][..self.words]
    }

    /// Finds [`Self::lives`]. `rank` is how many of the processor's fastest instruction sets to pass over.
    pub fn step(&mut self, recipe: &Recipe, rank: usize) {
        #[cfg(target_arch = "x86_64")]
        {
            use super::vector::x86::{Avx2, Avx512};
            #[target_feature(enable = "avx512f,avx512bw")]
            fn with_avx512(tile: &mut Tile, recipe: &Recipe) {
                tile.step_on::<Avx512>(recipe);
            }
            #[target_feature(enable = "avx2")]
            fn with_avx2(tile: &mut Tile, recipe: &Recipe) {
                tile.step_on::<Avx2>(recipe);
            }
            let has_avx512 =
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
            if has_avx512 && rank == 0 {
                // SAFETY: the processor has AVX-512F and AVX-512BW.
                return unsafe { with_avx512(self, recipe) };
            } else if is_x86_feature_detected!("avx2") && rank == usize::from(has_avx512) {
                // SAFETY: the processor has AVX2.
                return unsafe { with_avx2(self, recipe) };
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = rank;
        self.step_on::<Portable>(recipe);
    }

    #[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
    fn step_on<V: Vector>(&mut self, recipe: &Recipe) {
        match (recipe.path == Path::DownAndAcross, recipe.span) {
            (true, ..256) => self.by_columns::<V, Wrapping<u8>>(recipe),
            (true, 256..65_536) => self.by_columns::<V, Wrapping<u16>>(recipe),
            (true, _) => self.by_columns::<V, Wrapping<u32>>(recipe),
            (false, ..256) => self.by_taps::<V, Wrapping<u8>>(recipe),
            (false, 256..65_536) => self.by_taps::<V, Wrapping<u16>>(recipe),
            (false, _) => self.by_taps::<V, Wrapping<u32>>(recipe),
        }
    }

    /// For a square. Each column has a running sum. The square of a word's first cell is added up from
    /// those, and each later phase takes in a column and lets one go.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn by_columns<V: Vector, T: Sum>(&mut self, recipe: &Recipe) {
        let (radius, judge) = (recipe.radius as usize, Judge::<V>::new::<T>(recipe));
        let (side, per_word, lanes) =
            (2 * radius + 1, 32 / T::BITS, size_of::<V>() / size_of::<T>());
        let (zeros, ones, stride) = (V::splat(0), V::splat(T::repeated(1)), self.stride * per_word);
        // The phases of the columns' sums, their totals for each word, and the sums of a square's whole words.
        // A row is judged after the next has been made, since loads across fresh stores would wait for those.
        for words in &mut self.running {
            words.resize(COLUMN_BYTES / size_of::<Aligned>() + 1, Aligned::default());
            words[..(T::BITS + 3) * self.stride / VECTOR_WORDS].fill(Aligned::default());
        }
        // No index is changed by this, but the compiler then sees that none needs a check.
        let capacity = COLUMN_BYTES / size_of::<T>();
        let within = |index: usize| index % capacity;
        let [mut made, mut old] =
            self.running.each_mut().map(|words| cast_slice_mut::<_, T>(words));
        let masks: &[T] = cast_slice(&self.masks);
        let mut all_lives = self.lives.chunks_mut(self.words.div_ceil(VECTOR_WORDS));

        // Where the sum is of the column so many cells from the square's left edge.
        let left = 32 * self.start - radius;
        let column = |x: usize| (left + x) % T::BITS * stride + (left + x) / T::BITS;
        // The words that lie wholly in the first square, and its columns that are in none of those.
        let words = left.div_ceil(T::BITS)..(left + side) / T::BITS;
        let is_loose = |x: &usize| !words.contains(&((left + x) / T::BITS));
        let loose = Vec::from_iter((0..side).filter(is_loose).map(column));
        let moves: [[usize; 2]; 32] =
            std::array::from_fn(|phase| [column(phase + side), column(phase)]);

        for row in 0..=self.rows + 2 * radius {
            std::mem::swap(&mut made, &mut old);
            let is_wide = words.len() > 16;
            if is_wide && row > 2 * radius {
                let (totals, whole) = old[T::BITS * stride..].split_at_mut(stride);
                let mut sum = T::zeroed();
                totals[words.clone()].iter().for_each(|&total| sum += total);
                let moves = totals[words.end..].iter().zip(&totals[words.start..]);
                for (whole, (&entering, &leaving)) in
                    whole[..self.words * per_word].iter_mut().zip(moves)
                {
                    *whole = sum;
                    sum += entering - leaving;
                }
            }
            let (columns, made) = (&old[..capacity + lanes], &mut made[..capacity + lanes]);
            let nothing = &columns[(T::BITS + 2) * stride..][..stride];
            let line = |row: usize| {
                masks
                    .get(row.saturating_mul(stride)..)
                    .and_then(|it| it.get(..stride))
                    .unwrap_or(nothing)
            };
            let (entering, leaving) = (line(row), line(row.wrapping_sub(side)));
            for at in (0..(self.words + self.start + self.border) * per_word).step_by(lanes) {
                let (entering, leaving, mut total) =
                    (V::load(entering, at), V::load(leaving, at), zeros);
                for phase in 0..T::BITS {
                    let bit = V::splat(T::repeated(1 << phase));
                    let sums = V::load(columns, within(phase * stride + at))
                        .add::<T>(ones.where_set::<T>(entering, bit));
                    let sums = sums.sub::<T>(ones.where_set::<T>(leaving, bit));
                    sums.store(made, within(phase * stride + at));
                    total = total.add::<T>(sums);
                }
                total.store(made, T::BITS * stride + at);
            }
            let Some(lives) = (row > 2 * radius).then(|| all_lives.next()).flatten() else {
                continue;
            };
            for at in (0..self.words * per_word).step_by(lanes) {
                let (mut sums, mut hits, mut bit) =
                    (V::load(columns, within((T::BITS + 1) * stride + at)), [zeros; 2], ones);
                for word in if is_wide { 0..0 } else { words.clone() } {
                    sums = sums.add::<T>(V::load(columns, within(T::BITS * stride + word + at)));
                }
                for column in &loose {
                    sums = sums.add::<T>(V::load(columns, within(column + at)));
                }
                for [entering, leaving] in &moves[..T::BITS] {
                    judge.mark::<T>(sums, bit, &mut hits);
                    bit = bit.add::<T>(bit);
                    sums = sums.add::<T>(
                        V::load(columns, within(entering + at))
                            .sub::<T>(V::load(columns, within(leaving + at))),
                    );
                }
                let alive =
                    V::load(masks, (row - 1 - radius) * stride + self.start * per_word + at);
                judge.choose(hits, alive).store::<T>(cast_slice_mut(lives), at);
            }
        }
    }

    /// For any other shape. A running sum on a diagonal stays where it is, and the row slides along it.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn by_taps<V: Vector, T: Sum>(&mut self, recipe: &Recipe) {
        let (radius, judge) = (recipe.radius as usize, Judge::<V>::new::<T>(recipe));
        let (steps, all_rows) = (recipe.path.steps(), self.rows + 2 * radius);
        let (per_word, lanes) = (32 / T::BITS, size_of::<V>() / size_of::<T>());
        // The words of a phase: those of the even rows, and then those of the odd ones if they differ.
        let half = (self.words + 2 * self.margin + all_rows.div_ceil(32))
            .next_multiple_of(VECTOR_WORDS)
            + 2 * VECTOR_WORDS;
        let phase_words = if recipe.path == Path::DownByTwo { 2 * half } else { half };
        self.running.iter_mut().for_each(|words| zero(words, T::BITS * phase_words));
        let [first, second] = self.running.each_mut().map(|words| cast_slice_mut::<_, T>(words));
        let slide = |step: usize, row: usize| match steps[step.min(steps.len() - 1)] {
            [1, _] => all_rows - row,
            [-1, _] => row,
            [_, 2] => row % 2 * 32 * half,
            _ => 0,
        };
        let place = |x: usize| x % T::BITS * phase_words * per_word + x / T::BITS;
        let (masks, row_lanes): (&[T], _) =
            (cast_slice(&self.masks), self.stride * recipe.masks.len() * per_word);
        let mut all_lives = self.lives.chunks_mut(self.words.div_ceil(VECTOR_WORDS));
        // For each phase and tap: how far its word is from the newest row's first, its bit, and its weight.
        let lag = |y: i32| (radius as i32 - y) as usize;
        let taps = (0..T::BITS).flat_map(|phase| recipe.taps.iter().map(move |tap| (phase, tap)));
        let taps = Vec::from_iter(taps.map(|(phase, tap)| {
            let bit = (32 * (tap.mask * self.stride + self.start - self.margin) + phase)
                .wrapping_add_signed(tap.x as isize);
            let word = (bit / T::BITS).wrapping_sub(lag(tap.y) * row_lanes);
            (word, T::repeated(1 << (bit % T::BITS)), T::repeated(tap.weight.into()))
        }));

        for row in 0..all_rows {
            let (missing, slides) = (
                recipe.taps.partition_point(|tap| lag(tap.y) > row),
                [slide(0, row), slide(1, row)],
            );
            for phase in 0..T::BITS {
                let taps = &taps[phase * recipe.taps.len()..][missing..recipe.taps.len()];
                let (inner, outer) = (place(slides[0] + phase), place(slides[1] + phase));
                // Two vectors share the work of finding each tap.
                for at in (0..(self.words + 2 * self.margin) * per_word).step_by(2 * lanes) {
                    let mut sums = [V::load(first, inner + at), V::load(first, inner + at + lanes)];
                    for &(word, bit, weight) in taps {
                        let start = (row * row_lanes + at).wrapping_add(word);
                        let (words, bit, weight) =
                            (&masks[start..start + 2 * lanes], V::splat(bit), V::splat(weight));
                        sums[0] = sums[0].add::<T>(weight.where_set::<T>(V::load(words, 0), bit));
                        sums[1] =
                            sums[1].add::<T>(weight.where_set::<T>(V::load(words, lanes), bit));
                    }
                    for (sums, at) in [(sums[0], at), (sums[1], at + lanes)] {
                        sums.store(first, inner + at);
                        if steps.len() > 1 {
                            V::load(second, outer + at).add::<T>(sums).store(second, outer + at);
                        }
                    }
                }
            }
            let Some(lives) = (row >= 2 * radius).then(|| all_lives.next()).flatten() else {
                continue;
            };
            let last = if steps.len() > 1 { &*second } else { &*first };
            for at in (0..self.words * per_word).step_by(lanes) {
                let (mut hits, mut bit) = ([V::splat(0); 2], V::splat(T::repeated(1)));
                for phase in 0..T::BITS {
                    judge.mark::<T>(
                        V::load(last, place(slides[1] + 32 * self.margin + phase) + at),
                        bit,
                        &mut hits,
                    );
                    bit = bit.add::<T>(bit);
                }
                let alive = V::load(masks, (row - radius) * row_lanes + self.start * per_word + at);
                judge.choose(hits, alive).store::<T>(cast_slice_mut(lives), at);
            }
        }
    }
}
