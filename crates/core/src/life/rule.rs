//! What a rule means. How it is written is in `rule_text`.
//!
//! A rule is a *table*, which says for each 3 x 3 neighbourhood of live cells whether its centre
//! is alive next, and a *family*, which says what else a cell carries. A rule that cannot be put so has a
//! [diagram](super::diagram) instead, or if it looks further, a [range](super::range).
//!
//! ```text
//! 0 1 2    A neighbourhood is a number below 512: each live cell sets the bit drawn here.
//! 3 4 5
//! 6 7 8
//! ```

use std::borrow::Cow;

use super::{
    Cells, Chance, RangeRule, Size, Surface,
    diagram::Diagram,
    hensel::{self, MIRROR, TRANSPOSE},
    marks,
    rule_file::Definition,
};
use crate::{Result, error::bail, memory, units};

/// The bit of the cell itself in a neighbourhood.
#[doc(hidden)]
pub const CENTRE: u32 = 1 << 4;

/// A rule: what a cell becomes, given its neighbours.
///
/// Parses from the usual spellings (`B3/S23`, `23/3`, `Life`, `B2-a/S12`, `345/2/4`, `B2/S34H`,
/// `Immigration`, `LifeHistory`, `WireWorld`, `W30`, `MAP…`, `R5,C0,M1,S34..58,B34..45,NM`) and displays in the canonical one. It also
/// parses from a Golly rule file's name, path or whole text, and then displays as its name. The default
/// is Life.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    table: [u64; 8],
    neighbours: Neighbours,
    family: Family,
    definition: Option<&'static Definition>,
    chance: Chance,
}

/// Which of the eight cells around a cell are its neighbours.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbours {
    Moore,
    VonNeumann,
    /// All but north-east and south-west.
    Hexagonal,
}

#[doc(hidden)]
impl Neighbours {
    pub const fn mask(self) -> u32 {
        match self {
            Self::Moore => 0b111_101_111,
            Self::VonNeumann => 0b010_101_010,
            Self::Hexagonal => 0b110_101_011,
        }
    }
}

/// What a cell has besides being dead or alive.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// It is only dead or alive.
    Plain,
    /// It has this many states. State 1 is alive, and a dying cell counts up through the rest.
    Generations(u16),
    /// A live cell has one of this many colours, 2 or 4. A newborn takes its parents' colour.
    Infection(u8),
    /// It has [marks](super::marks): 7 states, or 26.
    History,
    Super,
    /// It is an electron's head (1), its tail (2) or a wire (3). The table says when a wire takes a head.
    WireWorld,
    /// It has whatever the definition's diagram says. The table is only that for states 0 and 1.
    Diagram,
}

/// How an engine finds the next states.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Transition {
    Circuit(CircuitRule),
    Diagram(&'static Diagram),
}

impl Rule {
    /// Conway's Life, `B3/S23`.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3, Neighbours::Moore);

    /// The number of states that a cell can have, dead included: 2 for Life, at most 256.
    #[inline]
    pub fn states(&self) -> u32 {
        match self.family {
            Family::Plain => 2,
            Family::Generations(states) => states.into(),
            Family::Infection(colours) => u32::from(colours) + 1,
            Family::History => marks::HISTORY_STATES,
            Family::Super => marks::SUPER_STATES,
            Family::WireWorld => 4,
            Family::Diagram => self.definition.map_or(2, |definition| definition.states),
        }
    }

    /// A text that parses back to this rule on any machine. For a rule file, that is the whole file.
    /// Unlike the displayed form, it has the rule's chance.
    pub fn definition(&self) -> String {
        self.chance.prefix()
            + &self.definition.map_or_else(|| self.to_string(), |it| it.text.clone())
    }

    /// This rule with another `chance` in it. It fails if there is noise, and more than two states.
    pub fn with_chance(self, chance: Chance) -> Result<Self> {
        if chance.has_noise() && self.states() > 2 {
            bail!(Rule, "noise flips cells of two states, and {self} has {}", self.states());
        }
        Ok(Self { chance, ..self })
    }

