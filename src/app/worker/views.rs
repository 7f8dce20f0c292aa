//! Keeps the population, the map and the minimap up to date, without starving the generations.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::Worker;
use crate::{
    Result,
    app::board::{Shared, Signal},
    engine::{Flight, Pace, Revision, gpu::Gpu},
    view::{Map, Style, Window},
};

const MINIMAP_TEXELS: u32 = 160;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Map,
    Minimap,
    Census,
}

pub(super) struct Views {
    /// By [`Kind`].
    maps: [Map; 2],
    /// By [`Kind`]: when it was last made, and how long that took.
    made: [(Instant, Duration); 3],
    /// The revision of the torus that was last counted.
    counted: Option<Revision>,
    flight: Flight<()>,
    census: Flight<Vec<u64>>,
}

impl Views {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let pace = Pace::new(Duration::from_millis(15));
        Self {
            maps: [Map::new(gpu), Map::new(gpu)],
            made: [(Instant::now(), Duration::ZERO); 3],
            counted: None,
            flight: Flight::new(pace),
            census: Flight::new(pace),
        }
    }

    /// Notes that a pass has counted the population: that of `revision`, if it is still the present.
    pub fn sampled(&mut self, revision: Option<Revision>) {
        self.counted = revision;
        self.made[Kind::Census as usize].0 = Instant::now();
    }

    /// Whether a view of cells that have changed may be made again. While the generations are
    /// `racing`, it rests for a multiple of the time that it took.
    fn is_due(&self, kind: Kind, running: bool, racing: bool) -> bool {
        let (when, took) = self.made[kind as usize];
        let rest = match (kind, racing) {
            _ if !running => Duration::ZERO,
            (Kind::Map, _) => took * if racing { 2 } else { 0 },
            (Kind::Census, _) => took * if racing { 25 } else { 1 },
            (Kind::Minimap, _) => {
                (took * if racing { 40 } else { 8 }).max(Duration::from_millis(100))
            }
        };
        when.elapsed() >= rest
    }
}

/// Whether a count that `began` then should give way to an order that is waiting.
fn must_yield(board: &Shared, began: Instant) -> bool {
    began.elapsed() > Duration::from_millis(60) && !board.borrow().orders.is_empty()
}

impl Worker {
    /// Makes whichever views are out of date and due. Returns whether there were any, unless the
    /// generations should have the next turn.
    pub(super) async fn refresh_views(&mut self) -> Result<bool> {
        let revision = self.universe.inner().revision();
        let (size, rule) = (self.universe.size(), self.universe.rule());
        let wishes = self.board().wishes;
        let running = wishes.advances();
        let racing = running && self.clock.is_behind;
        let mut busy = false;
        let projection = wishes.projection.filter(|projection| {
            projection.size == size && (wishes.style.ages || !projection.is_zoomed_in())
        });
        if projection.is_none() {
            (self.views.maps[0].shaded, self.board().map) = (None, None);
        }
        // A margin lets a paused view pan without counting again.
        let main = projection.map(|projection| {
            [0.0, if running { 0.03 } else { 0.2 }]
                .map(|margin| Window::around(&projection, rule, margin))
        });
        let whole = wishes.minimap.then(|| [Window::whole(size, rule, MINIMAP_TEXELS); 2]);
        for (kind, windows, style) in [
            (Kind::Map, main, wishes.style),
            (Kind::Census, None, wishes.style),
            (Kind::Minimap, whole, Style { ages: false, ..wishes.style }),
        ] {
            let (began, is_due) = (Instant::now(), self.views.is_due(kind, running, racing));
            if kind == Kind::Census && self.views.counted != Some(revision) && is_due {
                if !self.count(revision).await? {
                    return Ok(true);
                }
            } else if let Some([needed, wanted]) = windows
                && self.views.maps[kind as usize].shaded.as_ref().is_none_or(|old| {
                    old.style != style
                        || !old.window.covers(&needed)
                        || old.revision != revision && is_due
                })
            {
                if !self.count_map(kind, wanted, true).await? {
                    return Ok(true);
                }
                let map = &mut self.views.maps[kind as usize];
                map.shade(style, rule, revision, self.universe.generation())?;
                let mut board = self.board.borrow_mut();
                *(if kind == Kind::Map { &mut board.map } else { &mut board.minimap }) =
                    map.shaded.clone();
            } else {
                continue;
            }
            self.views.made[kind as usize] = (Instant::now(), began.elapsed());
            self.board().stale |= kind == Kind::Map || !racing;
            busy = true;
        }
        Ok(busy && !running)
    }

    /// Counts the population, unless an order cuts that short. Returns whether it finished.
    async fn count(&mut self, revision: Revision) -> Result<bool> {
        let began = Instant::now();
        let (generation, size) = (self.universe.generation(), self.universe.size());
        let (mut counts, mut y) = (vec![0; self.universe.rule().states() as usize], 0);
        while let Some(rest) = size.area().within_rows(y..size.height())
            && let Some(slab) = rest.slabs(self.views.census.pace.work()).next()
        {
            let flight = &mut self.views.census;
            flight.start(|_| Ok((slab.cells(), self.universe.inner().census(slab.rows()))))?;
            while let Some(part) = flight.next(false).await {
                counts.iter_mut().zip(part?).for_each(|(total, count)| *total += count);
            }
            y = slab.rows().end;
            if y < size.height() && must_yield(&self.board, began) {
                return Ok(false);
            }
        }
        self.views.counted = Some(revision);
        self.board().add_sample((generation, counts));
        Ok(true)
    }

    /// Counts a map's cells. If it `yields`, an order that comes meanwhile cuts it short.
    /// Returns whether it finished.
    async fn count_map(&mut self, kind: Kind, window: Window, yields: bool) -> Result<bool> {
        let Some(picture) = self.universe.inner().picture() else { return Ok(false) };
        let (map, began) = (&mut self.views.maps[kind as usize], Instant::now());
        map.start(window)?;
        while let Some(work) = map.count(&picture, self.views.flight.pace.work())? {
            self.views.flight.start(|_| Ok((work, self.gpu.finished())))?;
            self.views.flight.next(false).await.transpose()?;
            if yields && must_yield(&self.board, began) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Has the view fit the cells: found roughly on the minimap's grid, then exactly if that is cheap.
    pub(super) async fn fit(&mut self) -> Result<()> {
        let size = self.universe.size();
        self.count_map(
            Kind::Minimap,
            Window::whole(size, self.universe.rule(), MINIMAP_TEXELS),
            false,
        )
        .await?;
        let mut area =
            self.views.maps[Kind::Minimap as usize].occupied().await?.unwrap_or(size.area());
        if area.cells() <= 1 << 24
            && let Some(used) = self.universe.read(size.rect_of(area)).await?.bounds()
        {
            area = crate::life::Area { x: area.x + used.x, y: area.y + used.y, ..used };
        }
        self.board().signal(Signal::Fit(size.rect_of(area)));
        Ok(())
    }
}
