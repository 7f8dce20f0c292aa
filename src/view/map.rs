//! Density maps, as `shaders/map.wgsl` describes them. One is made in slices, like a pass, so
//! that even a map of billions of cells never holds up a frame.

use std::sync::Arc;

use super::{Projection, packed};
use crate::{
    Result, Rule, Size,
    engine::{
        Pending, Revision,
        gpu::{Band, Batch, BindGroups, Gpu, Name, Picture, Shader, Workgroups},
        profile::Phase,
    },
    life::Area,
    palette::Palette,
};

/// Counts in a map: 64 MB.
const MOST_COUNTS: u64 = 1 << 24;

/// The twin of `Window` in `shaders/map.wgsl`, where the fields are explained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Window {
    pub torus: [u32; 2],
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub level: u32,
    pub kinds: u32,
}

impl Window {
    fn empty(size: Size, rule: Rule, level: u32) -> Self {
        Self {
            torus: [size.width(), size.height()],
            level,
            kinds: rule.kinds() as u32,
            ..Self::default()
        }
    }

    /// The whole torus, in at most about `side` texels a side.
    pub fn whole(size: Size, rule: Rule, side: u32) -> Self {
        let window = Self::empty(
            size,
            rule,
            size.width().max(size.height()).div_ceil(side).next_power_of_two().ilog2(),
        );
        Self { size: window.grid(), ..window }
    }

    /// What `projection` shows, and `margin` times as much on each side. No texel is smaller
    /// than a pixel, so none can fall between two.
    pub fn around(projection: &Projection, rule: Rule, margin: f64) -> Self {
        let (visible, size) = (projection.visible(), projection.size);
        let mut level = (projection.stride.log2().ceil().max(0.0) as u32).min(31);
        let pixels = u64::from(projection.pixels[0]) * u64::from(projection.pixels[1]);
        while (pixels as f64 * 2.0 * (projection.stride / f64::from(1u32 << level)).powi(2)) as u64
            * rule.kinds() as u64
            > MOST_COUNTS
            && level < 31
        {
            level += 1;
        }
        let mut window = Self::empty(size, rule, level);
        let first = size.locate(visible.x, visible.y);
        for (axis, (first, cells)) in
            [(first.0, visible.width), (first.1, visible.height)].into_iter().enumerate()
        {
            let (grid, texels) = (u64::from(window.grid()[axis]), (cells >> level) + 3);
            let extra = (texels as f64 * margin) as u64;
            window.size[axis] = (texels + 2 * extra).min(grid) as u32;
            if texels + 2 * extra < grid {
                window.corner[axis] =
                    ((u64::from(first >> level).min(grid - 1) + grid - extra) % grid) as u32;
            }
        }
        window
    }

    fn grid(&self) -> [u32; 2] {
        self.torus.map(|side| (side >> self.level).max(1))
    }

    fn texels(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.torus, self.level, self.kinds) == (other.torus, other.level, other.kinds)
    }

    pub fn covers(&self, other: &Self) -> bool {
        let covers = |axis: usize| {
            let grid = self.grid()[axis];
            self.size[axis] == grid
                || (other.corner[axis] + grid - self.corner[axis]) % grid + other.size[axis]
                    <= self.size[axis]
        };
        self.is_like(other) && covers(0) && covers(1)
    }

    /// The cells of some of the grid's texels, along one axis.
    fn cells(&self, axis: usize, texels: std::ops::Range<u32>) -> (u32, u32) {
        let end = if texels.end == self.grid()[axis] {
            self.torus[axis]
        } else {
            texels.end << self.level
        };
        (texels.start << self.level, end - (texels.start << self.level))
    }
}

/// The twin of `Density` in `shaders/density.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Density {
    band: Band,
    window: Window,
    shares: [u32; 2],
    first_row: u32,
    rows: u32,
}

/// The twin of `Shading` in `shaders/shade.wgsl`.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    pub palette: Palette,
    pub ages: bool,
}

/// A finished map, ready to draw.
#[derive(Clone)]
pub(crate) struct Shaded {
    pub window: Window,
    pub style: Style,
    /// Those of the torus that it shows.
    pub revision: Revision,
    pub generation: u64,
    pub(super) colours: wgpu::Buffer,
}

pub(crate) struct Map {
    gpu: Arc<Gpu>,
    counts: wgpu::Buffer,
    /// The latest ages, then room for the next.
    ages: [wgpu::Buffer; 2],
    /// The window being counted, and its next row.
    counting: (Window, u32),
    pub shaded: Option<Shaded>,
}

