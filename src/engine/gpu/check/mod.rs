//! Checks a driver against the CPU engine, before it is trusted with a user's cells.
//!
//! A driver compiles each shader itself, and may do it wrongly. So each variant of a kernel first
//! steps a small torus with the same shader and the same kinds of dispatch: see [`passes`].
//! [`storage`] does the same for the shaders that write, read and count cells, and the ensemble has
//! a check of its own. The result is cached for the adapter and its driver.
//!
//! When a variant is wrong, the engine changes to another kernel. When all are wrong it fails with
//! [`ErrorKind::Adapter`], and its cells are as they were. They then move to the CPU, if the plan
//! allows that.

mod passes;
mod range;
mod storage;

use std::{pin::Pin, sync::Arc};

use super::{Gpu, GpuEngine, GpuSettings};
use crate::{
    Error, ErrorKind, Result, Rule, Size,
    engine::{Engine, Pending, Settings, Tally, stepwise::engine_for},
};

/// The error for a driver that has failed the check of `what`, for which there is no substitute.
pub(super) fn wrong_driver(gpu: &Gpu, what: &str) -> Error {
    let why = format!(
        "the driver of {} gives wrong results {what}, so only the CPU engine can run this",
        gpu.name()
    );
    Error::new(ErrorKind::Adapter, why)
}

/// Whether the driver runs `variant` correctly. `check` is awaited only if the cache does not know.
/// It is boxed because it holds whole engines, and inlining it into every future that makes an
/// engine would overflow the stack of an unoptimised page.
pub(super) async fn is_correct(
    gpu: &Gpu,
    settings: &GpuSettings,
    variant: &str,
    check: Pin<Box<impl Future<Output = Result<bool>>>>,
) -> Result<bool> {
    if settings.trusts_driver {
        return Ok(true);
    }
    if let Some(verdict) = settings.cache.get("right", gpu, variant) {
        return Ok(verdict);
    }
    let verdict = check.await?;
    log::info!("checked {variant}: it is {}", if verdict { "right" } else { "wrong" });
    settings.cache.set("right", gpu, variant, verdict);
    Ok(verdict)
}

fn numbers_of(tallies: Vec<Tally>) -> Vec<u128> {
    tallies.iter().flat_map(|tally| tally.cells.into_iter().chain([tally.births.into()])).collect()
}

/// An engine's answers, as numbers. All are requested before any is awaited, since some browsers
/// take a tenth of a second for each round trip.
#[derive(Default)]
struct Answers(Vec<Pending<Vec<u128>>>);

impl Answers {
    fn add<T: 'static>(&mut self, answer: Pending<T>, numbers: fn(T) -> Vec<u128>) {
        self.0.push(Box::pin(async move { answer.await.map(numbers) }));
    }

    fn add_all_cells(&mut self, engine: &mut dyn Engine, size: Size) {
        let words = |cells: crate::Cells| cells.words().iter().map(|&word| word.into()).collect();
        self.add(engine.read(size.rect()), words);
    }

    async fn all(self) -> Result<Vec<u128>> {
        let mut numbers = Vec::new();
        for answer in self.0 {
            numbers.extend(answer.await?);
        }
        Ok(numbers)
    }
}

/// Whether `script` gets the same answers from a GPU engine with `settings` as from the CPU engine.
async fn agrees_with_cpu(
    gpu: &Arc<Gpu>,
    size: Size,
    rule: Rule,
    settings: &GpuSettings,
    script: impl Fn(&mut dyn Engine) -> Result<Answers>,
) -> Result<bool> {
    let mut tested = GpuEngine::unchecked(gpu.clone(), size, rule, settings).await?;
    let found = script(&mut tested)?;
    let on_cpu =
        Settings { threads: 1, counts_births: settings.counts_births, ..Settings::default() };
    let expected = script(engine_for(size, rule, &on_cpu)?.as_mut())?;
    let agrees = found.all().await? == expected.all().await?;
    tested.torus.destroy();
    Ok(agrees)
}
