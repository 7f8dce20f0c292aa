//! Hands each command to the function that carries it out.

use std::sync::Arc;

use super::{
    confirmation, editing, exports, looking, replay, running, selection, state::Session, worlds,
};
use crate::{
    Result,
    app::{
        commands::Command,
        edit::{Edit, Operation},
        status::{Event, Request},
    },
};

/// Carries out `commands` as jobs until one fails, and returns the last one's answer.
pub(super) async fn execute_all(
    session: &mut Session,
    commands: Vec<Command>,
    confirmed: bool,
) -> Result<String> {
    let mut answer = String::new();
    for command in commands {
        let steps = match command {
            Command::GoTo(goal) => goal > session.universe.generation(),
            _ => matches!(command, Command::Step(_) | Command::StartOrStop),
        };
        session.begin_job(job_label(&command), steps);
        answer = execute(session, command, confirmed).await?;
    }
    Ok(answer)
}

fn job_label(command: &Command) -> &'static str {
    use Command::*;
    match command {
        World(_) | Link(_) | Open(_) | Load(..) | OpenDrawing(_) | Paste(_) | Preview(_) => {
            "Loading"
        }
        Scene(_) => "Preparing",
        Step(_) | GoTo(_) | StartOrStop => "Stepping",
        Back | Reset | Undo | Redo => "Replaying",
        Benchmark => "Benchmarking",
        Census => "Taking the census",
        Selected(_, Operation::Identify | Operation::Follow) => "Identifying",
        _ => "Working",
    }
}

async fn execute(session: &mut Session, command: Command, confirmed: bool) -> Result<String> {
    if !confirmed && let Some(warning) = confirmation::warning_before(&command, &session.history) {
        session.confirm(warning, "Go ahead", command);
        return Ok(String::new());
    }
    let generation = session.universe.generation();
    match command {
        Command::World(world) => worlds::replace(session, world).await?,
        Command::Link(link) => {
            let result = follow_link(session, &link, confirmed).await;
            worlds::ensure_world(session).await.and(result)?;
        }
        Command::Open(source) => worlds::open(session, source).await?,
        Command::Load(source, rule) => worlds::load(session, source, rule).await?,
        Command::OpenDrawing(drawing) => {
            worlds::open(session, drawing.source()).await?;
            if let Some(drawings) = &session.autosave.drawings {
                drawings.hold(&drawing);
            }
        }
        Command::Scene(scene) => worlds::start_scene(session, scene).await?,
        Command::Clear => worlds::clear(session)?,

        Command::Edit(edits) => editing::edit(session, edits, false).await?,
        Command::Stroke(stroke) => editing::stroke(session, stroke).await?,
        Command::Convert(size, rule) => {
            editing::convert(session, (size, rule), false, confirmed).await?
        }
        Command::Centre(size, rule) => {
            editing::convert(session, (Some(size), rule), true, confirmed).await?
        }
        Command::AskForClipboard => session.channel.emit(Event::Request(Request::Paste)),
        Command::Paste(source) => editing::paste(session, source).await?,
        Command::Preview(pattern) => editing::preview(session, *pattern, false).await?,
        Command::Place(at, cells, blend) => {
            let placed = Edit::Cells([at.rect.x, at.rect.y], cells, blend);
            selection::float(session, at, None, placed).await?
        }
        Command::Selected(at, operation) => selection::operate(session, at, operation).await?,

        Command::StartOrStop => {
            session.playback.is_running = !session.playback.is_running;
            running::finish_step(session).await?;
        }
        Command::Step(generations) => {
            session.playback.is_running = false;
            running::finish_step(session).await?;
            running::step(session, generations).await?;
        }
        Command::Back if generation == 0 => session.notify("This is the first generation"),
        Command::Back => {
            let partial_step = std::mem::take(&mut session.playback.partial_step);
            let back = partial_step + session.channel.settings().step;
            replay::jump_back(session, Some(generation.saturating_sub(back))).await?
        }
        Command::GoTo(goal) if goal < generation => replay::jump_back(session, Some(goal)).await?,
        Command::GoTo(goal) => running::step(session, goal - generation).await?,
        Command::Reset => replay::reset(session).await?,
        Command::Undo => replay::undo(session).await?,
        Command::Redo => replay::redo(session).await?,
        Command::TakeBackStroke => replay::take_back_stroke(session).await?,

        Command::Fit => looking::fit(session).await?,
        Command::LookCloser(zoom) => looking::look_closer(session, zoom).await?,
        Command::SelectCells => match session.universe.bounds_async().await? {
            Some(bounds) => session.channel.emit(Event::NewSelection(bounds)),
            None => session.notify("There are no cells to select"),
        },
        Command::Census => {
            let census = session.universe.take_census(&session.progress).await?;
            // The census's examples must still be there when the user chooses one.
            session.playback.is_running = false;
            session.channel.emit(Event::Census(Arc::new(census), generation));
        }
        Command::Share(url, centre, cells) => exports::share(session, &url, centre, cells).await?,
        // Its future is large, and unoptimised code would have a copy on the stack in each caller.
        Command::Benchmark => Box::pin(exports::benchmark(session)).await?,
        Command::Stats => return exports::stats(session).await,
        Command::Rle => return exports::rle(session).await,
    }
    Ok(String::new())
}

async fn follow_link(session: &mut Session, link: &str, confirmed: bool) -> Result<()> {
    let Some(view) = worlds::open_link(session, link, confirmed).await? else { return Ok(()) };
    let Some(goal) = view.generation else { return Ok(()) };
    match Box::pin(execute_all(session, vec![Command::GoTo(goal)], confirmed)).await {
        // A visitor who stops the run has not made the link wrong.
        Err(_) if session.progress.is_cancelled() => session.notify("Cancelled"),
        result => _ = result?,
    }
    worlds::find_cells(session, view.camera).await
}
