//! Moves the camera, and lays out the world on the screen.

use egui::Pos2;

use super::glide::Glide;
use crate::{
    Rect, Size,
    app::status::{CameraTarget, Ride},
    view::{Camera, Projection},
};

/// Pixels along a cell when zoomed all the way in.
const CLOSEST: f64 = 256.0;
/// After fitting a small pattern, a cell is at most so many points wide.
const CLOSEST_FIT: f64 = 16.0;
/// A cell needs the first width, in points, to show its neighbour count. The app zooms in to the
/// second.
pub(super) const EXPLAINING_ZOOM: (f64, f64) = (14.0, 32.0);
/// The welcome card may cover so many points at the top, beyond the margin of a fit.
const WELCOME_HEIGHT: f64 = 130.0;
/// Under the welcome, a cell is at least so many points wide, which a finger can hit, if the pattern
/// then fits across the screen.
const WELCOME_ZOOM: f64 = 12.0;
/// The seconds that the camera takes to go where the user asks.
const GLIDE_TIME: f64 = 0.3;

/// A rectangle of the frame, in physical pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Viewport {
    pub corner: [u32; 2],
    pub pixels: [u32; 2],
}

impl Viewport {
    /// The whole pixels of `rect` that lie within a frame of `target` pixels.
    pub(super) fn of(rect: egui::Rect, pixels_per_point: f32, target: [u32; 2]) -> Self {
        let pixel = |point: Pos2| {
            [0, 1].map(|axis| ((point[axis] * pixels_per_point).round() as u32).min(target[axis]))
        };
        let (corner, end) = (pixel(rect.min), pixel(rect.max));
        Self { corner, pixels: [0, 1].map(|axis| end[axis].saturating_sub(corner[axis])) }
    }

    /// Converts a pixel of this viewport to points. Far ones are clamped, since f32 has few digits.
    pub fn point(&self, pixel: [f64; 2], pixels_per_point: f32) -> Pos2 {
        let [x, y] = pixel.map(|at| at.clamp(-1e5, 1e5).round() as f32);
        egui::pos2(x + self.corner[0] as f32, y + self.corner[1] as f32) / pixels_per_point
    }

    pub fn rect(&self, pixels_per_point: f32) -> egui::Rect {
        let corners = [[0.0; 2], self.pixels.map(f64::from)];
        egui::Rect::from_points(&corners.map(|corner| self.point(corner, pixels_per_point)))
    }
}

pub(crate) struct View {
    pub camera: Camera,
    /// The zoom that the camera is moving to, about a point so many pixels from the middle.
    pub zoom_animation: Option<(f64, [f64; 2])>,
    /// Where the session wants the camera, once the viewport is known.
    pub targets: Vec<CameraTarget>,
    /// Where it goes after that, smoothly and in so many seconds, and the move that is under way.
    pub glide_target: Option<(CameraTarget, f64)>,
    glide: Option<Glide>,
    /// The size of the world in the last frame.
    pub(super) size: Size,
    /// The part of that world that its engine can hold.
    pub(super) reach: Rect,
    /// Whether the camera has been set for that world.
    pub is_placed: bool,
    pub viewport: Viewport,
    pub minimap: Option<Viewport>,
    pub lens: Option<(Viewport, Projection)>,
    /// Whether the screen is too narrow for a panel beside the world.
    pub is_narrow: bool,
    pub pixels_per_point: f32,
    pub shows_lens: bool,
    pub grid_lines: bool,
    pub shows_minimap: bool,
    /// Whether each cell shows why it lives or dies.
    pub explains: bool,
    /// Whether the camera keeps the cells in view, and where they were last known to be.
    pub follows: bool,
    pub followed: Option<Rect>,
    /// The object that it keeps in the middle instead.
    pub ride: Option<Ride>,
    /// Where following is taking the camera, and where the last frame left the camera.
    follow_goal: Option<Camera>,
    last_camera: Option<Camera>,
    /// Whether the torus was fitted whole and the camera has not moved, so that it stays fitted.
    is_fitted: bool,
    /// What was fitted under the welcome, which likewise stays fitted.
    welcomed: Option<Rect>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            camera: Camera { centre: [0.0; 2], zoom: 8.0 },
            zoom_animation: None,
            targets: Vec::new(),
            glide_target: None,
            glide: None,
            size: Size::DEFAULT,
            reach: Size::DEFAULT.rect(),
            is_placed: false,
            viewport: Viewport::default(),
            minimap: None,
            lens: None,
            is_narrow: false,
            pixels_per_point: 1.0,
            shows_lens: true,
            grid_lines: true,
            shows_minimap: true,
            explains: false,
            follows: false,
            followed: None,
            ride: None,
            follow_goal: None,
            last_camera: None,
            is_fitted: false,
            welcomed: None,
        }
    }
}

