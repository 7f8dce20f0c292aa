//! Tests of what is particular to the GPU engine. Those of its cells are in `engine/tests.rs`.

pub(crate) mod drivers;
mod failures;
pub(crate) mod injected;
mod kernels;
mod platforms;
mod stepping;
pub(crate) mod twins;
