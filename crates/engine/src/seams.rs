//! Steps a world whose edges are not joined as its engine joins them: a Klein bottle on an engine for tori,
//! for one.
//!
//! In n generations, the wrong join spoils only the n cells along each edge. So the cells near the edges
//! are read first, and stepped apart on the host. That is done a generation at a time, and before each the
//! cells beyond the edges are looked up anew, which is right under any rule. The result is then written over
//! what the engine has spoilt.
//!
//! The host has two *panels*: the world without its middle rows, and the world without its middle columns.
//!
//! ```text
//!     + + + + + + + +      + is the border, which has the cells beyond the edges.
//!     + a a a a a a +      a are the n rows that are written back.
//!     + b b b b b b +      b are n more, which the cut between them spoils.
//!     + b b b b b b +
//!     + a a a a a a +
//!     + + + + + + + +
//! ```
//!
//! To count, the panels are also stepped as the engine joins them, and the difference is added to its tally.

use crate::{
    Description, Device, Engine, Grid, Patch, Pending, Request, Resolution, Revision, Settings,
    Slice, Tally,
    cpu::{PASS_GENERATIONS, SmallTorus, SmallTorusKernel},
};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, Surface, WordSum},
    vectors,
};

/// The most generations between two readings of the edges.
const ROUND: u32 = 2 * PASS_GENERATIONS;

/// The world less the `cut` rows or columns in its middle, within a border.
struct Panel {
    /// The columns and the rows that are left out. One of the two is 0.
    cut: [u32; 2],
    /// The parts of the world that it has, and those that are written back.
    read: Vec<Area>,
    written: Vec<Area>,
    size: Size,
}

impl Panel {
    /// The panels of a world. A narrow one is one panel, whole.
    fn all(world: Size) -> Result<Vec<Self>> {
        let whole = world.area();
        let cuts = [whole.width, whole.height].map(|side| side.saturating_sub(4 * ROUND));
        let panel = |cut: [u32; 2], read, written| {
            let size = Size::new(whole.width - cut[0] + 2, whole.height - cut[1] + 2)?;
            Ok(Self { cut, read, written, size })
        };
        if cuts.contains(&0) {
            return [panel([0, 0], vec![whole], vec![whole])].into_iter().collect();
        }
        let rows = |height| [0, whole.height - height].map(|y| Area { y, height, ..whole }).into();
        let columns =
            |width, part| [0, whole.width - width].map(|x| Area { x, width, ..part }).into();
        let between = Area { y: ROUND, height: whole.height - 2 * ROUND, ..whole };
        [
            panel([0, cuts[1]], rows(2 * ROUND), rows(ROUND)),
            panel([cuts[0], 0], columns(2 * ROUND, whole), columns(ROUND, between)),
        ]
        .into_iter()
        .collect()
    }

    /// Where it has a cell of the world.
    fn place_of(&self, x: u32, y: u32) -> (u32, u32) {
        let place = |at: u32, cut: u32| 1 + at - if at < 2 * ROUND { 0 } else { cut };
        (place(x, self.cut[0]), place(y, self.cut[1]))
    }

    /// Each place of its border, with its position in the world.
    fn border(&self) -> impl Iterator<Item = ((u32, u32), [i64; 2])> {
        let (width, height) = (self.size.width(), self.size.height());
        let rows = [0, height - 1].into_iter().flat_map(move |y| (0..width).map(move |x| (x, y)));
        let columns =
            [0, width - 1].into_iter().flat_map(move |x| (1..height - 1).map(move |y| (x, y)));
        let position = |at: u32, cut: u32| {
            i64::from(at) - 1 + i64::from(if at <= 2 * ROUND { 0 } else { cut })
        };
        rows.chain(columns)
            .map(move |(x, y)| ((x, y), [position(x, self.cut[0]), position(y, self.cut[1])]))
    }

    /// A torus with these `parts`, each at its place.
    fn torus(&self, parts: &[(Area, Cells)], bit_planes: usize) -> Result<SmallTorus> {
        let mut all = Cells::with_bit_planes(self.size.width(), self.size.height(), bit_planes)?;
        for (area, cells) in parts {
            all.paste(self.place_of(area.x, area.y), cells, cells.area(), Blend::Replace);
        }
        SmallTorus::of(&all)
    }

    /// A torus in which the cells that are written back are alive.
    fn mask(&self) -> Result<SmallTorus> {
        let full = |&area: &Area| Ok((area, Soup::FULL.cells(area, Rule::LIFE)?));
        self.torus(&self.written.iter().map(full).collect::<Result<Vec<_>>>()?, 1)
    }
}

