//! The rows that compare rules, sizes and settings on one engine.

use std::{num::NonZeroU64, time::Duration};

use super::{
    Bench, ROUND, ROWS, UPDATES, advanced, at_most, baseline_rate, same,
    timing::{Rate, measure_in_turn, time},
};
use crate::{
    Chance, EngineKind, Options, Pattern, Result, Rule, Size, Soup, Universe,
    engine::gpu::ShaderId,
    world::{Start, World},
};

/// These cover each family of rules, and each way in which the CPU engine runs one.
const RULES: [&str; 14] = [
    "Life",
    "HighLife",
    "Day & Night",
    "Immigration",
    "Brian's Brain",
    "QuadLife",
    "B3/S2-i34q",
    "B368/S245",
    "B2-a3i/S1c23-a4t",
    "B2-a3i/S1c23-a4t/4",
    "B2/S34H",
    "WireWorld",
    "LifeHistory",
    "JvN29",
];

/// Bosco's rule, and the same shares of wider squares.
const RANGE_RULES: [(&str, &str); 3] = [
    ("radius 5", "Bosco"),
    ("radius 16", "R16,C0,M1,S306..522,B306..405,NM"),
    ("radius 100", "R100,C0,M1,S11352..19365,B11352..15025,NM"),
];

/// Generations after which a soup no longer counts as fresh, since much of it has settled.
const FRESH: u64 = 2048;

const GUN_GENERATIONS: u64 = 2000;

/// One row of a comparison.
struct Entry {
    name: String,
    world: World,
    options: Options,
    /// Whether it counts every generation.
    counts: bool,
    /// Whether its soup is renewed before it settles.
    is_fresh: bool,
}

impl Entry {
    fn new(name: &str, size: Size, rule: Rule, options: &Options) -> Self {
        let (world, options) = (World::soup(size, rule, 1), options.clone());
        Self { name: name.to_owned(), world, options, counts: false, is_fresh: false }
    }

    async fn time(&self, universe: &mut Universe, generations: u64) -> Result<Duration> {
        let every = self.counts.then_some(NonZeroU64::MIN);
        universe.allow_tuning(false);
        let mut took = Duration::ZERO;
        let mut left = generations;
        while left > 0 {
            let count = if self.is_fresh { left.min(FRESH) } else { left };
            if self.is_fresh {
                universe.refill(Soup::half_full(1)).await?;
            }
            took += time(universe.run_while(count, every, |_| Ok(true))).await?;
            left -= count;
        }
        Ok(took)
    }
}

