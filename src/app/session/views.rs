//! Keeps the population, the map and the minimap up to date, without starving the generations.
//!
//! All the slices of a view's count start before the next generation does. Their answers are then
//! collected while the generations go on, so a late answer costs the engine nothing.

use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use crate::{
    Result, Universe,
    app::{channel::SessionEnd, commands::ViewSettings, status::Status},
    clock::{self, Instant},
    engine::{Flight, Pace, Revision, gpu::Gpu},
    life::Area,
    view::{Counted, Map, Plan, Shaded, Style, Window},
};

const MINIMAP_TEXELS: u32 = 160;
/// A count that has taken this long gives way to an order.
const LONGEST_TURN: Duration = Duration::from_millis(60);
/// The most time between two looks at the views while orders keep coming.
const NEGLECT: Duration = Duration::from_millis(100);
/// How long a view that failed is left alone.
const RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tempo {
    Still,
    Running,
    /// The engine cannot keep up, so any time that a view takes is lost to the generations.
    Racing,
}

/// What making one view has cost the engine, and so how long it should rest.
struct Effort {
    /// While it is being made: when that began, and how long the work ahead of it would take.
    making: Option<(Instant, Duration)>,
    /// How long starting its slices took.
    starting: Duration,
    ended: Instant,
    /// The last two. A wait can only make one too high, as it does the first.
    costs: [Duration; 2],
    failed: Option<Instant>,
}

impl Effort {
    fn new() -> Self {
        let none = Duration::ZERO;
        Self { making: None, starting: none, ended: clock::now(), costs: [none; 2], failed: None }
    }

    fn is_free(&self) -> bool {
        self.making.is_none() && self.failed.is_none_or(|failed| clock::since(failed) > RETRY)
    }

    /// Whether it has rested for `multiple` times its cost, and for at `least` so many milliseconds.
    fn has_rested(&self, multiple: u32, least: u64) -> bool {
        let cost = self.costs[0].min(self.costs[1]);
        clock::since(self.ended) >= (cost * multiple).max(Duration::from_millis(least))
    }

    /// Notes how starting the slices went, which `began` behind a `backlog`.
    fn started(&mut self, began: Instant, backlog: Duration, outcome: &Result<bool>) {
        self.making = matches!(outcome, Ok(true)).then_some((began, backlog));
        self.starting = clock::since(began);
        self.failed = outcome.is_err().then(clock::now);
    }

    fn end(&mut self) {
        if let Some((began, backlog)) = self.making.take() {
            let cost = clock::since(began).saturating_sub(backlog).max(self.starting);
            self.costs = [cost, self.costs[0]];
            self.ended = clock::now();
        }
    }
}

fn flight<T>() -> Flight<T> {
    Flight::new(Pace::new(Duration::from_millis(15)))
}

struct MapView {
    map: Option<Map>,
    flight: Flight<Counted>,
    effort: Effort,
}

impl MapView {
    fn new() -> Self {
        Self { map: None, flight: flight(), effort: Effort::new() }
    }

    /// Starts every slice of a count, unless it `must_yield` first. Returns whether it did.
    async fn start(
        &mut self,
        plan: Plan,
        universe: &mut Universe,
        gpu: Option<&Arc<Gpu>>,
        must_yield: impl Fn() -> bool,
    ) -> Result<bool> {
        self.flight.abandon();
        self.flight.pace.learn_from(&universe.flight.pace);
        let map = match &mut self.map {
            Some(map) => map.restart(plan).map(|()| map)?,
            none => none.insert(Map::new(gpu.filter(|_| universe.gpu_picture().is_some()), plan)?),
        };
        loop {
            self.flight.start(|work| map.count(universe.inner(), work))?;
            if !map.has_rows_left() {
                return Ok(true);
            }
            while let Some(counted) = self.flight.next(true).await {
                map.add(&counted?);
            }
            if must_yield() {
                self.flight.abandon();
                return Ok(false);
            }
        }
    }

    /// Returns whether any slice had finished.
    fn collect(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let mut has_finished = false;
        while let Some(map) = &mut self.map
            && let Poll::Ready(counted) = self.flight.poll_next(context)
        {
            map.add(&counted.inspect_err(|_| self.effort.making = None)?);
            has_finished = true;
        }
        Ok(has_finished)
    }

    /// Ends the count if all of it has come back. Returns the map, if it was still to be coloured.
    async fn finish(&mut self) -> Result<Option<Shaded>> {
        let is_counted = self.effort.making.is_some() && self.flight.is_empty();
        let Some(map) = self.map.as_mut().filter(|_| is_counted) else { return Ok(None) };
        let shaded = if map.is_on_device() { None } else { Some(map.shade().await) };
        self.effort.end();
        shaded.transpose()
    }
}

