//! A netlist is a list of gates, each of which reads the netlist's inputs or earlier gates.
//!
//! A gate is given by its truth table, a byte. The constants [`A`], [`B`] and [`C`] are the tables of
//! the three operands themselves, so a formula in them gives that formula's table: `A & !B` is the
//! table of and-not.

use crate::bitwise::Bits;

/// A signal, by number: the inputs come first, then the nodes in order.
pub(crate) type Wire = u16;

pub(super) const OPERANDS: [u8; 3] = [0xF0, 0xCC, 0xAA];
pub(crate) const A: u8 = OPERANDS[0];
pub(crate) const B: u8 = OPERANDS[1];
pub(crate) const C: u8 = OPERANDS[2];

/// Any function of up to three signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gate {
    /// Bit `4a + 2b + c` is the output, as in NVIDIA's `LOP3`.
    pub table: u8,
    pub inputs: [Wire; 3],
}

impl Gate {
    /// Evaluates the table on every bit of three words, given a word with no bit set.
    #[inline(always)]
    pub(crate) fn apply<T: Bits>(&self, [a, b, c]: [T; 3], zero: T) -> T {
        let quarter = |at: u8| match self.table >> at & 3 {
            0 => zero,
            1 => !c,
            2 => c,
            _ => !zero,
        };
        let half = |at: u8| b & quarter(at + 2) | !b & quarter(at);
        a & half(4) | !a & half(0)
    }

    /// Points each operand that the table ignores at one that it reads, so that it keeps no other
    /// gate alive.
    pub(super) fn without_unused_inputs(self) -> Self {
        let reads = |operand: usize| {
            let set = OPERANDS[operand];
            (self.table & set) >> (4 >> operand) != self.table & !set
        };
        let filler = (0..3).rfind(|&operand| reads(operand)).map_or(0, |read| self.inputs[read]);
        let inputs = std::array::from_fn(|i| if reads(i) { self.inputs[i] } else { filler });
        Self { inputs, ..self }
    }

    /// Merges `inner`, the gate that drives `wire`, into this one, if that leaves at most three operands.
    fn absorbing(self, wire: Wire, inner: Self) -> Option<Self> {
        let others = self.inputs.into_iter().filter(|&input| input != wire);
        let mut wires: Vec<Wire> = others.chain(inner.inputs).collect();
        wires.sort_unstable();
        wires.dedup();
        (wires.len() <= 3).then(|| {
            let operand = |input| OPERANDS[wires.partition_point(|&known| known < input)];
            let inner = inner.apply(inner.inputs.map(operand), 0);
            let operands =
                self.inputs.map(|input| if input == wire { inner } else { operand(input) });
            let inputs = std::array::from_fn(|index| wires[index.min(wires.len() - 1)]);
            Self { table: self.apply(operands, 0), inputs }.without_unused_inputs()
        })
    }
}

/// Which neighbour within the row a shift brings to each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    West,
    East,
    /// West for some cells and east for the others, whichever is cheaper: cells are near in
    /// pairs, so a gate on a cell and its near neighbour serves both.
    Near,
    /// The neighbour that is not near.
    Far,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Gate(Gate),
    Shift(Side, Wire),
}

impl Node {
    pub(crate) fn as_gate(&self) -> Option<&Gate> {
        if let Self::Gate(gate) = self { Some(gate) } else { None }
    }

    /// A node that has fewer than three operands repeats some.
    pub(crate) fn operands(&self) -> [Wire; 3] {
        match *self {
            Self::Gate(gate) => gate.inputs,
            Self::Shift(_, input) => [input; 3],
        }
    }

    /// The same node, reading `rename(wire)` wherever it read `wire`.
    pub(super) fn renamed(self, mut rename: impl FnMut(Wire) -> Wire) -> Self {
        match self {
            Self::Gate(gate) => Self::Gate(Gate { inputs: gate.inputs.map(rename), ..gate }),
            Self::Shift(side, input) => Self::Shift(side, rename(input)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Netlist {
    pub inputs: usize,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Wire>,
}

impl Netlist {
    pub(super) fn new(inputs: usize) -> Self {
        Self { inputs, nodes: Vec::new(), outputs: Vec::new() }
    }

    pub(crate) fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.nodes.iter().filter_map(Node::as_gate)
    }

    pub(crate) fn reads(&self, wire: Wire) -> bool {
        self.outputs.contains(&wire)
            || self.nodes.iter().any(|node| node.operands().contains(&wire))
    }

    /// Adds a node, unless the same one is there already.
    pub(super) fn add(&mut self, node: Node) -> Wire {
        let index = self.nodes.iter().position(|old| *old == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        });
        (self.inputs + index) as Wire
    }

    pub(super) fn gate(&mut self, table: u8, inputs: [Wire; 3]) -> Wire {
        self.add(Node::Gate(Gate { table, inputs }))
    }

    pub(super) fn shift(&mut self, side: Side, input: Wire) -> Wire {
        self.add(Node::Shift(side, input))
    }

    pub(super) fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.gate(A & B, [a, b, b])
    }

    pub(super) fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.gate(A | B, [a, b, b])
    }

    pub(super) fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.gate(A ^ B, [a, b, b])
    }

    /// `a` and not `b`.
    pub(super) fn and_not(&mut self, a: Wire, b: Wire) -> Wire {
        self.gate(A & !B, [a, b, b])
    }

    /// Whether any of `first` and `rest` is set.
    pub(super) fn any(&mut self, first: Wire, rest: &[Wire]) -> Wire {
        rest.iter().fold(first, |any, &wire| self.or(any, wire))
    }

    /// A copy with these `outputs`, and only the nodes that they depend on.
    pub(super) fn pruned_to(&self, outputs: &[Wire]) -> Self {
        fn visit(old: &Netlist, wire: Wire, new: &mut Netlist, names: &mut [Option<Wire>]) -> Wire {
            let Some(index) = usize::from(wire).checked_sub(old.inputs) else { return wire };
            if let Some(name) = names[index] {
                return name;
            }
            let node = old.nodes[index].renamed(|input| visit(old, input, new, names));
            new.nodes.push(node);
            *names[index].insert((new.inputs + new.nodes.len() - 1) as Wire)
        }
        let mut new = Self::new(self.inputs);
        new.nodes.reserve(self.nodes.len());
        let mut names = vec![None; self.nodes.len()];
        new.outputs =
            outputs.iter().map(|&output| visit(self, output, &mut new, &mut names)).collect();
        new
    }

    /// Removes each gate that all its readers can absorb without needing more than three inputs.
    pub(super) fn merged(mut self) -> Self {
        for index in 0..self.nodes.len() {
            let wire = (self.inputs + index) as Wire;
            let Node::Gate(inner) = self.nodes[index] else { continue };
            let absorbed = self.nodes.iter().map(|&node| match node {
                _ if !node.operands().contains(&wire) => Some(node),
                Node::Gate(reader) => reader.absorbing(wire, inner).map(Node::Gate),
                Node::Shift(..) => None,
            });
            if !self.outputs.contains(&wire)
                && let Some(nodes) = absorbed.collect()
            {
                self.nodes = nodes;
            }
        }
        self.pruned_to(&self.outputs)
    }

    /// Adds a copy of `part`, with `inputs` wired to its inputs, and returns its outputs.
    pub(super) fn include(&mut self, part: &Self, inputs: &[Wire]) -> Vec<Wire> {
        let mut names = inputs.to_vec();
        for node in &part.nodes {
            names.push(self.add(node.renamed(|wire| names[usize::from(wire)])));
        }
        part.outputs.iter().map(|&output| names[usize::from(output)]).collect()
    }
}
