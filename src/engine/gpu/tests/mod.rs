//! Tests of what is particular to the GPU engine. Those of its cells are in `engine/tests.rs`.

mod failures;
mod kernels;
mod platforms;
mod stepping;
pub(crate) mod twins;
