//! Notices when a pattern that may be meant for the plane first reaches the seam of its torus.
//!
//! Nothing travels faster than a cell a generation. So the cells need be looked at again only after
//! as many generations as they are away from the seam.

use crate::{Rect, Result, Size, Universe, engine::cpu::GHOSTS, units::grouped, world::World};

pub(super) struct Seam {
    /// The generation of the next look.
    pub due: u64,
}

/// The cells between `bounds` and the nearest edge of a torus, or `None` if it crosses one.
fn distance(bounds: Rect, size: Size) -> Option<u64> {
    let torus = size.rect();
    let [right, bottom] = [0, 1].map(|axis| torus.end()[axis] - bounds.end()[axis]);
    u64::try_from((bounds.x - torus.x).min(bounds.y - torus.y).min(right).min(bottom)).ok()
}

impl Seam {
    /// A watch over `world`, if it is of a file that names no torus and could run on the plane.
    /// One that has wrapped already is noted at once.
    pub fn of(world: &World) -> Option<Self> {
        let pattern = world.pattern().filter(|pattern| pattern.size().is_none())?;
        let could = !world.rule.fills_empty_space() && !pattern.is_complemented();
        let bounds = pattern.bounds().filter(|_| could)?;
        let Some(distance) = distance(bounds, world.size) else {
            note!(
                "note: the pattern lies beyond the seam of the torus, and wraps round; --surface plane has no seam"
            );
            return None;
        };
        Some(Self::after(pattern.generation(), distance))
    }

    fn after(generation: u64, distance: u64) -> Self {
        // Whole passes let what has settled sleep on.
        let passes = distance - distance % u64::from(GHOSTS);
        Self { due: generation.saturating_add(if passes > 0 { passes } else { distance }) }
    }

    /// Looks at the cells. Gives the next watch, unless they have reached the seam or died out.
    pub fn look(universe: &mut Universe, note: impl FnOnce(String)) -> Result<Option<Self>> {
        let Some(bounds) = universe.bounds()? else { return Ok(None) };
        let (size, generation) = (universe.size(), universe.generation());
        if let Some(distance @ 1..) = distance(bounds, size) {
            return Ok(Some(Self::after(generation, distance)));
        }
        note(format!(
            "note: at generation {} the pattern reaches the seam of the {size} torus, and will wrap round; --surface plane has no seam",
            grouped(generation)
        ));
        Ok(None)
    }
}