/// Some cells in a line, by their [addresses](SmallTorus::address).
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    /// It is ±1 within a word, and ±64 along a column.
    step: isize,
}

impl Stretch {
    /// The same, if the cell at this `address` can follow its first so many.
    fn extended(self, length: usize, address: usize) -> Option<Self> {
        let offset = address.wrapping_sub(self.first) as isize;
        let step = if length == 1 { offset } else { self.step };
        let is_line = step.abs() == 64 || step.abs() == 1 && address / 64 == self.first / 64;
        (is_line && offset == step * length as isize).then_some(Self { step, ..self })
    }

    /// The word and the bit of the lowest of its first so many cells.
    #[inline(always)]
    fn lowest(self, length: usize) -> (usize, u32) {
        let address = self.first.wrapping_add_signed(self.step.min(0) * (length as isize - 1));
        (address / 64, address as u32 % 64)
    }

    /// Its first so many cells, from the lowest bit up. Higher bits may have anything.
    #[inline(always)]
    fn read(self, length: usize, words: &[u64]) -> u64 {
        let ((word, bit), mut cells) = (self.lowest(length), 0);
        if self.step.abs() == 64 {
            for (word, place) in words[word..][..length].iter().zip(&BITS) {
                cells |= (word.wrapping_shr(bit) & 1).wrapping_neg() & place;
            }
        } else {
            cells = words[word] >> bit;
        }
        if self.step < 0 { cells.reverse_bits() >> (64 - length) } else { cells }
    }

    /// Undoes [`Self::read`], where the step is positive.
    #[inline(always)]
    fn write(self, length: usize, words: &mut [u64], cells: u64) {
        let (word, bit) = self.lowest(length);
        if self.step == 64 {
            let mask = 1 << bit;
            for (word, place) in words[word..][..length].iter_mut().zip(&BITS) {
                *word = *word & !mask | if cells & place == 0 { 0 } else { mask };
            }
        } else {
            words[word] ^= (words[word] ^ cells << bit) & u64::MAX >> (64 - length) << bit;
        }
    }
}

/// Each bit of a word. With these, the loops over a column become SIMD.
const BITS: [u64; 64] = {
    let (mut bits, mut at) = ([1; 64], 0);
    while at < 64 {
        bits[at] <<= at;
        at += 1;
    }
    bits
};

/// Copies up to 64 cells into a border.
struct Link {
    /// The panel that has them, or `None` beyond a dead edge.
    panel: Option<usize>,
    source: Stretch,
    target: Stretch,
    length: usize,
}

impl Link {
    /// Takes in the `next` link, which has one cell, if that carries on from this one.
    fn absorb(&mut self, next: &Self) -> Option<()> {
        let source = self.source.extended(self.length, next.source.first)?;
        let target = self.target.extended(self.length, next.target.first)?;
        (self.panel == next.panel && self.length < 64 && target.step > 0)
            .then(|| *self = Self { source, target, length: self.length + 1, ..*self })
    }
}

/// How the border of each panel is filled on one surface.
struct Joins(Vec<Vec<Link>>);

impl Joins {
    fn new(world: Size, panels: &[Panel], tori: &[SmallTorus]) -> Self {
        let links_of = |(panel, torus): (&Panel, &SmallTorus)| {
            let mut links = Vec::<Link>::new();
            for ((column, row), [x, y]) in panel.border() {
                let target = Stretch { first: torus.address(column, row), step: 1 };
                let mut link = Link { panel: None, source: target, target, length: 1 };
                if let Some((x, y)) = world.cell_at(x, y) {
                    let other =
                        if y == 0 || y == world.height() - 1 { 0 } else { panels.len() - 1 };
                    let (column, row) = panels[other].place_of(x, y);
                    (link.panel, link.source.first) =
                        (Some(other), tori[other].address(column, row));
                }
                if links.last_mut().and_then(|last| last.absorb(&link)).is_none() {
                    links.push(link);
                }
            }
            links
        };
        Self(panels.iter().zip(tori).map(links_of).collect())
    }

    /// Fills the borders. Beyond a dead edge, cells get the state `outside`, which is 0 or 1.
    #[inline(always)]
    fn apply(&self, tori: &mut [SmallTorus], outside: u8, bit_planes: usize) {
        for (own, links) in self.0.iter().enumerate() {
            for plane in 0..bit_planes {
                for &Link { panel, source, target, length } in links {
                    let cells = match panel {
                        Some(panel) => source.read(length, tori[panel].plane_mut(plane)),
                        None => u64::from(outside).wrapping_neg(),
                    };
                    target.write(length, tori[own].plane_mut(plane), cells);
                }
            }
        }
    }
}

