//! The command line: a file for each command. Results go to stdout, and all else to stderr.

/// Prints a line of results. Unlike `println!`, it gives an error when the pipe is closed.
macro_rules! say {
    ($($text:tt)*) => {
        std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("{}\n", format_args!($($text)*))).map_err($crate::Error::from)
    };
}

/// Prints a line to stderr, if anyone is listening.
macro_rules! note {
    ($($text:tt)*) => {
        // One write keeps the line whole where processes share stderr, as ranks do.
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes()))
    };
}

mod appender;
mod bench;
mod census;
mod cluster;
mod csv;
mod files;
mod identify;
mod lists;
mod progress_bar;
mod report;
mod run;
mod search;
mod signals;
mod soups;
mod stream;
mod verify;
mod world;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{EngineKind, Result};

const EXAMPLES: &str = "\
Examples:
  teralife                                    open the window on something worth watching
  teralife acorn                              ... or on a built-in pattern, an apgcode or a file
  teralife --size 50000 --soup 0.4            ... or on a soup of 2.5 billion cells
  teralife run gun.rle --generations 1000 --output later.rle
  teralife run acorn --generations 1000000
  teralife run --size 16384 --soup 0.5 --seed 7 --generations 10000 --json
  teralife soups --size 64 --soup 0.3 --count 10000 --census ash.csv
  teralife search --count 1000000             look for rare objects in soups
  teralife identify find.rle                  say what a pattern is
  teralife verify                             test this machine's GPU driver

Exit status: 0 done, 1 failed, 2 wrong usage, 3 verify found a difference,
128 + N stopped by signal N, as 130 by Ctrl-C and 143 by SIGTERM.";

/// Conway's Game of Life on a huge torus, on the GPU. With no command, opens the window.
#[derive(Parser)]
#[command(name = "teralife", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    world: world::WorldArguments,
    /// What computes the generations in the window
    #[arg(long, value_parser = world::engines(true), default_value = "auto")]
    engine: EngineKind,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a pattern or a soup without a window, and report or save the result
    Run(Box<run::Arguments>),
    /// Run many small soups, each until its cells repeat, and report their lifetimes and their ash
    Soups(Box<soups::Arguments>),
    /// Run apgsearch's soups on the plane, count their objects, and report rare ones
    Search(Box<search::Arguments>),
    /// Say whether a pattern is an oscillator, a spaceship, a gun, a methuselah or the like, and give its apgcode
    Identify(Box<identify::Arguments>),
    /// Check an engine against the plain reference, cell for cell
    Verify(Box<verify::Arguments>),
    /// Measure this machine's engines and kernels, in a few minutes
    Bench(bench::Arguments),
    /// List the GPU adapters
    Adapters,
    /// List the built-in patterns
    Patterns,
    /// List the GPU kernel variants, or print one's WGSL (a diagnostic that may change)
    Kernel(lists::KernelArguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    // Without this folder, as in a container, Mesa's device chooser prints errors that are none.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: the command has only just started, and has no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // All ranks have the same arguments, and rank 0 says what is wrong with them.
        Err(_) if is_later_rank() => return ExitCode::SUCCESS,
        Err(error) => error.exit(),
    };
    let filter = env_logger::Env::default().default_filter_or("off,teralife=warn");
    env_logger::Builder::from_env(filter).format_target(false).init();
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::engine::gpu::wait::panic_is_handled() {
            report_panic(panic);
        }
    }));
    report::status_of(execute(arguments))
}

fn is_later_rank() -> bool {
    let has_mpi = std::env::args_os().any(|argument| argument == "--mpi");
    has_mpi && cluster::launched().is_some_and(|(rank, _)| rank > 0)
}

fn execute(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        Some(Command::Run(arguments)) => return run::run(&arguments),
        Some(Command::Soups(arguments)) => return soups::soups(&arguments),
        Some(Command::Search(arguments)) => return search::search(&arguments),
        Some(Command::Identify(arguments)) => identify::identify(&arguments)?,
        Some(Command::Verify(arguments)) => return verify::verify(&arguments),
        Some(Command::Bench(arguments)) => bench::bench(&arguments)?,
        Some(Command::Adapters) => lists::adapters()?,
        Some(Command::Patterns) => lists::patterns()?,
        Some(Command::Kernel(arguments)) => lists::kernel(&arguments)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "teralife", &mut script);
            say!("{}", String::from_utf8_lossy(&script))?;
        }
        None => window(&arguments.world, arguments.engine)?,
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(feature = "window")]
fn window(arguments: &world::WorldArguments, engine: EngineKind) -> Result<()> {
    let options = arguments.options(engine, None)?;
    if arguments.has_cells() || arguments.has_surface() {
        return crate::platform::open_window(arguments.world(None, None)?, false, options);
    }
    let rule = arguments.rule()?.map(|text| text.rule);
    crate::platform::open_window(crate::app::showcase(rule)?, rule.is_none(), options)
}

#[cfg(not(feature = "window"))]
fn window(_: &world::WorldArguments, _: EngineKind) -> Result<()> {
    crate::error::bail!(
        Argument,
        "this teralife was built without its window: try `teralife run --help`"
    )
}
