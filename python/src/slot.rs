//! Lends a universe to one call at a time.

use std::{
    process,
    sync::Mutex,
    thread::{self, ThreadId},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use teralife::{EngineKind, Universe};

use crate::call::{lock, pause};

enum State {
    Free(Box<Universe>),
    Lent(ThreadId, u32),
}

pub struct Slot {
    state: Mutex<State>,
    /// The process that last had the universe on a GPU.
    gpu_process: Mutex<Option<u32>>,
}

/// Gives the universe back, even after a panic.
struct Loan<'a> {
    py: Python<'a>,
    slot: &'a Slot,
    state: State,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let State::Free(universe) = &self.state {
            *lock(self.py, &self.slot.gpu_process) = gpu_process(universe);
        }
        std::mem::swap(&mut *lock(self.py, &self.slot.state), &mut self.state);
    }
}

fn gpu_process(universe: &Universe) -> Option<u32> {
    (universe.engine() == EngineKind::Gpu).then(process::id)
}

impl Slot {
    pub fn new(universe: Universe) -> Self {
        let gpu_process = Mutex::new(gpu_process(&universe));
        Self { state: Mutex::new(State::Free(Box::new(universe))), gpu_process }
    }

    /// Hands the universe to `work`, after any other thread has finished with it.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Universe) -> PyResult<T>,
    ) -> PyResult<T> {
        let refuse = |why| Err(PyRuntimeError::new_err(why));
        let (thread, process) = (thread::current().id(), process::id());
        if lock(py, &self.gpu_process).is_some_and(|owner| owner != process) {
            return refuse(
                "this universe is on the GPU of the process that this one was forked from: \
                 pass it as an argument, which pickles it, or use engine='cpu'",
            );
        }
        loop {
            let state =
                std::mem::replace(&mut *lock(py, &self.state), State::Lent(thread, process));
            let mut loan = Loan { py, slot: self, state };
            match &mut loan.state {
                State::Free(universe) => return work(universe),
                State::Lent(_, other) if *other != process => {
                    return refuse(
                        "another thread was using this universe at the time of the fork",
                    );
                }
                State::Lent(other, _) if *other == thread => {
                    return refuse("this universe is in the middle of a call");
                }
                State::Lent(..) => drop(loan),
            }
            pause(py)?;
        }
    }
}

impl Drop for Slot {
    /// A forked process must not call into its parent's driver.
    fn drop(&mut self) {
        if let (Ok(Some(owner)), Ok(state)) = (self.gpu_process.get_mut(), self.state.get_mut())
            && *owner != process::id()
        {
            std::mem::forget(std::mem::replace(state, State::Lent(thread::current().id(), *owner)));
        }
    }
}
