//! Life's values and files: rules, sizes, cells, soups, checksums, and the formats that store them.
//!
//! This crate is a part of `teralife`, which exports all of it that is public. What is hidden from
//! the documentation is for teralife's other crates, and may change in any release.

pub mod error;
#[doc(hidden)]
pub mod font;
pub mod format;
#[doc(hidden)]
pub mod glow;
pub mod identity;
pub mod life;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod palette;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod threads;
#[doc(hidden)]
pub mod tree;
#[doc(hidden)]
pub mod units;
#[doc(hidden)]
pub mod vectors;

pub use error::{Error, ErrorKind, Result};
pub use format::{Format, Pattern};
pub use identity::Behaviour;
pub use life::{Cells, Chance, Checksum, Rect, Rule, Size, Soup};
