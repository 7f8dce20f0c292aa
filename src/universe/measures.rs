//! Measurements that need no copy of the cells: how two universes differ, and how dense each part of one is.

use std::any::Any;

use super::Universe;
use crate::{
    Rect, Result,
    engine::{Engine, Pending, Resolution, cpu::CpuEngine, gpu::GpuEngine, ready, seams::Seamed},
    error::bail,
    memory,
    progress::yield_now,
};

/// The cells that are looked at in one go.
const SLAB_CELLS: u64 = 1 << 25;

fn bare(engine: &mut dyn Engine) -> &mut dyn Any {
    if (engine as &dyn Any).is::<Seamed>() {
        let seamed = (engine as &mut dyn Any).downcast_mut::<Seamed>();
        return seamed.map_or(Box::leak(Box::new(())), |seamed| seamed.inner_mut());
    }
    engine
}

/// The distance, if both engines keep their cells alike.
fn distance_in_place(one: &mut dyn Engine, other: &mut dyn Engine) -> Option<Pending<u64>> {
    let (one, other) = (bare(one), bare(other));
    if let Some((one, other)) = one.downcast_ref::<CpuEngine>().zip(other.downcast_ref()) {
        return one.distance(other).map(|distance| ready(Ok(distance)));
    }
    one.downcast_mut::<GpuEngine>()?.distance(other.downcast_ref()?)
}

impl Universe {
    /// The number of cells whose states differ from those of an `other` universe of the same size.
    pub async fn distance_async(&mut self, other: &mut Self) -> Result<u64> {
        if self.size().reach() != other.size().reach() {
            bail!(
                Argument,
                "only universes of one size have a distance, not {} and {}",
                self.size().name(),
                other.size().name()
            );
        } else if let Some(distance) =
            distance_in_place(self.driver.engine(), other.driver.engine())
        {
            return distance.await;
        }
        let reach = self.size().reach();
        let (ours, theirs) =
            (self.occupied_async(reach).await?, other.occupied_async(reach).await?);
        let mut distance = 0;
        // A cell is counted among our parts unless it is dead here, and otherwise among theirs.
        for (parts, is_dead_here) in [(ours, 0), (theirs, u32::MAX)] {
            for slab in parts.into_iter().flat_map(|part: Rect| part.slabs(SLAB_CELLS)) {
                let (here, there) = (self.read(slab), other.read(slab));
                let (here, there) = (here.await?, there.await?);
                for (y, at) in
                    (0..here.height()).flat_map(|y| (0..here.stride()).map(move |at| (y, at)))
                {
                    let differing =
                        here.differing(&there, y, at) & (here.occupied(y, at) ^ is_dead_here);
                    distance += u64::from(differing.count_ones());
                }
                yield_now().await;
            }
        }
        Ok(distance)
    }

    /// The share of cells that are not dead in each square of `block` cells on a side, row by row from the top left.
    /// The last squares of a side may be cut short. It fails on the plane and on a tube.
    pub async fn density_async(&mut self, block: u32) -> Result<Vec<f64>> {
        let (size, kinds) = (self.size(), self.rule().kinds());
        if size.is_endless() {
            bail!(Argument, "{} has no end, and so no density", size.name());
        } else if block == 0 {
            bail!(Argument, "a block has at least one cell on a side");
        }
        let [across, down] =
            [size.width(), size.height()].map(|side| u64::from(side.div_ceil(block)));
        size.check_memory((across * down).saturating_mul(8))?;
        let mut densities: Vec<f64> = memory::zeroed(across * down)?;
        // An engine counts texels, whose side is a power of two.
        let level = block.trailing_zeros().min(10);
        let rows =
            ((SLAB_CELLS / u64::from(size.width())).max(1) as u32).next_multiple_of(1 << level);
        for top in (0..size.height()).step_by(rows as usize) {
            let (Some(grid), Some(slab)) =
                (self.driver.engine().grid(), size.area().within_rows(top..top + rows))
            else {
                break;
            };
            for patch in grid.density(slab, Resolution { level, kinds }).await? {
                for (y, row) in patch
                    .texels
                    .rows()
                    .zip(patch.counts.chunks(kinds * patch.texels.width as usize))
                {
                    let blocks =
                        &mut densities[(u64::from(y / (block >> level)) * across) as usize..];
                    for (x, counts) in patch.texels.columns().zip(row.chunks(kinds)) {
                        blocks[(x / (block >> level)) as usize] +=
                            f64::from(counts.iter().sum::<u32>());
                    }
                }
            }
            yield_now().await;
        }
        let side = |index: u64, whole: u32| {
            (u64::from(whole) - index * u64::from(block)).min(block.into()) as f64
        };
        for (index, density) in (0..).zip(&mut densities) {
            *density /= side(index % across, size.width()) * side(index / across, size.height());
        }
        Ok(densities)
    }
}
