//! Keeps other processes from writing to a name.
//!
//! The lock is on a hidden file beside it. One on the file itself would be lost each time that the
//! file is replaced, and on Windows would keep readers out. The system ends the lock with the
//! process, so a hidden file that a crash has left behind stops no one.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;

use super::hidden_beside;

/// The sole right to write to a name, until it is dropped.
pub struct Lock {
    /// The name as the user gave it.
    pub name: PathBuf,
    hidden: PathBuf,
    _handle: Handle,
}

fn hidden_file(name: &Path) -> PathBuf {
    hidden_beside(name, "teralife-lock")
}

fn in_use() -> io::Error {
    let why = "another run is using it: stop that one, or choose another name";
    io::Error::new(io::ErrorKind::ResourceBusy, why)
}

/// Fails if `name` is locked.
pub(super) fn check_free(name: &Path) -> io::Result<()> {
    let Ok(file) = File::open(hidden_file(name)) else { return Ok(()) };
    match file.try_lock_shared() {
        Err(TryLockError::WouldBlock) => Err(in_use()),
        _ => Ok(()),
    }
}

impl Lock {
    /// Takes the lock. The error is of the kind `ResourceBusy` if another process has it.
    pub fn try_take(name: &Path) -> io::Result<Self> {
        const ATTEMPTS: usize = 10;
        let hidden = hidden_file(name);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        for _ in 0..ATTEMPTS {
            let file = options.open(&hidden)?;
            let is_locked = match file.try_lock() {
                Ok(()) => true,
                Err(TryLockError::WouldBlock) => break,
                // Lustre and NFS may be mounted without locks, and runs must still work there.
                Err(TryLockError::Error(error)) => {
                    let name = name.display();
                    log::warn!("cannot lock {name} ({error}): start no second run on it");
                    false
                }
            };
            // The last holder may have removed the file after it was opened here.
            let handle = Handle::from_file(file)?;
            if !is_locked || Handle::from_path(&hidden).is_ok_and(|present| present == handle) {
                return Ok(Self { name: name.to_owned(), hidden, _handle: handle });
            }
        }
        Err(in_use())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.hidden);
    }
}
