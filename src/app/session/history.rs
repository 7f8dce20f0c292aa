//! How the present cells came to be: a world, then runs and edits.
//!
//! Any earlier state is reached by replaying from the last world or *keyframe* before it. Small
//! edits also keep what they overwrote, which undoes them at once. Keyframes and overwritten cells
//! are only shortcuts, so they are the first to go when the memory budget is spent.
//!
//! The entries are in the order in which they happened, which is the order that Undo follows. Going
//! on from an earlier state erases nothing that was made by hand: it adds a *return* to that state.
//! An entry's *lineage* is the entries that lead to it, without the branches that returns have left.

use std::{cell::RefCell, rc::Rc, time::Duration};

use super::{keeping::Kept, selection::Turned};
use crate::{Format, Rule, Size, app::edit::Edit, format::Source, world::World};

/// Bytes that the history may hold.
pub(crate) const BUDGET: u64 = 256 << 20;

#[derive(Clone)]
pub(super) enum Change {
    World(World),
    /// With the generations, and about how long they took.
    Run(u64, Duration),
    Edit(Vec<Edit>),
    Convert(Size, Rule),
    /// Back to the state after the entry with this index.
    Return(usize),
    /// Whatever came before was too large to keep.
    Forgotten,
}

/// What the entries of one world share.
#[derive(Default)]
pub(super) struct Document {
    /// The file that it was opened from, or last saved to.
    pub file: Option<String>,
    /// The [edition](Entry::edition) that was opened or saved.
    saved: u64,
    /// The serial of the entry whose state was last saved, if any was.
    saved_entry: Option<u64>,
    /// The edits ever made to it, undone ones included.
    edits: u64,
    /// Its states that are among the recent drawings, the latest last.
    pub kept: Vec<Kept>,
    /// Whether the user has been told that its latest drawing could not be kept.
    pub autosave_failed: bool,
}

pub(super) struct Entry {
    /// Tells it from every other entry, however the indices shift.
    pub id: u64,
    pub change: Change,
    /// The generation after it.
    pub generation: u64,
    /// Whether it is undone together with the entry before.
    pub joined: bool,
    /// Edits that undo it, to be applied from the last to the first.
    pub undo: Option<Vec<Edit>>,
    /// A snapshot of the state after it.
    pub keyframe: Option<Source>,
    /// What it did to the selection, if it made one float.
    pub turned: Option<Turned>,
    pub document: Rc<RefCell<Document>>,
    /// The number of the document's latest edit up to here, or 0.
    edition: u64,
}

impl Entry {
    pub fn has_unsaved_edits(&self) -> bool {
        self.edition != self.document.borrow().saved
    }

    fn is_saved(&self) -> bool {
        self.document.borrow().saved_entry == Some(self.id)
    }

    /// Whether the user drew the state after it, or resized a drawing or changed its rule.
    pub fn is_drawing(&self) -> bool {
        self.edition > 0 && matches!(self.change, Change::Edit(_) | Change::Convert(..))
    }

    pub fn mark_saved(&self, file: &str) {
        let mut document = self.document.borrow_mut();
        (document.file, document.saved) = (Some(file.to_owned()), self.edition);
        document.saved_entry = Some(self.id);
    }

    fn needed_bytes(&self) -> u64 {
        256 + match &self.change {
            Change::World(world) => world.pattern().map_or(0, |pattern| pattern.source().held()),
            Change::Edit(edits) => edits.iter().map(Edit::bytes).sum(),
            _ => 0,
        }
    }

    fn bytes(&self) -> u64 {
        self.needed_bytes()
            + self.undo.iter().flatten().map(Edit::bytes).sum::<u64>()
            + self.keyframe.as_ref().map_or(0, Source::held)
    }

    fn is_base(&self) -> bool {
        self.keyframe.is_some() || matches!(self.change, Change::World(_))
    }
}

