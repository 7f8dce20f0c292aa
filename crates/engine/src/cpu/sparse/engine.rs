//! The plane's tiles as an [`Engine`].

use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
    memory,
};

use super::Sparse;
use crate::{
    Description, Engine, EngineKind, Grid, Patch, Pending, Request, Resolution, Revision, Slice,
    cpu::{PLANE_TILE_ROWS, TILE_WIDTH, instruction_set, logic},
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
        self.revision = Revision::new();
        self.rule = rule;
        self.logic = logic(rule, self.interpreted);
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if soup.density() > 0.0 {
            let rule = self.rule;
            return write_soup(self, rect, soup, rule);
        }
        self.revision = Revision::new();
        self.clear(Size::PLANE.area_of(rect))
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        self.revision = Revision::new();
        self.write_except(Size::PLANE.locate(x, y), cells, blend, None)
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.read_area(Size::PLANE.area_of(rect)))
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u64>> {
        ready(Ok(self.count_rows(Size::PLANE.area_of(rows).rows())))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        ready(Ok(self.sum_words()))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        let slice = self.passes(request)?;
        self.revision = Revision::new();
        Ok(slice)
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
