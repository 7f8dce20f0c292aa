//! The memory budget. Systems may swap or kill instead of failing, so it is checked beforehand.

#[cfg(not(target_arch = "wasm32"))]
mod limits;

use std::sync::atomic::AtomicU64;

use crate::{Result, Rule, Size, error::bail, units};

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

pub fn check(size: Size, needed: u64, budget: u64) -> Result<()> {
    if needed > budget {
        let side = (size.cells() as f64 * budget as f64 / needed as f64).sqrt() as u64;
        let (needed, budget) = (units::bytes(needed), units::bytes(budget));
        let side = units::grouped(side - side % 10u64.pow(side.max(10).ilog10() - 1));
        bail!(
            Memory,
            "a {size} torus needs {needed} of memory and {budget} is available: try at most {side} on a side"
        );
    }
    Ok(())
}

/// The host's budget, if that is less than `needed`.
pub fn shortfall(needed: u64) -> Option<u64> {
    // Asking the system takes longer than making a small torus.
    if needed < 1 << 24 {
        return None;
    }
    Some(host_budget()).filter(|&budget| budget < needed)
}

pub fn check_host(size: Size, needed: u64) -> Result<()> {
    shortfall(needed).map_or(Ok(()), |budget| check(size, needed, budget))
}

/// Fails if `what`, which covers so many `cells`, cannot be kept on the plane.
pub fn check_plane(what: &str, cells: u64, rule: Rule) -> Result<()> {
    // A line of a tile has 480 cells in 64 bytes.
    let needed = (cells / 480).saturating_mul(64 * rule.bit_planes() as u64);
    if let Some(budget) = shortfall(needed) {
        let (needed, budget) = (units::bytes(needed), units::bytes(budget));
        bail!(Memory, "{what} needs at least {needed} of memory, and {budget} is available");
    }
    Ok(())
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
