//! Draws a frame on the host: the world, and then egui's triangles a row at a time.

use std::{ops::Range, time::Duration};

use egui::{
    ColorImage, Pos2, Vec2,
    epaint::{Primitive, Vertex},
};

use super::frame::Frame;
use crate::{
    clock,
    view::{Raster, blended},
};

#[derive(Default)]
pub(crate) struct RasterPresenter {
    raster: Raster,
    /// How long the last frame took.
    took: Duration,
}

impl RasterPresenter {
    /// The time to leave between frames in a flat-out run, since both need the same cores. Laying a
    /// frame out and showing it take a few times as long again as drawing it.
    pub fn frame_interval(&self) -> Duration {
        (40 * self.took).clamp(Duration::from_millis(33), Duration::from_millis(400))
    }

    pub fn draw(&mut self, frame: &Frame) -> &Raster {
        let began = clock::now();
        self.raster.clear(frame.pixels, frame.palette.dead);
        for layer in &frame.layers {
            self.raster.draw(layer);
        }
        for clipped in &frame.interface {
            let Primitive::Mesh(mesh) = &clipped.primitive else { continue };
            let clip = [0, 1].map(|axis| {
                let pixel = |at: Pos2| {
                    ((at[axis] * frame.pixels_per_point).round() as u32).min(frame.pixels[axis])
                };
                pixel(clipped.clip_rect.min)..pixel(clipped.clip_rect.max)
            });
            for indices in mesh.indices.as_chunks::<3>().0 {
                let corners = indices.map(|index| {
                    let corner = mesh.vertices[index as usize];
                    Vertex { pos: corner.pos * frame.pixels_per_point, ..corner }
                });
                fill(&mut self.raster, corners, &clip, &frame.font);
            }
        }
        self.took = clock::since(began);
        &self.raster
    }
}

/// The pixels within `clip` whose middles are at or after `from`, and before `to`. So two
/// triangles that share an edge never share a pixel.
fn pixels_between(from: f32, to: f32, clip: &Range<u32>) -> Range<u32> {
    let first = |at: f32| (at - 0.5).ceil() as u32;
    first(from).max(clip.start)..first(to).min(clip.end)
}

/// Where the edge from `top` to `bottom` is at height `y`.
fn crossing(top: Pos2, bottom: Pos2, y: f32) -> f32 {
    top.x + (bottom.x - top.x) * (y - top.y) / (bottom.y - top.y)
}

/// The packed colour at a point that has these `weights` of a triangle's `corners`.
fn ink(corners: &[Vertex; 3], weights: [f32; 3], font: &ColorImage) -> u32 {
    let mean = |value: &dyn Fn(&Vertex) -> f32| -> f32 {
        corners.iter().zip(weights).map(|(corner, weight)| value(corner) * weight).sum()
    };
    // egui puts each letter on whole pixels, so the nearest texel is the right one.
    let [x, y] = [0, 1].map(|axis| {
        let texel = mean(&|corner| corner.uv[axis]) * font.resolution()[axis] as f32;
        (texel as usize).min(font.resolution()[axis] - 1)
    });
    let texel = font.pixels()[y * font.resolution()[0] + x];
    let tint = |channel: usize| mean(&|corner| corner.color[channel].into());
    let value = |channel: usize| (tint(channel) * f32::from(texel[channel]) / 255.0 + 0.5) as u8;
    u32::from_le_bytes([0, 1, 2, 3].map(value))
}

fn fill(raster: &mut Raster, mut corners: [Vertex; 3], clip: &[Range<u32>; 2], font: &ColorImage) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = corners.map(|corner| corner.pos);
    let cross = |a: Vec2, b: Vec2| a.x * b.y - a.y * b.x;
    let area = cross(middle - top, bottom - top);
    if area == 0.0 {
        return;
    }
    let is_flat =
        corners.iter().all(|corner| corner.color == corners[0].color && corner.uv == corners[0].uv);
    let flat = is_flat.then(|| ink(&corners, [1.0, 0.0, 0.0], font));
    for row in pixels_between(top.y, bottom.y, &clip[1]) {
        let y = row as f32 + 0.5;
        let long = crossing(top, bottom, y);
        let short =
            if y < middle.y { crossing(top, middle, y) } else { crossing(middle, bottom, y) };
        let columns = pixels_between(long.min(short), long.max(short), &clip[0]);
        if columns.is_empty() {
            continue;
        }
        let first = row as usize * raster.size[0] as usize + columns.start as usize;
        let pixels = &mut raster.pixels[first..][..columns.len()];
        match flat {
            Some(ink) if ink >> 24 == 255 => pixels.fill(ink),
            Some(ink) => pixels.iter_mut().for_each(|pixel| *pixel = blended(*pixel, ink)),
            None => {
                for (column, pixel) in columns.zip(pixels) {
                    let offset = egui::pos2(column as f32 + 0.5, y) - top;
                    let second = cross(offset, bottom - top) / area;
                    let third = cross(middle - top, offset) / area;
                    *pixel =
                        blended(*pixel, ink(&corners, [1.0 - second - third, second, third], font));
                }
            }
        }
    }
}
