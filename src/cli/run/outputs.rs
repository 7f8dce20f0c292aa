//! The results that a run writes. Each is checked before the run, and replaced atomically.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::{arguments::Arguments, pictures::Pictures};
use crate::{
    Error, Format, Result, Universe,
    cli::{
        owner::{Names, Owner},
        stream::{self, is_dash, is_stream},
    },
    world::World,
};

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

pub(super) struct Outputs<'a> {
    stills: Vec<Still>,
    pub pictures: Pictures<'a>,
}

impl<'a> Outputs<'a> {
    pub fn new(arguments: &'a Arguments, names: &Names, world: &World) -> Result<Self> {
        let mut stills = Vec::new();
        let mut gifs = Vec::new();
        for path in arguments.output.iter().cloned() {
            if is_dash(&path) {
                stills.push(Still { path, format: Format::Rle, gzip: false });
            } else if is_gif(&path) {
                gifs.push(path);
            } else if !names.is_checkpoint(&path) {
                let (format, gzip) = Format::of_path(&path)?;
                format.check(world.rule)?;
                stills.push(Still { path, format, gzip });
            }
        }
        // Files must not wait for the reader of a pipe.
        stills.sort_by_key(|still| is_stream(&still.path));
        let has_png = stills.iter().any(|still| still.format == Format::Png);
        Ok(Self { stills, pictures: Pictures::new(&arguments.pictures, world, gifs, has_png)? })
    }

    /// Writes every output, even if some fail, and returns the failures.
    pub fn finish(mut self, universe: &mut Universe, owner: &mut Owner) -> Vec<Error> {
        let mut write = |Still { path, format, gzip }: &Still| {
            let is_png = *format == Format::Png;
            let frame = is_png.then(|| self.pictures.png_frame(universe)).transpose()?;
            universe.set_provenance(owner.make_way(path)?);
            let mut file = stream::create(path, *gzip)?;
            block_on(universe.encode(*format, frame, &mut file, &Default::default()))?;
            file.commit()?;
            for loss in universe.contents().losses(*format) {
                note!("note: {loss}");
            }
            owner.has_snapshot |= *format == Format::Snapshot;
            Ok(())
        };
        let mut failures = Vec::new();
        for still in &self.stills {
            failures.extend(write(still).err());
        }
        failures.extend(self.pictures.finish(owner));
        failures
    }
}
