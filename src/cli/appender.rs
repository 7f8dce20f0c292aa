//! Adds rows to a file or a stream while a command runs.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    csv::Prefix,
    stream::{Stream, is_stream},
};
use crate::{Error, Result};

pub(super) struct Appender {
    path: PathBuf,
    out: BufWriter<Box<dyn Write>>,
    /// What `out` writes to, unless that is a stream.
    file: Option<Arc<File>>,
    /// Whether the command goes on without the rows if their reader stops, as `head` does.
    outlives_reader: bool,
}

fn open_after(path: &Path, length: u64) -> io::Result<File> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.set_len(length)?;
    file.seek(io::SeekFrom::End(0))?;
    Ok(file)
}

impl Appender {
    /// A file keeps its `prefix`, and the rest is cut off. If that leaves nothing, it gets the
    /// `heading`.
    pub fn open(path: &Path, prefix: Prefix, heading: &str, outlives_reader: bool) -> Result<Self> {
        let mut file = None;
        let out: Box<dyn Write> = if is_stream(path) {
            Box::new(Stream::new(path)?)
        } else {
            let opened =
                open_after(path, prefix.bytes).map_err(|error| Error::writing(path, error))?;
            Box::new(file.insert(Arc::new(opened)).clone())
        };
        let out = BufWriter::with_capacity(1 << 16, out);
        let mut appender = Self { path: path.to_owned(), out, file, outlives_reader };
        if !prefix.is_ended {
            appender.add_line(if prefix.bytes == 0 { heading } else { "" })?;
        }
        Ok(appender)
    }

    fn check(&mut self, written: io::Result<()>) -> Result<()> {
        match written.map_err(|error| Error::writing(&self.path, error)) {
            Err(error) if error.is_closed_pipe() && self.outlives_reader => {
                self.out = BufWriter::new(Box::new(io::sink()));
                Ok(())
            }
            other => other,
        }
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn add_line(&mut self, line: &str) -> Result<()> {
        // A row goes in whole, so that a full buffer never hands half of one to the system.
        let written = self.out.write_all(format!("{line}\n").as_bytes());
        self.check(written)
    }

    /// Hands the rows to the system.
    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.out.flush();
        self.check(flushed)
    }

    /// Hands the rows to the system, and waits until a file's rows are on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let synced = self.file.as_ref().map_or(Ok(()), |file| file.sync_data());
        synced.map_err(|error| Error::writing(&self.path, error))
    }
}
