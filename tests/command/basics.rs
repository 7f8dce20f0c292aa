//! The arguments, the JSON, the errors and the small commands.

use std::io::Write;

use serde_json::json;

use crate::{Folder, stderr};

#[test]
fn json_has_its_keys_and_every_engine_agrees() {
    let folder = Folder::new();
    let runs = ["gpu", "cpu", "reference"].map(|engine| folder.run(&format!("--size 301x97 --rule 23/36 --soup 0.4 --seed 18446744073709551615 --generations 50 --engine {engine}")));
    let keys: Vec<_> = runs[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "adapter cell_updates_per_second checksum engine generation height population rule seed step_seconds width"
    );
    for (run, engine) in runs.iter().zip(["gpu", "cpu", "reference"]) {
        assert_eq!(
            json!([
                run["width"],
                run["height"],
                run["rule"],
                run["generation"],
                run["seed"],
                run["engine"]
            ]),
            json!([301, 97, "B36/S23", 50, "18446744073709551615", engine])
        );
        assert_eq!(
            (&run["checksum"], &run["population"], run["adapter"].is_null()),
            (&runs[2]["checksum"], &runs[2]["population"], engine != "gpu")
        );
    }
    assert_eq!(
        folder.run("--size 10 --rule Immigration --soup 1 --seed 1 --generations 1")["states"],
        json!([100, 0, 0])
    );
}

#[test]
fn what_was_chosen_is_said_and_can_be_repeated() {
    let folder = Folder::new();
    let output = folder.command("run --soup 0.5 --generations 0 --json").output().unwrap();
    let (report, notes): (serde_json::Value, _) =
        (serde_json::from_slice(&output.stdout).unwrap(), stderr(&output));
    let seed = report["seed"].as_str().unwrap();
    assert!(
        notes.contains(seed) && notes.contains("4096x4096") && notes.contains("engine: "),
        "{notes}"
    );
    assert_eq!(
        folder.run(&format!("--soup 0.5 --seed {seed} --generations 0"))["checksum"],
        report["checksum"]
    );
    folder.write("long.rle", "3000o!");
    assert_eq!(folder.run("long.rle --surface torus --generations 0")["width"], 6000);
}

#[test]
fn auto_opens_no_gpu_for_a_small_run() {
    let folder = Folder::new();
    let reason = |arguments: &str| {
        let mut command = folder.command(&format!("run --seed 1 --threads 1 {arguments}"));
        stderr(&command.env("RUST_LOG", "teralife=info").output().unwrap())
    };
    assert!(reason("--size 256 --soup 0.5 --until-stable").contains("sooner than a GPU"));
    assert!(!reason("--size 4096 --generations 100000 --soup 0").contains("sooner than a GPU"));
}

#[test]
fn patterns_come_from_stdin_names_and_codes_and_go_to_every_format() {
    let folder = Folder::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"#CXRLE Pos=-1,-1 Gen=5\n#N g\nbo$2bo$3o!").unwrap();
    drop(writer);
    let mut command = folder.command("run - --size 20x10 --generations 4 --engine cpu --output -");
    let piped = command.stdin(reader).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&piped.stdout),
        "#CXRLE Pos=0,0 Gen=9\n#N g\nx = 3, y = 3, rule = B3/S23:T20,10\nbo$2bo$3o!\n"
    );
    let names = ["a.rle", "a.cells", "a.lif", "a.mc", "a.tlife", "a.RLE.gz", "a.mc.gz"];
    let expected = folder.run(&format!(
        "Glider --size 40 --generations 0 -o {} -o a.png -o a.gif",
        names.join(" -o ")
    ))["checksum"]
        .clone();
    for name in names.into_iter().chain(["xq4_456"]) {
        assert_eq!(
            folder.run(&format!("{name} --size 40 --generations 0"))["checksum"],
            expected,
            "{name}"
        );
    }
    folder.run("glider --size 40 --generations 12 --frame-every 4 --region -5,-5,20,10 --zoom 3 -o run.gif -o end.png");
    // ImageMagick is an independent reader of pictures, and the tests install it only on Linux.
    #[cfg(target_os = "linux")]
    {
        let sizes = folder.shell("identify -format '%wx%h ' run.gif end.png a.png").stdout;
        assert_eq!(String::from_utf8_lossy(&sizes), format!("{}40x40 ", "60x30 ".repeat(5)));
    }
    assert!(folder.stdout("patterns").lines().count() >= 30);
}

