//! The plane as a quadtree in which equal squares are one node.
//!
//! A node of *level* n is a square of 2^n cells on a side. A *leaf* holds 32 × 32 cells, and any larger
//! node has four children. Macrocell files and snapshots are read into this type and written from it,
//! and HashLife steps it. Whatever is done to it here takes time for its nodes, and not for its cells,
//! unless it says otherwise.
//!
//! `table.rs` finds equal nodes, `nodes.rs` stores them, and `quadtree.rs` has the root. `cells.rs` reads
//! and edits rectangles, `graft.rs` adds one tree to another, and `measure.rs` counts.

mod cells;
mod graft;
mod measure;
mod nodes;
mod quadtree;
mod table;

pub use measure::Extent;
pub use nodes::{
    Children, Collection, EMPTY, Id, IdMap, LEAF_LEVEL, LEAF_SIDE, Memo, Nodes, Plane, Writer,
};

pub(crate) use quadtree::inmost;
pub use quadtree::{HIGHEST_ROOT, LOWEST_ROOT, Quadtree, Root, Square};
