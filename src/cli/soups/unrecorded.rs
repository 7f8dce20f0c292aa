//! Continues rows that no record covers: those of release 0.1.0, and copies without hidden files.

use std::path::Path;

use super::rows::{Row, not_ours};
use crate::{
    Options, Result, Size, Soups,
    cli::files::record::{RowsDigest, SoupsRecord, read_hidden},
};

/// Makes a record from the two hidden files that release 0.1.0 wrote beside the rows.
pub(super) fn old_record(path: &Path) -> Option<SoupsRecord> {
    Some(SoupsRecord {
        settings: read_hidden(path, "teralife-settings")?,
        committed: RowsDigest::default(),
        census: read_hidden(path, "teralife-census"),
    })
}

/// A few of a file's rows: the first ones, some empty ones, which show a raised limit, and the last.
pub(super) struct Sample {
    /// How many rows of the first two kinds are taken.
    each: usize,
    rows: Vec<Row>,
    last: Option<Row>,
}

impl Sample {
    pub fn new(size: Size) -> Self {
        // Tiny soups may agree by chance, and large ones take long.
        let each = ((1 << 20) / size.cells()).clamp(1, 64) as usize;
        Self { each, rows: Vec::new(), last: None }
    }

    pub fn consider(&mut self, row: Row) {
        let wanted = if row.cycle.is_none() { 2 * self.each } else { self.each };
        if self.rows.len() < wanted {
            self.rows.push(row);
        } else {
            self.last = Some(row);
        }
    }

    /// Runs the sample's soups again, and fails if one ends otherwise than its row says.
    pub fn check(self, path: &Path, soups: Soups, options: &Options) -> Result<()> {
        let rows: Vec<Row> = self.rows.into_iter().chain(self.last).collect();
        let seeds = Box::new(rows.clone().into_iter().map(|row| row.seed));
        let fates = soups.census(false).run_seeds(seeds, rows.len() as u64, options)?;
        for (Row { seed, cycle }, fate) in rows.into_iter().zip(fates) {
            if fate?.cycle != cycle {
                let why =
                    format!("its row for seed {seed} is from another size, density, rule or limit");
                return Err(not_ours(path, &why));
            }
        }
        Ok(())
    }
}
