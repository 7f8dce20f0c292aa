//! Explains why each cell lives or dies, and puts the rule in words.

use crate::{
    Cells, Rect, Result, Rule, Size, Universe,
    life::{CENTRE, Family, Neighbours, Surface, next_state},
    palette::Rgb,
    units::counted,
};

/// What the next generation does to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    StaysDead,
    Born,
    Survives,
    /// It dies with fewer neighbours than any cell that survives. A crowded one has more than any.
    Lonely,
    Crowded,
    /// It dies for any other reason.
    Dies,
    /// It is in one of the states of dying, which its neighbours do not affect.
    Fades,
}

impl Outcome {
    /// The colour of its mark. These are Okabe and Ito's, which are safe for colour-blind viewers.
    pub fn colour(self) -> Rgb {
        match self {
            Self::StaysDead | Self::Fades => [135; 3],
            Self::Born | Self::Survives => [0, 158, 115],
            Self::Lonely => [0, 114, 178],
            Self::Crowded => [213, 94, 0],
            Self::Dies => [170, 85, 135],
        }
    }
}

/// The cells in view, and a few around them.
pub(crate) struct VisibleCells {
    /// The torus, or the plane for any other surface.
    pub size: Size,
    /// The cells that the world has, unless it is a torus, and the state beyond them if all have the same.
    pub edges: Option<(Rect, Option<u8>)>,
    /// Along a side where the view is larger than the torus, this covers that side just once.
    pub rect: Rect,
    pub cells: Cells,
}

impl VisibleCells {
    pub async fn read(universe: &mut Universe, mut rect: Rect) -> Result<Self> {
        let own = universe.size();
        let size = if own.is_torus() { own } else { Size::PLANE };
        rect.width = rect.width.min(size.width().into());
        rect.height = rect.height.min(size.height().into());
        let has_walls =
            matches!(own.surface(), Surface::Bounded | Surface::Tube { wraps: false, .. });
        let beyond = has_walls.then(|| universe.is_shown_inverted().into());
        let edges = (!own.is_torus()).then(|| (own.reach(), beyond));
        Ok(Self { size, edges, rect, cells: universe.read(rect).await? })
    }

    /// The state of a cell on any copy of the torus, if it is among these.
    fn state(&self, x: i64, y: i64) -> Option<u8> {
        if let Some((_, beyond)) = self.edges.filter(|it| !it.0.contains(Rect::new(x, y, 1, 1))) {
            return beyond;
        }
        let across = (x - self.rect.x).rem_euclid(self.size.width().into()) as u32;
        let down = (y - self.rect.y).rem_euclid(self.size.height().into()) as u32;
        (across < self.cells.width() && down < self.cells.height())
            .then(|| self.cells.get(across, down))
    }

    /// Whether it has the cells of `rect` and their neighbours.
    pub fn covers(&self, rect: Rect) -> bool {
        let needed = rect.widened(1);
        let along = |start: i64, length: u64, held: u64, side: u32| {
            held == u64::from(side) || start.rem_euclid(side.into()) as u64 + length <= held
        };
        along(needed.x - self.rect.x, needed.width, self.rect.width, self.size.width())
            && along(needed.y - self.rect.y, needed.height, self.rect.height, self.size.height())
    }

    /// The states of a cell and those around it, row by row.
    pub fn around(&self, x: i64, y: i64) -> Option<[u8; 9]> {
        let mut states = [0; 9];
        for (index, state) in (0..).zip(&mut states) {
            *state = self.state(x + index % 3 - 1, y + index / 3 - 1)?;
        }
        Some(states)
    }
}

/// For each number of live neighbours: whether a cell lives on in some of their arrangements, and
/// whether in all.
type Transitions = Vec<(bool, bool)>;

pub(crate) struct Explanation {
    rule: Rule,
    birth: Transitions,
    survival: Transitions,
}

fn is_possible(transitions: &[(bool, bool)]) -> bool {
    transitions.iter().any(|transition| transition.0)
}

