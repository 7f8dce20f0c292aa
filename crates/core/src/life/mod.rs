//! Plain values: rules, sizes, cells, soups and checksums. No GPU and no I/O.

mod bytes;
mod cells;
mod checksum;
mod geometry;
mod hensel;
mod rule;
mod rule_text;
mod soup;
mod surface;
#[doc(hidden)]
mod threefry;

pub(crate) use rule_text::{Annotations, torus_of};

pub use self::{
    cells::Cells,
    checksum::Checksum,
    geometry::{Rect, Size},
    rule::Rule,
    soup::Soup,
};
#[doc(hidden)]
pub use self::{
    cells::{Blend, low_bits},
    checksum::WordSum,
    geometry::Area,
    rule::{CENTRE, Family, Neighbours, TableRule, next_state},
    rule_text::{NAMED_RULES, RuleText},
    surface::Surface,
    threefry::Random,
};
