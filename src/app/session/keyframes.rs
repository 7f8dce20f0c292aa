//! Adds keyframes to the history: snapshots of the cells from which a replay can start.

use std::time::Duration;

use super::{state::Session, stepping};
use crate::{Format, Result, clock, format::Source, progress::Progress};

/// About how long a keyframe would take to make, or `None` if it might not fit the budget.
pub(super) fn cost(session: &mut Session) -> Option<Duration> {
    let bytes = session.universe.held_cells() / 8 * session.universe.rule().bit_planes() as u64;
    let guess = Duration::from_millis(10) + Duration::from_nanos(15 * bytes);
    let cost = (guess + 4 * session.universe.pace().delay()).max(session.history.keyframe_time);
    (bytes <= session.history.budget / 4).then_some(cost)
}

pub(super) async fn add(session: &mut Session) -> Result<()> {
    stepping::finish_slices(session).await?;
    let began = clock::now();
    let mut bytes = Vec::new();
    session.universe.encode(Format::Snapshot, &mut bytes, &Progress::default()).await?;
    session.history.set_keyframe(Source::bytes(bytes, None), clock::since(began));
    Ok(())
}

/// Adds a keyframe once a replay would take many times longer than making one, or once the edits
/// since the last one take much of the budget.
pub(super) async fn add_if_worthwhile(session: &mut Session) -> Result<()> {
    let cost = cost(session);
    let history = &session.history;
    let is_worthwhile =
        |cost| history.replay_time() > cost * 40 || !history.can_hold(history.budget / 4);
    if cost.is_some_and(is_worthwhile) { add(session).await } else { Ok(()) }
}
