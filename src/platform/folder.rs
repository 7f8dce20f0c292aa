//! Keeps the desktop's recent drawings in a folder, as RLE files that are named by their keys.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use crate::{Error, Result, app::Store};

pub(super) struct Folder(PathBuf);

impl Folder {
    /// `None` if the user has no home.
    pub fn of_user() -> Option<Self> {
        Some(Self(dirs::data_local_dir()?.join("teralife").join("drawings")))
    }

    fn path(&self, key: u64) -> PathBuf {
        self.0.join(format!("{key}.rle"))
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
        match fs::read_dir(&self.0) {
            Ok(files) => Ok(files.flatten().filter_map(|file| self.listing(&file)).collect()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::file("read", &self.0, error)),
        }
    }

    fn read(&self, key: u64) -> Result<Vec<u8>> {
        let path = self.path(key);
        fs::read(&path).map_err(|error| Error::file("read", &path, error))
    }

    /// It follows every stroke, so it does not wait for the disk.
    fn write(&self, key: u64, rle: &str) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.0)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(rle.as_bytes())?;
            file.persist(self.path(key))?;
            Ok(())
        };
        write().map_err(|error: io::Error| Error::file("write", &self.0, error))
    }

    fn remove(&self, key: u64) -> Result<()> {
        let path = self.path(key);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::file("remove", &path, error))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drawings_come_and_go_and_other_files_are_not_listed() {
        let home = tempfile::tempdir().unwrap();
        let folder = Folder(home.path().join("new").join("drawings"));
        assert_eq!(folder.list().unwrap(), []);
        folder.write(7, "3o!").unwrap();
        for name in ["mine.rle", "8.txt", "009.rle"] {
            fs::write(folder.0.join(name), "o!").unwrap();
        }
        assert_eq!(folder.list().unwrap(), [(7, 3)]);
        assert_eq!(folder.read(7).unwrap(), b"3o!");
        folder.remove(7).unwrap();
        folder.remove(7).unwrap();
        assert_eq!(folder.list().unwrap(), []);

        let blocked = Folder(folder.0.join("mine.rle"));
        assert!(blocked.write(7, "3o!").unwrap_err().to_string().contains("mine.rle"));
    }
}
