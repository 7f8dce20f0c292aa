//! Snapshots (`.tlife`), as docs/snapshots.md defines them. Every version must open for ever.

pub mod bands;
mod read;
mod tree;
mod write;

pub(super) use read::SnapshotReader;
pub use read::{checksum, is_snapshot, summary};
pub(super) use tree::write_tree;
pub use tree::{read_tree, tree_list};
pub(super) use write::{BlockEncoder, CrcWriter, SnapshotEncoder};

use super::Contents;
use crate::{Rule, Size};

pub(super) const MAGIC: &[u8; 8] = b"\x89TLIFE\r\n";
/// This version has any surface and any rule. It lays out the cells as one of the earlier ones does.
const LATEST_VERSION: u32 = 5;
/// The versions that hold the plane, as blocks and as a tree.
const PLANE_VERSION: u32 = 3;
const TREE_VERSION: u32 = 4;
/// The most columns and rows in a block of the plane, so that it fits a chunk.
const BLOCK: (u32, u32) = (4096, 256);
/// Each chunk but the last holds this many bytes of cells.
const CHUNK: usize = 1 << 20;
const ZEROS: u8 = 0;
const STORED: u8 = 1;
const DEFLATED: u8 = 2;

/// What the start of a snapshot says, besides its name and comments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub size: Size,
    pub rule: Rule,
    pub generation: u64,
    pub seed: Option<u64>,
    pub provenance: Provenance,
}

impl Summary {
    pub fn of(contents: &Contents) -> Self {
        let &Contents { size, rule, generation, seed, provenance, .. } = contents;
        Self { size, rule, generation, seed, provenance }
    }
}

/// What a snapshot knows of the run that wrote it. Version 1 knows nothing, which is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    pub is_checkpoint: bool,
    /// The rows that the run's statistics file then had, if that is known.
    pub rows: Option<Fingerprint>,
}

/// Tells the first rows of one statistics file from those of another. It covers numbers and not
/// text, so it holds when a spreadsheet has saved the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub count: u64,
    crc: u32,
}

impl Fingerprint {
    pub fn add(&mut self, generation: u64, population: u128) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(&generation.to_le_bytes());
        let length = if population > u64::MAX.into() { 16 } else { 8 };
        hasher.update(&population.to_le_bytes()[..length]);
        self.crc = hasher.finalize();
        self.count += 1;
    }
}

/// The bytes that a row of the torus takes.
fn row_bytes(size: Size, rule: Rule) -> u64 {
    u64::from(size.width().div_ceil(32)) * 4 * rule.bit_planes() as u64
}
