//! Tells guns, puffers and rakes apart.
//!
//! What a growing pattern has made are pieces that repeat alone. The other pieces are its *engine*. A period later,
//! the engine is there again, in place or moved, and there are more of the pieces that it makes.

use std::collections::BTreeSet;

use crate::{
    objects::{Objects, WorkBudget},
    run::Run,
};
use teralife_core::{
    Behaviour, Result,
    identity::{numbers::greatest_common_divisor, shape::Cell},
    progress::Progress,
};

/// The engine's period may be up to so many times that of the population.
const MOST_MULTIPLE: u64 = 24;

/// The pieces of one generation.
#[derive(Default)]
struct Pieces {
    engine: BTreeSet<Cell<u8>>,
    /// The cells of the others that stay in place.
    staying: BTreeSet<Cell<u8>>,
    /// The number of pieces that are ships or engine.
    moving: u64,
}

impl Pieces {
    async fn of(run: &mut Run, objects: &mut Objects) -> Result<Self> {
        objects.replace(&run.shape().await?);
        objects.find_orbits(64, &mut WorkBudget::of(1 << 24));
        let mut pieces = Self::default();
        for (shape, corner, orbit) in objects.pieces() {
            match orbit {
                None => pieces.engine.extend(shape.moved(corner).cells()),
                Some(orbit) if orbit.moves() => {}
                Some(_) => pieces.staying.extend(shape.moved(corner).cells()),
            }
            pieces.moving += u64::from(orbit.is_none_or(|orbit| orbit.moves()));
        }
        Ok(pieces)
    }

    /// The cells of its engine that `another` generation lacks. Those that have stayed may be of a trail that touches it.
    fn missing_in(&self, another: &Self) -> Vec<Cell<u8>> {
        self.engine.difference(&another.engine).copied().collect()
    }

    /// The cells of all but the ships that it knows.
    fn rest(&self) -> BTreeSet<Cell<u8>> {
        &self.engine | &self.staying
    }

    fn has_moved(&self, cells: &[Cell<u8>], [dx, dy]: [i64; 2]) -> bool {
        cells
            .iter()
            .all(|cell| self.engine.contains(&Cell { x: cell.x + dx, y: cell.y + dy, ..*cell }))
    }

    /// The least shift that takes some earlier `cells` into its engine.
    fn shift_from(&self, cells: &[Cell<u8>]) -> Option<[i64; 2]> {
        let Some(first) = cells.first() else { return Some([0, 0]) };
        let shifts = self.engine.iter().map(|cell| [cell.x - first.x, cell.y - first.y]);
        shifts
            .filter(|&shift| self.has_moved(cells, shift))
            .min_by_key(|&[dx, dy]| dx.abs() + dy.abs())
    }
}

/// The kind of a pattern whose population grows with this `period`, the period of its engine, and how far that moves
/// in it.
pub(super) async fn kind(
    run: &mut Run,
    period: u64,
    progress: &Progress,
) -> Result<(Behaviour, u64, [i64; 2])> {
    let unexplained = (Behaviour::LinearGrowth, period, [0, 0]);
    if run.rule.radius() > 1 {
        return Ok(unexplained);
    }
    let (start, mut objects) = (run.generation(), Objects::on_plane(run.rule));
    let first = Pieces::of(run, &mut objects).await?;
    let multiples = (1..=MOST_MULTIPLE).map(|multiple| multiple * period);
    for generations in multiples.take_while(|&it| it <= start) {
        run.advance_to(start + generations, progress).await?;
        let later = Pieces::of(run, &mut objects).await?;
        let gone = first.missing_in(&later);
        let is_possible =
            |shift: &[i64; 2]| shift.iter().all(|it| it.unsigned_abs() <= generations);
        let Some(shift) = later.shift_from(&gone).filter(is_possible) else { continue };
        let (before, after) = (first.rest(), later.rest());
        let gain = after.len().saturating_sub(before.len()) as u64;
        // A trail has been laid for at least a third of the run, and is still there. Ships of a long period, as
        // Corderships are, pass for engine and add to the gain, but they do not stay.
        let stayed = before.intersection(&after).count() as u64;
        let has_trail = gain > 0 && stayed >= gain * (start / generations) / 4;
        let behaviour = match (shift != [0, 0], has_trail, later.moving > first.moving) {
            (false, false, true) => Behaviour::Gun,
            (true, true, _) => Behaviour::Puffer,
            (true, false, true) => Behaviour::Rake,
            _ => continue,
        };
        // The phases of what it has made can make the population's period a multiple of the engine's.
        let common =
            shift.map(i64::unsigned_abs).into_iter().fold(generations, greatest_common_divisor);
        for parts in (2..=common).rev().filter(|&parts| common.is_multiple_of(parts)) {
            let (own_period, own_shift) = (generations / parts, shift.map(|it| it / parts as i64));
            run.advance_to(start + generations + own_period, progress).await?;
            let next = Pieces::of(run, &mut objects).await?;
            let repeats = if behaviour == Behaviour::Gun {
                next.rest() == after
            } else {
                next.has_moved(&later.missing_in(&first), own_shift)
                    && later.has_moved(&next.missing_in(&first), own_shift.map(|it| -it))
            };
            if repeats {
                return Ok((behaviour, own_period, own_shift));
            }
        }
        return Ok((behaviour, generations, shift));
    }
    Ok(unexplained)
}
