//! Keeps the views in the status up to date: the map, the lens, the minimap, the population, the bounds of
//! the pattern and the visible cells. Each is made only while the controls want it.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use super::{
    playback::RunState,
    view_schedule::{PopulationScan, Rests, Scanner, Schedule},
};
use crate::{
    Rect, Result, Universe,
    app::{channel::SessionEnd, explanation::VisibleCells, status::Status},
    clock::{self, Instant},
    engine::gpu::Gpu,
    life::Area,
    palette::{PALETTES, Palette},
    universe::{Chart, Sample},
    view::{Colouring, Map, MapSpec, Projection, ShadedMap, Window},
};

const MAP_RESTS: Rests = [(0, 0), (4, 0)];
/// A map of activity takes about as long as so many generations of its cells. Flat out, it rests for
/// this multiple of its cost, so that counting, colouring and drawing it take under a tenth of the time.
const ACTIVITY_GENERATIONS: f64 = 20.0;
const ACTIVITY_REST: u32 = 30;
const MINIMAP_RESTS: Rests = [(8, 100), (40, 100)];
const POPULATION_RESTS: Rests = [(1, 0), (25, 250)];
const SMALL_VIEW_RESTS: Rests = [(1, 0), (10, 15)];
const LENS_RESTS: Rests = [(0, 0), (40, 50)];
const MINIMAP_TEXELS: u32 = 160;
const LARGEST_GLOWING_MINIMAP: u64 = 1 << 32;
/// So many cells beyond the view are read too, so that a little panning needs no new read.
const VISIBLE_MARGIN: u32 = 8;
/// Scans that have taken this long give way to a waiting task.
const LONGEST_TURN: Duration = Duration::from_millis(60);
/// The longest time between two refreshes while tasks keep coming.
const OVERDUE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Activity {
    pub has_changed_status: bool,
    pub has_started_scan: bool,
}

pub(super) struct ViewCache {
    map: Scanner<Map>,
    lens: Scanner<Map>,
    minimap: Scanner<Map>,
    population: Scanner<PopulationScan>,
    bounds: Schedule,
    visible_cells: Schedule,
    refreshed: Instant,
    /// How many frames had been laid out when the map was last sent.
    frames: u64,
}

impl ViewCache {
    pub fn new() -> Self {
        Self {
            map: Scanner::new(MAP_RESTS),
            lens: Scanner::new(LENS_RESTS),
            minimap: Scanner::new(MINIMAP_RESTS),
            population: Scanner::new(POPULATION_RESTS),
            bounds: Schedule::new(SMALL_VIEW_RESTS),
            visible_cells: Schedule::new(SMALL_VIEW_RESTS),
            refreshed: clock::now(),
            frames: 0,
        }
    }

    /// Starts again on another engine. A map lives where the cells do, so the old ones are no use.
    pub fn reset(&mut self, status: &mut Status) {
        *self = Self::new();
        status.map = None;
        status.lens = None;
        status.minimap = None;
    }

    pub fn is_overdue(&self) -> bool {
        clock::since(self.refreshed) > OVERDUE
    }

    pub fn awaits_engine(&self) -> bool {
        let maps = [&self.map, &self.lens, &self.minimap];
        maps.into_iter().any(Scanner::awaits_engine) || self.population.awaits_engine()
    }

    /// Takes what the engine has finished. Returns whether there was anything.
    pub fn collect(&mut self, context: &mut Context<'_>) -> Result<bool> {
        let has_map = self.map.collect(context)?
            | self.lens.collect(context)?
            | self.minimap.collect(context)?;
        Ok(self.population.collect(context)? || has_map)
    }

    /// Takes a count that was made elsewhere, which replaces any scan of an earlier generation.
    pub fn add_sample(&mut self, sample: Sample, universe: &mut Universe, status: &mut Status) {
        let scan = self.population.scan.as_ref().filter(|_| self.population.schedule.is_making());
        if scan.is_none_or(|scan| scan.generation <= sample.0) {
            let is_present = sample.0 == universe.generation();
            self.population.cancel(is_present.then(|| universe.revision()));
            self.population.schedule.end();
        }
        status.add_sample(sample);
    }

    /// Counts the present cells at once, unless their count has arrived.
    pub async fn count_now(&mut self, universe: &mut Universe, status: &mut Status) -> Result<()> {
        let schedule = &self.population.schedule;
        if schedule.is_making() || schedule.revision != Some(universe.revision()) {
            let counts = universe.count().await?;
            self.add_sample((universe.generation(), counts), universe, status);
        }
        Ok(())
    }

    /// Has the population counted again, since the graph has lost its latest count.
    pub fn forget_count(&mut self) {
        self.population.cancel(None);
    }

