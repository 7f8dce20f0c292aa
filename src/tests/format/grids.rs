//! Any small grid, however it is written, gives its cells or a refusal that names the cause.

use proptest::{prelude::*, sample::select};

use super::check_enough_are_accepted;
use crate::{Pattern, Rule, engine::tests::seeded, progress::now};

type Grid = Vec<Vec<bool>>;

/// Dead and live symbols whose meaning is clear.
const USUAL: [(&str, &str); 9] = [
    (".", "O"),
    (".", "*"),
    (".", "#"),
    (".", "X"),
    ("-", "x"),
    ("_", "o"),
    ("b", "o"),
    ("0", "1"),
    ("·", "█"),
];
const NUMBERS: [(&str, &str); 5] = [
    ("0.0", "1.0"),
    ("0.000000000000000000e+00", "1.000000000000000000e+00"),
    ("\"0\"", "\"1\""),
    ("FALSE", "TRUE"),
    ("False", "True"),
];
const SEPARATORS: [&str; 6] = [",", ", ", ";", "\t", " ", "|"];
const LINE_ENDS: [&str; 3] = ["\n", "\r\n", "\r"];

/// What a refusal may say of a grid.
const CAUSES: [&str; 8] = [
    "indented unevenly",
    "space within a row",
    "it is unclear",
    "only an x",
    "only comments",
    "could be",
    "is not a cell",
    "neither a picture",
];

fn grids(sides: std::ops::Range<usize>) -> impl Strategy<Value = Grid> {
    let of_size = |(width, height)| {
        prop::collection::vec(prop::collection::vec(any::<bool>(), width), height)
    };
    (sides.clone(), sides).prop_flat_map(of_size)
}

fn text_of(grid: &Grid, (dead, alive): (&str, &str), separator: &str, line_end: &str) -> String {
    let symbol = |&is_alive: &bool| if is_alive { alive } else { dead };
    let row = |row: &Vec<bool>| row.iter().map(symbol).collect::<Vec<_>>().join(separator);
    grid.iter().map(|cells| row(cells) + line_end).collect()
}

/// The live cells, counted from the corner of their bounding box.
fn cells_of(grid: &Grid) -> Vec<(u32, u32)> {
    let places = (0..grid.len()).flat_map(|y| (0..grid[y].len()).map(move |x| (x, y)));
    let live: Vec<_> = places.filter(|&(x, y)| grid[y][x]).collect();
    let left = live.iter().map(|cell| cell.0).min().unwrap_or(0);
    live.iter().map(|&(x, y)| ((x - left) as u32, (y - live[0].1) as u32)).collect()
}

fn cells_read(text: &str) -> crate::Result<Vec<(u32, u32)>> {
    let cells = now(text.parse::<Pattern>()?.cells(Rule::LIFE, &Default::default()))?;
    Ok(cells.live().map(|(x, y, _)| (x, y)).collect())
}

/// Returns whether the text was accepted.
fn check_same_or_refused(grid: &Grid, text: &str) -> Result<bool, TestCaseError> {
    let read = cells_read(text);
    match &read {
        Ok(cells) => prop_assert_eq!(cells, &cells_of(grid), "{:?}", text),
        Err(error) => {
            let message = error.to_string();
            let has_cause = CAUSES.iter().any(|cause| message.contains(cause));
            prop_assert!(has_cause, "{:?}: {}", text, message);
        }
    }
    Ok(read.is_ok())
}

/// Any two symbols, but for those that are another format's syntax, and for a pair that says the
/// opposite of what everyone means by it, as `O` for dead beside `.` for alive would.
fn any_symbols() -> impl Strategy<Value = (String, String)> {
    let syntax = "$!`,;|\"[{=23456789";
    let printable = ('!'..='~').chain("é·□■○●░█".chars());
    let symbols: Vec<char> = printable.filter(|&symbol| !syntax.contains(symbol)).collect();
    let emptiness = |symbol: char| {
        let tiers = ["Oo*#1xXyzA@■●█", "", "0b□○░", ".-_·~"];
        tiers.iter().position(|tier| tier.contains(symbol)).unwrap_or(1)
    };
    let usual_dead = select(".-_0b".chars().collect::<Vec<_>>());
    (prop_oneof![select(symbols.clone()), usual_dead], select(symbols))
        .prop_filter("a pair in its usual sense", move |&(dead, alive)| {
            dead != alive && emptiness(dead) >= 1 && emptiness(alive) <= 1
        })
        .prop_map(|(dead, alive)| (dead.to_string(), alive.to_string()))
}

#[test]
fn any_grid_in_any_two_symbols_gives_its_cells_or_a_cause() {
    let separators = prop_oneof![Just(""), select(&SEPARATORS[..])];
    let inputs = (grids(1..7), any_symbols(), separators, select(&LINE_ENDS[..]));
    check_enough_are_accepted(4000, 50, inputs, |(grid, (dead, alive), separator, line_end)| {
        check_same_or_refused(&grid, &text_of(&grid, (&dead, &alive), separator, line_end))
    });
}

#[test]
fn any_matrix_gives_its_cells_or_a_cause() {
    let numbers = prop_oneof![Just(("0", "1")), select(&NUMBERS[..])];
    let inputs = (grids(1..5), numbers, select(&SEPARATORS[..]), select(&LINE_ENDS[..]));
    check_enough_are_accepted(4000, 65, inputs, |(grid, numbers, separator, line_end)| {
        check_same_or_refused(&grid, &text_of(&grid, numbers, separator, line_end))
    });
}

#[test]
fn any_sheet_with_its_dead_cells_left_empty_gives_its_cells_or_a_cause() {
    let symbols = select(&["1", "x", "O", "TRUE"][..]);
    let inputs = (grids(2..5), symbols, select(&[",", ";", "\t"][..]), select(&LINE_ENDS[..]));
    check_enough_are_accepted(4000, 95, inputs, |(grid, alive, separator, line_end)| {
        check_same_or_refused(&grid, &text_of(&grid, ("", alive), separator, line_end))
    });
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_grid_of_three_by_three_or_more_in_usual_symbols_is_never_refused(
        grid in grids(3..9),
        (symbols, separator) in prop_oneof![
            (select(&USUAL[..]), prop_oneof![Just(""), select(&SEPARATORS[..])]),
            (select(&NUMBERS[..]), select(&SEPARATORS[..])),
        ],
        line_end in select(&LINE_ENDS[..]),
    ) {
        prop_assume!(grid.iter().flatten().any(|&is_alive| !is_alive));
        let text = text_of(&grid, symbols, separator, line_end);
        let has_markdown_divider = (symbols.0, separator) == ("-", "|") && !grid[1].contains(&true);
        prop_assume!(!has_markdown_divider);
        let cells = cells_read(&text).map_err(|error| error.to_string());
        prop_assert_eq!(cells, Ok(cells_of(&grid)), "{:?}", text);
    }
}
