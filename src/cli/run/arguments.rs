//! The arguments of `run`.

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};

use crate::{
    EngineKind, Rect, Result,
    cli::{
        cluster::ClusterArguments,
        stream::{is_stdout, is_stream},
        world::{WorldArguments, engines, generations},
    },
    error::bail,
    format::{
        atomic::place,
        picture::{LARGEST, RATES},
    },
    palette::{PALETTES, Palette},
};

const EXAMPLES: &str = "\
Examples:
  teralife run r-pentomino --generations 1103
  teralife run in.mc.gz --generations 0 --output out.rle --output out.png
  teralife run gosper-glider-gun --size 80x50 --generations 120 --zoom 6 --output gun.gif
  teralife run glider --generations 16 --fit --grid --label --palette paper --fps 2 --output slide.gif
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

    /// Save the result: .rle .cells .lif .mc .npy (each also .gz) .tlife .png .gif, or - for RLE on stdout. May be repeated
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

#[derive(clap::Args)]
pub(in crate::cli) struct PictureArguments {
    /// The longest side of a picture in pixels; more cells are shaded by density [default: 4096, or 512 for a GIF]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=i64::from(LARGEST)), help_heading = "Pictures")]
    pub image_size: Option<u32>,
    /// What a picture shows: its top-left cell and its size [default: the whole torus, or the plane's cells]
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true, help_heading = "Pictures")]
    pub region: Option<Rect>,
    /// Pixels for each cell in a picture, as far as --image-size allows [default: 1, or up to 32 with --fit or --grid]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Pictures")]
    pub zoom: Option<u32>,
    /// Generations between a GIF's frames [default: so that there are at most 200 after the first]
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>, help_heading = "Pictures")]
    pub frame_every: Option<NonZeroU64>,
    /// A GIF's frames a second, from 0.01 to 50 [default: 16.7]
    #[arg(long, value_name = "RATE", value_parser = frame_rate, help_heading = "Pictures")]
    pub fps: Option<f64>,
    /// Crop a picture to all that the run touches
    #[arg(long, conflicts_with = "region", help_heading = "Pictures")]
    pub fit: bool,
    /// Draw lines between the cells
    #[arg(long, help_heading = "Pictures")]
    pub grid: bool,
    /// The colours [default: night]
    #[arg(long, value_name = "NAME", value_parser = palette(), ignore_case = true, help_heading = "Pictures")]
    pub palette: Option<Palette>,
    /// Write the generation beneath the cells
    #[arg(long, help_heading = "Pictures")]
    pub label: bool,
}

pub(super) fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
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

    /// Whether a picture depends on generations before the last.
    pub fn needs_every_frame(&self) -> bool {
        self.pictures.fit || self.output.iter().any(|path| is_gif(path))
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

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| RATES.contains(rate)).ok_or("give a number from 0.01 to 50")
}

fn palette() -> impl TypedValueParser<Value = Palette> {
    let named = |name: String| PALETTES.into_iter().find(|it| it.name.eq_ignore_ascii_case(&name));
    let names = PossibleValuesParser::new(PALETTES.map(|palette| palette.name));
    names.map(move |name| named(name).unwrap_or(PALETTES[0]))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let positive = duration.filter(|duration| !duration.is_zero());
    positive.ok_or("give a number of seconds above 0, such as 600 or 0.5")
}

fn region(text: &str) -> Result<Rect, &'static str> {
    let parse = |number: &str| number.trim().parse::<i32>().ok().map(i64::from);
    let numbers: Option<Vec<i64>> = text.split([',', 'x']).map(parse).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0 && height > 0 => {
            Ok(Rect::new(x, y, width as u64, height as u64))
        }
        _ => Err("write the top-left cell, the width and the height, such as -50,-50,100,100"),
    }
}
