//! The memory budget. Systems may swap or kill instead of failing, so it is checked beforehand.

#[cfg(not(target_arch = "wasm32"))]
mod limits;

use std::sync::atomic::AtomicU64;

use crate::{Result, error::bail, units};

/// The bytes of main memory that a torus may take.
#[cfg(not(target_arch = "wasm32"))]
pub fn host_budget() -> u64 {
    budget_under(std::path::Path::new("/"))
}

/// The host's budget, going by the `proc` and `sys` folders in `root`.
#[cfg(not(target_arch = "wasm32"))]
fn budget_under(root: &std::path::Path) -> u64 {
    const UNKNOWN: u64 = 1 << 40;
    limits::of_process(root).into_iter().chain(shared_budget(root)).min().unwrap_or(UNKNOWN)
}

/// The bytes that are free for all processes of this job together. Some systems report nothing, and
/// there only a failed allocation refuses a torus.
#[cfg(not(target_arch = "wasm32"))]
pub fn shared_budget(root: &std::path::Path) -> Option<u64> {
    let of_machine = sysinfo::System::new().ok().map(|mut system| {
        system.refresh_memory();
        system.available_memory()
    });
    limits::of_groups(root).into_iter().chain(of_machine.filter(|&bytes| bytes > 0)).min()
}

/// The number of processes among which a torus is divided. It is above 1 only under MPI.
pub static PROCESS_COUNT: AtomicU64 = AtomicU64::new(1);

/// Browsers hide the size of memory, and end a page that takes too much.
#[cfg(target_arch = "wasm32")]
pub fn host_budget() -> u64 {
    3_000_000_000
}

/// The host's budget, if that is less than `needed`.
pub fn shortfall(needed: u64) -> Option<u64> {
    // Asking the system takes longer than making a small torus.
    if needed < 1 << 24 {
        return None;
    }
    Some(host_budget()).filter(|&budget| budget < needed)
}

/// Allocates `count` zeroed values. If memory is short, it returns an error and does not abort.
pub fn zeroed<T: bytemuck::Zeroable>(count: u64) -> Result<Vec<T>> {
    let things = usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    let Some(things) = things else {
        let needed = units::bytes(count.saturating_mul(size_of::<T>() as u64));
        bail!(Memory, "out of memory for {needed}: try a smaller torus");
    };
    Ok(things)
}
