//! A device that many universes use, opened when the first of them needs it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Gpu;
use crate::{Error, ErrorKind, Result, error::bail, process::Process};

#[derive(Debug)]
struct Opened {
    /// The name by which it was asked for.
    name: Option<String>,
    gpu: Arc<Gpu>,
    process: Process,
}

#[derive(Debug)]
pub(crate) struct SharedDevice {
    local_rank: usize,
    opened: Mutex<Option<Opened>>,
    /// Why there is no hardware GPU, once that is known. Looking again would take as long.
    absence: OnceLock<Error>,
}

impl SharedDevice {
    /// [`Gpu::open_at`] explains `local_rank`.
    pub fn at(local_rank: usize) -> Self {
        Self { local_rank, opened: Mutex::default(), absence: OnceLock::new() }
    }

    fn opened(&self) -> MutexGuard<'_, Option<Opened>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works like [`Gpu::open`], but reuses the last device unless it has been lost.
    pub async fn open(&self, name: Option<&str>, allow_software: bool) -> Result<Arc<Gpu>> {
        if let Some(opened) = &*self.opened() {
            if !opened.process.is_current() {
                bail!(
                    Adapter,
                    "a GPU does not work after a fork from a process that has used it: use the CPU, or start the process afresh"
                );
            }
            let suits = allow_software || !opened.gpu.capabilities.is_software();
            if suits && opened.name.as_deref() == name && opened.gpu.check().is_ok() {
                return Ok(opened.gpu.clone());
            }
        }
        let wants_any_hardware = name.is_none() && !allow_software;
        if wants_any_hardware && let Some(absence) = self.absence.get() {
            return Err(absence.clone());
        }
        let opened = Gpu::open_at(self.local_rank, name, allow_software).await;
        let gpu = opened.inspect_err(|error| {
            if wants_any_hardware && error.kind() == ErrorKind::Adapter {
                _ = self.absence.set(error.clone());
            }
        })?;
        let name = name.map(str::to_owned);
        *self.opened() = Some(Opened { name, gpu: gpu.clone(), process: Process::current() });
        Ok(gpu)
    }
}

impl Drop for SharedDevice {
    /// Closing a device waits for its threads, which a forked process does not have.
    fn drop(&mut self) {
        std::mem::forget(self.opened().take_if(|opened| !opened.process.is_current()));
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;

    #[test]
    fn a_device_serves_again_until_it_is_lost() {
        let shared = SharedDevice::at(0);
        let open = || block_on(shared.open(None, true)).unwrap();
        let first = open();
        assert!(Arc::ptr_eq(&first, &open()));
        first.fail("a test gave it up");
        assert!(open().check().is_ok());
    }
}
