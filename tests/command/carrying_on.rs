//! The same command carries on from its checkpoint, and ends as if nothing had stopped it.

use std::fs;

use serde_json::Value;

use crate::{Folder, process::Process, stderr, wait_for};

/// This rule stays chaotic, so every generation has other cells.
const SOUP: &str = "--size 200x150 --rule B34/S34 --soup 0.4";
const FILES: &str = "--checkpoint c.tlife --stats s.csv --every 50";
/// The reference engine needs many seconds for this, and the CPU engine a moment.
const LONG: &str = "--generations 20000";

impl Folder {
    /// The generation in a snapshot's header, as docs/snapshots.md lays it out.
    pub fn generation_in(&self, name: &str) -> Option<u64> {
        let bytes = fs::read(self.path(name)).ok()?;
        Some(u64::from_le_bytes(bytes[24..32].try_into().unwrap()))
    }

    /// Starts a run on the slowest engine, and stops it once it has advanced `c.tlife`.
    fn interrupt(&self, arguments: &str, signal: &str) -> u64 {
        let before = self.generation_in("c.tlife").unwrap_or(0);
        let command = format!("run {arguments} --engine reference --checkpoint-every 0.02");
        let mut run = Process::start(&mut self.command(&command));
        wait_for(|| {
            assert!(!run.has_ended(), "{command}");
            self.generation_in("c.tlife").filter(|&now| now > before + 50)
        });
        run.stop(signal);
        self.generation_in("c.tlife").unwrap()
    }

    /// Runs to the end, and returns the JSON and the notes.
    pub fn run_with_notes(&self, arguments: &str) -> (Value, String) {
        let command = format!("run {arguments} --engine cpu --json");
        let output = self.command(&command).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", stderr(&output));
        (serde_json::from_slice(&output.stdout).unwrap(), stderr(&output))
    }

    /// Checks that both folders have the same files, but for the records.
    #[track_caller]
    fn assert_same_files(&self, other: &Self) {
        assert_eq!(self.names(), other.names());
        for name in self.names().split(' ') {
            assert!(self.files()[name] == other.files()[name], "{name} differs");
        }
    }
}

#[test]
fn a_killed_run_ends_with_the_files_of_an_unbroken_one() {
    let (folder, unbroken) = (Folder::new(), Folder::new());
    let run = format!("{SOUP} {LONG} {FILES} --activity -o out.rle -o out.png -o out.tlife");
    // The seed is picked for the first attempt, and all later ones must find it.
    let reached = ["KILL", if cfg!(unix) { "TERM" } else { "KILL" }, "KILL"]
        .map(|signal| folder.interrupt(&run, signal));
    let moved = Folder::new();
    fs::remove_dir(moved.path("")).unwrap();
    fs::rename(folder.path(""), moved.path("")).unwrap();

    let (result, notes) = moved.run_with_notes(&format!("{run} --threads 1 --dense"));
    let generation = format!("carries on from c.tlife, at generation {}\n", reached[2]);
    assert!(notes.replace(',', "").contains(&generation.replace(',', "")), "{notes}");
    unbroken.run(&format!("{run} --seed {}", result["seed"].as_str().unwrap()));
    moved.assert_same_files(&unbroken);
}

#[test]
fn generations_count_from_the_input_even_if_that_is_the_checkpoint() {
    for input in ["in.tlife", "in.rle", "c.tlife"] {
        let (folder, unbroken) = (Folder::new(), Folder::new());
        let run = format!("{input} {LONG} {FILES}");
        for folder in [&folder, &unbroken] {
            folder.run(&format!("{SOUP} --seed 1 --generations 77 -o {input}"));
        }
        folder.interrupt(&run, "KILL");
        folder.interrupt(&run, "KILL");
        assert_eq!(folder.run(&run)["generation"], 20_077);
        unbroken.run(&run);
        folder.assert_same_files(&unbroken);
    }
}

#[test]
fn another_command_counts_its_generations_from_the_checkpoint_that_it_is_given() {
    let folder = Folder::new();
    let reached = folder.interrupt(&format!("{SOUP} {LONG} {FILES}"), "KILL");
    let reached = [LONG, "--generations 5"].into_iter().fold(reached, |reached, length| {
        let killed_at = folder.interrupt(&format!("c.tlife --generations 99999 {FILES}"), "KILL");
        assert!(killed_at > reached);
        let end = folder.run(&format!("c.tlife {length} {FILES}"))["generation"].as_u64().unwrap();
        assert_eq!(format!("--generations {}", end - killed_at), length);
        end
    });
    // Once it has finished, the same command asks for as many again.
    assert_eq!(folder.run(&format!("c.tlife --generations 5 {FILES}"))["generation"], reached + 5);
    assert_eq!(folder.names(), "c.tlife s.csv");
}

