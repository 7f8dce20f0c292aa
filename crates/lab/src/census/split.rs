//! Splits a cluster into the most parts that evolve independently.
//!
//! Each cell starts as a part of its own. The cluster is run, and parts are joined when their cells
//! touch, or have a child together. Parts that never touch may still need each other: where one
//! alone would give birth, it is joined to another that crowds that cell. So the two halves of a
//! bi-block stay apart, and a table keeps the block that holds it still. Last, a spark that dies
//! without a trace is given to the part that will make it again.

use std::collections::BTreeSet;

use super::{HORIZON, Species};
use teralife_core::{
    Identity, Rule,
    identity::{
        sets::DisjointSets,
        shape::{Cell, Shape, visit_neighbourhoods},
    },
    progress::{Progress, now},
};

/// The number of one of the cluster's first cells, from 1. Its descendants carry it; 0 is dead.
type Label = u32;

/// Which labels are in the same part. Label 0 is in none.
type Parts = DisjointSets;

/// The lowest label of each part.
fn labels(parts: &Parts) -> impl Iterator<Item = Label> {
    parts.roots().skip(1)
}

/// If one part alone would give birth in the middle of `around`, returns that part and the others
/// there, one of which it needs to prevent the birth.
fn dependency(parts: &mut Parts, around: [Label; 9], rule: Rule) -> Option<(Label, Vec<Label>)> {
    let roots = around.map(|label| parts.root(label));
    let gives_birth = |&part: &Label| part != 0 && rule.lives(mask(roots, |root| root == part));
    let dependent = roots.into_iter().find(gives_birth)?;
    let mut others: Vec<Label> =
        roots.into_iter().filter(|&root| root != 0 && root != dependent).collect();
    others.sort_unstable();
    others.dedup();
    Some((dependent, others))
}

/// Joins as few parts as it can, so that none alone gives birth in any neighbourhood that
/// `stayed_dead`. Once it has used up its `tries`, it takes the first way that it finds.
fn join_dependent_parts(
    mut parts: Parts,
    stayed_dead: &[[Label; 9]],
    rule: Rule,
    tries: &mut u32,
) -> Parts {
    loop {
        let mut choice = None;
        let mut has_joined = false;
        for &around in stayed_dead {
            let Some((dependent, others)) = dependency(&mut parts, around, rule) else { continue };
            if others.len() == 1 || *tries == 0 {
                parts.join(dependent, others[0]);
                has_joined = true;
            } else {
                choice.get_or_insert((dependent, others));
            }
        }
        if has_joined {
            continue;
        }
        let Some((dependent, others)) = choice else { return parts };
        *tries -= 1;
        let with = |other: Label| {
            let mut parts = parts.clone();
            parts.join(dependent, other);
            join_dependent_parts(parts, stayed_dead, rule, tries)
        };
        let best = others.into_iter().map(with).max_by_key(|parts| labels(parts).count());
        return best.unwrap_or(parts);
    }
}

/// The neighbourhood that has the cells which are `chosen`.
fn mask(around: [Label; 9], chosen: impl Fn(Label) -> bool) -> u32 {
    (0..9).map(|index| u32::from(chosen(around[index])) << index).sum()
}

/// A cluster that has been run for [`HORIZON`] generations, or until it is back where it began.
struct Evolution {
    generations: Vec<Vec<Cell<Label>>>,
    parts: Parts,
    /// The neighbourhoods of the dead cells that lay between parts, and stayed dead.
    stayed_dead: Vec<[Label; 9]>,
}

impl Evolution {
    fn of(cluster: &Shape, rule: Rule) -> Self {
        let labelled = cluster.cells().iter().zip(1..);
        let first: Vec<_> =
            labelled.map(|(cell, value)| Cell { x: cell.x, y: cell.y, value }).collect();
        let parts = Parts::new(first.len() + 1);
        let mut evolution = Self { generations: vec![first], parts, stayed_dead: Vec::new() };
        for _ in 0..HORIZON {
            evolution.step(rule);
            if evolution.closes() {
                break;
            }
        }
        evolution
    }

    fn step(&mut self, rule: Rule) {
        let mut next = Vec::new();
        visit_neighbourhoods(&self.generations[self.generations.len() - 1], |x, y, around| {
            let lives = rule.lives(mask(around, |label| label != 0));
            let value = self.parts.root(around.into_iter().max().unwrap_or(0));
            for label in around.into_iter().filter(|&label| label != 0 && label != value) {
                if lives || around[4] != 0 {
                    self.parts.join(label, value);
                } else if self.parts.root(label) != value {
                    self.stayed_dead.push(around);
                    break;
                }
            }
            if lives {
                next.push(Cell { x, y, value });
            }
        });
        self.generations.push(next);
    }

