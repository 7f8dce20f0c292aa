//! Sizes and rectangles.
//!
//! Users and the `Engine` trait have Golly's coordinates, in which (0, 0) is the middle of the world:
//! see [`Rect`]. Inside a grid, cells are counted from the top-left one: see `Area`.

use std::{fmt, ops::Range};

use super::Surface;
use crate::{
    Result,
    error::bail,
    memory,
    units::{self, grouped},
};

/// The width and height of a world in cells, and how its edges are joined; or [the plane](Self::PLANE).
///
/// A torus parses from `"640x480"`, or `"512"` for a square. Every other surface parses from Golly's
/// spelling, such as `"K100*,80"` for a Klein bottle. A tube, such as `"T0,68"`, is a strip of the
/// plane, and has the plane's width, height and [rectangle](Self::rect).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
    surface: Surface,
}

impl Size {
    /// The plane, which never wraps, and takes memory only where there are cells.
    ///
    /// With HashLife, which is chosen when it is needed, its coordinates reach ±2⁶². With any other
    /// engine they go from -1,000,000,000 to 999,999,999, which is what [`Self::rect`] gives. Stepping
    /// fails at the limit, and loses nothing. Under a rule with B0, its cells are those that
    /// differ from empty space, as in Golly.
    pub const PLANE: Self =
        Self { width: Self::MAX_SIDE, height: Self::MAX_SIDE, surface: Surface::Plane };

