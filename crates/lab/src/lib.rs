//! Questions about a whole universe: what its ash is made of, and whether it has become stable.
//!
//! This crate is a part of `teralife`, which exports all of it that is public. What is hidden from
//! the documentation is for teralife's other crates, and may change in any release.

pub mod census;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod stability;
