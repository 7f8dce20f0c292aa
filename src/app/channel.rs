//! The channel between the controls and the session, which may be on different threads.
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
pub(crate) struct Sleep {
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
    /// Whether the controls have sent anything since the session last tried to sleep.
    has_input: bool,
    sleep: Option<(Sleep, Waker)>,

    status: Status,
    events: Vec<Event>,
    /// Events that wait for the next status, so that they arrive together with it.
    unsent_events: Vec<Event>,
    has_output: bool,
    /// Whether the session has taken an edit that it has yet to make or to autosave.
    is_edit_pending: bool,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct ControlsEnd(Arc<Mutex<Shared>>);

#[derive(Clone)]
pub(crate) struct SessionEnd(Arc<Mutex<Shared>>, Waker);

impl ControlsEnd {
    /// Makes the other end, which wakes `waker` when it has sent something.
    pub fn session_end(&self, waker: Waker) -> SessionEnd {
        SessionEnd(self.0.clone(), waker)
    }

    fn change_and_wake(&self, change: impl FnOnce(&mut Shared)) {
        let mut shared = lock(&self.0);
        change(&mut shared);
        shared.has_input = true;
        let sleep = shared.sleep.take();
        drop(shared);
        if let Some((_, session)) = sleep {
            session.wake();
        }
    }

    /// Sends both at once, so that no generation comes between a stroke and its pause.
    pub fn send(&self, tasks: Vec<Task>, settings: ViewSettings) {
        if !tasks.is_empty() || lock(&self.0).settings != settings {
            self.change_and_wake(|shared| {
                shared.tasks.extend(tasks);
                shared.settings = settings;
            });
        }
    }

    pub fn replace_gpu(&self, gpu: Arc<Gpu>) {
        self.change_and_wake(|shared| {
            shared.new_gpu = Some(gpu);
            shared.status.forget_views();
        });
    }

    /// Asks the session to end as soon as it can.
    pub fn close(&self) {
        self.change_and_wake(|shared| shared.is_closed = true);
    }

    pub fn count_frame(&self) {
        lock(&self.0).frames += 1;
    }

    /// Returns the status and the events, unless there is nothing new.
    pub fn receive(&self) -> Option<(Status, Vec<Event>)> {
        let mut shared = lock(&self.0);
        let has_output = std::mem::take(&mut shared.has_output);
        has_output.then(|| (shared.status.clone(), std::mem::take(&mut shared.events)))
    }

    pub fn waiting_tasks(&self) -> usize {
        lock(&self.0).tasks.len()
    }

    pub fn cancel_waiting_steps(&self) {
        lock(&self.0).tasks.retain(|task| !task.only_steps());
    }

    /// Whether an edit is on its way, or the latest status `is_at_risk`.
    pub fn has_edits(&self, is_at_risk: impl FnOnce(&Status) -> bool) -> bool {
        let shared = lock(&self.0);
        shared.is_edit_pending || shared.tasks.iter().any(Task::draws) || is_at_risk(&shared.status)
    }

    pub fn sleeping(&self) -> Option<Sleep> {
        lock(&self.0).sleep.as_ref().map(|(sleep, _)| *sleep)
    }
}

impl SessionEnd {
    fn change_and_wake(&self, change: impl FnOnce(&mut Shared)) {
        let mut shared = lock(&self.0);
        change(&mut shared);
        let was_woken = std::mem::replace(&mut shared.has_output, true);
        drop(shared);
        if !was_woken {
            self.1.wake_by_ref();
        }
    }

    /// Queues an event, which goes out with the next status.
    pub fn emit(&self, event: Event) {
        lock(&self.0).unsent_events.push(event);
    }

    pub fn send(&self, status: &Status) {
        self.change_and_wake(|shared| {
            shared.status.clone_from(status);
            shared.events.append(&mut shared.unsent_events);
            if shared.new_gpu.is_some() {
                shared.status.forget_views();
            }
        });
    }

    pub fn fail(&self, error: crate::Error) {
        self.change_and_wake(|shared| shared.status.failure = Some(error));
    }

    pub fn settings(&self) -> ViewSettings {
        lock(&self.0).settings
    }

    /// How many frames the controls have laid out.
    pub fn frames(&self) -> u64 {
        lock(&self.0).frames
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn is_closed(&self) -> bool {
        lock(&self.0).is_closed
    }

    pub fn take_gpu(&self) -> Option<Arc<Gpu>> {
        lock(&self.0).new_gpu.take()
    }

    /// Lets `look` see the waiting tasks and the settings.
    pub fn peek<T>(&self, look: impl FnOnce(&VecDeque<Task>, &ViewSettings) -> T) -> T {
        let shared = lock(&self.0);
        look(&shared.tasks, &shared.settings)
    }

    /// Takes the next task, if it `is_wanted`.
    pub fn take_task_if(&self, is_wanted: impl FnOnce(&Task) -> bool) -> Option<Task> {
        let mut shared = lock(&self.0);
        let task = shared.tasks.pop_front_if(|task| is_wanted(task))?;
        shared.is_edit_pending |= task.draws();
        Some(task)
    }

    pub fn set_edit_pending(&self, is_pending: bool) {
        lock(&self.0).is_edit_pending = is_pending;
    }

    /// Has the controls wake `waker` when they next send anything. It returns false instead if they
    /// have sent something since the last call.
    pub fn try_sleep(&self, sleep: Sleep, waker: &Waker) -> bool {
        let mut shared = lock(&self.0);
        let has_input = std::mem::take(&mut shared.has_input);
        shared.sleep = (!has_input).then(|| (sleep, waker.clone()));
        !has_input
    }

    pub fn end_sleep(&self) {
        lock(&self.0).sleep = None;
    }

    /// When the sleeping session wants to be polled.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn alarm(&self) -> Option<Instant> {
        lock(&self.0).sleep.as_ref().and_then(|(sleep, _)| sleep.until)
    }
}
