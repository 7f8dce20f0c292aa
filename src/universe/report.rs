//! The summary of a run that `run --json` prints and a page's `stats()` gives. Its keys are permanent.

use std::time::Duration;

use super::Universe;
use crate::{ErrorKind, Rect, Result};

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Report {
    /// The size is that of the world, or of the rectangle around the cells of an endless one.
    pub width: u64,
    pub height: u64,
    /// A torus has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<String>,
    #[serde(flatten)]
    pub corner: Option<Corner>,
    pub rule: String,
    #[serde(flatten)]
    pub chance: Option<ChanceReport>,
    pub generation: u64,
    pub population: u128,
    /// Cells in each state from 0 up, for rules with more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<Vec<u128>>,
    /// A huge pattern on HashLife has none.
    pub checksum: Option<String>,
    /// This is a string, since JSON's numbers lose the low bits of 64.
    pub seed: Option<String>,
    pub engine: String,
    pub adapter: Option<String>,
    pub step_seconds: f64,
    /// The plane has no number of cells, and so no such rate.
    pub cell_updates_per_second: Option<f64>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct ChanceReport {
    pub update_probability: f64,
    pub noise: f64,
    pub chance_seed: String,
}

/// The top-left cell of the rectangle around the cells of an endless world.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Corner {
    pub x: i64,
    pub y: i64,
}

impl Universe {
    /// Reports on the cells as they are, after `generations` that took `time`.
    pub(crate) async fn report(&mut self, generations: u64, time: Duration) -> Result<Report> {
        let (counting, checksum) = (self.count(), self.digest());
        let (size, is_endless) = (self.size(), self.size().is_endless());
        let rect = if is_endless { self.bounds_async().await? } else { Some(size.rect()) };
        let Rect { x, y, width, height } = rect.unwrap_or(Rect::new(0, 0, 0, 0));
        let counts = counting.await?;
        let checksum = match checksum.await {
            Err(error) if error.kind() == ErrorKind::Size => None,
            checksum => Some(checksum?.to_string()),
        };
        let seconds = time.as_secs_f64();
        let updates = width as f64 * height as f64 * generations as f64;
        let rate = if seconds > 0.0 { updates / seconds } else { 0.0 };
        let chance = (!self.rule().is_deterministic()).then(|| self.rule().chance());
        Ok(Report {
            chance: chance.map(|it| ChanceReport {
                update_probability: it.update_probability(),
                noise: it.noise(),
                chance_seed: it.seed().to_string(),
            }),
            width,
            height,
            surface: (!size.is_torus()).then(|| size.surface_text()),
            corner: is_endless.then_some(Corner { x, y }),
            rule: self.rule().to_string(),
            generation: self.generation(),
            population: counts[1..].iter().sum(),
            states: (counts.len() > 2).then_some(counts),
            checksum,
            seed: self.contents.seed.map(|seed| seed.to_string()),
            engine: self.engine().to_string(),
            adapter: self.describe().adapter.clone(),
            step_seconds: seconds,
            cell_updates_per_second: (!is_endless).then_some(rate),
        })
    }
}
