//! The part of a torus that a map holds, as `shaders/map.wgsl` describes it.

use std::ops::Range;

use super::Projection;
use crate::{Rule, Size};

/// The most counts that a map may hold. They take 64 MB.
const MOST_COUNTS: u64 = 1 << 24;

/// Mirrors `Window` in `shaders/map.wgsl`, which explains the fields.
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
        let torus = [size.width(), size.height()];
        Self { torus, level, kinds: rule.kinds() as u32, ..Self::default() }
    }

    /// A window on the whole torus, with at most about `side` texels along each side.
    pub fn whole(size: Size, rule: Rule, side: u32) -> Self {
        let texel_side = size.width().max(size.height()).div_ceil(side).next_power_of_two();
        let window = Self::empty(size, rule, texel_side.ilog2());
        Self { size: window.grid(), ..window }
    }

    /// A window on what `projection` shows, and on `margin` times as much on each side. No texel is
    /// smaller than a pixel, so none can be lost between two pixels.
    pub fn around(projection: &Projection, rule: Rule, margin: f64) -> Self {
        let (visible, size) = (projection.visible(), projection.size);
        let mut level = (projection.stride.log2().ceil().max(0.0) as u32).min(31);
        let pixels = u64::from(projection.pixels[0]) * u64::from(projection.pixels[1]);
        let counts = |level: u32| {
            let texels_per_pixel = (projection.stride / f64::from(1u32 << level)).powi(2);
            (pixels as f64 * 2.0 * texels_per_pixel) as u64 * rule.kinds() as u64
        };
        while counts(level) > MOST_COUNTS && level < 31 {
            level += 1;
        }
        let mut window = Self::empty(size, rule, level);
        let first = size.locate(visible.x, visible.y);
        for (axis, first, cells) in [(0, first.0, visible.width), (1, first.1, visible.height)] {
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

    pub(super) fn grid(&self) -> [u32; 2] {
        self.torus.map(|side| (side >> self.level).max(1))
    }

    /// The columns of the grid that it holds, on either side of the wrap.
    pub(super) fn column_ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let (grid, end) = (self.grid()[0], self.corner[0] + self.size[0]);
        let sides = [self.corner[0]..end.min(grid), 0..end.saturating_sub(grid)];
        sides.into_iter().filter(|columns| !columns.is_empty())
    }

    pub(super) fn texels(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    pub(super) fn has_same_grid(&self, other: &Self) -> bool {
        (self.torus, self.level, self.kinds) == (other.torus, other.level, other.kinds)
    }

    /// The position of its middle, if each texel is one cell of a world of this `size`.
    pub fn middle(&self, size: Size) -> [f64; 2] {
        let first = [size.rect().x, size.rect().y];
        [0, 1].map(|axis| first[axis] as f64 + f64::from(self.corner[axis] + self.size[axis] / 2))
    }

    /// About how many cells it holds.
    pub fn all_cells(&self) -> f64 {
        f64::from(self.texels()) * 4f64.powi(self.level as i32)
    }

    pub fn covers(&self, other: &Self) -> bool {
        let covers = |axis: usize| {
            let grid = self.grid()[axis];
            let start = || (other.corner[axis] + grid - self.corner[axis]) % grid;
            self.size[axis] == grid || start() + other.size[axis] <= self.size[axis]
        };
        self.has_same_grid(other) && covers(0) && covers(1)
    }

    /// The grid's texel, along one axis, that holds `cell`.
    pub(super) fn texel_of(&self, axis: usize, cell: u32) -> u32 {
        (cell >> self.level).min(self.grid()[axis] - 1)
    }

    /// The grid's texel, along one axis, that is `offset` texels into the window.
    pub(super) fn texel_at(&self, axis: usize, offset: u32) -> u32 {
        (self.corner[axis] + offset) % self.grid()[axis]
    }

    /// How far into the window the grid's `texel` is along one axis, if it is in it.
    pub(super) fn offset_of(&self, axis: usize, texel: u32) -> Option<u32> {
        let grid = self.grid()[axis];
        Some((texel + grid - self.corner[axis]) % grid).filter(|&offset| offset < self.size[axis])
    }

    /// Returns the first cell and the number of cells that `texels` cover along one axis.
    pub(super) fn cells(&self, axis: usize, texels: Range<u32>) -> (u32, u32) {
        let start = texels.start << self.level;
        let is_last = texels.end == self.grid()[axis];
        let end = if is_last { self.torus[axis] } else { texels.end << self.level };
        (start, end - start)
    }
}
