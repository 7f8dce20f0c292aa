//! What the user asks of a picture or a film.

use std::ops::RangeInclusive;

use crate::{
    Rect, Result, Rule, Size,
    error::bail,
    palette::{PALETTES, Palette},
    units::grouped,
};

/// What the colours of a picture tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Colouring {
    /// Each cell's state. Where a pixel covers many cells, it is shaded by their density.
    State,
    /// How long each cell has been alive, with a trail where one has died. It is measured as the
    /// cells run, so only a recording can show it.
    Age,
    /// Changing cells glow over a dim picture of the density. Still lifes and the common oscillators
    /// count as quiet.
    Activity,
}

impl std::str::FromStr for Colouring {
    type Err = crate::Error;

    /// Reads `state`, `age` or `activity`.
    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "state" => Ok(Self::State),
            "age" => Ok(Self::Age),
            "activity" => Ok(Self::Activity),
            _ => bail!(Argument, "the colour is state, age or activity, not {name:?}"),
        }
    }
}

/// The kinds of file that show cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a page writes no videos"))]
pub(crate) enum Medium {
    Png,
    Gif,
    /// A numbered PNG for each frame.
    Frames,
    Mp4,
    Webm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageSize {
    AtMost(u32),
    Exactly([u32; 2]),
}

/// What a picture or a film shows, and how. The values are checked when it is made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct PictureOptions {
    pub(crate) size: Option<ImageSize>,
    pub(crate) region: Option<Rect>,
    pub(crate) fit: bool,
    pub(crate) zoom: Option<u32>,
    pub(crate) colouring: Option<Colouring>,
    pub(crate) palette: Palette,
    pub(crate) grid: bool,
    pub(crate) label: bool,
    pub(crate) zoom_out: bool,
    pub(crate) frames: Option<u64>,
    pub(crate) frame_every: Option<u64>,
    pub(crate) fps: Option<f64>,
}

impl Default for PictureOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl PictureOptions {
    /// The defaults: the whole torus or the plane's cells, in the palette `night`.
    pub fn new() -> Self {
        Self {
            size: None,
            region: None,
            fit: false,
            zoom: None,
            colouring: None,
            palette: PALETTES[0],
            grid: false,
            label: false,
            zoom_out: false,
            frames: None,
            frame_every: None,
            fps: None,
        }
    }

    /// Limits each side to so many pixels, up to 16,384. The default is 4096 for a PNG, 512 for a GIF
    /// and 1920 for other films.
    pub fn longest_side(self, pixels: u32) -> Self {
        Self { size: Some(ImageSize::AtMost(pixels)), ..self }
    }

    /// Makes it exactly so many pixels wide and high. A whole torus fills it, and is cropped if its
    /// shape is another. A region, or the cells of a pattern, are shown whole in the middle.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some(ImageSize::Exactly([width, height])), ..self }
    }

    /// Shows only these cells.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Crops it to the cells of every frame. The frames then wait in memory until the run ends.
    pub fn fit(self, fit: bool) -> Self {
        Self { fit, ..self }
    }

    /// Draws each cell so many pixels wide, as far as the size allows. A zoom-out starts there.
    pub fn zoom(self, pixels: u32) -> Self {
        Self { zoom: Some(pixels), ..self }
    }

    /// Chooses what the colours tell. The default is activity where a pixel covers many cells, and
    /// otherwise the state.
    pub fn colouring(self, colouring: Colouring) -> Self {
        Self { colouring: Some(colouring), ..self }
    }

    /// Chooses the palette `night`, `ember` or `paper`, and fails on any other name.
    pub fn palette(self, name: &str) -> Result<Self> {
        match PALETTES.into_iter().find(|palette| palette.name.eq_ignore_ascii_case(name)) {
            Some(palette) => Ok(Self { palette, ..self }),
            None => bail!(Argument, "the palette is night, ember or paper, not {name:?}"),
        }
    }

    /// Draws lines between the cells, where they are at least three pixels wide.
    pub fn grid(self, grid: bool) -> Self {
        Self { grid, ..self }
    }

    /// Writes the generation in the bottom left corner.
    pub fn label(self, label: bool) -> Self {
        Self { label, ..self }
    }

    /// Starts a film at single cells, and flies out to the whole picture. Unless
    /// [`Self::frame_every`] is given, the generations start slowly and speed up.
    pub fn zoom_out(self, zoom_out: bool) -> Self {
        Self { zoom_out, ..self }
    }

    /// Spreads at most so many frames after the first over the run. The default is 200.
    pub fn frames(self, frames: u64) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Takes a frame every so many generations, however many frames that makes.
    pub fn frame_every(self, generations: u64) -> Self {
        Self { frame_every: Some(generations), ..self }
    }

    /// Plays so many frames a second, from 0.01 to 50. The default is 16.7 for a GIF and 30 for a
    /// video, or less where a short film or a short period would flicker.
    pub fn fps(self, rate: f64) -> Self {
        Self { fps: Some(rate), ..self }
    }
}

