//! A smooth move of the camera from one view to another.

use crate::view::Camera;

pub(super) struct Glide {
    from: Camera,
    to: Camera,
    seconds: f64,
    elapsed: f64,
}

impl Glide {
    /// Returns `None` if the two views are so many `pixels` apart that the way would be only a blur.
    pub fn new(from: Camera, to: Camera, seconds: f64, pixels: u32) -> Option<Self> {
        let cells = (to.centre[0] - from.centre[0]).hypot(to.centre[1] - from.centre[1]);
        let is_near = cells * from.zoom.min(to.zoom) < 2.0 * f64::from(pixels);
        is_near.then_some(Self { from, to, seconds, elapsed: 0.0 })
    }

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.seconds
    }

    /// Moves on by some `seconds`, and gives the camera.
    pub fn advance(&mut self, seconds: f64) -> Camera {
        self.elapsed += seconds;
        if self.is_over() {
            return self.to;
        }
        let Self { from, to, .. } = *self;
        let time = self.elapsed / self.seconds;
        let eased = time * time * (3.0 - 2.0 * time);
        let zoom = from.zoom * (to.zoom / from.zoom).powf(eased);
        // The centre moves as the width of the view does, so that one point stays in its place.
        let way = match to.zoom / from.zoom {
            0.99..1.01 => eased,
            _ => (1.0 / zoom - 1.0 / from.zoom) / (1.0 / to.zoom - 1.0 / from.zoom),
        };
        let centre =
            [0, 1].map(|axis| from.centre[axis] + way * (to.centre[axis] - from.centre[axis]));
        Camera { centre, zoom }
    }
}
