//! Questions about what cells become: when a soup repeats, what a pattern is, what ash is made of,
//! and whether a run is stable.

mod apgcode;
mod census;
mod identity;
mod names;
mod numbers;
mod sets;
mod shape;
#[cfg(not(target_arch = "wasm32"))]
mod soups;
#[cfg(not(target_arch = "wasm32"))]
mod stability;
#[cfg(test)]
mod tests;
mod wrap;

pub use census::{Census, Species};
pub(crate) use census::{Findings, Surveyor, Tract, headline};
pub use identity::{Behaviour, Identity, identify, identify_async, identify_on, identify_on_async};
pub(crate) use identity::{USUAL_LIMIT, Verdict, examine};
#[cfg(not(target_arch = "wasm32"))]
pub use soups::{Cycle, Fate, Fates, Soups};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use stability::{Effort, Objects, Outcome, Stability};
