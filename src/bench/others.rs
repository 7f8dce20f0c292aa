//! The rows for the engines that step no one torus: the plane, HashLife, many small tori, batches and the search.

use super::{
    Bench, UPDATES, advanced, same,
    timing::{measure, measure_in_turn, time},
};
use crate::{
    Boards, EngineKind, Options, Pattern, Result, Rule, Search, Size, Soup, Soups, Symmetry,
    world::{Start, World},
};

impl Bench<'_> {
    /// Adds the rows for many small worlds, on the engine of `options`.
    pub(super) async fn small_worlds(&mut self, engine: &str, options: &Options) -> Result<()> {
        let group = format!("{engine} small worlds");
        let ceiling = self.ceiling(self.size, Rule::LIFE, options).await?;
        let size = Size::of(64, 64);
        let soups = async |_, rounds: u64| {
            let mut updates = 0.0;
            let run = async {
                for fate in
                    Soups::new(size, Rule::LIFE, Soup::new(0.3, 1)?, 64 * rounds).run(options)?
                {
                    updates += fate?.cycle.map_or(0, |cycle| cycle.transient * size.cells()) as f64;
                }
                Ok(())
            };
            let took = time(run).await?;
            Ok((updates, took))
        };
        let rate = measure_in_turn(1, soups).await?[0];
        self.add(&group, "soups of 64x64", UPDATES, rate, Some(ceiling)).await?;

        let (size, count) = (Size::of(32, 32), 4096);
        let boards = Boards::new(size, count, vec![Rule::LIFE])?;
        let cells = Vec::from_iter((0..boards.bytes(1)?).map(|at| u8::from(at * at % 101 < 40)));
        let mut later = cells.clone();
        let evolve = async |rounds: u64| boards.evolve(&mut later, 64 * rounds, options, |_| true);
        let rate = measure(64.0 * cells.len() as f64, evolve).await?;
        self.add(&group, "4096 boards of 32x32", UPDATES, rate, Some(ceiling)).await?;

        let search = Search::new("k_test", Symmetry::default(), Rule::LIFE)?;
        let on_cpu = Options::new().engine(EngineKind::Cpu);
        same(search.run(0..16, options)?, search.run(0..16, &on_cpu)?, "the search")?;
        let (mut searcher, mut numbers) = (search.start(options)?, 0..u64::MAX);
        let some = async |_, rounds: u64| {
            let first = numbers.start;
            let took = time(async {
                (0..rounds).try_for_each(|_| searcher.run_some(&mut numbers).map(drop))
            })
            .await?;
            Ok(((numbers.start - first) as f64, took))
        };
        let rate = measure_in_turn(1, some).await?[0];
        self.add(&group, "search", " soups/s", rate, None).await
    }

    /// Adds the rows for the plane's two engines. They skip nearly all of it, so they have no ceiling.
    pub(super) async fn plane(&mut self) -> Result<()> {
        for (name, generations) in [("rabbits", 1 << 14), ("puffer-train", 1 << 13)] {
            let start = Start::Pattern(Box::new(Pattern::builtin(name)?));
            let (world, mut checksum) = (World::new(start, Some(Size::PLANE), None)?, None);
            for engine in [EngineKind::Cpu, EngineKind::HashLife] {
                let options = Options::new().engine(engine);
                let found = advanced(&world, &options, generations).await?.digest().await?;
                same(found, *checksum.get_or_insert(found), name)?;
                let run = async |rounds| {
                    for _ in 0..rounds {
                        advanced(&world, &options, generations).await?;
                    }
                    Ok(())
                };
                let (group, rate) = (
                    format!("The plane, {name} to generation {generations}"),
                    measure(generations as f64, run).await?,
                );
                self.add(&group, &engine.to_string(), " gens/s", rate, None).await?;
            }
        }
        Ok(())
    }
}
