//! Records how the present cells came to be: a world, and then runs and edits.
//!
//! Any earlier state is reached by replaying from the last world or *keyframe* before it. A small
//! edit also keeps *patches*, the cells that it overwrote, which undo it at once. Keyframes and
//! patches are only shortcuts, so they are the first to go when the memory budget is spent.
//!
//! The entries are in the order in which they happened, which is the order that Undo follows. Going
//! on from an earlier state erases nothing that was made by hand, but adds a *return* to that state.
//! So the entries form a tree, and an entry's *ancestors* are those that lead to its state.

use std::{cell::RefCell, ops::Index, rc::Rc, time::Duration};

use crate::{
    Format, Rule, Size,
    app::edit::{Edit, Selection},
    format::Source,
    world::World,
};

/// The bytes that the history may hold.
pub(crate) const BUDGET: u64 = 256 << 20;

#[derive(Clone)]
pub(super) enum Change {
    World(World),
    /// So many generations, which took about so long.
    Run(u64, Duration),
    Edit(Vec<Edit>),
    /// The cells also move so far across and down.
    Convert(Size, Rule, [i64; 2]),
    /// A return to the state after the entry with this index.
    Return(usize),
    /// Whatever came before was too large to keep.
    Forgotten,
}

impl Change {
    pub fn edits(&self) -> &[Edit] {
        if let Self::Edit(edits) = self { edits } else { &[] }
    }

    /// The generations that it ran, and about how long they took.
    pub fn run(&self) -> (u64, Duration) {
        let Self::Run(generations, time) = *self else { return (0, Duration::ZERO) };
        (generations, time)
    }
}

/// The selection before and after an edit that made its cells float. A paste has none before.
#[derive(Clone, Copy)]
pub(super) struct SelectionChange {
    pub before: Option<Selection>,
    pub after: Selection,
}

/// What all the entries of one world share.
#[derive(Default)]
struct Document {
    id: u64,
    /// The file that it was opened from, or last saved to.
    file: Option<String>,
    /// The ids of the entry that was last saved, and of its last edit. Each is 0 if there is none.
    saved_entry: u64,
    saved_edit: u64,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// It is unique and above 0, and stays the same when the indices shift.
    pub id: u64,
    pub change: Change,
    /// The generation after the change.
    pub generation: u64,
    /// Edits that undo the change, to be applied from the last to the first.
    pub patches: Option<Vec<Edit>>,
    /// A snapshot of the state after the change.
    pub keyframe: Option<Source>,
    pub selection: Option<SelectionChange>,
    /// Whether it is undone together with the entry before.
    joined: bool,
    document: Rc<RefCell<Document>>,
    /// The id of the latest edit that led to this state, or 0 if there was none.
    last_edit_id: u64,
}

impl Entry {
    pub fn world_id(&self) -> u64 {
        self.document.borrow().id
    }

    pub fn file(&self) -> Option<String> {
        self.document.borrow().file.clone()
    }

    pub fn has_been_saved(&self) -> bool {
        self.document.borrow().saved_entry > 0
    }

    /// Whether the same edits led to this state and to the `other`.
    pub fn has_edits_of(&self, other: &Self) -> bool {
        self.last_edit_id == other.last_edit_id
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.last_edit_id != self.document.borrow().saved_edit
    }

    /// Whether the user drew the state after it, or resized a drawing or changed its rule.
    pub fn is_drawing(&self) -> bool {
        self.last_edit_id > 0 && matches!(self.change, Change::Edit(_) | Change::Convert(..))
    }

    pub fn mark_saved(&self, file: &str) {
        let mut document = self.document.borrow_mut();
        document.file = Some(file.to_owned());
        document.saved_entry = self.id;
        document.saved_edit = self.last_edit_id;
    }

    fn needed_bytes(&self) -> u64 {
        256 + match &self.change {
            Change::World(world) => world.pattern().map_or(0, |pattern| pattern.source().held()),
            change => change.edits().iter().map(Edit::bytes).sum(),
        }
    }

    fn bytes(&self) -> u64 {
        let patches: u64 = self.patches.iter().flatten().map(Edit::bytes).sum();
        self.needed_bytes() + patches + self.keyframe.as_ref().map_or(0, Source::held)
    }

    fn is_replay_start(&self) -> bool {
        self.keyframe.is_some() || matches!(self.change, Change::World(_))
    }
}

#[derive(Default)]
pub(super) struct History {
    entries: Vec<Entry>,
    /// The index of the entry whose state is the present one. Those after it can be redone.
    pub position: usize,
    pub budget: u64,
    /// The id of the entry that each jump back in time came from, for Undo to return to.
    jumps: Vec<u64>,
    last_id: u64,
    /// How long the last keyframe of this universe took to make.
    pub keyframe_time: Duration,
}

impl Index<usize> for History {
    type Output = Entry;

    fn index(&self, index: usize) -> &Entry {
        &self.entries[index]
    }
}

