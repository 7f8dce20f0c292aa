//! A map that is counted by `shaders/density.wgsl` and coloured by `shaders/shade.wgsl`. One of
//! activity is also counted by `shaders/activity.wgsl`, and is coloured by `shaders/glow.wgsl`.

use std::{ops::Range, sync::Arc};

use super::{Colouring, MapCounts, MapSpec, PreviousAges};
use crate::{
    Result, Rule,
    engine::{
        Pending,
        gpu::{
            Band, Batch, BindGroups, BlockWidth, CellBuffers, Gpu, Layout, Pipeline, Shader,
            ShaderId, Workgroups,
        },
        profile::Phase,
    },
    error::bail,
    life::Area,
    view::{Window, packed},
};

/// Mirrors `Density` in `shaders/density.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Density {
    band: Band,
    window: Window,
    lanes_per_texel: [u32; 2],
    first_row: u32,
    rows: u32,
}

/// Mirrors `Shading` in `shaders/shade.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Shading {
    window: Window,
    old: Window,
    kinds: [u32; 4],
    ages: [u32; 4],
    dead: u32,
    shows_ages: u32,
    generations: u32,
    is_inverted: u32,
}

/// Mirrors `Activity` in `shaders/activity.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Activity {
    band: Band,
    window: Window,
    first_column: u32,
    columns: u32,
    top: u32,
    rows: u32,
}

/// Mirrors `Glow` in `shaders/glow.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Glow {
    window: Window,
    stops: [u32; 4],
    dead: u32,
    stage: u32,
    is_inverted: u32,
}

pub(super) struct DeviceMap {
    gpu: Arc<Gpu>,
    counts: wgpu::Buffer,
    /// These serve a map of activity: each texel's changing cells, the sums that give the contrast, and
    /// the shader for the latest rule and blocks.
    changing: wgpu::Buffer,
    sums: wgpu::Buffer,
    look_ahead: Option<((Rule, BlockWidth), Pipeline)>,
    /// These two are double-buffered, the latest first, because another thread may be drawing it.
    ages: [wgpu::Buffer; 2],
    colours: [wgpu::Buffer; 2],
}

/// Replaces `buffer` with a larger one if it has fewer than `words`.
fn grow(gpu: &Gpu, buffer: &mut wgpu::Buffer, words: u32) -> Result<()> {
    let bytes = u64::from(words) * 4;
    if buffer.size() < bytes {
        match gpu.try_allocating(|| gpu.storage("map", (bytes + bytes / 4).next_multiple_of(4))) {
            Some(larger) => *buffer = larger,
            None => bail!(Memory, "{} has no memory left for this view: zoom in", gpu.name()),
        }
    }
    Ok(())
}

/// The columns of blocks that hold the cells of `window`. None comes twice.
fn block_columns(layout: Layout, window: Window) -> Vec<Range<u32>> {
    let blocks = |texels| {
        let (x, width) = window.cells(0, texels);
        layout.columns_of(x..x + width)
    };
    let mut ranges: Vec<Range<u32>> = window.column_ranges().map(blocks).collect();
    if let [right, left] = &mut ranges[..] {
        left.end = left.end.min(right.start);
    }
    ranges.retain(|range| !range.is_empty());
    ranges
}

