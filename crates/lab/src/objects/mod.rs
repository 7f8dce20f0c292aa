//! Divides cells into objects that each repeat alone, and that keep clear of each other.
//!
//! The cells start as *pieces*: groups in which each cell is within two of another. Most pieces are
//! whole objects, but some are fragments, such as the halves of a pentadecathlon, or of anything
//! that the wrap cuts through. So the pieces are joined in rounds:
//!
//! 1. Each piece is run alone, to find its `Orbit`. Equal pieces are run only once, so that ash of
//!    a million objects takes a few thousand runs.
//! 2. Two pieces whose envelopes come within two cells of each other are joined. A piece with no
//!    orbit is joined to all that lies near it.
//!
//! Each round looks twice as far, and runs twice as long, as the one before. The rounds end when every
//! piece has an orbit and none is joined. Then no two objects of one velocity can ever meet, and
//! only those of different velocities remain to be checked.
//!
//! How the pieces are chosen decides only whether a proof is found. A poor choice cannot make a
//! wrong one, since every cell is in one piece, and every piece is checked.

mod collisions;
mod orbit;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use collisions::{VelocityGroup, within_two};
use orbit::Environment;
pub(crate) use orbit::Orbit;
pub use orbit::WorkBudget;

use teralife_core::{
    Rect, Rule, Size,
    format::Strip,
    identity::{
        numbers::least_common_multiple,
        sets::DisjointSets,
        shape::{Cell, Shape, neighbouring},
        wrap,
    },
};

/// No longer cycle is proved.
pub(crate) const LONGEST_CYCLE: u64 = 1 << 22;

/// What the cells of one generation show of the population's future.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// From this generation on, it repeats after every `cycle` generations.
    Repeats { cycle: u64 },
    /// Two objects will come so near each other that it may change.
    Encounter,
    /// The cells were not found to repeat within the work that was allowed.
    Undecided,
}

/// A normalised shape that some pieces have.
struct Kind {
    shape: Shape,
    orbit: Option<Orbit>,
    /// It is known not to be back within so many generations.
    tried: u64,
}

#[derive(Clone, Copy)]
struct Piece {
    kind: usize,
    corner: [i64; 2],
}

/// The cells of one generation, as pieces.
pub struct Objects {
    environment: Environment,
    kinds: Vec<Kind>,
    indices: HashMap<Shape, usize>,
    pieces: Vec<Piece>,
}

/// Hands `visit` the indices of every two `rects` that overlap on a surface of `size`.
fn visit_overlaps(
    rects: impl Iterator<Item = Rect>,
    size: Size,
    mut visit: impl FnMut(u32, u32),
) -> Option<()> {
    /// The rectangles are compared within bands of so many rows, from left to right.
    const BAND: u32 = 32;
    let mut entries = Vec::new();
    for (index, rect) in (0..).zip(rects) {
        let width = rect.width.min(size.width().into());
        let height = rect.height.min(size.height().into());
        for (area, _) in size.pieces(Rect { width, height, ..rect }).ok()? {
            let bands = area.y / BAND..area.rows().end.div_ceil(BAND);
            entries.extend(bands.map(|band| (band, area, index)));
        }
    }
    entries.sort_unstable_by_key(|&(band, area, _)| (band, area.x));
    for (place, &(band, area, index)) in entries.iter().enumerate() {
        for &(other_band, other_area, other) in &entries[place + 1..] {
            if other_band != band || other_area.x >= area.columns().end {
                break;
            }
            if other != index && area.intersection(other_area).is_some() {
                visit(index, other);
            }
        }
    }
    Some(())
}

impl Objects {
    /// Empty space in the state `background`, to which the cells are yet to be added.
    pub fn new(size: Size, rule: Rule, background: u8) -> Self {
        let environment = Environment { size, rule, background };
        Self { environment, kinds: Vec::new(), indices: HashMap::new(), pieces: Vec::new() }
    }

