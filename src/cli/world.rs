//! The arguments that say what to simulate, and on what.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::{
    Chance, EngineKind, Options, Pattern, Result, Rule, Size, Soup,
    error::bail,
    format::{Source, builtin, is_apgcode},
    life::SurfaceText,
    rules::RuleText,
    world::{Start, World},
};

#[derive(clap::Args)]
pub(super) struct RuleArguments {
    /// Such as B3/S23, HighLife, B2-a/S12, 345/2/4, WireWorld or FILE.rule [default: the file's, or Life]
    #[arg(long, help_heading = "World")]
    rule: Option<String>,
    /// Look for rule files in this folder too. May be repeated
    #[arg(long, value_name = "FOLDER", help_heading = "World")]
    rules: Vec<PathBuf>,
}

impl RuleArguments {
    /// The rule, if one is given. From now on, names are looked up in the folders too.
    pub fn read(&self) -> Result<Option<RuleText>> {
        self.rules.iter().try_for_each(Rule::add_folder)?;
        self.rule.as_deref().map(str::parse).transpose()
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("random").args(["soup", "update_probability", "noise"]).multiple(true))]
pub(super) struct WorldArguments {
    /// A pattern file or snapshot (- is stdin), an apgcode, or a name from `teralife patterns`
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// torus, plane, bounded, klein, cross or sphere, or Golly's spelling, such as K100*,80 [default: the file's; else the plane for a pattern, and a torus for a soup or a --size]
    #[arg(long, help_heading = "World")]
    surface: Option<SurfaceText>,
    /// The sides, as WxH or one number; overrides the file's. On the plane, a soup's patch
    #[arg(long, value_name = "WxH", help_heading = "World")]
    size: Option<String>,
    #[command(flatten)]
    rule: RuleArguments,
    /// Start from random cells, with this share alive: 0 to 1
    #[arg(
        long,
        value_name = "DENSITY",
        conflicts_with = "file",
        allow_negative_numbers = true,
        value_parser = density,
        help_heading = "World"
    )]
    soup: Option<f64>,
    /// The seed of the soup and of chance; without it one is picked and printed
    #[arg(long, value_name = "N", requires = "random", help_heading = "World")]
    seed: Option<u64>,
    /// In each generation, a cell takes its next state only with this probability: 0 to 1 [default: the snapshot's, or 1]
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = density, help_heading = "World")]
    update_probability: Option<f64>,
    /// A cell is then flipped with this probability: 0 to 1 [default: the snapshot's, or 0]
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = density, help_heading = "World")]
    noise: Option<f64>,
    /// Use the GPU adapter with this index, PCI address or part of a name; see `teralife adapters`
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    adapter: Option<String>,
    /// Use this GPU kernel variant; `teralife kernel` lists this release's
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    kernel: Option<String>,
    /// Step every cell, even where a torus is empty or has settled. On the plane, every occupied tile
    #[arg(long, help_heading = "Engine")]
    dense: bool,
    /// Pass over so many of the processor's fastest instruction sets, for benchmarks
    #[arg(long, hide = true, default_value_t = 0)]
    skip_instruction_sets: usize,
    /// The most memory for HashLife, such as 500MB or 2GiB [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = memory_size, help_heading = "Engine")]
    memory: Option<u64>,
}

fn memory_size(text: &str) -> Result<u64, &'static str> {
    const LEAST: u64 = 1_000_000;
    let size = parse_size::parse_size(text).ok().filter(|&bytes| bytes >= LEAST);
    size.ok_or("give a size of at least 1MB, such as 500MB or 2GiB")
}

/// Parses `--engine`. The window has no reference engine, and makes its own choice for `auto`.
pub(super) fn engines(is_for_window: bool) -> impl TypedValueParser<Value = EngineKind> {
    let auto = match is_for_window {
        true => {
            "A hardware GPU if the torus fits on one, or else the CPU; on the plane, also HashLife"
        }
        false => "The fastest of a hardware GPU, the CPU and, on the plane, HashLife",
    };
    let mut values = vec![
        PossibleValue::new("auto").help(auto),
        PossibleValue::new("gpu").help("Compute shaders, even on a software adapter"),
        PossibleValue::new("cpu").help("SIMD on all cores"),
        PossibleValue::new("hashlife")
            .help("For regular patterns on the plane, over very many generations"),
    ];
    let reference = PossibleValue::new("reference").help("Plain and slow: the definition of right");
    values.extend((!is_for_window).then_some(reference));
    PossibleValuesParser::new(values).map(|name| EngineKind::named(&name).unwrap_or_default())
}

/// Parses a density. [`Soup::new`] checks that it lies from 0 to 1.
pub(super) fn density(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "give a number from 0 to 1, such as 0.5 for half")
}

/// Parses a number of generations, as a `u64` or a `NonZeroU64`.
pub(super) fn generations<T: TryFrom<u64>>(text: &str) -> Result<T, &'static str> {
    let number: u64 =
        text.parse().map_err(|_| "give a whole number below 2^64 in plain digits, such as 1000")?;
    number.try_into().map_err(|_| "give at least 1")
}

