//! Reads cells in bounded pieces, and passes over what is known to be empty.

use super::Strip;
use crate::{Cells, Rect, Result, Size, life::Area, progress::Progress};

/// About this many cells, in whole rows, are read at a time. Such a piece is a slab.
const SLAB_CELLS: u64 = 1 << 22;
/// While the bounds are sought, at most this many slabs are being read at once.
const MOST_READS: usize = 64;

/// Gives the cells of a rectangle, in Golly's coordinates.
pub trait Read: FnMut(Rect) -> Self::Reading {
    type Reading: Future<Output = Result<Cells>>;
}

impl<R: FnMut(Rect) -> F, F: Future<Output = Result<Cells>>> Read for R {
    type Reading = F;
}

/// Where the cells that are not dead may be.
pub struct Occupancy {
    pub size: Size,
    /// They are sorted from the top down, and then from the left. Two that share a row share all
    /// their rows, and do not touch.
    pub areas: Vec<Area>,
}

impl Occupancy {
    /// Says that cells may be anywhere.
    pub fn unknown(size: Size) -> Self {
        Self { size, areas: vec![size.area()] }
    }

    /// Says that cells may be anywhere in `rect`, so that a scan skips none of it. It must not
    /// cross the wrap.
    pub(super) fn all_of(rect: Rect, size: Size) -> Result<Self> {
        let pieces = size.pieces(rect)?.into_iter();
        Ok(Self { size, areas: pieces.flat_map(|(area, _)| area.slabs(SLAB_CELLS)).collect() })
    }

    /// Whether the rows that `rect` crosses are known to be empty.
    fn is_empty_across(&self, rect: Rect) -> bool {
        let Ok(pieces) = self.size.pieces(rect) else { return false };
        pieces.into_iter().all(|(piece, _)| {
            let above = self.areas.partition_point(|area| area.rows().end <= piece.y);
            self.areas.get(above).is_none_or(|area| area.y >= piece.rows().end)
        })
    }

    /// The blocks of each strip of `rect` that may have cells.
    fn strips(&self, rect: Rect) -> Box<dyn Iterator<Item = Vec<Rect>> + Send + '_> {
        if self.size.is_endless() {
            let within = move |area: &Area| self.size.rect_of(*area).intersection(rect);
            let strips = self.areas.chunk_by(|left, right| left.y == right.y);
            let strips =
                strips.map(move |areas| -> Vec<_> { areas.iter().filter_map(within).collect() });
            return Box::new(strips.filter(|blocks| !blocks.is_empty()));
        }
        let slabs = rect.slabs(SLAB_CELLS);
        Box::new(slabs.filter(|&slab| !self.is_empty_across(slab)).map(|slab| vec![slab]))
    }

    /// Hands `rect` to `visit` in strips. The next strip is being read while one is visited.
    pub async fn scan(
        &self,
        rect: Rect,
        read: &mut impl Read,
        progress: &Progress,
        mut visit: impl FnMut(Strip) -> Result<()>,
    ) -> Result<()> {
        let mut reads = self.strips(rect).map(|blocks| -> Vec<_> {
            blocks.into_iter().map(|block| (block, read(block))).collect()
        });
        let mut next = reads.next();
        while let Some(readings) = next {
            next = reads.next();
            let mut strip = Strip { top: 0, blocks: Vec::new() };
            for (block, reading) in readings {
                strip.top = block.y.abs_diff(rect.y) as u32;
                strip.blocks.push((block.x.abs_diff(rect.x) as u32, reading.await?));
            }
            let done = strip.rows().end;
            visit(strip)?;
            progress.tick(done.into(), rect.height).await?;
        }
        Ok(())
    }

    /// The smallest area that holds `found` and the cells of `slabs`, which are all read at once.
    async fn widen(
        &self,
        mut found: Option<Area>,
        slabs: &[Area],
        read: &mut impl Read,
    ) -> Result<Option<Area>> {
        let parts = slabs.iter().flat_map(|&slab| parts_outside(slab, found));
        let readings: Vec<_> = parts.map(|part| (part, read(self.size.rect_of(part)))).collect();
        for (part, reading) in readings {
            if let Some(used) = reading.await?.bounds() {
                let used = Area { x: part.x + used.x, y: part.y + used.y, ..used };
                found = Some(found.map_or(used, |found| found.union(used)));
            }
        }
        Ok(found)
    }

    /// The smallest rectangle that holds every cell that is not dead. It reads from the top and the
    /// bottom inwards, and so soon needs only the sides of what is left.
    pub async fn bounds(&self, read: &mut impl Read, progress: &Progress) -> Result<Option<Rect>> {
        let slabs: Vec<Area> = self.areas.iter().flat_map(|area| area.slabs(SLAB_CELLS)).collect();
        let mut rest = &slabs[..];
        let mut found = None;
        let mut count = 1;
        while !rest.is_empty() {
            let (upper, others) = rest.split_at(count.min(rest.len()));
            let (between, lower) = others.split_at(others.len().saturating_sub(count));
            found = self.widen(found, &[upper, lower].concat(), read).await?;
            rest = between;
            count = (2 * count).min(MOST_READS / 2);
            progress.tick((slabs.len() - rest.len()) as u64, slabs.len() as u64).await?;
        }
        Ok(found.map(|area| self.size.rect_of(area)))
    }
}

/// The parts of `slab` in which a cell would widen the bounds that have been `found`.
fn parts_outside(slab: Area, found: Option<Area>) -> Vec<Area> {
    let Some(found) = found.filter(|found| slab.within_rows(found.rows()) == Some(slab)) else {
        return vec![slab];
    };
    let right = found.columns().end;
    let sides = [
        Area { x: 0, width: found.x, ..slab },
        Area { x: right, width: slab.columns().end.saturating_sub(right), ..slab },
    ];
    sides.into_iter().filter_map(|side| slab.intersection(side)).collect()
}
