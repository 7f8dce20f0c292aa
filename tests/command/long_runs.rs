//! Checkpoints, signals, failures at the end of a run, and `--until-stable`.

use std::time::Duration;

use serde_json::json;

use crate::{Folder, process::ENDLESS, stderr};

const SOUP: &str = "--size 1500x1100 --soup 0.4 --seed 3";
const KEEPING: &str = "--checkpoint c.tlife --checkpoint-every 0.02 --stats s.csv --every 7";

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for round in 0..8 {
        let start = if round < 5 { SOUP } else { "c.tlife" };
        let mut run = folder.start(&format!("{start} {ENDLESS} {KEEPING}"));
        folder.wait_for_file("c.tlife");
        std::thread::sleep(Duration::from_millis(random.u64(20..250)));
        assert!(!run.has_ended());
        run.stop("KILL");
    }
    let end = folder.run("c.tlife --generations 0")["generation"].as_u64().unwrap() + 30;
    let resumed = folder.run(&format!("c.tlife --to-generation {end} --engine gpu {KEEPING}"));
    let unbroken = folder.run(&format!("{SOUP} --generations {end} --stats whole.csv --every 7"));
    assert_eq!(json!([resumed["checksum"], resumed["seed"]]), json!([unbroken["checksum"], "3"]));
    assert_eq!(folder.read("s.csv"), folder.read("whole.csv"));
    assert_eq!(folder.read("s.csv").lines().count() as u64, 2 + end / 7);
    assert_eq!(folder.names(), "c.tlife s.csv whole.csv", "no partial file is left");
}

#[test]
fn starting_again_keeps_the_run_that_came_further() {
    let folder = Folder::new();
    let far = folder.run(&format!("acorn --generations 70 {KEEPING}"));
    folder.run(&format!("acorn --generations 7 {KEEPING}"));
    assert_eq!(folder.run("c.70.tlife --generations 0")["checksum"], far["checksum"]);
    assert_eq!(["s.70.csv", "s.csv"].map(|name| folder.read(name).lines().count()), [12, 3]);

    let other = folder.run(&format!("r-pentomino --generations 70 {KEEPING}"));
    folder.run(&format!("acorn --generations 7 {KEEPING}"));
    for (name, run) in [("70", far), ("70-2", other)] {
        let kept = folder.run(&format!("c.{name}.tlife --generations 0"));
        assert_eq!(kept["checksum"], run["checksum"]);
        assert!(
            folder.read(&format!("s.{name}.csv")).contains(&format!("\n70,{},", run["population"]))
        );
    }
}

#[test]
#[cfg(unix)]
fn a_signal_saves_everything_and_gives_its_usual_status() {
    for (signal, status) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let files = "--checkpoint c.tlife --stats s.csv --output out.rle --output out.gif";
        let mut run = folder.start(&format!("{SOUP} {ENDLESS} {files} --image-size 16"));
        folder.wait_for_file("c.tlife");
        std::thread::sleep(Duration::from_millis(100));
        assert_eq!(run.stop(signal), Some(status));
        assert_eq!(folder.names(), "c.tlife out.gif out.rle s.csv");
        let [checkpoint, output] =
            ["c.tlife", "out.rle"].map(|name| folder.run(&format!("{name} --generations 0")));
        let generation = &checkpoint["generation"];
        let expected = folder.run(&format!("{SOUP} --generations {generation} --stats whole.csv"));
        assert_eq!([&checkpoint["checksum"], &output["checksum"]], [&expected["checksum"]; 2]);
        assert_eq!(folder.read("s.csv"), folder.read("whole.csv"));
    }
}

#[test]
#[cfg(unix)]
fn a_run_under_nohup_outlives_its_terminal() {
    let folder = Folder::new();
    let mut command = folder.command(&format!(
        "run glider --size 64 {ENDLESS} --engine cpu --checkpoint c.tlife --checkpoint-every 0.01"
    ));
    crate::process::ignore_hangup(&mut command, true);
    let mut run = crate::process::Process::start(&mut command);
    folder.wait_for_file("c.tlife");
    run.signal("HUP");
    // A run that stopped would write at most two more.
    for _ in 0..3 {
        let checkpoint = || std::fs::read(folder.path("c.tlife")).unwrap();
        let earlier = checkpoint();
        crate::wait_for(|| (checkpoint() != earlier || run.has_ended()).then_some(()));
    }
    assert_eq!(run.stop("TERM"), Some(143));
}

