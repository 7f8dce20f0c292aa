//! The `soups` command, which runs many small soups until each repeats.

mod arguments;
mod ledger;
#[cfg(feature = "mpi")]
mod ranks;
mod record;
mod rows;
mod samples;
mod settings;
mod summary;
mod supply;

use std::{
    io::IsTerminal,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use record::Record;
use rows::Expected;
use settings::Settings;
use summary::Figures;
use supply::Supply;

use super::{
    census::CensusSummary,
    progress_bar::progress_bar,
    report::{report_failures, say_json},
    signals,
    stream::{check_one_printer, is_dash, is_stdout},
    world::engine_options,
};
use crate::{
    Error, Options, Result, Rule, Size, Soup, Soups,
    error::bail,
    format::atomic::{AtomicFile, place},
    life::RuleText,
    units::grouped,
};

/// How often the rows are handed to the system, and how often the census so far is kept.
const REFRESH: Duration = Duration::from_millis(250);
const KEEPING: Duration = Duration::from_secs(60);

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
    /// Counting only each soup's transient.
    cell_updates_per_second: f64,
}

/// Fails on whatever is wrong with the files' names.
fn check_names(arguments: &Arguments) -> Result<()> {
    let (output, census) = (arguments.output.as_deref(), arguments.census.as_deref());
    check_one_printer(&[
        ("--json", arguments.json),
        ("--output -", output.is_some_and(is_dash)),
        ("--census -", census.is_some_and(is_dash)),
    ])?;
    if output.zip(census).is_some_and(|(output, census)| place::is_same_file(output, census)) {
        bail!(Argument, "--census would overwrite the rows of --output: give it another name");
    }
    output.into_iter().chain(census).filter(|path| !is_dash(path)).try_for_each(AtomicFile::check)
}

fn rate_text(rate: f64) -> String {
    let number = if rate >= 100.0 { grouped(rate as u64) } else { format!("{rate:.2}") };
    format!("{number} soups/s")
}

/// Runs the soups to their end, or to a signal.
fn drive(fates: &mut dyn Supply, record: &mut Record, count: u64) -> Result<()> {
    let began = Instant::now();
    let bar = progress_bar(Some(count)).with_position(record.position());
    bar.reset_eta();
    let mut refreshed = began;
    let mut kept = began;
    while !fates.is_done() && signals::received().is_none() {
        fates.add_some(record)?;
        if refreshed.elapsed() >= REFRESH {
            refreshed = Instant::now();
            record.flush()?;
            let rate = rate_text(record.work.soups as f64 / began.elapsed().as_secs_f64());
            bar.set_message(format!("{} soups, {rate}", grouped(record.position())));
            bar.set_position(record.position());
        }
        if kept.elapsed() >= KEEPING {
            kept = Instant::now();
            record.keep()?;
        }
    }
    Ok(())
}

/// What the arguments ask for.
struct Plan {
    size: Size,
    rule: Rule,
    soups: Soups,
    options: Options,
}

impl Plan {
    fn of(arguments: &Arguments) -> Result<Self> {
        let options = engine_options(
            arguments.engine,
            arguments.adapter.as_deref(),
            None,
            arguments.threads,
        )?;
        let size: Size = arguments.size.parse()?;
        let rule: Rule = arguments.rule.parse::<RuleText>()?.rule;
        let first = Soup::new(arguments.soup, arguments.seed)?;
        let soups = Soups::new(size, rule, first, arguments.count.get())
            .limit(arguments.generations)
            .census(arguments.census.is_some());
        soups.check()?;
        Ok(Self { size, rule, soups, options })
    }
}

pub(super) fn soups(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.mpi {
        return soups_on_ranks(arguments);
    }
    let _reserved = super::cluster::reserve(arguments.output.iter().chain(&arguments.census))?;
    lead(arguments, |plan, record| {
        Ok(Box::new(plan.soups.run_some(
            record.seeds_to_check(),
            record.position(),
            &plan.options,
        )?))
    })
}

#[cfg(not(feature = "mpi"))]
fn soups_on_ranks(_: &Arguments) -> Result<ExitCode> {
    Err(super::cluster::lacks_mpi())
}

#[cfg(feature = "mpi")]
fn soups_on_ranks(arguments: &Arguments) -> Result<ExitCode> {
    let deal = |link| {
        lead(arguments, |plan, record| {
            let done = record.position();
            let rest = (arguments.seed.wrapping_add(done), arguments.count.get() - done);
            Ok(Box::new(ranks::Dealer::new(link, plan.size, record.seeds_to_check(), rest)?))
        })
    };
    super::cluster::on_ranks(deal, |link| {
        let plan = Plan::of(arguments)?;
        ranks::serve(link, plan.soups, plan.options)
    })
}

/// Keeps the record of the fates from the supply that `start` gives.
fn lead(
    arguments: &Arguments,
    start: impl FnOnce(&Plan, &Record<'_>) -> Result<Box<dyn Supply>>,
) -> Result<ExitCode> {
    let plan = Plan::of(arguments)?;
    let Plan { size, rule, .. } = plan;
    let expected = Expected {
        first: arguments.seed,
        count: arguments.count.get(),
        limit: arguments.generations,
    };
    check_names(arguments)?;

    signals::catch()?;
    let settings = Settings {
        size: size.to_string(),
        rule: rule.to_string(),
        density: arguments.soup.to_string(),
        seed: expected.first,
        limit: expected.limit,
    };
    let mut record = Record::open(arguments, size, expected, &settings)?;
    let mut fates = start(&plan, &record)?;
    let engine = fates.describe();
    note!("engine: {}", engine.text);
    let began = Instant::now();
    let ended = drive(fates.as_mut(), &mut record, expected.count);
    let seconds = began.elapsed().as_secs_f64();

    // Whatever goes wrong, all that can still be saved is.
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    failures.extend(record.finish());
    if failures.is_empty() && record.is_checked() {
        let per_second = |amount: f64| if amount > 0.0 { amount / seconds } else { 0.0 };
        let json = Json {
            width: size.width(),
            height: size.height(),
            rule: rule.to_string(),
            soup: arguments.soup,
            seed: arguments.seed,
            generations: expected.limit,
            figures: record.summary.figures(),
            census: record.census(),
            engine: engine.kind.to_string(),
            adapter: engine.adapter,
            seconds,
            soups_per_second: per_second(record.work.soups as f64),
            cell_updates_per_second: per_second(record.work.transients * size.cells() as f64),
        };
        failures.extend(print(arguments, &json, &record).err());
    }
    if report_failures(failures) {
        return Ok(ExitCode::FAILURE);
    }
    let Some(signal) = signals::received() else { return Ok(ExitCode::SUCCESS) };
    let advice = if record.can_carry_on() { "; the same command carries on" } else { "" };
    note!("stopped by a signal after {} soups{advice}", grouped(record.summary.soups()));
    Ok((128 + signal).into())
}

fn print(arguments: &Arguments, json: &Json, record: &Record) -> Result<()> {
    if arguments.json {
        return say_json(json);
    }
    let Json { width, height, rule, soup, seed, .. } = json;
    let mut lines = vec![
        format!("torus       {width}x{height}, rule {rule}"),
        format!(
            "soups       {} at density {soup}, from seed {seed}",
            grouped(record.summary.soups())
        ),
    ];
    lines.extend(record.summary.lines(json.generations));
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
        lines.extend(record.summary.histogram());
    }
    say!("{}", lines.join("\n"))
}