    /// Puts finished views in `status`, and starts those that are out of date and due.
    pub async fn refresh(
        &mut self,
        universe: &mut Universe,
        gpu: Option<&Arc<Gpu>>,
        channel: &SessionEnd,
        run: RunState,
        status: &mut Status,
    ) -> Result<Activity> {
        let settings = channel.settings();
        let size = universe.size();
        let projection =
            settings.projection_at(universe.generation()).filter(|view| view.size == size);
        let mut activity = Activity::default();
        let changed = &mut activity.has_changed_status;

        if !settings.bounds {
            self.bounds.revision = None;
            *changed |= status.bounds.take().is_some();
        } else if self.bounds.is_due(universe, run) {
            self.bounds.begin(universe);
            status.bounds = self.bounds.end_with(rough_bounds(universe, gpu).await)?;
            *changed = true;
        }

        if let Some(view) = projection.filter(|_| settings.visible_cells) {
            let visible = view.visible();
            let schedule = &mut self.visible_cells;
            let is_covered = status.visible_cells.as_ref().is_some_and(|old| old.covers(visible));
            if schedule.is_due(universe, run) || !is_covered && schedule.can_begin() {
                schedule.begin(universe);
                let cells = VisibleCells::read(universe, visible.widened(VISIBLE_MARGIN)).await;
                status.visible_cells = Some(Arc::new(schedule.end_with(cells)?));
                *changed = true;
            }
        } else {
            *changed |= status.visible_cells.take().is_some();
        }

        let (began, may_yield) = (clock::now(), status.job.is_none());
        let has_task = || channel.peek(|tasks, _| !tasks.is_empty());
        let must_yield = || may_yield && clock::since(began) > LONGEST_TURN && has_task();
        let palette = settings.style.palette;
        let shows_activity =
            settings.style.colouring(universe.rule(), f64::MAX) == Colouring::Activity;
        let main = projection.and_then(|view| {
            let is_cheap = run == RunState::Paused || view.stride <= 0.5;
            // A moving camera gets its next map before it has left the last one.
            let margins = match (settings.is_camera_moving, is_cheap) {
                (true, _) => [0.12, 0.3],
                (false, true) => [0.0, 0.2],
                (false, false) => [0.0, 0.03],
            };
            wanted_map(
                universe,
                &view,
                settings.style.colouring(universe.rule(), view.stride),
                margins,
            )
        });
        let lens = settings.lens.filter(|view| view.size == size);
        let lens = lens.and_then(|view| wanted_map(universe, &view, Colouring::State, [0.0, 0.5]));
        let whole = settings.minimap.then(|| {
            let window = minimap_window(universe);
            // Looking ahead in a huge world would cost too much for so small a picture.
            let glows =
                shows_activity && window.level > 0 && size.cells() <= LARGEST_GLOWING_MINIMAP;
            let colouring = if glows { Colouring::Activity } else { Colouring::State };
            Wanted { chart: Chart::default(), windows: [window; 2], colouring }
        });
        if main.is_none() {
            self.map = Scanner::new(MAP_RESTS);
            *changed |= status.map.take().is_some();
        }
        let held_cells = if size.is_endless() { universe.held_cells() as f64 } else { f64::MAX };
        let can_afford = |Wanted { windows: [window, _], colouring, .. }| {
            let cells = window.all_cells().min(held_cells);
            let expected = universe.pace().dense_time(ACTIVITY_GENERATIONS * cells);
            colouring != Colouring::Activity
                || self.map.schedule.has_rested_for(ACTIVITY_REST, expected)
        };
        // Flat out, a map that no frame would show is not worth its time.
        let would_be_shown = run != RunState::FlatOut
            || channel.frames() > self.frames && main.is_some_and(can_afford);
        let shown_before = status.map.as_ref().map(|map| map.spec.revision);
        for (scanner, shown, wanted, is_wanted) in [
            (&mut self.map, &mut status.map, main, would_be_shown),
            (&mut self.lens, &mut status.lens, lens, true),
            (&mut self.minimap, &mut status.minimap, whole, true),
        ] {
            if let Some(map) = scanner.finished() {
                let shaded = if map.is_on_device() { None } else { Some(map.shade().await) };
                scanner.schedule.end();
                if let Some(shaded) = shaded {
                    *shown = Some(shaded?);
                    *changed = true;
                    continue;
                }
            }
            let Some(Wanted { chart, windows, colouring }) = wanted else { continue };
            let [needed, spec] = windows
                .map(|window| MapSpec { chart, ..map_spec(universe, window, palette, colouring) });
            let is_due = is_wanted && scanner.schedule.has_rested(run);
            if is_outdated(shown.as_ref(), needed, is_due) && scanner.schedule.can_begin() {
                scanner.schedule.begin(universe);
                let mut started = start_map(scanner, spec, universe, gpu, must_yield).await;
                // A device colours the map right after counting it, so there is nothing to wait for.
                if let (Ok(true), Some(map)) = (&started, &mut scanner.scan)
                    && map.is_on_device()
                {
                    started = map.shade().await.map(|shaded| *shown = Some(shaded)).map(|()| true);
                    *changed = true;
                }
                scanner.schedule.note_start(started)?;
                activity.has_started_scan = true;
            }
        }
        if shown_before != status.map.as_ref().map(|map| map.spec.revision) {
            self.frames = channel.frames();
        }

        // Slices in flight usually bring counts of their own, so a scan is then seldom needed.
        let is_stepping = run == RunState::Running && !universe.is_idle();
        let run = if is_stepping { RunState::FlatOut } else { run };
        let population = &mut self.population;
        if let Some(scan) = population.finished() {
            status.add_sample((scan.generation, std::mem::take(&mut scan.counts)));
            population.schedule.end();
            *changed = true;
        } else if population.schedule.is_due(universe, run) {
            population.schedule.begin(universe);
            population.scan = Some(PopulationScan {
                generation: universe.generation(),
                counts: vec![0; universe.rule().states() as usize],
                rows_left: universe.size().area(),
            });
            let started = population.start(universe, must_yield).await;
            population.schedule.note_start(started)?;
            activity.has_started_scan = true;
        }
        self.refreshed = clock::now();
        Ok(activity)
    }
}