/// Opens FILE. A file that exists comes before a built-in pattern of the same name.
pub(super) fn open(
    file: &Path,
    overriding: Option<Rule>,
    threads: Option<usize>,
) -> Result<Pattern> {
    let name = file.to_string_lossy();
    let mut source = match builtin::find(&name) {
        _ if name == "-" => Source::stream(std::io::stdin().lock(), "stdin")?,
        Some(found) if !file.is_file() => Source::bytes(found.rle(), None),
        None if !file.exists() && is_apgcode(&name) => Source::bytes(name.as_bytes(), None),
        None if !file.exists() && !name.contains(['.', '/', '\\']) => {
            let advice = "see `teralife patterns` and `teralife --help`";
            bail!(Io, "there is no file or built-in pattern called {name:?}: {advice}");
        }
        _ => Source::file(file)?,
    };
    source.threads = threads.unwrap_or(0);
    Pattern::read_now(source, overriding)
}

impl WorldArguments {
    pub fn has_cells(&self) -> bool {
        self.file.is_some() || self.soup.is_some()
    }

    /// Whether the arguments say anything of the surface or its size.
    pub fn has_surface(&self) -> bool {
        self.surface.is_some()
            || self.size.is_some()
            || self.rule().is_ok_and(|text| text.is_some_and(|text| text.size.is_some()))
    }

    pub fn rule(&self) -> Result<Option<RuleText>> {
        self.rule.read()
    }

    pub fn has_chance(&self) -> bool {
        self.update_probability.or(self.noise).is_some()
    }

    /// Whether they ask for a soup or for chance, and leave the seed to teralife.
    pub fn picks_seed(&self) -> bool {
        (self.soup.is_some() || self.has_chance()) && self.seed.is_none()
    }

    /// Reads the file if there is one, and notes whatever was chosen for the user. With no
    /// `--seed`, a soup or a new chance gets the `earlier_seed`, or else a random one.
    pub fn world(&self, earlier_seed: Option<u64>, threads: Option<usize>) -> Result<World> {
        let rule = self.rule()?;
        let size: Option<Size> = self.size.as_deref().map(str::parse).transpose()?;
        let overriding = rule.map(|text| text.rule);
        let seed = self.seed.or(earlier_seed).unwrap_or_else(|| fastrand::u32(..).into());
        let start = match (&self.file, self.soup) {
            (Some(file), _) => Start::Pattern(Box::new(open(file, overriding, threads)?)),
            (None, Some(density)) => Start::Soup(Soup::new(density, seed)?),
            (None, None) => Start::Empty,
        };
        let mut world = World::on(self.surface, start, size, rule)?;
        // A snapshot keeps its chance under another rule, and all of it that is not given anew.
        let of_file =
            world.pattern().and_then(Pattern::rule).filter(|_| world.rule.is_deterministic());
        let old = of_file.unwrap_or(world.rule).chance();
        let keeps_seed = old != Chance::NONE && self.seed.is_none();
        let update = self.update_probability.unwrap_or(old.update_probability());
        let chance = Chance::new(
            update,
            self.noise.unwrap_or(old.noise()),
            if keeps_seed { old.seed() } else { seed },
        )?;
        world = world.with_chance(chance)?;
        let spelt = if let Some(SurfaceText::Sized(own)) = self.surface { Some(own) } else { None };
        let size = size.or(rule.and_then(|text| text.size)).or(spelt).filter(|it| !it.is_endless());
        let uses_seed = self.soup.is_some() || chance != Chance::NONE && !keeps_seed;
        if uses_seed && self.seed.is_none() {
            note!("note: no --seed was given, so the seed is {seed}");
        } else if !uses_seed && self.seed.is_some() {
            note!("note: --seed has no effect without --soup or chance");
        }
        if let (Start::Patch(_, patch), None) = (&world.start, size) {
            note!("note: no size was given, so the soup's patch is {patch}; --size sets another");
        }
        let is_size_from_file = world
            .pattern()
            .and_then(Pattern::size)
            .is_some_and(|it| it.rect() == world.size.rect());
        if size.is_none() && !is_size_from_file && !world.size.is_endless() {
            let (noun, width, height) =
                (world.size.surface().noun(), world.size.width(), world.size.height());
            note!(
                "note: no size was given, so the {noun} is {width}x{height}; --size sets another"
            );
        }
        for warning in world.warnings() {
            note!("note: {warning}");
        }
        Ok(world)
    }

    pub fn options(&self, engine: EngineKind, threads: Option<usize>) -> Result<Options> {
        let options =
            engine_options(engine, self.adapter.as_deref(), self.kernel.as_deref(), threads)?;
        if self.memory.is_some() && !matches!(engine, EngineKind::HashLife | EngineKind::Auto) {
            bail!(Argument, "--memory limits HashLife, so it needs --engine hashlife or auto");
        }
        let mut options = Options { memory: self.memory, ..options }.dense(self.dense);
        options.overrides.cpu.kernel_rank = self.skip_instruction_sets;
        Ok(options)
    }
}

/// Turns the four flags that choose an engine into options.
pub(super) fn engine_options(
    engine: EngineKind,
    adapter: Option<&str>,
    kernel: Option<&str>,
    threads: Option<usize>,
) -> Result<Options> {
    if !matches!(engine, EngineKind::Auto | EngineKind::Gpu) && adapter.or(kernel).is_some() {
        bail!(
            Argument,
            "--adapter and --kernel are for the GPU, and cannot go with --engine {engine}"
        );
    }
    Ok(Options {
        engine,
        adapter: adapter.map(str::to_owned),
        kernel: kernel.map(str::parse).transpose()?,
        threads: threads.unwrap_or(0),
        ..Options::new()
    })
}
