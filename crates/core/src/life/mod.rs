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
mod threefry;

pub use cells::Cells;
pub use cells::{Blend, low_bits};
pub use checksum::Checksum;
pub use checksum::WordSum;
pub use geometry::Area;
pub use geometry::{Rect, Size};
pub use rule::Rule;
pub use rule::{CENTRE, Family, Neighbours, next_state};
pub use rule_text::{Annotations, NAMED_RULES, RuleText, torus_of};
pub use soup::Soup;
pub use surface::Surface;
pub use threefry::Random;
