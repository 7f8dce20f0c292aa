//! Questions about what cells become: when a soup repeats, what a pattern is, and what ash is made of.

mod apgcode;
mod census;
mod identity;
mod names;
mod shape;
#[cfg(not(target_arch = "wasm32"))]
mod soups;
#[cfg(test)]
mod tests;

pub use census::{Census, Species};
pub(crate) use census::{Findings, Surveyor, Tract, headline};
pub use identity::{Behaviour, Identity, identify, identify_async};
pub(crate) use identity::{USUAL_LIMIT, Verdict, examine};
#[cfg(not(target_arch = "wasm32"))]
pub use soups::{Cycle, Fate, Fates, Soups};
