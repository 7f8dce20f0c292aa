//! `soups`, `identify`, `--census` and `--activity`.

use serde_json::{Value, json};

use super::*;

const SOUPS: &str = "soups --size 20x17 --soup 0.3 --seed 5 --generations 400 --engine cpu";

impl Folder {
    /// The message of a command that fails with this `status`.
    #[track_caller]
    pub fn refusal(&self, arguments: &str, status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {}", stderr(&output));
        stderr(&output)
    }

    fn table(&self, name: &str) -> Vec<Vec<String>> {
        self.read(name).lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
    }
}

#[test]
fn rows_are_the_soups_that_run_makes_and_the_summary_is_of_them() {
    let folder = Folder::new();
    let summary = folder.json(&format!("{SOUPS} --count 60 --output rows.csv --census census.csv"));
    let rows = folder.table("rows.csv");
    assert_eq!(rows[0], ["seed", "transient", "period", "population"]);
    assert!(rows[1..].iter().map(|row| row[0].parse::<u64>().unwrap()).eq(5..65));
    let (empty, full): (Vec<_>, Vec<_>) =
        rows[1..].iter().partition(|row| row[1..] == ["", "", ""]);
    assert!(!empty.is_empty());
    assert_eq!([&summary["not_repeated"], &summary["repeated"]], [empty.len(), full.len()]);
    let transients: Vec<u64> = full.iter().map(|row| row[1].parse().unwrap()).collect();
    let mean = transients.iter().sum::<u64>() as f64 / full.len() as f64;
    assert!((summary["transient"]["mean"].as_f64().unwrap() - mean).abs() < 1e-9);
    assert_eq!(summary["longest"][0]["transient"], *transients.iter().max().unwrap());

    let run = |row: &[String], more: u64, census: &str| {
        let generations = row[1].parse::<u64>().unwrap() + more;
        folder.run(&format!(
            "--size 20x17 --soup 0.3 --seed {} --generations {generations} {census}",
            row[0]
        ))
    };
    let first = run(full[0], 0, "");
    assert_eq!(first["population"].to_string(), full[0][3]);
    assert_eq!(first["checksum"], run(full[0], full[0][2].parse().unwrap(), "")["checksum"]);

    // The seed of the rarest object leads to it.
    let census = folder.table("census.csv");
    assert_eq!(census[0], ["apgcode", "name", "count", "share", "seed"]);
    assert_eq!(
        census.last().unwrap()[1..],
        ["soups not repeated", &empty.len().to_string(), "", &empty[0][0]]
    );
    let rarest = census.iter().rfind(|row| !row[0].is_empty()).unwrap();
    run(full.iter().find(|row| row[0] == rarest[4]).unwrap(), 0, "--census one.csv");
    assert!(folder.table("one.csv").iter().any(|row| row[0] == rarest[0]));

    let on_gpu = SOUPS.replace("cpu", "gpu");
    assert_eq!(folder.stdout(&format!("{on_gpu} --count 60 --output -")), folder.read("rows.csv"));
}

#[test]
fn the_same_command_carries_on_from_any_part_of_its_file() {
    let folder = Folder::new();
    let command = format!("{SOUPS} --count 200 --output rows.csv --census census.csv");
    let whole = folder.json(&command);
    let (rows, census) = (folder.read("rows.csv"), folder.read("census.csv"));
    let check = |start: &str| {
        let summary = folder.json(&command);
        assert_eq!(
            folder.read("rows.csv"),
            format!(
                "{start}{}",
                &rows[rows.match_indices('\n').nth(start.lines().count().max(1) - 1).unwrap().0
                    + 1..]
            )
        );
        assert_eq!(folder.read("census.csv"), census);
        assert!(
            ["transient", "longest", "objects", "not_repeated"]
                .iter()
                .all(|key| summary[key] == whole[key])
        );
    };
    check(&rows);
    let start = &rows[..=rows.match_indices('\n').nth(90).unwrap().0];
    // As a crash leaves it, and as a spreadsheet saves it.
    for ending in ["", "95,1", "\0\0\0"] {
        folder.write("rows.csv", format!("{start}{ending}"));
        check(start);
    }
    let saved = format!("\u{FEFF}{}", start.replace('\n', "\r\n"));
    folder.write("rows.csv", &saved);
    check(&saved);

    // A larger count adds to the census that was kept, without running its soups again.
    folder.write("rows.csv", "");
    folder.json(&command.replace("200", "90"));
    let output = folder.command(&command).output().unwrap();
    assert!(stderr(&output).contains("first 90 soups") && !stderr(&output).contains("again"));
    assert_eq!((folder.read("rows.csv"), folder.read("census.csv")), (rows, census));
}

