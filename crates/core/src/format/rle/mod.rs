//! Run-length encoding, with Golly's extensions for position, generation and more states.

mod header;
mod plain;
mod read;
mod runs;
mod write;

pub(super) use header::{is_header, read_extension};
pub(super) use read::RleReader;
pub(super) use write::RleEncoder;
pub use write::fragment;

/// Whether a byte can stand among the cells.
pub(super) fn is_cell_byte(byte: u8) -> bool {
    is_live_letter(byte) || matches!(byte, b'0'..=b'9' | b'b' | b'.' | b'$' | b' ' | b'\t')
}

pub(super) fn is_live_letter(byte: u8) -> bool {
    matches!(byte, b'o'..=b'z' | b'A'..=b'X')
}

/// What stands before a line's `!`, if all of that could be cells, quoted or escaped.
pub(super) fn cells_of(line: &str) -> Option<&str> {
    let cells = line.split('!').next().unwrap_or(line);
    cells.bytes().all(|byte| is_cell_byte(byte) || b">\\".contains(&byte)).then_some(cells)
}

/// Whether a line is cells that nobody would write as words, as `3o!` is and `NEW GUN!` is not.
pub(super) fn is_surely_cells(line: &str) -> bool {
    let Some(cells) = cells_of(line) else { return false };
    let is_two_state = cells.bytes().all(|byte| byte == b'o' || !is_live_letter(byte));
    cells.bytes().any(is_live_letter) && (cells.contains('$') || is_two_state && cells != line)
}
