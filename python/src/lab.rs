//! Identifies patterns, and runs soups until they repeat.

use numpy::PyReadwriteArray2;
use pyo3::{
    prelude::*,
    types::{IntoPyDict, PyDict},
};
use teralife::{Fate, Identity, Soup, Soups, identify_on_async, identify_pattern_async};

use crate::{
    call::Call,
    convert::{self, InputArray, exception},
    pattern::Pattern,
    universe::{Species, species},
};

/// Returns the fields of a `teralife.Identity`, if the cells are known within `generations`.
#[pyfunction]
pub fn identify<'py>(
    py: Python<'py>,
    array: InputArray<'_>,
    surface: &str,
    rule: &str,
    generations: u64,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let (cells, rule) = (convert::cells(&array)?, convert::rule(rule)?);
    let size = convert::size(surface)?;
    fields(py, Call::wait(py, async || identify_on_async(&cells, size, rule, generations).await)?)
}

/// The same for a pattern.
#[pyfunction]
pub fn identify_pattern<'py>(
    py: Python<'py>,
    pattern: &Pattern,
    rule: &str,
    generations: u64,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let rule = convert::rule(rule)?;
    fields(
        py,
        Call::wait(py, async || identify_pattern_async(&pattern.0, rule, generations).await)?,
    )
}

fn fields(py: Python<'_>, found: Option<Identity>) -> PyResult<Option<Bound<'_, PyDict>>> {
    let Some(identity) = found else { return Ok(None) };
    let fields = PyDict::new(py);
    fields.set_item("kind", identity.behaviour.to_string())?;
    fields.set_item("name", identity.name)?;
    fields.set_item("apgcode", &identity.apgcode)?;
    fields.set_item("transient", identity.transient)?;
    fields.set_item("period", identity.period)?;
    fields.set_item("dx", identity.dx)?;
    fields.set_item("dy", identity.dy)?;
    fields.set_item("speed", identity.speed())?;
    fields.set_item("min_population", identity.min_population)?;
    fields.set_item("max_population", identity.max_population)?;
    fields.set_item("growth", identity.growth)?;
    let census = identity.census.iter().map(|kind| (&kind.apgcode, kind.count));
    fields.set_item("census", census.into_py_dict(py)?)?;
    Ok(Some(fields))
}

/// The arguments of `soups`, which Python passes as a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Search {
    surface: String,
    rule: String,
    density: f64,
    seed: u64,
    generations: u64,
    engine: String,
    threads: usize,
    census: bool,
}

/// Runs one soup for each column of `table`, and fills the column with the soup's transient, period
/// and population, or with NaN if the soup does not repeat. Returns each soup's objects, if they are asked for.
#[pyfunction]
pub fn soups(
    py: Python<'_>,
    search: Search,
    mut table: PyReadwriteArray2<'_, f64>,
    report: Option<Py<PyAny>>,
) -> PyResult<Vec<Vec<Species>>> {
    let (size, rule) = (convert::size(&search.surface)?, convert::rule(&search.rule)?);
    let options = convert::options(&search.engine, search.threads)?;
    let first = Soup::new(search.density, search.seed).map_err(exception)?;
    let mut table = table.as_array_mut();
    let soups = Soups::new(size, rule, first, table.ncols() as u64)
        .limit(search.generations)
        .census(search.census);
    let mut fill = |call: &mut Call| {
        let (mut fates, mut objects) = (soups.run(&options)?, Vec::new());
        for (done, mut column) in (0..).zip(table.columns_mut()) {
            let Some(fate) = fates.next_while(|| call.should_continue(done)) else { break };
            column.fill(f64::NAN);
            let Fate { cycle, census, .. } = fate?;
            objects.extend(search.census.then(|| census.map(species).unwrap_or_default()));
            if let Some(cycle) = cycle {
                let numbers = [cycle.transient, cycle.period, cycle.population];
                for (entry, number) in column.iter_mut().zip(numbers) {
                    *entry = number as f64;
                }
            }
        }
        Ok(objects)
    };
    Call::run(py, report, |call| Some(fill(call)))
}
