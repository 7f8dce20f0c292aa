//! The parts of a session, and how it reports them to the controls.

use std::{sync::Arc, time::Duration};

use super::{
    autosave::Autosave,
    history::History,
    playback::{Playback, RunState},
    saved_view,
    view_cache::ViewCache,
};
use crate::{
    Options, Result, Rule, Size, Universe,
    app::{
        channel::SessionEnd,
        commands::{Command, SPEEDS},
        drawings::Drawings,
        edit::Selection,
        status::{Event, Job, Question, Status},
    },
    clock,
    progress::Progress,
};

pub(crate) struct Setup {
    pub channel: SessionEnd,
    pub options: Options,
    pub drawings: Option<Drawings>,
    /// The bytes that the history may hold.
    pub budget: u64,
    pub is_phone: bool,
}

pub(super) struct Session {
    pub universe: Universe,
    pub history: History,
    pub playback: Playback,
    pub views: ViewCache,
    pub autosave: Autosave,
    /// Whether the latest stroke erases, and whether it may still be extended.
    pub is_erasing: bool,
    pub is_stroke_open: bool,
    /// Where the session last put the selection.
    pub selection: Option<Selection>,
    pub channel: SessionEnd,
    pub status: Status,
    /// The progress of the present job, or of the last one.
    pub progress: Progress,
    pub options: Options,
    pub is_phone: bool,
    /// How many of the options' warnings have been sent.
    warnings_sent: usize,
}

impl Session {
    pub async fn new(setup: Setup) -> Result<Self> {
        Ok(Self {
            universe: Universe::new_async(Size::of(1, 1), Rule::LIFE, &setup.options).await?,
            history: History::new(setup.budget),
            playback: Playback::default(),
            views: ViewCache::new(),
            autosave: Autosave::new(setup.drawings),
            is_erasing: false,
            is_stroke_open: false,
            selection: None,
            channel: setup.channel,
            status: Status::default(),
            progress: Progress::default(),
            options: setup.options,
            is_phone: setup.is_phone,
            warnings_sent: 0,
        })
    }

    /// The steps a second that the user wants, if generations should be running now.
    pub fn speed(&self) -> Option<f64> {
        let settings = self.channel.settings();
        let may_run = self.playback.is_running && !settings.hidden && !settings.drawing;
        (may_run && self.universe.generation() < u64::MAX).then_some(SPEEDS[settings.speed])
    }

    /// Makes whichever views are out of date and due. Returns whether there were any.
    pub async fn refresh_views(&mut self, run: RunState) -> Result<bool> {
        if !self.status.has_world() {
            return Ok(false);
        }
        let Self { universe, views, channel, status, options, .. } = self;
        let activity =
            views.refresh(universe, options.environment.gpu.as_ref(), channel, run, status).await?;
        if activity.has_changed_status {
            self.send_status();
        }
        Ok(activity.has_changed_status || activity.has_started_scan)
    }

    /// Starts a job, whose progress is shown if it takes long.
    pub fn begin_job(&mut self, label: &'static str, steps: bool) {
        self.progress = Progress::default();
        let progress = self.progress.clone();
        self.status.job = Some(Job { label, steps, progress, began: clock::now() });
        self.send_status();
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.channel.emit(Event::Notice(text.into()));
    }

    /// Asks whether to go on with `command`, under a button that reads `label`.
    pub fn confirm(&mut self, text: String, label: &str, command: Command) {
        let answers = vec![(label.to_owned(), vec![command])];
        self.channel.emit(Event::Ask(Question { text, answers }));
    }

    /// Sends the status, updating only what changes in a run. This must follow every swap of the
    /// engine's buffers, since the status points at the front one.
    pub fn send_status(&mut self) {
        if self.status.has_world() {
            self.status.cell_buffers = self.universe.cell_buffers();
            self.status.generation = self.universe.generation();
        }
        self.status.running = self.playback.is_running;
        self.status.is_flat_out = self.playback.is_flat_out;
        self.status.rate = self.playback.rate;
        self.status.leap = self.playback.leap.map(|(_, generations)| generations);
        for warning in self.options.environment.warnings.given().iter().skip(self.warnings_sent) {
            self.channel.emit(Event::Error(warning.clone(), None));
            self.warnings_sent += 1;
        }
        self.channel.send(&self.status);
    }

    /// Updates all of the status, and sends it.
    pub fn publish(&mut self) {
        let status = &mut self.status;
        if let Some(present) = self.history.present() {
            status.engine =
                self.universe.check_device().is_ok().then(|| self.universe.describe().clone());
            status.size = self.universe.size();
            status.rule = self.universe.rule();
            let notes = &self.universe.contents().notes;
            status.name.clone_from(&notes.name);
            let comments = notes.comments.iter().filter(|comment| !saved_view::is_view(comment));
            if !comments.clone().eq(status.comments.iter()) {
                status.comments = Arc::new(comments.cloned().collect());
            }
            status.can_undo = self.history.undo_target().is_some();
            status.can_redo = self.history.redo_target().is_some();
            status.has_unsaved_edits = present.has_unsaved_edits();
            status.unsaved_run_time = self.history.unsaved_run_time();
            status.autosave_failed = self.autosave.has_failed(present);
            status.file = present.file();
            status.is_own_file = present.has_been_saved();
        }
        self.send_status();
    }

    pub fn replace_universe(&mut self, universe: Universe) {
        let mut old = std::mem::replace(&mut self.universe, universe);
        let is_alike = self.universe.suits(old.size(), old.rule());
        if !is_alike {
            self.channel.emit(Event::NewWorld);
            self.status.forget_counts();
            self.history.keyframe_time = Duration::ZERO;
        }
        if !is_alike || old.engine() != self.universe.engine() || old.check_device().is_err() {
            self.views.reset(&mut self.status);
        }
        self.status.bounds = None;
        self.status.visible_cells = None;
        self.status.size = self.universe.size();
        self.status.rule = self.universe.rule();
    }

    /// Changes to a rule with as many states. The status follows at once, since the graph reads it.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.universe.set_rule(rule)?;
        self.status.rule = rule;
        Ok(())
    }
}
