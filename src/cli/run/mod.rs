//! The `run` command, which advances one universe and saves the result.

mod arguments;
mod outputs;
mod pictures;
mod rescue;
mod runner;

use std::{
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use outputs::Outputs;
use pollster::block_on;
use runner::Runner;

use super::{
    census::{CensusSummary, Totals},
    owner::{Layout, Owner},
    progress_bar::watch,
    report::{report_failures, say_json},
    signals,
    stream::{is_dash, is_stdout},
};
use crate::{
    Error, Options, Pattern, Rect, Result, Size, Universe,
    engine::{plan::Forecast, profile::Profile},
    error::bail,
    lab::{census::CensusTaker, stability::Stability},
    progress::Progress,
    units::{grouped, si},
    universe::report::{OnPlane, Report},
    world::{Start, World},
};

#[derive(serde::Serialize)]
struct Json {
    #[serde(flatten)]
    report: Report,
    #[serde(flatten)]
    stability: Option<Stable>,
    #[serde(flatten)]
    census: Option<CensusSummary>,
}

#[derive(serde::Serialize)]
struct Stable {
    stable: bool,
    period: Option<u64>,
    stable_since: Option<u64>,
}

impl Stable {
    fn of(stability: &Stability) -> Self {
        let found = stability.found();
        Self {
            stable: found.is_some(),
            period: found.map(|found| found.period),
            stable_since: found.map(|found| found.since),
        }
    }
}

/// The generation at which to stop, if any.
fn limit(arguments: &Arguments, first: u64) -> Result<Option<u64>> {
    match (arguments.generations, arguments.to_generation) {
        (Some(more), _) if first.checked_add(more).is_none() => {
            bail!(Argument, "generation {first} and {more} more is beyond 2^64 - 1")
        }
        (Some(more), _) => Ok(Some(first + more)),
        (_, Some(last)) if last < first => {
            bail!(Argument, "the file is already at generation {first}, which is past {last}")
        }
        (_, last) => Ok(last),
    }
}

/// The generations that a glider takes to circle the torus, if that is square. On the plane, those
/// in which it crosses the first cells, taken as from 1024 to 65,536 cells wide.
fn lap(world: &World) -> u64 {
    let longer_side = |rect: Rect| rect.width.max(rect.height);
    4 * match world.size {
        Size::PLANE => world.bounds().map_or(0, longer_side).clamp(1024, 65_536),
        torus => longer_side(torus.rect()),
    }
}

fn stable_window(arguments: &Arguments, world: &World) -> u64 {
    arguments.stable_window.map_or(lap(world), u64::from)
}

/// The run that is expected, if it may last for `most` generations.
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
    let Arguments { output, checkpoint, stats, census, cluster, .. } = arguments;
    let written = output.iter().chain(checkpoint).chain(stats).chain(census);
    let _reserved = if cluster.mpi { Vec::new() } else { super::cluster::reserve(written)? };
    cluster.run(|spread| {
        let options = arguments.world.options(arguments.engine, arguments.threads)?;
        run_with(arguments, spread(options).activity(arguments.activity))
    })
}

