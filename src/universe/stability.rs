//! Gives a [`Stability`] the evidence that it asks for: checksums, and the cells themselves.

use pollster::block_on;

use super::Universe;
use crate::{
    Result,
    error::bail,
    format::{Occupancy, Strip},
    lab::stability::{Objects, Outcome, Stability, WorkBudget},
    memory,
    progress::Progress,
    units,
};

/// What each cell adds to the effort that finding the objects may take, and to its memory.
const EFFORT_FOR_A_CELL: u64 = 4;
const BYTES_FOR_A_CELL: u64 = 64;

impl Universe {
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
        let mut objects = Objects::new(size, rule, background as u8, effort);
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
            scanned => scanned.map(|()| objects.outcome()),
        }
    }
}
