//! The `soups` command, which runs many small soups until each repeats.

mod arguments;
#[cfg(feature = "mpi")]
mod ranks;
mod results;
mod rows;
mod source;
mod summary;
mod unrecorded;

use std::{
    io::IsTerminal,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use arguments::Plan;
use results::Results;
use source::Source;
use summary::Figures;

use super::{
    census::CensusSummary,
    cluster::lone_rank,
    files::{Files, check_apart},
    progress_bar::progress_bar,
    report::{report_failures, say_json},
    signals,
    stream::{check_one_printer, is_dash, is_stdout},
};
use crate::{Error, Result, units::grouped};

/// How often the rows are handed to the system.
const REFRESH: Duration = Duration::from_millis(250);
/// How often the rows are synced, and recorded with their census.
const COMMIT_EVERY: Duration = Duration::from_secs(60);

#[derive(serde::Serialize)]
struct Json {
    width: u32,
    height: u32,
    rule: String,
    soup: f64,
    seed: u64,
    generations: u64,
    #[serde(flatten)]
    figures: Figures,
    #[serde(flatten)]
    census: Option<CensusSummary>,
    engine: String,
    adapter: Option<String>,
    seconds: f64,
    soups_per_second: f64,
    /// This counts only each soup's transient.
    cell_updates_per_second: f64,
}

fn claim_files(arguments: &Arguments) -> Result<Files> {
    let Arguments { output, census, .. } = arguments;
    check_one_printer(&[
        ("--json", arguments.json),
        ("--output -", output.as_deref().is_some_and(is_dash)),
        ("--census -", census.as_deref().is_some_and(is_dash)),
    ])?;
    check_apart("--census", census.as_deref(), output.iter())?;
    Files::claim(output.iter(), census.iter(), lone_rank(arguments.mpi))
}

fn rate_text(rate: f64) -> String {
    let number = if rate >= 100.0 { grouped(rate as u64) } else { format!("{rate:.2}") };
    format!("{number} soups/s")
}

/// Runs the soups to their end, or to a signal.
fn run_all(fates: &mut dyn Source, results: &mut Results, count: u64) -> Result<()> {
    let began = Instant::now();
    let bar = progress_bar(Some(count)).with_position(results.position());
    bar.reset_eta();
    let mut refreshed = began;
    let mut committed = began;
    while !fates.is_done() && signals::received().is_none() {
        fates.add_some(results)?;
        if refreshed.elapsed() >= REFRESH {
            refreshed = Instant::now();
            results.flush()?;
            let rate = rate_text(results.work.soups as f64 / began.elapsed().as_secs_f64());
            bar.set_message(format!("{} soups, {rate}", grouped(results.position())));
            bar.set_position(results.position());
        }
        if committed.elapsed() >= COMMIT_EVERY {
            committed = Instant::now();
            results.commit()?;
        }
    }
    Ok(())
}

pub(super) fn soups(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.mpi {
        return soups_on_ranks(arguments);
    }
    lead(arguments, |plan, done| Ok(Box::new(plan.soups.run_after(done, &plan.options)?)))
}

#[cfg(not(feature = "mpi"))]
fn soups_on_ranks(_: &Arguments) -> Result<ExitCode> {
    Err(super::cluster::lacks_mpi())
}

#[cfg(feature = "mpi")]
fn soups_on_ranks(arguments: &Arguments) -> Result<ExitCode> {
    let distribute = |link| {
        lead(arguments, |plan, done| {
            let first_seed = arguments.seed.wrapping_add(done);
            let count = arguments.count.get() - done;
            Ok(Box::new(ranks::Distributor::new(link, plan.size, first_seed, count)?))
        })
    };
    super::cluster::on_ranks(distribute, |link| {
        let plan = arguments.plan()?;
        ranks::serve(link, plan.soups, plan.options)
    })
}

/// Runs the command. `start` is told how many soups are done already, and starts the others.
fn lead(
    arguments: &Arguments,
    start: impl FnOnce(&Plan, u64) -> Result<Box<dyn Source>>,
) -> Result<ExitCode> {
    let plan = arguments.plan()?;
    let size = plan.size;
    let mut results = Results::open(arguments, &plan, claim_files(arguments)?)?;
    signals::catch()?;
    let mut fates = start(&plan, results.position())?;
    let engine = fates.describe();
    note!("engine: {}", engine.text);
    let began = Instant::now();
    let ended = run_all(fates.as_mut(), &mut results, arguments.count.get());
    let seconds = began.elapsed().as_secs_f64();

    // Whatever goes wrong, all that can still be saved is.
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    failures.extend(results.finish());
    if failures.is_empty() {
        let per_second = |amount: f64| if amount > 0.0 { amount / seconds } else { 0.0 };
        let json = Json {
            width: size.width(),
            height: size.height(),
            rule: plan.settings.rule.clone(),
            soup: arguments.soup,
            seed: arguments.seed,
            generations: arguments.generations,
            figures: results.summary.figures(),
            census: results.census(),
            engine: engine.kind.to_string(),
            adapter: engine.adapter,
            seconds,
            soups_per_second: per_second(results.work.soups as f64),
            cell_updates_per_second: per_second(results.work.transients * size.cells() as f64),
        };
        failures.extend(print(arguments, &json, &results).err());
    }
    if report_failures(failures) {
        return Ok(ExitCode::FAILURE);
    }
    let Some(signal) = signals::received() else { return Ok(ExitCode::SUCCESS) };
    let advice = if arguments.rows_file().is_some() { "; the same command carries on" } else { "" };
    note!("stopped by a signal after {} soups{advice}", grouped(results.summary.soups()));
    Ok((128 + signal).into())
}

fn print(arguments: &Arguments, json: &Json, results: &Results) -> Result<()> {
    if arguments.json {
        return say_json(json);
    }
    let Json { width, height, rule, soup, seed, .. } = json;
    let mut lines = vec![
        format!("torus       {width}x{height}, rule {rule}"),
        format!(
            "soups       {} at density {soup}, from seed {seed}",
            grouped(results.summary.soups())
        ),
    ];
    lines.extend(results.summary.lines(json.generations));
    lines.extend(json.census.map(|census| census.line()));
    if json.soups_per_second > 0.0 {
        lines.push(format!(
            "speed       {}, for {:.2} s",
            rate_text(json.soups_per_second),
            json.seconds
        ));
    }
    if arguments.output.iter().chain(&arguments.census).any(|path| is_stdout(path)) {
        note!("{}", lines.join("\n"));
        return Ok(());
    }
    if std::io::stdout().is_terminal() {
        lines.extend(results.summary.histogram());
    }
    say!("{}", lines.join("\n"))
}
