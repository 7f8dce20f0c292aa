//! Finds the few marked tiles of a huge torus.

/// Marks that are looked at in one comparison.
const RUN: usize = 64;

/// The tiles whose entry in `marks` is set, in order.
pub(super) fn marked(marks: &[bool]) -> impl Iterator<Item = usize> {
    let runs = marks.chunks(RUN).enumerate().filter(|(_, run)| **run != [false; RUN]);
    let tiles = runs.flat_map(|(index, run)| index * RUN..index * RUN + run.len());
    tiles.filter(|&tile| marks[tile])
}
