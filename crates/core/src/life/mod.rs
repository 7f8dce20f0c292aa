//! Plain values: rules, sizes, cells, soups and checksums. No GPU and no I/O.

mod built_in;
mod bytes;
mod cells;
mod chance;
mod checksum;
mod diagram;
mod geometry;
mod hensel;
mod map_text;
mod marks;
mod range;
mod range_text;
mod rule;
#[doc(hidden)]
pub mod rule_file;
mod rule_text;
mod soup;
mod surface;
mod surface_text;
#[doc(hidden)]
mod threefry;
mod von_neumann;

pub(crate) use rule_text::is_name;

pub use self::{
    cells::Cells,
    chance::Chance,
    checksum::Checksum,
    geometry::{Rect, Size},
    rule::Rule,
    soup::Soup,
};
#[doc(hidden)]
pub use self::{
    cells::{Blend, low_bits},
    chance::Draw,
    checksum::WordSum,
    diagram::Diagram,
    geometry::Area,
    range::{Neighbourhood, RangeRule},
    range_text::{NAMED_RANGE_RULES, random_range_rule},
    rule::{CENTRE, CircuitRule, Family, Neighbours, Transition, next_state},
    rule_text::NAMED_RULES,
    surface::Surface,
    surface_text::SurfaceText,
    threefry::Random,
};

/// The width and the height of the tiles in which the CPU engine keeps the plane.
#[doc(hidden)]
pub const PLANE_TILE: [u32; 2] = [480, 144];
