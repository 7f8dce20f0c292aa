//! HashLife: the plane as a [quadtree](teralife_core::tree) in which each node remembers its own future.
//!
//! No change travels faster than a cell a generation, so a node of level n decides its central square,
//! half as wide, for 2^(n - 2) generations. That square is the node's *result*.
//!
//! ```text
//!   a node's 16          nine nodes made of 2 x 2       four nodes made of 2 x 2     their results
//!   grandchildren        of them give nine results      of those give four           are the node's
//!
//!   +-+-+-+-+
//!   +-+-+-+-+               +-+-+-+
//!   +-+-+-+-+       ->      +-+-+-+             ->          +-+-+             ->       result
//!   +-+-+-+-+               +-+-+-+                         +-+-+
//!   +-+-+-+-+               +-+-+-+                         +-+-+
//! ```
//!
//! So a result takes 13 results of the level below, and in a regular pattern nearly all of those are
//! known already. The algorithm is Bill Gosper's.
//!
//! `future.rs` computes results, and `leaf.rs` and `blocks.rs` the smallest of them. `evolver.rs` keeps a step within the
//! memory, `strides.rs` chooses the steps, and `sampling.rs` counts cells for pictures.
//!
//! This crate is a part of `teralife`, and may change in any release.

mod blocks;
mod engine;
mod evolver;
mod future;
mod leaf;
mod sampling;
mod strides;

pub use engine::HashLife;
