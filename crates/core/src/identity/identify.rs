//! Says what a pattern is, by running it on the plane until it repeats.

use std::{
    collections::BTreeSet,
    fmt,
    hash::{BuildHasher, RandomState},
};

use super::{apgcode, names::name_of, numbers::greatest_common_divisor, shape::Shape, wrap};
use crate::{
    Cells, Result, Rule, Size,
    error::bail,
    life::Neighbours,
    progress::{Progress, now},
    units::{self, grouped},
};

/// By default, the command line and the app wait this many generations for a pattern to repeat.
#[doc(hidden)]
pub const USUAL_LIMIT: u64 = 10_000;

/// The most cells that a pattern may start with.
const MOST_CELLS: u64 = 1 << 22;

/// The most generations that are waited for. Each takes about 30 bytes to remember.
const MOST_GENERATIONS: u64 = 10_000_000;

/// What a pattern does once it repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Behaviour {
    /// No cell is left.
    Empty,
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back somewhere else.
    Spaceship,
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "empty",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
        })
    }
}

/// What [`identify`] has found. All but `transient` describes the cycle that the pattern ends in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Its kind.
    pub behaviour: Behaviour,
    /// Catagolue's canonical code. There is none under a hexagonal rule or one of more than two
    /// states, or for a pattern of over 16,384 cells or 60,000 characters.
    pub apgcode: Option<String>,
    /// Its common name, if teralife knows one.
    pub name: Option<&'static str>,
    /// The generations before the cycle begins: 0 if the pattern is part of it.
    pub transient: u64,
    /// The least number of generations after which it has the same shape.
    pub period: u64,
    /// The cells that it moves to the right in one period.
    pub dx: i64,
    /// The cells that it moves down in one period.
    pub dy: i64,
    /// The population of its smallest phase.
    pub min_population: u64,
    /// The population of its largest phase.
    pub max_population: u64,
}

impl Identity {
    /// A spaceship's speed in lowest terms, such as `c/4 diagonal`, `2c/7 orthogonal` or
    /// `(2,1)c/6 oblique`, where c is one cell a generation.
    pub fn speed(&self) -> Option<String> {
        let (across, down) = (self.dx.unsigned_abs(), self.dy.unsigned_abs());
        let common = greatest_common_divisor(greatest_common_divisor(across, down), self.period);
        let most = across.max(down).checked_div(common)?;
        let least = across.min(down) / common;
        let (cells, direction) = match (most, least) {
            (0, _) => return None,
            (_, 0) => (most.to_string(), "orthogonal"),
            _ if most == least => (most.to_string(), "diagonal"),
            _ => (format!("({most},{least})"), "oblique"),
        };
        let cells = if cells == "1" { "" } else { &cells };
        Some(match self.period / common {
            1 => format!("{cells}c {direction}"),
            generations => format!("{cells}c/{generations} {direction}"),
        })
    }
}

#[doc(hidden)]
impl Identity {
    /// The identity of a `shape` that is on its cycle, and whose least period is known.
    pub async fn of_cycle(
        shape: &Shape,
        period: u64,
        rule: Rule,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut min_population, mut max_population) = (u64::MAX, 0);
        let mut phase = shape.clone();
        for generation in 0..period {
            progress.tick(generation, period).await?;
            min_population = min_population.min(phase.population());
            max_population = max_population.max(phase.population());
            phase = phase.next(rule);
        }
        let (start, end) = (shape.bounds(), phase.bounds());
        let (dx, dy) = (end.x - start.x, end.y - start.y);
        let (behaviour, prefix) = match (shape.population(), period, dx, dy) {
            (0, ..) => (Behaviour::Empty, "xs0".to_owned()),
            (population, 1, 0, 0) => (Behaviour::StillLife, format!("xs{population}")),
            (_, _, 0, 0) => (Behaviour::Oscillator, format!("xp{period}")),
            _ => (Behaviour::Spaceship, format!("xq{period}")),
        };
        let phases = || shape.phases(rule, 0).take(period as usize);
        let has_codes =
            rule.states() == 2 && rule.is_isotropic() && rule.neighbours() != Neighbours::Hexagonal;
        let mut apgcode = None;
        if has_codes && min_population <= apgcode::MOST_CELLS {
            let text = apgcode::canonical(phases(), period, progress).await?;
            apgcode = text.map(|text| format!("{prefix}_{text}"));
        }
        let is_as_in_life = || phases().all(|phase| phase.next(rule) == phase.next(Rule::LIFE));
        Ok(Self {
            behaviour,
            name: apgcode.as_deref().and_then(name_of).filter(|_| is_as_in_life()),
            apgcode,
            transient: 0,
            period,
            dx,
            dy,
            min_population,
            max_population,
        })
    }
}

/// How a search for a pattern's cycle has ended.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Repeats(Identity),
    /// It had not repeated by the limit, or by the time that it had grown too large.
    Unsettled {
        generation: u64,
        population: u64,
        is_overgrown: bool,
    },
}

