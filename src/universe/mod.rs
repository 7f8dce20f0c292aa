//! The public face of the engines: a torus or the plane, with a rule and a generation, in Golly's coordinates.

#[cfg(test)]
mod activity_tests;
#[cfg(not(target_arch = "wasm32"))]
mod blocking;
mod census;
#[cfg(feature = "window")]
mod chart;
pub(crate) mod files;
#[cfg(feature = "window")]
mod interactive;
mod measures;
mod occupancy;
pub(crate) mod pictures;
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) mod report;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod stability;
mod state_counts;
pub(crate) mod stepping;
#[cfg(test)]
mod tests;

use std::fmt;

#[cfg(feature = "window")]
pub(crate) use chart::Chart;
#[cfg(not(target_arch = "wasm32"))]
pub use stability::Stable;
pub use state_counts::Activity;
pub(crate) use state_counts::Sample;
use state_counts::StateCounts;
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) use state_counts::as_tallied;

use crate::{
    Cells, Checksum, EngineKind, Error, ErrorKind, Options, Rect, Result, Rule, Size, Soup,
    engine::{Description, Pending, StepDriver},
    error::bail,
    format::{Contents, Notes, snapshot::Provenance},
    life::{Area, Blend},
    progress::Progress,
};

/// Cells under a rule, on a torus, [the plane](Size::PLANE) or [another surface](Size).
///
/// Coordinates are Golly's: (0, 0) is the middle, y points down, and on a torus both wrap.
///
/// Whatever must wait for a GPU comes in two forms. The `_async` one runs on any executor, in a
/// browser too; the blocking one exists only natively. Edits never wait.
pub struct Universe {
    driver: StepDriver,
    contents: Contents,
    state_counts: StateCounts,
    /// The threads for work on the host besides stepping; 0 is one for each core.
    threads: usize,
}

impl Universe {
    /// An empty torus at generation 0. Fails if it cannot fit in memory, or if `options` ask for
    /// an adapter that is not there.
    pub async fn new_async(size: Size, rule: Rule, options: &Options) -> Result<Self> {
        Ok(Self::with_driver(StepDriver::new(size, rule, options).await?, size, rule, options))
    }

    fn with_driver(driver: StepDriver, size: Size, rule: Rule, options: &Options) -> Self {
        let contents = Contents {
            size,
            rule,
            generation: 0,
            seed: None,
            notes: Notes::default(),
            provenance: Provenance::default(),
        };
        let state_counts = StateCounts::new(size, rule, options.activity);
        Self { driver, contents, state_counts, threads: options.threads }
    }

    /// The size of the torus, or [`Size::PLANE`].
    pub fn size(&self) -> Size {
        self.contents.size
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.contents.rule
    }

    /// The generation of the cells.
    pub fn generation(&self) -> u64 {
        self.contents.generation
    }

    /// The seed of the soup that the cells grew from, if they did.
    pub fn seed(&self) -> Option<u64> {
        self.contents.seed
    }

    /// The engine in use; never [`EngineKind::Auto`]. Stepping may change it: on the plane, and when
    /// a GPU's driver proves to be wrong.
    pub fn engine(&self) -> EngineKind {
        self.describe().kind
    }

    /// A description of the GPU adapter in use, if any.
    pub fn adapter(&self) -> Option<&str> {
        self.describe().adapter.as_deref()
    }

