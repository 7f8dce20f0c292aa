//! Cuts a torus into bands of rows, each in a buffer of its own, and its rows into blocks of words.
//! `shaders/layout.wgsl` shows where each cell's bit is.

use std::ops::Range;

use super::{Band, Capabilities, Shader, ShaderId};
use crate::{Result, Size, engine::Split, error::bail, life::Area, units};

/// The width of a block. A kernel needs one or the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockWidth {
    Narrow,
    Wide,
}

impl BlockWidth {
    pub fn words(self) -> u32 {
        if self == Self::Wide { 16 } else { 4 }
    }

    /// The cells that a block borrows from each neighbour. They last for as many generations.
    pub fn ghosts(self) -> u32 {
        if self == Self::Wide { 16 } else { 8 }
    }

    /// Rows that lie interleaved in memory.
    fn group_rows(self) -> u32 {
        if self == Self::Wide { 4 } else { 1 }
    }

    /// Cells that a block owns.
    pub fn cells(self) -> u32 {
        32 * self.words() - 2 * self.ghosts()
    }

    pub fn bytes(self) -> u64 {
        4 * u64::from(self.words())
    }

    /// The invocations of `shaders/activity.wgsl` that lie side by side in a block.
    #[cfg(any(feature = "window", feature = "cli"))]
    pub fn strips(self) -> u32 {
        if self == Self::Wide { 5 } else { 1 }
    }

    /// That shader, for a `rule`.
    #[cfg(any(feature = "window", feature = "cli"))]
    pub fn activity_shader(self, rule: crate::Rule) -> Shader {
        super::Logic::new(rule, crate::engine::circuit::GateSet::Binary, false)
            .for_words(self.shader(ShaderId::Activity, rule.bit_planes()), false)
            .with("LOOK_AHEAD", teralife_core::glow::LOOK_AHEAD)
            .with("STRIPS", self.strips())
            .with("RUN_ROWS", Self::RUN_ROWS)
    }

    /// The rows that each of its invocations counts.
    #[cfg(any(feature = "window", feature = "cli"))]
    pub const RUN_ROWS: u32 = 64;

    /// A shader with the constants that `shaders/layout.wgsl` needs.
    pub fn shader(self, name: ShaderId, bit_planes: usize) -> Shader {
        Shader::new(name)
            .with("BIT_PLANES", bit_planes as u32)
            .with("WORDS", self.words())
            .with("QUADS", self.words() / 4)
            .with("GHOSTS", self.ghosts())
            .with("GHOST_BITS", self.ghosts() / self.words())
            .with("BLOCK_CELLS", self.cells())
            .with("GROUP_ROWS", self.group_rows())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: Size,
    pub bit_planes: usize,
    pub blocks: BlockWidth,
    /// Blocks in a line.
    pub columns: u32,
    /// The torus's rows, by band.
    pub bands: Split,
    /// The rows that a band copies from each neighbour. A single band needs none, as it wraps.
    pub halo: u32,
}

impl Layout {
    /// A layout with one band. No layout with these blocks takes less memory.
    pub fn single_band(size: Size, bit_planes: usize, blocks: BlockWidth) -> Self {
        let columns = size.width().div_ceil(blocks.cells());
        let bands = Split { total: size.height(), parts: 1 };
        Self { size, bit_planes, blocks, columns, bands, halo: 0 }
    }

    /// Cuts a single band into bands that suit a device, or fails if the torus is too large for it.
    pub fn for_device(self, capabilities: &Capabilities, forced_rows: Option<u32>) -> Result<Self> {
        // Memory is the likelier obstacle, so it is named first.
        let budget = if self.bytes() < 1 << 24 { u64::MAX } else { capabilities.memory_budget() };
        self.size.check_budget(self.bytes(), budget)?;
        let layout = self.in_bands(capabilities.binding_bytes, forced_rows)?;
        self.size.check_budget(layout.bytes(), budget)?;
        Ok(layout)
    }

