//! Runs any rule's circuit on some rows of a [small torus](super::small_torus), one gate at a time.
//!
//! Each signal has a *strand* of memory, with a word for each row. The rows above and below a cell
//! are then the same strand, read from a word earlier or later.

use super::small_torus::Beside;
use crate::circuit::{Circuit, GateSet, Netlist};
use teralife_core::Rule;

/// The most rows that are made at once.
pub(super) const ROWS: usize = 128;

/// A strand has two more, for their neighbours.
const STRAND: usize = ROWS + 2;

/// A gate of two inputs, with the places in memory of those and of its result, which is the latest.
struct Instruction {
    table: u8,
    operands: [usize; 2],
    result: usize,
}

pub(super) struct Strands {
    planes: usize,
    summarise: Vec<Instruction>,
    combine: Vec<Instruction>,
    /// The place of each plane of the next generation.
    results: Vec<usize>,
    words: usize,
}

/// Gives each gate a strand from `*end` on. Returns the instructions, and the places of the outputs.
fn lay_out(
    netlist: &Netlist,
    mut places: Vec<usize>,
    end: &mut usize,
) -> (Vec<Instruction>, Vec<usize>) {
    let mut instructions = Vec::new();
    for gate in netlist.nodes.iter().filter_map(|node| node.as_gate()) {
        let operands = [0, 1].map(|operand| places[usize::from(gate.inputs[operand])]);
        instructions.push(Instruction { table: gate.table, operands, result: *end });
        places.push(*end);
        *end += STRAND;
    }
    (instructions, netlist.outputs.iter().map(|&wire| places[usize::from(wire)]).collect())
}

#[inline(always)]
fn apply(result: &mut [u64], a: &[u64], b: &[u64], gate: impl Fn(u64, u64) -> u64) {
    for (result, (&a, &b)) in result.iter_mut().zip(a.iter().zip(b)) {
        *result = gate(a, b);
    }
}

#[inline(always)]
fn execute(instructions: &[Instruction], rows: usize, signals: &mut [u64]) {
    for &Instruction { table, operands: [a, b], result } in instructions {
        let (known, rest) = signals.split_at_mut(result);
        let (result, a, b) = (&mut rest[..rows], &known[a..][..rows], &known[b..][..rows]);
        match table {
            0xC0 => apply(result, a, b, |a, b| a & b),
            0xFC => apply(result, a, b, |a, b| a | b),
            0x3C => apply(result, a, b, |a, b| a ^ b),
            0x30 => apply(result, a, b, |a, b| a & !b),
            0x0C => apply(result, a, b, |a, b| !a & b),
            _ => apply(result, a, b, |a, _| !a),
        }
    }
}

impl Strands {
    pub fn new(rule: Rule) -> Self {
        let [summarise, combine] = Circuit::for_rule(rule, GateSet::Binary).for_one_row();
        let mut words = summarise.inputs * STRAND;
        let inputs = (0..words).step_by(STRAND).collect();
        let (summarise, summary) = lay_out(&summarise, inputs, &mut words);
        // The fourth row's summary is never read.
        let rows = (0..4).flat_map(|row| summary.iter().map(move |place| place + row));
        let (combine, results) = lay_out(&combine, rows.collect(), &mut words);
        Self { planes: rule.planes(), summarise, combine, results, words }
    }

    /// The length of the `signals` that it needs.
    pub fn words(&self) -> usize {
        self.words
    }

    /// Makes `count` rows, from each plane of those and of the two around them.
    #[inline(always)]
    pub fn run<'a>(
        &self,
        plane_of: impl Fn(usize) -> Beside<'a>,
        count: usize,
        signals: &mut [u64],
    ) {
        for (plane, strands) in signals.chunks_exact_mut(3 * STRAND).take(self.planes).enumerate() {
            let (wests, rest) = strands.split_at_mut(STRAND);
            let (centres, easts) = rest.split_at_mut(STRAND);
            let places = wests.iter_mut().zip(centres).zip(easts);
            for (row, ((west, centre), east)) in plane_of(plane).rows().zip(places) {
                [*west, *centre, *east] = row;
            }
        }
        execute(&self.summarise, count + 2, signals);
        execute(&self.combine, count, signals);
    }

    /// Starts with one plane of the rows that were made last.
    pub fn result<'a>(&self, plane: usize, signals: &'a [u64]) -> &'a [u64] {
        &signals[self.results[plane]..]
    }
}
