//! What a path leads to: through links, to a file that may not exist yet, or to a stream.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

/// `path`, and then where each symbolic link leads.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40)
}

/// Where a symbolic link leads, even if nothing is there yet.
pub(super) fn followed(path: &Path) -> PathBuf {
    links(path).last().unwrap_or_default()
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The canonical form of a path, even if nothing is there yet.
fn resolved(path: &Path) -> PathBuf {
    if let Ok(existing) = path.canonicalize() {
        return existing;
    }
    let target = followed(path);
    match (folder_of(&target).canonicalize(), target.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => target,
    }
}

/// Whether replacing one file would replace the other.
pub fn is_same_name(a: &Path, b: &Path) -> bool {
    resolved(a) == resolved(b)
}

/// Whether writing into one file would change the other, as it would through a hard link.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe would wait.
    let are_files = a.is_file() && b.is_file();
    is_same_name(a, b) || are_files && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The descriptor of this process that `path` names, as `/dev/stdout` names 1.
pub fn descriptor(path: &Path) -> Option<u32> {
    let is_descriptor = |link: &PathBuf| {
        let mut folders = ["/dev/fd", "/proc/self/fd"].into_iter();
        cfg!(unix) && folders.any(|folder| is_same_name(folder_of(link), folder.as_ref()))
    };
    links(path).find(is_descriptor)?.file_name()?.to_str()?.parse().ok()
}

/// Whether `path` can only be added to: a pipe, a device, or whatever the shell has opened for us.
pub fn is_stream(path: &Path) -> bool {
    let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    is_special || descriptor(path).is_some()
}

/// Opens a stream. A pipe makes this wait for its reader.
pub fn open_stream(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// Makes a renaming beside `path` durable. Not every system can, and the file is there either way.
pub(super) fn sync_folder_of(path: &Path) {
    _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}
