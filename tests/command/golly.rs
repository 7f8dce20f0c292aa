//! Comparisons with bgolly, and with Golly's pattern collection where it is installed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use teralife::Rule;
use teralife_core::life::{random_range_rule, rule_file::random_table};

use crate::{Folder, assert_in_module, stderr};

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
        let [ours, theirs] = [format!("{path} --generations 2"), "golly.mc --generations 0".into()]
            .map(|arguments| {
                let json = folder.run(&arguments);
                ["rule", "surface", "checksum"].map(|key| json[key].clone())
            });
        assert_eq!(ours, theirs);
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

/// The runs of an RLE file, without its comments, its header and any rule that follows them.
fn runs_in(rle: &str) -> String {
    let body: String = rle.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    body.split('!').next().unwrap().to_owned()
}

/// Whether bgolly gives the cells and the states that we do, so many `generations` after those of a file.
/// `ours` is the file as we open it, with any options. Rule files are in the folder `rules`.
fn equals_bgolly(
    folder: &Folder,
    file: &Path,
    ours: &[&str],
    generations: u64,
) -> Result<(), String> {
    assert_in_module("golly");
    let arguments = format!("run --generations {generations} -o ours.rle --json");
    let output = folder.command(&arguments).args(ours).output().unwrap();
    let json: serde_json::Value =
        serde_json::from_slice(&output.stdout).map_err(|_| stderr(&output))?;
    let ending = if output.status.success() { "rle" } else { "mc" };
    let theirs = format!("golly.{ending}");
    let runs_under = |algorithm: &&str| {
        let arguments = format!("-s rules/ -q -q -m {} -o {theirs}", json["generation"]);
        let mut bgolly = Command::new("bgolly");
        bgolly
            .args(["-a", algorithm])
            .args(arguments.split(' '))
            .arg(file)
            .current_dir(folder.path(""));
        bgolly.output().unwrap().status.success()
    };
    let algorithms =
        ["QuickLife", "HashLife", "Generations", "JvN", "Super", "RuleLoader", "Larger than Life"];
    let is_tree = ending == "mc" || file.to_string_lossy().contains("HashLife");
    algorithms[is_tree.into()..].iter().find(|it| runs_under(it)).ok_or("bgolly cannot run it")?;
    let is_equal = if output.status.success() {
        runs_in(&folder.read("ours.rle")) == runs_in(&folder.read(&theirs))
    } else {
        // It is too large for RLE, so the numbers of cells must serve.
        let loaded = folder.json("run golly.mc --rules rules --generations 0");
        ["width", "height", "population", "states"].iter().all(|key| loaded[key] == json[key])
    };
    is_equal.then_some(()).ok_or("it differs".to_owned())
}

/// Checks the reference on a soup of this `world`, which is some options.
fn check_soup(folder: &Folder, world: &str, generations: u64) {
    folder.run(&format!("{world} --rules rules --generations 0 -o soup.rle"));
    // An old bgolly takes a rule that follows the cells for more of them.
    folder.write("soup.rle", folder.read("soup.rle").split_inclusive('!').next().unwrap());
    let ours = ["soup.rle", "--rules", "rules", "--engine", "reference"];
    assert_eq!(equals_bgolly(folder, "soup.rle".as_ref(), &ours, generations), Ok(()), "{world}");
}

fn with_rules() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("rules")).unwrap();
    folder
}

#[test]
fn the_reference_equals_bgolly_on_random_tables_and_on_every_surface() {
    let (folder, mut random) = (with_rules(), fastrand::Rng::with_seed(1970));
    let surfaces = [
        "Pw,h", "Tw+3,h", "Tw,h-1", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h", "Sh", "T0,h",
        "Pw,0",
    ];
    for (seed, surface) in (0..44).zip(surfaces.iter().cycle()) {
        folder.write(&format!("rules/Random{seed}.rule"), random_table(seed));
        let [width, height] =
            [(); 2].map(|()| random.u32(1..if seed < 11 { 3 } else { 20 }).to_string());
        let surface = surface.replace('w', &width).replace('h', &height);
        let sides =
            format!("--size {}x{height}", if surface.starts_with('S') { &height } else { &width });
        let other = ["W30", "B013/S23", "B0123478/S01234678", "B2o/S2m34H"][seed as usize % 4];
        for rule in [&format!("Random{seed}"), other] {
            check_soup(
                &folder,
                &format!("--rule {rule} --surface {surface} {sides} --soup 0.5 --seed {seed}"),
                6,
            );
        }
    }
}

