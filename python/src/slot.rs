//! Lends a universe to one call at a time.

use std::{
    process,
    sync::Mutex,
    thread::{self, ThreadId},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use teralife::{EngineKind, Universe};

use crate::call::{lock, pause};

struct State {
    /// It is away while a call works on it.
    universe: Option<Box<Universe>>,
    /// The thread whose turn it is, and its process.
    turn: Option<(ThreadId, u32)>,
    /// The process that last had the universe on a GPU.
    gpu_process: Option<u32>,
}

pub struct Slot(Mutex<State>);

/// Ends a thread's turn, even after a panic.
struct Turn<'a>(Python<'a>, &'a Slot);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(self.0, &self.1.0).turn = None;
    }
}

/// Gives the universe back, even after a panic.
struct Loan<'a> {
    py: Python<'a>,
    slot: &'a Slot,
    universe: Option<Box<Universe>>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let Some(universe) = self.universe.take() {
            let mut state = lock(self.py, &self.slot.0);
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

impl Slot {
    pub fn new(universe: Universe) -> Self {
        let gpu_process = gpu_process(&universe);
        Self(Mutex::new(State { universe: Some(Box::new(universe)), turn: None, gpu_process }))
    }

    /// Waits for this thread's turn. Gives nothing if it has the turn already.
    fn take_turn<'a>(&'a self, py: Python<'a>) -> PyResult<Option<Turn<'a>>> {
        let (thread, process) = (thread::current().id(), process::id());
        loop {
            let mut state = lock(py, &self.0);
            if state.gpu_process.is_some_and(|owner| owner != process) {
                return refuse(
                    "this universe is on the GPU of the process that this one was forked from: \
                     pass it as an argument, which pickles it, or use engine='cpu'",
                );
            }
            match state.turn {
                None => {
                    state.turn = Some((thread, process));
                    return Ok(Some(Turn(py, self)));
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

    /// Runs `work`, which may make many calls on the universe. Other threads wait until it is done.
    pub fn in_one_turn<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> PyResult<T>,
    ) -> PyResult<T> {
        let _turn = self.take_turn(py)?;
        work()
    }

    /// Hands the universe to `work`, after any other thread has finished with it.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Universe) -> PyResult<T>,
    ) -> PyResult<T> {
        let _turn = self.take_turn(py)?;
        let universe = lock(py, &self.0).universe.take();
        let mut loan = Loan { py, slot: self, universe };
        match &mut loan.universe {
            Some(universe) => work(universe),
            None => refuse("this universe is in the middle of a call"),
        }
    }
}

impl Drop for Slot {
    /// A forked process must not call into its parent's driver.
    fn drop(&mut self) {
        if let Ok(state) = self.0.get_mut()
            && state.gpu_process.is_some_and(|owner| owner != process::id())
        {
            std::mem::forget(state.universe.take());
        }
    }
}
