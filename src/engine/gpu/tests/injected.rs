//! What a test can make a driver seem to do.

use std::{
    sync::{Mutex, OnceLock, atomic::AtomicBool},
    time::Duration,
};

use super::super::ShaderId;
use crate::clock;

/// In these shaders, the first text is compiled as if it were the second.
pub(crate) type Miscompilation = (&'static [ShaderId], &'static str, &'static str);

/// Has every kernel leave out every tile.
pub(crate) const EVERY_KERNEL: Miscompilation = (
    &[ShaderId::Stream, ShaderId::Stack, ShaderId::Wide],
    "fn tiles_to_step() -> u32 {",
    "fn tiles_to_step() -> u32 { return 0u; }\nfn unused() -> u32 {",
);

/// A device that takes its time on the fake clock.
pub(crate) struct SlowDevice {
    /// Cell updates a second, with every tile awake.
    pub rate: f64,
    /// Whether they are. Otherwise an engine that skips is a thousand times as fast.
    pub is_awake: bool,
    pub longest_slice: Duration,
}

#[derive(Default)]
pub(crate) struct InjectedFaults {
    pub refuses_buffers: AtomicBool,
    pub skips_next_submission: AtomicBool,
    pub miscompiles: OnceLock<Miscompilation>,
    pub slow: Mutex<Option<SlowDevice>>,
}

impl InjectedFaults {
    pub fn miscompiled(&self, name: ShaderId, source: String) -> String {
        match self.miscompiles.get() {
            Some((names, right, wrong)) if names.contains(&name) => source.replace(right, wrong),
            _ => source,
        }
    }

    pub fn take_time(&self, work: u64, is_dense: bool) {
        if let Some(device) = &mut *self.slow.lock().unwrap() {
            let rate = device.rate * if is_dense || device.is_awake { 1.0 } else { 1000.0 };
            let time = Duration::from_secs_f64(work as f64 / rate);
            device.longest_slice = device.longest_slice.max(time);
            clock::FAKE.set(Some(clock::now() + time));
        }
    }
}
