//! `--mpi` under Open MPI's `mpirun`, on shared memory and loopback.

use std::{
    fs,
    process::{Command, Output, Stdio},
    time::Duration,
};

use serde_json::Value;

use crate::{
    Folder,
    process::{ENDLESS, Process},
    stderr, wait_for,
};

const MPIRUN: &str = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
    --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo \
    --timeout 200";

impl Folder {
    /// `teralife ARGUMENTS` on so many `ranks`. Each first runs the shell commands of `prelude`.
    fn launch(&self, ranks: u32, prelude: &str, arguments: &str) -> Command {
        let script = format!(
            "RANK=$OMPI_COMM_WORLD_RANK; echo $$ >.rank$RANK; {prelude}\nexec \"$0\" {arguments}"
        );
        let mut mpirun = Command::new("mpirun.openmpi");
        mpirun.args(MPIRUN.split_whitespace()).args([
            "-n",
            &ranks.to_string(),
            "sh",
            "-c",
            &script,
        ]);
        mpirun.arg(env!("CARGO_BIN_EXE_teralife")).current_dir(self.path(""));
        mpirun.env("TERALIFE_CACHE", self.path("cache")).stdin(Stdio::null());
        mpirun
    }

    fn on_ranks(&self, ranks: u32, arguments: &str) -> Output {
        let output = self.launch(ranks, "", &format!("{arguments} --mpi")).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", stderr(&output));
        output
    }

    fn json_on_ranks(&self, ranks: u32, arguments: &str) -> Value {
        let output = self.on_ranks(ranks, &format!("{arguments} --json"));
        without_times(serde_json::from_slice(&output.stdout).unwrap())
    }

    fn signal_rank(&self, rank: u32, signal: &str) {
        assert!(self.shell(&format!("kill -{signal} $(cat .rank{rank})")).status.success());
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }
}

fn without_times(mut json: Value) -> Value {
    let is_kept = |key: &str| !key.contains("second") && key != "engine" && key != "adapter";
    json.as_object_mut().unwrap().retain(|key, _| is_kept(key));
    json
}

/// The one error that a failed run gives.
fn sole_error(output: &Output) -> String {
    let printed = stderr(output);
    let errors: Vec<_> = printed.lines().filter(|line| line.starts_with("error: ")).collect();
    assert!(!output.status.success() && errors.len() == 1, "{printed}");
    errors[0].to_owned()
}

#[test]
fn any_number_of_ranks_equals_the_reference_on_both_engines() {
    let folder = Folder::new();
    for (ranks, rule) in [(1, "Life"), (2, "345/2/4"), (3, "B013/S238"), (5, "QuadLife")] {
        for engine in ["cpu", "gpu"] {
            let world = format!("--size 517x203 --soup 0.4 --seed 3 --rule {rule}");
            let output = folder.on_ranks(ranks, &format!("verify {world} --engine {engine}"));
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(printed.contains(&format!(" on {ranks} rank")), "{printed}");
            assert_eq!(printed.matches("equals the reference").count(), 1, "{printed}");
        }
    }
}

#[test]
fn the_suite_runs_on_every_rank_and_then_across_them() {
    let printed = Folder::new().on_ranks(3, "verify --engine cpu --generations 19").stdout;
    let printed = String::from_utf8(printed).unwrap();
    let last: Vec<_> = printed.lines().rev().take(5).map(|line| line.replace("  ", "")).collect();
    assert!(
        last[0].starts_with(&format!("ok: all {} cases", 3 * (11 * 7 + 3 + 4 + 3) + 6)),
        "{printed}"
    );
    assert_eq!(last[1..], ["across the ranks ok", "rank 2 ok", "rank 1 ok", "soupsok"]);
}

#[test]
fn ranks_that_mpi_has_not_joined_do_nothing() {
    let folder = Folder::new();
    let [first, second] = ["0", "1"].map(|rank| {
        let mut alone = folder.command("run --mpi glider --generations 4 -o a.rle");
        alone.env("OMPI_MCA_ess_singleton_isolated", "1").env("OMPI_MCA_btl", "self");
        alone.env("OMPI_MCA_pml", "ob1");
        alone.env("SLURM_PROCID", rank).env("SLURM_STEP_NUM_TASKS", "2").output().unwrap()
    });
    assert!(sole_error(&first).contains("2 ranks were started, but MPI has not joined them"));
    assert!(second.stdout.is_empty() && !folder.names().contains("a.rle"));
}