impl History {
    pub fn new(budget: u64) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Records a change to the present state.
    pub fn push(&mut self, change: Change, generation: u64, joined: bool) {
        self.jumps.clear();
        // Runs and worlds can be had again, so those that nothing was built on may go.
        while self.entries.len() > self.position + 1
            && let Some(Change::Run(..) | Change::World(_) | Change::Return(_)) =
                self.entries.last().map(|last| &last.change)
        {
            self.entries.pop();
        }
        let branches = self.entries.len() > self.position + 1;
        if branches {
            self.append(Change::Return(self.position), self[self.position].generation, false);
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
        let present = self.entries.get_mut(self.position);
        if let Some(Entry { change: Change::Run(_, so_far), .. }) = present {
            *so_far += time;
        }
    }

    fn append(&mut self, change: Change, generation: u64, joined: bool) {
        self.last_id += 1;
        let id = self.last_id;
        let (document, last_edit_id) = match (&change, self.present()) {
            (Change::World(world), _) => {
                let name = world.pattern().and_then(|pattern| pattern.source().name.clone());
                let file = name.filter(|name| Format::of_path(name.as_ref()).is_ok());
                (Rc::new(RefCell::new(Document { id, file, ..Document::default() })), 0)
            }
            (Change::Edit(_), Some(before)) => (before.document.clone(), id),
            (_, Some(before)) => (before.document.clone(), before.last_edit_id),
            (_, None) => Default::default(),
        };
        self.position = self.entries.len();
        self.entries.push(Entry {
            id,
            change,
            generation,
            joined,
            document,
            last_edit_id,
            patches: None,
            keyframe: None,
            selection: None,
        });
    }

    /// There is no present entry before the first world.
    pub fn present(&self) -> Option<&Entry> {
        self.entries.get(self.position)
    }

    /// The entry whose state the one at `index` starts from.
    fn parent(&self, index: usize) -> Option<usize> {
        match self[index].change {
            Change::World(_) | Change::Forgotten => None,
            Change::Return(earlier) => Some(earlier),
            Change::Run(..) | Change::Edit(_) | Change::Convert(..) => index.checked_sub(1),
        }
    }

    /// Yields `index`, its parent, and so on back to its world.
    fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let first = (index < self.entries.len()).then_some(index);
        std::iter::successors(first, |&index| self.parent(index))
    }

    /// The changes that made the state after `index`, the latest first. A return is not one.
    pub fn changes_up_to(&self, index: usize) -> impl Iterator<Item = &Entry> {
        let entries = self.ancestors(index).map(|index| &self[index]);
        entries.filter(|entry| !matches!(entry.change, Change::Return(_)))
    }

    /// The changes that made the present state, the latest first.
    pub fn changes(&self) -> impl Iterator<Item = &Entry> {
        self.changes_up_to(self.position)
    }

    /// The common ancestor of the present and `goal`, if patches reach it with no replay.
    pub fn patchable_ancestor(&self, goal: usize) -> Option<usize> {
        let fork = self.common_ancestor(goal)?;
        let is_patchable =
            |entry: &Entry| entry.patches.is_some() || matches!(entry.change, Change::Return(_));
        let path = self.path(fork, self.position);
        path.into_iter().all(|index| is_patchable(&self[index])).then_some(fork)
    }

