//! The line between the controls and the session, which may be on different threads.
//!
//! Each side has one end, and neither ever waits for the other.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::Waker,
};

use super::{
    commands::{Task, ViewSettings},
    status::{Event, Status},
};
use crate::{clock::Instant, engine::gpu::Gpu};

/// What a session with nothing to do is waiting for, besides the controls.
#[derive(Clone, Copy)]
pub(super) struct Sleep {
    pub until: Option<Instant>,
    #[cfg_attr(not(test), expect(dead_code, reason = "tests wait for the session to be idle"))]
    pub awaits_engine: bool,
}

#[derive(Default)]
struct Shared {
    tasks: VecDeque<Task>,
    settings: ViewSettings,
    /// A device to carry on with, after one was lost.
    new_gpu: Option<Arc<Gpu>>,
    frames: u64,
    is_closed: bool,
    /// Whether any of those has changed since the session last tried to sleep.
    is_stirred: bool,
    sleep: Option<(Sleep, Waker)>,

    status: Status,
    events: Vec<Event>,
    has_news: bool,
    /// Whether the session has taken an edit that it has yet to make, or to keep as a drawing.
    holds_edit: bool,
}

#[derive(Clone, Default)]
struct Line(Arc<Mutex<Shared>>);

impl Line {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct ControlsEnd(Line);

#[derive(Clone)]
pub(super) struct SessionEnd {
    line: Line,
    controls: Waker,
}

/// `controls` is woken when there is news.
pub(super) fn connect(controls: Waker) -> (ControlsEnd, SessionEnd) {
    let line = Line::default();
    (ControlsEnd(line.clone()), SessionEnd { line, controls })
}

impl ControlsEnd {
    fn stir(&self, change: impl FnOnce(&mut Shared)) {
        let mut shared = self.0.lock();
        change(&mut shared);
        shared.is_stirred = true;
        let sleep = shared.sleep.take();
        drop(shared);
        if let Some((_, session)) = sleep {
            session.wake();
        }
    }

    /// Both arrive together, so that no generation comes between a stroke and its pause.
    pub fn send(&self, tasks: Vec<Task>, settings: ViewSettings) {
        if !tasks.is_empty() || self.0.lock().settings != settings {
            self.stir(|shared| {
                shared.tasks.extend(tasks);
                shared.settings = settings;
            });
        }
    }

    pub fn replace_gpu(&self, gpu: Arc<Gpu>) {
        self.stir(|shared| {
            shared.new_gpu = Some(gpu);
            shared.status.forget_views();
        });
    }

    /// Asks the session to end as soon as it can.
    pub fn close(&self) {
        self.stir(|shared| shared.is_closed = true);
    }

    pub fn count_frame(&self) {
        self.0.lock().frames += 1;
    }

    /// The status and the events, unless there is nothing new.
    pub fn receive(&self) -> Option<(Status, Vec<Event>)> {
        let mut shared = self.0.lock();
        let has_news = std::mem::take(&mut shared.has_news);
        has_news.then(|| (shared.status.clone(), std::mem::take(&mut shared.events)))
    }

    pub fn waiting_tasks(&self) -> usize {
        self.0.lock().tasks.len()
    }

    /// Takes back the waiting orders that only step.
    pub fn cancel_waiting_steps(&self) {
        self.0.lock().tasks.retain(|task| !task.only_steps());
    }

    /// Whether an edit is on its way, or the latest status `is_at_risk`.
    pub fn has_edits(&self, is_at_risk: impl FnOnce(&Status) -> bool) -> bool {
        let shared = self.0.lock();
        shared.holds_edit || shared.tasks.iter().any(Task::draws) || is_at_risk(&shared.status)
    }

    pub fn sleeping(&self) -> Option<Sleep> {
        self.0.lock().sleep.as_ref().map(|(sleep, _)| *sleep)
    }
}

impl SessionEnd {
    fn announce(&self, change: impl FnOnce(&mut Shared)) {
        let mut shared = self.line.lock();
        change(&mut shared);
        let were_woken = std::mem::replace(&mut shared.has_news, true);
        drop(shared);
        if !were_woken {
            self.controls.wake_by_ref();
        }
    }

    /// The `events` arrive together with the `status` that they belong to.
    pub fn publish(&self, status: &Status, events: Vec<Event>) {
        self.announce(|shared| {
            shared.status.clone_from(status);
            shared.events.extend(events);
            if shared.new_gpu.is_some() {
                shared.status.forget_views();
            }
        });
    }

    pub fn fail(&self, error: crate::Error) {
        self.announce(|shared| shared.status.failure = Some(error));
    }

    pub fn settings(&self) -> ViewSettings {
        self.line.lock().settings
    }

    /// How many frames the controls have laid out.
    pub fn frames(&self) -> u64 {
        self.line.lock().frames
    }

    pub fn is_closed(&self) -> bool {
        self.line.lock().is_closed
    }

    pub fn take_gpu(&self) -> Option<Arc<Gpu>> {
        self.line.lock().new_gpu.take()
    }

    /// What `look` makes of the waiting orders and the wishes.
    pub fn peek<T>(&self, look: impl FnOnce(&VecDeque<Task>, &ViewSettings) -> T) -> T {
        let shared = self.line.lock();
        look(&shared.tasks, &shared.settings)
    }

    /// The next order, if it `is_wanted`.
    pub fn take_task_if(&self, is_wanted: impl FnOnce(&Task) -> bool) -> Option<Task> {
        let mut shared = self.line.lock();
        let task = shared.tasks.pop_front_if(|task| is_wanted(task))?;
        shared.holds_edit |= task.draws();
        Some(task)
    }

    pub fn set_holds_edit(&self, holds_edit: bool) {
        self.line.lock().holds_edit = holds_edit;
    }

    /// Has the controls wake `waker` when they next send anything. Returns false, and does not, if
    /// they have since this was last called.
    pub fn lie_down(&self, sleep: Sleep, waker: &Waker) -> bool {
        let mut shared = self.line.lock();
        let was_stirred = std::mem::take(&mut shared.is_stirred);
        shared.sleep = (!was_stirred).then(|| (sleep, waker.clone()));
        !was_stirred
    }

    pub fn rise(&self) {
        self.line.lock().sleep = None;
    }

    /// When the sleeping session wants to be polled.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn alarm(&self) -> Option<Instant> {
        self.line.lock().sleep.as_ref().and_then(|(sleep, _)| sleep.until)
    }
}
