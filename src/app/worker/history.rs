//! How the present cells came to be: a world, then runs and edits.
//!
//! Any earlier state is reached by replaying from the last world or *keyframe* before it. Small
//! edits also keep what they overwrote, which undoes them at once. Keyframes and overwritten cells
//! are only shortcuts, so they are the first to go when the memory budget is spent.

use std::{cell::RefCell, rc::Rc, time::Duration};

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
    /// The edits ever made to it, undone ones included.
    pub edits: u64,
}

pub(super) struct Entry {
    pub change: Change,
    /// The generation after it.
    pub generation: u64,
    /// Whether it is undone together with the entry before.
    pub joined: bool,
    /// Edits that undo it, to be applied from the last to the first.
    pub undo: Option<Vec<Edit>>,
    /// A snapshot of the state after it.
    pub keyframe: Option<Source>,
    pub document: Rc<RefCell<Document>>,
    /// The number of the document's latest edit up to here, or 0.
    edition: u64,
}

impl Entry {
    pub fn has_unsaved_edits(&self) -> bool {
        self.edition != self.document.borrow().saved
    }

    pub fn mark_saved(&self, file: &str) {
        let mut document = self.document.borrow_mut();
        (document.file, document.saved) = (Some(file.to_owned()), self.edition);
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
}

impl History {
    pub fn new(budget: u64) -> Self {
        Self { entries: Vec::new(), at: 0, budget, jumps: Vec::new() }
    }

    pub fn push(&mut self, change: Change, generation: u64, joined: bool) {
        self.entries.truncate(self.at + 1);
        self.jumps.clear();
        match (self.entries.last_mut().filter(|last| joined && last.keyframe.is_none()), change) {
            (
                Some(Entry { change: Change::Run(generations, time), generation: end, .. }),
                Change::Run(more, longer),
            ) => {
                (*generations, *time, *end) = (*generations + more, *time + longer, generation);
            }
            (_, change) => {
                let (document, edition) = self.document_after(&change);
                self.entries.push(Entry {
                    change,
                    generation,
                    joined,
                    undo: None,
                    keyframe: None,
                    document,
                    edition,
                });
                self.at = self.entries.len() - 1;
                self.trim();
            }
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

    /// Whether the state after `goal` is reached by undoing small edits alone, with no replay.
    pub fn can_patch_back_to(&self, goal: usize) -> bool {
        self.entries.iter().take(self.at + 1).skip(goal + 1).all(|entry| entry.undo.is_some())
    }

    /// The entry from which the state after `index` can be replayed.
    pub fn base(&self, index: usize) -> Option<usize> {
        let found = self
            .entries
            .get(..=index)?
            .iter()
            .rposition(|entry| entry.is_base() || matches!(entry.change, Change::Forgotten))?;
        self.entries[found].is_base().then_some(found)
    }

    /// About how long replaying the present state would take.
    pub fn replay_time(&self) -> Duration {
        let time = |entry: &Entry| {
            if let Change::Run(_, time) = entry.change { time } else { Duration::ZERO }
        };
        self.base(self.at)
            .map_or(Duration::MAX, |base| self.entries[base + 1..=self.at].iter().map(time).sum())
    }

    /// Whether `bytes` more would leave the present state within reach of Undo.
    pub fn has_room(&self, bytes: u64) -> bool {
        let needed = self.entries[self.base(self.at).unwrap_or(0)..=self.at]
            .iter()
            .skip(1)
            .map(Entry::needed_bytes);
        needed.sum::<u64>() + bytes <= self.budget / 2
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

    /// The entries since the present world began, up to the present.
    pub fn current(&self) -> std::ops::Range<usize> {
        self.entries[..=self.at]
            .iter()
            .rposition(|entry| matches!(entry.change, Change::World(_)))
            .unwrap_or(0)..self.at + 1
    }

    /// The last entry before the present world first ran.
    pub fn start(&self) -> usize {
        self.current()
            .find(|&index| matches!(self.entries[index].change, Change::Run(..)))
            .map_or(self.at, |run| run.saturating_sub(1))
    }

    /// The last entry that ends at an earlier `generation` of this world, cutting a run if need be.
    pub fn reaching(&mut self, generation: u64) -> Option<usize> {
        let before = self.current().rfind(|&index| self.entries[index].generation <= generation)?;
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
            let (document, edition) = (second.document.clone(), second.edition);
            self.entries.insert(
                index,
                Entry { change, generation, joined, undo: None, keyframe: None, document, edition },
            );
            self.at += usize::from(self.at >= index);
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
        let first = (1..=self.at)
            .filter(|&index| self.entries[index].is_base())
            .find(|&index| from(index) + self.entries[index].bytes() <= self.budget);
        let first = first.or(base.filter(|&base| from(base) <= self.budget)).unwrap_or(self.at);
        self.entries.drain(..first);
        self.at -= first;
        let oldest = &mut self.entries[0];
        if !matches!(oldest.change, Change::World(_)) {
            (oldest.change, oldest.joined, oldest.undo) = (Change::Forgotten, false, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::{Cells, life::Blend};

    #[test]
    fn the_budget_holds_and_the_present_stays_within_reach_of_a_keyframe() {
        let mut history = History::new(100_000);
        history.push(Change::World(World::soup(Size::DEFAULT, Rule::LIFE, 1)), 0, false);
        let edit = Edit::Cells([0, 0], Rc::new(Cells::new(256, 100).unwrap()), Blend::Draw);
        for round in 1..200 {
            history.push(Change::Edit(vec![edit.clone()]), 0, false);
            history.keep_patches(vec![edit.clone()]);
            if round % 5 == 0 {
                history.keep(Source::bytes(vec![0; 20_000], None));
            }
            assert!(history.entries.iter().map(Entry::bytes).sum::<u64>() <= history.budget);
            assert!(history.base(history.at).is_some(), "round {round}");
        }
        assert!(history.entries.len() > 3 && history.entries.len() < 40);
    }
}
