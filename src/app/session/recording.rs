//! Records a GIF of the steps to come.

use super::{running, state::Session};
use crate::{
    Result,
    app::commands::{Destination, Recording},
    format::picture::Animation,
};

/// Records the steps to come. They are a run like any other, which one Undo takes back.
pub(super) async fn record(
    session: &mut Session,
    recording: Recording,
    destination: Box<dyn Destination>,
) -> Result<()> {
    session.playback.is_running = false;
    session.send_status();
    let Recording { frame, steps, rate } = recording;
    let step = session.channel.settings().step;
    let mut animation = Animation::new(destination, frame, session.universe.rule(), rate)?;
    for index in 0..=steps {
        let generation = session.universe.generation();
        let occupancy = session.universe.occupancy(frame.region).await?;
        animation.add(generation, &occupancy, |rect| session.universe.read(rect)).await?;
        if index < steps {
            session.progress.begin_part(index, steps);
            running::step(session, step).await?;
            if index > 0 {
                session.history.join_with_previous();
            }
        }
    }
    animation.finish()?.commit()
}
