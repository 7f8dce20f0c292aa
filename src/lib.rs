//! Conway's Game of Life, and its relatives, on a torus of billions of cells.
//!
//! A [`Universe`] holds the cells, on a GPU or on the CPU. Every engine gives the same cells. With
//! [`Size::PLANE`] for its size, it has no wrap, and a [`Size`] can also be any other of Golly's surfaces.
//!
//! ```
//! use teralife::{Options, Pattern, Rule, Size, Soup, Universe};
//!
//! let mut universe = Universe::new(Size::new(512, 512)?, Rule::LIFE, &Options::new())?;
//! universe.load(&Pattern::builtin("r-pentomino")?)?;
//! universe.step(1103)?;
//! assert_eq!(universe.population()?, 116);
//!
//! universe.fill(Soup::new(0.375, 7)?)?;
//! universe.step(100)?;
//! println!("{} cells, checksum {}", universe.population()?, universe.checksum()?);
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! A [`Search`] counts what comes out of soups on the plane. [`Soups`] runs many small tori until each repeats,
//! [`identify`] says what a pattern is, and
//! [`Universe::census_async`] what a torus holds. [`Boards`] steps a batch of arrays, and a [`Chance`] makes
//! a rule asynchronous or noisy.
//!
//! With `default-features = false`, neither the window nor the command line is compiled.

#[cfg(feature = "window")]
mod app;
#[cfg(any(feature = "cli", feature = "window"))]
mod bench;
#[cfg(not(target_arch = "wasm32"))]
mod boards;
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
mod cli;
mod clock;
#[cfg(feature = "mpi")]
mod cluster;
mod engine;
#[cfg(feature = "window")]
mod platform;
mod search;
#[cfg(not(target_arch = "wasm32"))]
mod soups;
#[cfg(test)]
mod tests;
mod universe;
#[cfg(feature = "cli")]
mod verify;
#[cfg(feature = "window")]
mod view;
#[cfg(any(feature = "cli", feature = "window"))]
mod world;

#[cfg(feature = "window")]
use teralife_core::glow;
#[cfg(any(feature = "cli", feature = "window"))]
use teralife_core::rules;
use teralife_core::{
    error, format, identity, life, memory, palette, process, progress, threads, units,
};
use teralife_lab as lab;

#[cfg(not(target_arch = "wasm32"))]
pub use boards::Boards;
/// The `teralife` command. It is public only so that the binary can call it.
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use engine::Options;
pub use error::{Error, ErrorKind, Result};
pub use format::{Format, Pattern};
pub use identity::Behaviour;
pub use lab::{
    census::{Census, Species},
    identify::{
        Identity, ObjectCount, identify, identify_async, identify_on, identify_on_async,
        identify_pattern, identify_pattern_async,
    },
    search::{Find, Haul, Lifespan, Sightings, Symmetry},
};
pub use life::{Cells, Chance, Checksum, Rect, Rule, Size, Soup};
pub use search::{Search, Searcher};
#[cfg(not(target_arch = "wasm32"))]
pub use soups::{Cycle, Fate, Fates, Soups};
pub use teralife_engine::EngineKind;
#[cfg(not(target_arch = "wasm32"))]
pub use universe::Stable;
pub use universe::{
    Activity, Universe,
    pictures::{Colouring, PictureOptions},
};
