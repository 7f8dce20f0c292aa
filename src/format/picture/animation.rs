//! Animated GIFs.

use std::{io::Write, ops::RangeInclusive};

use super::{Bitmap, Frame, colours, failed};
use crate::{
    Error, ErrorKind, Result, Rule,
    error::bail,
    format::{Occupancy, occupancy::Read},
    progress::Progress,
};

fn gif_failed(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        gif::EncodingError::OutOfMemory => {
            Error::new(ErrorKind::Memory, "out of memory for a frame of the GIF: make it smaller")
        }
        error => failed(error),
    }
}

/// An animated GIF, written a frame at a time.
pub(crate) struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    pub(super) frame: Frame,
    pub(super) rule: Rule,
    /// Hundredths of a second for each frame.
    delay: u16,
}

/// Frames a second. Browsers slow down a GIF that asks for more than 50.
pub(crate) const RATES: RangeInclusive<f64> = 0.01..=50.0;
pub(crate) const USUAL_RATE: f64 = 100.0 / 6.0;

impl<W: Write> Animation<W> {
    /// One that plays at about `rate` frames a second.
    pub fn new(out: W, frame: Frame, rule: Rule, rate: f64) -> Result<Self> {
        let (Ok(width), Ok(height)) = (frame.pixels().0.try_into(), frame.pixels().1.try_into())
        else {
            bail!(Argument, "a GIF is at most 65,535 pixels on a side");
        };
        let mut encoder =
            gif::Encoder::new(out, width, height, &colours(frame, rule)).map_err(gif_failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_failed)?;
        let delay = (100.0 / rate.clamp(*RATES.start(), *RATES.end())).round() as u16;
        Ok(Self { encoder, frame, rule, delay })
    }

    pub async fn add(
        &mut self,
        generation: u64,
        occupancy: &Occupancy,
        mut read: impl Read,
    ) -> Result<()> {
        let mut bitmap = Bitmap::new(self.frame, self.rule, generation)?;
        let progress = Progress::default();
        occupancy.scan(self.frame.region, &mut read, &progress, |strip| bitmap.add(&strip)).await?;
        self.write(bitmap)
    }

    pub(super) fn write(&mut self, mut bitmap: Bitmap) -> Result<()> {
        let (width, height) = self.frame.pixels();
        let frame = gif::Frame {
            width: width as u16,
            height: height as u16,
            delay: self.delay,
            buffer: bitmap.finish().into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(gif_failed)
    }

    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(gif_failed)
    }
}