#[doc(hidden)]
impl Verdict {
    /// The verdict as lines for people to read, each a label and a value.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let identity = match self {
            Self::Repeats(identity) => identity,
            &Self::Unsettled { generation, population, is_overgrown } => {
                let limit = if is_overgrown { ", too many to follow" } else { "" };
                return vec![
                    ("kind", format!("not repeated by generation {}", grouped(generation))),
                    ("population", format!("{} by then{limit}", units::cells(population))),
                ];
            }
        };
        let kind = match (identity.behaviour, identity.transient) {
            (behaviour, 0) => behaviour.to_string(),
            (Behaviour::Empty, last) => format!("dies out at generation {}", grouped(last)),
            (behaviour, first) => format!("{behaviour} from generation {}", grouped(first)),
        };
        let mut lines = vec![("kind", kind)];
        if identity.behaviour == Behaviour::Empty {
            return lines;
        }
        lines.extend(identity.name.map(|name| ("name", name.to_owned())));
        lines.extend(identity.apgcode.clone().map(|code| ("apgcode", code)));
        lines.push(("period", identity.period.to_string()));
        if let Some(speed) = identity.speed() {
            lines.push(("dx, dy", format!("{}, {}", identity.dx, identity.dy)));
            lines.push(("speed", speed));
        }
        let mut population = grouped(identity.min_population);
        if identity.max_population > identity.min_population {
            population += &format!(" to {}", grouped(identity.max_population));
        }
        lines.push(("population", population));
        lines
    }
}

/// The same as [`identify_on`], but it reports its progress, and says how far it came with a
/// pattern that has not repeated.
#[doc(hidden)]
pub async fn examine(
    cells: &Cells,
    size: Size,
    rule: Rule,
    limit: u64,
    progress: &Progress,
) -> Result<Verdict> {
    rule.check_repeats("period to identify")?;
    if rule.fills_empty_space() {
        bail!(Rule, "{rule} has B0, which fills the empty plane, so no pattern repeats on it");
    } else if u32::from(cells.highest_state()) >= rule.states() {
        bail!(Argument, "there is no state {} in {rule}", cells.highest_state());
    } else if cells.population() > MOST_CELLS {
        let most = units::cells(MOST_CELLS);
        bail!(Size, "a pattern of over {most} is too large to identify: take its census instead");
    }
    let (cells, rule) = (&*rule.without_marks(cells)?, rule.unmarked());
    let start = wrap::unwrapped_object(Shape::of(cells), size, rule, progress).await?;
    let most_cells = (4 * start.population()).max(100_000);
    let hasher = RandomState::new();
    let limit = limit.min(MOST_GENERATIONS);
    // The hash of each shape so far, with its generation.
    let mut seen: BTreeSet<(u64, u64)> = BTreeSet::new();
    let mut shape = start.clone();
    let mut generation = 0;
    loop {
        let hash = hasher.hash_one(shape.normalised());
        for &(_, transient) in seen.range((hash, 0)..(hash, generation)) {
            // Two shapes may have the same hash, so the earlier one is computed again.
            let mut earlier = start.clone();
            for done in 0..transient {
                progress.tick(done, transient).await?;
                earlier = earlier.next(rule);
            }
            if shape.shift_from(&earlier).is_some() {
                let period = generation - transient;
                let identity = Identity::of_cycle(&shape, period, rule, progress).await?;
                return Ok(Verdict::Repeats(Identity { transient, ..identity }));
            }
        }
        seen.insert((hash, generation));
        let population = shape.population();
        if generation == limit || population > most_cells {
            let is_overgrown = generation < limit;
            return Ok(Verdict::Unsettled { generation, population, is_overgrown });
        }
        progress.tick(generation, limit).await?;
        shape = shape.next(rule);
        generation += 1;
    }
}

/// Runs `cells` alone on the unbounded plane until they have a shape that they had before.
///
/// It gives `None` if that has not happened by generation `limit` (at most ten million), or before
/// they have grown past both 100,000 cells and four times their number. Rules with B0 are refused.
/// For cells that come from a torus, use [`identify_on`].
///
/// ```
/// # use teralife_core as teralife;
/// use teralife::{Pattern, Rule, identify};
///
/// let cells = Pattern::builtin("glider")?.to_cells(Rule::LIFE)?;
/// let glider = identify(&cells, Rule::LIFE, 100)?.expect("it repeats");
/// assert_eq!(glider.apgcode.as_deref(), Some("xq4_153"));
/// assert_eq!(glider.speed().as_deref(), Some("c/4 diagonal"));
/// # Ok::<(), teralife::Error>(())
/// ```
pub fn identify(cells: &Cells, rule: Rule, limit: u64) -> Result<Option<Identity>> {
    now(identify_async(cells, rule, limit))
}

/// The same as [`identify`], as a future that yields often. Dropping it cancels the search.
pub async fn identify_async(cells: &Cells, rule: Rule, limit: u64) -> Result<Option<Identity>> {
    identify_on_async(cells, Size::PLANE, rule, limit).await
}

/// [`identify`] for `cells` from a surface of `size`. An object that lies across the wrap of a torus
/// is put together first. Cells that reach all the way round one are refused.
///
/// ```
/// # use teralife_core as teralife;
/// use teralife::{Cells, Rule, Size, identify_on};
///
/// // This blinker lies across the left and right edges.
/// let mut cells = Cells::new(16, 16)?;
/// for x in [15, 0, 1] {
///     cells.set(x, 8, 1)?;
/// }
/// let found = identify_on(&cells, Size::new(16, 16)?, Rule::LIFE, 100)?;
/// assert_eq!(found.and_then(|found| found.name), Some("blinker"));
/// # Ok::<(), teralife::Error>(())
/// ```
pub fn identify_on(cells: &Cells, size: Size, rule: Rule, limit: u64) -> Result<Option<Identity>> {
    now(identify_on_async(cells, size, rule, limit))
}

/// The same as [`identify_on`], as a future that yields often. Dropping it cancels the search.
pub async fn identify_on_async(
    cells: &Cells,
    size: Size,
    rule: Rule,
    limit: u64,
) -> Result<Option<Identity>> {
    Ok(match examine(cells, size, rule, limit, &Progress::default()).await? {
        Verdict::Repeats(identity) => Some(identity),
        Verdict::Unsettled { .. } => None,
    })
}
