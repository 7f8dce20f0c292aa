//! A torus that stands in for part of the plane, so that an engine for tori can step the plane.
//!
//! Nothing travels further in a generation than the rule's radius. So while a margin of n radii
//! along the edges of the torus is empty, the torus and the plane agree for n generations. The margin
//! is then looked at again. If cells have entered it, the step driver moves them to a larger torus.
//!
//! An edit beyond the torus goes into tiles on the CPU, so that it never waits. Those tiles are not
//! stepped: the step driver moves all the cells to a larger torus first.
//!
//! Larger than Life, chance and tubes are always stepped in this way. Across the tube, the torus is just as wide and has no margin, and it is
//! a bounded plane if the tube does not wrap.

use super::{
    Description, Device, Engine, Grid, Patch, Pending, Request, Resolution, Revision, Slice,
    activity::look_ahead,
    cpu::{PLANE_TILE_ROWS, Sparse, TILE_WIDTH, joined_across, write_soup},
    ready,
};
use crate::{
    Cells, Rect, Result, Rule, Size, Soup,
    error::bail,
    life::{Area, Blend, Surface, WordSum},
};

/// Where a torus lies on the plane. It covers whole tiles, except across a tube.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    area: Area,
    /// The plane, or the tube.
    world: Size,
    /// The width of the margin, in cells.
    margin: u32,
}

impl Placement {
    /// The placements around the areas of all `tiles`: a roomy one that lasts longer, and then a tight one.
    /// Any that would cross the plane's edge is left out.
    pub fn all_around(tiles: &[Area], world: Size, rule: Rule, margin: Option<u32>) -> Vec<Self> {
        /// Looking at the margin waits for the device, so it should not happen more often than this.
        const NARROWEST_MARGIN: u32 = 256;
        let (x, y) = Size::PLANE.locate(0, 0);
        let (x, y) = (x - x % TILE_WIDTH, y - y % PLANE_TILE_ROWS);
        let middle = Area { x, y, width: TILE_WIDTH, height: PLANE_TILE_ROWS };
        let cells = tiles.iter().copied().reduce(Area::union).unwrap_or(middle);
        let usual = (cells.width.min(cells.height) / 64).max(NARROWEST_MARGIN).next_multiple_of(16);
        let margin = margin.unwrap_or(usual).max(2 * rule.radius());
        let place = |is_roomy: bool| {
            let widened = |start: u32, length: u32, tile: u32| {
                let spare = if is_roomy { length / 8 } else { 0 };
                let extra = (2 * margin + spare).next_multiple_of(tile);
                let fits = (start + length).checked_add(extra)? <= Size::MAX_SIDE;
                Some((start.checked_sub(extra).filter(|_| fits)?, length + 2 * extra))
            };
            let (x, width) = widened(cells.x, cells.width, TILE_WIDTH)?;
            let (y, height) = widened(cells.y, cells.height, PLANE_TILE_ROWS)?;
            let strip = world.area_of(world.grid_reach());
            let area = match world.surface() {
                Surface::Tube { axis: 0, .. } => Area { y, height, ..strip },
                Surface::Tube { .. } => Area { x, width, ..strip },
                _ => Area { x, y, width, height },
            };
            Some(Self { area, world, margin })
        };
        [true, false].into_iter().filter_map(place).collect()
    }

    pub fn size(&self) -> Size {
        let torus = Size::of(self.area.width, self.area.height);
        let has_walls = matches!(self.world.surface(), Surface::Tube { wraps: false, .. });
        torus.on(if has_walls { Surface::Bounded } else { Surface::Torus }).unwrap_or(torus)
    }

    /// What the torus runs from this `generation`, where the plane runs `rule`.
    pub fn rule(&self, rule: Rule, generation: u64) -> Rule {
        rule.on_plane(generation).from_corner(self.area.x, self.area.y)
    }