    /// A size. Each side is from 1 to 2,000,000,000 cells.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::from_sides(width.into(), height.into())
    }

    /// A bounded plane: a size with nothing but dead cells beyond its edges.
    pub fn bounded(width: u32, height: u32) -> Result<Self> {
        Self::new(width, height)?.on(Surface::Bounded)
    }

    /// Whether this is [`Self::PLANE`].
    #[inline]
    pub fn is_plane(&self) -> bool {
        self.surface == Surface::Plane
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Width times height.
    pub fn cells(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The whole torus. Its top-left cell is (-⌊width/2⌋, -⌊height/2⌋), as in Golly.
    pub fn rect(&self) -> Rect {
        let (width, height) = (self.width.into(), self.height.into());
        Rect::new(-i64::from(self.width / 2), -i64::from(self.height / 2), width, height)
    }
}

#[doc(hidden)]
impl Size {
    pub const MAX_SIDE: u32 = 2_000_000_000;

    /// All the cells that a tree can have.
    pub const TREE_REACH: Rect = Rect::new(-1 << 62, 1 - (1 << 62), 1 << 63, 1 << 63);

    /// The size of a torus when nothing else says.
    pub const DEFAULT: Self = Self::of(4096, 4096);

    pub fn from_sides(width: u64, height: u64) -> Result<Self> {
        let sides = 1..=u64::from(Self::MAX_SIDE);
        if !sides.contains(&width) || !sides.contains(&height) {
            let most = grouped(Self::MAX_SIDE);
            bail!(Size, "a torus cannot be {width}x{height}: each side is from 1 to {most} cells");
        }
        Ok(Self::of(width as u32, height as u32))
    }

    /// A size known to be valid.
    pub const fn of(width: u32, height: u32) -> Self {
        assert!(width >= 1 && height >= 1 && width <= Self::MAX_SIDE && height <= Self::MAX_SIDE);
        Self { width, height, surface: Surface::Torus }
    }

    #[inline]
    pub fn surface(&self) -> Surface {
        self.surface
    }

    /// The same sides on another `surface`, which is endless only if this one is.
    pub fn on(self, surface: Surface) -> Result<Self> {
        if surface == Surface::Sphere && self.width != self.height {
            bail!(Size, "a sphere is square, so it cannot be {}x{}", self.width, self.height);
        }
        let side = |axis: u8| [self.width, self.height][usize::from(axis)];
        let surface = match surface {
            Surface::Shifted { axis, by } if by % side(axis) == 0 => Surface::Torus,
            Surface::Shifted { axis, by } => Surface::Shifted { axis, by: by % side(axis) },
            // Golly can shift only an even side.
            Surface::Klein { axis, .. } if side(axis) % 2 == 1 => {
                Surface::Klein { axis, is_shifted: false }
            }
            _ => surface,
        };
        Ok(Self { surface, ..self })
    }

    /// Whether it is the plane or a tube. Only where they have cells do those take memory.
    #[inline]
    pub fn is_endless(&self) -> bool {
        matches!(self.surface, Surface::Plane | Surface::Tube { .. })
    }

    /// Whether it is a plain torus. Only there can a rectangle of cells go on across an edge.
    #[inline]
    pub fn is_torus(&self) -> bool {
        self.surface == Surface::Torus
    }

    /// All the cells that a grid can have: [`Self::rect`], or a tube's strip of that.
    pub fn grid_reach(&self) -> Rect {
        match self.surface {
            Surface::Tube { axis: 0, side, .. } => Self::of(side, self.height).rect(),
            Surface::Tube { side, .. } => Self::of(self.width, side).rect(),
            _ => self.rect(),
        }
    }

    /// Such as "a 64x64 torus", or "the plane".
    pub fn name(&self) -> String {
        match self.surface {
            Surface::Plane => "the plane".to_owned(),
            Surface::Tube { .. } | Surface::Shifted { .. } => {
                format!("the {} {self}", self.surface.noun())
            }
            _ => format!("a {}x{} {}", self.width, self.height, self.surface.noun()),
        }
    }

    pub fn area(&self) -> Area {
        Area { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// The cell that is found at a position, or `None` if that position is always dead. Both are
    /// counted from the top-left cell, and the position may lie beyond any edge.
    #[inline]
    pub fn cell_at(&self, x: i64, y: i64) -> Option<(u32, u32)> {
        let sides = [self.width.into(), self.height.into()];
        let is_inside = (0..sides[0]).contains(&x) && (0..sides[1]).contains(&y);
        let [x, y] = if is_inside { [x, y] } else { self.surface.cell_beyond([x, y], sides)? };
        Some((x as u32, y as u32))
    }

    /// The column and row of a position in Golly's coordinates. The app draws copies of the world
    /// side by side, so a position beyond an edge is taken to lie on such a copy.
    #[inline]
    pub fn locate(&self, x: i64, y: i64) -> (u32, u32) {
        let on_copy = |at: i64, side: u32| (at.rem_euclid(side.into()) as u32 + side / 2) % side;
        (on_copy(x, self.width), on_copy(y, self.height))
    }

    /// A `rect` that lies within the edges, counted from the top-left cell.
    pub fn area_of(&self, rect: Rect) -> Area {
        let (x, y) = self.locate(rect.x, rect.y);
        Area { x, y, width: rect.width as u32, height: rect.height as u32 }
    }

    /// The same cell on the torus's own copy, in Golly's coordinates. No other surface has copies.
    pub fn wrap(&self, [x, y]: [i64; 2]) -> [i64; 2] {
        if !self.is_torus() {
            return [x, y];
        }
        let (column, row) = self.locate(x, y);
        [self.rect().x + i64::from(column), self.rect().y + i64::from(row)]
    }

    /// An area of this torus in Golly's coordinates.
    pub fn rect_of(&self, area: Area) -> Rect {
        let whole = self.rect();
        let (x, y) = (whole.x + i64::from(area.x), whole.y + i64::from(area.y));
        Rect::new(x, y, area.width.into(), area.height.into())
    }

    /// All the cells that the world can have. On the plane, only a tree holds those beyond [`Self::rect`].
    pub fn reach(&self) -> Rect {
        if self.is_plane() { Self::TREE_REACH } else { self.grid_reach() }
    }

    /// Like [`Self::check_holds`], but on the plane `rect` may lie anywhere within [`Self::reach`].
    pub fn check_reaches(&self, rect: Rect, what: &str) -> Result<()> {
        if !self.is_plane() {
            return self.check_holds(rect, what);
        } else if !rect.is_empty() && !self.reach().contains(rect) {
            bail!(Size, "the {what} goes beyond the plane, which ends 2^62 cells from (0, 0)");
        }
        Ok(())
    }

    /// Fails unless `rect` could lie on this torus without meeting itself, or lies within the edges of any
    /// other surface's grid.
    pub fn check_holds(&self, rect: Rect, what: &str) -> Result<()> {
        let is_outside = !self.is_torus() && !rect.is_empty() && !self.grid_reach().contains(rect);
        if self.is_plane() && is_outside {
            let most = grouped(Self::MAX_SIDE / 2);
            bail!(
                Size,
                "the {what} goes beyond the plane's grid, which ends {most} cells from (0, 0)"
            );
        }
        let whole = self.grid_reach();
        if rect.width > whole.width || rect.height > whole.height {
            let needed = format!("a width of {} and a height of {}", rect.width, rect.height);
            bail!(Size, "the {what} does not fit on {}: it needs {needed}", self.name());
        } else if is_outside {
            let span = |rect: Rect| {
                format!(
                    "({}, {}) to ({}, {})",
                    rect.x,
                    rect.y,
                    rect.end()[0] - 1,
                    rect.end()[1] - 1
                )
            };
            let (own, name, edges) = (span(rect), self.name(), span(whole));
            bail!(Size, "the {what} lies from {own}, but {name} has only the cells from {edges}");
        }
        Ok(())
    }

    pub fn check_budget(&self, needed: u64, budget: u64) -> Result<()> {
        if needed > budget {
            let side = (self.cells() as f64 * budget as f64 / needed as f64).sqrt() as u64;
            let (needed, budget) = (units::bytes(needed), units::bytes(budget));
            let side = units::grouped(side - side % 10u64.pow(side.max(10).ilog10() - 1));
            let needs = format!("needs {needed} of memory and {budget} is available");
            bail!(Memory, "{} {needs}: try at most {side} on a side", self.name());
        }
        Ok(())
    }

    /// Fails if a torus of this size, which takes the `needed` bytes, does not fit the host.
    pub fn check_memory(&self, needed: u64) -> Result<()> {
        memory::shortfall(needed).map_or(Ok(()), |budget| self.check_budget(needed, budget))
    }

    /// The one to four pieces into which the wrap cuts `rect`, each with its offset in `rect`.
    /// On any surface but a torus, just the part that lies on it.
    pub fn pieces(&self, rect: Rect) -> Result<Vec<(Area, (u32, u32))>> {
        if !self.is_torus() && rect.width.max(rect.height) <= Self::MAX_SIDE.into() {
            let Some(part) = self.rect().intersection(rect) else { return Ok(Vec::new()) };
            let offset = (part.x.abs_diff(rect.x) as u32, part.y.abs_diff(rect.y) as u32);
            return Ok(vec![(self.area_of(part), offset)]);
        }
        self.check_holds(rect, "region")?;
        let cut = |start: u32, length: u32, side: u32| {
            let first = length.min(side - start);
            [(start, first, 0), (0, length - first, first)].into_iter().filter(|part| part.1 > 0)
        };
        let (left, top) = self.locate(rect.x, rect.y);
        let mut pieces = Vec::new();
        for (y, height, down) in cut(top, rect.height as u32, self.height) {
            for (x, width, across) in cut(left, rect.width as u32, self.width) {
                pieces.push((Area { x, y, width, height }, (across, down)));
            }
        }
        Ok(pieces)
    }
}

/// A torus of 4096 × 4096 cells, which is what a soup gets when nothing else says.
impl Default for Size {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Debug for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_plane() {
            return f.write_str("Size::PLANE");
        } else if !self.is_torus() {
            return write!(f, "Size({self})");
        }
        f.debug_struct("Size").field("width", &self.width).field("height", &self.height).finish()
    }
}

/// A rectangle of cells in Golly's coordinates: y points down. On a torus it may cross the wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// The rectangle whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self { x, y, width, height }
    }
}

