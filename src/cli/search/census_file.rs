//! The census of a search as a CSV file, and the record beside it from which the same command carries on.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use crate::{
    Haul, Result, Search,
    cli::{
        cluster::lone_rank,
        csv::CENSUS_COLUMNS,
        files::{
            Files, Keep,
            existing::Existing,
            record::{self, Record, SearchRecord},
        },
        stream::is_stream,
    },
    error::bail,
    units::grouped,
};

pub(super) struct CensusFile {
    pub search: Search,
    /// It may be a stream, which is written only at the end.
    name: Option<PathBuf>,
    files: Files,
    /// Whether the file holds an earlier census of this search, which a later one only adds to.
    is_own: bool,
}

/// The objects come first, and then the soups that have no census.
fn csv(haul: &Haul) -> String {
    let (mut text, objects) = (format!("{CENSUS_COLUMNS},soups\n"), haul.objects());
    let mut rows = Vec::from_iter(&haul.finds);
    rows.sort_by_key(|(find, _)| find.apgcode().is_none());
    for (find, sightings) in rows {
        let (code, name) = (find.apgcode().unwrap_or_default(), find.name().unwrap_or_default());
        let share = find.apgcode().map(|_| (sightings.count as f64 / objects as f64).to_string());
        let soups = Vec::from_iter(sightings.soups.iter().map(u64::to_string)).join(" ");
        text +=
            &format!("{code},{name},{},{},{soups}\n", sightings.count, share.unwrap_or_default());
    }
    text
}

impl CensusFile {
    /// Returns it with the haul that an earlier run has left. Fails if that was of another search, and changes nothing.
    pub fn open(arguments: &Arguments) -> Result<(Self, Haul)> {
        let search =
            arguments.search(arguments.root.clone().unwrap_or_else(Search::random_root))?;
        let files = Files::claim(arguments.census.iter(), [].iter(), lone_rank(arguments.mpi))?;
        let mut file = Self { search, name: arguments.census.clone(), files, is_own: false };
        let path =
            arguments.census.as_deref().filter(|path| Existing::at(path) != Existing::Nothing);
        let Some((path, Record::Search(earlier))) =
            path.and_then(|path| Some((path, record::read(path)?)))
        else {
            return Ok((file, Haul::default()));
        };
        if arguments.root.is_none() {
            file.search.0.root.clone_from(&earlier.root);
        }
        if file.record(&earlier.haul) != earlier {
            let SearchRecord { root, symmetry, rule, .. } = earlier;
            bail!(
                Argument,
                "{} has the census of --root {root:?} --symmetry {symmetry} --rule {rule}: give this search a file of its own",
                path.display()
            );
        }
        note!(
            "note: {} has the first {} soups already",
            path.display(),
            grouped(earlier.haul.soups)
        );
        file.is_own = std::fs::read_to_string(path).is_ok_and(|text| text == csv(&earlier.haul));
        Ok((file, earlier.haul))
    }

    /// The file, unless the census goes to a stream or nowhere.
    pub fn path(&self) -> Option<&Path> {
        self.name.as_deref().filter(|name| !is_stream(name))
    }

    fn record(&self, haul: &Haul) -> SearchRecord {
        let recipe = &self.search.0;
        let (symmetry, rule) = (recipe.symmetry.to_string(), format!("{:?}", recipe.rule));
        SearchRecord { root: recipe.root.clone(), symmetry, rule, haul: haul.clone() }
    }

    /// Saves the `haul` so far.
    pub fn commit(&mut self, haul: &Haul) -> Result<()> {
        let Some(path) = self.path() else { return Ok(()) };
        if !self.is_own && Existing::at(path) != Existing::Nothing {
            self.files.keep(&[(path, Keep::Move)])?;
        }
        self.files.set_record(path, Some(Record::Search(self.record(haul))))?;
        self.files.save_census(path, &csv(haul), true)?;
        self.is_own = true;
        Ok(())
    }

    pub fn finish(&mut self, haul: &Haul) -> Result<()> {
        match &self.name {
            Some(stream) if is_stream(stream) => self.files.save_census(stream, &csv(haul), true),
            _ => self.commit(haul),
        }
    }
}
