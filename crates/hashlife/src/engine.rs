//! The engine: it cuts a run into steps that are powers of two, and answers questions about the cells.

use std::time::Duration;

use teralife_core::{
    Cells, Error, ErrorKind, Rect, Result, Rule, Size, Soup,
    glow::LOOK_AHEAD,
    life::{Blend, WordSum},
    tree::{EMPTY, LEAF_LEVEL, Quadtree, Root},
};
use teralife_engine::{
    Borrowing, Description, Engine, EngineKind, Grid, Kinds, Pending, Request, Revision, Sampling,
    Settings, Slice, Tally, Tree, cpu::write_soup, profile::Phase, ready,
};
use web_time::Instant;

use crate::{
    evolver::Evolver,
    leaf::Kernel,
    sampling::{Totals, sample},
    strides::Strides,
};

/// A slice is asked for in cell updates, which mean nothing here. So many of them stand for a second.
const WORK_PER_SECOND: f64 = 1e9;

/// What the evolver's other root is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Other {
    Nothing,
    /// The cells before the last step.
    Earlier,
    /// The cells that activity is measured against.
    Later,
}

/// The plane as a tree.
pub struct HashLife {
    evolver: Evolver,
    other: Other,
    strides: Strides,
    rule: Rule,
    /// Whether the kernel is for odd generations. That matters only if the rule strobes.
    is_odd: bool,
    settings: Settings,
    revision: Revision,
    /// The counts for pictures of states and of activity, and the collections when they were last valid.
    totals: ([Totals; 2], u64),
    /// The last answer of [`Tree::stored_bytes`], and until when it serves.
    stored_bytes: Option<(u64, Instant)>,
}

fn too_many_to_count() -> Error {
    Error::new(ErrorKind::Size, "births and deaths are counted only up to a population of 2^64 - 1")
}

