//! Carries out the commands that start a new world.

use std::time::Duration;

use super::{editing, history::Change, saved_view, state::Session};
use crate::{
    EngineKind, ErrorKind, Options, Pattern, Rect, Result, Rule, Size, Soup,
    app::{
        commands::Command,
        link::{Link, LinkView},
        scenes::{Scene, fresh_seed, long_line, opening_world},
        status::{CameraTarget, Event, Report},
    },
    clock,
    engine::build::memory_for,
    format::Source,
    memory,
    rules::RuleText,
    units::{bytes, cells},
    world::{Start, World},
};

/// A link asks before it makes a world of more cells than this.
const LARGEST_UNCONFIRMED: u64 = 1 << 28;
/// A torus with no side longer than this opens with all of it in view.
const SMALL_SIDE: u32 = 100;
/// At so many generations a second, a soup burns down within half a minute.
const GOOD_RATE: f64 = 250.0;
/// How long the engine is timed for, at each size.
const TIMING: Duration = Duration::from_millis(500);
/// The engine is timed on sides up to this, which keeps any GPU busy.
const LARGEST_TIMED: u32 = 16_384;

/// The largest side of 2^n or 3 × 2^n cells, from 256 up, that `is_fine`.
fn largest_side(is_fine: impl Fn(Size) -> bool) -> u32 {
    let mut sides = (7..=16).rev().flat_map(|power| [3 << power, 2 << power]);
    sides.find(|&side| is_fine(Size::of(side, side))).unwrap_or(256)
}

pub(super) async fn replace(session: &mut Session, world: World) -> Result<()> {
    replace_with(session, world, &session.options.clone()).await
}

async fn replace_with(session: &mut Session, mut world: World, options: &Options) -> Result<()> {
    let bounds = world.bounds();
    if matches!(world.start, Start::Empty) {
        world.start = blank(world.size, world.rule);
    }
    let universe = world.build(options, &session.progress).await?;
    let target = match bounds {
        _ if opens_whole(session, world.size) => world.size.rect(),
        Some(bounds) => bounds,
        None => blank_view(session, world.size),
    };
    let mut comments = universe.contents().notes.comments.iter();
    let saved = comments.find_map(|comment| saved_view::parse(comment, universe.generation()));
    let warnings = world.warnings();
    world.rule.remember();
    session.history.push(Change::World(world), universe.generation(), false);
    session.replace_universe(universe);
    start_afresh(session);
    session.channel.emit(Event::Opened);
    session.channel.emit(Event::MoveCamera(saved.unwrap_or(CameraTarget::Fit(target))));
    session.channel.emit(Event::Warn(warnings));
    session.publish();
    Ok(())
}

/// Whether a torus is so small that all of it is shown, wherever its cells are.
fn opens_whole(session: &Session, size: Size) -> bool {
    size.width().max(size.height()) <= SMALL_SIDE && !session.is_phone
}

/// A world that shows no cells. Under a rule with B0 and S8, its cells are all alive.
fn blank(size: Size, rule: Rule) -> Start {
    if rule.has_live_background(size, 0) { Start::Soup(Soup::FULL) } else { Start::Empty }
}

/// The part of an empty world to show, which is close enough to draw in.
pub(super) fn blank_view(session: &Session, size: Size) -> Rect {
    let close = if session.is_phone { 20 } else { 64 };
    let room = size.grid_reach();
    Rect::new(0, 0, room.width.min(close), room.height.min(close)).centred()
}

fn start_afresh(session: &mut Session) {
    session.playback.is_running = false;
    session.status.forget_counts();
    session.views.forget_count();
    session.channel.emit(Event::NewWorld);
}