#[test]
fn another_commands_file_is_refused_and_left_alone() {
    let folder = Folder::new();
    let command = format!("{SOUPS} --count 60 --output rows.csv --census census.csv");
    folder.json(&command);
    let before = (folder.read("rows.csv"), folder.read("census.csv"));
    for (old, new, why) in [
        ("20x17", "20x18", "made with --size 20x17"),
        ("0.3", "0.300000001", "--soup 0.3 "),
        ("--engine", "--rule HighLife --engine", "--rule B3/S23"),
        // Each of its empty rows is right under this limit too, but that is not known.
        ("400", "401", "--generations 400"),
        ("400", "100", "after the limit"),
        ("--seed 5", "--seed 6", "seed 6 should come here"),
        ("--output rows.csv --census census.csv", "--output census.csv", "its heading"),
    ] {
        let message = folder.refusal(&command.replace("60", "99").replace(old, new), 1);
        assert!(message.contains(why), "{message}");
        assert_eq!((folder.read("rows.csv"), folder.read("census.csv")), before);
    }
    // A file that was copied without its hidden one.
    folder.write("copy.csv", &before.0);
    for (old, new) in [("400", "4000"), ("0.3", "0.31")] {
        let other = command.replace(old, new).replace("rows.csv", "copy.csv");
        assert!(folder.refusal(&other, 1).contains("another size, density, rule or limit"));
    }
    assert!(folder.refusal(&command.replace("census.csv", "rows.csv"), 2).contains("overwrite"));
    assert!(folder.refusal(&format!("{SOUPS} --count 1 --output - --json"), 2).contains("stdout"));
    assert!(
        folder
            .refusal(&format!("{command} --rule QuadLife"), 1)
            .contains("no census under QuadLife")
    );
}

