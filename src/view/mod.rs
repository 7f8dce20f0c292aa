//! Draws a universe: the camera, density maps, the render pass, and its equivalent on the CPU.
//!
//! Zoomed in on a GPU, the render pass reads the engine's own buffers. Otherwise it reads a
//! [`Map`], which is made again only when the cells change or the camera leaves it.

mod camera;
mod layer;
mod map;
mod painter;
mod raster;
mod window;

pub(crate) use camera::{Camera, Projection};
pub(crate) use layer::{Layer, LayerContent};
pub(crate) use map::{Colouring, Colours, Map, MapSpec, Scan, ShadedMap, Slice, Style};
pub(crate) use painter::{Painter, capture};
#[cfg(test)]
pub(crate) use painter::{read_texture, render_target};
pub(crate) use raster::{Raster, blended};
pub(crate) use window::Window;

pub(crate) use crate::engine::gpu::CellBuffers;
use crate::palette::Rgb;

/// Packs a colour as WGSL's `unpack4x8unorm` reads it.
fn packed([red, green, blue]: Rgb, opacity: u8) -> u32 {
    u32::from_le_bytes([red, green, blue, opacity])
}
