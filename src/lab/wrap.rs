//! Lists of cells on a torus: stepping them, and cutting the torus open so that an object which
//! lies across the wrap is whole.
//!
//! Columns and rows count from 0 here. On a torus it makes no difference which ones those are.

use std::collections::BTreeSet;

use super::shape::{Cell, Shape};
use crate::{Result, Rule, Size, error::bail, progress::Progress};

pub(super) fn sides(torus: Size) -> [i64; 2] {
    [torus.width().into(), torus.height().into()]
}

/// The same cells of a `torus`, each on its first copy to the right of and below `corner`.
pub(super) fn opened_at(shape: &Shape, corner: [i64; 2], torus: Size) -> Shape {
    let [width, height] = sides(torus);
    let moved = |cell: &Cell<u8>| Cell {
        x: corner[0] + (cell.x - corner[0]).rem_euclid(width),
        y: corner[1] + (cell.y - corner[1]).rem_euclid(height),
        ..*cell
    };
    Shape::new(shape.cells().iter().map(moved).collect())
}

/// [`Shape::next_over`] for cells that lie on a `torus`, from (0, 0) on.
pub(super) fn next_on(torus: Size, shape: &Shape, rule: Rule, background: u8) -> Shape {
    let [width, height] = sides(torus);
    let copies = |at: i64, side: i64| {
        [at - side, at, at + side].into_iter().filter(move |at| (-1..=side).contains(at))
    };
    let mut bordered = Vec::new();
    for cell in shape.cells() {
        for y in copies(cell.y, height) {
            bordered.extend(copies(cell.x, width).map(|x| Cell { x, y, ..*cell }));
        }
    }
    let next = Shape::new(bordered).next_over(rule, background);
    let is_within = |cell: &Cell<u8>| (0..width).contains(&cell.x) && (0..height).contains(&cell.y);
    Shape::new(next.cells().iter().copied().filter(is_within).collect())
}

/// Empty columns next to each other, or empty rows.
#[derive(Clone, Copy)]
struct Gap {
    width: i64,
    /// The first column or row after it.
    end: i64,
}

/// The columns and the rows of a torus in which there have been cells.
struct UsedLines {
    sides: [i64; 2],
    lines: [BTreeSet<i64>; 2],
}

impl UsedLines {
    fn of(shape: &Shape, torus: Size) -> Self {
        let mut used = Self { sides: sides(torus), lines: Default::default() };
        used.add(shape);
        used
    }

    fn add(&mut self, shape: &Shape) {
        for cell in shape.cells() {
            self.lines[0].insert(cell.x.rem_euclid(self.sides[0]));
            self.lines[1].insert(cell.y.rem_euclid(self.sides[1]));
        }
    }

    /// The widest gap between the columns, and that between the rows. The gap at the wrap wins a tie.
    fn widest_gaps(&self) -> [Gap; 2] {
        [0, 1].map(|axis| {
            let lines = &self.lines[axis];
            let before_first = lines.last().map(|last| last - self.sides[axis]);
            let starts = before_first.into_iter().chain(lines.iter().copied());
            let gaps = starts.zip(lines).map(|(start, &end)| Gap { width: end - start - 1, end });
            gaps.min_by_key(|gap| -gap.width).unwrap_or(Gap { width: self.sides[axis], end: 0 })
        })
    }
}

/// The cells of a surface of `size`, laid out on the plane by cutting through their widest gaps.
pub(super) fn unwrapped(shape: Shape, size: Size) -> Shape {
    if size.is_plane() {
        return shape;
    }
    opened_at(&shape, UsedLines::of(&shape, size).widest_gaps().map(|gap| gap.end), size)
}

/// The same for a pattern that is to be identified, whose `shape` starts at (0, 0) or beyond.
///
/// The widest gap may be inside the object, as it is in a shuttle on a narrow torus. So the cells
/// are run for a while, and the cut goes through the gap that stays open.
pub(super) async fn whole(
    shape: Shape,
    size: Size,
    rule: Rule,
    progress: &Progress,
) -> Result<Shape> {
    /// Cells on the two sides of a gap of this width have no neighbour in common.
    const WIDE: i64 = 2;
    const MOST_GENERATIONS: u64 = 256;
    const MOST_CELL_STEPS: u64 = 1 << 20;

    let bounds = shape.bounds();
    if size.is_plane() || size.check_holds(bounds, "pattern").is_err() {
        return Ok(shape);
    }
    let mut used = UsedLines::of(&shape, size);
    let mut cuts = used.widest_gaps();
    // An array that is cropped to its pattern names a torus too, but nothing is meant to wrap.
    let fills_torus = [bounds.width as i64, bounds.height as i64] == sides(size);
    if fills_torus && cuts.iter().any(|gap| gap.width < WIDE) {
        return Ok(shape);
    }
    if cuts.iter().any(|gap| gap.width == 0) {
        bail!(
            Argument,
            "the cells reach all the way round the {size} torus, so they are no pattern of the \
             plane: run them on the torus, or identify a copy that names no torus"
        );
    }
    let mut phase = opened_at(&shape, [0, 0], size);
    let mut cell_steps = 0;
    for generation in 0..MOST_GENERATIONS {
        cell_steps += phase.population();
        if cell_steps > MOST_CELL_STEPS {
            break;
        }
        progress.tick(generation, MOST_GENERATIONS).await?;
        phase = next_on(size, &phase, rule, 0);
        used.add(&phase);
        for (cut, gap) in cuts.iter_mut().zip(used.widest_gaps()) {
            if gap.width >= WIDE {
                *cut = gap;
            }
        }
    }
    Ok(opened_at(&shape, cuts.map(|gap| gap.end), size))
}