#[test]
fn a_finished_run_only_writes_its_outputs_and_a_longer_one_extends_it() {
    for world in ["acorn", "acorn --engine gpu", "--size 40 --rule B013/S238 --soup .3 --seed 1"] {
        let (folder, unbroken) = (Folder::new(), Folder::new());
        let run = |length: u32| format!("run {world} --generations {length} {FILES} -o out.mc");
        for (length, carries_on) in [(120, false), (120, true), (260, true)] {
            _ = fs::remove_file(folder.path("out.mc"));
            let output = folder.command(&run(length)).output().unwrap();
            assert!(output.status.success() && folder.path("out.mc").exists(), "{output:?}");
            assert_eq!(stderr(&output).contains("carries on"), carries_on, "{output:?}");
        }
        unbroken.stdout(&run(260));
        folder.assert_same_files(&unbroken);
    }
}

#[test]
fn a_finished_run_starts_again_if_its_checkpoint_is_not_the_answer() {
    let seedless = "--size 64 --soup .5 --generations 9 --checkpoint c.tlife";
    let folder = Folder::new();
    assert_ne!(folder.run(seedless)["seed"], folder.run(seedless)["seed"]);

    let folder = Folder::new();
    let rows = "run glider --generations 9 --checkpoint c.tlife --stats -";
    assert_eq!(folder.stdout(rows), folder.stdout(rows));
    assert_eq!(folder.names(), "c.9.tlife c.tlife");

    let folder = Folder::new();
    let until_stable = "diehard --size 64 --until-stable --checkpoint c.tlife";
    for _ in 0..2 {
        let result = folder.run(until_stable);
        assert_eq!([&result["stable_since"], &result["generation"]], [130, 386]);
    }
}

#[test]
fn until_stable_carries_on_and_says_what_it_has_not_seen() {
    let folder = Folder::new();
    // It dies out at generation 130, and the long window leaves time to kill it.
    let run = "diehard --size 200 --until-stable --stable-window 20000 --checkpoint c.tlife";
    let reached = folder.interrupt(run, "KILL");
    let (result, notes) = folder.run_with_notes(run);
    assert!(notes.contains(&format!("only the generations from {reached} on")), "{notes}");
    let since = reached.max(130);
    assert_eq!([&result["stable_since"], &result["generation"]], [since, since + 20_000]);
}

#[test]
fn a_picture_of_all_generations_starts_again_and_the_checkpoint_is_kept() {
    for (picture, name) in [("-o", "a.gif"), ("--fit -o", "a.png")] {
        let (folder, unbroken) = (Folder::new(), Folder::new());
        let run = |length: u32| format!("glider --generations {length} {FILES} {picture} {name}");
        folder.run(&run(8));
        let (_, notes) = folder.run_with_notes(&run(16));
        assert!(notes.contains("starts again") && notes.contains("kept as c.8.tlife"), "{notes}");
        unbroken.run(&run(16));
        assert!(folder.files()[name] == unbroken.files()[name]);
    }
}

#[test]
fn other_cells_or_other_rows_make_another_run_and_the_first_is_kept() {
    let run = format!("in.rle --size 64 --generations 100 {FILES}");
    type Change = fn(&Folder);
    let changes: [(Change, String); 7] = [
        (|folder| folder.write("in.rle", "b2o$2o$bo$o!"), run.clone()),
        (|folder| fs::remove_file(folder.path("s.csv")).unwrap(), run.clone()),
        (|folder| folder.write(".c.tlife.teralife-run", "{\"rec"), run.clone()),
        (|_| (), format!("{run} --rule HighLife")),
        (|_| (), format!("{run} --activity")),
        (|_| (), run.replace("--every 50", "--every 25")),
        (|_| (), run.replace("64", "65")),
    ];
    for (change, second) in changes {
        let (folder, unbroken) = (Folder::new(), Folder::new());
        folder.write("in.rle", "b2o$2o$bo!");
        folder.run(&run);
        let checkpoint = folder.files()["c.tlife"].clone();
        change(&folder);
        let (result, notes) = folder.run_with_notes(&second);
        assert!(!notes.contains("carries on"), "{second}: {notes}");
        assert_eq!(folder.files()["c.100.tlife"], checkpoint);
        unbroken.write("in.rle", folder.read("in.rle"));
        assert_eq!(result["checksum"], unbroken.run(&second)["checksum"]);
        assert_eq!(folder.read("s.csv"), unbroken.read("s.csv"));
    }
}

#[test]
fn a_checkpoint_is_not_trusted_for_lying_beside_the_record() {
    let folder = Folder::new();
    let run = "acorn --size 64 --generations 9 --checkpoint c.tlife";
    let first = folder.run(run);
    let own = folder.files()["c.tlife"].clone();
    folder.run("glider --size 64 --generations 9 --checkpoint other.tlife");
    let other = folder.files()["other.tlife"].clone();
    for (bytes, kept) in [(&other[..], "c.9.tlife"), (&own[..own.len() - 1], "c.9-2.tlife")] {
        folder.write("c.tlife", bytes);
        assert_eq!(folder.run(run)["checksum"], first["checksum"]);
        assert_eq!(folder.files()[kept], bytes);
    }
}

