//! Finds the clusters of a region.
//!
//! Its surroundings are run for 64 generations, as a torus of their own, and every cell that is
//! ever alive is marked. Marks that are within two cells of each other belong to one cluster. So no
//! cell has neighbours in two clusters, and each evolves as it would alone.

use super::{CensusRegion, WIDEST, streams};
use teralife_core::{
    Cells, Result, Rule, Size,
    identity::shape::{Cell, Shape},
    memory,
};
use teralife_engine::cpu::{SmallTorus, SmallTorusKernel};

/// A cell of the map holds one of these until the flood fill reaches it, and then a [`Visit::tag`].
const UNMARKED: u8 = 0;
const MARKED: u8 = 1;

/// A cell that the flood fill has reached.
#[derive(Clone, Copy)]
struct Visit {
    /// Its column and row within the surroundings.
    x: u32,
    y: u32,
    /// How often the way to it has crossed the wrap, to the right and down.
    wraps: [i32; 2],
}

impl Visit {
    /// A number that differs between two ways to one cell if together they go round the torus.
    fn tag(self) -> u8 {
        let [across, down] = self.wraps.map(|wraps| wraps.rem_euclid(15) as u8);
        MARKED + 1 + across * 15 + down
    }

    fn index(self, cells: &Cells) -> usize {
        self.y as usize * cells.width() as usize + self.x as usize
    }

    /// Where it is with the torus unrolled.
    fn position(self, cells: &Cells) -> [i64; 2] {
        let x = i64::from(self.x) + i64::from(self.wraps[0]) * i64::from(cells.width());
        let y = i64::from(self.y) + i64::from(self.wraps[1]) * i64::from(cells.height());
        [x, y]
    }
}

/// The five places around `at` on a ring of `side`, each with its count of wraps.
fn within_two(at: u32, wraps: i32, side: u32) -> [(u32, i32); 5] {
    let side = side as i32;
    [-2, -1, 0, 1, 2].map(|step| match at as i32 + step {
        place if (0..side).contains(&place) => (place as u32, wraps),
        place => (place.rem_euclid(side) as u32, wraps + place.div_euclid(side)),
    })
}

/// A byte for each cell, which says whether it is alive in any of the next `generations`.
fn marks(cells: &Cells, generations: u32, kernel: &SmallTorusKernel) -> Result<Vec<u8>> {
    let mut torus = SmallTorus::of(cells)?;
    let mut stepper = kernel.stepper(Size::new(cells.width(), cells.height())?)?;
    let mut ever = SmallTorus::of(cells)?;
    for _ in 0..generations {
        stepper.step(&mut torus);
        ever.include(&torus);
    }
    let mut map = memory::zeroed(cells.area().cells())?;
    for (x, y, _) in ever.to_cells()?.live() {
        map[y as usize * cells.width() as usize + x as usize] = MARKED;
    }
    Ok(map)
}

/// The first so many `generations` of `cells`, starting with the cells themselves.
fn evolution(cells: &Cells, generations: u32, kernel: &SmallTorusKernel) -> Result<Vec<Cells>> {
    let mut torus = SmallTorus::of(cells)?;
    let mut stepper = kernel.stepper(Size::new(cells.width(), cells.height())?)?;
    let next = |_| {
        let cells = torus.to_cells();
        stepper.step(&mut torus);
        cells
    };
    (0..generations).map(next).collect()
}

/// Fills `alive` with the live cells of the cluster of `start`, whose marks are at most `gap` apart,
/// which is 1 or 2. Returns whether it is compact: not too wide, and not reaching round the torus.
fn flood(start: Visit, gap: usize, cells: &Cells, map: &mut [u8], alive: &mut Vec<Visit>) -> bool {
    let (width, height) = (cells.width(), cells.height());
    let index = |visit: Visit| visit.index(cells);
    alive.clear();
    let mut least = start.position(cells);
    let mut most = least;
    let mut meets_itself = false;
    map[index(start)] = start.tag();
    let mut waiting = vec![start];
    while let Some(visit) = waiting.pop() {
        if cells.get(visit.x, visit.y) != 0 {
            alive.push(visit);
        }
        for (axis, at) in visit.position(cells).into_iter().enumerate() {
            least[axis] = least[axis].min(at);
            most[axis] = most[axis].max(at);
        }
        let columns = within_two(visit.x, visit.wraps[0], width);
        for &(y, down) in &within_two(visit.y, visit.wraps[1], height)[2 - gap..=2 + gap] {
            for &(x, across) in &columns[2 - gap..=2 + gap] {
                let near = Visit { x, y, wraps: [across, down] };
                match map[index(near)] {
                    UNMARKED => {}
                    MARKED => {
                        map[index(near)] = near.tag();
                        waiting.push(near);
                    }
                    tag => meets_itself |= tag != near.tag(),
                }
            }
        }
    }
    !meets_itself && (0..2).all(|axis| most[axis] - least[axis] < WIDEST.into())
}

/// Gives `found` each compact cluster that `region` owns, and each object that it owns in a cluster
/// that is not compact. They are placed within the `cells` of its surroundings. Returns the number
/// of the region's live cells that are left over.
pub(super) fn visit(
    region: CensusRegion,
    cells: &Cells,
    rule: Rule,
    kernel: &SmallTorusKernel,
    mut found: impl FnMut(Shape),
) -> Result<u64> {
    if region.cells() == 0 {
        return Ok(0);
    }
    let is_own = |visit: &Visit| {
        region.own.columns().contains(&visit.x) && region.own.rows().contains(&visit.y)
    };
    let cell_of = |visit: &Visit| {
        let [x, y] = visit.position(cells);
        Cell { x, y, value: cells.get(visit.x, visit.y) }
    };
    let shape_of = |alive: &[Visit]| Shape::new(alive.iter().map(cell_of).collect());
    let reading_order = |[x, y]: [i64; 2]| (y, x);
    let mut report = |alive: &[Visit]| {
        let first = alive.iter().min_by_key(|visit| reading_order(visit.position(cells)));
        if first.is_some_and(is_own) {
            found(shape_of(alive));
        }
    };

    let mut map = marks(cells, region.horizon(), kernel)?;
    let mut alive = Vec::new();
    let mut left_over = Vec::new();
    for start in cells.live().map(|(x, y, _)| Visit { x, y, wraps: [0; 2] }).filter(is_own) {
        if map[start.index(cells)] != MARKED {
            continue;
        }
        if flood(start, 2, cells, &mut map, &mut alive) {
            report(&alive);
        } else {
            left_over.extend(alive.iter().map(|&visit| Visit { wraps: [0; 2], ..visit }));
        }
    }
    if left_over.is_empty() {
        return Ok(0);
    }

    // Groups of nearby cells come first, since a ship's sparks do not touch it.
    let generations = evolution(cells, region.horizon(), kernel)?;
    for gap in [2, 1] {
        map.fill(UNMARKED);
        left_over.iter().for_each(|visit| map[visit.index(cells)] = MARKED);
        for start in std::mem::take(&mut left_over).into_iter().filter(is_own) {
            if map[start.index(cells)] != MARKED {
                continue;
            }
            let is_compact = flood(start, gap, cells, &mut map, &mut alive);
            if is_compact && streams::is_object(&shape_of(&alive), &generations, rule) {
                report(&alive);
            } else {
                left_over.extend(alive.iter().map(|&visit| Visit { wraps: [0; 2], ..visit }));
            }
        }
    }
    Ok(left_over.into_iter().filter(is_own).count() as u64)
}