/// Lists the numbers of neighbours whose transition is `wanted`, as in "2 or 3".
fn numbers(transitions: &Transitions, wanted: (bool, bool)) -> Option<String> {
    let chosen = (0..).zip(transitions).filter(|entry| *entry.1 == wanted);
    let numbers: Vec<String> = chosen.map(|(number, _)| u32::to_string(&number)).collect();
    let (last, others) = numbers.split_last()?;
    Some(if others.is_empty() { last.clone() } else { format!("{} or {last}", others.join(", ")) })
}

/// Words a condition, as in "with 2 or 3 live neighbours".
fn condition(transitions: &Transitions) -> Option<String> {
    let with = |numbers: String| {
        format!("with {numbers} live {}", if numbers == "1" { "neighbour" } else { "neighbours" })
    };
    let always = numbers(transitions, (true, true)).map(with);
    let sometimes =
        numbers(transitions, (true, false)).map(|numbers| with(numbers) + " in some arrangements");
    let cases: Vec<String> = always.into_iter().chain(sometimes).collect();
    (!cases.is_empty()).then(|| cases.join(", or "))
}

/// The same for a `list` of Larger than Life.
fn in_ranges(list: &[std::ops::RangeInclusive<u32>]) -> Option<String> {
    let ranges = Vec::from_iter(list.iter().map(|counts| match (counts.start(), counts.end()) {
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    }));
    (!list.is_empty()).then(|| format!("with {} live neighbours", ranges.join(" or ")))
}

impl Explanation {
    pub fn of(rule: Rule) -> Self {
        let mask = rule.neighbours().mask();
        let transitions = |centre: u32| {
            let mut transitions = vec![(false, true); mask.count_ones() as usize + 1];
            for neighbours in (0..512).filter(|cells| cells & !mask == 0) {
                let (some, all) = &mut transitions[neighbours.count_ones() as usize];
                *some |= rule.lives(neighbours | centre);
                *all &= rule.lives(neighbours | centre);
            }
            transitions
        };
        Self { rule, birth: transitions(0), survival: transitions(CENTRE) }
    }

    /// Counts the live neighbours of the middle one of nine cells, and finds what happens to it.
    pub fn outcome(&self, states: [u8; 9]) -> (usize, Outcome) {
        let is_alive = |state: u8| self.rule.is_alive(state);
        let is_neighbour = |index: usize| self.rule.neighbours().mask() >> index & 1 == 1;
        let count = (0..9).filter(|&index| is_neighbour(index) && is_alive(states[index])).count();
        let outcome = match (states[4], is_alive(next_state(&self.rule, states))) {
            (state, true) if !is_alive(state) => Outcome::Born,
            (0, false) => Outcome::StaysDead,
            (state, _) if !is_alive(state) => Outcome::Fades,
            (_, true) => Outcome::Survives,
            _ => self.cause_of_death(count),
        };
        (count, outcome)
    }

    fn cause_of_death(&self, neighbours: usize) -> Outcome {
        let with_fewer = is_possible(&self.survival[..=neighbours]);
        let with_more = is_possible(&self.survival[neighbours..]);
        match (with_fewer, with_more) {
            (false, true) => Outcome::Lonely,
            (true, false) => Outcome::Crowded,
            _ => Outcome::Dies,
        }
    }

    /// Whether a cell can be born, survive, or die in this way under the rule.
    pub fn allows(&self, outcome: Outcome) -> bool {
        let mut may_die = self.survival.iter().enumerate().filter(|(_, transition)| !transition.1);
        match outcome {
            Outcome::Born => is_possible(&self.birth),
            Outcome::Survives => is_possible(&self.survival),
            _ => may_die.any(|(neighbours, _)| self.cause_of_death(neighbours) == outcome),
        }
    }

    /// Whether the rule is one of certain births and deaths among eight neighbours, so that a cell's outcome can be marked.
    pub fn has_outcomes(&self) -> bool {
        self.rule.family() != Family::Diagram && !self.rule.is_stepwise()
    }

    pub fn in_words(&self) -> String {
        let (mut words, chance) = (self.certain_part(), self.rule.chance());
        if chance.update_probability() < 1.0 {
            words += &format!(
                " A cell follows this with probability {}, and otherwise stays.",
                chance.update_probability()
            );
        }
        if chance.has_noise() {
            words += &format!(" It is then flipped with probability {}.", chance.noise());
        }
        words
    }

