//! What a rule of Larger than Life means. How it is written is in `range_text`.
//!
//! A cell's *sum* is taken over the square of the rule's radius, the cell itself included. Each cell there
//! adds its *weight*, which depends on its place, times the *value* of its state. Mostly a weight is 1 within
//! some shape, and only state 1 has a value.

use std::ops::RangeInclusive;

/// Which cells of the square count, and for how much.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    Square,
    Diamond,
    Circle,
    /// A slightly smaller circle, which has a single cell at each of its four ends.
    Euclidean,
    Checkerboard,
    AlignedCheckerboard,
    Cross,
    Saltire,
    Star,
    Hash,
    Hexagon,
    Asterisk,
    Tripod,
    Gaussian,
    /// Whether each cell counts, row by row.
    Custom(Vec<bool>),
    /// The weight of each cell, row by row, and the value of each state unless only state 1 has one.
    Weighted(Vec<i8>, Vec<u8>),
}

/// A rule in which only a cell's own state and its sum matter.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeRule {
    pub radius: u32,
    pub states: u32,
    pub neighbourhood: Neighbourhood,
    /// The counts with which a dead cell is born, and those with which a live one survives, as written.
    pub lists: [Vec<RangeInclusive<u32>>; 2],
    /// Whether a count includes the cell itself. A rule in HROT's notation does not say, and it then does not.
    pub counts_middle: Option<bool>,
    /// The neighbourhood as written, from its letter on.
    pub(super) spelling: String,
}

impl RangeRule {
    /// The weight of the cell that lies `x` to the right and `y` below, anywhere.
    pub fn weight(&self, x: i32, y: i32) -> i32 {
        use Neighbourhood::*;
        let (radius, across, down) = (self.radius as i32, x.abs(), y.abs());
        if across.max(down) > radius {
            return 0;
        }
        let index = ((y + radius) * (2 * radius + 1) + x + radius) as usize;
        let counts = match &self.neighbourhood {
            Square => true,
            Diamond => across + down <= radius,
            Circle => x * x + y * y <= radius * (radius + 1),
            Euclidean => x * x + y * y <= radius * radius,
            Checkerboard => (across + down) % 2 == 1,
            AlignedCheckerboard => (across + down) % 2 == 0,
            Cross => x * y == 0,
            Saltire => across == down,
            Star => x * y == 0 || across == down,
            Hash => across == 1 || down == 1,
            Hexagon => (x - y).abs() <= radius,
            Asterisk => x * y == 0 || x == y,
            Tripod => x * y == 0 && x + y < 0 || x == y && x > 0,
            Custom(cells) => cells[index],
            Gaussian => return (radius + 1 - across) * (radius + 1 - down),
            Weighted(weights, _) => return weights[index].into(),
        };
        (counts || (x, y) == (0, 0)).into()
    }

    /// Each place that has a weight, with that weight.
    pub fn weights(&self) -> impl Iterator<Item = (i32, i32, i32)> {
        let side = -(self.radius as i32)..=self.radius as i32;
        let places = side.clone().flat_map(move |y| side.clone().map(move |x| (x, y)));
        places.map(|(x, y)| (x, y, self.weight(x, y))).filter(|place| place.2 != 0)
    }

    /// What a cell in this `state` adds to a sum, for each unit of its weight.
    pub fn value(&self, state: u8) -> i32 {
        match &self.neighbourhood {
            Neighbourhood::Weighted(_, values) if !values.is_empty() => {
                values.get(usize::from(state)).map_or(0, |&value| value.into())
            }
            _ => (state == 1).into(),
        }
    }

    /// The sum where every cell is in this `state`.
    pub fn uniform_sum(&self, state: u8) -> i64 {
        match self.value(state) {
            0 => 0,
            value => self.weights().map(|place| i64::from(place.2) * i64::from(value)).sum(),
        }
    }

    /// The highest count that a list may have. Golly allows a birth the same as a survival.
    pub fn highest_count(&self) -> u32 {
        let weights: u32 = self.weights().map(|place| place.2.max(0) as u32).sum();
        let value = (0..=u8::MAX).map(|state| self.value(state)).max().unwrap_or(1);
        let has_own_weight =
            matches!(self.neighbourhood, Neighbourhood::Gaussian | Neighbourhood::Weighted(..));
        weights * value as u32 + u32::from(self.counts_middle == Some(true))
            - u32::from(!has_own_weight)
    }

    /// By how much a live cell's sum exceeds its count. These are Golly's conventions.
    fn excess(&self) -> i64 {
        let counts_middle = i64::from(self.counts_middle == Some(true));
        match self.neighbourhood {
            Neighbourhood::Weighted(..) => 0,
            Neighbourhood::Gaussian => -counts_middle,
            _ => 1 - counts_middle,
        }
    }

    /// The sums with which a cell that `is_alive`, or is dead, is alive in the next generation. They are in
    /// order, and apart.
    pub fn sums(&self, is_alive: bool) -> impl Iterator<Item = RangeInclusive<i64>> {
        let excess = if is_alive { self.excess() } else { 0 };
        let list = self.lists[usize::from(is_alive)].iter();
        list.map(move |counts| {
            i64::from(*counts.start()) + excess..=i64::from(*counts.end()) + excess
        })
    }

    /// What becomes of a cell that has this `state` and this `sum`.
    #[inline]
    pub fn next_state(&self, state: u8, sum: i64) -> u8 {
        match state {
            0 | 1 if self.sums(state == 1).any(|sums| sums.contains(&sum)) => 1,
            0 => 0,
            _ => ((u32::from(state) + 1) % self.states) as u8,
        }
    }

    /// Whether it is the same however a square is turned or flipped.
    pub fn is_isotropic(&self) -> bool {
        self.weights().all(|(x, y, weight)| [self.weight(-x, y), self.weight(y, x)] == [weight; 2])
    }

    /// The weights less those one `step` further on, where that is not 0. Along a line of such steps, each
    /// sum is the one before it plus the cells at these places.
    pub fn differences(&self, steps: &[[i32; 2]]) -> Vec<(i32, i32, i32)> {
        let mut terms = vec![(0, 0, 1)];
        for [dx, dy] in steps {
            terms = terms
                .into_iter()
                .flat_map(|(x, y, sign)| [(x, y, sign), (x + dx, y + dy, -sign)])
                .collect();
        }
        let side = -(self.radius as i32) - 2..=self.radius as i32 + 2;
        let difference =
            |x, y| terms.iter().map(|(dx, dy, sign)| sign * self.weight(x + dx, y + dy)).sum();
        let places = side.clone().flat_map(|y| side.clone().map(move |x| (x, y)));
        places.map(|(x, y)| (x, y, difference(x, y))).filter(|place| place.2 != 0).collect()
    }
}
