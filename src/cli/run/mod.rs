//! The `run` command, which advances one universe and saves the result.

mod arguments;
mod outputs;
mod picture_arguments;
mod pictures;
mod resume;
mod runner;
mod saver;
mod statistics;
mod summary;

use std::{
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use outputs::Outputs;
use pollster::block_on;
use resume::Plan;
use runner::Runner;
use saver::Saver;
use summary::{Json, Stable, print, print_profile};

use super::{
    census::{CensusSummary, Totals},
    cluster::lone_rank,
    files::Files,
    progress_bar::watch,
    report::final_status,
    signals,
    stream::is_stdout,
};
use crate::{
    Error, Options, Pattern, Rect, Result, Universe,
    engine::{plan::Forecast, profile::Profile},
    lab::{census::CensusTaker, stability::Stability},
    progress::Progress,
    world::{Start, World},
};

fn crossing_time(world: &World) -> u64 {
    crate::universe::stability::crossing_time(world.size, world.bounds())
}

fn stable_window(arguments: &Arguments, world: &World) -> u64 {
    arguments.stable_window.map_or(crossing_time(world), u64::from)
}

/// Describes the work for the choice of an engine. The run lasts for at `most` so many generations.
fn forecast(arguments: &Arguments, world: &World, most: Option<u64>) -> Forecast {
    /// About how long a soup takes to burn out.
    const SETTLING: u64 = 10_000;
    let mut generations = most.unwrap_or(u64::MAX);
    if arguments.until_stable {
        generations = generations.min(stable_window(arguments, world).saturating_add(SETTLING));
    }
    let bounds = match &world.start {
        Start::Empty => Some(Rect::new(0, 0, 1, 1)),
        Start::Soup(_) => None,
        Start::Patch(..) | Start::Pattern(_) => world.bounds(),
    };
    Forecast { generations, bounds }
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    arguments.cluster.run(|spread| {
        let options = arguments.world.options(arguments.engine, arguments.threads)?;
        run_with(arguments, spread(options).activity(arguments.activity))
    })
}

fn run_with(arguments: &Arguments, mut options: Options) -> Result<ExitCode> {
    let began = Instant::now();
    options.environment.profile =
        if arguments.profile { Profile::enabled() } else { Profile::default() };
    outputs::check_names(arguments)?;
    let growing = arguments.checkpoint.iter().chain(&arguments.stats);
    let results = arguments.output.iter().chain(&arguments.census);
    let files = Files::claim(growing, results, lone_rank(arguments.cluster.mpi))?;
    let world = arguments.world.world(resume::picked_seed(arguments), arguments.threads)?;
    if arguments.census.is_some() {
        CensusTaker::check(world.rule, world.size)?;
    }
    if arguments.until_stable {
        world.rule.check_repeats("proof of stability")?;
    }
    let generation = world.pattern().map_or(0, Pattern::generation);
    let length = arguments.limit(generation)?.map(|limit| limit - generation);
    let outputs = Outputs::new(arguments, &world, length)?;
    options.forecast = Some(forecast(arguments, &world, length));
    let mut universe = block_on(world.build(&options, &Progress::default()))?;
    note!("engine: {}", universe.describe().text);
    outputs.check_can_hold(&mut universe)?;
    let plan = Plan::new(arguments, &world, &mut universe)?;
    let limit = arguments.limit(plan.first_generation)?;
    // A run that carries on from its checkpoint has now left the world's generation.
    let first = universe.generation();
    let mut stability = None;
    if arguments.until_stable {
        if first > plan.first_generation {
            note!("note: --until-stable sees only the generations from {first} on");
        }
        let window = stable_window(arguments, &world);
        stability =
            Some(Stability::new(window, crossing_time(&world), first, universe.population()?));
    }

    // Up to here, a signal finds nothing to save.
    signals::catch()?;
    let mut saver = Saver::start(arguments, files, plan, &mut universe)?;
    // An open snapshot would keep its room on the disk after it is replaced.
    drop(world);
    if saver.lacks_checkpoint() && limit != Some(first) {
        saver.checkpoint(&mut universe)?;
    }
    let stepping = Duration::ZERO;
    let mut runner = Runner { arguments, universe, outputs, saver, stability, stepping };
    let ended = runner.run(limit);
    let Runner { mut universe, outputs, mut saver, stability, stepping, .. } = runner;

    // Whatever goes wrong, all that can still be saved is. Files come before streams.
    let is_finished = ended.is_ok();
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    let failures_in_run = failures.len();
    failures.extend(saver.finish(&mut universe));
    let stats_are_printed = arguments.stats.as_deref().is_some_and(is_stdout);
    if stats_are_printed {
        failures.extend(saver.flush().err());
    }
    failures.extend(outputs.finish(&mut universe, &mut saver));
    failures.extend(saver.flush().err());
    let mut census = None;
    if let Some(path) = &arguments.census {
        match save_census(path, is_finished, &mut universe, &saver.files) {
            Ok(summary) => census = summary,
            Err(failure) => failures.push(failure),
        }
    }
    let has_failed = failures[failures_in_run..].iter().any(|failure| !failure.is_closed_pipe());
    if has_failed && !saver.has_snapshot && universe.generation() > first {
        outputs::rescue(&mut universe, arguments, &saver);
    }
    let is_complete =
        failures.iter().all(|failure| failure.is_closed_pipe()) && signals::received().is_none();
    failures.extend(saver.close(is_complete).err());

    let stdout_is_lost =
        stats_are_printed && failures.iter().any(|failure| failure.is_closed_pipe());
    if !stdout_is_lost {
        let stability = stability.as_ref().map(Stable::of);
        let report = block_on(universe.report(universe.generation() - first, stepping));
        let printed =
            report.and_then(|report| print(arguments, &Json { report, stability, census }, first));
        failures.extend(printed.err());
    }
    if arguments.profile {
        let timestamps = universe.describe().has_timestamps;
        print_profile(&options.environment.profile, began.elapsed(), timestamps);
    }
    Ok(final_status(failures, &format!("at generation {}", universe.generation())))
}

/// Takes the census and writes it. A signal cancels it, because a census of cells that are still
/// changing can take very long.
fn save_census(
    path: &Path,
    is_finished: bool,
    universe: &mut Universe,
    files: &Files,
) -> Result<Option<CensusSummary>> {
    let progress = Progress::default();
    let census = watch("taking the census", &progress, universe.take_census(&progress));
    if census.is_err() && progress.is_cancelled() {
        note!("note: a signal stops the census, so none is written");
        return Ok(None);
    }
    let mut totals = Totals::default();
    totals.add(census?, None);
    files.save_census(path, &totals.csv(false), is_finished)?;
    Ok(Some(totals.summary()))
}
