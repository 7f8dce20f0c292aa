//! Steps a tile by one generation under any rule, and then leaves it to chance.

use std::{cell::RefCell, ops::Range};

use teralife_core::{
    Cells, Chance, Result, Rule, Size,
    life::{CircuitRule, Draw, low_bits},
    vectors,
};

use crate::{
    cpu::{SmallTorus, SmallTorusKernel},
    range::{self, Source, TILE_WORDS},
};

thread_local! {
    static SUMS: RefCell<Vec<u32>> = RefCell::default();
}

/// Some `words` of some `rows`, and where their next generation goes: into the whole of those rows.
pub(super) struct Tile<'a> {
    pub source: Source<'a>,
    pub words: Range<usize>,
    pub rows: Range<u32>,
    pub next: &'a mut [u32],
}

enum Logic {
    Life,
    Range(range::Kernel),
    /// The tile and the cells round it are stepped as a small torus.
    Other(SmallTorusKernel),
}

pub(super) struct Kernel {
    logic: Logic,
    chance: Chance,
    /// For each draw; see [`Draw::odds_of_none`].
    odds: [[u64; 32]; 2],
    /// How many of the processor's fastest instruction sets to pass over.
    rank: usize,
}

#[inline(always)]
fn add_three(a: u32, b: u32, c: u32) -> (u32, u32) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

impl Tile<'_> {
    /// Life, in loops that the compiler turns into SIMD. Each row's cells are added across, and three of those sums
    /// down.
    #[inline(always)]
    fn life(&mut self, sums: &mut Vec<u32>) {
        let (count, stride, mut line) =
            (self.words.len(), self.source.cells.stride(), [0; TILE_WORDS + 2]);
        sums.resize(2 * count * (self.rows.len() + 2), 0);
        for (y, sums) in (i64::from(self.rows.start) - 1..).zip(sums.chunks_exact_mut(2 * count)) {
            match self.source.row(y) {
                Some((cells, y)) => self.source.copy(
                    cells.line(y, 0),
                    self.words.start as i64 - 1,
                    &mut line[..count + 2],
                ),
                None => line.fill(0),
            }
            let (ones, twos) = sums.split_at_mut(count);
            let words = line.iter().zip(&line[1..]).zip(&line[2..]);
            for ((ones, twos), ((west, &own), east)) in ones.iter_mut().zip(twos).zip(words) {
                (*ones, *twos) = add_three(own << 1 | west >> 31, own, own >> 1 | east << 31);
            }
        }
        for (row, next) in self.next.chunks_exact_mut(stride).enumerate() {
            let part = |index: usize| &sums[(2 * row + index) * count..][..count];
            let (ones, twos) = ([part(0), part(2), part(4)], [part(1), part(3), part(5)]);
            let alive = &self.source.cells.line(self.rows.start + row as u32, 0)
                [self.words.start..][..count];
            let next = &mut next[self.words.start..][..count];
            for at in 0..count {
                // All nine cells add up to odd + 2 * (carry + two) + 4 * four.
                let (odd, carry) = add_three(ones[0][at], ones[1][at], ones[2][at]);
                let (two, four) = add_three(twos[0][at], twos[1][at], twos[2][at]);
                next[at] =
                    odd & (carry ^ two) & !four | !odd & !(carry ^ two) & (four ^ two) & alive[at];
            }
        }
    }

    fn as_small_torus(&mut self, kernel: &SmallTorusKernel) -> Result<()> {
        let (stride, bit_planes) = (self.source.cells.stride(), self.source.cells.bit_planes());
        let size = Size::new(32 * (self.words.len() as u32 + 2), self.rows.len() as u32 + 2)?;
        let mut padded = Cells::with_bit_planes(size.width(), size.height(), bit_planes)?;
        for row in 0..size.height() {
            let Some((cells, y)) = self.source.row(i64::from(self.rows.start + row) - 1) else {
                continue;
            };
            for plane in 0..bit_planes {
                self.source.copy(
                    cells.line(y, plane),
                    self.words.start as i64 - 1,
                    padded.line_mut(row, plane),
                );
            }
        }
        let mut torus = SmallTorus::of(&padded)?;
        kernel.stepper(size)?.step(&mut torus);
        let stepped = torus.to_cells()?;
        for (next, line) in self
            .next
            .chunks_exact_mut(stride)
            .zip(stepped.words().chunks(stepped.stride()).skip(bit_planes))
        {
            next[self.words.clone()].copy_from_slice(&line[1..][..self.words.len()]);
        }
        Ok(())
    }
}

