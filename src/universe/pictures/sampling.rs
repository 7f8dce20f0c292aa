//! Counts the cells that a picture shows.

use crate::{
    Rect, Result, Universe,
    engine::{Kinds, Pending, Sampling, activity::look_ahead},
    format::{
        Occupancy, Strip,
        picture::{Background, Counts, Lattice, Samples},
    },
    life::Area,
    progress::Progress,
};

/// Activity is asked for in slabs of about this many cells, since an engine may have to read them.
const SLAB_CELLS: u64 = 1 << 24;
/// The plane is mostly empty, so its slabs are measured in rows of samples.
const PLANE_SLAB_ROWS: u64 = 128;

impl Universe {
    fn background(&self) -> Background {
        Background::of(self.rule(), self.size(), self.generation())
    }

    /// Where the cells of `rect` that differ from the background may be.
    async fn shown_occupancy(&mut self, rect: Rect) -> Result<Occupancy> {
        if self.background() == Background::DEAD {
            return self.occupancy(rect).await;
        }
        Ok(Occupancy::unknown(self.size()))
    }

    /// Reads cells, with those of the background as dead.
    fn read_shown(&mut self, rect: Rect) -> Pending<crate::Cells> {
        let (reading, background) = (self.read(rect), self.background());
        Box::pin(async move {
            let mut cells = reading.await?;
            background.hide(&mut cells);
            Ok(cells)
        })
    }

    /// The smallest rectangle that holds every cell that differs from the background.
    pub(super) async fn shown_bounds(&mut self) -> Result<Option<Rect>> {
        if self.background() == Background::DEAD {
            return self.bounds_async().await;
        }
        let occupancy = Occupancy::unknown(self.size());
        occupancy.bounds(&mut |rect| self.read_shown(rect), &Progress::default()).await
    }

    /// The counts of a `lattice`, if the cells are in a tree.
    async fn sample_tree(&mut self, lattice: Lattice, kinds: Kinds) -> Result<Option<Counts>> {
        let Some(engine) = self.driver.tree() else { return Ok(None) };
        let slack = match engine.cells().await?.extent().is_huge() {
            false => 0,
            true if lattice.side.is_power_of_two() => lattice.side,
            // Otherwise some samples would get far more nodes than their neighbours.
            true => lattice.side / 4,
        };
        let counts =
            engine.sample(Sampling { lattice, kinds, slack, unit: lattice.unit() }).await?;
        Ok(Some(Counts::of(lattice, counts)))
    }

    pub(super) async fn sample_states(
        &mut self,
        lattice: Lattice,
        progress: &Progress,
    ) -> Result<Samples> {
        if lattice.side > 1
            && let Some(counts) =
                self.sample_tree(lattice, Kinds::States(self.rule().kinds())).await?
        {
            return Ok(Samples::Density(counts));
        }
        let mut samples = Samples::new(lattice, self.rule())?;
        if self.driver.tree().is_some() {
            samples.add(&Strip { top: 0, blocks: vec![(0, self.read(lattice.rect).await?)] })?;
            return Ok(samples);
        }
        let occupancy = self.shown_occupancy(lattice.rect).await?;
        let mut read = |rect| self.read_shown(rect);
        occupancy.scan(lattice.rect, &mut read, progress, |strip| samples.add(&strip)).await?;
        Ok(samples)
    }

    /// The side of the `lattice`'s samples must be a power of two.
    pub(super) async fn sample_activity(
        &mut self,
        lattice: Lattice,
        progress: &Progress,
    ) -> Result<Samples> {
        // A grid can pass over empty space only in a picture that lies within it.
        if self.size().is_plane()
            && let Err(refusal) = self.size().check_holds(lattice.rect, "picture")
        {
            self.driver.ask_for_tree().await?.ok_or(refusal)?;
        }
        if let Some(counts) = self.sample_tree(lattice, Kinds::Activity).await? {
            return Ok(Samples::Activity(counts));
        }
        let mut counts = Counts::new(lattice, 2)?;
        if !self.count_texels(lattice, &mut counts, progress).await? {
            self.count_masks(lattice.rect, &mut counts, progress).await?;
        }
        if self.background() != Background::DEAD {
            counts.invert_first();
        }
        Ok(Samples::Activity(counts))
    }

    /// Has the engine count the activity where the cells are. Returns whether it could, which needs
    /// samples that are its own texels.
    async fn count_texels(
        &mut self,
        Lattice { rect, side }: Lattice,
        counts: &mut Counts,
        progress: &Progress,
    ) -> Result<bool> {
        let (size, rule, side) = (self.size(), self.rule(), side as u32);
        let area = size.area_of(rect);
        let is_edge = |column: u32| column.is_multiple_of(side) || column == size.width();
        let are_texels = size.rect().intersection(rect) == Some(rect)
            && area.y.is_multiple_of(side)
            && is_edge(area.x)
            && is_edge(area.columns().end);
        if side == 1 || !are_texels || self.describe().is_on_ranks {
            return Ok(false);
        }
        let Some(grid) = self.driver.engine().grid() else { return Ok(false) };
        let row_of_samples = rect.width.saturating_mul(side.into());
        let most = if size.is_endless() {
            row_of_samples.saturating_mul(PLANE_SLAB_ROWS)
        } else {
            SLAB_CELLS
        };
        for slab in rect.slabs(most).map(|slab| size.area_of(slab)) {
            for patch in grid.activity(slab, side.ilog2(), rule).await? {
                let (x, y) = (patch.texels.x - area.x / side, patch.texels.y - area.y / side);
                counts.add_counts(Area { x, y, ..patch.texels }, &patch.counts);
            }
            progress.tick((slab.rows().end - area.y).into(), rect.height).await?;
        }
        Ok(true)
    }

    /// Counts the activity of `rect` on the host, which works on any engine and across the wrap.
    async fn count_masks(
        &mut self,
        rect: Rect,
        counts: &mut Counts,
        progress: &Progress,
    ) -> Result<()> {
        let (size, rule) = (self.size(), self.rule());
        for (piece, (left, top)) in size.pieces(rect)? {
            for slab in piece.slabs(SLAB_CELLS) {
                let corner = (left, top + (slab.y - piece.y));
                let masks = look_ahead(self.driver.engine(), size, rule, slab).await?;
                for (which, mask) in masks.iter().enumerate() {
                    counts.add_mask(corner, mask, which);
                }
                progress.tick((corner.1 + slab.height).into(), rect.height).await?;
            }
        }
        Ok(())
    }
}
