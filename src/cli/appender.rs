//! Adds rows to a file or a stream while a command runs.

use std::{
    fmt,
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    signals::Signals,
    stream::{Stream, is_stream},
};
use crate::{Error, Result};

pub(super) struct Appender {
    path: PathBuf,
    out: BufWriter<Box<dyn Write>>,
    /// What `out` writes to, unless that is a stream.
    file: Option<Arc<File>>,
}

fn open_after(path: &Path, length: u64) -> io::Result<File> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.set_len(length)?;
    file.seek(io::SeekFrom::End(0))?;
    Ok(file)
}

impl Appender {
    /// A file keeps its first `length` bytes, and the rest is cut off.
    pub fn open(path: &Path, length: u64, signals: &Signals) -> Result<Self> {
        let mut file = None;
        let out: Box<dyn Write> = if is_stream(path) {
            Box::new(Stream::new(path, signals)?)
        } else {
            let opened = open_after(path, length).map_err(|error| Error::writing(path, error))?;
            Box::new(file.insert(Arc::new(opened)).clone())
        };
        Ok(Self { path: path.to_owned(), out: BufWriter::with_capacity(1 << 16, out), file })
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    /// What `write!` and `writeln!` call.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<()> {
        // A row goes in whole, so that a full buffer never hands half of one to the system.
        let written = self.out.write_all(text.to_string().as_bytes());
        written.map_err(|error| Error::writing(&self.path, error))
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(|error| Error::writing(&self.path, error))
    }

    /// The same, and waits until a file's rows are on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let synced = self.file.as_ref().map_or(Ok(()), |file| file.sync_data());
        synced.map_err(|error| Error::writing(&self.path, error))
    }
}