    /// The latest entry that leads both to the present and to `goal`, if they are of one world.
    pub fn common_ancestor(&self, goal: usize) -> Option<usize> {
        let mut ours = self.position;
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
    pub fn replay_start(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find(|&index| self[index].is_replay_start())
    }

    /// The entries that lead from `start` to its descendant `goal`, in order.
    pub fn path(&self, start: usize, goal: usize) -> Vec<usize> {
        let mut path: Vec<_> = self.ancestors(goal).take_while(|&index| index != start).collect();
        path.reverse();
        path
    }

    /// About how long replaying the present state would take.
    pub fn replay_time(&self) -> Duration {
        let Some(start) = self.replay_start(self.position) else { return Duration::MAX };
        let replayed = self.ancestors(self.position).take_while(|&index| index != start);
        replayed.map(|index| self[index].change.run().1).sum()
    }

    /// About how long the generations took that have run since this world was opened or saved.
    pub fn unsaved_run_time(&self) -> Duration {
        let ancestors = self.ancestors(self.position).map(|index| &self[index]);
        let unsaved = ancestors.take_while(|entry| entry.id != entry.document.borrow().saved_entry);
        unsaved.map(|entry| entry.change.run().1).sum()
    }

    /// Whether `bytes` more would leave the present state within reach of Undo.
    pub fn can_hold(&self, bytes: u64) -> bool {
        let start = self.replay_start(self.position).unwrap_or(0);
        let since_start = self.entries.iter().skip(start + 1);
        since_start.map(Entry::needed_bytes).sum::<u64>() + bytes <= self.budget / 2
    }

    pub fn index_of(&self, id: u64) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.id == id)
    }

    /// Lets Undo take back a jump that left the entry with this id.
    pub fn push_jump(&mut self, left: u64) {
        if self[self.position].id != left {
            self.jumps.push(left);
        }
    }

    /// Returns where Undo goes, and whether that is a branch that the user had gone back from.
    pub fn begin_undo(&mut self) -> Option<(usize, bool)> {
        let goal = self.undo_target()?;
        let was_jump = self.jumps.pop().is_some();
        Some((goal, !was_jump && matches!(self[goal + 1].change, Change::Return(_))))
    }

    pub fn begin_redo(&mut self) -> Option<usize> {
        self.redo_target().inspect(|_| self.jumps.clear())
    }

    pub fn discard_redo(&mut self) {
        self.entries.truncate(self.position + 1);
    }

    pub fn undo_target(&self) -> Option<usize> {
        if let Some(&left) = self.jumps.last() {
            return self.index_of(left);
        }
        self.entries.get(..=self.position)?.iter().rposition(|entry| !entry.joined)?.checked_sub(1)
    }

    pub fn redo_target(&self) -> Option<usize> {
        (self.position + 1..self.entries.len())
            .find(|&index| self.entries.get(index + 1).is_none_or(|next| !next.joined))
    }

    /// The state from which the present one has only been run.
    pub fn last_edit(&self) -> usize {
        let mut start = self.position;
        for index in self.ancestors(self.position) {
            match self[index].change {
                Change::Run(..) => start = index.saturating_sub(1),
                Change::Return(_) => {}
                _ => break,
            }
        }
        start
    }

    /// The last entry that ends at an earlier `generation` of this world, splitting a run if need be.
    pub fn entry_at_generation(&mut self, generation: u64) -> Option<usize> {
        let before =
            self.ancestors(self.position).find(|&index| self[index].generation <= generation)?;
        let is_exact = self[before].generation == generation;
        Some(if is_exact { before } else { self.split_run(before + 1, generation) })
    }

    /// Splits the run at `index` in two at `generation`, and returns the index of the first part.
    pub fn split_run(&mut self, index: usize, generation: u64) -> usize {
        let second = &mut self.entries[index];
        let Change::Run(generations, time) = second.change else { return index };
        let later = second.generation - generation;
        let later_time = time.mul_f64(later as f64 / generations as f64);
        let change = Change::Run(generations - later, time.saturating_sub(later_time));
        self.last_id += 1;
        let id = self.last_id;
        let first = Entry { id, change, generation, keyframe: None, ..second.clone() };
        second.change = Change::Run(later, later_time);
        second.joined = true;
        self.entries.insert(index, first);
        self.position += usize::from(self.position >= index);
        for entry in &mut self.entries[index..] {
            if let Change::Return(earlier) = &mut entry.change {
                *earlier += usize::from(*earlier >= index);
            }
        }
        index
    }

    pub fn set_selection(&mut self, selection: SelectionChange) {
        self.entries[self.position].selection = Some(selection);
    }

    pub fn set_patches(&mut self, patches: Vec<Edit>) {
        self.entries[self.position].patches = Some(patches);
        self.trim();
    }

    /// Keeps a snapshot of the present state, which took `time` to make.
    pub fn set_keyframe(&mut self, keyframe: Source, time: Duration) {
        self.entries[self.position].keyframe = Some(keyframe);
        self.keyframe_time = time;
        self.trim();
    }

    /// Drops the oldest shortcuts, and then the oldest entries, until the rest fit the budget.
    fn trim(&mut self) {
        let mut total: u64 = self.entries.iter().map(Entry::bytes).sum();
        let start = self.replay_start(self.position);
        for (index, entry) in self.entries.iter_mut().enumerate().take(self.position) {
            let is_needed = Some(index) == start || matches!(entry.change, Change::Forgotten);
            if total > self.budget && !is_needed {
                total -= entry.bytes() - entry.needed_bytes();
                (entry.patches, entry.keyframe) = (None, None);
            }
        }
        if total <= self.budget {
            return;
        }
        // One large file may fill the budget by itself; it is held in any case.
        let from =
            |first: usize| self.entries[first..].iter().skip(1).map(Entry::bytes).sum::<u64>();
        let first = (1..=start.unwrap_or(self.position))
            .filter(|&index| self[index].is_replay_start())
            .find(|&index| from(index) + self[index].bytes() <= self.budget);
        let first =
            first.or(start.filter(|&start| from(start) <= self.budget)).unwrap_or(self.position);
        self.entries.drain(..first);
        self.position -= first;
        for entry in &mut self.entries {
            if let Change::Return(earlier) = entry.change {
                entry.change = earlier.checked_sub(first).map_or(Change::Forgotten, Change::Return);
            }
        }
        let oldest = &mut self.entries[0];
        if !matches!(oldest.change, Change::World(_)) {
            (oldest.change, oldest.joined, oldest.patches) = (Change::Forgotten, false, None);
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
            history.set_patches(vec![edit.clone()]);
            if round % 5 == 0 {
                history.set_keyframe(Source::bytes(vec![0; 20_000], None), Duration::ZERO);
            }
            // The next edit then starts a branch, whose fork may be forgotten before it is.
            if round % 7 == 0 {
                history.position = history.undo_target().unwrap();
            }
            assert!(history.entries.iter().map(Entry::bytes).sum::<u64>() <= history.budget);
            assert!(history.replay_start(history.position).is_some(), "round {round}");
        }
        assert!(history.entries.len() > 3 && history.entries.len() < 40);
    }
}