impl HashLife {
    /// An empty plane. Unless the `settings` say, it may take half of the memory that is free.
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        rule.check_runs_on(Size::PLANE)?;
        Ok(Self {
            evolver: Evolver::new(rule, settings)?,
            other: Other::Nothing,
            strides: Strides::new(),
            rule,
            is_odd: false,
            settings: settings.clone(),
            revision: Revision::fresh(),
            totals: Default::default(),
            stored_bytes: None,
        })
    }

    /// The present cells.
    pub fn quadtree(&self) -> &Quadtree {
        &self.evolver.tree
    }

    /// How many times it has collected garbage.
    pub fn collections(&self) -> u64 {
        self.evolver.collections
    }

    /// About how many squares of this `level` the last step changed, if the cells before it are still
    /// known. This takes up to as long as a short step.
    pub fn changed_squares(&mut self, level: u32) -> Option<f64> {
        /// Any more distinct squares than this would make a grid hopeless.
        const MOST: usize = 1 << 20;
        let [root, other] = (self.other != Other::Nothing).then(|| self.evolver.pair().ok())??;
        let pairs =
            self.quadtree().nodes.differences((root.node, other.node), (root.level, level), MOST);
        Some(pairs.map_or(MOST as f64, |pairs| pairs.values().sum::<u128>() as f64))
    }

    fn count_samples(&mut self, sampling: Sampling) -> Result<Vec<u32>> {
        let is_activity = sampling.kinds == Kinds::Activity;
        if is_activity && self.other != Other::Later {
            self.other = Other::Nothing;
            self.evolver.look_ahead(LOOK_AHEAD)?;
            self.other = Other::Later;
        }
        let pair =
            if is_activity { self.evolver.pair()? } else { [self.quadtree().root, Root::EMPTY] };
        if self.totals.1 != self.collections() {
            self.totals = (Default::default(), self.collections());
        }
        let totals = &mut self.totals.0[usize::from(is_activity)];
        sample(&self.evolver.tree.nodes, pair, sampling, totals)
    }

    fn change(&mut self, change: impl Fn(&mut Quadtree) -> Result<()>) -> Result<()> {
        (self.other, self.evolver.other) = (Other::Nothing, Root::EMPTY);
        self.evolver.abandon_step();
        self.revision = Revision::fresh();
        self.settings.profile.time(Phase::Upload, || self.evolver.with_room(|tree, _| change(tree)))
    }

    /// The cells that are alive in the evolver's other root, and dead in its own.
    fn births(&mut self) -> Result<u64> {
        let [before, after] = self.evolver.pair()?;
        let nodes = &self.quadtree().nodes;
        let pairs =
            nodes.differences((before.node, after.node), (after.level, LEAF_LEVEL), usize::MAX);
        let mut births = 0;
        for ((before, after), uses) in
            pairs.into_iter().flatten().filter(|(pair, _)| pair.1 != EMPTY)
        {
            let rows = nodes.occupied(before).into_iter().zip(nodes.occupied(after));
            births +=
                uses * u128::from(rows.map(|(old, new)| (new & !old).count_ones()).sum::<u32>());
        }
        let most = self.quadtree().counts()?.iter().sum::<u128>() + births;
        u64::try_from(most).map(|_| births as u64).map_err(|_| too_many_to_count())
    }

    /// What the nodes remember holds only for steps from even generations, or only from odd ones.
    fn suit_kernel_to(&mut self, generation: u64) {
        if self.rule.strobes() && self.is_odd != (generation % 2 == 1) {
            self.is_odd = !self.is_odd;
            self.evolver.set_kernel(Kernel::new(
                self.rule,
                generation,
                self.settings.cpu.kernel_rank,
            ));
        }
    }

    /// Works on the next step of `request`. Returns its generations once it is done, and otherwise 0.
    /// After an error, the cells are as they were.
    fn step(
        &mut self,
        request: Request,
        (deadline, slice): (Instant, Duration),
        tallies: &mut Vec<Tally>,
    ) -> Result<u64> {
        let Request { generation, most, schedule, .. } = request;
        let to_wanted = schedule.map(|it| it.distance(generation).saturating_sub(it.window) + 1);
        let length = self.strides.next(most.min(to_wanted.unwrap_or(u64::MAX)));
        let began = Instant::now();
        self.other = Other::Nothing;
        self.suit_kernel_to(generation);
        let outcome = self.evolver.work_on(length, deadline);
        self.strides.time += began.elapsed();
        match outcome {
            Ok(true) => self.strides.finish(length, slice),
            Ok(false) if length == 0 || !self.strides.is_too_slow(slice) => return Ok(0),
            Err(error) if length == 0 => return Err(error),
            // A shorter step needs less memory, ends sooner, and comes closer to the end of the plane.
            Ok(false) | Err(_) => {
                self.strides.shorten(length);
                return Ok(0);
            }
        }
        let is_wanted = to_wanted == Some(1 << length);
        let has_births = is_wanted && length == 0 && self.settings.counts_births;
        let births = if has_births { self.births()? } else { 0 };
        let Evolver { tree, other, .. } = &mut self.evolver;
        std::mem::swap(&mut tree.root, other);
        if is_wanted {
            let counts = tree.counts().inspect_err(|_| std::mem::swap(&mut tree.root, other))?;
            let mut tally = Tally { generation: generation + (1 << length), births, cells: [0; _] };
            for (kind, count) in tally.cells[..self.rule.kinds()].iter_mut().enumerate() {
                *count = counts[self.rule.states_of_kind(kind)].iter().sum();
            }
            tallies.push(tally);
        }
        (self.other, self.revision) = (Other::Earlier, Revision::fresh());
        self.suit_kernel_to(generation + (1 << length));
        Ok(1 << length)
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
        self.evolver.set_kernel(Kernel::new(rule, 0, self.settings.cpu.kernel_rank));
        self.is_odd = false;
        self.totals.0 = Default::default();
        self.change(|_| Ok(()))
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.change(|tree| tree.clear(rect))
    }

    fn write(&mut self, corner: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.change(|tree| tree.write(corner, cells, blend))
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.settings.profile.time(Phase::Readback, || self.quadtree().read(rect)))
    }

    fn count(&mut self, _: Rect) -> Pending<Vec<u128>> {
        let counts = self.settings.profile.time(Phase::Count, || self.quadtree().counts());
        ready(counts.map(|counts| counts[..self.rule.states() as usize].to_vec()))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        ready(self.settings.profile.time(Phase::Count, || self.quadtree().word_sum()))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let (began, profile) = (Instant::now(), self.settings.profile.clone());
        let slice = Duration::from_secs_f64((request.work as f64 / WORK_PER_SECOND).min(1.0));
        let (mut done, mut tallies) = (0, Vec::new());
        loop {
            let (generation, most) = (request.generation + done, request.most - done);
            let rest = Request { generation, most, ..request };
            match profile
                .time(Phase::Step, || self.step(rest, (began + slice, slice), &mut tallies))
            {
                Ok(generations) => done += generations,
                Err(error) if done == 0 => return Err(error),
                // An error would not tell of the steps so far. The next call meets it again.
                Err(_) => break,
            }
            // A new step would have little of this slice, and would make it forget the last one.
            if done == request.most || began.elapsed() >= if done > 0 { slice / 2 } else { slice } {
                break;
            }
        }
        let work = (began.elapsed().as_secs_f64() * WORK_PER_SECOND) as u64;
        Ok(Slice { generations: done, work, finished: ready(Ok(tallies)) })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        None
    }

    fn tree(&mut self) -> Option<&mut dyn Tree> {
        Some(self)
    }
}

impl Tree for HashLife {
    fn cells(&mut self) -> Borrowing<'_, &Quadtree> {
        Box::pin(std::future::ready(Ok(self.quadtree())))
    }

    fn bounds(&mut self) -> Pending<Option<Rect>> {
        ready(Ok(self.quadtree().bounds()))
    }

    fn sample(&mut self, sampling: Sampling) -> Pending<Vec<u32>> {
        ready(self.count_samples(sampling))
    }

    fn graft(&mut self, other: &Quadtree, shift: [i64; 2], states: &[u8]) -> Pending<()> {
        self.stored_bytes = None;
        ready(self.change(|tree| tree.graft(other, shift, states)))
    }

    fn longest_step(&self) -> u64 {
        1 << self.strides.longest
    }

    fn stored_bytes(&mut self) -> u64 {
        /// An answer serves for this multiple of the time that it took.
        const LIFETIME: u32 = 100;
        let began = Instant::now();
        if let Some((bytes, _)) = self.stored_bytes.filter(|(_, until)| began < *until) {
            return bytes;
        }
        let (mut bytes, leaf_bytes) = (0, 128 * self.rule.bit_planes() as u64);
        _ = self.quadtree().fold(|_, level, _: [(); 4]| {
            bytes += if level == LEAF_LEVEL { leaf_bytes } else { 16 };
            Ok(())
        });
        self.stored_bytes = Some((bytes, began + LIFETIME * began.elapsed()));
        bytes
    }
}
