//! How the edges of a world are joined. This is the one place that says what lies beyond an edge.

use std::str::FromStr;

use crate::{Error, Result, error::bail};

/// The topology of a [`Size`](super::Size).
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// Each edge is joined to the opposite one.
    Torus,
    /// Nothing is joined. Its edges are so far away that a run stops before a cell reaches one.
    Plane,
}

#[doc(hidden)]
impl Surface {
    pub const ALL: [Self; 2] = [Self::Torus, Self::Plane];

    /// Its name in `--surface`, in links and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Torus => "torus",
            Self::Plane => "plane",
        }
    }

    /// The cell that is found at a position beyond the edges of a world with these `sides`, or
    /// `None` if the position is always dead. Both are counted from the top-left cell.
    #[inline]
    pub(super) fn cell_beyond(self, [x, y]: [i64; 2], sides: [i64; 2]) -> Option<[i64; 2]> {
        match self {
            Self::Torus => Some([x.rem_euclid(sides[0]), y.rem_euclid(sides[1])]),
            Self::Plane => None,
        }
    }
}

impl FromStr for Surface {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|surface| surface.name() == text) {
            Some(surface) => Ok(surface),
            None => bail!(Argument, "{text:?} is not a surface: write torus or plane"),
        }
    }
}
