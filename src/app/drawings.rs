//! The recent drawings, which outlast the app and which all its windows or tabs share.
//!
//! Each is RLE under a key of its own: the time at which it was kept, in milliseconds since 1970, or
//! 0 if that is not known. A drawing is never written over, so two tabs cannot spoil each other's.
//!
//! Each window or tab *holds* the drawing that it last kept or opened. However many the others keep,
//! that one stays in the list for as long as the window or tab is open.

use std::{cmp::Reverse, sync::Arc};

use web_time::{SystemTime, UNIX_EPOCH};

use crate::{Result, format::Source};

pub(super) const MOST_DRAWINGS: usize = 20;
/// These are the most bytes of RLE in one drawing, and in all. A browser stores about 5 MiB for a
/// site.
pub(super) const LONGEST: usize = 1 << 20;
const MOST_BYTES: u64 = 3 << 20;

/// Where a platform keeps drawings and settings. Another window or tab may change it between any two calls.
pub(crate) trait Store: wgpu::WasmNotSendSync {
    /// Lists each drawing's key and its length in bytes, in any order.
    fn list(&self) -> Result<Vec<(u64, u64)>>;
    fn read(&self, key: u64) -> Result<Vec<u8>>;
    fn write(&self, key: u64, rle: &str) -> Result<()>;
    /// Succeeds even if there is no such drawing. One that another window holds stays in the list.
    fn remove(&self, key: u64) -> Result<()>;
    /// Holds this drawing in place of the one before, as far as the platform allows.
    fn hold(&self, key: u64, rle: &str);
    fn read_settings(&self) -> Option<String>;
    /// Settings that cannot be kept are not worth a message.
    fn write_settings(&self, text: &str);
    /// The key of the drawing that this tab holds, which outlasts a reload.
    #[cfg(any(test, target_arch = "wasm32"))]
    fn held(&self) -> Option<u64> {
        None
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    key: u64,
    rle: String,
}

impl Drawing {
    pub fn source(&self) -> Source {
        Source::bytes(self.rle.clone(), None)
    }

    pub fn title(&self) -> String {
        let minutes = milliseconds().saturating_sub(self.key) / 60_000;
        let age = match minutes {
            _ if self.key == 0 => "an earlier visit".to_owned(),
            0..2 => "a moment ago".to_owned(),
            2..120 => format!("{minutes} minutes ago"),
            120..2880 => format!("{} hours ago", minutes / 60),
            _ => format!("{} days ago", minutes / 1440),
        };
        format!("A drawing from {age}")
    }
}

fn milliseconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

#[derive(Clone)]
pub(crate) struct Drawings(pub Arc<dyn Store>);

impl Drawings {
    pub fn latest_first(&self) -> Result<Vec<(u64, u64)>> {
        let mut list = self.0.list()?;
        list.sort_by_key(|&(key, _)| Reverse(key));
        Ok(list)
    }

    /// Reads the drawings, the latest first, and skips any that another window has just removed.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn all(&self) -> Result<impl Iterator<Item = Drawing>> {
        Ok(self.latest_first()?.into_iter().filter_map(|(key, _)| self.read(key)))
    }

    pub fn read(&self, key: u64) -> Option<Drawing> {
        Some(Drawing { key, rle: String::from_utf8_lossy(&self.0.read(key).ok()?).into_owned() })
    }

    /// The drawing that this tab held before it was reloaded, or else the latest.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn to_restore(&self) -> Option<Drawing> {
        let held = self.0.held().and_then(|key| self.read(key));
        held.or_else(|| self.all().ok()?.next())
    }

    pub fn hold(&self, drawing: &Drawing) {
        self.0.hold(drawing.key, &drawing.rle);
    }

    /// Keeps `rle`, and only then drops the drawings that it `replaces` and any for which there is
    /// no room. Returns its key.
    pub fn add(&self, rle: &str, replaces: &[u64]) -> Result<u64> {
        let mut others = self.latest_first()?;
        // The clock may have been put back.
        let after_latest = others.first().map_or(1, |&(latest, _)| latest.saturating_add(1));
        let key = milliseconds().max(after_latest);
        self.0.write(key, rle)?;
        self.0.hold(key, rle);

        others.retain(|(other, _)| !replaces.contains(other));
        let oldest = others.split_off(others.len().min(MOST_DRAWINGS - 1));
        // The longest go first, since they are edited soups that would push out many small drawings.
        others.sort_by_key(|&(_, length)| length);
        let mut bytes = rle.len() as u64;
        for (other, length) in others {
            bytes += length;
            if bytes > MOST_BYTES {
                self.0.remove(other)?;
            }
        }
        let mut dropped = oldest.iter().map(|(other, _)| other).chain(replaces);
        dropped.try_for_each(|&other| self.0.remove(other))?;
        Ok(key)
    }
}
