//! Which commands the app asks about first: those that could not be taken back in a reasonable time.

use std::time::Duration;

use super::history::History;
use crate::{
    app::{commands::Command, edit::Edit},
    units::{bytes, grouped},
};

/// The most cells that an edit keeps, to be undone without a replay.
pub(super) const LARGEST_PATCH: u64 = 1 << 25;
/// Generations that took longer than this to compute are not given up without a question.
const SLOW_REPLAY: Duration = Duration::from_secs(60);

/// What to warn of before `command`, if anything.
pub(super) fn of(command: &Command, history: &History) -> Option<String> {
    let generation = history.present()?.generation;
    // The bytes that it adds to the history, and the cells that it overwrites.
    let (kept, overwritten) = match *command {
        Command::Edit(ref edits) => (
            edits.iter().map(Edit::bytes).sum(),
            edits.iter().map(|edit| edit.rect().width * edit.rect().height).sum(),
        ),
        Command::Place(_, ref cells) => (cells.words().len() as u64 * 4, cells.area().cells()),
        Command::Selected(_, operation) if operation.is_read_only() => return None,
        Command::Selected(selection, _) => (0, selection.rect.width * selection.rect.height),
        Command::Open(ref source) | Command::OpenUnder(ref source, _) => (source.held(), u64::MAX),
        Command::OpenDrawing(ref drawing) => (drawing.source().held(), u64::MAX),
        Command::World(_) | Command::Scene(_) | Command::Clear => (0, u64::MAX),
        Command::Back | Command::Reset => return slow_replay(history),
        Command::GoTo(goal) if goal < generation => return slow_replay(history),
        Command::Undo if history.patchable_fork(history.undone()?).is_none() => {
            return slow_replay(history);
        }
        _ => return None,
    };
    if !history.has_room(kept) {
        Some(format!("This is too large to undo: the history holds {}.", bytes(history.budget)))
    } else if overwritten <= LARGEST_PATCH {
        None
    } else if history.base(history.at).is_none() {
        Some("This is too large to undo.".to_owned())
    } else {
        slow_replay(history)
    }
}

/// Whether quitting would lose a long run. The history's copies of the cells do not outlive the app.
pub(super) fn has_unsaved_run(history: &History) -> bool {
    history.unsaved_run_time() > SLOW_REPLAY
}

/// Says so if the present could be reached again, but only slowly.
fn slow_replay(history: &History) -> Option<String> {
    let time = history.replay_time();
    (SLOW_REPLAY < time && time < Duration::MAX).then(|| {
        format!(
            "The torus is too large to keep a copy, so coming back here would mean running it again for about {} s.",
            grouped(time.as_secs())
        )
    })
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
        assert!(leaving.iter().all(|command| of(command, &history).is_none()));

        history.push(Change::Run(10, Duration::from_secs(50)), 20, false);
        assert!(leaving.iter().all(|command| of(command, &history).unwrap().contains("100 s")));
        assert_eq!(of(&Command::GoTo(20), &history), None);

        history.push(Change::Edit(Vec::new()), 20, false);
        history.keep_patches(Vec::new());
        assert_eq!(of(&Command::Undo, &history), None, "a small edit is undone with no replay");
    }
}
