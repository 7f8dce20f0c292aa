//! The native half of the Python package. It uses Golly's coordinates and arrays of bytes. The
//! modules in `teralife/` add NumPy's conventions, and define everything that users call.

mod boards;
mod call;
mod convert;
mod lab;
mod lock;
mod pattern;
mod picture;
mod search;
mod universe;

// Reading a caller's array, forking and the end of the interpreter all count on the GIL. So a
// free-threaded Python turns it on when it imports this module.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        boards::Boards,
        call::close,
        lab::{identify, identify_pattern, soups},
        pattern::{Pattern, resized},
        search::Search,
        universe::Universe,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Lets the library say on stderr that a driver gives wrong results.
    #[pymodule_init]
    fn init() {
        let filter = env_logger::Env::default().default_filter_or("off,teralife=error");
        // It fails only if an earlier import has done the same.
        _ = env_logger::Builder::from_env(filter).try_init();
    }
}
