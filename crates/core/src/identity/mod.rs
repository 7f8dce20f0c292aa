//! What small patterns are called: their kinds, their codes and their names.

#[doc(hidden)]
pub mod apgcode;
mod long_range;
pub mod names;
#[doc(hidden)]
pub mod numbers;
#[doc(hidden)]
pub mod sets;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod wrap;

use std::fmt;

/// What a pattern does in the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Behaviour {
    /// No cell is left.
    Empty,
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back somewhere else.
    Spaceship,
    /// It burns for 100 generations or more, and ends as objects that move apart.
    Methuselah,
    /// It ends as objects that move apart, sooner than that.
    Objects,
    /// It stays in place, and sends out spaceships.
    Gun,
    /// It moves, and leaves a trail that stays.
    Puffer,
    /// It moves, and leaves only spaceships.
    Rake,
    /// It grows at a steady rate in some other way, as two puffers do that go different ways.
    LinearGrowth,
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "empty",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Methuselah => "methuselah",
            Self::Objects => "separate objects",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Rake => "rake",
            Self::LinearGrowth => "linear growth",
        })
    }
}
