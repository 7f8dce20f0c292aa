//! Writes a world as RLE in memory, up to a limit.

use std::io::{self, Write};

use crate::{ErrorKind, Format, Result, Universe, progress::Progress};

struct LimitedWriter {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for LimitedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns `None` if the text would be longer than `limit` bytes.
pub(super) async fn to_rle(
    universe: &mut Universe,
    limit: usize,
    progress: &Progress,
) -> Result<Option<String>> {
    let mut writer = LimitedWriter { bytes: Vec::new(), limit };
    match universe.encode(Format::Rle, &mut writer, progress).await {
        Err(error) if error.kind() == ErrorKind::Io => Ok(None),
        written => written.map(|()| Some(String::from_utf8_lossy(&writer.bytes).into_owned())),
    }
}
