//! Says what a small pattern is: a still life, an oscillator or a spaceship, and its code and name.

pub(crate) mod apgcode;
mod identify;
#[doc(hidden)]
mod long_range;
pub mod names;
#[doc(hidden)]
pub mod numbers;
#[doc(hidden)]
pub mod sets;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod wrap;

pub use identify::*;