#[test]
fn gliders_cross_every_seam_into_sleeping_ash() {
    let folder = Folder::new();
    // One glider goes down and one goes up, and each meets a blinker after a whole lap.
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let down = glider.map(|(x, y)| (x - 600, y));
    let up = glider.map(|(x, y)| (x - 500, -y - 50));
    let blinkers = (0..3).flat_map(|x| [(x + 521, 20), (x + 621, -70)]);
    let cells = down.into_iter().chain(up).chain(blinkers).map(|(x, y)| format!("{x} {y}\n"));
    folder.write("g.lif", format!("#Life 1.06\n{}", cells.collect::<String>()));
    let run = "g.lif --size 1501x1101 --generations 4700";
    let whole = without_times(folder.run(&format!("{run} --dense")));
    assert_ne!(whole["population"], 16, "they have met");
    for (ranks, engine) in [(2, "cpu"), (3, "gpu --halo 64"), (5, "cpu --halo 21")] {
        assert_eq!(folder.json_on_ranks(ranks, &format!("run {run} --engine {engine}")), whole);
    }
}

#[test]
fn every_file_is_that_of_one_process() {
    let folder = Folder::new();
    let run = |name: &str| {
        let files = ["rle", "png", "npy"].map(|ending| format!("-o {name}.{ending}")).join(" ");
        format!(
            "run --size 75x131 --soup 0.3 --seed 8 --until-stable --engine cpu --stats {name}.csv \
             --activity --every 3 --census {name}.census --checkpoint {name}.tlife {files} \
             --image-size 40"
        )
    };
    let alone = without_times(folder.json(&run("alone")));
    assert_eq!(alone["stable"], true);
    // The rows allow only four of the five.
    for ranks in [2, 5] {
        let name = format!("on{ranks}");
        assert_eq!(folder.json_on_ranks(ranks, &run(&name)), alone);
        for ending in ["rle", "png", "npy", "csv", "census", "tlife"] {
            let [spread, whole] = [&name, "alone"].map(|name| format!("{name}.{ending}"));
            assert!(folder.bytes(&spread) == folder.bytes(&whole), "{spread}");
        }
    }
    let tiny = folder.on_ranks(3, "verify --size 9x1 --soup 0.5 --seed 1 --engine cpu");
    assert!(String::from_utf8_lossy(&tiny.stdout).contains("2 ranks idle"));
}

const SOUP: &str = "--size 1001x601 --soup 0.4 --seed 5 --engine cpu";

fn long_run(folder: &Folder, checkpoint: &str) -> Command {
    let files =
        format!("--checkpoint {checkpoint} --checkpoint-every 0.05 --stats s.csv --every 50");
    folder.launch(3, "", &format!("run --mpi {SOUP} {ENDLESS} {files}"))
}

fn wait_for_progress(folder: &Folder, checkpoint: &str) {
    folder.wait_for_file(checkpoint);
    wait_for(|| {
        (folder.run(&format!("{checkpoint} --generations 0"))["generation"] != 0).then_some(())
    });
}

/// Carries on from the checkpoint on so many `ranks`, and compares with a run that was never broken.
fn check_resumes(folder: &Folder, checkpoint: &str, ranks: u32) {
    let saved =
        folder.run(&format!("{checkpoint} --generations 0"))["generation"].as_u64().unwrap();
    let rest = format!("--to-generation {} --every 50 --stats", saved + 70);
    let unbroken = without_times(folder.json(&format!("run {SOUP} {rest} unbroken.csv")));
    let resume = format!("run {checkpoint} --engine cpu --checkpoint {checkpoint} {rest} s.csv");
    let resumed = match ranks {
        0 => without_times(folder.json(&resume)),
        _ => folder.json_on_ranks(ranks, &resume),
    };
    assert_eq!(resumed, unbroken);
    assert_eq!(folder.read("s.csv"), folder.read("unbroken.csv"));
}

#[test]
fn a_rank_killed_at_any_moment_leaves_a_checkpoint_that_resumes() {
    let mut random = fastrand::Rng::with_seed(17);
    for (victim, resuming) in [(0, 2), (1, 0), (2, 5)] {
        let folder = Folder::new();
        let mut run = Process::start(&mut long_run(&folder, "c.tlife"));
        wait_for_progress(&folder, "c.tlife");
        std::thread::sleep(Duration::from_millis(random.u64(..300)));
        folder.signal_rank(victim, "KILL");
        wait_for(|| run.has_ended().then_some(()));
        check_resumes(&folder, "c.tlife", resuming);
    }
}

