//! Carries out the commands that start a new world.

use std::time::Duration;

use super::{Session, history::Change};
use crate::{
    ErrorKind, Options, Pattern, Rect, Result, Rule, Size, Soup,
    app::{
        commands::{Command, DEFAULT_SPEED, FLAT_OUT},
        link::{Link, Playback},
        scenes::{Scene, fresh_seed, showcase, small_showcase},
        status::{CameraTarget, Event, RefusedFile},
    },
    clock,
    engine::options::memory_for,
    format::Source,
    life::RuleText,
    memory,
    units::{bytes, cells, si},
    world::{Start, World},
};

/// A link asks before it makes a torus of more cells.
const LARGEST_UNASKED: u64 = 1 << 28;
/// A torus with no longer side opens with all of it in view.
const SMALL_SIDE: u32 = 100;
/// Generations a second at which a soup runs well.
const LIVELY: f64 = 100.0;
/// How long the engine is timed for, at each size.
const TRIAL: Duration = Duration::from_millis(500);
/// The largest side at which it is timed. That keeps any GPU busy.
const LARGEST_TRIAL: u32 = 16_384;

/// The largest side of 2^n or 3 × 2^n cells, from 256 up, that `is_fine`.
fn largest_side(is_fine: impl Fn(Size) -> bool) -> u32 {
    let mut sides = (7..=16).rev().flat_map(|power| [3 << power, 2 << power]);
    sides.find(|&side| is_fine(Size::of(side, side))).unwrap_or(256)
}

impl Session {
    pub(super) async fn replace(&mut self, world: World) -> Result<()> {
        self.replace_with(world, &self.options.clone()).await
    }

    async fn replace_with(&mut self, world: World, options: &Options) -> Result<()> {
        let universe = world.build(options, &self.progress).await?;
        let is_small = world.size.width().max(world.size.height()) <= SMALL_SIDE && !self.is_phone;
        let target = match world.bounds() {
            _ if is_small => world.size.rect(),
            Some(bounds) => bounds,
            None => self.blank_sight(world.size),
        };
        let warnings = world.warnings();
        self.history.push(Change::World(world), universe.generation(), false);
        self.adopt(universe);
        self.start_afresh();
        self.events.extend([
            Event::Opened,
            Event::MoveCamera(CameraTarget::Fit(target)),
            Event::Warn(warnings),
        ]);
        self.publish();
        Ok(())
    }

    /// With nothing to look at, the view is close enough to draw.
    pub(super) fn blank_sight(&self, size: Size) -> Rect {
        let close = if self.is_phone { 20 } else { 64 };
        Size::of(size.width().min(close), size.height().min(close)).rect()
    }

    fn start_afresh(&mut self) {
        self.status.running = false;
        self.status.forget_counts();
        self.views.forget_count();
        self.events.push(Event::NewWorld);
    }

    pub(super) async fn open(&mut self, source: Source) -> Result<()> {
        let error = match Pattern::read(source.clone(), None, &self.progress).await {
            Ok(pattern) => {
                let world = World::new(Start::Pattern(Box::new(pattern)), None, None)?;
                return self.replace(world).await;
            }
            Err(error) if matches!(error.kind(), ErrorKind::Rule | ErrorKind::Format) => error,
            Err(error) => return Err(error),
        };
        // Another rule may also have the states that the file's own lacks.
        let present = self.universe.rule();
        let most_states = "/2/256".parse()?;
        let Ok(pattern) = Pattern::read(source.clone(), Some(most_states), &self.progress).await
        else {
            return Err(error);
        };
        // If only its surface was refused, it may keep its own rule.
        let rule = pattern.rule().unwrap_or(present);
        self.events.push(Event::Refused(RefusedFile { source, why: error.to_string(), rule }));
        Ok(())
    }

    pub(super) async fn open_under(&mut self, source: Source, text: RuleText) -> Result<()> {
        let pattern = Pattern::read(source, text.overriding(), &self.progress).await?;
        let start = Start::Pattern(Box::new(pattern));
        self.replace(World::new(start, text.torus, Some(text.rule))?).await
    }

    pub(super) async fn load(&mut self, source: Source) -> Result<()> {
        let start = Start::Pattern(Box::new(Pattern::read(source, None, &self.progress).await?));
        self.replace(World::new(start, None, None)?).await
    }

    /// Starts an empty world in the same buffers, and leaves the view where it is.
    pub(super) fn clear(&mut self) -> Result<()> {
        // The second half of a double click must not be a step for Undo.
        let latest = self.history.present().map(|entry| &entry.change);
        if !matches!(latest, Some(Change::World(World { start: Start::Empty, .. }))) {
            self.universe.fill(Soup::EMPTY)?;
            self.universe.contents.seed = None;
            let (size, rule) = (self.universe.size(), self.universe.rule());
            self.history.push(Change::World(World { size, rule, start: Start::Empty }), 0, false);
        }
        self.start_afresh();
        Ok(())
    }

