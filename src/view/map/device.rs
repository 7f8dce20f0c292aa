//! A map that is counted by `shaders/density.wgsl` and coloured by `shaders/shade.wgsl`.

use std::sync::Arc;

use super::{MapCounts, MapSpec, PreviousAges};
use crate::{
    Result,
    engine::{
        Pending,
        gpu::{Band, Batch, BindGroups, CellBuffers, Gpu, Shader, ShaderId, Workgroups},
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
}

pub(super) struct DeviceMap {
    gpu: Arc<Gpu>,
    counts: wgpu::Buffer,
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

impl DeviceMap {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        // The buffers start empty, and grow when they are first used.
        let none = || gpu.storage("map", 0);
        Self { gpu: gpu.clone(), counts: none(), ages: [none(), none()], colours: [none(), none()] }
    }

    pub fn clear(&mut self, window: Window) -> Result<()> {
        let words = window.texels() * window.kinds;
        grow(&self.gpu, &mut self.counts, words)?;
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        batch.clear(Phase::Count, &self.counts, u64::from(words) * 4);
        batch.submit()
    }

    /// Counts some `rows` of the window, which do not cross the wrap.
    pub fn count(
        &self,
        cell_buffers: &CellBuffers,
        window: Window,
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
        // Cached bind groups would keep the torus's buffers alive after it has been replaced.
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        for (band, _) in layout.pieces(Area { x: 0, y, width: 1, height }) {
            let params =
                Density { band: layout.band(band), window, lanes_per_texel, first_row, rows };
            let buffers = [&cell_buffers.buffers[band], &self.counts];
            batch.dispatch(Phase::Count, &pipeline, &params, &buffers, Workgroups::covering(lanes));
        }
        let finished = batch.finished();
        Box::pin(async { finished.await.map(|()| MapCounts::default()) })
    }

    pub fn shade(&mut self, spec: MapSpec, previous: PreviousAges) -> Result<wgpu::Buffer> {
        let (window, palette) = (spec.window, spec.style.palette);
        let (old, generations) = previous.unwrap_or((Window { size: [0; 2], ..window }, 0));
        grow(&self.gpu, &mut self.colours[1], window.texels())?;
        grow(&self.gpu, &mut self.ages[0], 1)?;
        grow(&self.gpu, &mut self.ages[1], if spec.style.ages { window.texels() } else { 1 })?;
        let [newborn, grown, oldest] = palette.ages;
        let params = Shading {
            window,
            old,
            kinds: [1, 2, 3, 4].map(|state| packed(palette.colour(spec.rule, state), 255)),
            ages: [newborn, grown, oldest, palette.dying[1]].map(|colour| packed(colour, 255)),
            dead: packed(palette.dead, 255),
            shows_ages: spec.style.ages.into(),
            generations,
        };
        let pipeline = self.gpu.pipeline(&Shader::new(ShaderId::Shade));
        let buffers = [&self.counts, &self.ages[0], &self.ages[1], &self.colours[1]];
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        let workgroups = Workgroups::covering(window.texels());
        batch.dispatch(Phase::Count, &pipeline, &params, &buffers, workgroups);
        batch.submit()?;
        self.ages.swap(0, 1);
        self.colours.swap(0, 1);
        Ok(self.colours[0].clone())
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
        assert_twins!(Shade, Shading { window, old, kinds, ages, dead, shows_ages, generations });
        assert_twins!(Density, Density { band, window, lanes_per_texel, first_row, rows });
    }
}
