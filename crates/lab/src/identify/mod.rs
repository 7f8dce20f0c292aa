//! Says what a pattern is, by running it on the plane.

mod growth;
mod verdict;

use std::collections::{BTreeMap, HashMap};

#[doc(hidden)]
pub use verdict::Verdict;

use crate::{
    census::{CensusTaker, Split},
    objects::Objects,
    run::{Ending, Limits, Run},
};
use teralife_core::{
    Behaviour, Cells, Pattern, Result, Rule, Size,
    error::bail,
    identity::{
        apgcode,
        numbers::{greatest_common_divisor, least_common_multiple},
        shape::{Cell, Shape},
        wrap,
    },
    progress::{Progress, now},
    units,
};

/// By default, the command line and the app wait this many generations for a pattern to repeat.
#[doc(hidden)]
pub const USUAL_LIMIT: u64 = 10_000;

/// The most cells that a pattern may start with.
const MOST_CELLS: u64 = 1 << 22;

/// The most generations that are waited for. The population of each is remembered.
const MOST_GENERATIONS: u64 = 10_000_000;

/// A pattern that comes apart after so many generations is a methuselah.
const METHUSELAH: u64 = 100;

/// What [`identify`] has found. All but `transient` describes what the pattern ends as.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Its kind.
    pub behaviour: Behaviour,
    /// Catagolue's canonical code. Only a still life, an oscillator or a spaceship has one, under an isotropic rule
    /// of two states or of Generations, and with at most 16,384 cells and 60,000 characters.
    pub apgcode: Option<String>,
    /// Its common name, if teralife knows one.
    pub name: Option<&'static str>,
    /// The generations before the cycle begins: 0 if the pattern is part of it. For a pattern that comes apart or grows,
    /// this is when its population becomes regular, which is a methuselah's lifespan.
    pub transient: u64,
    /// The least number of generations after which it has the same shape. If it comes apart, each of its objects then has,
    /// and if it grows, the part that makes the rest.
    pub period: u64,
    /// The cells that it moves to the right in one period.
    pub dx: i64,
    /// The cells that it moves down in one period.
    pub dy: i64,
    /// The population of its smallest phase.
    pub min_population: u64,
    /// The population of its largest phase.
    pub max_population: u64,
    /// The cells that it gains in one period. If that is not 0, the two populations are those of its first period.
    pub growth: u64,
    /// The apgcode and the number of each kind of object that it settles into, the commonest first. It is empty for a
    /// pattern that repeats from the start, and under a rule that has no census.
    pub census: Vec<ObjectCount>,
}

/// How many objects there are of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Catagolue's canonical code.
    pub apgcode: String,
    /// Its common name, if teralife knows one.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
}

impl Identity {
    /// The speed of a spaceship, a puffer or a rake in lowest terms, such as `c/4 diagonal`, `2c/7 orthogonal` or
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

/// The census of some settled `objects`, if their `rule` has one and each has a code.
fn census_of(objects: &Objects, rule: Rule) -> Option<Vec<ObjectCount>> {
    CensusTaker::check(rule, Size::PLANE).ok()?;
    let (mut splits, mut counts) = (HashMap::new(), BTreeMap::<_, u64>::new());
    for (shape, _, orbit) in objects.pieces() {
        let period = orbit?.period;
        let split = splits.entry(shape).or_insert_with(|| Split::of_cycle(shape, period, rule));
        (split.remainder == 0).then_some(())?;
        for object in &split.objects {
            *counts.entry((object.apgcode.clone(), object.name)).or_default() += 1;
        }
    }
    let kind = |((apgcode, name), count)| ObjectCount { apgcode, name, count };
    let mut census = Vec::from_iter(counts.into_iter().map(kind));
    census.sort_by_key(|kind| std::cmp::Reverse(kind.count));
    Some(census)
}

impl Identity {
    /// One whose populations are those of the first `period` of a `run` after the `transient`.
    fn of(
        behaviour: Behaviour,
        run: &Run,
        transient: u64,
        period: u64,
        [dx, dy]: [i64; 2],
    ) -> Self {
        let populations = run.populations[transient as usize..][..period as usize].iter();
        Self {
            behaviour,
            apgcode: None,
            name: None,
            transient,
            period,
            dx,
            dy,
            min_population: populations.clone().min().map_or(0, |&least| least.into()),
            max_population: populations.max().map_or(0, |&most| most.into()),
            growth: 0,
            census: Vec::new(),
        }
    }

