//! The limit under which a file's empty rows were found, kept in a hidden file beside it.
//!
//! An empty row does not say how long its soup was run, and under a higher limit it may be wrong.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::rows::not_ours;
use crate::{
    Result,
    format::atomic::{AtomicFile, hidden_beside},
};

fn path_beside(rows: &Path) -> PathBuf {
    hidden_beside(rows, "teralife-limit")
}

/// Call it before a run adds its first empty row.
pub(super) fn keep(rows: &Path, limit: u64) -> Result<()> {
    let mut file = AtomicFile::create(&path_beside(rows), false)?;
    write!(file, "{limit}")?;
    file.commit()
}

/// Fails if the empty `rows` are known to be from a lower limit.
pub(super) fn check(rows: &Path, limit: u64) -> Result<()> {
    let text = std::fs::read_to_string(path_beside(rows)).unwrap_or_default();
    match text.parse::<u64>() {
        Ok(kept) if kept < limit => {
            Err(not_ours(rows, &format!("its empty rows are from a limit of --generations {kept}")))
        }
        _ => Ok(()),
    }
}
