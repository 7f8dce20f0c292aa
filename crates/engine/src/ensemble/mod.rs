//! Many tori of one size and rule, each stepped until it equals another.
//!
//! An ensemble is a sibling of [`Engine`](super::Engine), for finding where soups repeat. It has
//! *slots* of three tori each, and does one simple thing with them: a [`Trial`]. Which trials find
//! a soup's cycle is the business of `soups/hunt.rs`, and is the same for every ensemble.

mod sheets;

pub use sheets::Sheets;

use crate::{Description, Pending};
use teralife_core::{Cells, Result, Rule, Size, Soup};

/// Tori in a slot.
pub const TORI: u32 = 3;

/// What a runner starts a trial from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Its own cells.
    Onward,
    /// The mark's.
    Mark,
    /// The soup of this seed, which first replaces the mark.
    Seed(u64),
}

/// Steps one torus of a slot, the *runner*, until it equals another, the *mark*.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Tori are numbered through all the slots.
    pub runner: u32,
    pub mark: u32,
    pub start: Start,
    /// Whether the mark steps along with the runner.
    pub is_paired: bool,
    /// The most to step; at least 1.
    pub generations: u32,
}

/// How a trial has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// After each generation, the two differed.
    Apart,
    /// They are equal in every cell after so many generations, and were not after fewer.
    Met { generations: u32, population: u64 },
}

/// The soups that an ensemble is for.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub size: Size,
    pub rule: Rule,
    /// Its seed is replaced by each trial's.
    pub soup: Soup,
    /// How many there are.
    pub count: u64,
}

impl Recipe {
    /// Generations in a trial that are few beside a soup's life.
    pub fn short_while(&self) -> u32 {
        self.size.width().max(self.size.height()).saturating_mul(4).clamp(16, 256)
    }
}

/// How an ensemble likes its work. The slots are cut into teams, whose rounds of trials take turns,
/// so that a device has one in hand while the host prepares another.
#[derive(Clone, Copy, Debug)]
pub struct Roster {
    pub teams: u32,
    /// In each team.
    pub slots: u32,
    /// The most in a trial.
    pub generations: u32,
}

pub trait Ensemble: Send {
    fn describe(&self) -> Description;

    fn roster(&self) -> Roster;

    /// Starts a round of trials, each in another slot of one team. Those that are paired come last,
    /// and within either kind the longer come first. The outcomes are in the same order.
    fn start(&mut self, trials: &[Trial]) -> Result<Pending<Vec<Outcome>>>;

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>>;
}
