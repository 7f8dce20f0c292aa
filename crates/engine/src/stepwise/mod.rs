//! The CPU engine for rules that must be stepped one generation at a time: those of Larger than Life, and
//! any with chance.
//!
//! It keeps two generations as plain [`Cells`], and steps them in tiles that are several radii wide and high.
//! A tile sleeps if neither it nor a neighbour has just changed. Under chance, it counts as changed if the
//! rule alone would have changed it, and with noise it always does.

mod kernel;

use std::ops::Range;

use kernel::{Kernel, Tile};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, WordSum},
    threads::Threads,
    vectors,
};

use crate::{
    Description, Engine, EngineKind, Grid, MOST_KINDS, Patch, Pending, Request, Revision, Settings,
    Slice, Split, Tally, activity,
    cpu::{CpuEngine, instruction_set},
    profile::Phase,
    range::{Source, TILE_WORDS, in_state},
    ready,
};

/// Some cells of each kind, and then the births among them.
type Counts = [u64; MOST_KINDS + 1];

/// What is known of a tile.
#[derive(Clone, Copy)]
struct Standing {
    /// Whether the last generation or an edit has changed it. If not, it is the same in both generations.
    has_changed: bool,
    /// They are kept once they have been counted.
    counts: Option<Counts>,
}

impl Standing {
    const EMPTY: Self = Self { has_changed: false, counts: Some([0; _]) };
    const CHANGED: Self = Self { has_changed: true, counts: None };
}

pub struct Stepwise {
    size: Size,
    rule: Rule,
    /// The world's row that is its first. It has all of them unless it is a shard.
    top: u32,
    cells: Cells,
    next: Cells,
    /// The rows that a shard has been given by its neighbours.
    beyond: Option<[Cells; 2]>,
    /// The radius that its tiles are made for.
    radius: u32,
    /// It is `None` while the engine only holds the cells of a rule that it cannot step.
    kernel: Option<Kernel>,
    /// The words of each column of tiles, and the rows of each strip of them.
    columns: Split,
    strips: Split,
    tiles: Vec<Standing>,
    threads: Threads,
    settings: Settings,
    revision: Revision,
}

/// Counts some `words` of each row of `now`, which follows `before`.
#[inline(always)]
fn count(before: &[u32], now: &[u32], words: Range<usize>, stride: usize, rule: Rule) -> Counts {
    let (mut counts, bit_planes, is_mixed) = ([0; _], rule.bit_planes(), rule.has_mixed_kind());
    for (before, now) in before.chunks(stride * bit_planes).zip(now.chunks(stride * bit_planes)) {
        if bit_planes == 1 {
            for (before, now) in before[words.clone()].iter().zip(&now[words.clone()]) {
                counts[0] += u64::from(now.count_ones());
                counts[MOST_KINDS] += u64::from((now & !before).count_ones());
            }
            continue;
        }
        for at in words.clone() {
            let is_in =
                |row: &[u32], state| in_state(state, bit_planes, |plane| row[plane * stride + at]);
            for (state, count) in (1..).zip(&mut counts[..rule.kinds()]) {
                let cells = if is_mixed && state == 2 {
                    !is_in(now, 0) & !is_in(now, 1)
                } else {
                    is_in(now, state)
                };
                *count += u64::from(cells.count_ones());
            }
            counts[MOST_KINDS] += u64::from((is_in(before, 0) & !is_in(now, 0)).count_ones());
        }
    }
    counts
}

/// An empty torus or bounded plane, on the engine that steps this `rule` on the CPU: this one, or the usual one.
pub fn engine_for(size: Size, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
    Ok(match rule.is_stepwise() {
        true => Box::new(Stepwise::new(size, rule, settings)?),
        false => Box::new(CpuEngine::new(size, rule, settings)?),
    })
}

impl Stepwise {
    pub fn new(size: Size, rule: Rule, settings: &Settings) -> Result<Self> {
        Self::shard(size, 0..size.height(), rule, settings)
    }

