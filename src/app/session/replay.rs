//! Moves the universe through its history.

use std::time::Duration;

use super::{Session, history::Change, keeping::Reason};
use crate::{
    Format, Pattern, Rect, Result, Rule, Size, Soup, Universe, clock,
    error::bail,
    format::Source,
    life::Blend,
    progress::Progress,
    world::{Start, World},
};

/// Generations before its goal at which a long replay leaves a keyframe, for the next step back.
const RUN_UP: u64 = 64;

impl Session {
    /// How long a keyframe takes to make, roughly; `None` if it might not fit the budget.
    fn keyframe_cost(&self) -> Option<Duration> {
        let bytes = self.universe.held_cells() / 8 * self.universe.rule().planes() as u64;
        let guess = Duration::from_millis(10) + Duration::from_nanos(15 * bytes);
        // Each wait for an answer counts too, where those come late.
        let waits = 4 * self.universe.flight.pace.delay();
        (bytes <= self.history.budget / 4).then(|| (guess + waits).max(self.keyframe_time))
    }

    async fn keep(&mut self) -> Result<()> {
        self.land().await?;
        let began = clock::now();
        let mut bytes = Vec::new();
        self.universe.encode(Format::Snapshot, None, &mut bytes, &Progress::default()).await?;
        self.history.keep(Source::bytes(bytes, None));
        self.keyframe_time = clock::since(began);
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
        let mut new = Universe::new_async(size, rule, &self.options).await?;
        new.contents = crate::format::Contents { size, rule, ..self.universe.contents.clone() };
        let occupancy = self.universe.occupancy(old.rect()).await?;
        let slabs = occupancy.areas.iter().flat_map(|area| area.slabs(1 << 22));
        let shared: Vec<Rect> =
            slabs.filter_map(|slab| old.rect_of(slab).intersection(size.rect())).collect();
        for (done, &rect) in (1..).zip(&shared) {
            let cells = self.universe.read(rect).await?;
            if !cells.is_empty() {
                let cells = if from.states() == rule.states() {
                    cells
                } else {
                    cells.recoloured(rule.planes(), |state| rule.adopt(from, state))?
                };
                new.blend(rect.x, rect.y, &cells, Blend::Replace)?;
            }
            progress.tick(done, shared.len() as u64).await?;
        }
        Ok(new)
    }

