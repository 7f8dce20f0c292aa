//! Many tori of one size and rule, each stepped until it equals another.
//!
//! An ensemble takes the place of an [`Engine`](crate::Engine) when the task is to find where many
//! small soups repeat. Each soup in progress has a *slot* of three tori, and the only operation on
//! them is a [`Comparison`]. The code for soups, in the crate `teralife`, chooses the comparisons
//! that find a cycle, so that search is the same for every kind of ensemble.

mod cpu;

pub use cpu::CpuEnsemble;

use crate::{Description, Pending};
use teralife_core::{Cells, Result, Rule, Size, Soup};

/// The number of tori in a slot.
pub const TORI: u32 = 3;

/// The cells from which the hare starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// It goes on from its own cells.
    Hare,
    /// It starts as a copy of the tortoise.
    Tortoise,
    /// Both start as the soup of this seed.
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
    /// The most generations to step, which is at least 1.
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
    /// The number of soups.
    pub count: u64,
}

impl SoupSpec {
    /// A number of generations for one comparison that is small beside a soup's lifetime.
    pub fn comparison_length(&self) -> u32 {
        self.size.width().max(self.size.height()).saturating_mul(4).clamp(16, 256)
    }
}

/// How an ensemble wants its work divided. Its slots form batches, which take turns to run a round
/// of comparisons, so that a device has one round in hand while the host prepares another.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub batches: u32,
    /// The number of slots in each batch.
    pub slots: u32,
    /// The most generations in a comparison.
    pub generations: u32,
}

pub trait Ensemble: Send {
    fn describe(&self) -> Description;

    fn batching(&self) -> Batching;

    /// Starts a round of comparisons, each in a different slot of one batch. The paired ones must
    /// come last, and within either kind the longer first. The outcomes are in the same order.
    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>>;

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>>;
}
