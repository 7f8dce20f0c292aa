//! The slow checks of `soups` and the census: their speed, and their codes beside lifelib's.

use std::{collections::BTreeSet, fs, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{
    toolchain::cache_folder,
    tools::{build_release, command, figure, output, printed, run, target_folder},
};

/// Prints the rate of soups, counting only their transients, against the dense rate at 4096².
fn compare_rates(teralife: &Path, engine: &str, scale: u32) -> Result<()> {
    const TURNS: usize = 3;
    let rate = |arguments: String| {
        let json = printed(teralife, &format!("{arguments} --engine {engine} --json"))?;
        figure(&json, "cell_updates_per_second")
    };
    let dense_run = "run --size 4096 --soup 0.5 --seed 1 --dense";
    for (side, count) in [(64, 2500), (256, 200)] {
        let mut turns = Vec::new();
        for _ in 0..TURNS {
            let dense = rate(format!("{dense_run} --generations {}", 4000 * scale))?;
            let soups = rate(format!("soups --size {side} --soup 0.3 --count {}", count * scale))?;
            turns.push((soups / dense, soups / 1e9, dense / 1e9));
        }
        turns.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (share, soups, dense) = turns[TURNS / 2];
        let [share, least, most] =
            [share, turns[0].0, turns[TURNS - 1].0].map(|share| 100.0 * share);
        println!(
            "{engine}, {side}²: {soups:.1} G, {share:.0}% ({least:.0} to {most:.0}) of a dense {dense:.1} G"
        );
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

/// Given a rule and files of RLE, it prints the code of each, turned and in another phase.
const LIFELIB: &str = "import sys, lifelib
tree = lifelib.load_rules(sys.argv[1]).lifetree()
for name in sys.argv[2:]: print(tree.pattern(open(name).read())('rccw')[1].apgcode)";

/// Every kind of object from some soups has the code that python-lifelib gives its cells.
pub fn lifelib() -> Result<()> {
    let teralife = build_release()?;
    let environment = cache_folder("lifelib");
    run(command("python3 -m venv").arg(&environment))?;
    let python = || Command::new(environment.join("bin/python"));
    run(python().args("-m pip install --quiet python-lifelib==2.5.6 numpy".split(' ')))?;
    fs::create_dir_all(target_folder().join("objects"))?;
    let mut distinct = BTreeSet::new();
    for (rule, count) in [("b3s23", 300_000), ("b3678s34678", 20_000)] {
        let soups = format!("soups --size 64 --soup 0.4 --count {count} --rule {rule} --census -");
        let census = printed(&teralife, &soups)?;
        let codes = census.lines().filter_map(|line| line.split(',').next());
        let codes: Vec<&str> = codes.filter(|code| code.starts_with('x')).collect();
        let mut lifelib = python();
        lifelib.args(["-c", LIFELIB, rule]).current_dir(target_folder());
        for (index, code) in codes.iter().enumerate() {
            let file = format!("objects/{index}.rle");
            let export = format!("run {code} --size 256 --generations 0 --output -");
            let rle = printed(&teralife, &export)?;
            let body: String =
                rle.lines().skip_while(|line| line.starts_with(['#', 'x'])).collect();
            fs::write(target_folder().join(&file), body)?;
            lifelib.arg(file);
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
