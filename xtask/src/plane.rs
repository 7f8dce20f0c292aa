//! The slow checks of the plane: its cells and its speed beside bgolly's, and its memory.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Output,
    time::Instant,
};

use anyhow::{Context, Result, ensure};

use crate::{
    acceptance::measured,
    tools::{build_release, command, field, figure, target_folder},
};

pub const PATTERNS: &str = "/usr/share/golly/Patterns";
const GENERATIONS: u64 = 10_000;
/// Each program gets a minute and 8 GB.
const LIMITS: &str = "timeout 60 prlimit --as=8000000000";
const TIMED_OUT: i32 = 124;

pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path)?);
        } else if path.extension().is_some_and(|ending| ending != "lua" && ending != "py") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

pub fn limited(program: &Path, file: &Path, arguments: &str) -> Result<Output> {
    let mut limited = command(LIMITS);
    limited.arg(program).args(arguments.split(' ')).arg(file);
    Ok(limited.current_dir(target_folder()).output()?)
}

fn teralife(file: &Path, arguments: &str) -> Result<Output> {
    let arguments = format!("run --surface plane --engine cpu --threads 1 --json {arguments}");
    limited(&target_folder().join("release/teralife"), file, &arguments)
}

pub fn bgolly(file: &Path, arguments: &str) -> Result<Output> {
    limited("bgolly".as_ref(), file, &format!("-q -q {arguments}"))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// What teralife says of a file of the plane, or why it is not one that both programs run alike.
fn opened(file: &Path) -> Result<Result<String, &'static str>> {
    let output = teralife(file, "--generations 0")?;
    let notes = text(&output.stderr);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| notes.contains(phrase));
    let json = text(&output.stdout);
    let rule = field(&json, "rule").unwrap_or("/");
    let reasons = [
        (says(&["the file is for"]), "on another surface"),
        (
            says(&["not supported"]) || !rule.contains('/') || rule.contains("MAP"),
            "under another kind of rule",
        ),
        (rule.contains("B0"), "under B0"),
        (file.extension().is_some_and(|ending| ending == "zip"), "a zip file"),
        (says(&["memory", "at most 2,000", "plane's grid"]), "too large"),
    ];
    if let Some((_, why)) = reasons.into_iter().find(|reason| reason.0) {
        return Ok(Err(why));
    }
    ensure!(output.status.success(), "{}: {notes}", file.display());
    Ok(Ok(json))
}

/// The top-left cell, and the cells as RLE, of `file` after so many `generations`. `None` if that
/// takes too long or too much memory.
fn cells(file: &Path, generations: u64) -> Result<Option<([f64; 2], String)>> {
    let output = teralife(file, &format!("--generations {generations} --output plane.rle"))?;
    if output.status.code() == Some(TIMED_OUT) || text(&output.stderr).contains("out of memory") {
        return Ok(None);
    }
    ensure!(output.status.success(), "{}: {}", file.display(), text(&output.stderr));
    let json = text(&output.stdout);
    let rle = fs::read_to_string(target_folder().join("plane.rle"))?;
    let body = rle.lines().filter(|line| !line.starts_with('#')).collect();
    Ok(Some(([figure(&json, "x")?, figure(&json, "y")?], body)))
}

/// The same from bgolly, through a macrocell file, which keeps positions.
fn golly_cells(file: &Path, json: &str, generations: u64) -> Result<Option<([f64; 2], String)>> {
    let algorithm = if json.contains("\"states\"") { "Generations" } else { "HashLife" };
    let end = figure(json, "generation")? as u64 + generations;
    let step = if end == generations { generations.max(1) } else { 1 };
    let output = bgolly(file, &format!("-a {algorithm} -M 4000 -m {end} -i {step} -o plane.mc"))?;
    if output.status.code() == Some(TIMED_OUT) {
        return Ok(None);
    }
    ensure!(output.status.success(), "bgolly {}: {output:?}", file.display());
    cells("plane.mc".as_ref(), 0)
}

