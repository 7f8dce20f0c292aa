//! Runs many soups, each until its cells repeat.

mod fates;
mod search;

pub use fates::Fates;

use crate::{
    Census, Options, Result, Rule, Size, Soup, engine::ensemble::SoupSpec, error::bail,
    lab::census::CensusTaker, life::Surface,
};

/// The cycle that a soup ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Cycle {
    /// The first generation whose cells ever recur.
    pub transient: u64,
    /// The least number of generations after which they do. A glider must circle the torus.
    pub period: u64,
    /// The population at generation `transient`.
    pub population: u64,
}

/// What became of one soup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fate {
    /// The soup's seed.
    pub seed: u64,
    /// `None` if no two generations up to the limit have the same cells.
    pub cycle: Option<Cycle>,
    /// The objects at the start of the cycle, if there is one and they were asked for.
    pub census: Option<Census>,
}

/// Soups of one size, rule and density, with successive seeds.
///
/// Their fates are exact, and so the same on every engine.
///
/// ```
/// use teralife::{Options, Rule, Size, Soup, Soups};
///
/// let soups = Soups::new(Size::new(32, 32)?, Rule::LIFE, Soup::new(0.3, 1)?, 100);
/// for fate in soups.run(&Options::new())? {
///     let fate = fate?;
///     if let Some(cycle) = fate.cycle {
///         println!("seed {} settles at generation {}", fate.seed, cycle.transient);
///     }
/// }
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Soups {
    spec: SoupSpec,
    limit: u64,
    takes_census: bool,
}

impl Soups {
    pub(crate) const USUAL_LIMIT: u64 = 100_000;

    /// `count` soups: `first`, and those with the seeds after its own.
    pub fn new(size: Size, rule: Rule, first: Soup, count: u64) -> Self {
        let spec = SoupSpec { size, rule, soup: first, count };
        Self { spec, limit: Self::USUAL_LIMIT, takes_census: false }
    }

    /// Sets the generation by which a soup must have repeated, instead of 100,000. Proving that one
    /// has not takes twice as many.
    #[must_use]
    pub fn limit(self, generations: u64) -> Self {
        Self { limit: generations, ..self }
    }

    /// Whether each fate comes with a [`Census`].
    #[must_use]
    pub fn census(self, takes_census: bool) -> Self {
        Self { takes_census, ..self }
    }

    /// Fails if these soups cannot be run.
    pub(crate) fn check(&self) -> Result<()> {
        let SoupSpec { size, soup, count, rule } = self.spec;
        if !matches!(size.surface(), Surface::Torus | Surface::Bounded) {
            bail!(Argument, "soups run on tori and bounded planes, not on {}", size.name());
        } else if !size.is_torus() && rule.is_emulated() {
            bail!(Argument, "soups do not run between dead edges under a rule with B0");
        } else if soup.seed().checked_add(count.saturating_sub(1)).is_none() {
            bail!(Argument, "{count} seeds from {} on would go beyond 2^64 - 1", soup.seed());
        } else if self.limit == 0 {
            bail!(Argument, "no soup can repeat within 0 generations");
        }
        rule.check_runs_on(size)?;
        rule.check_repeats("cycle for a soup to end in")?;
        if self.takes_census { CensusTaker::check(rule, size) } else { Ok(()) }
    }

    /// Starts them. The work is done as their fates are asked for, in constant memory.
    pub fn run(&self, options: &Options) -> Result<Fates> {
        self.run_after(0, options)
    }

    /// Runs all the soups but the first `skipped`.
    pub(crate) fn run_after(&self, skipped: u64, options: &Options) -> Result<Fates> {
        self.check()?;
        let SoupSpec { soup, count, .. } = self.spec;
        let seeds = (skipped..count).map(move |index| soup.seed() + index);
        self.run_seeds(Box::new(seeds), count - skipped, options)
    }

    /// Runs these `seeds` instead of its own. There are at `most` so many, and no more fates must
    /// be asked for than there are seeds.
    pub(crate) fn run_seeds(
        &self,
        seeds: Box<dyn Iterator<Item = u64> + Send>,
        most: u64,
        options: &Options,
    ) -> Result<Fates> {
        Fates::new(&Self { spec: SoupSpec { count: most, ..self.spec }, ..*self }, seeds, options)
    }
}
