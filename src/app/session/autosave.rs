//! Saves what the user draws among the recent drawings, before anything else changes it.
//!
//! A drawing that is only added to takes one place in the list. It takes another after a run, a
//! fill, an Undo or an erasure, since the state before may be the one that the user wants back.

use std::collections::HashMap;

use super::{
    history::{Change, Entry, History},
    rle::to_rle,
};
use crate::{
    ErrorKind, Result, Universe,
    app::{
        drawings::{Drawings, LONGEST},
        edit::Edit,
    },
    error::bail,
    progress::Progress,
};

/// A world of more bits than this is too large to read after every stroke.
const LARGEST_WORLD: u64 = 1 << 27;
/// The RLE of more cells than this would not fit, so it is not even tried.
const LARGEST_POPULATION: u64 = 1 << 21;
/// One world gets so many places in the list, so that edits to a running soup do not fill it.
const MOST_FOR_A_WORLD: usize = 4;
/// An edit that adds this many cells, and doubles a drawing, may have painted over it.
const LARGE_EDIT: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Edited,
    /// Undo or Redo has come to this state.
    Revisited,
}

/// A state that is among the recent drawings.
struct Saved {
    key: u64,
    /// The id of the history's entry that made it.
    entry: u64,
    reason: Reason,
    population: u64,
    /// How many cells were drawn, erased or placed to make it, since the last run.
    effort: u64,
    /// Whether later edits have left so little of it that they count as another drawing.
    is_finished: bool,
}

#[derive(Default)]
struct WorldRecord {
    saved: Vec<Saved>,
    /// Whether the latest save failed, in which case the user has been told.
    has_failed: bool,
}

pub(super) struct Autosave {
    pub drawings: Option<Drawings>,
    /// The reason to save the present state before anything changes it.
    pub due: Option<Reason>,
    /// A record for each world that has been drawn in, by [its id](Entry::world_id).
    worlds: HashMap<u64, WorldRecord>,
}

impl Autosave {
    pub fn new(drawings: Option<Drawings>) -> Self {
        Self { drawings, due: None, worlds: HashMap::new() }
    }

    pub fn has_failed(&self, entry: &Entry) -> bool {
        self.worlds.get(&entry.world_id()).is_some_and(|world| world.has_failed)
    }

    /// Saves the present state if it is a drawing. The first time that this fails, it returns a
    /// message for the user. Only a lost device is an error, and the save then stays due.
    pub async fn save(
        &mut self,
        universe: &mut Universe,
        history: &History,
    ) -> Result<Option<String>> {
        let mut failure = None;
        let present = history.changes().next().filter(|entry| entry.is_drawing());
        if let (Some(drawings), Some(reason), Some(present)) = (&self.drawings, self.due, present) {
            let world = self.worlds.entry(present.world_id()).or_default();
            let result = world.add(drawings, reason, universe, history).await;
            universe.check_device()?;
            let had_failed = std::mem::replace(&mut world.has_failed, result.is_err());
            match result {
                Err(error) if error.kind() == ErrorKind::Device => return Err(error),
                result => failure = result.err().filter(|_| !had_failed),
            }
        }
        self.due = None;
        Ok(failure.map(|error| {
            format!("This is not kept among the recent drawings: {error}. Save it to keep it.")
        }))
    }
}

impl WorldRecord {
    async fn add(
        &mut self,
        drawings: &Drawings,
        reason: Reason,
        universe: &mut Universe,
        history: &History,
    ) -> Result<()> {
        if universe.held_cells() * universe.rule().bit_planes() as u64 > LARGEST_WORLD {
            let what = if universe.size().is_endless() { "pattern" } else { "torus" };
            bail!(Size, "the {what} is too large");
        }
        let mut population = universe.population_async().await?;
        if universe.is_shown_inverted() {
            population = universe.size().cells() - population;
        }
        let rle = match population {
            0 => return Ok(()),
            1..=LARGEST_POPULATION => to_rle(universe, LONGEST, &Progress::default()).await?,
            _ => None,
        };
        let Some(rle) = rle else { bail!(Size, "it has too many cells") };

        let drafts = drafts(history);
        let Some(&entry) = drafts.first() else { return Ok(()) };
        // A state that was saved when it was drawn keeps that standing when Undo returns to it.
        let same = self.saved.iter().find(|old| old.entry == entry);
        let (reason, is_finished) = same.map_or((reason, false), |it| (it.reason, it.is_finished));
        let replaced = self.replaced_by(&drafts, population);
        let key = drawings.add(&rle, &replaced)?;
        let effort = effort(history);
        self.saved.retain(|old| !replaced.contains(&old.key));
        self.saved.push(Saved { key, entry, reason, population, effort, is_finished });
        Ok(())
    }

    /// The key of the fullest of the `drafts`, if a drawing of `population` cells may have lost part of it.
    fn draft_to_spare(&mut self, drafts: &[u64], population: u64) -> Option<u64> {
        let is_open = |old: &&mut Saved| drafts.contains(&old.entry) && !old.is_finished;
        let fullest = self.saved.iter_mut().filter(is_open).max_by_key(|old| old.population)?;
        let is_painted_over = population >= fullest.population + fullest.population.max(LARGE_EDIT);
        fullest.is_finished = is_painted_over || 2 * population <= fullest.population;
        (is_painted_over || population < fullest.population).then_some(fullest.key)
    }

    /// The keys of the drawings that are replaced by one of `population` cells, made from `drafts`.
    fn replaced_by(&mut self, drafts: &[u64], population: u64) -> Vec<u64> {
        let spared = self.draft_to_spare(drafts, population);
        let (replaced, others): (Vec<&Saved>, Vec<&Saved>) = self.saved.iter().partition(|old| {
            let is_same = drafts.first() == Some(&old.entry);
            let is_draft = drafts.contains(&old.entry) && !old.is_finished;
            is_same || is_draft && spared != Some(old.key) || old.reason == Reason::Revisited
        });
        // The first drawing always stays, since all the others came from it.
        let first = others.iter().map(|old| old.entry).min();
        let is_crowded = others.len() >= MOST_FOR_A_WORLD;
        let later = others.into_iter().filter(|old| Some(old.entry) != first);
        let slightest = later.min_by_key(|old| old.effort).filter(|_| is_crowded);
        replaced.into_iter().chain(slightest).map(|old| old.key).collect()
    }
}

/// The ids of the present state, and of those that it was drawn from with no run or fill between.
fn drafts(history: &History) -> Vec<u64> {
    let mut ids = Vec::new();
    for entry in history.changes() {
        ids.push(entry.id);
        match &entry.change {
            Change::Edit(edits) if !edits.iter().any(|edit| matches!(edit, Edit::Fill(..))) => {}
            _ => break,
        }
    }
    ids
}

/// How many cells were drawn, erased or placed since the last run.
fn effort(history: &History) -> u64 {
    let cells = |edit: &Edit| match edit {
        Edit::Cells(_, cells, _) => cells.population(),
        Edit::Fill(..) => 1,
    };
    let since_run = history.changes().take_while(|entry| entry.is_drawing());
    since_run.flat_map(|entry| entry.change.edits()).map(cells).sum()
}
