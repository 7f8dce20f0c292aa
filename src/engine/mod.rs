//! Everything between a `Universe` and its cells: the choice of an engine, the driver that steps it,
//! and the engines that need a GPU or other processes. The rest are in the crate `teralife_engine`.

pub(crate) mod build;
#[cfg(not(target_arch = "wasm32"))]
mod build_ensemble;
mod driver;
mod embedded;
pub(crate) mod gpu;
mod in_flight;
pub(crate) mod options;
mod pace;
pub(crate) mod plan;
mod race;
#[cfg(any(feature = "mpi", all(feature = "window", any(test, target_arch = "wasm32"))))]
pub(crate) mod sharded;
#[cfg(test)]
pub(crate) mod tests;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use build_ensemble::{build_ensemble, gpu_for_boards, gpu_for_search};
pub(crate) use driver::{Finished, StepDriver};
pub(crate) use in_flight::{InFlight, run};
pub use options::Options;
pub(crate) use pace::Pace;
pub(crate) use teralife_engine::*;
