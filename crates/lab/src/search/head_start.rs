//! What a GPU has made of a soup, and the proof that it is right. `shaders/search.wgsl` is the other side.
//!
//! The GPU steps a soup in a square, and stops before a cell comes near an edge. Ships would soon stop it,
//! so it *cuts* out whatever has got beyond an empty moat near the edges, without knowing what that is. For some passes
//! after a cut, it reports all the cells in the outer *zone* of the square. The host checks that each cut was of ships
//! that left the square without coming near anything. If not, it runs the soup again itself.

use super::ships::{Flight, KnownShips};
use teralife_core::{Rect, identity::shape::Shape};
use teralife_engine::cpu::Field;

/// All cells here are counted from the middle of the square.
#[derive(Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct HeadStart {
    /// Where the GPU has stopped, and the cells that it had then.
    pub generation: u64,
    pub cells: Shape,
    /// The cells of each cut, and those that were then left in the zone, with their generations, in order.
    pub cuts: Vec<(u64, Shape)>,
    pub in_zone: Vec<(u64, Shape)>,
}

#[doc(hidden)]
impl HeadStart {
    /// The sides of the square, and the width of its zone.
    pub const SIDE: u32 = 256;
    pub const ZONE: u32 = 32;
    /// The passes that are watched after a cut. A glider has left by then.
    pub const WATCHED: u32 = 12;

    /// The flights of all that was cut out, if they are shown to have met nothing.
    pub(super) fn flights(&self, ships: &mut KnownShips) -> Option<Vec<Flight>> {
        let mut flights = Vec::new();
        self.cuts
            .iter()
            .all(|(generation, cells)| ships.launch(cells, *generation, &mut flights))
            .then_some(())?;
        let square = |side: u32| Rect::new(0, 0, side.into(), side.into()).centred();
        let is_clear = |flight: &Flight| {
            let end = flight.start + u64::from(Self::WATCHED) * Field::PASS;
            // Any cell within this reach at the start of a pass might get to its path.
            let reach = |generation: u64| flight.path(generation).widened(Field::PASS as u32);
            let keeps_to_zone =
                |at: u64| reach(at).intersection(square(Self::SIDE - 2 * Self::ZONE)).is_none();
            let misses = |(at, cells): &(u64, Shape)| {
                !(flight.start..end).contains(at)
                    || cells
                        .cells()
                        .iter()
                        .all(|cell| !reach(*at).contains(Rect::new(cell.x, cell.y, 1, 1)))
            };
            flight.has_left(square(Self::SIDE), end)
                && (flight.start..end).step_by(Field::PASS as usize).all(keeps_to_zone)
                && self.in_zone.iter().all(misses)
        };
        flights.iter().all(is_clear).then_some(flights)
    }
}
