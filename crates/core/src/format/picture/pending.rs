//! The frames of a GIF whose region is known only when the run is over.

use std::io::Write;

use super::{Animation, Bitmap};
use crate::{
    Rect, Result,
    error::bail,
    format::{Occupancy, Strip, occupancy::Read},
    memory,
    progress::Progress,
};

/// The cells of one generation.
struct PendingFrame {
    generation: u64,
    /// The rectangle from whose top-left cell the strips count.
    bounds: Rect,
    strips: Vec<Strip>,
    bytes: u64,
}

#[derive(Default)]
pub struct PendingFrames {
    frames: Vec<PendingFrame>,
    /// The memory that all the frames take.
    bytes: u64,
}

impl PendingFrames {
    /// Keeps the cells of a `generation`, which lie within `bounds`.
    pub async fn add(
        &mut self,
        generation: u64,
        bounds: Option<Rect>,
        occupancy: &Occupancy,
        mut read: impl Read,
    ) -> Result<()> {
        let mut frame = PendingFrame {
            generation,
            bounds: bounds.unwrap_or(Rect::new(0, 0, 0, 0)),
            strips: Vec::new(),
            bytes: 0,
        };
        // What has been kept so far may double before this is asked again.
        if memory::shortfall(self.bytes).is_some() {
            bail!(Memory, "there is no memory for more frames of the GIF: give it a region");
        }
        let keep = |strip: Strip| {
            let strip = strip.trimmed()?;
            let words: usize = strip.blocks.iter().map(|(_, cells)| cells.words().len()).sum();
            frame.bytes += 4 * words as u64;
            frame.strips.push(strip);
            Ok(())
        };
        occupancy.scan(frame.bounds, &mut read, &Progress::default(), keep).await?;
        self.bytes += frame.bytes;
        self.frames.push(frame);
        Ok(())
    }

    /// Drops the frames whose generation is not kept.
    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.frames.retain(|frame| is_kept(frame.generation));
        self.bytes = self.frames.iter().map(|frame| frame.bytes).sum();
    }

    /// Writes all the frames to an `animation` whose region holds their cells.
    pub fn write_to(&mut self, animation: &mut Animation<impl Write>) -> Result<()> {
        let region = animation.frame.region;
        for frame in &mut self.frames {
            let mut bitmap = Bitmap::new(animation.frame, animation.rule, frame.generation)?;
            let across = frame.bounds.x.abs_diff(region.x) as u32;
            let down = frame.bounds.y.abs_diff(region.y) as u32;
            frame.bounds = region;
            for strip in &mut frame.strips {
                strip.top += down;
                strip.blocks.iter_mut().for_each(|(left, _)| *left += across);
                bitmap.add(strip)?;
            }
            animation.write(bitmap)?;
        }
        Ok(())
    }
}
