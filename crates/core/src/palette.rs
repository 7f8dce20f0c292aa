//! The colours of cells, for the window and for pictures.
//!
//! Each ramp changes steadily in lightness, and the colours of Immigration and QuadLife (the
//! `strains`) are Okabe and Ito's, so that they can be told apart with any kind of colour
//! blindness.

use crate::{Rule, life::Family};

pub type Rgb = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    pub name: &'static str,
    pub dead: Rgb,
    pub alive: Rgb,
    /// Live cells by age, from newborn to old.
    pub ages: [Rgb; 3],
    /// Dying states, from first to last. Trails fade from the last.
    pub dying: [Rgb; 2],
    pub strains: [Rgb; 4],
}

const BRIGHT_STRAINS: [Rgb; 4] = [[86, 180, 233], [230, 159, 0], [245, 245, 235], [204, 121, 167]];

pub const PALETTES: [Palette; 3] = [
    Palette {
        name: "night",
        dead: [14, 17, 23],
        alive: [235, 240, 245],
        ages: [[255, 240, 150], [70, 190, 175], [70, 105, 220]],
        dying: [[240, 150, 50], [105, 45, 95]],
        strains: BRIGHT_STRAINS,
    },
    Palette {
        name: "ember",
        dead: [18, 12, 12],
        alive: [255, 200, 110],
        ages: [[255, 250, 215], [250, 150, 50], [185, 60, 85]],
        dying: [[110, 150, 235], [40, 55, 110]],
        strains: BRIGHT_STRAINS,
    },
    Palette {
        name: "paper",
        dead: [250, 248, 242],
        alive: [25, 28, 36],
        ages: [[225, 130, 0], [0, 114, 178], [20, 24, 50]],
        dying: [[213, 94, 0], [232, 205, 180]],
        strains: [[0, 114, 178], [230, 159, 0], [25, 28, 36], [204, 121, 167]],
    },
];

pub fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|i| {
        (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share).round() as u8
    })
}

/// How strongly a pixel shows when `density` of its cells are occupied. Even one cell is visible.
/// `shaders/shade.wgsl` computes the same on the GPU.
pub fn strength(density: f32) -> f32 {
    if density > 0.0 { 0.3 + 0.7 * density.sqrt() } else { 0.0 }
}

impl Palette {
    /// A grey that shows against both the dead and the living.
    pub fn grid(&self) -> Rgb {
        mix(self.dead, [128; 3], 0.62)
    }

    pub fn colour(&self, rule: Rule, state: u8) -> Rgb {
        match (rule.family(), state) {
            (_, 0) => self.dead,
            (Family::Infection(_), _) => self.strains[usize::from(state - 1) % 4],
            (Family::Generations(states), 2..) => mix(
                self.dying[0],
                self.dying[1],
                (f32::from(state - 2) / f32::from((states - 3).max(1))).min(1.0),
            ),
            _ => self.alive,
        }
    }
}
