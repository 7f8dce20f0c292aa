//! Burns a soup of two states down to its ash, in a [`Field`].
//!
//! A ship would keep the field busy until it reached the edge. So one that is alone is lifted out, and from then on
//! only its place is calculated. It is put back before anything can come near it, so the cells are always exact.

use super::{
    head_start::HeadStart,
    ships::{Flight, KnownShips, MOST_CELLS},
};
use teralife_core::{Rect, Result, Rule, identity::shape::Shape};
use teralife_engine::cpu::Field;

/// Why a burner has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// All in the field has a period of 1 or 2, and no ship will ever come near anything.
    Quiet,
    /// The field seems to repeat with a longer period.
    Repeating,
    /// The cells have outgrown the field, or burnt for too long.
    Beyond,
    /// It has done enough for one call.
    Paused,
}

/// A soup that burns for longer is left to the engines.
const MOST_GENERATIONS: u64 = 1 << 16;

pub(super) struct Burner {
    pub field: Field,
    pub ships: KnownShips,
    pub flights: Vec<Flight>,
    pub generation: u64,
    /// The field has been quiet since this generation, if it is now.
    pub quiet_since: u64,
    /// A signature of the field that is watched for, and the generation at which a new one is taken.
    signature: Option<u64>,
    next_signature: u64,
    islands: Vec<Rect>,
}

impl Burner {
    pub fn new(rule: Rule, rank: usize) -> Result<Self> {
        Ok(Self {
            field: Field::new(rule, rank)?,
            ships: KnownShips::new(rule),
            flights: Vec::new(),
            generation: 0,
            quiet_since: 0,
            signature: None,
            next_signature: 0,
            islands: Vec::new(),
        })
    }

    /// Starts from the `cells` of some `generation`, which fit the field.
    pub fn start(&mut self, cells: &Shape, generation: u64) {
        self.field.clear();
        self.field.draw(cells);
        self.flights.clear();
        (self.generation, self.quiet_since) = (generation, generation);
        (self.signature, self.next_signature) = (None, generation);
    }

    /// Starts from where a GPU has stopped, if that is sure to be right. Returns whether it is.
    pub fn take_over(&mut self, head_start: &HeadStart) -> bool {
        let Some(flights) = head_start.flights(&mut self.ships) else { return false };
        self.start(&head_start.cells, head_start.generation);
        self.flights = flights;
        true
    }

    /// All the present cells, with those of the ships.
    pub fn cells(&self) -> Shape {
        let mut cells = self.field.cells();
        for flight in &self.flights {
            cells.extend(flight.cells(self.generation).cells());
        }
        Shape::new(cells)
    }

    /// Lifts out the ships that are alone. It looks for several that fly close together only if it `is_thorough`.
    fn lift_ships(&mut self, is_thorough: bool) {
        self.field.find_islands(&mut self.islands);
        while let Some(island) = self.islands.pop() {
            let population = self.field.population(island);
            if (self.ships.has_one_of(population) || is_thorough && population <= MOST_CELLS)
                && self.ships.launch(
                    &Shape::new(self.field.cells_in(island)),
                    self.generation,
                    &mut self.flights,
                )
            {
                self.field.erase(island);
            }
        }
    }

    /// Puts back each ship that something may come near in the next pass. Returns whether they fit the field.
    fn land_ships(&mut self) -> bool {
        let mut index = 0;
        while let Some(flight) = self.flights.get_mut(index) {
            index += 1;
            if flight.safe_until > self.generation {
                continue;
            }
            let (path, reach) = (flight.path(self.generation), self.field.reach());
            let gap = |axis: usize| {
                ([path.x, path.y][axis] - reach.end()[axis])
                    .max([reach.x, reach.y][axis] - path.end()[axis])
            };
            // The ship and the cells approach each other by at most two cells in a generation.
            let safe = (gap(0).max(gap(1)) - 2 * Field::PASS as i64) / 2;
            if safe > 0 {
                flight.safe_until = self.generation + safe as u64;
            } else if !self.field.stays_empty(path) {
                if !self.field.draw(&flight.cells(self.generation)) {
                    return false;
                }
                // The others may now be near something.
                self.flights.swap_remove(index - 1);
                self.flights.iter_mut().for_each(|flight| flight.safe_until = 0);
                index = 0;
            }
        }
        true
    }

    /// Whether the field has a signature that it has had before. It says so once for each that it has taken.
    fn seems_to_repeat(&mut self) -> bool {
        let is_same = self.signature.take_if(|earlier| *earlier == self.field.signature).is_some();
        if self.generation >= self.next_signature {
            self.signature = Some(self.field.signature);
            self.next_signature = self.generation + (self.generation / 8).max(16 * Field::PASS);
        }
        is_same
    }

    pub fn burn(&mut self) -> Stop {
        const PASSES_IN_A_CALL: u32 = 128;
        let mut quiet_bounds = None;
        for _ in 0..PASSES_IN_A_CALL {
            if self.field.is_quiet() {
                // The other phase of an oscillator may reach a cell further.
                let bounds = *quiet_bounds.get_or_insert_with(|| self.field.bounds().widened(1));
                if self.flights.iter().all(|flight| flight.has_left(bounds, self.generation)) {
                    return Stop::Quiet;
                }
            }
            let fits = self.land_ships();
            let was_quiet = self.field.is_quiet();
            if !fits || self.generation >= MOST_GENERATIONS || !self.field.step() {
                return Stop::Beyond;
            }
            self.generation += Field::PASS;
            if was_quiet {
                continue;
            }
            (quiet_bounds, self.quiet_since) = (None, self.generation);
            // These are odd, so that a ship is seen in each of its places among the blocks.
            let passes = self.generation / Field::PASS;
            if passes.is_multiple_of(3) {
                self.lift_ships(passes.is_multiple_of(33));
            }
            if !self.field.is_quiet() && self.seems_to_repeat() {
                return Stop::Repeating;
            }
        }
        Stop::Paused
    }
}
