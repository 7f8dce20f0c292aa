//! Finds a small circuit for a truth table.
//!
//! The search starts from a plain adder and decoder, then takes a seeded random walk among
//! equivalent circuits. Each step picks a gate and flips its value, to learn on which inputs that
//! value reaches the output at all. It then rebuilds the gate from any other signals that give the
//! same value on those inputs, and drops the gates that nothing reads any more. A step that makes
//! the circuit dearer is sometimes taken, as in simulated annealing.
//!
//! Every circuit on the way is right, so the walk can stop at any time. It does not prove that the
//! result is the smallest.

use super::{
    Gate, GateSet, Netlist, Node, Wire,
    netlist::{A, B, C},
    truth::TruthTable,
};
use teralife_core::life::Random;

/// Each step may also build on this many new random gates, which let the walk leave a local minimum.
const RANDOM_GATES: usize = 4;

impl GateSet {
    pub(super) fn tables(self) -> Vec<u8> {
        let mut tables = vec![A & B, A | B, A ^ B, A & !B, !A & B, !A];
        match self {
            Self::Binary => {}
            Self::Fused => {
                tables.extend([!(A ^ B), A ^ B ^ C, A | B | C, A & B | C, B & C | A, C & A | B])
            }
            Self::Ternary => tables = (0..=255).collect(),
        }
        tables
    }
}

/// The function that a circuit must compute.
pub(super) struct Specification<const N: usize> {
    pub inputs: Vec<TruthTable<N>>,
    /// A gate costs the largest weight among the inputs that it depends on.
    pub weights: Vec<u32>,
    /// The combinations of inputs that can occur.
    pub possible: TruthTable<N>,
    pub target: TruthTable<N>,
    /// Binary numbers among the inputs, low bit first. The first circuit starts by adding them.
    pub summands: Vec<Vec<Wire>>,
    /// Inputs that decide the target once that sum is known.
    pub cases: Vec<Wire>,
}

#[inline(always)]
fn value<const N: usize>(gate: &Gate, signals: &[TruthTable<N>]) -> TruthTable<N> {
    gate.apply(gate.inputs.map(|input| signals[usize::from(input)]), TruthTable::FALSE)
}

/// Adds two binary numbers with a ripple-carry adder.
fn add(netlist: &mut Netlist, left: &[Wire], right: &[Wire]) -> Vec<Wire> {
    let (mut sum, mut carry) = (Vec::new(), None);
    for bit in 0..left.len().max(right.len()) {
        let mut terms =
            [left.get(bit).copied(), right.get(bit).copied(), carry.take()].into_iter().flatten();
        let Some(mut total) = terms.next() else { break };
        for term in terms {
            let both = netlist.and(total, term);
            carry = Some(carry.map_or(both, |earlier| netlist.or(earlier, both)));
            total = netlist.xor(total, term);
        }
        sum.push(total);
    }
    sum.extend(carry);
    sum
}

impl<const N: usize> Specification<N> {
    /// Returns the cost of the cheapest circuit found, and that circuit. The search ends when it has
    /// looked at about `work` gates.
    pub fn minimise(&self, set: GateSet, work: u64, seed: u64) -> (u32, Netlist) {
        let mut random = Random::new(seed);
        let plain = self.plain_circuit();
        let best = if set == GateSet::Binary {
            self.walk(plain, set, work, &mut random)
        } else {
            // Steps among three-input gates are slow, so shrink the circuit first.
            let smaller = self.walk(plain, GateSet::Binary, work / 3, &mut random);
            self.walk(smaller, set, work / 6, &mut random)
        };
        (self.cost(&best, set), best)
    }

    fn cost(&self, netlist: &Netlist, set: GateSet) -> u32 {
        let (mut weights, mut cost) = (self.weights.clone(), 0);
        for gate in netlist.gates() {
            let [a, b, c] = gate.inputs.map(|input| weights[usize::from(input)]);
            weights.push(a.max(b).max(c));
            let needs_a_not = set == GateSet::Fused && [A & !B, !A & B].contains(&gate.table);
            cost += a.max(b).max(c) << u32::from(needs_a_not);
        }
        cost
    }

    /// Extends `signals`, which starts with the inputs, to every gate of `netlist`.
    fn evaluate(netlist: &Netlist, signals: &mut Vec<TruthTable<N>>) {
        for gate in netlist.gates().skip(signals.len() - netlist.inputs) {
            signals.push(value(gate, signals));
        }
    }

