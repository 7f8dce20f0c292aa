//! Engines behind one interface: the GPU, the SIMD CPU engine whole or in shards, the reference,
//! and the plane, which is made of those.
//!
//! No call here waits for a device. Commands take effect in order, and a question returns a
//! [`Pending`] answer about the cells as they were when it was asked.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod ensemble;
mod estimate;
mod flight;
pub(crate) mod gpu;
pub(crate) mod options;
mod pace;
mod plane;
#[cfg(any(feature = "mpi", all(feature = "window", any(test, target_arch = "wasm32"))))]
pub(crate) mod sharded;
#[cfg(test)]
pub(crate) mod tests;
mod warnings;

pub(crate) use estimate::Forecast;
pub(crate) use flight::{Flight, run};
pub(crate) use options::Forced;
pub use options::Options;
pub(crate) use pace::Pace;
pub(crate) use teralife_engine::*;
