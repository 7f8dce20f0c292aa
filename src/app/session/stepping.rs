//! Starts slices of generations on the engine, and collects their results. Starting a slice never
//! waits for an earlier one, so the engine has work queued however late it reports.

use std::{
    future::poll_fn,
    num::NonZeroU64,
    task::{Context, Poll},
    time::Duration,
};

use super::state::Session;
use crate::{EngineKind, Result};

fn is_on_hardware(session: &Session) -> bool {
    let gpu = session.options.environment.gpu.as_deref();
    session.universe.engine() == EngineKind::Gpu
        && gpu.is_some_and(|gpu| !gpu.capabilities.is_software())
}

/// Starts a slice of at most `most` generations, which counts the population at each multiple of
/// `every`. Returns how many generations it has.
pub(super) async fn start_slice(
    session: &mut Session,
    most: u64,
    every: NonZeroU64,
) -> Result<u64> {
    // A software adapter would take many seconds to compile all the kernels.
    let is_flat_out = session.playback.is_flat_out && session.status.job.is_none();
    session.universe.allow_tuning(is_flat_out && is_on_hardware(session));
    // A pass counts only the generations that it makes, and not the one that it starts from.
    if every == NonZeroU64::MIN && session.universe.is_idle() {
        session.views.count_now(&mut session.universe, &mut session.status).await?;
    }
    if session.universe.will_tune() && session.universe.is_idle() {
        session.notify("Measuring which kernel suits this GPU best");
        session.send_status();
    }
    // On any adapter, a frame waits behind two slices. Short slices are inefficient on a CPU, and behind
    // a progress bar they need not be so short.
    let milliseconds = match (session.universe.engine(), session.status.job.is_some()) {
        (_, true) if !is_on_hardware(session) => 60,
        (EngineKind::Gpu, _) => 6,
        _ => 14,
    };
    session.universe.aim_slices_at(Duration::from_millis(milliseconds));
    let first = session.universe.generation();
    session.playback.set_busy(true);
    let engine = session.universe.describe().text.clone();
    session.universe.start_slice(most, Some(every)).await?;
    if session.universe.describe().text != engine {
        if session.status.cell_buffers.is_some() && session.universe.engine() != EngineKind::Gpu {
            session.views.reset(&mut session.status);
        }
        session.publish();
    }
    let generations = session.universe.generation() - first;
    if generations > 0 {
        session.playback.measure_rate(generations);
        session.send_status();
    }
    Ok(generations)
}

/// Puts the samples of finished slices on the graph. Returns whether any slice had finished.
fn collect_slices(session: &mut Session, context: &mut Context<'_>) -> Result<bool> {
    let mut has_finished = false;
    let mut has_sampled = false;
    while let Poll::Ready(samples) = session.universe.poll_samples(context) {
        session.playback.set_busy(!session.universe.is_idle());
        has_finished = true;
        for sample in samples? {
            session.views.add_sample(sample, &mut session.universe, &mut session.status);
            has_sampled = true;
        }
    }
    if has_sampled {
        session.send_status();
    }
    Ok(has_finished)
}

/// Takes whatever the engine has finished, views included. Returns whether there was anything.
pub(super) fn collect_all(session: &mut Session, context: &mut Context<'_>) -> Result<bool> {
    Ok(collect_slices(session, context)? | session.views.collect(context)?)
}

pub(super) async fn wait_until_slice_can_start(session: &mut Session) -> Result<()> {
    poll_fn(|context| {
        collect_all(session, context)?;
        if session.universe.can_submit() { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

pub(super) async fn wait_until_idle(session: &mut Session) -> Result<()> {
    poll_fn(|context| {
        collect_slices(session, context)?;
        if session.universe.is_idle() { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

/// Waits for all slices, and adds their time to the latest run. This must come before the cells
/// are changed, so that no slice reports on cells that are gone.
pub(super) async fn finish_slices(session: &mut Session) -> Result<()> {
    let result = wait_until_idle(session).await;
    let time = take_run_time(session);
    session.history.prolong_run(time);
    result
}

/// How long the engine has been stepping since this was last called.
pub(super) fn take_run_time(session: &mut Session) -> Duration {
    let time = session.playback.take_busy_time();
    session.status.unsaved_run_time += time;
    time
}
