//! Keeps the first error of a device. Nothing that the device computes after it can be trusted.

use std::{
    fmt,
    sync::{Arc, OnceLock},
    task::Waker,
};

use crate::{Error, ErrorKind, Result};

/// Clones share the error, so that wgpu's callbacks can raise it.
#[derive(Clone, Default)]
pub(super) struct Fault {
    error: Arc<OnceLock<Error>>,
    /// This is woken when the error is raised.
    pub watcher: Arc<OnceLock<Waker>>,
}

impl Fault {
    pub fn raise(&self, cause: impl fmt::Display) -> Error {
        let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!(
            "the GPU device failed ({cause}): try again, or use another adapter or the CPU engine"
        );
        let error = self.error.get_or_init(|| Error::new(ErrorKind::Device, message)).clone();
        self.watcher.get().into_iter().for_each(Waker::wake_by_ref);
        error
    }

    pub fn check(&self) -> Result<()> {
        self.error.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}
