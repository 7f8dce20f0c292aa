//! Characters that the browser draws, because the page's fonts have only the Latin ones.

use egui::{ColorImage, GlyphBitmap, RasterizedGlyph};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What `drawGlyph` in `web/glyphs.js` returns. Its lengths are in pixels.
    pub type Glyph;
    #[wasm_bindgen(method, getter)]
    fn rgba(this: &Glyph) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn width(this: &Glyph) -> usize;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Glyph) -> usize;
    /// How far the picture reaches to the left of the character's start.
    #[wasm_bindgen(method, getter)]
    fn left(this: &Glyph) -> f32;
    /// How far the picture reaches above the baseline.
    #[wasm_bindgen(method, getter)]
    fn top(this: &Glyph) -> f32;
    #[wasm_bindgen(method, getter)]
    fn advance(this: &Glyph) -> f32;
}

impl Glyph {
    pub fn rasterized(&self) -> RasterizedGlyph {
        let image = ColorImage::from_rgba_unmultiplied([self.width(), self.height()], &self.rgba());
        // Text is drawn in white, and only emoji keep colours of their own.
        let is_color = image.pixels().iter().any(|pixel| pixel.r().abs_diff(pixel.b()) > 32);
        let offset_px = -egui::vec2(self.left(), self.top());
        let bitmap = GlyphBitmap { image, offset_px, is_color };
        RasterizedGlyph { bitmap, advance_px: self.advance() }
    }
}
