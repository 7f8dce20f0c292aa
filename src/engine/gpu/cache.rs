//! Caches what has been found out about a driver: which kernels are correct, and how fast they are.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs,
    path::PathBuf,
    str::FromStr,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use super::{Gpu, shader};

/// The most files for one topic. Keys are hashed to files, so a million rules cannot fill a disk.
const FILES: u32 = 4096;

/// Clones share their entries.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    /// The folder that keeps the entries between runs. A page has none, because a browser does not
    /// tell when the driver has changed.
    folder: Option<PathBuf>,
    known: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Default for Cache {
    /// Returns the cache in the user's cache folder.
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

/// Identifies this build's shaders and the operating system. The system matters because Metal's
/// driver is a part of it, and has no version of its own.
static SOFTWARE: LazyLock<String> = LazyLock::new(|| {
    #[cfg(not(target_arch = "wasm32"))]
    let system = sysinfo::System::kernel_version().unwrap_or_default();
    #[cfg(target_arch = "wasm32")]
    let system = "a page";
    format!("{} {:08x} on {system}", env!("CARGO_PKG_VERSION"), shader::hash_of_all())
});

/// Returns one line that names everything that an entry depends on.
fn key(topic: &str, gpu: &Gpu, subject: &str) -> String {
    let wgpu::AdapterInfo { vendor, device, driver, driver_info, .. } = &gpu.info;
    let adapter = format!("{} {vendor:04x}:{device:04x} {driver} {driver_info}", gpu.name());
    format!("{} {adapter}: {topic}: {subject}", *SOFTWARE).replace('\n', " ")
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, known: Arc::default() }
    }

    fn known(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, topic: &str, key: &str) -> Option<PathBuf> {
        let name = format!("{topic}-{:03x}", crc32fast::hash(key.as_bytes()) % FILES);
        Some(self.folder.as_ref()?.join(name))
    }

    /// The choices of kernel that it has in memory, for a page to store. A wrong one only costs speed, so unlike a verdict
    /// on a driver, they may outlast the driver.
    #[cfg(feature = "window")]
    pub fn kernels(&self) -> BTreeMap<String, String> {
        let is_wanted = |key: &str| key.contains(": kernel: ") && key.starts_with(&*SOFTWARE);
        self.known()
            .iter()
            .filter(|entry| is_wanted(entry.0))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    /// Takes back some choices of [`Self::kernels`].
    #[cfg(feature = "window")]
    pub fn recall_kernels(&self, kernels: BTreeMap<String, String>) {
        self.known().extend(kernels.into_iter().filter(|entry| entry.0.contains(": kernel: ")));
    }

    /// A file holds a line with the key, and one with the value. Anything else is ignored.
    pub(super) fn get<T: FromStr>(&self, topic: &str, gpu: &Gpu, subject: &str) -> Option<T> {
        let key = key(topic, gpu, subject);
        if let Some(value) = self.known().get(&key) {
            return value.parse().ok();
        }
        let text = fs::read_to_string(self.path(topic, &key)?).ok()?;
        text.strip_prefix(&key)?.strip_prefix('\n')?.strip_suffix('\n')?.parse().ok()
    }

    pub(super) fn set(&self, topic: &str, gpu: &Gpu, subject: &str, value: impl Display) {
        let key = key(topic, gpu, subject);
        self.known().insert(key.clone(), value.to_string());
        let (Some(folder), Some(path)) = (&self.folder, self.path(topic, &key)) else { return };
        let text = format!("{key}\n{value}\n");
        if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)) {
            log::info!("cannot write {}: {error}", path.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tests::gpu;

    #[cfg(feature = "window")]
    #[test]
    fn a_page_keeps_its_choices_of_kernel_and_no_verdicts() {
        let (first, second) = (Cache::new(None), Cache::new(None));
        first.set("kernel", gpu(), "Life", "wide-binary");
        first.set("right", gpu(), "Life", true);
        second.recall_kernels(first.kernels());
        assert_eq!(second.get("kernel", gpu(), "Life"), Some("wide-binary".to_owned()));
        assert_eq!(second.get::<bool>("right", gpu(), "Life"), None);
    }

    #[test]
    fn a_finding_outlives_its_cache_unless_it_is_damaged_or_foreign() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = || Cache::new(Some(folder.path().join("new")));
        let get = |topic, subject| fresh().get::<u64>(topic, gpu(), subject);
        fresh().set("rate", gpu(), "Life", 1234);
        assert_eq!(get("rate", "Life"), Some(1234));
        assert_eq!((get("rate", "HighLife"), get("right", "Life")), (None, None));

        let key = key("rate", gpu(), "Life");
        assert!(key.contains(gpu().info.driver_info.lines().next().unwrap_or_default()));
        for text in ["", "KEY\n12", "KEY\n12x4\n", "other\n1234\n", "KEY2\n1234\n", "\0\0"] {
            fs::write(fresh().path("rate", &key).unwrap(), text.replace("KEY", &key)).unwrap();
            assert_eq!(get("rate", "Life"), None, "{text:?}");
        }
    }
}
