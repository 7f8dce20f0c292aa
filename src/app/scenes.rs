//! Ready-made worlds: what the app opens on, and what one click in the gallery starts.

use crate::{
    Cells, Pattern, Result, Rule, Size,
    format::{builtin, fragment},
    life::Blend,
    progress::{Progress, now},
    world::{Start, World},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scene {
    LargestSoup,
    Showcase,
    Colours,
    Sparks,
    Bugs,
    Ripples,
    Line,
}

impl Scene {
    /// Each scene comes with its name and a description.
    pub const ALL: [(Self, &str, &str); 7] = [
        (
            Self::LargestSoup,
            "Largest soup",
            "Watch as many random cells as this device runs well burn down.",
        ),
        (
            Self::Colours,
            "Four colours",
            "QuadLife: Life, where each newborn takes its parents' colour.",
        ),
        (Self::Sparks, "Brian's Brain", "A rule in which nearly everything is a spaceship."),
        (
            Self::Bugs,
            "Bosco's bugs",
            "Each cell sees 120 others, and round creatures crawl out of a soup.",
        ),
        (
            Self::Ripples,
            "Ripples",
            "A round neighbourhood and a slow decay send out rings of fire.",
        ),
        (Self::Line, "One long line", "HashLife turns a billion cells in a row into a fractal."),
        (Self::Showcase, "Showcase", "Some famous patterns, side by side."),
    ];
}

/// Arranges built-in patterns in a rectangle of `extent`, each with its top-left cell at (x, y).
fn arranged(size: Size, extent: [u32; 2], patterns: &[(&str, u32, u32)]) -> Result<World> {
    let mut cells = Cells::new(extent[0], extent[1])?;
    for &(name, x, y) in patterns {
        let piece = now(Pattern::builtin(name)?.cells(Rule::LIFE, &Progress::default()))?;
        cells.paste((x, y), &piece, piece.area(), Blend::Draw);
    }
    World::new(Start::Pattern(Box::new(fragment(&cells, Rule::LIFE)?.parse()?)), Some(size), None)
}

/// The opening world has a gun, some oscillators, and ships that cross the torus.
pub(crate) fn showcase(rule: Option<Rule>) -> Result<World> {
    let size = Size::of(640, 400);
    if let Some(rule) = rule.filter(|&rule| rule != Rule::LIFE) {
        return Ok(World::soup(size, rule, 1));
    }
    let patterns = [
        ("gosper-glider-gun", 2, 0),
        ("pentadecathlon", 52, 21),
        ("pulsar", 0, 17),
        ("koks-galaxy", 20, 25),
        ("lwss", 34, 38),
        ("copperhead", 52, 0),
    ];
    arranged(size, [64, 42], &patterns)
}

pub(super) const LINE_LENGTH: u32 = 1 << 30;

/// One row of so many cells, written as a macrocell file: each node has the one before it twice.
pub(super) fn long_line() -> Result<World> {
    const LEVEL: u32 = LINE_LENGTH.ilog2();
    let mut text = "[M2]\n#N One long line\n********$\n".to_owned();
    text.extend((4..=LEVEL).map(|level| format!("{level} {0} {0} 0 0\n", level - 3)));
    let line: Pattern = text.parse()?;
    World::new(Start::Pattern(Box::new(line.moved_to(-1 << (LEVEL - 1), 0))), None, None)
}

/// A phone opens on a smaller world, since a finger must be able to hit one cell.
pub(super) fn opening_world(is_phone: bool) -> Result<World> {
    let patterns = [("pulsar", 1, 0), ("lwss", 8, 17)];
    if is_phone { arranged(Size::of(40, 64), [16, 22], &patterns) } else { showcase(None) }
}

/// A seed that differs from one page or run to the next, and is short enough to note down.
pub(super) fn fresh_seed() -> u64 {
    let time = web_time::SystemTime::now().duration_since(web_time::UNIX_EPOCH).unwrap_or_default();
    fastrand::Rng::with_seed(time.as_micros() as u64 ^ fastrand::u64(..)).u64(..1_000_000)
}

/// What people call the built-in pattern of this `name`. Any other name stays as it is.
pub(super) fn title(name: &str) -> String {
    let special = match name {
        "lwss" => "Lightweight spaceship",
        "mwss" => "Middleweight spaceship",
        "hwss" => "Heavyweight spaceship",
        "koks-galaxy" => "Kok's galaxy",
        "r-pentomino" => "R-pentomino",
        "b-heptomino" => "B-heptomino",
        "pi-heptomino" => "Pi-heptomino",
        "wireworld-xor" => "WireWorld: an XOR gate",
        "ten-cell-growth" => "Ten-cell infinite growth",
        _ if builtin::ALL.iter().any(|pattern| pattern.name == name) => {
            return name[..1].to_uppercase() + &name[1..].replace('-', " ");
        }
        _ => name,
    };
    special.to_owned()
}
