//! `verify`.

use std::process::ExitCode;

use pollster::block_on;

use super::{
    cluster::ClusterArguments,
    world::{Engine, WorldArguments},
};
use crate::{
    EngineKind, Options, Result, Rule, Size, Universe,
    error::bail,
    progress::Progress,
    units::grouped,
    verify::{ALL_IN_REACH, Verdict, soups, suite},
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
    #[arg(long, value_enum, default_value = "gpu", help_heading = "Engine")]
    engine: Engine,
    /// The CPU engine's threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Engine")]
    threads: Option<usize>,
    #[command(flatten)]
    cluster: ClusterArguments,
}

fn check(world: &World, options: &Options, generations: u64) -> Result<Verdict> {
    block_on(crate::verify::verify(
        world,
        generations,
        async || Universe::new_async(world.size, world.rule, options).await,
        &Progress::default(),
    ))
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
    let places = verdict
        .windows
        .chunk_by(|a, b| a.place == b.place)
        .map(|same| format!("{} ({})", same[0].place, same.len()));
    let whole = world.bounds().filter(|_| size.is_plane()).unwrap_or(size.rect());
    let (share, places) = (
        (100.0 * cells as f64 / (whole.width * whole.height) as f64).min(100.0),
        places.collect::<Vec<_>>().join(", "),
    );
    format!(
        "{} cells in {} windows, a coverage of {share:.4}%: {places}",
        grouped(cells),
        verdict.windows.len()
    )
}

pub(super) fn verify(arguments: &Arguments) -> Result<ExitCode> {
    arguments.cluster.run(|spread| {
        verify_with(
            arguments,
            spread(arguments.world.options(arguments.engine, arguments.threads)?),
        )
    })
}

fn verify_with(arguments: &Arguments, options: Options) -> Result<ExitCode> {
    if !arguments.world.has_cells()
        && (arguments.world.has_surface() || arguments.world.rule()?.is_some())
    {
        bail!(
            Argument,
            "--surface, --size and --rule need cells to act on: add a FILE or --soup 0.5, or leave them out to run the suite"
        );
    }
    let world = arguments.world.has_cells().then(|| arguments.world.world(false)).transpose()?;
    let options = block_on(options.opened())?;
    // Ranks that get no rows would not be described.
    let rows = world.as_ref().map_or(Size::DEFAULT, |world| world.size).height();
    let probe = Size::of(1, if arguments.cluster.mpi { rows.min(1 << 20) } else { 1 });
    say!("engine: {}", Universe::new(probe, Rule::LIFE, &options)?.inner().describe().text)?;
    if options.engine == EngineKind::Reference {
        note!("note: this compares the reference with itself");
    }

    let Some(world) = world else {
        return run_suite(&options, arguments.generations.unwrap_or(suite::GENERATIONS));
    };
    let generations = arguments.generations.unwrap_or(100);
    let verdict = check(&world, &options, generations)?;
    if let Some(mismatch) = verdict.mismatch {
        _ = say!("MISMATCH: {mismatch}");
        return Ok(MISMATCH.into());
    }
    say!(
        "ok: {} on {} equals the reference after {generations} generations, in {}",
        world.rule,
        if world.size.is_plane() { world.size.name() } else { world.size.to_string() },
        coverage(&verdict, &world)
    )?;
    Ok(ExitCode::SUCCESS)
}

fn run_suite(options: &Options, generations: u64) -> Result<ExitCode> {
    let (mut cases, mut failures) = (0, 0);
    for group in suite::groups(options)? {
        let mut outcome = "ok".to_owned();
        for suite::Case { world, options, counts } in &group.cases {
            cases += 1;
            let mismatch = if *counts {
                block_on(crate::verify::verify_counts(world, generations, options))?
            } else {
                check(world, options, generations)?.mismatch
            };
            if let Some(mismatch) = mismatch {
                (failures, outcome) =
                    (failures + 1, format!("MISMATCH on {}: {mismatch}", world.size));
            }
        }
        _ = say!("{:<24} {outcome}", group.name);
    }
    let mut outcome = "ok".to_owned();
    for case in soups::CASES {
        cases += 1;
        if let Some(mismatch) = soups::mismatch(case, options)? {
            failures += 1;
            outcome = format!("MISMATCH on {mismatch}");
        }
    }
    _ = say!("{:<24} {outcome}", "soups");
    if failures > 0 {
        _ = say!("MISMATCH: {failures} of {cases} cases differ from the reference");
        return Ok(MISMATCH.into());
    }
    say!(
        "ok: all {cases} cases equal the reference, cell for cell, after {generations} generations"
    )?;
    Ok(ExitCode::SUCCESS)
}