struct Count {
    flight: Flight<Vec<u64>>,
    effort: Effort,
    /// The cells that are being counted, and their counts so far.
    generation: u64,
    counts: Vec<u64>,
    /// The cells whose counts are at the end of the graph, or on their way there.
    revision: Option<Revision>,
}

impl Count {
    fn add(&mut self, part: Vec<u64>) {
        for (total, count) in self.counts.iter_mut().zip(part) {
            *total += count;
        }
    }

    /// Starts every slice of a count, unless it `must_yield` first. Returns whether it did.
    async fn start(
        &mut self,
        universe: &mut Universe,
        must_yield: impl Fn() -> bool,
    ) -> Result<bool> {
        let whole = universe.size().area();
        self.flight.abandon();
        self.flight.pace.learn_from(&universe.flight.pace);
        self.generation = universe.generation();
        self.counts = vec![0; universe.rule().states() as usize];
        let mut y = 0;
        while let Some(rest) = whole.within_rows(y..whole.height)
            && let Some(slab) = rest.slabs(self.flight.pace.work()).next()
        {
            // Most rows of the plane are empty, and cost nothing.
            let slab = if universe.size().is_plane() { whole } else { slab };
            let work = slab.cells().min(universe.held_cells());
            self.flight.start(|_| Ok((work, universe.inner().count(slab.rows()))))?;
            y = slab.rows().end;
            while y < whole.height
                && let Some(part) = self.flight.next(true).await
            {
                self.add(part?);
            }
            if y < whole.height && must_yield() {
                self.flight.abandon();
                return Ok(false);
            }
        }
        self.revision = Some(universe.inner().revision());
        Ok(true)
    }
}

#[derive(Default)]
pub(super) struct Outcome {
    /// Whether the status has changed.
    pub has_news: bool,
    pub has_started: bool,
}

pub(super) struct Views {
    map: MapView,
    minimap: MapView,
    count: Count,
    looked: Instant,
    /// How many frames had been laid out when the map was last sent.
    frames: u64,
}

/// The window that the map must cover, and the one to count, which leaves room to pan.
fn windows(universe: &mut Universe, settings: &ViewSettings, tempo: Tempo) -> Option<[Window; 2]> {
    let projection = settings.projection.filter(|projection| projection.size == universe.size())?;
    let shows_cells = projection.is_zoomed_in() && !settings.style.ages;
    if shows_cells && universe.gpu_picture().is_some() {
        return None;
    }
    let is_cheap = tempo == Tempo::Still || projection.stride <= 0.5;
    let margins = [0.0, if is_cheap { 0.2 } else { 0.03 }];
    Some(margins.map(|margin| Window::around(&projection, universe.rule(), margin)))
}

fn plan(universe: &mut Universe, window: Window, style: Style) -> Plan {
    let revision = universe.inner().revision();
    Plan { window, style, rule: universe.rule(), revision, generation: universe.generation() }
}

/// Whether `shown` must be made again to show `needed`. Older cells may stay until that `is_due`.
fn is_outdated(shown: Option<&Shaded>, needed: Plan, is_due: bool) -> bool {
    shown.is_none_or(|Shaded { plan, .. }| {
        plan.style != needed.style
            || !plan.window.covers(&needed.window)
            || plan.revision != needed.revision && is_due
    })
}

impl Views {
    pub fn new() -> Self {
        let count = Count {
            flight: flight(),
            effort: Effort::new(),
            generation: 0,
            counts: Vec::new(),
            revision: None,
        };
        Self {
            map: MapView::new(),
            minimap: MapView::new(),
            count,
            looked: clock::now(),
            frames: 0,
        }
    }

    pub fn are_neglected(&self) -> bool {
        clock::since(self.looked) > NEGLECT
    }

    pub fn await_engine(&self) -> bool {
        !(self.map.flight.is_empty()
            && self.minimap.flight.is_empty()
            && self.count.flight.is_empty())
    }

    /// Notes that a pass has counted a `generation`, with the `revision` if that is still the present.
    pub fn sampled(&mut self, generation: u64, revision: Option<Revision>) {
        let count = &mut self.count;
        if count.effort.making.is_none() || generation >= count.generation {
            count.flight.abandon();
            count.effort.making = None;
            count.effort.ended = clock::now();
            count.revision = revision;
        }
    }

    /// Whether the count of the cells of `revision` has arrived.
    pub fn has_counted(&self, revision: Revision) -> bool {
        self.count.revision == Some(revision) && self.count.effort.making.is_none()
    }

    /// Takes what the engine has finished. Returns whether there was anything.
    pub fn collect(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let mut has_finished = self.map.collect(context)? | self.minimap.collect(context)?;
        while let Poll::Ready(part) = self.count.flight.poll_next(context) {
            let part = part.inspect_err(|_| self.count.effort.making = None)?;
            self.count.add(part);
            has_finished = true;
        }
        Ok(has_finished)
    }