    pub(crate) fn on_plane(rule: Rule) -> Self {
        Self::new(Size::PLANE, rule, 0)
    }

    /// Takes the cells of `shape` in the place of its own. It remembers the orbits that it has found, up to a limit.
    pub(crate) fn replace(&mut self, shape: &Shape) {
        const MOST_KINDS: usize = 1 << 14;
        if self.kinds.len() > MOST_KINDS {
            self.kinds.clear();
            self.indices.clear();
        }
        self.pieces.clear();
        shape.pieces().into_iter().for_each(|piece| self.add_piece(piece));
    }

    /// The normalised shape of each piece, where its corner is, and its orbit if that has been found.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (&Shape, [i64; 2], Option<&Orbit>)> {
        let facts =
            |piece: &Piece| (&self.kinds[piece.kind].shape, piece.corner, self.orbit_of(*piece));
        self.pieces.iter().map(facts)
    }

    /// Adds a `strip` of the whole surface.
    pub fn add_strip(&mut self, strip: &Strip) {
        let (origin, background) = (self.environment.size.rect(), self.environment.background);
        let mut cells = Vec::new();
        let mut add = |x: u32, y: u32, value: u8| {
            cells.push(Cell { x: origin.x + i64::from(x), y: origin.y + i64::from(y), value });
        };
        for y in strip.rows() {
            for (left, block) in &strip.blocks {
                if background == 0 {
                    for (run, state) in block.runs(y - strip.top) {
                        run.for_each(|x| add(left + x, y, state));
                    }
                    continue;
                }
                let values = (0..block.width()).map(|x| block.get(x, y - strip.top) ^ background);
                for (x, value) in (*left..).zip(values).filter(|&(_, value)| value != 0) {
                    add(x, y, value);
                }
            }
        }
        neighbouring(&cells).visit_sets(&cells, |piece| self.add_piece(Shape::new(piece.to_vec())));
    }

    fn add_piece(&mut self, cells: Shape) {
        let Rect { x, y, .. } = cells.bounds();
        let kind = *self.indices.entry(cells.normalised()).or_insert_with_key(|shape| {
            self.kinds.push(Kind { shape: shape.clone(), orbit: None, tried: 0 });
            self.kinds.len() - 1
        });
        self.pieces.push(Piece { kind, corner: [x, y] });
    }

    fn cells_of(&self, pieces: &[Piece]) -> Shape {
        let mut cells = Vec::new();
        for &Piece { kind, corner: [x, y] } in pieces {
            let moved = |cell: &Cell<u8>| Cell { x: x + cell.x, y: y + cell.y, ..*cell };
            cells.extend(self.kinds[kind].shape.cells().iter().map(moved));
        }
        Shape::new(cells)
    }

    fn orbit_of(&self, piece: Piece) -> Option<&Orbit> {
        self.kinds[piece.kind].orbit.as_ref()
    }

    /// Runs each kind of piece that has no orbit yet. Returns whether all have one now.
    pub(crate) fn find_orbits(&mut self, horizon: u64, budget: &mut WorkBudget<'_>) -> bool {
        let lacking = self.pieces.iter().filter(|&&piece| self.orbit_of(piece).is_none());
        let lacking: BTreeSet<usize> = lacking.map(|piece| piece.kind).collect();
        let mut has_all = true;
        for index in lacking {
            let kind = &mut self.kinds[index];
            if kind.tried < horizon {
                kind.orbit = self.environment.orbit(&kind.shape, horizon, budget);
                kind.tried = if budget.left > 0 { horizon } else { kind.tried };
            }
            has_all &= kind.orbit.is_some();
        }
        has_all
    }

    /// Whether two pieces whose rectangles overlap must be joined.
    fn belong_together(&self, a: Piece, b: Piece) -> bool {
        let (Some(own), Some(other)) = (self.orbit_of(a), self.orbit_of(b)) else { return true };
        if own.envelope.population() > other.envelope.population() {
            return self.belong_together(b, a);
        }
        let [width, height] = wrap::sides(self.environment.size);
        let Rect { x: left, y: top, .. } = other.bounds;
        let is_used = |[x, y]: [i64; 2]| {
            let x = left + (a.corner[0] + x - b.corner[0] - left).rem_euclid(width);
            let y = top + (a.corner[1] + y - b.corner[1] - top).rem_euclid(height);
            other.envelope.cells().binary_search(&Cell { x, y, value: 1 }).is_ok()
        };
        own.envelope.cells().iter().flat_map(|cell| within_two([cell.x, cell.y])).any(is_used)
    }

    /// Joins the pieces that come near each other. One with no orbit looks `reach` cells around.
    fn join_neighbours(&mut self, reach: u32) -> Option<()> {
        let rect = |piece: &Piece| {
            let own = match self.orbit_of(*piece) {
                // Two rectangles that are widened by one overlap if they were within two.
                Some(orbit) => orbit.bounds.widened(1),
                None => self.kinds[piece.kind].shape.bounds().widened(reach - 1),
            };
            own.moved(piece.corner)
        };
        let mut sets = DisjointSets::new(self.pieces.len());
        visit_overlaps(self.pieces.iter().map(rect), self.environment.size, |a, b| {
            if self.belong_together(self.pieces[a as usize], self.pieces[b as usize]) {
                sets.join(a, b);
            }
        })?;
        sets.visit_sets(&std::mem::take(&mut self.pieces), |set| match set {
            &[piece] => self.pieces.push(piece),
            _ => self.add_piece(wrap::unwrapped(self.cells_of(set), self.environment.size)),
        });
        Some(())
    }

    /// Runs the rounds. Returns `None` unless they end with every piece an object.
    fn separate(&mut self, budget: &mut WorkBudget<'_>) -> Option<()> {
        const ROUNDS: u32 = 16;
        for round in 0..ROUNDS {
            let has_all_orbits = self.find_orbits(64 << round, budget);
            let count = self.pieces.len();
            budget.spend(count as u64)?;
            self.join_neighbours(2 << round)?;
            if has_all_orbits && self.pieces.len() == count {
                return Some(());
            }
        }
        None
    }

    /// What becomes of the pieces, once each is an object.
    fn outcome_of_objects(&self) -> Option<Outcome> {
        let mut cycle = self.environment.period()?;
        let mut groups = BTreeMap::new();
        for &piece in &self.pieces {
            let orbit = self.orbit_of(piece)?;
            cycle = least_common_multiple(cycle, orbit.period);
            let velocity = orbit.velocity;
            let group =
                groups.entry(velocity).or_insert(VelocityGroup { velocity, objects: Vec::new() });
            group.objects.push((orbit, piece.corner));
        }
        if cycle > LONGEST_CYCLE {
            return None;
        }
        let mut groups: Vec<VelocityGroup<'_>> = groups.into_values().collect();
        groups.sort_by_key(|group| group.objects.len());
        for (index, group) in groups.iter().enumerate() {
            if groups[index + 1..].iter().any(|larger| group.meets(larger, self.environment.size)) {
                return Some(Outcome::Encounter);
            }
        }
        Some(Outcome::Repeats { cycle })
    }

    /// Tries both proofs that need the cells, once all have been added.
    pub fn outcome(&mut self, mut budget: WorkBudget<'_>) -> Outcome {
        let allowed = budget.left;
        if let Some(outcome) = self.separate(&mut budget).and_then(|()| self.outcome_of_objects()) {
            return outcome;
        }
        if self.environment.size.is_plane() {
            return Outcome::Undecided;
        }
        budget.left = allowed;
        let all = self.cells_of(&self.pieces);
        let cycle = self.environment.shifted_cycle(&all, LONGEST_CYCLE, &mut budget);
        cycle.map_or(Outcome::Undecided, |cycle| Outcome::Repeats { cycle })
    }
}
