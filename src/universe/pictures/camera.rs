//! Takes pictures of a universe, and keeps what one frame needs of the last.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    layout::Layout,
    options::{Colouring, PictureOptions, has_activity},
};
use crate::{
    Rect, Result, Rule, Size, Universe,
    error::bail,
    format::picture::{Ages, Image, Lattice, Mask, Samples, View},
    memory,
    progress::Progress,
    units::{self, grouped},
};

/// The fewest pixels along a cell that leave room for grid lines. In a zoom-out, the lines start to
/// fade at the second number.
const GRID_ZOOMS: [f64; 2] = [3.0, 24.0];

/// One picture.
pub(crate) struct Shot {
    pub image: Image,
    /// It is the same in two frames that show the same cells in the same place.
    #[cfg_attr(
        all(target_arch = "wasm32", not(feature = "window")),
        expect(dead_code, reason = "for films")
    )]
    pub digest: u64,
}

/// The picture at one size of sample. A zoom-out fades from each such layer to the next, so that
/// nothing jumps when the samples grow.
#[derive(Clone, Copy)]
struct Layer {
    side: u64,
    colouring: Colouring,
    opacity: f32,
}

pub(crate) struct Camera {
    pub options: PictureOptions,
    pub layout: Layout,
    rule: Rule,
    /// The ages of the layers of the last frame.
    ages: Vec<Ages>,
}

impl Camera {
    /// Fails if there is too little memory for its pictures.
    pub fn new(options: &PictureOptions, layout: Layout, rule: Rule) -> Result<Self> {
        let options = PictureOptions { palette: options.palette.for_rule(rule), ..*options };
        let camera = Self { options, layout, rule, ages: Vec::new() };
        // A view's position has 53 bits.
        if layout
            .view
            .corner
            .iter()
            .any(|at| at.abs() > 2f64.powi(50) * layout.view.scale.min(4096.0))
        {
            bail!(Size, "the cells are too far from (0, 0) to be drawn so large: save them as .mc");
        }
        let needed = camera.bytes();
        if let Some(budget) = memory::shortfall(needed) {
            let [width, height] = layout.view.pixels;
            let (needed, budget) = (units::bytes(needed), units::bytes(budget));
            bail!(
                Memory,
                "a picture of {width}x{height} pixels needs {needed} of memory and {budget} is available: make it smaller"
            );
        }
        Ok(camera)
    }

    /// About the most memory that a picture takes, with its samples and its compressed form.
    fn bytes(&self) -> u64 {
        let Layout { view, region, .. } = self.layout;
        let pixels = u64::from(view.pixels[0]) * u64::from(view.pixels[1]);
        let Layer { side, colouring, .. } = self.layers(view)[0];
        let rect = view.visible().intersection(region).unwrap_or(region);
        let samples = Lattice { rect, side }.samples();
        let counts = if side == 1 { 1 } else { 4 * self.rule.kinds() as u64 };
        let per_sample = match colouring {
            Colouring::State => counts + 3,
            Colouring::Age => counts + 8,
            Colouring::Activity => 16,
        };
        if self.layout.zooms_out() {
            return 12 * pixels + 5 * pixels.min(samples) * per_sample;
        }
        8 * pixels + samples * per_sample
    }

    fn layers(&self, view: View) -> Vec<Layer> {
        let layer = |side: u64, opacity: f32| {
            let is_far = side > 1 && has_activity(self.rule);
            let usual = if is_far { Colouring::Activity } else { Colouring::State };
            Layer { side, colouring: self.options.colouring.unwrap_or(usual), opacity }
        };
        let level = view.scale.log2().clamp(0.0, 61.0);
        if !self.layout.zooms_out() {
            let plain = layer((view.scale + 1e-9).max(1.0) as u64, 1.0);
            // Engines count activity in squares whose side is a power of two.
            let is_activity = plain.colouring == Colouring::Activity;
            return vec![if is_activity {
                Layer { side: 1 << level.round() as u32, ..plain }
            } else {
                plain
            }];
        }
        let mut layers = vec![layer(1 << level as u32, 1.0)];
        let is_last = level.floor() >= self.layout.view.scale.log2().floor();
        if level.fract() > 0.0 && !is_last {
            layers.push(layer(2 << level as u32, level.fract() as f32));
        }
        layers
    }

    /// The samples of a `layer` that a `view` needs. They keep their places as the view moves.
    fn lattice(&self, Layer { side, colouring, .. }: Layer, view: View, size: Size) -> Lattice {
        let region = self.layout.region;
        let mut seen = view.visible();
        if colouring == Colouring::Age {
            // A cell must have been measured for a while when it comes into view.
            seen = self.layout.view_at(2.0 * side as f64).visible().union(seen);
        }
        let seen = seen.intersection(region).unwrap_or(region);
        let crosses_wrap = size.rect().intersection(region) != Some(region);
        let uses_texels = colouring == Colouring::Activity && !crosses_wrap;
        let whole = if uses_texels { size.rect() } else { region };
        let aligned = |start: i64, length: u64, origin: i64| {
            let before = start.abs_diff(origin) % side;
            (start - before as i64, (before + length).next_multiple_of(side))
        };
        let (x, width) = aligned(seen.x, seen.width, whole.x);
        let (y, height) = aligned(seen.y, seen.height, whole.y);
        Lattice { rect: Rect::new(x, y, width, height).intersection(whole).unwrap_or(whole), side }
    }

