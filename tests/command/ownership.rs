//! No run replaces or cuts the checkpoint or the statistics of another.

use std::fs;

use teralife::{EngineKind, Options, Pattern, Universe};

use crate::{Folder, process::ENDLESS, stderr, wait_for};

const ONE: &str = "--size 64 --soup .5 --seed 1";
const TWO: &str = "--size 64 --soup .5 --seed 2";
const FILES: &str = "--checkpoint a.tlife --stats a.csv --every 20";

/// A run that fails, names its cause, and changes no file.
#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, cause: &str) {
    let before = folder.files();
    assert_fails(folder, arguments, cause);
    assert!(folder.files() == before, "{arguments} left {}", folder.names());
}

#[track_caller]
fn assert_fails(folder: &Folder, arguments: &str, cause: &str) {
    let output = folder.command(&format!("run {arguments} --engine cpu")).output().unwrap();
    let message = stderr(&output);
    assert!(!output.status.success() && message.contains(cause), "{arguments}: {message}");
}

/// The statistics of a run that nothing disturbed.
fn unbroken(arguments: &str) -> String {
    let folder = Folder::new();
    folder.run(&format!("{arguments} --stats whole.csv"));
    folder.read("whole.csv")
}

#[test]
fn a_checkpoint_is_replaced_only_by_its_own_run() {
    for start in [30, 100, 200] {
        let folder = Folder::new();
        folder.run(&format!("{ONE} --generations 100 --checkpoint a.tlife"));
        let first = folder.files()["a.tlife"].clone();
        folder.run(&format!("{TWO} --generations {start} -o b.tlife"));
        folder.run("b.tlife --generations 5 --checkpoint a.tlife");
        assert_eq!(folder.files()["a.100.tlife"], first);
        folder.run("a.tlife --generations 5 --checkpoint ./a.tlife");
        assert_eq!(folder.names(), "a.100.tlife a.tlife b.tlife");
    }
}

#[test]
fn only_the_cells_tell_two_patterns_at_one_generation_apart() {
    let folder = Folder::new();
    folder.run("acorn --size 64 --generations 9 --checkpoint a.tlife -o copy.tlife");
    folder.run("glider --size 64 --generations 9 --checkpoint b.tlife");
    folder.run("copy.tlife --generations 0 --checkpoint a.tlife");
    assert_eq!(folder.names(), "a.tlife b.tlife copy.tlife");
    let glider = folder.files()["b.tlife"].clone();
    folder.run("copy.tlife --generations 1 --checkpoint b.tlife");
    assert_eq!(folder.files()["b.9.tlife"], glider);
}

#[test]
fn whatever_else_has_the_name_is_kept() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 40 --checkpoint a.tlife"));
    let whole = folder.files()["a.tlife"].clone();
    folder.run("a.tlife --rule HighLife --generations 1 --checkpoint a.tlife");
    assert_eq!(folder.files()["a.40.tlife"], whole);

    folder.write("a.tlife", &whole[..20]);
    folder.write("a.csv", "my notes");
    folder.run(&format!("{TWO} --generations 1 {FILES}"));
    assert_eq!(folder.files()["a.old.tlife"], whole[..20]);
    assert_eq!(folder.read("a.old.csv"), "my notes");
}

#[test]
fn an_output_replaces_a_result_but_not_another_runs_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 40 --checkpoint a.tlife"));
    folder.run("a.tlife --generations 10 -o a.tlife");
    let checkpoint = folder.files()["a.tlife"].clone();
    for _ in 0..2 {
        folder.run(&format!("{TWO} --generations 7 -o a.tlife"));
        assert_eq!(folder.names(), "a.50.tlife a.tlife");
    }
    assert_eq!(folder.files()["a.50.tlife"], checkpoint);
}

