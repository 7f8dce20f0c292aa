//! The census so far, kept in a hidden file beside the rows so that a run can carry on with it.
//!
//! It only saves time. Without it, or with one for other soups, the earlier soups are run again.

use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::{
    Fate, Result,
    cli::census::Totals,
    format::atomic::{AtomicFile, hidden_beside},
};

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Ledger {
    /// All that decides the census of each soup.
    settings: String,
    /// How many soups, from the first, are in the totals.
    pub soups: u64,
    pub totals: Totals,
}

fn path_beside(rows: &Path) -> PathBuf {
    hidden_beside(rows, "teralife-census")
}

impl Ledger {
    /// The one beside the file of `rows`, if it has these `settings` and at most `most` soups, or
    /// else a new one.
    pub fn open(rows: Option<&Path>, settings: &Settings, most: u64) -> Self {
        let settings = format!("{} {settings}", env!("CARGO_PKG_VERSION"));
        let bytes = rows.and_then(|rows| std::fs::read(path_beside(rows)).ok());
        let kept: Option<Self> = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let suitable = kept.filter(|kept| kept.settings == settings && kept.soups <= most);
        suitable.unwrap_or(Self { settings, soups: 0, totals: Totals::default() })
    }

    pub fn add(&mut self, fate: Fate) {
        self.soups += 1;
        self.totals.add_soup(fate);
    }

    pub fn keep_beside(&self, rows: &Path) -> Result<()> {
        let mut file = AtomicFile::create(&path_beside(rows), false)?;
        serde_json::to_writer(&mut file, self).map_err(std::io::Error::from)?;
        file.commit()
    }
}
