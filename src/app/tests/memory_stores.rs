//! Files and recent drawings that stay in memory.

use std::{
    collections::BTreeMap,
    io::Write,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::app::{Destination, Store};

/// The files that have been saved, in order.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Vec<Vec<u8>>>>);

impl Files {
    pub fn create(&self) -> Box<dyn Destination> {
        Box::new(Saved(Vec::new(), self.clone()))
    }

    pub fn all(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.0.lock().unwrap()
    }
}

struct Saved(Vec<u8>, Files);

impl Write for Saved {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Destination for Saved {
    fn commit(self: Box<Self>) -> crate::Result<()> {
        self.1.all().push(self.0);
        Ok(())
    }
}

/// Recent drawings, which several users can share as tabs do.
#[derive(Default)]
pub struct Memory {
    drawings: Mutex<BTreeMap<u64, String>>,
    is_full: AtomicBool,
    pub settings: Mutex<Option<String>>,
}

impl Memory {
    pub fn drawings(&self) -> MutexGuard<'_, BTreeMap<u64, String>> {
        self.drawings.lock().unwrap()
    }

    pub fn set_full(&self, is_full: bool) {
        self.is_full.store(is_full, Ordering::Relaxed);
    }
}

impl Store for Memory {
    fn list(&self) -> crate::Result<Vec<(u64, u64)>> {
        Ok(self.drawings().iter().map(|(key, rle)| (*key, rle.len() as u64)).collect())
    }

    fn read(&self, key: u64) -> crate::Result<Vec<u8>> {
        Ok(self.drawings()[&key].clone().into_bytes())
    }

    fn write(&self, key: u64, rle: &str) -> crate::Result<()> {
        if self.is_full.load(Ordering::Relaxed) {
            crate::error::bail!(Io, "the disk is full");
        }
        assert_eq!(self.drawings().insert(key, rle.to_owned()), None);
        Ok(())
    }

    fn remove(&self, key: u64) -> crate::Result<()> {
        self.drawings().remove(&key);
        Ok(())
    }

    fn read_settings(&self) -> Option<String> {
        self.settings.lock().unwrap().clone()
    }

    fn write_settings(&self, text: &str) {
        *self.settings.lock().unwrap() = Some(text.to_owned());
    }

    /// Holding is up to each platform, and is tested there.
    fn hold(&self, _: u64, _: &str) {}
}
