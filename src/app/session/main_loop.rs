//! The session's loop: it takes a task if one is waiting, and otherwise refreshes the views and
//! starts a slice of generations. With nothing to do, it sleeps.

use std::{convert::Infallible, future::poll_fn, task::Poll};

use super::{
    commands, exports,
    playback::RunState,
    replay, running,
    state::{Session, Setup},
    stepping,
};
use crate::{
    EngineKind, Error, ErrorKind, Result,
    app::{
        channel::Sleep,
        commands::{Command, Task},
        status::Event,
    },
    clock::Instant,
    progress::yield_now,
};

/// Runs a session. It ends only if there can be no world, and then reports why.
pub(super) async fn run(setup: Setup) {
    let channel = setup.channel.clone();
    let Err(error) = serve(setup).await;
    channel.fail(error);
}

async fn serve(setup: Setup) -> Result<Infallible> {
    let session = &mut Session::new(setup).await?;
    loop {
        let result = take_turn(session).await;
        match session.universe.check_device().and(result) {
            Err(error) if session.history.is_empty() => return Err(error),
            Err(error) if error.kind() == ErrorKind::Device => recover(session, &error).await?,
            Err(error) => {
                session.channel.emit(Event::Error(error.to_string(), None));
                session.publish();
            }
            Ok(()) => {}
        }
        yield_now().await;
    }
}

async fn take_turn(session: &mut Session) -> Result<()> {
    if let Some(gpu) = session.channel.take_gpu() {
        session.options.environment.gpu = Some(gpu);
        session.universe.check_device()?;
        session.send_status();
    }
    session.universe.check_device()?;
    poll_fn(|context| Poll::Ready(stepping::collect_all(session, context))).await?;
    if session.autosave.due.is_some() && !is_mid_stroke(session) {
        return autosave(session).await;
    }
    if let Some(task) = session.channel.take_task_if(|_| true) {
        let is_query = task.is_query();
        carry_out(session, task).await?;
        // Tasks may never stop coming, from a script or from a key that is held down.
        if session.views.is_overdue() {
            session.refresh_views(RunState::FlatOut).await?;
        }
        if is_query {
            running::run_slice(session).await?;
        }
        return Ok(());
    }
    // The generations within a step are shown only if the step takes long.
    let may_refresh = session.playback.partial_step == 0 || session.views.is_overdue();
    let running = if session.playback.is_flat_out { RunState::FlatOut } else { RunState::Running };
    let run = if session.speed().is_some() { running } else { RunState::Paused };
    let has_refreshed = may_refresh && session.refresh_views(run).await?;
    let has_run = running::run_slice(session).await?;
    if !has_refreshed && !has_run {
        let due = session.speed().and_then(|speed| session.playback.next_tick(speed));
        sleep(session, due.filter(|_| session.universe.can_submit())).await?;
    }
    Ok(())
}

/// Waits for the controls or the engine, or `until` a time.
async fn sleep(session: &mut Session, until: Option<Instant>) -> Result<()> {
    let mut has_slept = false;
    let woken = poll_fn(|context| {
        if stepping::collect_all(session, context)? || std::mem::replace(&mut has_slept, true) {
            return Poll::Ready(Ok(()));
        }
        let awaits_engine = !session.universe.is_idle() || session.views.awaits_engine();
        let is_asleep = session.channel.try_sleep(Sleep { until, awaits_engine }, context.waker());
        if is_asleep { Poll::Pending } else { Poll::Ready(Ok(())) }
    });
    let result = woken.await;
    session.channel.end_sleep();
    result
}

async fn carry_out(session: &mut Session, task: Task) -> Result<()> {
    if !task.is_query() {
        session.playback.continues_run = false;
    }
    // If a slice has failed, so has the device, and the task will report that.
    _ = stepping::finish_slices(session).await;
    let (result, reply) = match task {
        Task::Save(export, name, destination) => {
            let result = exports::save(session, export, &name, destination).await;
            session.channel.emit(Event::Saved(result.is_ok()));
            (result.map(|()| String::new()), None)
        }
        Task::Commands { commands, confirmed, reply } => {
            (commands::execute_all(session, commands, confirmed).await, reply)
        }
    };
    session.status.job = None;
    let is_cancelled = session.progress.is_cancelled() && !session.history.is_empty();
    let user_has_cancelled = is_cancelled && result.is_err() && reply.is_none();
    if user_has_cancelled {
        session.notify("Cancelled");
    }
    session.publish();
    session.channel.set_edit_pending(session.autosave.due.is_some());
    match reply {
        Some(reply) => _ = reply.send(result),
        None if user_has_cancelled => {}
        None => return result.map(drop),
    }
    Ok(())
}

fn is_mid_stroke(session: &Session) -> bool {
    session.channel.peek(|tasks, settings| {
        match tasks.iter().find(|task| !task.is_query()).map(Task::commands) {
            Some([Command::Stroke(stroke)]) => !stroke.starts,
            Some(commands) => matches!(commands, [Command::TakeBackStroke]),
            None => settings.drawing,
        }
    })
}

async fn autosave(session: &mut Session) -> Result<()> {
    // A key may be pressed while the button is down. What follows is then a stroke of its own.
    session.is_stroke_open = false;
    if let Some(failure) = session.autosave.save(&mut session.universe, &session.history).await? {
        session.channel.emit(Event::Error(failure, None));
    }
    session.publish();
    session.channel.set_edit_pending(false);
    Ok(())
}

/// Carries on after the device or a worker has been lost with the cells. It waits for a new device,
/// and replays the history on it. It fails only if the session cannot go on.
async fn recover(session: &mut Session, error: &Error) -> Result<()> {
    log::warn!("{error}");
    let lost = session.universe.generation();
    let what = match session.universe.engine() {
        EngineKind::Gpu => "The GPU was lost",
        _ => "A worker has stopped",
    };
    session.universe.abandon_slices();
    session.playback.set_busy(false);
    session.playback.is_running = false;
    session.views.reset(&mut session.status);
    session.status.forget_views();
    session.status.engine = None;
    session.status.job = None;
    session.send_status();
    while session.options.environment.gpu.as_ref().is_some_and(|gpu| gpu.check().is_err()) {
        match session.channel.take_gpu() {
            Some(gpu) => session.options.environment.gpu = Some(gpu),
            None => sleep(session, None).await?,
        }
    }
    session.begin_job("Restoring", false);
    let restored = replay::restore(session).await;
    replay::end_graph_at_present(session);
    session.status.job = None;
    match restored {
        // The next turn will find that the new device is lost too.
        Err(error) if error.kind() == ErrorKind::Device => return Ok(()),
        restored => restored?,
    }
    let now = session.universe.generation();
    let mut text = format!("{what} and has been restarted. The torus is back at generation {now}.");
    if now < lost {
        text += &format!(" Redo carries on to generation {lost}.");
    }
    session.channel.emit(Event::Error(text, None));
    session.publish();
    Ok(())
}
