//! A film of a whole run.

use std::path::Path;

use super::{
    Files,
    film_file::FilmFile,
    following::Follower,
    schedule::{Schedule, Span},
};
use crate::{
    PictureOptions, Result, Rule, Size, Universe,
    format::picture::GifCompressor,
    progress::Progress,
    universe::pictures::{
        Camera, Layout, Medium,
        reel::{Frame, Reel},
    },
};

pub(super) struct Film {
    options: PictureOptions,
    medium: Medium,
    /// A film that is fitted to its cells has no camera until the run is over.
    pub camera: Option<Camera>,
    follower: Follower,
    schedule: Schedule,
    compressor: GifCompressor,
    reel: Reel,
    file: FilmFile,
}

impl Film {
    pub fn new(
        path: &Path,
        medium: Medium,
        options: &PictureOptions,
        size: Size,
        rule: Rule,
    ) -> Result<Self> {
        let layout = Layout::fixed(options, medium, size);
        Ok(Self {
            options: *options,
            medium,
            camera: layout.map(|layout| Camera::new(options, layout, rule)).transpose()?,
            follower: Follower::default(),
            schedule: Schedule::default(),
            compressor: GifCompressor::default(),
            reel: Reel::new(medium, options.fps),
            file: FilmFile::new(path, medium)?,
        })
    }

    pub fn plan(&mut self, span: Span) {
        self.schedule = Schedule::new(&self.options, span);
        self.reel.holds_all = self.schedule.may_drop_frames();
    }

    pub fn next_stop(&mut self, generation: u64) -> u64 {
        let stop = self.schedule.next_stop(generation);
        if self.schedule.may_drop_frames() {
            self.reel.held.retain(|frame| self.schedule.keeps(frame.generation));
            self.follower.kept.retain(|kept| self.schedule.keeps(kept.generation));
        }
        stop
    }

    pub async fn visit(
        &mut self,
        universe: &mut Universe,
        has_stopped: bool,
        files: &dyn Files,
    ) -> Result<()> {
        let due = self.schedule.take_due(universe.generation(), has_stopped);
        if self.camera.is_none() && !due.is_empty() {
            return self.follower.keep(universe, due).await;
        }
        self.shoot(universe, &due, files).await
    }

    /// Takes a frame at each of these `shares` of the film, and writes those that need not wait.
    async fn shoot(
        &mut self,
        universe: &mut Universe,
        shares: &[f64],
        files: &dyn Files,
    ) -> Result<()> {
        let Some(camera) = &mut self.camera else { return Ok(()) };
        for &share in shares {
            let shot = camera.shoot(universe, share, &Progress::default()).await?;
            let data = match self.medium {
                // A frame must not build on one that may be dropped.
                Medium::Gif if self.reel.holds_all => {
                    GifCompressor::default().compress(&shot.image)?
                }
                Medium::Gif => self.compressor.compress(&shot.image)?,
                Medium::Png | Medium::Frames => shot.image.to_png()?,
                Medium::Mp4 | Medium::Webm => shot.image.to_video_frame()?,
            };
            self.reel.add(Frame {
                generation: universe.generation(),
                digest: shot.digest,
                data,
            })?;
            self.file.write(self.reel.take(false), files)?;
        }
        Ok(())
    }

    pub async fn finish(
        &mut self,
        universe: &mut Universe,
        files: &dyn Files,
    ) -> Result<Vec<String>> {
        self.visit(universe, true, files).await?;
        if self.camera.is_none() {
            self.camera = Some(self.follower.camera(&self.options, self.medium, universe)?);
            self.reel.holds_all = false;
            let mut stand_in = self.follower.stand_in(universe).await?;
            for kept in std::mem::take(&mut self.follower.kept) {
                kept.restore(&mut stand_in)?;
                self.shoot(&mut stand_in, &kept.frames, files).await?;
            }
        }
        self.file.write(self.reel.take(true), files)?;
        self.file.finish(files)
    }
}
