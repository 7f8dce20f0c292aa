//! Runs generations, either at the user's speed or up to a goal, and records them in the history.

use std::num::NonZeroU64;

use super::{history::Change, keyframes, playback::RunState, state::Session, stepping};
use crate::{Result, app::commands::Task};

/// Starts a slice if generations are due and the engine can take it. Returns whether it did anything.
pub(super) async fn run_slice(session: &mut Session) -> Result<bool> {
    let Some(speed) = session.speed() else {
        let was_running = session.playback.stop_clock();
        if was_running {
            stepping::finish_slices(session).await?;
            session.publish();
        }
        return Ok(was_running);
    };
    let has_task = session.channel.peek(|tasks, _| !tasks.iter().all(Task::is_query));
    if has_task || session.autosave.due.is_some() || !session.universe.can_submit() {
        return Ok(has_task);
    }
    let step = session.channel.settings().step;
    let Some(due) = session.playback.generations_due(speed, step) else { return Ok(false) };
    let due = without_flashing(due, speed, step, session);
    let Session { universe, playback, .. } = session;
    let generation = universe.generation();
    let longest = universe.tree_step().filter(|_| due == u64::MAX);
    playback.leap.take_if(|_| longest.is_none());
    let due = longest.map_or(due, |longest| playback.leap_from(generation, longest));
    let most = due.min(u64::MAX - generation);
    let is_flat_out = session.playback.is_flat_out;
    let every = if is_flat_out { flat_out_count_interval(session) } else { NonZeroU64::MIN };
    let started = stepping::start_slice(session, most, every).await;
    // If the run went on, the same error would come again for ever.
    let generations = started.inspect_err(|_| session.playback.is_running = false)?;
    session.playback.advance(generations, speed, step);
    record_run(session, generations).await?;
    Ok(true)
}

/// Under B0, empty space goes through a cycle of states. A quick run goes by whole cycles, so that it
/// shows only one phase, and no rule can make the screen flash.
fn without_flashing(due: u64, speed: f64, step: u64, session: &Session) -> u64 {
    /// The most steps a second at which every phase is shown.
    const SAFE_SPEED: f64 = 2.0;
    match session.universe.rule().background_period() {
        period if step.is_multiple_of(period) || speed <= SAFE_SPEED => due,
        _ if session.playback.partial_step > 0 => due,
        // The engines' passes have even lengths.
        2 if due == u64::MAX => due,
        period if due == u64::MAX => 64 * period,
        period => due.next_multiple_of(period * step),
    }
}

fn flat_out_count_interval(Session { playback, universe, .. }: &mut Session) -> NonZeroU64 {
    // Counts would cut HashLife's steps short, so it is counted between them.
    if universe.tree_step().is_some() {
        return NonZeroU64::MAX;
    }
    playback.flat_out_count_interval(universe.generation(), universe.held_cells())
}

async fn record_run(session: &mut Session, generations: u64) -> Result<()> {
    if generations == 0 {
        return Ok(());
    }
    let run = Change::Run(generations, stepping::take_run_time(session));
    let joined = std::mem::replace(&mut session.playback.continues_run, true);
    session.history.push(run, session.universe.generation(), joined);
    session.status.can_undo = true;
    session.status.can_redo = false;
    keyframes::add_if_worthwhile(session).await
}

/// Advances by `generations`, or by fewer if the job is cancelled.
pub(super) async fn step(session: &mut Session, generations: u64) -> Result<()> {
    let stepped = start_slices(session, generations, true).await;
    stepping::finish_slices(session).await?;
    session.playback.stop_clock();
    stepped
}

/// Advances as [`step`] does, through generations that are in the history already.
pub(super) async fn replay(session: &mut Session, generations: u64) -> Result<()> {
    let stepped = start_slices(session, generations, false).await;
    let finished = stepping::wait_until_idle(session).await;
    session.playback.set_busy(false);
    session.playback.take_busy_time();
    session.playback.stop_clock();
    finished.and(stepped)
}

async fn start_slices(session: &mut Session, generations: u64, records: bool) -> Result<()> {
    session.universe.check_generation_overflow(generations)?;
    session.playback.stop_clock();
    let mut done = 0;
    while done < generations {
        let is_long = session.status.long_job().is_some();
        session.playback.is_flat_out = is_long;
        // A replay need not count the generations that are on the graph already.
        let plotted = session.status.graph.extent().map_or(0, |[_, end]| end);
        let (most, every) = match plotted.saturating_sub(session.universe.generation()) {
            0 => (u64::MAX, flat_out_count_interval(session)),
            known if session.universe.tree_step().is_some() => (known, NonZeroU64::MAX),
            known => (known, session.playback.sparse_count_interval()),
        };
        let more = stepping::start_slice(session, most.min(generations - done), every).await?;
        done += more;
        if records {
            record_run(session, more).await?;
        }
        if is_long {
            session.refresh_views(RunState::FlatOut).await?;
        }
        stepping::wait_until_slice_can_start(session).await?;
        session.progress.tick(done, generations).await?;
    }
    Ok(())
}

/// Completes the step that a run was in the middle of, so that what follows is in the same phase.
pub(super) async fn finish_step(session: &mut Session) -> Result<()> {
    let done = std::mem::take(&mut session.playback.partial_step);
    let size = session.channel.settings().step;
    if (1..size).contains(&done) {
        step(session, size - done).await?;
    }
    Ok(())
}
