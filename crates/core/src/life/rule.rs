//! What a rule means. How it is written is in `rule_text`.
//!
//! A rule is a *table*, which says for each 3 x 3 neighbourhood of live cells whether its centre
//! is alive next, and a *family*, which says what else a cell carries.
//!
//! ```text
//! 0 1 2    A neighbourhood is a number below 512: each live cell sets the bit drawn here.
//! 3 4 5
//! 6 7 8
//! ```

use super::Size;
use crate::{Result, error::bail, memory, units};

/// The bit of the cell itself in a neighbourhood.
#[doc(hidden)]
pub const CENTRE: u32 = 1 << 4;

/// A rule: what a cell becomes, given its neighbours.
///
/// Parses from the usual spellings (`B3/S23`, `23/3`, `Life`, `B2-a/S12`, `345/2/4`, `B2/S34H`,
/// `Immigration`) and displays in the canonical one. The default is Life.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    table: [u64; 8],
    neighbours: Neighbours,
    family: Family,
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
        }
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
        Self { table, neighbours, family: Family::Plain }
    }

    pub fn from_fn(neighbours: Neighbours, lives: impl Fn(u32) -> bool) -> Self {
        let mut table = [0; 8];
        for cells in (0..512).filter(|&cells| lives(cells)) {
            table[cells as usize / 64] |= 1 << (cells % 64);
        }
        Self { table, neighbours, family: Family::Plain }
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

    pub fn as_table(&self) -> TableRule {
        TableRule(*self)
    }

    /// How far a cell looks. Nothing travels further than this in one generation.
    pub fn radius(&self) -> u32 {
        1
    }

    /// Whether the same cells always have the same next generation.
    pub fn is_deterministic(&self) -> bool {
        true
    }

    /// A text that parses back to this rule on any machine. Workers, ranks and snapshots get this,
    /// because a rule's name might mean nothing there.
    pub fn definition(&self) -> String {
        self.to_string()
    }

    /// The number of bits in a state.
    #[inline]
    pub fn bit_planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// The number of states in which a cell is alive; they are numbered from 1.
    #[inline]
    pub fn colours(&self) -> u8 {
        if let Family::Infection(colours) = self.family { colours } else { 1 }
    }

    /// The kinds of cell that a density picture tells apart: each colour, or alive and dying.
    #[inline]
    pub fn kinds(&self) -> usize {
        (self.states() as usize - 1).min(usize::from(self.colours()).max(2))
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

    /// Whether B0 has made empty space alive at this generation. Pictures then show the complement
    /// of the cells, and so do Golly's files, since Golly emulates B0 rules that way.
    pub fn has_live_background(&self, generation: u64) -> bool {
        let is_emulated = self.family == Family::Plain && self.fills_empty_space();
        is_emulated && (self.lives(511) || generation % 2 == 1)
    }

    /// The period with which empty space goes through its states. Only B0 makes it more than 1.
    pub fn background_period(&self) -> u64 {
        if self.fills_empty_space() && !self.lives(511) { self.states().into() } else { 1 }
    }

    /// What becomes of a `state` of the rule `from` under this one. A state that this rule lacks
    /// becomes alive if it was, and otherwise dead.
    pub fn adopt(&self, from: Rule, state: u8) -> u8 {
        if u32::from(state) < self.states() { state } else { u8::from(state <= from.colours()) }
    }

    /// A warning of the cells that [`Self::adopt`] would change, if any, given the `counts` of
    /// cells in each state.
    pub fn loss(&self, from: Rule, counts: &[u128]) -> Option<String> {
        let lacking = |becomes: u8| {
            let states = (0..=255).zip(counts).skip(self.states() as usize);
            let changed = states.filter(|(state, _)| self.adopt(from, *state) == becomes);
            changed.map(|(_, count)| count).sum::<u128>()
        };
        let parts = [(lacking(1), "will take state 1"), (lacking(0), "will be removed")];
        let describe = |(count, fate): (u128, &str)| {
            (count > 0).then(|| format!("{} {fate}", units::cells(count)))
        };
        let parts: Vec<_> = parts.into_iter().filter_map(describe).collect();
        let (name, states) = (self.label(), self.states());
        (!parts.is_empty())
            .then(|| format!("{name} has only {states} states, so {}", parts.join(" and ")))
    }

    /// Fails if this rule cannot run on a surface of `size`.
    pub fn check_runs_on(&self, size: Size) -> Result<()> {
        if size.is_plane() && self.fills_empty_space() {
            let advice = "run it on a torus";
            bail!(Rule, "{self} has B0, so it would fill the whole plane at once: {advice}");
        }
        Ok(())
    }

    /// Fails if `what`, which covers so many `cells`, cannot be kept on the plane.
    pub fn check_plane_memory(&self, what: &str, cells: u64) -> Result<()> {
        // A line of a tile has 480 cells in 64 bytes.
        let needed = (cells / 480).saturating_mul(64 * self.bit_planes() as u64);
        if let Some(budget) = memory::shortfall(needed) {
            let (needed, budget) = (units::bytes(needed), units::bytes(budget));
            bail!(Memory, "{what} needs at least {needed} of memory, and {budget} is available");
        }
        Ok(())
    }

    /// Whether empty space comes alive (B0).
    #[inline]
    pub fn fills_empty_space(&self) -> bool {
        self.lives(0)
    }

    /// A rule of any family and neighbourhood, the same for the same seed.
    pub fn random(seed: u64) -> Self {
        let mut random = super::Random::new(seed);
        let (birth, survival) = (random.below(512) as u16, random.below(512) as u16);
        let table = match random.below(8) {
            0 => return Self::LIFE.in_family(Family::Infection(2 << random.below(2))),
            1 => Self::from_masks(birth, survival, Neighbours::VonNeumann),
            2 => Self::from_masks(birth, survival, Neighbours::Hexagonal),
            3 | 4 => {
                let chosen: Vec<bool> = (0..512).map(|_| random.below(3) == 0).collect();
                let lives = |cells| chosen[super::hensel::smallest_image(cells) as usize];
                Self::from_fn(Neighbours::Moore, lives)
            }
            _ => Self::from_masks(birth, survival, Neighbours::Moore),
        };
        match random.below(6) {
            0 => table.in_family(Family::Generations(3 + random.below(254) as u16)),
            1 | 2 => table.in_family(Family::Generations(3 + random.below(7) as u16)),
            _ => table,
        }
    }
}

/// The next state of the middle one of nine cells, given row by row.
#[doc(hidden)]
#[inline]
pub fn next_state(rule: &Rule, cells: [u8; 9]) -> u8 {
    let is_alive = |state: u8| (1..=rule.colours()).contains(&state);
    let alive = (0..9).map(|index| u32::from(is_alive(cells[index])) << index).sum();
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
    }
}

/// A rule that is known to be a table over 3 × 3 cells. Circuits are made only from this type. Every
/// rule is one today; when some are not, [`Rule::as_table`] can fail, and the compiler finds each
/// place that must then do something else.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct TableRule(Rule);

impl TableRule {
    pub fn rule(self) -> Rule {
        self.0
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