#[test]
fn the_library_replaces_a_result_but_not_a_runs_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 40 --checkpoint a.tlife"));
    let checkpoint = folder.files()["a.tlife"].clone();
    folder.write("later.tlife", &checkpoint[..20]);
    let glider = Pattern::builtin("glider").unwrap();
    let mut universe = Universe::from_pattern(&glider, &Options::new()).unwrap();
    for name in ["a.tlife", "a.tlife", "later.tlife"] {
        universe.save(folder.path(name)).unwrap();
        assert_eq!(folder.run(&format!("{name} --generations 0"))["population"], 5);
    }
    assert_eq!(folder.names(), "a.40.tlife a.tlife later.old.tlife later.tlife");
    assert_eq!(folder.files()["a.40.tlife"], checkpoint);
}

#[test]
fn restarting_from_generation_0_keeps_the_checkpoint_and_the_rows() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 0 -o zero.tlife"));
    folder.run(&format!("zero.tlife --generations 100 {FILES}"));
    let before = folder.files();
    folder.run(&format!("zero.tlife --generations 40 {FILES}"));
    assert_eq!(folder.files()["a.100.tlife"], before["a.tlife"]);
    assert_eq!(folder.files()["a.100.csv"], before["a.csv"]);
    assert_eq!(folder.read("a.csv"), unbroken(&format!("{ONE} --generations 40 --every 20")));

    // The two that were kept are still a pair.
    folder.run("a.100.tlife --generations 20 --stats a.100.csv --every 20");
    assert_eq!(folder.read("a.100.csv"), unbroken(&format!("{ONE} --generations 120 --every 20")));
}

#[test]
fn another_runs_rows_are_neither_cut_nor_continued() {
    for length in [100, 300] {
        let folder = Folder::new();
        folder.run(&format!("{ONE} --generations {length} --stats a.csv --every 20"));
        folder.run(&format!("{TWO} --generations 150 --checkpoint b.tlife -o result.tlife"));
        folder.run(&format!("{TWO} --generations 150 --checkpoint c.tlife --stats c.csv"));
        let rest = "--generations 50 --stats a.csv --every 20";
        assert_refused(&folder, &format!("c.tlife {rest}"), "not the record of the run");

        // These know nothing of rows, so they cannot be sure that the file is another's.
        let rows = folder.read("a.csv");
        for (start, label) in [("b.tlife", ""), ("result.tlife", "-2")] {
            folder.write("a.csv", &rows);
            folder.run(&format!("{start} {rest}"));
            assert_eq!(folder.read(&format!("a.{length}{label}.csv")), rows);
            assert!(folder.read("a.csv").starts_with("generation,population,density\n150,"));
        }
    }
}

#[test]
fn a_checkpoint_that_knows_no_rows_continues_only_a_file_that_has_its_row() {
    for (length, files) in [(140, "a.140.csv a.csv a.tlife"), (160, "a.csv a.tlife")] {
        let folder = Folder::new();
        folder.run(&format!("{ONE} --generations {length} --stats a.csv --every 20"));
        folder.run(&format!("{ONE} --generations 160 -o a.tlife"));
        folder.run("a.tlife --generations 1 --checkpoint a.tlife --stats a.csv --every 1");
        assert_eq!(folder.names(), files);
        assert_eq!(folder.read("a.csv").contains("\n100,"), length == 160);
    }
}

#[test]
fn a_pattern_file_continues_only_a_file_that_has_its_row() {
    for (rows, start, names) in [(ONE, 140, "a.csv a.rle"), (TWO, 150, "a.140.csv a.csv a.rle")] {
        let folder = Folder::new();
        folder.run(&format!("{rows} --generations {start} --stats a.csv --every 20"));
        folder.run(&format!("{ONE} --generations {start} -o a.rle"));
        folder.run("a.rle --to-generation 200 --stats a.csv --every 20");
        assert_eq!(folder.names(), names);
        assert_eq!(folder.read("a.csv").contains("\n100,"), rows == ONE);
    }
}

