//! Configures a kernel for a rule, a torus and an adapter, and generates its WGSL.
//!
//! A large circuit needs more registers, so it gets fewer rows in each invocation. A small torus
//! gets fewer rows too, so that it has enough tiles to keep the device busy.

use std::fmt;

use super::{
    BlockWidth, Capabilities, GpuOverrides, Kernel, Layout, Logic, Shader, ShaderId,
    kernel::{MOST_REGISTER_PLANES, Shape},
    shader::WORKGROUP,
    tiling::Tiling,
};
use crate::{Rule, Size, engine::circuit::Circuit, life::Surface};

/// The most generations in one dispatch for a resident torus. Mesa 22's lavapipe silently ends an
/// invocation's loops after 65,535 iterations in all.
const LONGEST_RESIDENT_PASS: u32 = 1024;

pub(crate) struct KernelConfig {
    pub kernel: Kernel,
    pub rule: Rule,
    /// This is the kernel's own shape, or a smaller one.
    pub shape: Shape,
    /// How often an invocation's rows were halved, for a small torus.
    pub halvings: usize,
    /// Whether the torus fits one workgroup, which then steps it in place for many generations.
    pub is_resident: bool,
    /// Whether a pass that counts also counts births.
    counts_births: bool,
    pub(super) tiling: Tiling,
    logic: Logic,
    layout: Layout,
    capabilities: Capabilities,
}

impl Shape {
    /// How many invocations share a tile.
    fn layers(self) -> u32 {
        match self {
            Self::Wide(_) => 128,
            Self::Stack(_) => 16,
            Self::Stream(_) => 1,
        }
    }

    fn tiles_per_workgroup(self, capabilities: &Capabilities) -> u32 {
        match self {
            Self::Wide(_) => 1,
            Self::Stack(_) => 8,
            // A software adapter's threads take whole workgroups, and small ones share out evenly.
            Self::Stream(_) if capabilities.is_software() => 8,
            Self::Stream(_) => WORKGROUP,
        }
    }

    /// The most rows in a tile.
    fn tile_rows(self, layout: &Layout, capabilities: &Capabilities) -> u32 {
        match self {
            Self::Wide(rows) | Self::Stack(rows) => {
                rows * self.layers() - 2 * layout.blocks.ghosts()
            }
            Self::Stream(_) => {
                let blocks = u64::from(layout.columns) * u64::from(layout.size.height());
                let busy_lanes = if capabilities.is_software() { 512 } else { 65_536 };
                (blocks / busy_lanes).clamp(32, 256) as u32
            }
        }
    }

    /// Returns the shape with half the rows in each invocation, and so twice the tiles.
    fn halved(&self) -> Option<Self> {
        match *self {
            Self::Wide(rows) if rows > 1 => Some(Self::Wide(rows / 2)),
            Self::Stack(rows) if rows > 4 => Some(Self::Stack(rows / 2)),
            _ => None,
        }
    }

    /// The largest shape like this one in which `circuit` fits a GPU's registers. A software
    /// adapter has no such limit, only compile time.
    fn fitting_registers(
        self,
        circuit: Option<&Circuit>,
        blocks: BlockWidth,
        is_software: bool,
    ) -> Self {
        let is_wide = blocks == BlockWidth::Wide;
        // Walking a diagram takes so long that nothing is gained by holding more cells.
        let Some(circuit) = circuit else {
            return if is_wide { Self::Wide(1) } else { Self::Stream(2) };
        };
        let bit_planes = circuit.bit_planes();
        let gates = circuit.gates_per_word();
        let mut depth = match self {
            Self::Wide(_) if is_wide && gates >= 48.0 => return Self::Wide(1),
            Self::Wide(_) if is_wide && gates >= 24.0 => return Self::Wide(2),
            Self::Wide(rows) if is_wide => return Self::Wide(rows / bit_planes as u32),
            Self::Wide(_) => 8,
            Self::Stack(rows) if bit_planes <= MOST_REGISTER_PLANES && gates < 80.0 => {
                return Self::Stack((rows / bit_planes as u32).max(8));
            }
            Self::Stack(rows) => rows / 2,
            Self::Stream(depth) => depth,
        };
        let most_carried = if is_software { usize::MAX } else { 6 * depth as usize };
        while depth > 2
            && (circuit.carried() * depth as usize > most_carried
                || gates * f64::from(depth) > 700.0)
        {
            depth /= 2;
        }
        Self::Stream(depth)
    }
}

/// The text is a cache key, so it names everything that the shaders depend on, on one adapter.
impl fmt::Display for KernelConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, shape, rule, is_resident, counts_births, .. } = self;
        let (rule, draws) = (rule.without_chance(), rule.chance().draws(0));
        for draw in draws.iter().filter(|draw| draw.threshold > 0) {
            write!(f, "with {} draws, ", if draw.is_rare() { "rare" } else { "common" })?;
        }
        write!(
            f,
            "{kernel} as {shape:?} under {rule:?} on a {}, ",
            self.layout.size.surface().noun()
        )?;
        write!(f, "resident: {is_resident}, births: {counts_births}")
    }
}