    /// An engine for some `rows` of a world, which are at least a radius unless they are all. It must be
    /// asked only about those, and must [take edges](Self::take_edges) before each generation.
    pub fn shard(size: Size, rows: Range<u32>, rule: Rule, settings: &Settings) -> Result<Self> {
        let (width, height, radius) = (size.width(), rows.len() as u32, rule.radius());
        size.check_memory(
            8 * u64::from(width.div_ceil(32)) * u64::from(height) * rule.bit_planes() as u64,
        )?;
        // Each tile also steps a radius all round it. Small tiles sleep more, and share out better.
        let threads = Threads::new(settings.threads, (height / (2 * radius).max(32)).into())?;
        let usual = (16 * radius).clamp(256, 2048).min(height.div_ceil(threads.count() as u32));
        let strips =
            Split::at_most(height, settings.cpu.tile_rows.unwrap_or(usual).max(2 * radius));
        let words =
            if settings.cpu.tile_rows.is_some() { 4 + radius / 8 } else { TILE_WORDS as u32 };
        let columns = Split::at_most(width.div_ceil(32), words);
        let empty = || Cells::with_bit_planes(width, height, rule.bit_planes());
        let standing = if rule.fills_empty_space() || rule.chance().has_noise() {
            Standing::CHANGED
        } else {
            Standing::EMPTY
        };
        Ok(Self {
            size,
            rule,
            top: rows.start,
            cells: empty()?,
            next: empty()?,
            beyond: None,
            radius,
            kernel: Some(Kernel::new(rule, settings.cpu.kernel_rank)),
            columns,
            strips,
            tiles: vec![standing; columns.parts as usize * strips.parts as usize],
            threads,
            settings: settings.clone(),
            revision: Revision::fresh(),
        })
    }

    /// The words of its first rows and of its last, for the shards above and below.
    pub fn edges(&self) -> [Vec<u32>; 2] {
        let words = self.cells.words();
        let length = self.radius as usize * self.cells.bit_planes() * self.cells.stride();
        [words[..length].to_vec(), words[words.len() - length..].to_vec()]
    }

    /// Takes the [edges](Self::edges) of the shards above and below.
    pub fn take_edges(&mut self, edges: [Vec<u32>; 2]) -> Result<()> {
        let empty =
            Cells::with_bit_planes(self.size.width(), self.radius, self.cells.bit_planes())?;
        let is_last = [self.top == 0, self.top + self.cells.height() == self.size.height()];
        for (side, words) in edges.into_iter().enumerate() {
            let kept = &mut self.beyond.get_or_insert_with(|| [empty.clone(), empty.clone()])[side];
            if kept.words() != words && (self.size.is_torus() || !is_last[side]) {
                kept.words_mut().copy_from_slice(&words);
                self.wake(Area {
                    y: side as u32 * (self.cells.height() - 1),
                    height: 1,
                    ..empty.area()
                });
            }
        }
        Ok(())
    }

    /// A `rect` of the world, counted from its own first row.
    fn area_of(&self, rect: Rect) -> Area {
        let area = self.size.area_of(rect);
        Area { y: area.y - self.top, ..area }
    }

    fn wake(&mut self, area: Area) {
        self.revision = Revision::fresh();
        for strip in self.strips.parts_of(area.rows()) {
            for column in self.columns.parts_of(area.x / 32..area.columns().end.div_ceil(32)) {
                self.tiles[strip as usize * self.columns.parts as usize + column as usize] =
                    Standing::CHANGED;
            }
        }
    }

    fn is_awake(&self, column: usize, strip: usize) -> bool {
        let around = |at: usize, count: u32| {
            [at + count as usize - 1, at, at + 1].map(|it| it % count as usize)
        };
        let has_changed = |strip: usize| {
            let row = &self.tiles[strip * self.columns.parts as usize..];
            around(column, self.columns.parts).iter().any(|&column| row[column].has_changed)
        };
        self.settings.dense || around(strip, self.strips.parts).into_iter().any(has_changed)
    }