impl PictureOptions {
    /// The longest side of any picture, in pixels.
    pub(crate) const LARGEST: u32 = 16_384;
    /// Browsers slow down a GIF that asks for more than 50 frames a second.
    pub(crate) const RATES: RangeInclusive<f64> = 0.01..=50.0;
    const MOST_FRAMES: u64 = 1_000_000;

    /// Fails unless these options can make a `medium` of a run whose `length` may be known.
    pub(crate) fn check(
        &self,
        medium: Medium,
        size: Size,
        rule: Rule,
        length: Option<u64>,
    ) -> Result<()> {
        self.check_size(medium)?;
        self.check_frames()?;
        if let Some(region) = self.region {
            if self.fit || region.is_empty() {
                bail!(Argument, "a region needs a width and a height, and cannot also be fitted");
            }
            size.check_reaches(region, "region")?;
            size.check_holds(region.centred(), "region")?;
        }
        if self.zoom_out && medium != Medium::Png && length.is_none() {
            bail!(
                Argument,
                "a zoom-out needs a run of known length, which one until stable is not"
            );
        }
        match (self.colouring, length) {
            (Some(Colouring::Age), Some(0)) => bail!(
                Argument,
                "the colour age is measured as the cells run: record some generations, or colour by state or activity"
            ),
            (Some(Colouring::Age), None) if medium == Medium::Png => bail!(
                Argument,
                "the colour age is measured over a run's last generations, which a run until stable cannot foresee: give its length instead"
            ),
            (Some(Colouring::Activity), _) if rule.is_stepwise() => bail!(
                Argument,
                "the colour activity is not shown under {}: colour by state or age",
                rule.stepwise_cause()
            ),
            (Some(Colouring::Activity), _) if !has_activity(rule) => bail!(
                Argument,
                "under {rule} empty space itself keeps changing, so the colour activity would show nothing: colour by state or age"
            ),
            _ => Ok(()),
        }
    }

    fn check_size(&self, medium: Medium) -> Result<()> {
        let sides = match self.size {
            Some(ImageSize::Exactly(sides)) => sides,
            Some(ImageSize::AtMost(side)) => [side; 2],
            None => [1; 2],
        };
        if let Some(side) = sides.iter().find(|side| !(1..=Self::LARGEST).contains(side)) {
            bail!(
                Argument,
                "a picture has from 1 to {} pixels on a side, not {side}",
                Self::LARGEST
            );
        }
        let [width, height] = sides.map(|side| side.next_multiple_of(2));
        let is_exact = matches!(self.size, Some(ImageSize::Exactly(_)));
        if medium == Medium::Mp4 && is_exact && [width, height] != sides {
            bail!(
                Argument,
                "players need an even width and height in an .mp4: make it {width}x{height}, or a .webm"
            );
        }
        if self.zoom == Some(0) {
            bail!(Argument, "the zoom is at least 1 pixel for each cell");
        }
        Ok(())
    }

    fn check_frames(&self) -> Result<()> {
        if self.fps.is_some_and(|rate| !Self::RATES.contains(&rate)) {
            bail!(Argument, "a film plays from 0.01 to 50 frames a second");
        }
        match (self.frames, self.frame_every) {
            (Some(_), Some(_)) => {
                bail!(
                    Argument,
                    "give the number of frames or the generations between them, not both"
                )
            }
            (Some(frames), _) if !(1..=Self::MOST_FRAMES).contains(&frames) => {
                bail!(Argument, "the number of frames is from 1 to {}", grouped(Self::MOST_FRAMES))
            }
            (_, Some(0)) => bail!(Argument, "frames are at least 1 generation apart"),
            _ => Ok(()),
        }
    }

    /// Fails on the options that only a film can heed.
    pub(super) fn check_suits_still(&self) -> Result<()> {
        if self.zoom_out || self.fps.is_some() {
            bail!(Argument, "a zoom-out and a rate of frames need a film, such as a .gif or .mp4");
        }
        Ok(())
    }
}

/// Whether activity is shown. It means nothing where B0 takes empty space through many states, and looking
/// ahead costs too much under a stepwise rule.
pub(super) fn has_activity(rule: Rule) -> bool {
    !rule.is_stepwise() && (rule.states() == 2 || !rule.fills_empty_space())
}