impl Map {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            counts: gpu.storage("map", 4),
            ages: [gpu.storage("map", 4), gpu.storage("map", 4)],
            counting: Default::default(),
            shaded: None,
        }
    }

    /// `buffer` if it holds `words`, or else a new one with some to spare.
    fn room(&self, buffer: Option<&wgpu::Buffer>, words: u32) -> wgpu::Buffer {
        let bytes = u64::from(words) * 4;
        buffer
            .filter(|buffer| buffer.size() >= bytes)
            .cloned()
            .unwrap_or_else(|| self.gpu.storage("map", (bytes + bytes / 4).next_multiple_of(4)))
    }

    pub fn start(&mut self, window: Window) -> Result<()> {
        let words = window.texels() * window.kinds;
        self.counts = self.room(Some(&self.counts), words);
        self.counting = (window, 0);
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        batch.clear(Phase::Count, &self.counts, u64::from(words) * 4);
        batch.submit()
    }

    /// Counts about `work` more cells, and returns how many; `None` once all are counted.
    pub fn count(&mut self, picture: &Picture, work: u64) -> Result<Option<u64>> {
        let (window, first) = self.counting;
        let side = window.torus.map(|side| side.min(1 << window.level));
        let layout = picture.layout;
        // A texel narrower than a block still reads a whole one.
        let row_work = u64::from(window.size[0])
            * u64::from(side[0] + layout.blocks.cells())
            * u64::from(side[1] + 2);
        let top = (window.corner[1] + first) % window.grid()[1];
        let rows = (work / row_work)
            .max(1)
            .min((window.size[1] - first).min(window.grid()[1] - top).into())
            as u32;
        if rows == 0 {
            return Ok(None);
        }
        let shares = [side[0].div_ceil(layout.blocks.cells() * 8), side[1].div_ceil(64)];
        let (y, height) = window.cells(1, top..top + rows);
        let pipeline = self.gpu.pipeline(&layout.shader(Name::Density));
        // Kept bind groups would keep the torus's buffers alive after it has been replaced.
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        for (band, _) in layout.pieces(Area { x: 0, y, width: 1, height }) {
            let job = Density { band: layout.band(band), window, shares, first_row: first, rows };
            let workgroups = Workgroups::covering(window.size[0] * shares[0] * rows * shares[1]);
            let buffers = [&picture.buffers[band], &self.counts];
            batch.dispatch(Phase::Count, &pipeline, &job, &buffers, workgroups);
        }
        self.counting.1 += rows;
        batch.submit().map(|()| Some(row_work * u64::from(rows)))
    }

    /// Colours what has been counted.
    pub fn shade(
        &mut self,
        style: Style,
        rule: Rule,
        revision: Revision,
        generation: u64,
    ) -> Result<()> {
        let (window, palette) = (self.counting.0, style.palette);
        let earlier = self.shaded.as_ref().filter(|old| {
            old.style.ages && old.window.is_like(&window) && old.generation <= generation
        });
        let (old, generations) = earlier.map_or((Window { size: [0; 2], ..window }, 0), |old| {
            (old.window, generation - old.generation)
        });
        let colours = self.room(self.shaded.as_ref().map(|old| &old.colours), window.texels());
        self.ages[1] = self.room(Some(&self.ages[1]), if style.ages { window.texels() } else { 1 });
        let [newborn, grown, oldest] = palette.ages;
        let job = Shading {
            window,
            old,
            kinds: [1, 2, 3, 4].map(|state| packed(palette.colour(rule, state), 255)),
            ages: [newborn, grown, oldest, palette.dying[1]].map(|colour| packed(colour, 255)),
            dead: packed(palette.dead, 255),
            shows_ages: style.ages.into(),
            generations: generations.min(0xFFFF) as u32,
        };
        let pipeline = self.gpu.pipeline(&Shader::new(Name::Shade));
        let buffers = [&self.counts, &self.ages[0], &self.ages[1], &colours];
        let mut bind_groups = BindGroups::default();
        let mut batch = Batch::new(&self.gpu, &mut bind_groups);
        batch.dispatch(
            Phase::Count,
            &pipeline,
            &job,
            &buffers,
            Workgroups::covering(window.texels()),
        );
        batch.submit()?;
        self.ages.swap(0, 1);
        self.shaded = Some(Shaded { window, style, revision, generation, colours });
        Ok(())
    }

    /// The texels that hold cells, in a counted map of the whole torus.
    pub fn occupied(&self) -> Pending<Option<Area>> {
        let window = self.counting.0;
        let bytes = u64::from(window.texels() * window.kinds) * 4;
        let counts =
            Batch::new(&self.gpu, &mut BindGroups::default()).download(&self.counts, bytes);
        Box::pin(async move {
            let counts = counts.await?;
            let texels = (0..window.texels())
                .zip(counts.chunks(window.kinds as usize))
                .filter(|(_, counts)| counts.iter().any(|&count| count > 0));
            let area = |index: u32| {
                let (column, row) = (index % window.size[0], index / window.size[0]);
                let ((x, width), (y, height)) =
                    (window.cells(0, column..column + 1), window.cells(1, row..row + 1));
                Area { x, y, width, height }
            };
            Ok(texels.map(|(index, _)| area(index)).reduce(Area::union))
        })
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
        assert_twins!(Density, Density { band, window, shares, first_row, rows });
    }
}
