//! Tests of the crates below this one that need a `Universe`.

mod boards;
mod chance;
mod cpu;
#[cfg(feature = "window")]
mod density;
mod format;
mod hashlife;
mod lab;
mod pictures;
mod plane;
mod ranges;
mod rule_files;
mod surfaces;
