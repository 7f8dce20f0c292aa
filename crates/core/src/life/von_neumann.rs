//! Von Neumann's rule of 29 states, and Renato Nobili's and Tim Hutton's extensions of it, with the
//! states numbered as in Golly.
//!
//! An *arrow* passes a signal on in its direction. A *confluent* cell fires all arrows that do not point at
//! it, two generations after all the ordinary arrows that do point at it were excited together. A signal
//! into empty space makes it *sensitised*, and the next few signals or gaps spell what it becomes.
//! Special arrows destroy ordinary arrows and confluent cells, and ordinary arrows destroy special ones.
//!
//! Nobili lets two signals cross in a confluent cell, and lets one with no output keep its state. Hutton also lets one line of ordinary arrows write a
//! cell and then retract, and turns what it writes with the line.

use super::diagram::{Diagram, Reading, place};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    VonNeumann,
    Nobili,
    Hutton,
}

/// The directions 0 to 3, in the order of the arrows' states.
const SIDES: [u8; 4] = [place::E, place::N, place::W, place::S];
const ARROWS: u8 = 9;
/// What an arrow's state has added for being excited, and for being special.
const EXCITED: u8 = 4;
const SPECIAL: u8 = 8;
/// A confluent cell's state has 1 added if it will fire next, and 2 if it fires now.
const CONFLUENT: u8 = 25;
/// A crossing's state has 1 added if it fires to the sides, and 2 if it fires up and down.
const CROSSING: u8 = 28;

#[derive(Clone, Copy)]
struct Arrow {
    direction: u8,
    is_special: bool,
    is_excited: bool,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        let index = state.checked_sub(ARROWS).filter(|_| state < CONFLUENT)?;
        let (is_special, is_excited) = (index & SPECIAL != 0, index & EXCITED != 0);
        Some(Self { direction: index % 4, is_special, is_excited })
    }
}

fn arrow(direction: u8, additions: u8) -> u8 {
    ARROWS + direction % 4 + additions
}

/// What a cell knows of its neighbours. A field that cannot matter to it is left at its default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Seen {
    own: u8,
    /// A bit for each direction in which an excited ordinary or special arrow points at it. An arrow does
    /// not hear the one that it points at.
    ordinary: u8,
    special: u8,
    /// Whether a confluent cell fires at it.
    is_fired_at: bool,
    /// Whether an ordinary arrow points at it that is not excited, and whether any at all does.
    has_quiet_input: bool,
    has_ordinary_input: bool,
    /// The numbers of arrows that point at it, and of other arrows.
    inputs: u8,
    outputs: u8,
    /// A bit for each axis on which an ordinary arrow points at it, and for each that has an output.
    input_axes: u8,
    output_axes: u8,
    /// The state of the cell that it points at.
    ahead: u8,
}

impl Author {
    pub fn states(self) -> u32 {
        if self == Self::VonNeumann { 29 } else { 32 }
    }

    pub fn diagram(self) -> Result<Diagram> {
        Diagram::of(self, Seen::default(), self.states(), &[[place::C].as_slice(), &SIDES].concat())
    }

    fn next_of_confluent(self, seen: &Seen) -> u8 {
        let is_crossing = match self {
            Self::VonNeumann => false,
            Self::Nobili => (seen.input_axes, seen.output_axes) == (3, 3),
            Self::Hutton => {
                seen.own > CROSSING
                    || seen.own == CONFLUENT && (seen.inputs, seen.outputs) == (2, 2)
            }
        };
        let axes = (seen.ordinary | seen.ordinary >> 2) & 3;
        let fires_now = matches!(seen.own - CONFLUENT, 1 | 3);
        let will_fire = axes != 0 && !seen.has_quiet_input;
        let remembers = self == Self::Nobili && seen.outputs == 0 && seen.own <= CROSSING;
        match (is_crossing, axes) {
            _ if seen.special != 0 => 0,
            (true, 0) => CONFLUENT,
            (true, _) => CROSSING + axes,
            _ if remembers && !will_fire => seen.own,
            _ => CONFLUENT + 2 * u8::from(fires_now) + u8::from(will_fire),
        }
    }
}