#[test]
fn a_kill_between_the_record_and_the_checkpoint_leaves_a_run_that_carries_on() {
    let folder = Folder::new();
    let run = |length: u32| format!("acorn --generations {length} --checkpoint c.tlife");
    folder.run(&run(40));
    let earlier = folder.files()["c.tlife"].clone();
    let expected = folder.run(&run(80));
    folder.write("c.tlife", earlier);
    let (result, notes) = folder.run_with_notes(&run(80));
    assert!(notes.contains("at generation 40"), "{notes}");
    assert_eq!(result["checksum"], expected["checksum"]);
    assert_eq!(folder.names(), "c.tlife");
}

#[test]
fn an_unfinished_run_whose_rows_cannot_be_continued_is_refused() {
    let folder = Folder::new();
    folder.run(&format!("acorn --generations 100 {FILES}"));
    folder.write("s.csv", folder.read("s.csv").replace(',', ";"));
    let before = folder.files();
    let output = folder.command(&format!("run acorn --generations 200 {FILES}")).output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("semicolons"), "{output:?}");
    assert!(folder.files() == before);
}

#[test]
fn rows_that_another_run_added_after_a_crash_are_kept() {
    let folder = Folder::new();
    let run = format!("{SOUP} --seed 1 {FILES}");
    let reached = folder.interrupt(&format!("{run} {LONG}"), "KILL");
    folder.run("c.tlife --rule Life --generations 200 --stats s.csv --every 50");
    let rows = folder.read("s.csv");
    let (_, notes) = folder.run_with_notes(&format!("{run} --to-generation {reached}"));
    assert!(notes.contains("carries on"), "{notes}");
    assert!(
        folder.read("s.csv") != rows && folder.files().values().any(|file| file == rows.as_bytes())
    );
}

/// A folder with some of the files that release 0.1.0 left. Its side files are hidden there.
fn released(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        let path = format!("{}/tests/data/release-0.1.0/{name}", env!("CARGO_MANIFEST_DIR"));
        let dot = if name.contains(".teralife-") { "." } else { "" };
        fs::copy(path, folder.path(&format!("{dot}{name}"))).unwrap();
    }
    folder
}

#[test]
fn a_run_that_was_killed_under_the_first_release_resumes() {
    let folder = released(&["a.tlife", "a.csv", "a.csv.teralife-lock"]);
    let rows = folder.read("a.csv");
    let rest = "--to-generation 300 --every 20 --stats";
    let resumed = folder.run(&format!("a.tlife --checkpoint a.tlife {rest} a.csv"));
    let unbroken = folder.run(&format!("--size 64 --soup .5 --seed 1 {rest} whole.csv"));
    assert_eq!(resumed["checksum"], unbroken["checksum"]);
    assert_eq!(folder.read("a.csv").replace('\r', ""), folder.read("whole.csv"));
    assert_eq!(folder.names(), "a.200.csv a.csv a.tlife whole.csv");
    assert_eq!(folder.read("a.200.csv"), rows);
}

#[test]
fn soups_of_the_first_release_carry_on_with_or_without_their_side_files() {
    let soups = "soups --size 20x17 --soup 0.3 --seed 5 --generations 400 --engine cpu --count 30 \
                 -o rows.csv --census census.csv";
    let unbroken = Folder::new();
    unbroken.stdout(soups);
    let all = ["rows.csv", "rows.csv.teralife-settings", "rows.csv.teralife-census"];
    for (names, cause) in [(&all[..], "made with"), (&all[..1], "another size, density")] {
        let folder = released(names);
        let refused = folder.command(&soups.replace("0.3", "0.31")).output().unwrap();
        assert!(stderr(&refused).contains(cause), "{refused:?}");
        let output = folder.command(soups).output().unwrap();
        assert!(stderr(&output).contains("first 12 soups"), "{output:?}");
        // A census is taken again by any other release, whose codes may differ.
        let has_census = names.len() == 3 && env!("CARGO_PKG_VERSION") == "0.1.0";
        assert_eq!(stderr(&output).contains("run again"), !has_census, "{output:?}");
        for name in ["rows.csv", "census.csv"] {
            assert_eq!(folder.read(name).replace('\r', ""), unbroken.read(name));
        }
    }
}

#[test]
fn rows_that_were_copied_over_a_recorded_file_are_not_taken_for_its_own() {
    let folder = Folder::new();
    let soups = "soups --size 20x17 --generations 400 --engine cpu";
    folder.stdout(&format!("{soups} --soup 0.3 --count 9 -o rows.csv"));
    folder.stdout(&format!("{soups} --soup 0.4 --count 9 -o other.csv"));
    folder.write("rows.csv", folder.read("other.csv"));
    let output = folder.command(&format!("{soups} --soup 0.3 --count 20 -o rows.csv")).output();
    assert!(stderr(&output.unwrap()).contains("another size, density"));
    assert_eq!(folder.read("rows.csv"), folder.read("other.csv"));
}