    /// Changes to another rule with the same number of states. Cells keep their state's number.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        let (new, old) = (rule.states(), self.rule().states());
        if new != old {
            bail!(Rule, "{rule} has {new} states, not {old}: make a new universe for it");
        }
        self.driver.set_rule(rule)?;
        self.contents.rule = rule;
        self.state_counts = StateCounts::new(self.size(), rule, self.state_counts.counts_births);
        Ok(())
    }

    /// Starts again from a soup: replaces every cell, returns to generation 0, and drops the name
    /// and comments of any pattern that was loaded. The plane has room only for [a patch](Self::fill_patch).
    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        if self.size().is_endless() && soup.density() > 0.0 {
            bail!(Argument, "a soup cannot cover {}: fill a patch of it", self.size().name());
        }
        self.start_from(soup);
        self.fill_rect(self.size().reach(), soup)
    }

    /// [`Self::fill`], some rows at a time. Dropping the future cancels it, and leaves the later rows
    /// as they were, at generation 0 and with no seed.
    pub async fn fill_async(&mut self, soup: Soup) -> Result<()> {
        if self.size().is_endless() {
            return self.fill(soup);
        }
        self.fill_slabs(soup, &Progress::default()).await
    }

    pub(crate) async fn fill_slabs(&mut self, soup: Soup, progress: &Progress) -> Result<()> {
        self.start_from(soup);
        let (size, seed) = (self.size(), self.contents.seed.take());
        // Ranks must not wait for each other's slabs.
        let most = if self.describe().is_on_ranks { size.cells() } else { 1 << 27 };
        for slab in size.area().slabs(most) {
            self.fill_rect(size.rect_of(slab), soup)?;
            self.finished().await?;
            progress.tick(slab.rows().end.into(), size.height().into()).await?;
        }
        self.contents.seed = seed;
        Ok(())
    }

    /// [`Self::fill`] on the plane or a tube, which gets the cells of a torus of the size `patch`, in the same
    /// places, and no others. It fails on any other surface.
    pub fn fill_patch(&mut self, patch: Size, soup: Soup) -> Result<()> {
        if !self.size().is_endless() || patch.is_endless() {
            bail!(Argument, "a patch has a width and a height, and lies on the plane or a tube");
        }
        self.size().check_holds(patch.rect(), "patch")?;
        self.rule().check_plane_memory("the soup", patch.rect().cells_in_tiles())?;
        self.fill(Soup::EMPTY)?;
        self.start_from(soup);
        self.fill_rect(patch.rect(), soup)
    }

    fn start_from(&mut self, soup: Soup) {
        self.contents.generation = 0;
        self.contents.seed = Some(soup.seed());
        self.contents.notes = Notes::default();
    }

    /// Sets the state of one cell.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let mut cell = Cells::new(1, 1)?;
        cell.set(0, 0, state)?;
        self.set_region(x, y, &cell)
    }

    /// Replaces the rectangle whose top-left cell is (`x`, `y`) with `cells`. It may cross the edges
    /// only of a plain torus.
    pub fn set_region(&mut self, x: i64, y: i64, cells: &Cells) -> Result<()> {
        let (highest, rule) = (cells.highest_state(), self.rule());
        if u32::from(highest) >= rule.states() {
            bail!(Argument, "there is no state {highest} in {rule}, which has {}", rule.states());
        }
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        self.size().check_reaches(rect, "region")?;
        self.blend(x, y, cells, Blend::Replace)
    }

    /// The cells of a rectangle, which may cross the wrap but is no larger than the torus. Beyond the
    /// edges of any other surface, they are dead.
    pub async fn region_async(&mut self, rect: Rect) -> Result<Cells> {
        self.read(rect).await
    }

    /// Advances by `generations`. If the future is dropped or fails, [`Self::generation`] says
    /// how far it came.
    pub async fn step_async(&mut self, generations: u64) -> Result<()> {
        self.run_while(generations, None, |_| Ok(true)).await
    }

    /// The number of cells that are not dead. HashLife may have 2⁶⁴ or more, and then this fails.
    pub async fn population_async(&mut self) -> Result<u64> {
        narrowed(self.population_u128_async().await?)
    }

    /// The number of cells that are not dead, however large.
    pub async fn population_u128_async(&mut self) -> Result<u128> {
        Ok(self.count().await?[1..].iter().sum())
    }

    /// The number of cells in each state, from 0 up. The plane's dead cells are given as 0.
    pub async fn states_async(&mut self) -> Result<Vec<u64>> {
        self.count().await?.into_iter().map(narrowed).collect()
    }

    /// The checksum of the size and the cells. It needs every cell, so for a huge pattern on HashLife it
    /// fails with [`ErrorKind::Size`].
    pub async fn checksum_async(&mut self) -> Result<Checksum> {
        self.digest().await
    }
}

/// The methods that only the command and the app use. No answer here borrows the universe.
impl Universe {
    /// What a file records besides the cells.
    #[cfg(any(feature = "window", all(feature = "cli", not(target_arch = "wasm32"))))]
    pub(crate) fn contents(&self) -> &Contents {
        &self.contents
    }

    pub(crate) fn describe(&self) -> &Description {
        self.driver.description()
    }

    /// Resolves when everything asked for so far is done.
    pub(crate) fn finished(&mut self) -> Pending<()> {
        self.driver.engine().device().finished()
    }

    /// Says what the next snapshots record of the run that wrote them.
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub(crate) fn set_provenance(&mut self, provenance: Provenance) {
        self.contents.provenance = provenance;
    }

    /// The rows at which the engine's storage is cut into parts.
    #[cfg(feature = "cli")]
    pub(crate) fn boundaries(&mut self) -> Vec<u32> {
        self.driver.engine().grid().map_or(Vec::new(), |grid| grid.boundaries())
    }

    /// Like [`Self::blend`], this leaves out what lies beyond an edge.
    pub(crate) fn fill_rect(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        self.check_edit(rect, "region")?;
        if soup.density() > 0.0 {
            self.reach_for(rect)?;
        }
        self.driver.in_flight.pace.forget();
        for (piece, _) in self.pieces(rect)? {
            self.driver.engine().fill(piece, soup)?;
        }
        Ok(())
    }

    /// All the cells that the present engine can hold.
    pub(crate) fn reach(&self) -> Rect {
        self.engine().reach(self.size())
    }