impl View {
    pub fn projection(&self) -> Projection {
        self.camera.project(self.size, self.viewport.pixels)
    }

    /// The cells in view, without the copies that appear when the view is larger than the torus.
    pub fn visible_once(&self) -> Rect {
        let (whole, mut rect) = (self.reach, self.projection().visible());
        if rect.width >= whole.width {
            rect = Rect { x: whole.x, width: whole.width, ..rect };
        }
        if rect.height >= whole.height {
            rect = Rect { y: whole.y, height: whole.height, ..rect };
        }
        rect
    }

    /// The cells across and down the viewport.
    pub fn cells_in_view(&self) -> [f64; 2] {
        self.viewport.pixels.map(|pixels| f64::from(pixels) / self.camera.zoom)
    }

    pub fn is_moving(&self) -> bool {
        self.glide.is_some() || self.zoom_animation.is_some()
    }

    pub fn glide_to(&mut self, target: CameraTarget) {
        self.follow(false);
        self.glide_target = Some((target, GLIDE_TIME));
    }

    pub fn pan_by(&mut self, points: egui::Vec2) {
        self.camera.pan([0, 1].map(|axis| f64::from(points[axis] * self.pixels_per_point)));
    }

    /// The middle of the view, on the torus's own copy, or within the edges of any other surface.
    pub fn centre_on_torus(&self) -> [f64; 2] {
        let centre = self.camera.centre;
        if !self.size.is_torus() {
            let (first, end) = ([self.reach.x, self.reach.y], self.reach.end());
            return [0, 1].map(|axis| centre[axis].clamp(first[axis] as f64, end[axis] as f64));
        }
        let cell = self.size.wrap(centre.map(|at| at.floor() as i64));
        [0, 1].map(|axis| cell[axis] as f64 + centre[axis].rem_euclid(1.0))
    }

    /// Clamps `zoom` to the range that makes sense for the world.
    pub fn limited(&self, zoom: f64) -> f64 {
        let whole = Camera::fitting(self.reach, self.viewport.pixels, 2.0);
        // The camera's position has 53 bits, and must tell one pixel from the next.
        let distance = self.camera.centre[0].abs().max(self.camera.centre[1].abs());
        zoom.min(CLOSEST).min(2f64.powi(51) / distance).max(whole.zoom / 2.0)
    }

    /// Starts zooming smoothly by `factor`, about a point `offset` pixels from the middle.
    pub fn zoom_by(&mut self, factor: f64, offset: [f64; 2]) {
        let from = self.zoom_animation.map_or(self.camera.zoom, |(goal, _)| goal);
        self.zoom_animation = Some((self.limited(from * factor), offset));
    }

    /// Whether a cell has room for a number.
    pub fn is_close(&self) -> bool {
        self.camera.zoom >= EXPLAINING_ZOOM.0 * f64::from(self.pixels_per_point)
    }

    pub fn follow(&mut self, follows: bool) {
        self.follows = follows;
        self.ride = None;
        self.zoom_animation = None;
        self.follow_goal = None;
        self.last_camera = None;
    }

