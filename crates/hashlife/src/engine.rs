//! The engine: it cuts a run into steps that are powers of two, and keeps within its memory.

use std::time::Duration;

use teralife_core::{
    Cells, Error, ErrorKind, Rect, Result, Rule, Size, Soup,
    error::bail,
    glow::LOOK_AHEAD,
    life::{Area, Blend, WordSum},
    memory,
    units::{bytes, grouped},
};
use teralife_engine::{
    Description, Engine, EngineKind, Grid, MOST_KINDS, Patch, Pending, Request, Resolution,
    Revision, Settings, Slice, Tally,
    cpu::{Threads, joined_across, write_soup},
    profile::Phase,
    ready,
};
use web_time::Instant;

use crate::{
    cells::{Edit, LOWEST_ROOT, Square, empty_leaf, unpack},
    counts::{Counter, Counts, Kinds, occupied_squares},
    future::{Attempt, Stop},
    leaf::Kernel,
    tree::{EMPTY, Id, LEAF_LEVEL, Tree},
};

/// A slice is asked for in cell updates, which mean nothing here. So many of them stand for a second.
const WORK_PER_SECOND: f64 = 1e9;
/// Files and checksums are made from the cells, in blocks of this level.
const BLOCK_LEVEL: u32 = LOWEST_ROOT - 1;
/// The most blocks that may be occupied, so that the cells can still be saved.
const MOST_BLOCKS: u64 = 1 << 24;
/// A run starts with steps of 2^this generations.
const FIRST_STEP: u32 = 8;
/// The root of a longer step would be too wide for its coordinates.
const LONGEST_STEP: u32 = 58;
/// A step is doubled if it took less than so many slices, and given up if it takes more than the second.
const SLICES_PER_STEP: (u32, u32) = (40, 400);

/// The plane as a tree. It has the limits of the other engines, so that its cells can move to them.
pub struct HashLife {
    tree: Tree,
    root: Square,
    rule: Rule,
    kernel: Kernel,
    threads: Threads,
    settings: Settings,
    budget: u64,
    revision: Revision,
    /// The longest step to try is of 2^this generations.
    longest_step: u32,
    /// The time that has gone into the step in progress.
    step_time: Duration,
    /// What the last attempt was working with, which a collection keeps.
    unfinished: Vec<Id>,
}

