//! What the device remembers of each tile, so that a pass can leave out those that sleep.
//!
//! `shaders/tiles.wgsl` says when a tile sleeps. The host never learns which do.

use super::{Batch, Context, KernelConfig, ShaderId, Workgroups, params::TileRect};
use crate::{
    Rule,
    engine::{Flag, profile::Phase},
};

/// How a pass skips the tiles that sleep. `shaders/tiles.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SkipMode {
    Off = 0,
    /// Each tile's invocations start, and return if it sleeps. That needs no other dispatch.
    PerTile = 1,
    /// A dispatch lists the tiles that are awake, and the kernel's dispatch is just large enough.
    List = 2,
}

/// The size of an indirect dispatch's arguments, together with the length of its list.
pub(super) const ARGS_BYTES: u64 = 16;

/// The greatest number of a pass that fits in a flag's word.
pub(super) const LAST_PASS_NUMBER: u32 = u32::MAX >> 3;

/// A buffer with two sets of dispatch arguments, followed by one band's tiles to step.
pub(super) struct List {
    pub buffer: wgpu::Buffer,
    /// The set of arguments in use. Listing the tiles clears the other set for the next pass.
    pub args_index: u32,
}

pub(super) struct Skipping {
    pub mode: SkipMode,
    /// The last pass's flags, and room for the next one's.
    flags: [wgpu::Buffer; 2],
    counts: wgpu::Buffer,
    /// Stands in for `counts` in a pass that keeps none, so that their memory is never touched.
    no_counts: wgpu::Buffer,
    pub lists: Vec<List>,
    /// The number of the pass that began last.
    pub pass_number: u32,
    last_pass: Option<(Rule, u32)>,
    /// Whether the flags are out of date, so that the next pass must step every tile.
    pub is_stale: bool,
}

impl Skipping {
    /// Starts with the flags of an empty torus.
    pub fn new(context: &Context, config: &KernelConfig) -> Self {
        let Context { gpu, settings, capabilities, layout, .. } = context;
        let tiling = &config.tiling;
        let count_bytes = tiling.all_tiles() * u64::from(config.slots()) * 4;
        let counts_fit = count_bytes <= capabilities.binding_bytes;
        let can_skip =
            !settings.dense && !config.is_resident && counts_fit && !config.rule.is_stepwise();
        let mode = match (can_skip, layout.size.cells() > capabilities.lists_above) {
            (false, _) => SkipMode::Off,
            (true, false) => SkipMode::PerTile,
            (true, true) => SkipMode::List,
        };
        // A shader binds these whether it uses them or not.
        let per_tile =
            |label, bytes: u64| gpu.storage(label, if mode == SkipMode::Off { 4 } else { bytes });
        let list = |band: usize| {
            let tiles = if mode == SkipMode::List { tiling.tiles(band) } else { 0 };
            let bytes = 3 * ARGS_BYTES + u64::from(tiles) * 4;
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
            List { buffer: gpu.buffer("list", bytes.next_multiple_of(16), usage), args_index: 0 }
        };
        Self {
            mode,
            flags: [(); 2].map(|()| per_tile("flags", tiling.all_tiles() * 4)),
            counts: per_tile("kept counts", count_bytes),
            no_counts: gpu.storage("no counts", 4),
            lists: (0..tiling.bands.len()).map(list).collect(),
            pass_number: 0,
            last_pass: None,
            is_stale: false,
        }
    }

    /// Makes the next pass step `tiles` and their neighbours.
    pub fn wake(&self, context: &Context, batch: &mut Batch<'_>, tiles: TileRect) {
        if self.mode != SkipMode::Off && !self.is_stale {
            let pipeline = context.pipeline(ShaderId::MarkChanged);
            let workgroups = Workgroups::covering(tiles.across * tiles.down);
            batch.dispatch(Phase::Upload, &pipeline, &tiles, &[&self.flags[0]], workgroups);
        }
    }

    /// Numbers a new pass, and gives the lowest flag that wakes a tile for it.
    pub fn begin_pass(&mut self, batch: &mut Batch<'_>, rule: Rule, generations: u32) -> Flag {
        if self.pass_number == LAST_PASS_NUMBER {
            for flags in &self.flags {
                batch.clear(Phase::Skip, flags, flags.size());
            }
            self.pass_number = 0;
            self.is_stale = true;
        }
        self.pass_number += 1;
        if self.is_stale { Flag::Empty } else { Flag::waking(rule, generations, self.last_pass) }
    }

    /// Takes the flags of a pass that is complete.
    pub fn end_pass(&mut self, rule: Rule, generations: u32) {
        self.flags.swap(0, 1);
        self.last_pass = Some((rule, generations));
        self.is_stale = false;
    }

    /// The buffers at bindings 1 to 3 of `shaders/tiles.wgsl`.
    pub fn buffers(&self, counts: bool) -> [&wgpu::Buffer; 3] {
        [&self.flags[0], &self.flags[1], if counts { &self.counts } else { &self.no_counts }]
    }
}
