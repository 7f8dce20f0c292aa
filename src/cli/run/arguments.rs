//! The arguments of `run`.

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
    time::Duration,
};

use super::picture_arguments::PictureArguments;
use crate::{
    Colouring, EngineKind, Result,
    cli::{
        cluster::ClusterArguments,
        stream::{is_stdout, is_stream},
        world::{WorldArguments, engines, generations},
    },
    error::bail,
    format::atomic::place,
    palette::OLD,
    universe::pictures::Medium,
};

const EXAMPLES: &str = "\
Examples:
  teralife run r-pentomino --generations 1103
  teralife run in.mc.gz --generations 0 --output out.rle --output out.png
  teralife run gosper-glider-gun --size 80x50 --generations 120 --zoom 6 --output gun.gif
  teralife run glider --generations 16 --fit --grid --label --palette paper --fps 2 --output slide.gif
  teralife run --size 16384 --soup 0.5 --generations 3000 --image-size 1920x1080 --zoom-out --output soup.mp4
  teralife run acorn --generations 1000000 --census ash.csv
  teralife run --size 4096 --soup 0.375 --until-stable --stats decay.csv --every 100 --census ash.csv
  teralife run --size 100000 --soup 0.5 --to-generation 1000000 --checkpoint soup.tlife

A run with --checkpoint that was stopped or killed carries on when the same command is given again.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("length").args(["generations", "to_generation", "until_stable"]).required(true).multiple(true))]
pub(in crate::cli) struct Arguments {
    /// Advance this many more generations; 0 only converts or counts
    #[arg(long, value_name = "N", value_parser = generations::<u64>)]
    pub generations: Option<u64>,
    /// Advance to this generation
    #[arg(long, value_name = "N", value_parser = generations::<u64>, conflicts_with = "generations")]
    pub to_generation: Option<u64>,
    /// Stop once the population is proved to stay periodic for ever, or at the limit if one is given
    #[arg(long)]
    pub until_stable: bool,
    /// Generations for which its period must have lasted by then [default: four times the longer side]
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>, requires = "until_stable")]
    pub stable_window: Option<NonZeroU64>,
    #[command(flatten)]
    pub world: WorldArguments,
    /// What computes the generations
    #[arg(long, value_parser = engines(false), default_value = "auto", help_heading = "Engine")]
    pub engine: EngineKind,
    /// The CPU engine's threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Engine")]
    pub threads: Option<usize>,
    /// Say where the time went. On a GPU, this slows the run
    #[arg(long, conflicts_with = "mpi", help_heading = "Engine")]
    pub profile: bool,
    #[command(flatten)]
    pub cluster: ClusterArguments,

    /// Save the result: .rle .cells .lif .mc .npy (each also .gz) .tlife .png, a film in .gif .mp4 .webm or f_%04d.png, or - for RLE on stdout. May be repeated
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    pub output: Vec<PathBuf>,
    /// Count the still lifes, oscillators and spaceships in the result, as CSV, or - for stdout
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    pub census: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    #[command(flatten)]
    pub pictures: PictureArguments,

    /// Keep a snapshot (.tlife) as the run goes, at its end, and on Ctrl-C. The same command carries on from it
    #[arg(long, value_name = "FILE", help_heading = "Long runs")]
    pub checkpoint: Option<PathBuf>,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds, requires = "checkpoint", help_heading = "Long runs")]
    pub checkpoint_every: Duration,
    /// Record generation, population and density as CSV, or - for stdout. A resumed run continues the file
    #[arg(long, value_name = "FILE.csv", help_heading = "Long runs")]
    pub stats: Option<PathBuf>,
    /// Record each generation that is a multiple of this
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>, default_value = "1", requires = "stats", help_heading = "Long runs")]
    pub every: NonZeroU64,
    /// Record each row's births and deaths too
    #[arg(long, requires = "stats", help_heading = "Long runs")]
    pub activity: bool,
}

impl Arguments {
    /// The generation at which a run from generation `first` stops, if it has a limit.
    pub fn limit(&self, first: u64) -> Result<Option<u64>> {
        match (self.generations, self.to_generation) {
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

    /// The checkpoint, unless it goes to a stream.
    pub fn checkpoint_file(&self) -> Option<&Path> {
        self.checkpoint.as_deref().filter(|path| !is_stream(path))
    }

    /// The statistics file, unless the rows go to a stream.
    pub fn stats_file(&self) -> Option<&Path> {
        self.stats.as_deref().filter(|path| !is_stream(path))
    }

    /// The names of all that shows the run's last generation.
    pub fn results(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.checkpoint).chain(&self.census)
    }

    /// Whether the rows on stdout are all that the run is for.
    pub fn only_prints_rows(&self) -> bool {
        self.stats.as_deref().is_some_and(is_stdout) && self.results().next().is_none()
    }

    /// Whether `path` is the run's input.
    pub fn starts_from(&self, path: &Path) -> bool {
        self.world.file.as_ref().is_some_and(|input| place::is_same_name(input, path))
    }

    /// Whether a picture depends on generations that a run has passed, when it has so many `left`.
    pub fn needs_earlier_generations(&self, left: u64) -> bool {
        let is_film = |path: &PathBuf| Medium::of_path(path).is_some_and(|it| it != Medium::Png);
        let lacks_ages = self.pictures.colour == Some(Colouring::Age) && left < OLD.into();
        self.pictures.fit || lacks_ages || self.output.iter().any(is_film)
    }

    /// The options that decide what is recorded of each generation, as text for the run's record.
    pub fn recording_options(&self) -> String {
        let stats = if self.stats_file().is_some() { "FILE" } else { "-" };
        let options = [
            self.stats.is_some().then(|| format!("--stats {stats} --every {}", self.every)),
            self.activity.then(|| "--activity".to_owned()),
            self.until_stable.then(|| "--until-stable".to_owned()),
            self.stable_window.map(|window| format!("--stable-window {window}")),
        ];
        Vec::from_iter(options.into_iter().flatten()).join(" ")
    }

    /// Whether the checkpoint of a finished run is the answer to the same command. It is not if the
    /// command picks a new seed, advances its own input, or prints what only stepping can tell.
    pub fn is_repeatable(&self) -> bool {
        let is_in_place = self.checkpoint_file().is_some_and(|path| self.starts_from(path));
        let streams_rows = self.stats.as_deref().is_some_and(is_stream);
        !(self.world.picks_seed() || is_in_place || streams_rows || self.until_stable)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let positive = duration.filter(|duration| !duration.is_zero());
    positive.ok_or("give a number of seconds above 0, such as 600 or 0.5")
}