    /// Advances by a generation. If that `is_counted`, every tile then has its counts.
    fn step(&mut self, generation: u64, is_counted: bool) -> Result<()> {
        let Some(kernel) = &self.kernel else {
            bail!(Argument, "this engine holds the cells of {}, but cannot step them", self.rule)
        };
        let (columns, layout) =
            (self.columns.parts as usize, (self.cells.stride(), self.cells.bit_planes()));
        let awake = Vec::from_iter(
            (0..self.tiles.len()).map(|at| self.is_awake(at % columns, at / columns)),
        );
        let source = Source { world: self.size, cells: &self.cells, beyond: self.beyond.as_ref() };
        let (mut jobs, mut rest) = (Vec::new(), self.next.words_mut());
        for (strip, (tiles, awake)) in
            (0..).zip(self.tiles.chunks_mut(columns).zip(awake.chunks(columns)))
        {
            let rows = self.strips.part(strip);
            let next;
            (next, rest) = rest.split_at_mut(rows.len() * layout.0 * layout.1);
            if awake.contains(&true) || is_counted && tiles.iter().any(|tile| tile.counts.is_none())
            {
                jobs.push((rows, tiles, awake, next));
            }
        }
        let stepped = self.threads.map_long(jobs, |(rows, tiles, awake, next)| {
            let before = &source.cells.words()[rows.start as usize * layout.0 * layout.1..];
            for ((column, tile), &is_awake) in (0..).zip(tiles).zip(awake) {
                let words = self.columns.part(column);
                let words = words.start as usize..words.end as usize;
                let job = Tile { source, words: words.clone(), rows: rows.clone(), next };
                let has_changed = is_awake && kernel.step(job, generation, self.top)?;
                let mut counts = tile.counts.filter(|_| !has_changed);
                counts.iter_mut().for_each(|counts| counts[MOST_KINDS] = 0);
                if is_counted && counts.is_none() {
                    counts = Some(vectors::widest(
                        0,
                        #[inline(always)]
                        || count(before, next, words, layout.0, self.rule),
                    ));
                }
                *tile = Standing { has_changed, counts };
            }
            Ok(())
        });
        stepped
            .into_iter()
            .collect::<Result<()>>()
            .inspect_err(|_| self.wake(self.cells.area()))?;
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(())
    }

    fn tally(&self, generation: u64) -> Tally {
        let total =
            |index: usize| self.tiles.iter().filter_map(|tile| Some(tile.counts?[index])).sum();
        let counted =
            (0..self.rule.kinds()).chain(self.settings.counts_births.then_some(MOST_KINDS));
        Tally::of(generation, self.rule.kinds(), counted.map(total))
    }
}

impl Engine for Stepwise {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.kernel = (rule.radius() == self.radius)
            .then(|| Kernel::new(rule, self.settings.cpu.kernel_rank));
        self.rule = rule;
        self.wake(self.cells.area());
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        for slab in self.area_of(rect).slabs(1 << 22) {
            let y = self.settings.first_row + self.top + slab.y;
            let cells = soup.cells(Area { y, ..slab }, self.rule)?;
            self.cells.paste((slab.x, slab.y), &cells, cells.area(), Blend::Replace);
            self.wake(slab);
        }
        Ok(())
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let area = self.area_of(Rect::new(x, y, cells.width().into(), cells.height().into()));
        self.cells.paste((area.x, area.y), cells, cells.area(), blend);
        self.wake(area);
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.cells.crop(self.area_of(rect)))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let (cells, mut counts) = (&self.cells, vec![0; self.rule.states() as usize]);
        for y in self.area_of(rows).rows() {
            for at in 0..cells.stride() {
                let mut left = cells.occupied(y, at);
                while left != 0 {
                    let state = cells.get(32 * at as u32 + left.trailing_zeros(), y);
                    let same =
                        in_state(state, cells.bit_planes(), |plane| cells.line(y, plane)[at]);
                    counts[usize::from(state)] += u128::from(same.count_ones());
                    left &= !same;
                }
            }
        }
        ready(Ok(counts))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        ready(Ok(WordSum::of(&self.cells, 0, self.settings.first_row + self.top)))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        self.revision = Revision::fresh();
        let mut generations = (request.work / self.size.cells()).clamp(1, request.most);
        let (mut tallies, profile) = (Vec::new(), self.settings.profile.clone());
        for done in 0..generations {
            let is_counted = request.counts(done, 1);
            match profile.time(Phase::Step, || self.step(request.generation + done, is_counted)) {
                // An error would not tell of the generations so far. The next call meets it again.
                Err(_) if done > 0 => {
                    generations = done;
                    break;
                }
                stepped => stepped?,
            }
            tallies.extend(is_counted.then(|| self.tally(request.generation + done + 1)));
        }
        Ok(Slice {
            generations,
            work: generations.saturating_mul(self.size.cells()),
            finished: ready(Ok(tallies)),
        })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for Stepwise {
    fn size(&self) -> Size {
        self.size
    }

    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>> {
        activity::by_reading(self, area, level, rule)
    }

    fn boundaries(&self) -> Vec<u32> {
        (1..self.strips.parts).map(|strip| self.top + self.strips.part(strip).start).collect()
    }
}
