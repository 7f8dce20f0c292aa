//! Steps batches of boards.

use numpy::PyReadwriteArrayDyn;
use pyo3::prelude::*;
use teralife::Chance;

use crate::{
    call::Call,
    convert::{self, exception},
};

#[pyclass(frozen, module = "teralife._native")]
pub struct Boards {
    boards: teralife::Boards,
    /// The most states that any of the rules has.
    #[pyo3(get)]
    states: u32,
}

#[pymethods]
impl Boards {
    /// Each board, or all of them, has the rule that its entry of `choices` picks from the `rules`.
    #[new]
    fn new(
        surface: &str,
        count: usize,
        rules: Vec<String>,
        choices: Vec<usize>,
        chance: Option<(f64, f64, u64)>,
    ) -> PyResult<Self> {
        let parse = |text: &String| match chance {
            Some((update, noise, seed)) => {
                let rule = convert::rule(text)?;
                Chance::new(update, noise, seed)
                    .and_then(|it| rule.with_chance(it))
                    .map_err(exception)
            }
            None => convert::rule(text),
        };
        let rules = rules.iter().map(parse).collect::<PyResult<Vec<_>>>()?;
        let states = rules.iter().map(teralife::Rule::states).max().unwrap_or(2);
        let chosen = choices.into_iter().filter_map(|choice| rules.get(choice).copied()).collect();
        Ok(Self {
            boards: teralife::Boards::new(convert::size(surface)?, count, chosen)
                .map_err(exception)?,
            states,
        })
    }

    /// Fails if so many `frames` would not fit in memory.
    fn check_memory(&self, frames: u64) -> PyResult<()> {
        self.boards.bytes(frames).map(drop).map_err(exception)
    }

    /// `steps` are the frames to make after the first, or none to advance the `cells` in place, and the generations
    /// for each.
    fn run(
        &self,
        mut cells: PyReadwriteArrayDyn<'_, u8>,
        steps: (Option<u64>, u64),
        engine: &str,
        threads: usize,
        report: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let (frames, every) = steps;
        let (py, options) = (cells.py(), convert::options(engine, threads)?);
        let (cells, generations) =
            (cells.as_slice_mut()?, every as f64 * frames.unwrap_or(1) as f64);
        Call::run(py, report, |call| {
            let goes_on = |share: f64| call.should_continue((share * generations) as u64);
            Some(match frames {
                Some(_) => self.boards.trajectory(cells, every, &options, goes_on),
                None => self.boards.evolve(cells, every, &options, goes_on),
            })
        })
    }
}
