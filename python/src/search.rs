//! Runs a search of soups on the plane.

use pyo3::prelude::*;
use teralife::Haul;

use crate::{
    call::Call,
    convert::{self, Array, exception},
};

/// An apgcode, a name, a count and the first soups.
type Row = (Option<String>, Option<String>, u64, Vec<u64>);

#[pyclass(module = "teralife._native")]
pub struct Search {
    search: teralife::Search,
    haul: Haul,
}

#[pymethods]
impl Search {
    #[new]
    fn new(root: &str, symmetry: &str, rule: &str) -> PyResult<Self> {
        let search =
            teralife::Search::new(root, symmetry.parse().map_err(exception)?, convert::rule(rule)?);
        Ok(Self { search: search.map_err(exception)?, haul: Haul::default() })
    }

    fn soup<'py>(&self, py: Python<'py>, number: u64) -> PyResult<Array<'py>> {
        convert::array(py, async || self.search.soup(number))
    }

    /// Adds the soups from the first of two `numbers` up to the second to its haul, or as many as there is time for before Ctrl-C.
    fn run(
        &mut self,
        py: Python<'_>,
        numbers: (u64, u64),
        engine: &str,
        threads: usize,
        report: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let options = convert::options(engine, threads)?;
        let mut run = |call: &mut Call| {
            let (mut searcher, mut numbers) = (self.search.start(&options)?, numbers.0..numbers.1);
            while !numbers.is_empty() && call.should_continue(self.haul.soups) {
                self.haul.merge(searcher.run_some(&mut numbers)?);
            }
            searcher.longest().map(|longest| self.haul.merge(longest))
        };
        Call::run(py, report, |call| Some(run(call)))
    }

    /// The number of soups so far, what they have given, and the longest-lived with their lifespans.
    fn haul(&self) -> (u64, Vec<Row>, Vec<(u64, u64)>) {
        let rows = self.haul.finds.iter().map(|(find, sightings)| {
            (
                find.apgcode().map(str::to_owned),
                find.name(),
                sightings.count,
                sightings.soups.clone(),
            )
        });
        let longest = self.haul.longest.iter().map(|it| (it.soup, it.generations));
        (self.haul.soups, rows.collect(), longest.collect())
    }
}
