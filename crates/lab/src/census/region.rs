//! Cuts a torus into regions whose objects can be counted separately.

use std::{collections::BTreeSet, ops::Range};

use super::{HORIZON, WIDEST};
use teralife_core::{Rect, Size, life::Area};

/// The clusters of a region depend on this many cells on each side of it. A cluster may reach out
/// by `WIDEST`, another may come within two cells of it, and an effect travels one cell a
/// generation.
const MARGIN: u32 = WIDEST + 2 + HORIZON;

/// A part of a torus. It owns each cluster whose first cell lies in it.
#[derive(Clone, Copy, Debug)]
pub struct CensusRegion {
    torus: Size,
    /// The region with its margins, in Golly's coordinates. It has none along an axis on which it
    /// goes all the way round.
    pub surroundings: Rect,
    /// The region itself, counted from the top-left cell of its surroundings.
    pub(super) own: Area,
}

/// The stretch of a region along one axis.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    length: u32,
    margin: u32,
}

fn spans(side: u32, longest: u32) -> impl Iterator<Item = Span> + Clone {
    let is_whole = side <= longest + 2 * MARGIN;
    let (step, margin) = if is_whole { (side, 0) } else { (longest, MARGIN) };
    let span = move |start: u32| Span { start, length: step.min(side - start), margin };
    (0..side).step_by(step as usize).map(span)
}

impl CensusRegion {
    /// The usual side of a region. A web page has only one thread for the census, which must not be
    /// held for long.
    pub const SIDE: u32 = if cfg!(target_arch = "wasm32") { 256 } else { 1024 };

    fn of(torus: Size, across: Span, down: Span) -> Self {
        let corner = torus.rect();
        let start = |span: Span| i64::from(span.start) - i64::from(span.margin);
        let length = |span: Span| u64::from(span.length + 2 * span.margin);
        let (x, y) = (corner.x + start(across), corner.y + start(down));
        let own =
            Area { x: across.margin, y: down.margin, width: across.length, height: down.length };
        Self { torus, surroundings: Rect::new(x, y, length(across), length(down)), own }
    }

    /// The regions of a `torus`, row by row, each about `side` cells square.
    pub fn all(torus: Size, side: u32) -> impl Iterator<Item = Self> {
        let row =
            move |down| spans(torus.width(), side).map(move |across| Self::of(torus, across, down));
        spans(torus.height(), side).flat_map(row)
    }

    /// The regions of the plane that cells within some `rects` can reach.
    pub fn near(rects: &[Rect], side: u32) -> Vec<Self> {
        let mut places = BTreeSet::new();
        for rect in rects.iter().map(|rect| rect.widened(HORIZON)) {
            let reach = |start: i64, end: i64| {
                start.div_euclid(side.into())..=(end - 1).div_euclid(side.into())
            };
            for row in reach(rect.y, rect.end()[1]) {
                places.extend(reach(rect.x, rect.end()[0]).map(|column| (row, column)));
            }
        }
        let own = Area { x: MARGIN, y: MARGIN, width: side, height: side };
        let region = |(row, column): (i64, i64)| {
            let [x, y] = [column, row].map(|index| index * i64::from(side));
            let surroundings = Rect::new(x, y, side.into(), side.into()).widened(MARGIN);
            Self { torus: Size::PLANE, surroundings, own }
        };
        places.into_iter().map(region).collect()
    }

    /// The same with only those of its surroundings that its `live` cells can reach, and where those are.
    pub(super) fn cropped_to(self, live: Area) -> (Self, Area) {
        const REACH: u32 = HORIZON + 2;
        // Surroundings wrap round, so they are cut only along an axis where nothing gets to either end.
        let span = |live: Range<u32>, side: u64| match live.start.checked_sub(REACH) {
            Some(start) if u64::from(live.end + REACH) <= side => (start, live.end + REACH - start),
            _ => (0, side as u32),
        };
        let (x, width) = span(live.columns(), self.surroundings.width);
        let (y, height) = span(live.rows(), self.surroundings.height);
        let kept = Area { x, y, width, height };
        let none = Area { x: 0, y: 0, width: 0, height: 0 };
        let own = self.own.intersection(kept).map_or(none, |own| own.relative_to(kept));
        let surroundings = Rect { width: width.into(), height: height.into(), ..self.surroundings };
        (Self { surroundings: surroundings.moved([x.into(), y.into()]), own, ..self }, kept)
    }

    /// The number of cells in it.
    pub fn cells(&self) -> u64 {
        self.own.cells()
    }

    /// The generations for which it is run. They are fewer on a tiny torus, where a glider's path
    /// would soon close on itself.
    pub(super) fn horizon(&self) -> u32 {
        HORIZON.min(self.torus.width()).min(self.torus.height())
    }

    /// Where on the torus a `part` of a `cluster` is. The cluster is placed within the surroundings.
    pub(super) fn place(&self, cluster: Rect, part: Rect) -> Rect {
        let corner = self.surroundings;
        let [x, y] =
            self.torus.wrap([corner.x + cluster.x + part.x, corner.y + cluster.y + part.y]);
        Rect { x, y, ..part }
    }
}
