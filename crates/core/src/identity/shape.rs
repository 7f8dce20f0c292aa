//! A pattern on the unbounded plane, as a list of its cells. The time for a step depends on the
//! number of cells, and not on the space between them.

use crate::{Cells, Rect, Rule, life::next_state};

/// A cell that is not dead. Cells are ordered as text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell<T> {
    pub y: i64,
    pub x: i64,
    /// It is never `T::default()`, which stands for a dead cell.
    pub value: T,
}

/// Calls `visit` with the position and the nine values of every neighbourhood that holds one of
/// `cells`. Those are in order, and so are the calls.
pub fn visit_neighbourhoods<T: Copy + Default>(
    mut cells: &[Cell<T>],
    mut visit: impl FnMut(i64, i64, [T; 9]),
) {
    let mut y = i64::MIN;
    while let Some(first) = cells.first() {
        y = y.max(first.y - 1);
        let start_of = |row: i64| cells.partition_point(|cell| cell.y < row);
        let starts = [y, y + 1, y + 2].map(start_of);
        let rows = [0..starts[0], starts[0]..starts[1], starts[1]..starts[2]];
        visit_row(rows.map(|row| &cells[row]), |x, around| visit(x, y, around));
        cells = &cells[starts[0]..];
        y += 1;
    }
}

/// Visits the neighbourhoods whose centres are in the middle one of three `rows`.
fn visit_row<T: Copy + Default>(mut rows: [&[Cell<T>]; 3], mut visit: impl FnMut(i64, [T; 9])) {
    let mut x = i64::MIN;
    while let Some(nearest) = rows.iter().filter_map(|row| Some(row.first()?.x)).min() {
        x = x.max(nearest - 1);
        let mut around = [T::default(); 9];
        for (row, values) in rows.iter_mut().zip(around.chunks_mut(3)) {
            for cell in row.iter().take_while(|cell| cell.x <= x + 1) {
                values[(cell.x + 1 - x) as usize] = cell.value;
            }
            if row.first().is_some_and(|cell| cell.x < x) {
                *row = &row[1..];
            }
        }
        visit(x, around);
        x += 1;
    }
}

/// Cells with their states, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape(Vec<Cell<u8>>);

impl Shape {
    pub fn of(cells: &Cells) -> Self {
        Self(cells.live().map(|(x, y, value)| Cell { x: x.into(), y: y.into(), value }).collect())
    }

    /// Live cells at these different positions, each an x and a y.
    pub fn at(positions: impl IntoIterator<Item = [i64; 2]>) -> Self {
        Self::new(positions.into_iter().map(|[x, y]| Cell { x, y, value: 1 }).collect())
    }

    /// These `cells`, which are at different positions, in any order.
    pub fn new(mut cells: Vec<Cell<u8>>) -> Self {
        cells.sort_unstable();
        Self(cells)
    }

    #[inline]
    pub fn cells(&self) -> &[Cell<u8>] {
        &self.0
    }

    #[inline]
    pub fn population(&self) -> u64 {
        self.0.len() as u64
    }

    /// The next generation under `rule`, in which empty space must stay empty.
    pub fn next(&self, rule: Rule) -> Self {
        self.next_over(rule, 0)
    }

    /// The next generation under any rule, where empty space is in the state `background`. The
    /// cells are then those that differ from empty space, and a value is a state XOR that of empty
    /// space. Under Larger than Life, that must be dead.
    pub fn next_over(&self, rule: Rule, background: u8) -> Self {
        if let Some(range) = rule.range() {
            return Self(super::long_range::next(&self.0, range));
        }
        let next_background = next_state(&rule, [background; 9]);
        let mut next = Vec::with_capacity(self.0.len());
        visit_neighbourhoods(&self.0, |x, y, around| {
            let value = next_state(&rule, around.map(|value| value ^ background)) ^ next_background;
            if value != 0 {
                next.push(Cell { x, y, value });
            }
        });
        Self(next)
    }

    /// This generation and all later ones, as [`Self::next_over`] gives them. Each is computed only
    /// when it is asked for.
    pub fn phases(&self, rule: Rule, mut background: u8) -> impl Iterator<Item = Self> + use<> {
        let mut phase = self.clone();
        let later = std::iter::repeat_with(move || {
            phase = phase.next_over(rule, background);
            background = next_state(&rule, [background; 9]);
            phase.clone()
        });
        std::iter::once(self.clone()).chain(later)
    }

    /// How far to the right and down `earlier` must move to become this shape, if it is the same one.
    pub fn shift_from(&self, earlier: &Self) -> Option<[i64; 2]> {
        let mut pairs = self.0.iter().zip(&earlier.0);
        let offset = |(new, old): (&Cell<u8>, &Cell<u8>)| [new.x - old.x, new.y - old.y];
        let shift = pairs.clone().next().map_or([0, 0], offset);
        let is_same = self.0.len() == earlier.0.len()
            && pairs.all(|(new, old)| new.value == old.value && offset((new, old)) == shift);
        is_same.then_some(shift)
    }

    /// The smallest rectangle that holds the cells. With none, it is empty.
    pub fn bounds(&self) -> Rect {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else {
            return Rect::new(0, 0, 0, 0);
        };
        let left = self.0.iter().fold(first.x, |left, cell| left.min(cell.x));
        let right = self.0.iter().fold(first.x, |right, cell| right.max(cell.x));
        Rect::new(left, first.y, left.abs_diff(right) + 1, first.y.abs_diff(last.y) + 1)
    }

    /// The same cells, moved until their bounds start at (0, 0).
    pub fn normalised(&self) -> Self {
        let bounds = self.bounds();
        let moved = |cell: &Cell<u8>| Cell { x: cell.x - bounds.x, y: cell.y - bounds.y, ..*cell };
        Self(self.0.iter().map(moved).collect())
    }

    /// Its eight rotations and reflections, each normalised, with every cell in state 1.
    pub fn orientations(&self) -> impl Iterator<Item = Self> {
        (0..8).map(|number| {
            let turn = |cell: &Cell<u8>| {
                let x = if number & 1 == 0 { cell.x } else { -cell.x };
                let y = if number & 2 == 0 { cell.y } else { -cell.y };
                if number & 4 == 0 { [x, y] } else { [y, x] }
            };
            Self::at(self.0.iter().map(turn)).normalised()
        })
    }
}
