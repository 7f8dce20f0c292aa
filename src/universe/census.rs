//! Streams a torus through the census, a few regions at a time.

use super::Universe;
use crate::{
    Census, Result,
    lab::census::{CensusRegion, CensusTaker, PartialCensus},
    progress::Progress,
    threads::Threads,
};

impl Universe {
    /// Splits the cells into still lifes, oscillators and spaceships, and counts each kind.
    ///
    /// An object evolves just as it would alone for the next 64 generations, and repeats within
    /// them. All other cells are the remainder: those that have not settled, and those of an
    /// object that is too large or reaches round the torus. Marks are ignored. A rule must have two states or be of Generations,
    /// be isotropic and lack B0. Others are refused, and so are all surfaces but the torus and the plane.
    ///
    /// ```
    /// use teralife::{Options, Pattern, Universe};
    ///
    /// let mut universe = Universe::from_pattern(&Pattern::builtin("r-pentomino")?, &Options::new())?;
    /// universe.step(1200)?;
    /// let census = universe.census()?;
    /// assert_eq!((census.species[0].name, census.species[0].count), (Some("block"), 8));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub async fn census_async(&mut self) -> Result<Census> {
        self.take_census(&Progress::default()).await
    }

    pub(crate) async fn take_census(&mut self, progress: &Progress) -> Result<Census> {
        self.census_by_regions(CensusRegion::SIDE, progress).await
    }

    pub(crate) async fn census_by_regions(
        &mut self,
        side: u32,
        progress: &Progress,
    ) -> Result<Census> {
        let census_taker = CensusTaker::new(self.rule(), self.size())?;
        let size = self.size();
        let tasks = CensusRegion::all(size, side).take(1024).count();
        let threads = Threads::new(self.threads, tasks as u64)?;
        let at_once = if threads.count() == 1 { 1 } else { 4 * threads.count() };
        let (mut regions, total): (Box<dyn Iterator<Item = CensusRegion> + Send>, u64) =
            if size.is_plane() {
                let regions = CensusRegion::near(&self.occupied_async(size.reach()).await?, side);
                let total = regions.iter().map(CensusRegion::cells).sum();
                (Box::new(regions.into_iter()), total)
            } else {
                (Box::new(CensusRegion::all(size, side)), size.cells())
            };
        let mut partial = PartialCensus::default();
        let mut done = 0;
        while done < total {
            progress.tick(done, total).await?;
            let read = |region: CensusRegion| (region, self.read(region.surroundings));
            let reads: Vec<_> = regions.by_ref().take(at_once).map(read).collect();
            let mut batch = Vec::new();
            for (region, cells) in reads {
                batch.push((region, cells.await?));
                done += region.cells();
            }
            let count = |(region, cells)| census_taker.count_region(region, &cells);
            for found in threads.map(batch, count) {
                partial.merge(&found?);
            }
        }
        Ok(partial.finish())
    }
}
