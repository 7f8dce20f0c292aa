//! Moves the universe through its history.

use std::time::Duration;

use super::{Worker, history::Change};
use crate::{
    Format, Pattern, Rect, Result, Rule, Size, Soup, Universe,
    error::bail,
    format::{Source, picture::Frame},
    life::Blend,
    progress::Progress,
    world::{Start, World},
};

/// Generations before its goal at which a long replay leaves a keyframe, for the next step back.
const RUN_UP: u64 = 64;

impl Worker {
    /// How long a keyframe takes to make, roughly; `None` if it might not fit the budget.
    fn keyframe_cost(&self) -> Option<Duration> {
        let bytes = self.universe.size().cells() / 8 * self.universe.rule().planes() as u64;
        (bytes <= self.history.budget / 4)
            .then(|| Duration::from_millis(10) + Duration::from_nanos(15 * bytes))
    }

    async fn keep(&mut self) -> Result<()> {
        let (mut bytes, frame) = (Vec::new(), Frame::new(self.universe.size().rect(), 1, 1));
        self.universe.encode(Format::Snapshot, frame, &mut bytes, &Progress::default()).await?;
        self.history.keep(Source::bytes(bytes, None));
        Ok(())
    }

    /// Keeps a keyframe once replaying would take many times longer than making one, or once the
    /// edits since the last take much of the budget.
    pub(super) async fn keep_if_worthwhile(&mut self) -> Result<()> {
        match self.keyframe_cost() {
            Some(cost)
                if self.history.replay_time() > cost * 40
                    || !self.history.has_room(self.history.budget / 4) =>
            {
                self.keep().await
            }
            _ => Ok(()),
        }
    }

    /// A copy of the cells in another size or under another rule. Cells outside it are left behind.
    pub(super) async fn converted(
        &mut self,
        size: Size,
        rule: Rule,
        progress: &Progress,
    ) -> Result<Universe> {
        let (old, from) = (self.universe.size(), self.universe.rule());
        let mut new = Universe::new_async(size, rule, &self.options()).await?;
        new.contents = crate::format::Contents { size, rule, ..self.universe.contents.clone() };
        let shared = Size::of(size.width().min(old.width()), size.height().min(old.height()));
        for slab in shared.area().slabs(1 << 22) {
            let rect @ Rect { x, y, .. } = shared.rect_of(slab);
            let cells = self.universe.read(rect).await?;
            if !cells.is_empty() {
                let cells = if from.states() == rule.states() {
                    cells
                } else {
                    cells.recoloured(rule.planes(), |state| rule.adopt(from, state))?
                };
                new.blend(x, y, &cells, Blend::Replace)?;
            }
            progress.tick(slab.rows().end.into(), shared.height().into()).await?;
        }
        Ok(new)
    }

    /// Goes back to a world or a keyframe, in the present buffers if they fit and are `reusable`.
    async fn rebuild(&mut self, index: usize, reusable: bool) -> Result<()> {
        let (entry, progress) = (&self.history.entries[index], Progress::default());
        let world = match (&entry.keyframe, &entry.change) {
            (Some(keyframe), _) => World::new(
                Start::Pattern(Box::new(Pattern::read(keyframe.clone(), None, &progress).await?)),
                None,
                None,
            )?,
            (_, Change::World(world)) => world.clone(),
            _ => bail!(Memory, "that state was too large to keep"),
        };
        // A file may have changed since it was opened, so it is read into new buffers first.
        let is_safe = world.pattern().is_none_or(|pattern| pattern.source().held() > 0);
        if reusable && is_safe && self.universe.suits(world.size, world.rule) {
            if world.rule != self.universe.rule() {
                self.universe.set_rule(world.rule)?;
            }
            self.universe.fill(Soup::EMPTY)?;
            self.universe.contents.seed = None;
            world.fill(&mut self.universe, &progress).await?;
        } else {
            let universe = world.build(&self.options(), &progress).await?;
            self.adopt(universe);
        }
        self.history.at = index;
        Ok(())
    }

