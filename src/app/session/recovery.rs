//! Carries on after the device, or a worker, has been lost with the cells.

use super::{Session, views::Views};
use crate::{EngineKind, Error, ErrorKind, Result, app::status::Event};

impl Session {
    /// Waits for a new device, and replays the history on it as far as is quick. It fails only if
    /// the session cannot go on.
    pub(super) async fn recover(&mut self, error: &Error) -> Result<()> {
        log::warn!("{error}");
        let lost = self.universe.generation();
        let what = match self.universe.engine() {
            EngineKind::Gpu => "The GPU was lost",
            _ => "A worker has stopped",
        };
        self.universe.flight.abandon();
        self.timetable.set_busy(false);
        self.views = Views::new();
        let status = &mut self.status;
        status.engine = None;
        status.forget_views();
        status.job = None;
        status.running = false;
        self.send();
        while self.options.gpu.as_ref().is_some_and(|gpu| gpu.check().is_err()) {
            match self.channel.take_gpu() {
                Some(gpu) => self.options.gpu = Some(gpu),
                None => self.sleep(None).await?,
            }
        }
        self.begin("Restoring", false);
        let restored = self.restore().await;
        self.end_graph_at_present();
        self.status.job = None;
        match restored {
            // The next turn finds the new one lost too.
            Err(error) if error.kind() == ErrorKind::Device => return Ok(()),
            restored => restored?,
        }
        let now = self.universe.generation();
        let mut text =
            format!("{what} and has been restarted. The torus is back at generation {now}.");
        if now < lost {
            text += &format!(" Redo carries on to generation {lost}.");
        }
        self.events.push(Event::Error(text, None));
        self.publish();
        Ok(())
    }
}
