//! Runs a call without the GIL. The call still reacts to Ctrl-C, reports progress, and stops when
//! the interpreter exits.

use std::{
    process,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread, ThreadId},
    time::{Duration, Instant},
};

use pyo3::{exceptions::PySystemExit, prelude::*};

use crate::convert::exception;

/// How often a call takes the GIL to look for signals.
const INTERVAL: Duration = Duration::from_millis(100);

/// Holds the process id of each running call. After a fork, some entries may be the parent's.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());
/// The thread that is shutting the interpreter down.
static CLOSING_THREAD: OnceLock<ThreadId> = OnceLock::new();

/// Locks `mutex` while holding the GIL. Python forks only under the GIL, so a child process never
/// inherits such a mutex in its locked state.
pub fn lock<'a, T>(_: Python<'_>, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fails on Ctrl-C, and in a daemon thread once the interpreter is ending.
fn check(py: Python<'_>) -> PyResult<()> {
    if CLOSING_THREAD.get().is_some_and(|&closer| closer != thread::current().id()) {
        return Err(PySystemExit::new_err(()));
    }
    py.check_signals()
}

/// Lets other threads run for a moment.
pub fn pause(py: Python<'_>) -> PyResult<()> {
    py.detach(|| thread::sleep(Duration::from_millis(1)));
    check(py)
}

/// Stops the calls of daemon threads, since a driver may crash if one is inside it at exit.
#[pyfunction]
pub fn close(py: Python<'_>) -> PyResult<()> {
    CLOSING_THREAD.get_or_init(|| thread::current().id());
    while lock(py, &RUNNING).contains(&process::id()) {
        pause(py)?;
    }
    Ok(())
}

/// Removes its entry from [`RUNNING`] when it is dropped.
struct Running<'py>(Python<'py>);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut running = lock(self.0, &RUNNING);
        if let Some(index) = running.iter().position(|&id| id == process::id()) {
            running.swap_remove(index);
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// A call that is running without the GIL.
pub struct Call {
    /// A Python function that is told how much is done.
    report: Option<Py<PyAny>>,
    checked: Instant,
    /// The exception that has interrupted the call, if any.
    stop: Option<PyErr>,
}

impl Call {
    /// Runs `work`, which may return `None` once [`Self::should_continue`] has returned false.
    pub fn run<T: Send>(
        py: Python<'_>,
        report: Option<Py<PyAny>>,
        work: impl FnOnce(&mut Self) -> Option<teralife::Result<T>> + Send,
    ) -> PyResult<T> {
        check(py)?;
        lock(py, &RUNNING).push(process::id());
        let _running = Running(py);
        let mut call = Self { report, checked: Instant::now(), stop: None };
        match (py.detach(|| work(&mut call)), call.stop) {
            (Some(result), None) => result.map_err(exception),
            (_, stop) => Err(stop.unwrap_or_else(|| PySystemExit::new_err(()))),
        }
    }

    /// Runs a future, and drops it if the call is to stop.
    pub fn wait<T: Send>(
        py: Python<'_>,
        work: impl AsyncFnOnce() -> teralife::Result<T> + Send,
    ) -> PyResult<T> {
        Self::run(py, None, |call| {
            let mut future = std::pin::pin!(work());
            let waker = Waker::from(Arc::new(Unpark(thread::current())));
            loop {
                match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                    Poll::Ready(result) => return Some(result),
                    Poll::Pending if call.should_continue(0) => thread::park_timeout(INTERVAL),
                    Poll::Pending => return None,
                }
            }
        })
    }

    /// Checks for signals and reports `done` now and then. Returns whether the call may continue.
    pub fn should_continue(&mut self, done: u64) -> bool {
        if self.stop.is_none() && self.checked.elapsed() >= INTERVAL {
            let checked = Python::attach(|py| -> PyResult<()> {
                check(py)?;
                self.report.iter().try_for_each(|report| report.call1(py, (done,)).map(drop))
            });
            self.stop = checked.err();
            self.checked = Instant::now();
        }
        self.stop.is_none()
    }
}
