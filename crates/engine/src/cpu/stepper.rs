//! The part of stepping that is the same on a torus and on the plane.
//!
//! Each of those engines decides which tiles to step, and stores what comes out. This file cuts a
//! request into passes, and runs the kernel on one tile.

use std::hash::Hash;

use super::{
    InstructionSet,
    kernel::{Job, Logic, Outcome, SCRATCH, Source},
    line::PASS_GENERATIONS,
    tile_counts::{Counts, TileCounts},
};
use crate::{MOST_KINDS, Request, Revision, Settings, Slice, Tally, profile::Phase, ready};
use teralife_core::{Result, Rule, error::bail, threads::Threads};

/// One visit to all the tiles that are awake.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// The generation before it.
    pub start: u64,
    pub generations: u32,
    /// Whether it must give a tally of each of its generations.
    pub is_counted: bool,
}

/// What a pass does to each tile. A `Key` names a tile.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a, Key> {
    /// The generation before it.
    pub start: u64,
    pub generations: u32,
    /// Where the counts go, if the pass counts.
    pub counts: Option<&'a TileCounts<Key>>,
}

/// Does the passes of `request`, and at least one. `run` does one of them, adds its tallies to the
/// list, and returns its work. If it fails, it must leave the cells as they were.
pub(super) fn advance(
    request: Request,
    mut run: impl FnMut(Pass, &mut Vec<Tally>) -> Result<u64>,
) -> Result<Slice> {
    let (mut done, mut work) = (0, 0);
    let mut tallies = Vec::new();
    while done < request.most && work < request.work.max(1) {
        let length = (request.most - done).min(PASS_GENERATIONS.into());
        let start = request.generation + done;
        let pass =
            Pass { start, generations: length as u32, is_counted: request.counts(done, length) };
        match run(pass, &mut tallies) {
            Ok(pass_work) => work = pass_work.saturating_add(work),
            Err(error) if done == 0 => return Err(error),
            // An error would not tell of the passes so far. The next call meets it again.
            Err(_) => break,
        }
        done += length;
    }
    Ok(Slice { generations: done, work, finished: ready(Ok(tallies)) })
}

/// A rule, the code and threads that step tiles under it, and the revision of their cells.
pub(super) struct Stepper {
    pub rule: Rule,
    pub settings: Settings,
    pub threads: Threads,
    pub instruction_set: InstructionSet,
    pub revision: Revision,
    /// Whether it steps the plane, which runs B0 [in its own way](Rule::on_plane).
    is_for_plane: bool,
    /// That of every generation, or those of the even and the odd ones.
    logic: Vec<Logic>,
}

impl Stepper {
    /// It starts no more threads than there can be `tiles`. The plane has no such limit.
    pub fn new(rule: Rule, settings: &Settings, tiles: Option<u64>) -> Result<Self> {
        let mut stepper = Self {
            rule,
            settings: settings.clone(),
            threads: Threads::new(settings.threads, tiles.unwrap_or(u64::MAX))?,
            instruction_set: InstructionSet::ranked(settings.cpu.kernel_rank),
            revision: Revision::fresh(),
            is_for_plane: tiles.is_none(),
            logic: Vec::new(),
        };
        settings.profile.time(Phase::Compile, || stepper.set_rule(rule));
        Ok(stepper)
    }

    pub fn set_rule(&mut self, rule: Rule) {
        self.revision = Revision::fresh();
        self.rule = rule;
        let mut rules =
            if self.is_for_plane { vec![rule.on_plane(0), rule.on_plane(1)] } else { vec![rule] };
        rules.dedup();
        self.logic = rules
            .into_iter()
            .map(|rule| {
                Logic::new(rule, self.settings.cpu.interpreted, self.instruction_set.lookup)
            })
            .collect();
    }

    /// Fails under a rule whose cells the tiles only hold.
    pub fn check(&self) -> Result<()> {
        if self.rule.is_stepwise() {
            bail!(Argument, "these tiles hold the cells of {}, but cannot step them", self.rule);
        }
        Ok(())
    }

    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        self.settings.profile.time(phase, work)
    }

    pub fn new_counts<Key: Copy + Eq + Hash>(&self) -> TileCounts<Key> {
        TileCounts::new(self.rule.kinds(), self.settings.counts_births)
    }

    /// Steps `width` by `height` cells of a `tile`, and hands the outcome to `keep`.
    pub fn step<Key: Copy + Eq + Hash, T>(
        &self,
        source: Source<'_>,
        (width, height): (u32, u32),
        tile: Key,
        Plan { start, generations, counts }: Plan<'_, Key>,
        keep: impl FnOnce(Outcome<'_>) -> T,
    ) -> T {
        let bit_planes = self.rule.bit_planes();
        let kinds = if counts.is_some() { self.rule.kinds() } else { 0 };
        let counts_births = counts.is_some() && self.settings.counts_births;
        let mut counted = [Counts::default(); MOST_KINDS + 1];
        SCRATCH.with_borrow_mut(|scratch| {
            let (of_kinds, rest) = counted.split_at_mut(kinds);
            let outcome = (self.instruction_set.step_tile)(Job {
                source,
                width,
                height,
                bit_planes,
                generations,
                logic: [start, !start].map(|at| &self.logic[at as usize % self.logic.len()]),
                scratch,
                counts: of_kinds,
                has_mixed_kind: self.rule.has_mixed_kind(),
                births: rest.first_mut().filter(|_| counts_births),
            });
            let kept = keep(outcome);
            if let Some(counts) = counts {
                counts.record(tile, &counted);
            }
            kept
        })
    }
}
