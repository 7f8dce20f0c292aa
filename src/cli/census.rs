//! Writes the census of a torus, or of many soups together, as CSV.

use std::{cmp::Reverse, collections::BTreeMap, fs::Metadata, io::Write, path::Path};

use super::stream;
use crate::{Census, Fate, Result};

/// The columns of every census. That of soups has one more.
pub(super) const COLUMNS: &str = "apgcode,name,count,share";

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

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Totals {
    /// By apgcode, each with its name or an empty text.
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

    fn write_rows(&self, out: &mut impl Write, has_seeds: bool) -> std::io::Result<()> {
        let seed = |found: Count| found.seed.map(|seed| format!(",{seed}")).unwrap_or_default();
        writeln!(out, "{COLUMNS}{}", if has_seeds { ",seed" } else { "" })?;
        let objects = self.summary().objects;
        let mut rows: Vec<_> = self.species.iter().collect();
        rows.sort_by_key(|(_, (_, found))| Reverse(found.count));
        for (apgcode, (name, found)) in rows {
            let share = found.count as f64 / objects as f64;
            writeln!(out, "{apgcode},{name},{},{share}{}", found.count, seed(*found))?;
        }
        let others = [
            ("cells unsettled or too large", self.remainder),
            ("soups not repeated", self.unrepeated),
        ];
        for (name, found) in others.into_iter().filter(|(_, found)| found.count > 0) {
            writeln!(out, ",{name},{},{}", found.count, seed(found))?;
        }
        Ok(())
    }

    /// Whether the file at `path` is the census of soups that these totals would write.
    pub fn is_saved_at(&self, path: &Path) -> bool {
        let mut rows = Vec::new();
        let is_as_long = |file: Metadata, rows: &[u8]| file.len() == rows.len() as u64;
        self.write_rows(&mut rows, true).is_ok()
            && path.metadata().is_ok_and(|file| is_as_long(file, &rows))
            && std::fs::read(path).is_ok_and(|bytes| bytes == rows)
    }

    /// Replaces the file at `path`. Totals of soups `has_seeds`.
    pub fn save(&self, path: &Path, has_seeds: bool) -> Result<()> {
        let mut file = stream::create(path, false)?;
        self.write_rows(&mut file, has_seeds)?;
        file.commit()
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
