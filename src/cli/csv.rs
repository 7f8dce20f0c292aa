//! Reads back the lines of our own CSV files. No field of theirs holds a comma.

/// No line of ours is as long, even with 256 states.
pub(super) const LONGEST_LINE: u64 = 1 << 16;

/// The fields of a line, as we or a spreadsheet write it.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.trim_start_matches('\u{FEFF}').split(',').map(|field| field.trim().trim_matches('"'))
}
