//! The `soups` command, which runs many small soups until each repeats.

mod arguments;
#[cfg(feature = "mpi")]
mod ranks;
mod results;
mod rows;
mod summary;
mod unrecorded;

use std::{
    io::IsTerminal,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use arguments::Plan;
use results::{Results, Source};
use summary::Figures;

use super::{
    census::CensusSummary,
    cluster::lone_rank,
    files::{Files, check_apart},
    progress_bar::progress_bar,
    report::{final_status, say_json, say_summary},
    signals,
    stream::{check_one_printer, is_stdout},
};
use crate::{Error, Result, engine::Description, units::grouped};

/// How often the rows are handed to the system.
const REFRESH: Duration = Duration::from_millis(250);
/// How often the rows are synced, and recorded with their census.
const COMMIT_EVERY: Duration = Duration::from_secs(60);

#[derive(serde::Serialize)]
struct Json {
    width: u32,
    height: u32,
    /// A torus has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    surface: Option<String>,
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
    let csv_files = [("--output", output.as_slice()), ("--census", census.as_slice())];
    check_one_printer(arguments.json, &csv_files)?;
    check_apart("--census", census.as_deref(), output.iter())?;
    Files::claim(output.iter(), census.iter(), lone_rank(arguments.mpi))
}

pub(super) fn rate_text(rate: f64) -> String {
    let number = if rate >= 100.0 { grouped(rate as u64) } else { format!("{rate:.2}") };
    format!("{number} soups/s")
}

/// Runs the soups to their end, or to a signal.
fn run_all(add_some: &mut Source, results: &mut Results, count: u64) -> Result<()> {
    let began = Instant::now();
    let bar = progress_bar(Some(count)).with_position(results.position());
    bar.reset_eta();
    let mut refreshed = began;
    let mut committed = began;
    while results.position() < count && signals::received().is_none() {
        add_some(results)?;
        if refreshed.elapsed() >= REFRESH {
            refreshed = Instant::now();
            results.flush()?;
            let rate = rate_text(results.new_soups as f64 / began.elapsed().as_secs_f64());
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
        #[cfg(feature = "mpi")]
        return soups_on_ranks(arguments);
        #[cfg(not(feature = "mpi"))]
        return Err(super::cluster::lacks_mpi());
    }
    lead(arguments, |plan, done| {
        let mut fates = plan.soups.run_after(done, &plan.options)?;
        let engine = fates.describe();
        let source = move |results: &mut Results<'_>| {
            fates.work()?;
            std::iter::from_fn(|| fates.take_known()).try_for_each(|fate| results.add(fate))
        };
        Ok((engine, Box::new(source)))
    })
}

#[cfg(feature = "mpi")]
fn soups_on_ranks(arguments: &Arguments) -> Result<ExitCode> {
    let distribute = |link| {
        lead(arguments, |plan, done| {
            let first_seed = arguments.seed.wrapping_add(done);
            ranks::distribute(link, plan, first_seed, arguments.count.get() - done)
        })
    };
    super::cluster::on_ranks(distribute, |link| ranks::serve(link, arguments))
}

/// Runs the command. `start` is told how many soups are done already, and starts the others.
fn lead(
    arguments: &Arguments,
    start: impl FnOnce(&Plan, u64) -> Result<(Description, Source)>,
) -> Result<ExitCode> {
    let plan = arguments.plan()?;
    let size = plan.size;
    let mut results = Results::open(arguments, &plan, claim_files(arguments)?)?;
    signals::catch()?;
    let (engine, mut source) = start(&plan, results.position())?;
    note!("engine: {}", engine.text);
    let began = Instant::now();
    let ended = run_all(&mut source, &mut results, arguments.count.get());
    let seconds = began.elapsed().as_secs_f64();

    // Whatever goes wrong, all that can still be saved is.
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    failures.extend(results.finish());
    if failures.is_empty() {
        let per_second = |amount: f64| if amount > 0.0 { amount / seconds } else { 0.0 };
        let json = Json {
            width: size.width(),
            height: size.height(),
            surface: (!size.is_torus()).then(|| size.surface_text()),
            rule: plan.rule.to_string(),
            soup: arguments.soup,
            seed: arguments.seed,
            generations: arguments.generations,
            figures: results.summary.figures(),
            census: results.census(),
            engine: engine.kind.to_string(),
            adapter: engine.adapter,
            seconds,
            soups_per_second: per_second(results.new_soups as f64),
            cell_updates_per_second: per_second(results.new_transients * size.cells() as f64),
        };
        failures.extend(print(arguments, &json, &results).err());
    }
    let advice = if arguments.rows_file().is_some() { "; the same command carries on" } else { "" };
    Ok(final_status(failures, &format!("after {} soups{advice}", grouped(results.summary.soups))))
}

fn print(arguments: &Arguments, json: &Json, results: &Results) -> Result<()> {
    if arguments.json {
        return say_json(json);
    }
    let Json { width, height, rule, soup, seed, seconds, .. } = json;
    let soups = grouped(results.summary.soups);
    let mut lines = vec![
        format!("{:<11} {width}x{height}, rule {rule}", json.surface.as_deref().unwrap_or("torus")),
        format!("soups       {soups} at density {soup}, from seed {seed}"),
    ];
    lines.extend(results.summary.lines(json.generations));
    lines.extend(json.census.map(|census| census.line()));
    if json.soups_per_second > 0.0 {
        let rate = rate_text(json.soups_per_second);
        lines.push(format!("speed       {rate}, for {seconds:.2} s"));
    }
    let stdout_is_taken = arguments.output.iter().chain(&arguments.census).any(|it| is_stdout(it));
    if !stdout_is_taken && std::io::stdout().is_terminal() {
        lines.extend(results.summary.histogram());
    }
    say_summary(&lines, stdout_is_taken)
}
