//! Names the kernels that step a torus, and picks a default for each kind of adapter.

use std::{fmt, str::FromStr};

use super::{BlockWidth, Capabilities, Layout, Processor};
use crate::{
    Error, Result, Rule, Size,
    engine::circuit::GateSet::{self, Binary, Fused, Ternary},
    error::bail,
};

/// How a tile is shared among invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `shaders/wide.wgsl`, with this many rows in each invocation.
    Wide(u32),
    /// `shaders/stack.wgsl`, with this many rows in each invocation.
    Stack(u32),
    /// `shaders/stream.wgsl`, with this many generations in its pipeline.
    Stream(u32),
}

/// A kernel, in its largest shape. A large circuit or a small torus gets a smaller one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kernel {
    pub shape: Shape,
    pub gates: GateSet,
    /// Whether one of Life's gates goes to the multipliers: see `shaders/life.wgsl`.
    pub multiplies: bool,
}

/// The most bit planes for which the wide and stack kernels have enough registers.
pub(super) const MOST_REGISTER_PLANES: usize = 2;

const WIDE: Shape = Shape::Wide(4);

impl Kernel {
    pub const ALL: [Self; 10] = [
        Self::new(WIDE, Ternary),
        Self { multiplies: true, ..Self::new(WIDE, Ternary) },
        Self::new(WIDE, Fused),
        Self::new(WIDE, Binary),
        Self::new(Shape::Stack(16), Ternary),
        Self::new(Shape::Stack(16), Fused),
        Self::new(Shape::Stack(16), Binary),
        Self::new(Shape::Stack(8), Binary),
        Self::new(Shape::Stream(8), Ternary),
        Self::new(Shape::Stream(8), Binary),
    ];

    /// Under a stepwise rule, other shaders do most of the work. They want narrow blocks.
    pub(super) const STEPWISE: Self = Self::new(Shape::Stack(8), Binary);

    const fn new(shape: Shape, gates: GateSet) -> Self {
        Self { shape, gates, multiplies: false }
    }

    /// A good guess, for use until a measurement is cached.
    pub fn default_for(capabilities: &Capabilities, size: Size, rule: Rule) -> Self {
        let wide = Self::new(WIDE, Ternary);
        match capabilities.processor {
            _ if rule.is_stepwise() => Self::STEPWISE,
            Processor::Nvidia if wide.suits(capabilities, size, rule) => wide,
            Processor::Nvidia => Self::new(Shape::Stack(16), Ternary),
            // The wide kernel takes all of an RDNA2 lane's registers, and this one takes half.
            Processor::Amd => Self::new(Shape::Stack(16), Fused),
            // Apple's and Intel's GPUs have 128 registers a lane at most.
            Processor::OtherGpu => Self::new(Shape::Stack(8), Binary),
            Processor::Software => Self::new(Shape::Stream(8), Binary),
        }
    }

    /// Returns this kernel, or a substitute that can count births under `rule`. The wide and stack
    /// kernels have workgroup memory for only two counts a generation.
    pub(super) fn for_births(self, rule: Rule) -> Self {
        if rule.kinds() == 1 {
            return self;
        }
        Self::new(Shape::Stream(8), if self.gates == Ternary { Ternary } else { Binary })
    }

    /// Whether it may be chosen automatically. Wide blocks allow a smaller maximum width, and a
    /// tall, narrow torus would leave most of each block empty.
    pub(super) fn suits(self, capabilities: &Capabilities, size: Size, rule: Rule) -> bool {
        if !matches!(self.shape, Shape::Wide(_)) {
            return true;
        }
        let layout = self.layout(size, rule);
        let narrow = Layout::single_band(size, rule.bit_planes(), BlockWidth::Narrow);
        layout.blocks == BlockWidth::Wide
            && layout.bytes() <= narrow.bytes().saturating_add(1 << 24)
            && layout.in_bands(capabilities.binding_bytes, None).is_ok()
    }

    /// Its layout for a torus in a single band. Of the rule, only the number of states matters.
    pub fn layout(self, size: Size, rule: Rule) -> Layout {
        let is_wide =
            matches!(self.shape, Shape::Wide(_)) && rule.bit_planes() <= MOST_REGISTER_PLANES;
        let blocks = if is_wide { BlockWidth::Wide } else { BlockWidth::Narrow };
        Layout::single_band(size, rule.bit_planes(), blocks)
    }

    #[cfg(feature = "cli")]
    pub fn summary(&self) -> String {
        let shape = match self.shape {
            Shape::Wide(rows) => format!("holds {rows} rows of 16 words for 16 generations"),
            Shape::Stack(rows) => format!("holds {rows} rows of 4 words for 8 generations"),
            Shape::Stream(depth) => format!("walks down a tile through {depth} generations"),
        };
        let gates = match self.gates {
            _ if self.multiplies => "as ternary, with one of Life's gates on the multipliers",
            Binary => "two-input gates",
            Fused => "AMD's three-input gates",
            Ternary => "any three-input gates (NVIDIA, Intel Arc)",
        };
        format!("{shape}; {gates}")
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = match self.shape {
            Shape::Wide(_) => "wide".to_owned(),
            Shape::Stack(rows) => format!("stack{rows}"),
            Shape::Stream(depth) => format!("stream{depth}"),
        };
        let gates = match self.gates {
            _ if self.multiplies => "multiply",
            Binary => "binary",
            Fused => "fused",
            Ternary => "ternary",
        };
        f.pad(&format!("{shape}-{gates}"))
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|kernel| kernel.to_string() == name) {
            Some(kernel) => Ok(kernel),
            None => bail!(Argument, "there is no kernel {name:?}: `teralife kernel` lists them"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_goes_by_its_own_name_and_no_other() {
        for kernel in Kernel::ALL {
            assert_eq!(kernel.to_string().parse::<Kernel>().unwrap(), kernel);
        }
        let refusal = "stream4-binary".parse::<Kernel>().unwrap_err();
        assert!(refusal.to_string().contains("`teralife kernel` lists them"));
    }

    #[test]
    fn nvidia_gets_the_wide_kernel_unless_a_torus_would_fit_worse() {
        let default = |width, height, rule: &str| {
            let nvidia = Capabilities::least(Processor::Nvidia);
            Kernel::default_for(&nvidia, Size::of(width, height), rule.parse().unwrap()).to_string()
        };
        for (side, rule) in [(64, "Life"), (1024, "HighLife"), (500_000, "Life"), (4096, "345/2/4")]
        {
            assert_eq!(default(side, side, rule), "wide-ternary");
        }
        assert_eq!(default(4096, 4096, "QuadLife"), "stack16-ternary");
        assert_eq!(default(100, 50_000_000, "Life"), "stack16-ternary");
        assert_eq!(default(300_000_000, 10, "Life"), "stack16-ternary");
    }
}