#[test]
fn bad_input_gets_one_message_and_its_status_and_harms_no_file() {
    let folder = Folder::new();
    folder.write("bad.rle", "#C fine\nx=1,y=1,rule=B39/S23\no!");
    folder.write("kept.rle", "kept");
    for (arguments, status, cause) in [
        ("run bad.rle --generations 1 -o kept.rle", 1, "bad.rle, line 2"),
        ("run missing.rle --generations 1", 1, "cannot read missing.rle"),
        ("run glidr --generations 1", 1, "teralife patterns"),
        ("run . --generations 1", 1, "cannot read"),
        ("run --size 9 --rule B3/S23:P9+1 --generations 1", 1, "has a shift"),
        ("run --size 0x5 --generations 1", 1, "cannot be"),
        ("run --size 2000000000 --generations 1 -o kept.rle", 1, "memory"),
        ("run --size 2000000000 --generations 1 --engine gpu", 1, "memory"),
        ("bench --size 2000000000", 1, "memory"),
        ("run acorn --size 5 --generations 1", 1, "width of 7"),
        (
            "run --size 9 --generations 999999999999999 -o no/such/folder.rle",
            1,
            "cannot write no/such",
        ),
        ("run --size 9 --generations 1 --adapter nonesuch", 1, "choose from"),
        ("run --size 9 --rule QuadLife --generations 1 -o a.cells", 1, "two states"),
        ("run glider --soup 0.5 --generations 1", 2, "cannot be used with"),
        ("run --soup 1.5 --generations 1", 2, "from 0 to 1"),
        ("run --size big --generations 1", 2, "not a size"),
        ("run glider", 2, "--generations"),
        ("run glider --generations 1 -o a.txt", 2, "cannot tell a format"),
        ("run kept.rle --generations 1 --stats kept.rle", 2, "overwrite"),
        ("run glider --generations 1 --stats - --json", 2, "both want stdout"),
        ("run glider --generations 1 --checkpoint -", 2, "needs a file"),
        ("run glider --generations 1 --kernel nonesuch", 2, "no kernel"),
    ] {
        let output = folder.command(arguments).output().unwrap();
        let message = stderr(&output);
        assert!(
            output.status.code() == Some(status)
                && message.contains(cause)
                && message.matches("error:").count() == 1,
            "{arguments}: {message}"
        );
        assert!(output.stdout.is_empty(), "{arguments}");
    }
    assert_eq!(
        (folder.read("kept.rle"), std::fs::read_dir(folder.path("")).unwrap().count()),
        ("kept".to_owned(), 2)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_auto_works_and_the_gpu_commands_fail() {
    let folder = Folder::new();
    let without = |arguments: &str| {
        folder
            .command(arguments)
            .envs([("VK_ICD_FILENAMES", "/dev/null"), ("VK_DRIVER_FILES", "/dev/null")])
            .output()
            .unwrap()
    };
    let auto = without("run glider --generations 4");
    assert!(auto.status.success() && stderr(&auto).contains("engine: cpu"));
    for arguments in
        ["run glider --generations 4 --engine gpu", "verify", "verify glider", "adapters"]
    {
        let output = without(arguments);
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("no GPU adapter"),
            "{arguments}: {}",
            stderr(&output)
        );
    }
    let output =
        folder.command("").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && stderr(&output).contains("teralife run")
            && !stderr(&output).contains(".rs"),
        "{}",
        stderr(&output)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn absurd_patterns_are_refused_under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("wide.rle", "400000o400000$o!");
    folder.write(
        "tree.mc",
        (4..=20).fold("[M2]\n*$\n".to_owned(), |text, level| {
            format!("{text}{level} {0} {0} {0} {0}\n", level - 3)
        }),
    );
    folder.shell("head -c 1000000 /dev/zero | tr '\\0' o | gzip > part; cat $(yes part | head -3000) > bomb.gz");
    for name in ["wide.rle", "tree.mc", "bomb.gz", "/dev/zero"] {
        let output = folder.shell(&format!(
            "ulimit -v 1000000; teralife run {name} --surface torus --generations 1"
        ));
        assert_eq!(output.status.code(), Some(1), "{name}: {}", stderr(&output));
    }
    let on_plane =
        folder.shell("ulimit -v 1000000; teralife run tree.mc --engine cpu --generations 1");
    assert_eq!(on_plane.status.code(), Some(1), "{}", stderr(&on_plane));
}

#[test]
fn verify_checks_all_of_a_small_torus_and_windows_of_a_large_one() {
    let folder = Folder::new();
    assert!(
        folder
            .stdout("verify --size 211x90 --soup 0.3 --seed 1")
            .contains("after 100 generations, in all 18,990 cells")
    );
    let large = folder.stdout("verify --size 9001x5003 --soup 0.3 --seed 1 --generations 20");
    assert!(large.contains("coverage of") && large.contains("the corners"), "{large}");
    assert!(
        folder
            .stdout("verify acorn --size 9001x5003 --engine cpu --generations 20")
            .contains("the pattern (1)")
    );
    assert!(folder.stdout("verify --engine cpu").contains("ok: all 87 cases"));
}

#[test]
fn the_lists_and_the_profile_print() {
    let folder = Folder::new();
    let kernels = folder.stdout("kernel");
    let name = kernels.split(' ').next().unwrap();
    assert!(folder.stdout(&format!("kernel {name} --rule HighLife")).contains("@compute"));
    let output = folder
        .command(&format!("run glider --size 99 --generations 16 --kernel {name} --profile"))
        .output()
        .unwrap();
    assert!(
        [name, "compile", "upload", "step", "halo", "count", "readback"]
            .iter()
            .all(|word| stderr(&output).contains(word)),
        "{}",
        stderr(&output)
    );
    let adapters = folder.stdout("adapters");
    let chosen = folder.run("--size 8 --generations 1 --engine gpu --adapter 0");
    assert!(adapters.starts_with(&format!("0: {}", chosen["adapter"].as_str().unwrap())));
    assert!(adapters.contains("driver"));
    assert!(folder.stdout("completions bash").contains("--checkpoint-every"));
    assert!(folder.stdout("run --help").contains("Examples:"));
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_ends_quietly() {
    let output = Folder::new().shell("(teralife run --size 2000 --soup 0.5 --seed 1 --generations 0 --engine cpu -o -; echo \"status $?\" >&2) | head -c 1");
    assert!(
        stderr(&output).ends_with("status 0\n") && !stderr(&output).contains("error"),
        "{}",
        stderr(&output)
    );
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_bench_reports_every_variant_and_caches_its_choice() {
    let folder = Folder::new();
    let table: serde_json::Value = serde_json::from_str(&folder.stdout("bench --json")).unwrap();
    for name in folder
        .stdout("kernel")
        .lines()
        .filter_map(|line| line.split(' ').next())
        .chain(["one u32 per cell"])
    {
        assert!(
            table["rows"]
                .as_array()
                .unwrap()
                .iter()
                .any(|row| row["name"] == name && row["median"].as_f64().unwrap() > 0.0),
            "{name}"
        );
    }
    // The choice is for the size that was measured, which is also the usual torus.
    let run = "run glider --surface torus --generations 1 --engine gpu";
    let kernel = || stderr(&folder.command(run).output().unwrap());
    assert!(kernel().contains(table["kernel"].as_str().unwrap()));
    let cache = std::fs::read_dir(folder.path("cache")).unwrap().next().unwrap().unwrap().path();
    let key = std::fs::read_to_string(&cache).unwrap().lines().next().unwrap().to_owned();
    std::fs::write(&cache, format!("{key}\nstack16-fused")).unwrap();
    assert!(kernel().contains("stack16-fused"));
    std::fs::write(&cache, [0xFF; 9]).unwrap();
    assert!(kernel().contains("kernel st") && !kernel().contains("stack16-fused"));
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    for command in ["run glider --generations 1", "verify", "soups --size 9 --soup 0.3 --count 1"] {
        let output = Folder::new().command(&format!("{command} --mpi")).output().unwrap();
        assert!(stderr(&output).contains("--features mpi") && output.status.code() == Some(2));
    }
}

#[test]
fn a_boundary_kills_its_neighbours_unless_the_base_rule_strips_it() {
    let folder = Folder::new();
    folder.write("f.rle", "x = 3, y = 2, rule = LifeHistory\n2AF$2A!");
    assert_eq!(folder.run("f.rle --generations 4")["states"].to_string(), "[0,0,4,0,0,0,1]");
    assert_eq!(folder.run("f.rle --generations 4 --rule B3/S23")["population"], 4);
}