/// Compares one file, and gives the generations for which that could be done, and whether the two
/// programs load it in the same place.
fn compare(file: &Path, json: &str) -> Result<(u64, bool)> {
    let (start, _) = golly_cells(file, json, 0)?.context("bgolly cannot load it in time")?;
    // bgolly does not centre a file that gives no position, as Golly and teralife do.
    let offset = [start[0] - figure(json, "x")?, start[1] - figure(json, "y")?];
    let mut generations = GENERATIONS;
    loop {
        ensure!(generations > 0, "{} takes too long", file.display());
        if let Some(([x, y], ours)) = cells(file, generations)?
            && let Some((place, theirs)) = golly_cells(file, json, generations)?
        {
            let is_in_place = place == [x + offset[0], y + offset[1]] || ours.starts_with("x = 0,");
            ensure!(ours == theirs && is_in_place, "{} differs from bgolly", file.display());
            return Ok((generations, offset == [0.0; 2]));
        }
        generations /= 10;
    }
}

fn collection() -> Result<()> {
    let mut outcomes = std::collections::BTreeMap::<String, usize>::new();
    for file in files(PATTERNS.as_ref())? {
        let outcome = match opened(&file)? {
            Ok(json) => {
                let (generations, is_unshifted) = compare(&file, &json)?;
                let place = if is_unshifted { "" } else { ", from where bgolly loads it" };
                format!("equal after {generations} generations{place}")
            }
            Err(why) => format!("left out: {why}"),
        };
        println!("{}: {outcome}", file.strip_prefix(PATTERNS)?.display());
        *outcomes.entry(outcome).or_default() += 1;
    }
    println!("{outcomes:#?}");
    let equal = outcomes.iter().filter(|entry| entry.0.starts_with("equal"));
    ensure!(equal.map(|entry| entry.1).sum::<usize>() > 150, "too few files were compared");
    Ok(())
}

pub fn check() -> Result<()> {
    build_release()?;
    let acorn = "run acorn --surface plane --engine cpu --json --generations";
    let (_, settled) = measured(&format!("{acorn} 100000"))?;
    let (printed, peak) = measured(&format!("{acorn} 10000000"))?;
    ensure!(figure(&printed, "population")? == 633.0 && peak < settled + 1e6);
    collection()
}

/// The least time that a whole process takes, in a few turns. `None` if it takes over a minute.
pub fn seconds(mut process: impl FnMut() -> Result<Output>) -> Result<Option<f64>> {
    let mut least = f64::MAX;
    for _ in 0..3 {
        let began = Instant::now();
        let output = process()?;
        if output.status.code() == Some(TIMED_OUT) {
            return Ok(None);
        }
        ensure!(output.status.success(), "{output:?}");
        least = least.min(began.elapsed().as_secs_f64());
        if least > 2.0 {
            break;
        }
    }
    Ok(Some(least))
}

/// Times both programs on one thread, over the plane's patterns in Golly's folder `Life`.
pub fn benchmark() -> Result<()> {
    build_release()?;
    let mut rows = Vec::new();
    for file in files(&Path::new(PATTERNS).join("Life"))? {
        let name = file.strip_prefix(PATTERNS)?.display().to_string();
        let json = match opened(&file)? {
            Ok(json) => json,
            Err(why) => {
                println!("{name} is left out: {why}");
                continue;
            }
        };
        let end = figure(&json, "generation")? as u64 + GENERATIONS;
        let step = if end == GENERATIONS { GENERATIONS } else { 1 };
        let ours = seconds(|| teralife(&file, &format!("--generations {GENERATIONS}")))?;
        let theirs = seconds(|| bgolly(&file, &format!("-a QuickLife -m {end} -i {step}")))?;
        let ours = ours.with_context(|| format!("{name} takes teralife over a minute"))?;
        // A minute is less than it would have taken.
        let theirs = theirs.unwrap_or(60.0);
        rows.push((theirs / ours, ours, theirs, name));
    }
    rows.sort_by(|one, other| other.0.total_cmp(&one.0));
    println!("\n ratio  teralife  QuickLife");
    for (ratio, ours, theirs, name) in &rows {
        println!("{ratio:6.2} {ours:7.3} s {theirs:8.3} s  {name}");
    }
    let mean = (rows.iter().map(|row| row.0.ln()).sum::<f64>() / rows.len() as f64).exp();
    let ahead = rows.iter().filter(|row| row.0 > 1.0).count();
    let all = rows.len();
    println!("{mean:.2} times as fast in the geometric mean, and ahead on {ahead} of {all}");
    ensure!(mean > 1.0, "QuickLife is ahead");
    Ok(())
}