    /// Brings the ages up to date with the `samples` of a `generation`.
    fn measure(&mut self, samples: &Samples, generation: u64) -> Result<&Ages> {
        let lattice = samples.lattice();
        if let Some(index) = self.ages.iter().position(|ages| ages.lattice == lattice) {
            self.ages[index].advance(samples, generation);
            return Ok(&self.ages[index]);
        }
        self.ages.retain(|ages| ages.lattice.side == lattice.side / 2);
        self.ages.push(Ages::new(samples, generation)?);
        Ok(&self.ages[self.ages.len() - 1])
    }

    /// Measures the ages for a later picture, without taking one now.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn watch(&mut self, universe: &mut Universe) -> Result<()> {
        let view = self.layout.view;
        let lattice = self.lattice(self.layers(view)[0], view, universe.size());
        let samples = universe.sample_states(lattice, &Progress::default()).await?;
        self.measure(&samples, universe.generation()).map(drop)
    }

    /// Takes the picture that is seen when this `share` of a film has played.
    pub async fn shoot(
        &mut self,
        universe: &mut Universe,
        share: f64,
        progress: &Progress,
    ) -> Result<Shot> {
        let mut shot = self.shoot_cells(universe, share, progress).await?;
        self.add_label(&mut shot.image, universe.generation())?;
        Ok(shot)
    }

    /// The same with no label yet.
    pub async fn shoot_cells(
        &mut self,
        universe: &mut Universe,
        share: f64,
        progress: &Progress,
    ) -> Result<Shot> {
        let (view, palette) = (self.layout.view_after(share), self.options.palette);
        let mut hasher = DefaultHasher::new();
        view.scale.to_bits().hash(&mut hasher);
        let mut image = Image { width: 0, height: 0, pixels: Vec::new() };
        for (index, layer) in self.layers(view).into_iter().enumerate() {
            let lattice = self.lattice(layer, view, universe.size());
            let samples = match layer.colouring {
                Colouring::Activity => universe.sample_activity(lattice, progress).await?,
                _ => universe.sample_states(lattice, progress).await?,
            };
            samples.digest().hash(&mut hasher);
            let colours = match layer.colouring {
                Colouring::Age => {
                    self.measure(&samples, universe.generation())?.colours(palette)?
                }
                _ => samples.colours(palette, self.rule)?,
            };
            let drawn = Image::of(view, lattice, colours, palette.dead)?;
            if index == 0 {
                image = drawn;
            } else {
                image.fade_to(&drawn, layer.opacity);
            }
        }
        if let Some(opacity) = self.grid_opacity(view) {
            image.draw_grid(view, self.layout.region, palette.grid(), opacity);
        }
        Ok(Shot { image, digest: hasher.finish() })
    }

    /// How strongly the grid shows in a `view`, if it is wanted and there is room for it.
    pub fn grid_opacity(&self, view: View) -> Option<f32> {
        let ([least, full], zoom) = (GRID_ZOOMS, 1.0 / view.scale + 1e-9);
        let faded = ((zoom - least) / (full - least)).min(1.0) as f32;
        let opacity = if self.layout.zooms_out() { faded } else { 1.0 };
        (self.options.grid && zoom >= least).then_some(opacity)
    }

    /// The size of the label's font in pixels, and the space around its plate.
    fn label_metrics(&self) -> (f32, u32) {
        let [width, height] = self.layout.view.pixels.map(|side| side as f32);
        let size = ((width * height).sqrt() / 52.0).round().max(13.0);
        (size, (0.6 * size).min(width.min(height) / 32.0) as u32)
    }

    /// The longest wording of the label that fits the picture, if any does.
    pub fn label(&self, generation: u64) -> Result<Option<Mask>> {
        let ([width, height], (size, margin)) = (self.layout.view.pixels, self.label_metrics());
        for text in [format!("Generation {}", grouped(generation)), grouped(generation)] {
            let mask = Mask::of_text(&text, size)?;
            if mask.width + size as u32 + 2 * margin <= width && 2 * mask.height <= height {
                return Ok(Some(mask));
            }
        }
        Ok(None)
    }

    /// Writes the generation on a plate in the bottom left corner, if that is wanted.
    pub fn add_label(&self, image: &mut Image, generation: u64) -> Result<()> {
        let wanted = self.options.label.then(|| self.label(generation)).transpose()?;
        let Some(text) = wanted.flatten() else { return Ok(()) };
        let ((size, margin), palette) = (self.label_metrics(), self.options.palette);
        let [across, down] = [0.5 * size, 0.1 * size].map(|padding| padding as u32);
        let plate = Mask::rounded(text.width + 2 * across, text.height + 2 * down, 0.3 * size);
        let [left, top] = [margin, image.height - margin - plate.height];
        image.paint([left, top].map(i64::from), &plate, palette.dead, 0.85);
        image.paint([left + across, top + down].map(i64::from), &text, palette.alive, 1.0);
        Ok(())
    }
}
