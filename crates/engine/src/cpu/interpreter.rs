//! Runs the circuit of any rule, one gate at a time.
//!
//! Deciding which gate comes next takes longer than computing it for one vector, so each gate is
//! applied to many rows before the next is looked at. Every signal of the circuit therefore has a
//! *slot* of several lines in a scratch buffer, and an instruction reads two slots and writes a
//! third. A slot is reused once its signal has been read for the last time, which keeps the buffer
//! in the first-level cache.
//!
//! The caller copies rows of cells into the first slots. The *summarise* half of the circuit runs
//! on all those rows. The *combine* half then needs the summaries of four neighbouring rows, and
//! gets them by reading the same slots at four different offsets.
//!
//! A [tile](TileProgram) has one row in each line. A [small torus](super::small_torus) has one row
//! in each word, so offsets are counted in words, and a read need not start where a line does.

use super::{
    line::{LINE_WORDS, Line},
    registers::Registers,
};
use crate::circuit::{A, B, Circuit, Netlist, Node, Side, Wire};

const AND: u8 = A & B;
const OR: u8 = A | B;
const XOR: u8 = A ^ B;
const AND_NOT: u8 = A & !B;
const NOT_AND: u8 = !A & B;

/// A node of the circuit, with the words at which its result and its operands start. Those are
/// narrow, so that adding a length cannot overflow and each slot needs only one bounds check.
struct Instruction {
    node: Node,
    result: u32,
    operands: [u32; 2],
}

/// A circuit of two-input gates, with a slot chosen for each signal.
pub(super) struct Program {
    summarise: Vec<Instruction>,
    combine: Vec<Instruction>,
    /// The word at which each output of the circuit starts.
    pub outputs: Vec<usize>,
    /// The length of the scratch buffer.
    pub lines: usize,
}

/// Gives each node a slot of `length` words. New slots are added at `*end`, and the inputs are at
/// `starts`. Returns the instructions, and where the outputs start.
fn allocate(
    netlist: &Netlist,
    mut starts: Vec<usize>,
    length: usize,
    end: &mut usize,
) -> (Vec<Instruction>, Vec<usize>) {
    // The third operand of a two-input gate repeats one of the others.
    let operands = |node: &Node| [0, 1].map(|operand| node.operands()[operand]);
    let mut instructions = Vec::new();
    let mut free = Vec::new();
    for (index, node) in netlist.nodes.iter().enumerate() {
        let result = free.pop().unwrap_or_else(|| std::mem::replace(end, *end + length));
        let wires = operands(node);
        let operand_starts = wires.map(|wire| starts[usize::from(wire)]);
        instructions.push(Instruction {
            node: *node,
            result: result as u32,
            operands: operand_starts.map(|start| start as u32),
        });
        starts.push(result);
        let is_read_later = |wire: Wire| {
            netlist.outputs.contains(&wire)
                || netlist.nodes[index + 1..].iter().any(|later| operands(later).contains(&wire))
        };
        for (wire, start) in wires.into_iter().zip(operand_starts) {
            let is_input = usize::from(wire) < netlist.inputs;
            if !is_input && !is_read_later(wire) && !free.contains(&start) {
                free.push(start);
            }
        }
    }
    (instructions, netlist.outputs.iter().map(|&wire| starts[usize::from(wire)]).collect())
}

/// Applies each instruction to so many `lines`.
#[inline(always)]
fn execute<R: Registers>(instructions: &[Instruction], lines: usize, words: &mut [u64]) {
    let length = lines * LINE_WORDS;
    let slot = |start: u32| start as usize..start as usize + length;
    for &Instruction { node, result, operands: [a, b] } in instructions {
        // The slots are sliced anew for each line, since they cannot be borrowed all at once. Their
        // bounds are the same each time, so the compiler checks them only once.
        macro_rules! each_line {
            (|$a:ident, $b:pat_param| $value:expr) => {
                for index in 0..lines {
                    let $a = R::load(Line(words[slot(a)].as_chunks().0[index]));
                    let $b = R::load(Line(words[slot(b)].as_chunks().0[index]));
                    words[slot(result)].as_chunks_mut().0[index] = $value.store().0;
                }
            };
        }
        match node {
            Node::Shift(Side::West, _) => each_line!(|a, _| a.shifted(Side::West)),
            Node::Shift(Side::East, _) => each_line!(|a, _| a.shifted(Side::East)),
            Node::Shift(Side::Near, _) => each_line!(|a, _| a.shifted(Side::Near)),
            Node::Shift(Side::Far, _) => each_line!(|a, _| a.shifted(Side::Far)),
            Node::Gate(gate) => match gate.table {
                AND => each_line!(|a, b| a & b),
                OR => each_line!(|a, b| a | b),
                XOR => each_line!(|a, b| a ^ b),
                AND_NOT => each_line!(|a, b| a & !b),
                NOT_AND => each_line!(|a, b| !a & b),
                _ => each_line!(|a, _| !a),
            },
        }
    }
}

