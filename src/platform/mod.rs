//! What differs between a native window and a web page: events, files, the clipboard and timers.

#[cfg(not(target_arch = "wasm32"))]
mod clipboard;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
mod screen;
mod surface;
#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::open_window;
