//! Run-length encoding, with Golly's extensions for position, generation and more states.

mod header;
mod read;
mod write;

pub(super) use header::is_header;
pub(super) use read::RleReader;
pub(super) use write::RleEncoder;
pub(crate) use write::fragment;

/// Whether a byte can stand among the cells.
pub(super) fn is_cell_byte(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'b' | b'o'..=b'z' | b'A'..=b'X' | b'.' | b'$' | b' ' | b'\t')
}
