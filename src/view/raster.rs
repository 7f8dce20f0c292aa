//! Draws layers with no GPU. It gives the same pixels as `from_map` in `shaders/draw.wgsl`.

use super::{Colours, Layer, LayerContent, packed};
use crate::palette::Rgb;

/// An image, row by row. A pixel's bytes are red, green, blue and opacity.
#[derive(Default)]
pub(crate) struct Raster {
    pub size: [u32; 2],
    pub pixels: Vec<u32>,
}

/// Multiplies each channel of a packed colour by `share` / 255.
fn scaled(colour: u32, share: u32) -> u32 {
    // Two channels are scaled at once. Each has a free byte above it for the product.
    let scale = |pair: u32| {
        let product = (pair & 0x00FF_00FF) * share + 0x0080_0080;
        (product + (product >> 8 & 0x00FF_00FF)) >> 8 & 0x00FF_00FF
    };
    scale(colour) | scale(colour >> 8) << 8
}

/// Blends `foreground`, which has premultiplied alpha, over `background`.
pub(crate) fn blended(background: u32, foreground: u32) -> u32 {
    let background = scaled(background, 255 - (foreground >> 24)).to_le_bytes();
    let foreground = foreground.to_le_bytes();
    let sum = |channel: usize| background[channel].saturating_add(foreground[channel]);
    u32::from_le_bytes([0, 1, 2, 3].map(sum))
}

/// What lies under one column or one row of pixels.
#[derive(Clone, Copy, PartialEq)]
struct PixelSource {
    /// Its texel's offset in the map's window, or `None` if it is outside the window.
    offset: Option<u32>,
    /// Which of the layer's two kinds of grid line it is, if either.
    line: Option<usize>,
}

impl Raster {
    pub fn clear(&mut self, size: [u32; 2], colour: Rgb) {
        self.size = size;
        self.pixels.clear();
        self.pixels.resize(size[0] as usize * size[1] as usize, packed(colour, 255));
    }

    /// Draws `layer`, which must lie within the raster. Only a map on the host can be drawn.
    pub fn draw(&mut self, layer: &Layer) {
        let LayerContent::Map(map) = &layer.subject else { return };
        let Colours::Host(colours) = &map.colours else { return };
        let (window, projection) = (map.spec.window, layer.projection_of_grid());
        let lines = layer.lines().map(|line| scaled(line | 0xFF00_0000, line >> 24));
        let tens = layer.tens();
        let source_of = |axis: usize, pixel: u32| {
            let cell_at = |pixel: f64| projection.cell_at([pixel; 2])[axis];
            let cell = cell_at(pixel.into());
            let on_torus: [u32; 2] = projection.size.locate(cell, cell).into();
            let is_line = lines != [0; 2] && cell != cell_at(f64::from(pixel) - 1.0);
            PixelSource {
                offset: window.offset_of(axis, window.texel_of(axis, on_torus[axis])),
                line: is_line.then_some((on_torus[axis] + tens[axis]).is_multiple_of(10).into()),
            }
        };
        let columns: Vec<PixelSource> =
            (0..projection.pixels[0]).map(|x| source_of(0, x)).collect();
        let dead = packed(layer.palette.dead, 255);
        let [left, top] = layer.first_pixel.map(|at| at as usize);
        let stride = self.size[0] as usize;
        let mut above = None;
        for y in 0..projection.pixels[1] {
            let row = source_of(1, y);
            let first = (top + y as usize) * stride + left;
            if above.replace(row) == Some(row) {
                self.pixels.copy_within(first - stride..first - stride + columns.len(), first);
                continue;
            }
            let texels = row.offset.map(|row| &colours[(row * window.size[0]) as usize..]);
            for (pixel, column) in self.pixels[first..].iter_mut().zip(&columns) {
                *pixel = texels.zip(column.offset).map_or(dead, |(texels, x)| texels[x as usize]);
                if let Some(line) = row.line.max(column.line) {
                    *pixel = blended(*pixel, lines[line]);
                }
            }
        }
    }
}
