//! Keeps the desktop's recent drawings in a folder, as RLE files that are named by their keys.
//! The settings are in a file beside that folder.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use crate::{Error, Result, app::Store};

pub(super) struct Folder {
    path: PathBuf,
    /// This window's current drawing. The shared lock keeps other windows from removing it.
    locked_file: Mutex<Option<fs::File>>,
}

impl Folder {
    fn new(path: PathBuf) -> Self {
        Self { path, locked_file: Mutex::default() }
    }

    /// Returns `None` if the user has no home folder.
    pub fn of_user() -> Option<Self> {
        Some(Self::new(dirs::data_local_dir()?.join("teralife").join("drawings")))
    }

    fn path(&self, key: u64) -> PathBuf {
        self.path.join(format!("{key}.rle"))
    }

    fn settings_path(&self) -> PathBuf {
        self.path.with_file_name("settings.json")
    }

    /// Replaces a file whole. This runs after every stroke, so it does not wait for the disk.
    fn replace(&self, path: &Path, text: &str) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.path)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            file.write_all(text.as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        write().map_err(|error: io::Error| Error::file("write", &self.path, error))
    }

    /// The key and length of a file, if it is one of ours.
    fn listing(&self, file: &fs::DirEntry) -> Option<(u64, u64)> {
        let key = file.path().file_stem()?.to_str()?.parse().ok()?;
        let metadata = file.metadata().ok()?;
        (metadata.is_file() && file.path() == self.path(key)).then_some((key, metadata.len()))
    }
}

impl Store for Folder {
    fn list(&self) -> Result<Vec<(u64, u64)>> {
        match fs::read_dir(&self.path) {
            Ok(files) => Ok(files.flatten().filter_map(|file| self.listing(&file)).collect()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::file("read", &self.path, error)),
        }
    }

    fn read(&self, key: u64) -> Result<Vec<u8>> {
        let path = self.path(key);
        fs::read(&path).map_err(|error| Error::file("read", &path, error))
    }

    fn write(&self, key: u64, rle: &str) -> Result<()> {
        self.replace(&self.path(key), rle)
    }

    fn read_settings(&self) -> Option<String> {
        fs::read_to_string(self.settings_path()).ok()
    }

    fn write_settings(&self, text: &str) {
        if let Err(error) = self.replace(&self.settings_path(), text) {
            log::info!("the settings are not remembered: {error}");
        }
    }

    fn remove(&self, key: u64) -> Result<()> {
        let path = self.path(key);
        let is_held = fs::File::open(&path)
            .is_ok_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)));
        if is_held {
            return Ok(());
        }
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::file("remove", &path, error))
            }
            _ => Ok(()),
        }
    }

    fn hold(&self, key: u64, _: &str) {
        let file = fs::File::open(self.path(key)).ok();
        let locked = file.filter(|file| file.try_lock_shared().is_ok());
        *self.locked_file.lock().unwrap_or_else(PoisonError::into_inner) = locked;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drawings_come_and_go_and_other_files_are_not_listed() {
        let home = tempfile::tempdir().unwrap();
        let folder = Folder::new(home.path().join("new").join("drawings"));
        assert_eq!(folder.list().unwrap(), []);
        folder.write(7, "3o!").unwrap();
        for name in ["mine.rle", "8.txt", "009.rle"] {
            fs::write(folder.path.join(name), "o!").unwrap();
        }
        assert_eq!(folder.list().unwrap(), [(7, 3)]);
        assert_eq!(folder.read(7).unwrap(), b"3o!");
        folder.remove(7).unwrap();
        folder.remove(7).unwrap();
        assert_eq!(folder.list().unwrap(), []);

        let blocked = Folder::new(folder.path.join("mine.rle"));
        assert!(blocked.write(7, "3o!").unwrap_err().to_string().contains("mine.rle"));
    }

    #[test]
    fn a_drawing_stays_while_another_window_holds_it() {
        let home = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| Folder::new(home.path().to_owned()));
        for key in [7, 8] {
            first.write(key, "3o!").unwrap();
            first.hold(key, "3o!");
        }
        for key in [7, 8] {
            second.remove(key).unwrap();
        }
        assert_eq!(second.list().unwrap(), [(8, 3)]);
        assert_eq!(second.read(8).unwrap(), b"3o!");
        drop(first);
        second.remove(8).unwrap();
        assert_eq!(second.list().unwrap(), []);
    }
}
