//! The session owns the universe, its history and its clock. It takes orders one at a time, keeps
//! the views fresh and runs the generations, and reports through its end of the line.
//!
//! It is one task, which knows nothing of egui or of the display. Natively it has a thread of its
//! own. On a page it shares the only one, and there the engine's work is on a GPU or on workers.

mod commands;
mod exports;
mod glances;
mod history;
mod keeping;
mod recording;
mod recovery;
mod replay;
mod risks;
mod runner;
mod running;
mod selection;
mod timetable;
mod views;
mod worlds;

use std::{
    future::poll_fn,
    task::{Context, Poll},
};

use glances::Glances;
pub(crate) use history::BUDGET;
use history::History;
pub(super) use runner::Runner;
use timetable::Timetable;
use views::{Tempo, Views};

use super::{
    channel::{SessionEnd, Sleep},
    commands::{Command, Task},
    drawings::Drawings,
    edit::{Operation, Selection},
    status::{Event, Job, Status},
};
use crate::{
    ErrorKind, Options, Result, Rule, Size, Universe, clock,
    progress::{Progress, give_way},
};

/// What a session starts from.
pub(super) struct Setup {
    pub channel: SessionEnd,
    pub options: Options,
    pub drawings: Option<Drawings>,
    /// Bytes that the history may hold.
    pub budget: u64,
    pub is_phone: bool,
}

struct Session {
    channel: SessionEnd,
    status: Status,
    /// Those that go out with the next status.
    events: Vec<Event>,
    options: Options,
    /// How many of the options' warnings have been sent.
    warnings_shown: usize,
    drawings: Option<Drawings>,
    is_phone: bool,
    universe: Universe,
    history: History,
    timetable: Timetable,
    /// The generations of an unfinished step that have been started.
    into_step: u64,
    views: Views,
    glances: Glances,
    /// Whether the stroke in progress erases.
    erasing: bool,
    /// Whether the present state is that of a stroke that may go on.
    is_stroke_open: bool,
    /// Where the session last put the selection.
    selection: Option<Selection>,
    /// Why the present state should be kept as a drawing before anything changes it, if it should.
    keep_due: Option<keeping::Reason>,
    /// How long the last keyframe of this universe took to make.
    keyframe_time: std::time::Duration,
    /// The progress of the order in hand.
    progress: Progress,
}

/// Does all the app's work. It ends only when there can be no torus, and says why.
async fn work(setup: Setup) {
    let channel = setup.channel.clone();
    let Err(error) = serve(setup).await;
    channel.fail(error);
}

async fn serve(setup: Setup) -> Result<std::convert::Infallible> {
    let mut session = Session {
        universe: Universe::new_async(Size::of(1, 1), Rule::LIFE, &setup.options).await?,
        channel: setup.channel,
        status: Status::default(),
        events: Vec::new(),
        options: setup.options,
        warnings_shown: 0,
        drawings: setup.drawings,
        is_phone: setup.is_phone,
        history: History::new(setup.budget),
        timetable: Timetable::new(),
        into_step: 0,
        views: Views::new(),
        glances: Glances::default(),
        erasing: false,
        is_stroke_open: false,
        selection: None,
        keep_due: None,
        keyframe_time: std::time::Duration::ZERO,
        progress: Progress::default(),
    };
    loop {
        let result = session.turn().await;
        match session.universe.inner().check().and(result) {
            Err(error) if session.history.entries.is_empty() => return Err(error),
            Err(error) if error.kind() == ErrorKind::Device => session.recover(&error).await?,
            Err(error) => {
                session.events.push(Event::Error(error.to_string(), None));
                session.publish();
            }
            Ok(()) => {}
        }
        give_way().await;
    }
}

impl Session {
    async fn turn(&mut self) -> Result<()> {
        if let Some(gpu) = self.channel.take_gpu() {
            self.options.gpu = Some(gpu);
            self.universe.inner().check()?;
            self.send();
        }
        self.universe.inner().check()?;
        poll_fn(|context| Poll::Ready(self.collect(context))).await?;
        if self.keep_drawing().await? {
            return Ok(());
        }
        if let Some(task) = self.channel.take_task_if(|_| true) {
            let is_query = task.is_query();
            self.obey(task).await?;
            // Orders may never stop coming: from a script that asks, or a key that is held.
            if self.views.are_neglected() {
                self.refresh_views(Tempo::Racing).await?;
            }
            if is_query {
                self.run_a_slice().await?;
            }
            return Ok(());
        }
        // What lies within a step is shown only if the step takes long.
        let may_look = self.into_step == 0 || self.views.are_neglected();
        let has_looked = may_look && self.refresh_views(self.tempo()).await?;
        let has_run = self.run_a_slice().await?;
        if !has_looked && !has_run {
            self.sleep(self.next_slice()).await?;
        }
        Ok(())
    }

    /// Takes what the engine has finished. Returns whether there was anything.
    fn collect(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let has_stepped = self.collect_slices(context)?;
        Ok(self.views.collect(context)? || has_stepped)
    }

    /// Waits for the controls or the engine, or `until` a time.
    async fn sleep(&mut self, until: Option<clock::Instant>) -> Result<()> {
        let mut has_slept = false;
        let woken = poll_fn(|context| {
            if self.collect(context)? || std::mem::replace(&mut has_slept, true) {
                return Poll::Ready(Ok(()));
            }
            let awaits_engine = !self.universe.flight.is_empty() || self.views.await_engine();
            match self.channel.lie_down(Sleep { until, awaits_engine }, context.waker()) {
                true => Poll::Pending,
                false => Poll::Ready(Ok(())),
            }
        });
        let result = woken.await;
        self.channel.rise();
        result
    }

