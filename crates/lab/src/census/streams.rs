//! Picks objects out of a cluster that is too large to be split as a whole.
//!
//! The gliders of a stream follow each other along one path, so their marks run together, though
//! they never come near each other at the same time. Here a small group of cells is followed through
//! the generations themselves, to see whether anything else affects it or is affected by it.

use teralife_core::{
    Cells, Rect, Rule,
    identity::shape::{Shape, visit_neighbourhoods},
    life::CENTRE,
};

/// The most cells that such a group may span either way. Even at the speed of light, it then stays
/// within the part of a region's margin that is right.
const WIDEST_GROUP: u64 = 64;

/// The cell at (`x`, `y`) of `cells` that wrap round.
fn is_alive(cells: &Cells, x: i64, y: i64) -> bool {
    let (x, y) = (x.rem_euclid(cells.width().into()), y.rem_euclid(cells.height().into()));
    cells.get(x as u32, y as u32) != 0
}

/// A quick test that just `count` of the `cells` in `rect` are alive. It says no if `rect` is too
/// wide or crosses the wrap.
fn holds_only(cells: &Cells, rect: Rect, count: u64) -> bool {
    let whole = Rect::new(0, 0, cells.width().into(), cells.height().into());
    if rect.width > 32 || whole.intersection(rect) != Some(rect) {
        return false;
    }
    let row = |y: i64| cells.bits(rect.x as u32, y as u32, rect.width as u32).count_ones();
    (rect.y..rect.end()[1]).map(row).sum::<u32>() == count as u32
}

/// Whether a `shape`, moved by `offset`, and the rest of `all` the cells each take their next step
/// as they would alone. They may share a dead neighbour, if it stays dead either way.
fn steps_alone(shape: &Shape, [dx, dy]: [i64; 2], all: &Cells, rule: Rule) -> bool {
    if holds_only(all, shape.bounds().moved([dx, dy]).widened(2), shape.population()) {
        return true;
    }
    let mut is_alone = true;
    visit_neighbourhoods(shape.cells(), |x, y, around| {
        if !is_alone {
            return;
        }
        let (mut own, mut others) = (0, 0);
        for (index, state) in (0..).zip(around) {
            if state != 0 {
                own |= 1 << index;
            } else if is_alive(all, x + dx + index % 3 - 1, y + dy + index / 3 - 1) {
                others |= 1 << index;
            }
        }
        let is_dead = (own | others) & CENTRE == 0;
        let stays_dead = [own, others, own | others].iter().all(|&cells| !rule.lives(cells));
        is_alone = others == 0 || is_dead && stays_dead;
    });
    is_alone
}

/// Whether a `group` of the first of these `generations` is small, repeats within them, and evolves
/// through them all as it would alone.
pub(super) fn is_object(group: &Shape, generations: &[Cells], rule: Rule) -> bool {
    let from = group.bounds();
    if from.width.max(from.height) > WIDEST_GROUP {
        return false;
    }
    let mut phases = vec![group.clone()];
    for (generation, all) in generations.iter().enumerate() {
        if !steps_alone(&phases[generation], [0, 0], all, rule) {
            return false;
        }
        let next = phases[generation].next(rule);
        if next.population() == 0 {
            return false;
        }
        if let Some(shift) = next.shift_from(group) {
            let period = phases.len();
            return generations.iter().enumerate().skip(period).all(|(later, all)| {
                let offset = shift.map(|cells| cells * (later / period) as i64);
                steps_alone(&phases[later % period], offset, all, rule)
            });
        }
        phases.push(next);
    }
    false
}