#[test]
fn a_census_keeps_any_file_that_it_would_replace_but_a_census() {
    for command in [format!("{SOUPS} --count 3"), "run block --generations 0".to_owned()] {
        let folder = Folder::new();
        folder.json(&format!("{SOUPS} --count 5 --output rows.csv"));
        folder.run("glider --generations 4 --stats stats.csv --checkpoint c.tlife");
        folder.run("glider --generations 8 -o my.rle -o my.tlife");
        for (name, kept) in [
            ("rows.csv", "rows.old.csv"),
            ("stats.csv", "stats.4.csv"),
            ("c.tlife", "c.4.tlife"),
            ("my.rle", "my.old.rle"),
            ("my.tlife", "my.8.tlife"),
        ] {
            let before = std::fs::read(folder.path(name)).unwrap();
            folder.json(&format!("{command} --census {name}"));
            assert!(folder.read(name).starts_with("apgcode,"));
            assert_eq!(std::fs::read(folder.path(kept)).unwrap(), before);
        }
        folder.json(&format!("{command} --census my.rle"));
        assert!(!folder.path("my.old-2.rle").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_census_that_ctrl_c_cuts_short_keeps_a_finished_one_but_not_its_own_start() {
    let folder = Folder::new();
    folder.json(&format!("{SOUPS} --count 7 --census census.csv"));
    let finished = folder.read("census.csv");
    let length = || folder.path("rows.csv").metadata().map_or(0, |file| file.len());
    for _ in 0..2 {
        let before = length();
        let files = "--output rows.csv --census census.csv";
        let mut command = folder.command(&format!("{SOUPS} --count 1000000000000 {files}"));
        let piped = std::process::Stdio::piped;
        let child = command.stdout(piped()).stderr(piped()).spawn().unwrap();
        wait_for(|| (length() > before).then_some(()));
        folder.shell(&format!("kill -INT {}", child.id()));
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
        assert_eq!(folder.read("census.old.csv"), finished);
        assert!(folder.path("census.csv").exists() && !folder.path("census.old-2.csv").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_signal_spares_a_run_its_census() {
    let folder = Folder::new();
    let run = "run --size 999 --soup 0.5 --generations 999999999999 --engine cpu";
    let mut command = folder.command(&format!("{run} --checkpoint c.tlife --census census.csv"));
    let child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    wait_for(|| folder.path("c.tlife").metadata().ok());
    folder.shell(&format!("kill -TERM {}", child.id()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(143) && stderr(&output).contains("none is written"));
    assert!(!folder.path("census.csv").exists());
}

#[cfg(unix)]
#[test]
fn a_census_is_of_all_the_soups_when_the_reader_of_the_rows_stops() {
    let folder = Folder::new();
    // Their rows are more than the command buffers.
    let soups = "soups --size 6 --soup 0.3 --count 9000 --engine cpu";
    let mut command = folder.command(&format!("{soups} --output - --census census.csv"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command.stdout(writer).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(folder.read("census.csv"), folder.stdout(&format!("{soups} --census -")));
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_rows_and_their_census() {
    let folder = Folder::new();
    let files = "--output rows.csv --census census.csv";
    let mut command = folder.command(&format!("{SOUPS} --count 1000000000000 {files}"));
    let child = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    wait_for(|| folder.path("rows.csv").metadata().ok().filter(|file| file.len() > 0));
    let second = folder.command(&format!("{SOUPS} --count 5 {files}")).output().unwrap();
    folder.shell(&format!("kill -INT {}", child.id()));
    let output = child.wait_with_output().unwrap();
    assert!(stderr(&second).contains("another run is using it"));
    assert!(output.status.code() == Some(130) && stderr(&output).contains("carries on"));

    let count = folder.table("rows.csv").len() - 1;
    folder.json(&format!("{SOUPS} --count {count} --output a.csv --census b.csv"));
    assert_eq!(
        (folder.read("rows.csv"), folder.read("census.csv")),
        (folder.read("a.csv"), folder.read("b.csv"))
    );
}

#[test]
fn identify_reports_what_repeats_and_what_does_not() {
    let folder = Folder::new();
    let expected = json!({
        "rule": "B3/S23", "generations": 4, "kind": "spaceship", "name": "lightweight spaceship", "apgcode": "xq4_6frc",
        "transient": 0, "period": 4, "dx": -2, "dy": 0, "speed": "c/2 orthogonal", "min_population": 9, "max_population": 12,
        "growth": 0, "census": [],
    });
    assert_eq!(folder.json("identify lwss"), expected);
    let gun = folder.json("identify gun --generations 90");
    assert_eq!(
        [&gun["kind"], &gun["period"], &gun["generations"]],
        [&json!("unknown"), &Value::Null, &json!(90)]
    );
    assert!(folder.stdout("identify gun").contains("5 cells in each period"));
    let text = folder.stdout("identify r-pentomino");
    assert!(text.contains("lifespan    1,103") && text.contains("8 × block, 6 × glider"), "{text}");
    assert!(folder.stdout("identify diehard").contains("dies out at generation 130"));
    // The file's torus is too small for it to run on.
    folder.write("a.rle", "x = 3, y = 1, rule = B3/S23:T4,4\n3o!");
    assert!(folder.stdout("identify a.rle").contains("blinker"));
    folder.write("b.rle", "x = 3, y = 3, rule = B3/S23:T4,4\nb2o$2o$bo!");
    let output = folder.command("identify b.rle --generations 9").output().unwrap();
    assert!(stderr(&output).contains("4x4 torus") && stderr(&output).contains("--census"));
    folder.write("ring.rle", "x = 3, y = 1, rule = B3/S23:T3,3\n3o!");
    assert!(folder.refusal("identify ring.rle", 2).contains("all the way round"));
    assert!(folder.refusal("identify a.rle --rule B0/S", 1).contains("B0"));
}

#[test]
fn identify_takes_an_object_across_the_wrap_whole() {
    let folder = Folder::new();
    folder.write("b.rle", "x = 8, y = 2, rule = B3/S23:T8,8\no6bo$o6bo!");
    assert_eq!(folder.json("identify b.rle")["name"], "block");
    folder.run("glider --size 16 --generations 30 -o g.tlife -o g.rle -o g.npy");
    for file in ["g.tlife", "g.rle", "g.npy"] {
        assert_eq!(folder.json(&format!("identify {file}"))["name"], "glider", "{file}");
    }
}

#[test]
fn the_census_of_a_gun_has_its_gliders() {
    let census = Folder::new().stdout("run gun --generations 600 --engine cpu --census -");
    assert!(census.contains("xq4_153,glider,20,1\n,cells unsettled or too large,36,"), "{census}");
}

#[test]
fn a_runs_census_names_the_objects_and_reports_the_rest() {
    let folder = Folder::new();
    let report = folder.run("r-pentomino --size 1024 --generations 1103 --census census.csv");
    let expected = "apgcode,name,count,share\nxs4_33,block,8,0.32\nxq4_153,glider,6,0.24\nxp2_7,blinker,4,0.16\n\
        xs6_696,beehive,4,0.16\nxs5_253,boat,1,0.04\nxs6_356,ship,1,0.04\nxs7_2596,loaf,1,0.04\n";
    assert_eq!(folder.read("census.csv"), expected);
    assert_eq!([&report["objects"], &report["species"], &report["remainder"]], [25, 7, 0]);
    let early = folder.stdout("run r-pentomino --generations 0 --engine cpu --census -");
    assert_eq!(early, "apgcode,name,count,share\n,cells unsettled or too large,5,\n");
    let refusal = folder.refusal("run block --rule W30 --generations 9 --census census.csv", 1);
    assert!(refusal.contains("W30") && folder.read("census.csv") == expected);
    assert!(
        folder
            .refusal("run block --generations 1 --stats a.csv --census a.csv", 2)
            .contains("overwrite")
    );
}

#[test]
fn activity_adds_births_and_deaths_and_a_resumed_run_continues_them() {
    let folder = Folder::new();
    folder.run("beacon --size 10 --generations 2 --stats a.csv --activity");
    assert_eq!(
        folder.read("a.csv"),
        "generation,population,density,births,deaths\n0,8,0.08,,\n1,6,0.06,0,2\n2,8,0.08,2,0\n"
    );

    let soup = "--size 99 --soup 0.4 --seed 1 --rule 345/2/4";
    folder.run(&format!("{soup} --generations 60 --every 4 --stats whole.csv --activity"));
    let files = "--every 4 --stats parts.csv --checkpoint c.tlife";
    folder.run(&format!("{soup} --generations 23 {files} --activity"));
    assert!(
        folder
            .refusal(&format!("run c.tlife --to-generation 60 {files}"), 1)
            .contains("add --activity")
    );
    folder.run(&format!("c.tlife --to-generation 60 {files} --activity"));
    assert_eq!(folder.read("parts.csv"), folder.read("whole.csv"));
}