/// What is kept from one round to the next.
struct Model {
    panels: Vec<Panel>,
    masks: Vec<SmallTorus>,
    /// Those of the world, and those of the engine.
    joins: [Joins; 2],
    kernel: SmallTorusKernel,
}

/// An engine, with its edges made again.
pub struct Seamed {
    inner: Box<dyn Engine>,
    size: Size,
    rule: Rule,
    settings: Settings,
    /// It is made when first needed.
    model: Option<Model>,
    /// The panels' present cells, once they have been read.
    tori: Option<Vec<SmallTorus>>,
}

impl Seamed {
    /// What the engine within is made for. Engines know only tori and bounded planes.
    pub fn inner_size(size: Size) -> Size {
        if size.surface() == Surface::Bounded {
            size
        } else {
            Size::of(size.width(), size.height())
        }
    }

    pub fn new(
        inner: Box<dyn Engine>,
        size: Size,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        let seamed =
            Self { inner, size, rule, settings: settings.clone(), model: None, tori: None };
        seamed.check_memory().map(|()| seamed)
    }

    /// The engine within, for reading its cells.
    pub fn inner(&self) -> &dyn Engine {
        self.inner.as_ref()
    }

    pub fn inner_mut(&mut self) -> &mut dyn Engine {
        self.inner.as_mut()
    }

    /// On a bounded plane the engine is right by itself, unless empty space is alive beyond the edges.
    fn is_needed(&self) -> bool {
        self.size != Self::inner_size(self.size) || self.rule.is_emulated()
    }

    fn check_memory(&self) -> Result<()> {
        let edge = 2 * (u64::from(self.size.width()) + u64::from(self.size.height()));
        let for_a_cell = 32 + u64::from(ROUND) * self.rule.bit_planes() as u64;
        self.size.check_memory(if self.is_needed() { edge * for_a_cell } else { 0 })
    }

    /// Reads the cells near the edges if that is due, and gives the generations that it can then advance.
    pub async fn allowance(&mut self) -> Result<u64> {
        if !self.is_needed() {
            return Ok(u64::MAX);
        } else if self.tori.is_some() {
            return Ok(ROUND.into());
        }
        if self.model.is_none() {
            self.check_memory()?;
        }
        let (panels, inner_size) = (Panel::all(self.size)?, Self::inner_size(self.size));
        let mut read = |&area: &Area| (area, self.inner.read(self.size.rect_of(area)));
        let reads: Vec<Vec<_>> =
            panels.iter().map(|it| it.read.iter().map(&mut read).collect()).collect();
        let mut tori = Vec::new();
        for (panel, reads) in panels.iter().zip(reads) {
            let mut parts = Vec::new();
            for (area, cells) in reads {
                parts.push((area, cells.await?));
            }
            tori.push(panel.torus(&parts, self.rule.bit_planes())?);
        }
        if self.model.is_none() {
            self.model = Some(Model {
                masks: panels.iter().map(Panel::mask).collect::<Result<_>>()?,
                joins: [self.size, inner_size].map(|world| Joins::new(world, &panels, &tori)),
                kernel: SmallTorusKernel::new(self.rule, self.settings.cpu.kernel_rank),
                panels,
            });
        }
        self.tori = Some(tori);
        Ok(ROUND.into())
    }

    /// Counts the cells that are written back, as they are `now` and were `before`.
    fn tally(
        &self,
        model: &Model,
        before: &[SmallTorus],
        now: &[SmallTorus],
        generation: u64,
    ) -> Tally {
        let (kinds, is_mixed) = (self.rule.kinds(), self.rule.has_mixed_kind());
        let any = |planes: &[u64]| planes.iter().fold(0, |any, plane| any | plane);
        let mut counts = vec![0; kinds + usize::from(self.settings.counts_births)];
        for ((before, now), mask) in before.iter().zip(now).zip(&model.masks) {
            for ((old, _), (new, mask)) in before.words_within(mask).zip(now.words_within(mask)) {
                for (kind, count) in counts.iter_mut().enumerate() {
                    let matching =
                        |it: usize| if (kind + 1) >> it & 1 == 1 { new[it] } else { !new[it] };
                    let cells = match kind {
                        _ if kind == kinds => any(&new) & !any(&old),
                        1 if is_mixed => any(&new[1..]),
                        _ => (0..8).fold(u64::MAX, |all, plane| all & matching(plane)),
                    };
                    *count += u64::from((cells & mask).count_ones());
                }
            }
        }
        Tally::of(generation, kinds, counts.into_iter())
    }

