//! Chooses the parts of a torus that the reference checks, and works out their first cells.
//!
//! Nothing travels further in a generation than the rule's radius. So a window with a margin of n
//! radii, run by itself, is right inside the margin for n generations.

use crate::{
    Cells, Pattern, Rect, Result,
    error::bail,
    life::{Area, Blend, Random},
    progress::Progress,
    world::{Start, World},
};

/// The reference checks all of a torus up to this many cells.
const WHOLE: u64 = 1 << 25;
const SIDE: u64 = 256;
const MOST_BOUNDARIES: usize = 48;
const SEEDED: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Window {
    /// Why it was chosen.
    pub place: &'static str,
    /// What the reference runs, and the part of that which is compared.
    pub outer: Rect,
    pub inner: Area,
}

impl Window {
    /// The compared part, on the torus.
    pub fn compared(&self) -> Rect {
        let Area { x, y, width, height } = self.inner;
        let (x, y) = (self.outer.x + i64::from(x), self.outer.y + i64::from(y));
        Rect::new(x, y, width.into(), height.into())
    }
}

pub(crate) const ALL_IN_REACH: &str = "all that the pattern can reach";

/// Whether a window of the `world` can be run as a torus of its own. Otherwise the reference runs all of it.
pub(super) fn can_be_cut(World { size, rule, .. }: &World) -> bool {
    rule.is_deterministic() && (size.is_torus() || size.is_plane() && !rule.is_emulated())
}

/// The one window of a world that cannot be cut.
fn uncut(world: &World, generations: u64) -> Result<Window> {
    let (size, margin) = (world.size, generations.min(1 << 20) as u32 * world.rule.radius() + 1);
    let reached = world.bounds().filter(|_| size.is_endless()).map(|bounds| bounds.widened(margin));
    let outer = reached.and_then(|it| it.intersection(size.grid_reach()));
    let outer =
        outer.unwrap_or(if size.is_endless() { Rect::new(0, 0, 1, 1) } else { size.rect() });
    if outer.cells() > 8 * WHOLE {
        let (name, most) = (size.name(), crate::units::cells(8 * WHOLE));
        bail!(
            Argument,
            "the reference must run all of {name}, and takes at most {most}: try a smaller world, or fewer generations"
        );
    }
    let inner = Area { x: 0, y: 0, width: outer.width as u32, height: outer.height as u32 };
    Ok(Window { place: ALL_IN_REACH, outer, inner })
}

/// Some live cells from all over a pattern on the plane, most of which may be empty.
async fn live_cells(world: &World) -> Result<Vec<(i64, i64)>> {
    let Some(pattern) = world.pattern() else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    let note = |(left, top): (u32, u32), block: &Cells| {
        if let Some((x, y, _)) = block.live().next() {
            let cell = world.size.rect_of(Area { x: left + x, y: top + y, width: 1, height: 1 });
            found.push((cell.x, cell.y));
        }
        std::future::ready(Ok(()))
    };
    pattern.stream(world.size, world.rule, &Progress::default(), note).await?;
    let stride = found.len().div_ceil(2 * SEEDED).max(1);
    Ok(found.into_iter().step_by(stride).collect())
}

/// One window too large for the cells to wrap in, or else windows on the edges and the inside of
/// the first cells.
async fn on_plane(world: &World, generations: u64) -> Result<Vec<Window>> {
    if generations > 4096 {
        bail!(
            Argument,
            "the plane is verified for at most 4096 generations: give fewer, or --surface torus"
        );
    }
    let margin = generations as u32 * world.rule.radius();
    let bounds = world.bounds().unwrap_or(Rect::new(0, 0, 1, 1));
    world.size.check_holds(bounds, "pattern")?;
    let whole = bounds.widened(margin + 1);
    if whole.cells() <= WHOLE {
        let inner = Area { x: 0, y: 0, width: whole.width as u32, height: whole.height as u32 };
        return Ok(vec![Window { place: ALL_IN_REACH, outer: whole, inner }]);
    }
    let mut random = Random::new(bounds.cells());
    let mut within = |start: i64, side: u64| start + i64::from(random.below(side as u32));
    let ([left, top], [right, bottom]) = ([bounds.x, bounds.y], bounds.end());
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
    let mut centres = Vec::from(corners.map(|(x, y)| ("the corners", x, y)));
    let seeded = |_| ("seeded places", within(left, bounds.width), within(top, bounds.height));
    centres.extend((0..SEEDED).map(seeded));
    centres.extend(live_cells(world).await?.into_iter().map(|(x, y)| ("live cells", x, y)));
    let window = |(place, x, y)| Window {
        place,
        outer: Rect::new(x, y, 0, 0).widened(SIDE as u32 / 2 + margin),
        inner: Area { x: margin, y: margin, width: SIDE as u32, height: SIDE as u32 },
    };
    Ok(centres.into_iter().map(window).collect())
}

