//! Turns cells into colour indices. At full size an index is a state. Shrunk, it is the commonest
//! *kind* of cell in the sample (a colour, or dying) and how full the sample is.

use std::ops::Range;

use super::{Frame, label, write_png};
use crate::{
    Cells, Result, Rule,
    format::{Encoder, Strip},
    life::low_bits,
    memory,
    palette::{mix, strength},
};

/// The number of shades that each kind of cell has in a shrunk picture.
fn levels(rule: Rule) -> usize {
    255 / rule.kinds()
}

/// The index of the grid lines, which comes after the states'. Under a rule of 256 states, it takes
/// the place of the last, which is then drawn as the one before.
fn grid_index(rule: Rule) -> u8 {
    rule.states().min(255) as u8
}

/// The red, green and blue of each index.
pub(super) fn colours(frame: Frame, rule: Rule) -> Vec<u8> {
    let (palette, levels) = (frame.look.palette, levels(rule));
    if frame.shrink == 1 {
        let mut colours: Vec<_> =
            (0..rule.states()).map(|state| palette.colour(rule, state as u8)).collect();
        if frame.has_grid() {
            colours.truncate(grid_index(rule).into());
            colours.push(palette.grid());
        }
        return colours.into_flattened();
    }
    let shade = |index: usize| {
        let density = ((index % levels + 1) as f32 / levels as f32).powi(2);
        mix(palette.dead, palette.colour(rule, (index / levels + 1) as u8), strength(density))
    };
    [palette.dead].into_iter().chain((0..rule.kinds() * levels).map(shade)).flatten().collect()
}

pub(in crate::format) struct Bitmap {
    frame: Frame,
    rule: Rule,
    pub generation: u64,
    indices: Vec<u8>,
    /// The row of samples that is being counted, and the cells of each kind in each of them.
    row: u32,
    counts: Vec<u64>,
}

impl Bitmap {
    /// A bitmap in which every cell is dead.
    pub fn new(frame: Frame, rule: Rule, generation: u64) -> Result<Self> {
        frame.check_memory(rule)?;
        let (width, height) = frame.pixels();
        let indices = memory::zeroed(u64::from(width) * u64::from(height));
        let indices = indices.map_err(|_| frame.too_large(rule, "less"))?;
        let counts = vec![0; frame.samples().0 * rule.kinds()];
        Ok(Self { frame, rule, generation, indices, row: 0, counts })
    }

    fn fill(&mut self, columns: Range<u32>, rows: Range<u32>, index: u8) {
        let width = self.frame.pixels().0 as usize;
        for y in rows {
            let row = &mut self.indices[y as usize * width..][..width];
            row[columns.start as usize..columns.end as usize].fill(index);
        }
    }

    /// Takes a strip of the frame's region, below all earlier ones.
    pub fn add(&mut self, strip: &Strip) -> Result<()> {
        let Frame { shrink, zoom, .. } = self.frame;
        if shrink == 1 {
            let highest = if self.frame.has_grid() { grid_index(self.rule) - 1 } else { u8::MAX };
            return strip.visit_runs(|y, run, state| {
                let columns = run.start * zoom..run.end * zoom;
                self.fill(columns, y * zoom..(y + 1) * zoom, state.min(highest));
                Ok(())
            });
        }
        for y in strip.rows() {
            if y / shrink != self.row {
                self.shade_row();
                self.row = y / shrink;
            }
            for (left, cells) in &strip.blocks {
                self.count_row(cells, *left, y - strip.top);
            }
        }
        Ok(())
    }

    /// Counts row `y` of `cells`, which start at the region's column `left`.
    fn count_row(&mut self, cells: &Cells, left: u32, y: u32) {
        let (shrink, kinds) = (self.frame.shrink, self.rule.kinds());
        let mut add = |mut x: u32, end: u32, kind: usize, count: &dyn Fn(u32, u32) -> u32| {
            while x < end {
                let length = (end - x).min(shrink - (left + x) % shrink);
                let sample = ((left + x) / shrink) as usize;
                self.counts[sample * kinds + kind] += u64::from(count(x, length));
                x += length;
            }
        };
        if cells.bit_planes() > 1 {
            for (run, state) in cells.runs(y) {
                add(run.start, run.end, usize::from(state).min(kinds) - 1, &|_, length| length);
            }
            return;
        }
        for (x, &word) in (0..).step_by(32).zip(cells.line(y, 0)).filter(|word| *word.1 != 0) {
            let count = |x: u32, length: u32| (word >> (x % 32) & low_bits(length)).count_ones();
            add(x, cells.width().min(x + 32), 0, &count);
        }
    }

    /// Turns the row of samples that has been counted into pixels.
    fn shade_row(&mut self) {
        let (shrink, region) = (u64::from(self.frame.shrink), self.frame.region);
        let levels = levels(self.rule);
        let rows = shrink.min(region.height - u64::from(self.row) * shrink);
        let pixels = &mut self.indices[self.row as usize * self.frame.pixels().0 as usize..];
        for (sample, counts) in self.counts.chunks(self.rule.kinds()).enumerate() {
            let columns = shrink.min(region.width - sample as u64 * shrink);
            let density = counts.iter().sum::<u64>() as f64 / (rows * columns) as f64;
            let kind = (0..counts.len()).rev().max_by_key(|&kind| counts[kind]).unwrap_or(0);
            pixels[sample] =
                (kind * levels + (density.sqrt() * levels as f64).ceil() as usize) as u8;
        }
        self.counts.fill(0);
    }

    /// Draws a line along the top and the left of each cell, and one round them all.
    fn draw_grid(&mut self) {
        let (width, height) = self.frame.cell_pixels();
        let (zoom, ink) = (self.frame.zoom as usize, grid_index(self.rule));
        for x in (0..width).step_by(zoom).chain([width - 1]) {
            self.fill(x..x + 1, 0..height, ink);
        }
        for y in (0..height).step_by(zoom).chain([height - 1]) {
            self.fill(0..width, y..y + 1, ink);
        }
    }

    /// Finishes the picture, and takes its indices out, row by row.
    pub fn take_indices(&mut self) -> Vec<u8> {
        if self.frame.shrink > 1 {
            self.shade_row();
        }
        if self.frame.has_grid() {
            self.draw_grid();
        }
        if self.frame.look.label {
            let ink = if self.frame.shrink == 1 { 1 } else { levels(self.rule) as u8 };
            let (width, top) = self.frame.cell_pixels();
            for (columns, rows) in label::dots(self.generation, width) {
                self.fill(columns, top + rows.start..top + rows.end, ink);
            }
        }
        std::mem::take(&mut self.indices)
    }
}

/// Writes the bitmap as a PNG.
impl Encoder for Bitmap {
    fn rows(&mut self, strip: &Strip, _: &mut Vec<u8>) -> Result<()> {
        self.add(strip)
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let indices = self.take_indices();
        write_png(self.frame.pixels(), &indices, Some(colours(self.frame, self.rule)), out)
    }
}
