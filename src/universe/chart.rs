//! Lets the app's maps, which have a grid's coordinates, show any part of a tree at any scale.

use crate::{
    Rect, Size,
    engine::{Kinds, Patch, Pending, Sampling, Tree, ready},
    format::picture::Lattice,
    life::Area,
};

/// Lays the plane's grid over a part of the plane. The default leaves every cell where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Chart {
    /// The position under the grid's (0, 0).
    pub origin: [i64; 2],
    /// Each cell of the grid covers 2^this cells on a side.
    pub level: u32,
}

impl Chart {
    /// The chart for a view of the surroundings of `position`, with so many cells along a pixel.
    pub fn around(position: [f64; 2], cells_per_pixel: f64) -> Self {
        /// Up to this level, the grid's texels have the same edges as a tree's nodes.
        const TEXEL_LEVEL: u32 = 9;
        let level = (cells_per_pixel.log2().ceil() as u32).saturating_sub(TEXEL_LEVEL);
        // A multiple of ten keeps every tenth grid line in its place.
        let spacing = 10.0 * 2f64.powi(25 + level as i32);
        Self { origin: position.map(|at| ((at / spacing).round() * spacing) as i64), level }
    }

    /// The cells under a `rect` of the grid, which is within reach.
    pub fn cells_under(&self, rect: Rect) -> Rect {
        let (x, y) = (rect.x << self.level, rect.y << self.level);
        Rect::new(x, y, rect.width << self.level, rect.height << self.level).moved(self.origin)
    }

    /// Counts the cells of `tree` under the texels of `area`, in units of the grid's cells.
    pub(super) fn sample(
        &self,
        tree: &mut dyn Tree,
        area: Area,
        level: u32,
        kinds: Kinds,
    ) -> Pending<Vec<Patch>> {
        // Far beyond the plane's end, positions would overflow.
        let half = (Size::PLANE.reach().width / 2).checked_shr(self.level).unwrap_or(0) + 1;
        let [x, y] = self.origin.map(|at| -(at >> self.level.min(63)).saturating_add(half as i64));
        let reach = Rect::new(x, y, 2 * half, 2 * half);
        let Some(part) = Size::PLANE.rect_of(area).intersection(reach) else {
            return ready(Ok(Vec::new()));
        };
        let texels = Patch::texels_over(Size::PLANE.area_of(part), level);
        let [x, y, width, height] =
            [texels.x, texels.y, texels.width, texels.height].map(|texels| texels << level);
        let rect = self.cells_under(Size::PLANE.rect_of(Area { x, y, width, height }));
        let side = 1 << (level + self.level);
        let (lattice, unit) = (Lattice { rect, side }, 4f32.powi(self.level as i32));
        let counts = tree.sample(Sampling { lattice, kinds, slack: side, unit });
        Box::pin(async move { Ok(vec![Patch { texels, counts: counts.await? }]) })
    }
}
