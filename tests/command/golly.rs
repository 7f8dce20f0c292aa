//! Comparisons with bgolly, and with Golly's pattern collection where it is installed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use teralife::{EngineKind, ErrorKind, Options, Pattern, Rule, Size, Universe};

use crate::{Folder, assert_in_module};

/// A file or a folder that is installed with Golly.
fn installed(name: &str) -> String {
    assert_in_module("golly");
    format!("/usr/share/golly/{name}")
}

fn bgolly(folder: &Folder, arguments: &[&str]) -> String {
    assert_in_module("golly");
    let output = Command::new("bgolly")
        .args(arguments)
        .current_dir(folder.path(""))
        .output()
        .expect("these tests need bgolly");
    assert!(output.status.success(), "bgolly {arguments:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn algorithm(rule: Rule) -> &'static str {
    if rule.states() > 2 { "Generations" } else { "HashLife" }
}

/// Has bgolly run a file to generation `end`, and gives the checksum of its cells.
fn golly_checksum(folder: &Folder, name: &str, rule: &str, end: u64) -> serde_json::Value {
    bgolly(
        folder,
        &[
            "-a",
            algorithm(rule.parse().unwrap()),
            "-q",
            "-q",
            "-m",
            &end.to_string(),
            "-o",
            "golly.mc",
            name,
        ],
    );
    folder.run("golly.mc --generations 0")["checksum"].clone()
}

/// What `showcut` lists for a whole torus: a check of positions that uses none of our readers.
fn golly_cells(
    folder: &Folder,
    name: &str,
    (width, height): (i64, i64),
    generations: usize,
) -> Vec<(i64, i64)> {
    let (left, top) = (-(width / 2), -(height / 2));
    folder.write(
        "commands",
        format!(
            "{}copy {left} {top} {} {}\nshowcut\n",
            "step 1\n".repeat(generations),
            left + width - 1,
            top + height - 1
        ),
    );
    pairs(&bgolly(folder, &["--exec", "commands", name]))
        .into_iter()
        .map(|(x, y)| (x + left, y + top))
        .collect()
}

fn pairs(text: &str) -> Vec<(i64, i64)> {
    text.lines()
        .filter_map(|line| {
            line.split_once(' ').and_then(|(x, y)| Some((x.parse().ok()?, y.parse().ok()?)))
        })
        .collect()
}

#[test]
fn every_engine_has_gollys_cells_in_gollys_places() {
    let folder = Folder::new();
    for (width, height, start) in [
        (8, 8, "#CXRLE Pos=1,-4\nx=3,y=3"),
        (37, 21, "x=3,y=3"),
        (20, 33, "x=8,y=5"),
        (5, 7, "x=3,y=3"),
    ] {
        folder.write(
            "in.rle",
            format!("{start},rule=B3/S23:T{width},{height}\nb2o$2o$bo!\n")
                .replace('=', " = ")
                .replace("Pos = ", "Pos="),
        );
        let expected = golly_cells(&folder, "in.rle", (width, height), 9);
        assert!(!expected.is_empty() || width == 5);
        for engine in ["gpu", "cpu", "reference"] {
            folder.run(&format!(
                "in.rle --generations 9 --engine {engine} -o out.lif -o out.rle -o out.mc"
            ));
            assert_eq!(pairs(&folder.read("out.lif")), expected, "{engine} on {width}x{height}");
        }
        assert_eq!(golly_cells(&folder, "out.rle", (width, height), 0), expected);
        assert_eq!(
            golly_checksum(&folder, "out.lif", "Life", 20),
            folder.run("in.rle --generations 29")["checksum"]
        );
        assert_eq!(
            golly_checksum(&folder, "out.mc", "Life", 29),
            folder.run("in.rle --generations 29")["checksum"]
        );
        assert_eq!(
            golly_checksum(&folder, "out.rle", "Life", 29),
            folder.run("in.rle --generations 29")["checksum"]
        );
    }
}

fn random_list(
    random: &mut fastrand::Rng,
    counts: std::ops::RangeInclusive<usize>,
    lettered: bool,
) -> String {
    let letters = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];
    let part = |count: usize| {
        let chosen: String =
            letters[count.min(8 - count)].chars().filter(|_| lettered && random.bool()).collect();
        if random.u8(..5) < 2 + u8::from(lettered) {
            format!("{count}{chosen}")
        } else {
            String::new()
        }
    };
    counts.map(part).collect()
}

