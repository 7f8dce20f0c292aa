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
    /// In a picture of activity, the colour of quiet cells, and those of ever busier places.
    pub ash: Rgb,
    pub fire: [Rgb; 3],
}

/// The ages at which a cell has the oldest colour, and at which a trail is gone.
pub const OLD: u32 = 64;
pub const FADED: u32 = 24;

const BRIGHT_STRAINS: [Rgb; 4] = [[86, 180, 233], [230, 159, 0], [245, 245, 235], [204, 121, 167]];

pub const PALETTES: [Palette; 3] = [
    Palette {
        name: "night",
        dead: [14, 17, 23],
        alive: [235, 240, 245],
        ages: [[255, 240, 150], [70, 190, 175], [70, 105, 220]],
        dying: [[240, 150, 50], [105, 45, 95]],
        strains: BRIGHT_STRAINS,
        ash: [72, 112, 210],
        fire: [[150, 40, 90], [250, 130, 35], [255, 245, 190]],
    },
    Palette {
        name: "ember",
        dead: [18, 12, 12],
        alive: [255, 200, 110],
        ages: [[255, 250, 215], [250, 150, 50], [185, 60, 85]],
        dying: [[110, 150, 235], [40, 55, 110]],
        strains: BRIGHT_STRAINS,
        ash: [135, 120, 125],
        fire: [[160, 30, 25], [255, 135, 25], [255, 250, 205]],
    },
    Palette {
        name: "paper",
        dead: [250, 248, 242],
        alive: [25, 28, 36],
        ages: [[225, 130, 0], [0, 114, 178], [20, 24, 50]],
        dying: [[213, 94, 0], [232, 205, 180]],
        strains: [[0, 114, 178], [230, 159, 0], [25, 28, 36], [204, 121, 167]],
        ash: [105, 135, 175],
        fire: [[250, 185, 90], [215, 70, 20], [90, 10, 40]],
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

    /// The colour of a cell that has been alive for `age` generations.
    pub fn of_age(&self, age: u32) -> Rgb {
        let along = 2.0 * ((1 + age.min(OLD)) as f32).log2() / ((1 + OLD) as f32).log2();
        let [newborn, grown, oldest] = self.ages;
        mix(mix(newborn, grown, along.min(1.0)), oldest, (along - 1.0).max(0.0))
    }

    /// The colour of a cell that has been dead for `age` generations.
    pub fn of_trail(&self, age: u32) -> Rgb {
        mix(self.dead, self.dying[1], 0.55 * (1.0 - age.min(FADED) as f32 / FADED as f32))
    }

    /// The colour of a place with these [levels](crate::glow::levels). `shaders/glow.wgsl` computes
    /// the same on the GPU.
    pub fn of_glow(&self, [ground, heat]: [u8; 2]) -> Rgb {
        let [warm, hot, hottest] = self.fire;
        let stops = [mix(self.dead, self.ash, f32::from(ground) / 255.0), warm, hot, hottest];
        let along = 3.0 * f32::from(heat) / 255.0;
        let stop = (along as usize).min(2);
        mix(stops[stop], stops[stop + 1], along - stop as f32)
    }

    /// A palette on the ground that a rule's own colours were chosen for, or this one if it has none.
    pub fn for_rule(self, rule: Rule) -> Self {
        if rule.details().is_none_or(|definition| definition.colours.is_empty()) {
            return self;
        }
        let dead = rule.state_colour(0).unwrap_or(PALETTES[0].dead);
        let is_light = |colour: Rgb| colour.map(u32::from).iter().sum::<u32>() > 384;
        let suits = |palette: &Self| is_light(palette.dead) == is_light(dead);
        Self { dead, ..[self].into_iter().chain(PALETTES).find(suits).unwrap_or(self) }
    }

    pub fn colour(&self, rule: Rule, state: u8) -> Rgb {
        let along = |from: u8| {
            f32::from(state - from) / (rule.states() - 1).saturating_sub(from.into()).max(1) as f32
        };
        match (rule.family(), state) {
            (_, 0) => self.dead,
            _ if let Some(own) = rule.state_colour(state) => own,
            (Family::Infection(_), _) => self.strains[usize::from(state - 1) % 4],
            (Family::Generations(_), 2..) => mix(self.dying[0], self.dying[1], along(2).min(1.0)),
            // Neighbouring numbers often mean unlike things, so they get unlike colours.
            (Family::Diagram, _) => {
                mix(self.strains[usize::from(state - 1) % 4], self.ages[1], 0.7 * along(1).min(1.0))
            }
            _ => self.alive,
        }
    }

    /// The colour of one of the [kinds](Rule::kinds) of cell that a picture counts, from 0 up.
    pub fn of_kind(&self, rule: Rule, kind: usize) -> Rgb {
        let states = match rule.family() {
            Family::WireWorld if kind == 1 => 3..4,
            Family::Diagram => rule.states_of_kind(kind),
            _ => kind + 1..kind + 2,
        };
        let colours = states.map(|state| self.colour(rule, state as u8));
        (1u16..)
            .zip(colours)
            .fold(self.dead, |mean, (count, next)| mix(mean, next, 1.0 / f32::from(count)))
    }
}