impl HashLife {
    /// An empty plane. Unless the `settings` say, it may take half of the memory that is free.
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        rule.check_runs_on(Size::PLANE)?;
        let budget = settings.memory.unwrap_or_else(|| memory::host_budget() / 2);
        Ok(Self {
            tree: Tree::new(rule.bit_planes(), budget.try_into().unwrap_or(usize::MAX)),
            root: Square::root(EMPTY, LOWEST_ROOT),
            rule,
            kernel: Kernel::new(rule, settings.cpu.kernel_rank),
            threads: Threads::new(settings.threads, u64::MAX)?,
            settings: settings.clone(),
            budget,
            revision: Revision::fresh(),
            longest_step: FIRST_STEP,
            step_time: Duration::ZERO,
            unfinished: Vec::new(),
        })
    }

    /// How many times it has collected garbage.
    pub fn collections(&self) -> u64 {
        self.tree.collections
    }

    /// Makes room, keeping the root, the `other` square and the unfinished work. Returns whether it could.
    fn make_room(&mut self, other: &mut Square) -> bool {
        self.unfinished.extend([self.root.node, other.node]);
        let has_room = self.tree.make_room(&mut self.unfinished);
        other.node = self.unfinished.pop().unwrap_or_default();
        self.root.node = self.unfinished.pop().unwrap_or_default();
        has_room
    }

    fn out_of_memory(&self) -> Error {
        let why = format!(
            "the pattern needs more than the {} of memory that HashLife may take",
            bytes(self.budget)
        );
        Error::new(ErrorKind::Memory, why)
    }

    /// Makes a new root from `from`, as often as it takes to find room for that.
    fn with_room(
        &mut self,
        mut from: Square,
        mut make: impl FnMut(&Tree, Square) -> Option<Square>,
    ) -> Result<Square> {
        let collections = self.tree.collections;
        loop {
            if let Some(made) = make(&self.tree, from) {
                return Ok(made);
            }
            self.unfinished.clear();
            // What it had made is collected too, so more collections would not help.
            if self.tree.collections > collections + 4 || !self.make_room(&mut from) {
                return Err(self.out_of_memory());
            }
        }
    }

    fn edit(&mut self, edit: &Edit<'_>) -> Result<()> {
        let mut scratch = empty_leaf(&self.tree)?;
        self.root = self.with_room(self.root, |tree, mut root| {
            while edit.cells.is_some() && root.rect().intersection(edit.rect) != Some(edit.rect) {
                root = root.widened(tree)?;
            }
            Square { node: root.edited(tree, edit, &mut scratch)?, ..root }.narrowed(tree)
        })?;
        self.revision = Revision::fresh();
        Ok(())
    }

    /// The cells 2^`step` generations after `from`, or `None` if the `deadline` comes first.
    fn after(
        &mut self,
        from: Square,
        step: u32,
        deadline: Option<Instant>,
    ) -> Result<Option<Square>> {
        // The result of this root must hold all that the cells can reach.
        let mut padded = self.with_room(from, |tree, mut root| {
            while root.level < (from.level + 2).max(step + 3) {
                root = root.widened(tree)?;
            }
            Some(root)
        })?;
        loop {
            let attempt = Attempt::new(&self.tree, &self.kernel, &self.threads, step, deadline);
            match attempt.run(padded.node, padded.level) {
                Ok(result) => {
                    self.unfinished.clear();
                    let result = Square::root(result, padded.level - 1);
                    return self.with_room(result, |tree, root| root.narrowed(tree)).map(Some);
                }
                Err(Stop { is_late, unfinished }) => {
                    self.unfinished = unfinished;
                    if is_late {
                        return Ok(None);
                    } else if !self.make_room(&mut padded) {
                        return Err(self.out_of_memory());
                    }
                }
            }
        }
    }

    /// Fails if the cells of a new `root` could not be saved.
    fn check_limits(&self, root: Square) -> Result<()> {
        let margin = 1 << LEAF_LEVEL;
        let Rect { x, y, width, height } = Size::PLANE.rect();
        let inside = Rect::new(
            x + margin,
            y + margin,
            width - 2 * margin as u64,
            height - 2 * margin as u64,
        );
        let may_be_too_many = 2 * (root.level - BLOCK_LEVEL) > MOST_BLOCKS.ilog2();
        if may_be_too_many && occupied_squares(&self.tree, root, BLOCK_LEVEL) > MOST_BLOCKS {
            let most = grouped(MOST_BLOCKS << (2 * BLOCK_LEVEL));
            bail!(
                Size,
                "the pattern would cover more than {most} cells, which is the most that can be saved"
            );
        } else if !root.has_cells_only_in(&self.tree, inside) {
            let most = grouped(Size::MAX_SIDE / 2);
            bail!(Size, "the pattern has reached the end of the plane, {most} cells from (0, 0)");
        }
        Ok(())
    }

    /// Takes one step of at most `most` generations, and returns them. It returns 0 if the step is not
    /// finished, or has been given up for a shorter one.
    fn step(&mut self, most: u64, deadline: Instant, slice: Duration) -> Result<u64> {
        let step = self.longest_step.min(most.ilog2());
        let began = Instant::now();
        let stepped = self
            .after(self.root, step, Some(deadline))
            .and_then(|root| root.map(|root| self.check_limits(root).map(|()| root)).transpose());
        self.step_time += began.elapsed();
        let root = match stepped {
            Ok(Some(root)) => root,
            Ok(None) if step == 0 || self.step_time < SLICES_PER_STEP.1 * slice => return Ok(0),
            Err(error) if step == 0 => return Err(error),
            // A shorter step needs less memory, ends sooner, and comes closer to a limit.
            Ok(None) | Err(_) => {
                self.longest_step = step.saturating_sub(2);
                self.step_time = Duration::ZERO;
                self.unfinished.clear();
                return Ok(0);
            }
        };
        // Doubling only where the rest is a multiple of the new step leaves no short steps for the end.
        let is_aligned = (most - (1 << step)) >> step & 1 == 0;
        if step == self.longest_step && self.step_time < SLICES_PER_STEP.0 * slice && is_aligned {
            self.longest_step = (step + 1).min(LONGEST_STEP);
        }
        self.step_time = Duration::ZERO;
        self.root = root;
        self.revision = Revision::fresh();
        Ok(1 << step)
    }

    /// The present cells and an `other` generation's, in roots of one size.
    fn paired(&mut self, mut other: Square) -> Result<(Square, Id)> {
        loop {
            let level = self.root.level.max(other.level);
            let widened = |root: Square| {
                (root.level..level).try_fold(root, |root, _| root.widened(&self.tree))
            };
            if let Some((root, other)) = widened(self.root).zip(widened(other)) {
                return Ok((root, other.node));
            } else if !self.make_room(&mut other) {
                return Err(self.out_of_memory());
            }
        }
    }

    /// Advances by one generation, and counts it.
    fn counted_step(&mut self, generation: u64) -> Result<Tally> {
        let Some(next) = self.after(self.root, 0, None)? else { return Err(self.out_of_memory()) };
        self.check_limits(next)?;
        let before = std::mem::replace(&mut self.root, next);
        self.revision = Revision::fresh();
        let mut cells =
            Counter::new(&self.tree, Kinds::StatesFrom(1)).total(next.node, EMPTY, next.level);
        cells[self.rule.kinds()..].fill(0);
        let mut births = 0;
        if self.settings.counts_births {
            let (root, before) = self.paired(before)?;
            births = Counter::new(&self.tree, Kinds::Born).total(root.node, before, root.level)[0];
        }
        Ok(Tally { generation, cells, births })
    }

    /// Takes a step towards the next generation that `request` wants counted, or else that one.
    fn go_on(
        &mut self,
        request: Request,
        (deadline, slice): (Instant, Duration),
        tallies: &mut Vec<Tally>,
    ) -> Result<u64> {
        let Request { generation, most, schedule, .. } = request;
        let uncounted = schedule
            .map_or(most, |schedule| schedule.distance(generation).saturating_sub(schedule.window));
        if uncounted > 0 {
            return self.step(most.min(uncounted), deadline, slice);
        }
        tallies.push(self.counted_step(generation + 1)?);
        Ok(1)
    }

    fn patch(
        &self,
        area: Area,
        resolution: Resolution,
        kinds: Kinds,
        pair: (Square, Id),
    ) -> Result<Vec<Patch>> {
        let mut patch = Patch::over(area, resolution)?;
        Counter::new(&self.tree, kinds).add_to(
            &mut patch,
            pair,
            Size::PLANE.rect_of(area),
            resolution,
        );
        Ok(vec![patch])
    }

    fn look_ahead(&mut self) -> Result<(Square, Id)> {
        let mut later = self.root;
        for step in (0..u32::BITS).filter(|step| LOOK_AHEAD >> step & 1 == 1) {
            later = self.after(later, step, None)?.unwrap_or(later);
        }
        self.paired(later)
    }
}

