//! How a torus is cut into bands and blocks. `shaders/layout.wgsl` draws the bits.

use std::ops::Range;

use super::{Band, Capabilities, Name, Shader};
use crate::{Result, Size, engine::Split, error::bail, life::Area, memory, units};

/// Ghost cells at each end of a line, and so the most generations in a pass.
pub(crate) const GHOSTS: u32 = 8;
const BLOCK_CELLS: u32 = 112;
const BLOCK_BYTES: u64 = 16;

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
    /// In one band. No layout takes less memory.
    pub fn lone(size: Size, planes: usize) -> Self {
        let columns = (size.width() + 2 * GHOSTS).div_ceil(BLOCK_CELLS);
        Self { size, planes, columns, bands: Split { total: size.height(), parts: 1 }, halo: 0 }
    }

    /// The layout for a device, or an error if the torus is beyond it.
    pub fn fitting(
        size: Size,
        planes: usize,
        capabilities: &Capabilities,
        forced_rows: Option<u32>,
    ) -> Result<Self> {
        // Memory is the likelier obstacle, so it is named first.
        let lone = Self::lone(size, planes);
        let budget = if lone.bytes() < 1 << 24 { u64::MAX } else { capabilities.memory_budget() };
        memory::check(size, lone.bytes(), budget)?;
        let layout = lone.in_bands(capabilities.binding_bytes, forced_rows)?;
        memory::check(size, layout.bytes(), budget)?;
        Ok(layout)
    }

    /// In the fewest bands of at most `binding` bytes, or `forced_rows` rows.
    fn in_bands(self, binding: u64, forced_rows: Option<u32>) -> Result<Self> {
        let Self { size, planes, .. } = self;
        let fit = (binding / self.row_bytes()).min(forced_rows.unwrap_or(u32::MAX).into()) as u32;
        if size.height() <= fit {
            return Ok(self);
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
        Ok(Self { bands: Split::at_most(size.height(), fit - 2 * halo), halo, ..self })
    }

    pub fn row_bytes(&self) -> u64 {
        u64::from(self.columns) * BLOCK_BYTES * self.planes as u64
    }

    /// The size of one of a band's two buffers.
    pub fn band_bytes(&self, band: usize) -> u64 {
        u64::from(self.band(band).span) * self.row_bytes()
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

    /// The same, cut further into whole rows of about `cells` cells.
    pub fn slabs(self, area: Area, cells: u64) -> impl Iterator<Item = (usize, Area)> {
        self.pieces(area)
            .flat_map(move |(band, piece)| piece.slabs(cells).map(move |slab| (band, slab)))
    }

    pub fn block_cells(&self) -> u32 {
        BLOCK_CELLS
    }

    /// The blocks of a line that own `cells`, which is not empty.
    pub fn columns_of(&self, cells: Range<u32>) -> Range<u32> {
        (cells.start + GHOSTS) / BLOCK_CELLS..(cells.end - 1 + GHOSTS) / BLOCK_CELLS + 1
    }

    /// A band as the shaders see it.
    pub fn band(&self, index: usize) -> Band {
        let rows = self.bands.part(index as u32);
        let span = rows.len() as u32 + 2 * self.halo;
        Band {
            width: self.size.width(),
            columns: self.columns,
            origin: GHOSTS,
            top: rows.start,
            rows: rows.len() as u32,
            halo: self.halo,
            span,
            groups: span,
        }
    }

    /// A shader with the constants that `shaders/layout.wgsl` needs.
    pub fn shader(&self, name: Name) -> Shader {
        Shader::new(name)
            .with("PLANES", self.planes as u32)
            .with("GHOSTS", GHOSTS)
            .with("BLOCK_CELLS", BLOCK_CELLS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_fit_their_binding_and_can_supply_their_halo() {
        for (height, fit) in (1..200).flat_map(|height| (3..50).map(move |fit| (height, fit))) {
            let layout = Layout::lone(Size::of(100, height), 1).in_bands(32 * fit, None).unwrap();
            for band in 0..layout.bands.parts {
                assert!(layout.band_bytes(band as usize) <= 32 * fit);
                assert!(layout.bands.part(band).len() as u32 >= layout.halo.max(1));
                assert!(layout.bands.part(band).all(|row| layout.bands.part_of(row) == band));
            }
        }
    }

    #[test]
    fn the_widest_torus_is_as_stated() {
        let layout = |width| Layout::lone(Size::of(width, 100), 1).in_bands(128 << 20, None);
        assert!(layout(313_174_608).is_ok());
        assert!(layout(313_174_609).unwrap_err().to_string().contains("313,174,608"));
    }
}