    /// Steps the panels by all of a `request`, with the world's joins or else the engine's. Returns a tally
    /// of each generation if it `counts`.
    fn step(
        &self,
        model: &Model,
        tori: &mut [SmallTorus],
        (request, counts): (Request, bool),
        is_true: bool,
    ) -> Result<Vec<Tally>> {
        let steppers = model.panels.iter().map(|panel| model.kernel.stepper(panel.size));
        let (mut steppers, mut tallies) = (steppers.collect::<Result<Vec<_>>>()?, Vec::new());
        for generation in request.generation..request.generation + request.most {
            let outside = is_true && self.rule.has_live_background(self.size, generation);
            let joins = &model.joins[usize::from(!is_true)];
            vectors::widest(
                self.settings.cpu.kernel_rank,
                #[inline(always)]
                || joins.apply(tori, outside.into(), self.rule.bit_planes()),
            );
            let before = counts.then(|| tori.to_vec());
            steppers.iter_mut().zip(&mut *tori).for_each(|(stepper, torus)| stepper.step(torus));
            tallies.extend(before.map(|before| self.tally(model, &before, tori, generation + 1)));
        }
        Ok(tallies)
    }
}

impl Engine for Seamed {
    fn describe(&self) -> Description {
        self.inner.describe()
    }

    fn revision(&self) -> Revision {
        self.inner.revision()
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.inner.set_rule(rule)?;
        (self.rule, self.model, self.tori) = (rule, None, None);
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        self.tori = None;
        self.inner.fill(rect, soup)
    }

    fn write(&mut self, corner: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.tori = None;
        self.inner.write(corner, cells, blend)
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        self.inner.read(rect)
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        self.inner.count(rows)
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        self.inner.word_sum()
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        if !self.is_needed() {
            return self.inner.advance(request);
        }
        let (Some(model), Some(tori), true) =
            (&self.model, &self.tori, request.most <= ROUND.into())
        else {
            bail!(Argument, "the cells at the edges have not been read");
        };
        let slice = self.inner.advance(request)?;
        if slice.generations == 0 {
            return Ok(slice);
        }
        let done = Request { most: slice.generations, ..request };
        let counts = done.counts(0, done.most);
        let mut right = tori.clone();
        let added = self.step(model, &mut right, (done, counts), true)?;
        let spoilt = if counts {
            self.step(model, &mut tori.clone(), (done, true), false)?
        } else {
            Vec::new()
        };
        self.tori = None;
        for (panel, torus) in model.panels.iter().zip(right) {
            let cells = torus.to_cells()?;
            for &area in &panel.written {
                let ((x, y), corner) = (panel.place_of(area.x, area.y), self.size.rect_of(area));
                self.inner.write(
                    [corner.x, corner.y],
                    &cells.crop(Area { x, y, ..area })?,
                    Blend::Replace,
                )?;
            }
        }
        let finished = async move {
            let mut tallies = slice.finished.await?;
            // An engine may count more than it was asked to, or be in a pass that began before.
            tallies.retain(|_| counts);
            for tally in tallies.chunks_mut(1) {
                let index = (tally[0].generation - request.generation - 1) as usize;
                Tally::combine(tally, &added[index..], u128::wrapping_add);
                Tally::combine(tally, &spoilt[index..], u128::wrapping_sub);
            }
            Ok(tallies)
        };
        Ok(Slice { generations: done.most, work: slice.work, finished: Box::pin(finished) })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }

    fn device(&mut self) -> &mut dyn Device {
        self.inner.device()
    }
}

impl Seamed {
    fn ask<T: Send + 'static>(
        &mut self,
        question: impl FnOnce(&mut dyn Grid) -> Pending<T>,
    ) -> Pending<T> {
        let no_grid =
            || teralife_core::Error::new(teralife_core::ErrorKind::Argument, "a tree has no edges");
        self.inner.grid().map_or_else(|| crate::ready(Err(no_grid())), question)
    }
}

impl Grid for Seamed {
    fn size(&self) -> Size {
        self.size
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        self.ask(|grid| grid.density(area, resolution))
    }

    /// Within a few cells of an edge, this looks ahead as the engine within would.
    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>> {
        self.ask(|grid| grid.activity(area, level, rule))
    }

    fn is_empty(&mut self, area: Area) -> Pending<bool> {
        self.ask(|grid| grid.is_empty(area))
    }

    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        self.ask(|grid| grid.live_areas())
    }
}
