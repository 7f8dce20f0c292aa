//! What a GPU engine is told when it is made. Nothing here changes its cells.

use super::{Cache, Capabilities, Gpu, Kernel, Warnings};
use crate::engine::profile::Profile;

#[derive(Clone, Debug, Default)]
pub(crate) struct GpuSettings {
    /// The kernel that the user named.
    pub kernel: Option<Kernel>,
    /// Whether every cell is stepped, even where nothing can change.
    pub dense: bool,
    /// Whether a pass that counts cells also counts births.
    pub counts_births: bool,
    /// Where the engine's rows begin on a taller torus, whose soups and checksum it has.
    pub first_row: u32,
    /// Whether kernels are used unchecked, by those who compare the results themselves.
    pub trusts_driver: bool,
    /// Where the findings about a driver are kept.
    pub cache: Cache,
    pub warnings: Warnings,
    pub profile: Profile,
    pub overrides: GpuOverrides,
}

/// Choices that the GPU engine usually makes itself. They let a small torus on one adapter meet what
/// only a huge torus or another adapter would.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GpuOverrides {
    /// Those of another adapter than the one in use.
    pub capabilities: Option<Capabilities>,
    /// The rows that fit in one binding.
    pub band_rows: Option<u32>,
    /// How often a kernel's rows for each invocation are halved, as for a small torus.
    pub halvings: Option<usize>,
    /// Whether a pass lists the tiles that are awake, as on a large torus.
    pub lists: Option<bool>,
    /// The rows in a tile; at least 32.
    pub tile_rows: Option<u32>,
    /// The workgroups along one side of a dispatch.
    pub workgroups: Option<u32>,
}

impl GpuSettings {
    /// What an engine takes `gpu` to be capable of.
    pub fn capabilities(&self, gpu: &Gpu) -> Capabilities {
        let mut capabilities = self.overrides.capabilities.unwrap_or(gpu.capabilities);
        if let Some(workgroups) = self.overrides.workgroups {
            capabilities.dispatch_width = workgroups;
            capabilities.busy_workgroups = 1;
        }
        if let Some(lists) = self.overrides.lists {
            capabilities.lists_above = if lists { 0 } else { u64::MAX };
        }
        capabilities
    }
}