    /// Moves on towards a view of all the cells, once they are leaving it or have become small in it.
    /// Returns whether there is further to go.
    fn follow_pattern(&mut self, seconds: f64) -> bool {
        let Some(rect) = self.followed.filter(|_| self.follows && self.ride.is_none()) else {
            return false;
        };
        let fitting = |share: f64| {
            let room = self.viewport.pixels.map(|side| (f64::from(side) * share) as u32);
            Camera::fitting(rect, room, CLOSEST_FIT * f64::from(self.pixels_per_point))
        };
        let is_framed = |camera: Camera| {
            let inner = self.viewport.pixels.map(|side| side - side / 12);
            camera.project(self.size, inner).visible().intersection(rect) == Some(rect)
                && fitting(0.65).zoom <= 2.0 * camera.zoom
        };
        if !is_framed(self.follow_goal.unwrap_or(self.camera)) {
            self.follow_goal = Some(fitting(0.65));
        }
        let Some(goal) = self.follow_goal else { return false };
        let left = (-seconds / 0.08).exp();
        let apart = [0, 1].map(|axis| (self.camera.centre[axis] - goal.centre[axis]) * left);
        let ratio = (self.camera.zoom / goal.zoom).powf(left);
        self.camera = goal;
        if apart[0].hypot(apart[1]) * goal.zoom < 1.0 && (ratio - 1.0).abs() < 0.01 {
            self.follow_goal = None;
        } else {
            self.camera.centre = [0, 1].map(|axis| goal.centre[axis] + apart[axis]);
            self.camera.zoom *= ratio;
        }
        self.follow_goal.is_some()
    }

    /// Moves the view by an eighth of its shorter side, along each axis whose direction is not 0.
    pub fn scroll(&mut self, directions: [i8; 2]) {
        let step = self.viewport.pixels[0].min(self.viewport.pixels[1]) / 8;
        self.camera.pan(directions.map(|direction| -f64::from(direction) * f64::from(step)));
    }

    /// Converts a position to pixels from a viewport's corner. It adds a little, since a pixel's own
    /// corner may have been rounded down when it was converted to points.
    pub fn pixel_in(&self, viewport: Viewport, position: Pos2) -> [f64; 2] {
        let scaled = |axis: usize| f64::from(position[axis]) * f64::from(self.pixels_per_point);
        [0, 1].map(|axis| scaled(axis) + 0.01 - f64::from(viewport.corner[axis]))
    }

    pub fn is_in(&self, viewport: Viewport, position: Pos2) -> bool {
        let pixel = self.pixel_in(viewport, position);
        pixel.iter().zip(viewport.pixels).all(|(at, side)| (0.0..f64::from(side)).contains(at))
    }

    pub fn offset_from_middle(&self, position: Pos2) -> [f64; 2] {
        let pixel = self.pixel_in(self.viewport, position);
        [0, 1].map(|axis| pixel[axis] - f64::from(self.viewport.pixels[axis] / 2))
    }

    pub fn cell_under(&self, position: Pos2) -> [i64; 2] {
        self.projection().cell_at(self.pixel_in(self.viewport, position))
    }

    /// Gives the `middle` of a frame of `target` pixels to a `world` of some size and reach, if there is
    /// one yet.
    pub(super) fn lay_out(
        &mut self,
        context: &egui::Context,
        middle: egui::Rect,
        target: [u32; 2],
        world: Option<(Size, Rect)>,
        is_dragging: bool,
        shows_welcome: bool,
    ) {
        self.pixels_per_point = context.pixels_per_point();
        let viewport = Viewport::of(middle, self.pixels_per_point, target);
        // The bars take a frame to find their size, and nothing is fitted to a viewport before that.
        let is_steady = std::mem::replace(&mut self.viewport, viewport) == viewport;
        self.minimap = None;
        self.lens = None;
        self.is_placed = false;
        if !is_steady {
            context.request_repaint();
        }
        let Some((size, reach)) = world.filter(|_| !viewport.pixels.contains(&0)) else { return };
        self.is_fitted &= self.size == size && !self.follows;
        (self.size, self.reach) = (size, reach);
        // A user who moves the camera wants to look somewhere else, but may zoom in on a spaceship.
        let has_moved = self.last_camera.is_some_and(|camera| camera != self.camera);
        if has_moved || self.zoom_animation.is_some() {
            self.ride.take_if(|_| has_moved);
            self.follows &= self.ride.is_some();
            self.is_fitted = false;
            self.welcomed = None;
            self.glide = None;
        }
        if let Some(rect) = self.welcomed.take_if(|_| !is_steady).filter(|_| shows_welcome) {
            self.targets.insert(0, CameraTarget::Fit(rect));
        }
        if self.is_fitted && !is_steady && self.targets.is_empty() && self.glide.is_none() {
            self.targets.push(CameraTarget::Fit(size.rect()));
        }
        if is_steady {
            let is_under_welcome = shows_welcome && middle.height() > 2.5 * WELCOME_HEIGHT as f32;
            for target in std::mem::take(&mut self.targets) {
                self.move_to(target, is_under_welcome);
            }
            if let Some((target, seconds)) = self.glide_target.take() {
                let from = self.camera;
                self.move_to(target, is_under_welcome);
                self.glide = Glide::new(from, self.camera, seconds, viewport.pixels[0]);
            }
        }
        self.is_placed = self.targets.is_empty();
        let seconds = context.input(|input| input.stable_dt).max(0.01).into();
        self.animate_zoom(seconds);
        if let Some(glide) = &mut self.glide {
            self.camera = glide.advance(seconds);
            // The viewport may have changed on the way.
            if self.glide.take_if(|glide| glide.is_over()).is_some() && self.is_fitted {
                self.move_to(CameraTarget::Fit(size.rect()), false);
            }
        }
        if self.follow_pattern(seconds) || self.is_moving() {
            context.request_repaint();
        }
        self.camera.zoom = self.limited(self.camera.zoom);
        if !is_dragging {
            self.camera.centre = self.centre_on_torus();
        }
        self.last_camera = Some(self.camera);
    }

