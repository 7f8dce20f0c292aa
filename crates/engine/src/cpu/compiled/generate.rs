//! Writes `binary.rs` and `ternary.rs` from the circuits, and checks that they are up to date.

use super::RULES;
use crate::circuit::{Circuit, GateSet, Netlist, Node};

const BINARY_HEAD: &str =
    "use crate::cpu::{halves::{Half, step_rows}, line::Line, registers::Registers};

#[inline(always)]
pub fn generation<H: Half>(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>)";

const TERNARY_HEAD: &str =
    "use crate::cpu::{avx512::{Avx512, gate, step_rows}, line::Line, registers::Registers};

#[inline(always)]
pub fn generation(rule: usize, lines: &mut [Line], rows: usize)";

/// The statements of a netlist, and its outputs.
fn body(netlist: &Netlist, set: GateSet, input: impl Fn(usize) -> String) -> (String, Vec<String>) {
    let (lets, outputs) = netlist.to_source(input, |node, [a, b, c]| match node {
        Node::Shift(side, _) => format!("{a}.shifted({side:?})"),
        Node::Gate(gate) if set == GateSet::Ternary => {
            format!("gate::<{:#04x}>({a}, {b}, {c})", gate.table)
        }
        Node::Gate(gate) => gate.formula([a, b, c]).replace('~', "!"),
    });
    (lets.chunks(3).map(|line| format!("            {}\n", line.join(" "))).collect(), outputs)
}

/// The arm of the `match` for a rule, and the body of its second half alone.
fn arm(index: usize, set: GateSet) -> (String, String) {
    let rule = RULES[index];
    let circuit =
        Circuit::for_rule(rule.parse::<teralife_core::Rule>().unwrap().for_circuit().unwrap(), set);
    let (bit_planes, outputs) = (circuit.bit_planes(), &circuit.summarise.outputs);
    let (summarise, summary) = body(&circuit.summarise, set, |plane| format!("row[{plane}]"));
    // A summary starts with some of the bit planes, which are in memory already.
    let copied = outputs.partition_point(|&wire| usize::from(wire) < bit_planes);
    let (summary, signals) = (summary[copied..].join(", "), outputs.len() - copied);
    let (combine, next) = body(&circuit.combine, set, |index| {
        let (row, output) = (index / outputs.len(), index % outputs.len());
        match output.checked_sub(copied) {
            Some(signal) => format!("{}[{signal}]", ["a", "b", "c", "d"][row]),
            None => format!("cells[{row}][{}]", outputs[output]),
        }
    });
    let (upper, lower) = (next[..bit_planes].join(", "), next[bit_planes..].join(", "));
    let step_rows = match set {
        GateSet::Ternary => format!("step_rows::<{bit_planes}, {signals}>(lines, rows"),
        _ => format!("step_rows::<H, {bit_planes}, {signals}>(lines, rows, signals"),
    };
    let combine = format!("{combine}            [[{upper}], [{lower}]]\n");
    let arm = format!(
        "        // {rule}
        {index} => {step_rows}, #[inline(always)] |row| {{
{summarise}            [{summary}]
        }}, #[inline(always)] |cells, [a, b, c, d]| {{
{combine}        }}),
"
    );
    (arm, combine)
}

fn source(set: GateSet, head: &str) -> String {
    let arms: String = (0..RULES.len()).map(|index| arm(index, set).0).collect();
    let (generics, bits) =
        if set == GateSet::Ternary { ("", "Avx512") } else { ("<V: crate::bitwise::Bits>", "V") };
    let life = arm(0, set).1;
    format!(
        "//! {set:?} circuits. @generated: `UPDATE=1 cargo test -p teralife-engine --lib compiled_rules`.

use crate::circuit::Side::*;
{head} {{
    match rule {{
{arms}        _ => unreachable!(\"an index into RULES\"),
    }}
}}

#[inline(always)]
pub fn life{generics}(cells: [[{bits}; 1]; 4], [a, b, c, d]: [[{bits}; 2]; 4]) -> [[{bits}; 1]; 2] {{
{life}}}
"
    )
}

#[test]
fn compiled_rules_are_up_to_date() {
    let files = [
        ("binary", include_str!("binary.rs"), source(GateSet::Binary, BINARY_HEAD)),
        ("ternary", include_str!("ternary.rs"), source(GateSet::Ternary, TERNARY_HEAD)),
    ];
    if std::env::var_os("UPDATE").is_some() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/cpu/compiled");
        for (name, _, source) in &files {
            std::fs::write(format!("{folder}/{name}.rs"), source).unwrap();
        }
    }
    let is_fresh = files.iter().all(|(_, built, source)| built.replace('\r', "") == *source);
    assert!(is_fresh, "run UPDATE=1 cargo test -p teralife-engine --lib compiled_rules");
}
