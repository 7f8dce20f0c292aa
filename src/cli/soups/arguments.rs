//! The arguments of `soups`.

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
};

use crate::{
    EngineKind, Options, Result, Rule, Size, Soup, Soups,
    cli::{
        files::record::SoupSettings,
        stream::is_stream,
        world::{RuleArguments, density, engine_options, engines, generations},
    },
    life::SurfaceText,
    world::{Start, World},
};

const EXAMPLES: &str = "\
Examples:
  teralife soups --size 64 --soup 0.3 --count 10000
  teralife soups --size 64 --soup 0.3 --count 1000000 --output rows.csv --census census.csv
  teralife --size 64 --soup 0.3 --seed 77                  (watches one of them)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Arguments {
    /// The sides of each soup, as WxH or one number
    #[arg(long, value_name = "WxH")]
    pub size: String,
    /// torus, or bounded for dead edges [default: torus]
    #[arg(long)]
    surface: Option<SurfaceText>,
    /// The share of cells that start alive: 0 to 1
    #[arg(long, value_name = "DENSITY", allow_negative_numbers = true, value_parser = density)]
    pub soup: f64,
    /// The first soup's seed; the others count up from it
    #[arg(long, value_name = "FIRST", default_value_t = 1)]
    pub seed: u64,
    /// How many soups
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>)]
    pub count: NonZeroU64,
    #[command(flatten)]
    rule: RuleArguments,
    /// A soup whose transient and period add up to more is counted apart
    #[arg(long, value_name = "LIMIT", default_value_t = Soups::USUAL_LIMIT, value_parser = generations::<u64>)]
    pub generations: u64,

    /// What computes the generations
    #[arg(long, value_parser = engines(false), default_value = "auto", help_heading = "Engine")]
    pub engine: EngineKind,
    /// Use the GPU adapter with this index, PCI address or part of a name; see `teralife adapters`
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    pub adapter: Option<String>,
    /// The threads of the CPU engine and of the census [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Engine")]
    pub threads: Option<usize>,
    /// Share the soups among the ranks that mpirun or srun has started
    #[arg(long, help_heading = "Cluster")]
    pub mpi: bool,

    /// Write each soup's seed, transient, period and population, or - for stdout. The same command continues the file
    #[arg(long, short, value_name = "FILE.csv", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Count the objects that the soups end in, with a seed for each kind
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    pub census: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

/// What the arguments ask for, parsed and checked.
pub(super) struct Plan {
    pub size: Size,
    pub rule: Rule,
    pub settings: SoupSettings,
    pub soups: Soups,
    pub options: Options,
}

impl Arguments {
    /// The file of rows, unless they go to a stream.
    pub(super) fn rows_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_stream(path))
    }

    pub(super) fn plan(&self) -> Result<Plan> {
        let (soup, sides) = (Start::Soup(Soup::EMPTY), Some(self.size.parse()?));
        let world = World::on(self.surface, soup, sides, self.rule.read()?)?;
        self.plan_for(world.size, world.rule)
    }

    /// The plan of a rank, which gets these two from the first one, since it may lack the rule's file.
    pub(super) fn plan_for(&self, size: Size, rule: Rule) -> Result<Plan> {
        let options = engine_options(self.engine, self.adapter.as_deref(), None, self.threads)?;
        let first = Soup::new(self.soup, self.seed)?;
        let soups = Soups::new(size, rule, first, self.count.get())
            .limit(self.generations)
            .census(self.census.is_some());
        soups.check()?;
        let settings = SoupSettings {
            size: size.to_string(),
            rule: format!("{rule:?}"),
            density: self.soup.to_string(),
            seed: self.seed,
            limit: self.generations,
        };
        Ok(Plan { size, rule, settings, soups, options })
    }
}
