//! Runs the soups of apgsearch on the plane, and counts what each ends as.
//!
//! A soup takes the first of three ways that can finish it. All are exact, so the way makes no difference to the result.
//!
//! 1. `burner.rs` steps it until all but its ships has a period of 1 or 2. Nearly all soups of Life end so. The ash is
//!    cut into clusters, whose objects are remembered from earlier soups.
//! 2. If the burner's cells seem to have a longer period, or reach its edge, they are shown to be objects that never meet.
//! 3. Any other soup is run again from its start on the plane's engine, as `identify` would run it.
//!
//! A GPU can take the burner's place for most of a soup's generations: see `head_start.rs`.

mod burner;
mod haul;
mod head_start;
mod ships;
mod soup;

use rustc_hash::FxHashMap;

use burner::{Burner, Stop};
pub use haul::{Find, Haul, Lifespan, Sightings};
#[doc(hidden)]
pub use head_start::HeadStart;
pub use soup::Symmetry;

use crate::{
    census::{CensusTaker, Split},
    objects::{Objects, Outcome, WorkBudget},
    run::{Ending, Limits, Run},
};
use teralife_core::{
    Result, Rule, Size,
    identity::shape::{Cell, Shape, neighbouring},
    progress::Progress,
};

const LIMITS: Limits = Limits { generations: 100_000, cells: 100_000, seeks_loops: false };

/// All that decides the soups of a search and their results.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub root: String,
    pub symmetry: Symmetry,
    pub rule: Rule,
}

#[doc(hidden)]
impl Recipe {
    pub fn check(&self) -> Result<()> {
        CensusTaker::check(self.rule, Size::PLANE)?;
        self.symmetry.check(self.rule)
    }

    /// The soup with this `number`, around (0, 0).
    pub fn soup(&self, number: u64) -> Shape {
        self.symmetry.soup(&self.root, number)
    }
}

/// The objects that one thread has counted.
#[derive(Default)]
struct Counts {
    finds: Vec<(Find, Sightings)>,
    indices: FxHashMap<Find, usize>,
    /// The indices of the objects of each normalised cluster that has been split. A cluster that has no code has none.
    clusters: FxHashMap<Shape, Box<[usize]>>,
    /// Those of the present soup so far, and whether it has such a cluster.
    present: Vec<usize>,
    lacks_code: bool,
}

impl Counts {
    fn index(&mut self, find: Find) -> usize {
        *self.indices.entry(find).or_insert_with_key(|find| {
            self.finds.push((find.clone(), Sightings::default()));
            self.finds.len() - 1
        })
    }

    /// Adds a normalised `cluster` whose least period is `period`, or a divisor of that.
    fn add_cluster(&mut self, cluster: &Shape, period: u64, rule: Rule) {
        const MOST_CLUSTERS: usize = 1 << 16;
        if let Some(objects) = self.clusters.get(cluster) {
            self.lacks_code |= objects.is_empty();
            return self.present.extend(objects);
        }
        let index = |it: crate::census::Species| {
            self.index(Find::Object { apgcode: it.apgcode, name: it.name.map(str::to_owned) })
        };
        let objects =
            Split::of_cycle(cluster, period, rule).objects.into_iter().map(index).collect();
        if self.clusters.len() >= MOST_CLUSTERS {
            self.clusters.clear();
        }
        self.clusters.insert(cluster.clone(), objects);
        self.add_cluster(cluster, period, rule);
    }

    /// Counts what has been added, as being of this `soup`. It is `whole` instead, if that is given.
    fn finish_soup(&mut self, soup: u64, whole: Option<Find>) {
        if let Some(find) =
            whole.or(std::mem::take(&mut self.lacks_code).then_some(Find::Unsettled))
        {
            self.present = vec![self.index(find)];
        }
        self.present.drain(..).for_each(|index| self.finds[index].1.add(soup));
    }
}

/// Runs soups on one thread.
#[doc(hidden)]
pub struct Worker {
    recipe: Recipe,
    /// Whether every generation is made by the rule's plain definition.
    is_plain: bool,
    burner: Option<Box<Burner>>,
    objects: Objects,
    counts: Counts,
    soups: u64,
    /// Soups that have settled, each with a generation by which it had.
    settled: Vec<Lifespan>,
    /// The generations that the host has stepped, and those that it has taken over from a GPU.
    pub generations: [u64; 2],
}

