//! Many tori of one size and rule, each stepped until it equals another.
//!
//! An ensemble is a sibling of [`Engine`](super::Engine), for finding where soups repeat. It has
//! *slots* of three tori each, and does one simple thing with them: a [`Comparison`]. Which comparisons find
//! a soup's cycle is the business of `soups/hunt.rs`, and is the same for every ensemble.

mod cpu;

pub use cpu::CpuEnsemble;

use crate::{Description, Pending};
use teralife_core::{Cells, Result, Rule, Size, Soup};

/// Tori in a slot.
pub const TORI: u32 = 3;

/// What a hare starts a comparison from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Its own cells.
    Hare,
    /// The tortoise's.
    Tortoise,
    /// The soup of this seed, which first replaces the tortoise.
    Seed(u64),
}

/// Steps one torus of a slot, the *hare*, until it equals another, the *tortoise*.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// Tori are numbered through all the slots.
    pub hare: u32,
    pub tortoise: u32,
    pub start: Start,
    /// Whether the tortoise steps along with the hare.
    pub is_paired: bool,
    /// The most to step; at least 1.
    pub generations: u32,
}

/// How a comparison has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// After each generation, the two differed.
    Apart,
    /// They are equal in every cell after so many generations, and were not after fewer.
    Met { generations: u32, population: u64 },
}

/// The soups that an ensemble is for.
#[derive(Clone, Copy, Debug)]
pub struct SoupSpec {
    pub size: Size,
    pub rule: Rule,
    /// Its seed is replaced by each comparison's.
    pub soup: Soup,
    /// How many there are.
    pub count: u64,
}

impl SoupSpec {
    /// Generations in a comparison that are few beside a soup's life.
    pub fn comparison_length(&self) -> u32 {
        self.size.width().max(self.size.height()).saturating_mul(4).clamp(16, 256)
    }
}

/// How an ensemble likes its work. The slots are cut into teams, whose rounds of comparisons take turns,
/// so that a device has one in hand while the host prepares another.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub teams: u32,
    /// In each team.
    pub slots: u32,
    /// The most in a comparison.
    pub generations: u32,
}

pub trait Ensemble: Send {
    fn describe(&self) -> Description;

    fn batching(&self) -> Batching;

    /// Starts a round of comparisons, each in another slot of one team. Those that are paired come last,
    /// and within either kind the longer come first. The outcomes are in the same order.
    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>>;

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>>;
}
