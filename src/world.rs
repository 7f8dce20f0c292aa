//! A recipe for a universe. It can be followed again, on another engine or after a lost device.

use std::num::NonZeroU64;

use crate::{
    EngineKind, Options, Pattern, Rect, Result, Rule, Size, Soup, Universe,
    error::bail,
    life::Surface,
    progress::Progress,
    universe::{files::check_can_run, stepping::StepReport},
};

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Empty,
    Soup(Soup),
    /// A soup on the plane, with the size of its patch.
    Patch(Soup, Size),
    Pattern(Box<Pattern>),
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub size: Size,
    pub rule: Rule,
    pub start: Start,
}

impl World {
    /// A size or a rule that is given overrides the pattern's. With no size, a pattern is on its
    /// [default surface](Pattern::default_size), and anything else is on a torus.
    pub fn new(start: Start, size: Option<Size>, rule: Option<Rule>) -> Result<Self> {
        let mut world =
            Self { size: size.unwrap_or(Size::DEFAULT), rule: rule.unwrap_or_default(), start };
        if let Start::Pattern(pattern) = &world.start {
            world.rule = rule.or(pattern.rule()).unwrap_or_default();
            world.size = size.unwrap_or_else(|| pattern.default_size(world.rule));
            check_can_run(pattern, world.size, world.rule)?;
        }
        world.rule.check_runs_on(world.size)?;
        Ok(world)
    }

    /// The same on a `surface`, if one is chosen. On the plane, a size is that of a soup's patch.
    pub fn on(
        surface: Option<Surface>,
        start: Start,
        size: Option<Size>,
        rule: Option<Rule>,
    ) -> Result<Self> {
        match (surface, start) {
            (Some(Surface::Plane), Start::Soup(soup)) => {
                let patch = Start::Patch(soup, size.unwrap_or(Size::DEFAULT));
                Self::new(patch, Some(Size::PLANE), rule)
            }
            (Some(Surface::Plane), _) if size.is_some() => {
                bail!(
                    Argument,
                    "the plane has no size: give one, or a rule with :T, only for a soup's patch"
                )
            }
            (Some(Surface::Plane), start) => Self::new(start, Some(Size::PLANE), rule),
            (Some(Surface::Torus), Start::Pattern(pattern)) if size.is_none() => {
                let size = Some(pattern.default_torus());
                Self::new(Start::Pattern(pattern), size, rule)
            }
            (_, start) => Self::new(start, size, rule),
        }
    }

    /// A rectangle that holds the first cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        match &self.start {
            Start::Empty => None,
            Start::Soup(_) => Some(self.size.rect()),
            Start::Patch(_, patch) => Some(patch.rect()),
            Start::Pattern(pattern) => pattern.bounds(),
        }
    }

    /// About how many cells take memory from the start, dead ones included.
    #[cfg(feature = "window")]
    pub fn held_cells(&self) -> u64 {
        match &self.start {
            _ if !self.size.is_plane() => self.size.cells(),
            Start::Pattern(pattern) => match pattern.tree() {
                Some((tree, _)) => 8 * tree.nodes.bytes(),
                None => pattern.population() as u64,
            },
            _ => self.bounds().map_or(0, |patch| patch.cells()),
        }
    }

    pub fn soup(size: Size, rule: Rule, seed: u64) -> Self {
        Self { size, rule, start: Start::Soup(Soup::half_full(seed)) }
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        if let Start::Pattern(pattern) = &self.start { Some(pattern) } else { None }
    }

    /// What the user should know about how the pattern lands on this surface.
    pub fn warnings(&self) -> Vec<String> {
        let Some(pattern) = self.pattern() else { return Vec::new() };
        let mut warnings = pattern.warnings(self.rule);
        if let Some(own) = pattern.size().filter(|own| self.size.is_plane() && !own.is_plane()) {
            warnings.push(format!("the file is for a {own} torus, but nothing wraps on the plane"));
        }
        warnings
    }

    pub async fn build(&self, options: &Options, progress: &Progress) -> Result<Universe> {
        let mut universe = Universe::new_async(self.size, self.rule, options).await?;
        self.fill(&mut universe, progress).await?;
        Ok(universe)
    }

    /// The first generation, if any, at which `options`' engine counts other cells inside its passes
    /// than the reference has.
    pub async fn first_miscount(&self, generations: u64, options: &Options) -> Result<Option<u64>> {
        let progress = Progress::default();
        let mut tested = self.build(options, &progress).await?;
        let mut reference =
            self.build(&Options::new().engine(EngineKind::Reference), &progress).await?;
        let mut left = generations;
        while left > 0 {
            let count = left.min(256);
            let mut samples = Vec::new();
            let keep = |report: StepReport| {
                samples.extend(report.samples);
                Ok(true)
            };
            tested.run_while(count, Some(NonZeroU64::MIN), keep).await?;
            for index in 0..count as usize {
                reference.step_async(1).await?;
                let generation = reference.generation();
                if samples.get(index) != Some(&(generation, reference.count().await?)) {
                    return Ok(Some(generation));
                }
            }
            left -= count;
        }
        Ok(None)
    }

    /// Puts the first cells into an empty universe.
    pub async fn fill(&self, universe: &mut Universe, progress: &Progress) -> Result<()> {
        match &self.start {
            Start::Empty => Ok(()),
            Start::Soup(soup) => universe.fill_slabs(*soup, progress).await,
            Start::Patch(soup, patch) => universe.fill_patch(*patch, *soup),
            Start::Pattern(pattern) => universe.load_into_empty(pattern, progress).await,
        }
    }
}
