//! Runs until stable. That gives a [`Stability`] the evidence that it asks for: checksums, and the cells themselves.

use std::{cell::RefCell, num::NonZeroU64};

use pollster::block_on;

use super::{Universe, narrowed, stepping::StepReport};
use crate::{
    ErrorKind, Rect, Result, Size,
    error::bail,
    format::{Occupancy, Strip},
    lab::{
        objects::{Objects, Outcome, WorkBudget},
        stability::Stability,
    },
    memory,
    progress::Progress,
    units,
};

/// What each cell adds to the effort that finding the objects may take, and to its memory.
const EFFORT_FOR_A_CELL: u64 = 4;
const BYTES_FOR_A_CELL: u64 = 64;

/// A population that is proved to stay periodic for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stable {
    /// The population's least period.
    pub period: u64,
    /// The generation from which that has held, or the run's first if that is later.
    pub since: u64,
}

/// The generations that a glider takes to cross the longer side of a world. On the plane it crosses the `bounds` of the
/// starting cells instead, which count as 1024 to 65,536 cells wide.
pub(crate) fn crossing_time(size: Size, bounds: Option<Rect>) -> u64 {
    let longer_side = |rect: Rect| rect.width.max(rect.height);
    4 * if size.is_endless() {
        bounds.map_or(0, longer_side).clamp(1024, 65_536)
    } else {
        longer_side(size.rect())
    }
}

impl Universe {
    /// Advances until the population is proved to stay periodic for ever, as `teralife run --until-stable` does. It
    /// gives `None` after `limit` generations, or once `goes_on`, which is told the generation, says no.
    ///
    /// ```
    /// use teralife::{Options, Pattern, Universe};
    ///
    /// let mut universe = Universe::from_pattern(&Pattern::builtin("r-pentomino")?, &Options::new())?;
    /// let stable = universe.run_until_stable(10_000, |_| true)?.expect("it settles");
    /// assert_eq!((stable.since, stable.period), (1103, 1));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn run_until_stable(
        &mut self,
        limit: u64,
        goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Stable>> {
        self.rule().check_repeats("proof of stability")?;
        let bounds = if self.size().is_endless() { self.bounds()? } else { None };
        let (window, end) =
            (crossing_time(self.size(), bounds), self.generation().saturating_add(limit));
        let mut stability = Stability::new(window, window, self.generation(), self.population()?);
        let caller = RefCell::new((goes_on, true));
        let may_go_on = |generation| {
            let (goes_on, answer) = &mut *caller.borrow_mut();
            *answer = *answer && goes_on(generation);
            *answer
        };
        while self.generation() < end && stability.found().is_none() && may_go_on(self.generation())
        {
            let length = stability.wait().min(end - self.generation());
            let record = |report: StepReport| {
                for (_, counts) in &report.samples {
                    stability.record(narrowed(counts[1..].iter().sum())?);
                }
                Ok(may_go_on(report.generation))
            };
            block_on(self.run_while(length, Some(NonZeroU64::MIN), record))?;
            let generation = self.generation();
            match self.seek_proof(&mut stability, &|| !may_go_on(generation)) {
                // A checksum needs no memory, and may yet give a proof.
                Err(error) if error.kind() == ErrorKind::Memory => log::warn!("{error}"),
                sought => sought?,
            }
        }
        Ok(stability.found().map(|found| Stable { period: found.period, since: found.since }))
    }

    /// Looks at the cells, if `stability` wants that in this generation. An attempt that fails, or
    /// that `is_interrupted`, proves nothing, and the run can go on after it.
    pub(crate) fn seek_proof(
        &mut self,
        stability: &mut Stability,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<()> {
        if stability.wants_checksum() {
            stability.record_checksum(self.fingerprint()?);
        }
        let Some(effort) = stability.wants_objects() else { return Ok(()) };
        let outcome = block_on(self.outcome_of_objects(effort, is_interrupted));
        stability.record_outcome(*outcome.as_ref().unwrap_or(&Outcome::Undecided));
        outcome.map(drop)
    }

    /// What the present cells show of the population's future.
    pub(crate) async fn outcome_of_objects(
        &mut self,
        effort: u64,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let (size, mut rule) = (self.size(), self.rule());
        if size.is_plane() && !rule.strobes() {
            rule = rule.on_plane(0);
        }
        // Objects are run alone in plain space, and must be apart by two cells.
        // Elsewhere, only a checksum can give a proof.
        let is_space_plain =
            size.is_torus() && rule.for_circuit().is_some() || !rule.fills_empty_space();
        if !(size.is_torus() || size.is_plane()) || !is_space_plain || rule.range().is_some() {
            return Ok(Outcome::Undecided);
        }
        let counts = self.count().await?;
        let commonest = (0..counts.len()).max_by_key(|&state| counts[state]);
        let background = commonest.filter(|_| rule.fills_empty_space()).unwrap_or(0);
        let cells = counts.iter().sum::<u128>() - counts[background];
        let cells = u64::try_from(cells).unwrap_or(u64::MAX);
        let needed = cells.saturating_mul(BYTES_FOR_A_CELL);
        if memory::shortfall(needed).is_some() || cells > u32::MAX.into() {
            let (cells, needed) = (units::cells(cells), units::bytes(needed));
            bail!(Memory, "a proof that the objects of {cells} never meet needs {needed} of memory")
        }

        let effort = WorkBudget { left: effort + EFFORT_FOR_A_CELL * cells, is_interrupted };
        let mut objects = Objects::new(size, rule, background as u8);
        let occupancy = match background {
            0 => self.occupancy(size.reach()).await?,
            _ => Occupancy::unknown(size),
        };
        let progress = Progress::default();
        let add = |strip: Strip| {
            objects.add_strip(&strip);
            if is_interrupted() {
                progress.cancel();
            }
            Ok(())
        };
        match occupancy.scan(size.rect(), &mut |rect| self.read(rect), &progress, add).await {
            Err(_) if progress.is_cancelled() => Ok(Outcome::Undecided),
            scanned => scanned.map(|()| objects.outcome(effort)),
        }
    }
}
