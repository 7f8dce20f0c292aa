//! How a command ends: its JSON, its errors and its exit status.

use std::process::ExitCode;

use super::signals;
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

/// Prints the lines of a summary. They go to stderr if a file is being written to stdout.
pub(super) fn say_summary(lines: &[String], stdout_is_taken: bool) -> Result<()> {
    if stdout_is_taken {
        note!("{}", lines.join("\n"));
        return Ok(());
    }
    say!("{}", lines.join("\n"))
}

/// The exit status of a long command. Says what went wrong, apart from a reader that has left, or
/// else `when` a signal stopped it, if one did.
pub(super) fn final_status(mut failures: Vec<Error>, when: &str) -> ExitCode {
    failures.retain(|failure| !failure.is_closed_pipe());
    failures.dedup_by_key(|failure| failure.to_string());
    failures.iter().for_each(|failure| note!("error: {failure}"));
    if !failures.is_empty() {
        return ExitCode::FAILURE;
    }
    let Some(signal) = signals::received() else { return ExitCode::SUCCESS };
    note!("stopped by a signal {when}");
    (128 + signal).into()
}
