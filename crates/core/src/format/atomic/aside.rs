//! Keeps a file that must not be replaced under another name, such as `soup.52000.tlife`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{AtomicFile, lock, place};
use crate::{
    Error, Result,
    format::{Source, snapshot},
};

/// Turns `soup.tlife` into `soup.LABEL.tlife`. For a link, it names the file that the link leads to.
pub fn labelled(path: &Path, label: &str) -> PathBuf {
    let target = place::followed(path);
    let mut name = target.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{label}"));
    if let Some(extension) = target.extension() {
        name.push(".");
        name.push(extension);
    }
    target.with_file_name(name)
}

/// The first label that gives each of `paths` a name that is neither in use nor `reserved`. It is
/// the generation that their run has `reached`, if that is known.
pub fn free_label(paths: &[&Path], reached: Option<u64>, reserved: &[PathBuf]) -> String {
    let is_taken = |path: PathBuf| {
        path.symlink_metadata().is_ok()
            || reserved.iter().any(|other| place::is_same_name(other, &path))
    };
    let plain = reached.map_or("old".to_owned(), |generation| generation.to_string());
    let mut label = plain.clone();
    let mut number = 1;
    while paths.iter().any(|path| is_taken(labelled(path, &label))) {
        number += 1;
        label = format!("{plain}-{number}");
    }
    label
}

/// Gives the file at `path` its labelled name, and returns a sentence that tells the user so.
pub fn rename(path: &Path, label: &str, reached: Option<u64>) -> Result<String> {
    let aside = labelled(path, label);
    fs::rename(place::followed(path), &aside)
        .map_err(|error| Error::file("rename", path, error))?;
    place::sync_folder_of(&aside);
    let origin = match reached {
        Some(reached) => format!("is from a run that reached generation {reached}"),
        None => "is not from this run".to_owned(),
    };
    Ok(format!("{} {origin}, and is kept as {}", path.display(), aside.display()))
}

impl AtomicFile {
    /// Renames the file that this one is to replace, if that is a run's checkpoint, or a snapshot
    /// that cannot be read and so may be one. Returns a sentence that tells the user so.
    pub fn keep_checkpoint(&self) -> Result<Option<String>> {
        let path = self.path.as_path();
        let source = self.replacement.as_ref().and_then(|_| Source::file(path).ok());
        let reached = match source.filter(snapshot::is_snapshot).as_ref().map(snapshot::summary) {
            Some(Ok(found)) if found.provenance.is_checkpoint => Some(found.generation),
            Some(Err(_)) => None,
            _ => return Ok(None),
        };
        // Its run may have started since this file was begun.
        lock::check_free(path).map_err(|error| Error::writing(path, error))?;
        rename(path, &free_label(&[path], reached, &[]), reached).map(Some)
    }
}
