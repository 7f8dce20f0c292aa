//! Replaces a file whole or not at all, and durably: a crash or a full disk leaves the old one.
//! A file that someone has locked is replaced only by them.

pub mod aside;
mod lock;
pub mod place;

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use flate2::{Compression, write::GzEncoder};
pub use lock::Lock;
use place::{folder_of, followed};
use tempfile::{Builder, TempPath};

use crate::{Error, Result};

const SUFFIX: &str = ".teralife-part";

type Out = Box<dyn Write + Send>;

enum Sink {
    Plain(BufWriter<Out>),
    Gzip(Box<GzEncoder<Out>>),
}

/// A temporary file, and the one that it will replace.
struct Replacement {
    file: Arc<File>,
    temporary: TempPath,
    target: PathBuf,
    /// Whether this process holds the target's lock. If it does not, no other may hold it either.
    holds_lock: bool,
}

/// A file being written. Dropped before [`Self::commit`], it leaves no trace.
pub struct AtomicFile {
    /// The path as the user gave it, for messages.
    path: PathBuf,
    sink: Sink,
    /// It is `None` for a stream, which is written directly.
    replacement: Option<Replacement>,
}

/// The start of the names of the hidden files beside `target`. It is short enough for an ending.
fn hidden_prefix(target: &Path) -> String {
    const LONGEST: usize = 48;
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    if name.chars().count() <= LONGEST {
        return format!(".{name}.");
    }
    let start: String = name.chars().take(LONGEST).collect();
    format!(".{start}.{:08x}.", crc32fast::hash(name.as_bytes()))
}

/// The hidden file with this `ending` that belongs to `name`.
pub fn hidden_beside(name: &Path, ending: &str) -> PathBuf {
    let target = followed(name);
    folder_of(&target).join(format!("{}{ending}", hidden_prefix(&target)))
}

/// Removes the temporary files that killed runs have left. Those still in use are locked.
fn remove_stale_files(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_ours = name.as_encoded_bytes().starts_with(prefix.as_bytes())
            && name.as_encoded_bytes().ends_with(SUFFIX.as_bytes());
        // NFS gives only a shared lock on a file that is open for reading.
        if is_ours && File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

impl Replacement {
    fn begin(path: &Path, holds_lock: bool) -> io::Result<Self> {
        if !holds_lock {
            lock::check_free(path)?;
        }
        let permissions = match File::options().write(true).open(path) {
            Ok(old) => Some(old.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = followed(path);
        let (folder, prefix) = (folder_of(&target), hidden_prefix(&target));
        remove_stale_files(folder, &prefix);
        // Unlike a private temporary file, this gets the usual permissions.
        let create = |path: &Path| File::create_new(path);
        let created = Builder::new().prefix(&prefix).suffix(SUFFIX).make_in(folder, create);
        let (file, temporary) = created.map_err(without_path)?.into_parts();
        _ = file.try_lock();
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file: Arc::new(file), temporary, target, holds_lock })
    }

    fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        if !self.holds_lock {
            lock::check_free(&self.target)?;
        }
        // On Windows this can replace a file that is open, which `TempPath::persist` cannot.
        fs::rename(&self.temporary, &self.target)?;
        self.temporary.disable_cleanup(true);
        // On Windows, the lock on the temporary file would now keep readers out.
        _ = self.file.unlock();
        place::sync_folder_of(&self.target);
        Ok(())
    }
}

impl AtomicFile {
    pub fn create(path: &Path, gzip: bool) -> Result<Self> {
        if place::is_stream(path) {
            let stream = place::open_stream(path).map_err(|error| Error::writing(path, error))?;
            return Ok(Self::over_stream(path, stream, gzip));
        }
        Self::replacing(path, gzip, false)
    }

    /// Replaces the file that `lock` is for.
    pub fn create_locked(lock: &Lock, gzip: bool) -> Result<Self> {
        Self::replacing(&lock.name, gzip, true)
    }

    /// Writes straight to `stream`, which `path` names.
    pub fn over_stream(path: &Path, stream: impl Write + Send + 'static, gzip: bool) -> Self {
        let out: Out = Box::new(stream);
        let sink = match gzip {
            true => Sink::Gzip(Box::new(GzEncoder::new(out, Compression::new(3)))),
            false => Sink::Plain(BufWriter::new(out)),
        };
        Self { path: path.to_owned(), sink, replacement: None }
    }

    fn replacing(path: &Path, gzip: bool, holds_lock: bool) -> Result<Self> {
        let replacement =
            Replacement::begin(path, holds_lock).map_err(|error| Error::writing(path, error))?;
        let file = Self::over_stream(path, replacement.file.clone(), gzip);
        Ok(Self { replacement: Some(replacement), ..file })
    }

    /// Fails if `path` could not be written, without touching it.
    pub fn check(path: &Path) -> Result<()> {
        if !place::is_stream(path) {
            return Self::create(path, false).map(drop);
        }
        // Opening a pipe would wait for its reader, and closing it would end the reading.
        fs::metadata(path).map(drop).map_err(|error| Error::writing(path, error))
    }

    pub fn commit(self) -> Result<()> {
        let commit = || {
            match self.sink {
                Sink::Plain(mut writer) => writer.flush()?,
                Sink::Gzip(encoder) => encoder.finish()?.flush()?,
            }
            self.replacement.map_or(Ok(()), Replacement::commit)
        };
        commit().map_err(|error| Error::writing(&self.path, error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.sink {
            Sink::Plain(writer) => writer.write(bytes),
            Sink::Gzip(encoder) => encoder.write(bytes),
        };
        written.map_err(|error| io::Error::new(error.kind(), Error::writing(&self.path, error)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Keeps only the cause of an error, since the name of the temporary file would confuse.
fn without_path(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    }
}
