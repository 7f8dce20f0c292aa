//! Pictures of a torus: PNG, and animated GIF. They are shaded on the host, so need no adapter.

mod animation;
mod bitmap;
mod label;
mod pending;

pub use animation::{Animation, RATES, USUAL_RATE};
pub(super) use bitmap::Bitmap;
use bitmap::colours;
pub use pending::PendingFrames;

use crate::{
    Error, ErrorKind, Rect, Result, Rule, Size, memory,
    palette::{PALETTES, Palette},
    units,
};

/// The longest side of any picture, in pixels.
pub const LARGEST: u32 = 16_384;

/// The fewest pixels along a cell that leave room for grid lines.
const GRID_ZOOM: u32 = 3;

/// How a picture is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub palette: Palette,
    pub grid: bool,
    /// Whether the generation is written beneath the cells.
    pub label: bool,
}

/// What a picture shows, and how large.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub region: Rect,
    pub look: Look,
    /// A sample is the square of cells that gets one colour. It has this many cells on a side.
    pub shrink: u32,
    /// A sample is drawn this many pixels on a side.
    pub zoom: u32,
}

impl Frame {
    pub const PNG_SIDE: u32 = 4096;
    pub const GIF_SIDE: u32 = 512;
    /// The zoom of a picture that is made as large as there is room for.
    pub const CLOSE: u32 = 32;

    /// `region` at `zoom` pixels a cell, or shrunk so that no side is above `longest` pixels.
    pub fn new(region: Rect, longest: u32, zoom: u32) -> Self {
        let side = region.width.max(region.height).max(1);
        let shrink = side.div_ceil(longest.into()) as u32;
        let look = Look { palette: PALETTES[0], grid: false, label: false };
        Self { region, look, shrink, zoom: zoom.min((u64::from(longest) / side) as u32).max(1) }
    }

    /// The region that shows cells within `bounds`, with a little space around them.
    pub fn region_around(bounds: Option<Rect>, size: Size) -> Rect {
        let region = bounds.unwrap_or(Rect::new(0, 0, 1, 1)).widened(1);
        region.intersection(size.rect()).unwrap_or(size.rect())
    }

    /// Whether a cell really is `zoom` pixels wide.
    pub fn has_zoom(&self, zoom: u32) -> bool {
        (self.shrink, self.zoom) == (1, zoom)
    }

    /// Whether grid lines are wanted, and there is room for them.
    pub fn has_grid(&self) -> bool {
        self.look.grid && self.zoom >= GRID_ZOOM
    }

    fn samples(&self) -> (usize, usize) {
        let count = |cells: u64| cells.div_ceil(self.shrink.into()) as usize;
        (count(self.region.width), count(self.region.height))
    }

    /// The width and height of the whole picture.
    fn pixels(&self) -> (u32, u32) {
        let (width, height) = self.cell_pixels();
        if !self.look.label {
            return (width, height);
        }
        (width.max(label::LEAST_WIDTH), height + label::height(width))
    }

    /// The width and height of the part that shows cells, which is at the top left.
    fn cell_pixels(&self) -> (u32, u32) {
        (self.samples().0 as u32 * self.zoom, self.samples().1 as u32 * self.zoom)
    }

    /// The most memory that making the picture takes: a byte for each pixel, and room for the
    /// compressed form, which may move once as it grows.
    fn bytes(&self, rule: Rule) -> u64 {
        let (across, down) = self.samples();
        let samples = across as u64 * down as u64;
        let pixels = u64::from(self.pixels().0) * u64::from(self.pixels().1);
        let bits = if self.shrink == 1 { rule.bit_planes() as u64 } else { 8 };
        pixels + pixels / 4 + 3 * samples * bits / 8
    }

    fn too_large(&self, rule: Rule, available: &str) -> Error {
        let (width, height) = self.pixels();
        let needed = units::bytes(self.bytes(rule));
        let why = format!(
            "a picture of {width}x{height} pixels needs {needed} of memory and {available} is available: make it smaller"
        );
        Error::new(ErrorKind::Memory, why)
    }

    /// Fails if there is too little memory to make the picture.
    pub fn check_memory(&self, rule: Rule) -> Result<()> {
        match memory::shortfall(self.bytes(rule)) {
            Some(budget) => Err(self.too_large(rule, &units::bytes(budget))),
            None => Ok(()),
        }
    }
}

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