impl Engine for HashLife {
    fn describe(&self) -> Description {
        Description::of(EngineKind::HashLife, "hashlife".to_owned())
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        self.rule = rule;
        self.kernel = Kernel::new(rule, self.settings.cpu.kernel_rank);
        self.tree.forget_results();
        self.revision = Revision::fresh();
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.edit(&Edit { rect, cells: None, blend: Blend::Replace })
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        let profile = self.settings.profile.clone();
        profile.time(Phase::Upload, || self.edit(&Edit { rect, cells: Some(cells), blend }))
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.settings.profile.time(Phase::Readback, || self.root.read(&self.tree, rect)))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u64>> {
        let states = self.rule.states() as usize;
        let mut counts = vec![0; states + MOST_KINDS];
        for first in (1..states).step_by(MOST_KINDS) {
            let mut add = |_, part: Counts| {
                counts[first..].iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
            };
            Counter::new(&self.tree, Kinds::StatesFrom(first)).by_texel(
                (self.root, EMPTY),
                rows,
                31,
                &mut add,
            );
        }
        counts.truncate(states);
        ready(Ok(counts))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let sum_leaves = |mut cells: Cells| {
            let mut sum = WordSum::default();
            self.root.visit(&self.tree, Size::PLANE.rect(), LEAF_LEVEL, &mut |leaf| {
                unpack(&self.tree, leaf.node, &mut cells);
                let (x, y) = Size::PLANE.locate(leaf.corner[0], leaf.corner[1]);
                for (down, row) in (y..).zip(cells.words().chunks(cells.bit_planes())) {
                    for (plane, word) in row.iter().enumerate().filter(|(_, word)| **word != 0) {
                        sum = sum.plus(WordSum::of_line(&[*word], x / 32, down, plane));
                    }
                }
            });
            sum
        };
        ready(self.settings.profile.time(Phase::Count, || empty_leaf(&self.tree).map(sum_leaves)))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let (began, profile) = (Instant::now(), self.settings.profile.clone());
        let slice = Duration::from_secs_f64((request.work as f64 / WORK_PER_SECOND).min(1.0));
        let (mut done, mut tallies) = (0, Vec::new());
        loop {
            let rest = Request {
                generation: request.generation + done,
                most: request.most - done,
                ..request
            };
            match profile
                .time(Phase::Step, || self.go_on(rest, (began + slice, slice), &mut tallies))
            {
                Ok(generations) => done += generations,
                Err(error) if done == 0 => return Err(error),
                // An error would not tell of the steps so far. The next call meets it again.
                Err(_) => break,
            }
            if done == request.most || began.elapsed() >= slice {
                break;
            }
        }
        let work = (began.elapsed().as_secs_f64() * WORK_PER_SECOND) as u64;
        Ok(Slice { generations: done, work, finished: ready(Ok(tallies)) })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for HashLife {
    fn size(&self) -> Size {
        Size::PLANE
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        ready(self.patch(area, resolution, Kinds::Shades(resolution.kinds), (self.root, EMPTY)))
    }

    fn activity(&mut self, area: Area, level: u32, _: Rule) -> Pending<Vec<Patch>> {
        let pair = self.look_ahead();
        ready(pair.and_then(|pair| {
            self.patch(area, Resolution::of_activity(level), Kinds::Changing, pair)
        }))
    }

    fn live_areas(&self) -> Option<Vec<Area>> {
        let mut blocks = Vec::new();
        let mut add = |block: Square| blocks.push(Size::PLANE.area_of(block.rect()));
        self.root.visit(&self.tree, Size::PLANE.rect(), BLOCK_LEVEL, &mut add);
        Some(joined_across(blocks))
    }

    fn held_cells(&self) -> u64 {
        occupied_squares(&self.tree, self.root, BLOCK_LEVEL) << (2 * BLOCK_LEVEL)
    }
}
