//! A rule as a Boolean circuit, so that one machine word steps 32 or more cells at once.
//!
//! Each bit of a word belongs to another cell, and a gate is one bitwise instruction on whole words.
//! Every kernel, on the GPU and the CPU, is a template over the two halves of a [`Circuit`]:
//!
//! - *summarise* turns a row into what its neighbours need. For Life that is the row itself and,
//!   for every cell, the two-bit sum of itself and the cells west and east of it.
//! - *combine* takes the summaries of four rows a, b, c, d and gives the next rows b and c.
//!   Whatever depends on the pair b and c alone serves both, and so costs half.
//!
//! A circuit is built in two stages. `decision.rs` finds the gates that say whether a cell is alive
//! next, by a search or from a stored result. `families.rs` then adds the gates for the other
//! states of the rule, such as ages and colours.

mod decision;
mod emit;
mod families;
mod netlist;
mod search;
mod stored;
mod truth;

use std::sync::{Arc, Mutex, PoisonError};

#[cfg(target_arch = "x86_64")]
pub(crate) use netlist::C;
pub(crate) use netlist::{A, B, Gate, Netlist, Node, Side, Wire};

use teralife_core::{Rule, life::CircuitRule};

/// The gates that a processor does in one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GateSet {
    /// And, or, xor and and-not: AVX2, NEON, wasm, and any GPU.
    Binary,
    /// What Mesa fuses on AMD RDNA: three-way xor, three-way or, and-or and xnor, but no and-not.
    Fused,
    /// Every function of three inputs: NVIDIA, Intel Arc and AVX-512.
    Ternary,
}

impl GateSet {
    pub const ALL: [Self; 3] = [Self::Binary, Self::Fused, Self::Ternary];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub set: GateSet,
    /// From a row's bit planes to its summary.
    pub(crate) summarise: Netlist,
    /// From the summaries of rows a, b, c and d to the bit planes of row b, then those of row c.
    pub(crate) combine: Netlist,
}

impl Circuit {
    /// Builds a small circuit for `rule`. That may need a search, so recent circuits are cached.
    pub fn for_rule(table: CircuitRule, set: GateSet) -> Arc<Self> {
        let rule = table.rule();
        const KEPT: usize = 32;
        static RECENT: Mutex<Vec<(Rule, Arc<Circuit>)>> = Mutex::new(Vec::new());
        let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, circuit)) = recent().iter().find(|kept| kept.0 == rule && kept.1.set == set)
        {
            return circuit.clone();
        }
        let circuit = Arc::new(families::build(rule, set));
        let mut recent = recent();
        recent.truncate(KEPT - 1);
        recent.insert(0, (rule, circuit.clone()));
        circuit
    }

    pub fn bit_planes(&self) -> usize {
        self.summarise.inputs
    }

    /// How many signals a kernel carries from one pair of rows to the next, for one generation.
    pub fn carried(&self) -> usize {
        let two_rows = 2 * self.summarise.outputs.len();
        (0..two_rows).filter(|&input| self.combine.reads(input as Wire)).count()
    }

    /// The two halves without shifts, for making one row at a time. The first has three inputs for
    /// each plane: the west neighbour, the cell and the east neighbour. The second gives row b alone.
    pub(crate) fn for_one_row(&self) -> [Netlist; 2] {
        let mut summarise = Netlist::new(3 * self.bit_planes());
        let planes_at = |column: Wire| -> Vec<Wire> {
            (0..self.bit_planes() as Wire).map(|plane| 3 * plane + column).collect()
        };
        let mut names = planes_at(1);
        for &node in &self.summarise.nodes {
            names.push(match node {
                Node::Gate(_) => summarise.add(node.renamed(|wire| names[usize::from(wire)])),
                // A shifted signal is the same gates on the neighbour's bit planes.
                Node::Shift(side, wire) => {
                    let column = if matches!(side, Side::West | Side::Near) { 0 } else { 2 };
                    summarise.include(&self.summarise.pruned_to(&[wire]), &planes_at(column))[0]
                }
            });
        }
        summarise.outputs =
            self.summarise.outputs.iter().map(|&wire| names[usize::from(wire)]).collect();
        [summarise, self.combine.pruned_to(&self.combine.outputs[..self.bit_planes()])]
    }

    /// How many gates advance one word of cells by a generation, not counting shifts.
    pub fn gates_per_word(&self) -> f64 {
        self.summarise.gates().count() as f64 + self.combine.gates().count() as f64 / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use teralife_core::life::{NAMED_RULES, Random, next_state};

    /// Runs `circuit` on 4 rows of 3 cells, giving the next states of the two in the middle.
    fn run(circuit: &Circuit, rows: [[u8; 3]; 4]) -> [u8; 2] {
        let evaluate = |netlist: &Netlist, mut signals: Vec<u8>| {
            for node in &netlist.nodes {
                signals.push(match *node {
                    Node::Gate(gate) => {
                        gate.apply(gate.inputs.map(|wire| signals[usize::from(wire)]), 0)
                    }
                    Node::Shift(Side::West | Side::Near, wire) => signals[usize::from(wire)] << 1,
                    Node::Shift(Side::East | Side::Far, wire) => signals[usize::from(wire)] >> 1,
                });
            }
            netlist.outputs.iter().map(|&wire| signals[usize::from(wire)]).collect::<Vec<_>>()
        };
        let bit_planes = |row: [u8; 3]| {
            (0..circuit.bit_planes())
                .map(move |p| (0..3).map(|x| (row[x] >> p & 1) << x).sum::<u8>())
        };
        let summaries = rows
            .into_iter()
            .flat_map(|row| evaluate(&circuit.summarise, bit_planes(row).collect()));
        let next = evaluate(&circuit.combine, summaries.collect());
        [0, 1].map(|row| {
            (0..circuit.bit_planes())
                .map(|p| (next[row * circuit.bit_planes() + p] >> 1 & 1) << p)
                .sum()
        })
    }

    #[test]
    fn circuits_equal_the_reference_on_every_neighbourhood() {
        let named = NAMED_RULES.iter().map(|named| named.1.parse::<Rule>().unwrap());
        let named = named.filter(|rule| rule.for_circuit().is_some());
        let constant = ["B/S", "B012345678/S012345678", "B/S012345678", "B012345678/S"]
            .map(|text| text.parse().unwrap());
        let mut random = Random::new(1);
        // These circuits differ most from one set of gates to another.
        let infections = ["Immigration", "QuadLife", "LifeHistory", "WireWorld"]
            .map(|name| [name.parse().unwrap(); 3]);
        let rules = infections.concat().into_iter().chain(named).chain(constant);
        let sets = GateSet::ALL.into_iter().cycle();
        for (rule, set) in rules.chain((0..24).map(Rule::random)).zip(sets) {
            let circuit = Circuit::for_rule(rule.for_circuit().unwrap(), set);
            // Every arrangement of live cells in four rows, with random colours and ages.
            for alive in 0..4096 {
                let mut state = |bit: usize| loop {
                    let state = [0, 1, random.below(rule.states()) as u8][random.below(3) as usize];
                    if rule.is_alive(state) == (alive >> bit & 1 == 1) {
                        break state;
                    }
                };
                let rows = [0, 3, 6, 9].map(|row| [0, 1, 2].map(|x| state(row + x)));
                let expected = [0, 1]
                    .map(|top| next_state(&rule, rows[top..top + 3].concat().try_into().unwrap()));
                assert_eq!(run(&circuit, rows), expected, "{rule} {rows:?}");
            }
        }
    }
}