    /// Adds the summands and decodes the sum, or decodes the inputs alone if that is cheaper.
    fn plain_circuit(&self) -> Netlist {
        let mut adder = Netlist::new(self.inputs.len());
        let sum = self.summands[1..]
            .iter()
            .fold(self.summands[0].clone(), |sum, next| add(&mut adder, &sum, next));
        let by_sum = sum.iter().rev().chain(&self.cases).copied().collect();
        let by_inputs = (0..self.inputs.len() as Wire).collect();
        let [first, second] = [by_sum, by_inputs].map(|variables: Vec<Wire>| {
            let mut netlist = adder.clone();
            let output =
                self.decode(&mut netlist, &mut self.inputs.clone(), self.possible, &variables);
            netlist.pruned_to(&[output])
        });
        std::cmp::min_by_key(first, second, |netlist| self.cost(netlist, GateSet::Binary))
    }

    /// Builds a signal that equals the target on `care`, by cases on each of `variables` in turn.
    fn decode(
        &self,
        netlist: &mut Netlist,
        signals: &mut Vec<TruthTable<N>>,
        care: TruthTable<N>,
        variables: &[Wire],
    ) -> Wire {
        Self::evaluate(netlist, signals);
        let is =
            |wanted: TruthTable<N>, care: TruthTable<N>| !((self.target ^ wanted) & care).any();
        if let Some(same) = signals.iter().position(|&signal| is(signal, care)) {
            return same as Wire;
        }
        if let Some(opposite) = signals.iter().position(|&signal| is(!signal, care)) {
            return netlist.gate(!A, [opposite as Wire; 3]);
        }
        let constant = is(TruthTable::FALSE, care) || is(!TruthTable::FALSE, care);
        let (Some((&variable, rest)), false) = (variables.split_first(), constant) else {
            let zero = netlist.xor(0, 0);
            return if is(TruthTable::FALSE, care) { zero } else { netlist.gate(!A, [zero; 3]) };
        };
        let (set, clear) =
            (care & signals[usize::from(variable)], care & !signals[usize::from(variable)]);
        let mut branch = |care: TruthTable<N>| self.decode(netlist, signals, care, rest);
        if !set.any() || !clear.any() {
            branch(care)
        } else if is(TruthTable::FALSE, set) {
            let when_clear = branch(clear);
            netlist.and_not(when_clear, variable)
        } else if is(TruthTable::FALSE, clear) {
            let when_set = branch(set);
            netlist.and(when_set, variable)
        } else {
            let (when_set, when_clear) = (branch(set), branch(clear));
            let cases = (netlist.and(when_set, variable), netlist.and_not(when_clear, variable));
            netlist.or(cases.0, cases.1)
        }
    }

    fn walk(&self, start: Netlist, set: GateSet, mut work: u64, random: &mut Random) -> Netlist {
        /// A step that raises the cost by one is taken once in this many times.
        const UPHILL_ODDS: u32 = 3;
        let tables = set.tables();
        let mut best = (self.cost(&start, set), start);
        let mut current = best.clone();
        while best.0 > 0 && work > 0 {
            work = work.saturating_sub(current.1.nodes.len() as u64 + 8);
            let next = self.rewired(&current.1, set, &tables, random);
            let cost = self.cost(&next, set);
            if cost <= best.0 + 6 && (current.0..cost).all(|_| random.below(UPHILL_ODDS) == 0) {
                current = (cost, next);
                if cost < best.0 {
                    best = current.clone();
                }
            }
        }
        best.1
    }

