//! Adds up the census of a universe, or of many soups together, and formats it as CSV.

use std::{cmp::Reverse, collections::BTreeMap};

use super::csv::CENSUS_COLUMNS;
use crate::{Census, Fate};

/// How many there are of something, and the first soup to have one.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Count {
    count: u64,
    seed: Option<u64>,
}

impl Count {
    fn add(&mut self, count: u64, seed: Option<u64>) {
        self.count += count;
        if count > 0 {
            self.seed = self.seed.or(seed);
        }
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Totals {
    /// The name and the count for each apgcode. The name is empty if teralife knows none.
    species: BTreeMap<String, (String, Count)>,
    remainder: Count,
    /// The soups that did not repeat, and so have no census.
    unrepeated: Count,
}

impl Totals {
    pub fn add(&mut self, census: Census, seed: Option<u64>) {
        for species in census.species {
            let unseen = || (species.name.unwrap_or_default().to_owned(), Count::default());
            let (_, count) = self.species.entry(species.apgcode).or_insert_with(unseen);
            count.add(species.count, seed);
        }
        self.remainder.add(census.remainder, seed);
    }

    pub fn add_soup(&mut self, fate: Fate) {
        self.unrepeated.add(fate.cycle.is_none().into(), Some(fate.seed));
        if let Some(census) = fate.census {
            self.add(census, Some(fate.seed));
        }
    }

    /// Adds the objects of some `later` soups.
    #[cfg(feature = "mpi")]
    pub fn merge(&mut self, later: Self) {
        for (apgcode, (name, found)) in later.species {
            let (_, count) = self.species.entry(apgcode).or_insert((name, Count::default()));
            count.add(found.count, found.seed);
        }
        self.remainder.add(later.remainder.count, later.remainder.seed);
    }

    pub fn summary(&self) -> CensusSummary {
        CensusSummary {
            objects: self.species.values().map(|(_, found)| found.count).sum(),
            species: self.species.len(),
            remainder: self.remainder.count,
        }
    }

    /// The text of the census file. That of soups `has_seeds`.
    pub fn csv(&self, has_seeds: bool) -> String {
        let seed = |found: Count| found.seed.map(|seed| format!(",{seed}")).unwrap_or_default();
        let mut text = format!("{CENSUS_COLUMNS}{}\n", if has_seeds { ",seed" } else { "" });
        let objects = self.summary().objects;
        let mut rows: Vec<_> = self.species.iter().collect();
        rows.sort_by_key(|(_, (_, found))| Reverse(found.count));
        for (apgcode, (name, found)) in rows {
            let share = found.count as f64 / objects as f64;
            text += &format!("{apgcode},{name},{},{share}{}\n", found.count, seed(*found));
        }
        let others = [
            ("cells unsettled or too large", self.remainder),
            ("soups not repeated", self.unrepeated),
        ];
        for (name, found) in others.into_iter().filter(|(_, found)| found.count > 0) {
            text += &format!(",{name},{},{}\n", found.count, seed(found));
        }
        text
    }
}

/// What a command says of its census.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct CensusSummary {
    objects: u64,
    species: usize,
    remainder: u64,
}

impl CensusSummary {
    pub fn line(&self) -> String {
        let objects = crate::lab::census::headline(self.objects, self.species, self.remainder);
        format!("census      {objects}")
    }
}
