//! Questions about what cells become: what a pattern is, what ash is made of, whether a universe has become stable,
//! and what comes out of many soups.
//!
//! This crate is a part of `teralife`, which exports all of it that is public. What is hidden from
//! the documentation is for teralife's other crates, and may change in any release.

pub mod census;
pub mod identify;
#[doc(hidden)]
pub mod objects;
mod run;
pub mod search;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod stability;
