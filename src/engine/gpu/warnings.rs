//! What the user must hear from an engine although no call has failed: that a driver is at fault.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones share their warnings, and give each only once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    /// All that have been given, the oldest first.
    pub fn given(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logs `text`, and keeps it for the app to show.
    pub fn give(&self, text: String) {
        let mut given = self.given();
        if !given.contains(&text) {
            log::error!("{text}");
            given.push(text);
        }
    }
}