    fn certain_part(&self) -> String {
        let conditions = match self.rule.range() {
            Some(range) => range.lists.each_ref().map(|list| in_ranges(list)),
            None => [&self.birth, &self.survival].map(condition),
        };
        let birth = match &conditions[0] {
            Some(condition) => &format!("A dead cell is born {condition}."),
            None => "No cell is ever born.",
        };
        let survival = match &conditions[1] {
            Some(condition) => &format!("A live cell survives {condition}."),
            None => "No live cell survives.",
        };
        let neighbours = match self.rule.neighbours() {
            _ if let Some(range) = self.rule.range() => &format!(
                " Its neighbours are up to {} away{}.",
                counted(range.radius, "cell"),
                if range.counts_middle == Some(true) { ", and include itself" } else { "" }
            ),
            Neighbours::Moore => "",
            Neighbours::VonNeumann => " Cells at its corners are not its neighbours.",
            Neighbours::Hexagonal => {
                " The cells to its upper right and lower left are not its neighbours."
            }
        };
        let states = match self.rule.family() {
            Family::Plain => "",
            Family::History | Family::Super => {
                " The other colours only mark cells, except that a boundary kills the cells beside it."
            }
            Family::WireWorld => {
                let cycle = "A head becomes a tail, and a tail becomes wire.";
                return format!(
                    "Wire becomes an electron's head if 1 or 2 heads are beside it. {cycle}"
                );
            }
            Family::Diagram => {
                let states = self.rule.states();
                return format!(
                    "A cell has one of {states} states. A table gives its next one, from its own and its neighbours'."
                );
            }
            Family::Generations(states) => &format!(
                " A cell that dies fades for {}. Meanwhile it does not count, and cannot be born.",
                counted(u64::from(states) - 2, "generation")
            ),
            Family::Infection(2) => " A newborn takes the colour of most of its parents.",
            Family::Infection(_) => {
                " A newborn takes the colour of most of its parents, or the fourth if all differ."
            }
        };
        format!("{birth} {survival}{neighbours}{states}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(rule: &str) -> Explanation {
        Explanation::of(rule.parse().unwrap())
    }

    #[test]
    fn rules_read_as_sentences() {
        let words = |rule| explained(rule).in_words();
        assert_eq!(
            words("Life"),
            "A dead cell is born with 3 live neighbours. A live cell survives with 2 or 3 live neighbours."
        );
        assert!(words("tlife").ends_with(
            "with 3 live neighbours, or with 2 or 4 live neighbours in some arrangements."
        ));
        assert!(
            words("/2/3")
                .contains("No live cell survives. A cell that dies fades for 1 generation.")
        );
        assert!(
            words("B1/S012V")
                .contains("born with 1 live neighbour. A live cell survives with 0, 1 or 2")
        );
    }

    #[test]
    fn a_death_has_its_cause() {
        let outcome = |rule, states| explained(rule).outcome(states);
        assert_eq!(outcome("Life", [1, 0, 0, 0, 1, 0, 0, 0, 0]), (1, Outcome::Lonely));
        assert_eq!(outcome("Life", [1, 1, 0, 0, 1, 0, 0, 0, 0]), (2, Outcome::Survives));
        assert_eq!(outcome("Life", [1, 1, 1, 0, 0, 0, 0, 0, 0]), (3, Outcome::Born));
        assert_eq!(outcome("Life", [1, 1, 1, 1, 1, 0, 0, 0, 0]), (4, Outcome::Crowded));
        assert_eq!(outcome("B3/S24", [1, 1, 1, 0, 1, 0, 0, 0, 0]), (3, Outcome::Dies));
        assert_eq!(outcome("/2/3", [1, 1, 2, 0, 2, 0, 0, 0, 0]), (2, Outcome::Fades));
        assert_eq!(outcome("B2/S34H", [0, 0, 1, 0, 0, 0, 1, 0, 0]), (0, Outcome::StaysDead));
    }
}
