//! The plane, which is the default surface of a pattern.

use serde_json::json;
use teralife::{Options, Pattern, Size, Universe};

use crate::{Folder, stderr};

#[test]
fn a_pattern_that_names_no_torus_is_on_the_plane() {
    let folder = Folder::new();
    let run = folder.run("r-pentomino --generations 20000");
    assert_eq!((&run["population"], &run["surface"]), (&json!(116), &json!("plane")));
    folder.run("r-pentomino --generations 500 -o half.rle");
    assert_eq!(folder.run("half.rle --to-generation 20000")["checksum"], run["checksum"]);
    assert_eq!(folder.run("gosper-glider-gun --generations 20000")["population"], 3384);
    for engine in ["cpu", "hashlife"] {
        assert!(
            folder.stdout(&format!("verify glider --engine {engine}")).contains("on the plane")
        );
    }

    let pattern = Pattern::builtin("r-pentomino").unwrap();
    let size = |pattern| Universe::from_pattern(pattern, &Options::new()).unwrap().size();
    assert_eq!(size(&pattern), Size::PLANE);
    assert_eq!(size(&pattern.on_torus()), Size::new(4096, 4096).unwrap());
}

#[test]
fn soups_sizes_empty_worlds_and_rules_with_b0_are_on_a_torus() {
    let folder = Folder::new();
    folder.write("named.rle", "x = 3, y = 1, rule = B3/S23:T9,7\n3o!");
    folder.write("wide.rle", "x = 3000, y = 1\no2998bo!");
    for (world, width, height) in [
        ("named.rle", 9, 7),
        ("glider --size 20x10", 20, 10),
        ("glider --rule B3/S23:T20,10", 20, 10),
        ("glider --rule /0/3", 4096, 4096),
        ("--soup 0.001", 4096, 4096),
        ("", 4096, 4096),
        ("wide.rle --surface torus", 6000, 4096),
    ] {
        let run = folder.run(&format!("{world} --generations 0"));
        assert_eq!((&run["width"], &run["height"]), (&json!(width), &json!(height)), "{world}");
    }
    assert_eq!(folder.run("r-pentomino --surface torus --generations 20000")["population"], 164);
}

#[test]
fn converting_a_pattern_gives_it_no_torus() {
    let folder = Folder::new();
    folder.write("r.rle", "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!");
    let first = folder.run("r.rle --generations 0 -o r2.rle -o r2.mc");
    for name in ["r2.rle", "r2.mc"] {
        assert!(!folder.read(name).contains(":T"), "{name}");
        assert_eq!(folder.run(&format!("{name} --generations 0"))["checksum"], first["checksum"]);
    }
}

#[test]
fn only_a_torus_has_a_rate_of_cell_updates() {
    let folder = Folder::new();
    let rate = |world: &str| {
        folder.run(&format!("{world} --generations 100")).get("cell_updates_per_second").cloned()
    };
    assert_eq!(rate("acorn"), Some(json!(null)));
    assert!(rate("acorn --size 64").unwrap().as_f64() > Some(0.0));
    assert!(folder.stdout("run acorn --generations 100").contains(" generations/s"));
}

#[test]
fn cells_that_are_far_apart_are_verified_and_soon_stable() {
    let folder = Folder::new();
    let blinker = |(x, y): (i64, i64)| format!("{} {y}\n{x} {y}\n{} {y}\n", x - 1, x + 1);
    let diamond = [(0, 1_000_000), (0, -1_000_000), (1_000_000, 0), (-1_000_000, 0)];
    folder.write("d.lif", format!("#Life 1.06\n{}", diamond.map(blinker).concat()));
    let verdict = folder.stdout("verify d.lif --surface plane --engine cpu --generations 8");
    assert!(verdict.contains("live cells (4)"), "{verdict}");
    assert_eq!(folder.run("d.lif --surface plane --until-stable")["generation"], 262_144);
}

#[test]
fn a_soup_on_the_plane_resumes_on_any_engine_with_its_statistics() {
    let folder = Folder::new();
    let soup = "--surface plane --size 70x40 --soup 0.4 --seed 2 --rule 23/3/3";
    let whole = folder.run(&format!("{soup} --generations 90 --stats whole.csv --activity"));
    folder.run(&format!("{soup} --generations 30 --checkpoint c.tlife --stats s.csv --activity"));
    let mut last = json!(null);
    for engine in ["gpu", "reference", "cpu"] {
        let files = "--checkpoint c.tlife --stats s.csv --activity";
        last = folder.run(&format!("c.tlife --generations 20 {files} --engine {engine}"));
        assert_eq!(last["engine"], engine);
    }
    for key in ["checksum", "x", "y", "width", "height", "states", "seed"] {
        assert_eq!(last[key], whole[key], "{key}");
    }
    assert_eq!(folder.read("s.csv"), folder.read("whole.csv"));
    assert_eq!(folder.read("s.csv").lines().last().unwrap().split(',').nth(2), Some(""));
    assert_eq!(folder.run("c.tlife --surface torus --generations 0")["width"], 4096);
    assert!(
        folder.stdout(&format!("verify {soup} --generations 40")).contains("on the plane equals")
    );
}

