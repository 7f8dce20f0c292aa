//! Converts between Python's values and the library's.

use std::sync::LazyLock;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{
    exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
};
use teralife::{Cells, EngineKind, Error, ErrorKind, Options, Rect, Rule, Size};

use crate::call::Call;

pub type Array<'py> = Bound<'py, PyArray2<u8>>;
pub type InputArray<'py> = PyReadonlyArray2<'py, u8>;
/// The rows and the columns of a world, or `None` for an endless one.
pub type Shape = Option<(u32, u32)>;
/// A rectangle as x, y, width and height.
pub type RectTuple = (i64, i64, u64, u64);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Memory => PyMemoryError::new_err(message),
        ErrorKind::Io => PyOSError::new_err(message),
        ErrorKind::Adapter | ErrorKind::Device => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Parsing a rule takes longer than stepping a small array, so the default rule is not parsed.
pub fn rule(text: &str) -> PyResult<Rule> {
    if text == "B3/S23" { Ok(Rule::LIFE) } else { text.parse().map_err(exception) }
}

/// Python passes each surface in Golly's spelling.
pub fn size(surface: &str) -> PyResult<Size> {
    Size::from_golly(surface).map_err(exception)
}

pub fn shape(size: Size) -> Shape {
    (!size.is_endless()).then(|| (size.height(), size.width()))
}

pub fn rect_tuple(rect: Rect) -> RectTuple {
    (rect.x, rect.y, rect.width, rect.height)
}

pub fn rect((x, y, width, height): RectTuple) -> Rect {
    Rect::new(x, y, width, height)
}

/// All universes share one device, so that only the first waits for it.
pub fn options(engine: &str, threads: usize) -> PyResult<Options> {
    static SHARED: LazyLock<Options> = LazyLock::new(|| Options::new().share_device());
    let Some(kind) = EngineKind::named(engine) else {
        let why = format!(
            "the engine is 'auto', 'cpu', 'gpu', 'hashlife' or 'reference', not {engine:?}"
        );
        return Err(PyValueError::new_err(why));
    };
    Ok(SHARED.clone().engine(kind).threads(threads))
}

/// Packs an array in C order into cells. The GIL keeps other threads from changing it meanwhile.
pub fn cells(array: &InputArray<'_>) -> PyResult<Cells> {
    let side = |axis: usize| u32::try_from(array.shape()[axis]);
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array is not in C order"));
    }
    Cells::from_bytes(side(1)?, side(0)?, array.as_slice()?).map_err(exception)
}

/// Calls `read` without the GIL, and unpacks its cells into an array.
pub fn array<'py>(
    py: Python<'py>,
    read: impl AsyncFnOnce() -> teralife::Result<Cells> + Send,
) -> PyResult<Array<'py>> {
    let (shape, bytes) = Call::wait(py, async move || {
        let cells = read().await?;
        Ok(([cells.height() as usize, cells.width() as usize], cells.to_bytes()?))
    })?;
    bytes.into_pyarray(py).reshape(shape)
}