    /// What chance does to it, which for a parsed rule is [nothing](Chance::NONE).
    #[inline]
    pub fn chance(&self) -> Chance {
        self.chance
    }

    /// What a state is called, if the rule says.
    pub fn state_name(&self, state: u8) -> Option<&'static str> {
        if self.has_marks() {
            return marks::APPEARANCE.get(usize::from(state)).map(|state| state.0);
        }
        self.definition?.names.get(&state).map(String::as_str)
    }
}

#[doc(hidden)]
impl Rule {
    /// A totalistic rule. Bit n of `birth` or `survival` stands for n live neighbours.
    pub const fn from_masks(birth: u16, survival: u16, neighbours: Neighbours) -> Self {
        let mut table = [0; 8];
        let mut cells = 0;
        while cells < 512 {
            let counts = if cells & CENTRE == 0 { birth } else { survival };
            let alive = counts >> (cells & neighbours.mask()).count_ones() & 1;
            table[cells as usize / 64] |= (alive as u64) << (cells % 64);
            cells += 1;
        }
        Self { table, neighbours, family: Family::Plain, definition: None, chance: Chance::NONE }
    }

    pub fn from_fn(neighbours: Neighbours, lives: impl Fn(u32) -> bool) -> Self {
        let mut table = [0; 8];
        for cells in (0..512).filter(|&cells| lives(cells)) {
            table[cells as usize / 64] |= 1 << (cells % 64);
        }
        Self { table, neighbours, family: Family::Plain, definition: None, chance: Chance::NONE }
    }

    #[inline]
    pub fn neighbours(&self) -> Neighbours {
        self.neighbours
    }

    #[inline]
    pub fn family(&self) -> Family {
        self.family
    }

    pub const fn in_family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    pub(super) fn defined_by(self, definition: &'static Definition) -> Self {
        Self { definition: Some(definition), ..self }
    }

    /// The rule of a `definition` that has a diagram. With two states, it needs only its table.
    pub(super) fn of_diagram(definition: &'static Definition) -> Self {
        let lives = |cells: u32| {
            let cells = std::array::from_fn(|place| (cells >> place & 1) as u8);
            definition.diagram.as_ref().is_some_and(|diagram| diagram.next_state(cells) != 0)
        };
        let family = if definition.states == 2 { Family::Plain } else { Family::Diagram };
        Self::from_fn(Neighbours::Moore, lives).in_family(family).defined_by(definition)
    }

    /// The rule of a `definition` that has a range. Its table says only what becomes of space that is all dead,
    /// or all alive.
    pub(super) fn of_range(definition: &'static Definition) -> Self {
        let lives = |state: u8| {
            definition
                .range
                .as_ref()
                .is_some_and(|it| it.next_state(state, it.uniform_sum(state)) == 1)
        };
        let ends = [lives(0), lives(1)];
        let family = match definition.states {
            2 => Family::Plain,
            states => Family::Generations(states as u16),
        };
        let table = |cells| ends[usize::from(cells & CENTRE != 0)];
        Self::from_fn(Neighbours::Moore, table).in_family(family).defined_by(definition)
    }