impl Bench<'_> {
    /// Adds all comparisons on tori up to `size`. `options` must be dense, and name a GPU's kernel.
    pub(super) async fn comparisons(
        &mut self,
        engine: &str,
        options: &Options,
        size: Size,
    ) -> Result<()> {
        let named =
            options.kernel.map_or(engine.to_owned(), |kernel| format!("{engine} ({kernel})"));
        self.rules(&named, options, at_most(size, 16_384)).await?;
        self.other_sizes(&named, options, at_most(size, 16_384)).await?;

        let dense = Options { kernel: None, ..options.clone() };
        self.ranges(engine, &dense, at_most(size, 16_384)).await?;
        let mut sizes = [256, 1024, 4096, 16_384].map(|side| at_most(size, side)).to_vec();
        sizes.push(size);
        sizes.dedup();
        for &small in &sizes {
            // Counting is measured where the docs quote it.
            let counts = small == size || small == at_most(size, 4096);
            let entries = self.settings(&dense, small, counts).await?;
            self.compare(&format!("{engine} fresh soup, {small}"), &entries).await?;
        }
        let least = if self.full { 16_384 } else { 64 };
        self.gun(engine, &dense, Size::of(size.width().max(least), size.height().max(least))).await
    }

    /// Adds a group of rows, whose measurements are interleaved.
    async fn compare(&mut self, group: &str, entries: &[Entry]) -> Result<()> {
        let mut universes = Vec::new();
        for entry in entries {
            universes.push(advanced(&entry.world, &entry.options, 0).await?);
        }
        let run = async |index: usize, rounds: u64| {
            self.progress.tick(self.table.rows.len() as u64, ROWS).await?;
            let (entry, generations) = (&entries[index], rounds * ROUND);
            let took = entry.time(&mut universes[index], generations).await?;
            Ok((entry.world.size.cells() as f64 * generations as f64, took))
        };
        let rates = measure_in_turn(entries.len(), run).await?;
        for (entry, rate) in entries.iter().zip(rates) {
            let ceiling = self.ceiling(entry.world.size, entry.world.rule, &entry.options).await?;
            self.add(group, &entry.name, UPDATES, rate, Some(ceiling)).await?;
        }
        Ok(())
    }

    /// Fails unless `options` give the reference's cells under `rule`.
    async fn check(&self, rule: Rule, options: &Options) -> Result<()> {
        self.check_world(&World::soup(Size::of(997, 101), rule, 1), ROUND, options).await
    }

    async fn check_world(&self, world: &World, generations: u64, options: &Options) -> Result<()> {
        let reference = Options::new().engine(EngineKind::Reference);
        let expected = advanced(world, &reference, generations).await?.digest().await?;
        let found = advanced(world, options, generations).await?.digest().await?;
        same(found, expected, &world.rule.to_string())
    }

    async fn rules(&mut self, engine: &str, options: &Options, size: Size) -> Result<()> {
        let mut large = options.clone();
        large.overrides.gpu.halvings = Some(0);
        let mut entries = Vec::new();
        for name in RULES {
            self.check(name.parse()?, &large).await?;
            entries.push(Entry::new(name, size, name.parse()?, options));
        }
        self.compare(&format!("{engine} rules, {size}"), &entries).await
    }

    /// Compares radii, and on a GPU the usual shader too.
    async fn ranges(&mut self, engine: &str, options: &Options, size: Size) -> Result<()> {
        let (group, mut entries) =
            (format!("{engine} Larger than Life and chance, {size}"), Vec::new());
        if let Some(gpu) = options.environment.gpu.clone() {
            let small = at_most(size, if gpu.capabilities.is_software() { 512 } else { 4096 });
            let world = World::soup(small, RANGE_RULES[0].1.parse()?, 1);
            let rate = baseline_rate(&gpu, ShaderId::BaselineRange, &world, options).await?;
            let (name, ceiling) =
                (format!("radius 5, reading each, {small}"), self.limits.copy / 8.0);
            self.add(&group, &name, UPDATES, rate, Some(ceiling)).await?;
        }
        for (name, rule) in RANGE_RULES {
            let rule: Rule = rule.parse()?;
            // The reference takes the square of the radius for each live cell.
            let sample = Size::of(1000 / rule.radius() + 7, 500 / rule.radius());
            let world = World::new(Start::Soup(Soup::new(0.33, 1)?), Some(sample), Some(rule))?;
            self.check_world(&world, 1, options).await?;
            entries.push(Entry::new(name, size, rule, options));
        }
        let asynchronous = Rule::LIFE.with_chance(Chance::new(0.9, 0.0, 1)?)?;
        self.check(asynchronous, options).await?;
        entries.push(Entry::new("Life, update probability 0.9", size, asynchronous, options));
        self.compare(&group, &entries).await
    }

    /// Compares `size` with an odd one, and in a full run, two large ones with each other.
    async fn other_sizes(&mut self, engine: &str, options: &Options, size: Size) -> Result<()> {
        let odd = Size::of(size.width() + 3, size.height().saturating_sub(3).max(1));
        let mut pairs = vec![("odd", [size, odd])];
        if self.full {
            pairs.push(("large", [Size::of(16_384, 16_384), Size::of(51_811, 51_811)]));
        }
        for (kind, sizes) in pairs {
            let entries =
                sizes.map(|size| Entry::new(&size.to_string(), size, Rule::LIFE, options));
            self.compare(&format!("{engine} {kind} sizes"), &entries).await?;
        }
        Ok(())
    }

    /// Makes rows for `--dense` and the default settings, and if `counts`, for each while counting.
    async fn settings(&self, dense: &Options, size: Size, counts: bool) -> Result<Vec<Entry>> {
        let default = dense.clone().dense(false);
        self.check(Rule::LIFE, &default).await?;
        let mut entries = Vec::new();
        for (name, options) in [("dense", dense), ("default", &default)] {
            let entry = |name: &str| Entry {
                is_fresh: true,
                ..Entry::new(name, size, Rule::LIFE, options)
            };
            entries.push(entry(name));
            if counts {
                let sample = World::soup(Size::of(997, 101), Rule::LIFE, 1);
                same(sample.first_miscount(ROUND, options).await?, None, "counting")?;
                entries.push(Entry { counts, ..entry(&format!("{name}, counting")) });
            }
        }
        Ok(entries)
    }

    async fn gun(&mut self, engine: &str, dense: &Options, size: Size) -> Result<()> {
        let gun = Start::Pattern(Box::new(Pattern::builtin("gosper-glider-gun")?));
        let gun = World::new(gun, Some(size), None)?;
        let group = format!("{engine} glider gun, {size}, {GUN_GENERATIONS} generations, once");
        let mut checksum = None;
        for (name, options) in [("dense", dense.clone()), ("default", dense.clone().dense(false))] {
            // The first generations wait for shaders, and come in cautious slices.
            let mut universe = advanced(&gun, &options, 4 * ROUND).await?;
            let took = time(universe.step_async(GUN_GENERATIONS)).await?;
            let rate = size.cells() as f64 * GUN_GENERATIONS as f64 / took.as_secs_f64();
            let found = universe.digest().await?;
            same(found, *checksum.get_or_insert(found), "skipping")?;
            let ceiling = self.ceiling(size, Rule::LIFE, &options).await?;
            self.add(&group, name, UPDATES, Rate::of(vec![rate]), Some(ceiling)).await?;
        }
        Ok(())
    }
}
