//! Pictures of a torus: PNG, and animated GIF. They are shaded on the host, so need no adapter.

use std::io::Write;

use super::{Encoder, Occupancy, save::scan};
use crate::{
    Cells, Error, ErrorKind, Rect, Result, Rule,
    error::bail,
    life::low_bits,
    memory,
    palette::{PALETTES, mix, strength},
    progress::Progress,
    units,
};

/// The longest side of any picture, in pixels.
pub(crate) const LARGEST: u32 = 16_384;

/// What a picture shows, and how large.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub region: Rect,
    /// Cells along a side of one sample.
    shrink: u32,
    /// Pixels along a side of one sample.
    zoom: u32,
}

impl Frame {
    pub const PNG_SIDE: u32 = 4096;

    /// `region` at `zoom` pixels a cell, or shrunk so that no side is above `longest` pixels.
    pub fn new(region: Rect, longest: u32, zoom: u32) -> Self {
        let side = region.width.max(region.height).max(1);
        let shrink = side.div_ceil(longest.into()) as u32;
        Self { region, shrink, zoom: zoom.min((u64::from(longest) / side) as u32).max(1) }
    }

    /// Whether a cell really is `zoom` pixels wide.
    pub fn has_zoom(&self, zoom: u32) -> bool {
        (self.shrink, self.zoom) == (1, zoom)
    }

    fn samples(&self) -> (usize, usize) {
        (
            self.region.width.div_ceil(self.shrink.into()) as usize,
            self.region.height.div_ceil(self.shrink.into()) as usize,
        )
    }

    fn pixels(&self) -> (u32, u32) {
        (self.samples().0 as u32 * self.zoom, self.samples().1 as u32 * self.zoom)
    }

