//! Gives a shader the code that finds next states: a rule's circuit, or a walk through its diagram.

use std::sync::Arc;

use super::Shader;
use crate::{
    Rule,
    engine::circuit::{Circuit, GateSet},
    life::{CircuitRule, Diagram, Transition},
};

#[derive(Clone)]
pub(super) struct Logic {
    rule: Rule,
    /// Whether the shader exchanges rows and columns.
    is_transposed: bool,
    /// It is `None` under a rule that has a diagram.
    circuit: Option<Arc<Circuit>>,
}

impl Logic {
    pub fn new(rule: Rule, gates: GateSet, is_transposed: bool) -> Self {
        let turned = |rule: CircuitRule| if is_transposed { rule.transposed() } else { rule };
        let circuit = rule.for_circuit().map(|rule| Circuit::for_rule(turned(rule), gates));
        Self { rule, is_transposed, circuit }
    }

    pub fn circuit(&self) -> Option<&Circuit> {
        self.circuit.as_deref()
    }

    fn with_diagram(&self, shader: Shader, diagram: &Diagram, is_in_quads: bool) -> Shader {
        let turned =
            |&place: &u8| if self.is_transposed { place % 3 * 3 + place / 3 } else { place };
        let places =
            diagram.inputs.iter().map(turned).rfold(0, |all, place| all << 4 | u64::from(place));
        shader
            .with_diagram_of(self.rule)
            .with("ROOT", diagram.root)
            .with("INPUTS", diagram.inputs.len() as u32)
            .with("PLACES", places as u32)
            .with("LAST_PLACE", (places >> 32) as u32)
            .with("SIGNALS", 3 * self.rule.bit_planes() as u32)
            .with_flag("FILLS_EMPTY_SPACE", self.rule.fills_empty_space())
            .with_flag("IN_QUADS", is_in_quads)
            .with_include("circuit", "#include diagram".to_owned())
    }

    /// Supplies `#include circuit` as `shaders/pairs.wgsl` takes it.
    pub fn for_quads(&self, shader: Shader) -> Shader {
        match (&self.circuit, self.rule.transition()) {
            (_, Transition::Diagram(diagram)) => self.with_diagram(shader, diagram, true),
            (circuit, _) => {
                shader.with_include("circuit", circuit.iter().map(|it| it.to_wgsl()).collect())
            }
        }
    }

    /// Supplies it as `shaders/wide.wgsl` takes it. Life's circuit of ternary gates is in `life.wgsl`, and
    /// may have a gate that `multiplies`.
    pub fn for_words(&self, shader: Shader, multiplies: bool) -> Shader {
        if let Transition::Diagram(diagram) = self.rule.transition() {
            return self.with_diagram(shader, diagram, false);
        }
        let Some(circuit) = &self.circuit else { return shader };
        let shader = shader.with("SIGNALS", circuit.signals() as u32);
        if self.rule == Rule::LIFE && circuit.set == GateSet::Ternary {
            let shader = shader.with_flag("MULTIPLIES", multiplies);
            return shader.with_include("circuit", "#include life".to_owned());
        }
        shader.with_include("circuit", circuit.to_transposed_wgsl())
    }
}
