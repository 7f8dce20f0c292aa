//! The steps from cells to a PNG or a GIF. All are done on the host, so they need no adapter.
//!
//! Cells are counted into [`Samples`], each sample is given a colour, and the colours are scaled to
//! the pixels of an [`Image`], which is then compressed. `src/universe/pictures/` decides what to show.

mod animation;
mod colour_table;
mod image;
mod mask;
mod samples;
mod shading;

pub use animation::{GifCompressor, GifEncoder};
pub use image::{Compressed, Image, View};
pub use mask::Mask;
pub use samples::{Background, Counts, Lattice, Samples};
pub use shading::Ages;

use crate::{Error, ErrorKind, Result};

fn failed(error: impl std::error::Error) -> Error {
    Error::new(ErrorKind::Io, error.to_string())
}

/// Writes a PNG. A pixel is one byte that indexes `colours`, or without those, four bytes of RGBA.
pub fn write_png(
    (width, height): (u32, u32),
    pixels: &[u8],
    colours: Option<Vec<u8>>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    if let Some(colours) = colours {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colours);
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(failed)
}