    /// Puts the object that it rides with in the middle, as it is at `generation`. Returns where that is.
    pub(super) fn ride_to(&mut self, generation: u64) -> Option<Rect> {
        let ride = self.ride.filter(|_| self.is_placed)?;
        let (Rect { x, y, width, height }, offset) = (ride.rect, ride.offset(generation));
        let middle = [x as f64 + width as f64 / 2.0, y as f64 + height as f64 / 2.0];
        self.camera.centre = [0, 1].map(|axis| middle[axis] + offset[axis]);
        self.camera.centre = self.centre_on_torus();
        self.last_camera = Some(self.camera);
        Some(ride.rect.moved(offset.map(|cells| cells.round() as i64)))
    }

    fn move_to(&mut self, target: CameraTarget, is_under_welcome: bool) {
        let scale = f64::from(self.pixels_per_point);
        self.zoom_animation = None;
        self.follow_goal = None;
        self.glide = None;
        self.is_fitted = matches!(target, CameraTarget::Fit(rect) if rect == self.size.rect());
        match target {
            CameraTarget::Fit(rect) => {
                let (margin, closest) =
                    if self.is_fitted { (1.0, f64::INFINITY) } else { (0.8, CLOSEST_FIT) };
                let covered = if is_under_welcome { WELCOME_HEIGHT * scale } else { 0.0 };
                let [width, height] = self.viewport.pixels.map(f64::from);
                let room = [width, height - covered].map(|side| (side * margin) as u32);
                self.camera = Camera::fitting(rect, room, closest * scale);
                self.welcomed = is_under_welcome.then_some(rect);
                if is_under_welcome {
                    let widest = (width / rect.width as f64).floor();
                    self.camera.zoom =
                        self.camera.zoom.max((WELCOME_ZOOM * scale).round().min(widest));
                }
                self.camera.pan([0.0, covered / 2.0]);
            }
            CameraTarget::Showing { centre, cells } => {
                let zooms = [0, 1].map(|axis| f64::from(self.viewport.pixels[axis]) / cells[axis]);
                let zoom = zooms[0].min(zooms[1]);
                // Cells of unequal widths look ragged.
                let is_nearly_whole = zoom >= 2.0 && (zoom / zoom.round() - 1.0).abs() < 0.05;
                self.camera =
                    Camera { centre, zoom: if is_nearly_whole { zoom.round() } else { zoom } };
            }
            CameraTarget::At(centre, zoom) => {
                self.camera.centre =
                    [0, 1].map(|axis| centre[axis].unwrap_or(self.camera.centre[axis]));
                self.camera.zoom = zoom.map_or(self.camera.zoom, |zoom| zoom * scale);
            }
        }
    }

    fn animate_zoom(&mut self, seconds: f64) {
        let Some((goal, offset)) = self.zoom_animation else { return };
        let remaining = (goal / self.camera.zoom).ln() * (-seconds / 0.04).exp();
        if remaining.abs() > 0.01 {
            self.camera.zoom_about(offset, goal / remaining.exp());
        } else {
            self.camera.zoom_about(offset, goal);
            self.zoom_animation = None;
        }
    }
}
