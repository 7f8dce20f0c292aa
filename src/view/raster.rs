//! Draws layers with no GPU: the twin of `from_map` in `shaders/draw.wgsl`.

use super::{Colours, Layer, Subject, packed};
use crate::palette::Rgb;

/// Pixels row by row, each the bytes red, green, blue and opacity.
#[derive(Default)]
pub(crate) struct Raster {
    pub size: [u32; 2],
    pub pixels: Vec<u32>,
}

/// A packed colour with each channel scaled by `share` in 255ths.
fn scaled(colour: u32, share: u32) -> u32 {
    // Two channels at a time, each with a byte of room above it.
    let scale = |pair: u32| {
        let product = (pair & 0x00FF_00FF) * share + 0x0080_0080;
        (product + (product >> 8 & 0x00FF_00FF)) >> 8 & 0x00FF_00FF
    };
    scale(colour) | scale(colour >> 8) << 8
}

/// `ink`, which has been scaled by its own opacity, over `paper`.
pub(crate) fn blended(paper: u32, ink: u32) -> u32 {
    let paper = scaled(paper, 255 - (ink >> 24)).to_le_bytes();
    let ink = ink.to_le_bytes();
    u32::from_le_bytes([0, 1, 2, 3].map(|channel| paper[channel].saturating_add(ink[channel])))
}

/// What lies under one column or one row of pixels.
#[derive(Clone, Copy, PartialEq)]
struct Under {
    /// How far into the map's window it is, if it is in it.
    place: Option<u32>,
    is_line: bool,
}

impl Raster {
    pub fn clear(&mut self, size: [u32; 2], colour: Rgb) {
        self.size = size;
        self.pixels.clear();
        self.pixels.resize(size[0] as usize * size[1] as usize, packed(colour, 255));
    }

    /// Draws `layer`, which lies within the raster, if it is of a map on the host.
    pub fn draw(&mut self, layer: &Layer) {
        let Subject::Map(map) = &layer.subject else { return };
        let Colours::Host(colours) = &map.colours else { return };
        let (window, projection) = (map.plan.window, layer.projection);
        let lines = scaled(layer.lines() | 0xFF00_0000, layer.lines() >> 24);
        let under = |axis: usize, pixel: u32| {
            let cell_at = |pixel: f64| projection.cell_at([pixel; 2])[axis];
            let cell = cell_at(pixel.into());
            let on_torus: [u32; 2] = projection.size.locate(cell, cell).into();
            Under {
                place: window.place_of(axis, window.texel_of(axis, on_torus[axis])),
                is_line: lines != 0 && cell != cell_at(f64::from(pixel) - 1.0),
            }
        };
        let columns: Vec<Under> = (0..projection.pixels[0]).map(|x| under(0, x)).collect();
        let dead = packed(layer.palette.dead, 255);
        let [left, top] = layer.first_pixel.map(|at| at as usize);
        let stride = self.size[0] as usize;
        let mut above = None;
        for y in 0..projection.pixels[1] {
            let row = under(1, y);
            let first = (top + y as usize) * stride + left;
            if above.replace(row) == Some(row) {
                self.pixels.copy_within(first - stride..first - stride + columns.len(), first);
                continue;
            }
            let texels = row.place.map(|row| &colours[(row * window.size[0]) as usize..]);
            for (pixel, column) in self.pixels[first..].iter_mut().zip(&columns) {
                *pixel = texels.zip(column.place).map_or(dead, |(texels, x)| texels[x as usize]);
                if row.is_line || column.is_line {
                    *pixel = blended(*pixel, lines);
                }
            }
        }
    }
}
