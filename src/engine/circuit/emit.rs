//! Writes a circuit as source code: the WGSL functions that the step kernels call.
//!
//! WGSL has no three-input operator, so each gate becomes a short formula that the driver is
//! expected to fuse again.

use std::sync::LazyLock;

use super::{Circuit, Gate, Netlist, Node, Wire, netlist::OPERANDS};

/// A short formula in `A`, `B` and `C` for each of the 256 tables.
static FORMULAS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut best: Vec<Option<String>> = vec![None; 256];
    for (table, name) in OPERANDS.into_iter().zip(["A", "B", "C"]) {
        best[usize::from(table)] = Some(name.to_owned());
    }
    let mut improved = true;
    while improved {
        improved = false;
        let known: Vec<_> =
            (0..=255u8).zip(best.clone()).filter_map(|(t, f)| Some((t, f?))).collect();
        let mut offer = |table: u8, length: usize, formula: &dyn Fn() -> String| {
            let slot = &mut best[usize::from(table)];
            if slot.as_ref().is_none_or(|old| length < old.len()) {
                (*slot, improved) = (Some(formula()), true);
            }
        };
        for (a, left) in &known {
            offer(!a, left.len() + 1, &|| format!("~{left}"));
            for (b, right) in &known {
                for (table, operator) in [(a & b, '&'), (a | b, '|'), (a ^ b, '^')] {
                    offer(table, left.len() + right.len() + 5, &|| {
                        format!("({left} {operator} {right})")
                    });
                }
            }
        }
    }
    best.into_iter().flatten().collect()
});

impl Gate {
    /// An expression in `operands`. Apart from `~`, it is Rust as well as WGSL.
    pub fn formula(&self, operands: [String; 3]) -> String {
        let text = &FORMULAS[usize::from(self.table)];
        let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
        let names = ["A", "B", "C"].into_iter().zip(operands);
        names.fold(bare.to_owned(), |text, (name, operand)| text.replace(name, &operand))
    }
}

impl Netlist {
    /// A `let` for each node, and the list of outputs. `expression` gets a node and its operands.
    pub fn to_source(
        &self,
        input: impl Fn(usize) -> String,
        expression: impl Fn(Node, [String; 3]) -> String,
    ) -> (Vec<String>, Vec<String>) {
        let name = |wire: Wire| match usize::from(wire).checked_sub(self.inputs) {
            Some(node) => format!("g{node}"),
            None => input(wire.into()),
        };
        let lets = self.nodes.iter().enumerate().map(|(index, &node)| {
            format!("let g{index} = {};", expression(node, node.operands().map(name)))
        });
        (lets.collect(), self.outputs.iter().map(|&wire| name(wire)).collect())
    }
}

fn wgsl(node: Node, operands: [String; 3]) -> String {
    match node {
        Node::Shift(side, _) => format!("{}({})", format!("{side:?}").to_lowercase(), operands[0]),
        Node::Gate(gate) => gate.formula(operands),
    }
}

impl Circuit {
    pub fn to_wgsl(&self) -> String {
        let signals = self.summarise.outputs.len();
        let body =
            |lets: Vec<String>| lets.iter().map(|line| format!("    {line}\n")).collect::<String>();
        let (lets, summary) = self.summarise.to_source(|plane| format!("row[{plane}]"), wgsl);
        let summarise = format!("{}    return Summary({});", body(lets), summary.join(", "));
        let input = |index: usize| {
            format!("{}[{}]", ["a", "b", "c", "d"][index / signals], index % signals)
        };
        let (lets, next) = self.combine.to_source(input, wgsl);
        let (upper, lower) = next.split_at(self.planes());
        let combine = format!(
            "{}    return Pair(Row({}), Row({}));",
            body(lets),
            upper.join(", "),
            lower.join(", ")
        );
        format!(
            "alias Summary = array<Block, {signals}>;

// What the rows above and below need to know of a row.
fn summarise(row: Row) -> Summary {{
{summarise}
}}

// The next generation of rows b and c, which lie between a and d.
fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> Pair {{
{combine}
}}
"
        )
    }
}