#[test]
fn the_same_command_carries_on_with_its_seed_on_any_number_of_ranks() {
    let folder = Folder::new();
    let soup = SOUP.replace("--seed 5", "");
    let files = "--checkpoint c.tlife --checkpoint-every 0.05 --stats s.csv --every 50";
    let mut reached = 0;
    for ranks in [3, 2] {
        let arguments = format!("run --mpi {soup} {ENDLESS} {files}");
        let mut run = Process::start(&mut folder.launch(ranks, "", &arguments));
        wait_for(|| folder.generation_in("c.tlife").filter(|&now| now > reached));
        folder.signal_rank(0, "KILL");
        run.status();
        reached = folder.generation_in("c.tlife").unwrap();
    }
    let length = format!("--generations {}", reached + 70);
    let output = folder.on_ranks(4, &format!("run {soup} {length} {files} --json"));
    assert!(stderr(&output).contains("carries on from c.tlife"), "{}", stderr(&output));
    let resumed = without_times(serde_json::from_slice(&output.stdout).unwrap());
    let seed = resumed["seed"].as_str().unwrap();
    let unbroken = format!("run {soup} --seed {seed} {length} --every 50 --stats whole.csv");
    assert_eq!(resumed, without_times(folder.json(&unbroken)));
    assert_eq!(folder.read("s.csv"), folder.read("whole.csv"));
    assert_eq!(folder.names(), ".rank0 .rank1 .rank2 .rank3 c.tlife s.csv whole.csv");
}

