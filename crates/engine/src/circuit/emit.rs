//! Writes a circuit as source code: the WGSL functions that the step kernels call.
//!
//! WGSL has no three-input operator, so each gate becomes a short formula that the driver is
//! expected to fuse again.

use std::sync::LazyLock;

use super::{Circuit, Gate, Netlist, Node, Side, Wire, netlist::OPERANDS};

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
                    let formula = || format!("({left} {operator} {right})");
                    offer(table, left.len() + right.len() + 5, &formula);
                }
            }
        }
    }
    best.into_iter().flatten().collect()
});

impl Gate {
    /// Writes the gate as an expression in `operands`. Apart from `~`, it is Rust as well as WGSL.
    pub(crate) fn formula(&self, operands: [String; 3]) -> String {
        let text = &FORMULAS[usize::from(self.table)];
        let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
        let names = ["A", "B", "C"].into_iter().zip(operands);
        names.fold(bare.to_owned(), |text, (name, operand)| text.replace(name, &operand))
    }
}

impl Netlist {
    /// Gives a `let` statement for each node, and the names of the outputs. `input` names an input,
    /// and `expression` writes a node from the names of its operands.
    pub(crate) fn to_source(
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

/// The statements of a function's body.
fn statements(lets: &[String]) -> String {
    lets.iter().map(|line| format!("    {line}\n")).collect()
}

/// The body of a function that ends by returning `values` as an array of type `name`.
///
/// A constructor would be shorter, but naga's HLSL defines it twice if two types have one shape.
fn returning(name: &str, (mut lines, values): (Vec<String>, Vec<String>)) -> String {
    lines.push(format!("var result: {name};"));
    lines.extend((0..).zip(values).map(|(index, value)| format!("result[{index}] = {value};")));
    lines.push("return result;".to_owned());
    statements(&lines)
}

impl Circuit {
    /// The number of signals in a summary.
    pub fn signals(&self) -> usize {
        self.summarise.outputs.len()
    }

    /// The statements of `combine`, and the bit planes of its two results.
    fn combine_in_wgsl(&self) -> (String, [Vec<String>; 2]) {
        let signals = self.signals();
        let input = |index: usize| {
            format!("{}[{}]", ["a", "b", "c", "d"][index / signals], index % signals)
        };
        let (lets, next) = self.combine.to_source(input, wgsl);
        let (first, second) = next.split_at(self.bit_planes());
        (statements(&lets), [first.to_vec(), second.to_vec()])
    }

    /// Writes the functions that `shaders/pairs.wgsl` calls.
    pub fn to_wgsl(&self) -> String {
        let summary = self.summarise.to_source(|plane| format!("row[{plane}][0]"), wgsl);
        let summarise = returning("Summary", summary);
        let (combine, rows) = self.combine_in_wgsl();
        let [upper, lower] = rows.map(|bit_planes| bit_planes.join("), Block("));
        let signals = self.signals();
        format!(
            "alias Summary = array<Quad, {signals}>;

// What the rows above and below need to know of a row.
fn summarise(row: Row) -> Summary {{
{summarise}}}

// The next generation of rows b and c, which lie between a and d.
fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> Pair {{
{combine}    return Pair(Row(Block({upper})), Row(Block({lower})));
}}
"
        )
    }

    /// The signals that `summarise` shifts, which are all that neighbours see of a cell, and the
    /// gates that compute them.
    fn seen(&self) -> (Vec<Wire>, Netlist) {
        let mut wires = Vec::new();
        for node in &self.summarise.nodes {
            if let Node::Shift(_, wire) = *node
                && !wires.contains(&wire)
            {
                wires.push(wire);
            }
        }
        let netlist = self.summarise.pruned_to(&wires);
        (wires, netlist)
    }

    /// How many of a cell's bit planes, from the first, its neighbours can depend on; at least 1.
    pub fn seen_planes(&self) -> usize {
        let (_, seen) = self.seen();
        (1..self.bit_planes()).rfind(|&plane| seen.reads(plane as Wire)).unwrap_or(0) + 1
    }

    /// Writes the functions that `shaders/wide.wgsl` calls. Rows and columns change roles there, so
    /// a shift reads the word of another row.
    pub fn to_transposed_wgsl(&self) -> String {
        let (wires, seen) = self.seen();
        // An array cannot be empty, as it would be for a rule that ignores its neighbours.
        let seen_count = wires.len().max(1);
        let seeing = returning("Seen", seen.to_source(|plane| format!("word[{plane}]"), wgsl));
        let expression = |node: Node, operands: [String; 3]| {
            let Node::Shift(side, wire) = node else { return wgsl(node, operands) };
            let index = wires.iter().position(|&known| known == wire).unwrap_or(0);
            match side {
                Side::West => format!("above[{index}]"),
                Side::East => format!("below[{index}]"),
                Side::Near => format!("select(above[{index}], below[{index}], is_even)"),
                Side::Far => format!("select(below[{index}], above[{index}], is_even)"),
            }
        };
        let summary = self.summarise.to_source(|plane| format!("centre[{plane}]"), expression);
        let summarise = returning("Summary", summary);
        let (combine, words) = self.combine_in_wgsl();
        let [left, right] = words.map(|bit_planes| bit_planes.join(", "));
        format!(
            "alias Seen = array<u32, {seen_count}>;
alias Summary = array<u32, SIGNALS>;

// What the cells above and below need to know of a cell.
fn seen(word: Word) -> Seen {{
{seeing}}}

// What the columns on either side need to know of a column. An even row shares gates with the next.
fn summarise(north: Word, centre: Word, south: Word, is_even: bool) -> Summary {{
    let above = seen(north);
    let below = seen(south);
{summarise}}}

// The next generation of columns b and c, which lie between a and d.
fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> WordPair {{
{combine}    return WordPair(Word({left}), Word({right}));
}}
"
        )
    }
}
