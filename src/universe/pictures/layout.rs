//! Works out which cells a picture shows, and where.

use super::options::{ImageSize, Medium, PictureOptions};
use crate::{Rect, Size, format::picture::View};

/// Cells of at least so many pixels get a whole number of them, so that their edges are sharp.
const SHARP_ZOOM: f64 = 8.0;
/// The share of a picture of an exact size that a pattern takes.
const FILLED: f64 = 0.92;
/// A zoom-out starts with about so many cells along the longer side.
const CLOSE_UP_CELLS: f64 = 64.0;
/// The shares of a zoom-out film at which the camera starts and stops moving. It is slower over a
/// pattern, which fills the picture only at the end if it grows.
const FLIGHT: [f64; 2] = [0.02, 0.72];
const FLIGHT_OVER_PATTERN: [f64; 2] = [0.1, 1.0];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// No cells but these are drawn.
    pub region: Rect,
    /// The view of a picture, or the one in which a zoom-out ends.
    pub view: View,
    /// The middle and the scale of the view in which a zoom-out starts.
    close_up: Option<([f64; 2], f64)>,
    flight: [f64; 2],
}

fn middle(rect: Rect) -> [f64; 2] {
    [rect.x as f64 + rect.width as f64 / 2.0, rect.y as f64 + rect.height as f64 / 2.0]
}

impl Layout {
    /// The zoom of a picture that is made as large as there is room for.
    pub const CLOSE: u32 = 32;

    /// The layout, if it does not depend on where the cells are.
    pub fn fixed(options: &PictureOptions, medium: Medium, size: Size) -> Option<Self> {
        if let Some(region) = options.region {
            return Some(Self::of_region(region, options, medium));
        }
        if options.fit || size.is_endless() {
            return None;
        }
        let torus = size.rect();
        let Some(ImageSize::Exactly(pixels)) = options.size else {
            return Some(Self::of_region(torus, options, medium));
        };
        let covering = zooms(torus, pixels).into_iter().fold(0.0, f64::max);
        let zoom = wanted_zoom(options).unwrap_or(sharpened(covering, f64::ceil));
        Some(Self::new(torus, centred(torus, pixels, zoom), options))
    }

    /// The layout that shows all of `region`, and nothing else.
    pub fn of_region(region: Rect, options: &PictureOptions, medium: Medium) -> Self {
        let view = match options.size {
            Some(ImageSize::Exactly(pixels)) => within(region, pixels, wanted_zoom(options), 1.0),
            _ => at_most(region, options, medium, false),
        };
        Self::new(region, view, options)
    }

    /// The layout that shows the cells within `bounds`, with a little space around them.
    pub fn around(
        bounds: Option<Rect>,
        options: &PictureOptions,
        medium: Medium,
        size: Size,
    ) -> Self {
        let is_far = bounds.is_some_and(|bounds| !size.rect().contains(bounds));
        let surface = if is_far { size.reach() } else { size.grid_reach() };
        let on_surface = |rect: Rect| rect.intersection(surface).unwrap_or(surface);
        let region = on_surface(bounds.unwrap_or(Rect::new(0, 0, 1, 1)).widened(1));
        let (region, view) = match options.size {
            Some(ImageSize::Exactly(pixels)) => {
                let view = within(region, pixels, wanted_zoom(options), FILLED);
                // The space around the cells is truly empty, so a grid goes on over it.
                (on_surface(view.visible()), view)
            }
            _ => {
                // Where a pixel covers many cells, the outermost ones need a margin in pixels.
                let shrink = at_most(region, options, medium, true).scale as u32;
                let margin = if shrink > 1 { shrink.saturating_mul(2) } else { 0 };
                let region = on_surface(region.widened(margin));
                (region, at_most(region, options, medium, true))
            }
        };
        Self { flight: FLIGHT_OVER_PATTERN, ..Self::new(region, view, options) }
    }

    fn new(region: Rect, view: View, options: &PictureOptions) -> Self {
        let longer_side = f64::from(view.pixels[0].max(view.pixels[1]));
        let usual = (CLOSE_UP_CELLS / longer_side).min(1.0 / SHARP_ZOOM).min(view.scale / 2.0);
        let scale = options.zoom.map_or(usual, |zoom| view.scale.min(1.0 / f64::from(zoom)));
        let close_up = options.zoom_out.then(|| (middle(region), scale));
        Self { region, view, close_up, flight: FLIGHT }
    }

