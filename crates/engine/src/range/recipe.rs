//! How the sums of a rule of Larger than Life are found, on the CPU and on a GPU alike.
//!
//! A sum differs from the one above it only by the cells on the neighbourhood's upper and lower edges. So
//! the engines keep *running sums*, and add a few cells, the *taps*, at each step. A circle has about four
//! taps for each unit of its radius. Taking the difference twice leaves a square four taps and a diamond
//! eight, at any radius:
//!
//! ```text
//!   1 1 1       . . . .         . 1 .       . . + . .
//!   1 1 1       + . . -         1 1 1       . . + . .
//!   1 1 1       . . . .         . 1 .       - - . - -
//!               . . . .                     . . + . .
//!               - . . +                     . . + . .
//!   a square    across, down    a diamond   down both diagonals
//! ```

use std::ops::RangeInclusive;

use teralife_core::life::{Neighbourhood, RangeRule};

/// Where the running sums run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    Down,
    /// Down every other row, for a checkerboard.
    DownByTwo,
    /// The running sum of a running sum, for weights that rise and fall steadily.
    DownTwice,
    DownAndAcross,
    Diagonals,
}

impl Path {
    /// For each running sum in turn, how far right and down it moves in a step.
    pub fn steps(self) -> &'static [[i32; 2]] {
        match self {
            Self::Down => &[[0, 1]],
            Self::DownByTwo => &[[0, 2]],
            Self::DownTwice => &[[0, 1], [0, 1]],
            Self::DownAndAcross => &[[0, 1], [1, 0]],
            Self::Diagonals => &[[1, 1], [-1, 1]],
        }
    }
}

/// A bit of one of the [masks](Recipe::masks), so far from the cell, which adds its `weight` if it is set.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    pub mask: usize,
    pub x: i32,
    pub y: i32,
    pub weight: i32,
}

/// Sums are taken here as they differ from that of empty space, so that dead cells add nothing.
#[derive(Debug)]
pub struct Recipe {
    pub radius: u32,
    pub states: u32,
    pub path: Path,
    /// The states whose cells are set in each *mask*. The first has the live cells. If states have values,
    /// there is one more for each bit of those.
    pub masks: Vec<Vec<u8>>,
    /// They are in order from the top.
    pub taps: Vec<Tap>,
    /// The lowest sum, and by how much the highest exceeds it.
    pub least: i64,
    pub span: u32,
    /// The possible sums with which a dead cell is born, and those with which a live one survives.
    pub sums: [Vec<RangeInclusive<i64>>; 2],
}

impl Recipe {
    pub fn new(rule: &RangeRule) -> Self {
        let path = match rule.neighbourhood {
            Neighbourhood::Square => Path::DownAndAcross,
            Neighbourhood::Diamond => Path::Diagonals,
            Neighbourhood::Checkerboard | Neighbourhood::AlignedCheckerboard => Path::DownByTwo,
            Neighbourhood::Gaussian => Path::DownTwice,
            _ => Path::Down,
        };
        let (differences, dead) = (rule.differences(path.steps()), rule.value(0));
        let states = (0..=u8::MAX).take(rule.states as usize);
        let (mut masks, mut taps) = (vec![vec![1]], Vec::new());
        for bit in [1, 2, 4, 8] {
            let differing =
                Vec::from_iter(states.clone().filter(|&it| (rule.value(it) ^ dead) & bit != 0));
            if differing.is_empty() {
                continue;
            }
            let mask = masks.iter().position(|mask| *mask == differing).unwrap_or(masks.len());
            masks.extend((mask == masks.len()).then_some(differing));
            let factor = if dead & bit == 0 { bit } else { -bit };
            taps.extend(differences.iter().map(|&(x, y, it)| Tap {
                mask,
                x,
                y,
                weight: it * factor,
            }));
        }
        taps.sort_by_key(|tap| tap.y);

        let values = states.map(|state| i64::from(rule.value(state) - dead));
        let ends = [values.clone().min(), values.max()].map(Option::unwrap_or_default);
        let (mut least, mut most) = (0, 0);
        for [one, other] in rule.weights().map(|place| ends.map(|end| end * i64::from(place.2))) {
            (least, most) = (least + one.min(other), most + one.max(other));
        }
        let empty = rule.uniform_sum(0);
        let possible = |it: RangeInclusive<i64>| {
            (it.start() - empty).max(least)..=(it.end() - empty).min(most)
        };
        let sums = [false, true].map(|is_alive| {
            rule.sums(is_alive).map(possible).filter(|it| !it.is_empty()).collect()
        });
        Self {
            radius: rule.radius,
            states: rule.states,
            path,
            masks,
            taps,
            least,
            span: (most - least) as u32,
            sums,
        }
    }
}

/// About how many times as long as one of Life a generation of a `rule` takes.
pub fn slowdown(rule: &RangeRule) -> f64 {
    match rule.neighbourhood {
        Neighbourhood::Square | Neighbourhood::Diamond => 24.0,
        _ => 24.0 * f64::from(rule.radius),
    }
}
