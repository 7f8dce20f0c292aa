//! A picture of a run's last generation. It looks at earlier ones only to be fitted to all that the
//! run touches, or to measure ages.

use std::{io::Write, path::Path};

use super::{
    Files,
    following::Follower,
    schedule::{Schedule, Span},
};
use crate::{
    Colouring, PictureOptions, Result, Rule, Size, Universe,
    palette::OLD,
    progress::Progress,
    universe::pictures::{Camera, Layout, Medium},
};

pub(super) struct Still {
    options: PictureOptions,
    pub camera: Option<Camera>,
    follower: Follower,
    /// The generations whose cells a fitted picture has room for.
    schedule: Schedule,
    /// The next generation in which the ages are measured, if they are shown.
    next_measure: Option<u64>,
    measures: u32,
}

impl Still {
    pub fn new(options: &PictureOptions, size: Size, rule: Rule) -> Result<Self> {
        // A run's films may zoom out, but its last picture shows the whole.
        let zoom = options.zoom.filter(|_| !options.zoom_out);
        let options = PictureOptions { zoom_out: false, zoom, ..*options };
        let layout = Layout::fixed(&options, Medium::Png, size);
        let camera = layout.map(|layout| Camera::new(&options, layout, rule)).transpose()?;
        let (follower, schedule) = Default::default();
        Ok(Self { options, camera, follower, schedule, next_measure: None, measures: 0 })
    }

    pub fn plan(&mut self, span: Span) {
        self.schedule = Schedule::new(&self.options, span);
        let length = span.length.filter(|_| self.options.colouring == Some(Colouring::Age));
        self.next_measure = length.map(|length| span.first + length.saturating_sub(OLD.into()));
    }

    pub fn next_stop(&mut self, generation: u64) -> u64 {
        let for_fit = self.options.fit.then(|| self.schedule.next_stop(generation));
        for_fit.into_iter().chain(self.next_measure).min().unwrap_or(u64::MAX)
    }

    pub async fn visit(&mut self, universe: &mut Universe) -> Result<()> {
        let generation = universe.generation();
        if self.options.fit && !self.schedule.take_due(generation, false).is_empty() {
            self.follower.touch(universe).await?;
        }
        if self.next_measure != Some(generation) {
            return Ok(());
        }
        self.next_measure = generation.checked_add(1);
        self.measures += 1;
        match &mut self.camera {
            Some(camera) => camera.watch(universe).await,
            None => self.follower.keep(universe, Vec::new()).await,
        }
    }

    pub async fn finish(
        &mut self,
        universe: &mut Universe,
        path: &Path,
        files: &dyn Files,
    ) -> Result<Vec<String>> {
        let camera = match self.camera.take() {
            Some(camera) => camera,
            None => self.fitted_camera(universe).await?,
        };
        let camera = self.camera.insert(camera);
        let mut warnings = Vec::new();
        if camera.options.colouring == Some(Colouring::Age) && self.measures < 2 {
            camera.options.colouring = None;
            let name = path.display();
            warnings
                .push(format!("the run stopped before any ages were measured, so {name} has none"));
        }
        let png = camera.shoot(universe, 1.0, &Progress::default()).await?.image.to_png()?;
        let mut file = files.create(path)?;
        file.write_all(&png.bytes)?;
        files.commit(path, file)?;
        Ok(warnings)
    }

    async fn fitted_camera(&mut self, universe: &mut Universe) -> Result<Camera> {
        self.follower.touch(universe).await?;
        let mut camera = self.follower.camera(&self.options, Medium::Png, universe)?;
        if !self.follower.kept.is_empty() {
            let mut stand_in = self.follower.stand_in(universe).await?;
            for kept in self.follower.kept.drain(..) {
                kept.restore(&mut stand_in)?;
                camera.watch(&mut stand_in).await?;
            }
        }
        Ok(camera)
    }
}