    /// Makes whichever views are out of date and due. Returns whether there were any.
    async fn refresh_views(&mut self, tempo: Tempo) -> Result<bool> {
        if !self.status.has_world() {
            return Ok(false);
        }
        let has_glanced = self.glance(tempo).await?;
        let gpu = self.options.gpu.as_ref();
        let refresh =
            self.views.refresh(&mut self.universe, gpu, &self.channel, tempo, &mut self.status);
        let outcome = refresh.await?;
        if outcome.has_news || has_glanced {
            self.send();
        }
        Ok(outcome.has_news || outcome.has_started)
    }

    /// Shows a job's progress, should it take long.
    fn begin(&mut self, label: &'static str, steps: bool) {
        self.progress = Progress::default();
        self.status.job =
            Some(Job { label, steps, progress: self.progress.clone(), began: clock::now() });
        self.send();
    }

    async fn obey(&mut self, task: Task) -> Result<()> {
        if !task.is_query() {
            self.timetable.interrupt();
        }
        let saves = task.saves();
        // A slice that failed has failed the device, and so the order.
        _ = self.land().await;
        let mut answer_to = None;
        let result = match task {
            Task::Save(format, name, destination) => {
                self.save(format, &name, destination).await.map(|()| String::new())
            }
            Task::Record(recording, name, destination) => {
                self.record(recording, &name, destination).await.map(|()| String::new())
            }
            Task::Screenshot { grid_lines, name, destination } => {
                self.screenshot(grid_lines, &name, destination).await.map(|()| String::new())
            }
            Task::Commands { commands, confirmed, reply } => {
                answer_to = reply;
                self.execute_all(commands, confirmed).await
            }
        };
        self.status.job = None;
        if saves {
            self.events.push(Event::Saved(result.is_ok()));
        }
        let is_cancelled = self.progress.is_cancelled() && !self.history.entries.is_empty();
        let is_told = result.is_err() && answer_to.is_none() && is_cancelled;
        if is_told {
            self.notify("Cancelled");
        }
        self.publish();
        self.channel.set_holds_edit(self.keep_due.is_some());
        match answer_to {
            Some(reply) => _ = reply.send(result),
            None if is_told => {}
            None => return result.map(drop),
        }
        Ok(())
    }

    async fn execute_all(&mut self, commands: Vec<Command>, confirmed: bool) -> Result<String> {
        let mut answer = String::new();
        for command in commands {
            let steps = match command {
                Command::GoTo(goal) => goal > self.universe.generation(),
                _ => matches!(command, Command::Step(_) | Command::StartOrStop),
            };
            self.begin(label(&command), steps);
            answer = self.execute(command, confirmed).await?;
        }
        Ok(answer)
    }

    fn notify(&mut self, text: impl Into<String>) {
        self.events.push(Event::Notice(text.into()));
    }

    /// Sends the status as it stands, with the present cells. It must follow every swap of the buffers.
    fn send(&mut self) {
        if self.status.has_world() {
            self.status.picture = self.universe.gpu_picture();
            self.status.generation = self.universe.generation();
        }
        for warning in self.options.warnings.given().iter().skip(self.warnings_shown) {
            self.events.push(Event::Error(warning.clone(), None));
            self.warnings_shown += 1;
        }
        self.channel.publish(&self.status, std::mem::take(&mut self.events));
    }

    /// Brings all of the status up to date, and sends it.
    fn publish(&mut self) {
        let status = &mut self.status;
        if let Some(present) = self.history.present() {
            let engine = self.universe.inner();
            status.engine = engine.check().is_ok().then(|| engine.describe());
            status.size = self.universe.size();
            status.rule = self.universe.rule();
            status.name.clone_from(&self.universe.contents.notes.name);
            let comments = &self.universe.contents.notes.comments;
            if *status.comments != *comments {
                status.comments = comments.clone().into();
            }
            status.can_undo = self.history.undone().is_some();
            status.can_redo = self.history.redone().is_some();
            status.has_unsaved_edits = present.has_unsaved_edits();
            status.has_unsaved_run = risks::has_unsaved_run(&self.history);
            status.autosave_failed = present.document.borrow().autosave_failed;
            status.file.clone_from(&present.document.borrow().file);
        }
        self.send();
    }

    /// A map is made where the cells are, so it cannot serve another engine.
    fn forget_maps(&mut self) {
        self.views = Views::new();
        self.status.map = None;
        self.status.minimap = None;
    }

    /// Takes another universe in place of the present one.
    fn adopt(&mut self, universe: Universe) {
        let mut old = std::mem::replace(&mut self.universe, universe);
        let is_alike = self.universe.suits(old.size(), old.rule());
        if !is_alike {
            self.events.push(Event::NewWorld);
            self.status.forget_counts();
            self.keyframe_time = std::time::Duration::ZERO;
        }
        if !is_alike || old.engine() != self.universe.engine() || old.inner().check().is_err() {
            self.forget_maps();
        }
        self.status.bounds = None;
        self.status.visible_cells = None;
        self.status.size = self.universe.size();
        self.status.rule = self.universe.rule();
    }
}

fn label(command: &Command) -> &'static str {
    match command {
        Command::World(_)
        | Command::Link(_)
        | Command::Open(_)
        | Command::OpenUnder(..)
        | Command::OpenDrawing(_)
        | Command::Load(_)
        | Command::Paste(_)
        | Command::Preview(_) => "Loading",
        Command::Scene(_) => "Preparing",
        Command::Step(_) | Command::GoTo(_) | Command::StartOrStop => "Stepping",
        Command::Back | Command::Reset | Command::Undo | Command::Redo => "Replaying",
        Command::Benchmark => "Benchmarking",
        Command::Census => "Taking the census",
        Command::Selected(_, Operation::Identify) => "Identifying",
        _ => "Working",
    }
}