/// Debian's Golly has only the older notation, and three neighbourhoods. With `GOLLY` set, bgolly is a newer one.
#[test]
fn the_reference_equals_bgolly_under_larger_than_life() {
    let (folder, is_new) = (with_rules(), std::env::var("GOLLY").is_ok());
    let rules = (0..420).map(|seed| (seed, random_range_rule(seed, 6)));
    let is_old =
        |rule: &str| rule.contains("..") && ["NM", "NN", "NC"].iter().any(|it| rule.ends_with(it));
    let rules = Vec::from_iter(rules.filter(|(_, rule)| is_new || is_old(rule)));
    assert!(rules.len() > 30);
    for (seed, rule) in rules.into_iter().take(if is_new { 420 } else { 24 }) {
        let surface = ["torus", "bounded", "plane"][seed as usize / 21 % 3];
        check_soup(
            &folder,
            &format!("--rule {rule} --surface {surface} --size 40x30 --soup 0.3 --seed {seed}"),
            4,
        );
    }
}

#[test]
fn the_built_in_rules_equal_gollys_own() {
    let folder = with_rules();
    for rule in ["JvN29", "Nobili32", "Hutton32"] {
        for density in [0.3, 0.95] {
            check_soup(&folder, &format!("--rule {rule} --size 300 --soup {density} --seed 1"), 3);
        }
    }
    // With its file in place, bgolly runs that. We would too, so the cells are saved under the built-in rule.
    for (rule, states) in [("WireWorld", 4), ("LifeHistory", 7)] {
        let name = format!("{rule}.rule");
        fs::copy(installed(&format!("Rules/{name}")), folder.path(&format!("rules/{name}")))
            .unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut cell = |_| b"..AAABCDEF"[random.usize(..states + 3)] as char;
        let rows: Vec<String> = (0..200).map(|_| (0..60).map(&mut cell).collect()).collect();
        folder.write("in.rle", format!("x = 60, y = 200, rule = {rule}\n{}!", rows.join("$\n")));
        assert_eq!(equals_bgolly(&folder, "in.rle".as_ref(), &["in.rle"], 5), Ok(()), "{rule}");
    }
}

/// Runs each pattern of at most `most_bytes` for 100 generations, with no flag here. Returns how many equal
/// bgolly's, and what is wrong with each of the others. Golly is in the folder that `GOLLY` names, if any.
fn check_collection(most_bytes: u64) -> (usize, Vec<String>) {
    let (folder, golly) = (with_rules(), std::env::var("GOLLY").unwrap_or(installed("")));
    let install_rules = |files: &[PathBuf]| {
        for file in files.iter().filter(|it| it.extension().is_some_and(|ending| ending == "rule"))
        {
            fs::copy(file, folder.path("rules").join(file.file_name().unwrap())).unwrap();
        }
    };
    install_rules(&collection(&Path::new(&golly).join("Rules")));
    let (mut equal, mut others) = (0, Vec::new());
    for path in collection(&Path::new(&golly).join("Patterns")) {
        if path.metadata().unwrap().len() > most_bytes {
            continue;
        }
        let unpacked = tempfile::tempdir().unwrap();
        let mut files = vec![(path.clone(), path.clone())];
        if path.extension().is_some_and(|ending| ending == "zip") {
            let mut unzip = Command::new("python3");
            assert!(
                unzip
                    .args(["-m", "zipfile", "-e"])
                    .arg(&path)
                    .arg(unpacked.path())
                    .status()
                    .unwrap()
                    .success()
            );
            let members = collection(unpacked.path());
            install_rules(&members);
            let in_archive = |member: PathBuf| {
                (path.join(member.strip_prefix(unpacked.path()).unwrap()), member)
            };
            files = members.into_iter().map(in_archive).collect();
        }
        for (ours, theirs) in files {
            let name = ours.to_str().unwrap();
            let is_pattern =
                [".rle", ".mc", ".mcl", ".lif", ".gz"].iter().any(|it| name.ends_with(it));
            match (is_pattern && !name.contains("/._"))
                .then(|| equals_bgolly(&folder, &theirs, &[name], 100))
            {
                Some(Ok(())) => equal += 1,
                Some(Err(why)) => others.push(format!("{name}: {why}")),
                None => {}
            }
        }
    }
    (equal, others)
}

#[test]
fn guns_rakes_and_puffers_are_told_apart_as_golly_files_them() {
    for (name, kind, period) in [
        ("Rakes/2c5-engineless-rake-p185", "rake", 185),
        ("Rakes/c2-Cordership-rake", "rake", 240),
        ("Guns/gun-p165mwss", "gun", 165),
        ("Puffers/zigzag-wickstretcher", "puffer", 60),
    ] {
        let file = installed(&format!("Patterns/Life/{name}.rle"));
        let found = Folder::new().json(&format!("identify {file}"));
        assert_eq!((&found["kind"], &found["period"]), (&kind.into(), &period.into()), "{name}");
    }
}

#[test]
fn the_small_files_of_gollys_collection_run_as_in_golly() {
    let (equal, others) = check_collection(1200);
    assert!(equal > 50 && others.is_empty(), "{equal} are equal, but not {others:#?}");
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_all_of_gollys_collection_runs_as_in_golly() {
    let (equal, others) = check_collection(u64::MAX);
    println!("{equal} files equal bgolly");
    assert!(equal > 300 && others.is_empty(), "{others:#?}");
}
