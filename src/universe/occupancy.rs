//! Finds where a torus is not empty, so that saving it need not read the rest.

use super::Universe;
use crate::{
    Rect, Result,
    engine::blocks::{areas_of, blocks_of},
    error::bail,
    format::Occupancy,
    progress::Progress,
};

/// Below this many cells, reading them all is quicker than finding out where they are.
const FEWEST_CELLS: u64 = 1 << 25;
/// A torus that must be counted is cut into about this many bands.
const BANDS: u64 = 256;
const SMALLEST_BAND: u64 = 1 << 22;

impl Universe {
    /// The smallest rectangle that holds every cell that is not dead; `None` if there is none. On a
    /// torus it never crosses the wrap.
    pub async fn bounds_async(&mut self) -> Result<Option<Rect>> {
        if let Some(engine) = self.driver.tree() {
            return engine.bounds().await;
        }
        let occupancy = self.occupancy(self.size().rect()).await?;
        occupancy.bounds(&mut |rect| self.read(rect), &Progress::default()).await
    }

    /// Some parts of `rect` that hold all of its cells that are not dead. Reading only these saves
    /// time and memory where a large rectangle is mostly empty. On a torus, `rect` must not cross
    /// the wrap.
    pub async fn occupied_async(&mut self, rect: Rect) -> Result<Vec<Rect>> {
        let whole = self.size().reach().union(self.size().rect());
        if !rect.is_empty() && whole.intersection(rect) != Some(rect) {
            bail!(Size, "the region goes beyond the edge of {}", self.size().name());
        }
        if let Some(engine) = self.driver.tree() {
            return Ok(blocks_of(engine.cells().await?, rect)?.collect());
        }
        let Occupancy { size, areas } = self.occupancy(rect).await?;
        Ok(areas.into_iter().filter_map(|area| size.rect_of(area).intersection(rect)).collect())
    }

    /// Finds out where the cells are, as closely as is worthwhile before `wanted` is read. It fails if
    /// a tree has too many there, or has any where a grid's coordinates do not reach.
    pub(crate) async fn occupancy(&mut self, wanted: Rect) -> Result<Occupancy> {
        let size = self.size();
        if let Some(engine) = self.driver.tree() {
            return Ok(Occupancy { size, areas: areas_of(engine.cells().await?, wanted)? });
        } else if let Some(grid) = self.driver.engine().grid()
            && let Some(areas) = grid.live_areas().await?
        {
            return Ok(Occupancy { size, areas });
        }
        if wanted.cells() < FEWEST_CELLS {
            return Ok(Occupancy::unknown(size));
        }
        // A GPU counts cells far faster than it hands them over. All bands are queued at once.
        let mut countings = Vec::new();
        for band in size.area().slabs((size.cells() / BANDS).max(SMALLEST_BAND)) {
            countings.push((band, self.driver.engine().count(size.rect_of(band))));
        }
        let mut areas = Vec::new();
        for (band, counting) in countings {
            if counting.await?[1..].iter().any(|&count| count > 0) {
                areas.push(band);
            }
        }
        Ok(Occupancy { size, areas })
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::{EngineKind, Format, Options, Size, format};

    fn scattered(engine: EngineKind, size: Size, rule: &str) -> Universe {
        let options = Options { engine, ..Options::new() };
        let mut universe = Universe::new(size, rule.parse().unwrap(), &options).unwrap();
        let whole = size.rect();
        for (x, y) in [(whole.x + 40, whole.y), (3, -1), (-7, 0), (whole.x - 1, whole.y - 9)] {
            universe.set_cell(x, y, 1).unwrap();
        }
        universe
    }

    /// The file, and the number of cells that were read for it.
    fn written(universe: &mut Universe, format: Format, occupancy: Occupancy) -> (Vec<u8>, u64) {
        let contents = universe.contents.clone();
        let mut cells = 0;
        let read = |rect: Rect| {
            cells += rect.width * rect.height;
            universe.read(rect)
        };
        let mut bytes = Vec::new();
        let progress = Default::default();
        block_on(format::encode(format, &contents, occupancy, read, &mut bytes, 1, &progress))
            .unwrap();
        (bytes, cells)
    }

    #[test]
    fn saving_reads_only_the_rows_that_have_cells() {
        let size = Size::of(30_000, 40_000);
        let mut universe = scattered(EngineKind::Cpu, size, "Life");
        for format in [Format::Rle, Format::Snapshot] {
            let occupancy = block_on(universe.occupancy(size.rect())).unwrap();
            let (_, cells) = written(&mut universe, format, occupancy);
            assert!(cells < size.cells() / 20, "{format:?} read {cells} cells");
        }
    }

    #[test]
    fn passing_over_empty_rows_changes_no_byte() {
        let size = Size::of(4099, 8200);
        for (engine, rule) in [(EngineKind::Cpu, "/2/3"), (EngineKind::Gpu, "Life")] {
            let mut universe = scattered(engine, size, rule);
            for (format, ..) in Format::ALL {
                if format == Format::Png || format.check(universe.rule()).is_err() {
                    continue;
                }
                let occupancy = block_on(universe.occupancy(size.rect())).unwrap();
                let (sparse, few) = written(&mut universe, format, occupancy);
                let (dense, all) = written(&mut universe, format, Occupancy::unknown(size));
                assert!(sparse == dense, "{format:?} on {engine}");
                assert!(few < all || format == Format::Npy, "{format:?} on {engine}");
            }
        }
    }
}
