//! Plain values: rules, sizes, cells, soups and checksums. No GPU and no I/O.

mod bytes;
mod cells;
mod checksum;
mod geometry;
mod hensel;
mod rule;
mod rule_text;
mod soup;
mod threefry;

pub use cells::Cells;
pub(crate) use cells::{Blend, low_bits};
pub use checksum::Checksum;
pub(crate) use checksum::WordSum;
pub(crate) use geometry::Area;
pub use geometry::{Rect, Size};
pub use rule::Rule;
pub(crate) use rule::{CENTRE, Family, Neighbours};
pub(crate) use rule_text::{Annotations, NAMED_RULES, RuleText, torus_of};
pub use soup::Soup;
pub(crate) use threefry::Random;
