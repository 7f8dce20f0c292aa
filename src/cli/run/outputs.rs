//! The results that a run writes. Each is checked before the run, and replaced atomically.

use std::path::{Path, PathBuf};

use pollster::block_on;

use super::{arguments::Arguments, pictures::Pictures, saver::Saver};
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
    universe::pictures::{Medium, recorder::Numbering},
    world::World,
};

/// Fails on whatever is wrong with the names alone, before any file is read.
pub(super) fn check_names(arguments: &Arguments) -> Result<()> {
    let Arguments { output, checkpoint, stats, census, world, .. } = arguments;
    let named =
        [("--output", &output[..]), ("--stats", stats.as_slice()), ("--census", census.as_slice())];
    stream::check_one_printer(arguments.json, &named)?;
    for path in output.iter().filter(|path| !is_dash(path) && Medium::of_path(path).is_none()) {
        if Numbering::of(path).is_some() {
            bail!(Argument, "only frames in .png are numbered, and not {}", path.display());
        }
        Format::of_path(path).map_err(|error| {
            Error::new(error.kind(), format!("{error}, or .gif, .mp4 or .webm for the whole run"))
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

/// An output that holds the cells of the last generation.
struct CellFile {
    path: PathBuf,
    format: Format,
    gzip: bool,
}

impl CellFile {
    fn write(&self, universe: &mut Universe, saver: &mut Saver<'_>) -> Result<()> {
        let Self { path, format, gzip } = self;
        let is_checkpoint = saver.continues(path);
        universe.set_provenance(saver.provenance(is_checkpoint));
        let mut file = saver.files.create(path, *gzip)?;
        block_on(universe.encode(*format, &mut file, &Default::default()))?;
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
    }
}

pub(super) struct Outputs {
    cell_files: Vec<CellFile>,
    pub pictures: Pictures,
}

impl Outputs {
    /// Checks the outputs of a run that lasts for at `most` so many generations.
    pub fn new(arguments: &Arguments, world: &World, most: Option<u64>) -> Result<Self> {
        let mut cell_files = Vec::new();
        let mut pictures = Vec::new();
        for path in arguments.output.iter().cloned() {
            if is_dash(&path) {
                cell_files.push(CellFile { path, format: Format::Rle, gzip: false });
            } else if Medium::of_path(&path).is_some() {
                pictures.push(path);
            } else if !arguments.checkpoint.iter().any(|own| is_same_name(own, &path)) {
                let (format, gzip) = Format::of_path(&path)?;
                format.check(world.rule)?;
                cell_files.push(CellFile { path, format, gzip });
            }
        }
        let length = most.filter(|_| !arguments.until_stable);
        let has_others = arguments.results().chain(&arguments.stats).count() > pictures.len();
        let pictures = Pictures::new(&arguments.pictures, &pictures, world, length, has_others)?;
        Ok(Self { cell_files, pictures })
    }

    /// Fails if the first cells are already too many for one of the files.
    pub fn check_can_hold(&self, universe: &mut Universe) -> Result<()> {
        self.cell_files.iter().try_for_each(|CellFile { path, format, .. }| {
            universe.check_can_encode(*format).map_err(|error| error.in_file(path.to_str()))
        })
    }

    /// Writes every output, even if some fail, and returns the failures.
    pub fn finish(mut self, universe: &mut Universe, saver: &mut Saver<'_>) -> Vec<Error> {
        let mut failures = Vec::new();
        // Files must not wait for the reader of a pipe.
        for streams in [false, true] {
            let files = self.cell_files.iter().filter(|file| is_stream(&file.path) == streams);
            failures.extend(files.filter_map(|file| file.write(universe, saver).err()));
            failures.extend(self.pictures.finish(streams, universe, &saver.files));
        }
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
