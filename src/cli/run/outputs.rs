//! The results that a run writes. Each is checked before the run, and replaced atomically.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::Arguments;
use crate::{
    Error, Format, Result, Universe,
    cli::{
        owner::{Names, Owner},
        signals::Signals,
        stream::{self, is_dash, is_stream},
    },
    error::bail,
    format::{
        atomic::AtomicFile,
        picture::{Animation, Frame},
    },
    world::World,
};

const GIF_SIDE: u32 = 512;

fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
}

/// The run's files. Fails on whatever is wrong with the names alone, before any file is read.
pub(super) fn checked_names(arguments: &Arguments) -> Result<Names> {
    stream::check_one_printer(&[
        ("--json", arguments.json),
        ("--output -", arguments.output.iter().any(|path| is_dash(path))),
        ("--stats -", arguments.stats.as_deref().is_some_and(is_dash)),
        ("--census -", arguments.census.as_deref().is_some_and(is_dash)),
    ])?;
    for path in arguments.output.iter().filter(|path| !is_dash(path) && !is_gif(path)) {
        Format::of_path(path).map_err(|error| {
            Error::new(error.kind(), format!("{error}, or .gif for the whole run"))
        })?;
    }
    Names::checked(
        arguments.world.file.clone(),
        arguments.checkpoint.clone(),
        arguments.stats.clone(),
        arguments.output.clone(),
        arguments.census.clone(),
    )
}

/// An output that shows the last generation.
struct Still {
    path: PathBuf,
    format: Format,
    gzip: bool,
}

pub(super) struct Outputs {
    stills: Vec<Still>,
    png_frame: Frame,
    gif_frame: Frame,
    gifs: Vec<PathBuf>,
    /// Those of the GIFs that are being written.
    animations: Vec<(PathBuf, Animation<AtomicFile>)>,
}

impl Outputs {
    pub fn new(arguments: &Arguments, names: &Names, world: &World) -> Result<Self> {
        let region = arguments.region.unwrap_or(world.size.rect());
        world.size.check_holds(region, "region")?;
        let frame = |side| Frame::new(region, arguments.image_size.unwrap_or(side), arguments.zoom);
        let mut outputs = Self {
            stills: Vec::new(),
            png_frame: frame(Frame::PNG_SIDE),
            gif_frame: frame(GIF_SIDE),
            gifs: Vec::new(),
            animations: Vec::new(),
        };
        for path in arguments.output.iter().cloned() {
            if is_dash(&path) {
                outputs.stills.push(Still { path, format: Format::Rle, gzip: false });
            } else if is_gif(&path) {
                outputs.gifs.push(path);
            } else if !names.is_checkpoint(&path) {
                let (format, gzip) = Format::of_path(&path)?;
                format.check(world.rule)?.inspect(|caveat| note!("note: {caveat}"));
                outputs.stills.push(Still { path, format, gzip });
            }
        }
        // Files must not wait for the reader of a pipe.
        outputs.stills.sort_by_key(|still| is_stream(&still.path));

        let mut frames = Vec::new();
        if !outputs.gifs.is_empty() {
            frames.push(outputs.gif_frame);
        }
        if outputs.stills.iter().any(|still| still.format == Format::Png) {
            frames.push(outputs.png_frame);
        }
        if arguments.region.is_some() && frames.is_empty() {
            bail!(Argument, "--region applies to pictures: add --output with a .png or .gif");
        }
        for frame in &frames {
            frame.check_memory(world.rule)?;
        }
        if frames.iter().any(|frame| !frame.has_zoom(arguments.zoom)) {
            note!(
                "note: {}x{} cells are scaled to fit --image-size; --region or a smaller --size shows them larger",
                region.width,
                region.height
            );
        }
        Ok(outputs)
    }

    pub fn start_animations(&mut self, universe: &Universe, signals: &Signals) -> Result<()> {
        for path in &self.gifs {
            let file = stream::create(path, false, signals)?;
            let animation = Animation::new(file, self.gif_frame, universe.rule())?;
            self.animations.push((path.clone(), animation));
        }
        Ok(())
    }

    pub fn is_animated(&self) -> bool {
        !self.animations.is_empty()
    }

    pub fn add_frame(&mut self, universe: &mut Universe) -> Result<()> {
        if !self.is_animated() {
            return Ok(());
        }
        let occupancy = block_on(universe.occupancy(self.gif_frame.region))?;
        for index in 0..self.animations.len() {
            let (_, animation) = &mut self.animations[index];
            if let Err(error) = block_on(animation.add(&occupancy, |rect| universe.read(rect))) {
                // With part of a frame in it, it must not replace a good file.
                self.animations.remove(index);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Writes every output, even if some fail, and returns the failures.
    pub fn finish(self, universe: &mut Universe, owner: &Owner, signals: &Signals) -> Vec<Error> {
        let commit = |path: &Path, animation: Animation<AtomicFile>| {
            let file = animation.finish()?;
            owner.make_way(path)?;
            file.commit()
        };
        let mut write = |Still { path, format, gzip }: &Still| {
            if universe.contents.is_complemented_in(*format) {
                note!(
                    "note: as in Golly, a B0 rule's cells are written as their complement at this generation"
                );
            }
            universe.contents.provenance = owner.make_way(path)?;
            let mut file = stream::create(path, *gzip, signals)?;
            block_on(universe.encode(*format, self.png_frame, &mut file, &Default::default()))?;
            file.commit()
        };
        let mut failures = Vec::new();
        for still in &self.stills {
            failures.extend(write(still).err());
        }
        for (path, animation) in self.animations {
            failures.extend(commit(&path, animation).err());
        }
        failures
    }
}