fn run_with(arguments: &Arguments, mut options: Options) -> Result<ExitCode> {
    let began = Instant::now();
    options.environment.profile =
        if arguments.profile { Profile::enabled() } else { Profile::default() };
    let names = outputs::checked_names(arguments)?;
    let world = arguments.world.world()?;
    if arguments.census.is_some() {
        CensusTaker::check(world.rule)?;
    }
    let first = world.pattern().map_or(0, Pattern::generation);
    let limit = limit(arguments, first)?;
    let mut outputs = Outputs::new(arguments, &names, &world)?;
    options.forecast = Some(forecast(arguments, &world, limit.map(|limit| limit - first)));
    let mut universe = block_on(world.build(&options, &Progress::default()))?;
    note!("engine: {}", universe.describe().text);
    let mut stability = None;
    if arguments.until_stable {
        let window = stable_window(arguments, &world);
        stability = Some(Stability::new(window, lap(&world), first, universe.population()?));
    }

    // Up to here, a signal finds nothing to save and nothing to clear away.
    signals::catch()?;
    outputs.pictures.start()?;
    let has_density = !world.size.is_plane();
    let layout = Layout { every: arguments.every, has_activity: arguments.activity, has_density };
    let mut owner = Owner::take(&names, layout, &world, &mut universe)?;
    // An open snapshot would keep its room on the disk after it is replaced.
    drop(world);
    if owner.lacks_checkpoint() && limit != Some(first) {
        owner.checkpoint(&mut universe)?;
    }
    let stepping = Duration::ZERO;
    let mut runner = Runner { arguments, universe, outputs, owner, stability, stepping };
    let ended = runner.run(limit);
    let Runner { mut universe, outputs, mut owner, stability, stepping, .. } = runner;

    // Whatever goes wrong, all that can still be saved is. Files come before streams.
    let is_finished = ended.is_ok();
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    let failures_in_run = failures.len();
    failures.extend(owner.finish(&mut universe));
    let stats_are_printed = arguments.stats.as_deref().is_some_and(is_stdout);
    if stats_are_printed {
        failures.extend(owner.flush().err());
    }
    failures.extend(outputs.finish(&mut universe, &mut owner));
    failures.extend(owner.flush().err());
    let census = arguments
        .census
        .as_deref()
        .map(|path| save_census(path, is_finished, &mut universe, &owner));
    let census = census.and_then(|saved| saved.map_err(|failure| failures.push(failure)).ok()?);
    let has_failed = failures[failures_in_run..].iter().any(|failure| !failure.is_closed_pipe());
    if has_failed && !owner.has_snapshot && universe.generation() > first {
        rescue::save_snapshot(&mut universe, &names, owner.provenance(false));
    }
    drop(owner);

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

    if report_failures(failures) {
        return Ok(ExitCode::FAILURE);
    }
    let generation = universe.generation();
    if let Some(signal) = signals::received() {
        note!("stopped by a signal at generation {generation}");
        return Ok((128 + signal).into());
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives nothing after a signal: on cells that are still changing, a census can take very long.
fn save_census(
    path: &Path,
    is_finished: bool,
    universe: &mut Universe,
    owner: &Owner,
) -> Result<Option<CensusSummary>> {
    let progress = Progress::default();
    let census = watch("taking the census", &progress, universe.take_census(&progress));
    if census.is_err() && progress.is_cancelled() {
        note!("note: a signal stops the census, so none is written");
        return Ok(None);
    }
    let mut totals = Totals::default();
    totals.add(census?, None);
    owner.make_way_for_census(path, is_finished)?;
    totals.save(path, false)?;
    Ok(Some(totals.summary()))
}

/// `first` is the generation that the run started from.
fn print(arguments: &Arguments, json: &Json, first: u64) -> Result<()> {
    if arguments.json {
        return say_json(json);
    }
    let report = &json.report;
    let Report { width, height, rule, .. } = report;
    let surface = match &report.plane {
        None => format!("torus       {width}x{height}"),
        Some(OnPlane { x, y, .. }) => format!("plane       {width}x{height} from ({x}, {y})"),
    };
    let mut lines = vec![
        format!("{surface}, rule {rule}"),
        format!("generation  {}", report.generation),
        format!("population  {}", report.population),
        format!("checksum    {}", report.checksum),
    ];
    lines.extend(report.states.iter().map(|counts| format!("states      {:?}, from 0", counts)));
    lines.extend(json.stability.iter().map(
        |stable| match stable.period.zip(stable.stable_since) {
            Some((period, since)) => {
                // A resumed run cannot see the generations before its first.
                let earlier = if since == first && first > 0 { " or earlier" } else { "" };
                let since = grouped(since);
                format!("stable      since generation {since}{earlier}, with period {period}")
            }
            None => "stable      not yet".to_owned(),
        },
    ));
    lines.extend(json.census.map(|census| census.line()));
    let seconds = report.step_seconds;
    if report.generation > first && seconds > 0.0 {
        let generations = si((report.generation - first) as f64 / seconds);
        let rate = match report.cell_updates_per_second {
            Some(updates) => format!("{} cell updates", si(updates)),
            None => format!("{} generations", generations.trim_end()),
        };
        lines.push(format!("speed       {rate}/s, for {seconds:.2} s"));
    }
    let prints_pattern = arguments.output.iter().any(|path| is_dash(path));
    if prints_pattern || arguments.stats.iter().chain(&arguments.census).any(|path| is_stdout(path))
    {
        note!("{}", lines.join("\n"));
        return Ok(());
    }
    say!("{}", lines.join("\n"))
}

fn print_profile(profile: &Profile, total: Duration, timestamps: bool) {
    note!("profile, by {}:", if timestamps { "the GPU's timestamps" } else { "the host's clock" });
    let mut phases = profile.totals();
    phases.push(("other", total.saturating_sub(phases.iter().map(|phase| phase.1).sum())));
    for (name, time) in phases {
        note!(
            "  {name:<9} {:>9.3} s {:>5.1}%",
            time.as_secs_f64(),
            100.0 * time.div_duration_f64(total)
        );
    }
}