/// The next state of an arrow that only passes signals on.
fn transmitted(own: Arrow, seen: &Seen) -> u8 {
    let [like, unlike] = match own.is_special {
        true => [seen.special, seen.ordinary],
        false => [seen.ordinary, seen.special],
    };
    let is_excited = like != 0 || seen.is_fired_at;
    let additions = SPECIAL * u8::from(own.is_special) + EXCITED * u8::from(is_excited);
    if unlike != 0 { 0 } else { arrow(own.direction, additions) }
}

/// What a sensitised cell becomes after a gap, and after a signal.
fn spelt_by_von_neumann(own: u8) -> [u8; 2] {
    match own {
        0 => [0, 1],
        1..=3 => [2 * own, 2 * own + 1],
        4 => [8, arrow(2, 0)],
        5 => [arrow(3, 0), arrow(0, SPECIAL)],
        6 => [arrow(1, SPECIAL), arrow(2, SPECIAL)],
        7 => [arrow(3, SPECIAL), CONFLUENT],
        _ => [arrow(0, 0), arrow(1, 0)],
    }
}

/// Hutton's cells are spelt in the same way, but are turned as the arrow that writes them is.
fn written_by_hutton(seen: &Seen) -> u8 {
    let excited = seen.ordinary | seen.special;
    if seen.own == 0 && seen.ordinary == 0 && excited != 0 {
        return arrow(excited.trailing_zeros() as u8, 0);
    }
    let spelt = spelt_by_von_neumann(seen.own)[usize::from(seen.ordinary != 0)];
    let Some(written) = Arrow::of(spelt) else { return spelt };
    let writer = excited.trailing_zeros() as u8;
    // No working machine meets the first two cases, in which Hutton's own program writes no arrow.
    match seen.own {
        _ if excited == 0 => [7, 17, 15, 8][usize::from(seen.own - 5)],
        5 if written.is_special && seen.special >> writer & 1 == 1 => CONFLUENT + writer,
        _ => arrow(written.direction + writer, SPECIAL * u8::from(written.is_special)),
    }
}

/// The tip of a line of Hutton's stays excited while it writes: as a special arrow where it writes a gap.
fn next_of_huttons_arrow(own: Arrow, seen: &Seen) -> u8 {
    let goes_on_writing =
        matches!(seen.ahead, 1..=3) || seen.ahead == if own.is_special { 4 } else { 0 };
    let in_place = |additions| arrow(own.direction, additions);
    if own.is_special {
        let is_tip = own.is_excited && matches!(seen.ahead, 1..=8) && seen.has_ordinary_input;
        return match (is_tip, goes_on_writing, seen.ordinary != 0) {
            (true, true, true) => in_place(EXCITED),
            (true, true, false) => seen.own,
            (true, false, true) => 0,
            (true, false, false) => in_place(0),
            _ if own.is_excited && seen.ahead == 0 => {
                in_place(SPECIAL + EXCITED * u8::from(seen.special != 0))
            }
            _ => transmitted(own, seen),
        };
    }
    let has_signal = seen.ordinary != 0 || seen.is_fired_at;
    let ends_arrow = seen.ahead == 8 || seen.ahead == if own.is_excited { 4 } else { 5 };
    let faces_special = Arrow::of(seen.ahead).is_some_and(|it| it.is_special && !it.is_excited);
    if seen.special != 0 || has_signal && (ends_arrow || faces_special) {
        0
    } else if own.is_excited && seen.ahead == 7 {
        has_signal.into()
    } else if own.is_excited && goes_on_writing && !has_signal {
        in_place(SPECIAL + EXCITED)
    } else {
        transmitted(own, seen)
    }
}

impl Reading for Author {
    type Seen = Seen;