pub(super) struct History {
    pub entries: Vec<Entry>,
    /// The entry whose state is the present one. Those after it can be redone.
    pub at: usize,
    pub budget: u64,
    /// Where each jump back in time came from, counted from the last entry, for Undo to return to.
    pub jumps: Vec<usize>,
    /// How many entries have ever been made.
    serials: u64,
}

impl History {
    pub fn new(budget: u64) -> Self {
        Self { entries: Vec::new(), at: 0, budget, jumps: Vec::new(), serials: 0 }
    }

    /// Records a change to the present state.
    pub fn push(&mut self, change: Change, generation: u64, joined: bool) {
        self.jumps.clear();
        // Runs and worlds can be had again, so those that nothing was built on may go.
        while self.entries.len() > self.at + 1
            && let Some(Change::Run(..) | Change::World(_) | Change::Return(_)) =
                self.entries.last().map(|last| &last.change)
        {
            self.entries.pop();
        }
        let branches = self.entries.len() > self.at + 1;
        if branches {
            self.append(Change::Return(self.at), self.entries[self.at].generation, false);
        }
        if let Change::Run(more, longer) = change
            && let Some(last) = self.entries.last_mut()
            && let Change::Run(generations, time) = &mut last.change
            && joined
            && last.keyframe.is_none()
        {
            *generations += more;
            *time += longer;
            last.generation = generation;
            return;
        }
        self.append(change, generation, joined && !branches);
        self.trim();
    }

    /// Adds `time` to the present entry, if that is a run.
    pub fn prolong_run(&mut self, time: Duration) {
        if let Some(Entry { change: Change::Run(_, so_far), .. }) = self.entries.get_mut(self.at) {
            *so_far += time;
        }
    }

    fn append(&mut self, change: Change, generation: u64, joined: bool) {
        let document = self.document_after(&change);
        let entry = self.new_entry(change, generation, joined, document);
        self.entries.push(entry);
        self.at = self.entries.len() - 1;
    }

    /// An entry with the next serial, and no shortcuts yet.
    fn new_entry(
        &mut self,
        change: Change,
        generation: u64,
        joined: bool,
        (document, edition): (Rc<RefCell<Document>>, u64),
    ) -> Entry {
        self.serials += 1;
        Entry {
            id: self.serials,
            change,
            generation,
            joined,
            undo: None,
            keyframe: None,
            turned: None,
            document,
            edition,
        }
    }

    fn document_after(&self, change: &Change) -> (Rc<RefCell<Document>>, u64) {
        match (change, self.present()) {
            (Change::World(world), _) => {
                let name = world.pattern().and_then(|pattern| pattern.source().name.clone());
                let file = name.filter(|name| Format::of_path(name.as_ref()).is_ok());
                (Rc::new(RefCell::new(Document { file, ..Document::default() })), 0)
            }
            (Change::Edit(_), Some(Entry { document, .. })) => {
                document.borrow_mut().edits += 1;
                (document.clone(), document.borrow().edits)
            }
            (_, Some(before)) => (before.document.clone(), before.edition),
            (_, None) => Default::default(),
        }
    }

    /// `None` before the first world.
    pub fn present(&self) -> Option<&Entry> {
        self.entries.get(self.at)
    }

    /// The entry whose state the one at `index` starts from.
    pub fn parent(&self, index: usize) -> Option<usize> {
        match self.entries[index].change {
            Change::World(_) | Change::Forgotten => None,
            Change::Return(earlier) => Some(earlier),
            Change::Run(..) | Change::Edit(_) | Change::Convert(..) => index.checked_sub(1),
        }
    }

