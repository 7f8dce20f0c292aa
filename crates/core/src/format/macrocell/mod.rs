//! Golly's macrocell format: a quadtree in which equal squares are written once.
//!
//! A node of level n is 2^n cells on a side. With two states the leaves are pictures of level 3;
//! with more, nodes of level 1 hold four states. The root is the last node, and its south-east
//! child starts at (0, 1).
//!
//! The format has no end mark, and the start of a file can be a whole tree. So our first line gives
//! the root's level, where Golly reads only `[M2]`.

mod read;
mod write;

pub(super) use read::MacrocellReader;
pub(super) use write::MacrocellEncoder;

pub(super) const MARK: &str = "[M2]";
/// What stands before the root's level on the first line.
const ROOT_LEVEL: &str = "root level ";