impl DeviceMap {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        // The buffers start empty, and grow when they are first used.
        let none = || gpu.storage("map", 0);
        Self {
            gpu: gpu.clone(),
            counts: none(),
            changing: none(),
            sums: none(),
            look_ahead: None,
            ages: [none(), none()],
            colours: [none(), none()],
        }
    }

    pub fn clear(&mut self, MapSpec { window, colouring, .. }: MapSpec) -> Result<()> {
        let words = window.texels() * window.kinds;
        grow(&self.gpu, &mut self.counts, words)?;
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        batch.clear(Phase::Count, &self.counts, u64::from(words) * 4);
        if colouring == Colouring::Activity {
            grow(&self.gpu, &mut self.changing, window.texels())?;
            batch.clear(Phase::Count, &self.changing, u64::from(window.texels()) * 4);
        }
        batch.submit()
    }

    /// Counts some `rows` of the window, which do not cross the wrap.
    pub fn count(
        &mut self,
        cell_buffers: &CellBuffers,
        MapSpec { window, colouring, .. }: MapSpec,
        first_row: u32,
        rows: u32,
    ) -> Pending<MapCounts> {
        let layout = cell_buffers.layout;
        let side = window.torus.map(|side| side.min(1 << window.level));
        let lanes_per_texel = [side[0].div_ceil(layout.blocks.cells() * 8), side[1].div_ceil(64)];
        let lanes = window.size[0] * rows * lanes_per_texel[0] * lanes_per_texel[1];
        let top = window.texel_at(1, first_row);
        let (y, height) = window.cells(1, top..top + rows);
        let pipeline = self.gpu.pipeline(&layout.shader(ShaderId::Density));
        let look_ahead = (colouring == Colouring::Activity).then(|| self.look_ahead(cell_buffers));
        // Cached bind groups would keep the torus's buffers alive after it has been replaced.
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        for (band, piece) in layout.pieces(Area { x: 0, y, width: 1, height }) {
            let params =
                Density { band: layout.band(band), window, lanes_per_texel, first_row, rows };
            let buffers = [&cell_buffers.buffers[band], &self.counts];
            batch.dispatch(Phase::Count, &pipeline, &params, &buffers, Workgroups::covering(lanes));
            let Some(pipeline) = &look_ahead else { continue };
            let buffers = [&cell_buffers.buffers[band], &self.changing];
            for columns in block_columns(layout, window) {
                let params = Activity {
                    band: layout.band(band),
                    window,
                    first_column: columns.start,
                    columns: columns.len() as u32,
                    top: piece.y,
                    rows: piece.height,
                };
                let runs = piece.height.div_ceil(BlockWidth::RUN_ROWS);
                let workgroups =
                    Workgroups::covering(params.columns * layout.blocks.strips() * runs);
                batch.dispatch(Phase::Count, pipeline, &params, &buffers, workgroups);
            }
        }
        let finished = batch.finished();
        Box::pin(async { finished.await.map(|()| MapCounts::default()) })
    }

    fn look_ahead(&mut self, CellBuffers { layout, rule, .. }: &CellBuffers) -> Pipeline {
        let key = (*rule, layout.blocks);
        self.look_ahead.take_if(|(old, _)| *old != key);
        let compile = || (key, self.gpu.pipeline(&layout.blocks.activity_shader(*rule)));
        self.look_ahead.get_or_insert_with(compile).1.clone()
    }

    pub fn shade(&mut self, spec: MapSpec, previous: PreviousAges) -> Result<wgpu::Buffer> {
        grow(&self.gpu, &mut self.colours[1], spec.window.texels())?;
        match spec.colouring {
            Colouring::Activity => self.glow(spec)?,
            Colouring::State | Colouring::Age => self.shade_by_density(spec, previous)?,
        }
        self.colours.swap(0, 1);
        Ok(self.colours[0].clone())
    }

    fn glow(&mut self, spec: MapSpec) -> Result<()> {
        let MapSpec { window, palette, .. } = spec;
        grow(&self.gpu, &mut self.sums, 8 * (window.size[0] + 1))?;
        let [warm, hot, hottest] = palette.fire;
        let params = Glow {
            window,
            stops: [palette.ash, warm, hot, hottest].map(|colour| packed(colour, 255)),
            dead: packed(palette.dead, 255),
            stage: 0,
            is_inverted: spec.is_inverted.into(),
        };
        let pipeline = self.gpu.pipeline(&Shader::new(ShaderId::Glow));
        let buffers = [&self.counts, &self.changing, &self.sums, &self.colours[1]];
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        for (stage, invocations) in (0..).zip([window.size[0], 1, window.texels()]) {
            let workgroups = Workgroups::covering(invocations);
            batch.dispatch(
                Phase::Count,
                &pipeline,
                &Glow { stage, ..params },
                &buffers,
                workgroups,
            );
        }
        batch.submit()
    }

    fn shade_by_density(&mut self, spec: MapSpec, previous: PreviousAges) -> Result<()> {
        let (window, palette) = (spec.window, spec.palette);
        let shows_ages = spec.colouring == Colouring::Age;
        let (old, generations) = previous.unwrap_or((Window { size: [0; 2], ..window }, 0));
        grow(&self.gpu, &mut self.ages[0], 1)?;
        grow(&self.gpu, &mut self.ages[1], if shows_ages { window.texels() } else { 1 })?;
        let [newborn, grown, oldest] = palette.ages;
        let params = Shading {
            window,
            old,
            kinds: [0, 1, 2, 3].map(|kind| packed(palette.of_kind(spec.rule, kind), 255)),
            ages: [newborn, grown, oldest, palette.dying[1]].map(|colour| packed(colour, 255)),
            dead: packed(palette.dead, 255),
            shows_ages: shows_ages.into(),
            generations,
            is_inverted: spec.is_inverted.into(),
        };
        let pipeline = self.gpu.pipeline(&Shader::new(ShaderId::Shade));
        let buffers = [&self.counts, &self.ages[0], &self.ages[1], &self.colours[1]];
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        let workgroups = Workgroups::covering(window.texels());
        batch.dispatch(Phase::Count, &pipeline, &params, &buffers, workgroups);
        batch.submit()?;
        self.ages.swap(0, 1);
        Ok(())
    }

    pub fn download(&self, window: Window) -> Pending<Vec<u32>> {
        let bytes = u64::from(window.texels() * window.kinds) * 4;
        Batch::new(&self.gpu, &mut BindGroups::default()).download(&self.counts, bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::tests::twins::assert_twins;

    #[test]
    fn a_maps_parameters_lie_as_in_wgsl() {
        assert_twins!(Shade, Window { torus, corner, size, level, kinds });
        assert_twins!(
            Shade,
            Shading { window, old, kinds, ages, dead, shows_ages, generations, is_inverted }
        );
        assert_twins!(Glow, Glow { window, stops, dead, stage, is_inverted });
        assert_twins!(Density, Density { band, window, lanes_per_texel, first_row, rows });
    }
}
