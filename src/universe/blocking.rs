//! The blocking forms, for everywhere but a browser.

use std::{io::Write, path::Path};

use pollster::block_on;

use super::Universe;
use crate::{
    Activity, Cells, Census, Checksum, Format, Options, Pattern, PictureOptions, Rect, Result,
    Rule, Size,
};

impl Universe {
    /// An empty torus at generation 0; see [`Self::new_async`]. With [`Size::PLANE`], it is the plane:
    ///
    /// ```
    /// use teralife::{Options, Pattern, Rule, Size, Universe};
    ///
    /// let mut universe = Universe::new(Size::PLANE, Rule::LIFE, &Options::new())?;
    /// universe.load(&Pattern::builtin("glider")?)?;
    /// universe.step(400_000)?;
    /// assert!(universe.bounds()?.is_some_and(|glider| glider.x.abs() > 99_000));
    /// # Ok::<(), teralife::Error>(())
    /// ```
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

    /// Adds a pattern's live cells at a position; see [`Self::stamp_async`].
    pub fn stamp(&mut self, x: i64, y: i64, pattern: &Pattern) -> Result<()> {
        block_on(self.stamp_async(x, y, pattern))
    }

    /// Advances by `generations`.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        block_on(self.step_async(generations))
    }

    /// Advances until `goes_on` says no; see [`Self::step_while_async`].
    pub fn step_while(&mut self, generations: u64, goes_on: impl FnMut(u64) -> bool) -> Result<()> {
        block_on(self.step_while_async(generations, goes_on))
    }

    /// Advances by `generations`, and gives the population after each.
    pub fn trace(&mut self, generations: u64) -> Result<Vec<u64>> {
        self.trace_while(generations, |_| true)
    }

    /// The same until `goes_on` says no; see [`Self::trace_while_async`].
    pub fn trace_while(
        &mut self,
        generations: u64,
        goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Vec<u64>> {
        block_on(self.trace_while_async(generations, goes_on))
    }

    /// Advances, and counts each generation's births and deaths; see [`Self::activity_async`].
    pub fn activity(&mut self, generations: u64) -> Result<Vec<Activity>> {
        block_on(self.activity_async(generations))
    }

    /// The cells that differ from those of an `other` universe; see [`Self::distance_async`].
    pub fn distance(&mut self, other: &mut Self) -> Result<u64> {
        block_on(self.distance_async(other))
    }

    /// The density in each square of `block` cells on a side; see [`Self::density_async`].
    pub fn density(&mut self, block: u32) -> Result<Vec<f64>> {
        block_on(self.density_async(block))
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

    /// The parts of a rectangle that may have cells; see [`Self::occupied_async`].
    pub fn occupied(&mut self, rect: Rect) -> Result<Vec<Rect>> {
        block_on(self.occupied_async(rect))
    }

    /// The number of cells that are not dead; see [`Self::population_async`].
    pub fn population(&mut self) -> Result<u64> {
        block_on(self.population_async())
    }

    /// The same, however large; see [`Self::population_u128_async`].
    pub fn population_u128(&mut self) -> Result<u128> {
        block_on(self.population_u128_async())
    }

    /// The number of cells in each state, from 0 up; see [`Self::states_async`].
    pub fn states(&mut self) -> Result<Vec<u64>> {
        block_on(self.states_async())
    }

    /// The checksum of the size and the cells; see [`Self::checksum_async`].
    pub fn checksum(&mut self) -> Result<Checksum> {
        block_on(self.checksum_async())
    }

    /// Writes the torus to `out`, a few rows at a time, and flushes it.
    pub fn write(&mut self, format: Format, out: impl Write) -> Result<()> {
        block_on(self.write_async(format, out))
    }

    /// A PNG of at most `side` pixels each way; see [`Self::picture_async`].
    pub fn picture(&mut self, side: u32) -> Result<Vec<u8>> {
        block_on(self.picture_async(side))
    }

    /// A PNG of the present cells; see [`Self::picture_with_async`].
    pub fn picture_with(&mut self, options: &PictureOptions) -> Result<Vec<u8>> {
        block_on(self.picture_with_async(options))
    }

    /// Advances by `generations`, and records them as a film or a picture. Returns warnings. See
    /// [`Self::record_while_async`].
    ///
    /// ```
    /// use teralife::{Colouring, Options, Pattern, PictureOptions, Universe};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("acorn.gif");
    /// let mut acorn = Universe::from_pattern(&Pattern::builtin("acorn")?, &Options::new())?;
    /// acorn.record(path, 20, &PictureOptions::new().colouring(Colouring::Age).zoom(4))?;
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn record(
        &mut self,
        path: impl AsRef<Path>,
        generations: u64,
        options: &PictureOptions,
    ) -> Result<Vec<String>> {
        self.record_while(path, generations, options, |_| true)
    }

    /// The same until `goes_on` says no.
    pub fn record_while(
        &mut self,
        path: impl AsRef<Path>,
        generations: u64,
        options: &PictureOptions,
        goes_on: impl FnMut(u64) -> bool,
    ) -> Result<Vec<String>> {
        block_on(self.record_while_async(path, generations, options, goes_on))
    }

    /// Saves the cells in a file; see [`Self::save_async`].
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        block_on(self.save_async(path))
    }
}
