//! A recipe for a universe. It can be followed again, on another engine or after a lost device.

use std::num::NonZeroU64;

use crate::{
    Chance, EngineKind, Options, Pattern, Rect, Result, Rule, Size, Soup, Universe,
    error::bail,
    life::SurfaceText,
    progress::Progress,
    rules::RuleText,
    universe::{as_tallied, files::check_can_run, stepping::StepReport},
};

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Empty,
    Soup(Soup),
    /// A soup on the plane or a tube, with the size of its patch.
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

    /// The same, from all that a user can say of the surface. A bare `size` changes the sides of the surface
    /// that the rule or the file names, and on an endless `surface` it is that of a soup's patch.
    pub fn on(
        surface: Option<SurfaceText>,
        start: Start,
        size: Option<Size>,
        text: Option<RuleText>,
    ) -> Result<Self> {
        let (rule, of_rule) = (text.map(|text| text.rule), text.and_then(|text| text.size));
        let pattern = if let Start::Pattern(pattern) = &start { Some(pattern) } else { None };
        let inherited = of_rule.or(pattern.and_then(|it| it.size())).filter(|it| !it.is_endless());
        let (surface, size) = match (surface, size.or(of_rule)) {
            (None, None) => return Self::new(start, None, rule),
            (Some(SurfaceText::Named(surface)), size) => (surface, size),
            (Some(SurfaceText::Sized(own)), _) if own.is_endless() => (own.surface(), size),
            (Some(SurfaceText::Sized(own)), _)
                if size.is_some_and(|it| it.rect() != own.rect()) =>
            {
                bail!(
                    Argument,
                    "the surface {} has its size already: give no other",
                    own.as_golly_writes_it()
                )
            }
            (None, Some(sides)) if sides.is_torus() => {
                (inherited.unwrap_or(sides).surface(), Some(sides))
            }
            (Some(SurfaceText::Sized(own)), _) | (None, Some(own)) => (own.surface(), Some(own)),
        };
        let size = size.filter(|size| !size.is_endless());
        let endless = Size::PLANE.on(surface).ok().filter(Size::is_endless);
        let Some(whole) = endless else {
            let sides = size.or(pattern.map(|it| it.default_torus())).unwrap_or_default();
            return Self::new(start, Some(sides.on(surface)?), rule);
        };
        match start {
            Start::Soup(soup) => {
                let (sides, room) = (size.unwrap_or_default().rect(), whole.grid_reach());
                let patch =
                    Size::from_sides(sides.width.min(room.width), sides.height.min(room.height))?;
                Self::new(Start::Patch(soup, patch), Some(whole), rule)
            }
            _ if size.is_some() => {
                bail!(
                    Argument,
                    "{} has no size: give one, or a rule with :T, only for a soup's patch",
                    whole.name()
                )
            }
            start => Self::new(start, Some(whole), rule),
        }
    }

    /// The same with this `chance` in its rule.
    pub fn with_chance(self, chance: Chance) -> Result<Self> {
        let rule = self.rule.with_chance(chance)?;
        rule.check_runs_on(self.size).map(|()| Self { rule, ..self })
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
            _ if !self.size.is_endless() => self.size.cells(),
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
        match pattern.size().filter(|own| own.surface() != self.size.surface() && !own.is_plane()) {
            Some(own) if own.is_torus() && self.size.is_plane() => {
                warnings.push(format!(
                    "the file is for {}, but nothing wraps on the plane",
                    own.name()
                ));
            }
            Some(own) => warnings.push(format!(
                "the file is for {}, and not for {}",
                own.name(),
                self.size.name()
            )),
            None => {}
        }
        let has_b0 = |rule: Rule| rule.has_live_background(self.size, pattern.generation());
        if has_b0(self.rule) && !pattern.rule().is_some_and(has_b0) {
            warnings.push(format!(
                "on {} the cells start as the file has them, where Golly would swap live and dead \
                 under this B0 rule: name the rule in the file for Golly's result",
                self.size.name()
            ));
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
                if samples.get(index)
                    != Some(&(generation, as_tallied(self.rule, reference.count().await?)))
                {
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
