//! The `verify` command, which compares an engine with the reference.

use std::process::ExitCode;

use pollster::block_on;

use super::{
    cluster::{Adapt, ClusterArguments},
    world::{WorldArguments, engines},
};
use crate::{
    EngineKind, Options, Result, Rule, Size, Universe,
    error::bail,
    progress::Progress,
    units::grouped,
    verify::{ALL_IN_REACH, Mismatch, Verdict, soups, suite},
    world::World,
};

const MISMATCH: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "With no FILE or --soup, runs a suite over every kernel variant and family of rules.\nExits with 3 if the engine differs from the reference."
)]
pub(super) struct Arguments {
    /// How many generations to compare [default: 100; in the suite, 63]
    #[arg(long, value_name = "N", value_parser = super::world::generations::<u64>)]
    generations: Option<u64>,
    #[command(flatten)]
    world: WorldArguments,
    /// The engine to test
    #[arg(long, value_parser = engines(false), default_value = "gpu", help_heading = "Engine")]
    engine: EngineKind,
    /// The CPU engine's threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Engine")]
    threads: Option<usize>,
    #[command(flatten)]
    cluster: ClusterArguments,
}

fn check(world: &World, options: &Options, generations: u64) -> Result<Verdict> {
    let make = async || Universe::new_async(world.size, world.rule, options).await;
    block_on(crate::verify::verify(world, generations, make, &Progress::default()))
}

fn coverage(verdict: &Verdict, world: &World) -> String {
    let size = world.size;
    if verdict.windows.iter().any(|window| window.compared() == size.rect()) {
        return format!("all {} cells", grouped(size.cells()));
    }
    let cells: u64 = verdict.windows.iter().map(|window| window.inner.cells()).sum();
    if verdict.windows.iter().any(|window| window.place == ALL_IN_REACH) {
        return format!("all {} cells that it can reach", grouped(cells));
    }
    let groups = verdict.windows.chunk_by(|a, b| a.place == b.place);
    let places = Vec::from_iter(groups.map(|same| format!("{} ({})", same[0].place, same.len())));
    let whole = world.bounds().filter(|_| size.is_endless()).unwrap_or(size.rect());
    let share = (100.0 * cells as f64 / whole.cells() as f64).min(100.0);
    let (cells, windows, places) = (grouped(cells), verdict.windows.len(), places.join(", "));
    format!("{cells} cells in {windows} windows, a coverage of {share:.4}%: {places}")
}

pub(super) fn verify(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { world, cluster, .. } = arguments;
    // A wrong kernel is to be shown here, and not replaced.
    let options = |adapt: Adapt<'_>| {
        let mut options = world.options(arguments.engine, arguments.threads)?;
        options.environment.trusts_driver = true;
        Ok::<_, crate::Error>(adapt(options))
    };
    if world.has_cells() {
        return cluster.run(|spread| verify_world(arguments, options(spread)?));
    }
    let generations = arguments.generations.unwrap_or(suite::GENERATIONS);
    let alone = |rank, own: Adapt<'_>| {
        if world.has_surface() || world.has_chance() || world.rule()?.is_some() {
            let advice = "add a FILE or --soup 0.5, or leave them out to run the suite";
            bail!(Argument, "chance, --surface, --size and --rule need cells to act on: {advice}");
        }
        let mut suite_run = SuiteRun { generations, prints: rank == 0, outcomes: Vec::new() };
        suite_run.run_suite(&block_on(options(own)?.opened())?)?;
        Ok(suite_run.outcomes.join("\n"))
    };
    cluster.run_after(alone, |spread, reports| {
        let mut suite_run = SuiteRun { generations, prints: true, outcomes: Vec::new() };
        for (rank, report) in reports.iter().enumerate() {
            suite_run.outcomes.extend(report.lines().map(str::to_owned));
            if rank > 0 {
                suite_run.print(&format!("rank {rank}"), report.lines());
            }
        }
        if cluster.mpi {
            let rows = 2 * u64::from(cluster.halo()) * reports.len() as u64;
            suite_run.run_group(&suite::across_ranks(rows, &options(spread)?)?)?;
        }
        suite_run.print_verdict()
    })
}

