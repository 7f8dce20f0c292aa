//! Writes "Generation 52" in dots, for the band beneath a picture.

use std::ops::Range;

use crate::units::grouped;

/// The band is at least this many pixels wide, which holds "Generation 9,999,999".
pub(super) const LEAST_WIDTH: u32 = 128;
/// These count dots: a character's width with its gap, its height, and the space around the text.
const ADVANCE: u32 = 6;
const ROWS: u32 = 7;
const PADDING: u32 = 3;

/// Each character's rows, from the top.
const CHARACTERS: [(char, &str); 19] = [
    ('0', ".###. #...# #..## #.#.# ##..# #...# .###."),
    ('1', "..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###."),
    ('2', ".###. #...# ....# ..##. .#... #.... #####"),
    ('3', "####. ....# ....# .###. ....# ....# ####."),
    ('4', "...#. ..##. .#.#. #..#. ##### ...#. ...#."),
    ('5', "##### #.... ####. ....# ....# #...# .###."),
    ('6', ".###. #.... #.... ####. #...# #...# .###."),
    ('7', "##### ....# ...#. ..#.. ..#.. .#... .#..."),
    ('8', ".###. #...# #...# .###. #...# #...# .###."),
    ('9', ".###. #...# #...# .#### ....# ....# .###."),
    (',', "..... ..... ..... ..... ..... ..#.. .#..."),
    ('G', ".###. #...# #.... #..## #...# #...# .###."),
    ('a', "..... ..... .###. ....# .#### #...# .####"),
    ('e', "..... ..... .###. #...# ##### #.... .###."),
    ('i', "..#.. ..... .##.. ..#.. ..#.. ..#.. .###."),
    ('n', "..... ..... ####. #...# #...# #...# #...#"),
    ('o', "..... ..... .###. #...# #...# #...# .###."),
    ('r', "..... ..... #.##. ##..# #.... #.... #...."),
    ('t', ".#... .#... ####. .#... .#... .#... ..##."),
];

/// The side of a dot in pixels, beneath cells that are `width` pixels across.
fn scale(width: u32) -> u32 {
    (width / LEAST_WIDTH).max(1)
}

/// The height of the band, in pixels.
pub(super) fn height(width: u32) -> u32 {
    (ROWS + 2 * PADDING) * scale(width)
}

/// The columns and the rows of each dot in the band.
pub(super) fn dots(generation: u64, width: u32) -> Vec<(Range<u32>, Range<u32>)> {
    let scale = scale(width);
    let room = (width.max(LEAST_WIDTH) / scale - 2 * PADDING) / ADVANCE;
    // The last of these texts always fits.
    let number = grouped(generation);
    let texts = [format!("Generation {number}"), number, generation.to_string()];
    let text = texts.into_iter().find(|text| text.len() as u32 <= room).unwrap_or_default();
    let pixels = |dot: u32| (PADDING + dot) * scale..(PADDING + dot + 1) * scale;
    let mut dots = Vec::new();
    for (index, character) in (0..).zip(text.chars()) {
        let rows = CHARACTERS.iter().find(|known| known.0 == character).map_or("", |known| known.1);
        for (y, row) in (0..).zip(rows.split(' ')) {
            for (x, _) in row.match_indices('#') {
                dots.push((pixels(index * ADVANCE + x as u32), pixels(y)));
            }
        }
    }
    dots
}
