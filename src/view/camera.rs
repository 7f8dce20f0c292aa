//! Where the view is, and which cell lies under each pixel.

use crate::{Rect, Size, universe::Chart};

/// One cell, in the fixed-point units of `shaders/draw.wgsl`.
const ONE: f64 = 262_144.0;

/// Positions are in Golly's coordinates, and may lie on any copy of the torus. Cell (0, 0)
/// reaches from 0.0 to 1.0. An f64 holds any that a grid has to a millionth of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub centre: [f64; 2],
    /// Physical pixels along a cell.
    pub zoom: f64,
}

impl Camera {
    /// The closest camera that shows all of `rect` in `pixels`, at no more than `closest`.
    pub fn fitting(rect: Rect, pixels: [u32; 2], closest: f64) -> Self {
        let (width, height) = (rect.width.max(1) as f64, rect.height.max(1) as f64);
        let [across, down] = pixels.map(|side| f64::from(side.max(1)));
        let zoom = (across / width).min(down / height).min(closest);
        // Cells of unequal widths look ragged.
        Self {
            centre: [rect.x as f64 + width / 2.0, rect.y as f64 + height / 2.0],
            zoom: if zoom >= 2.0 { zoom.floor() } else { zoom },
        }
    }

    /// Changes the zoom, while the point `offset` pixels from the middle stays in place.
    pub fn zoom_about(&mut self, offset: [f64; 2], zoom: f64) {
        self.pan(offset.map(|pixels| -pixels));
        self.zoom = zoom;
        self.pan(offset);
    }

    /// Drags the torus along by `pixels`.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.centre = [0, 1].map(|axis| self.centre[axis] - pixels[axis] / self.zoom);
    }

    pub fn project(&self, size: Size, pixels: [u32; 2]) -> Projection {
        let stride =
            if self.zoom >= 1.0 { (ONE / self.zoom).round() / ONE } else { 1.0 / self.zoom };
        let first = [0, 1].map(|axis| {
            ((self.centre[axis] + (0.5 - f64::from(pixels[axis] / 2)) * stride) * ONE).floor() / ONE
        });
        Projection { size, pixels, first, stride }
    }
}

/// A camera on a viewport. Zoomed in, its numbers are exact multiples of the shader's unit, so
/// the host and the shader agree on every pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub size: Size,
    pub pixels: [u32; 2],
    /// The position under the middle of the first pixel.
    first: [f64; 2],
    /// Cells per pixel.
    pub stride: f64,
}

impl Projection {
    pub fn is_zoomed_in(&self) -> bool {
        self.stride <= 1.0
    }

    /// The same view, moved by some `cells`.
    pub fn moved(self, cells: [f64; 2]) -> Self {
        Self { first: [0, 1].map(|axis| self.first[axis] + cells[axis].round()), ..self }
    }

    /// The same view, of the grid of a `chart`.
    pub fn on(self, Chart { origin, level }: Chart) -> Self {
        let side = 2f64.powi(level as i32);
        let first = [0, 1].map(|axis| (self.first[axis] - origin[axis] as f64) / side);
        Self { first, stride: self.stride / side, ..self }
    }

    /// The position under the middle of the view.
    pub fn middle(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.first[axis] + f64::from(self.pixels[axis] / 2) * self.stride)
    }

    /// The cell that is drawn at a pixel, on whichever copy of the torus that is.
    pub fn cell_at(&self, pixel: [f64; 2]) -> [i64; 2] {
        /// The distance between any two cells up to here fits 64 bits.
        const FARTHEST: i64 = (1 << 62) - 1;
        let cell =
            |axis: usize| (self.first[axis] + pixel[axis].floor() * self.stride).floor() as i64;
        [0, 1].map(|axis| cell(axis).clamp(-FARTHEST, FARTHEST))
    }

    /// Where a position is in the viewport.
    pub fn pixel_of(&self, position: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (position[axis] - self.first[axis]) / self.stride + 0.5)
    }

    /// The rectangle of cells in view, which may cover more than one copy of the torus.
    pub fn visible(&self) -> Rect {
        let [x, y] = self.cell_at([0.0; 2]);
        let [right, bottom] = self.cell_at(self.pixels.map(|side| f64::from(side.max(1) - 1)));
        Rect::new(x, y, right.abs_diff(x) + 1, bottom.abs_diff(y) + 1)
    }

    /// This projection as the shader takes it, for a viewport that starts at `first_pixel`.
    pub(super) fn transform(&self, first_pixel: [u32; 2]) -> Transform {
        let (x, y) = self.size.locate(self.first[0].floor() as i64, self.first[1].floor() as i64);
        Transform {
            origin: [x, y],
            fraction: self.first.map(|at| (at.rem_euclid(1.0) * ONE) as u32),
            first_pixel,
            step: if self.is_zoomed_in() { (self.stride * ONE) as u32 } else { 0 },
            stride: self.stride as f32,
        }
    }
}

/// Mirrors `Transform` in `shaders/draw.wgsl`, which explains the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Transform {
    pub origin: [u32; 2],
    pub fraction: [u32; 2],
    pub first_pixel: [u32; 2],
    pub step: u32,
    pub stride: f32,
}
