//! The letters for the arrangements of n neighbours, up to rotation and reflection: Alan Hensel's on
//! squares, and Paul Callahan's on hexagons.

use super::{Neighbours, rule::CENTRE};

/// One arrangement for each letter of 1 to 4 neighbours, as an octal digit for each row. The
/// letters of 5 to 7 neighbours name the complements of those of 3 to 1.
#[rustfmt::skip]
const ARRANGEMENTS: [&[(char, u32)]; 5] = [
    &[],
    &[('c', 0o001), ('e', 0o002)],
    &[('a', 0o003), ('c', 0o005), ('e', 0o012), ('i', 0o050), ('k', 0o041), ('n', 0o104)],
    &[('a', 0o013), ('c', 0o105), ('e', 0o052), ('i', 0o007), ('j', 0o016), ('k', 0o142),
      ('n', 0o015), ('q', 0o106), ('r', 0o051), ('y', 0o141)],
    &[('a', 0o017), ('c', 0o505), ('e', 0o252), ('i', 0o055), ('j', 0o152), ('k', 0o143),
      ('n', 0o107), ('q', 0o146), ('r', 0o053), ('t', 0o151), ('w', 0o116), ('y', 0o145),
      ('z', 0o154)],
];

/// The same on hexagons, for 2 and 3 neighbours.
const HEXAGONAL: [&[(char, u32)]; 4] = [
    &[],
    &[],
    &[('m', 0o402), ('o', 0o042), ('p', 0o202)],
    &[('m', 0o242), ('o', 0o442), ('p', 0o412)],
];

/// The letters of `count` neighbours in alphabetical order, each with one of its arrangements.
pub(super) fn letters(count: u32, neighbours: Neighbours) -> impl Iterator<Item = (char, u32)> {
    let others = neighbours.mask().count_ones() - count;
    let complement = if count > others { neighbours.mask() } else { 0 };
    let listed = match neighbours {
        Neighbours::Moore => ARRANGEMENTS[count.min(others) as usize],
        Neighbours::Hexagonal => HEXAGONAL[count.min(others) as usize],
        Neighbours::VonNeumann => &[],
    };
    listed.iter().map(move |&(letter, cells)| (letter, cells ^ complement))
}

/// The place that each place of a neighbourhood goes to.
pub(super) type Move = [u32; 9];

pub(super) const TRANSPOSE: Move = [0, 3, 6, 1, 4, 7, 2, 5, 8];
pub(super) const MIRROR: Move = [2, 1, 0, 5, 4, 3, 8, 7, 6];

pub(super) fn moved(cells: u32, to: Move) -> u32 {
    (0..9).fold(0, |image, bit| image | (cells >> bit & 1) << to[bit])
}

/// Moves that together make all the symmetries which B/S notation takes for granted.
pub(super) fn symmetries(neighbours: Neighbours) -> &'static [Move] {
    match neighbours {
        Neighbours::Moore => &[MIRROR, TRANSPOSE],
        // One mirror goes through the north and south neighbours, and one between north and east.
        Neighbours::Hexagonal => &[[5, 1, 2, 8, 4, 0, 6, 7, 3], [8, 5, 2, 7, 4, 1, 6, 3, 0]],
        // The last swaps only north and west, since these rules have no letters.
        Neighbours::VonNeumann => &[MIRROR, TRANSPOSE, [0, 3, 2, 1, 4, 5, 6, 7, 8]],
    }
}

/// The smallest number among the rotations and reflections of a neighbourhood.
pub(super) fn smallest_image(cells: u32, neighbours: Neighbours) -> u32 {
    // Two mirrors in turn visit all the images, of which there are at most twelve.
    let mirrors = symmetries(neighbours)[..2].iter().cycle().take(12);
    let images = mirrors.scan(cells & (neighbours.mask() | CENTRE), |image, &mirror| {
        *image = moved(*image, mirror);
        Some(*image)
    });
    images.min().unwrap_or(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_arrangement_has_exactly_one_letter() {
        for (neighbours, counts) in [(Neighbours::Moore, 1..8), (Neighbours::Hexagonal, 2..5)] {
            let all = (0..512u32).filter(|cells| cells & !neighbours.mask() == 0);
            for cells in all.filter(|cells| counts.contains(&cells.count_ones())) {
                let image = |cells| smallest_image(cells, neighbours);
                let named = letters(cells.count_ones(), neighbours);
                assert_eq!(named.filter(|it| image(it.1) == image(cells)).count(), 1, "{cells:o}");
            }
        }
    }
}
