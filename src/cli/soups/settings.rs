//! All that decides each soup's fate. The rows do not say, so it is kept in a hidden file beside them.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::rows::not_ours;
use crate::{
    Result,
    format::atomic::{AtomicFile, hidden_beside},
};

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Settings {
    pub size: String,
    pub rule: String,
    /// As text, which reads back to the last digit.
    pub density: String,
    pub seed: u64,
    pub limit: u64,
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, rule, density, seed, limit } = self;
        write!(
            f,
            "--size {size} --rule {rule} --soup {density} --seed {seed} --generations {limit}"
        )
    }
}

fn path_beside(rows: &Path) -> PathBuf {
    hidden_beside(rows, "teralife-settings")
}

impl Settings {
    pub fn keep_beside(&self, rows: &Path) -> Result<()> {
        let mut file = AtomicFile::create(&path_beside(rows), false)?;
        serde_json::to_writer(&mut file, self).map_err(std::io::Error::from)?;
        file.commit()
    }

    /// Fails if the `rows` are known to be from other settings. The limit may differ, but a higher
    /// one could fill an empty row.
    pub fn check(&self, rows: &Path, has_empty_rows: bool) -> Result<()> {
        let bytes = std::fs::read(path_beside(rows)).unwrap_or_default();
        let Ok(kept) = serde_json::from_slice::<Self>(&bytes) else { return Ok(()) };
        let is_raised = has_empty_rows && self.limit > kept.limit;
        if is_raised || kept != (Self { limit: kept.limit, ..self.clone() }) {
            return Err(not_ours(rows, &format!("it was made with {kept}")));
        }
        Ok(())
    }
}
