//! The soups of apgsearch. docs/search.md defines them.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use teralife_core::{Error, Result, Rule, error::bail, identity::shape::Shape, life::Neighbours};

/// The 256 bits of a hash as 16 rows of 16 cells. The lowest bit of a row is its leftmost cell.
type Square = [u16; 16];

/// How a soup is made of its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Layout {
    /// The bits fill so many rows.
    Rows(usize),
    /// The square is made symmetric about its diagonal.
    Diagonal,
    /// The square has its mirror image above it.
    Mirrored,
    /// It has a copy that is turned by half a circle, to its top right.
    Turned,
    /// The other two quarters have mirror images of it.
    Cross,
    /// They have it turned by a quarter of a circle.
    Pinwheel,
    /// It is made symmetric, and so is its other triangle, for the other two quarters.
    Diagonals,
    /// It is made symmetric, and then as for `Cross`.
    Star,
}

/// The shape of the soups of a search, by its name in apgsearch, such as `C1` or `D8_1`. The default is `C1`, which is
/// 16 × 16 cells with no symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    layout: Layout,
    /// How far to the right and up the copies are. At 15, they share a line with the square.
    offset: [i64; 2],
}

impl Default for Symmetry {
    fn default() -> Self {
        Self::ALL[0]
    }
}

fn bit(square: &Square, x: usize, y: usize) -> bool {
    square[y] >> x & 1 == 1
}

fn square_of(is_alive: impl Fn(usize, usize) -> bool) -> Square {
    std::array::from_fn(|y| (0..16).map(|x| u16::from(is_alive(x, y)) << x).sum())
}

/// The mirror image of a `square` in the diagonal from its bottom left to its top right.
fn reflected(square: &Square) -> Square {
    square_of(|x, y| bit(square, 15 - y, 15 - x))
}

/// The `upper` square above that diagonal, and its mirror image below.
fn symmetric(upper: &Square) -> Square {
    square_of(|x, y| if x + y <= 15 { bit(upper, x, y) } else { bit(upper, 15 - y, 15 - x) })
}

impl Symmetry {
    const fn new(name: &'static str, layout: Layout, right: i64, up: i64) -> Self {
        Self { name, layout, offset: [right, up] }
    }

    /// All that there are.
    pub const ALL: [Self; 20] = [
        Self::new("C1", Layout::Rows(16), 0, 0),
        Self::new("C2_1", Layout::Turned, 15, 15),
        Self::new("C2_2", Layout::Turned, 16, 15),
        Self::new("C2_4", Layout::Turned, 16, 16),
        Self::new("C4_1", Layout::Pinwheel, 15, 15),
        Self::new("C4_4", Layout::Pinwheel, 16, 16),
        Self::new("D2_+1", Layout::Mirrored, 0, 15),
        Self::new("D2_+2", Layout::Mirrored, 0, 16),
        Self::new("D2_x", Layout::Diagonal, 0, 0),
        Self::new("D4_+1", Layout::Cross, 15, 15),
        Self::new("D4_+2", Layout::Cross, 16, 15),
        Self::new("D4_+4", Layout::Cross, 16, 16),
        Self::new("D4_x1", Layout::Diagonals, 15, 15),
        Self::new("D4_x4", Layout::Diagonals, 16, 16),
        Self::new("D8_1", Layout::Star, 15, 15),
        Self::new("D8_4", Layout::Star, 16, 16),
        Self::new("8x32", Layout::Rows(8), 0, 0),
        Self::new("4x64", Layout::Rows(4), 0, 0),
        Self::new("2x128", Layout::Rows(2), 0, 0),
        Self::new("1x256", Layout::Rows(1), 0, 0),
    ];

    /// Fails if `rule` lacks this symmetry, so that the soups would lose it at once.
    #[doc(hidden)]
    pub fn check(self, rule: Rule) -> Result<()> {
        let needs_squares = matches!(
            self.layout,
            Layout::Mirrored | Layout::Cross | Layout::Pinwheel | Layout::Star
        );
        if needs_squares && rule.neighbours() == Neighbours::Hexagonal {
            bail!(Argument, "{self} is a symmetry of squares, and {rule} has hexagons");
        }
        Ok(())
    }

    /// The soup with this `number` of a `root`, around (0, 0).
    pub(super) fn soup(self, root: &str, number: u64) -> Shape {
        let hash: [u8; 32] = Sha256::digest(format!("{root}{number}")).into();
        let mut cells = Vec::with_capacity(160);
        let mut add_row = |mut row: u16, place: &dyn Fn(i64) -> [i64; 2]| {
            while row != 0 {
                cells.push(place(row.trailing_zeros().into()));
                row &= row - 1;
            }
        };
        let mut square: Square =
            std::array::from_fn(|y| u16::from_be_bytes([hash[2 * y], hash[2 * y + 1]]));
        if let Layout::Rows(height) = self.layout {
            // A row is one big-endian number, so its last word is the leftmost.
            let (height, words) = (height as i64, 16 / height);
            for (y, row) in (-height / 2..).zip(square.chunks(words)) {
                for (left, &word) in (-8 * words as i64..).step_by(16).zip(row.iter().rev()) {
                    add_row(word, &|x| [left + x, y]);
                }
            }
            return Shape::at(cells);
        }
        // apgsearch keeps this difference for the sake of its oldest results.
        if self.name == "C2_2" && !root.starts_with("l_") {
            square = reflected(&square);
        }
        let (own, other) = match self.layout {
            Layout::Diagonal | Layout::Star => (symmetric(&square), symmetric(&square)),
            Layout::Diagonals => (symmetric(&square), symmetric(&reflected(&square))),
            Layout::Pinwheel => (square, reflected(&square)),
            _ => (square, square),
        };
        // Each copy is a square, and whether that is flipped across and down.
        let all =
            [(own, false, false), (own, true, true), (other, false, true), (other, true, false)];
        let copies = match self.layout {
            Layout::Diagonal => &all[..1],
            Layout::Turned => &all[..2],
            Layout::Mirrored => &[all[0], all[2]],
            _ => &all[..],
        };
        let [right, up] = self.offset;
        for &(square, is_across, is_down) in copies {
            for (y, row) in (0..).zip(square) {
                let y = if is_down { 15 - y - up } else { y } - 8 + up / 2;
                add_row(row, &|x| [if is_across { 15 - x + right } else { x } - 8 - right / 2, y]);
            }
        }
        cells.sort_unstable_by_key(|&[x, y]| (y, x));
        cells.dedup();
        Shape::at(cells)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some(found) = Self::ALL.into_iter().find(|it| it.name.eq_ignore_ascii_case(text))
        else {
            bail!(
                Argument,
                "there is no symmetry {text:?}: choose from {}",
                Self::ALL.map(|it| it.name).join(", ")
            );
        };
        Ok(found)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