    fn see(&mut self, seen: &Seen, level: usize, state: u8) -> Result<Seen> {
        let Some(side) = (level as u8).checked_sub(1) else {
            return Ok(Seen { own: state, ..*seen });
        };
        let (mut seen, own, neighbour) = (*seen, Arrow::of(seen.own), Arrow::of(state));
        let input = neighbour.filter(|arrow| arrow.direction == (side + 2) % 4);
        let is_ordinary_input = input.is_some_and(|arrow| !arrow.is_special);
        if *self == Self::Hutton && own.is_some_and(|own| own.is_special) {
            seen.has_ordinary_input |= is_ordinary_input;
        }
        if let Some(own) = own.filter(|own| own.direction == side) {
            seen.ahead = if *self == Self::Hutton { state } else { 0 };
            // An arrow that it meets head on can still destroy it.
            let is_unlike = input.is_some_and(|arrow| arrow.is_special != own.is_special);
            if !is_unlike {
                return Ok(seen);
            }
        }
        if let Some(input) = input.filter(|arrow| arrow.is_excited) {
            *if input.is_special { &mut seen.special } else { &mut seen.ordinary } |=
                1 << input.direction;
        }
        if own.is_some() {
            seen.is_fired_at |= match state.checked_sub(CROSSING) {
                Some(axes @ 1..) => axes >> (side % 2) & 1 == 1,
                _ => state >= CONFLUENT + 2,
            };
        } else if seen.own >= CONFLUENT {
            seen.has_quiet_input |= is_ordinary_input && state < ARROWS + EXCITED;
            seen.inputs += u8::from(input.is_some());
            let is_output = neighbour.is_some() && input.is_none();
            seen.outputs += u8::from(is_output);
            seen.input_axes |= u8::from(is_ordinary_input) << (side % 2);
            seen.output_axes |= u8::from(is_output) << (side % 2);
        }
        Ok(seen)
    }

    fn result(&self, seen: &Seen) -> u8 {
        match (Arrow::of(seen.own), self) {
            (Some(own), Self::Hutton) => next_of_huttons_arrow(own, seen),
            (Some(own), _) => transmitted(own, seen),
            _ if seen.own >= CONFLUENT => self.next_of_confluent(seen),
            (None, Self::Hutton) => written_by_hutton(seen),
            _ => spelt_by_von_neumann(seen.own)[usize::from(seen.ordinary | seen.special != 0)],
        }
    }
}

/// The name of a state, and a colour that shows on a dark ground.
pub(super) fn appearance(state: u8) -> (String, [u8; 3]) {
    const SPELT: [&str; 8] = ["", "0", "1", "00", "01", "10", "11", "000"];
    const CONFLUENTS: [&str; 7] = [
        "confluent",
        "confluent, about to fire",
        "confluent, firing",
        "confluent, firing twice",
        "crossing, firing sideways",
        "crossing, firing up and down",
        "crossing, firing both ways",
    ];
    match (state, Arrow::of(state)) {
        (0, _) => ("empty".to_owned(), [14, 17, 23]),
        (_, Some(Arrow { direction, is_special, is_excited })) => {
            let colour: [u8; 3] = match (is_special, is_excited) {
                (false, false) => [50, 85, 170],
                (false, true) => [120, 210, 195],
                (true, false) => [160, 55, 75],
                (true, true) => [210, 130, 205],
            };
            let name = format!(
                "{}{} arrow {}",
                if is_excited { "excited " } else { "" },
                if is_special { "special" } else { "ordinary" },
                ["east", "north", "west", "south"][usize::from(direction)]
            );
            (name, colour.map(|channel| channel + 15 * direction))
        }
        (..ARROWS, _) => {
            let name = format!("sensitised {}", SPELT[usize::from(state - 1)]);
            (name.trim_end().to_owned(), [255, 250, 250 - 20 * state])
        }
        _ => {
            let index = state - CONFLUENT;
            (CONFLUENTS[usize::from(index)].to_owned(), [200 + 9 * index, 130 + 18 * index, 20])
        }
    }
}