    /// What it does, if it is of Larger than Life.
    #[inline]
    pub fn range(&self) -> Option<&'static RangeRule> {
        self.definition?.range.as_ref()
    }

    /// Whether the same engines step both. Those that are stepwise are made for a radius.
    pub fn shares_engines_with(&self, other: Self) -> bool {
        (self.is_stepwise(), self.radius()) == (other.is_stepwise(), other.radius())
    }

    /// Whether engines must step it one generation at a time: it has a range, or chance.
    #[inline]
    pub fn is_stepwise(&self) -> bool {
        self.range().is_some() || !self.is_deterministic()
    }

    /// What makes it stepwise, for a message that starts with "under".
    pub fn stepwise_cause(&self) -> &'static str {
        if self.is_deterministic() { "Larger than Life" } else { "chance" }
    }

    #[inline]
    pub fn without_chance(self) -> Self {
        Self { chance: Chance::NONE, ..self }
    }

    /// The same for a part of the world; see [`Chance::from_corner`].
    pub fn from_corner(self, x: u32, y: u32) -> Self {
        Self { chance: self.chance.from_corner(x, y), ..self }
    }

    /// Fails under chance, where `what` has no meaning since no generation is sure to come again.
    pub fn check_repeats(&self, what: &str) -> Result<()> {
        if !self.is_deterministic() {
            bail!(
                Rule,
                "under chance nothing is sure to repeat, so there can be no {what}: leave out the update probability and the noise"
            );
        }
        Ok(())
    }

    /// What it has besides its table and its family.
    pub fn details(&self) -> Option<&'static Definition> {
        self.definition
    }

    /// The text of the file that it comes from, if any.
    pub fn file(&self) -> Option<&'static str> {
        self.definition.filter(|it| it.is_file()).map(|definition| definition.text.as_str())
    }

    /// Under a rule that has a [range](Self::range), this is Life's with as many states, for those engines that
    /// only hold its cells.
    pub fn transition(&self) -> Transition {
        match (self.family, self.definition.and_then(|it| it.diagram.as_ref())) {
            (Family::Super | Family::Diagram, Some(diagram)) => Transition::Diagram(diagram),
            _ if self.range().is_some() => {
                Transition::Circuit(CircuitRule(Self::LIFE.in_family(self.family)))
            }
            _ => {
                Transition::Circuit(CircuitRule(Self { definition: None, ..self.without_chance() }))
            }
        }
    }

    /// The rule as circuits take it, unless it has a diagram or a range.
    pub fn for_circuit(&self) -> Option<CircuitRule> {
        if let (Transition::Circuit(rule), None) = (self.transition(), self.range()) {
            Some(rule)
        } else {
            None
        }
    }

    #[inline]
    pub fn has_marks(&self) -> bool {
        matches!(self.family, Family::History | Family::Super)
    }

    /// The rule of two states that a History or Super rule marks, or else itself.
    pub fn unmarked(self) -> Self {
        if self.has_marks() {
            Self { family: Family::Plain, definition: None, ..self }
        } else {
            self
        }
    }

    /// The `cells` that are alive if it has marks, and otherwise all of them. It fails if a boundary is among
    /// them, since they then do not evolve as under the [base rule](Self::unmarked).
    pub fn without_marks<'a>(&self, cells: &'a Cells) -> Result<Cow<'a, Cells>> {
        if !self.has_marks() {
            return Ok(Cow::Borrowed(cells));
        }
        let mut runs = (0..cells.height()).flat_map(|y| cells.runs(y));
        runs.try_for_each(|(_, state)| self.check_is_no_boundary(state))?;
        cells.recoloured(1, |state| state % 2).map(Cow::Owned)
    }

    /// Fails if a `state` of a rule that has marks is the boundary.
    pub fn check_is_no_boundary(&self, state: u8) -> Result<()> {
        if state == marks::BOUNDARY {
            let (base, why) = (self.unmarked(), "state 6, the boundary, kills the cells beside it");
            bail!(Rule, "{why}, so they are no objects of {base}: give that rule to leave it out");
        }
        Ok(())
    }

    /// The colour that the rule itself gives a state, if any.
    pub fn state_colour(&self, state: u8) -> Option<[u8; 3]> {
        if self.has_marks() {
            return marks::APPEARANCE.get(usize::from(state))?.1;
        }
        self.definition?.colours.get(&state).copied()
    }

    pub(super) fn is_unchanged_by(&self, moves: &[hensel::Move]) -> bool {
        let agrees = |cells, &to| self.lives(cells) == self.lives(hensel::moved(cells, to));
        (0..512).all(|cells| moves.iter().all(|to| agrees(cells, to)))
    }

    /// Whether its table is the same however a square is turned or flipped.
    pub fn is_isotropic(&self) -> bool {
        self.range()
            .map_or_else(|| self.is_unchanged_by(&[MIRROR, TRANSPOSE]), RangeRule::is_isotropic)
    }

    /// Whether it is the same however its grid is turned or flipped, be that of squares or of hexagons.
    pub fn has_symmetries_of_its_grid(&self) -> bool {
        match self.neighbours {
            Neighbours::Hexagonal => self.is_unchanged_by(hensel::symmetries(self.neighbours)),
            _ => self.is_isotropic(),
        }
    }

    /// How far a cell looks. Nothing travels further than this in one generation.
    pub fn radius(&self) -> u32 {
        self.range().map_or(1, |range| range.radius)
    }

    /// Whether the same cells always have the same next generation.
    pub fn is_deterministic(&self) -> bool {
        self.chance == Chance::NONE
    }

    /// The number of bits in a state.
    #[inline]
    pub fn bit_planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// Whether a cell in this `state` counts as a live neighbour.
    #[inline]
    pub fn is_alive(&self, state: u8) -> bool {
        if self.has_marks() { state % 2 == 1 } else { (1..=self.colours()).contains(&state) }
    }

    /// The number of states among which a soup's live cells are dealt; they are numbered from 1.
    pub fn soup_states(&self) -> u8 {
        match self.family {
            Family::WireWorld | Family::Diagram => (self.states() - 1) as u8,
            _ => self.colours(),
        }
    }

    /// The number of colours that a live cell can have; their states are numbered from 1.
    #[inline]
    pub fn colours(&self) -> u8 {
        if let Family::Infection(colours) = self.family { colours } else { 1 }
    }

    /// The kinds of cell that a density picture tells apart: each colour, or alive and dying.
    #[inline]
    pub fn kinds(&self) -> usize {
        (self.states() as usize - 1).min(usize::from(self.colours()).max(2))
    }

    /// Whether a pass counts all states from 2 on as one kind. Only under the other rules do its counts
    /// tell how many cells each state has.
    #[inline]
    pub fn has_mixed_kind(&self) -> bool {
        match self.family {
            Family::Infection(_) => false,
            // Each dying cell moves on by one state in a generation, unless chance holds it back.
            Family::Generations(_) if self.is_deterministic() => false,
            _ => self.states() > 3,
        }
    }

    /// The states that a pass counts as a `kind`, from 0 up.
    pub fn states_of_kind(&self, kind: usize) -> std::ops::Range<usize> {
        kind + 1..if kind == 1 && self.has_mixed_kind() { self.states() as usize } else { kind + 2 }
    }

    /// Whether the centre of a neighbourhood is alive in the next generation.
    #[inline]
    pub fn lives(&self, cells: u32) -> bool {
        self.table[cells as usize / 64] >> (cells % 64) & 1 == 1
    }

    /// Whether only the number of live neighbours matters, and all eight count.
    pub fn counts_all_eight(&self) -> bool {
        let same_count = |cells: u32| {
            let row = (1 << (cells & !CENTRE).count_ones()) - 1;
            row & 0b1111 | (row >> 4) << 5 | cells & CENTRE
        };
        (0..512).all(|cells| self.lives(cells) == self.lives(same_count(cells)))
    }

    /// Whether it has B0 and is a rule that Golly then emulates, by keeping only the cells that differ
    /// from empty space.
    pub fn is_emulated(&self) -> bool {
        self.fills_empty_space() && self.family == Family::Plain && self.file().is_none()
    }

    /// Whether it is emulated, and empty space is alive in every other generation.
    pub fn strobes(&self) -> bool {
        self.is_emulated() && !self.lives(511)
    }

    /// The rule without B0 that takes the cells which differ from empty space from this `generation` to
    /// the next. That is how the plane runs B0.
    pub fn on_plane(self, generation: u64) -> Self {
        if !self.is_emulated() {
            return self;
        }
        let [now, next] = [generation, generation ^ 1].map(|at| self.is_space_alive(at));
        let table = |cells: u32| self.lives(cells ^ if now { 511 } else { 0 }) != next;
        Self::from_fn(self.neighbours, table)
    }

    fn is_space_alive(&self, generation: u64) -> bool {
        self.is_emulated() && (self.lives(511) || generation % 2 == 1)
    }

    /// Whether B0 has made empty space alive at this generation, in a world of this `size`. Pictures then
    /// show the complement of the cells, and so do Golly's files.
    pub fn has_live_background(&self, size: Size, generation: u64) -> bool {
        !size.is_endless() && self.is_space_alive(generation)
    }

    /// The states that space goes through if it is all dead at first, and how many of the last repeat.
    fn backgrounds(&self) -> (Vec<u8>, u64) {
        let mut states = vec![0];
        loop {
            let state = states[states.len() - 1];
            let next = match self.range() {
                Some(range) => range.next_state(state, range.uniform_sum(state)),
                None => next_state(self, [state; 9]),
            };
            match states.iter().rev().position(|&earlier| earlier == next) {
                Some(back) => return (states, back as u64 + 1),
                None => states.push(next),
            }
        }
    }

    /// The state of empty space at this generation, in a world of this `size`.
    pub fn background(&self, size: Size, generation: u64) -> u8 {
        if self.is_emulated() {
            return self.has_live_background(size, generation).into();
        }
        let (states, period) = self.backgrounds();
        let first = states.len() as u64 - period;
        states[generation.checked_sub(first).map_or(generation, |it| first + it % period) as usize]
    }

    /// The period with which empty space goes through its states. Only B0 makes it more than 1.
    pub fn background_period(&self) -> u64 {
        self.backgrounds().1
    }

    /// What becomes of a `state` of the rule `from` under this one. A state that this rule lacks, or a
    /// mark that it would mistake, becomes alive if it was, and otherwise dead.
    pub fn adopt(&self, from: Rule, state: u8) -> u8 {
        let keeps_numbers = !from.has_marks() || self.has_marks() || self.file().is_some();
        let is_kept = u32::from(state) < self.states() && keeps_numbers;
        if is_kept { state } else { from.is_alive(state).into() }
    }

    /// A warning of the cells that [`Self::adopt`] would change, if any, given the `counts` of
    /// cells in each state.
    pub fn loss(&self, from: Rule, counts: &[u128]) -> Option<String> {
        let lacking = |becomes: u8| {
            let states = (0..=255).zip(counts).skip(2);
            let changed = states.filter(|(state, _)| self.adopt(from, *state) == becomes);
            changed.map(|(_, count)| count).sum::<u128>()
        };
        let parts = [(lacking(1), "will take state 1"), (lacking(0), "will be removed")];
        let describe = |(count, fate): (u128, &str)| {
            (count > 0).then(|| format!("{} {fate}", units::cells(count)))
        };
        let parts: Vec<_> = parts.into_iter().filter_map(describe).collect();
        let lack = match from.has_marks() && !self.has_marks() {
            true => "no marks".to_owned(),
            false => format!("only {} states", self.states()),
        };
        (!parts.is_empty())
            .then(|| format!("{} has {lack}, so {}", self.label(), parts.join(" and ")))
    }

    /// Fails if this rule cannot run on a surface of `size`.
    pub fn check_runs_on(&self, size: Size) -> Result<()> {
        if self.is_stepwise() && !size.is_torus() {
            let (name, cause) = (size.name(), self.stepwise_cause());
            if !matches!(size.surface(), Surface::Bounded | Surface::Plane) {
                bail!(
                    Rule,
                    "under {cause}, cells run on tori, bounded planes and the plane, not on {name}"
                );
            } else if self.fills_empty_space() {
                bail!(Rule, "under {cause}, B0 runs only on a torus, not on {name}");
            } else if self.chance.has_noise() && size.is_plane() {
                bail!(
                    Rule,
                    "noise would fill the plane at once: run it on a torus, or between dead edges"
                );
            }
        }
        if size.is_endless() && self.fills_empty_space() && !self.is_emulated() {
            let (name, advice) = (size.name(), "run it on a torus");
            bail!(
                Rule,
                "{self} brings empty space to life, as B0 does, so it would fill {name} at once: {advice}"
            );
        }
        Ok(())
    }

    /// Fails if `what`, which covers so many `cells`, cannot be kept on the plane.
    pub fn check_plane_memory(&self, what: &str, cells: u64) -> Result<()> {
        // A row of a tile takes 64 bytes.
        let needed =
            (cells / u64::from(super::PLANE_TILE[0])).saturating_mul(64 * self.bit_planes() as u64);
        if let Some(budget) = memory::shortfall(needed) {
            let (needed, budget) = (units::bytes(needed), units::bytes(budget));
            bail!(Memory, "{what} needs about {needed} of memory, and {budget} is available");
        }
        Ok(())
    }

    /// Whether empty space comes alive (B0).
    #[inline]
    pub fn fills_empty_space(&self) -> bool {
        self.lives(0)
    }

    /// A rule with a circuit, of any family and neighbourhood, the same for the same seed.
    pub fn random(seed: u64) -> Self {
        let mut random = super::Random::new(seed);
        let (birth, survival) = (random.below(512) as u16, random.below(512) as u16);
        let kind = random.below(10);
        let chosen: Vec<bool> = (0..512).map(|_| random.below(3) == 0).collect();
        let with_letters = |neighbours| {
            Self::from_fn(neighbours, |cells| {
                chosen[hensel::smallest_image(cells, neighbours) as usize]
            })
        };
        let table = match kind {
            0 => return Self::LIFE.in_family(Family::Infection(2 << random.below(2))),
            1 => Self::from_masks(birth, survival, Neighbours::VonNeumann),
            2 => Self::from_masks(birth, survival, Neighbours::Hexagonal),
            3 => with_letters(Neighbours::Hexagonal),
            4 => with_letters(Neighbours::Moore),
            5 | 6 => Self::from_fn(Neighbours::Moore, |cells| chosen[cells as usize]),
            _ => Self::from_masks(birth, survival, Neighbours::Moore),
        };
        match random.below(7) {
            0 => table.in_family(Family::Generations(3 + random.below(254) as u16)),
            1 | 2 => table.in_family(Family::Generations(3 + random.below(7) as u16)),
            3 if !table.fills_empty_space() => table.in_family(Family::History),
            _ => table,
        }
    }
}

