//! What differs between a native window and a web page: events, files, the clipboard and timers.

#[cfg(not(target_arch = "wasm32"))]
mod native;
mod screen;
mod surface;
#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::open_window;
