//! The plane's tiles as an [`Engine`].

use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
    memory,
};

use super::{Sparse, Tile};
use crate::{
    Description, Engine, EngineKind, Grid, Patch, Pending, Request, Resolution, Revision, Slice,
    cpu::{
        PLANE_TILE_ROWS, TILE_WIDTH, instruction_set, stepper,
        tile::{self, TileView},
    },
    profile::Phase,
    ready,
};

/// Replaces the cells of `rect` on the plane with a soup. Each cell is the one that a torus would
/// have, if it had the rectangle's top-left cell for its own.
pub fn write_soup(plane: &mut dyn Engine, rect: Rect, soup: Soup, rule: Rule) -> Result<()> {
    /// Cells of the soup that are made at a time.
    const SLAB_CELLS: u64 = 1 << 22;
    let area = Size::PLANE.area_of(rect);
    memory::check_plane("the soup", area.cells(), rule)?;
    for slab in area.relative_to(area).slabs(SLAB_CELLS) {
        let corner = [rect.x, rect.y + i64::from(slab.y)];
        plane.write(corner, &soup.cells(slab, rule)?, Blend::Replace)?;
    }
    Ok(())
}

impl Engine for Sparse {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set()))
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        self.revision = Revision::fresh();
        self.stepper.set_rule(rule);
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.stepper.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.revision = Revision::fresh();
        self.clear(Size::PLANE.area_of(rect))
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.revision = Revision::fresh();
        self.write_except(Size::PLANE.locate(x, y), cells, blend, None)
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.read_area(Size::PLANE.area_of(rect)))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u64>> {
        let planes = self.stepper.rule.planes();
        let tiles = self.tiles.iter_mut().map(|(position, Tile { lines, populations })| {
            (TileView { area: position.area(), lines, planes }, populations)
        });
        ready(Ok(tile::count(tiles, Size::PLANE.area_of(rows).rows(), self.stepper.rule)))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let tiles = self.tiles_of(Size::PLANE.area());
        ready(Ok(self.stepper.time(Phase::Count, || tile::word_sum(tiles, &self.stepper.threads))))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let profile = self.stepper.settings.profile.clone();
        stepper::advance(request, |pass, tallies| {
            let work = profile.time(Phase::Step, || self.pass(pass, tallies));
            // The caller may want the spare memory to save the cells.
            work.inspect_err(|_| self.pool.clear())
        })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for Sparse {
    fn size(&self) -> Size {
        Size::PLANE
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        ready(self.patch(area, resolution).map(|patch| vec![patch]))
    }

    fn live_areas(&self) -> Option<Vec<Area>> {
        Some(joined_across(self.areas().collect()))
    }

    fn held_cells(&self) -> u64 {
        self.tiles.len() as u64 * u64::from(TILE_WIDTH * PLANE_TILE_ROWS)
    }
}

/// Puts `areas` of the height of a tile in order, and joins those that touch side by side.
pub fn joined_across(mut areas: Vec<Area>) -> Vec<Area> {
    areas.sort_by_key(|area| (area.y, area.x));
    areas.dedup_by(|next, kept| {
        let touches = next.y == kept.y && next.x == kept.columns().end;
        if touches {
            kept.width += next.width;
        }
        touches
    });
    areas
}
