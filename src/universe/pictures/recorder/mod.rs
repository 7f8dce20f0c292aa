//! Records a run as a picture of its end, a GIF, a video or numbered frames.
//!
//! Whoever steps the universe asks a [`Recorder`] where to pause next, and lets it visit there.

mod film;
mod film_file;
mod following;
mod numbering;
mod schedule;
mod still;
mod video;

use std::path::{Path, PathBuf};

use film::Film;
pub(crate) use numbering::Numbering;
pub(crate) use schedule::Span;
use still::Still;

use super::{Medium, PictureOptions};
use crate::{Result, Rule, Size, Universe, error::bail, format::atomic::AtomicFile};

/// Begins and commits files. The command has more care for what they replace than the library.
pub(crate) trait Files: Sync {
    fn create(&self, path: &Path) -> Result<AtomicFile>;
    fn commit(&self, path: &Path, file: AtomicFile) -> Result<()>;
}

struct PlainFiles;

impl Files for PlainFiles {
    fn create(&self, path: &Path) -> Result<AtomicFile> {
        AtomicFile::create(path, false)
    }

    fn commit(&self, _: &Path, file: AtomicFile) -> Result<()> {
        file.keep_checkpoint()?.iter().for_each(|warning| log::warn!("{warning}"));
        file.commit()
    }
}

impl Medium {
    /// The medium that a file's name asks for, if it is that of a picture or a film.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')?.1 {
            "png" if Numbering::of(path).is_some() => Some(Self::Frames),
            "png" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::Webm),
            _ => None,
        }
    }
}

enum Kind {
    Still(Box<Still>),
    Film(Box<Film>),
}

pub(crate) struct Recorder {
    pub path: PathBuf,
    kind: Kind,
}

impl Recorder {
    /// Checks all that can be known before a run whose `length` may be known, and writes nothing.
    pub fn new(
        path: &Path,
        options: &PictureOptions,
        (size, rule): (Size, Rule),
        length: Option<u64>,
    ) -> Result<Self> {
        let Some(medium) = Medium::of_path(path) else {
            let name = path.display();
            bail!(Argument, "{name} is no picture or film: end it in .png, .gif, .mp4 or .webm");
        };
        if medium != Medium::Frames && Numbering::of(path).is_some() {
            bail!(Argument, "only frames in .png are numbered, and not {}", path.display());
        }
        options.check(medium, size, rule, length)?;
        let kind = match medium {
            Medium::Png => Kind::Still(Box::new(Still::new(options, size, rule)?)),
            _ => Kind::Film(Box::new(Film::new(path, medium, options, size, rule)?)),
        };
        Ok(Self { path: path.to_owned(), kind })
    }

    /// The camera, once it is known what it shows.
    #[cfg(feature = "cli")]
    pub fn camera(&self) -> Option<&super::Camera> {
        match &self.kind {
            Kind::Still(still) => still.camera.as_ref(),
            Kind::Film(film) => film.camera.as_ref(),
        }
    }

    /// Plans the pauses of a run that is about to begin.
    pub fn plan(&mut self, span: Span) {
        match &mut self.kind {
            Kind::Still(still) => still.plan(span),
            Kind::Film(film) => film.plan(span),
        }
    }

    /// The next generation that it must visit, in a run that goes on from `generation`.
    pub fn next_stop(&mut self, generation: u64) -> u64 {
        match &mut self.kind {
            Kind::Still(still) => still.next_stop(generation),
            Kind::Film(film) => film.next_stop(generation),
        }
    }

    /// Takes whatever is due at the present generation. After an error, it must be dropped.
    pub async fn visit(&mut self, universe: &mut Universe, files: &dyn Files) -> Result<()> {
        match &mut self.kind {
            Kind::Still(still) => still.visit(universe).await,
            Kind::Film(film) => film.visit(universe, false, files).await,
        }
    }

    /// Shows the generation at which the run has stopped, and commits the file. Returns warnings.
    pub async fn finish(
        &mut self,
        universe: &mut Universe,
        files: &dyn Files,
    ) -> Result<Vec<String>> {
        match &mut self.kind {
            Kind::Still(still) => still.finish(universe, &self.path, files).await,
            Kind::Film(film) => film.finish(universe, files).await,
        }
    }
}

impl Universe {
    /// Advances by `generations`, and records them in the file that `path` names. Returns warnings.
    ///
    /// | Name | What is written |
    /// |---|---|
    /// | `run.gif` | an animation that plays in a loop |
    /// | `run.mp4`, `run.webm` | a video, for which the program `ffmpeg` must be installed |
    /// | `run_%04d.png` | a picture for each frame, numbered from 0 |
    /// | `end.png` | a picture of the last generation |
    ///
    /// Whatever is wrong with the name or the options is refused before the first step. Each file is
    /// replaced whole or not at all.
    ///
    /// `goes_on` is told the generation many times a second. Once it returns false, the run stops
    /// and the file is finished with what has been recorded.
    pub async fn record_while_async(
        &mut self,
        path: impl AsRef<Path>,
        generations: u64,
        options: &PictureOptions,
        mut goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        self.check_generation_overflow(generations)?;
        if Medium::of_path(path) == Some(Medium::Png) {
            options.check_suits_still()?;
        }
        let length = Some(generations);
        let mut recorder = Recorder::new(path, options, (self.size(), self.rule()), length)?;
        AtomicFile::check(path)?;
        recorder.plan(Span { first: self.generation(), length, soonest: None });
        let last = self.generation() + generations;
        let mut is_wanted = true;
        recorder.visit(self, &PlainFiles).await?;
        while is_wanted && self.generation() < last {
            let ahead = recorder.next_stop(self.generation()).min(last) - self.generation();
            let ask = |generation| {
                is_wanted &= goes_on(generation);
                is_wanted
            };
            self.step_while_async(ahead, ask).await?;
            recorder.visit(self, &PlainFiles).await?;
        }
        recorder.finish(self, &PlainFiles).await
    }
}
