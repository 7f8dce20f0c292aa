//! A pattern that has been checked and measured.

use std::path::PathBuf;

use pyo3::prelude::*;
use teralife::{Rule, Size};

use crate::{
    call::Call,
    convert::{self, Array, exception},
};

#[pyclass(frozen, module = "teralife._native")]
pub struct Pattern(pub teralife::Pattern);

/// The rule to put in the place of the file's, when the user gives this `rule`.
fn overriding(rule: Option<&str>) -> PyResult<Option<Rule>> {
    rule.map(convert::rule).transpose()
}

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, rule: Option<&str>) -> PyResult<Self> {
        let rule = overriding(rule)?;
        Call::wait(py, async move || teralife::Pattern::open_async(path, rule).await).map(Self)
    }

    #[staticmethod]
    #[pyo3(signature = (content, rule = None))]
    fn parse(py: Python<'_>, content: &[u8], rule: Option<&str>) -> PyResult<Self> {
        let rule = overriding(rule)?;
        let read = || match rule {
            Some(rule) => teralife::Pattern::from_bytes_under(content, rule),
            None => teralife::Pattern::from_bytes(content),
        };
        Call::run(py, None, |_| Some(read())).map(Self)
    }

    #[staticmethod]
    fn builtin(name: &str) -> PyResult<Self> {
        teralife::Pattern::builtin(name).map(Self).map_err(exception)
    }

    #[getter]
    fn rule(&self) -> String {
        self.0.rule().unwrap_or(Rule::LIFE).definition()
    }

    fn default_surface(&self, rule: &str) -> PyResult<String> {
        Ok(self.0.default_size(convert::rule(rule)?).as_golly_writes_it())
    }

    /// The rows and columns that it gets on a surface with an end, when none are given.
    fn default_shape(&self) -> (u32, u32) {
        let size = self.0.default_torus();
        (size.height(), size.width())
    }

    fn warnings(&self, rule: &str) -> PyResult<Vec<String>> {
        Ok(self.0.warnings(convert::rule(rule)?))
    }

    fn to_array<'py>(&self, py: Python<'py>, rule: &str) -> PyResult<Array<'py>> {
        let rule = convert::rule(rule)?;
        convert::array(py, async || self.0.to_cells(rule))
    }
}

/// A `surface` with other sides. An endless one becomes a torus.
#[pyfunction]
pub fn resized(surface: &str, rows: u32, columns: u32) -> PyResult<String> {
    let (old, sides) = (convert::size(surface)?, Size::new(columns, rows));
    let new = if old.is_endless() { sides } else { sides.and_then(|it| it.on(old.surface())) };
    Ok(new.map_err(exception)?.as_golly_writes_it())
}
