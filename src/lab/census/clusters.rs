//! Finds the clusters of a tract.
//!
//! Its surroundings are run to the horizon, as a torus of their own, and every cell that is ever
//! alive is marked. Marks that are within two cells of each other belong to one cluster. So no
//! cell has neighbours in two clusters, and each evolves as it would alone.

use super::{Tract, WIDEST};
use crate::{
    Cells, Result, Size,
    engine::cpu::{Sheet, SheetLogic},
    lab::shape::Shape,
    memory,
};

/// What a cell of the map holds, unless it has been reached. Then it holds a [`Visit::stamp`].
const UNMARKED: u8 = 0;
const MARKED: u8 = 1;

/// A cell as the search has come to it.
#[derive(Clone, Copy)]
struct Visit {
    /// Within the surroundings.
    x: u32,
    y: u32,
    /// How often the way to it has crossed the wrap, to the right and down.
    laps: [i32; 2],
}

impl Visit {
    /// Differs for two ways to one cell if they go round the torus between them.
    fn stamp(self) -> u8 {
        let [across, down] = self.laps.map(|laps| laps.rem_euclid(15) as u8);
        MARKED + 1 + across * 15 + down
    }

    /// Where it is with the torus unrolled.
    fn position(self, cells: &Cells) -> [i64; 2] {
        let unrolled =
            |at: u32, laps: i32, side: u32| i64::from(at) + i64::from(laps) * i64::from(side);
        [
            unrolled(self.x, self.laps[0], cells.width()),
            unrolled(self.y, self.laps[1], cells.height()),
        ]
    }
}

/// The five places around `at` on a ring of `side`, each with its laps.
fn within_two(at: u32, laps: i32, side: u32) -> [(u32, i32); 5] {
    let side = side as i32;
    [-2, -1, 0, 1, 2].map(|step| match at as i32 + step {
        place if (0..side).contains(&place) => (place as u32, laps),
        place => (place.rem_euclid(side) as u32, laps + place.div_euclid(side)),
    })
}

/// A byte for each cell, which says whether it is alive in any of the next `generations`.
fn marks(cells: &Cells, generations: u32, logic: &SheetLogic) -> Result<Vec<u8>> {
    let mut sheet = Sheet::of(cells)?;
    let mut stepper = logic.stepper(Size::new(cells.width(), cells.height())?)?;
    let mut ever = Sheet::of(cells)?;
    for _ in 0..generations {
        stepper.step(&mut sheet);
        ever.include(&sheet);
    }
    let mut map = memory::zeroed(cells.area().cells())?;
    for (x, y, _) in ever.to_cells()?.live() {
        map[y as usize * cells.width() as usize + x as usize] = MARKED;
    }
    Ok(map)
}

/// Fills `alive` with the live cells of the cluster of `start`. Returns whether the cluster is
/// compact: not too wide, and not reaching round the torus.
fn flood(start: Visit, cells: &Cells, map: &mut [u8], alive: &mut Vec<Visit>) -> bool {
    let (width, height) = (cells.width(), cells.height());
    let index = |visit: Visit| visit.y as usize * width as usize + visit.x as usize;
    let mut least = start.position(cells);
    let mut most = least;
    let mut meets_itself = false;
    map[index(start)] = start.stamp();
    let mut waiting = vec![start];
    while let Some(visit) = waiting.pop() {
        if cells.get(visit.x, visit.y) != 0 {
            alive.push(visit);
        }
        for (axis, at) in visit.position(cells).into_iter().enumerate() {
            least[axis] = least[axis].min(at);
            most[axis] = most[axis].max(at);
        }
        let columns = within_two(visit.x, visit.laps[0], width);
        for (y, down) in within_two(visit.y, visit.laps[1], height) {
            for (x, across) in columns {
                let near = Visit { x, y, laps: [across, down] };
                match map[index(near)] {
                    UNMARKED => {}
                    MARKED => {
                        map[index(near)] = near.stamp();
                        waiting.push(near);
                    }
                    stamp => meets_itself |= stamp != near.stamp(),
                }
            }
        }
    }
    !meets_itself && (0..2).all(|axis| most[axis] - least[axis] < WIDEST.into())
}

/// Gives `found` each compact cluster that `tract` owns, placed within the `cells` of its
/// surroundings. Returns the number of its own live cells that are in sprawling clusters.
pub(super) fn visit(
    tract: Tract,
    cells: &Cells,
    logic: &SheetLogic,
    mut found: impl FnMut(Shape),
) -> Result<u64> {
    if cells.is_empty() {
        return Ok(0);
    }
    let is_own = |visit: &Visit| {
        tract.own.columns().contains(&visit.x) && tract.own.rows().contains(&visit.y)
    };
    let mut map = marks(cells, tract.horizon(), logic)?;
    let mut alive = Vec::new();
    let mut sprawling = 0;
    for (x, y, _) in cells.live() {
        let start = Visit { x, y, laps: [0; 2] };
        if !is_own(&start) || map[y as usize * cells.width() as usize + x as usize] != MARKED {
            continue;
        }
        alive.clear();
        if !flood(start, cells, &mut map, &mut alive) {
            sprawling += alive.iter().filter(|visit| is_own(visit)).count() as u64;
            continue;
        }
        let first = alive.iter().min_by_key(|visit| {
            let [x, y] = visit.position(cells);
            (y, x)
        });
        if first.is_some_and(is_own) {
            found(Shape::at(alive.iter().map(|visit| visit.position(cells))));
        }
    }
    Ok(sprawling)
}
