//! Ships that have been taken out of a soup, and whose places are calculated instead.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::objects::Orbit;
use teralife_core::{Rect, Rule, identity::shape::Shape};
use teralife_engine::cpu::Field;

/// Larger and slower ships stay among the cells.
pub(super) const MOST_CELLS: u32 = 63;
const LONGEST_PERIOD: u64 = 64;

/// One phase of a ship in one orientation.
struct Ship {
    /// This phase, normalised, and the later ones.
    phases: Vec<Shape>,
    orbit: Orbit,
}

/// The ships that a search has met so far.
pub(super) struct KnownShips {
    rule: Rule,
    ships: FxHashMap<Shape, Arc<Ship>>,
    /// A bit for each population that one of them has.
    populations: u64,
}

impl KnownShips {
    pub fn new(rule: Rule) -> Self {
        Self { rule, ships: FxHashMap::default(), populations: 0 }
    }

    /// Takes a normalised `shape` that moves and has this `period`.
    pub fn learn(&mut self, shape: &Shape, period: u64) {
        const MOST_KNOWN: usize = 1 << 16;
        let rule = self.rule;
        if self.ships.len() > MOST_KNOWN
            || period > LONGEST_PERIOD
            || shape.population() > MOST_CELLS.into()
            || self.ships.contains_key(shape)
        {
            return;
        }
        for phase in shape.phases(rule, 0).take(period as usize) {
            for shape in phase.orientations(rule) {
                let Some(orbit) = Orbit::on_plane(&shape, period, rule) else { continue };
                self.populations |= 1u64.unbounded_shl(shape.population() as u32);
                let phases = shape.phases(rule, 0).take(period as usize).collect();
                self.ships.insert(shape, Arc::new(Ship { phases, orbit }));
            }
        }
    }

    pub fn has_one_of(&self, population: u32) -> bool {
        self.populations.unbounded_shr(population) & 1 == 1
    }

    /// Adds a flight from this `generation`, if some `cells` are a known ship that keeps clear of the other `flights`.
    fn launch_one(&self, cells: &Shape, generation: u64, flights: &mut Vec<Flight>) -> bool {
        let Some(ship) = self.ships.get(&cells.normalised()) else { return false };
        let Rect { x, y, .. } = cells.bounds();
        let flight =
            Flight { ship: ship.clone(), corner: [x, y], start: generation, safe_until: 0 };
        let is_clear = !flights.iter().any(|other| flight.may_meet(other));
        flights.extend(is_clear.then_some(flight));
        is_clear
    }

    /// The same for cells that may be several ships. It adds all or none, and returns which.
    pub fn launch(&mut self, cells: &Shape, generation: u64, flights: &mut Vec<Flight>) -> bool {
        if self.launch_one(cells, generation, flights) {
            return true;
        }
        let (earlier, pieces) = (flights.len(), cells.pieces());
        let period = |piece: &Shape| Some(self.ships.get(&piece.normalised())?.orbit.period);
        let Some(period) = pieces.iter().try_fold(0, |most, piece| Some(period(piece)?.max(most)))
        else {
            return false;
        };
        if pieces.iter().all(|piece| self.launch_one(piece, generation, flights)) {
            return true;
        }
        flights.truncate(earlier);
        // Ships that fly side by side can be taken as one.
        let whole = cells.normalised();
        if Orbit::on_plane(&whole, period, self.rule).is_some() {
            self.learn(&whole, period);
        }
        self.launch_one(cells, generation, flights)
    }
}

pub(super) struct Flight {
    ship: Arc<Ship>,
    /// Where the ship was at generation `start`.
    corner: [i64; 2],
    pub start: u64,
    /// Nothing can come near it before this generation.
    pub safe_until: u64,
}

impl Flight {
    /// Its normalised shape and its period.
    pub fn ship(&self) -> (&Shape, u64) {
        (&self.ship.phases[0], self.ship.orbit.period)
    }

    fn bounds(&self, generation: u64) -> Rect {
        let Orbit { bounds, velocity, .. } = &self.ship.orbit;
        bounds.moved(self.corner).moved(velocity.offset(generation - self.start))
    }

    /// It takes the pass from this `generation` as it would alone, if no other cell enters this rectangle.
    pub fn path(&self, generation: u64) -> Rect {
        self.bounds(generation).union(self.bounds(generation + Field::PASS)).widened(2)
    }

    pub fn cells(&self, generation: u64) -> Shape {
        let (flown, Orbit { period, velocity, .. }) = (generation - self.start, &self.ship.orbit);
        let [dx, dy] = velocity.offset(flown - flown % period);
        self.ship.phases[(flown % period) as usize]
            .moved([self.corner[0] + dx, self.corner[1] + dy])
    }

    /// Whether it keeps more than two cells from `rect`, from this `generation` on.
    pub fn has_left(&self, rect: Rect, generation: u64) -> bool {
        let (own, shift) = (self.bounds(generation).widened(2), self.ship.orbit.velocity.shift);
        let is_before = |axis: usize| own.end()[axis] <= [rect.x, rect.y][axis] && shift[axis] <= 0;
        let is_beyond = |axis: usize| [own.x, own.y][axis] >= rect.end()[axis] && shift[axis] >= 0;
        (0..2).any(|axis| is_before(axis) || is_beyond(axis))
    }

    /// Whether it may ever come within two cells of an `other` that has started no later.
    fn may_meet(&self, other: &Self) -> bool {
        let speed = |flight: &Self, axis: usize| {
            let velocity = flight.ship.orbit.velocity;
            velocity.shift[axis] as f64 / velocity.generations as f64
        };
        // Each of the two lags behind a steady motion by less than a cell.
        let (own, others) = (self.bounds(self.start).widened(3), other.bounds(self.start));
        // They are near each other on all axes only between these times.
        let (mut from, mut until) = (0.0, f64::INFINITY);
        for axis in 0..2 {
            // They overlap while it has gained between these two distances on the other.
            let least = ([others.x, others.y][axis] - own.end()[axis]) as f64;
            let most = (others.end()[axis] - [own.x, own.y][axis]) as f64;
            let gain = speed(self, axis) - speed(other, axis);
            if gain != 0.0 {
                let times = [least / gain, most / gain];
                (from, until) =
                    (times[0].min(times[1]).max(from), times[0].max(times[1]).min(until));
            } else if least >= 0.0 || most <= 0.0 {
                return false;
            }
        }
        from <= until
    }
}
