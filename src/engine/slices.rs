//! The one loop that advances an engine, a slice at a time.

use web_time::Instant;

use super::{Engine, Pace, Request, Slice, Tally, Watch};
use crate::{Result, progress::give_way};

/// How a run stands, each time that a slice has started or finished.
pub(crate) struct Moment<'a> {
    pub engine: &'a dyn Engine,
    /// That of the engine's cells, once the work that it has started is done.
    pub generation: u64,
    /// Those that have come since the last moment.
    pub tallies: &'a [Tally],
}

/// Where a run is going.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    pub target: u64,
    pub watch: Option<Watch>,
}

/// Advances `engine` by `generations`, and waits for it.
pub(crate) async fn run(engine: &mut dyn Engine, pace: &mut Pace, generations: u64) -> Result<()> {
    run_while(engine, pace, &mut 0, Course { target: generations, watch: None }, |_| Ok(true)).await
}

/// Advances `engine`, counting in `generation`, to `target` or until `hook` says no. The first
/// slice is not asked about. A device gets its next slice while one runs, so that it is never idle
/// and never far behind.
pub(crate) async fn run_while(
    engine: &mut dyn Engine,
    pace: &mut Pace,
    generation: &mut u64,
    Course { target, watch }: Course,
    mut hook: impl FnMut(Moment<'_>) -> Result<bool>,
) -> Result<()> {
    let mut queued: Option<Slice> = None;
    let mut since = Instant::now();
    let mut goes_on = true;
    while queued.is_some() || goes_on && *generation < target {
        let mut oldest = queued.take();
        if goes_on && *generation < target {
            let most = target - *generation;
            let slice = engine.advance(Request {
                generation: *generation,
                most,
                work: pace.work(),
                watch,
            })?;
            *generation += slice.generations;
            goes_on &= hook(Moment { engine, generation: *generation, tallies: &[] })?;
            if slice.is_queued {
                queued = Some(slice);
            } else {
                oldest = Some(slice);
            }
        }
        if let Some(slice) = oldest {
            let tallies = slice.finished.await?;
            pace.observe(slice.work, since.elapsed());
            since = Instant::now();
            give_way().await;
            goes_on &= hook(Moment { engine, generation: *generation, tallies: &tallies })?;
        }
    }
    Ok(())
}