/// What a view needs of a map.
#[derive(Clone, Copy)]
struct Wanted {
    chart: Chart,
    /// The window that it must cover, and a larger one to count, which leaves room to pan.
    windows: [Window; 2],
    colouring: Colouring,
}

/// It is `None` if the cells can be drawn straight from the GPU's buffer.
fn wanted_map(
    universe: &mut Universe,
    view: &Projection,
    colouring: Colouring,
    margins: [f64; 2],
) -> Option<Wanted> {
    if view.is_zoomed_in() && colouring == Colouring::State && universe.cell_buffers().is_some() {
        return None;
    }
    let chart = universe.chart_around(view.middle(), view.stride);
    let windows = margins.map(|margin| Window::around(&view.on(chart), universe.rule(), margin));
    Some(Wanted { chart, windows, colouring })
}

fn minimap_window(universe: &Universe) -> Window {
    Window::whole(universe.size(), universe.rule(), MINIMAP_TEXELS)
}

fn map_spec(
    universe: &Universe,
    window: Window,
    palette: Palette,
    colouring: Colouring,
) -> MapSpec {
    let revision = universe.revision();
    MapSpec {
        chart: Chart::default(),
        window,
        palette: palette.for_rule(universe.rule()),
        colouring,
        rule: universe.rule(),
        is_inverted: universe.is_shown_inverted(),
        revision,
        generation: universe.generation(),
    }
}

/// Whether `shown` must be made again to show `needed`. Older cells may stay until that `is_due`.
fn is_outdated(shown: Option<&ShadedMap>, needed: MapSpec, is_due: bool) -> bool {
    shown.is_none_or(|ShadedMap { spec, .. }| {
        let is_stale = spec.revision != needed.revision && is_due;
        let is_alike = (spec.chart, spec.palette, spec.colouring)
            == (needed.chart, needed.palette, needed.colouring);
        is_stale || !is_alike || !spec.window.covers(&needed.window)
    })
}

async fn start_map(
    scanner: &mut Scanner<Map>,
    spec: MapSpec,
    universe: &mut Universe,
    gpu: Option<&Arc<Gpu>>,
    must_yield: impl Fn() -> bool,
) -> Result<bool> {
    match &mut scanner.scan {
        Some(map) => map.restart(spec)?,
        none => *none = Some(Map::new(gpu.filter(|_| universe.cell_buffers().is_some()), spec)?),
    }
    scanner.start(universe, must_yield).await
}

/// The bounds of the cells. On a torus they are found on the minimap's grid, and then made exact
/// only if that is cheap.
pub(super) async fn rough_bounds(
    universe: &mut Universe,
    gpu: Option<&Arc<Gpu>>,
) -> Result<Option<Rect>> {
    let size = universe.size();
    if size.is_endless() {
        return universe.bounds_async().await;
    }
    let spec = map_spec(universe, minimap_window(universe), PALETTES[0], Colouring::State);
    let mut scanner = Scanner::new(MINIMAP_RESTS);
    start_map(&mut scanner, spec, universe, gpu, || false).await?;
    let counted = poll_fn(|context| match scanner.collect(context) {
        Ok(_) if scanner.awaits_engine() => Poll::Pending,
        collected => Poll::Ready(collected),
    });
    counted.await?;
    let Some(map) = &scanner.scan else { return Ok(None) };
    let Some(mut area) = map.occupied().await? else { return Ok(None) };
    if area.cells() <= 1 << 24
        && let Some(used) = universe.read_as_drawn(size.rect_of(area)).await?.bounds()
    {
        area = Area { x: area.x + used.x, y: area.y + used.y, ..used };
    }
    Ok(Some(size.rect_of(area)))
}