impl Kernel {
    pub fn new(rule: Rule, rank: usize) -> Self {
        let logic = match rule.range() {
            Some(range) => Logic::Range(range::Kernel::new(range, rank)),
            None if rule.for_circuit() == Some(CircuitRule::LIFE) => Logic::Life,
            None => Logic::Other(SmallTorusKernel::new(rule, rank)),
        };
        let chance = rule.chance();
        Self { logic, chance, odds: chance.draws(0).map(|draw| draw.odds_of_none()), rank }
    }

    /// Steps a `tile` from this `generation`, where its source begins at row `top` of the world. Returns whether
    /// any cell changes, or would have but for chance.
    pub fn step(&self, mut tile: Tile<'_>, generation: u64, top: u32) -> Result<bool> {
        match &self.logic {
            Logic::Life => SUMS.with_borrow_mut(|sums| {
                vectors::widest(
                    self.rank,
                    #[inline(always)]
                    || tile.life(sums),
                )
            }),
            Logic::Other(kernel) => tile.as_small_torus(kernel)?,
            Logic::Range(kernel) => {
                let has_changed =
                    kernel.step(tile.source, tile.words.clone(), tile.rows.clone(), tile.next);
                if self.chance == Chance::NONE {
                    return Ok(has_changed);
                }
            }
        }
        Ok(vectors::widest(
            self.rank,
            #[inline(always)]
            || self.leave_to_chance(tile, generation, top),
        ))
    }

    #[inline(always)]
    fn leave_to_chance(
        &self,
        Tile { source, words, rows, next }: Tile<'_>,
        generation: u64,
        top: u32,
    ) -> bool {
        let (cells, [stays, flips]) = (source.cells, self.chance.draws(generation));
        let (stride, bit_planes, width) = (cells.stride(), cells.bit_planes(), words.len());
        let (mut picked, mut changes) = ([0; Draw::BATCH], 0);
        let last_mask = if words.end == stride {
            low_bits(cells.width() - 32 * (stride as u32 - 1))
        } else {
            u32::MAX
        };
        let (row_words, batch_rows) = (bit_planes * stride, Draw::BATCH / width);
        let columns = words.start as u32..words.end as u32;
        let next = next[..rows.len() * row_words].chunks_mut(batch_rows * row_words);
        for (y, next) in rows.step_by(batch_rows).zip(next) {
            let picked = &mut picked[..next.len() / row_words * width];
            let old = &cells.words()[y as usize * row_words..];
            picked.fill(0);
            for (line, next) in next.chunks_exact_mut(stride).enumerate() {
                next[words.end - 1] &= last_mask;
                let differs = &mut picked[line / bit_planes * width..][..width];
                let both = next[words.start..].iter().zip(&old[line * stride + words.start..]);
                for (differs, (new, old)) in differs.iter_mut().zip(both) {
                    *differs |= new ^ old;
                    changes |= new ^ old;
                }
            }
            stays.pick(columns.clone(), top + y, &self.odds[0], picked);
            for (line, next) in next.chunks_exact_mut(stride).enumerate() {
                let stays = &picked[line / bit_planes * width..][..width];
                let both = next[words.start..].iter_mut().zip(&old[line * stride + words.start..]);
                for (stays, (new, old)) in stays.iter().zip(both) {
                    *new ^= (*new ^ old) & stays;
                }
            }
            if self.chance.has_noise() {
                picked.fill(u32::MAX);
                flips.pick(columns.clone(), top + y, &self.odds[1], picked);
                for (next, flips) in next.chunks_exact_mut(row_words).zip(picked.chunks(width)) {
                    next[words.start..]
                        .iter_mut()
                        .zip(flips)
                        .for_each(|(new, flips)| *new ^= flips);
                    next[words.end - 1] &= last_mask;
                }
            }
        }
        changes != 0 || self.chance.has_noise()
    }
}