    /// Cuts a single band into the fewest of at most `binding` bytes and `forced_rows` rows.
    pub(super) fn in_bands(self, binding: u64, forced_rows: Option<u32>) -> Result<Self> {
        let Self { size, blocks, .. } = self;
        let group_rows = u64::from(blocks.group_rows());
        let fit = binding / self.row_bytes() / group_rows * group_rows;
        let fit = fit.min(forced_rows.unwrap_or(u32::MAX).into()) as u32;
        if size.height() <= fit {
            return Ok(self);
        }
        if fit < 3 {
            let columns = binding / group_rows.max(3) / blocks.bytes() / self.bit_planes as u64;
            bail!(
                Size,
                "{} is too wide for this adapter, which allows {}: use the CPU engine",
                size.name(),
                units::grouped(columns * u64::from(blocks.cells()))
            );
        }
        // No band is then shorter than the halo that it must supply.
        let halo = (fit / 4).clamp(1, blocks.ghosts());
        Ok(Self { bands: Split::at_most(size.height(), fit - 2 * halo), halo, ..self })
    }

    fn row_bytes(&self) -> u64 {
        u64::from(self.columns) * self.blocks.bytes() * self.bit_planes as u64
    }

    /// The size of one of a band's two buffers.
    pub fn band_bytes(&self, band: usize) -> u64 {
        let rows = u64::from(self.band(band).groups) * u64::from(self.blocks.group_rows());
        rows.saturating_mul(self.row_bytes())
    }

    /// The size of all buffers of cells, if each band were as tall as the first.
    pub fn bytes(&self) -> u64 {
        self.band_bytes(0).saturating_mul(2 * u64::from(self.bands.parts))
    }

    /// The most generations for which a tile's ghosts and a band's halo last.
    pub fn longest_pass(&self) -> u32 {
        let rows = if self.halo == 0 { self.blocks.ghosts() } else { self.halo };
        rows.min(self.size.width())
    }

    /// The position of cell 0.
    fn origin(&self) -> u32 {
        let in_last_block = self.size.width() - (self.columns - 1) * self.blocks.cells();
        let ghosts = self.blocks.ghosts();
        if self.columns > 1 && in_last_block < ghosts { ghosts } else { 0 }
    }

    /// Each band that `area` meets, with the part of `area` in it.
    pub fn pieces(self, area: Area) -> impl Iterator<Item = (usize, Area)> {
        self.bands
            .parts_of(area.rows())
            .filter_map(move |band| Some((band as usize, area.within_rows(self.bands.part(band))?)))
    }

    /// Cuts the [`Self::pieces`] further, into runs of whole rows with about `cells` cells each.
    pub fn slabs(self, area: Area, cells: u64) -> impl Iterator<Item = (usize, Area)> {
        self.pieces(area)
            .flat_map(move |(band, piece)| piece.slabs(cells).map(move |slab| (band, slab)))
    }

    /// The blocks of a line that own `cells`, which is not empty.
    pub fn columns_of(&self, cells: Range<u32>) -> Range<u32> {
        let column = |x: u32| (x + self.origin()) / self.blocks.cells();
        column(cells.start)..column(cells.end - 1) + 1
    }

    /// A band as the shaders see it.
    pub fn band(&self, index: usize) -> Band {
        let rows = self.bands.part(index as u32);
        let span = rows.len() as u32 + 2 * self.halo;
        Band {
            width: self.size.width(),
            columns: self.columns,
            origin: self.origin(),
            top: rows.start,
            rows: rows.len() as u32,
            halo: self.halo,
            span,
            groups: span.div_ceil(self.blocks.group_rows()),
        }
    }

    pub fn shader(&self, name: ShaderId) -> Shader {
        self.blocks.shader(name, self.bit_planes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_fit_their_binding_and_can_supply_their_halo() {
        for (height, fit) in (1..200).flat_map(|height| (4..90).map(move |fit| (height, fit))) {
            for blocks in [BlockWidth::Narrow, BlockWidth::Wide] {
                let single_band = Layout::single_band(Size::of(100, height), 1, blocks);
                let layout = single_band.in_bands(blocks.bytes() * fit, None).unwrap();
                for band in 0..layout.bands.parts {
                    assert!(layout.band_bytes(band as usize) <= blocks.bytes() * fit);
                    assert!(layout.bands.part(band).len() as u32 >= layout.halo.max(1));
                    assert!(layout.bands.part(band).all(|row| layout.bands.part_of(row) == band));
                }
            }
        }
    }

    #[test]
    fn the_widest_torus_is_as_stated() {
        let layout = |width| {
            Layout::single_band(Size::of(width, 100), 1, BlockWidth::Narrow)
                .in_bands(128 << 20, None)
        };
        assert!(layout(313_174_624).is_ok());
        assert!(layout(313_174_625).unwrap_err().to_string().contains("313,174,624"));
    }
}
