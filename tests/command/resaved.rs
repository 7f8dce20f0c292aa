//! The rows of `soups` and `--stats`, after pandas or a spreadsheet has saved them.

use crate::{Folder, stderr};

const SOUPS: &str =
    "soups --size 20x17 --soup 0.3 --seed 5 --generations 400 --engine cpu --output a.csv";
const RUN: &str = "--engine cpu --checkpoint a.tlife --stats a.csv --every 20";

type Edit = fn(&str) -> String;

/// The commands that write the first rows, the rest of them, and all of them at once.
fn commands() -> [[String; 3]; 2] {
    let soup = format!("run --size 64 --soup .5 --seed 1 {RUN} --generations");
    let resumed = format!("run a.tlife --to-generation 200 {RUN}");
    [
        [20, 30, 30].map(|count| format!("{SOUPS} --count {count}")),
        [format!("{soup} 110"), resumed, format!("{soup} 200")],
    ]
}

/// Writes each whole number as pandas does in a column that has an empty field.
fn as_floats(text: &str) -> String {
    let field = |field: &str| match field.parse::<u64>() {
        Ok(number) => format!("{number}.0"),
        Err(_) => field.to_owned(),
    };
    let line = |line: &str| line.split(',').map(field).collect::<Vec<_>>().join(",") + "\n";
    text.lines().map(line).collect()
}

#[test]
fn floats_and_empty_rows_are_continued_with_no_false_note() {
    // Each edit, with what remains of it before the new rows.
    let edits: [(Edit, Edit); 3] = [
        (as_floats, as_floats),
        (|text| format!("{text},,,\n,,,"), str::to_owned),
        (|text| text.replace('\n', ",\r\n") + ",,,,\r\n", |text| text.replace('\n', ",\r\n")),
    ];
    for [first, rest, all] in commands() {
        let unbroken = Folder::new();
        unbroken.stdout(&all);
        for (edit, remains) in edits {
            let folder = Folder::new();
            folder.stdout(&first);
            let start = folder.read("a.csv");
            folder.write("a.csv", edit(&start));
            let output = folder.command(&rest).output().unwrap();
            assert!(output.status.success() && !stderr(&output).contains("kept"), "{output:?}");
            assert_eq!(
                folder.read("a.csv"),
                remains(&start) + &unbroken.read("a.csv")[start.len()..]
            );
        }
    }
}

#[test]
fn what_cannot_be_continued_is_refused_with_the_true_cause_and_left_alone() {
    let edits: [(Edit, &str); 6] = [
        (|text| text.replace(',', ";").replace('.', ","), "semicolons"),
        (|text| text.replace(',', "\t"), "tabs"),
        (|text| text.replace('\n', "\r"), "carriage return"),
        (|text| text.chars().flat_map(|letter| [letter, '\0']).collect(), "UTF-16"),
        (|text| format!(",{}", text.trim_end().replace('\n', "\n0,")), "index=False"),
        (|text| text.replacen('\n', "\n1E+3", 1), "line 2"),
    ];
    for [first, rest, _] in commands() {
        let folder = Folder::new();
        folder.stdout(&first);
        let start = folder.read("a.csv");
        for (edit, cause) in edits {
            folder.write("a.csv", edit(&start));
            let output = folder.command(&rest).output().unwrap();
            assert!(!output.status.success() && stderr(&output).contains(cause), "{output:?}");
            assert_eq!(folder.read("a.csv"), edit(&start));
        }
    }
}
