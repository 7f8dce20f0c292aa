//! Puts what the user draws among the recent drawings, before anything else changes it.
//!
//! A drawing that is only added to takes one place in the list. It takes another after a run, a
//! fill, an Undo or an erasure, since the state before may be the one that is wanted.

use super::{
    Session,
    history::{Change, History},
};
use crate::{
    ErrorKind, Result,
    app::{
        commands::{Command, Task},
        drawings::{Drawing, Drawings, LONGEST},
        edit::Edit,
        status::Event,
    },
    error::bail,
};

/// The most bits in a torus that is read after every stroke.
const LARGEST_TORUS: u64 = 1 << 27;
/// Cells that are too many to be worth trying to write.
const LARGEST_POPULATION: u64 = 1 << 21;
/// Places in the list for one world, so that prodding a running soup does not empty the list.
const MOST_FOR_A_WORLD: usize = 4;
/// An edit that adds this many cells, and doubles a drawing, may have painted over it.
const SWEEPING: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Edited,
    /// By Undo or Redo.
    Revisited,
}

/// A state that is among the recent drawings.
pub(super) struct Kept {
    key: u64,
    /// That of the entry that made it.
    id: u64,
    reason: Reason,
    population: u64,
    /// The cells that were drawn, erased or placed to make it, since the last run.
    effort: u64,
    /// Whether later edits have left so little of it that they make another drawing.
    is_finished: bool,
}

/// The serials of the present state, and of those that it was made from by hand with no fill.
fn drafts(history: &History) -> Vec<u64> {
    let mut serials = Vec::new();
    for entry in history.causes(history.at) {
        serials.push(entry.id);
        match &entry.change {
            Change::Edit(edits) if !edits.iter().any(|edit| matches!(edit, Edit::Fill(..))) => {}
            _ => break,
        }
    }
    serials
}

/// The fullest of the `drafts`, if a new drawing of `population` cells may have lost some of it.
fn spare(kept: &mut [Kept], drafts: &[u64], population: u64) -> Option<u64> {
    let open = kept.iter_mut().filter(|old| drafts.contains(&old.id) && !old.is_finished);
    let fullest = open.max_by_key(|old| old.population)?;
    let is_swamped = population >= fullest.population + fullest.population.max(SWEEPING);
    fullest.is_finished = is_swamped || 2 * population <= fullest.population;
    (is_swamped || population < fullest.population).then_some(fullest.key)
}

/// The keys of those that a new drawing of `population` cells, made from `drafts`, replaces.
fn replaced(kept: &mut [Kept], drafts: &[u64], population: u64) -> Vec<u64> {
    let spared = spare(kept, drafts, population);
    let (replaced, others): (Vec<&Kept>, Vec<&Kept>) = kept.iter().partition(|old| {
        let is_same = drafts.first() == Some(&old.id);
        let is_draft = drafts.contains(&old.id) && !old.is_finished && spared != Some(old.key);
        is_same || is_draft || old.reason == Reason::Revisited
    });
    // The first is what all the others came from.
    let first = others.iter().map(|old| old.id).min();
    let is_crowded = others.len() >= MOST_FOR_A_WORLD;
    let later = others.into_iter().filter(|old| Some(old.id) != first);
    let slightest = later.min_by_key(|old| old.effort).filter(|_| is_crowded);
    replaced.into_iter().chain(slightest).map(|old| old.key).collect()
}

/// The cells that were drawn, erased or placed since the last run.
fn effort(history: &History) -> u64 {
    let cells = |edit: &Edit| match edit {
        Edit::Cells(_, cells, _) => cells.population(),
        Edit::Fill(..) => 1,
    };
    let since_run = history.causes(history.at).take_while(|entry| entry.is_drawing());
    let efforts = since_run.map(|entry| match &entry.change {
        Change::Edit(edits) => edits.iter().map(cells).sum(),
        _ => 0,
    });
    efforts.sum()
}

impl Session {
    pub(super) async fn open_drawing(&mut self, drawing: &Drawing) -> Result<()> {
        self.open(drawing.source()).await?;
        if let Some(drawings) = &self.drawings {
            drawings.hold(drawing);
        }
        Ok(())
    }

    /// Has [`Self::keep_drawing`] act before the next change.
    pub(super) fn keep_drawing_soon(&mut self, reason: Reason) {
        self.keep_due = Some(reason);
    }

    fn is_mid_stroke(&self) -> bool {
        self.channel.peek(|tasks, settings| {
            match tasks.iter().find(|task| !task.is_query()).map(Task::commands) {
                Some([Command::Stroke(stroke)]) => !stroke.starts,
                Some(commands) => matches!(commands, [Command::TakeBackStroke]),
                None => settings.drawing,
            }
        })
    }

    /// Keeps the present state if that is due, or says why it cannot. Returns whether it was due.
    pub(super) async fn keep_drawing(&mut self) -> Result<bool> {
        let Some(reason) = self.keep_due.filter(|_| !self.is_mid_stroke()) else {
            return Ok(false);
        };
        // A key may come while the button is down. What follows is then a stroke of its own.
        self.is_stroke_open = false;
        let drawings = self.drawings.clone();
        let present = self.history.causes(self.history.at).next();
        let document =
            present.filter(|entry| entry.is_drawing()).map(|entry| entry.document.clone());
        if let (Some(drawings), Some(document)) = (drawings, document) {
            let result = self.add_to(&drawings, reason).await;
            self.universe.inner().check()?;
            let was_told =
                std::mem::replace(&mut document.borrow_mut().autosave_failed, result.is_err());
            match result {
                Err(error) if error.kind() == ErrorKind::Device => return Err(error),
                Err(error) if !was_told => {
                    let text = format!(
                        "This is not kept among the recent drawings: {error}. Save it to keep it."
                    );
                    self.events.push(Event::Error(text, None));
                }
                _ => {}
            }
            self.publish();
        }
        self.keep_due = None;
        self.channel.set_holds_edit(false);
        Ok(true)
    }

    async fn add_to(&mut self, drawings: &Drawings, reason: Reason) -> Result<()> {
        if self.universe.held_cells() * self.universe.rule().planes() as u64 > LARGEST_TORUS {
            let what = if self.universe.size().is_plane() { "pattern" } else { "torus" };
            bail!(Size, "the {what} is too large");
        }
        let population = self.universe.population_async().await?;
        if population == 0 {
            return Ok(());
        }
        self.progress = Default::default();
        let rle = if population <= LARGEST_POPULATION { self.rle(LONGEST).await? } else { None };
        let Some(rle) = rle else { bail!(Size, "it has too many cells") };

        let Some(present) = self.history.causes(self.history.at).next() else { return Ok(()) };
        let kept = &mut present.document.borrow_mut().kept;
        // A state that was kept when it was drawn does not become a passing one by a visit.
        let same = kept.iter().find(|old| old.id == present.id);
        let reason = same.map_or(reason, |same| same.reason);
        let is_finished = same.is_some_and(|same| same.is_finished);
        let replaced = replaced(kept, &drafts(&self.history), population);
        let key = drawings.add(&rle, &replaced)?;
        let effort = effort(&self.history);
        kept.retain(|old| !replaced.contains(&old.key));
        kept.push(Kept { key, id: present.id, reason, population, effort, is_finished });
        Ok(())
    }
}