/// Says which engine is tested. A cluster counts only the ranks that get some of the `rows`.
fn print_engine(options: &Options, rows: u32) -> Result<()> {
    let size = if options.engine == EngineKind::HashLife { Size::PLANE } else { Size::of(1, rows) };
    let probe = Universe::new(size, Rule::LIFE, options)?;
    say!("engine: {}", probe.describe().text)?;
    if options.engine == EngineKind::Reference {
        note!("note: this compares the reference with itself");
    }
    Ok(())
}

fn verify_world(arguments: &Arguments, options: Options) -> Result<ExitCode> {
    let world = arguments.world.world(None, arguments.threads)?;
    let options = block_on(options.opened())?;
    let rows = if arguments.cluster.mpi { world.size.height().min(1 << 20) } else { 1 };
    print_engine(&options, rows)?;
    let generations = arguments.generations.unwrap_or(100);
    let verdict = check(&world, &options, generations)?;
    if let Some(mismatch) = verdict.mismatch {
        _ = say!("MISMATCH: {mismatch}");
        return Ok(MISMATCH.into());
    }
    let surface = if world.size.is_torus() { world.size.to_string() } else { world.size.name() };
    let (rule, cells) = (world.rule, coverage(&verdict, &world));
    say!(
        "ok: {rule} on {surface} equals the reference after {generations} generations, in {cells}"
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Runs the cases of the suite, and collects their outcomes.
struct SuiteRun {
    generations: u64,
    prints: bool,
    /// One line for each case: [`OK`], or how it differs.
    outcomes: Vec<String>,
}

const OK: &str = "ok";

impl SuiteRun {
    fn print<'a>(&self, name: &str, mut outcomes: impl Iterator<Item = &'a str>) {
        if self.prints {
            _ = say!("{name:<24} {}", outcomes.find(|&outcome| outcome != OK).unwrap_or(OK));
        }
    }

    fn add(&mut self, name: &str, mismatches: Vec<Option<String>>) {
        let first = self.outcomes.len();
        self.outcomes.extend(mismatches.into_iter().map(|mismatch| match mismatch {
            Some(mismatch) => format!("MISMATCH on {mismatch}"),
            None => OK.to_owned(),
        }));
        self.print(name, self.outcomes[first..].iter().map(String::as_str));
    }

    fn run_group(&mut self, group: &suite::Group) -> Result<()> {
        let mut mismatches = Vec::new();
        for suite::Case { world, options, counts } in &group.cases {
            let mismatch = if *counts {
                let miscount = block_on(world.first_miscount(self.generations, options))?;
                miscount.map(|generation| Mismatch::Counts { generation })
            } else {
                check(world, options, self.generations)?.mismatch
            };
            mismatches.push(mismatch.map(|mismatch| format!("{}: {mismatch}", world.size)));
        }
        self.add(&group.name, mismatches);
        Ok(())
    }

    fn run_suite(&mut self, options: &Options) -> Result<()> {
        if self.prints {
            print_engine(options, 1)?;
        }
        suite::groups(options)?.iter().try_for_each(|group| self.run_group(group))?;
        let mismatches = soups::CASES.into_iter().map(|case| soups::mismatch(case, options));
        self.add("soups", mismatches.collect::<Result<_>>()?);
        Ok(())
    }

    fn print_verdict(&self) -> Result<ExitCode> {
        let (cases, generations) = (self.outcomes.len(), self.generations);
        let failures = self.outcomes.iter().filter(|&outcome| outcome != OK).count();
        if failures > 0 {
            _ = say!("MISMATCH: {failures} of {cases} cases differ from the reference");
            return Ok(MISMATCH.into());
        }
        say!(
            "ok: all {cases} cases equal the reference, cell for cell, after {generations} generations"
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