/// The next state of the middle one of nine cells, given row by row, under a rule that has no range.
#[doc(hidden)]
#[inline]
pub fn next_state(rule: &Rule, cells: [u8; 9]) -> u8 {
    let alive = (0..9).map(|index| u32::from(rule.is_alive(cells[index])) << index).sum();
    let (state, lives) = (cells[4], rule.lives(alive));
    match rule.family {
        Family::Plain => u8::from(lives),
        Family::Generations(states) => match state {
            0 => u8::from(lives),
            1 if lives => 1,
            _ => ((u16::from(state) + 1) % states) as u8,
        },
        Family::Infection(_) if !lives => 0,
        Family::Infection(_) if state != 0 => state,
        Family::Infection(colours) => {
            let parents = |colour: &u8| cells.iter().filter(|&state| state == colour).count();
            let of_most = (1..=colours).find(|colour| parents(colour) >= 2);
            of_most.or((1..=colours).find(|colour| parents(colour) == 0)).unwrap_or(0)
        }
        Family::History => {
            let mut beside = (0..9).filter(|place| rule.neighbours.mask() >> place & 1 == 1);
            marks::next_with_history(state, lives, beside.any(|at| cells[at] == marks::BOUNDARY))
        }
        Family::WireWorld => [0, 2, 3, if lives { 1 } else { 3 }][usize::from(state % 4)],
        Family::Super | Family::Diagram => {
            let diagram = rule.definition.and_then(|definition| definition.diagram.as_ref());
            diagram.map_or(state, |diagram| diagram.next_state(cells))
        }
    }
}

/// A rule that is all in its table and its family. Circuits are made only from this type.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CircuitRule(Rule);

impl CircuitRule {
    pub const LIFE: Self = Self(Rule::LIFE);

    pub fn rule(self) -> Rule {
        self.0
    }

    /// The rule with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        let lives = |cells| self.0.lives(hensel::moved(cells, TRANSPOSE));
        Self(Rule::from_fn(self.0.neighbours, lives).in_family(self.0.family))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
