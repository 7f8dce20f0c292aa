//! Steps a list of cells under Larger than Life.
//!
//! Along a row, the sums rise or fall steadily. Their slope changes only where an end of a run of cells
//! meets an edge of the neighbourhood, so the time follows the runs and the radius, and not the cells.

use super::shape::Cell;
use crate::life::RangeRule;

/// The next generation of `cells`, which are in order. Empty space must stay empty.
pub(super) fn next(cells: &[Cell<u8>], rule: &RangeRule) -> Vec<Cell<u8>> {
    let (radius, differences) = (i64::from(rule.radius), rule.differences(&[[1, 0]]));
    let runs = cells.chunk_by(|a, b| (a.y, a.x + 1, a.value) == (b.y, b.x, b.value));
    let runs = Vec::from_iter(runs.map(|run| (run[0], run.len() as i64)));
    let of_empty_space = rule.uniform_sum(0);
    let (mut next, mut own, mut bends) = (Vec::new(), cells.iter().peekable(), Vec::new());
    let (mut near, mut y) = (&runs[..], i64::MIN);
    while let Some((first, _)) = near.first() {
        y = y.max(first.y - radius);
        bends.clear();
        for &(start, length) in near.iter().take_while(|run| run.0.y <= y + radius) {
            let (down, value) = ((start.y - y) as i32, rule.value(start.value) - rule.value(0));
            let row = &differences[differences.partition_point(|place| place.1 < down)..];
            for &(across, _, weight) in row.iter().take_while(|place| place.1 == down) {
                let (x, change) = (start.x - i64::from(across), i64::from(weight * value));
                bends.extend([(x, change), (x + length, -change)]);
            }
            // A cell is visited even if it has no sum.
            bends.extend((start.x..start.x + length).filter(|_| down == 0).map(|x| (x, 0)));
        }
        bends.sort_unstable();
        let (mut x, mut slope, mut sum, mut left) = (i64::MIN, 0, 0, bends.iter().peekable());
        while let Some(&&(bend, _)) = left.peek() {
            x = if (slope, sum) == (0, 0) { bend } else { x + 1 };
            while let Some((_, change)) = left.next_if(|bend| bend.0 == x) {
                slope += change;
            }
            sum += slope;
            let state = own.next_if(|cell| (cell.x, cell.y) == (x, y)).map_or(0, |cell| cell.value);
            match rule.next_state(state, of_empty_space + sum) {
                0 => {}
                value => next.push(Cell { x, y, value }),
            }
        }
        y += 1;
        near = &near[near.partition_point(|run| run.0.y < y - radius)..];
    }
    next
}