    /// The margin on each side that has one, counted from the torus's top-left cell.
    fn margins(&self) -> Vec<Area> {
        let (whole, margin) = (self.size().area(), self.margin);
        let columns = || [0, whole.width - margin].map(|x| Area { x, width: margin, ..whole });
        let rows = || [0, whole.height - margin].map(|y| Area { y, height: margin, ..whole });
        match self.world.surface() {
            Surface::Tube { axis: 0, .. } => rows().into(),
            Surface::Tube { .. } => columns().into(),
            _ => [columns(), rows()].concat(),
        }
    }

    /// The part of `rect` that the torus covers: as an area of the plane, and in the torus's coordinates.
    fn part_of(&self, rect: Rect) -> Option<(Area, Rect)> {
        let part = Size::PLANE.area_of(rect).intersection(self.area)?;
        Some((part, self.size().rect_of(part.relative_to(self.area))))
    }
}

/// The `cells` of an `area` with dead ones added on their left, so that they start with a word of the plane.
/// Also returns where they start.
fn in_whole_words(area: Area, cells: Cells) -> Result<((u32, u32), Cells)> {
    let added = area.x % 32;
    if added == 0 {
        return Ok(((area.x, area.y), cells));
    }
    let mut wider = Cells::with_bit_planes(area.width + added, area.height, cells.bit_planes())?;
    wider.paste((added, 0), &cells, cells.area(), Blend::Replace);
    Ok(((area.x - added, area.y), wider))
}

pub(super) struct EmbeddedTorus {
    placement: Placement,
    torus: Box<dyn Engine>,
    outside: Sparse,
    rule: Rule,
    /// The rule of the torus, which [may differ](Placement::rule).
    phase: Rule,
    /// The generations for which the torus is sure to agree with the plane.
    allowance: u64,
    revision: Revision,
}

impl EmbeddedTorus {
    /// An empty plane, made of an empty `torus` of the placement's size and no tiles `outside` it.
    pub fn new(placement: Placement, torus: Box<dyn Engine>, outside: Sparse, rule: Rule) -> Self {
        Self {
            placement,
            torus,
            outside,
            rule,
            phase: placement.rule(rule, 0),
            allowance: 0,
            revision: Revision::fresh(),
        }
    }

    /// The generations that it can advance from this `generation`; 0 if the cells have outgrown the torus.
    pub async fn allowance(&mut self, generation: u64) -> Result<u64> {
        let phase = self.placement.rule(self.rule, generation);
        if self.phase != phase {
            self.torus.set_rule(phase)?;
            self.phase = phase;
        }
        if self.allowance == 0
            && self.outside.held_cells() == 0
            && let Some(grid) = self.torus.grid()
        {
            let margins = self.placement.margins().into_iter();
            for is_empty in margins.map(|side| grid.is_empty(side)).collect::<Vec<_>>() {
                if !is_empty.await? {
                    return Ok(0);
                }
            }
            self.allowance = (self.placement.margin / self.rule.radius()).into();
        }
        Ok(if self.rule.strobes() { self.allowance.min(1) } else { self.allowance })
    }

    /// An edit may put cells in the margin, or beyond it.
    fn begin_edit(&mut self) {
        self.revision = Revision::fresh();
        self.allowance = 0;
    }
}