#[test]
fn sigterm_to_all_ranks_or_to_one_saves() {
    for ranks in [0..3, 2..3] {
        let folder = Folder::new();
        let arguments =
            format!("run --mpi {SOUP} {ENDLESS} --checkpoint c.tlife --stats s.csv --every 50");
        let run = folder
            .launch(3, "", &arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        folder.wait_for_file("c.tlife");
        wait_for(|| (folder.read("s.csv").lines().count() > 3).then_some(()));
        let ids: Vec<_> = ranks.map(|rank| format!("$(cat .rank{rank})")).collect();
        folder.shell(&format!("kill -TERM {}", ids.join(" ")));
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(143), "{}", stderr(&output));
        let saved = &folder.run("c.tlife --generations 0")["generation"];
        assert!(stderr(&output).contains(&format!("stopped by a signal at generation {saved}\n")));
        check_resumes(&folder, "c.tlife", 2);
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_ends_the_run() {
    let folder = Folder::new();
    fs::create_dir(folder.path("disk")).unwrap();
    let run = long_run(&folder, "disk/c.tlife")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_for_progress(&folder, "disk/c.tlife");
    fs::rename(folder.path("disk"), folder.path("gone")).unwrap();
    let output = run.wait_with_output().unwrap();
    assert!(stderr(&output).contains("error: cannot write disk/c.tlife"), "{}", stderr(&output));
    assert_eq!(output.status.code(), Some(1));
    assert_ne!(folder.run("gone/c.tlife --generations 0")["generation"], 0);
}

#[test]
fn an_error_on_any_rank_ends_all_with_one_message() {
    let folder = Folder::new();
    folder.write("bad.rle", "x = 1, y = 1\n?!");
    let on_rank_1 = |setting: &str| format!("[ $RANK = 1 ] && export {setting}");
    let no_driver = on_rank_1("VK_ICD_FILENAMES=/none VK_DRIVER_FILES=/none");
    let endless = format!("run --mpi {SOUP} {ENDLESS}");
    let large = &format!("run --mpi --size 20000x30000 --engine cpu {ENDLESS} -o a.tlife")[..];
    for (prelude, arguments, cause) in [
        (&no_driver[..], &endless.replace("cpu", "gpu")[..], "rank 1: no GPU adapter"),
        (&no_driver, "soups --mpi --size 9 --soup 0.3 --count 99 --engine gpu", "rank 1: no GPU"),
        (&on_rank_1("TMPDIR=/none"), large, "rank 1: cannot keep its rows in /none"),
        ("", "run --mpi --size 50000000 --engine cpu --generations 1", "need more machines"),
        ("", "run --mpi bad.rle --generations 1", "bad.rle, line 2"),
        ("", &format!("{endless} --stats /dev/full"), "No space left"),
        ("", "run --mpi glider --generations 1", "give --surface torus or --size"),
        ("", "run --mpi glider --profile --generations 1", "--profile"),
        ("", "identify --mpi glider", "--mpi"),
    ] {
        let error = sole_error(&folder.launch(2, prelude, arguments).output().unwrap());
        assert!(error.contains(cause), "{error}");
    }
    assert!(!folder.names().contains("a.tlife"));
}

#[test]
fn soups_are_those_of_one_process_and_carry_on() {
    let folder = Folder::new();
    let soups = |count: u32, name: &str, engine: &str| {
        format!(
            "soups --size 24 --soup 0.3 --generations 300 --count {count} --engine {engine} \
             -o {name}.csv --census {name}.census"
        )
    };
    let alone = without_times(folder.json(&soups(333, "alone", "cpu")));
    assert_ne!(alone["not_repeated"], 0);
    folder.on_ranks(5, &soups(2, "spread", "cpu"));
    folder.on_ranks(2, &soups(100, "spread", "gpu"));
    assert_eq!(folder.json_on_ranks(3, &soups(333, "spread", "cpu")), alone);
    assert_eq!(folder.read("spread.csv"), folder.read("alone.csv"));
    assert_eq!(folder.read("spread.census"), folder.read("alone.census"));
}

#[test]
fn a_search_is_that_of_one_process_and_carries_on() {
    let folder = Folder::new();
    let search = |count: u32, name: &str| {
        format!("search --root a --symmetry C2_1 --count {count} --census {name}.csv")
    };
    let alone = without_times(folder.json(&search(900, "alone")));
    folder.on_ranks(2, &search(100, "spread"));
    assert_eq!(folder.json_on_ranks(3, &search(900, "spread")), alone);
    assert_eq!(folder.read("spread.csv"), folder.read("alone.csv"));
}

#[test]
fn ranks_without_mpi_may_share_no_file() {
    let folder = Folder::new();
    let output = folder.launch(2, "", &format!("run {SOUP} {ENDLESS} -o a.rle")).output().unwrap();
    assert!(sole_error(&output).contains("add --mpi"));
    let late = "[ $RANK = 1 ] && until [ -e b.rle ]; do sleep 0.1; done";
    let output =
        folder.launch(2, late, "run glider --generations $RANK -o b.rle").output().unwrap();
    assert!(sole_error(&output).contains("add --mpi") && !folder.read("b.rle").contains("Gen=1"));
    let apart = folder.launch(2, "", "run glider --generations 4 -o $RANK.rle").output().unwrap();
    assert!(apart.status.success() && folder.read("0.rle") == folder.read("1.rle"));

    // Each rank carries on in a later job, and writes the outputs that it has locked.
    let own = "run glider --generations 4 --checkpoint $RANK.tlife -o $RANK.rle.gz";
    let [_, again] = [(); 2].map(|()| folder.launch(2, "", own).output().unwrap());
    assert_eq!(stderr(&again).matches("carries on").count(), 2, "{}", stderr(&again));
    assert!(folder.bytes("1.rle.gz").starts_with(&[0x1F, 0x8B]));
}

#[test]
fn ranks_have_the_cells_of_one_process_under_long_ranges_and_chance() {
    let folder = Folder::new();
    for world in ["--rule Bosco", "--update-probability 0.9 --noise 0.001 --surface bounded"] {
        let run = format!("--size 150x131 --soup 0.5 --seed 1 --generations 21 {world}");
        let alone = folder.run(&format!("{run} --stats alone.csv"));
        let output =
            folder.on_ranks(3, &format!("run {run} --stats ranks.csv --json -o ranks.tlife"));
        let spread: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", stderr(&output)));
        assert_eq!(
            (&spread["checksum"], folder.read("ranks.csv")),
            (&alone["checksum"], folder.read("alone.csv"))
        );
        // The snapshot has the chance, so it carries on as the soup does.
        let later = folder.run(&run.replace("--generations 21", "--generations 30"));
        assert_eq!(folder.run("ranks.tlife --generations 9")["checksum"], later["checksum"]);
    }
}
