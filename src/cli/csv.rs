//! Reads back the lines of our own CSV files. No field of theirs holds a comma.

use std::{fs::File, io::Read, path::Path};

/// Of the file that `soups` writes.
pub(super) const SOUP_COLUMNS: &str = "seed,transient,period,population";

/// No line of ours is as long, even with 256 states.
pub(super) const LONGEST_LINE: u64 = 1 << 16;

/// The fields of a line, as we or a spreadsheet write it.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.trim_start_matches('\u{FEFF}').split(',').map(|field| field.trim().trim_matches('"'))
}

/// Whether the heading of the file at `path` starts with these `columns`.
pub(super) fn starts_with(path: &Path, columns: &str) -> bool {
    let mut start = Vec::new();
    _ = File::open(path).and_then(|file| file.take(100).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let first_line = start.lines().next().unwrap_or_default();
    fields(first_line).take(fields(columns).count()).eq(fields(columns))
}
