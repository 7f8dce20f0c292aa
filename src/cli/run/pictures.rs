//! What a run's pictures show, and the frames of its GIFs.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::arguments::PictureArguments;
use crate::{
    Error, Rect, Result, Rule, Size, Universe,
    cli::files::Files,
    error::bail,
    format::{
        atomic::AtomicFile,
        picture::{Animation, Frame, Look, PendingFrames, USUAL_RATE},
    },
    palette::PALETTES,
    world::World,
};

/// The most frames that a GIF has after its first, unless `--frame-every` is given.
const MOST_FRAMES: u64 = 200;

pub(super) struct Pictures<'a> {
    arguments: &'a PictureArguments,
    size: Size,
    rule: Rule,
    /// The cells that the pictures show, if that is known before the run.
    region: Option<Rect>,
    /// The rectangle around the cells of all frames so far, if there is no `region`.
    touched: Option<Rect>,
    gifs: Vec<PathBuf>,
    /// The GIFs that are written as the run goes.
    animations: Vec<(PathBuf, Animation<AtomicFile>)>,
    /// The frames of the GIFs whose region is known only at the end of the run.
    pending: Option<PendingFrames>,
    /// The generation of the first frame, and the generations from each to the next.
    first: u64,
    every: u64,
    /// The generation of the latest frame.
    latest: Option<u64>,
}

impl<'a> Pictures<'a> {
    pub fn new(
        arguments: &'a PictureArguments,
        world: &World,
        gifs: Vec<PathBuf>,
        has_png: bool,
    ) -> Result<Self> {
        let for_pictures = [
            ("--region", arguments.region.is_some()),
            ("--fit", arguments.fit),
            ("--grid", arguments.grid),
            ("--palette", arguments.palette.is_some()),
            ("--label", arguments.label),
        ];
        let follows_cells = arguments.fit || world.size.is_plane();
        let region = arguments.region.or((!follows_cells).then(|| world.size.rect()));
        region.map_or(Ok(()), |region| world.size.check_holds(region, "region"))?;
        let has_no_picture = gifs.is_empty() && !has_png;
        if has_no_picture && let Some((flag, _)) = for_pictures.iter().find(|flag| flag.1) {
            bail!(Argument, "{flag} applies to pictures: add --output with a .png or .gif");
        }
        if arguments.fps.is_some() && gifs.is_empty() {
            bail!(Argument, "--fps applies to animations: add --output with a .gif");
        }
        let pictures = Self {
            arguments,
            size: world.size,
            rule: world.rule,
            region,
            touched: None,
            pending: (region.is_none() && !gifs.is_empty()).then(PendingFrames::default),
            gifs,
            animations: Vec::new(),
            first: 0,
            every: 1,
            latest: None,
        };
        if let Some(region) = region {
            let sides = [(Frame::GIF_SIDE, !pictures.gifs.is_empty()), (Frame::PNG_SIDE, has_png)];
            let wanted = sides.into_iter().filter(|side| side.1);
            pictures
                .check(&wanted.map(|(side, _)| pictures.frame(region, side)).collect::<Vec<_>>())?;
        }
        Ok(pictures)
    }

    /// `usual_side` is the default of `--image-size` for the picture's format.
    fn frame(&self, region: Rect, usual_side: u32) -> Frame {
        let &PictureArguments { image_size, zoom, grid, palette, label, .. } = self.arguments;
        let zoom = zoom.unwrap_or(if self.region.is_none() || grid { Frame::CLOSE } else { 1 });
        let look = Look { palette: palette.unwrap_or(PALETTES[0]), grid, label };
        Frame { look, ..Frame::new(region, image_size.unwrap_or(usual_side), zoom) }
    }

    /// Fails if there is no memory for one of the `frames`, and notes where they are not as asked.
    fn check(&self, frames: &[Frame]) -> Result<()> {
        frames.iter().try_for_each(|frame| frame.check_memory(self.rule))?;
        let is_scaled = |frame: &&Frame| match self.arguments.zoom {
            Some(zoom) => !frame.has_zoom(zoom),
            None => frame.shrink > 1,
        };
        if let Some(frame) = frames.iter().find(is_scaled) {
            let Rect { width, height, .. } = frame.region;
            let others = self.region.map_or("--region", |_| "--fit, --region or a smaller --size");
            let advice = format!("{others} shows them larger");
            note!("note: {width}x{height} cells are scaled to fit --image-size; {advice}");
        }
        if frames.iter().any(|frame| frame.look.grid && !frame.has_grid()) {
            note!("note: there is no grid, since it needs 3 pixels for each cell");
        }
        Ok(())
    }