    /// Changes to a rule with as many states. The status follows at once, since the graph goes by it.
    pub(super) fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.universe.set_rule(rule)?;
        self.status.rule = rule;
        Ok(())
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
                self.set_rule(world.rule)?;
            }
            self.universe.fill(Soup::EMPTY)?;
            self.universe.contents.seed = None;
            world.fill(&mut self.universe, &progress).await?;
        } else {
            let universe = world.build(&self.options, &progress).await?;
            self.adopt(universe);
        }
        self.history.at = index;
        Ok(())
    }

    /// Does `next` again, whose parent is the present entry. Cancelled within a run, it stops there.
    async fn replay(&mut self, next: usize) -> Result<()> {
        match self.history.entries[next].change.clone() {
            Change::World(_) | Change::Forgotten => return self.rebuild(next, true).await,
            Change::Return(_) => {}
            Change::Edit(edits) => {
                edits.iter().try_for_each(|edit| edit.apply(&mut self.universe))?
            }
            Change::Convert(size, rule) if self.universe.suits(size, rule) => {
                self.set_rule(rule)?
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
        self.status.running = false;
        match self.history.fork(goal).map(|fork| self.history.entries[fork].generation) {
            Some(generation) => self.status.graph_mut().forget_from(generation),
            None => self.status.forget_counts(),
        }
        self.views.forget_count();
        let result = self.retrace(goal).await;
        self.end_graph_at_present();
        result
    }

    /// A replay that stops early leaves the graph with generations that may never come again.
    pub(super) fn end_graph_at_present(&mut self) {
        let next = self.universe.generation().saturating_add(1);
        self.status.graph_mut().forget_from(next);
    }

    async fn retrace(&mut self, goal: usize) -> Result<()> {
        let fork = self.history.patchable_fork(goal);
        if let Some(fork) = fork {
            for index in self.history.way(fork, self.history.at).into_iter().rev() {
                let patches = self.history.entries[index].undo.iter().flatten();
                patches.rev().try_for_each(|edit| edit.apply(&mut self.universe))?;
            }
            self.history.at = fork;
        }
        match (fork, self.history.base(goal)) {
            (Some(fork), Some(base)) if base <= fork => {}
            (_, Some(base)) => {
                let [start, end] = [base, goal].map(|index| self.history.entries[index].generation);
                self.status.graph_mut().forget_coarse_spans(start, end);
                self.rebuild(base, true).await?
            }
            (Some(_), None) => {}
            (None, None) => bail!(Memory, "that state was too large to keep"),
        }
        for next in self.history.way(self.history.at, goal) {
            self.replay(next).await?;
        }
        Ok(())
    }

    pub(super) async fn undo(&mut self) -> Result<()> {
        let Some(goal) = self.history.undone() else { bail!(Argument, "there is nothing to undo") };
        let was_jump = self.history.jumps.pop().is_some();
        let is_branch =
            !was_jump && matches!(self.history.entries[goal + 1].change, Change::Return(_));
        self.revisit(goal).await?;
        if is_branch {
            self.notify("This is what you had before you went back");
        }
        Ok(())
    }

    pub(super) async fn redo(&mut self) -> Result<()> {
        let Some(goal) = self.history.redone() else { bail!(Argument, "there is nothing to redo") };
        self.history.jumps.clear();
        self.revisit(goal).await
    }

    /// Seeks `goal`, and has the selection and the kept drawing follow.
    async fn revisit(&mut self, goal: usize) -> Result<()> {
        let left = self.history.at;
        self.seek(goal).await?;
        self.restore_selection(left);
        self.keep_drawing_soon(Reason::Revisited);
        Ok(())
    }

    /// Removes the stroke in progress, as if it had never begun.
    pub(super) async fn take_back_stroke(&mut self) -> Result<()> {
        let is_open = std::mem::take(&mut self.is_stroke_open);
        let Some(goal) = self.history.undone().filter(|_| is_open) else { return Ok(()) };
        let was_running = self.status.running;
        self.seek(goal).await?;
        self.history.entries.truncate(goal + 1);
        self.keep_due = None;
        self.status.running = was_running;
        Ok(())
    }

    /// Goes back to a generation, or to the last edit, in a way that Undo can take back.
    pub(super) async fn jump_back(&mut self, generation: Option<u64>) -> Result<()> {
        let ahead = self.history.ahead();
        let result = match generation {
            Some(generation) => self.go_back_to(generation).await,
            None => self.seek(self.history.last_edit()).await,
        };
        if self.history.ahead() != ahead {
            self.history.jumps.push(ahead);
        }
        result
    }

    async fn go_back_to(&mut self, generation: u64) -> Result<()> {
        let Some(goal) = self.history.reaching(generation) else {
            let first = self.history.causes(self.history.at).last();
            let first = first.map_or(0, |entry| entry.generation);
            bail!(Argument, "there is nothing before generation {first}");
        };
        // Cutting a run and making room for a keyframe both shift the indices.
        let from_end = self.history.entries.len() - goal;
        let base = self.history.base(goal).map(|base| self.history.entries[base].generation);
        let is_far = base.is_some_and(|base| generation - base > 2 * RUN_UP)
            && self.keyframe_cost().is_some_and(|cost| cost < Duration::from_secs(1));
        if is_far && let Some(run_up) = self.history.reaching(generation - RUN_UP) {
            self.seek(run_up).await?;
            self.keep().await?;
        }
        self.seek(self.history.entries.len() - from_end).await
    }

    /// Rebuilds the present on a new device, but leaves a long or cancelled run for Redo.
    pub(super) async fn restore(&mut self) -> Result<()> {
        let goal = self.history.at;
        let Some(base) = self.history.base(goal) else {
            bail!(Memory, "the cells were lost, and the torus was too large to have been kept")
        };
        self.rebuild(base, false).await?;
        for next in self.history.way(base, goal) {
            let change = &self.history.entries[next].change;
            if matches!(change, Change::Run(_, time) if *time > Duration::from_secs(10)) {
                break;
            }
            match self.replay(next).await {
                Err(_) if self.progress.is_cancelled() => break,
                redone => redone?,
            }
        }
        Ok(())
    }
}
