//! Remembers which kernel was fastest.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use super::Kernel;

/// Clones share their choices.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    /// Where choices outlive the process. A page has no such place.
    folder: Option<PathBuf>,
    known: Arc<Mutex<BTreeMap<String, Kernel>>>,
}

impl Default for Cache {
    /// The user's own.
    fn default() -> Self {
        static USERS: LazyLock<Cache> = LazyLock::new(|| Cache::new(users_folder()));
        USERS.clone()
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn users_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("TERALIFE_CACHE").map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("teralife")))
}

#[cfg(target_arch = "wasm32")]
fn users_folder() -> Option<PathBuf> {
    None
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, known: Arc::default() }
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        let name = format!("kernel-{:08x}", crc32fast::hash(key.as_bytes()));
        Some(self.folder.as_ref()?.join(name))
    }

    /// A file holds the key, then the kernel's name. Anything else is ignored.
    pub(super) fn get(&self, key: &str) -> Option<Kernel> {
        if let Some(&kernel) = self.known.lock().unwrap_or_else(PoisonError::into_inner).get(key) {
            return Some(kernel);
        }
        let text = fs::read_to_string(self.path(key)?).ok()?;
        text.strip_prefix(key)?.trim().parse().ok()
    }

    pub(super) fn set(&self, key: &str, kernel: Kernel) {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), kernel);
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else { return };
        let text = format!("{key}\n{kernel}\n");
        if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)) {
            log::info!("cannot keep the choice of kernel in {}: {error}", path.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_outlives_its_cache_unless_it_is_damaged_or_foreign() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = || Cache::new(Some(folder.path().join("new")));
        let kernel = "stack16-fused".parse().unwrap();
        fresh().set("key", kernel);
        assert_eq!((fresh().get("key"), fresh().get("other")), (Some(kernel), None));
        for text in
            ["", "key\nstack16-fus", "other\nstack16-fused\n", "key2\nstack16-fused", "\0\0"]
        {
            fs::write(fresh().path("key").unwrap(), text).unwrap();
            assert_eq!(fresh().get("key"), None, "{text:?}");
        }
    }
}