#[test]
#[cfg(target_os = "linux")]
fn a_picture_too_large_for_the_memory_is_refused_before_the_run() {
    let folder = Folder::new();
    for name in ["v.gif", "v.png"] {
        let picture = format!("--zoom 256 --image-size 16384 -o {name}");
        let run = format!("teralife run --size 64 --soup .5 {ENDLESS} {picture}");
        let output = folder.shell(&format!("ulimit -v 204800; {run}"));
        assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
        assert!(stderr(&output).contains("16384x16384 pixels needs"), "{}", stderr(&output));
        assert_eq!(folder.names(), "");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_keeps_the_earlier_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{SOUP} --generations 10 --checkpoint c.tlife"));
    let output = folder.shell("ulimit -f 8; teralife run c.tlife --to-generation 500 --engine cpu --checkpoint c.tlife --checkpoint-every 0.001");
    assert!(
        output.status.code() == Some(1) && stderr(&output).contains("cannot write c.tlife"),
        "{}",
        stderr(&output)
    );
    assert_eq!(folder.run("c.tlife --generations 0")["generation"], 10);
    assert_eq!(
        folder.run("c.tlife --to-generation 500")["checksum"],
        folder.run(&format!("{SOUP} --generations 500"))["checksum"]
    );
    assert_eq!(folder.names(), "c.tlife");
}

#[test]
fn a_result_that_cannot_be_written_as_asked_is_saved_as_a_snapshot() {
    let folder = Folder::new();
    let run = "r-pentomino --generations 200000";
    let fail = |files: &str| {
        let output = folder.command(&format!("run {run} {files}")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
        assert!(stderr(&output).contains("too many for a .npy file"), "{}", stderr(&output));
        stderr(&output)
    };
    folder.write("big.200000.tlife", "mine");
    assert!(fail("-o big.npy").contains("is saved as big.200000-2.tlife"));
    fail("-o big.npy -o own.tlife");
    assert_eq!(folder.names(), "big.200000-2.tlife big.200000.tlife own.tlife");
    assert_eq!(folder.files()["big.200000-2.tlife"], folder.files()["own.tlife"]);
    assert_eq!(folder.read("big.200000.tlife"), "mine");
}

#[test]
#[cfg(unix)]
fn a_result_whose_folder_has_gone_is_saved_in_the_current_one() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("disk")).unwrap();
    let mut run = folder.start(&format!("glider {ENDLESS} -o disk/a.rle --stats s.csv"));
    folder.wait_for_file("s.csv");
    crate::wait_for(|| (folder.read("s.csv").lines().count() > 3).then_some(()));
    std::fs::remove_dir(folder.path("disk")).unwrap();
    assert_eq!(run.stop("TERM"), Some(1));
    let rows = folder.read("s.csv");
    let (last, _) = rows.lines().last().unwrap().split_once(',').unwrap();
    assert_eq!(folder.run(&format!("a.{last}.tlife --generations 0"))["population"], 5);
}

#[test]
fn stats_count_each_state_and_never_continue_another_runs_file() {
    let folder = Folder::new();
    folder.write("a.rle", "x=2,y=1,rule=/2/3:T8,8\n2A!");
    folder.run("a.rle --generations 1 --stats s.csv -o a.tlife");
    let record =
        "generation,population,density,state_1,state_2\n0,2,0.03125,2,0\n1,6,0.09375,4,2\n";
    assert_eq!(folder.read("s.csv"), record);
    folder.run("block --rule /2/3 --generations 1 -o other.tlife");
    let output = folder.command("run other.tlife --generations 1 --stats s.csv").output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("line 3"), "{}", stderr(&output));
    assert_eq!(folder.read("s.csv"), record);
}

#[test]
fn until_stable_waits_for_gliders_to_come_back() {
    let folder = Folder::new();
    let stability = |arguments: &str| {
        let run = folder.run(&format!("{arguments} --until-stable"));
        json!([run["stable"], run["period"], run["stable_since"], run["generation"]])
    };
    assert_eq!(stability("pulsar --size 32"), json!([true, 3, 0, 128]));
    assert_eq!(stability("diehard --size 64 --engine gpu"), json!([true, 1, 130, 386]));
    assert_eq!(stability("r-pentomino --generations 500"), json!([false, null, null, 500]));
    assert_eq!(stability("r-pentomino --stable-window 300"), json!([true, 1, 1103, 1403]));
    let whole = stability("r-pentomino --size 4096");
    assert!(whole[0] == true && whole[2].as_u64().unwrap() > 8000, "{whole}");
}

#[test]
fn until_stable_claims_only_what_is_proved() {
    let folder = Folder::new();
    let stability = |arguments: &str| {
        let run = folder.run(&format!("{arguments} --until-stable"));
        json!([run["stable"], run["period"], run["stable_since"], run["population"]])
    };
    let plane = folder.run("r-pentomino --until-stable");
    assert_eq!([&plane["stable_since"], &plane["generation"]], [1103, 5199]);
    let oblong = stability("r-pentomino --size 640x480");
    assert!(oblong[0] == true && oblong[2].as_u64() > Some(3998) && oblong[3] == 149, "{oblong}");

    // A copperhead goes up by a cell in ten generations, towards a block.
    let ship = "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!";
    for (distance, surface) in [(40, "--size 64"), (40, "--size 64 --engine gpu"), (420, "")] {
        folder.write("c.rle", format!("x = 8, y = {}\n3b2o$3b2o{distance}${ship}", distance + 13));
        let found = stability(&format!("c.rle {surface}"));
        assert!(found[0] == true && found[2].as_u64() > Some(9 * distance), "{found}");
        // A run that ends before the crash claims nothing, and one that resumes it finds the same.
        let early = format!("c.rle {surface} --generations {} -o c.tlife", 8 * distance);
        assert_eq!(stability(&format!("{early} --stable-window 40"))[0], false);
        assert_eq!(stability("c.tlife"), found);
    }
    folder.run("block --size 8 --generations 50 -o b.tlife");
    assert!(folder.stdout("run b.tlife --until-stable").contains("generation 50 or earlier"));
}

#[test]
fn until_stable_finds_a_period_too_long_for_its_window() {
    let folder = Folder::new();
    let run = folder.run("--size 8 --soup .5 --seed 6 --until-stable --generations 100000");
    assert_eq!(json!([run["stable"], run["period"], run["stable_since"]]), json!([true, 66, 26]));

    // A window that holds the period twice finds the same, and sooner.
    let wide = folder.run("--size 8 --soup .5 --seed 6 --until-stable --stable-window 200");
    assert_eq!([&wide["period"], &wide["stable_since"]], [66, 26]);
    assert!(wide["generation"].as_u64() < run["generation"].as_u64());
}
