//! The [`Engine`] trait, and the engines that need no GPU: the SIMD [`cpu`] engine, the
//! [`stepwise`] one, and the [`reference`](mod@reference). The [`circuit`] of a rule feeds both the SIMD kernels and the shaders.
//!
//! This crate is a part of `teralife`, and may change in any release.

pub mod activity;
mod bitwise;
pub mod blocks;
pub mod circuit;
pub mod cpu;
mod density;
mod engine;
#[cfg(not(target_arch = "wasm32"))]
pub mod ensemble;
pub mod profile;
pub mod range;
pub mod reference;
pub mod seams;
mod settings;
#[cfg(not(target_arch = "wasm32"))]
pub mod sliced;
pub mod stepwise;
mod tally;

pub use density::{Kinds, Patch, Resolution, Sampling};
pub use engine::*;
pub use settings::{CpuOverrides, Settings};
pub use tally::{MOST_KINDS, Request, Tally, TallySchedule};