    fn showcase(&self) -> Result<World> {
        if self.is_phone { small_showcase() } else { showcase(None) }
    }

    /// Whatever is wrong with a page's first link, the page gets a world.
    pub(super) async fn follow(&mut self, text: &str, confirmed: bool) -> Result<()> {
        let result = self.try_to_follow(text, confirmed).await;
        if self.history.entries.is_empty() {
            self.progress = Default::default();
            self.replace(self.showcase()?).await?;
        }
        result
    }

    async fn try_to_follow(&mut self, text: &str, confirmed: bool) -> Result<()> {
        let link = Link::parse(text, &self.progress).await?;
        match link.world {
            Some(world)
                if world.held_cells().saturating_mul(world.rule.planes() as u64)
                    > LARGEST_UNASKED
                    && !confirmed =>
            {
                let World { size, rule, .. } = world;
                let what = if size.is_plane() {
                    format!("{} on the plane", cells(world.held_cells()))
                } else {
                    let memory = bytes(memory_for(self.universe.engine(), size, rule));
                    format!("a {size} torus, which takes {memory} of memory")
                };
                self.ask(
                    format!("This link asks for {what}."),
                    vec![("Open it".to_owned(), vec![Command::Link(text.to_owned())])],
                );
                return Ok(());
            }
            Some(world) => self.replace(world).await?,
            None if self.history.entries.is_empty() => {
                self.replace(self.showcase()?).await?;
                self.events.push(Event::Welcome);
            }
            None => {}
        }
        let Playback { generation, centre, zoom, autoplay } = link.playback?;
        self.events.push(Event::MoveCamera(CameraTarget::At(centre, zoom)));
        self.status.running |= autoplay;
        let Some(generation) = generation else { return Ok(()) };
        match Box::pin(self.execute_all(vec![Command::GoTo(generation)], confirmed)).await {
            // A visitor who stops the run has not made the link wrong.
            Err(_) if self.progress.is_cancelled() => self.notify("Cancelled"),
            result => _ = result?,
        }
        Ok(())
    }

    pub(super) async fn stage(&mut self, scene: Scene) -> Result<()> {
        let size = if self.is_phone { Size::of(96, 144) } else { Size::of(384, 224) };
        match scene {
            Scene::LargestSoup => self.stage_largest_soup().await?,
            Scene::Showcase => self.replace(self.showcase()?).await?,
            Scene::Colours => {
                self.replace(World::soup(size, "QuadLife".parse()?, fresh_seed())).await?
            }
            Scene::Sparks => {
                self.replace(World::soup(size, "Brian's Brain".parse()?, fresh_seed())).await?
            }
        }
        let speed = if scene == Scene::LargestSoup { FLAT_OUT } else { DEFAULT_SPEED };
        self.events.push(Event::Speed(speed));
        self.status.running = true;
        Ok(())
    }

    /// Cell updates a second, on a fresh soup of this `side`.
    async fn time_soup(&self, side: u32, options: &Options) -> Result<f64> {
        let world = World::soup(Size::of(side, side), Rule::LIFE, 1);
        let mut universe = world.build(&options.clone().dense(true), &self.progress).await?;
        // The first pass may wait for a shader to compile.
        universe.step_async(16).await?;
        let began = clock::now();
        universe.run_while(1 << 40, None, |_| Ok(clock::since(began) < TRIAL)).await?;
        Ok(universe.flight.pace.rate())
    }

    async fn stage_largest_soup(&mut self) -> Result<()> {
        // What does not fit this engine must not fall to a slower one.
        let engine = if self.options.gpu.is_some() {
            crate::EngineKind::Gpu
        } else {
            self.universe.engine()
        };
        let prefers_gpu = !self.options.is_bound_to_gpu();
        let options = Options { engine, prefers_gpu, ..self.options.clone() };
        let room = match &options.gpu {
            _ if self.is_phone => 150_000_000,
            // A card cannot be asked, but it does refuse what does not fit.
            Some(gpu) if gpu.capabilities.is_card => 5_000_000_000,
            _ => (memory::host_budget() / 3).min(5_000_000_000),
        };
        let mut timed = 1024;
        let mut side = loop {
            let rate = self.time_soup(timed, &options).await?;
            let side = largest_side(|size| {
                size.cells() as f64 * LIVELY <= rate && memory_for(engine, size, Rule::LIFE) <= room
            });
            // A small torus says too little about a far larger one.
            if side <= 2 * timed || timed >= LARGEST_TRIAL {
                break side;
            }
            timed = side.min(LARGEST_TRIAL);
        };
        loop {
            let world = World::soup(Size::of(side, side), Rule::LIFE, fresh_seed());
            match self.replace_with(world, &options).await {
                Err(error) if error.kind() == ErrorKind::Memory && side > 256 => {
                    side = largest_side(|size| size.width() < side);
                }
                replaced => break replaced?,
            }
        }
        let cells = si(f64::from(side).powi(2));
        self.notify(format!("This soup has {} cells. Zoom in to see them.", cells.trim_end()));
        Ok(())
    }
}
