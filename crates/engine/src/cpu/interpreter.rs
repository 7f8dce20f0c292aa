//! Runs any circuit, one gate at a time over a group of rows, so that choosing the gate costs
//! little beside computing it.

use std::cell::Cell;

use super::{line::Line, registers::Registers};
use crate::circuit::{Circuit, Netlist, Node, Side, Wire};

/// Pairs of rows in a group.
const PAIRS: usize = 8;
/// A group's summaries: of its even rows and one more, then of its odd rows and one more.
const SUMMARIES: usize = 2 * (PAIRS + 1);

/// A node, with the places in the signals' memory of its result and its operands.
struct Instruction {
    node: Node,
    result: usize,
    operands: [usize; 2],
}

pub(super) struct Program {
    planes: usize,
    summarise: Vec<Instruction>,
    combine: Vec<Instruction>,
    outputs: Vec<usize>,
    lines: usize,
}

/// Gives each node `length` lines from `*end` on, reusing those of nodes that are no longer read.
/// Returns the instructions and the places of the outputs.
fn allocate(
    netlist: &Netlist,
    mut places: Vec<usize>,
    length: usize,
    end: &mut usize,
) -> (Vec<Instruction>, Vec<usize>) {
    // A two-input gate that ignores an operand repeats another in its place.
    let operands = |node: &Node| [0, 1].map(|operand| node.operands()[operand]);
    let (mut instructions, mut free) = (Vec::new(), Vec::new());
    for (index, node) in netlist.nodes.iter().enumerate() {
        let result = free.pop().unwrap_or_else(|| std::mem::replace(end, *end + length));
        let wires = operands(node);
        instructions.push(Instruction {
            node: *node,
            result,
            operands: wires.map(|wire| places[usize::from(wire)]),
        });
        places.push(result);
        let is_read_later = |wire: Wire| {
            netlist.outputs.contains(&wire)
                || netlist.nodes[index + 1..].iter().any(|later| operands(later).contains(&wire))
        };
        for wire in wires {
            if usize::from(wire) >= netlist.inputs
                && !is_read_later(wire)
                && !free.contains(&places[usize::from(wire)])
            {
                free.push(places[usize::from(wire)]);
            }
        }
    }
    (instructions, netlist.outputs.iter().map(|&wire| places[usize::from(wire)]).collect())
}

#[inline(always)]
fn run<R: Registers, const N: usize>(instructions: &[Instruction], signals: &[Cell<Line>]) {
    for &Instruction { node, result, operands: [a, b] } in instructions {
        let (result, a, b) = (&signals[result..][..N], &signals[a..][..N], &signals[b..][..N]);
        macro_rules! each {
            (|$a:ident, $b:pat_param| $value:expr) => {
                for index in 0..N {
                    let ($a, $b) = (R::load(a[index].get()), R::load(b[index].get()));
                    result[index].set($value.store());
                }
            };
        }
        match node {
            Node::Shift(Side::West, _) => each!(|a, _| a.shifted(Side::West)),
            Node::Shift(Side::East, _) => each!(|a, _| a.shifted(Side::East)),
            Node::Shift(Side::Near, _) => each!(|a, _| a.shifted(Side::Near)),
            Node::Shift(Side::Far, _) => each!(|a, _| a.shifted(Side::Far)),
            Node::Gate(gate) => match gate.table {
                0xC0 => each!(|a, b| a & b),
                0xFC => each!(|a, b| a | b),
                0x3C => each!(|a, b| a ^ b),
                0x30 => each!(|a, b| a & !b),
                0x0C => each!(|a, b| !a & b),
                _ => each!(|a, _| !a),
            },
        }
    }
}

impl Program {
    /// Rows beyond a tile's last that a generation may read and write.
    pub const SPARE_ROWS: usize = 2 * PAIRS + 2;

    /// `circuit` has only two-input gates.
    pub fn new(circuit: &Circuit) -> Self {
        let planes = circuit.planes();
        let mut lines = planes * SUMMARIES;
        let inputs = (0..planes).map(|plane| plane * SUMMARIES).collect();
        let (summarise, summary) = allocate(&circuit.summarise, inputs, SUMMARIES, &mut lines);
        let rows = [0, PAIRS + 1, 1, PAIRS + 2]
            .iter()
            .flat_map(|row| summary.iter().map(move |signal| signal + row));
        let (combine, outputs) = allocate(&circuit.combine, rows.collect(), PAIRS, &mut lines);
        Self { planes, summarise, combine, outputs, lines }
    }

    /// Writes the next generation of rows `1..=rows` of `lines` over rows `0..rows`.
    #[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
    pub fn generation<R: Registers>(
        &self,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
    ) {
        signals.resize(self.lines.max(signals.len()), Line::default());
        let (signals, planes) = (Cell::from_mut(&mut signals[..]).as_slice_of_cells(), self.planes);
        for top in (0..rows).step_by(2 * PAIRS) {
            let group = &mut lines[top * planes..][..SUMMARIES * planes];
            for plane in 0..planes {
                for row in 0..SUMMARIES {
                    signals[plane * SUMMARIES + row % 2 * (PAIRS + 1) + row / 2]
                        .set(group[row * planes + plane]);
                }
            }
            run::<R, SUMMARIES>(&self.summarise, signals);
            run::<R, PAIRS>(&self.combine, signals);
            for (line, &output) in self.outputs.iter().enumerate() {
                for (pair, cells) in signals[output..][..PAIRS].iter().enumerate() {
                    group[pair * 2 * planes + line] = cells.get();
                }
            }
        }
    }
}