    fn start_gif(&self, path: &Path, frame: Frame, files: &Files) -> Result<Animation<AtomicFile>> {
        let file = files.create(path, false)?;
        Animation::new(file, frame, self.rule, self.arguments.fps.unwrap_or(USUAL_RATE))
    }

    pub fn start(&mut self, files: &Files) -> Result<()> {
        let Some(region) = self.region else { return Ok(()) };
        for path in &self.gifs {
            let animation = self.start_gif(path, self.frame(region, Frame::GIF_SIDE), files)?;
            self.animations.push((path.clone(), animation));
        }
        Ok(())
    }

    fn want_frames(&self) -> bool {
        !self.animations.is_empty() || self.pending.is_some() || self.arguments.fit
    }

    /// Spaces the frames of a run from generation `first`, which lasts for at most `length`
    /// generations. If it may already end after `soonest` generations, the frames start close
    /// enough for that, and are held back until it is known which of them will be dropped.
    pub fn plan_frames(&mut self, first: u64, length: Option<u64>, soonest: Option<u64>) {
        self.first = first;
        if let Some(every) = self.arguments.frame_every {
            self.every = every.get();
            return;
        }
        let shortest = length.into_iter().chain(soonest).min().unwrap_or(0);
        self.every = shortest.div_ceil(MOST_FRAMES).max(1);
        if Some(shortest) != length {
            self.animations.iter_mut().for_each(|(_, animation)| animation.hold_back());
        }
    }

    /// The generation of the next frame of a run that goes on from `generation`. If there would be
    /// too many frames, every other one is dropped, and the later ones are twice as far apart.
    pub fn next_frame(&mut self, generation: u64) -> Option<u64> {
        let done = generation - self.first;
        if self.arguments.frame_every.is_none() && done / self.every >= MOST_FRAMES {
            self.every *= 2;
            let (first, every) = (self.first, self.every);
            let is_kept = |generation: u64| (generation - first).is_multiple_of(every);
            self.animations.iter_mut().for_each(|(_, animation)| animation.retain(is_kept));
            self.pending.iter_mut().for_each(|pending| pending.retain(is_kept));
        }
        self.want_frames().then(|| generation.saturating_add(self.every - done % self.every))
    }

    /// Extends `touched` to hold the present cells, and returns their bounds.
    fn touch(&mut self, universe: &mut Universe) -> Result<Option<Rect>> {
        let bounds = universe.bounds()?;
        self.touched = self.touched.into_iter().chain(bounds).reduce(Rect::union);
        Ok(bounds)
    }

    /// Adds a frame of the present generation, unless it has one.
    pub fn add_frame(&mut self, universe: &mut Universe) -> Result<()> {
        let generation = universe.generation();
        if !self.want_frames() || self.latest.replace(generation) == Some(generation) {
            return Ok(());
        }
        let occupancy = block_on(universe.occupancy(self.region.unwrap_or(self.size.rect())))?;
        let bounds = if self.region.is_none() { self.touch(universe)? } else { None };
        let mut read = |rect| universe.read(rect);
        if let Some(pending) = &mut self.pending {
            block_on(pending.add(generation, bounds, &occupancy, &mut read))?;
        }
        for index in (0..self.animations.len()).rev() {
            let (_, animation) = &mut self.animations[index];
            if let Err(error) = block_on(animation.add(generation, &occupancy, &mut read)) {
                // With part of a frame in it, it must not replace a good file.
                self.animations.remove(index);
                // The run goes on for its other results if the reader of a pipe stops.
                if !error.is_closed_pipe() {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// The frame for a PNG of the last generation.
    pub fn png_frame(&mut self, universe: &mut Universe) -> Result<Frame> {
        if let Some(region) = self.region {
            return Ok(self.frame(region, Frame::PNG_SIDE));
        }
        let last = self.touch(universe)?;
        let shown = if self.arguments.fit { self.touched } else { last };
        let frame = self.frame(Frame::region_around(shown, self.size), Frame::PNG_SIDE);
        self.check(&[frame]).map(|()| frame)
    }

    /// Ends every GIF, even if some fail, and returns the failures.
    pub fn finish(mut self, files: &Files) -> Vec<Error> {
        let mut failures = Vec::new();
        if let Some(mut pending) = self.pending.take() {
            let frame = self.frame(Frame::region_around(self.touched, self.size), Frame::GIF_SIDE);
            failures.extend(self.check(&[frame]).err());
            for path in &self.gifs {
                let played = self.start_gif(path, frame, files).and_then(|mut animation| {
                    pending.write_to(&mut animation)?;
                    self.animations.push((path.clone(), animation));
                    Ok(())
                });
                failures.extend(played.err());
            }
        }
        for (path, animation) in self.animations {
            let committed = animation.finish().and_then(|file| files.commit_output(&path, file));
            failures.extend(committed.err());
        }
        failures
    }
}
