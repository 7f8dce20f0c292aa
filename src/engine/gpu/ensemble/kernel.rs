//! Decides how small tori are shared among a workgroup's registers, and generates the shaders.

use std::fmt;

use crate::{
    Rule, Size,
    engine::{
        circuit::GateSet,
        gpu::{Capabilities, Kernel, Logic, Shader, ShaderId, capabilities::Processor},
    },
};

/// The most words of one torus that an invocation holds. It holds two tori.
const MOST_WORDS: u32 = 64;
/// WebGPU's default limits on invocations and on workgroup memory, less a little for padding.
const MOST_LANES: u32 = 256;
const SHARED_WORDS: u32 = 4096 - 8;

/// A lane's registers on Apple's and Intel's GPUs, and about how many a circuit needs for itself.
const FEW_REGISTERS: u32 = 128;
const TEMPORARIES: u32 = 32;

#[derive(Clone)]
pub(crate) struct EnsembleKernel {
    size: Size,
    rule: Rule,
    logic: Logic,
    gate_set: GateSet,
    /// The gates that step one word by one generation.
    pub(super) gates: f64,
    /// The rows in each invocation, which are an even number.
    rows: u32,
    /// The comparisons in each workgroup.
    pub(super) comparisons: u32,
}

fn row_words(size: Size, rule: Rule) -> u32 {
    size.width().div_ceil(32) * rule.bit_planes() as u32
}

/// The numbers of rows in an invocation with which a workgroup can hold a torus, from the fewest.
fn possible_rows(size: Size, rule: Rule) -> impl Iterator<Item = u32> {
    let words = row_words(size, rule);
    let fits = move |rows: &u32| {
        let layers = size.height().div_ceil(*rows);
        layers <= MOST_LANES && layers * words < SHARED_WORDS
    };
    (2..=(MOST_WORDS / words).min(size.height() + 1)).step_by(2).filter(fits)
}

/// The text is a cache key, so it names everything that the shaders depend on.
impl fmt::Display for EnsembleKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, rule, gate_set, rows, comparisons, .. } = self;
        write!(f, "soups of {size} under {rule:?}, {gate_set:?} gates, ")?;
        write!(f, "{rows} rows, {comparisons} comparisons")
    }
}

impl EnsembleKernel {
    pub fn is_possible(size: Size, rule: Rule) -> bool {
        rule.for_circuit().is_some() && possible_rows(size, rule).next().is_some()
    }

    /// Returns a kernel for each set of gates, the adapter's own first, or none for a large torus or a
    /// rule with a diagram.
    pub fn all(size: Size, rule: Rule, capabilities: &Capabilities) -> impl Iterator<Item = Self> {
        let own = Kernel::default_for(capabilities, size, rule).gates;
        let others = GateSet::ALL.into_iter().filter(move |&gates| gates != own);
        let gate_sets = std::iter::once(own).chain(others);
        gate_sets.filter_map(move |gates| Self::of(size, rule, capabilities, gates))
    }

    fn of(size: Size, rule: Rule, capabilities: &Capabilities, gate_set: GateSet) -> Option<Self> {
        let fewest_rows = possible_rows(size, rule).next()?;
        let logic = Logic::new(rule, gate_set, false);
        let gates = logic.circuit()?.gates_per_word();
        let usual_words = match capabilities.processor {
            // Software has no registers to run out of, and is slow at exchanging rows.
            Processor::Software => MOST_WORDS,
            Processor::Nvidia | Processor::Amd => MOST_WORDS / 2,
            Processor::OtherGpu => MOST_WORDS / 4,
        };
        // A large circuit must not be compiled too many times over.
        let wanted_words = usual_words / (gates / 16.0).clamp(1.0, 4.0) as u32;
        let words = row_words(size, rule);
        let modest = possible_rows(size, rule).filter(|rows| rows * words <= wanted_words);
        // Of those that need the fewest layers, the first has the fewest idle rows.
        let rows = modest.min_by_key(|&rows| size.height().div_ceil(rows)).unwrap_or(fewest_rows);
        let layers = size.height().div_ceil(rows);
        let wanted_lanes = if capabilities.is_software() { 16 } else { 128 };
        let comparisons =
            (wanted_lanes / layers).min(SHARED_WORDS / (2 * words * layers + 1)).max(1);
        Some(Self { size, rule, logic, gate_set, gates, rows, comparisons })
    }

    /// Whether a lane's rows of the hare, the tortoise and the next generation, and its neighbours'
    /// two rows, fit its registers. Otherwise they spill to memory, which is far slower.
    pub fn fits_registers(&self, capabilities: &Capabilities) -> bool {
        let registers = (3 * self.rows + 2) * row_words(self.size, self.rule) + TEMPORARIES;
        capabilities.processor != Processor::OtherGpu || registers <= FEW_REGISTERS
    }

    pub(super) fn torus_words(&self) -> u32 {
        row_words(self.size, self.rule) * self.size.height()
    }

    /// One of the shaders that include `shaders/ensemble.wgsl`.
    pub fn shader(&self, name: ShaderId) -> Shader {
        let height = self.size.height();
        let shader = Shader::new(name)
            .with("BIT_PLANES", self.rule.bit_planes() as u32)
            .with("COLUMNS", self.size.width().div_ceil(32))
            .with("LAST_BIT", (self.size.width() - 1) % 32)
            .with("HEIGHT", height);
        if name != ShaderId::EnsembleCompare {
            return shader;
        }
        let layers = height.div_ceil(self.rows);
        let edge_words = 2 * row_words(self.size, self.rule) * layers;
        self.logic
            .for_words(shader, false)
            .with("ROWS", self.rows)
            .with("ALL_ROWS", self.rows + 2)
            .with("PAIRS", self.rows / 2)
            .with("LAST_ROWS", height - (layers - 1) * self.rows)
            .with("LAYERS", layers)
            .with("COMPARISONS", self.comparisons)
            .with_flag("REUSES_EDGES", edge_words >= SHARED_WORDS)
            .with_flag("BOUNDED", !self.size.is_torus())
    }
}
