//! Runs cells alone until they come back, in place or moved.

use std::collections::BTreeSet;

use teralife_core::{
    Rect, Rule, Size,
    identity::{
        numbers::greatest_common_divisor,
        shape::{Cell, Shape},
        wrap,
    },
    life::next_state,
};

/// The work that an attempt at a proof may still do. Stepping one cell once costs 1.
pub struct WorkBudget<'a> {
    pub left: u64,
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl WorkBudget<'_> {
    /// One that nothing interrupts.
    pub(crate) fn of(left: u64) -> Self {
        Self { left, is_interrupted: &|| false }
    }

    /// Takes some `work` from the budget. Returns `None` if the attempt must be given up.
    pub(super) fn spend(&mut self, work: u64) -> Option<()> {
        self.left = self.left.saturating_sub(work);
        (self.left > 0 && !(self.is_interrupted)()).then_some(())
    }
}

/// So many cells to the right and down in so many generations, in lowest terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Velocity {
    pub shift: [i64; 2],
    pub generations: u64,
}

impl Velocity {
    fn new(shift: [i64; 2], generations: u64) -> Self {
        let common =
            shift.map(i64::unsigned_abs).into_iter().fold(generations, greatest_common_divisor);
        Self { shift: shift.map(|cells| cells / common as i64), generations: generations / common }
    }

    /// The whole cells that it has travelled after some `generations`, rounded down.
    pub fn offset(self, generations: u64) -> [i64; 2] {
        self.shift.map(|cells| (cells * generations as i64).div_euclid(self.generations as i64))
    }
}

/// What cells do for ever, if they are left alone.
pub(crate) struct Orbit {
    pub period: u64,
    pub velocity: Velocity,
    /// All the cells that it ever uses, as seen by someone who travels with it. In any generation,
    /// it lies within the envelope moved by the velocity's offset for that generation.
    pub envelope: Shape,
    pub bounds: Rect,
}

impl Orbit {
    /// That of a normalised `start` on the plane, if it is back within `horizon` generations.
    pub fn on_plane(start: &Shape, horizon: u64, rule: Rule) -> Option<Self> {
        let plane = Environment { size: Size::PLANE, rule, background: 0 };
        plane.orbit(start, horizon, &mut WorkBudget::of(u64::MAX))
    }

    pub fn moves(&self) -> bool {
        self.velocity.shift != [0, 0]
    }
}

/// The surface, the rule and the empty space in which the objects run.
#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub size: Size,
    pub rule: Rule,
    /// The state of empty space. Only under a rule with B0 is it ever anything but 0.
    pub background: u8,
}

impl Environment {
    /// The background in each generation from this one on.
    fn backgrounds(self) -> impl Iterator<Item = u8> {
        let next = move |&state: &u8| Some(next_state(&self.rule, [state; 9]));
        std::iter::successors(Some(self.background), next)
    }

    /// The period of empty space, if that ever returns to its present state.
    pub fn period(self) -> Option<u64> {
        let mut later = self.backgrounds().skip(1).take(self.rule.states() as usize);
        later.position(|state| state == self.background).map(|index| index as u64 + 1)
    }

    /// The orbit of a normalised `start`, if it is back within `horizon` generations. On a torus, it
    /// must also leave two cells between itself and its own copies.
    pub fn orbit(self, start: &Shape, horizon: u64, budget: &mut WorkBudget<'_>) -> Option<Orbit> {
        let background_period = self.period()?;
        let mut phase = start.clone();
        for (period, background) in (1..=horizon).zip(self.backgrounds()) {
            budget.spend(phase.population())?;
            phase = phase.next_over(self.rule, background);
            if phase.population() == 0 {
                break;
            }
            if period % background_period == 0
                && let Some(shift) = phase.shift_from(start)
            {
                let orbit = self.trace(start, period, Velocity::new(shift, period));
                let fits = self.size.is_plane()
                    || self.size.check_holds(orbit.bounds.widened(1), "object").is_ok();
                return fits.then_some(orbit);
            }
        }
        None
    }

    fn trace(self, start: &Shape, period: u64, velocity: Velocity) -> Orbit {
        let mut used = BTreeSet::new();
        for (generation, phase) in (0..period).zip(start.phases(self.rule, self.background)) {
            let [dx, dy] = velocity.offset(generation);
            used.extend(phase.cells().iter().map(|cell| [cell.x - dx, cell.y - dy]));
        }
        let envelope = Shape::at(used);
        Orbit { period, velocity, bounds: envelope.bounds(), envelope }
    }

    /// The generations after which `all` the cells of a torus come back, shifted or not.
    pub fn shifted_cycle(
        self,
        all: &Shape,
        longest: u64,
        budget: &mut WorkBudget<'_>,
    ) -> Option<u64> {
        let background_period = self.period()?;
        let start = wrap::cut_open_at(all, [0, 0], self.size);
        let mut phase = start.clone();
        for (cycle, background) in (1..=longest).zip(self.backgrounds()) {
            budget.spend(1 + phase.population())?;
            phase = wrap::next_on(self.size, &phase, self.rule, background);
            if cycle % background_period == 0 && self.is_shifted(&start, &phase, budget)? {
                return Some(cycle);
            }
        }
        None
    }

    /// Tries each shift that takes the first cell of `start` to a cell of `later`.
    fn is_shifted(self, start: &Shape, later: &Shape, budget: &mut WorkBudget<'_>) -> Option<bool> {
        if start.population() != later.population() {
            return Some(false);
        }
        let [width, height] = wrap::sides(self.size);
        let first = start.cells().first()?;
        for target in later.cells() {
            let is_there = |cell: &&Cell<u8>| {
                let x = (cell.x + target.x - first.x).rem_euclid(width);
                let y = (cell.y + target.y - first.y).rem_euclid(height);
                later.cells().binary_search(&Cell { x, y, value: cell.value }).is_ok()
            };
            let matches = start.cells().iter().take_while(is_there).count() as u64;
            if matches == start.population() {
                return Some(true);
            }
            budget.spend(matches)?;
        }
        Some(false)
    }
}
