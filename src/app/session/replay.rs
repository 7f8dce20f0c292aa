//! Moves the universe through its history.

use std::time::Duration;

use super::{autosave::Reason, history::Change, keyframes, running, state::Session};
use crate::{
    Pattern, Rect, Result, Rule, Size, Soup, Universe,
    app::status::Event,
    error::bail,
    life::Blend,
    progress::Progress,
    world::{Start, World},
};

/// A long replay leaves a keyframe so many generations before its goal, for the next step back.
const KEYFRAME_LEAD: u64 = 64;
const TOO_LARGE: &str = "that state was too large to keep";

/// A copy of the cells in another size or under another rule, moved by `shift`. Cells outside it are
/// left behind.
pub(super) async fn converted(
    session: &mut Session,
    (size, rule, shift): (Size, Rule, [i64; 2]),
    progress: &Progress,
) -> Result<Universe> {
    let mut new = Universe::new_async(size, rule, &session.options).await?;
    new.inherit_from(&session.universe);
    if !new.graft_from(&mut session.universe, shift).await? {
        let kept = size.grid_reach().moved(shift.map(|cells| -cells));
        copy_cells(&mut session.universe, kept, &mut new, shift, progress).await?;
    }
    Ok(new)
}

/// Copies the cells that `old` has in `region` to an empty universe, moved by `shift`. It takes time
/// for the occupied areas only.
pub(super) async fn copy_cells(
    old: &mut Universe,
    region: Rect,
    new: &mut Universe,
    shift: [i64; 2],
    progress: &Progress,
) -> Result<()> {
    let (size, from, rule) = (old.size(), old.rule(), new.rule());
    let Some(region) = region.intersection(size.reach()) else { return Ok(()) };
    let parts = old.occupied_async(region).await?;
    let shared: Vec<Rect> = parts.into_iter().flat_map(|part| part.slabs(1 << 22)).collect();
    for (done, &rect) in (1..).zip(&shared) {
        let mut cells = old.read(rect).await?;
        if !cells.is_empty() {
            if from.states() != rule.states() {
                cells = cells.recoloured(rule.bit_planes(), |state| rule.adopt(from, state))?;
            }
            new.blend(rect.x + shift[0], rect.y + shift[1], &cells, Blend::Replace)?;
        }
        progress.tick(done, shared.len() as u64).await?;
    }
    Ok(())
}

/// Goes back to a world or a keyframe, in the present buffers if they fit and are `reusable`.
async fn rebuild(session: &mut Session, index: usize, reusable: bool) -> Result<()> {
    let (entry, progress) = (&session.history[index], Progress::default());
    let world = match (&entry.keyframe, &entry.change) {
        (Some(keyframe), _) => {
            let pattern = Pattern::read(keyframe.clone(), None, &progress).await?;
            World::new(Start::Pattern(Box::new(pattern)), None, None)?
        }
        (_, Change::World(world)) => world.clone(),
        _ => bail!(Memory, "{TOO_LARGE}"),
    };
    // A file may have changed since it was opened, so it is read into new buffers first.
    let is_safe = world.pattern().is_none_or(|pattern| pattern.source().held() > 0);
    if reusable && is_safe && session.universe.suits(world.size, world.rule) {
        if world.rule != session.universe.rule() {
            session.set_rule(world.rule)?;
        }
        session.universe.fill(Soup::EMPTY)?;
        session.universe.forget_seed();
        world.fill(&mut session.universe, &progress).await?;
    } else {
        let universe = world.build(&session.options, &progress).await?;
        session.replace_universe(universe);
    }
    session.history.position = index;
    Ok(())
}

/// Redoes `next`, a child of the present entry. If it is cancelled within a run, it stops there.
async fn replay(session: &mut Session, next: usize) -> Result<()> {
    match session.history[next].change.clone() {
        Change::World(_) | Change::Forgotten => return rebuild(session, next, true).await,
        Change::Return(_) => {}
        Change::Edit(edits) => {
            edits.iter().try_for_each(|edit| edit.apply(&mut session.universe))?
        }
        Change::Convert(size, rule, _) if session.universe.suits(size, rule) => {
            session.set_rule(rule)?
        }
        Change::Convert(size, rule, shift) => {
            let universe = converted(session, (size, rule, shift), &Progress::default()).await?;
            session.replace_universe(universe);
        }
        Change::Run(generations, _) => {
            let first = session.universe.generation();
            let result = running::replay(session, generations).await;
            match session.universe.generation() - first {
                0 => {}
                done if done < generations => {
                    session.history.position = session.history.split_run(next, first + done)
                }
                _ => session.history.position = next,
            }
            return result;
        }
    }
    session.history.position = next;
    Ok(())
}

/// Makes the state after entry `goal` the present one.
async fn seek(session: &mut Session, goal: usize) -> Result<()> {
    session.playback.is_running = false;
    match session.history.common_ancestor(goal).map(|fork| session.history[fork].generation) {
        Some(generation) => session.status.graph_mut().forget_from(generation),
        None => session.status.forget_counts(),
    }
    session.views.forget_count();
    let result = retrace(session, goal).await;
    end_graph_at_present(session);
    result
}

/// A replay that stops early leaves the graph with generations that may never come again.
pub(super) fn end_graph_at_present(session: &mut Session) {
    let next = session.universe.generation().saturating_add(1);
    session.status.graph_mut().forget_from(next);
}

