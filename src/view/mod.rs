//! Drawing a torus: the camera, density maps, and the render pass.
//!
//! Zoomed in, the render pass reads the engine's own buffers. Zoomed out, or with ages, it reads
//! a [`Map`], which is made again only when the cells change or the camera leaves it.

mod camera;
mod map;
mod painter;

pub(crate) use camera::{Camera, Projection};
pub(crate) use map::{Map, Shaded, Style, Window};
pub(crate) use painter::{Layer, Painter, Subject, read_texture, render_target};

pub(crate) use crate::engine::gpu::Picture;
use crate::palette::Rgb;

/// A colour as `unpack4x8unorm` reads it.
fn packed([red, green, blue]: Rgb, opacity: u8) -> u32 {
    u32::from_le_bytes([red, green, blue, opacity])
}