    /// That of a `start` whose `run` has come to cells that are back after this least `period`.
    async fn of_cycle(
        start: &Shape,
        run: &mut Run,
        period: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut latest, rule) = (run.generation(), run.rule);
        let shape = run.shape().await?;
        run.advance_to(latest + period, progress).await?;
        let shift = run.shape().await?.shift_from(&shape).unwrap_or_default();
        // The cells come to repeat no sooner than the population, and seldom much later.
        let (mut earliest, mut stride) = (run.lifespan(period, progress).await?, 0);
        while earliest < latest {
            let tried = earliest + stride.min((latest - earliest) / 2);
            let mut again = Run::new(start, rule, false)?;
            again.advance_to(tried, progress).await?;
            let first = again.shape().await?;
            again.advance_to(tried + period, progress).await?;
            match again.shape().await?.shift_from(&first) {
                Some(_) => latest = tried,
                None => (earliest, stride) = (tried + 1, 2 * stride + 1),
            }
        }
        let behaviour = match (shape.population(), period, shift) {
            (0, ..) => Behaviour::Empty,
            (_, 1, [0, 0]) => Behaviour::StillLife,
            (_, _, [0, 0]) => Behaviour::Oscillator,
            _ => Behaviour::Spaceship,
        };
        let mut identity = Self::of(behaviour, run, latest, period, shift);
        if identity.min_population <= apgcode::MOST_CELLS
            && apgcode::lack_of_codes(rule).is_none()
            && let Some((code, name)) = apgcode::of_cycle(&shape, period, rule, progress).await?
        {
            (identity.apgcode, identity.name) = (Some(code), name);
        }
        Ok(identity)
    }

    /// That of a `start` whose `run` has this `ending`, unless its period is longer than `limit`.
    async fn of_ending(
        start: &Shape,
        run: &mut Run,
        ending: Ending,
        limit: u64,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        Ok(Some(match ending {
            Ending::Repeats { period } => {
                let mut identity = Self::of_cycle(start, run, period, progress).await?;
                if identity.transient > 0
                    && let Some(Ending::Settled { objects, .. }) = run.settled(period).await?
                {
                    identity.census = census_of(&objects, run.rule).unwrap_or_default();
                }
                identity
            }
            Ending::Settled { objects, cycle } if cycle <= limit => {
                let mut velocities =
                    objects.pieces().map(|piece| piece.2.map(|orbit| orbit.velocity));
                let first = velocities.next();
                let holds_together = velocities.all(|velocity| Some(velocity) == first);
                let mut identity = if holds_together {
                    Self::of_cycle(start, run, cycle, progress).await?
                } else {
                    let lifespan = run.lifespan(cycle, progress).await?;
                    let behaviour = if lifespan < METHUSELAH {
                        Behaviour::Objects
                    } else {
                        Behaviour::Methuselah
                    };
                    Self::of(behaviour, run, lifespan, cycle, [0, 0])
                };
                if identity.transient > 0 || !holds_together {
                    identity.census = census_of(&objects, run.rule).unwrap_or_default();
                }
                identity
            }
            Ending::Grows { period, .. } => {
                let (behaviour, own_period, shift) = growth::kind(run, period, progress).await?;
                let period = least_common_multiple(period, own_period);
                let end = run.generation().max(2 * period);
                run.advance_to(end, progress).await?;
                let [before, after] = [end - period, end].map(|at| run.populations[at as usize]);
                let growth =
                    (u64::from(after.saturating_sub(before)) * own_period).div_ceil(period);
                Self {
                    growth,
                    ..Self::of(behaviour, run, run.steady_since(period), own_period, shift)
                }
            }
            Ending::Settled { .. } | Ending::Unknown => return Ok(None),
        }))
    }
}

