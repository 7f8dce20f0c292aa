//! How a torus is cut into bands and tiles. `shaders/layout.wgsl` draws the bits.

use std::ops::Range;

use crate::{Result, Size, engine::Split, error::bail, life::Area, units};

/// Ghost cells at each end of a line, and so the most generations in a pass.
pub(crate) const GHOSTS: u32 = 8;
const BLOCK_CELLS: u32 = 112;
const BLOCK_BYTES: u64 = 16;

/// The blocks of a line that own `cells`, which is not empty.
pub(crate) fn columns_of(cells: Range<u32>) -> Range<u32> {
    (cells.start + GHOSTS) / BLOCK_CELLS..(cells.end - 1 + GHOSTS) / BLOCK_CELLS + 1
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: Size,
    pub planes: usize,
    /// Blocks in a line.
    pub columns: u32,
    /// The torus's rows, by band.
    pub bands: Split,
    /// Rows that a band copies from each neighbour; 0 for a lone band, which wraps by itself.
    pub halo: u32,
}

impl Layout {
    /// The layout with the fewest bands of at most `binding` bytes, or `forced_rows` rows.
    pub fn new(size: Size, planes: usize, binding: u64, forced_rows: Option<u32>) -> Result<Self> {
        let columns = (size.width() + 2 * GHOSTS).div_ceil(BLOCK_CELLS);
        let lone = Self {
            size,
            planes,
            columns,
            bands: Split { total: size.height(), parts: 1 },
            halo: 0,
        };
        let fit = (binding / lone.row_bytes()).min(forced_rows.unwrap_or(u32::MAX).into()) as u32;
        if size.height() <= fit {
            return Ok(lone);
        }
        if fit < 3 {
            let widest = binding / 3 / BLOCK_BYTES / planes as u64 * u64::from(BLOCK_CELLS)
                - u64::from(2 * GHOSTS);
            bail!(
                Size,
                "a {size} torus is too wide for this adapter, which allows {}: use the CPU engine",
                units::grouped(widest)
            );
        }
        // No band is then shorter than the halo that it must supply.
        let halo = (fit / 4).clamp(1, GHOSTS);
        Ok(Self { bands: Split::at_most(size.height(), fit - 2 * halo), halo, ..lone })
    }

    pub fn row_bytes(&self) -> u64 {
        u64::from(self.columns) * BLOCK_BYTES * self.planes as u64
    }

    /// The size of one of a band's two buffers.
    pub fn band_bytes(&self, band: u32) -> u64 {
        (self.bands.part(band).len() as u64 + u64::from(2 * self.halo)) * self.row_bytes()
    }

    /// The size of all buffers of cells.
    pub fn bytes(&self) -> u64 {
        let rows =
            u64::from(self.size.height()) + u64::from(2 * self.halo) * u64::from(self.bands.parts);
        (2 * rows).saturating_mul(self.row_bytes())
    }

    pub fn longest_pass(&self) -> u32 {
        if self.halo == 0 { GHOSTS } else { self.halo }
    }

    /// Each band that `area` meets, with the part of `area` in it.
    pub fn pieces(self, area: Area) -> impl Iterator<Item = (usize, Area)> {
        self.bands
            .parts_of(area.rows())
            .filter_map(move |band| Some((band as usize, area.within_rows(self.bands.part(band))?)))
    }

    /// Every band as the shaders see it, in tiles of at most `tile_rows` rows.
    pub fn describe(&self, tile_rows: u32) -> Vec<Band> {
        let mut all_strips = 0;
        let bands: Vec<Band> = (0..self.bands.parts)
            .map(|band| {
                let Range { start: top, end } = self.bands.part(band);
                let (rows, strips_above) = (end - top, all_strips);
                let strips = rows.div_ceil(tile_rows);
                all_strips += strips;
                Band {
                    width: self.size.width(),
                    columns: self.columns,
                    top,
                    rows,
                    halo: self.halo,
                    strips,
                    strips_above,
                    all_strips: 0,
                }
            })
            .collect();
        bands.into_iter().map(|band| Band { all_strips, ..band }).collect()
    }
}

/// The twin of `Band` in `shaders/layout.wgsl`, where the fields are explained.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Band {
    pub width: u32,
    pub columns: u32,
    pub top: u32,
    pub rows: u32,
    pub halo: u32,
    pub strips: u32,
    pub strips_above: u32,
    pub all_strips: u32,
}

impl Band {
    pub fn tiles(&self) -> u32 {
        self.columns * self.strips
    }

    /// The strips, counted over all bands, that hold `rows` of the torus.
    pub fn strips_of(&self, rows: Range<u32>) -> Range<u32> {
        let own = Split { total: self.rows, parts: self.strips }
            .parts_of(rows.start - self.top..rows.end - self.top);
        self.strips_above + own.start..self.strips_above + own.end
    }

    /// A shader's parameters: this band, followed by `more`.
    pub fn and(&self, more: &[u32]) -> Vec<u32> {
        [bytemuck::cast_slice(std::slice::from_ref(self)), more].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_fit_their_binding_and_can_supply_their_halo() {
        for (height, fit) in (1..200).flat_map(|height| (3..50).map(move |fit| (height, fit))) {
            let layout = Layout::new(Size::of(100, height), 1, 32 * fit, None).unwrap();
            for band in 0..layout.bands.parts {
                assert!(layout.band_bytes(band) <= 32 * fit);
                assert!(layout.bands.part(band).len() as u32 >= layout.halo.max(1));
                assert!(layout.bands.part(band).all(|row| layout.bands.part_of(row) == band));
            }
        }
    }

    #[test]
    fn the_widest_torus_is_as_stated() {
        let layout = |width| Layout::new(Size::of(width, 100), 1, 128 << 20, None);
        assert!(layout(313_174_608).is_ok());
        assert!(layout(313_174_609).unwrap_err().to_string().contains("313,174,608"));
    }
}