    /// Whether the last generation is the first again. If so, its parts are made the same.
    fn closes(&mut self) -> bool {
        let (first, last) = (&self.generations[0], &self.generations[self.generations.len() - 1]);
        let position = |cell: &Cell<Label>| (cell.x, cell.y);
        let is_back = first.iter().map(position).eq(last.iter().map(position));
        if is_back {
            for (old, new) in first.iter().zip(last) {
                self.parts.join(old.value, new.value);
            }
        }
        is_back
    }

    fn join_dependents(&mut self, rule: Rule) {
        const TRIES: u32 = 64;
        self.parts =
            join_dependent_parts(self.parts.clone(), &self.stayed_dead, rule, &mut { TRIES });
    }

    /// The cells of one `part` in one `generation`.
    fn phase(&mut self, part: Label, generation: usize) -> Shape {
        let cells = self.generations[generation].iter();
        let own = cells.filter(|cell| self.parts.root(cell.value) == part);
        Shape::at(own.map(|cell| [cell.x, cell.y]))
    }

    /// The first of the `others` in which `part` has the shape that it has in `generation`.
    fn recurrence(
        &mut self,
        part: Label,
        generation: usize,
        mut others: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let shape = self.phase(part, generation);
        others.find(|&other| self.phase(part, other).shift_from(&shape).is_some())
    }

    /// If `part` ends in a cycle, returns the labels of the first generation's cells that it would
    /// have, had it been in that cycle all along.
    fn whole_start(&mut self, part: Label) -> Option<Vec<Label>> {
        let last = self.generations.len() - 1;
        let earlier = self.recurrence(part, last, (0..last).rev())?;
        let period = last - earlier;
        let [from, to] = [earlier, last].map(|generation| self.phase(part, generation).bounds());
        let laps = (last / period) as i64;
        let moved = self.phase(part, last - last % period);
        let first = &self.generations[0];
        let label = |cell: &Cell<u8>| {
            let origin = (cell.y - laps * (to.y - from.y), cell.x - laps * (to.x - from.x));
            let index = first.binary_search_by_key(&origin, |cell| (cell.y, cell.x)).ok()?;
            Some(first[index].value)
        };
        moved.cells().iter().map(label).collect()
    }

    /// Joins each part that dies out to the one whose cycle has it as a spark. Returns whether it
    /// has joined any.
    fn join_sparks(&mut self) -> bool {
        let last = &self.generations[self.generations.len() - 1];
        let lasting: BTreeSet<Label> =
            last.iter().map(|cell| self.parts.root(cell.value)).collect();
        if lasting.len() == labels(&self.parts).count() {
            return false;
        }
        let mut sparks = Vec::new();
        for &part in &lasting {
            let start = self.whole_start(part).unwrap_or_default().into_iter();
            let dying = start.filter(|&label| !lasting.contains(&self.parts.root(label)));
            sparks.extend(dying.map(|label| (part, label)));
        }
        for &(part, spark) in &sparks {
            self.parts.join(part, spark);
        }
        !sparks.is_empty()
    }
}

pub(super) struct Split {
    /// There is one for each object, and its example is placed within the cluster.
    pub objects: Vec<Species>,
    /// The cells of the parts that do not repeat.
    pub remainder: u64,
}

impl Split {
    pub fn of(cluster: &Shape, rule: Rule) -> Self {
        let mut evolution = Evolution::of(cluster, rule);
        evolution.join_dependents(rule);
        if evolution.join_sparks() {
            evolution.join_dependents(rule);
        }
        let progress = Progress::default();
        let mut split = Self { objects: Vec::new(), remainder: 0 };
        for part in labels(&evolution.parts).collect::<Vec<_>>() {
            let shape = evolution.phase(part, 0);
            let period = evolution.recurrence(part, 0, 1..evolution.generations.len());
            let identify = |period| now(Identity::of_cycle(&shape, period as u64, rule, &progress));
            match period.map(identify) {
                Some(Ok(Identity { apgcode: Some(apgcode), name, .. })) => {
                    let (cells, example) = (shape.population(), shape.bounds());
                    split.objects.push(Species { apgcode, name, count: 1, cells, example });
                }
                _ => split.remainder += shape.population(),
            }
        }
        split
    }
}
