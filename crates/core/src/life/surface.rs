//! How the edges of a world are joined. This is the one place that says what lies beyond an edge.

/// The topology of a [`Size`](super::Size). An `axis` is 0 for x and 1 for y.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// Each edge is joined to the opposite one.
    Torus,
    /// Nothing is joined. Its edges are so far away that a run stops before a cell reaches one.
    Plane,
    /// Nothing is joined, and all beyond the edges is empty.
    Bounded,
    /// A torus on which a cell moves `by` so many along the `axis` when it crosses an edge that runs that way.
    Shifted { axis: u8, by: u32 },
    /// A torus on which it is mirrored along the `axis` instead, and then perhaps moved back by one.
    Klein { axis: u8, is_shifted: bool },
    /// A torus on which it is mirrored at every edge.
    Cross,
    /// A square whose top edge is joined to its left one, and its bottom edge to its right one.
    Sphere,
    /// A strip of the plane that has only `side` cells along the `axis`, where it `wraps` or has dead edges.
    Tube { axis: u8, side: u32, wraps: bool },
}

#[doc(hidden)]
impl Surface {
    /// The surfaces that have a name in `--surface` and in links.
    pub const NAMED: [(&str, Self); 6] = [
        ("torus", Self::Torus),
        ("plane", Self::Plane),
        ("bounded", Self::Bounded),
        ("klein", Self::Klein { axis: 0, is_shifted: false }),
        ("cross", Self::Cross),
        ("sphere", Self::Sphere),
    ];

    /// What people call it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Torus => "torus",
            Self::Plane => "plane",
            Self::Bounded => "bounded plane",
            Self::Shifted { .. } => "shifted torus",
            Self::Klein { .. } => "Klein bottle",
            Self::Cross => "cross-surface",
            Self::Sphere => "sphere",
            Self::Tube { wraps: true, .. } => "tube",
            Self::Tube { wraps: false, .. } => "strip",
        }
    }

    /// The cell that is found at a position beyond the edges of a world with these `sides`, or
    /// `None` if the position is always empty. Both are counted from the top-left cell. Only on a torus
    /// may the position be more than one cell beyond.
    #[inline]
    pub(super) fn cell_beyond(self, mut at: [i64; 2], sides: [i64; 2]) -> Option<[i64; 2]> {
        let laps = [0, 1].map(|axis| at[axis].div_euclid(sides[axis]));
        let inside = [0, 1].map(|axis| at[axis].clamp(0, sides[axis] - 1));
        match self {
            Self::Torus => {}
            // A tube is stepped as a piece of a torus or of a bounded plane.
            Self::Plane | Self::Bounded | Self::Tube { .. } => return None,
            Self::Shifted { axis, by } => {
                at[usize::from(axis)] += i64::from(by) * laps[usize::from(1 - axis)];
            }
            Self::Klein { axis, is_shifted } if laps[usize::from(1 - axis)] != 0 => {
                at[usize::from(axis)] = -1 - i64::from(is_shifted) - at[usize::from(axis)];
            }
            Self::Klein { .. } => {}
            // The corners of these two are their own neighbours.
            Self::Cross | Self::Sphere if !laps.contains(&0) => at = inside,
            Self::Cross => {
                at = [0, 1].map(|axis| if laps[axis] == 0 { -1 - at[axis] } else { at[axis] })
            }
            Self::Sphere => at = [inside[1], inside[0]],
        }
        Some([0, 1].map(|axis| at[axis].rem_euclid(sides[axis])))
    }
}
