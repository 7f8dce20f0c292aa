//! Picks objects out of a cluster that is too large to be split as a whole.
//!
//! The gliders of a stream follow each other along one path, so their marks run together, though
//! they never come near each other at the same time. Here a small group of cells is followed through
//! the generations themselves, to see whether anything else affects it or is affected by it.

use teralife_core::{
    Cells, Rect, Rule,
    identity::shape::{Shape, visit_neighbourhoods},
    life::next_state,
};

/// The most cells that such a group may span either way. Even at the speed of light, it then stays
/// within the part of a region's margin that is right.
const WIDEST_GROUP: u64 = 64;

/// The cell at (`x`, `y`) of `cells` that wrap round.
fn state_at(cells: &Cells, x: i64, y: i64) -> u8 {
    let (x, y) = (x.rem_euclid(cells.width().into()), y.rem_euclid(cells.height().into()));
    cells.get(x as u32, y as u32)
}

/// A quick test that just `count` of the `cells` in `rect` are alive. It says no if `rect` is too
/// wide or crosses the wrap, or if there are more than two states.
fn holds_only(cells: &Cells, rect: Rect, count: u64) -> bool {
    let whole = Rect::new(0, 0, cells.width().into(), cells.height().into());
    if rect.width > 32 || cells.bit_planes() > 1 || whole.intersection(rect) != Some(rect) {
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
        let (mut others, mut both) = ([0; 9], around);
        for index in (0..9).filter(|&index| around[index] == 0) {
            let [across, down] = [index % 3, index / 3].map(|place| place as i64 - 1);
            others[index] = state_at(all, x + dx + across, y + dy + down);
            both[index] = others[index];
        }
        let stays_dead = || [around, others, both].iter().all(|&it| next_state(&rule, it) == 0);
        is_alone = others == [0; 9] || both[4] == 0 && stays_dead();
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
