//! A pattern that has been checked and measured.

use std::path::PathBuf;

use pyo3::prelude::*;
use teralife::Rule;

use crate::{
    call::Call,
    convert::{self, Array, Shape, exception},
};

#[pyclass(frozen, module = "teralife._native")]
pub struct Pattern(pub teralife::Pattern);

/// The rule to put in the place of the file's, when the user gives this `rule`.
fn overriding(rule: Option<&str>) -> PyResult<Option<Rule>> {
    rule.map_or(Ok(None), Rule::parse_overriding).map_err(exception)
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
        self.0.rule().unwrap_or(Rule::LIFE).to_string()
    }

    fn default_shape(&self, rule: &str) -> PyResult<Shape> {
        Ok(convert::shape(self.0.default_size(convert::rule(rule)?)))
    }

    fn on_torus(&self) -> Self {
        Self(self.0.on_torus())
    }

    fn warnings(&self, rule: &str) -> PyResult<Vec<String>> {
        Ok(self.0.warnings(convert::rule(rule)?))
    }

    fn to_array<'py>(&self, py: Python<'py>, rule: &str) -> PyResult<Array<'py>> {
        let rule = convert::rule(rule)?;
        convert::array(py, async || self.0.to_cells(rule))
    }
}
