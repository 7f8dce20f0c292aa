//! What a search has found.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use teralife_core::units::{self, counted};

/// How often something has been seen, and in which soups first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sightings {
    /// How many there were.
    pub count: u64,
    /// The numbers of the first soups that have one, up to ten.
    pub soups: Vec<u64>,
}

impl Sightings {
    const SOUPS: usize = 10;

    /// Takes one in a `soup` that is no earlier than any so far.
    pub(super) fn add(&mut self, soup: u64) {
        self.count += 1;
        if self.soups.len() < Self::SOUPS && self.soups.last() != Some(&soup) {
            self.soups.push(soup);
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.soups.extend(other.soups);
        self.soups.sort_unstable();
        self.soups.truncate(Self::SOUPS);
    }
}

/// Something that a search counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Find {
    /// A still life, an oscillator or a spaceship.
    Object {
        /// Catagolue's canonical code.
        apgcode: String,
        /// Its common name, if teralife knows one.
        name: Option<String>,
    },
    /// A soup that grows for ever. Its objects are not counted, since there is no end to them.
    Growth {
        /// The generations in which it gains so many cells.
        period: u64,
        /// The cells that it gains.
        cells: u64,
    },
    /// A soup that has neither settled nor grown steadily within 100,000 generations and 100,000 cells.
    Unsettled,
}

impl Find {
    /// An object's code.
    pub fn apgcode(&self) -> Option<&str> {
        if let Self::Object { apgcode, .. } = self { Some(apgcode) } else { None }
    }

    /// An object's common name, or what such soups do.
    pub fn name(&self) -> Option<String> {
        match *self {
            Self::Object { ref name, .. } => name.clone(),
            Self::Growth { period, cells } => {
                let rate = format!("{} in {}", units::cells(cells), counted(period, "generation"));
                Some(format!("soup that grows by {}", rate.replace(',', "")))
            }
            Self::Unsettled => Some("soup that does not settle".to_owned()),
        }
    }

    /// Whether people want to hear of the first one: of all but still lifes, oscillators of period 2, and the six
    /// other objects that are common in Life.
    pub fn is_rare(&self) -> bool {
        const COMMON: [&str; 6] = [
            "glider",
            "pulsar",
            "pentadecathlon",
            "lightweight spaceship",
            "middleweight spaceship",
            "heavyweight spaceship",
        ];
        let Self::Object { apgcode, name } = self else { return true };
        !(apgcode.starts_with("xs")
            || apgcode.starts_with("xp2_")
            || name.as_deref().is_some_and(|it| COMMON.contains(&it)))
    }
}

/// A soup that has lived long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lifespan {
    /// Its number.
    pub soup: u64,
    /// The first generation from which its population is periodic.
    pub generations: u64,
}

impl Lifespan {
    /// The longer come first, and of two equal ones the earlier soup.
    pub(super) fn rank(&self) -> (Reverse<u64>, u64) {
        (Reverse(self.generations), self.soup)
    }
}

/// The results of some soups of a search. They are the same on every engine, and however the soups are shared out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Haul {
    /// How many soups it is of.
    pub soups: u64,
    /// The commonest first, and otherwise by apgcode.
    pub finds: Vec<(Find, Sightings)>,
    /// The five soups that took longest to settle, the longest first.
    pub longest: Vec<Lifespan>,
}

impl Haul {
    pub(super) const LONGEST: usize = 5;

    /// Adds the results of `other` soups.
    pub fn merge(&mut self, other: Self) {
        self.soups += other.soups;
        let mut finds = BTreeMap::from_iter(self.finds.drain(..));
        for (find, sightings) in other.finds {
            finds.entry(find).or_default().merge(sightings);
        }
        self.finds.extend(finds);
        self.finds.sort_by_key(|(_, sightings)| Reverse(sightings.count));
        self.longest.extend(other.longest);
        self.longest.sort_by_key(Lifespan::rank);
        self.longest.dedup();
        self.longest.truncate(Self::LONGEST);
    }

    /// The number of objects of all kinds.
    pub fn objects(&self) -> u64 {
        self.finds.iter().filter(|(find, _)| find.apgcode().is_some()).map(|(_, it)| it.count).sum()
    }
}