    /// `index`, its parent, and so on back to its world.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        let first = (index < self.entries.len()).then_some(index);
        std::iter::successors(first, |&index| self.parent(index))
    }

    /// The changes that made the state after `index`, the latest first. A return is not one.
    pub fn causes(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.lineage(index)
            .map(|index| &self.entries[index])
            .filter(|entry| !matches!(entry.change, Change::Return(_)))
    }

    /// The [fork](Self::fork) towards `goal`, if undoing small edits reaches it with no replay.
    pub fn patchable_fork(&self, goal: usize) -> Option<usize> {
        let fork = self.fork(goal)?;
        let is_patchable = |index: usize| {
            let entry = &self.entries[index];
            entry.undo.is_some() || matches!(entry.change, Change::Return(_))
        };
        self.lineage(self.at).take_while(|&index| index != fork).all(is_patchable).then_some(fork)
    }

    /// The latest entry that leads both to the present and to `goal`, if they are of one world.
    pub fn fork(&self, goal: usize) -> Option<usize> {
        let mut ours = self.at;
        let mut theirs = goal;
        while ours != theirs {
            if ours < theirs {
                theirs = self.parent(theirs)?;
            } else {
                ours = self.parent(ours)?;
            }
        }
        Some(ours)
    }

    /// The entry from which the state after `index` can be replayed.
    pub fn base(&self, index: usize) -> Option<usize> {
        self.lineage(index).find(|&index| self.entries[index].is_base())
    }

    /// The entries to do again, in order, to come from `start` to `goal`, which it leads to.
    pub fn way(&self, start: usize, goal: usize) -> Vec<usize> {
        let mut way: Vec<_> = self.lineage(goal).take_while(|&index| index != start).collect();
        way.reverse();
        way
    }

    /// About how long replaying the present state would take.
    pub fn replay_time(&self) -> Duration {
        let mut total = Duration::ZERO;
        for entry in self.lineage(self.at).map(|index| &self.entries[index]) {
            if entry.is_base() {
                return total;
            }
            if let Change::Run(_, time) = entry.change {
                total += time;
            }
        }
        Duration::MAX
    }

    /// About how long the generations took that have run since this world was opened or saved.
    pub fn unsaved_run_time(&self) -> Duration {
        let lineage = self.lineage(self.at).map(|index| &self.entries[index]);
        let unsaved = lineage.take_while(|entry| !entry.is_saved());
        let time = |entry: &Entry| match entry.change {
            Change::Run(_, time) => time,
            _ => Duration::ZERO,
        };
        unsaved.map(time).sum()
    }

    /// Whether `bytes` more would leave the present state within reach of Undo.
    pub fn has_room(&self, bytes: u64) -> bool {
        let since_base = self.entries.iter().skip(self.base(self.at).unwrap_or(0) + 1);
        since_base.map(Entry::needed_bytes).sum::<u64>() + bytes <= self.budget / 2
    }

    /// The number of entries after the present one. Cutting an earlier run does not change it.
    pub fn ahead(&self) -> usize {
        self.entries.len() - 1 - self.at
    }

    pub fn undone(&self) -> Option<usize> {
        if let Some(ahead) = self.jumps.last() {
            return self.entries.len().checked_sub(ahead + 1);
        }
        self.entries.get(..=self.at)?.iter().rposition(|entry| !entry.joined)?.checked_sub(1)
    }

    pub fn redone(&self) -> Option<usize> {
        (self.at + 1..self.entries.len())
            .find(|&index| self.entries.get(index + 1).is_none_or(|next| !next.joined))
    }

    /// The state from which the present one has only been run.
    pub fn last_edit(&self) -> usize {
        let mut start = self.at;
        for index in self.lineage(self.at) {
            match self.entries[index].change {
                Change::Run(..) => start = index.saturating_sub(1),
                Change::Return(_) => {}
                _ => break,
            }
        }
        start
    }

    /// The last entry that ends at an earlier `generation` of this world, cutting a run if need be.
    pub fn reaching(&mut self, generation: u64) -> Option<usize> {
        let before =
            self.lineage(self.at).find(|&index| self.entries[index].generation <= generation)?;
        Some(if self.entries[before].generation == generation {
            before
        } else {
            self.cut(before + 1, generation)
        })
    }

    /// Cuts the run at `index` in two at `generation`, and returns the index of the first part.
    pub fn cut(&mut self, index: usize, generation: u64) -> usize {
        let second = &mut self.entries[index];
        if let Change::Run(generations, time) = second.change {
            let later = second.generation - generation;
            let later_time = time.mul_f64(later as f64 / generations as f64);
            second.change = Change::Run(later, later_time);
            let (change, joined) = (
                Change::Run(generations - later, time.saturating_sub(later_time)),
                std::mem::replace(&mut second.joined, true),
            );
            let document = (second.document.clone(), second.edition);
            let first = self.new_entry(change, generation, joined, document);
            self.entries.insert(index, first);
            self.at += usize::from(self.at >= index);
            for entry in &mut self.entries[index..] {
                if let Change::Return(earlier) = &mut entry.change {
                    *earlier += usize::from(*earlier >= index);
                }
            }
        }
        index
    }

    /// Keeps the edits that undo the present entry.
    pub fn keep_patches(&mut self, patches: Vec<Edit>) {
        self.entries[self.at].undo = Some(patches);
        self.trim();
    }

    pub fn keep(&mut self, keyframe: Source) {
        self.entries[self.at].keyframe = Some(keyframe);
        self.trim();
    }

    /// Drops the oldest shortcuts, and then the oldest entries, until the rest fit the budget.
    fn trim(&mut self) {
        let mut total: u64 = self.entries.iter().map(Entry::bytes).sum();
        let base = self.base(self.at);
        for (index, entry) in self.entries.iter_mut().enumerate().take(self.at) {
            if total > self.budget
                && Some(index) != base
                && !matches!(entry.change, Change::Forgotten)
            {
                total -= entry.bytes() - entry.needed_bytes();
                (entry.undo, entry.keyframe) = (None, None);
            }
        }
        if total <= self.budget {
            return;
        }
        // One large file may fill the budget by itself; it is held in any case.
        let from =
            |first: usize| self.entries[first..].iter().skip(1).map(Entry::bytes).sum::<u64>();
        let first = (1..=base.unwrap_or(self.at))
            .filter(|&index| self.entries[index].is_base())
            .find(|&index| from(index) + self.entries[index].bytes() <= self.budget);
        let first = first.or(base.filter(|&base| from(base) <= self.budget)).unwrap_or(self.at);
        self.entries.drain(..first);
        self.at -= first;
        for entry in &mut self.entries {
            if let Change::Return(earlier) = entry.change {
                entry.change = earlier.checked_sub(first).map_or(Change::Forgotten, Change::Return);
            }
        }
        let oldest = &mut self.entries[0];
        if !matches!(oldest.change, Change::World(_)) {
            (oldest.change, oldest.joined, oldest.undo) = (Change::Forgotten, false, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Cells, life::Blend};

    #[test]
    fn the_budget_holds_and_the_present_stays_within_reach_of_a_keyframe() {
        let mut history = History::new(100_000);
        history.push(Change::World(World::soup(Size::DEFAULT, Rule::LIFE, 1)), 0, false);
        let edit = Edit::Cells([0, 0], Arc::new(Cells::new(256, 100).unwrap()), Blend::Draw);
        for round in 1..200 {
            history.push(Change::Edit(vec![edit.clone()]), 0, false);
            history.keep_patches(vec![edit.clone()]);
            if round % 5 == 0 {
                history.keep(Source::bytes(vec![0; 20_000], None));
            }
            // The next edit then starts a branch, whose fork may be forgotten before it is.
            if round % 7 == 0 {
                history.at = history.undone().unwrap();
            }
            assert!(history.entries.iter().map(Entry::bytes).sum::<u64>() <= history.budget);
            assert!(history.base(history.at).is_some(), "round {round}");
        }
        assert!(history.entries.len() > 3 && history.entries.len() < 40);
    }
}