fn check_random_rules(rounds: usize) {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1970));
    for round in 0..rounds {
        let (most, suffix, lettered) =
            [(8, "", false), (8, "", true), (4, "V", false), (6, "H", false)][round % 4];
        let (birth, survival) = (
            random_list(&mut random, 1..=most, lettered),
            random_list(&mut random, 0..=most, lettered),
        );
        let rule = if round % 8 < 4 {
            format!("B{birth}/S{survival}{suffix}")
        } else {
            format!("{survival}/{birth}/{}{suffix}", [3, 4, 7, 40, 256][round % 5])
        };
        let size = format!("{}x{}", random.u32(20..70), random.u32(20..50));
        let name = if round % 3 == 0 { "in.mc" } else { "in.rle" };
        folder.run(&format!("--size {size} --rule {rule} --soup 0.35 --seed {round} --generations 30 --engine reference -o {name}"));
        let ours = folder.run(&format!("--size {size} --rule {rule} --soup 0.35 --seed {round} --generations 37 --engine reference"));
        assert_eq!(golly_checksum(&folder, name, &rule, 37), ours["checksum"], "{rule} on {size}");
        assert!(
            folder.read("golly.mc").contains(&format!("#R {}:T", ours["rule"].as_str().unwrap())),
            "{rule} is spelled as Golly spells it"
        );
    }
}

