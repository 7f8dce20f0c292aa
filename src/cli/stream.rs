//! Writes to stdout, a pipe or a device, and can give up waiting for its reader.
//!
//! Opening or writing a pipe may block for ever, and a caught signal does not end the wait. So
//! another thread does both, and is left behind if it is stuck after a signal.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    time::Duration,
};

use super::signals::Signals;
use crate::{
    Error, Result,
    error::bail,
    format::atomic::{AtomicFile, place},
};

/// How long a reader has to take one piece, once a signal has come.
const PATIENCE: Duration = Duration::from_secs(2);
const PIECE: usize = 1 << 16;

pub(super) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn is_stdout(path: &Path) -> bool {
    is_dash(path) || place::descriptor(path) == Some(1)
}

pub(super) fn is_stream(path: &Path) -> bool {
    is_dash(path) || place::is_stream(path)
}

/// Fails if more than one of these arguments, as they were written, wants to print.
pub(super) fn check_one_printer(wishes: &[(&str, bool)]) -> Result<()> {
    let mut printers = wishes.iter().filter(|wish| wish.1).map(|wish| wish.0);
    if let (Some(first), Some(second)) = (printers.next(), printers.next()) {
        bail!(Argument, "{first} and {second} both want stdout: put a file in place of the -");
    }
    Ok(())
}

/// Starts writing to `path`, be it a stream or a file.
pub(super) fn create(path: &Path, gzip: bool, signals: &Signals) -> Result<AtomicFile> {
    if is_stream(path) {
        return Ok(AtomicFile::over_stream(path, Stream::new(path, signals)?, gzip));
    }
    AtomicFile::create(path, gzip)
}

pub(super) struct Stream {
    path: PathBuf,
    pieces: Sender<Vec<u8>>,
    /// One for each piece, until one fails.
    results: Receiver<io::Result<()>>,
    signals: Signals,
    /// Why nothing more can be written.
    failure: Option<io::Error>,
}

fn open(path: &Path) -> io::Result<Box<dyn Write>> {
    // Opened again, a file that these are redirected to would get a second position to write at.
    if is_stdout(path) {
        return Ok(Box::new(io::stdout()));
    }
    if place::descriptor(path) == Some(2) {
        return Ok(Box::new(io::stderr()));
    }
    Ok(Box::new(place::open_stream(path)?))
}

fn serve(
    path: &Path,
    pieces: Receiver<Vec<u8>>,
    results: &Sender<io::Result<()>>,
) -> io::Result<()> {
    let mut out = open(path)?;
    for piece in pieces {
        out.write_all(&piece)?;
        out.flush()?;
        _ = results.send(Ok(()));
    }
    Ok(())
}

impl Stream {
    pub fn new(path: &Path, signals: &Signals) -> Result<Self> {
        let (pieces, incoming) = channel();
        let (outgoing, results) = channel();
        let own_path = path.to_owned();
        let work = move || {
            let ended = serve(&own_path, incoming, &outgoing);
            _ = outgoing.send(ended);
        };
        std::thread::Builder::new().spawn(work).map_err(|error| Error::writing(path, error))?;
        Ok(Self { path: path.to_owned(), pieces, results, signals: signals.clone(), failure: None })
    }

    /// Waits until the latest piece is written. A reader that is given up counts as one that left.
    fn wait(&self) -> io::Result<()> {
        const GLANCE: Duration = Duration::from_millis(100);
        let mut waited = Duration::ZERO;
        while waited < PATIENCE {
            match self.results.recv_timeout(GLANCE) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if self.signals.received().is_some() => {
                    waited += GLANCE;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        // If it is stderr that is stuck, the warning would be too.
        if place::descriptor(&self.path) != Some(2) {
            note!("warning: nothing is reading {}, so it is left unfinished", self.path.display());
        }
        Err(io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        if self.failure.is_none() {
            // If the thread has ended, its last result says why.
            _ = self.pieces.send(piece.to_vec());
            self.failure = self.wait().err();
        }
        match &self.failure {
            Some(failure) => Err(io::Error::new(failure.kind(), failure.to_string())),
            None => Ok(piece.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
