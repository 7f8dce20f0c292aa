//! Keeps an ensemble's slots full of soups, and puts their fates back in order.

use std::{cmp::Reverse, collections::VecDeque, fmt, ops::ControlFlow};

use pollster::block_on;

use super::{
    Fate, Soups,
    hunt::{Hunt, Terms},
};
use crate::{
    Census, Options, Result,
    engine::{
        Description, Pending,
        cpu::Threads,
        ensemble::{self, Comparison, Ensemble, Outcome, TORI},
    },
    lab::census::CensusTaker,
};

/// A soup in a slot.
struct Occupant {
    hunt: Hunt,
    /// How many soups began before it.
    number: u64,
}

/// Slots whose comparisons go together.
struct Team {
    free_slots: Vec<u32>,
    /// In the order of their comparisons.
    occupants: Vec<Occupant>,
    outcomes: Option<Pending<Vec<Outcome>>>,
}

/// The [`Fate`] of each of some [`Soups`], in the order of their seeds. After an error there are no more.
pub struct Fates {
    terms: Terms,
    ensemble: Box<dyn Ensemble>,
    /// The one whose turn is next comes first.
    teams: VecDeque<Team>,
    seeds: Box<dyn Iterator<Item = u64> + Send>,
    /// A place for each soup that has begun and is not yet handed out.
    queue: VecDeque<Option<Fate>>,
    /// While one soup holds up so many, no more begin.
    longest_queue: usize,
    handed_out: u64,
    count: u64,
    surveying: Option<(CensusTaker, Threads)>,
}

impl Fates {
    pub(super) fn new(
        soups: &Soups,
        seeds: Box<dyn Iterator<Item = u64> + Send>,
        options: &Options,
    ) -> Result<Self> {
        let spec = soups.spec;
        let mut surveying = None;
        if soups.takes_census {
            surveying = Some((
                CensusTaker::new(spec.rule)?,
                Threads::new(options.threads, spec.count.max(1))?,
            ));
        }
        let ensemble = ensemble::build(spec, options)?;
        let batching = ensemble.batching();
        let team = |team: u32| Team {
            free_slots: (team * batching.slots..(team + 1) * batching.slots).collect(),
            occupants: Vec::new(),
            outcomes: None,
        };
        // A fate with a census takes over ten times the memory.
        let most_waiting = if soups.takes_census { 1 << 17 } else { 1 << 21 };
        Ok(Self {
            terms: Terms { limit: soups.limit, stride: batching.generations },
            ensemble,
            teams: (0..batching.teams).map(team).collect(),
            seeds,
            queue: VecDeque::new(),
            longest_queue: (256 * (batching.teams * batching.slots) as usize).min(most_waiting),
            handed_out: 0,
            count: spec.count,
            surveying,
        })
    }

    /// The next fate, as the iterator gives it, unless `goes_on` returns false first. That is asked
    /// before each short piece of work. After it has said no, a later call carries on.
    pub fn next_while(&mut self, mut goes_on: impl FnMut() -> bool) -> Option<Result<Fate>> {
        while !self.is_done() {
            if let Some(fate) = self.take_known() {
                return Some(Ok(fate));
            }
            if !goes_on() {
                break;
            }
            if let Err(error) = self.work() {
                self.count = self.handed_out;
                return Some(Err(error));
            }
        }
        None
    }

    pub(crate) fn describe(&self) -> Description {
        self.ensemble.describe()
    }

    pub(crate) fn is_done(&self) -> bool {
        self.handed_out == self.count
    }

    /// The next fate, if it is known already.
    pub(crate) fn take_known(&mut self) -> Option<Fate> {
        let fate = self.queue.pop_front_if(|place| place.is_some())?;
        self.handed_out += 1;
        fate
    }

    /// Does a short piece of the work: ends one team's round of comparisons, and starts its next.
    pub(crate) fn work(&mut self) -> Result<()> {
        let Some(mut team) = self.teams.pop_front() else { return Ok(()) };
        if let Some(outcomes) = team.outcomes.take() {
            self.learn(&mut team, block_on(outcomes)?)?;
        }
        while self.queue.len() < self.longest_queue
            && let Some(&slot) = team.free_slots.last()
            && let Some(seed) = self.seeds.next()
        {
            team.free_slots.pop();
            let number = self.handed_out + self.queue.len() as u64;
            team.occupants.push(Occupant { hunt: Hunt::new(seed, slot), number });
            self.queue.push_back(None);
        }
        let comparison = |occupant: &Occupant| occupant.hunt.comparison(self.terms);
        team.occupants.sort_unstable_by_key(|occupant| {
            let Comparison { is_paired, generations, .. } = comparison(occupant);
            (is_paired, Reverse(generations))
        });
        if !team.occupants.is_empty() {
            let comparisons: Vec<Comparison> = team.occupants.iter().map(comparison).collect();
            team.outcomes = Some(self.ensemble.start(&comparisons)?);
        }
        self.teams.push_back(team);
        Ok(())
    }

    fn learn(&mut self, team: &mut Team, outcomes: Vec<Outcome>) -> Result<()> {
        // The places in the queue of those that want a census, and their tori.
        let mut places = Vec::new();
        let mut tori = Vec::new();
        for (mut occupant, outcome) in std::mem::take(&mut team.occupants).into_iter().zip(outcomes)
        {
            let ControlFlow::Break(cycle) = occupant.hunt.learn(outcome, self.terms) else {
                team.occupants.push(occupant);
                continue;
            };
            let Occupant { hunt, number } = occupant;
            let place = (number - self.handed_out) as usize;
            self.queue[place] = Some(Fate { seed: hunt.seed(), cycle, census: None });
            team.free_slots.push(hunt.hare / TORI);
            if cycle.is_some() && self.surveying.is_some() {
                places.push(place);
                tori.push(hunt.hare);
            }
        }
        for (place, census) in places.into_iter().zip(self.survey(&tori)?) {
            if let Some(fate) = &mut self.queue[place] {
                fate.census = Some(census);
            }
        }
        Ok(())
    }

    fn survey(&mut self, tori: &[u32]) -> Result<Vec<Census>> {
        let Some((census_taker, threads)) = self.surveying.as_ref().filter(|_| !tori.is_empty())
        else {
            return Ok(Vec::new());
        };
        let all_cells = block_on(self.ensemble.read(tori)?)?;
        threads.map_long(all_cells, |cells| census_taker.count_torus(&cells)).into_iter().collect()
    }
}

impl Iterator for Fates {
    type Item = Result<Fate>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_while(|| true)
    }
}

impl fmt::Debug for Fates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fates({} of {}, {})", self.handed_out, self.count, self.describe().kind)
    }
}