async fn retrace(session: &mut Session, goal: usize) -> Result<()> {
    let fork = session.history.patchable_ancestor(goal);
    if let Some(fork) = fork {
        for index in session.history.path(fork, session.history.position).into_iter().rev() {
            let patches = session.history[index].patches.iter().flatten();
            patches.rev().try_for_each(|edit| edit.apply(&mut session.universe))?;
        }
        session.history.position = fork;
    }
    match (fork, session.history.replay_start(goal)) {
        (Some(fork), Some(base)) if base <= fork => {}
        (_, Some(base)) => {
            let [start, end] = [base, goal].map(|index| session.history[index].generation);
            session.status.graph_mut().forget_coarse_spans(start, end);
            rebuild(session, base, true).await?
        }
        (Some(_), None) => {}
        (None, None) => bail!(Memory, "{TOO_LARGE}"),
    }
    for next in session.history.path(session.history.position, goal) {
        replay(session, next).await?;
    }
    Ok(())
}

pub(super) async fn undo(session: &mut Session) -> Result<()> {
    let target = session.history.begin_undo();
    let Some((goal, is_branch)) = target else { bail!(Argument, "there is nothing to undo") };
    revisit(session, goal).await?;
    if is_branch {
        session.notify("This is what you had before you went back");
    }
    Ok(())
}

pub(super) async fn redo(session: &mut Session) -> Result<()> {
    let target = session.history.begin_redo();
    let Some(goal) = target else { bail!(Argument, "there is nothing to redo") };
    revisit(session, goal).await
}

/// Seeks `goal` for Undo or Redo. The selection and the autosaved drawing follow.
async fn revisit(session: &mut Session, goal: usize) -> Result<()> {
    let left = session.history.position;
    seek(session, goal).await?;
    restore_selection(session, left);
    session.autosave.due = Some(Reason::Revisited);
    Ok(())
}

/// Moves the selection with its cells, if coming from the entry `left` has undone or redone their
/// move. Undoing anything else leaves the selection as the user made it.
fn restore_selection(session: &mut Session, left: usize) {
    let (history, present) = (&session.history, session.history.position);
    let change_between = |earlier: usize, later: usize| {
        let mut changes = history.changes_up_to(later);
        let (change, parent) = (changes.next()?, changes.next()?);
        let is_one_step = history.changes_up_to(earlier).next()?.id == parent.id;
        change.selection.filter(|_| is_one_step)
    };
    let undone = change_between(present, left).map(|change| change.before);
    let redone = change_between(left, present).map(|change| Some(change.after));
    if let Some(selection) = undone.or(redone) {
        session.selection = selection;
        session.channel.emit(Event::Select(selection));
    }
}

/// Removes the stroke in progress, as if it had never begun.
pub(super) async fn take_back_stroke(session: &mut Session) -> Result<()> {
    let is_open = std::mem::take(&mut session.is_stroke_open);
    let Some(goal) = session.history.undo_target().filter(|_| is_open) else { return Ok(()) };
    let was_running = session.playback.is_running;
    seek(session, goal).await?;
    session.history.discard_redo();
    session.autosave.due = None;
    session.playback.is_running = was_running;
    Ok(())
}

/// Goes back to a generation, or to the last edit, in a way that Undo can take back.
pub(super) async fn jump_back(session: &mut Session, generation: Option<u64>) -> Result<()> {
    let left = session.history[session.history.position].clone();
    let result = match generation {
        Some(generation) => go_back_to(session, generation).await,
        None => seek(session, session.history.last_edit()).await,
    };
    session.history.push_jump(left.id);
    if session.history.present().is_some_and(|present| !present.has_edits_of(&left)) {
        session.notify("This is from before your last edit. Undo brings it back.");
    }
    result
}

/// Goes back to the last edit or, from there, to the generation at which the world began.
pub(super) async fn reset(session: &mut Session) -> Result<()> {
    let first = session.history.changes().last().map_or(0, |entry| entry.generation);
    if session.history.last_edit() != session.history.position {
        jump_back(session, None).await?;
        if session.universe.generation() > first {
            session.notify("This is your last edit. Reset again to go back to the start.");
        }
    } else if session.universe.generation() > first {
        jump_back(session, Some(first)).await?;
    } else {
        session.notify("Nothing has run since the start");
    }
    Ok(())
}

async fn go_back_to(session: &mut Session, generation: u64) -> Result<()> {
    let Some(goal) = session.history.entry_at_generation(generation) else {
        let first = session.history.changes().last().map_or(0, |entry| entry.generation);
        bail!(Argument, "there is nothing before generation {first}");
    };
    // Splitting a run and making room for a keyframe both shift the indices.
    let id = session.history[goal].id;
    let base = session.history.replay_start(goal).map(|base| session.history[base].generation);
    let is_far = base.is_some_and(|base| generation - base > 2 * KEYFRAME_LEAD)
        && keyframes::cost(session).is_some_and(|cost| cost < Duration::from_secs(1));
    if is_far && let Some(start) = session.history.entry_at_generation(generation - KEYFRAME_LEAD) {
        seek(session, start).await?;
        keyframes::add(session).await?;
    }
    let Some(goal) = session.history.index_of(id) else { bail!(Memory, "{TOO_LARGE}") };
    seek(session, goal).await
}

/// Rebuilds the present on a new device, but leaves a long or cancelled run for Redo.
pub(super) async fn restore(session: &mut Session) -> Result<()> {
    let goal = session.history.position;
    let Some(base) = session.history.replay_start(goal) else {
        bail!(Memory, "the cells were lost, and the torus was too large to have been kept")
    };
    rebuild(session, base, false).await?;
    for next in session.history.path(base, goal) {
        if session.history[next].change.run().1 > Duration::from_secs(10) {
            break;
        }
        match replay(session, next).await {
            Err(_) if session.progress.is_cancelled() => break,
            redone => redone?,
        }
    }
    Ok(())
}