    /// Fails if an edit of `rect` would meet itself round a torus, or leave the plane.
    pub(crate) fn check_edit(&self, rect: Rect, what: &str) -> Result<()> {
        let size = self.size();
        if size.is_torus() { size } else { Size::PLANE }.check_reaches(rect, what)
    }

    /// Fails unless cells can be written to `rect`. If it is beyond a grid's reach, they move to a tree.
    fn reach_for(&mut self, rect: Rect) -> Result<()> {
        let size = self.size();
        self.check_edit(rect, "region")?;
        if !size.is_plane() {
            return Ok(());
        }
        size.check_holds(rect, "region")
            .or_else(|refusal| self.driver.ask_for_tree_now()?.map(drop).ok_or(refusal))
    }

    /// The parts of `rect` that the engine holds, each with its offset in `rect`.
    fn pieces(&self, rect: Rect) -> Result<Vec<(Rect, (u32, u32))>> {
        let size = self.size();
        if !size.is_torus() {
            let offset =
                |part: Rect| (part.x.abs_diff(rect.x) as u32, part.y.abs_diff(rect.y) as u32);
            let part = self.reach().intersection(rect);
            return Ok(Vec::from_iter(part.map(|part| (part, offset(part)))));
        }
        Ok(size.pieces(rect)?.into_iter().map(|(area, at)| (size.rect_of(area), at)).collect())
    }

    /// Blends in `cells`, whose states the rule has.
    pub(crate) fn blend(&mut self, x: i64, y: i64, cells: &Cells, blend: Blend) -> Result<()> {
        if cells.area().cells() > 1 << 16 {
            self.driver.in_flight.pace.forget();
        }
        let bit_planes = self.rule().bit_planes();
        let rect = Rect::new(x, y, cells.width().into(), cells.height().into());
        self.reach_for(rect)?;
        for (Rect { x, y, width, height }, (left, top)) in self.pieces(rect)? {
            let part = Area { x: left, y: top, width: width as u32, height: height as u32 };
            if part == cells.area() && cells.bit_planes() == bit_planes {
                self.driver.engine().write([x, y], cells, blend)?;
            } else {
                self.driver.engine().write(
                    [x, y],
                    &cells.crop(part)?.in_bit_planes(bit_planes)?,
                    blend,
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let bit_planes = self.rule().bit_planes();
        let size = self.size();
        let is_all_there = size.is_torus() || self.reach().contains(rect);
        let sides =
            if size.is_torus() { size } else { Size::PLANE }.check_holds(rect.centred(), "region");
        let pieces = sides.and_then(|()| self.pieces(rect));
        let read = |(piece, at)| (at, self.driver.engine().read(piece));
        let pieces = pieces.map(|pieces| pieces.into_iter().map(read).collect::<Vec<_>>());
        Box::pin(async move {
            let mut pieces = pieces?;
            if pieces.len() == 1 && is_all_there {
                return pieces.swap_remove(0).1.await;
            }
            let mut cells =
                Cells::with_bit_planes(rect.width as u32, rect.height as u32, bit_planes)?;
            for (at, piece) in pieces {
                let piece = piece.await?;
                cells.paste(at, &piece, piece.area(), Blend::Replace);
            }
            Ok(cells)
        })
    }

    pub(crate) fn count(&mut self) -> Pending<Vec<u128>> {
        let counts = self.driver.engine().count(self.contents.size.rect());
        let cells = countable_cells(self.size());
        Box::pin(async move {
            let mut counts = counts.await?;
            counts[0] = cells.saturating_sub(counts[1..].iter().sum());
            Ok(counts)
        })
    }

    pub(crate) fn digest(&mut self) -> Pending<Checksum> {
        let (sum, size) = (self.driver.engine().word_sum(), self.size());
        Box::pin(async move { Ok(sum.await?.finish(size)) })
    }

    /// The checksum, or for a huge tree another value that tells its cells from all others. It also
    /// tells even generations from odd ones, where the same cells have different futures in those.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn fingerprint(&mut self) -> Result<Checksum> {
        let of_cells = match self.driver.tree() {
            Some(engine) => pollster::block_on(engine.cells())?.fingerprint()?,
            None => self.checksum()?,
        };
        let alternates = self.rule().strobes() && !self.size().is_torus();
        Ok(of_cells.with(if alternates { self.generation() % 2 } else { 0 }))
    }
}

/// A count in 64 bits. Only HashLife can have more.
pub(crate) fn narrowed(count: u128) -> Result<u64> {
    let why = || format!("{} cells are too many for 64 bits", crate::units::grouped(count));
    count.try_into().map_err(|_| Error::new(ErrorKind::Size, why()))
}

/// The total from which the live cells are subtracted to give the dead ones. The plane has none.
fn countable_cells(size: Size) -> u128 {
    if size.is_endless() { 0 } else { size.cells().into() }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contents { size, rule, generation, .. } = self.contents;
        write!(f, "Universe({size}, {rule}, generation {generation}, {})", self.engine())
    }
}
