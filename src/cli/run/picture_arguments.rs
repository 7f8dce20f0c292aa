//! The arguments of `run` that are about pictures and films.

use std::{num::NonZeroU64, path::PathBuf};

use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};

use crate::{
    Colouring, PictureOptions, Rect, Result,
    cli::world::generations,
    error::bail,
    palette::PALETTES,
    universe::pictures::{ImageSize, Medium},
};

#[derive(clap::Args)]
pub(in crate::cli) struct PictureArguments {
    /// The size in pixels: WxH exactly, or N for at most so many on a side [default: 4096, 512 for a GIF, 1920 for other films]
    #[arg(long, value_name = "WxH|N", value_parser = image_size, help_heading = "Pictures")]
    image_size: Option<ImageSize>,
    /// What a picture shows: its top-left cell and its size [default: the whole torus, or the plane's cells]
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true, help_heading = "Pictures")]
    region: Option<Rect>,
    /// Crop a picture to all that the run touches
    #[arg(long, conflicts_with = "region", help_heading = "Pictures")]
    pub fit: bool,
    /// Pixels for each cell, as far as --image-size allows [default: 1, or up to 32 with --fit, with --grid or in a video]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Pictures")]
    zoom: Option<u32>,
    /// What the colours tell [default: activity where a pixel covers many cells, otherwise state]
    #[arg(long, alias = "color", value_name = "WHAT", value_parser = colouring(), ignore_case = true, help_heading = "Pictures")]
    pub colour: Option<Colouring>,
    /// The colours [default: night]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(PALETTES.map(|palette| palette.name)), ignore_case = true, help_heading = "Pictures")]
    palette: Option<String>,
    /// Draw lines between the cells
    #[arg(long, help_heading = "Pictures")]
    grid: bool,
    /// Write the generation in a corner
    #[arg(long, help_heading = "Pictures")]
    label: bool,

    /// Start at single cells, and fly out to the whole picture
    #[arg(long, conflicts_with = "until_stable", help_heading = "Films")]
    zoom_out: bool,
    /// The most frames after the first, spread over the whole run [default: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = "Films")]
    frames: Option<u64>,
    /// Take a frame every so many generations instead
    #[arg(long, value_name = "N", value_parser = generations::<NonZeroU64>, conflicts_with = "frames", help_heading = "Films")]
    frame_every: Option<NonZeroU64>,
    /// Frames a second, from 0.01 to 50 [default: 16.7 for a GIF and 30 for a video, or less where that would flicker]
    #[arg(long, value_name = "RATE", value_parser = frame_rate, help_heading = "Films")]
    fps: Option<f64>,
}

impl PictureArguments {
    /// The options for the pictures at `paths`. Fails if one is given that none of them can heed.
    pub(super) fn options(&self, paths: &[PathBuf]) -> Result<PictureOptions> {
        let media = Vec::from_iter(paths.iter().filter_map(|path| Medium::of_path(path)));
        let has_film = media.iter().any(|&medium| medium != Medium::Png);
        let has_rate = media.iter().any(|medium| !matches!(medium, Medium::Png | Medium::Frames));
        let picture = (!media.is_empty(), "pictures", "a .png or .gif");
        let film = (has_film, "films", "a .gif, .mp4, .webm or f_%04d.png");
        let flags = [
            ("--region", self.region.is_some(), picture),
            ("--fit", self.fit, picture),
            ("--colour", self.colour.is_some(), picture),
            ("--grid", self.grid, picture),
            ("--palette", self.palette.is_some(), picture),
            ("--label", self.label, picture),
            ("--zoom-out", self.zoom_out, film),
            ("--frames", self.frames.is_some(), film),
            ("--fps", self.fps.is_some(), (has_rate, "animations", "a .gif, .mp4 or .webm")),
        ];
        for (flag, is_given, (is_heeded, what, names)) in flags {
            if is_given && !is_heeded {
                bail!(Argument, "{flag} applies to {what}: add --output with {names}");
            }
        }
        let options = PictureOptions {
            size: self.image_size,
            region: self.region,
            fit: self.fit,
            zoom: self.zoom,
            colouring: self.colour,
            grid: self.grid,
            label: self.label,
            zoom_out: self.zoom_out,
            frames: self.frames,
            frame_every: self.frame_every.map(NonZeroU64::get),
            fps: self.fps,
            ..PictureOptions::new()
        };
        self.palette.as_deref().map_or(Ok(options), |name| options.palette(name))
    }
}

fn colouring() -> impl TypedValueParser<Value = Colouring> {
    PossibleValuesParser::new(["state", "age", "activity"]).try_map(|name| name.parse())
}

fn image_size(text: &str) -> Result<ImageSize, &'static str> {
    let side = |side: &str| {
        let pixels = side.trim().parse().ok();
        let pixels = pixels.filter(|pixels| (1..=PictureOptions::LARGEST).contains(pixels));
        pixels.ok_or("write 1920x1080, or 512 for the longer side; a side is from 1 to 16384")
    };
    match text.split_once(['x', 'X', '×']) {
        Some((width, height)) => Ok(ImageSize::Exactly([side(width)?, side(height)?])),
        None => side(text).map(ImageSize::AtMost),
    }
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| PictureOptions::RATES.contains(rate));
    rate.ok_or("give a number from 0.01 to 50")
}

fn region(text: &str) -> Result<Rect, &'static str> {
    let parse = |number: &str| number.trim().parse::<i64>().ok();
    let numbers: Option<Vec<i64>> = text.split([',', 'x']).map(parse).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0 && height > 0 => {
            Ok(Rect::new(x, y, width as u64, height as u64))
        }
        _ => Err("write the top-left cell, the width and the height, such as -50,-50,100,100"),
    }
}
