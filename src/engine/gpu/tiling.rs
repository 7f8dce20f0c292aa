//! How a kernel cuts the bands into tiles: one block across, and one strip of rows down.

use super::{layout::Layout, params::TileRect};
use crate::{engine::Split, life::Area};

/// One band's tiles.
#[derive(Clone, Copy)]
pub(super) struct Strips {
    /// The band's rows, by strip.
    pub rows: Split,
    /// How many strips the bands above have.
    pub above: u32,
}

pub(super) struct Tiling {
    layout: Layout,
    pub bands: Vec<Strips>,
    pub all_strips: u32,
}

impl Tiling {
    /// Tiles of at most `tile_rows` rows.
    pub fn new(layout: Layout, tile_rows: u32) -> Self {
        let mut bands = Vec::new();
        let mut all_strips = 0;
        for band in 0..layout.bands.parts {
            let rows = Split::at_most(layout.bands.part(band).len() as u32, tile_rows);
            bands.push(Strips { rows, above: all_strips });
            all_strips += rows.parts;
        }
        Self { layout, bands, all_strips }
    }

    pub fn tiles(&self, band: usize) -> u32 {
        self.layout.columns * self.bands[band].rows.parts
    }

    pub fn all_tiles(&self) -> u64 {
        u64::from(self.layout.columns) * u64::from(self.all_strips)
    }

    /// The tiles that meet `area`, which lies in `band`.
    pub fn meeting(&self, band: usize, area: Area) -> TileRect {
        let top = area.y - self.layout.band(band).top;
        let strips = self.bands[band].rows.parts_of(top..top + area.height);
        let columns = self.layout.columns_of(area.columns());
        TileRect {
            first: (self.bands[band].above + strips.start) * self.layout.columns + columns.start,
            columns: self.layout.columns,
            across: columns.len() as u32,
            down: strips.len() as u32,
        }
    }
}