/// Fails if so many `cells` cannot be identified under `rule`.
fn check(rule: Rule, cells: u128) -> Result<()> {
    rule.check_repeats("period to identify")?;
    if rule.fills_empty_space() {
        bail!(Rule, "{rule} has B0, which fills the empty plane, so no pattern repeats on it");
    } else if cells > MOST_CELLS.into() {
        let most = units::cells(MOST_CELLS);
        bail!(Size, "a pattern of over {most} is too large to identify: take its census instead");
    }
    Ok(())
}

/// The same as [`identify_on`], but it reports its progress, and says how far it came with a
/// pattern that it does not know.
#[doc(hidden)]
pub async fn examine(
    cells: &Cells,
    size: Size,
    rule: Rule,
    limit: u64,
    progress: &Progress,
) -> Result<Verdict> {
    check(rule, cells.population().into())?;
    if u32::from(cells.highest_state()) >= rule.states() {
        bail!(Argument, "there is no state {} in {rule}", cells.highest_state());
    }
    examine_shape(Shape::of(cells), size, rule, limit, progress).await
}

/// The same for a `pattern`, on the surface that it names.
#[doc(hidden)]
pub async fn examine_pattern(
    pattern: &Pattern,
    rule: Rule,
    limit: u64,
    progress: &Progress,
) -> Result<Verdict> {
    check(rule, pattern.population())?;
    let size = pattern.size().unwrap_or(Size::PLANE);
    examine_shape(pattern.shape(rule, progress).await?, size, rule, limit, progress).await
}

async fn examine_shape(
    mut shape: Shape,
    size: Size,
    rule: Rule,
    limit: u64,
    progress: &Progress,
) -> Result<Verdict> {
    if rule.has_marks() {
        shape.cells().iter().try_for_each(|cell| rule.check_is_no_boundary(cell.value))?;
        let alive = shape.cells().iter().filter(|cell| rule.is_alive(cell.value));
        shape = Shape::new(alive.map(|cell| Cell { value: 1, ..*cell }).collect());
    }
    let rule = rule.unmarked();
    let shape = wrap::unwrapped_object(shape, size, rule, progress).await?;
    let centred = shape.bounds().centred();
    let start = shape.normalised().moved([centred.x, centred.y]);
    let limit = limit.min(MOST_GENERATIONS);
    // Larger than Life is stepped as a list of cells, which is far slower.
    let cells = (4 * start.population()).max(if rule.is_stepwise() { 100_000 } else { 1_000_000 });
    let mut run = Run::new(&start, rule, false)?;
    let ending =
        run.ending(Limits { generations: limit, cells, seeks_loops: true }, progress).await?;
    let generation = run.generation().min(limit);
    Ok(match Identity::of_ending(&start, &mut run, ending, limit, progress).await? {
        Some(identity) if identity.transient + identity.period <= limit => Verdict::Known(identity),
        _ => {
            let population = run.populations[generation as usize].into();
            Verdict::Unsettled { generation, population, is_overgrown: population > cells }
        }
    })
}

/// Runs `cells` alone on the unbounded plane until they repeat, settle into objects that never meet, or have long
/// grown at a steady rate.
///
/// It gives `None` if that has not happened by generation `limit` (at most ten million), or before
/// they have grown past both a million cells and four times their number. Rules with B0 are refused.
/// For cells that come from a torus, use [`identify_on`].
///
/// ```
/// # mod teralife { pub use {teralife_core::*, teralife_lab::identify::*}; }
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
/// # mod teralife { pub use {teralife_core::*, teralife_lab::identify::*}; }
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
    Ok(examine(cells, size, rule, limit, &Progress::default()).await?.identity())
}

/// [`identify_on`] for a `pattern` under `rule`, on the surface that it names. The space between its cells costs
/// nothing.
pub fn identify_pattern(pattern: &Pattern, rule: Rule, limit: u64) -> Result<Option<Identity>> {
    now(identify_pattern_async(pattern, rule, limit))
}

/// The same as [`identify_pattern`], as a future that yields often. Dropping it cancels the search.
pub async fn identify_pattern_async(
    pattern: &Pattern,
    rule: Rule,
    limit: u64,
) -> Result<Option<Identity>> {
    Ok(examine_pattern(pattern, rule, limit, &Progress::default()).await?.identity())
}