impl Engine for EmbeddedTorus {
    fn describe(&self) -> Description {
        self.torus.describe()
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        self.torus.set_rule(self.placement.rule(rule, 0))?;
        (self.rule, self.phase) = (rule, self.placement.rule(rule, 0));
        self.begin_edit();
        self.outside.set_rule(rule)
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.begin_edit();
        if let Some((_, on_torus)) = self.placement.part_of(rect) {
            self.torus.fill(on_torus, soup)?;
        }
        self.outside.fill(rect, soup)
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.begin_edit();
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        let area = Size::PLANE.area_of(rect);
        if let Some((part, on_torus)) = self.placement.part_of(rect) {
            let inside = cells.crop(part.relative_to(area))?;
            self.torus.write([on_torus.x, on_torus.y], &inside, blend)?;
        }
        self.outside.write_except((area.x, area.y), cells, blend, Some(self.placement.area))
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let outside = self.outside.read(rect);
        let Some((part, on_torus)) = self.placement.part_of(rect) else { return outside };
        let inside = self.torus.read(on_torus);
        let place = part.relative_to(Size::PLANE.area_of(rect));
        Box::pin(async move {
            let (mut cells, piece) = (outside.await?, inside.await?);
            cells.paste((place.x, place.y), &piece, piece.area(), Blend::Replace);
            Ok(cells)
        })
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let outside = self.outside.count(rows);
        let Some((_, on_torus)) = self.placement.part_of(rows) else { return outside };
        let inside = self.torus.count(on_torus);
        Box::pin(async move {
            Ok(outside.await?.into_iter().zip(inside.await?).map(|(a, b)| a + b).collect())
        })
    }

    /// The torus's own sum is of other coordinates, so its cells are summed on the host.
    fn word_sum(&mut self) -> Pending<WordSum> {
        let outside = self.outside.word_sum();
        let inside = self.torus.read(self.placement.size().rect());
        let area = self.placement.area;
        Box::pin(async move {
            let ((x, y), cells) = in_whole_words(area, inside.await?)?;
            Ok(outside.await?.plus(WordSum::of(&cells, x, y)))
        })
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        if request.most > self.allowance {
            bail!(Argument, "the cells might reach the edge of the torus that holds them");
        }
        let slice = self.torus.advance(request)?;
        self.allowance -= slice.generations;
        if slice.generations > 0 {
            self.revision = Revision::fresh();
        }
        Ok(slice)
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }

    fn device(&mut self) -> &mut dyn Device {
        self.torus.device()
    }
}

impl Grid for EmbeddedTorus {
    fn size(&self) -> Size {
        Size::PLANE
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        let outside = self.outside.patch(area, resolution);
        let x = area.x - area.x % 32;
        let whole_words = Size::PLANE.rect_of(Area { x, width: area.columns().end - x, ..area });
        let Some((part, on_torus)) = self.placement.part_of(whole_words) else {
            return ready(outside.map(|patch| vec![patch]));
        };
        let inside = self.torus.read(on_torus);
        Box::pin(async move {
            let mut patch = outside?;
            let (corner, cells) = in_whole_words(part, inside.await?)?;
            patch.add(resolution, corner, &cells);
            Ok(vec![patch])
        })
    }

    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>> {
        let outside = self.outside.patch_of_activity(area, level);
        let x = area.x - area.x % 32;
        let whole_words = Size::PLANE.rect_of(Area { x, width: area.columns().end - x, ..area });
        let Some((part, on_torus)) = self.placement.part_of(whole_words) else {
            return ready(outside.map(|patch| vec![patch]));
        };
        let size = self.placement.size();
        let masks = look_ahead(self.torus.as_mut(), size, rule.on_plane(0), size.area_of(on_torus));
        Box::pin(async move {
            let mut patch = outside?;
            let [occupied, changing] = masks.await?.map(|mask| in_whole_words(part, mask));
            let ((corner, occupied), (_, changing)) = (occupied?, changing?);
            patch.add_masks(level, corner, &[occupied, changing]);
            Ok(vec![patch])
        })
    }

    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        let area = self.placement.area;
        let x = area.x - area.x % TILE_WIDTH;
        let width = area.columns().end.next_multiple_of(TILE_WIDTH).min(Size::MAX_SIDE) - x;
        let tops =
            (area.y - area.y % PLANE_TILE_ROWS..area.rows().end).step_by(PLANE_TILE_ROWS as usize);
        let strips =
            tops.map(|y| Area { x, y, width, height: PLANE_TILE_ROWS.min(Size::MAX_SIDE - y) });
        super::ready(Ok(Some(joined_across(self.outside.areas().chain(strips).collect()))))
    }

    fn held_cells(&self) -> u64 {
        self.outside.held_cells() + self.placement.area.cells()
    }
}
