//! Saves a run's last generation as a snapshot, when it could not be written as asked.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use crate::{
    Universe,
    cli::stream::is_stream,
    format::{
        atomic::aside::{free_label, labelled},
        snapshot::Provenance,
    },
};

/// Tries beside the run's first result, and then in the current folder. It replaces no file.
pub(super) fn save_snapshot(
    universe: &mut Universe,
    arguments: &Arguments,
    provenance: Provenance,
) {
    let result = arguments.results().find(|path| !is_stream(path));
    let beside = result.map_or(Path::new("result"), PathBuf::as_path).with_extension("tlife");
    let here = PathBuf::from(beside.file_name().unwrap_or_default());
    let mut places = vec![beside, here];
    places.dedup();
    let generation = universe.generation();
    universe.set_provenance(provenance);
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