#[test]
fn a_file_with_no_line_feed_is_not_taken_for_an_empty_one() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 150 -o a.tlife"));
    let rows = "generation,population,density\r0,2048,0.5\r100,400,0.09765625\r";
    for (text, cause) in [("my notes", "another heading"), (rows, "carriage return")] {
        folder.write("a.csv", text);
        assert_refused(&folder, "a.tlife --generations 5 --stats a.csv", cause);
    }
}

#[test]
fn a_run_knows_its_rows_after_an_editor_or_a_spreadsheet_has_saved_them() {
    let edits: [fn(&str) -> String; 3] = [
        |rows| rows.trim_end().to_owned(),
        |rows| format!("\u{FEFF}{}", rows.replace('\n', "\r\n")),
        |rows| rows.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\""))).collect(),
    ];
    let whole = unbroken(&format!("{ONE} --generations 80 --every 20"));
    for edit in edits {
        let folder = Folder::new();
        folder.run(&format!("{ONE} --generations 50 {FILES}"));
        folder.write("a.csv", edit(&folder.read("a.csv")));
        folder.run(&format!("a.tlife --to-generation 80 {FILES}"));
        assert_eq!(folder.read("a.csv").replace(['\u{FEFF}', '\r', '"'], ""), whole);
        assert_eq!(folder.names(), "a.csv a.tlife");
    }
}

#[test]
fn stored_checkpoints_and_statistics_still_resume() {
    let version_1 = include_bytes!("../data/life-v1.tlife");
    let version_2 = include_bytes!("../data/life-v2.tlife");
    let rows = include_str!("../data/life.csv").replace('\r', "");
    let soup = "--size 70x45 --rule B36/S23 --soup 0.375 --seed 7";
    let whole = unbroken(&format!("{soup} --generations 150 --every 30"));
    // The last is as a crash leaves it, going on past the checkpoint and cut short.
    for rows in [&rows, &whole[..whole.len() - 5]] {
        for checkpoint in [&version_1[..], version_2] {
            let folder = Folder::new();
            folder.write("a.tlife", checkpoint);
            folder.write("a.csv", rows);
            folder.run("a.tlife --to-generation 150 --checkpoint a.tlife --stats a.csv --every 30");
            if checkpoint == version_2 {
                assert_eq!(folder.read("a.csv"), whole);
                continue;
            }
            // Version 1 knows nothing of rows, and the file has none for its generation, 100.
            assert!(folder.files().values().any(|file| file == rows.as_bytes()));
            assert!(folder.read("a.csv").ends_with(&whole[whole.find("\n120,").unwrap()..]));
        }
    }
}

#[test]
fn a_run_that_is_refused_has_moved_nothing() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 100 {FILES}"));
    folder.run(&format!("{TWO} --generations 40 --checkpoint b.tlife"));
    for (rest, cause) in [
        ("--stats a.csv -o run.gif", "another population"),
        ("--stats no/such.csv", "cannot write no/such.csv"),
        ("-o no/such.rle", "cannot write no/such.rle"),
        ("--region 0,0,5,5", "--region"),
    ] {
        let arguments = format!("b.tlife --generations 1 --checkpoint a.tlife {rest}");
        assert_refused(&folder, &arguments, cause);
    }
    let fresh = format!("{TWO} --generations 1");
    assert_refused(&folder, &format!("{fresh} --checkpoint a.tlife --stats b.tlife"), "snapshot");
    assert_refused(&folder, &format!("{fresh} --checkpoint a.csv"), "statistics");
}

#[test]
#[cfg(unix)]
fn a_link_stays_and_the_file_behind_it_is_kept() {
    let folder = Folder::new();
    fs::create_dir(folder.path("scratch")).unwrap();
    for name in ["a.tlife", "a.csv"] {
        std::os::unix::fs::symlink(format!("scratch/{name}"), folder.path(name)).unwrap();
    }
    let first = folder.run(&format!("{ONE} --generations 100 {FILES}"));
    let rows = folder.read("a.csv");
    let second = folder.run(&format!("{TWO} --generations 20 {FILES}"));
    assert!(folder.path("a.tlife").is_symlink() && folder.path("a.csv").is_symlink());
    for (name, run) in [("scratch/a.100.tlife", first), ("scratch/a.tlife", second)] {
        assert_eq!(folder.run(&format!("{name} --generations 0"))["checksum"], run["checksum"]);
    }
    assert_eq!(folder.read("scratch/a.100.csv"), rows);
}