impl KernelConfig {
    /// `layout` must have the block width that `kernel` needs.
    pub fn new(
        kernel: Kernel,
        rule: Rule,
        layout: Layout,
        capabilities: Capabilities,
        overrides: &GpuOverrides,
    ) -> Self {
        let logic =
            Logic::new(rule.without_chance(), kernel.gates, layout.blocks == BlockWidth::Wide);
        let largest = kernel.shape.fitting_registers(
            logic.circuit(),
            layout.blocks,
            capabilities.is_software(),
        );
        let all_shapes: Vec<Shape> = std::iter::successors(Some(largest), Shape::halved).collect();
        let shapes = match overrides.halvings {
            Some(halvings) => std::slice::from_ref(&all_shapes[halvings.min(all_shapes.len() - 1)]),
            None => &all_shapes,
        };
        let tiling = |shape: Shape| {
            let rows = shape.tile_rows(&layout, &capabilities);
            Tiling::new(layout, rows.min(overrides.tile_rows.unwrap_or(rows)))
        };
        let workgroups = |shape: Shape| {
            tiling(shape).all_tiles().div_ceil(shape.tiles_per_workgroup(&capabilities).into())
        };
        // An invocation with fewer rows finishes sooner, but spends more of its work on ghosts.
        let can_be_resident = layout.halo == 0
            && !matches!(largest, Shape::Stream(_))
            && logic.circuit().is_some()
            && rule.is_deterministic();
        let resident = shapes.iter().rfind(|&&shape| can_be_resident && workgroups(shape) == 1);
        let filling =
            shapes.iter().find(|&&shape| workgroups(shape) >= capabilities.busy_workgroups);
        let shape = *resident.or(filling).or(shapes.last()).unwrap_or(&largest);
        let is_resident = resident.is_some();
        let halvings = all_shapes.iter().position(|&other| other == shape).unwrap_or(0);
        Self {
            kernel,
            rule,
            shape,
            halvings,
            is_resident,
            counts_births: false,
            tiling: tiling(shape),
            logic,
            layout,
            capabilities,
        }
    }

    pub(super) fn counting_births(self, counts_births: bool) -> Self {
        Self { counts_births, ..self }
    }

    /// How many counters a pass has for each generation.
    pub(super) fn counters(&self) -> usize {
        self.rule.kinds() + usize::from(self.counts_births)
    }

    /// The length of the longest possible pass of at most `most` generations.
    pub fn pass_length(&self, most: u64) -> u32 {
        let longest =
            if self.is_resident { LONGEST_RESIDENT_PASS } else { self.layout.longest_pass() };
        let length = if self.rule.is_deterministic() { most.min(longest.into()) as u32 } else { 1 };
        match self.shape {
            Shape::Stream(depth) => 1 << depth.min(length).ilog2(),
            Shape::Wide(_) | Shape::Stack(_) => length,
        }
    }

    /// Bytes read and written for each cell update, if nothing is read twice.
    #[cfg(any(feature = "cli", feature = "window"))]
    pub fn traffic(&self) -> f64 {
        let blocks = self.layout.blocks;
        let per_cell =
            self.layout.bit_planes as f64 * blocks.bytes() as f64 / f64::from(blocks.cells());
        2.0 * per_cell / f64::from(self.pass_length(blocks.ghosts().into()))
    }

    pub(super) fn tiles_per_workgroup(&self) -> u32 {
        self.shape.tiles_per_workgroup(&self.capabilities)
    }

    /// How many counts a tile keeps while it sleeps.
    pub(super) fn slots(&self) -> u32 {
        self.layout.blocks.ghosts() * self.counters() as u32
    }

    /// Returns a pass's length if it is compiled into the shader, as it is in the stream kernel.
    pub(super) fn compiled_length(&self, generations: u32) -> Option<u32> {
        matches!(self.shape, Shape::Stream(_)).then_some(generations)
    }

    /// The rows in a full tile of a small torus.
    pub(super) fn least_tile_rows(&self) -> u32 {
        let small = self.kernel.layout(Size::of(1, 1), self.rule);
        self.shape.tile_rows(&small, &self.capabilities)
    }

    /// A shader with the constants that `shaders/tiles.wgsl` needs.
    fn tile_shader(&self, name: ShaderId, counts: bool) -> Shader {
        self.layout
            .shader(name)
            .with("KINDS", self.rule.kinds() as u32)
            .with("COUNTERS", self.counters() as u32)
            .with("SLOTS", self.slots())
            .with("TILES_PER_WORKGROUP", self.tiles_per_workgroup())
            .with_flag("COUNTS", counts)
            .with_flag("COUNTS_BIRTHS", counts && self.counts_births)
    }

    /// The shader that lists the tiles for a pass.
    pub fn list_shader(&self, counts: bool) -> Shader {
        self.tile_shader(ShaderId::ListTiles, counts)
    }

    /// The shader for a pass of `generations`.
    pub fn shader(&self, generations: u32, counts: bool) -> Shader {
        let shader = match self.shape {
            Shape::Wide(rows) => {
                let seen =
                    self.logic.circuit().map_or(self.layout.bit_planes, Circuit::seen_planes);
                self.logic
                    .for_words(self.tile_shader(ShaderId::Wide, counts), self.kernel.multiplies)
                    .with("SEEN_PLANES", seen as u32)
                    .with("ROWS", rows)
                    .with("PAIRS", self.layout.blocks.words() / 2)
            }
            Shape::Stack(rows) => self
                .logic
                .for_quads(self.tile_shader(ShaderId::Stack, counts))
                .with("ROWS", rows)
                .with("PAIRS", rows / 2),
            Shape::Stream(_) => {
                let is_small = self.logic.circuit().is_some_and(|it| it.gates_per_word() < 40.0);
                self.logic
                    .for_quads(self.tile_shader(ShaderId::Stream, counts))
                    .with("DEPTH", generations)
                    .with("PAIRS", 1 + u32::from(is_small && !self.capabilities.is_software()))
            }
        };
        let is_stream = matches!(self.shape, Shape::Stream(_));
        shader
            .with("LAYERS", self.shape.layers())
            .with_flag("RESIDENT", self.is_resident)
            .with_flag("BOUNDED", self.layout.size.surface() == Surface::Bounded)
            .with_flag("MIXED_KIND", self.rule.has_mixed_kind())
            .with_access(is_stream && self.capabilities.has_access64)
    }
}