    /// The most memory that making the picture takes: a byte for each pixel, and room for the
    /// compressed form, which may move once as it grows.
    fn bytes(&self, rule: Rule) -> u64 {
        let (across, down) = self.samples();
        let samples = across as u64 * down as u64;
        let pixels = samples * u64::from(self.zoom).pow(2);
        let bits = if self.shrink == 1 { rule.planes() as u64 } else { 8 };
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

/// Turns rows of cells into rows of colour indices. At full size an index is a state. Shrunk, it
/// is the commonest *kind* of cell in the sample (a colour, or dying) and how full the sample is.
struct Shader {
    frame: Frame,
    rule: Rule,
    kinds: usize,
    /// For each sample of the unfinished row, the cells of each kind.
    counts: Vec<u64>,
    y: u64,
    indices: Vec<u8>,
}

impl Shader {
    fn new(frame: Frame, rule: Rule) -> Self {
        let kinds = rule.kinds();
        Self {
            frame,
            rule,
            kinds,
            counts: vec![0; frame.samples().0 * kinds],
            y: 0,
            indices: Vec::new(),
        }
    }

    /// Takes the memory for all the pixels, or gives an error where growing would abort.
    fn reserve(&mut self) -> Result<()> {
        self.frame.check_memory(self.rule)?;
        let (width, height) = self.frame.pixels();
        let reserved = self.indices.try_reserve_exact(width as usize * height as usize);
        reserved.map_err(|_| self.frame.too_large(self.rule, "less"))
    }

    fn levels(&self) -> usize {
        255 / self.kinds
    }

    fn colours(&self) -> Vec<u8> {
        let (palette, levels) = (PALETTES[0], self.levels());
        if self.frame.shrink == 1 {
            return (0..self.rule.states())
                .flat_map(|state| palette.colour(self.rule, state as u8))
                .collect();
        }
        let shade = |index: usize| {
            let density = ((index % levels + 1) as f32 / levels as f32).powi(2);
            mix(
                palette.dead,
                palette.colour(self.rule, (index / levels + 1) as u8),
                strength(density),
            )
        };
        [palette.dead].into_iter().chain((0..self.kinds * levels).map(shade)).flatten().collect()
    }

    fn put_row(&mut self, samples: impl Iterator<Item = u8>) {
        let (start, zoom) = (self.indices.len(), self.frame.zoom as usize);
        self.indices.extend(samples.flat_map(|index| std::iter::repeat_n(index, zoom)));
        let end = self.indices.len();
        (1..zoom).for_each(|_| self.indices.extend_from_within(start..end));
    }

    fn count_row(&mut self, cells: &Cells, y: u32) {
        let shrink = self.frame.shrink;
        let mut add = |mut x: u32, end: u32, kind: usize, count: &dyn Fn(u32, u32) -> u32| {
            while x < end {
                let length = (end - x).min(shrink - x % shrink);
                self.counts[(x / shrink) as usize * self.kinds + kind] +=
                    u64::from(count(x, length));
                x += length;
            }
        };
        if cells.planes() > 1 {
            cells.runs(y).for_each(|(run, state)| {
                add(run.start, run.end, usize::from(state).min(self.kinds) - 1, &|_, length| length)
            });
        } else {
            for (x, &word) in (0..).step_by(32).zip(cells.line(y, 0)).filter(|word| *word.1 != 0) {
                add(x, cells.width().min(x + 32), 0, &|x, length| {
                    (word >> (x % 32) & low_bits(length)).count_ones()
                });
            }
        }
    }

    fn rows(&mut self, cells: &Cells) {
        let (shrink, region, levels) =
            (u64::from(self.frame.shrink), self.frame.region, self.levels());
        for y in 0..cells.height() {
            if shrink == 1 {
                self.put_row((0..region.width as u32).map(|x| cells.get(x, y)));
                continue;
            }
            self.count_row(cells, y);
            self.y += 1;
            if self.y.is_multiple_of(shrink) || self.y == region.height {
                let (counts, rows) = (self.counts.clone(), (self.y - 1) % shrink + 1);
                self.put_row((0..).zip(counts.chunks(self.kinds)).map(|(sample, counts)| {
                    let density = counts.iter().sum::<u64>() as f64
                        / (rows * shrink.min(region.width - sample * shrink)) as f64;
                    let kind =
                        (0..counts.len()).rev().max_by_key(|&kind| counts[kind]).unwrap_or(0);
                    (kind * levels + (density.sqrt() * levels as f64).ceil() as usize) as u8
                }));
                self.counts.fill(0);
            }
        }
    }
}

fn failed(error: impl std::error::Error) -> Error {
    Error::new(ErrorKind::Io, error.to_string())
}

fn gif_failed(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        gif::EncodingError::OutOfMemory => {
            Error::new(ErrorKind::Memory, "out of memory for a frame of the GIF: make it smaller")
        }
        error => failed(error),
    }
}

pub(super) struct PngEncoder(Shader);

impl PngEncoder {
    pub fn new(frame: Frame, rule: Rule) -> Result<Self> {
        let mut shader = Shader::new(frame, rule);
        shader.reserve()?;
        Ok(Self(shader))
    }
}

impl Encoder for PngEncoder {
    fn rows(&mut self, cells: &Cells, _: &mut Vec<u8>) -> Result<()> {
        self.0.rows(cells);
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        write_png(self.0.frame.pixels(), &self.0.indices, Some(self.0.colours()), out)
    }
}

/// Writes a byte for each pixel, with `colours`; or without, four bytes for each: RGBA.
pub(crate) fn write_png(
    (width, height): (u32, u32),
    pixels: &[u8],
    colours: Option<Vec<u8>>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(if colours.is_some() {
        png::ColorType::Indexed
    } else {
        png::ColorType::Rgba
    });
    if let Some(colours) = colours {
        encoder.set_palette(colours);
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(failed)
}

/// An animated GIF, written a frame at a time.
pub(crate) struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    frame: Frame,
    rule: Rule,
}

impl<W: Write> Animation<W> {
    pub fn new(out: W, frame: Frame, rule: Rule) -> Result<Self> {
        let (Ok(width), Ok(height)) = (frame.pixels().0.try_into(), frame.pixels().1.try_into())
        else {
            bail!(Argument, "a GIF is at most 65,535 pixels on a side");
        };
        let mut encoder =
            gif::Encoder::new(out, width, height, &Shader::new(frame, rule).colours())
                .map_err(gif_failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_failed)?;
        Ok(Self { encoder, frame, rule })
    }

    pub async fn add<F: Future<Output = Result<Cells>>>(
        &mut self,
        occupancy: &Occupancy,
        mut read: impl FnMut(Rect) -> F,
    ) -> Result<()> {
        let mut shader = Shader::new(self.frame, self.rule);
        shader.reserve()?;
        let shade = |cells| {
            shader.rows(&cells);
            Ok(())
        };
        scan(self.frame.region, occupancy, &mut read, &Progress::default(), shade).await?;
        let (width, height) = self.frame.pixels();
        let frame = gif::Frame {
            width: width as u16,
            height: height as u16,
            delay: 6,
            buffer: shader.indices.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(gif_failed)
    }

    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(gif_failed)
    }
}
