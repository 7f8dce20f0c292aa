//! How a command ends: its JSON, its errors and its exit status.

use std::process::ExitCode;

use crate::{Error, ErrorKind, Result};

/// The exit status of a command. Says what went wrong, if anything did.
pub(super) fn status_of(result: Result<ExitCode>) -> ExitCode {
    match result {
        Ok(status) => status,
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error}");
            ExitCode::from(if error.kind() == ErrorKind::Argument { 2 } else { 1 })
        }
    }
}

pub(super) fn say_json(json: &impl serde::Serialize) -> Result<()> {
    say!("{}", serde_json::to_string(json).map_err(std::io::Error::from)?)
}

/// Says what went wrong, apart from a reader that has left. Returns whether anything did.
pub(super) fn report_failures(mut failures: Vec<Error>) -> bool {
    failures.retain(|failure| !failure.is_closed_pipe());
    failures.dedup_by_key(|failure| failure.to_string());
    failures.iter().for_each(|failure| note!("error: {failure}"));
    !failures.is_empty()
}