#[doc(hidden)]
impl Worker {
    /// `rank` is how many of the processor's fastest instruction sets to pass over.
    pub fn new(recipe: &Recipe, is_plain: bool, rank: usize) -> Result<Self> {
        recipe.check()?;
        let rule = recipe.rule.unmarked();
        let burner = (rule.states() == 2 && !is_plain)
            .then(|| Burner::new(rule, rank).map(Box::new))
            .transpose()?;
        Ok(Self {
            recipe: Recipe { rule, ..recipe.clone() },
            is_plain,
            burner,
            objects: Objects::on_plane(rule),
            counts: Counts::default(),
            soups: 0,
            settled: Vec::new(),
            generations: [0; 2],
        })
    }

    /// Adds the objects of a `burner` that has gone quiet.
    fn add_ash(counts: &mut Counts, burner: &mut Burner, rule: Rule) {
        // The cells of the other phase, which have the value 0, only hold clusters together.
        let mut cells = burner.field.cells();
        let next = burner.field.take_next_generation();
        let (mut own, present) = (0, cells.len());
        for cell in next {
            while own < present && cells[own] < cell {
                own += 1;
            }
            if own == present || cells[own] != cell {
                cells.push(Cell { value: 0, ..cell });
            }
        }
        cells.sort();
        neighbouring(&cells).visit_sets(&cells, |cluster| {
            let cluster =
                Shape::new(cluster.iter().copied().filter(|cell| cell.value != 0).collect());
            counts.add_cluster(&cluster.normalised(), 2, rule);
        });
        for (ship, period) in burner.flights.iter().map(|flight| flight.ship()) {
            counts.add_cluster(ship, period, rule);
        }
    }

    /// Adds some `objects` that never meet. The `burner` learns those that are ships.
    fn add_objects(
        counts: &mut Counts,
        objects: &Objects,
        mut burner: Option<&mut Burner>,
        rule: Rule,
    ) {
        for (shape, orbit) in objects.pieces().filter_map(|(shape, _, orbit)| Some((shape, orbit?)))
        {
            counts.add_cluster(shape, orbit.period, rule);
            if let Some(burner) = burner.as_mut().filter(|_| orbit.moves()) {
                burner.ships.learn(shape, orbit.period);
            }
        }
    }

    /// Takes the first two ways with a soup. If one of them finishes it, returns a generation by which it had settled.
    async fn burn(
        &mut self,
        soup: u64,
        head_start: Option<&HeadStart>,
        progress: &Progress,
    ) -> Result<Option<u64>> {
        let Self { burner: Some(burner), counts, objects, recipe, .. } = self else {
            return Ok(None);
        };
        if !head_start.is_some_and(|head_start| burner.take_over(head_start)) {
            burner.start(&recipe.soup(soup), 0);
        }
        let taken_over = burner.generation;
        let settled = loop {
            let stop = burner.burn();
            if stop == Stop::Paused {
                progress.tick(0, 1).await?;
                continue;
            } else if stop == Stop::Quiet {
                Self::add_ash(counts, burner, recipe.rule);
                break Some(burner.quiet_since);
            }
            let cells = burner.cells();
            if cells.population() > LIMITS.cells / 8 {
                break None;
            }
            objects.replace(&cells);
            if let Outcome::Repeats { .. } =
                objects.outcome(WorkBudget::of((1 << 14) + 64 * cells.population()))
            {
                Self::add_objects(counts, objects, Some(burner), recipe.rule);
                break Some(burner.generation);
            } else if stop == Stop::Beyond {
                break None;
            }
        };
        self.generations[0] += burner.quiet_since - taken_over;
        self.generations[1] += taken_over;
        Ok(settled)
    }

