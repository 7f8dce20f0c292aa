//! Lists of cells on a torus: stepping them, and cutting the torus open so that an object which
//! lies across the wrap is whole.
//!
//! Columns and rows count from 0 here. On a torus it makes no difference which ones those are.

use std::collections::BTreeSet;

use super::shape::{Cell, Shape};
use crate::{Result, Rule, Size, error::bail, progress::Progress};

#[inline]
pub fn sides(torus: Size) -> [i64; 2] {
    [torus.width().into(), torus.height().into()]
}

/// The same cells of a `torus`, each on its first copy to the right of and below `corner`.
pub fn cut_open_at(shape: &Shape, corner: [i64; 2], torus: Size) -> Shape {
    let [width, height] = sides(torus);
    let moved = |cell: &Cell<u8>| Cell {
        x: corner[0] + (cell.x - corner[0]).rem_euclid(width),
        y: corner[1] + (cell.y - corner[1]).rem_euclid(height),
        ..*cell
    };
    Shape::new(shape.cells().iter().map(moved).collect())
}

/// [`Shape::next_over`] for cells that lie on a `torus`, from (0, 0) on.
pub fn next_on(torus: Size, shape: &Shape, rule: Rule, background: u8) -> Shape {
    let [width, height] = sides(torus);
    let radius = i64::from(rule.radius());
    let copies =
        |at: i64, side: i64| ((at + radius) % side - radius..side + radius).step_by(side as usize);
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
    is_at_wrap: bool,
}

/// The gaps between the columns of a `torus` that hold cells, and those between its rows. Each list
/// has the widest first, and the gap at the wrap wins a tie. Neither is empty, but a width may be 0.
fn gaps(shape: &Shape, torus: Size) -> [Vec<Gap>; 2] {
    [0, 1].map(|axis| {
        let side = sides(torus)[axis];
        let line_of = |cell: &Cell<u8>| [cell.x, cell.y][axis].rem_euclid(side);
        let lines: BTreeSet<i64> = shape.cells().iter().map(line_of).collect();
        let Some(last) = lines.last() else {
            return vec![Gap { width: side, end: 0, is_at_wrap: true }];
        };
        let starts = [last - side].into_iter().chain(lines.iter().copied());
        let gap = |(start, &end)| Gap { width: end - start - 1, end, is_at_wrap: start < 0 };
        let mut gaps: Vec<Gap> = starts.zip(&lines).map(gap).collect();
        gaps.sort_by_key(|gap| -gap.width);
        gaps
    })
}

/// The cells of a surface of `size`, laid out on the plane by cutting through their widest gaps.
pub fn unwrapped(shape: Shape, size: Size) -> Shape {
    if !size.is_torus() {
        return shape;
    }
    cut_open_at(&shape, gaps(&shape, size).map(|gaps| gaps[0].end), size)
}

/// Whether `opened` evolves on the plane just as it does on the `torus`, for up to 256 generations.
async fn evolves_as_on_torus(
    opened: &Shape,
    torus: Size,
    rule: Rule,
    progress: &Progress,
) -> Result<bool> {
    const MOST_GENERATIONS: u64 = 256;
    const MOST_CELL_STEPS: u64 = 1 << 19;
    let (mut on_plane, mut on_torus) = (opened.clone(), cut_open_at(opened, [0, 0], torus));
    let mut cell_steps = 0;
    for generation in 0..MOST_GENERATIONS {
        cell_steps += on_plane.population();
        if cell_steps > MOST_CELL_STEPS {
            break;
        }
        progress.tick(generation, MOST_GENERATIONS).await?;
        on_plane = on_plane.next_over(rule, 0);
        on_torus = next_on(torus, &on_torus, rule, 0);
        if cut_open_at(&on_plane, [0, 0], torus) != on_torus {
            return Ok(false);
        }
    }
    Ok(true)
}

/// [`unwrapped`] for a pattern that is to be identified, whose `shape` starts at (0, 0) or beyond.
///
/// The widest gap may be inside the object, as it is in a shuttle on a narrow torus. So the widest
/// few are tried, and the cut goes where it does not change what the cells do.
pub async fn unwrapped_object(
    shape: Shape,
    size: Size,
    rule: Rule,
    progress: &Progress,
) -> Result<Shape> {
    const TRIED: usize = 4;
    // Cells on the two sides of a gap of this width have no neighbour in common.
    let wide = 2 * i64::from(rule.radius());

    let bounds = shape.bounds();
    if !size.is_torus() || size.check_holds(bounds, "pattern").is_err() {
        return Ok(shape);
    }
    let [columns, rows] = gaps(&shape, size);
    let widest = [columns[0], rows[0]];
    // An array that is cropped to its pattern names a torus too, but nothing is meant to wrap.
    let fills_torus = [bounds.width as i64, bounds.height as i64] == sides(size);
    if fills_torus && widest.iter().any(|gap| gap.width < wide) {
        return Ok(shape);
    }
    for column in columns.iter().take(TRIED).filter(|gap| gap.width > 0) {
        for row in rows.iter().take(TRIED).filter(|gap| gap.width > 0) {
            let opened = cut_open_at(&shape, [column.end, row.end], size);
            if evolves_as_on_torus(&opened, size, rule, progress).await? {
                return Ok(opened);
            }
        }
    }
    // The cells outgrow the torus. It may still be plain which gaps lie outside them.
    let is_outside = |(gap, side): (&Gap, i64)| {
        gap.width > 0 && gap.is_at_wrap || gap.width >= wide && 2 * gap.width >= side
    };
    if widest.iter().zip(sides(size)).all(is_outside) {
        return Ok(cut_open_at(&shape, widest.map(|gap| gap.end), size));
    }
    bail!(
        Argument,
        "the cells reach all the way round the {size} torus, or soon will, so they are no pattern \
         of the plane: run them on the torus, or move them to the plane and identify that copy"
    )
}
