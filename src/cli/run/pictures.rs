//! A run's pictures and films. The library records each, and this tells the user how they turn out.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::picture_arguments::PictureArguments;
use crate::{
    Error, PictureOptions, Rect, Result, Universe,
    cli::{files::Files, stream::is_stream},
    format::atomic::AtomicFile,
    universe::pictures::{
        Camera, ImageSize,
        recorder::{self, Recorder, Span},
    },
    world::World,
};

impl recorder::Files for Files {
    fn create(&self, path: &Path) -> Result<AtomicFile> {
        Files::create(self, path, false)
    }

    fn commit(&self, path: &Path, file: AtomicFile) -> Result<()> {
        self.commit_output(path, file)
    }
}

pub(super) struct Pictures {
    recorders: Vec<Recorder>,
    /// Whether the run has results besides its pictures.
    has_other_results: bool,
    /// Why some pictures have been given up while the run went on.
    failures: Vec<Error>,
    /// The notes that have been printed, since several pictures may have the same.
    notes: Vec<String>,
}

impl Pictures {
    /// Checks the pictures at `paths`, for a run whose `length` may be known.
    pub fn new(
        arguments: &PictureArguments,
        paths: &[PathBuf],
        world: &World,
        length: Option<u64>,
        has_other_results: bool,
    ) -> Result<Self> {
        let options = arguments.options(paths)?;
        let recorder =
            |path: &PathBuf| Recorder::new(path, &options, (world.size, world.rule), length);
        let recorders: Vec<Recorder> = paths.iter().map(recorder).collect::<Result<_>>()?;
        let notes =
            Vec::from_iter(recorders.iter().filter_map(Recorder::camera).flat_map(notes_on));
        let mut pictures =
            Self { recorders, has_other_results, failures: Vec::new(), notes: Vec::new() };
        pictures.print(notes);
        Ok(pictures)
    }

    fn print(&mut self, notes: Vec<String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                note!("note: {note}");
                self.notes.push(note);
            }
        }
    }

    pub fn plan(&mut self, span: Span) {
        self.recorders.iter_mut().for_each(|recorder| recorder.plan(span));
    }

    /// The next generation that a picture needs, in a run that goes on from `generation`.
    pub fn next_stop(&mut self, generation: u64) -> u64 {
        let stops = self.recorders.iter_mut().map(|recorder| recorder.next_stop(generation));
        stops.min().unwrap_or(u64::MAX)
    }

    /// Lets each picture take what it needs of the present generation. One that fails is given up,
    /// and the run goes on if it has anything else to write, after a call of `warn`.
    pub fn visit(
        &mut self,
        universe: &mut Universe,
        files: &Files,
        warn: impl Fn(Error),
    ) -> Result<()> {
        for index in (0..self.recorders.len()).rev() {
            let Err(error) = block_on(self.recorders[index].visit(universe, files)) else {
                continue;
            };
            self.recorders.remove(index);
            if error.is_closed_pipe() {
                continue;
            }
            if self.recorders.is_empty() && !self.has_other_results {
                return Err(error);
            }
            warn(error.clone());
            self.failures.push(error);
        }
        Ok(())
    }

    /// Ends the pictures that go to `streams`, or else those that go to files. It goes on if some
    /// fail, and returns the failures.
    pub fn finish(&mut self, streams: bool, universe: &mut Universe, files: &Files) -> Vec<Error> {
        let mut notes = Vec::new();
        for mut recorder in self.recorders.extract_if(.., |it| is_stream(&it.path) == streams) {
            match block_on(recorder.finish(universe, files)) {
                Ok(warnings) => {
                    notes.extend(recorder.camera().into_iter().flat_map(notes_on).chain(warnings));
                }
                Err(error) => self.failures.push(error),
            }
        }
        self.print(notes);
        std::mem::take(&mut self.failures)
    }
}

/// Says where a camera's pictures are not as the user may expect.
fn notes_on(camera: &Camera) -> Vec<String> {
    let PictureOptions { size, zoom, zoom_out, grid, label, .. } = camera.options;
    let (region, view) = (camera.layout.region, camera.layout.view);
    let is_exact = matches!(size, Some(ImageSize::Exactly(_)));
    let mut notes = Vec::new();
    let is_scaled = match zoom {
        _ if zoom_out => false,
        Some(zoom) => view.scale * f64::from(zoom) > 1.0 + 1e-9,
        None => view.scale > 1.0 && !is_exact,
    };
    if is_scaled {
        let Rect { width, height, .. } = region;
        let advice = "--region shows some of them larger";
        notes.push(format!("{width}x{height} cells are scaled to fit --image-size; {advice}"));
    }
    if let Some(seen) = view.visible().intersection(region).filter(|&seen| seen != region) {
        let Rect { width, height, .. } = seen;
        let advice = "--fit shows all the cells";
        notes.push(format!("the middle {width}x{height} of the torus fill the picture; {advice}"));
    }
    if grid && camera.grid_opacity(camera.layout.view_after(0.0)).is_none() {
        notes.push("there is no grid, since it needs 3 pixels for each cell".to_owned());
    }
    if label && matches!(camera.label(0), Ok(None)) {
        notes.push("the picture is too small for a label; --zoom makes it larger".to_owned());
    }
    notes
}
