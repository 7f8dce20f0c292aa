//! The arguments of `search`.

use std::{num::NonZeroU64, path::PathBuf};

use crate::{
    EngineKind, Options, Result, Search, Symmetry,
    cli::world::{RuleArguments, engine_options, engines, generations},
    error::bail,
};

const EXAMPLES: &str = "\
Examples:
  teralife search --count 1000000 --census ash.csv
  teralife search --root k_test --count 100000 --symmetry D8_1 --rule HighLife
  teralife search --root k_test --show 7331 | teralife -        (watches one soup)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Arguments {
    /// The text that the soups are made from, as in apgsearch [default: a random one]
    #[arg(long, value_name = "TEXT")]
    pub root: Option<String>,
    /// How many soups
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>, required_unless_present = "show")]
    pub count: Option<NonZeroU64>,
    /// The soups' symmetry, by its name in apgsearch, such as C1, C2_4, D4_+1, D8_1 or 8x32
    #[arg(long, value_name = "NAME", default_value_t)]
    pub symmetry: Symmetry,
    #[command(flatten)]
    rule: RuleArguments,
    /// Print the soup with this number as RLE, and run none
    #[arg(long, value_name = "NUMBER", requires = "root", conflicts_with_all = ["count", "census", "json", "mpi"])]
    pub show: Option<u64>,

    /// What computes the generations; auto takes the CPU
    #[arg(long, value_parser = engines(false), default_value = "auto", hide_possible_values = true, value_name = "auto|cpu|gpu|reference", help_heading = "Engine")]
    pub engine: EngineKind,
    /// Use the GPU adapter with this index, PCI address or part of a name; see `teralife adapters`
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    adapter: Option<String>,
    /// The threads on the CPU [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Engine")]
    threads: Option<usize>,
    /// Share the soups among the ranks that mpirun or srun has started
    #[arg(long, help_heading = "Cluster")]
    pub mpi: bool,

    /// Write each kind of object with its count and its first soups, or - for stdout. The same command continues the file
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    pub census: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

impl Arguments {
    pub(super) fn options(&self) -> Result<Options> {
        engine_options(self.engine, self.adapter.as_deref(), None, self.threads)
    }

    /// The search of a `root` under the rule and the symmetry.
    pub(super) fn search(&self, root: String) -> Result<Search> {
        let text = self.rule.read()?;
        if text.is_some_and(|text| text.size.is_some_and(|size| !size.is_plane())) {
            bail!(
                Argument,
                "a search is on the plane: give the rule without its surface, or use `soups`"
            );
        }
        Search::new(root, self.symmetry, text.map(|text| text.rule).unwrap_or_default())
    }
}