#[test]
fn a_second_process_is_refused_until_the_first_is_dead() {
    let folder = Folder::new();
    let mut first = folder.start(&format!("{ONE} {ENDLESS} {FILES}"));
    folder.wait_for_file("a.tlife");
    for second in [
        "a.tlife --checkpoint a.tlife",
        "acorn --checkpoint ./a.tlife",
        "acorn --checkpoint b.tlife --stats a.csv",
        "acorn -o a.tlife",
    ] {
        assert_fails(&folder, &format!("{second} --generations 1"), "another run is using it");
    }
    // Reading it is no harm.
    assert_eq!(folder.run("a.tlife --generations 0")["seed"], "1");

    // With rows past the checkpoint, the crash leaves some that the next run writes again.
    wait_for(|| (folder.read("a.csv").lines().count() > 5).then_some(()));
    assert!(!first.has_ended());
    first.stop("KILL");
    folder.run(&format!("a.tlife --generations 40 {FILES}"));
    assert_eq!(folder.read("a.csv"), unbroken(&format!("{ONE} --generations 40 --every 20")));
    assert_eq!(folder.names(), "a.csv a.tlife");
}

/// This is also what a second run does where the file system has no locks.
#[test]
#[cfg(unix)]
fn a_checkpoint_that_is_moved_onto_a_live_runs_name_is_kept() {
    let folder = Folder::new();
    folder.run(&format!("{TWO} --generations 40 --checkpoint b.tlife"));
    let moved = folder.files()["b.tlife"].clone();
    let mut run = folder.start(&format!("{ONE} {ENDLESS} --checkpoint a.tlife"));
    folder.wait_for_file("a.tlife");
    fs::rename(folder.path("b.tlife"), folder.path("a.tlife")).unwrap();
    assert_eq!(run.stop("TERM"), Some(143));
    assert_eq!(folder.files()["a.40.tlife"], moved);
    assert_eq!(folder.run("a.tlife --generations 0")["seed"], "1");
}

#[test]
fn one_new_file_cannot_serve_twice_however_it_is_spelt() {
    let folder = Folder::new();
    fs::create_dir(folder.path("sub")).unwrap();
    for names in [
        "--stats e.tlife --checkpoint ./e.tlife",
        "--stats sub/../e.rle -o e.rle",
        "--stats sub/e.gif -o sub/./e.gif",
    ] {
        assert_refused(&folder, &format!("{ONE} --generations 1 {names}"), "would overwrite");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("e.tlife", folder.path("link.rle")).unwrap();
        for name in ["--stats link.rle", "-o link.rle"] {
            let arguments = format!("{ONE} --generations 1 --checkpoint e.tlife {name}");
            assert_refused(&folder, &arguments, "would overwrite");
        }
    }
}

/// Windows is the system that may refuse this.
#[test]
fn a_file_can_be_replaced_while_it_is_open() {
    let folder = Folder::new();
    folder.run(&format!("{ONE} --generations 10 --checkpoint a.tlife"));
    let opened = Pattern::open(folder.path("a.tlife")).unwrap();
    folder.run("a.tlife --generations 10 --checkpoint a.tlife");
    let reopened = Pattern::open(folder.path("a.tlife")).unwrap();
    assert_eq!(reopened.generation(), 20);

    let options = Options::new().engine(EngineKind::Cpu);
    let mut universe = Universe::from_pattern(&opened, &options).unwrap();
    universe.save(folder.path("a.tlife")).unwrap();
    assert_eq!(folder.run("a.tlife --generations 0")["generation"], 10);
}
