//! Splits ash into objects, and counts them.
//!
//! A torus is cut into regions, which are counted separately. Each is run for a few generations, to
//! find its *clusters*: groups of cells that come near no others in that time. A cluster is then
//! `split.rs` into objects. Most clusters are common ones, whose objects are cached. A cluster that
//! is too large for that, such as a stream of gliders, has its objects picked out one by one, in
//! `streams.rs`.

mod clusters;
#[doc(hidden)]
mod region;
mod split;
mod streams;

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, PoisonError},
};

#[doc(hidden)]
pub use region::CensusRegion;
pub(crate) use split::Split;

use teralife_core::{
    Cells, Rect, Result, Rule,
    error::bail,
    identity::{apgcode::lack_of_codes, shape::Shape},
    units::counted,
};
use teralife_engine::cpu::SmallTorusKernel;

/// Objects must leave each other alone for this many generations, which is also the longest period.
const HORIZON: u32 = 64;

/// The most cells that a cluster may span either way, over those generations.
const WIDEST: u32 = 128;

/// What a torus holds; see `Universe::census_async`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The commonest first, and otherwise by apgcode.
    pub species: Vec<Species>,
    /// The cells that are in no object. With the species' cells, they add up to the population.
    pub remainder: u64,
}

impl Census {
    /// The number of objects of all species.
    pub fn objects(&self) -> u64 {
        self.species.iter().map(|species| species.count).sum()
    }
}

/// A census in one line, for people.
#[doc(hidden)]
pub fn headline(objects: u64, kinds: usize, remainder: u64) -> String {
    let mut text = format!("{} of {}", counted(objects, "object"), counted(kinds as u64, "kind"));
    if remainder > 0 {
        text += &format!(", and {} unsettled or too large", counted(remainder, "cell"));
    }
    text
}

/// The objects of a [`Census`] that are the same but for their place, phase and orientation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Species {
    /// Catagolue's canonical code, which also parses as a `Pattern`.
    pub apgcode: String,
    /// Its common name, if teralife knows one.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// The cells that they have together, in their present phases.
    pub cells: u64,
    /// The bounds of the one nearest to the middle of the torus.
    pub example: Rect,
}

/// A census while it is being taken.
#[doc(hidden)]
#[derive(Default)]
pub struct PartialCensus {
    species: BTreeMap<String, Species>,
    remainder: u64,
}

#[doc(hidden)]
impl PartialCensus {
    /// Adds the objects of `found`, of which one lies at `example`.
    fn add(&mut self, found: &Species, example: Rect) {
        let Some(known) = self.species.get_mut(&found.apgcode) else {
            self.species.insert(found.apgcode.clone(), Species { example, ..found.clone() });
            return;
        };
        known.count += found.count;
        known.cells += found.cells;
        let rank =
            |rect: Rect| (rect.x.pow(2) + rect.y.pow(2), rect.y, rect.x, rect.width, rect.height);
        if rank(example) < rank(known.example) {
            known.example = example;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for species in other.species.values() {
            self.add(species, species.example);
        }
        self.remainder += other.remainder;
    }

    pub fn finish(self) -> Census {
        let mut species: Vec<Species> = self.species.into_values().collect();
        species.sort_by_key(|species| std::cmp::Reverse(species.count));
        Census { species, remainder: self.remainder }
    }
}

/// The objects of each normalised cluster that has been split before.
type SplitCache = HashMap<Shape, Split>;

/// Counts the objects of regions under one rule, on any number of threads at once.
#[doc(hidden)]
pub struct CensusTaker {
    rule: Rule,
    kernel: SmallTorusKernel,
    /// The caches that no thread is using.
    caches: Mutex<Vec<SplitCache>>,
}

#[doc(hidden)]
impl CensusTaker {
    /// Fails on a rule or a surface that can have no census.
    pub fn check(rule: Rule, size: teralife_core::Size) -> Result<()> {
        if !size.is_torus() && !size.is_plane() {
            bail!(
                Rule,
                "there can be no census on {}: it is taken on a torus or the plane",
                size.name()
            );
        }
        rule.check_repeats("census")?;
        let why = if rule.range().is_some() {
            "objects are not told apart under Larger than Life"
        } else if rule.fills_empty_space() {
            "B0 leaves no empty space between objects"
        } else if let Some(why) = lack_of_codes(rule.unmarked()) {
            why
        } else {
            return Ok(());
        };
        bail!(Rule, "there can be no census under {}: {why}", rule.label())
    }

    pub fn new(rule: Rule, size: teralife_core::Size) -> Result<Self> {
        Self::check(rule, size)?;
        Ok(Self {
            rule,
            kernel: SmallTorusKernel::new(rule.unmarked(), 0),
            caches: Mutex::default(),
        })
    }

    /// The census of a whole torus, which has these `cells`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn count_torus(&self, cells: &Cells) -> Result<Census> {
        let torus = teralife_core::Size::new(cells.width(), cells.height())?;
        let mut partial = PartialCensus::default();
        for region in CensusRegion::all(torus, CensusRegion::SIDE) {
            let Rect { width, height, .. } = region.surroundings;
            let mut surroundings =
                Cells::with_bit_planes(width as u32, height as u32, cells.bit_planes())?;
            for (area, corner) in torus.pieces(region.surroundings)? {
                surroundings.paste(corner, cells, area, teralife_core::life::Blend::Replace);
            }
            partial.merge(&self.count_region(region, &surroundings)?);
        }
        Ok(partial.finish())
    }

    /// Counts the objects that belong to `region`, given the `cells` of its surroundings.
    pub fn count_region(&self, region: CensusRegion, cells: &Cells) -> Result<PartialCensus> {
        /// A cache is emptied when its clusters are this many, and keeps none of more cells.
        const MOST_CLUSTERS: usize = 1 << 14;
        const MOST_CELLS: u64 = 64;

        let (cells, rule) = (&*self.rule.without_marks(cells)?, self.rule.unmarked());
        // Space that no cell can reach is not run.
        let Some(live) = cells.bounds() else { return Ok(PartialCensus::default()) };
        let (region, kept) = region.cropped_to(live);
        let cells = &cells.crop(kept)?;
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = caches().pop().unwrap_or_default();
        let mut partial = PartialCensus::default();
        let visit = |cluster: Shape| {
            let bounds = cluster.bounds();
            let mut add = |split: &Split| {
                for object in &split.objects {
                    partial.add(object, region.place(bounds, object.example));
                }
                partial.remainder += split.remainder;
            };
            let cluster = cluster.normalised();
            if let Some(split) = cache.get(&cluster) {
                return add(split);
            }
            let split = Split::of(&cluster, HORIZON.into(), rule);
            add(&split);
            if cache.len() >= MOST_CLUSTERS {
                cache.clear();
            }
            if cluster.population() <= MOST_CELLS {
                cache.insert(cluster, split);
            }
        };
        let left_over = clusters::visit(region, cells, rule, &self.kernel, visit)?;
        partial.remainder += left_over;
        caches().push(cache);
        Ok(partial)
    }
}