#[doc(hidden)]
impl Rect {
    pub fn is_empty(&self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Width times height, or the largest number if that is more.
    pub fn cells(&self) -> u64 {
        self.width.saturating_mul(self.height)
    }

    /// Whether all of `other`, which is not empty, lies within it.
    #[inline]
    pub fn contains(&self, other: Self) -> bool {
        self.intersection(other) == Some(other)
    }

    /// The column and the row just beyond it.
    #[inline]
    pub fn end(&self) -> [i64; 2] {
        [self.x.saturating_add_unsigned(self.width), self.y.saturating_add_unsigned(self.height)]
    }

    #[inline]
    fn between([x, y]: [i64; 2], [right, bottom]: [i64; 2]) -> Self {
        Self { x, y, width: right.abs_diff(x), height: bottom.abs_diff(y) }
    }

    /// Like [`Self::union`], this knows nothing of the wrap.
    #[inline]
    pub fn intersection(&self, other: Self) -> Option<Self> {
        let corner = [self.x.max(other.x), self.y.max(other.y)];
        let end = [0, 1].map(|axis| self.end()[axis].min(other.end()[axis]));
        (corner[0] < end[0] && corner[1] < end[1]).then(|| Self::between(corner, end))
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        let end = [0, 1].map(|axis| self.end()[axis].max(other.end()[axis]));
        Self::between([self.x.min(other.x), self.y.min(other.y)], end)
    }

    /// This rectangle, so many cells further right and down.
    pub fn moved(&self, [dx, dy]: [i64; 2]) -> Self {
        Self { x: self.x.saturating_add(dx), y: self.y.saturating_add(dy), ..*self }
    }

    /// The cells of the fewest of the plane's tiles that can hold it.
    pub fn cells_in_tiles(&self) -> u64 {
        let [width, height] = super::PLANE_TILE.map(u64::from);
        let tiles = self.width.div_ceil(width).saturating_mul(self.height.div_ceil(height));
        tiles.saturating_mul(width * height)
    }

    /// A rectangle of the same size, with (0, 0) in its middle.
    pub fn centred(&self) -> Self {
        Self { x: -((self.width / 2) as i64), y: -((self.height / 2) as i64), ..*self }
    }

    /// Runs of whole rows, each of about `cells` cells, or one row where a row is longer.
    pub fn slabs(self, cells: u64) -> impl Iterator<Item = Self> {
        let rows = (cells / self.width.max(32)).clamp(1, self.height.max(1));
        let slab = move |down: u64| {
            Self { height: rows.min(self.height - down), ..self }.moved([0, down as i64])
        };
        (0..self.height).step_by(rows as usize).map(slab)
    }

    /// This rectangle with `margin` more cells on each side.
    pub fn widened(&self, margin: u32) -> Self {
        let margin = i64::from(margin);
        Self::between([self.x - margin, self.y - margin], self.end().map(|end| end + margin))
    }
}

/// A rectangle within a torus, counted from the top-left cell.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[doc(hidden)]
impl Area {
    #[inline]
    pub fn columns(&self) -> Range<u32> {
        self.x..self.x + self.width
    }

