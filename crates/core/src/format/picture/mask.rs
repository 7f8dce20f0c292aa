//! Texts and shapes with smooth edges, to paint on a picture.

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    outline::{DrawSettings, OutlinePen},
};

use super::failed;
use crate::{Result, font};

/// How much of each pixel of a rectangle a shape covers, from 0 to 1.
pub struct Mask {
    pub width: u32,
    pub height: u32,
    pub(super) coverage: Vec<f32>,
}

impl Mask {
    /// A rectangle whose corners are rounded with this `radius`.
    pub fn rounded(width: u32, height: u32, radius: f32) -> Self {
        // This is how far the middle of a pixel lies within a corner, along one axis.
        let in_corner =
            |at: u32, length: u32| (radius - at.min(length - 1 - at) as f32 - 0.5).max(0.0);
        let coverage = |index: u32| {
            let distance = in_corner(index % width, width).hypot(in_corner(index / width, height));
            if distance > 0.0 { (radius - distance + 0.5).clamp(0.0, 1.0) } else { 1.0 }
        };
        Self { width, height, coverage: (0..width * height).map(coverage).collect() }
    }

    /// A line of text in a font of `size` pixels. Its digits are halfway down the mask.
    pub fn of_text(text: &str, size: f32) -> Result<Self> {
        let font = FontRef::new(font::TEXT).map_err(failed)?;
        let metrics = font.glyph_metrics(Size::new(size), LocationRef::default());
        let glyphs = Vec::from_iter(text.chars().filter_map(|letter| font.charmap().map(letter)));
        let advance = |glyph| metrics.advance_width(glyph).unwrap_or(0.0);
        let width = glyphs.iter().map(|&glyph| advance(glyph)).sum::<f32>().ceil() as u32 + 2;
        let height = (1.3 * size).ceil() as u32 + 2;
        let origin = point(1.0, (height as f32 / 2.0 + 0.35 * size).round());
        let rasterizer = Rasterizer::new(width as usize, height as usize);
        let mut pen = Pen { rasterizer, origin, first: origin, last: origin };
        for glyph in glyphs {
            if let Some(outline) = font.outline_glyphs().get(glyph) {
                let settings = DrawSettings::unhinted(Size::new(size), LocationRef::default());
                outline.draw(settings, &mut pen).map_err(failed)?;
            }
            pen.origin.x += advance(glyph);
        }
        let mut coverage = vec![0.0; (width * height) as usize];
        // The font's strokes are thin, and would look faint in small sizes.
        pen.rasterizer.for_each_pixel(|index, share| coverage[index] = (1.4 * share).min(1.0));
        Ok(Self { width, height, coverage })
    }
}

/// Draws a glyph's outline, whose y points up, with the start of its baseline at `origin`.
struct Pen {
    rasterizer: Rasterizer,
    origin: Point,
    first: Point,
    last: Point,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> Point {
        point(self.origin.x + x, self.origin.y - y)
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.first = self.place(x, y);
        self.last = self.first;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let end = self.place(x, y);
        self.rasterizer.draw_line(self.last, end);
        self.last = end;
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, end) = (self.place(control_x, control_y), self.place(x, y));
        self.rasterizer.draw_quad(self.last, control, end);
        self.last = end;
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        let (first, second, end) = (self.place(x0, y0), self.place(x1, y1), self.place(x, y));
        self.rasterizer.draw_cubic(self.last, first, second, end);
        self.last = end;
    }

    fn close(&mut self) {
        self.rasterizer.draw_line(self.last, self.first);
        self.last = self.first;
    }
}
