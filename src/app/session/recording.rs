//! Records a GIF of the steps to come.

use super::Session;
use crate::{
    Result,
    app::commands::{Destination, Recording},
    format::picture::Animation,
};

impl Session {
    /// The steps are a run like any other, which Undo takes back.
    pub(super) async fn record(
        &mut self,
        Recording { frame, steps, rate }: Recording,
        name: &str,
        destination: Box<dyn Destination>,
    ) -> Result<()> {
        self.status.running = false;
        self.begin("Recording", true);
        let step = self.channel.settings().step;
        let mut animation = Animation::new(destination, frame, self.universe.rule(), rate)?;
        for index in 0..=steps {
            let generation = self.universe.generation();
            let occupancy = self.universe.occupancy(frame.region).await?;
            animation.add(generation, &occupancy, |rect| self.universe.read(rect)).await?;
            if index < steps {
                self.progress.begin_part(index, steps);
                self.step(step, false).await?;
                self.history.entries[self.history.at].joined |= index > 0;
            }
        }
        animation.finish()?.commit()?;
        self.notify(format!("Saved {name}"));
        Ok(())
    }
}
