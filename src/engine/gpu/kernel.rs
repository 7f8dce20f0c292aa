//! The variants of the step kernel.

use std::{fmt, str::FromStr};

use super::{Capabilities, Layout, Name, Processor, Shader, layout::GHOSTS, shader::WORKGROUP};
use crate::{
    Error, Result, Rule,
    engine::circuit::{Circuit, GateSet},
    error::bail,
};

/// How a tile is shared among invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `shaders/stream.wgsl`, with so many generations in its pipeline.
    Stream(u32),
    /// `shaders/stack.wgsl`, with so many rows in each invocation.
    Stack(u32),
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Stream(8), Self::Stream(4), Self::Stack(16), Self::Stack(8)];
}

/// Invocations in a stack, and stacks in a workgroup.
const LAYERS: u32 = 16;
const ACROSS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kernel {
    pub shape: Shape,
    pub gates: GateSet,
}

impl Kernel {
    pub fn all() -> impl Iterator<Item = Self> {
        Shape::ALL.into_iter().flat_map(|shape| GateSet::ALL.map(|gates| Self { shape, gates }))
    }

    /// A good guess, for use until a measurement is cached.
    pub fn default_for(capabilities: &Capabilities) -> Self {
        let (shape, gates) = match capabilities.processor {
            Processor::Software => (Shape::Stream(8), GateSet::Binary),
            Processor::Nvidia => (Shape::Stack(16), GateSet::Ternary),
            Processor::Amd => (Shape::Stack(16), GateSet::Fused),
            Processor::OtherGpu => (Shape::Stack(8), GateSet::Binary),
        };
        Self { shape, gates }
    }

    pub fn summary(&self) -> String {
        let shape = match self.shape {
            Shape::Stream(depth) => format!("walks down a tile through {depth} generations"),
            Shape::Stack(rows) => {
                format!("holds {rows} rows an invocation for {GHOSTS} generations")
            }
        };
        let gates = match self.gates {
            GateSet::Binary => "two-input gates",
            GateSet::Fused => "AMD's three-input gates",
            GateSet::Ternary => "any three-input gates (NVIDIA, Intel Arc)",
        };
        format!("{shape}; {gates}")
    }

    /// This variant made ready for a rule. Larger circuits get smaller shapes, so that they still
    /// fit a GPU's registers; a software adapter has no such limit, only compile time.
    pub fn for_rule(self, rule: Rule, capabilities: &Capabilities) -> Program {
        let software = capabilities.is_software();
        let circuit = Circuit::for_rule(rule, self.gates);
        let (planes, gates) = (circuit.planes() as u32, circuit.gates_per_word());
        let mut shape = match self.shape {
            Shape::Stack(rows) if planes <= 2 && gates < 80.0 => {
                Shape::Stack((rows / planes).max(8))
            }
            Shape::Stack(rows) => Shape::Stream(rows / 2),
            stream => stream,
        };
        if let Shape::Stream(depth) = &mut shape {
            let most_carried = if software { usize::MAX } else { 6 * *depth as usize };
            while *depth > 2
                && (circuit.carried() * *depth as usize > most_carried
                    || gates * f64::from(*depth) > 700.0)
            {
                *depth /= 2;
            }
        }
        Program {
            shape,
            planes: circuit.planes(),
            circuit: circuit.to_wgsl(),
            unrolled: !software && gates < 40.0,
            software,
        }
    }
}

/// A kernel variant for one rule.
pub(crate) struct Program {
    shape: Shape,
    planes: usize,
    circuit: String,
    unrolled: bool,
    software: bool,
}

impl Program {
    /// The longest pass that it can do of at most `most` generations.
    pub fn pass_length(&self, most: u32) -> u32 {
        match self.shape {
            Shape::Stream(depth) => 1 << depth.min(most).ilog2(),
            Shape::Stack(_) => GHOSTS.min(most),
        }
    }

    /// The height of a tile, when a torus of `blocks` blocks should keep `lanes` invocations busy.
    pub fn tile_rows(&self, blocks: u64, lanes: u64) -> u32 {
        match self.shape {
            Shape::Stream(_) => (blocks / lanes).clamp(32, 256) as u32,
            Shape::Stack(rows) => rows * LAYERS - 2 * GHOSTS,
        }
    }

    /// Bytes read and written for each cell update, if nothing is read twice.
    pub fn traffic(&self) -> f64 {
        2.0 * self.planes as f64 / 7.0 / f64::from(self.pass_length(GHOSTS))
    }

    pub fn tiles_per_workgroup(&self) -> u32 {
        match self.shape {
            // A software adapter's threads take whole workgroups, and small ones share out evenly.
            Shape::Stream(_) if self.software => 8,
            Shape::Stream(_) => WORKGROUP,
            Shape::Stack(_) => ACROSS,
        }
    }

    /// The WGSL for a pass of `generations`.
    pub fn shader(&self, generations: u32, layout: &Layout, capabilities: &Capabilities) -> Shader {
        let shader = match self.shape {
            Shape::Stream(_) => layout
                .shader(Name::Stream)
                .with("DEPTH", generations)
                .with("LANES", self.tiles_per_workgroup())
                .with("PAIRS", 1 + u32::from(self.unrolled)),
            Shape::Stack(rows) => layout
                .shader(Name::Stack)
                .with("LAYERS", LAYERS)
                .with("ROWS", rows)
                .with("PAIRS", rows / 2),
        };
        shader.including("circuit", self.circuit.clone()).with_access(capabilities)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Shape::Stream(number) | Shape::Stack(number)) = self.shape;
        let shape = if matches!(self.shape, Shape::Stream(_)) { "stream" } else { "stack" };
        f.pad(&format!("{shape}{number}-{:?}", self.gates).to_lowercase())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::all().find(|kernel| kernel.to_string() == name) {
            Some(kernel) => Ok(kernel),
            None => bail!(Argument, "there is no kernel {name:?}: `teralife kernel` lists them"),
        }
    }
}
