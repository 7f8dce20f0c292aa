//! Wraps the library's `Universe`, method by method.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use teralife::{Census, Chance, ErrorKind, Format, Options, Size, Soup};

use crate::{
    call::Call,
    convert::{self, Array, InputArray, RectTuple, Shape, exception},
    lock::UniverseLock,
    pattern::Pattern,
    picture::Look,
};

/// An apgcode, a name, the number of objects and the number of their cells.
pub type Species = (String, Option<&'static str>, u64, u64);

pub fn species(census: Census) -> Vec<Species> {
    census
        .species
        .into_iter()
        .map(|kind| (kind.apgcode, kind.name, kind.count, kind.cells))
        .collect()
}

#[pyclass(frozen, module = "teralife._native")]
pub struct Universe {
    lock: UniverseLock,
    options: Options,
    #[pyo3(get)]
    shape: Shape,
    #[pyo3(get)]
    surface: String,
}

impl Universe {
    /// Runs `work` on the universe, without the GIL.
    fn wait<T: Send>(
        &self,
        py: Python<'_>,
        work: impl AsyncFnOnce(&mut teralife::Universe) -> teralife::Result<T> + Send,
    ) -> PyResult<T> {
        self.lock.with(py, |universe| Call::wait(py, async move || work(universe).await))
    }
}

#[pymethods]
impl Universe {
    #[new]
    fn new(
        py: Python<'_>,
        surface: &str,
        rule: &str,
        engine: &str,
        threads: usize,
        expected_generations: u64,
    ) -> PyResult<Self> {
        let (size, rule) = (convert::size(surface)?, convert::rule(rule)?);
        let options = convert::options(engine, threads)?.expected_generations(expected_generations);
        let make = async || teralife::Universe::new_async(size, rule, &options).await;
        Ok(Self {
            lock: UniverseLock::new(Call::wait(py, make)?),
            options,
            shape: convert::shape(size),
            surface: size.surface_text(),
        })
    }

    /// Calls `work`, while other threads that use this universe wait.
    fn with_lock<'py>(&self, work: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let _guard = self.lock.acquire(work.py())?;
        work.call0()
    }

    fn rule(&self, py: Python<'_>) -> PyResult<String> {
        self.lock.with(py, |universe| Ok(universe.rule().to_string()))
    }

    fn rule_definition(&self, py: Python<'_>) -> PyResult<String> {
        self.lock.with(py, |universe| Ok(universe.rule().definition()))
    }

    fn states(&self, py: Python<'_>) -> PyResult<u32> {
        self.lock.with(py, |universe| Ok(universe.rule().states()))
    }

    fn set_rule(&self, py: Python<'_>, rule: &str) -> PyResult<()> {
        let rule = convert::rule(rule)?;
        self.wait(py, async |universe| match rule.chance() {
            Chance::NONE => universe.set_rule(rule.with_chance(universe.rule().chance())?),
            _ => universe.set_rule(rule),
        })
    }

    fn engine(&self, py: Python<'_>) -> PyResult<String> {
        self.lock.with(py, |universe| Ok(universe.engine().to_string()))
    }

    fn generation(&self, py: Python<'_>) -> PyResult<u64> {
        self.lock.with(py, |universe| Ok(universe.generation()))
    }

    fn seed(&self, py: Python<'_>) -> PyResult<Option<u64>> {
        self.lock.with(py, |universe| Ok(universe.seed()))
    }

    fn population(&self, py: Python<'_>) -> PyResult<u128> {
        self.wait(py, async |universe| universe.population_u128_async().await)
    }

    fn checksum(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.wait(py, async |universe| match universe.checksum_async().await {
            Err(error) if error.kind() == ErrorKind::Size => Ok(None),
            checksum => Ok(Some(checksum?.to_string())),
        })
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<RectTuple>> {
        self.wait(py, async |universe| Ok(universe.bounds_async().await?.map(convert::rect_tuple)))
    }

    fn occupied(&self, py: Python<'_>, rect: RectTuple) -> PyResult<Vec<RectTuple>> {
        let rect = convert::rect(rect);
        let parts = self.wait(py, async |universe| universe.occupied_async(rect).await)?;
        Ok(parts.into_iter().map(convert::rect_tuple).collect())
    }

    fn census(&self, py: Python<'_>) -> PyResult<Vec<Species>> {
        self.wait(py, async |universe| universe.census_async().await).map(species)
    }

    fn chance(&self, py: Python<'_>) -> PyResult<Option<(f64, f64, u64)>> {
        let chance = self.lock.with(py, |universe| Ok(universe.rule().chance()))?;
        Ok((chance != Chance::NONE)
            .then(|| (chance.update_probability(), chance.noise(), chance.seed())))
    }

    fn set_chance(&self, py: Python<'_>, update: f64, noise: f64, seed: u64) -> PyResult<()> {
        self.wait(py, async |universe| {
            universe.set_rule(universe.rule().with_chance(Chance::new(update, noise, seed)?)?)
        })
    }

    /// The caller has the locks of both, and `other` is not this one.
    fn distance(&self, py: Python<'_>, other: &Self) -> PyResult<u64> {
        other
            .lock
            .with(py, |other| self.wait(py, async |universe| universe.distance_async(other).await))
    }

    fn density<'py>(&self, py: Python<'py>, block: u32) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.wait(py, async |universe| universe.density_async(block).await)?.into_pyarray(py))
    }

    /// The births and the deaths of each generation in turn.
    fn activity<'py>(
        &self,
        py: Python<'py>,
        generations: u64,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let activities = self.wait(py, async |universe| {
            // Counting births slows some engines, so one is made for that only when it is first asked for.
            if universe.activity_async(0).await.is_err() {
                let mut snapshot = Vec::new();
                universe.write_async(Format::Snapshot, &mut snapshot).await?;
                let (pattern, options) =
                    (teralife::Pattern::from_bytes(snapshot)?, self.options.clone().activity(true));
                *universe = teralife::Universe::from_pattern_async(&pattern, &options).await?;
            }
            universe.activity_async(generations).await
        })?;
        let counts = activities.into_iter().flat_map(|it| [it.births, it.deaths]);
        Ok(Vec::from_iter(counts.map(u64::cast_signed)).into_pyarray(py))
    }

    /// The period, and the generation since which it has held.
    fn run_until_stable(&self, py: Python<'_>, limit: u64) -> PyResult<Option<(u64, u64)>> {
        let found = self.lock.with(py, |universe| {
            Call::run(py, None, |call| {
                Some(universe.run_until_stable(limit, |_| call.should_continue(0)))
            })
        })?;
        Ok(found.map(|stable| (stable.period, stable.since)))
    }

    fn fill(&self, py: Python<'_>, density: f64, seed: u64, patch: Shape) -> PyResult<()> {
        let soup = Soup::new(density, seed).map_err(exception)?;
        self.wait(py, async |universe| match patch {
            Some((rows, columns)) => universe.fill_patch(Size::new(columns, rows)?, soup),
            None => universe.fill_async(soup).await,
        })
    }

    fn read<'py>(&self, py: Python<'py>, rect: RectTuple) -> PyResult<Array<'py>> {
        let rect = convert::rect(rect);
        self.lock.with(py, |universe| {
            convert::array(py, async move || universe.region_async(rect).await)
        })
    }

    fn write(&self, py: Python<'_>, x: i64, y: i64, array: InputArray<'_>) -> PyResult<()> {
        let cells = convert::cells(&array)?;
        self.wait(py, async |universe| universe.set_region(x, y, &cells))
    }

    fn load(&self, py: Python<'_>, pattern: &Pattern) -> PyResult<()> {
        self.wait(py, async |universe| universe.load_async(&pattern.0).await)
    }

    fn stamp(&self, py: Python<'_>, x: i64, y: i64, pattern: &Pattern) -> PyResult<()> {
        self.wait(py, async |universe| universe.stamp_async(x, y, &pattern.0).await)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        self.wait(py, async |universe| universe.save_with_warnings_async(path).await)
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.wait(py, async |universe| universe.write_async(Format::Snapshot, &mut bytes).await)?;
        Ok(bytes)
    }

    fn picture(&self, py: Python<'_>, look: Look) -> PyResult<Vec<u8>> {
        let options = look.options().map_err(exception)?;
        self.wait(py, async |universe| universe.picture_with_async(&options).await)
    }

    fn record(
        &self,
        py: Python<'_>,
        path: PathBuf,
        generations: u64,
        look: Look,
        report: Option<Py<PyAny>>,
    ) -> PyResult<Vec<String>> {
        let options = look.options().map_err(exception)?;
        self.lock.with(py, |universe| {
            let start = universe.generation();
            Call::run(py, report, |call| {
                let goes_on = |now| call.should_continue(now - start);
                Some(universe.record_while(path, generations, &options, goes_on))
            })
        })
    }

    fn step(&self, py: Python<'_>, generations: u64, report: Option<Py<PyAny>>) -> PyResult<()> {
        self.lock.with(py, |universe| {
            let start = universe.generation();
            Call::run(py, report, |call| {
                Some(universe.step_while(generations, |now| call.should_continue(now - start)))
            })
        })
    }

    fn trace<'py>(
        &self,
        py: Python<'py>,
        generations: u64,
        report: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let mut populations = Vec::new();
        let ended = self.lock.with(py, |universe| {
            let start = universe.generation();
            Call::run(py, report, |call| {
                let traced =
                    universe.trace_while(generations, |now| call.should_continue(now - start));
                Some(traced.map(|counts| populations = counts))
            })
        });
        // The counts are signed, so that their differences can be negative.
        let signed: Vec<i64> = populations.into_iter().map(u64::cast_signed).collect();
        let array = signed.into_pyarray(py);
        if let Err(stop) = ended {
            stop.value(py).setattr("partial", array)?;
            return Err(stop);
        }
        Ok(array)
    }
}
