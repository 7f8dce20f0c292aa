//! HashLife: the plane as a quadtree in which equal squares are one node, and each node remembers its
//! own future.
//!
//! A node of *level* n is a square of 2^n cells on a side. A *leaf* holds 32 × 32 cells, and any larger
//! node has four children. No change travels faster than a cell a generation, so a node decides its
//! central square, half as wide, for 2^(n - 2) generations. That square is the node's *result*.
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
//! `table.rs` finds equal nodes, `tree.rs` has the nodes and collects their garbage, `future.rs` computes
//! results, and `engine.rs` chooses the steps.
//!
//! This crate is a part of `teralife`, and may change in any release.

mod cells;
mod counts;
mod engine;
mod future;
mod leaf;
mod table;
mod tree;

pub use engine::HashLife;
