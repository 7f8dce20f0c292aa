//! Alan Hensel's letters for the arrangements of n neighbours, up to rotation and reflection.

use super::rule::CENTRE;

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

/// The letters of `count` neighbours in alphabetical order, each with one of its arrangements.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, u32)> {
    let complement = if count > 4 { 0o777 ^ CENTRE } else { 0 };
    let listed = ARRANGEMENTS[count.min(8 - count) as usize];
    listed.iter().map(move |&(letter, cells)| (letter, cells ^ complement))
}

/// The smallest number among the rotations and reflections of a neighbourhood.
pub(super) fn smallest_image(mut cells: u32) -> u32 {
    let moved = |cells: u32, to: fn(u32, u32) -> u32| {
        (0..9).fold(0, |image, bit| image | (cells >> bit & 1) << to(bit % 3, bit / 3))
    };
    let mut smallest = cells;
    // Mirroring and transposing in turn visits all eight images.
    for _ in 0..4 {
        let mirrored = moved(cells, |x, y| 2 - x + 3 * y);
        cells = moved(mirrored, |x, y| y + 3 * x);
        smallest = smallest.min(mirrored).min(cells);
    }
    smallest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_arrangement_has_exactly_one_letter() {
        for cells in (1..0o757u32).filter(|cells| cells & CENTRE == 0) {
            let named = letters(cells.count_ones())
                .filter(|(_, one)| smallest_image(*one) == smallest_image(cells));
            assert_eq!(named.count(), 1, "{cells:o}");
        }
    }
}
