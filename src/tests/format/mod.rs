//! What the tests of the formats share.

mod arrays;
mod builtin;
mod cut_short;
mod grids;
mod meaning;
mod reading;
mod refusals;
mod released;
mod snapshots;
mod writing;

use std::{cell::Cell, io::Write};

use proptest::{prelude::*, test_runner::TestRunner};

use crate::{
    Format, Pattern, Size, Universe,
    engine::tests::{all_cells, on_reference, seeded},
};

const GLIDER: [(i64, i64); 5] = [(0, -1), (1, 0), (-1, 1), (0, 1), (1, 1)];

fn universe(bytes: impl Into<Vec<u8>>, size: Size) -> crate::Result<Universe> {
    let pattern = Pattern::from_bytes(bytes)?;
    let mut universe = Universe::new(size, pattern.rule().unwrap_or_default(), &on_reference())?;
    universe.load(&pattern).map(|()| universe)
}

fn live(bytes: impl Into<Vec<u8>>) -> Vec<(i64, i64)> {
    let bytes = bytes.into();
    let mut universe = universe(&bytes[..], Size::of(64, 64))
        .unwrap_or_else(|error| panic!("{:?}: {error}", String::from_utf8_lossy(&bytes)));
    all_cells(&mut universe)
        .live()
        .map(|(x, y, _)| (i64::from(x) - 32, i64::from(y) - 32))
        .collect()
}

fn written(universe: &mut Universe, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    universe.write(format, &mut bytes).unwrap();
    bytes
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The glider in each text format that is read.
const CLEAN_GLIDERS: [&str; 13] = [
    "#N Glider\n#C café\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "#CXRLE Pos=-1,-1\nx = 3, y = 3\nbo$2bo$3o!\n",
    "!Name: Glider\n.O.\n..O\nOOO\n",
    "#Life 1.05\n#D A glider\n#N\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "[M2] (golly 3.3)\n#R B3/S23\n$$$$$$*$.*$\n.......*$\n**$\n4 0 1 2 3\n",
    "xq4_456\n",
    ".#.\n..#\n###\n",
    "010\n001\n111\n",
    "0,1,0\n0,0,1\n1,1,1\n",
    "0 1 0\n0 0 1\n1 1 1\n",
    "! a walker\n2k3h@!\n.O\n2.O\n3O\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#D A glider\n#L .A$..A$\n#L 3A\n",
];

fn read(text: &str) -> Pattern {
    text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn refusal(text: &str) -> String {
    text.parse::<Pattern>().expect_err(text).to_string()
}

/// All that a user is told when the pattern is loaded under its own rule.
fn warnings(pattern: &Pattern) -> String {
    pattern.warnings(pattern.rule().unwrap_or_default()).join("\n")
}

/// Runs a property that allows its input to be refused, and fails unless at least `percent` of the
/// `cases` are accepted. `check` returns whether its input was.
#[track_caller]
fn check_enough_are_accepted<S: Strategy>(
    cases: u32,
    percent: u32,
    inputs: S,
    check: impl Fn(S::Value) -> Result<bool, TestCaseError>,
) {
    let accepted = Cell::new(0);
    let counting = |input| {
        accepted.set(accepted.get() + u32::from(check(input)?));
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&inputs, counting).unwrap();
    let accepted = accepted.get();
    println!("{accepted} of {cases} were accepted");
    assert!(100 * accepted >= percent * cases, "fewer than {percent}% were accepted");
}
