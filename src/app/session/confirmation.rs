//! Decides which commands need the user's confirmation: those that could not be undone quickly.

use std::time::Duration;

use super::history::History;
use crate::{
    app::{commands::Command, edit::Edit, status::LONG_RUN},
    units::{bytes, grouped},
};

/// An edit of up to so many cells keeps patches, and so is undone without a replay.
pub(super) const LARGEST_PATCH: u64 = 1 << 25;

pub(super) fn warning_before(command: &Command, history: &History) -> Option<String> {
    let generation = history.present()?.generation;
    // These are the bytes that it adds to the history, and the cells that it overwrites.
    let (kept, overwritten) = match *command {
        Command::Edit(ref edits) => {
            (edits.iter().map(Edit::bytes).sum(), edits.iter().map(Edit::cells).sum())
        }
        Command::Place(_, ref cells, _) => (cells.words().len() as u64 * 4, cells.area().cells()),
        Command::Selected(_, operation) if operation.is_read_only() => return None,
        Command::Selected(selection, _) => (0, selection.rect.cells()),
        Command::Open(ref source) | Command::Load(ref source, _) => (source.held(), u64::MAX),
        Command::OpenDrawing(ref drawing) => (drawing.source().held(), u64::MAX),
        Command::World(_) | Command::Scene(_) | Command::Clear => (0, u64::MAX),
        Command::Back | Command::Reset => return slow_replay(history),
        Command::GoTo(goal) if goal < generation => return slow_replay(history),
        Command::Undo if history.patchable_ancestor(history.undo_target()?).is_none() => {
            return slow_replay(history);
        }
        _ => return None,
    };
    if !history.can_hold(kept) {
        Some(format!("This is too large to undo: the history holds {}.", bytes(history.budget)))
    } else if overwritten <= LARGEST_PATCH {
        None
    } else if history.replay_start(history.position).is_none() {
        Some("This is too large to undo.".to_owned())
    } else {
        slow_replay(history)
    }
}

/// Warns if the present could be reached again, but only slowly.
fn slow_replay(history: &History) -> Option<String> {
    let time = history.replay_time();
    let cost = format!("would mean running it again for about {} s", grouped(time.as_secs()));
    let warning = format!("The torus is too large to keep a copy, so coming back here {cost}.");
    (LONG_RUN < time && time < Duration::MAX).then_some(warning)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rule, Size, app::session::history::Change, world::World};

    #[test]
    fn every_way_of_leaving_a_long_run_is_asked_about() {
        let world = World::soup(Size::DEFAULT, Rule::LIFE, 1);
        let leaving = [
            Command::Back,
            Command::GoTo(0),
            Command::Reset,
            Command::Clear,
            Command::Undo,
            Command::World(world.clone()),
        ];
        let mut history = History::new(1 << 20);
        history.push(Change::World(world), 0, false);
        history.push(Change::Run(10, Duration::from_secs(50)), 10, false);
        assert!(leaving.iter().all(|command| warning_before(command, &history).is_none()));

        history.push(Change::Run(10, Duration::from_secs(50)), 20, false);
        assert!(
            leaving
                .iter()
                .all(|command| warning_before(command, &history).unwrap().contains("100 s"))
        );
        assert_eq!(warning_before(&Command::GoTo(20), &history), None);

        history.push(Change::Edit(Vec::new()), 20, false);
        history.set_patches(Vec::new());
        assert_eq!(
            warning_before(&Command::Undo, &history),
            None,
            "a small edit is undone with no replay"
        );
    }
}
