//! A pattern on the unbounded plane, as a list of its cells. The time for a step depends on the
//! number of cells, and not on the space between them.

use super::sets::DisjointSets;
use crate::{
    Cells, Rect, Result, Rule, Size,
    life::{Neighbours, next_state},
};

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

/// Joins each of some `cells`, which are in order, to all within two of it. No cell has neighbours in two of these sets.
pub fn neighbouring<T>(cells: &[Cell<T>]) -> DisjointSets {
    let mut sets = DisjointSets::new(cells.len());
    // For this row and the two above: the first cell that is not too far to the left.
    let mut starts = [0; 3];
    for (index, cell) in cells.iter().enumerate() {
        for (y, start) in (cell.y - 2..).zip(&mut starts) {
            while (cells[*start].y, cells[*start].x) < (y, cell.x - 2) {
                *start += 1;
            }
            let is_near = |&other: &usize| cells[other].y == y && cells[other].x <= cell.x + 2;
            for other in (*start..index).take_while(is_near) {
                sets.join(other as u32, index as u32);
            }
        }
    }
    sets
}

/// Cells with their states, in order.
#[derive(Clone, Default, Debug, PartialEq, Eq, Hash)]
pub struct Shape(Vec<Cell<u8>>);

impl Shape {
    pub fn of(cells: &Cells) -> Self {
        Self(cells.live().map(|(x, y, value)| Cell { x: x.into(), y: y.into(), value }).collect())
    }

    /// The cells within its bounds, with the bit planes of `rule`.
    pub fn to_cells(&self, rule: Rule) -> Result<Cells> {
        let Rect { x, y, width, height } = self.bounds();
        Size::from_sides(width.max(1), height.max(1))?;
        let mut cells = Cells::with_bit_planes(width as u32, height as u32, rule.bit_planes())?;
        for cell in &self.0 {
            cells.set((cell.x - x) as u32, (cell.y - y) as u32, cell.value)?;
        }
        Ok(cells)
    }

    /// The groups in which each cell is within two of another.
    pub fn pieces(&self) -> Vec<Self> {
        let mut pieces = Vec::new();
        neighbouring(&self.0).visit_sets(&self.0, |cells| pieces.push(Self(cells.to_vec())));
        pieces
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
        self.moved([-bounds.x, -bounds.y])
    }

    pub fn moved(&self, [dx, dy]: [i64; 2]) -> Self {
        let moved = |cell: &Cell<u8>| Cell { x: cell.x + dx, y: cell.y + dy, ..*cell };
        Self(self.0.iter().map(moved).collect())
    }

    /// Its rotations and reflections on the grid of `rule`, each normalised. Squares have eight, and hexagons twelve.
    pub fn orientations(&self, rule: Rule) -> impl Iterator<Item = Self> {
        let is_hexagonal = rule.neighbours() == Neighbours::Hexagonal;
        let rotate = move |[x, y]: [i64; 2], _| if is_hexagonal { [x - y, x] } else { [-y, x] };
        (0..if is_hexagonal { 12 } else { 8 }).map(move |number| {
            let turn = |cell: &Cell<u8>| {
                let start = if number % 2 == 0 { [cell.x, cell.y] } else { [cell.y, cell.x] };
                let [x, y] = (0..number / 2).fold(start, rotate);
                Cell { x, y, ..*cell }
            };
            Self::new(self.0.iter().map(turn).collect()).normalised()
        })
    }
}