    /// Puts finished views in `status`, and starts those that are out of date and due.
    pub async fn refresh(
        &mut self,
        universe: &mut Universe,
        gpu: Option<&Arc<Gpu>>,
        channel: &SessionEnd,
        tempo: Tempo,
        status: &mut Status,
    ) -> Result<Outcome> {
        let began = clock::now();
        let may_yield = status.job.is_none();
        let must_yield = || {
            may_yield
                && clock::since(began) > LONGEST_TURN
                && channel.peek(|tasks, _| !tasks.is_empty())
        };
        let mut outcome = Outcome::default();
        let settings = channel.settings();
        let main = windows(universe, &settings, tempo);
        if main.is_none() {
            self.map = MapView::new();
            outcome.has_news |= status.map.take().is_some();
        }
        let whole = Window::whole(universe.size(), universe.rule(), MINIMAP_TEXELS);
        let whole = settings.minimap.then_some([whole; 2]);
        let (is_map_due, is_minimap_due) = match tempo {
            Tempo::Still => (true, true),
            Tempo::Running => (true, self.minimap.effort.has_rested(8, 100)),
            // A map that no frame would show is not worth its time.
            Tempo::Racing => (
                self.map.effort.has_rested(4, 0) && channel.frames() > self.frames,
                self.minimap.effort.has_rested(40, 100),
            ),
        };
        let shown_before = status.map.as_ref().map(|map| map.plan.revision);
        let plain = Style { ages: false, ..settings.style };
        for (view, shown, windows, style, is_due) in [
            (&mut self.map, &mut status.map, main, settings.style, is_map_due),
            (&mut self.minimap, &mut status.minimap, whole, plain, is_minimap_due),
        ] {
            if let Some(shaded) = view.finish().await? {
                *shown = Some(shaded);
                outcome.has_news = true;
                continue;
            }
            let Some([needed, wanted]) = windows.filter(|_| view.effort.is_free()) else {
                continue;
            };
            if !is_outdated(shown.as_ref(), plan(universe, needed, style), is_due) {
                continue;
            }
            let (began, backlog) = (clock::now(), universe.flight.backlog());
            let mut started =
                view.start(plan(universe, wanted, style), universe, gpu, must_yield).await;
            if let (Ok(true), Some(map)) = (&started, &mut view.map)
                && map.is_on_device()
            {
                started = map.shade().await.map(|shaded| *shown = Some(shaded)).map(|()| true);
                outcome.has_news = true;
            }
            view.effort.started(began, backlog, &started);
            outcome.has_started = true;
            started?;
        }
        if shown_before != status.map.as_ref().map(|map| map.plan.revision) {
            self.frames = channel.frames();
        }

        let count = &mut self.count;
        if count.effort.making.is_some() && count.flight.is_empty() {
            count.effort.end();
            status.add_sample((count.generation, std::mem::take(&mut count.counts)));
            outcome.has_news = true;
        } else if self.is_count_due(universe, tempo) {
            let (began, backlog) = (clock::now(), universe.flight.backlog());
            let started = self.count.start(universe, must_yield).await;
            self.count.effort.started(began, backlog, &started);
            outcome.has_started = true;
            started?;
        }
        self.looked = clock::now();
        Ok(outcome)
    }

    /// As a rule the passes count the population, and no count is needed while running.
    fn is_count_due(&self, universe: &mut Universe, tempo: Tempo) -> bool {
        let effort = &self.count.effort;
        let has_rested = match tempo {
            Tempo::Still => true,
            Tempo::Running if universe.flight.is_empty() => effort.has_rested(1, 0),
            Tempo::Running | Tempo::Racing => effort.has_rested(25, 250),
        };
        has_rested && effort.is_free() && self.count.revision != Some(universe.inner().revision())
    }

    /// Has the population counted again, since the graph has lost its latest count.
    pub fn forget_count(&mut self) {
        self.count.flight.abandon();
        self.count.effort.making = None;
        self.count.revision = None;
    }
}

/// Where a torus's cells are: found roughly on the minimap's grid, and then exactly if that is cheap.
pub(super) async fn occupied(
    universe: &mut Universe,
    gpu: Option<&Arc<Gpu>>,
) -> Result<Option<Area>> {
    let size = universe.size();
    let window = Window::whole(size, universe.rule(), MINIMAP_TEXELS);
    let mut view = MapView::new();
    view.start(plan(universe, window, ViewSettings::default().style), universe, gpu, || false)
        .await?;
    let Some(map) = &mut view.map else { return Ok(None) };
    while let Some(counted) = view.flight.next(false).await {
        map.add(&counted?);
    }
    let Some(area) = map.occupied().await? else { return Ok(None) };
    if area.cells() <= 1 << 24
        && let Some(used) = universe.read(size.rect_of(area)).await?.bounds()
    {
        return Ok(Some(Area { x: area.x + used.x, y: area.y + used.y, ..used }));
    }
    Ok(Some(area))
}
