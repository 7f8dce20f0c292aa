//! Steps cells under Larger than Life.
//!
//! `recipe.rs` says how a rule's sums are found, `sums.rs` finds them, and `kernel.rs` steps a tile.

mod kernel;
mod recipe;
mod sums;
mod vector;

pub(crate) use kernel::{Kernel, Source, in_state};
pub use recipe::{Path, Recipe, slowdown};
pub(crate) use sums::TILE_WORDS;
