//! Animated GIFs.

use std::{io::Write, ops::RangeInclusive};

use super::{Bitmap, Frame, colours, failed};
use crate::{
    Error, ErrorKind, Result, Rule,
    error::bail,
    format::{Occupancy, occupancy::Read},
    memory,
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
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    pub(super) frame: Frame,
    pub(super) rule: Rule,
    /// Each frame is shown for this many hundredths of a second.
    delay: u16,
    /// The frames that are held back, already compressed, each with its generation.
    held: Option<Vec<(u64, gif::Frame<'static>)>>,
}

/// The allowed numbers of frames a second. Browsers slow down a GIF that asks for more than 50.
pub const RATES: RangeInclusive<f64> = 0.01..=50.0;
pub const USUAL_RATE: f64 = 100.0 / 6.0;

impl<W: Write> Animation<W> {
    /// Starts a GIF that plays at about `rate` frames a second.
    pub fn new(out: W, frame: Frame, rule: Rule, rate: f64) -> Result<Self> {
        let (Ok(width), Ok(height)) = (frame.pixels().0.try_into(), frame.pixels().1.try_into())
        else {
            bail!(Argument, "a GIF is at most 65,535 pixels on a side");
        };
        let mut encoder =
            gif::Encoder::new(out, width, height, &colours(frame, rule)).map_err(gif_failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_failed)?;
        let delay = (100.0 / rate.clamp(*RATES.start(), *RATES.end())).round() as u16;
        Ok(Self { encoder, frame, rule, delay, held: None })
    }

    /// Keeps the frames from now on in memory until the end, so that some can still be dropped.
    pub fn hold_back(&mut self) {
        self.held = Some(Vec::new());
    }

    /// Drops the frames that are held back, unless their generation `is_kept`.
    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        if let Some(held) = &mut self.held {
            held.retain(|&(generation, _)| is_kept(generation));
        }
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
        let mut frame = gif::Frame {
            width: width as u16,
            height: height as u16,
            delay: self.delay,
            buffer: bitmap.take_indices().into(),
            ..gif::Frame::default()
        };
        let Some(held) = &mut self.held else {
            return self.encoder.write_frame(&frame).map_err(gif_failed);
        };
        let bytes: usize = held.iter().map(|(_, frame)| frame.buffer.len()).sum();
        if memory::shortfall((bytes + frame.buffer.len()) as u64).is_some() {
            return Err(gif_failed(gif::EncodingError::OutOfMemory));
        }
        frame.make_lzw_pre_encoded();
        frame.buffer.to_mut().shrink_to_fit();
        held.push((bitmap.generation, frame));
        Ok(())
    }

    pub fn finish(mut self) -> Result<W> {
        for (_, frame) in self.held.unwrap_or_default() {
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(gif_failed)?;
        }
        self.encoder.into_inner().map_err(gif_failed)
    }
}
