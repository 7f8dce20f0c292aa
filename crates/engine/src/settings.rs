//! What an engine is told when it is made. Nothing here changes its cells.

use crate::profile::Profile;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The number of threads on the host; 0 is one for each core.
    pub threads: usize,
    /// The most bytes that HashLife may take, if the user has said.
    pub memory: Option<u64>,
    /// Whether every cell is stepped, even where nothing can change.
    pub dense: bool,
    /// Whether a pass that counts cells also counts births.
    pub counts_births: bool,
    /// Where the engine's rows begin on a taller torus, whose soups and checksum it has.
    pub first_row: u32,
    pub profile: Profile,
    pub cpu: CpuOverrides,
}

/// Choices that the CPU engine usually makes itself. Tests and benchmarks set them, so that a small
/// torus on one machine meets what only a huge torus or another processor would.
#[derive(Clone, Copy, Debug, Default)]
pub struct CpuOverrides {
    /// The rows in a tile; at least 32.
    pub tile_rows: Option<u32>,
    /// The tiles in a batch.
    pub batch_tiles: Option<u32>,
    /// How many of the processor's fastest kernels to pass over. From 2 on, the portable one runs.
    pub kernel_rank: usize,
    /// Whether a rule's circuit is interpreted although there is faster code for it.
    pub interpreted: bool,
}