impl Program {
    /// The slots of the two halves have `lines[0]` and `lines[1]` lines. The summaries of rows a,
    /// b, c and d start `row_offsets` words into their slots.
    pub fn new(
        [summarise, combine]: [&Netlist; 2],
        lines: [usize; 2],
        row_offsets: [usize; 4],
    ) -> Self {
        let [summarise_words, combine_words] = lines.map(|lines| lines * LINE_WORDS);
        let mut end = summarise.inputs * summarise_words;
        let inputs = (0..end).step_by(summarise_words).collect();
        let (summarise, summary) = allocate(summarise, inputs, summarise_words, &mut end);
        let rows = row_offsets.iter().flat_map(|row| summary.iter().map(move |start| start + row));
        let (combine, outputs) = allocate(combine, rows.collect(), combine_words, &mut end);
        Self { summarise, combine, outputs, lines: end / LINE_WORDS }
    }

    /// Runs the two halves on the first `lines[0]` and `lines[1]` lines of their slots.
    #[inline(always)]
    pub fn run<R: Registers>(&self, lines: [usize; 2], signals: &mut [Line]) {
        let words = bytemuck::cast_slice_mut(signals);
        execute::<R>(&self.summarise, lines[0], words);
        execute::<R>(&self.combine, lines[1], words);
    }
}

/// The pairs of a tile's rows that are computed at once.
const PAIRS: usize = 8;
/// The rows that those depend on. A slot holds the even ones, and then the odd ones.
const INPUT_ROWS: usize = 2 * (PAIRS + 1);

/// A program for the rows of a tile.
pub(super) struct TileProgram {
    program: Program,
    bit_planes: usize,
}

impl TileProgram {
    /// The rows beyond a tile's last that a generation may read and write.
    pub const SPARE_ROWS: usize = INPUT_ROWS;

    pub fn new(circuit: &Circuit) -> Self {
        let halves = [&circuit.summarise, &circuit.combine];
        let row_offsets = [0, PAIRS + 1, 1, PAIRS + 2].map(|line| line * LINE_WORDS);
        let program = Program::new(halves, [INPUT_ROWS, PAIRS], row_offsets);
        Self { program, bit_planes: circuit.bit_planes() }
    }

    /// Writes the next generation of rows `1..=rows` of `lines` over rows `0..rows`.
    #[cfg_attr(not(unoptimised), inline(always))] // build.rs says why.
    pub fn generation<R: Registers>(
        &self,
        lines: &mut [Line],
        rows: usize,
        signals: &mut Vec<Line>,
    ) {
        let &Self { ref program, bit_planes } = self;
        signals.resize(program.lines.max(signals.len()), Line::default());
        let signals = &mut signals[..];
        for top in (0..rows).step_by(2 * PAIRS) {
            let group = &mut lines[top * bit_planes..][..INPUT_ROWS * bit_planes];
            for plane in 0..bit_planes {
                for row in 0..INPUT_ROWS {
                    let line = row % 2 * (PAIRS + 1) + row / 2;
                    signals[plane * INPUT_ROWS + line] = group[row * bit_planes + plane];
                }
            }
            program.run::<R>([INPUT_ROWS, PAIRS], signals);
            for (line, &output) in program.outputs.iter().enumerate() {
                for (pair, &cells) in signals[output / LINE_WORDS..][..PAIRS].iter().enumerate() {
                    group[pair * 2 * bit_planes + line] = cells;
                }
            }
        }
    }
}
