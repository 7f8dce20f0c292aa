//! Finds the cells that are [changing](teralife_core::glow), by reading them and stepping a copy.
//!
//! This works on any engine. The CPU engine and the GPU have faster ways, which give the same cells.

use crate::{
    Engine, Grid, Patch, Pending, Resolution,
    cpu::{SmallTorus, SmallTorusKernel},
    ready,
};
use teralife_core::{
    Cells, Result, Rule, Size,
    glow::LOOK_AHEAD,
    life::{Area, Blend},
};

/// Implements [`Grid::activity`] by [`look_ahead`].
pub fn by_reading(grid: &mut dyn Grid, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>> {
    let (size, x) = (grid.size(), area.x - area.x % 32);
    let masks = look_ahead(grid, size, rule, Area { x, width: area.columns().end - x, ..area });
    Box::pin(async move {
        let mut patch = Patch::over(area, Resolution::of_activity(level))?;
        patch.add_masks(level, (x, area.y), &masks.await?);
        Ok(vec![patch])
    })
}

/// Gives the cells of `area` that are occupied, and those that are changing, in one bit plane each.
pub fn look_ahead<E: Engine + ?Sized>(
    engine: &mut E,
    size: Size,
    rule: Rule,
    area: Area,
) -> Pending<[Cells; 2]> {
    let reach = LOOK_AHEAD * rule.radius();
    let mut rect = size.rect_of(area).widened(reach);
    // The copy is stepped as a torus, so it needs no margin where it goes all the way round.
    if size.is_torus() {
        rect.width = rect.width.min(size.width().into());
        rect.height = rect.height.min(size.height().into());
    }
    let pieces = match size.pieces(rect) {
        Ok(pieces) => pieces,
        Err(error) => return ready(Err(error)),
    };
    let read = |(piece, corner)| (corner, engine.read(size.rect_of(piece)));
    let reads: Vec<_> = pieces.into_iter().map(read).collect();
    Box::pin(async move {
        let (width, height) = (rect.width as u32, rect.height as u32);
        let mut cells = Cells::with_bit_planes(width, height, rule.bit_planes())?;
        for (corner, piece) in reads {
            let piece = piece.await?;
            cells.paste(corner, &piece, piece.area(), Blend::Replace);
        }
        let [occupied, changing] = masks(&cells, rule)?;
        Ok([unwrapped(&occupied, reach, area)?, unwrapped(&changing, reach, area)?])
    })
}

/// The occupied and the changing cells of a torus.
fn masks(cells: &Cells, rule: Rule) -> Result<[Cells; 2]> {
    let mut occupied = Cells::new(cells.width(), cells.height())?;
    let mut changing = occupied.clone();
    if cells.is_empty() {
        return Ok([occupied, changing]);
    }
    let mut torus = SmallTorus::of(cells)?;
    let kernel = SmallTorusKernel::new(rule, 0);
    let mut stepper = kernel.stepper(Size::new(cells.width(), cells.height())?)?;
    (0..LOOK_AHEAD).for_each(|_| stepper.step(&mut torus));
    let later = torus.to_cells()?;
    for y in 0..cells.height() {
        for word in 0..cells.stride() {
            let differs = |plane| cells.line(y, plane)[word] ^ later.line(y, plane)[word];
            let different = (0..cells.bit_planes()).fold(0, |any, plane| any | differs(plane));
            occupied.line_mut(y, 0)[word] = cells.occupied(y, word);
            changing.line_mut(y, 0)[word] = cells.occupied(y, word) & different;
        }
    }
    Ok([occupied, changing])
}

/// Cuts cells of the extent of `area` out of a `torus`, from `offset` cells across and down.
fn unwrapped(torus: &Cells, offset: u32, area: Area) -> Result<Cells> {
    let size = Size::new(torus.width(), torus.height())?;
    let mut cells = Cells::new(area.width, area.height)?;
    for (piece, corner) in size.pieces(size.rect_of(Area { x: offset, y: offset, ..area }))? {
        cells.paste(corner, torus, piece, Blend::Replace);
    }
    Ok(cells)
}