    /// Runs the soup with this number, which is higher than any so far.
    pub async fn run(
        &mut self,
        soup: u64,
        head_start: Option<&HeadStart>,
        progress: &Progress,
    ) -> Result<()> {
        let (mut settled, mut whole) = (self.burn(soup, head_start, progress).await?, None);
        if settled.is_none() {
            let rule = self.recipe.rule;
            let mut run = Run::new(&self.recipe.soup(soup), rule, self.is_plain)?;
            match Box::pin(run.ending(LIMITS, progress)).await? {
                Ending::Settled { objects, .. } => {
                    Self::add_objects(&mut self.counts, &objects, self.burner.as_deref_mut(), rule);
                    settled = Some(run.generation());
                }
                Ending::Grows { period, cells } => whole = Some(Find::Growth { period, cells }),
                Ending::Repeats { .. } | Ending::Unknown => whole = Some(Find::Unsettled),
            }
            self.generations[0] += run.generation();
        }
        self.counts.finish_soup(soup, whole);
        self.settled.extend(settled.map(|generations| Lifespan { soup, generations }));
        self.soups += 1;
        Ok(())
    }

    /// The exact lifespan of a soup that is known to have settled by some generation.
    async fn lifespan(
        &mut self,
        Lifespan { soup, generations }: Lifespan,
        progress: &Progress,
    ) -> Result<Option<Lifespan>> {
        let cells = self.recipe.soup(soup);
        let mut starts = vec![(0, cells.clone())];
        // Only the last generations need counting, and the burner gets there far sooner.
        if let Some(burner) = &mut self.burner {
            burner.start(&cells, 0);
            while burner.generation + 256 < generations
                && matches!(burner.burn(), Stop::Paused | Stop::Repeating)
            {
                starts.push((burner.generation, burner.cells()));
            }
        }
        while let Some((start, cells)) = starts.pop() {
            let mut run = Run::new(&cells, self.recipe.rule, false)?;
            let Ending::Settled { cycle, .. } = Box::pin(run.ending(LIMITS, progress)).await?
            else {
                continue;
            };
            let rest = run.lifespan(cycle, progress).await?;
            if rest > 0 || start == 0 {
                return Ok(Some(Lifespan { soup, generations: start + rest }));
            }
        }
        Ok(None)
    }

    /// Hands over the finds since the last call, and gives the soups' lifespans to `longest`.
    pub fn take_haul(&mut self, longest: &mut Longest) -> Haul {
        longest.add(self.settled.drain(..));
        let seen = self.counts.finds.iter_mut().filter(|(_, sightings)| sightings.count > 0);
        let finds =
            seen.map(|(find, sightings)| (find.clone(), std::mem::take(sightings))).collect();
        Haul { soups: std::mem::take(&mut self.soups), finds, longest: Vec::new() }
    }
}

/// Finds the longest-lived soups. A worker knows only a generation by which a soup had settled, and the exact one takes
/// another run that counts every generation. So that is put off for as long as it can be.
#[doc(hidden)]
#[derive(Default)]
pub struct Longest {
    known: Haul,
    /// The soups that may yet be among them, each with a generation by which it had settled.
    candidates: Vec<Lifespan>,
}

#[doc(hidden)]
impl Longest {
    fn may_place(known: &Haul, candidate: &Lifespan) -> bool {
        known.longest.get(Haul::LONGEST - 1).is_none_or(|last| candidate.rank() < last.rank())
    }

    fn add(&mut self, candidates: impl Iterator<Item = Lifespan>) {
        self.candidates.extend(candidates.filter(|it| Self::may_place(&self.known, it)));
    }

    /// Whether so many candidates are waiting that it is time to [resolve](Self::resolve) them.
    pub fn is_due(&self) -> bool {
        self.candidates.len() > 1 << 20
    }

    /// A haul that has only the longest-lived soups so far, which a `worker` runs again.
    pub async fn resolve(&mut self, worker: &mut Worker, progress: &Progress) -> Result<Haul> {
        self.candidates.sort_unstable_by_key(|it| std::cmp::Reverse(it.rank()));
        while let Some(candidate) = self.candidates.pop_if(|it| Self::may_place(&self.known, it)) {
            let longest = Vec::from_iter(worker.lifespan(candidate, progress).await?);
            self.known.merge(Haul { longest, ..Haul::default() });
        }
        self.candidates.clear();
        Ok(self.known.clone())
    }
}
