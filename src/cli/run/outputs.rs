//! The results that a run writes. Each is checked before the run, and replaced atomically.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::{
    arguments::{Arguments, is_gif},
    pictures::Pictures,
    saver::Saver,
};
use crate::{
    Error, Format, Result, Universe,
    cli::{
        files::check_apart,
        stream::{self, is_dash, is_stream},
    },
    error::bail,
    format::atomic::{
        aside::{free_label, labelled},
        place::is_same_name,
    },
    world::World,
};

/// Fails on whatever is wrong with the names alone, before any file is read.
pub(super) fn check_names(arguments: &Arguments) -> Result<()> {
    let Arguments { output, checkpoint, stats, census, world, .. } = arguments;
    let named =
        [("--output", &output[..]), ("--stats", stats.as_slice()), ("--census", census.as_slice())];
    stream::check_one_printer(arguments.json, &named)?;
    for path in output.iter().filter(|path| !is_dash(path) && !is_gif(path)) {
        Format::of_path(path).map_err(|error| {
            Error::new(error.kind(), format!("{error}, or .gif for the whole run"))
        })?;
    }
    if let Some(checkpoint) = checkpoint {
        check_checkpoint_name(checkpoint, output)?;
    }
    let others = || world.file.iter().chain(output).chain(checkpoint);
    check_apart("--stats", stats.as_deref(), others())?;
    check_apart("--census", census.as_deref(), others().chain(stats))
}

fn check_checkpoint_name(checkpoint: &Path, outputs: &[PathBuf]) -> Result<()> {
    if is_dash(checkpoint) {
        bail!(Argument, "--checkpoint needs a file, not -");
    }
    let format = |path: &Path| Format::of_path(path).ok().map(|(format, _)| format);
    if format(checkpoint).is_some_and(|format| format != Format::Snapshot) {
        let name = checkpoint.display();
        bail!(
            Argument,
            "a checkpoint is a snapshot, so {name} would mislead: end its name in .tlife"
        );
    }
    for output in outputs.iter().filter(|output| is_same_name(output, checkpoint)) {
        if format(output) != Some(Format::Snapshot) {
            let name = output.display();
            bail!(Argument, "--output {name} would overwrite the checkpoint: give it another name");
        }
    }
    Ok(())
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
    pub fn new(arguments: &'a Arguments, world: &World) -> Result<Self> {
        let mut stills = Vec::new();
        let mut gifs = Vec::new();
        for path in arguments.output.iter().cloned() {
            if is_dash(&path) {
                stills.push(Still { path, format: Format::Rle, gzip: false });
            } else if is_gif(&path) {
                gifs.push(path);
            } else if !arguments.checkpoint.iter().any(|own| is_same_name(own, &path)) {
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
    pub fn finish(mut self, universe: &mut Universe, saver: &mut Saver<'_>) -> Vec<Error> {
        let mut write = |Still { path, format, gzip }: &Still| {
            let is_png = *format == Format::Png;
            let frame = is_png.then(|| self.pictures.png_frame(universe)).transpose()?;
            let is_checkpoint = saver.continues(path);
            universe.set_provenance(saver.provenance(is_checkpoint));
            let mut file = saver.files.create(path, *gzip)?;
            block_on(universe.encode(*format, frame, &mut file, &Default::default()))?;
            if is_checkpoint {
                file.commit()?;
            } else {
                saver.files.commit_output(path, file)?;
            }
            for loss in universe.contents().losses(*format) {
                note!("note: {loss}");
            }
            saver.has_snapshot |= *format == Format::Snapshot;
            Ok(())
        };
        let mut failures =
            Vec::from_iter(self.stills.iter().filter_map(|still| write(still).err()));
        failures.extend(self.pictures.finish(&saver.files));
        failures
    }
}

/// Saves the last generation as a snapshot, when it could not be written as asked. Tries beside the
/// run's first result, and then in the current folder. It replaces no file.
pub(super) fn rescue(universe: &mut Universe, arguments: &Arguments, saver: &Saver<'_>) {
    let result = arguments.results().find(|path| !is_stream(path));
    let beside = result.map_or(Path::new("result"), PathBuf::as_path).with_extension("tlife");
    let here = PathBuf::from(beside.file_name().unwrap_or_default());
    let mut places = vec![beside, here];
    places.dedup();
    let generation = universe.generation();
    universe.set_provenance(saver.provenance(false));
    for place in places {
        let path = labelled(&place, &free_label(&[&place], Some(generation), &[]));
        match universe.save(&path) {
            Ok(()) => {
                note!("note: generation {generation} is saved as {} instead", path.display());
                return;
            }
            Err(error) => note!("note: no snapshot could be saved instead: {error}"),
        }
    }
}
