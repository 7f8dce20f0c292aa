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

/// Copies some cells of one word into a word of a border, and the same of the words after those.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    source: usize,
    target: usize,
    /// The word is reversed if need be, and then rotated.
    is_reversed: bool,
    rotation: u32,
    mask: u64,
    words: usize,
    /// Whether the sources run backwards.
    descends: bool,
}

impl Link {
    /// Adds the cell at the address `target` to some `links`, as a copy of the one at `source`.
    fn add(links: &mut Vec<Self>, source: usize, target: usize) {
        let [straight, reversed] = [false, true].map(|is_reversed| {
            let bit = if is_reversed { !source } else { source };
            let (rotation, mask) = (target.wrapping_sub(bit) as u32 % 64, 1 << (target % 64));
            Self {
                source: source / 64,
                target: target / 64,
                is_reversed,
                rotation,
                mask,
                words: 1,
                descends: false,
            }
        });
        if let Some(last) = links.last_mut() {
            let turned = (last.mask.is_power_of_two() && !last.is_reversed).then(|| {
                let rotation = (2 * last.mask.ilog2() + 65 - last.rotation) % 64;
                Self { is_reversed: true, rotation, ..*last }
            });
            for (old, new) in [(Some(*last), straight), (turned.or(Some(*last)), reversed)] {
                if let Some(old) = old.filter(|&old| old == Self { mask: old.mask, ..new }) {
                    *last = Self { mask: old.mask | new.mask, ..new };
                    return;
                }
            }
        }
        links.push(straight);
    }

    /// Takes in the `next` link, which has one word, if that carries on from this one.
    fn absorb(&mut self, next: Self) -> bool {
        let descends = if self.words == 1 { next.source < self.source } else { self.descends };
        let step = if descends { self.words.wrapping_neg() } else { self.words };
        let (source, target) = (self.source.wrapping_add(step), self.target + self.words);
        let follows = next == Self { source, target, words: 1, descends: false, ..*self };
        if follows {
            (self.words, self.descends) = (self.words + 1, descends);
        }
        follows
    }
}

/// How the panels' borders are filled on one surface: for each panel, the links to each, and then to none.
struct Joins(Vec<Vec<Vec<Link>>>);

impl Joins {
    fn new(world: Size, panels: &[Panel], tori: &[SmallTorus]) -> Self {
        let links_of = |(panel, torus): (&Panel, &SmallTorus)| {
            let mut links = vec![Vec::new(); panels.len() + 1];
            for ((column, row), [x, y]) in panel.border() {
                let target = torus.address(column, row);
                let (mut source, mut address) = (panels.len(), target);
                if let Some((x, y)) = world.cell_at(x, y) {
                    source = if y == 0 || y == world.height() - 1 { 0 } else { source - 1 };
                    let (column, row) = panels[source].place_of(x, y);
                    address = tori[source].address(column, row);
                }
                Link::add(&mut links[source], address, target);
            }
            links.iter_mut().for_each(|links| links.dedup_by(|next, kept| kept.absorb(*next)));
            links
        };
        Self(panels.iter().zip(tori).map(links_of).collect())
    }

    /// Fills the borders. Beyond a dead edge, cells get the state `outside`, which is 0 or 1.
    fn apply(&self, tori: &mut [SmallTorus], outside: u8, bit_planes: usize) {
        let mut copies = Vec::new();
        for (panel, sources) in self.0.iter().enumerate() {
            for (source, links) in sources.iter().enumerate() {
                for plane in 0..bit_planes {
                    copies.clear();
                    if let Some(torus) = tori.get_mut(source) {
                        let words = torus.plane_mut(plane);
                        for link in links {
                            match link.descends {
                                true => copies
                                    .extend(words[..=link.source].iter().rev().take(link.words)),
                                false => copies.extend(&words[link.source..][..link.words]),
                            }
                        }
                    } else {
                        let length = links.iter().map(|link| link.words).sum();
                        copies.resize(length, u64::from(outside).wrapping_neg());
                    }
                    let (words, mut rest) = (tori[panel].plane_mut(plane), &copies[..]);
                    for &Link { target, is_reversed, rotation, mask, words: length, .. } in links {
                        for (word, &copy) in words[target..][..length].iter_mut().zip(rest) {
                            let copy = if is_reversed { copy.reverse_bits() } else { copy };
                            *word ^= (*word ^ copy.rotate_left(rotation)) & mask;
                        }
                        rest = &rest[length..];
                    }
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
            model.joins[usize::from(!is_true)].apply(tori, outside.into(), self.rule.bit_planes());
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
