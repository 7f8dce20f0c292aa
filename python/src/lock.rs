//! A reentrant lock around a universe, which lets one thread at a time use it.
//!
//! An ordinary mutex would not do: a waiting thread must release the GIL and react to Ctrl-C, and a
//! forked process must get an error instead of waiting for a thread that it does not have.

use std::{
    process,
    sync::Mutex,
    thread::{self, ThreadId},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use teralife::{EngineKind, Universe};

use crate::call::{lock, pause};

struct State {
    /// This is `None` while a call has borrowed the universe.
    universe: Option<Box<Universe>>,
    /// The thread that holds the lock, and its process.
    holder: Option<(ThreadId, u32)>,
    /// The process that last had the universe on a GPU.
    gpu_process: Option<u32>,
}

pub struct UniverseLock(Mutex<State>);

/// Releases the lock when it is dropped, even after a panic.
pub struct LockGuard<'a>(Python<'a>, &'a UniverseLock);

impl Drop for LockGuard<'_> {
    fn drop(&mut self) {
        lock(self.0, &self.1.0).holder = None;
    }
}

/// Puts the universe back when it is dropped, even after a panic.
struct Borrowed<'a> {
    py: Python<'a>,
    owner: &'a UniverseLock,
    universe: Option<Box<Universe>>,
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        if let Some(universe) = self.universe.take() {
            let mut state = lock(self.py, &self.owner.0);
            state.gpu_process = gpu_process(&universe);
            state.universe = Some(universe);
        }
    }
}

fn gpu_process(universe: &Universe) -> Option<u32> {
    (universe.engine() == EngineKind::Gpu).then(process::id)
}

fn refuse<T>(why: &'static str) -> PyResult<T> {
    Err(PyRuntimeError::new_err(why))
}

impl UniverseLock {
    pub fn new(universe: Universe) -> Self {
        let gpu_process = gpu_process(&universe);
        Self(Mutex::new(State { universe: Some(Box::new(universe)), holder: None, gpu_process }))
    }

    /// Waits for the lock. Returns `None` if this thread already holds it.
    pub fn acquire<'a>(&'a self, py: Python<'a>) -> PyResult<Option<LockGuard<'a>>> {
        let (thread, process) = (thread::current().id(), process::id());
        loop {
            let mut state = lock(py, &self.0);
            if state.gpu_process.is_some_and(|id| id != process) {
                return refuse(
                    "this universe is on the GPU of the process that this one was forked from: \
                     pass it as an argument, which pickles it, or use engine='cpu'",
                );
            }
            match state.holder {
                None => {
                    state.holder = Some((thread, process));
                    return Ok(Some(LockGuard(py, self)));
                }
                Some((_, other)) if other != process => {
                    return refuse(
                        "another thread was using this universe at the time of the fork",
                    );
                }
                Some((other, _)) if other == thread => return Ok(None),
                Some(_) => drop(state),
            }
            pause(py)?;
        }
    }

    /// Hands the universe to `work`, after any other thread has finished with it.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Universe) -> PyResult<T>,
    ) -> PyResult<T> {
        let _guard = self.acquire(py)?;
        let universe = lock(py, &self.0).universe.take();
        let mut borrowed = Borrowed { py, owner: self, universe };
        match &mut borrowed.universe {
            Some(universe) => work(universe),
            None => refuse("this universe is in the middle of a call"),
        }
    }
}

impl Drop for UniverseLock {
    /// A forked process must not call into its parent's driver.
    fn drop(&mut self) {
        if let Ok(state) = self.0.get_mut()
            && state.gpu_process.is_some_and(|id| id != process::id())
        {
            std::mem::forget(state.universe.take());
        }
    }
}
