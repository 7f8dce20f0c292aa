//! Outputs that are not plain files: stdout, pipes and FIFOs.

use crate::{
    Folder,
    process::{ENDLESS, Process},
    stderr, wait_for,
};

const SOUP: &str = "--size 64 --soup .5 --seed 1";

#[test]
fn stats_go_to_stdout_and_add_to_a_log() {
    let folder = Folder::new();
    folder.run(&format!("{SOUP} --generations 5 --stats whole.csv"));
    let rows = folder.read("whole.csv");
    for name in ["-", "/dev/stdout", "/dev/fd/1", "/dev/fd/3 3>&1 >/dev/null"] {
        folder.write("log", "earlier\n");
        let run = format!("teralife run {SOUP} --generations 5 --engine cpu --stats {name}");
        let output = folder.shell(&format!("({run}) >> log"));
        assert!(output.status.success(), "{name}: {}", stderr(&output));
        assert_eq!(folder.read("log"), format!("earlier\n{rows}"), "{name}");
    }
    assert_eq!(folder.names(), "log whole.csv");
}

#[test]
fn a_run_that_only_prints_rows_ends_quietly_when_their_reader_does() {
    for name in ["-", "/dev/stdout"] {
        let folder = Folder::new();
        let run = format!("teralife run {SOUP} {ENDLESS} --engine cpu --stats {name}");
        let output = folder.shell(&format!("({run}; echo $? > status) | head -2"));
        assert_eq!(folder.read("status"), "0\n", "{}", stderr(&output));
        assert!(!stderr(&output).contains("error"), "{}", stderr(&output));
        let rows = String::from_utf8(output.stdout).unwrap();
        assert!(rows.starts_with("generation,population,density\n0,"), "{rows}");
    }
}

#[test]
fn the_results_hold_the_generation_asked_for_when_the_reader_of_a_stream_stops() {
    let folder = Folder::new();
    let world = format!("{SOUP} --generations 30000");
    let unbroken = folder.run(&world);
    let fifos = "mkfifo f.csv f.gif; for fifo in f.csv f.gif; do head -c 1 $fifo >/dev/null & done";
    for (prelude, files, result) in [
        (":", "--stats - -o h.rle", "h.rle"),
        (":", "--stats /dev/stdout --checkpoint c.tlife", "c.tlife"),
        (fifos, "--stats f.csv -o f.gif --zoom 8 --frame-every 30 -o g.rle >/dev/null", "g.rle"),
    ] {
        let run = format!("teralife run {world} --engine cpu {files}");
        let output = folder.shell(&format!("{prelude}; ({run}; echo $? > status) | head -2"));
        assert_eq!(folder.read("status"), "0\n", "{}", stderr(&output));
        let saved = folder.run(&format!("{result} --generations 0"));
        assert_eq!(saved["generation"], 30_000, "{files}");
        assert_eq!(saved["checksum"], unbroken["checksum"], "{files}");
    }
}

#[test]
fn a_descriptor_that_is_not_open_is_refused_before_the_run() {
    let output = Folder::new().shell(&format!("teralife run glider {ENDLESS} --census /dev/fd/99"));
    assert!(stderr(&output).contains("cannot write /dev/fd/99"), "{}", stderr(&output));
}

#[test]
fn a_fifo_gets_what_a_file_would() {
    let folder = Folder::new();
    let run = format!("teralife run {SOUP} --generations 5 --engine cpu");
    let output = folder.shell(&format!(
        "mkfifo f.csv f.rle; cat f.csv > b.csv & cat f.rle > b.rle &
        {run} --stats f.csv -o f.rle && {run} --stats a.csv -o a.rle && wait"
    ));
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(folder.read("b.csv"), folder.read("a.csv"));
    assert_eq!(folder.read("b.rle"), folder.read("a.rle"));
}

#[test]
fn a_fifo_with_no_reader_does_not_keep_a_signal_from_stopping_the_run() {
    let stop = |option: &str, fifo: &str| {
        let folder = Folder::new();
        assert!(folder.shell(&format!("mkfifo {fifo}")).status.success());
        let files = format!("{option} {fifo} -o last.rle --checkpoint a.tlife");
        let mut run = folder.start(&format!("{SOUP} {ENDLESS} {files}"));
        folder.wait_for_file("a.tlife");
        assert_eq!(run.stop("TERM"), Some(143), "{fifo}");
        assert_eq!(folder.names(), "a.tlife last.rle", "{fifo}");
    };
    // Each waits a while for a reader, so they go side by side.
    std::thread::scope(|scope| {
        for (option, fifo) in [("-o", "f.rle"), ("-o", "f.gif"), ("--stats", "f.csv")] {
            scope.spawn(move || stop(option, fifo));
        }
    });
}

/// A run that is slow to end after a signal, since it waits for the reader of each of its FIFOs.
fn run_with_fifos(folder: &Folder, count: usize) -> Process {
    let fifos: Vec<String> = (0..count).map(|index| format!("f{index}.rle")).collect();
    assert!(folder.shell(&format!("mkfifo {}", fifos.join(" "))).status.success());
    let files = format!("-o {} -o last.rle --checkpoint a.tlife", fifos.join(" -o "));
    let run = folder.start(&format!("{SOUP} {ENDLESS} {files}"));
    folder.wait_for_file("a.tlife");
    run
}

#[test]
fn interrupts_that_come_together_are_one_ctrl_c() {
    let folder = Folder::new();
    let mut run = run_with_fifos(&folder, 1);
    run.interrupt_in_a_burst();
    assert_eq!(run.status(), Some(130));
    assert_eq!(folder.names(), "a.tlife last.rle");
}

#[test]
fn a_later_ctrl_c_ends_the_process_at_once() {
    let folder = Folder::new();
    let mut run = run_with_fifos(&folder, 30);
    wait_for(|| {
        run.signal("INT");
        run.has_ended().then_some(())
    });
    assert_eq!(run.status(), None);
}