    /// Makes an equivalent circuit in which one gate is built differently.
    fn rewired(&self, old: &Netlist, set: GateSet, tables: &[u8], random: &mut Random) -> Netlist {
        let mut signals = Vec::with_capacity(old.inputs + old.nodes.len() + RANDOM_GATES);
        signals.extend(&self.inputs);
        Self::evaluate(old, &mut signals);
        let output = old.outputs[0];
        let index = random.below(old.nodes.len() as u32) as usize;
        let chosen = old.inputs + index;

        // Flip the chosen gate to see where that matters, and which signals follow from it.
        let mut flipped = signals.clone();
        flipped[chosen] = !flipped[chosen];
        let mut follows = vec![false; signals.len()];
        follows[chosen] = true;
        for (later, gate) in (old.inputs..).zip(old.gates()).skip(index + 1) {
            if gate.inputs.iter().any(|&input| follows[usize::from(input)]) {
                (follows[later], flipped[later]) = (true, value(gate, &flipped));
            }
        }
        let care = (flipped[usize::from(output)] ^ signals[usize::from(output)]) & self.possible;
        let (on, off) = (signals[chosen] & care, !signals[chosen] & care);
        let mut usable: Vec<Wire> =
            (0..signals.len() as Wire).filter(|&wire| !follows[usize::from(wire)]).collect();

        // If another signal agrees wherever it matters, that can replace the gate.
        let mut next = old.clone();
        let agrees = |wire: Wire| !((signals[usize::from(wire)] ^ on) & care).any();
        if let Some(&same) = usable.iter().find(|&&wire| agrees(wire)) {
            let renamed = |wire: Wire| if usize::from(wire) == chosen { same } else { wire };
            for node in &mut next.nodes {
                *node = node.renamed(renamed);
            }
            return next.pruned_to(&[renamed(output)]);
        }

        // In a large circuit, offer the gate's own ancestors and a sample of the rest.
        let sample = if set == GateSet::Binary { 28 } else { 20 };
        if usable.len() > sample {
            let sources = |wire: Wire| {
                let node = usize::from(wire).checked_sub(old.inputs);
                node.map_or([wire; 3], |node| old.nodes[node].operands())
            };
            let mut offered: Vec<Wire> = sources(chosen as Wire).map(sources).concat();
            offered.extend(sources(chosen as Wire));
            offered.extend((0..sample).map(|_| pick(random, &usable)));
            offered.sort_unstable();
            offered.dedup();
            usable = offered;
        }
        for _ in 0..RANDOM_GATES {
            let table = pick(random, tables);
            let gate = Gate { table, inputs: [(); 3].map(|()| pick(random, &usable)) };
            usable.push(signals.len() as Wire);
            signals.push(value(&gate, &signals));
            next.nodes.push(Node::Gate(gate.without_unused_inputs()));
        }

        // List the operands from which some gate could do the job, and pick one such gate.
        let mut choices = Vec::new();
        for (i, &a) in usable.iter().enumerate() {
            for (j, &b) in usable[..i].iter().enumerate() {
                let mut offer = |inputs: [Wire; 3]| {
                    let needs =
                        entries_needed(inputs.map(|input| signals[usize::from(input)]), on, off);
                    choices.extend(needs.map(|needs| (inputs, needs)));
                    needs.is_some()
                };
                if !offer([a, b, b]) && set != GateSet::Binary {
                    for &c in &usable[..j] {
                        offer([a, b, c]);
                    }
                }
            }
        }
        while !choices.is_empty() {
            let (inputs, (ones, zeros)) =
                choices.swap_remove(random.below(choices.len() as u32) as usize);
            let fits = |table: &u8| table & ones == ones && table & zeros == 0;
            let fitting: Vec<u8> = tables.iter().copied().filter(fits).collect();
            if !fitting.is_empty() {
                let gate = Gate { table: pick(random, &fitting), inputs };
                next.nodes[index] = Node::Gate(gate.without_unused_inputs());
                break;
            }
        }
        next.pruned_to(&[output])
    }
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len() as u32) as usize]
}

/// The entries of a gate's table that must be one, and those that must be zero, for it to give
/// one on `on` and zero on `off` from these operands; `None` if an entry must be both.
#[inline(always)]
fn entries_needed<const N: usize>(
    [a, b, c]: [TruthTable<N>; 3],
    on: TruthTable<N>,
    off: TruthTable<N>,
) -> Option<(u8, u8)> {
    let (mut ones, mut zeros) = (0, 0);
    for entry in 0..8 {
        let literal =
            |operand: TruthTable<N>, bit: u8| if entry & bit == 0 { !operand } else { operand };
        let rows = literal(a, 4) & literal(b, 2) & literal(c, 1);
        let (one, zero) = ((rows & on).any(), (rows & off).any());
        if one && zero {
            return None;
        }
        ones |= u8::from(one) << entry;
        zeros |= u8::from(zero) << entry;
    }
    Some((ones, zeros))
}
