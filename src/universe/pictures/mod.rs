//! Pictures and films of a universe, for the library, the command and the app.
//!
//! [`PictureOptions`] say what is wanted. A [`Layout`] works out from them which cells go where, and
//! a [`Camera`] samples those cells and colours them. The frames of a film wait on a `Reel` until their
//! pace is known. A `Recorder` follows a whole run, and writes one file or one set of frames.

mod camera;
mod layout;
mod options;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod recorder;
#[cfg(any(feature = "window", not(target_arch = "wasm32")))]
pub(crate) mod reel;
mod sampling;

pub(crate) use camera::Camera;
pub(crate) use layout::Layout;
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
pub(crate) use options::ImageSize;
pub(crate) use options::Medium;
pub use options::{Colouring, PictureOptions};

use super::Universe;
use crate::{Result, progress::Progress};

impl Universe {
    /// A PNG of the torus, or of the plane's cells, of at most `side` pixels each way, from 1 to
    /// 16,384. Few cells are magnified, and many show their [activity](Colouring::Activity).
    pub async fn picture_async(&mut self, side: u32) -> Result<Vec<u8>> {
        self.picture_with_async(&PictureOptions::new().longest_side(side).zoom(Layout::CLOSE)).await
    }

    /// A PNG of the present cells.
    ///
    /// ```
    /// use teralife::{Options, Pattern, PictureOptions, Universe};
    ///
    /// let mut gun = Universe::from_pattern(&Pattern::builtin("gosper-glider-gun")?, &Options::new())?;
    /// let png = gun.picture_with(&PictureOptions::new().size(640, 360).grid(true).label(true))?;
    /// assert!(png.starts_with(b"\x89PNG"));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub async fn picture_with_async(&mut self, options: &PictureOptions) -> Result<Vec<u8>> {
        self.png(options, &Progress::default()).await
    }

    pub(super) async fn png(
        &mut self,
        options: &PictureOptions,
        progress: &Progress,
    ) -> Result<Vec<u8>> {
        options.check(Medium::Png, self.size(), self.rule(), Some(0))?;
        options.check_suits_still()?;
        let layout = match Layout::fixed(options, Medium::Png, self.size()) {
            Some(layout) => layout,
            None => Layout::around(self.shown_bounds().await?, options, Medium::Png, self.size()),
        };
        let mut camera = Camera::new(options, layout, self.rule())?;
        Ok(camera.shoot(self, 1.0, progress).await?.image.to_png()?.bytes)
    }
}
