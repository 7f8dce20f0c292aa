//! A torus that stands in for part of the plane, so that an engine for tori can step it.
//!
//! Nothing travels faster than a cell a generation. So while a rim of n cells is empty, the torus
//! and the plane agree for n generations.

use crate::{
    EngineKind, Options, Result, Rule, Size,
    engine::{
        Engine, Request,
        cpu::{GHOST_CELLS, PLANE_TILE_ROWS, Sparse, TILE_WIDTH},
        gpu::GpuEngine,
        reference::Reference,
    },
    error::bail,
    life::{Area, Blend},
    progress::give_way,
};

/// Cells that move between a raft and the tiles at a time.
const SLAB_CELLS: u64 = 1 << 25;
/// Looking at the rim waits for the device, which should not happen more often than this.
const NARROWEST_RIM: u32 = 256;

/// Where a raft lies. It covers whole tiles.
#[derive(Clone, Copy)]
pub(super) struct Berth {
    pub area: Area,
    rim: u32,
}

impl Berth {
    /// One around some `tiles`, if it is within the plane. A `roomy` one lasts longer.
    pub fn around(tiles: Area, roomy: bool, options: &Options) -> Option<Self> {
        let usual = match options.engine {
            EngineKind::Reference => GHOST_CELLS,
            _ => (tiles.width.min(tiles.height) / 64)
                .max(NARROWEST_RIM)
                .next_multiple_of(GHOST_CELLS),
        };
        let rim = options.forced.rim.unwrap_or(usual);
        let widened = |start: u32, length: u32, tile: u32| {
            let margin = (2 * rim + if roomy { length / 8 } else { 0 }).next_multiple_of(tile);
            let fits = (start + length).checked_add(margin)? <= Size::MAX_SIDE;
            Some((start.checked_sub(margin).filter(|_| fits)?, length + 2 * margin))
        };
        let (x, width) = widened(tiles.x, tiles.width, TILE_WIDTH)?;
        let (y, height) = widened(tiles.y, tiles.height, PLANE_TILE_ROWS)?;
        Some(Self { area: Area { x, y, width, height }, rim })
    }

    /// Runs of whole strips of tiles.
    fn slabs(self) -> impl Iterator<Item = Area> {
        let strip_cells = u64::from(self.area.width) * u64::from(PLANE_TILE_ROWS);
        let rows = (SLAB_CELLS / strip_cells).max(1) as u32 * PLANE_TILE_ROWS;
        let tops = self.area.rows().step_by(rows as usize);
        tops.filter_map(move |top| self.area.within_rows(top..top + rows))
    }
}

pub(super) struct Raft {
    pub berth: Berth,
    pub engine: Box<dyn Engine>,
    /// The generations for which it is sure to agree with the plane.
    pub allowance: u64,
}

impl Raft {
    /// One with a copy of the `tiles`, all of which lie within its rim.
    pub async fn launch(
        berth: Berth,
        tiles: &mut Sparse,
        rule: Rule,
        options: &Options,
    ) -> Result<Self> {
        let size = Size::of(berth.area.width, berth.area.height);
        let mut engine: Box<dyn Engine> = match &options.gpu {
            _ if options.engine == EngineKind::Reference => {
                Box::new(Reference::new(size, rule, &options.settings())?)
            }
            Some(gpu) => Box::new(GpuEngine::new(gpu.clone(), size, rule, options).await?),
            None => bail!(Adapter, "no GPU is open"),
        };
        for slab in berth.slabs() {
            let cells = tiles.read(slab)?;
            if !cells.is_empty() {
                engine.write((0, slab.y - berth.area.y), &cells, Blend::Replace)?;
                engine.finished().await?;
            }
            give_way().await;
        }
        Ok(Self { berth, engine, allowance: berth.rim.into() })
    }

    /// As much of `request` as its allowance covers.
    pub fn allowed(&self, request: Request) -> Request {
        Request { most: request.most.min(self.allowance), ..request }
    }

    /// Gives it a new allowance if its rim is empty. Returns whether it is.
    pub async fn renew(&mut self) -> Result<bool> {
        let Berth { area, rim } = self.berth;
        let whole = area.relative_to(area);
        let sides = [
            Area { height: rim, ..whole },
            Area { y: whole.height - rim, height: rim, ..whole },
            Area { width: rim, ..whole },
            Area { x: whole.width - rim, width: rim, ..whole },
        ];
        let mut is_empty = true;
        for answer in sides.map(|side| self.engine.is_empty(side)) {
            is_empty &= answer.await?;
        }
        self.allowance = if is_empty { rim.into() } else { 0 };
        Ok(is_empty)
    }

    /// Copies its cells to `tiles`.
    pub async fn unload(&mut self, tiles: &mut Sparse) -> Result<()> {
        for slab in self.berth.slabs() {
            let cells = self.engine.read(slab.relative_to(self.berth.area)).await?;
            tiles.write((slab.x, slab.y), &cells, Blend::Replace, None)?;
            give_way().await;
        }
        Ok(())
    }
}
