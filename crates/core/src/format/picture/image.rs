//! The pixels of a picture.

use super::{Lattice, Mask, colour_table::ColourTable, failed, write_png};
use crate::{
    Rect, Result, memory,
    palette::{Rgb, mix},
};

/// Where a picture's pixels lie among the cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub pixels: [u32; 2],
    /// The picture's top-left corner, in Golly's coordinates.
    pub corner: [f64; 2],
    /// The cells along a pixel. It is below 1 where cells are magnified.
    pub scale: f64,
}

impl View {
    /// The cells that the picture touches.
    pub fn visible(&self) -> Rect {
        let [x, y] = self.corner.map(|start| start.floor() as i64);
        let end = |axis: usize| self.corner[axis] + f64::from(self.pixels[axis]) * self.scale;
        Rect::new(x, y, (end(0).ceil() as i64).abs_diff(x), (end(1).ceil() as i64).abs_diff(y))
    }

    /// The pixel along an `axis` at which a column or a row of cells begins.
    pub fn pixel_of(&self, axis: usize, cell: i64) -> i64 {
        ((cell as f64 - self.corner[axis]) / self.scale).round() as i64
    }

    /// For each pixel along an `axis`, the samples that it covers, each with its share of the pixel.
    fn shares(&self, axis: usize, Lattice { rect, side }: Lattice) -> Vec<Vec<(usize, f32)>> {
        let (first, cells) = [(rect.x, rect.width), (rect.y, rect.height)][axis];
        let (offset, side) = (self.corner[axis] - first as f64, side as f64);
        // A sliver that is thinner than this comes from rounding.
        let sliver = 1e-4 * self.scale.min(1.0);
        let of_pixel = |pixel: u32| {
            let edge =
                |pixel: u32| (offset + f64::from(pixel) * self.scale).clamp(0.0, cells as f64);
            let (start, end) = (edge(pixel), edge(pixel + 1));
            let overlap = |sample: f64| end.min((sample + 1.0) * side) - start.max(sample * side);
            let samples = (start / side) as usize..(end / side).ceil() as usize;
            let overlaps = samples.map(|sample| (sample, overlap(sample as f64)));
            let overlaps = overlaps.filter(|(_, overlap)| *overlap > sliver);
            overlaps.map(|(sample, overlap)| (sample, (overlap / (end - start)) as f32)).collect()
        };
        (0..self.pixels[axis]).map(of_pixel).collect()
    }
}

/// A frame of a film, ready for its file.
pub struct Compressed {
    pub(super) pixels: [u32; 2],
    /// These two are for a GIF's frame. A PNG has all that it needs in its bytes.
    pub(super) colours: Vec<u8>,
    pub(super) transparent: Option<u8>,
    pub bytes: Vec<u8>,
}

pub struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Rgb>,
}

impl Image {
    /// Gives each pixel the mean of the `colours` of the samples that it covers, if it covers any.
    pub fn of(view: View, lattice: Lattice, colours: Vec<Rgb>, background: Rgb) -> Result<Self> {
        let [width, height] = view.pixels;
        let (columns, rows) = (view.shares(0, lattice), view.shares(1, lattice));
        let is_one_each = |shares: &[Vec<(usize, f32)>], samples: usize| {
            shares.len() == samples && (0..).zip(shares).all(|(index, it)| it[..] == [(index, 1.0)])
        };
        if is_one_each(&columns, lattice.columns()) && is_one_each(&rows, lattice.rows()) {
            return Ok(Self { width, height, pixels: colours });
        }
        let mut pixels: Vec<Rgb> = memory::zeroed(u64::from(width) * u64::from(height))?;
        let mut line = vec![[0.0f32; 3]; lattice.columns()];
        let length = width as usize;
        for (y, row) in rows.iter().enumerate() {
            if y > 0 && *row == rows[y - 1] {
                pixels.copy_within((y - 1) * length..y * length, y * length);
                continue;
            }
            line.fill([0.0; 3]);
            for &(sample, share) in row {
                let source = colours[sample * line.len()..].as_flattened();
                for (sum, &channel) in line.as_flattened_mut().iter_mut().zip(source) {
                    *sum += share * f32::from(channel);
                }
            }
            for (pixel, column) in pixels[y * length..].iter_mut().zip(&columns) {
                let mut sum = [0.5; 3];
                for &(sample, share) in column {
                    sum = [0, 1, 2].map(|channel| sum[channel] + share * line[sample][channel]);
                }
                let is_outside = row.is_empty() || column.is_empty();
                *pixel = if is_outside { background } else { sum.map(|channel| channel as u8) };
            }
        }
        Ok(Self { width, height, pixels })
    }

