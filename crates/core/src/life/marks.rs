//! History and Super rules, which add marks to the cells of a rule of two states, their *base*.
//!
//! The odd states are alive and the even ones dead. Only state 6, the *boundary*, changes who lives: it
//! is never born, and kills the live cells beside it.

use super::{
    Rule,
    diagram::{Diagram, Reading, place},
    rule::CENTRE,
};
use crate::Result;

pub(super) const HISTORY_STATES: u32 = 7;
pub(super) const SUPER_STATES: u32 = 26;
pub(super) const BOUNDARY: u8 = 6;

/// The names and colours of the states. A colour is `None` where the palette's is meant.
pub(super) const APPEARANCE: [(&str, Option<[u8; 3]>); SUPER_STATES as usize] = [
    ("dead", None),
    ("alive", None),
    ("once alive", Some([40, 70, 150])),
    ("marked, alive", Some([120, 220, 160])),
    ("marked, dead", Some([200, 50, 50])),
    ("starting cell", Some([240, 200, 60])),
    ("boundary", Some([120, 120, 120])),
    ("second mark, alive", Some([240, 150, 210])),
    ("second mark, dead", Some([130, 40, 110])),
    ("first trail, alive", Some([130, 200, 250])),
    ("first trail, dead", Some([20, 90, 120])),
    ("second trail, alive", Some([250, 170, 100])),
    ("second trail, dead", Some([120, 70, 20])),
    ("no trail 1", Some([230, 110, 110])),
    ("label, gone at once", Some([170, 170, 90])),
    ("no trail 2", Some([170, 220, 70])),
    ("label, until touched", Some([90, 130, 90])),
    ("no trail 3", Some([60, 200, 200])),
    ("label, lit 1", Some([90, 90, 170])),
    ("no trail 4", Some([150, 130, 250])),
    ("label, lit 2", Some([130, 90, 170])),
    ("no trail 5", Some([220, 90, 230])),
    ("label, lit 3", Some([170, 90, 140])),
    ("no trail 6", Some([250, 130, 40])),
    ("label, waiting", Some([90, 130, 160])),
    ("no trail 7", Some([200, 190, 160])),
];

/// The next state under a History rule, given whether the base rule has the cell alive next.
pub(super) fn next_with_history(state: u8, lives: bool, is_beside_boundary: bool) -> u8 {
    match state {
        0 | 2 if lives => 1,
        4 if lives => 3,
        1 if !lives || is_beside_boundary => 2,
        3 | 5 if !lives || is_beside_boundary => 4,
        _ => state,
    }
}

/// What a cell of a Super rule knows of its neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Seen {
    own: u8,
    /// The live cells, as a neighbourhood of the base rule.
    alive: u32,
    /// A bit for each of the neighbours' states that can matter to it.
    states: u32,
}

/// A set of states.
const fn any_of(states: &[u8]) -> u32 {
    match states {
        [] => 0,
        [first, rest @ ..] => 1 << *first | any_of(rest),
    }
}

const ALIVE: u32 = 0xAAAA_AAAA;
const TRAILLESS: u32 = ALIVE & !0 << 13;
const INPUTS: [u8; 9] =
    [place::C, place::NW, place::N, place::NE, place::W, place::E, place::SW, place::S, place::SE];

/// The state of a cell that is born to parents in these `states`.
fn newborn(states: u32) -> u8 {
    let highest = states.checked_ilog2().unwrap_or(0) as u8;
    let others = states & !(1 << highest);
    match highest {
        9.. if others == 0 => highest,
        13.. if others == any_of(&[3]) => highest,
        9 | 11 if others == any_of(&[7]) => highest,
        _ if states != 0 && states & !(TRAILLESS | any_of(&[7])) == 0 => 13,
        _ => 1,
    }
}

/// A set of parents' states that gives the same newborn as `states` does, whichever join it.
fn like(states: u32) -> u32 {
    match newborn(states) {
        _ if states.count_ones() < 2 => states,
        1 => any_of(&[1]),
        13 if states & any_of(&[3]) == 0 => any_of(&[13, 15]),
        _ => states,
    }
}

struct Super(Rule);

impl Reading for Super {
    type Seen = Seen;

    fn see(&mut self, seen: &Seen, level: usize, state: u8) -> Result<Seen> {
        let bit = 1 << INPUTS[level];
        if bit == CENTRE {
            return Ok(Seen { own: state, alive: bit * u32::from(state % 2), states: 0 });
        } else if self.0.neighbours().mask() & bit == 0 {
            return Ok(*seen);
        }
        let wanted = match seen.own {
            4 | BOUNDARY => 0,
            own if own % 2 == 1 || own == 8 => any_of(&[BOUNDARY]),
            ..14 => ALIVE,
            16 => ALIVE | any_of(&[BOUNDARY, 14]),
            18 => ALIVE | any_of(&[BOUNDARY, 22]),
            20 => ALIVE | any_of(&[BOUNDARY, 18]),
            22 => ALIVE | any_of(&[BOUNDARY, 20]),
            _ => ALIVE | any_of(&[BOUNDARY, 14, 18]),
        };
        let states = seen.states | 1 << state & wanted;
        let alive = seen.alive | (bit * u32::from(state % 2));
        Ok(Seen { own: seen.own, alive, states: states & !ALIVE | like(states & ALIVE) })
    }

    fn result(&self, &Seen { own, alive, states }: &Seen) -> u8 {
        let is_beside = |set: u32| states & set != 0;
        let is_stopped = is_beside(any_of(&[BOUNDARY]));
        match (own, self.0.lives(alive)) {
            (7 | 8 | 13.., _) if is_stopped => 0,
            (_, true) if own % 2 == 1 && !is_stopped => own,
            (5, _) => 4,
            _ if own % 2 == 1 => (own + 1) * u8::from(own < 13),
            (BOUNDARY, _) => own,
            (4 | 8, true) => own - 1,
            (_, true) => newborn(states & ALIVE),
            (14, _) => 0,
            (16, _) if is_beside(ALIVE | any_of(&[14])) => 14,
            (18, _) if is_beside(any_of(&[22])) => 22,
            (20, _) if is_beside(any_of(&[18])) => 18,
            (22, _) if is_beside(any_of(&[20])) => 20,
            (24, _) if is_beside(ALIVE | any_of(&[14, 18])) => 18,
            _ => own,
        }
    }

    fn first_like(&self, level: usize, state: u8) -> u8 {
        let is_plainly_dead = level > 0 && matches!(state, 2 | 4 | 8 | 10 | 12 | 16 | 24);
        if is_plainly_dead { 0 } else { state }
    }
}

/// The diagram of the Super rule with this `base`.
pub(super) fn super_diagram(base: Rule) -> Result<Diagram> {
    Diagram::of(Super(base), Seen::default(), SUPER_STATES, &INPUTS)
}