    /// Has a zoom-out start in the middle of these cells.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn starting_at(self, cells: Rect) -> Self {
        Self { close_up: self.close_up.map(|(_, scale)| (middle(cells), scale)), ..self }
    }

    pub fn zooms_out(&self) -> bool {
        self.close_up.is_some()
    }

    /// The view when this `share` of a film has played. Apart from a gentle start and end, each frame
    /// of a zoom-out is wider than the last by the same factor.
    pub fn view_after(&self, share: f64) -> View {
        let Some((_, first_scale)) = self.close_up else { return self.view };
        let [start, end] = self.flight;
        let time = ((share - start) / (end - start)).clamp(0.0, 1.0);
        let flown = time * time * (3.0 - 2.0 * time);
        self.view_at(self.view.scale * (first_scale / self.view.scale).powf(1.0 - flown))
    }

    /// The view of a zoom-out when it has reached `scale`.
    pub fn view_at(&self, scale: f64) -> View {
        let last = self.view;
        let Some((start, first_scale)) = self.close_up.filter(|_| scale < last.scale) else {
            return last;
        };
        // The corner moves in step with the scale, so one point of the picture stands still.
        let along = ((scale - first_scale) / (last.scale - first_scale)).max(0.0);
        let corner = [0, 1].map(|axis| {
            let first = start[axis].round() - f64::from(last.pixels[axis] / 2) * first_scale;
            first + along * (last.corner[axis] - first)
        });
        View { corner, scale, ..last }
    }
}

/// The zoom that is asked of a picture. In a zoom-out, the option is about the first frame instead.
fn wanted_zoom(options: &PictureOptions) -> Option<f64> {
    options.zoom.filter(|_| !options.zoom_out).map(f64::from)
}

/// The pixels for each cell at which `region` is as wide as a picture, and as high.
fn zooms(region: Rect, [width, height]: [u32; 2]) -> [f64; 2] {
    [f64::from(width) / region.width as f64, f64::from(height) / region.height as f64]
}

fn sharpened(zoom: f64, round: fn(f64) -> f64) -> f64 {
    if zoom >= SHARP_ZOOM { round(zoom) } else { zoom }
}

/// A view that holds all of `region`, which takes the `filled` share of it unless there is a `zoom`.
fn within(region: Rect, pixels: [u32; 2], zoom: Option<f64>, filled: f64) -> View {
    let largest = zooms(region, pixels).into_iter().fold(f64::MAX, f64::min);
    centred(region, pixels, sharpened(zoom.unwrap_or(filled * largest).min(largest), f64::floor))
}

fn centred(region: Rect, pixels: [u32; 2], zoom: f64) -> View {
    let corner = |start: i64, cells: u64, pixels: u32| {
        let margin = ((f64::from(pixels) - cells as f64 * zoom) / 2.0).round();
        start as f64 - margin / zoom
    };
    let corner =
        [corner(region.x, region.width, pixels[0]), corner(region.y, region.height, pixels[1])];
    View { pixels, corner, scale: 1.0 / zoom }
}

/// A view of the shape of `region`, with whole pixels for each cell or whole cells for each pixel.
fn at_most(region: Rect, options: &PictureOptions, medium: Medium, is_fitted: bool) -> View {
    let longest = match (options.size, medium) {
        (Some(ImageSize::AtMost(side)), _) => side,
        (_, Medium::Png) => 4096,
        (_, Medium::Gif) => 512,
        _ => 1920,
    };
    // H.264 has one colour for each square of four pixels.
    let multiple = if medium == Medium::Mp4 { 2 } else { 1 };
    let longest = u64::from((longest - longest % multiple).max(multiple));
    let is_video = !matches!(medium, Medium::Png | Medium::Gif);
    let zoom = match options.zoom {
        _ if options.zoom_out => Layout::CLOSE,
        Some(zoom) => zoom,
        None if is_fitted || options.grid || is_video => Layout::CLOSE,
        None => 1,
    };
    let side = region.width.max(region.height);
    let (shrink, zoom) = (side.div_ceil(longest), u64::from(zoom).min(longest / side).max(1));
    let pixels = |cells: u64| ((cells.div_ceil(shrink) * zoom) as u32).next_multiple_of(multiple);
    View {
        pixels: [pixels(region.width), pixels(region.height)],
        corner: [region.x as f64, region.y as f64],
        scale: shrink as f64 / zoom as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zoom_out_widens_steadily_from_single_cells_to_the_whole() {
        let options = PictureOptions::new().size(800, 400).zoom_out(true);
        let size = Size::of(16_384, 8192);
        let layout = Layout::fixed(&options, Medium::Gif, size).unwrap();
        let views =
            Vec::from_iter((0..=200).map(|frame| layout.view_after(f64::from(frame) / 200.0)));
        assert_eq!(views[0].visible(), Rect::new(-32, -16, 64, 32));
        assert_eq!(views[200].visible(), size.rect());
        for pair in views.windows(2) {
            assert!((1.0..1.07).contains(&(pair[1].scale / pair[0].scale)), "{pair:?}");
            let middle = pair[1].corner[0] + 400.0 * pair[1].scale;
            assert!(middle.abs() < 1e-6, "the middle has moved to {middle}");
        }
    }
}
