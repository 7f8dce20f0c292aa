//! Writes `compiled.rs` from the circuits, and checks that it is up to date.

use crate::engine::circuit::{Circuit, GateSet};

const RULES: [&str; 8] = [
    "B3/S23",
    "B36/S23",
    "B3678/S34678",
    "Immigration",
    "QuadLife",
    "/2/3",
    "345/2/4",
    "B3/S2-i34q",
];

fn wrapped(statements: &[String]) -> String {
    statements
        .chunks(4)
        .map(|line| format!("            {}\n", line.join(" ").replace('~', "!")))
        .collect()
}

fn source() -> String {
    let mut arms = String::new();
    for (index, rule) in RULES.iter().enumerate() {
        let circuit = Circuit::for_rule(rule.parse().unwrap(), GateSet::Binary);
        let (planes, outputs) = (circuit.planes(), &circuit.summarise.outputs);
        let (summarise, summary) = circuit.summarise.to_source(|plane| format!("row[{plane}]"));
        // A summary starts with some of the planes, which are in memory already.
        let copied = outputs.partition_point(|&wire| usize::from(wire) < planes);
        let (summary, signals) = (&summary[copied..], outputs.len() - copied);
        let input = |index: usize| {
            let (row, output) = (index / outputs.len(), index % outputs.len());
            match output.checked_sub(copied) {
                Some(signal) => format!("{}[{signal}]", ["a", "b", "c", "d"][row]),
                None => format!("cells[{row}][{}]", outputs[output]),
            }
        };
        let (combine, next) = circuit.combine.to_source(input);
        let (upper, lower) = next.split_at(planes);
        arms += &format!(
            "        // {rule}
        {index} => walk::<H, {planes}, {signals}>(lines, rows, signals, #[inline(always)] |row| {{
{}            [{}]
        }}, #[inline(always)] |cells, [a, b, c, d]| {{
{}            [[{}], [{}]]
        }}),
",
            wrapped(&summarise),
            summary.join(", "),
            wrapped(&combine),
            upper.join(", "),
            lower.join(", "),
        );
    }
    format!(
        "//! Popular rules' circuits as Rust. @generated: `UPDATE=1 cargo test --lib compiled_rules`.

use super::{{kernel::walk, line::{{Half, Line, east, far, near, west}}}};

pub(super) const RULES: [&str; {}] = {RULES:?};

#[inline(always)]
pub(super) fn generation<H: Half>(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>) {{
    match rule {{
{arms}        _ => unreachable!(\"an index into RULES\"),
    }}
}}
",
        RULES.len()
    )
}

#[test]
fn compiled_rules_are_up_to_date() {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/src/engine/cpu/compiled.rs"),
            source(),
        )
        .unwrap();
    }
    assert!(
        include_str!("compiled.rs").replace('\r', "") == source(),
        "run UPDATE=1 cargo test --lib compiled_rules"
    );
}
