//! The part of a circuit that decides whether a cell is alive next, from what is alive around it.
//!
//! This file states that function as a truth table over the signals that a row's summary offers.
//! The gates for it come from [`stored`] if the rule is popular, and otherwise from
//! [`search`](super::search).

use super::{GateSet, Netlist, Wire, search::Specification, stored, truth::TruthTable};
use teralife_core::{
    Rule,
    life::{CENTRE, Family, Neighbours},
};

/// The work of a search that a user waits for. It takes about a tenth of a second.
const QUICK_SEARCH: u64 = 600_000;

/// This suits rules that count all eight neighbours. The 7 inputs are the ones and twos of the sum
/// of the outer row (a or d), of row b and of row c, and then the cell itself.
fn sums(rule: Rule) -> Specification<2> {
    let pair = |inputs: u32| (inputs >> 2 & 3) + (inputs >> 4 & 3);
    let alive = |inputs: u32| inputs >> 6;
    Specification {
        inputs: (0..7).map(|input| TruthTable::of(|inputs| inputs >> input & 1 == 1)).collect(),
        // Gates on the pair alone serve two rows.
        weights: vec![2, 2, 1, 1, 1, 1, 2],
        // A live cell counts in the pair's sum, and a dead one does not.
        possible: TruthTable::of(|inputs| {
            (alive(inputs)..=5 + alive(inputs)).contains(&pair(inputs))
        }),
        target: TruthTable::of(|inputs| {
            let count = ((inputs & 3) + pair(inputs)).saturating_sub(alive(inputs)).min(8);
            let ring = (1 << count) - 1;
            rule.lives(ring & 0b1111 | (ring >> 4) << 5 | (alive(inputs) * CENTRE))
        }),
        summands: vec![vec![2, 3], vec![4, 5], vec![0, 1]],
        cases: vec![6],
    }
}

/// This suits any rule. The north, middle and south rows in turn each give five inputs: their west,
/// centre and east cells, and the ones and twos of the sum of those.
fn cells(rule: Rule) -> Specification<8> {
    let input = |cells: u32, row: u32, index: u32| {
        let row = cells >> (3 * row) & 7;
        (row | row.count_ones() << 3) >> index & 1 == 1
    };
    let wire = |bit: Wire| bit / 3 * 5 + bit % 3;
    let neighbours = (0..9).filter(|bit| rule.neighbours().mask() >> bit & 1 == 1);
    Specification {
        inputs: (0..15)
            .map(|index| TruthTable::of(|cells| input(cells, index / 5, index % 5)))
            .collect(),
        weights: vec![2; 15],
        possible: !TruthTable::FALSE,
        target: TruthTable::of(|cells| rule.lives(cells)),
        summands: match rule.neighbours() {
            Neighbours::Moore => vec![vec![3, 4], vec![8, 9], vec![13, 14]],
            _ => neighbours.map(|bit| vec![wire(bit)]).collect(),
        },
        cases: [4, 1, 7, 3, 5, 0, 8, 2, 6].map(wire).into(),
    }
}

/// Its inputs are those of [`sums`] if the rule counts all eight neighbours, or else of [`cells`].
pub(super) fn for_rule(rule: Rule, set: GateSet) -> Netlist {
    let inputs = if rule.counts_all_eight() { 7 } else { 15 };
    let stored = stored::decision(rule.in_family(Family::Plain), set, inputs);
    stored.unwrap_or_else(|| search(rule, set, QUICK_SEARCH, 0).1)
}

/// Returns the cost, in gates for two rows, of the best decision found with so much `work`, and
/// that decision.
fn search(rule: Rule, set: GateSet, work: u64, seed: u64) -> (u32, Netlist) {
    if rule.counts_all_eight() {
        sums(rule).minimise(set, work, seed)
    } else {
        cells(rule).minimise(set, work, seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Node;

    impl Netlist {
        /// Whether this is `rule` on all 512 neighbourhoods, for a cell in either row of the pair.
        fn computes(&self, rule: Rule) -> bool {
            let decide = |mut signals: Vec<u32>| {
                for node in &self.nodes {
                    let Node::Gate(gate) = node else { panic!("a decision has no shifts") };
                    signals.push(gate.apply(gate.inputs.map(|wire| signals[usize::from(wire)]), 0));
                }
                signals[usize::from(self.outputs[0])] & 1 == 1
            };
            (0..512u32).all(|cells| {
                let rows = [0, 3, 6].map(|row| cells >> row & 7);
                let [north, middle, south] = rows.map(u32::count_ones);
                let inputs = match rule.counts_all_eight() {
                    true => [[north, middle, south], [south, north, middle]]
                        .map(|[outer, b, c]| {
                            vec![outer, outer >> 1, b, b >> 1, c, c >> 1, cells >> 4]
                        })
                        .to_vec(),
                    false => vec![
                        rows.map(|r| [r, r >> 1, r >> 2, r.count_ones(), r.count_ones() >> 1])
                            .concat(),
                    ],
                };
                inputs.into_iter().all(|inputs| decide(inputs) == rule.lives(cells))
            })
        }
    }

    #[test]
    fn decisions_are_right_on_every_neighbourhood_and_use_only_their_gates() {
        let stored = stored::RULES.map(|text| text.parse().unwrap());
        for rule in stored.into_iter().chain((100..106).map(Rule::random)) {
            for set in GateSet::ALL {
                let decision = for_rule(rule, set);
                assert!(decision.computes(rule), "{rule} {set:?}");
                let allowed = |node: &Node| matches!(node, Node::Gate(gate) if set.tables().contains(&gate.table));
                assert!(decision.nodes.iter().all(allowed));
            }
        }
    }

    #[test]
    fn the_proof_notices_another_rule() {
        assert!(!for_rule(Rule::LIFE, GateSet::Binary).computes("B36/S23".parse().unwrap()));
    }

    #[test]
    fn the_search_shrinks_a_circuit() {
        let rule = "B368/S245".parse().unwrap();
        let cost = |set, work| search(rule, set, work, 0).0;
        assert!(cost(GateSet::Binary, QUICK_SEARCH) * 5 <= cost(GateSet::Binary, 0) * 4);
        assert!(cost(GateSet::Ternary, QUICK_SEARCH) * 2 <= cost(GateSet::Binary, 0));
    }

    #[test]
    #[ignore = "slow: cargo xtask acceptance runs it"]
    fn acceptance_every_outer_totalistic_rule_gets_a_right_circuit() {
        for bits in 0..1u32 << 18 {
            let rule = Rule::from_masks(bits as u16 & 511, (bits >> 9) as u16, Neighbours::Moore);
            assert!(
                search(rule, GateSet::ALL[bits as usize % 3], 500, 0).1.computes(rule),
                "{rule}"
            );
        }
    }

    /// Prints the entries of `stored.rs`.
    #[test]
    #[ignore = "takes minutes: run by hand to store a rule's decisions"]
    fn long_search() {
        for text in stored::RULES {
            let rule = text.parse().unwrap();
            for set in GateSet::ALL {
                let found = (0..16).map(|seed| search(rule, set, 12 * QUICK_SEARCH, seed));
                let (cost, best) = found.min_by_key(|found| found.0).unwrap();
                assert!(best.computes(rule));
                let gates = best.nodes.iter().map(|node| match node {
                    Node::Gate(gate) => format!("({:#04x}, {:?})", gate.table, gate.inputs),
                    Node::Shift(..) => unreachable!(),
                });
                println!(
                    "// {cost} gates for two rows.\n({text:?}, {set:?}, &[{}]),",
                    gates.collect::<Vec<_>>().join(", ")
                );
            }
        }
    }
}
