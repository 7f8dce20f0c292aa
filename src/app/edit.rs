//! Changes to cells, as values that can be applied, kept and replayed.

use std::sync::Arc;

use crate::{
    Cells, Rect, Result, Rule, Size, Soup, Universe,
    engine::cpu::{SmallTorus, SmallTorusKernel},
    error::bail,
    life::Blend,
};

/// The rectangle that `cells` cover if their top-left one is at (`x`, `y`).
pub(crate) fn rect_of(cells: &Cells, [x, y]: [i64; 2]) -> Rect {
    Rect::new(x, y, cells.width().into(), cells.height().into())
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// These cells are blended in, with their top-left one at this position.
    Cells([i64; 2], Arc<Cells>, Blend),
    Fill(Rect, Soup),
}

impl Edit {
    pub fn rect(&self) -> Rect {
        match self {
            Self::Cells(corner, cells, _) => rect_of(cells, *corner),
            Self::Fill(rect, _) => *rect,
        }
    }

    pub fn cells(&self) -> u64 {
        self.rect().cells()
    }

    /// The memory that it takes in the history.
    pub fn bytes(&self) -> u64 {
        128 + if let Self::Cells(_, cells, _) = self { cells.words().len() as u64 * 4 } else { 0 }
    }

    /// Turns an edit of the cells that show into one of the true cells, or back, if the `universe` is
    /// shown inverted.
    pub fn inverted_as_in(self, universe: &Universe) -> Self {
        match self {
            edit if !universe.is_shown_inverted() => edit,
            Self::Cells(corner, cells, Blend::Draw) => Self::Cells(corner, cells, Blend::Erase),
            Self::Cells(corner, cells, Blend::Erase) => Self::Cells(corner, cells, Blend::Draw),
            Self::Cells(corner, mut cells, Blend::Replace) => {
                Arc::make_mut(&mut cells).invert();
                Self::Cells(corner, cells, Blend::Replace)
            }
            Self::Fill(rect, soup) if soup == Soup::EMPTY => Self::Fill(rect, Soup::FULL),
            edit => edit,
        }
    }

    pub fn apply(&self, universe: &mut Universe) -> Result<()> {
        match self {
            Self::Cells([x, y], cells, blend) => universe.blend(*x, *y, cells, *blend),
            Self::Fill(rect, soup) => universe.fill_rect(*rect, *soup),
        }
    }
}

/// A brush moved in a straight line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub from: [i64; 2],
    pub to: [i64; 2],
    pub brush: u32,
    pub state: u8,
    /// Whether the button went down at `from`.
    pub starts: bool,
}

impl Stroke {
    /// Covers every cell that the brush passes over, with no gaps, by edits of a bounded size.
    pub fn edits(&self, erases: bool, size: Size, bit_planes: usize) -> Result<Vec<Edit>> {
        const PIECE: i64 = 256;
        const LONGEST: i64 = 1 << 17;
        let size = if size.is_torus() { size } else { Size::PLANE };
        let delta = [0, 1].map(|axis| self.to[axis] - self.from[axis]);
        let steps = delta[0].abs().max(delta[1].abs());
        let point = |step: i64| {
            let along = |axis: usize| delta[axis] as f64 * step as f64 / steps.max(1) as f64;
            [0, 1].map(|axis| self.from[axis] + along(axis).round() as i64)
        };
        let piece = |first: i64| {
            let last = steps.min(first + PIECE - 1);
            let corner = [0, 1].map(|axis| point(first)[axis].min(point(last)[axis]));
            let side = |axis: usize, most: u32| {
                (point(first)[axis].abs_diff(point(last)[axis]) as u32 + self.brush).min(most)
            };
            let mut cells =
                Cells::with_bit_planes(side(0, size.width()), side(1, size.height()), bit_planes)?;
            for [x, y] in (first..=last).map(point) {
                let (left, width) = ((x - corner[0]) as u32 % cells.width(), cells.width());
                for row in (0..self.brush).map(|down| (y - corner[1]) as u32 + down) {
                    // On a small torus the stroke can come round to its own start.
                    let row = row % cells.height();
                    cells.fill_run(row, left..width.min(left + self.brush), self.state);
                    let wrapped = (left + self.brush).saturating_sub(width).min(width);
                    cells.fill_run(row, 0..wrapped, self.state);
                }
            }
            let corner = corner.map(|at| at - i64::from((self.brush - 1) / 2));
            let blend = if erases { Blend::Erase } else { Blend::Draw };
            Ok(Edit::Cells(corner, Arc::new(cells), blend))
        };
        // No screen is wide enough for a longer move at a zoom that allows drawing.
        (0..=steps.min(LONGEST)).step_by(PIECE as usize).map(piece).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selection {
    pub rect: Rect,
    /// It stays the same until the user selects something else, even if a rotation moves the cells.
    pub id: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Copy,
    Identify,
    /// Finds out how the cells travel, for the view to ride with them.
    Follow,
    Cut,
    Clear,
    Fill(Soup),
    Transform(Transform),
    /// Hands the cells to the controls, to be shown while they are dragged.
    PickUp,
    /// Moves the cells so far across and down.
    Move([i64; 2]),
    /// Advances the cells by one generation, as if they were alone.
    Advance,
}

impl Operation {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Copy | Self::Identify | Self::Follow | Self::PickUp)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transform {
    FlipAcross,
    FlipDown,
    Clockwise,
    Anticlockwise,
}

impl Transform {
    pub fn of(self, cells: &Cells) -> Result<Cells> {
        let (width, height) = (cells.width(), cells.height());
        let is_flip = matches!(self, Self::FlipAcross | Self::FlipDown);
        let (across, down) = if is_flip { (width, height) } else { (height, width) };
        let mut turned = Cells::with_bit_planes(across, down, cells.bit_planes())?;
        for (x, y, state) in cells.live() {
            let (x, y) = match self {
                Self::FlipAcross => (width - 1 - x, y),
                Self::FlipDown => (x, height - 1 - y),
                Self::Clockwise => (height - 1 - y, x),
                Self::Anticlockwise => (y, width - 1 - x),
            };
            turned.fill_run(y, x..x + 1, state);
        }
        Ok(turned)
    }
}

/// The next generation of `cells` alone in an empty `world`, with one more radius on each side as far as
/// there is room. It comes with the position of the old top-left cell in it.
pub(crate) fn advanced(cells: &Cells, rule: Rule, world: Size) -> Result<(Cells, (u32, u32))> {
    if rule.fills_empty_space() {
        bail!(Rule, "{} has B0, so nothing can be advanced alone in empty space", rule.label());
    } else if !rule.is_deterministic() {
        bail!(Rule, "under chance, only the whole world can be advanced");
    }
    // The two sides of the margin meet round the wrap, but both are dead. Where there is no room for
    // them, the wrap is the world's own.
    let world = if world.is_torus() { world } else { Size::PLANE };
    let side = |own: u32, most: u32| (own + 2 * rule.radius()).min(most).max(own);
    let size = Size::new(side(cells.width(), world.width()), side(cells.height(), world.height()))?;
    let corner =
        ((size.width() - cells.width()).div_ceil(2), (size.height() - cells.height()).div_ceil(2));
    let mut padded = Cells::with_bit_planes(size.width(), size.height(), rule.bit_planes())?;
    padded.paste(corner, cells, cells.area(), Blend::Replace);
    let mut torus = SmallTorus::of(&padded)?;
    SmallTorusKernel::new(rule, 0).stepper(size)?.step(&mut torus);
    Ok((torus.to_cells()?, corner))
}