pub(super) async fn open(session: &mut Session, source: Source) -> Result<()> {
    if let Some(rule) = source.as_rule()? {
        return editing::take_rule(session, rule).await;
    }
    let error = match Pattern::read(source.clone(), None, &session.progress).await {
        Ok(pattern) => return replace(session, pattern_world(pattern, None)?).await,
        Err(error) if matches!(error.kind(), ErrorKind::Rule | ErrorKind::Format) => error,
        Err(error) => return Err(error),
    };
    // Another rule may also have the states that the file's own lacks.
    let present = session.universe.rule();
    let most_states = "/2/256".parse()?;
    let pattern = Pattern::read(source.clone(), Some(most_states), &session.progress).await;
    let Ok(pattern) = pattern else { return Err(error) };
    let rule = pattern.rule().unwrap_or(present);
    session.channel.emit(Event::Report(Report::Refusal { source, why: error.to_string(), rule }));
    Ok(())
}

/// Opens a file under its own rule or under another. A refused rule is an error.
pub(super) async fn load(
    session: &mut Session,
    source: Source,
    rule: Option<RuleText>,
) -> Result<()> {
    let pattern = Pattern::read(source, rule.map(|text| text.rule), &session.progress).await?;
    replace(session, pattern_world(pattern, rule)?).await
}

fn pattern_world(pattern: Pattern, text: Option<RuleText>) -> Result<World> {
    World::on(None, Start::Pattern(Box::new(pattern)), None, text)
}

/// Starts an empty world in the same buffers, and leaves the view where it is if one can draw there.
pub(super) fn clear(session: &mut Session) -> Result<()> {
    // The second half of a double click must not be a step for Undo.
    let latest = session.history.present().map(|entry| &entry.change);
    if !matches!(latest, Some(Change::World(World { start: Start::Empty, .. }))) {
        session.universe.fill(Soup::EMPTY)?;
        session.universe.forget_seed();
        let (size, rule) = (session.universe.size(), session.universe.rule());
        if let Start::Soup(soup) = blank(size, rule) {
            session.universe.fill(soup)?;
        }
        session.history.push(
            Change::World(World { size, rule, start: blank(size, rule) }),
            0,
            false,
        );
    }
    start_afresh(session);
    if session.channel.settings().projection.is_some_and(|view| view.stride > 0.5) {
        let blank = blank_view(session, session.universe.size());
        session.channel.emit(Event::MoveCamera(CameraTarget::Fit(blank)));
    }
    Ok(())
}

/// Gives a page a world even if its first link was wrong.
pub(super) async fn ensure_world(session: &mut Session) -> Result<()> {
    if session.history.is_empty() {
        session.progress = Default::default();
        replace(session, opening_world(session.is_phone)?).await?;
    }
    Ok(())
}

/// Opens a link's world and view. Returns that view, unless the user must first confirm.
pub(super) async fn open_link(
    session: &mut Session,
    text: &str,
    confirmed: bool,
) -> Result<Option<LinkView>> {
    let link = Link::parse(text, &session.progress).await?;
    let bits = |world: &World| world.held_cells().saturating_mul(world.rule.bit_planes() as u64);
    match link.world {
        Some(world) if bits(&world) > LARGEST_UNCONFIRMED && !confirmed => {
            let World { size, rule, .. } = world;
            let what = if size.is_endless() {
                format!("{} on {}", cells(world.held_cells()), size.name())
            } else {
                let memory = bytes(memory_for(session.universe.engine(), size, rule));
                format!("{}, which takes {memory} of memory", size.name())
            };
            let question = format!("This link asks for {what}.");
            session.confirm(question, "Open it", Command::Link(text.to_owned()));
            return Ok(None);
        }
        Some(world) => replace(session, world).await?,
        None if session.history.is_empty() => {
            replace(session, opening_world(session.is_phone)?).await?;
            session.channel.emit(Event::Welcome);
        }
        None => {}
    }
    let view = link.view?;
    session.channel.emit(Event::MoveCamera(view.camera));
    session.playback.is_running |= view.autoplay;
    Ok(Some(view))
}

