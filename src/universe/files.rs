//! Loading patterns into a universe, and writing it out.

use std::io::Write;

use super::Universe;
use crate::{
    Cells, Format, Options, Pattern, PictureOptions, Rect, Result, Rule, Size, Soup,
    engine::{Pending, ready},
    error::bail,
    format,
    life::{Area, Blend},
    progress::Progress,
};

/// Fails unless `pattern` fits a world of `size`, and `rule` runs there.
pub(crate) fn check_can_run(pattern: &Pattern, size: Size, rule: Rule) -> Result<()> {
    if let (Size::PLANE, Some(bounds)) = (size, pattern.bounds())
        && pattern.tree().is_none()
        && let Err(error) = size.check_holds(bounds, "pattern")
    {
        bail!(Size, "{error}: move it nearer, or ask for a torus, round which it wraps");
    }
    rule.check_runs_on(size)?;
    pattern.check_fits(size, rule)
}

impl Universe {
    /// A universe with a pattern's cells, rule and generation, on its
    /// [default surface](Pattern::default_size): the one that its file names, or else the plane.
    pub async fn from_pattern_async(pattern: &Pattern, options: &Options) -> Result<Self> {
        let rule = pattern.rule().unwrap_or_default();
        let size = pattern.default_size(rule);
        check_can_run(pattern, size, rule)?;
        let mut universe = Self::new_async(size, rule, options).await?;
        universe.load_into_empty(pattern, &Progress::default()).await?;
        Ok(universe)
    }

    /// Replaces the cells, the generation and the comments with a pattern's, keeping this size
    /// and rule. A pattern larger than the torus is refused, and then nothing changes.
    pub async fn load_async(&mut self, pattern: &Pattern) -> Result<()> {
        let stays_tree = pattern.tree().is_some() && self.driver.can_have_tree();
        pattern.check_fits_as(self.size(), self.rule(), stays_tree)?;
        self.fill(Soup::EMPTY)?;
        self.load_into_empty(pattern, &Progress::default()).await
    }

    /// Adds a pattern's live cells to those that are there, with the top-left corner of its
    /// [cells](Pattern::to_cells) at (`x`, `y`). They may cross the wrap of a torus. Nothing else changes.
    pub async fn stamp_async(&mut self, x: i64, y: i64, pattern: &Pattern) -> Result<()> {
        self.size().check_reaches(Rect::new(x, y, 1, 1), "pattern")?;
        let [x, y] = self.size().wrap([x, y]);
        if pattern.size().is_some_and(|own| pattern.is_complemented(own)) {
            let cells = pattern.true_cells(self.rule(), &Progress::default()).await?;
            self.size().check_reaches(
                Rect::new(x, y, cells.width().into(), cells.height().into()),
                "pattern",
            )?;
            return self.blend(x, y, &cells, Blend::Draw);
        }
        self.draw(&pattern.moved_to(x, y), Blend::Draw, &Progress::default()).await
    }

    /// Writes the torus to `out`, a few rows at a time, and flushes it.
    pub async fn write_async(&mut self, format: Format, mut out: impl Write) -> Result<()> {
        self.encode(format, &mut out, &Progress::default()).await?;
        Ok(out.flush()?)
    }

    /// Saves the cells in the [`Format`] that the extension names, gzipped if `.gz` follows. An
    /// existing file is replaced whole or not at all, even if the future is dropped. A checkpoint
    /// of `teralife run` is kept beside it, with its generation in its name.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn save_async(&mut self, path: impl AsRef<std::path::Path>) -> Result<()> {
        let warnings = self.save_with_warnings_async(path).await?;
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(())
    }

    /// [`Self::save_async`], which returns its warnings instead of logging them: what the format
    /// loses, and where a checkpoint was kept.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn save_with_warnings_async(
        &mut self,
        path: impl AsRef<std::path::Path>,
    ) -> Result<Vec<String>> {
        let (format, gzip) = Format::of_path(path.as_ref())?;
        let mut file = format::atomic::AtomicFile::create(path.as_ref(), gzip)?;
        self.write_async(format, &mut file).await?;
        let kept = file.keep_checkpoint()?;
        file.commit()?;
        Ok(kept.into_iter().chain(self.contents.losses(format)).collect())
    }

    /// Fails if the present cells are known to be too many for a file in this `format`.
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub(crate) fn check_can_encode(&mut self, format: Format) -> Result<()> {
        let Some(engine) = self.driver.tree().filter(|_| !format.holds_trees()) else {
            return Ok(());
        };
        let tree = pollster::block_on(engine.cells())?;
        _ = crate::engine::blocks::blocks_on_grid(tree, Size::PLANE.reach())?;
        tree.bounds().map_or(Ok(()), |bounds| format.check_on_plane(bounds))
    }

    /// Writes the cells in a `format`.
    pub(crate) async fn encode(
        &mut self,
        format: Format,
        out: &mut (impl Write + ?Sized),
        progress: &Progress,
    ) -> Result<()> {
        let contents = self.contents.clone();
        #[cfg(feature = "mpi")]
        if format == Format::Snapshot
            && let Some(pieces) = crate::engine::sharded::snapshot_pieces(self.driver.engine())
        {
            return format::snapshot::bands::join(&contents, pieces, out);
        }
        if format == Format::Png {
            return Ok(out.write_all(&self.png(&PictureOptions::new(), progress).await?)?);
        }
        if let Some(engine) = self.driver.tree().filter(|_| format.holds_trees())
            && let tree = engine.cells().await?
            && !tree.extent().is_small()
        {
            return format::encode_tree(format, &contents, tree, out);
        }
        let occupancy = self.occupancy(self.size().reach()).await?;
        let threads = self.threads;
        let read = |rect| self.read(rect);
        format::encode(format, &contents, occupancy, read, out, threads, progress).await
    }

    pub(crate) async fn load_into_empty(
        &mut self,
        pattern: &Pattern,
        progress: &Progress,
    ) -> Result<()> {
        let blend = if pattern.is_complemented(self.size()) { Blend::Erase } else { Blend::Draw };
        if blend == Blend::Erase {
            self.fill(Soup::FULL)?;
        }
        self.draw(pattern, blend, progress).await?;
        self.contents.generation = pattern.generation();
        self.contents.seed = pattern.seed();
        self.contents.notes = pattern.notes().clone();
        Ok(())
    }

    async fn draw(&mut self, pattern: &Pattern, blend: Blend, progress: &Progress) -> Result<()> {
        self.driver.in_flight.pace.forget();
        let (size, rule) = (self.size(), self.rule());
        // Tiles would take far more memory than a tree for a pattern that is spread so widely.
        let is_scattered =
            |rect: Rect| u128::from(rect.cells()) > (1 << 36) + (pattern.population() << 14);
        if pattern.tree().is_some() || pattern.bounds().is_some_and(is_scattered) {
            pattern.check_fits(size, rule)?;
            if let (Some(engine), Some((tree, shift))) =
                (self.driver.ask_for_tree().await?, pattern.tree())
            {
                return engine.graft(tree, shift, &pattern.states_under(rule)).await;
            }
        }
        let draw = |(x, y), cells: &Cells| -> Pending<()> {
            let Rect { x, y, .. } = size.rect_of(Area { x, y, ..cells.area() });
            match self.driver.engine().write([x, y], cells, blend) {
                Ok(()) => self.finished(),
                Err(error) => ready(Err(error)),
            }
        };
        pattern.stream(size, rule, progress, draw).await
    }
}