#[test]
fn a_version_3_snapshot_still_opens_and_the_checksum_is_as_documented() {
    let folder = Folder::new();
    folder.write("old.tlife", include_bytes!("../data/plane-v3.tlife"));
    let old = folder.run("old.tlife --generations 0");
    let new = folder.run("--surface plane --size 100x37 --soup 0.375 --seed 7 --generations 1000");
    assert_eq!((&old["checksum"], &old["generation"]), (&new["checksum"], &json!(1000)));
    let first = folder.run("--surface plane --size 100x37 --soup 0.375 --seed 7 --generations 0");
    assert_eq!(
        (&first["x"], &first["width"], &first["population"]),
        (&json!(-50), &json!(100), &json!(1419))
    );
    assert!(include_str!("../../docs/hashes.md").contains(first["checksum"].as_str().unwrap()));
}

#[test]
fn a_version_5_snapshot_still_opens_with_its_surface_rule_and_chance() {
    let folder = Folder::new();
    folder.write("old.tlife", include_bytes!("../data/chance-v5.tlife"));
    let later = folder.run("old.tlife --generations 5");
    assert_eq!(
        (&later["checksum"], &later["generation"], &later["surface"]),
        (&json!("fe25c1716de338bb"), &json!(25), &json!("bounded"))
    );
}

#[test]
fn what_cannot_be_on_the_plane_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("far.rle", "#CXRLE Pos=1000000000,0\nx = 1, y = 1\no!");
    for (arguments, cause) in [
        ("glider --rule 8/0/3", "B0"),
        ("glider --size 64", "has no size"),
        ("far.rle", "beyond the plane"),
        ("--size 1000000000 --soup 0.5", "of memory"),
    ] {
        let command = format!("run {arguments} --surface plane --generations 1");
        let output = folder.command(&command).output().unwrap();
        assert!(!output.status.success() && stderr(&output).contains(cause), "{}", stderr(&output));
    }
}

#[test]
fn the_end_of_the_plane_stops_a_run_with_everything_saved() {
    let folder = Folder::new();
    folder.write("g.rle", "#CXRLE Pos=999999000,0\nx = 3, y = 3\nbo$2bo$3o!");
    let run =
        "run g.rle --engine cpu --generations 9000 --checkpoint c.tlife --stats s.csv -o g.mc";
    let output = folder.command(run).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("end of the plane"));
    let saved = folder.run("c.tlife --generations 0");
    assert_eq!((&saved["generation"], &saved["population"]), (&json!(3936), &json!(5)));
    assert_eq!(folder.run("g.mc --surface plane --generations 0")["checksum"], saved["checksum"]);
    assert!(folder.read("s.csv").ends_with("\n3936,5,\n"));
}

#[test]
fn a_huge_tree_has_exact_populations_and_carries_on_from_its_checkpoint() {
    let folder = Folder::new();
    // It holds a square of blocks, 2^51 cells on a side, of which a quarter are alive.
    folder.write("field.tlife", include_bytes!("../data/tree-v4.tlife"));
    let population = 1u128 << 100;
    let run = "run field.tlife --checkpoint c.tlife --stats s.csv --every 1000000000000 --json";
    let first = folder.stdout(&format!("{run} --generations 2000000000000 -o out.mc"));
    assert!(first.contains(&format!("\"population\":{population},\"checksum\":null")), "{first}");
    folder.stdout(&format!("{} --generations 1000000000000", run.replace("field", "c")));
    let rows = (0..4).map(|row| format!("{},{population},\n", row * 1_000_000_000_000u64));
    assert_eq!(
        folder.read("s.csv"),
        "generation,population,density\n".to_owned() + &rows.collect::<String>()
    );

    let refused = folder.command("run out.mc --generations 9 -o flat.rle").output().unwrap();
    assert!(stderr(&refused).contains("only .mc and .tlife") && refused.stdout.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn the_end_of_memory_stops_a_run_with_everything_saved() {
    let folder = Folder::new();
    // Under this rule each cell becomes eight, so a few lone ones soon need many tiles.
    let cells: String = (0..1500).map(|index| format!("{} 0\n", index * 100_000)).collect();
    folder.write("dots.lif", format!("#Life 1.06\n{cells}"));
    let world = "dots.lif --surface plane --rule B1357/S1357 --engine cpu --threads 1";
    let script = format!("ulimit -v 204800; teralife run {world} --generations 9000 -o out.tlife");
    let output = folder.shell(&script);
    assert!(stderr(&output).contains("out of memory"), "{}", stderr(&output));
    let saved = folder.run("out.tlife --generations 0");
    let unbroken = folder.run(&format!("{world} --generations {}", saved["generation"]));
    assert!(saved["generation"].as_u64() > Some(0) && saved["checksum"] == unbroken["checksum"]);
}

#[test]
fn cells_that_would_take_too_many_tiles_are_refused_at_once() {
    let folder = Folder::new();
    let diagonal: String =
        (4..=30).map(|level| format!("{level} {0} 0 0 {0}\n", level - 3)).collect();
    folder.write("blocks.mc", format!("[M2]\n#R B3/S23\n**$**$\n{diagonal}"));
    for cells in ["blocks.mc", "--surface plane --size 1x1000000000 --soup 0.5 --seed 1"] {
        let run = format!("run {cells} --rule 23/3/256 --engine cpu --generations 1");
        assert!(folder.refusal(&run, 1).contains("needs about"), "{cells}");
    }
}
