//! Converts the options of a picture or a film.

use pyo3::prelude::*;
use teralife::PictureOptions;

use crate::convert::{self, RectTuple};

/// The dictionary that `_pictures.py` makes. A picture's has no keys for a film.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Look {
    longest_side: Option<u32>,
    size: Option<(u32, u32)>,
    colour: Option<String>,
    region: Option<RectTuple>,
    fit: bool,
    zoom: Option<u32>,
    palette: String,
    grid: bool,
    label: bool,
    #[pyo3(default)]
    zoom_out: bool,
    #[pyo3(default)]
    frames: Option<u64>,
    #[pyo3(default)]
    frame_every: Option<u64>,
    #[pyo3(default)]
    fps: Option<f64>,
}

/// Sets an option, if it has a `value`.
fn set<T>(
    options: &mut PictureOptions,
    value: Option<T>,
    setter: impl FnOnce(PictureOptions, T) -> PictureOptions,
) {
    if let Some(value) = value {
        *options = setter(*options, value);
    }
}

impl Look {
    pub fn options(self) -> teralife::Result<PictureOptions> {
        let mut options = PictureOptions::new().palette(&self.palette)?;
        let colouring = self.colour.map(|name| name.parse()).transpose()?;
        set(&mut options, colouring, PictureOptions::colouring);
        set(&mut options, self.longest_side, PictureOptions::longest_side);
        set(&mut options, self.size, |options, (width, height)| options.size(width, height));
        set(&mut options, self.region.map(convert::rect), PictureOptions::region);
        set(&mut options, self.zoom, PictureOptions::zoom);
        set(&mut options, self.frames, PictureOptions::frames);
        set(&mut options, self.frame_every, PictureOptions::frame_every);
        set(&mut options, self.fps, PictureOptions::fps);
        Ok(options.fit(self.fit).grid(self.grid).label(self.label).zoom_out(self.zoom_out))
    }
}
