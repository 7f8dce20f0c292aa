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

use super::signals;
use crate::{Error, Result, error::bail, format::atomic::place};

/// How long a reader has to take one piece, once a signal has come.
const READER_TIMEOUT: Duration = Duration::from_secs(2);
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

/// Fails if more than one option wants stdout: `--json`, or one of the `options` that name files.
pub(super) fn check_one_printer(json: bool, options: &[(&str, &[PathBuf])]) -> Result<()> {
    let dashes = options.iter().filter(|(_, paths)| paths.iter().any(|path| is_dash(path)));
    let json = json.then(|| "--json".to_owned());
    let mut printers = json.into_iter().chain(dashes.map(|(flag, _)| format!("{flag} -")));
    if let (Some(first), Some(second)) = (printers.next(), printers.next()) {
        bail!(Argument, "{first} and {second} both want stdout: put a file in place of the -");
    }
    Ok(())
}

pub(super) struct Stream {
    path: PathBuf,
    pieces: Sender<Vec<u8>>,
    /// The result of writing each piece, until one fails.
    results: Receiver<io::Result<()>>,
    /// Why nothing more can be written.
    failure: Option<io::Error>,
}

fn open(path: &Path) -> io::Result<Box<dyn Write>> {
    // If stdout or stderr is redirected to a file, opening that again would write over its lines.
    if is_stdout(path) {
        return Ok(Box::new(io::stdout()));
    }
    if place::descriptor(path) == Some(2) {
        return Ok(Box::new(io::stderr()));
    }
    Ok(Box::new(place::open_stream(path)?))
}

impl Stream {
    pub fn new(path: &Path) -> Result<Self> {
        let (pieces, incoming) = channel::<Vec<u8>>();
        let (outgoing, results) = channel();
        let own_path = path.to_owned();
        let work = move || {
            let ended = open(&own_path).and_then(|mut out| {
                for piece in incoming {
                    out.write_all(&piece)?;
                    out.flush()?;
                    _ = outgoing.send(Ok(()));
                }
                Ok(())
            });
            _ = outgoing.send(ended);
        };
        std::thread::Builder::new().spawn(work).map_err(|error| Error::writing(path, error))?;
        Ok(Self { path: path.to_owned(), pieces, results, failure: None })
    }

    /// Waits until the latest piece is written. A reader that times out counts as one that left.
    fn wait(&self) -> io::Result<()> {
        const POLL_INTERVAL: Duration = Duration::from_millis(100);
        let mut waited = Duration::ZERO;
        while waited < READER_TIMEOUT {
            match self.results.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if signals::received().is_some() => {
                    waited += POLL_INTERVAL;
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