    #[inline]
    pub fn rows(&self) -> Range<u32> {
        self.y..self.y + self.height
    }

    /// The part of this area that lies in `rows`.
    #[inline]
    pub fn within_rows(&self, rows: Range<u32>) -> Option<Self> {
        let (top, end) = (self.y.max(rows.start), self.rows().end.min(rows.end));
        (top < end).then(|| Self { y: top, height: end - top, ..*self })
    }

    pub fn cells(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn intersection(&self, other: Self) -> Option<Self> {
        let (x, end) = (self.x.max(other.x), self.columns().end.min(other.columns().end));
        (x < end).then(|| Self { x, width: end - x, ..*self }.within_rows(other.rows()))?
    }

    /// The smallest area that holds both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) =
            (self.columns().end.max(other.columns().end), self.rows().end.max(other.rows().end));
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// This area, counted from the top-left cell of `outer`.
    pub fn relative_to(&self, outer: Self) -> Self {
        Self { x: self.x - outer.x, y: self.y - outer.y, ..*self }
    }

    /// Runs of whole rows, each of about `cells` cells, or one row where a row is longer.
    pub fn slabs(self, cells: u64) -> impl Iterator<Item = Self> {
        let rows =
            (cells / u64::from(self.width.max(32))).clamp(1, self.height.max(1).into()) as u32;
        self.rows().step_by(rows as usize).filter_map(move |y| self.within_rows(y..y + rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn sizes_parse() {
        assert_eq!("640x480".parse::<Size>().unwrap(), Size::of(640, 480));
        assert_eq!(" 7 ".parse::<Size>().unwrap(), Size::of(7, 7));
        for text in ["0", "5x0", "2000000001x1", "99999999999999999999999"] {
            assert_eq!(text.parse::<Size>().unwrap_err().kind(), ErrorKind::Size, "{text}");
        }
        for text in ["", "x", "-4", "4x4x4", "1e3", "+4"] {
            assert_eq!(text.parse::<Size>().unwrap_err().kind(), ErrorKind::Argument, "{text}");
        }
    }

    #[test]
    fn coordinates_are_gollys() {
        let size = Size::of(5, 8);
        assert_eq!(size.rect(), Rect::new(-2, -4, 5, 8));
        assert_eq!(size.locate(-2, -4), (0, 0));
        assert_eq!(size.locate(3, -5), (0, 7));
        assert_eq!(size.locate(i64::MAX, i64::MIN), (4, 4));
    }

    #[test]
    fn beyond_an_edge_a_torus_wraps_and_the_plane_has_no_cell() {
        let torus = Size::of(5, 8);
        assert_eq!(
            [(4, 7), (-1, 8), (11, -9)].map(|(x, y)| torus.cell_at(x, y).unwrap()),
            [(4, 7), (4, 0), (1, 7)]
        );
        assert_eq!((Size::PLANE.cell_at(0, 0), Size::PLANE.cell_at(-1, 0)), (Some((0, 0)), None));
    }

    #[test]
    fn the_wrap_cuts_a_corner_into_four() {
        let pieces = Size::of(8, 8).pieces(Rect::new(3, 2, 3, 3)).unwrap();
        let offsets: Vec<_> = pieces.iter().map(|piece| piece.1).collect();
        assert_eq!(offsets, [(0, 0), (1, 0), (0, 2), (1, 2)]);
        assert_eq!(pieces[3].0, Area { x: 0, y: 0, width: 2, height: 1 });
    }
}
