//! Tells what kind of file a command is about to write over.

use std::{fs, path::Path};

use crate::{
    cli::{csv, stream::is_stream},
    format::{
        Source,
        snapshot::{self, Summary},
    },
};

/// What is found at a path.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli) enum Existing {
    /// There is no file, or an empty one, or a stream.
    Nothing,
    Snapshot(Summary),
    /// A damaged snapshot, or one from a later release.
    UnreadableSnapshot,
    Statistics {
        last_generation: Option<u64>,
    },
    SoupRows,
    Census,
    Other,
}

impl Existing {
    pub fn at(path: &Path) -> Self {
        let has_bytes = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0);
        if !has_bytes || is_stream(path) {
            Self::Nothing
        } else if let Some(source) = Source::file(path).ok().filter(snapshot::is_snapshot) {
            snapshot::summary(&source).map_or(Self::UnreadableSnapshot, Self::Snapshot)
        } else if csv::starts_with(path, csv::STATISTICS_COLUMNS) {
            let last_generation = csv::last_line(path).and_then(|line| line.whole_number(0).ok());
            Self::Statistics { last_generation }
        } else if csv::starts_with(path, csv::SOUP_COLUMNS) {
            Self::SoupRows
        } else if csv::starts_with(path, csv::CENSUS_COLUMNS) {
            Self::Census
        } else {
            Self::Other
        }
    }
}