/// Looks at where a link's cells have got to, unless its `camera` names a place.
pub(super) async fn find_cells(session: &mut Session, camera: CameraTarget) -> Result<()> {
    let names_place = !matches!(camera, CameraTarget::At([None, None], _));
    if names_place || opens_whole(session, session.universe.size()) {
        return Ok(());
    }
    let gpu = session.options.environment.gpu.as_ref();
    if let Some(bounds) = super::view_cache::rough_bounds(&mut session.universe, gpu).await? {
        session.channel.emit(Event::MoveCamera(CameraTarget::Fit(bounds)));
        // This keeps the link's zoom, if it has one.
        session.channel.emit(Event::MoveCamera(camera));
    }
    Ok(())
}

pub(super) async fn start_scene(session: &mut Session, scene: Scene) -> Result<()> {
    let size = if session.is_phone { Size::of(96, 144) } else { Size::of(384, 224) };
    let soup = |rule: &str| Ok::<_, crate::Error>(World::soup(size, rule.parse()?, fresh_seed()));
    let wide_soup = |rule: &str, density| {
        let (start, size) = (
            Start::Soup(Soup::new(density, fresh_seed())?),
            Size::of(2 * size.width(), 2 * size.height()),
        );
        World::new(start, Some(size), Some(rule.parse()?))
    };
    match scene {
        Scene::LargestSoup => start_largest_soup(session).await?,
        Scene::Showcase => replace(session, opening_world(session.is_phone)?).await?,
        Scene::Line => replace(session, long_line()?).await?,
        Scene::Colours => replace(session, soup("QuadLife")?).await?,
        Scene::Sparks => replace(session, soup("Brian's Brain")?).await?,
        Scene::Bugs => replace(session, wide_soup("Bosco", 0.5)?).await?,
        Scene::Ripples => replace(session, wide_soup("Ripples", 0.12)?).await?,
    }
    session.channel.emit(Event::Scene(scene));
    session.playback.is_running = true;
    Ok(())
}

/// Measures the cell updates a second on a fresh soup of this `side`.
async fn time_soup(session: &Session, side: u32, options: &Options) -> Result<f64> {
    let world = World::soup(Size::of(side, side), Rule::LIFE, 1);
    let mut universe = world.build(&options.clone().dense(true), &session.progress).await?;
    // The first pass may wait for a shader to compile.
    universe.step_async(16).await?;
    let began = clock::now();
    universe.run_while(1 << 40, None, |_| Ok(clock::since(began) < TIMING)).await?;
    Ok(universe.pace().rate())
}

async fn start_largest_soup(session: &mut Session) -> Result<()> {
    // A soup that does not fit this engine must not fall back to a slower one.
    let has_gpu = session.options.environment.gpu.is_some();
    let engine = if has_gpu { EngineKind::Gpu } else { session.universe.engine() };
    let mut options = session.options.clone();
    options.environment.prefers_gpu = true;
    let room = match &options.environment.gpu {
        _ if session.is_phone => 150_000_000,
        // A card does not tell how much memory it has, but it does refuse what does not fit.
        Some(gpu) if gpu.capabilities.is_discrete => 5_000_000_000,
        _ => (memory::host_budget() / 3).min(5_000_000_000),
    };
    let mut timed = 1024;
    let mut side = loop {
        let rate = time_soup(session, timed, &options).await?;
        let side = largest_side(|size| {
            size.cells() as f64 * GOOD_RATE <= rate && memory_for(engine, size, Rule::LIFE) <= room
        });
        // A small torus says too little about a far larger one.
        if side <= 2 * timed || timed >= LARGEST_TIMED {
            break side;
        }
        timed = side.min(LARGEST_TIMED);
    };
    loop {
        let world = World::soup(Size::of(side, side), Rule::LIFE, fresh_seed());
        match replace_with(session, world, &options).await {
            Err(error) if error.kind() == ErrorKind::Memory && side > 256 => {
                side = largest_side(|size| size.width() < side);
            }
            replaced => return replaced,
        }
    }
}
