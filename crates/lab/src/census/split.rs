//! Splits a cluster into the most parts that evolve independently.
//!
//! Each cell starts as a part of its own. The cluster is run, and parts are joined when their cells
//! touch, or have a child together. Parts that never touch may still need each other: where one
//! alone would give birth, it is joined to another that crowds that cell. So the two halves of a
//! bi-block stay apart, and a table keeps the block that holds it still. Last, a spark that dies
//! without a trace is given to the part that will make it again.

use std::collections::BTreeSet;

use super::Species;
use teralife_core::{
    Rule,
    identity::{
        apgcode,
        sets::DisjointSets,
        shape::{Cell, Shape, visit_neighbourhoods},
    },
    life::{Neighbours, next_state},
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

/// A cluster that has been run for some generations, or until it is back where it began.
struct Evolution {
    /// Each cell has its label and its state.
    generations: Vec<Vec<Cell<(Label, u8)>>>,
    parts: Parts,
    /// The neighbourhoods of the dead cells that lay between parts, and stayed dead.
    stayed_dead: Vec<[Label; 9]>,
}

impl Evolution {
    fn of(cluster: &Shape, horizon: u64, rule: Rule) -> Self {
        let labelled = cluster.cells().iter().zip(1..);
        let first: Vec<_> = labelled
            .map(|(cell, label)| Cell { x: cell.x, y: cell.y, value: (label, cell.value) })
            .collect();
        let parts = Parts::new(first.len() + 1);
        let mut evolution = Self { generations: vec![first], parts, stayed_dead: Vec::new() };
        for _ in 0..horizon {
            evolution.step(rule);
            if evolution.closes() {
                break;
            }
        }
        evolution
    }

    fn step(&mut self, rule: Rule) {
        let mut next = Vec::new();
        visit_neighbourhoods(&self.generations[self.generations.len() - 1], |x, y, mut around| {
            if rule.neighbours() == Neighbours::Hexagonal {
                // These two corners do not touch the cell.
                (around[2], around[6]) = Default::default();
            }
            let (labels, state) = (around.map(|it| it.0), next_state(&rule, around.map(|it| it.1)));
            let own = self.parts.root(labels.into_iter().max().unwrap_or(0));
            for label in labels.into_iter().filter(|&label| label != 0 && label != own) {
                if state != 0 || labels[4] != 0 {
                    self.parts.join(label, own);
                } else if self.parts.root(label) != own {
                    // A dying cell is nobody's neighbour.
                    self.stayed_dead
                        .push(around.map(|(label, state)| if state == 1 { label } else { 0 }));
                    break;
                }
            }
            if state != 0 {
                next.push(Cell { x, y, value: (own, state) });
            }
        });
        self.generations.push(next);
    }

    /// Whether the last generation is the first again. If so, its parts are made the same.
    fn closes(&mut self) -> bool {
        let (first, last) = (&self.generations[0], &self.generations[self.generations.len() - 1]);
        let position = |cell: &Cell<(Label, u8)>| (cell.x, cell.y, cell.value.1);
        let is_back = first.iter().map(position).eq(last.iter().map(position));
        if is_back {
            for (old, new) in first.iter().zip(last) {
                self.parts.join(old.value.0, new.value.0);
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
        let own = cells.filter(|cell| self.parts.root(cell.value.0) == part);
        Shape::new(own.map(|cell| Cell { x: cell.x, y: cell.y, value: cell.value.1 }).collect())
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
            Some(first[index].value.0)
        };
        moved.cells().iter().map(label).collect()
    }

    /// Joins each part that dies out to the one whose cycle has it as a spark. Returns whether it
    /// has joined any.
    fn join_sparks(&mut self) -> bool {
        let last = &self.generations[self.generations.len() - 1];
        let lasting: BTreeSet<Label> =
            last.iter().map(|cell| self.parts.root(cell.value.0)).collect();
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

pub(crate) struct Split {
    /// There is one for each object, and its example is placed within the cluster.
    pub objects: Vec<Species>,
    /// The cells of the parts that do not repeat.
    pub remainder: u64,
}

impl Split {
    /// The parts of a `cluster` that evolve alone for `horizon` generations.
    pub fn of(cluster: &Shape, horizon: u64, rule: Rule) -> Self {
        let mut evolution = Evolution::of(cluster, horizon, rule);
        evolution.join_dependents(rule);
        if evolution.join_sparks() {
            evolution.join_dependents(rule);
        }
        let mut split = Self { objects: Vec::new(), remainder: 0 };
        for part in labels(&evolution.parts).collect::<Vec<_>>() {
            let period = evolution.recurrence(part, 0, 1..evolution.generations.len());
            split.add(&evolution.phase(part, 0), period.map(|period| period as u64), rule);
        }
        split
    }

    /// The same for a `cluster` that is known to have this least `period`. It has a remainder only if it is too large
    /// for a code.
    pub fn of_cycle(cluster: &Shape, period: u64, rule: Rule) -> Self {
        // A ship's sparks are known only after it has made them again.
        let mut split = Self::of(cluster, 3 * period + 16, rule);
        if split.remainder > 0 {
            split = Self { objects: Vec::new(), remainder: 0 };
            split.add(cluster, Some(period), rule);
        }
        split
    }

    fn add(&mut self, shape: &Shape, period: Option<u64>, rule: Rule) {
        let (cells, example) = (shape.population(), shape.bounds());
        let code = |period| now(apgcode::of_cycle(shape, period, rule, &Progress::default()));
        match period.filter(|_| cells <= apgcode::MOST_CELLS).map(code) {
            Some(Ok(Some((apgcode, name)))) => {
                self.objects.push(Species { apgcode, name, count: 1, cells, example });
            }
            _ => self.remainder += cells,
        }
    }
}
