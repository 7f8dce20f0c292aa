//! The slow check of HashLife and of `auto`: their cells, speed and memory beside bgolly's.

use std::{env, fs, path::Path, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{
    plane::{PATTERNS, files},
    tools::{build_release, command, field, printed, target_folder},
};

/// Famous patterns, each with the power of two of a generation, and its population then. Those that Golly
/// lacks are run if the folder in the variable `MORE_PATTERNS` has them.
const FAMOUS: [(&str, u32, &str); 6] = [
    ("gemini", 18, "847143"),
    ("linear-propagator", 22, "290152"),
    ("metapixel-galaxy", 20, "6835194"),
    ("pi.", 26, "1189373"),
    ("waterbear", 14, "198396"),
    ("caterpillar", 8, "11976812"),
];
/// The seconds that any process may take, and those above which threads and engines are compared.
const LIMIT: f64 = 300.0;
const LONG: f64 = 5.0;

/// A whole process.
struct Run {
    seconds: f64,
    megabytes: f64,
    printed: String,
}

/// Runs a `program` on a `file`. Returns `None` if that fails, or takes longer than `limit` seconds.
fn run(program: &Path, arguments: &str, file: &Path, limit: f64) -> Result<Option<Run>> {
    let limits = format!("timeout -s KILL {limit:.2} prlimit --as=12000000000");
    let mut process = command(&format!("/usr/bin/time -f %M -o peak-memory {limits}"));
    process.arg(program).args(arguments.split(' ')).arg(file).current_dir(target_folder());
    let began = Instant::now();
    let output = process.output()?;
    let seconds = began.elapsed().as_secs_f64();
    if !output.status.success() {
        return Ok(None);
    }
    let kilobytes: f64 = fs::read_to_string(target_folder().join("peak-memory"))?.trim().parse()?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    Ok(Some(Run { seconds, megabytes: kilobytes * 1024e-6, printed }))
}

/// The lines of a macrocell file that has the cells of the file with this `name`. Equal cells give equal lines.
fn cells_of(teralife: &Path, name: &str, centres: bool) -> Result<Vec<String>> {
    let ending = if centres { "rle" } else { "mc" };
    printed(
        teralife,
        &format!("run ../{name} --engine hashlife --generations 0 --output ../cells.{ending}"),
    )?;
    let text = fs::read_to_string(target_folder().join(format!("cells.{ending}")))?;
    Ok(text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect())
}

/// The time of two threads against one, and of `auto` against the better of the engines that it chooses from.
fn compare_choices(ours: impl Fn(&str, f64) -> Result<Option<Run>>, auto: f64) -> Result<String> {
    let two = ours("--threads 2", LIMIT)?.context("two threads fail")?.seconds;
    let mut best = auto * 1.3;
    for engine in ["hashlife", "cpu"] {
        best =
            ours(&format!("--threads 1 --engine {engine}"), best)?.map_or(best, |run| run.seconds);
    }
    Ok(format!("two threads: {:.2} times one; auto: {:.2} times the best", auto / two, auto / best))
}

/// Compares one file, and returns how many times as fast as bgolly teralife is, if it runs that rule.
fn compare(teralife: &Path, file: &Path) -> Result<Option<f64>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let famous = FAMOUS.iter().find(|famous| name.starts_with(famous.0));
    let generations =
        1u64 << famous.map_or(if file.starts_with(PATTERNS) { 20 } else { 18 }, |it| it.1);
    let ours = |options: &str, limit| {
        let arguments =
            format!("run --json --generations {generations} --output ours.mc {options}");
        run(teralife, &arguments, file, limit)
    };
    let bgolly = |algorithm: &str, output: &str, limit| {
        let arguments =
            format!("-q -q -a {algorithm} -M 4000 -m {generations} -i {generations} -o {output}");
        run("bgolly".as_ref(), &arguments, file, limit)
    };
    if run(teralife, "run --generations 0", file, LIMIT)?.is_none() {
        ensure!(name.starts_with("wolfram"), "{name} does not open");
        println!("{name} is left out, for its rule");
        return Ok(None);
    }
    let own = ours("--threads 1", LIMIT)?.with_context(|| format!("{name} fails"))?;
    ensure!(
        famous.is_none_or(|it| field(&own.printed, "population").is_ok_and(|found| found == it.2))
    );

    // Neither algorithm gets longer than it needs to win. QuickLife can win only where our tiles do.
    let suits_tiles = ours("--threads 1 --engine cpu", 2.0 * own.seconds)?.is_some();
    let quick = bgolly("QuickLife", "golly.rle", if suits_tiles { LIMIT } else { own.seconds })?;
    let hashed = bgolly("HashLife", "golly.mc", quick.as_ref().map_or(LIMIT, |run| run.seconds))?;
    // bgolly does not centre RLE, and only a macrocell file keeps its cells' place.
    let centres = hashed.is_none() || name.contains(".rle");
    let output = if hashed.is_some() { "golly.mc" } else { "golly.rle" };
    let theirs = hashed.or(quick).with_context(|| format!("bgolly cannot run {name} in time"))?;
    let [found, expected] = ["ours.mc", output].map(|name| cells_of(teralife, name, centres));
    ensure!(found? == expected?, "{name} differs from bgolly");

    let ratio = theirs.seconds / own.seconds;
    let choices =
        if own.seconds > LONG { compare_choices(ours, own.seconds)? } else { String::new() };
    let [own, theirs] =
        [own, theirs].map(|run| format!("{:7.2} s {:5.0} MB", run.seconds, run.megabytes));
    println!("{ratio:6.2} {own} {theirs}  {name}  {choices}");
    Ok(Some(ratio))
}

pub fn check() -> Result<()> {
    let teralife = build_release()?;
    let mut patterns = files(&Path::new(PATTERNS).join("HashLife"))?;
    if let Some(folder) = env::var_os("MORE_PATTERNS") {
        patterns.extend(files(&fs::canonicalize(folder)?)?);
    }
    println!("\n ratio           teralife             bgolly");
    let mut ratios = Vec::new();
    for file in patterns {
        ratios.extend(compare(&teralife, &file)?);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let least = ratios.iter().copied().fold(f64::MAX, f64::min);
    println!(
        "{mean:.2} times as fast in the geometric mean of {}, and at least {least:.2}",
        ratios.len()
    );

    let soup = |options: &str, limit| {
        let arguments =
            format!("run --surface plane --size 4096 --soup 0.5 --seed 1 {options} --generations");
        run(&teralife, &arguments, "20000".as_ref(), limit)
    };
    let auto = soup("--threads 1", LIMIT)?.context("the soup fails")?.seconds;
    println!("a soup takes {auto:.2} s; {}", compare_choices(soup, auto)?);
    ensure!(mean >= 3.0 && least >= 0.8, "bgolly is too close");
    Ok(())
}
