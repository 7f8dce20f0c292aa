//! The slow checks of `soups` and the census: their speed, and their codes beside lifelib's.

use std::{collections::BTreeSet, fs, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{
    toolchain::cache_folder,
    tools::{build_release, command, compare, figure, output, printed, run, target_folder},
};

/// Prints the rate of soups, counting only their transients, against the dense rate at 4096².
fn compare_rates(teralife: &Path, engine: &str, scale: u32) -> Result<()> {
    let dense = format!("run --size 4096 --soup 0.5 --seed 1 --dense --engine {engine}");
    let dense = format!("{dense} --generations {}", 4000 * scale);
    for (side, count) in [(64, 2500 * scale), (256, 200 * scale)] {
        let soups = format!("soups --size {side} --soup 0.3 --count {count} --engine {engine}");
        compare(teralife, &format!("{engine}, {side}² against a dense soup"), 3, [&dense, &soups])?;
    }
    Ok(())
}

pub fn benchmark() -> Result<()> {
    let teralife = build_release()?;
    compare_rates(&teralife, "cpu", 4)?;
    compare_rates(&teralife, "gpu", 1)?;
    let soup = "--size 16384 --soup 0.375 --seed 1 --engine cpu";
    let settle = format!("run {soup} --generations 30000 --output ash.tlife --json");
    let settling = figure(&printed(&teralife, &settle)?, "step_seconds")?;
    let began = Instant::now();
    let census =
        printed(&teralife, "run ash.tlife --generations 0 --engine cpu --census ash.csv --json")?;
    let seconds = began.elapsed().as_secs_f64();
    let (objects, remainder) = (figure(&census, "objects")?, figure(&census, "remainder")?);
    println!(
        "16,384²: {settling:.1} s to settle, and {seconds:.1} s to load it and count {objects} objects; {remainder} cells remain"
    );
    Ok(())
}

/// Given a rule, a change to make and files of RLE, it prints the code of each after that change.
const CODES: &str = "import sys, lifelib
tree = lifelib.load_rules(sys.argv[1]).lifetree()
header = f'x = 0, y = 0, rule = {sys.argv[1]}\\n'
for name in sys.argv[3:]: print(tree.pattern(header + open(name).read())(sys.argv[2])[1].apgcode)";

/// Given a symmetry, a seed and a file of RLE, again and again, it prints whether each file has that soup.
const SOUPS: &str = "import sys, lifelib
tree = lifelib.load_rules('b3s23').lifetree()
for symmetry, seed, name in zip(*[iter(sys.argv[1:])] * 3):
    print(tree.hashsoup('b3s23', symmetry, seed).centre() == tree.pattern(open(name).read()).centre())";

const SYMMETRIES: &str = "C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4 8x32 4x64 2x128 1x256";

/// Writes the RLE that teralife prints for some `arguments`, without its header, and returns the file's name.
fn export(teralife: &Path, arguments: &str, index: usize) -> Result<String> {
    let (rle, file) = (printed(teralife, arguments)?, format!("objects/{index}.rle"));
    let body: String = rle.lines().skip_while(|line| line.starts_with(['#', 'x'])).collect();
    fs::write(target_folder().join(&file), body)?;
    Ok(file)
}

fn compare_soups(teralife: &Path, mut lifelib: Command) -> Result<()> {
    let soups = |symmetry| {
        [("k_test", 0), ("l_old", 7), ("k_é", 12_345)]
            .map(|(root, number)| (symmetry, root, number))
    };
    let cases = Vec::from_iter(SYMMETRIES.split(' ').flat_map(soups));
    lifelib.args(["-c", SOUPS]).current_dir(target_folder());
    for (index, (symmetry, root, number)) in cases.iter().enumerate() {
        let file = export(
            teralife,
            &format!("search --root {root} --symmetry {symmetry} --show {number}"),
            index,
        )?;
        lifelib.args([*symmetry, &format!("{root}{number}"), &file]);
    }
    let answer = output(&mut lifelib).context("lifelib failed")?;
    ensure!(answer.lines().filter(|line| *line == "True").count() == cases.len(), "{answer}");
    println!("{} soups equal lifelib's", cases.len());
    Ok(())
}

/// The soups of `search` are python-lifelib's, and every kind of object from some soups has the code that it gives.
pub fn lifelib() -> Result<()> {
    let teralife = build_release()?;
    let environment = cache_folder("lifelib");
    run(command("python3 -m venv").arg(&environment))?;
    let python = || Command::new(environment.join("bin/python"));
    run(python().args("-m pip install --quiet python-lifelib==2.5.6 numpy".split(' ')))?;
    fs::create_dir_all(target_folder().join("objects"))?;
    compare_soups(&teralife, python())?;
    let mut distinct = BTreeSet::new();
    let searches = [
        ("b3s23", "100000", "rccw"),
        ("b3s23", "100000 --symmetry D8_1", "rccw"),
        ("b3678s34678", "20000", "rccw"),
        ("b2s34h", "20000", "swap_xy"),
        ("g3b34s23", "20000", "rccw"),
        ("g5b34s23", "200", "rccw"),
    ];
    for (rule, soups, change) in searches {
        let census = printed(
            &teralife,
            &format!("search --root a --count {soups} --rule {rule} --census -"),
        )?;
        let codes = census.lines().filter_map(|line| line.split(',').next());
        let codes: Vec<&str> = codes.filter(|code| code.starts_with('x')).collect();
        let mut lifelib = python();
        lifelib.args(["-c", CODES, rule, change]).current_dir(target_folder());
        for (index, code) in codes.iter().enumerate() {
            lifelib.arg(export(
                &teralife,
                &format!("run {code}/{rule} --generations 0 --output -"),
                index,
            )?);
        }
        let answer = output(&mut lifelib).context("lifelib failed")?;
        let theirs: Vec<&str> = answer.lines().filter(|line| line.starts_with('x')).collect();
        let difference = codes.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
        ensure!(theirs == codes, "the codes differ from lifelib's: {difference:?}");
        println!("{rule}: {} codes equal lifelib's", codes.len());
        distinct.extend(codes.into_iter().map(str::to_owned));
    }
    ensure!(distinct.len() >= 300, "only {} distinct objects were compared", distinct.len());
    println!("{} distinct objects in all", distinct.len());
    Ok(())
}
