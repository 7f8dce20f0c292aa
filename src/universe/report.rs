//! The summary of a run that `run --json` prints and a page's `stats()` gives. Its keys are permanent.

use std::time::Duration;

use super::Universe;
use crate::Result;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Report {
    pub width: u32,
    pub height: u32,
    pub rule: String,
    pub generation: u64,
    pub population: u64,
    /// Cells in each state from 0 up, for rules with more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<Vec<u64>>,
    pub checksum: String,
    /// A string, since JSON's numbers lose the low bits of 64.
    pub seed: Option<String>,
    pub engine: String,
    pub adapter: Option<String>,
    pub step_seconds: f64,
    pub cell_updates_per_second: f64,
}

impl Universe {
    /// Reports on the cells as they are, after `generations` that took `time`.
    pub(crate) fn report(
        &mut self,
        generations: u64,
        time: Duration,
    ) -> impl Future<Output = Result<Report>> + use<> {
        let (counts, checksum, contents) = (self.count(), self.digest(), self.contents.clone());
        let (engine, adapter) = (self.kind.to_string(), self.adapter.clone());
        async move {
            let (counts, seconds) = (counts.await?, time.as_secs_f64());
            Ok(Report {
                width: contents.size.width(),
                height: contents.size.height(),
                rule: contents.rule.to_string(),
                generation: contents.generation,
                population: counts[1..].iter().sum(),
                states: (counts.len() > 2).then_some(counts),
                checksum: checksum.await?.to_string(),
                seed: contents.seed.map(|seed| seed.to_string()),
                engine,
                adapter,
                step_seconds: seconds,
                cell_updates_per_second: if seconds > 0.0 {
                    contents.size.cells() as f64 * generations as f64 / seconds
                } else {
                    0.0
                },
            })
        }
    }
}
