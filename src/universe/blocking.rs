//! The blocking forms, for everywhere but a browser.

use std::{io::Write, path::Path};

use pollster::block_on;

use super::Universe;
use crate::{
    Activity, Cells, Census, Checksum, Format, Options, Pattern, Rect, Result, Rule, Size,
    format::atomic::AtomicFile,
};

impl Universe {
    /// An empty torus at generation 0; see [`Self::new_async`].
    pub fn new(size: Size, rule: Rule, options: &Options) -> Result<Self> {
        block_on(Self::new_async(size, rule, options))
    }

    /// A universe made for a pattern; see [`Self::from_pattern_async`].
    pub fn from_pattern(pattern: &Pattern, options: &Options) -> Result<Self> {
        block_on(Self::from_pattern_async(pattern, options))
    }

    /// Replaces the cells with a pattern's; see [`Self::load_async`].
    pub fn load(&mut self, pattern: &Pattern) -> Result<()> {
        block_on(self.load_async(pattern))
    }

    /// Advances by `generations`.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        block_on(self.step_async(generations))
    }

    /// Advances, and counts each generation's births and deaths; see [`Self::activity_async`].
    pub fn activity(&mut self, generations: u64) -> Result<Vec<Activity>> {
        block_on(self.activity_async(generations))
    }

    /// The objects on the torus; see [`Self::census_async`].
    pub fn census(&mut self) -> Result<Census> {
        block_on(self.census_async())
    }

    /// The cells of a rectangle; see [`Self::region_async`].
    pub fn region(&mut self, rect: Rect) -> Result<Cells> {
        block_on(self.region_async(rect))
    }

    /// The smallest rectangle around the cells; see [`Self::bounds_async`].
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        block_on(self.bounds_async())
    }

    /// The number of cells that are not dead.
    pub fn population(&mut self) -> Result<u64> {
        block_on(self.population_async())
    }

    /// The number of cells in each state, from 0 up; see [`Self::states_async`].
    pub fn states(&mut self) -> Result<Vec<u64>> {
        block_on(self.states_async())
    }

    /// The checksum of the size and the cells.
    pub fn checksum(&mut self) -> Result<Checksum> {
        block_on(self.checksum_async())
    }

    /// Writes the torus to `out`, a few rows at a time, and flushes it.
    pub fn write(&mut self, format: Format, out: impl Write) -> Result<()> {
        block_on(self.write_async(format, out))
    }

    /// Saves the torus in the [`Format`] that the extension names, gzipped if `.gz` follows. An
    /// existing file is replaced whole or not at all.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (format, gzip) = Format::of_path(path.as_ref())?;
        let mut file = AtomicFile::create(path.as_ref(), gzip)?;
        self.write(format, &mut file)?;
        file.commit()
    }
}