pub(super) async fn choose(
    world: &World,
    boundaries: &[u32],
    generations: u64,
) -> Result<Vec<Window>> {
    let size = world.size;
    if !can_be_cut(world) {
        return Ok(vec![uncut(world, generations)?]);
    } else if size.is_plane() {
        return on_plane(world, generations).await;
    }
    if size.cells() <= WHOLE {
        let (outer, inner) = (size.rect(), size.area());
        return Ok(vec![Window { place: "the whole torus", outer, inner }]);
    }
    let (width, height, mut random) = (size.width(), size.height(), Random::new(size.cells()));
    let mut centres = vec![
        ("the corners", 0, 0),
        ("the side wrap", 0, height / 2),
        ("the top wrap", width / 2, 0),
    ];
    let stride = boundaries.len().div_ceil(MOST_BOUNDARIES).max(1);
    for (index, &row) in boundaries.iter().step_by(stride).enumerate() {
        centres.push(("band boundaries", if index == 0 { 0 } else { random.below(width) }, row));
    }
    if size.cells() > 1 << 32 {
        for cell in [1 << 32, size.cells() / 2 + (1 << 31)] {
            let (x, y) = (cell % u64::from(width), cell / u64::from(width));
            centres.push(("past cell 2^32", x as u32, y as u32));
        }
    }
    if let Some(Rect { x, y, width, height }) = world.pattern().and_then(Pattern::bounds) {
        let mut within = |start: i64, side: u64| start + i64::from(random.below(side as u32));
        let count = (width * height / (SIDE * SIDE)).clamp(1, SEEDED as u64);
        for _ in 0..count {
            let (x, y) = size.locate(within(x, width), within(y, height));
            centres.push(("the pattern", x, y));
        }
    }
    centres
        .extend((0..SEEDED).map(|_| ("seeded places", random.below(width), random.below(height))));

    // Along a side too short for the margins, the window is the whole ring and needs none.
    let margin = generations.saturating_mul(world.rule.radius().into());
    let span = |centre: u32, side: u32| match margin.saturating_mul(2).saturating_add(SIDE) {
        length if length < side.into() => {
            (i64::from(centre) - (length / 2) as i64, length, margin as u32)
        }
        _ => (0, side.into(), 0),
    };
    let window = |(place, x, y)| {
        let ((x, across, left), (y, down, top)) = (span(x, width), span(y, height));
        if across * down > 8 * WHOLE {
            bail!(
                Argument,
                "{generations} generations of a {size} torus are too many for the reference: try 100"
            );
        }
        let (width, height) = (across as u32 - 2 * left, down as u32 - 2 * top);
        let outer = Rect::new(size.rect().x + x, size.rect().y + y, across, down);
        Ok(Window { place, outer, inner: Area { x: left, y: top, width, height } })
    };
    let mut windows = centres.into_iter().map(window).collect::<Result<Vec<_>>>()?;
    windows.dedup_by_key(|window| window.outer);
    Ok(windows)
}

/// The first cells of each window, worked out on the host without any engine.
pub(super) async fn first_cells(world: &World, windows: &[Window]) -> Result<Vec<Cells>> {
    let (size, rule) = (world.size, world.rule);
    let mut all = Vec::new();
    if !can_be_cut(world) {
        return Ok(Vec::new());
    }
    for window in windows {
        let (width, height) = (window.outer.width as u32, window.outer.height as u32);
        all.push((
            Cells::with_bit_planes(width, height, rule.bit_planes())?,
            size.pieces(window.outer)?,
        ));
    }
    let mut draw = |area: Area, block: &Cells| {
        for (cells, pieces) in &mut all {
            for &(piece, (across, down)) in &*pieces {
                if let Some(part) = piece.intersection(area) {
                    let corner = (across + part.x - piece.x, down + part.y - piece.y);
                    cells.paste(corner, block, part.relative_to(area), Blend::Draw);
                }
            }
        }
    };
    match &world.start {
        Start::Empty => {}
        Start::Soup(soup) | Start::Patch(soup, _) => {
            let filled = size.pieces(world.bounds().unwrap_or(size.rect()))?[0].0;
            let pieces = windows.iter().flat_map(|window| size.pieces(window.outer)).flatten();
            for part in pieces.filter_map(|(piece, _)| piece.intersection(filled)) {
                draw(part, &soup.cells(part.relative_to(filled), rule)?);
            }
        }
        Start::Pattern(pattern) => {
            let draw = |(x, y), block: &Cells| {
                draw(Area { x, y, ..block.area() }, block);
                std::future::ready(Ok(()))
            };
            pattern.stream(size, rule, &Progress::default(), draw).await?;
            all.iter_mut()
                .filter(|_| pattern.is_complemented(size))
                .for_each(|(cells, _)| cells.invert());
        }
    }
    Ok(all.into_iter().map(|(cells, _)| cells).collect())
}