    /// Mixes in a `share` of another image of the same size.
    pub fn fade_to(&mut self, other: &Self, share: f32) {
        let share = (256.0 * share) as u16;
        for (old, &new) in
            self.pixels.as_flattened_mut().iter_mut().zip(other.pixels.as_flattened())
        {
            *old = ((u16::from(*old) * (256 - share) + u16::from(new) * share + 128) >> 8) as u8;
        }
    }

    /// Draws a line along the top and the left of each cell of `region`, and one round them all.
    pub fn draw_grid(&mut self, view: View, region: Rect, colour: Rgb, opacity: f32) {
        let Some(seen) = view.visible().intersection(region) else { return };
        // For each pixel along an axis, this says whether it is on a line, if it is in the region.
        let lines = |axis: usize| {
            let (first, end) = ([seen.x, seen.y][axis], seen.end()[axis]);
            let starts: Vec<i64> = (first..end).map(|cell| view.pixel_of(axis, cell)).collect();
            let last = view.pixel_of(axis, end) - 1;
            let is_on_line = |pixel: i64| pixel == last || starts.binary_search(&pixel).is_ok();
            let pixels = 0..i64::from(view.pixels[axis]);
            Vec::from_iter(
                pixels.map(|at| (starts[0]..=last).contains(&at).then(|| is_on_line(at))),
            )
        };
        let columns = lines(0);
        for (pixels, row) in self.pixels.chunks_mut(self.width as usize).zip(lines(1)) {
            for (pixel, column) in pixels.iter_mut().zip(&columns) {
                if row.zip(*column).is_some_and(|(row, column)| row || column) {
                    *pixel = mix(*pixel, colour, opacity);
                }
            }
        }
    }

    /// Paints the shape of `mask`, with its top-left corner at this pixel.
    pub fn paint(&mut self, [left, top]: [i64; 2], mask: &Mask, colour: Rgb, opacity: f32) {
        let (columns, rows) = (0..i64::from(self.width), 0..i64::from(self.height));
        for (y, line) in (top..).zip(mask.coverage.chunks(mask.width.max(1) as usize)) {
            for (x, coverage) in (left..).zip(line) {
                if columns.contains(&x) && rows.contains(&y) {
                    let pixel = &mut self.pixels[(y * columns.end + x) as usize];
                    *pixel = mix(*pixel, colour, coverage * opacity);
                }
            }
        }
    }

    pub(super) fn compressed(&self, bytes: Vec<u8>) -> Compressed {
        Compressed {
            pixels: [self.width, self.height],
            colours: Vec::new(),
            transparent: None,
            bytes,
        }
    }

    /// A PNG that is as small as can be made quickly.
    pub fn to_png(&self) -> Result<Compressed> {
        let Some(table) = ColourTable::exact(&self.pixels) else {
            return self.to_rgb_png(png::Compression::Balanced);
        };
        let mut bytes = Vec::new();
        let indices = table.indices(&self.pixels)?;
        write_png((self.width, self.height), &indices, Some(table.into_bytes()), &mut bytes)?;
        Ok(self.compressed(bytes))
    }

    /// A PNG for a video's encoder, which needs the same kind of pixel in every frame.
    pub fn to_video_frame(&self) -> Result<Compressed> {
        self.to_rgb_png(png::Compression::Fastest)
    }

    fn to_rgb_png(&self, compression: png::Compression) -> Result<Compressed> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(compression);
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(self.pixels.as_flattened()).map_err(failed)?;
        writer.finish().map_err(failed)?;
        Ok(self.compressed(bytes))
    }
}
