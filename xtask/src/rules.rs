//! The speed of other surfaces, of rule files and of Larger than Life, beside Life's on a torus and beside bgolly's.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::{
    plane::{PATTERNS, bgolly, files, limited, seconds},
    tools::{build_release, command, field, figure, printed, reported_rate, target_folder},
};

const SIDE: f64 = 4096.0;

/// A table of 29 states under which nearly every cell changes, by its own state and its lowest neighbour's.
fn busy_table() -> String {
    let all = Vec::from_iter((0..29).map(|state| state.to_string())).join(",");
    let variables = ["a", "b", "c"].map(|name| format!("var {name}={{{all}}}\n")).concat();
    let line =
        |own: u32, other: u32| format!("{own},{other},a,b,c,{}\n", (3 * own + 5 * other) % 29);
    let lines: String = (0..29 * 29).map(|index| line(index / 29, index % 29)).collect();
    format!(
        "@RULE Busy\n@TABLE\nn_states:29\nneighborhood:vonNeumann\nsymmetries:rotate4\n{variables}{lines}"
    )
}

/// The cell updates a second in a soup of this `world` on one thread, with nothing skipped: the best of three.
pub fn rate(teralife: &Path, engine: &str, world: &str, generations: u64) -> Result<f64> {
    rate_on(teralife, SIDE as u32, engine, world, generations)
}

fn rate_on(teralife: &Path, side: u32, engine: &str, world: &str, generations: u64) -> Result<f64> {
    let soup = format!("run --size {side} --soup 0.5 --seed 1 --threads 1 --dense");
    let arguments = format!("{soup} --engine {engine} {world} --generations {generations}");
    let turn = |best: f64, _| anyhow::Ok(best.max(reported_rate(teralife, &arguments)?));
    (0..3).try_fold(0.0, turn)
}

fn shares(teralife: &Path) -> Result<()> {
    let others =
        ["bounded", "klein", "cross", "sphere", "T4096+7,4096"].map(|it| format!("--surface {it}"));
    for (engine, generations) in [("cpu", 4096), ("gpu", 1024)] {
        for world in
            others.iter().map(String::as_str).chain(["--rule WireWorld", "--rule LifeHistory"])
        {
            let life = rate(teralife, engine, "--rule Life", generations)?;
            let share = 100.0 * rate(teralife, engine, world, generations)? / life;
            println!("{engine} {world}: {share:.0}% of Life's {:.1} G on a torus", life / 1e9);
        }
    }
    Ok(())
}

fn busy(teralife: &Path) -> Result<()> {
    let rule = format!("--rule {}", target_folder().join("Busy.rule").display());
    fs::write(target_folder().join("Busy.rule"), busy_table())?;
    let soup = "run --surface plane --size 4096 --soup 0.5 --seed 1 --generations 0 -o ../busy.mc";
    printed(teralife, &format!("{soup} {rule}"))?;
    let time = |end: u32| {
        let arguments = format!("-a RuleLoader -s ./ -M 4000 -m {end}");
        seconds(|| bgolly("busy.mc".as_ref(), &arguments))?.context("bgolly takes too long")
    };
    let theirs = 4.0 * SIDE * SIDE / (time(4)? - time(0)?);
    for engine in ["cpu", "gpu"] {
        let ours = rate(teralife, engine, &rule, 64)?;
        println!(
            "{engine}, a busy table: {:.0} M a second, {:.0} times bgolly's {:.1} M",
            ours / 1e6,
            ours / theirs,
            theirs / 1e6
        );
    }
    Ok(())
}

/// Whole processes, with default settings and one thread.
fn folders(teralife: &Path) -> Result<()> {
    const GENERATIONS: u64 = 1 << 14;
    let mut all = Vec::new();
    for folder in ["WireWorld", "Loops", "Self-Rep"] {
        all.extend(files(&Path::new(PATTERNS).join(folder))?);
    }
    // bgolly opens no archive.
    all.retain(|file| file.extension().is_some_and(|ending| ending != "zip"));
    let mut logarithms = 0.0;
    for file in &all {
        let json =
            String::from_utf8(limited(teralife, file, "run --generations 0 --json")?.stdout)?;
        let is_built_in =
            ["JvN29", "Nobili32", "Hutton32"].contains(&field(&json, "rule")?.trim_matches('"'));
        let algorithm = if is_built_in { "JvN" } else { "RuleLoader" };
        let end = figure(&json, "generation")? as u64 + GENERATIONS;
        let step = if end == GENERATIONS { GENERATIONS } else { 1 };
        let arguments = format!("-a {algorithm} -s {PATTERNS}/../Rules/ -m {end} -i {step}");
        // A minute is less than it would have taken.
        let theirs = seconds(|| bgolly(file, &arguments))?.unwrap_or(60.0);
        let ours = seconds(|| {
            limited(teralife, file, &format!("run --threads 1 --generations {GENERATIONS}"))
        })?;
        let ours = ours.with_context(|| format!("{} takes over a minute", file.display()))?;
        println!(
            "{:6.2} {ours:7.3} s {theirs:7.3} s  {}",
            theirs / ours,
            file.strip_prefix(PATTERNS)?.display()
        );
        logarithms += (theirs / ours).ln();
    }
    let mean = (logarithms / all.len() as f64).exp();
    println!("{mean:.2} times as fast as bgolly, in the geometric mean of {}", all.len());
    Ok(())
}

/// Bosco's rule beside bgolly's, and beside the same shares of a wider square. Both sides take the best of three.
pub fn ranges() -> Result<()> {
    let teralife = build_release()?;
    for (side, generations) in [(1024u32, 400u32), (4096, 40)] {
        let soup = format!("run --size {side} --soup 0.5 --seed 1 --rule Bosco --generations 0");
        printed(&teralife, &format!("{soup} -o {}", target_folder().join("bosco.rle").display()))?;
        let time = |end: u32| {
            let mut bgolly = command("bgolly -q -q -a");
            bgolly
                .args(["Larger than Life", "-m", &end.to_string()])
                .arg(target_folder().join("bosco.rle"));
            seconds(|| Ok(bgolly.output()?))?.context("bgolly takes too long")
        };
        let theirs =
            f64::from(side).powi(2) * f64::from(generations) / (time(generations)? - time(0)?);
        let [near, far] = ["Bosco", "R100,C0,M1,S11352..19365,B11352..15025,NM"].map(|rule| {
            rate_on(&teralife, side, "cpu", &format!("--rule {rule}"), (4 * generations).into())
        });
        let (near, far) = (near?, far?);
        println!(
            "{side}: radius 5 at {:.1} G, {:.1} times bgolly's {:.0} M; radius 100 at {:.0}% of that",
            near / 1e9,
            near / theirs,
            theirs / 1e6,
            100.0 * far / near
        );
    }
    Ok(())
}

pub fn benchmark() -> Result<()> {
    let teralife = build_release()?;
    shares(&teralife)?;
    busy(&teralife)?;
    folders(&teralife)
}
