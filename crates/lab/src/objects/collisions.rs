//! Decides whether objects of different velocities ever come within two cells of each other.
//!
//! The objects of one velocity form a group, which moves as one rigid body. Still lifes and
//! oscillators are the group that stands still. Seen from one group, another moves by a fixed
//! *step* in each round of so many generations: a glider passes a block by (1, 1) in every four.
//!
//! A *path* is all the cells that lie a whole number of steps from each other. So two groups meet
//! only if a cell that one of them comes near during the first round shares its path with a cell of
//! the other. On the plane a path is a straight line, and the second cell must also lie ahead of
//! the first. On a torus a path is a loop, so all of it lies ahead. A glider's path on a 640 x 480
//! torus crosses every row at every 160th column; on 641 x 480 it passes through every cell.

use std::collections::{BTreeSet, HashMap};

use super::orbit::{Orbit, Velocity};
use teralife_core::{
    Rect, Size,
    identity::{
        numbers::{greatest_common_divisor, least_common_multiple},
        wrap,
    },
};

/// The objects of one velocity, each with the place from which its envelope counts.
pub(super) struct VelocityGroup<'a> {
    pub velocity: Velocity,
    pub objects: Vec<(&'a Orbit, [i64; 2])>,
}

impl VelocityGroup<'_> {
    fn cells(&self) -> impl Iterator<Item = [i64; 2]> {
        self.objects.iter().flat_map(|&(orbit, [x, y])| {
            orbit.envelope.cells().iter().map(move |cell| [x + cell.x, y + cell.y])
        })
    }

    fn bounds(&self) -> Option<Rect> {
        let placed = |&(orbit, corner): &(&Orbit, [i64; 2])| orbit.bounds.moved(corner);
        self.objects.iter().map(placed).reduce(Rect::union)
    }

    /// Whether one of its envelopes ever comes within two cells of one of the `other` group's. It is
    /// quickest if this group is the smaller.
    pub fn meets(&self, other: &Self, size: Size) -> bool {
        let Some(target) = other.bounds() else { return false };
        let round = least_common_multiple(self.velocity.generations, other.velocity.generations);
        let offset = |generations: u64| {
            let (own, others) =
                (self.velocity.offset(generations), other.velocity.offset(generations));
            [own[0] - others[0], own[1] - others[1]]
        };
        let step = offset(round);
        let reached: BTreeSet<[i64; 2]> = (0..round).map(offset).flat_map(within_two).collect();
        let has_passed = |cell: [i64; 2], axis: usize| {
            let is_before = cell[axis] < [target.x, target.y][axis];
            let is_beyond = cell[axis] >= target.end()[axis];
            size.is_plane() && (is_before && step[axis] <= 0 || is_beyond && step[axis] >= 0)
        };

        let paths = Paths::new(step, size);
        let mut rearmost: HashMap<[i64; 2], i64> = HashMap::new();
        for [x, y] in self.cells() {
            for cell in reached.iter().map(|[dx, dy]| [x + dx, y + dy]) {
                if !has_passed(cell, 0) && !has_passed(cell, 1) {
                    let (path, along) = paths.locate(cell);
                    let rear = rearmost.entry(path).or_insert(along);
                    *rear = along.min(*rear);
                }
            }
        }
        let lies_ahead = |cell: [i64; 2]| {
            let (path, along) = paths.locate(cell);
            rearmost.get(&path).is_some_and(|&rear| along >= rear)
        };
        !rearmost.is_empty() && other.cells().any(lies_ahead)
    }
}

/// The 25 cells that are at most two from this one.
pub(super) fn within_two([x, y]: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
    (-2..=2).flat_map(move |dy| (-2..=2).map(move |dx| [x + dx, y + dy]))
}

/// Names each path by one of its cells, which is found by stepping back along it.
enum Paths {
    Plane {
        step: [i64; 2],
    },
    Torus {
        sides: [i64; 2],
        /// The rows of one step, from 0 up to the height.
        rows: i64,
        /// A path visits columns that are so far apart, and in each of them rows that are so far
        /// apart.
        spacing: [i64; 2],
        /// The steps that take a path to the next of its columns on the right.
        steps_to_next: i64,
    },
}

/// The number by which `factor` must be multiplied to leave their greatest common divisor, modulo
/// `modulus`. This is Euclid's extended algorithm.
fn multiplier(factor: i64, modulus: i64) -> i64 {
    let (mut larger, mut smaller) = ((modulus, 0), (factor, 1));
    while smaller.0 != 0 {
        let times = larger.0 / smaller.0;
        (larger, smaller) = (smaller, (larger.0 - times * smaller.0, larger.1 - times * smaller.1));
    }
    larger.1
}

impl Paths {
    /// The paths along a `step`, which is not zero.
    fn new(step: [i64; 2], size: Size) -> Self {
        if size.is_plane() {
            return Self::Plane { step };
        }
        let divisor = |a: i64, b: i64| greatest_common_divisor(a as u64, b as u64) as i64;
        let [width, height] = wrap::sides(size);
        let (columns, rows) = (step[0].rem_euclid(width), step[1].rem_euclid(height));
        let across = divisor(columns, width);
        // After `width / across` steps, a path is back in the same column.
        let spacing = [across, divisor(width / across * rows, height)];
        let steps_to_next = multiplier(columns, width);
        Self::Torus { sides: [width, height], rows, spacing, steps_to_next }
    }

    /// The path of a cell, and how many steps along it the cell is. On a torus that is always 0.
    fn locate(&self, cell: [i64; 2]) -> ([i64; 2], i64) {
        match *self {
            Self::Plane { step } => {
                let axis = usize::from(step[0] == 0);
                let along = cell[axis].div_euclid(step[axis]);
                ([cell[0] - along * step[0], cell[1] - along * step[1]], along)
            }
            Self::Torus { sides: [width, height], rows, spacing, steps_to_next } => {
                let x = cell[0].rem_euclid(width);
                let steps = (x / spacing[0] * steps_to_next).rem_euclid(width / spacing[0]);
                let y = cell[1].rem_euclid(height) - steps * rows;
                ([x % spacing[0], y.rem_euclid(spacing[1])], 0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_cells_of_a_torus_share_a_path_just_when_steps_lead_from_one_to_the_other() {
        let steps = || (-4..=4).flat_map(|dx| (-3..=3).map(move |dy| [dx, dy]));
        for (width, height) in [(1, 5), (6, 6), (12, 8), (9, 10), (4, 18)] {
            for step in steps().filter(|&step| step != [0, 0]) {
                let paths = Paths::new(step, Size::of(width as u32, height as u32));
                let after = |steps: i64| {
                    [(steps * step[0] - 7).rem_euclid(width), (steps * step[1]).rem_euclid(height)]
                };
                let visited: BTreeSet<_> = (0..width * height).map(after).collect();
                for cell in (0..width).flat_map(|x| (0..height).map(move |y| [x, y])) {
                    let is_shared = paths.locate(cell) == paths.locate([-7, 0]);
                    assert_eq!(is_shared, visited.contains(&cell), "{width}x{height} {step:?}");
                }
            }
        }
    }

    #[test]
    fn paths_on_the_largest_torus_do_not_overflow() {
        let paths = Paths::new([-3, -7], Size::of(1_999_999_999, 1_999_999_999));
        assert_eq!(paths.locate([-1, -1]), paths.locate([-4, -8]));
        assert_ne!(paths.locate([-1, -1]), paths.locate([-4, -7]));
    }
}
