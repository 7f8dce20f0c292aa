//! Writes a film's frames to a GIF, to a video or to a file each.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{Files, numbering::Numbering, video::Video};
use crate::{
    Result,
    format::{
        atomic::AtomicFile,
        picture::{Compressed, GifEncoder},
    },
    universe::pictures::Medium,
};

enum Writer {
    /// The file is begun with the first frame.
    Gif(GifEncoder, Option<AtomicFile>),
    Video(Video),
    /// It has the number of the next frame.
    Frames(Numbering, u64),
}

pub(super) struct FilmFile {
    path: PathBuf,
    writer: Writer,
}

impl FilmFile {
    /// Writes nothing yet. It fails if a video is wanted that cannot be made here.
    pub fn new(path: &Path, medium: Medium) -> Result<Self> {
        let writer = match (medium, Numbering::of(path)) {
            (Medium::Mp4 | Medium::Webm, _) => Writer::Video(Video::new(path, medium)?),
            (Medium::Frames, Some(numbering)) => Writer::Frames(numbering, 0),
            _ => Writer::Gif(GifEncoder::default(), None),
        };
        Ok(Self { path: path.to_owned(), writer })
    }

    /// Writes `frames`, each of which comes with the film's rate.
    pub fn write(&mut self, frames: Vec<(Compressed, f64)>, files: &dyn Files) -> Result<()> {
        for (frame, rate) in frames {
            match &mut self.writer {
                Writer::Gif(encoder, file) => {
                    let file = match file {
                        Some(file) => file,
                        None => file.insert(files.create(&self.path)?),
                    };
                    encoder.add(frame, rate, file)?;
                }
                Writer::Video(video) => video.add(&frame.bytes, rate)?,
                Writer::Frames(numbering, next) => {
                    let path = numbering.path(*next);
                    let mut file = files.create(&path)?;
                    file.write_all(&frame.bytes)?;
                    files.commit(&path, file)?;
                    *next += 1;
                }
            }
        }
        Ok(())
    }

    /// Commits the film, and returns warnings.
    pub fn finish(&mut self, files: &dyn Files) -> Result<Vec<String>> {
        match &mut self.writer {
            Writer::Gif(encoder, file) => {
                if let Some(mut file) = file.take() {
                    std::mem::take(encoder).finish(&mut file)?;
                    files.commit(&self.path, file)?;
                }
            }
            Writer::Video(video) => {
                let mut finished = video.finish()?;
                let mut file = files.create(&self.path)?;
                std::io::copy(&mut finished, &mut file)?;
                files.commit(&self.path, file)?;
            }
            Writer::Frames(numbering, next) if numbering.path(*next).exists() => {
                let name = numbering.path(*next).display().to_string();
                return Ok(vec![format!("{name} and any later frames are not from this run")]);
            }
            Writer::Frames(..) => {}
        }
        Ok(Vec::new())
    }
}