/// Forty rounds meet each neighbourhood with each number of states.
#[test]
fn the_reference_equals_bgolly_on_random_rules_of_each_family() {
    check_random_rules(40);
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_the_reference_equals_bgolly_on_many_random_rules() {
    check_random_rules(400);
}

#[test]
fn files_of_b0_rules_mean_the_same_as_in_golly() {
    let folder = Folder::new();
    for (rule, first, more) in [
        ("B013/S23", 0, 4),
        ("B013/S23", 2, 3),
        ("B0123478/S01234678", 0, 3),
        ("B0134/S0138", 1, 4),
    ] {
        let world = format!("--size 30x22 --rule {rule} --soup 0.4 --seed 1");
        folder.run(&format!("{world} --generations {first} -o in.rle"));
        let cells = golly_cells(&folder, "in.rle", (30, 22), more);
        let lines: String = cells.iter().map(|(x, y)| format!("{x} {y}\n")).collect();
        folder.write("stored.lif", format!("#Life 1.06\n{lines}"));
        folder.run(&format!("{world} --generations {} -o out.rle", first + more));
        folder.write("out.rle", folder.read("out.rle").replace(rule, "B3/S23"));
        assert_eq!(
            folder.run("out.rle --generations 0")["checksum"],
            folder.run("stored.lif --size 30x22 --generations 0")["checksum"],
            "{rule}"
        );
    }
}

#[test]
fn gollys_mcell_files_have_gollys_cells_in_gollys_places() {
    let folder = Folder::new();
    let mut paths = collection(installed("Patterns/Generations").as_ref());
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mcl"));
    assert_eq!(paths.len(), 15);
    for path in paths {
        let path = path.to_str().unwrap();
        bgolly(&folder, &["-a", "Generations", "-m", "2", "-o", "golly.mc", path]);
        let has_walls = folder.read("golly.mc").contains(":P");
        // No cell reaches a wall so soon, so a board with walls is as good as a torus.
        folder.write("golly.mc", folder.read("golly.mc").replace(":P", ":T"));
        let theirs = folder.run("golly.mc --surface torus --generations 0 --engine reference");
        let size = format!("{}x{}", theirs["width"], theirs["height"]);
        let mut arguments = format!("{path} --size {size} --generations 2 --engine reference");
        if has_walls {
            let refusal = Pattern::open(path).unwrap_err().to_string();
            assert!(refusal.contains("walls"), "{refusal}");
            arguments += &format!(" --rule {}", theirs["rule"].as_str().unwrap());
        }
        let ours = folder.run(&arguments);
        assert_eq!((&ours["rule"], &ours["checksum"]), (&theirs["rule"], &theirs["checksum"]));
    }
}

#[test]
fn the_period_52_gun_has_gollys_population_with_no_flag() {
    let gun = installed("Patterns/Life/Guns/period-52-glider-gun.rle");
    let ours = Folder::new().json(&format!("run {gun} --generations 20000"));
    assert_eq!(ours["population"], 2857);
}

#[test]
fn golly_opens_an_empty_torus_as_macrocell() {
    let folder = Folder::new();
    let ours = folder.run("--size 20 --soup 0 --generations 0 -o empty.mc");
    assert_eq!(golly_checksum(&folder, "empty.mc", "Life", 0), ours["checksum"]);
}

fn collection(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .expect("these tests need Golly's patterns")
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { collection(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension != "lua"))
        .collect()
}

/// Runs each file of at most `most_bytes` for 100 generations, here and in bgolly.
fn check_collection(most_bytes: u64, largest_torus: u64) -> (usize, usize, usize) {
    let (folder, mut counts) = (Folder::new(), (0, 0, 0));
    for path in collection(installed("Patterns").as_ref())
        .into_iter()
        .filter(|path| path.metadata().unwrap().len() <= most_bytes)
    {
        let pattern = match Pattern::open(&path) {
            Ok(pattern) => pattern,
            Err(error) => {
                let is_named =
                    ["not supported", "zip"].iter().any(|cause| error.to_string().contains(cause));
                assert!(is_named || error.kind() == ErrorKind::Size, "{error}");
                counts.1 += 1;
                continue;
            }
        };
        let (rule, bounds) = (pattern.rule().unwrap_or_default(), pattern.bounds().unwrap());
        // bgolly puts a file that names no torus at (0, 0), and would drop what lies outside ours.
        let side = |start: i64, length: u64| {
            2 * start
                .unsigned_abs()
                .max(start.saturating_add_unsigned(length).unsigned_abs())
                .max(length)
                + 40
        };
        let (width, height) = pattern
            .size()
            .map_or((side(bounds.x, bounds.width), side(bounds.y, bounds.height)), |size| {
                (size.width().into(), size.height().into())
            });
        if width.saturating_mul(height) > largest_torus {
            counts.2 += 1;
            continue;
        }
        let size = Size::new(width as u32, height as u32).unwrap();
        let mut universe =
            Universe::new(size, rule, &Options::new().engine(EngineKind::Cpu)).unwrap();
        universe.load(&pattern).and_then(|()| universe.step(100)).unwrap();

        let is_history =
            fs::read(&path).unwrap().windows(18).any(|part| part == b"rule = LifeHistory");
        let (own, end) = (
            format!(
                "{}:T{width},{height}",
                if is_history { "LifeHistory".to_owned() } else { rule.to_string() }
            ),
            universe.generation().to_string(),
        );
        let algorithm = if is_history {
            "RuleLoader"
        } else if rule.states() > 2 {
            "Generations"
        } else {
            "QuickLife"
        };
        let algorithm = if path.to_string_lossy().contains(".mc") && rule.states() == 2 {
            "HashLife"
        } else {
            algorithm
        };
        let printed = bgolly(
            &folder,
            &[
                "-a",
                algorithm,
                "-s",
                &installed("Rules/"),
                "-r",
                &own,
                "-m",
                &end,
                "-o",
                "golly.rle",
                path.to_str().unwrap(),
            ],
        );
        let shown: u64 = printed
            .lines()
            .rev()
            .find_map(|line| {
                line.split_once(": ")?.1.split(' ').next()?.replace(',', "").parse().ok()
            })
            .unwrap();
        let expected = match rule.to_string() {
            _ if is_history => {
                folder.run("golly.rle --generations 0")["population"].as_u64().unwrap()
            }
            text if text.starts_with("B0") && text.ends_with('8') => size.cells() - shown,
            _ => shown,
        };
        assert_eq!(universe.population().unwrap(), expected, "{}", path.display());
        counts.0 += 1;
    }
    counts
}

#[test]
fn the_small_files_of_gollys_collection_run_as_in_golly_or_are_refused_by_name() {
    let (equal, refused, _) = check_collection(6000, 1 << 22);
    assert!(equal > 80 && refused > 50, "{equal} equal, {refused} refused");
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_all_of_gollys_collection_runs_as_in_golly_or_is_refused_by_name() {
    let (equal, refused, too_large) = check_collection(u64::MAX, 1 << 36);
    println!(
        "{equal} files equal bgolly, {refused} are refused by name, {too_large} span more than 2^36 cells"
    );
    assert!(equal > 150);
}