    /// Does the entry after the present one again. Cancelled within a run, it stops there.
    async fn redo_one(&mut self) -> Result<()> {
        let next = self.history.at + 1;
        match self.history.entries[next].change.clone() {
            Change::World(_) | Change::Forgotten => return self.rebuild(next, true).await,
            Change::Edit(edits) => {
                edits.iter().try_for_each(|edit| edit.apply(&mut self.universe))?
            }
            Change::Convert(size, rule) if self.universe.suits(size, rule) => {
                self.universe.set_rule(rule)?
            }
            Change::Convert(size, rule) => {
                let universe = self.converted(size, rule, &Progress::default()).await?;
                self.adopt(universe);
            }
            Change::Run(generations, _) => {
                let (first, result) =
                    (self.universe.generation(), self.step(generations, true).await);
                match self.universe.generation() - first {
                    0 => {}
                    done if done < generations => {
                        self.history.at = self.history.cut(next, first + done)
                    }
                    _ => self.history.at = next,
                }
                return result;
            }
        }
        self.history.at = next;
        Ok(())
    }

    /// Makes the state after entry `goal` the present one.
    pub(super) async fn seek(&mut self, goal: usize) -> Result<()> {
        self.board().wishes.running = false;
        if self.history.can_patch_back_to(goal) {
            while self.history.at > goal {
                let patches = self.history.entries[self.history.at].undo.iter().flatten();
                patches.rev().try_for_each(|edit| edit.apply(&mut self.universe))?;
                self.history.at -= 1;
            }
        }
        match self.history.base(goal) {
            Some(base) if goal < self.history.at || base > self.history.at => {
                self.rebuild(base, true).await?
            }
            None if goal < self.history.at => bail!(Memory, "that state was too large to keep"),
            _ => {}
        }
        while self.history.at < goal {
            self.redo_one().await?;
        }
        Ok(())
    }

    /// Goes back to a generation, or to the start, in a way that Undo can take back.
    pub(super) async fn jump_back(&mut self, generation: Option<u64>) -> Result<()> {
        let ahead = self.history.ahead();
        let result = match generation {
            Some(generation) => self.go_back_to(generation).await,
            None => self.seek(self.history.start()).await,
        };
        if self.history.ahead() != ahead {
            self.history.jumps.push(ahead);
        }
        result
    }

    async fn go_back_to(&mut self, generation: u64) -> Result<()> {
        let first = self.history.entries[self.history.current().start].generation;
        if generation < first {
            bail!(Argument, "there is nothing before generation {first}");
        }
        let base = self
            .history
            .reaching(generation)
            .and_then(|goal| self.history.base(goal))
            .map(|base| self.history.entries[base].generation);
        let is_far = base.is_some_and(|base| generation - base > 2 * RUN_UP)
            && self.keyframe_cost().is_some_and(|cost| cost < Duration::from_secs(1));
        if is_far && let Some(run_up) = self.history.reaching(generation - RUN_UP) {
            self.seek(run_up).await?;
            self.keep().await?;
        }
        let later = self.history.entries.iter().enumerate().skip(self.history.current().start);
        let goal = later
            .take_while(|(index, entry)| {
                entry.generation <= generation
                    && (*index <= self.history.at || !matches!(entry.change, Change::World(_)))
            })
            .last();
        self.seek(goal.map_or(self.history.at, |goal| goal.0)).await
    }

    /// Rebuilds the present on a new device, but leaves a long or cancelled run for Redo.
    pub(super) async fn restore(&mut self) -> Result<()> {
        let goal = self.history.at;
        let Some(base) = self.history.base(goal) else {
            bail!(Memory, "the GPU was lost, and the torus was too large to have been kept")
        };
        self.rebuild(base, false).await?;
        while self.history.at < goal
            && !matches!(self.history.entries[self.history.at + 1].change, Change::Run(_, time) if time > Duration::from_secs(10))
        {
            match self.redo_one().await {
                Err(_) if self.progress.is_cancelled() => break,
                redone => redone?,
            }
        }
        Ok(())
    }
}
